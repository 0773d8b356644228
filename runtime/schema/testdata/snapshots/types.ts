import type { Address, Level as Tier } from "./_lib/shared";
import * as shared from "./_lib/shared";
import { image, type Image } from "kitrun";
import { unused } from "./_lib/absent";

type integer = number;
enum Colour { Red = "red", Green = "green" }
const enum Step { One = 1, Two, Ten = 10 }
const UNITS = ["metric", "imperial"] as const;
const SIZES = { small: 1, large: 2 } as const;
const LIMIT = 25;

interface Named { /** Full name. */ name: string; nick?: string }
interface Person extends Named { age: integer; readonly home: Address }
interface Tree<T = string> { value: T; children?: Tree<T>[] }
type Json = string | number | boolean | null | Json[] | { [key: string]: Json };
type Shape = { kind: "circle"; radius: number } | { kind: "square"; side: number };

/** An address for mail. @format email */
type Email = string;

export function primitives(big: bigint, when: Date, whatever: unknown, list: any[], on: true | false, to: Email, owner?: number | null) {}
export function choices(colour: Colour, step: Step, unit: (typeof UNITS)[number], size: keyof typeof SIZES, tier: Tier, mixed: "auto" | number, red: Colour.Red) {}
export function defaults(limit = LIMIT, colour: Colour = Colour.Green, tags = ["a"], ratio = -0.5, big = 10n, text = `a\n\u00e9`, now: Date = new Date()) {}
export function twice(from: Address, to: shared.Address) {}
export function utilities(a: Partial<Named>, b: Required<Named>, c: Pick<Person, "age">, d: Omit<Person, "home" | "nick">, e: Readonly<Named> & { id: Person["age"] }) {}
export function collections(pair: [number, number], row: [name: string, age?: integer], scores: Record<string, number>, flags: { [K in "a" | "b"]?: boolean }, grid: Array<Array<number>>) {}
export function recursive(tree: Tree<number>, json: Json) {}
export function shapes(shape: Shape, ...more: Shape[]) {}
export function generic<T extends string, U>(key: T, value: U) {}
export function options(query: string, { limit = 10 }: { limit?: integer } = {}) {}

export async function result(): Promise<{ id: bigint; at: Date; note: string | null; extra?: string; data: any; items: (number | undefined)[] }> {}
export function media(): Image {}
export function list(): string[] {}
export function maybe(): Named | null {}
export function obscure(): ReturnType<typeof result> {}
