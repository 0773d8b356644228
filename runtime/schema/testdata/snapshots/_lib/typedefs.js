/**
 * @template T
 * @typedef {object} Page
 * @property {T[]} items
 * @property {?string} next
 */
export {};
