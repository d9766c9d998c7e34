// Sorting compares the same pairs as V8, so that comparators which are no order give the same result.
let seed = 7;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const digest = (hash, number) => (Math.imul(hash, 31) + number) | 0;

const inputs = {
  shuffled: (i) => random(1000), // eslint-disable-line no-unused-vars
  fewValues: (i) => random(3), // eslint-disable-line no-unused-vars
  runs: (i) => (i % 97) * (i % 200 < 100 ? 1 : -1),
  nearlySorted: (i) => (random(40) ? i : random(1000)),
};
const comparators = { ordered: (a, b) => a - b, boolean: (a, b) => a > b, negative: () => -1, random: () => random(3) - 1 };

for (const [input, make] of Object.entries(inputs)) {
  for (const [name, compare] of Object.entries(comparators)) {
    const results = [2, 5, 9, 33, 64, 200, 900].map((length) => {
      let calls = 0;
      const sorted = Array.from({ length }, (_, i) => make(i)).sort((a, b) => (calls++, compare(a, b)));
      return calls + ':' + sorted.reduce(digest, 0);
    });
    console.log(`${input} ${name} ${results.join(' ')}`);
  }
}
console.log(JSON.stringify([10, 9, undefined, 'é', , 'a', null, -1, '€'].sort()));
console.log(new Float64Array([NaN, 0, -0, -Infinity, 2, -3]).sort().map((x) => 1 / x).join());
