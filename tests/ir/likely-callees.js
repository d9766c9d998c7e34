// Each function that the call has seen is inlined behind a test, and any other is called.
function subject(step, n) { return step(n); }
const steps = [(n) => n + 1, (n) => n - 1];
for (let n = 0; n < 10; n++) Reflect.apply(subject, null, [steps[n & 1], n]);
