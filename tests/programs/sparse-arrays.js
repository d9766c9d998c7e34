// Sparse arrays are filled out of order, visited, shortened and filled again, beside a Map that says what is there.
let seed = 7;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const [list, model] = [[], new Map()];
const expected = () => [...model.keys()].sort((a, b) => a - b);

let differences = 0;
for (let round = 0; round < 200; round++) {
  for (let count = random(6); count > 0; count--) {
    const index = random(2) ? random(4e5) : list.length + random(3000);
    model.set(index, (list[index] = round));
  }
  const doomed = expected()[random(model.size + 1)];
  if (model.delete(doomed)) delete list[doomed];
  list.length = Math.max(0, list.length - random(5000));
  for (const index of expected()) if (index >= list.length) model.delete(index);
  if (round % 10) continue;
  const forwards = [];
  list.forEach((_, index) => forwards.push(index));
  const backwards = list.reduceRight((all, _, index) => [index, ...all], []);
  for (const seen of [forwards, backwards, Object.keys(list)]) differences += Number(`${seen}` !== `${expected()}`);
}
console.log(differences, model.size, list.length);

const pinned = [];
for (const index of [9e6, 1e6, 5e6]) pinned[index] = index;
Object.defineProperty(pinned, 5e6, { configurable: false });
pinned.length = 0;
console.log(pinned.length, Object.keys(pinned));
