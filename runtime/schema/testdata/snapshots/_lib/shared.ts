export * from "./address";
export type Level = Exclude<"gold" | "silver" | "none", "none">;

/** Says hello. */
export const hello = (name: string) => name;
