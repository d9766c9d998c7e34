// Times single operations on a small and a large input. Prints a name and nanoseconds, with a tab between.
// An argument is a pattern that chooses operations by name.

const SIZES = [10, 1000];
const BATCH_MS = 0.5;
const BATCHES = 50;
const PRIME = 2n ** 255n - 19n;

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
    accented: words.map((word) => `É${word}ł`),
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
  "string compare": ({ words }) => words.filter((word) => word < "word5"),
  "string equals": ({ words }) => words.filter((word) => word.slice(0, 5) === "word5"),
  "string substr": ({ words }) => words.map((word) => word.substr(1, 4)),
  "string at": ({ words }) => words.map((word) => word.at(-1)),
  "string indexOf character": ({ words }) => words.map((word) => word.indexOf("x")),
  "string lastIndexOf character": ({ words }) => words.map((word) => word.lastIndexOf("x")),
  "string split short": ({ words }) => words.map((word) => word.split("x")),
  "string toLowerCase accents": ({ accented }) => accented.map((word) => word.toLowerCase()),
  "string normalize": ({ accented }) => accented.map((word) => word.normalize("NFD")),
  "string collate numerically": ({ words }) => words.map((word) => word.localeCompare("word5", "en", { numeric: true })),
  "string decodeURIComponent": ({ words }) => words.map((word) => decodeURIComponent(word)),
  "string fromCodePoint": ({ integers }) => integers.map((n) => String.fromCodePoint(n)),
  "string spread": ({ text }) => [...text],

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
  "pattern search": ({ words }) => words.map((word) => word.search(/x/)),
  "pattern match once": ({ words }) => words.map((word) => word.match(/^word(\d)/)),
  "pattern ignoring case": ({ text }) => text.match(/WORD9\b|X1\d/gi),
  "pattern replace short": ({ words }) => words.map((word) => word.replace(/x/g, (letter) => letter + letter)),
  "pattern source and flags": ({ integers }) => integers.map(() => { const { source, flags } = /a+b/gi; return source + flags; }),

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
  "array frozen for-of": ({ frozen }) => { let sum = 0; for (const n of frozen) sum += n; return sum; },
  "array freeze": ({ pairs }) => pairs.map(([a, b]) => Object.freeze([a, b])),
  "array at": ({ pairs }) => pairs.map((pair) => pair.at(-1)),
  "array short slice": ({ pairs }) => pairs.map((pair) => pair.slice()),
  "array short concat": ({ pairs }) => pairs.map((pair) => pair.concat(pair)),
  "array short join": ({ pairs }) => pairs.map((pair) => pair.join(".")),
  "array short indexOf": ({ pairs }) => pairs.map((pair) => pair.indexOf(3)),
  "array push many": ({ pairs }) => { const all = []; for (const pair of pairs) all.push(...pair); return all; },
  "array truncate": ({ integers }) => { const all = integers.slice(); while (all.length) all.length--; return all; },
  "array construct": ({ integers }) => integers.map((n) => new Array(n & 7)),
  "array toSorted": ({ doubles }) => doubles.toSorted((a, b) => a - b),
  "typed construct": ({ integers }) => integers.map((n) => new Uint8Array(n & 15)),
  "typed subarray": ({ integers, bytes }) => integers.map((n) => bytes.subarray(n & 7)),
  "typed set": ({ integers }) => new Int32Array(integers.length).set(integers),
  "DataView": ({ integers, bytes }) => { const view = new DataView(bytes.buffer); return integers.map((n) => view.getUint16(n & 7)); },
  "sort numbers": ({ integers }) => integers.slice().sort((a, b) => a - b),
  "sort strings": ({ words }) => words.slice().sort(),
  "sort typed": ({ bytes }) => bytes.slice().sort(),

  "spread array": ({ integers }) => [0, ...integers],
  "spread call": ({ integers }) => Math.max(...integers),
  "spread records": ({ records }) => records.map((record) => ({ ...record, id: 0 })),
  "spread map": ({ map }) => [...map.keys()],
  "spread two records": ({ records }) => records.map((record) => ({ kind: 1, ...records[0], ...record })),
  "spread table": ({ object }) => ({ ...object }),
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
  "Object.defineProperty getter": ({ integers }) => integers.map((n) => Object.defineProperty({}, "n", { enumerable: true, get: () => n })),
  "Object.getOwnPropertyDescriptor": ({ records }) => records.map((record) => Object.getOwnPropertyDescriptor(record, "id")),
  "Object.getPrototypeOf": ({ records }) => records.map((record) => Object.getPrototypeOf(record)),
  "Object.setPrototypeOf": ({ records }) => records.map(({ id }) => Object.setPrototypeOf({ id }, null)),
  "Object.entries table": ({ object }) => Object.entries(object),
  "Object.hasOwn": ({ records }) => records.filter((record) => Object.hasOwn(record, "id")),
  "Reflect.ownKeys": ({ records }) => records.map((record) => Reflect.ownKeys(record)),
  "object in": ({ words, object }) => words.filter((word) => word in object),
  "object lookup": ({ words, object }) => words.map((word) => object[word]),
  "object lookup absent": ({ numerals, object }) => numerals.filter((numeral) => object[numeral]),
  "object lookup by new text": ({ integers, object }) => integers.map((n, i) => object[`word${n}x${i}`]),
  "object delete": ({ integers }) => integers.map((n) => { const made = /** @type {{ a?: number }} */ ({ a: n, b: n }); delete made.a; return made; }),
  "object by number": ({ integers }) => { const table = Object.create(null); for (const n of integers) table[n] = 1; return Object.keys(table); },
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
  "Map construct": ({ integers }) => integers.map((n) => new Map().set(n, n)),
  "Map from entries": ({ entries }) => new Map(entries),
  "Map delete": ({ words, map }) => { const copy = new Map(map); for (const word of words) copy.delete(word); return copy; },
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
  "BigInt modular": ({ integers }) => integers.reduce((power) => (power * power + 7n) % PRIME, 3n),
  "BigInt to text": ({ big }) => big.toString(),

  "promise then": ({ integers }) => integers.reduce((last, n) => last.then(() => n), Promise.resolve(0)),
  "promise construct": ({ integers }) => Promise.all(integers.map((n) => new Promise((resolve) => resolve(n)))),
  "promise all": ({ integers }) => Promise.all(integers.map(async (n) => n)),
  "await": async ({ integers }) => { for (const n of integers) await n; },
  "for-await": async ({ integers }) => { let sum = 0; for await (const n of eachLater(integers)) sum += n; return sum; },
  "generator": ({ integers }) => { let sum = 0; for (const n of each(integers)) sum += n; return sum; },
  "error construct": ({ words }) => words.map((word) => new Error(word)),
  "error throw": ({ words }) => words.map((word) => { try { throw word; } catch (thrown) { return thrown; } }),
  "error stack": ({ words }) => words.slice(0, 10).map((word) => new Error(word).stack),
  "Symbol": ({ words }) => words.map((word) => Symbol(word)),
  "Math.round": ({ doubles }) => doubles.map((n) => Math.round(n)),
  "double remainder": ({ doubles }) => doubles.map((n) => (n * 1e9) % 1e7),
  "Math.pow": ({ doubles }) => doubles.map((n) => Math.pow(n, 2)),
  "Date parse": ({ integers }) => integers.map(() => Date.parse("2024-01-21T20:05:00Z")),
  "Date toISOString": ({ integers }) => integers.map((n) => new Date(n * 1e9).toISOString()),
  "Date fields": ({ integers }) => integers.map((n) => new Date(n * 1e9).getFullYear()),
  "Date setDate": ({ integers }) => integers.map((n) => new Date(2020, n, 1).setDate(n)),
  "function bind": ({ integers }) => integers.map((n) => add.bind(null, n)),
  "function bound call": ({ integers }) => integers.reduce(add.bind(null), 0),
  "function apply": ({ pairs }) => pairs.map((pair) => add.apply(null, /** @type {[number, number]} */ (pair))),
  "Proxy get": ({ words, object }) => { const proxy = new Proxy(object, { get: Reflect.get }); return words.map((word) => proxy[word]); },
};

/** The fastest of many short batches, which is one that ran optimized and undisturbed.
 * @param {() => unknown} operation */
async function nanoseconds(operation) {
  const isAsync = operation() instanceof Promise;
  let best = Infinity;
  for (let count = 1, batches = 0; batches < BATCHES; ) {
    const start = performance.now();
    for (let i = 0; i < count; i++) {
      const result = operation();
      if (isAsync) await result;
    }
    const elapsed = performance.now() - start;
    best = Math.min(best, (elapsed * 1e6) / count);
    if (elapsed < BATCH_MS) count *= 2;
    else batches++;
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
