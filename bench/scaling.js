// Runs each job at its usual size and at ten times that. Prints a name, both times in milliseconds, and their
// ratio, with tabs between: about 10 is linear, and 100 is quadratic. An argument is a pattern that chooses jobs.

/** @type {Record<string, [number, (size: number) => unknown]>} */
const jobs = {
  "string append": [1e6, (size) => {
    let text = "";
    for (let i = 0; i < size; i++) text += "ab";
    return text.indexOf("c");
  }],
  "string prepend": [1e6, (size) => {
    let text = "";
    for (let i = 0; i < size; i++) text = "ab" + text;
    return text.indexOf("c");
  }],
  "object adds and deletes": [2e5, (size) => {
    /** @type {Record<string, number>} */
    const table = {};
    for (let i = 0; i < size; i++) {
      table[`key${i}`] = i;
      if (i % 2) delete table[`key${i >> 1}`];
    }
    return Object.keys(table).length;
  }],
  "Map adds and deletes": [3e5, (size) => {
    const map = new Map();
    for (let i = 0; i < size; i++) {
      map.set(i, i);
      if (i % 2) map.delete(i >> 1);
    }
    return map.size;
  }],
  "sparse array": [1e5, (size) => {
    const sparse = [];
    for (let i = size; i > 0; i--) sparse[i * 2000] = i;
    return Object.keys(sparse).length;
  }],
  "sparse array shortened": [2e4, (size) => {
    const sparse = [];
    for (let i = size; i > 0; i--) sparse[i * 20000] = i;
    while (sparse.length) sparse.length = Math.max(0, sparse.length - 20000);
  }],
  "BigInt from text": [1e5, (size) => BigInt("1234567890".repeat(size / 10))],
  "BigInt to text": [1e5, (size) => `${(1n << BigInt(size * 3)) - 1n}`],
  "list under collection": [1e6, (size) => {
    /** @type {{ next: unknown } | null} */
    let head = null;
    for (let i = 0; i < size; i++) head = { next: head };
    return head;
  }],
  "match over megabytes": [2e6, (size) => /^(?:\w+ )*$/.test("some words".repeat(size / 10) + " ")],
  "replace over megabytes": [2e6, (size) => "some words".repeat(size / 10).replace(/\s+/g, "_")],
  // These come last, since a peer may not finish them in time.
  "Map evicts its oldest": [2e4, (size) => {
    const map = new Map();
    for (let i = 0; i < size; i++) {
      map.set(i, i);
      if (map.size > size / 10) map.delete(map.keys().next().value);
    }
    return map.size;
  }],
  "shift as a queue": [1e4, (size) => {
    const queue = Array.from({ length: size }, (_, i) => i);
    for (let i = 0; i < size; i++) queue.push(queue.shift() ?? 0);
    while (queue.length) queue.shift();
  }],
  "string append and read": [2e4, (size) => {
    let text = "", sum = 0;
    for (let i = 0; i < size; i++) sum += (text += "ab").charCodeAt(i);
    return sum;
  }],
};

/** @param {() => unknown} job */
function milliseconds(job) {
  const start = performance.now();
  job();
  return performance.now() - start;
}

const chosen = new RegExp(process.argv[2] ?? "");
for (const [name, [size, job]] of Object.entries(jobs)) {
  if (!chosen.test(name)) continue;
  const [usual, tenfold] = [size, size * 10].map((count) => milliseconds(() => job(count)));
  console.log([name, ...[usual, tenfold, tenfold / usual].map((figure) => figure.toFixed(1))].join("\t"));
}
