// Calls that compiled code makes without the array that the source spells, before and after what they rely on changes.
class Base {
  constructor(a, b) { this.sum = a + b; }
  method(n) { return n + 1; }
  get twice() { return this.sum * 2; }
}
class Plain extends Base {}
class Deep extends Plain {
  method(n) { return super.method(n) + super.twice; }
}
const count = (...all) => all.length + ":" + all.join();
const forward = (...all) => count(0, ...all, all.length);
const maybe = (flag, ...all) => count(...(flag ? all : [1, 2, 3]), flag);
const applied = (target, ...all) => target.apply(null, all);
function step(turn) {
  const made = new Deep(turn, turn > 250 ? "s" : 1);
  return [made.sum, made.method(turn), forward(turn, { turn }.turn), maybe(turn & 1, turn), applied(count, turn, 2), count(...[1, , 2])];
}
function show() {
  let last;
  try {
    for (let turn = 0; turn < 300; turn++) last = step(turn);
  } catch (error) {
    last = [error.name];
  }
  console.log(JSON.stringify(last));
}
show();
Base.prototype.method = (n) => -n;
show();
Object.defineProperty(Plain.prototype, "method", { get() { const { sum } = this; return () => sum; } });
show();
Object.setPrototypeOf(Plain, function () { return { sum: "other", method: () => "replaced" }; });
show();
Object.setPrototypeOf(Plain, Base);
Array.prototype[Symbol.iterator] = function* () { yield "only"; };
show();
Object.setPrototypeOf(Plain, null);
show();
