// A wait times out while the loop waits for something later.
const cells = new Int32Array(new SharedArrayBuffer(8));
const later = setTimeout(() => console.log("too late"), 20000);
Atomics.waitAsync(cells, 1, 0).value.then((outcome) => {
  console.log("second", outcome);
  clearTimeout(later);
});
Atomics.waitAsync(cells, 0, 0, 5).value.then((outcome) => console.log("first", outcome, Atomics.notify(cells, 1)));
