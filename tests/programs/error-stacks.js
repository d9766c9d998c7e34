// The text of `stack`, and the hooks that packages use. Only the first frames are ours, and paths are cut off.
const top = (error, count) => error.stack.split('\n').slice(0, count + 1).join('\n').replace(/[^ (]*error-stacks\.js/g, 'file');
const caught = (action) => { try { action(); } catch (error) { return error; } };

function plain() { return new RangeError('out of range'); }
console.log(top(plain(), 1));

function visit() { throw new Error('in a callback'); }
function walk() { [1].forEach(visit); }
console.log(top(caught(walk), 3));

function forwarded() { visit.bind(null).call(null); }
console.log(top(caught(forwarded), 2));
console.log(top(caught(function list() { Object.keys(null); }), 1));

class Failure extends Error { get name() { return 'Failure'; } }
class Maker { constructor() { this.error = new Failure('made'); } }
console.log(top(new Maker().error, 1));

function hidden(target) { Error.captureStackTrace(target, hidden); return target; }
function shown() { return hidden({ name: 'Custom', message: 'captured' }); }
console.log(top(shown(), 1));

const replaced = new Error('replaced');
replaced.stack = 'mine';
console.log(Object.create(replaced).stack + ' ' + Object.getOwnPropertyNames(new Error('a', { cause: 1 })));

const original = Error.prepareStackTrace;
Error.prepareStackTrace = (error, [site]) => [error.message, site.getFunctionName(), site.getLineNumber(), site.isConstructor()].join();
console.log(plain().stack);
Error.prepareStackTrace = (error, sites) => original(error, sites.slice(0, 1));
console.log(top(plain(), 5));
Error.prepareStackTrace = undefined;

console.log(top(new Error('at the top'), 1));
const tools = { fail() { return new Error('in a method'); } };
const { fail } = tools;
console.log(top(tools.fail(), 2), top(fail(), 1));

async function inner() { await null; throw new Error('after a wait'); }
class Task { async run() { await inner().then(String); } }
async function outer() { await null; await new Task().run(); }
outer().catch((error) => console.log(top(error, 5).replace(/.*node:internal.*\n/, '')));

console.log(eval('new Error().stack\n//# sourceURL=named.js').split('\n')[1]);
{
  const usual = Error.prepareStackTrace;
  Error.prepareStackTrace = (_, [site]) => [site.getScriptNameOrSourceURL(), site.getEvalOrigin(), site.getScriptHash().length];
  console.log(eval('new Error().stack //# sourceURL=named.js'));
  Error.prepareStackTrace = usual;
}

Error.stackTraceLimit = 0;
console.log(plain().stack);
Error.stackTraceLimit = undefined;
console.log(String(plain().stack));
Error.stackTraceLimit = 10;
