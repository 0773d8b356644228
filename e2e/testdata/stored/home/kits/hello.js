export const kit = { name: "Hello", description: "A first kit: edit it and save, and the change is live." };

/**
 * Greet someone by name.
 * @param {string} [name] Who to greet.
 * @readonly
 */
export function greet(name = "World") {
  return `Hello, ${name}!`;
}

/**
 * Add two numbers.
 * @param {number} a First addend.
 * @param {number} b Second addend.
 * @readonly
 */
export function add(a, b) {
  return a + b;
}
