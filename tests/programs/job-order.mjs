// Promises, async functions and async generators take exactly as many turns of the job queue as in Node.
const log = [];
let turn = 0;
const note = (what) => log.push(`${turn}:${what}`);
const thenable = (value) => ({ then: (resolve) => resolve(value) });
class Derived extends Promise {}

async function* source() {
  try {
    yield 1;
    yield Promise.resolve(2);
    yield* [thenable(3)];
  } finally {
    note("closed");
  }
}

const cases = {
  value: async () => await 1,
  promise: async () => await Promise.resolve(1),
  returned: async () => Promise.resolve(1),
  thenable: async () => await thenable(1),
  derived: async () => await Derived.resolve(1),
  rejected: async () => { try { await Promise.reject(1); } catch (error) { return error; } },
  finally: () => Promise.resolve(1).finally(() => thenable(2)),
  all: () => Promise.all([1, thenable(2), Promise.resolve(3)]),
  any: () => Promise.any([Promise.reject(1), 2]),
  async loop() { for await (const value of source()) note(value); },
  async broken() { for await (const value of source()) return value; },
  queued() {
    const generator = source();
    return Promise.all([generator.next(), generator.return(thenable(7)), generator.next()]).then(JSON.stringify);
  },
  async disposed() {
    await using first = { async [Symbol.asyncDispose]() { note("first"); } }; // eslint-disable-line no-unused-vars
    using second = { [Symbol.dispose]() { note("second"); } }; // eslint-disable-line no-unused-vars
  },
};

for (let round = 0; round < 3; round++) {
  for (const [name, run] of Object.entries(cases)) {
    let isDone = false;
    turn = log.length = 0;
    run().then((value) => { isDone = true; note(value); });
    while (!isDone) { await null; turn++; }
    console.log(`${name} ${log.join(" ")}`);
  }
}
