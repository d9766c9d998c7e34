// Neither the arguments object, nor the rest array, nor the array that is destructured is made.
function second() { return arguments.length > 1 ? arguments[1] : 0; }
const forward = (...values) => second(...values);
function subject(a, b) {
  const [x, y] = [b, a];
  return forward(x, y);
}
for (let n = 0; n < 3; n++) subject(n, 1);
