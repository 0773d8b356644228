#!/usr/bin/env kitrun
/** @file A header describes no function. */
/** @import { Page } from "./_lib/typedefs.js" */

/** @type {import("kitrun").Kit} */
export const kit = {
  name: "Everything",
  description: "One " + `two.`,
  category: "Tests",
  config: { UNITS: "metric", RETRIES: 3, DEBUG: false, API_URL: { required: true, description: "Where." }, KEY: { secret: true, default: "" } },
  permissions: { net: ["${API_URL}"], read: ["~/notes"], write: ["~/out"], run: ["git"], tools: ["web"], browser: true, admin: false },
  requirements: ["dayjs@1"],
  workers: 2,
};

/** @enum {string} */
const Mode = Object.freeze({ Fast: "fast", Slow: "slow" });

/**
 * @param {?number} nullable
 * @param {Array.<string>} names - Dashed. {@minItems 1} {@uniqueItems}
 * @param {Object<string, integer>} counts
 * @param {object} bag
 * @param {*} anything
 * @param {Mode} mode See {@link Mode}.
 * @param {string=} maybe
 * @param {string} [zip=12345] {@pattern ^\d{5}$} A code.
 * @param {...number} rest
 * @returns {Promise<Page<string>>} A page.
 * @throws {Error} Never.
 * @example
 * closure(1, ["a"])
 */
export async function closure(nullable, names, counts, bag, anything, mode, maybe, zip, ...rest) {}

/**
 * Pings @everyone and `@name x`.
 *
 * ```js
 * @decorated
 * ```
 * @param {string} a First.
 * @param {integer} [b] Second.
 *   @minimum 1
 *   @maximum 9
 * @param {string[]} [c] {@format uri}
 * @name renamed
 * @title A title
 * @destructive
 * @idempotent @confirm
 * @timeout 1.5
 * @returns {object}
 */
export const flat = ({ a, b = 2, c, d = true }) => {};

/** One line. @param {import("./_lib/address.ts").Address} to Where. @readOnly */
export const line = function (to) {};

/**
 * @schema {"type": "object", "$defs": {"n": {"type": "number", "description": "ask @name here"}},
 *   "properties": {"b": {"$ref": "#/$defs/n"}}, "required": ["b"]}
 */
export function custom(a, b) {}

/**
 * @resource notes://{day}{?tag}
 * @mimeType text/markdown
 * @param {string} day
 * @param {string} [tag]
 */
export function note(day, tag) {}

/** Review code. @prompt */
export function review(/** @type {string} The code. */ code) {}

/** @internal */
export function helper(untyped) {}

/**
 * Wrapped.
 * @param {string} city
 */
export const cached = memoize(helper);
export const opaque = memoize(helper);

/**
 * @param {string} gone
 * @confrim
 */
export default function main() {}

export { hello as hi } from "./_lib/shared.ts";
