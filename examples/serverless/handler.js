"use strict";

/** The host gives this. @type {(item: string) => number} */
const priceOf = /** @type {any} */ (globalThis).priceOf;

/** @param {{ order: Record<string, number> }} event */
exports.handler = async ({ order }) => {
  try {
    const cents = Object.entries(order).reduce((sum, [item, count]) => sum + count * priceOf(item), 0);
    return { status: 200, body: `${(cents / 100).toFixed(2)} EUR` };
  } catch (error) {
    return { status: 400, body: String(error) };
  }
};
