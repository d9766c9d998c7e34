// The loop of forEach and its callback are inlined. The closure and its scope are never made, and `sum` is unboxed.
function subject(list) {
  let sum = 0;
  list.forEach((n) => { sum += n; });
  return sum;
}
for (let n = 0; n < 3; n++) subject([1, 2]);
