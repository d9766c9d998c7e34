// Typed arrays over buffers that are shared, resized and detached.
const show = (label, ...values) => console.log(label + ': ' + values.join(' | '));
const attempt = (label, action) => {
  try { show(label, action()); } catch (error) { show(label, error.name); }
};

const numbers = [-1, 0.5, 1.5, 255.5, 70000, 2 ** 32 + 3, NaN];
for (const Class of [Int8Array, Uint8ClampedArray, Uint16Array, Uint32Array, Float16Array, Float32Array]) {
  const stored = new Class(numbers.length);
  for (let i = 0; i <= numbers.length; i++) stored[i] = numbers[i];
  show(Class.name, stored, new Class(numbers).sort(), stored[numbers.length], stored[-1], stored['1.5']);
}
show('bigint', new BigInt64Array([2n ** 63n, -1n]), new BigUint64Array(new BigInt64Array([-1n])));

const buffer = new ArrayBuffer(8, { maxByteLength: 1024 });
const [tracking, fixed] = [new Uint16Array(buffer, 2), new Uint8Array(buffer, 4, 4).fill(7)];
buffer.resize(5);
show('shrunk', tracking, fixed.length, fixed[0]);
buffer.resize(12);
show('grown', tracking, fixed);
const moved = buffer.transfer(6);
show('moved', tracking.length, buffer.detached, new Uint8Array(moved));
attempt('detached', () => fixed.fill(0));
attempt('too large', () => new ArrayBuffer(2 ** 52));

const bytes = Uint8Array.of(1, 2, 3, 4, 5, 6, 7, 8);
new Uint16Array(bytes.buffer).set(bytes.subarray(0, 4));
show('overlapping', bytes, bytes.copyWithin(1, 0).join(''));
const view = new DataView(bytes.buffer, 1);
view.setFloat32(1, 1.5);
show('view', bytes.toHex(), view.getInt16(1), view.getUint16(1, true), view.getFloat16(1));
show('base64', bytes.toBase64(), Uint8Array.fromBase64(' AQ I= '), JSON.stringify(new Uint8Array(4).setFromBase64('AQIDBAUG')));
attempt('bad base64', () => Uint8Array.fromBase64('AQJ=', { lastChunkHandling: 'strict' }));
show('atomics', Atomics.add(bytes, 0, 255), Atomics.compareExchange(bytes, 0, 256, 9), bytes[0]);

// Searching, reversing and converting work on the bytes.
for (const Type of [Int8Array, Uint8ClampedArray, Uint16Array, Int32Array, Float32Array, Float64Array]) {
  const array = Type.of(3, -0, -1, 1.5, NaN, 3, 255), sought = [3, 0, -0, -1, 1.5, NaN, 255, 259, "3", undefined];
  console.log(sought.map((value) => [array.indexOf(value), array.lastIndexOf(value, -2), +array.includes(value, 1)].join("")).join());
  console.log(new Int16Array(array.toReversed()).join(), new Float64Array(new Type(130).fill(7, 120)).lastIndexOf(0), Math.max.apply(0, array));
}
