// Numbers to and from text, and the last bit of Math's results.
const show = (label, values) => console.log(label + ': ' + values.map((x) => (Object.is(x, -0) ? '-0' : x)).join(' '));

const samples = [0, -0, 0.5, 2.5, -1.005, 1.45, 99.5, 999.9996, 1234567.891, 1e21, 1.5e-7, 5e-324, 2 ** 70, NaN, -Infinity];
for (const digits of [0, 2, 20]) show('toFixed ' + digits, samples.map((x) => x.toFixed(digits)));
for (const digits of [1, 2, 25]) show('toPrecision ' + digits, samples.map((x) => x.toPrecision(digits)));
for (const digits of [undefined, 0, 3]) show('toExponential ' + digits, samples.map((x) => x.toExponential(digits)));
for (const radix of [3, 16, 36]) show('radix ' + radix, samples.filter((x) => x !== 5e-324).map((x) => x.toString(radix)));
show('locale', [...samples, -12345678901234567890n].map((x) => x.toLocaleString()));
show('locale digits', samples.map((x) => x.toLocaleString('en-US', { minimumFractionDigits: 1, maximumFractionDigits: 2 })));
show('parseInt', ['  -0', '0x1f', '12px', '', '9'.repeat(25), '1e3'].map((x) => parseInt(x)));
show('parseFloat', ['.5e', '-.e1', '1.e2x', '-Infinityx', '+-1', '\n1e-400'].map(parseFloat));
show('round', [0.49999999999999994, -0.5, 2.5, -2.5, 2 ** 52 + 1].map(Math.round));
show('extremes', [Math.max(-0, 0), Math.min(0, -0), Math.max(1, NaN, 2), Math.hypot(3, 4), Math.hypot(NaN, Infinity)]);
show('identities', [Math.exp(1) === Math.E, Math.log(Math.E), Math.log10(1000), Math.cbrt(27), Math.sin(Math.PI)]);
show('half', [65519, 65520, 1.337, 2 ** -25, 3 * 2 ** -25].map(Math.f16round));
show('bigint', [BigInt.asIntN(8, 255n), BigInt.asUintN(64, -1n), BigInt(1e21), (-255n).toString(16)]);

const bits = new DataView(new ArrayBuffer(8));
for (const name of 'acos acosh asin asinh atan atan2 atanh cbrt cos cosh exp expm1 hypot log log1p log2 log10 sin sinh tan tanh'.split(' ')) {
  let hash = 0;
  for (let i = 1; i < 400; i++) {
    bits.setFloat64(0, Math[name](i < 200 ? i / 101 - 1 : (i - 199) * 0.37, 1.7) || 0);
    hash = (Math.imul(hash, 31) + bits.getInt32(4)) | 0;
  }
  console.log(name + ' ' + hash);
}

// Long decimals are read by halves.
console.log([2047, 2048, 2049, 4096, 4097, 20001].map((length) => {
  const digits = Array.from({ length }, (_, index) => (index * index + 1) % 10).join("");
  return `${BigInt(`-000${digits}`)}` === `-${digits}` && BigInt(`1${"0".repeat(length)}`) === 10n ** BigInt(length);
}).join());

const awkward = [1.005, 2.5, 0.125, 1.45, 999.96, 0.1, 5e-324, 1e21, 0, -1.25e-7];
for (const digits of [1, 2, 3, 4, 15, 17, 21]) console.log(awkward.map((number) => number.toPrecision(digits)).join());
console.log([-0.5, 7.9, 1e-7, 1e21, -1e20].map((number) => parseInt(number)));
const bigs = [-(2n ** 70n), -(2n ** 64n) - 1n, -1n, 0n, 1n, 2n ** 64n, 2n ** 127n - 1n];
console.log(bigs.map((a) => bigs.map((b) => Number(a < b) + 2 * Number(a <= b)).join("")).join(), bigs.map((big) => ++big), bigs.map(Number));

// Remainders are exact, also where the rounded quotient is too large.
const operands = [0, -0, 0.1, 0.3, -1, 5e-324, 1e-310, 2 ** 31, 1e17, -(2 ** 53 - 1), 1e300, Infinity, NaN];
for (const a of operands) console.log(...operands.map((b) => a % b), a ** 2, a ** 0.5, (a * 2 ** 40) | 0);
