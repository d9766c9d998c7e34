// One class with a `Symbol.hasInstance` of its own says nothing about the others, until they get one too.
class Odd { static [Symbol.hasInstance](value) { return value === 1; } }
class Base {}
class Derived extends Base {}
const values = [new Base(), new Derived(), 1];
const test = (value, Class) => value instanceof Class;
function show(...classes) {
  let last;
  for (let turn = 0; turn < 100; turn++) last = classes.map((Class) => values.map((value) => test(value, Class)));
  console.log(last.join(" "));
}
show(Base, Derived);
Object.defineProperty(Base, Symbol.hasInstance, { value: (value) => typeof value === "number" });
show(Derived);
show(Base, Odd, Object);
