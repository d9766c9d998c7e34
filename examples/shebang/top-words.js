#!/usr/bin/env thermos
// Lists the most common words of its standard input.
"use strict";

const { readFileSync } = require("node:fs");
const { parseArgs } = require("node:util");

const { values } = parseArgs({ options: { top: { type: "string", default: "10" } } });
const text = readFileSync(0, "utf8").toLowerCase();

/** @type {Map<string, number>} */
const counts = new Map();
for (const word of text.match(/\p{L}+/gu) ?? []) counts.set(word, (counts.get(word) ?? 0) + 1);

const ranking = [...counts].sort((a, b) => b[1] - a[1]).slice(0, Number(values.top));
for (const [word, count] of ranking) console.log(`${count} ${word}`);
