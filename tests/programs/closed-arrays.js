// Frozen, sealed and closed arrays, at sites that have also seen open arrays and plain objects.
"use strict";
function attempt(action) {
  try {
    return JSON.stringify(action());
  } catch (error) {
    return error.message;
  }
}
const read = (list, index) => list[index];
const write = (list, index, value) => (list[index] = value);
const table = { 0: 0, 1: 1 };
for (let i = 0; i < 20000; i++) write(table, i & 1, read(table, 0) + 1);

const changes = [
  (list) => write(list, 0, "x"), (list) => write(list, 1, "x"), (list) => write(list, 9, "x"), (list) => delete list[0],
  (list) => list.push(1), (list) => list.pop(), (list) => list.reverse(), (list) => (list.length = 1),
  (list) => (list.length = 6), (list) => Object.defineProperty(list, 0, { value: 3 }),
  (list) => Object.defineProperty(list, 0, { writable: false }), (list) => Object.freeze(list),
];
const reads = (list) => [
  read(list, 0), read(list, 1), read(list, 3), [...list], list.slice(1), [0].concat(list), list.map((n) => n), list.join(),
  list.indexOf(5), list.includes(undefined), Object.keys(list), Object.getOwnPropertyDescriptor(list, 2),
  Object.isSealed(list), list.length && Object.isFrozen(list), Math.max(...list), Array.isArray(list),
];
for (const close of [Object.preventExtensions, Object.seal, Object.freeze]) {
  for (const make of [() => [3, 4, 5], () => [3, , 5], () => []]) {
    console.log(close.name, attempt(() => reads(close(make()))));
  }
  for (const change of changes) {
    const list = close([3, 4, 5]);
    console.log(" ", attempt(() => change(list)), attempt(() => [list, Object.getOwnPropertyDescriptor(list, 0)]));
  }
}

const long = Object.freeze(Object.assign(Array.from({ length: 100 }, (_, i) => i), { label: "long" }));
let sum = 0;
for (let i = 0; i < 20000; i++) sum += read(long, i % 100);
console.log(sum, attempt(() => (long.label = 1)), Reflect.set(Object.create(long), 5, 0));
