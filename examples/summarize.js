// A small tool of the kind that Thermos is for: it tokenizes and parses arithmetic, simplifies it, and reports.
// Try: thermos compare examples/summarize.js
"use strict";

/** @typedef {{ kind: "number", value: number } | { kind: "name", name: string }} Leaf */
/** @typedef {Leaf | { kind: "binary", operator: string, left: Tree, right: Tree }} Tree */

/** @type {Record<string, { precedence: number, apply: (a: number, b: number) => number }>} */
const OPERATORS = {
  "+": { precedence: 1, apply: (a, b) => a + b },
  "-": { precedence: 1, apply: (a, b) => a - b },
  "*": { precedence: 2, apply: (a, b) => (a * b) % 1000 },
};

class Parser {
  /** @param {string} text */
  constructor(text) {
    this.tokens = text.match(/\d+|[a-z]+|\S/g) ?? [];
    this.position = 0;
  }

  /** @returns {Tree} */
  operand() {
    const token = this.tokens[this.position++];
    if (token !== "(") return /\d/.test(token) ? { kind: "number", value: Number(token) } : { kind: "name", name: token };
    const inner = this.expression(1);
    this.position++;
    return inner;
  }

  /**
   * @param {number} lowest the precedence below which an operator ends the expression
   * @returns {Tree}
   */
  expression(lowest) {
    let left = this.operand();
    while (OPERATORS[this.tokens[this.position]]?.precedence >= lowest) {
      const operator = this.tokens[this.position++];
      left = { kind: "binary", operator, left, right: this.expression(OPERATORS[operator].precedence + 1) };
    }
    return left;
  }
}

/**
 * @param {Tree} tree
 * @returns {Tree}
 */
function simplify(tree) {
  if (tree.kind !== "binary") return tree;
  const [left, right] = [simplify(tree.left), simplify(tree.right)];
  if (left.kind !== "number" || right.kind !== "number") return { kind: "binary", operator: tree.operator, left, right };
  return { kind: "number", value: OPERATORS[tree.operator].apply(left.value, right.value) };
}

/**
 * @param {Tree} tree
 * @param {Map<string, number>} counts
 */
function count(tree, counts) {
  counts.set(tree.kind, (counts.get(tree.kind) ?? 0) + 1);
  if (tree.kind === "binary") [tree.left, tree.right].forEach((child) => count(child, counts));
}

let seed = 1;
/** @param {number} bound */
const below = (bound) => (seed = (seed * 75) % 65537) % bound;

/**
 * @param {number} depth
 * @returns {string}
 */
function formula(depth) {
  if (depth === 0) return below(8) ? String(below(100)) : "xyz"[below(3)];
  return `(${formula(depth - 1)} ${"+-*"[below(3)]} ${formula(below(depth))})`;
}

/** @type {Map<string, number>} */
const counts = new Map();
const formulas = Number(process.argv[2] ?? 200);
for (let index = 0; index < formulas; index++) count(simplify(new Parser(formula(6)).expression(1)), counts);
console.log(`${formulas} formulas leave ${[...counts].map(([kind, total]) => `${total} ${kind}`).join(", ")} nodes`);
