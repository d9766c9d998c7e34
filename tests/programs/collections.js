// Maps and Sets that change while they are walked, and lazy iterators.
const show = (label, value) => console.log(label + ': ' + JSON.stringify(value));

const map = new Map([[1, 'a'], [2, 'b'], [3, 'c']]);
const seen = [];
for (const [key] of map) {
  seen.push(key);
  map.delete(key);
  if (key < 40) map.set(key + 3, '');
}
show('grows while walked', [seen.length, seen.at(-1), map.size]);

const set = new Set();
const early = set.values();
set.add(1).add(2);
show('made before the first entry', early.next());
set.clear();
set.add(3);
show('cleared while walked', [...early]);

const copy = new Set(set);
copy.add(4);
show('copies are apart', [[...set], [...copy]]);
show('keys', [...new Set([0, -0, NaN, NaN, 'ab', 'a' + 'b'.repeat(1), 1n, 1n, 1])].map(String));
show('algebra', ['union', 'intersection', 'difference', 'symmetricDifference'].map((name) => [...copy[name](new Set([4, 5]))]));
show('groups', [...Map.groupBy([1, 2, 3], (x) => x % 2)]);

const weak = new WeakMap();
const keys = Array.from({ length: 2000 }, (_, i) => ({ i }));
keys.forEach((key) => weak.set(key, [key.i]).set({}, 'garbage'));
show('weak', keys.reduce((sum, key) => sum + weak.get(key)[0], 0));

const root = new WeakMap();
for (let i = 0, last = root; i < 50; i++) last = last.set(root, new WeakMap()).get(root);
keys.forEach((key) => Array(500).fill(key));
let depth = 0;
for (let link = root; link; link = link.get(root)) depth++;
show('nested weak maps', depth);

function* naturals() { try { for (let i = 0; ; i++) yield i; } finally { console.log('closed'); } }
show('helpers', naturals().drop(1).filter((x) => x % 2).flatMap((x) => [x, -x]).take(3).toArray());
Array.fromAsync([Promise.resolve(1), 2], async (x) => x * 2).then((result) => show('fromAsync', result));
