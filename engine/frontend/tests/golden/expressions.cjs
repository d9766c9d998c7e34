function hazards(a, b) {
  b = a + (a = 1);
  a = b && a;
  return a[b++] += 2;
}

function conditions(x) {
  if (typeof x === "string" && x !== "" || x == null) return !0;
  return x?.y === void 0 ? -1 : x & (4 | 8);
}

function literals(a) {
  return { a, b: [1, , a], c: `x${a}`, [a]: 1, ...a };
}

function cases(x) {
  switch (x) {
    case 1:
    case 2: return "low";
    case -7: x++;
    default: return x;
  }
}
