// Generated code is unloaded once it is out of reach, and what is still in reach keeps working.
const kept = [], errors = [], padding = `/*${"-".repeat(20000)}*/`;
function callOften(callee) {
  let sum = 0;
  for (let call = 0; call < 1200; call++) sum += callee(call);
  return sum;
}
let total = 0;
for (let text = 0; text < 600; text++) {
  const made = new Function("n", `${padding} return { name${text}: n }.name${text} + ${text};`);
  total += text % 50 === 0 ? callOften(made) : made(1);
  if (text % 150 === 0) {
    kept.push(eval(`(function* () { yield "text ${text}"; yield { key${text}: 1 }; })()`));
    errors.push(eval(`(function maker${text}() { return new Error(); })()`));
  }
}
console.log(total, JSON.stringify(kept.map((generator) => [...generator])));
console.log(errors.map((error) => error.stack.match(/maker\d+/)[0]).join());
