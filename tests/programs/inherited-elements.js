// Elements on a prototype matter to an array only once that prototype is in its chain.
const inheriting = Object.create({ 1: "far", set 3(value) { console.log("setter", value); } });
function probe(array) {
  const seen = [array[1], inheriting[1]];
  for (const element of array) seen.push(element);
  array.push("pushed");
  return [...seen, array.pop(), array.pop(), array.pop()];
}
function keysWhile(change) {
  const [object, keys] = [{ a: 1, b: 2, c: 3 }, []];
  for (const key in object) keys.push(key), change(object);
  return keys.join();
}
function show(make, turns = 200) {
  let last;
  for (let turn = 0; turn < turns; turn++) last = probe(make());
  console.log(JSON.stringify(last));
}
show(() => [0, , 2]);
class Listed extends Array {}
show(() => Listed.from([0, 1, 2]));
Listed.prototype[1] = "class";
show(() => Object.setPrototypeOf([0, , 2], Listed.prototype));
Object.prototype[1] = "object";
show(() => [0, , 2]);
delete Object.prototype[1];
for (let turn = 0; turn < 200; turn++) keysWhile(() => {});
console.log(keysWhile((object) => delete object.b), keysWhile((object) => (object.d = 4)));
