import assert from "node:assert/strict";
import { test } from "node:test";
import { setConfig } from "kitrun/test";
import { greet } from "./kit.js";

test("greets by name", () => {
  assert.equal(greet("World"), "Hello, World!");
});

test("uses the configured greeting", () => {
  setConfig({ GREETING: "Hei" });
  assert.equal(greet("World", 2), "Hei, World! Hei, World!");
});
