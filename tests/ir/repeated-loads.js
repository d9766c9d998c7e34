// One guard and one load serve every read, and a store is forwarded to the read after it.
function subject(point) {
  point.y = point.x + point.x;
  return point.y + point.x;
}
for (let n = 0; n < 3; n++) subject({ x: n, y: 0 });
