declare module "node:assert" {
  type Message = string | Error;
  type Comparison = (actual: unknown, expected: unknown, message?: Message) => void;
  function assert(value: unknown, message?: Message): asserts value;
  namespace assert {
    class AssertionError extends Error {
      actual: unknown;
      expected: unknown;
      operator: string;
    }
    const strict: typeof assert;
    const equal: Comparison, notEqual: Comparison, strictEqual: Comparison, notStrictEqual: Comparison, deepEqual: Comparison;
    const notDeepEqual: Comparison, deepStrictEqual: Comparison, notDeepStrictEqual: Comparison, partialDeepStrictEqual: Comparison;
    function ok(value: unknown, message?: Message): asserts value;
    function fail(message?: Message): never;
    function ifError(value: unknown): void;
    function match(text: string, pattern: RegExp, message?: Message): void;
    function doesNotMatch(text: string, pattern: RegExp, message?: Message): void;
    function throws(body: () => unknown, expected?: object | string, message?: Message): void;
    function doesNotThrow(body: () => unknown, message?: Message): void;
    function rejects(body: Promise<unknown> | (() => unknown), expected?: object | string, message?: Message): Promise<void>;
    function doesNotReject(body: Promise<unknown> | (() => unknown), message?: Message): Promise<void>;
  }
  export = assert;
}

declare module "node:assert/strict" {
  import assert = require("node:assert");
  export = assert;
}

declare module "node:test" {
  type Fn = (...args: any[]) => any;
  type Body = (t: test.TestContext, done: (error?: unknown) => void) => unknown;
  /** `timeout` is in milliseconds. */
  type Options = { skip?: boolean | string; todo?: boolean | string; only?: boolean; timeout?: number };
  type Declare = (name: string, options?: Options | Body, body?: Body) => Promise<void>;
  type Declarer = Declare & Record<"skip" | "todo" | "only", Declare>;
  type Hook = (body: Body) => void;

  function test(name: string, options?: Options | Body, body?: Body): Promise<void>;
  namespace test {
    type Mock<F extends Fn> = F & {
      mock: {
        readonly calls: { arguments: any[]; result?: any; error?: unknown }[];
        callCount(): number;
        resetCalls(): void;
        mockImplementation(fn: Fn): void;
        mockImplementationOnce(fn: Fn, onCall?: number): void;
        restore(): void;
      };
    };
    interface Mocks {
      fn<F extends Fn = Fn>(original?: F, implementation?: Fn): Mock<F>;
      method<T extends object>(object: T, name: keyof T, implementation?: Fn): Mock<Fn>;
      restoreAll(): void;
      reset(): void;
    }
    interface TestContext extends Record<"before" | "after" | "beforeEach" | "afterEach", Hook> {
      readonly name: string;
      readonly signal: AbortSignal;
      /** Restored when the test ends. */
      readonly mock: Mocks;
      readonly assert: typeof import("node:assert");
      test: Declare;
      skip(reason?: string): void;
      todo(reason?: string): void;
      diagnostic(message: string): void;
    }
    const test: Declarer, it: Declarer, describe: Declarer, suite: Declarer, skip: Declare, todo: Declare, only: Declare;
    const before: Hook, after: Hook, beforeEach: Hook, afterEach: Hook;
    const mock: Mocks;
  }
  export = test;
}
