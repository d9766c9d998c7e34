// Constants fold, a sum that is truncated needs no check, a division becomes a product, and doubles stay unboxed.
function subject(a, b) { return ((a * 31 + b + 1 + 2) | 0) / 4 + (2 * 3 + 1); }
for (let n = 0; n < 3; n++) subject(2147483647, 2);
