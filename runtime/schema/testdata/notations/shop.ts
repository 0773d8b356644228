type Speed = "standard" | "express";

/** One line of an order. */
interface Line {
  /**
   * Stock code, as printed.
   * @minLength 2
   */
  sku: string;
  /** @minimum 1 @default 1 */
  quantity?: integer;
  parts?: Line[];
}

interface Order {
  /** The goods. */
  lines: Line[]
  speed?: Speed
  notes: { text: string }[]
  due: Date | null
}

/** Price an order. */
export async function quote({ lines, speed = "standard" }: Order): Promise<{ total: number; coupon: string | null }> {}

/**
 * Find things.
 * @param query - What to find.
 * @param limit - How many. {@maximum 50}
 */
export const find = (query: string, limit: integer = 10, ids?: Record<string, bigint>) => {};
