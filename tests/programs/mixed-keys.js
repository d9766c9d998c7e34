// One site that sees every kind of receiver and key.
const read = (receiver, key) => receiver[key];
const make = (Class, value) => new Class(value);
class A { constructor(value) { this.value = value; } }
class B extends A {}
const wide = Object.fromEntries(Array.from({ length: 12 }, (_, index) => ["k" + index, index]));
const receivers = [[1, , 3], { 1: "one", k11: "own", "-1": "minus" }, "abc", wide, Object.create(wide), new Uint8Array(2)];
function show() {
  let last;
  for (let turn = 0; turn < 100; turn++) {
    last = receivers.map((receiver) => [0, 1, 5, -1, 1.5, "k0", "k11", "length"].map((key) => read(receiver, key)));
    last.push([A, B, Number].map((Class) => make(Class, turn)));
  }
  console.log(JSON.stringify(last));
}
show();
wide.k0 = "changed";
Array.prototype[-1] = "inherited";
Object.defineProperty(wide, "k11", { get: () => "getter" });
show();
