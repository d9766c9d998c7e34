// The first iteration checks and loads what the loop proper then knows.
function subject(table, count) {
  let sum = 0;
  for (let at = 0; at < count; at++) sum ^= table.cells[at];
  return sum;
}
for (let n = 0; n < 3; n++) subject({ cells: [1] }, 1);
