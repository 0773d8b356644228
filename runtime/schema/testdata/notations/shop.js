/** @typedef {"standard" | "express"} Speed */

/**
 * One line of an order.
 * @typedef {object} Line
 * @property {string} sku Stock code,
 *   as printed. {@minLength 2}
 * @property {integer} [quantity=1] {@minimum 1}
 * @property {Line[]} [parts]
 */

/**
 * Price an order.
 * @param {object} order
 * @param {Line[]} order.lines The goods.
 * @param {Speed} [order.speed]
 * @param {object[]} order.notes
 * @param {string} order.notes[].text
 * @param {?Date} order.due
 * @returns {Promise<{total: number, coupon: ?string}>}
 */
export async function quote({ lines, speed = "standard", notes, due }) {}

/**
 * Find things.
 * @param {string} query What to find.
 * @param {integer} [limit] How many. {@maximum 50}
 * @param {Object<string, bigint>} [ids]
 */
export const find = (query, limit = 10, ids) => {};
