// Array methods whose loops are inlined, and what their callbacks may do meanwhile.
const results = new Map();
function repeat(name, work) {
  for (let round = 0; round < 90; round++) {
    let shown;
    try {
      shown = JSON.stringify(work(round), (_, value) => (value === undefined ? "undefined" : value));
    } catch (error) {
      shown = `${error.name}: ${error.message}`;
    }
    if (round % 30 === 29) results.set(`${name} ${round}`, shown);
  }
}
const late = (round, usual, other, last = other) => (round < 45 ? usual : round < 75 ? other : last);

repeat("holes", (round) => {
  const list = late(round, [1, 2, 3], [1, , 3, ,], [, , 2.5]);
  const mapped = list.map((n, at) => n + at);
  let sum = 0;
  list.forEach((n) => { sum += n; });
  return [Object.keys(mapped), mapped.length, sum, list.filter((n) => n > 1), list.findIndex((n) => !n), list.reduce((a, b) => a + b)];
});
repeat("shrinks", (round) => {
  const list = [1, 2, 3, 4];
  const mapped = list.map((n) => (round > 45 && list.pop(), n * 2));
  return [Object.keys(mapped), mapped.length, list];
});
repeat("grows", () => {
  const list = [1, 2];
  list.forEach((n) => list.push(n));
  return list;
});
repeat("turns sparse", (round) => {
  const list = [1, 2, 3];
  return list.filter((n) => { if (round > 45) Object.defineProperty(list, 2, { get: () => "got" }); return n; });
});
repeat("receiver", (round) => [1, 2].map(function (n) { "use strict"; return [this, n, arguments.length]; }, round));
repeat("stops", (round) => [[1, 5, 9].some((n) => n > round / 9), [1, 5, 9].every((n) => n < round / 7), [1, 5].find((n) => n > round / 20)]);
repeat("empty", (round) => late(round, [1], [], [, ,]).reduce((a, b) => a + b));
repeat("no function", (round) => [1].map(late(round, (n) => n, 7)));
class Special extends Array {}
repeat("subclass", (round) => late(round, [1], Special.of(1)).map((n) => n).constructor.name);
repeat("like an array", (round) => Array.prototype.map.call(late(round, [1], "ab", { length: 1, 0: 5 }), (n) => n));
repeat("stack", (round) => [1].map(() => new Error(round).stack.split("\n")[2].trim()));
repeat("throws", (round) => [[1, 2]].map((row) => row.map((n) => (round > 45 ? row.missing.value : n))));
repeat("inherits", (round) => {
  const seen = [];
  [1, , 3].forEach((n) => { if (round === 89) Array.prototype[1] = "inherited"; seen.push(n); });
  delete Array.prototype[1];
  return seen;
});

repeat("changing Map", (round) => {
  const map = new Map([[1, "a"], [2, "b"], [3, "c"]]), seen = [];
  for (const [key, value] of map) {
    seen.push(key + value);
    if (round > 45 && key === 1) for (let more = 0; more < 6; more++) map.set(10 + more, "n").delete(2);
    if (round > 75 && key === 11) map.clear();
  }
  return [seen, map.size];
});
repeat("finished iterators", () => {
  const list = [1], set = new Set();
  const [ofList, ofSet] = [list.entries(), set.values()];
  const before = [ofList.next(), ofList.next(), ofSet.next()];
  list.push(2);
  set.add(1);
  return [before, ofList.next(), ofSet.next(), set.size];
});

function count() { return [arguments.length, arguments[0], arguments[2], typeof arguments.callee]; }
function pass() { return count.apply(null, arguments); }
function shorten() { arguments.length = 1; return count.apply(null, arguments); }
repeat("arguments", (round) => [pass(), pass(round, 2, 3, 4, 5, 6), shorten(1, 2), count.apply(null, late(round, [1], [, 1], { length: 3 }))]);
const methods = [count.bind(1), Math.max.bind(null), count.bind(null, "first")];
repeat("bound", (round) => methods[late(round, 0, 1, 2)](round));
const shapes = [{ area: () => 1 }, { area: () => 2.5 }, { area() { return this.side; }, side: "s" }, { area: Date }];
repeat("several callees", (round) => typeof shapes[round < 80 ? round % 3 : 3].area());
const steps = [(total, n) => total + n, (total, n) => total * n, Math.max.bind(null)];
repeat("callback from afar", (round) => [1, 2, 3].reduce(steps[round < 70 ? 0 : round % 3], round));

for (const [name, shown] of results) console.log(name, shown);
