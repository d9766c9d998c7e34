// Times single operations on a small and a large input. Prints a name and nanoseconds, with a tab between.
// An argument is a pattern that chooses operations by name.

const SIZES = [10, 1000];
const SAMPLE_MS = 20;

/** @param {number} size */
function inputs(size) {
  const integers = Array.from({ length: size }, (_, i) => (i * 7919) % 1009);
  const words = integers.map((n, i) => `word${n}x${i}`);
  const records = words.map((name, id) => ({ id, name, score: id / 7, tags: ["a", "b"], open: id % 2 === 0 }));
  /** @type {[string, number][]} */
  const entries = words.map((word, i) => [word, i]);
  const text = words.join(" ");
  return {
    integers, words, records, entries, text,
    doubles: integers.map((n) => n / 7),
    numerals: integers.map((n) => String(n / 8)),
    frozen: Object.freeze([...integers]),
    pairs: integers.map((n) => [n, n]),
    object: Object.fromEntries(entries),
    map: new Map(entries),
    set: new Set(integers),
    bytes: Uint8Array.from(integers),
    json: JSON.stringify(records),
    numbersJson: JSON.stringify(integers),
    big: 7n ** BigInt(size),
  };
}

/** @param {number} a @param {number} b */
const add = (a, b) => a + b;
/** @param {number[]} items */
function* each(items) { for (const item of items) yield item; }
/** @param {number[]} items */
async function* eachLater(items) { for (const item of items) yield item; }

/** @type {Record<string, (input: ReturnType<typeof inputs>) => unknown>} */
const operations = {
  "JSON.parse records": ({ json }) => JSON.parse(json),
  "JSON.parse numbers": ({ numbersJson }) => JSON.parse(numbersJson),
  "JSON.parse reviver": ({ json }) => JSON.parse(json, (_, value) => value),
  "JSON.stringify records": ({ records }) => JSON.stringify(records),
  "JSON.stringify indented": ({ records }) => JSON.stringify(records, null, 2),
  "JSON.stringify text": ({ text }) => JSON.stringify(text),
  "JSON.stringify replacer": ({ records }) => JSON.stringify(records, (_, value) => value),

  "string append": ({ words }) => { let s = ""; for (const word of words) s += word; return s.charCodeAt(5); },
  "string template": ({ words }) => words.map((word, i) => `<${word}:${i}>`),
  "string concat": ({ words }) => words.map((word) => word.concat("-", word)),
  "string indexOf": ({ text }) => text.indexOf("x0 z"),
  "string lastIndexOf": ({ text }) => text.lastIndexOf("x0 "),
  "string includes": ({ words }) => words.filter((word) => word.includes("9x")),
  "string startsWith": ({ words }) => words.filter((word) => word.startsWith("word9")),
  "string endsWith": ({ words }) => words.filter((word) => word.endsWith("9")),
  "string slice": ({ words }) => words.map((word) => word.slice(1, -1)),
  "string split": ({ text }) => text.split(" "),
  "string split characters": ({ text }) => text.split(""),
  "string replace": ({ words }) => words.map((word) => word.replace("x", "yy")),
  "string replaceAll": ({ text }) => text.replaceAll(" ", ", "),
  "string toUpperCase": ({ words }) => words.map((word) => word.toUpperCase()),
  "string trim": ({ words }) => words.map((word) => word.trim()),
  "string padStart": ({ words }) => words.map((word) => word.padStart(20)),
  "string repeat": ({ integers }) => integers.map((n) => " ".repeat(n % 16)),
  "string charCodeAt": ({ text }) => { let n = 0; for (let i = 0; i < text.length; i++) n ^= text.charCodeAt(i); return n; },
  "string for-of": ({ text }) => { let n = 0; for (const c of text) if (c === " ") n++; return n; },
  "string fromCharCode": ({ integers }) => String.fromCharCode(...integers),
  "string localeCompare": ({ words }) => words.map((word) => word.localeCompare("word5")),
  "string encodeURIComponent": ({ text }) => encodeURIComponent(text),

  "pattern test": ({ words }) => words.filter((word) => /^word\d+x1/.test(word)),
  "pattern exec": ({ words }) => words.map((word) => /(\d+)x(\d+)/.exec(word)),
  "pattern named groups": ({ words }) => words.map((word) => /(?<a>\d+)x(?<b>\d+)/.exec(word)),
  "pattern sticky": ({ text }) => { const token = /\w+| /y; let n = 0; while (token.exec(text)) n++; return n; },
  "pattern match": ({ text }) => text.match(/\d+/g),
  "pattern matchAll": ({ text }) => [...text.matchAll(/x(\d+)/g)],
  "pattern replace": ({ text }) => text.replace(/\s+/g, "_"),
  "pattern replace nothing": ({ words }) => words.map((word) => word.replace(/[&<>]/g, "_")),
  "pattern replace groups": ({ text }) => text.replace(/(\d+)x(\d+)/g, "$2x$1"),
  "pattern replace function": ({ text }) => text.replace(/x(\d+)/g, (_, digits) => digits),
  "pattern split": ({ text }) => text.split(/\s+/),
  "pattern construct": ({ integers }) => integers.map((n) => new RegExp(`a${n % 8}`, "g")),

  "array push": ({ integers }) => { const all = []; for (const n of integers) all.push(n); return all; },
  "array shift": ({ integers }) => { const queue = integers.slice(); while (queue.length) queue.shift(); return queue; },
  "array unshift": ({ integers }) => { const all = []; for (const n of integers) all.unshift(n); return all; },
  "array splice": ({ integers }) => integers.slice().splice(2, 3, 1),
  "array slice": ({ integers }) => integers.slice(1),
  "array concat": ({ integers, words }) => /** @type {unknown[]} */ (integers).concat(words),
  "array map": ({ integers }) => integers.map((n) => n + 1),
  "array filter": ({ integers }) => integers.filter((n) => n & 1),
  "array reduce": ({ integers }) => integers.reduce(add, 0),
  "array forEach": ({ integers }) => { let sum = 0; integers.forEach((n) => { sum += n; }); return sum; },
  "array find": ({ records }) => records.find((record) => record.id < 0),
  "array indexOf": ({ words }) => words.indexOf("absent"),
  "array includes": ({ integers }) => integers.includes(-1),
  "array join": ({ words }) => words.join(","),
  "array join numbers": ({ integers }) => integers.join(),
  "array reverse": ({ integers }) => integers.slice().reverse(),
  "array fill": ({ integers }) => new Array(integers.length).fill(0),
  "array flat": ({ pairs }) => pairs.flat(),
  "array flatMap": ({ integers }) => integers.flatMap((n) => [n, n]),
  "array from set": ({ set }) => Array.from(set),
  "array from length": ({ integers }) => Array.from({ length: integers.length }, (_, i) => i),
  "array entries": ({ integers }) => { let sum = 0; for (const [i, n] of integers.entries()) sum += i + n; return sum; },
  "array frozen": ({ frozen }) => { let sum = 0; for (let i = 0; i < frozen.length; i++) sum += frozen[i]; return sum; },
  "array frozen includes": ({ frozen }) => frozen.includes(-1),
  "sort numbers": ({ integers }) => integers.slice().sort((a, b) => a - b),
  "sort strings": ({ words }) => words.slice().sort(),
  "sort typed": ({ bytes }) => bytes.slice().sort(),

  "spread array": ({ integers }) => [0, ...integers],
  "spread call": ({ integers }) => Math.max(...integers),
  "spread records": ({ records }) => records.map((record) => ({ ...record, id: 0 })),
  "spread map": ({ map }) => [...map.keys()],
  "destructure array": ({ pairs }) => pairs.map(([a, b]) => a + b),
  "destructure rest": ({ records }) => records.map(({ id, ...rest }) => id && rest),

  "Object.keys records": ({ records }) => records.map((record) => Object.keys(record)),
  "Object.keys": ({ object }) => Object.keys(object),
  "Object.values": ({ records }) => records.map((record) => Object.values(record)),
  "Object.entries": ({ records }) => records.map((record) => Object.entries(record)),
  "Object.assign": ({ records }) => records.map((record) => Object.assign({}, record)),
  "Object.fromEntries": ({ entries }) => Object.fromEntries(entries),
  "Object.freeze": ({ integers }) => integers.map((n) => Object.freeze({ n })),
  "Object.create": ({ records }) => records.map(() => Object.create(records[0])),
  "Object.defineProperty": ({ integers }) => integers.map((value) => Object.defineProperty({}, "n", { value })),
  "object hasOwnProperty": ({ words, object }) => words.filter((word) => Object.prototype.hasOwnProperty.call(object, word)),
  "object toString": ({ records }) => records.map((record) => Object.prototype.toString.call(record)),
  "object as table": ({ words }) => { const table = Object.create(null); for (const word of words) table[word] = 1; return table; },
  "for-in records": ({ records }) => { let n = 0; for (const record of records) for (const key in record) n += key.length; return n; },
  "for-in": ({ object }) => { let sum = 0; for (const key in object) sum += object[key]; return sum; },

  "Map set": ({ words }) => { const map = new Map(); for (const word of words) map.set(word, 1); return map; },
  "Map get": ({ words, map }) => words.map((word) => map.get(word)),
  "Map for-of": ({ map }) => { let sum = 0; for (const [key, n] of map) sum += key.length + n; return sum; },
  "Map forEach": ({ map }) => { let sum = 0; map.forEach((n) => { sum += n; }); return sum; },
  "Map copy": ({ map }) => new Map(map),
  "Set from array": ({ integers }) => new Set(integers),
  "Set has": ({ integers, set }) => integers.filter((n) => set.has(n + 1)),
  "Set for-of": ({ set }) => { let sum = 0; for (const n of set) sum += n; return sum; },
  "WeakMap set": ({ records }) => { const map = new WeakMap(); for (const record of records) map.set(record, 1); return map; },

  "integer to text": ({ integers }) => integers.map((n) => String(n)),
  "integer to hex": ({ integers }) => integers.map((n) => n.toString(16)),
  "double to text": ({ doubles }) => doubles.map((n) => String(n)),
  "double toFixed": ({ doubles }) => doubles.map((n) => n.toFixed(2)),
  "parseInt": ({ numerals }) => numerals.map((numeral) => parseInt(numeral, 10)),
  "parseFloat": ({ numerals }) => numerals.map((numeral) => parseFloat(numeral)),
  "Number": ({ numerals }) => numerals.map(Number),
  "BigInt sum": ({ integers }) => integers.reduce((sum, n) => sum + BigInt(n), 0n),
  "BigInt multiply": ({ big }) => big * big,
  "BigInt to text": ({ big }) => big.toString(),

  "promise then": ({ integers }) => integers.reduce((last, n) => last.then(() => n), Promise.resolve(0)),
  "promise construct": ({ integers }) => Promise.all(integers.map((n) => new Promise((resolve) => resolve(n)))),
  "promise all": ({ integers }) => Promise.all(integers.map(async (n) => n)),
  "await": async ({ integers }) => { for (const n of integers) await n; },
  "for-await": async ({ integers }) => { let sum = 0; for await (const n of eachLater(integers)) sum += n; return sum; },
  "generator": ({ integers }) => { let sum = 0; for (const n of each(integers)) sum += n; return sum; },
  "error construct": ({ words }) => words.map((word) => new Error(word)),
  "error throw": ({ words }) => words.map((word) => { try { throw word; } catch (thrown) { return thrown; } }),
  "Date toISOString": ({ integers }) => integers.map((n) => new Date(n * 1e9).toISOString()),
  "Date fields": ({ integers }) => integers.map((n) => new Date(n * 1e9).getFullYear()),
  "function bind": ({ integers }) => integers.map((n) => add.bind(null, n)),
  "function bound call": ({ integers }) => integers.reduce(add.bind(null), 0),
  "function apply": ({ pairs }) => pairs.map((pair) => add.apply(null, /** @type {[number, number]} */ (pair))),
  "Proxy get": ({ words, object }) => { const proxy = new Proxy(object, { get: Reflect.get }); return words.map((word) => proxy[word]); },
};

/** Doubles the count until a batch is long enough to time, so the shorter batches are the warm-up.
 * @param {() => unknown} operation */
async function nanoseconds(operation) {
  const isAsync = operation() instanceof Promise;
  let best = Infinity;
  for (let count = 1, samples = 0; samples < 2; ) {
    const start = Date.now();
    for (let i = 0; i < count; i++) {
      const result = operation();
      if (isAsync) await result;
    }
    const elapsed = Date.now() - start;
    if (elapsed < SAMPLE_MS) {
      count *= 2;
    } else {
      best = Math.min(best, (elapsed * 1e6) / count);
      samples++;
    }
  }
  return best;
}

async function main() {
  const filter = new RegExp(process.argv[2] ?? "");
  for (const size of SIZES) {
    const input = inputs(size);
    for (const [name, operation] of Object.entries(operations)) {
      const label = `${name} ${size}`;
      if (filter.test(label)) console.log(`${label}\t${(await nanoseconds(() => operation(input))).toFixed(1)}`);
    }
  }
}

main();
