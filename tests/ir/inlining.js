// A constructor, a method and a getter are inlined, and the instance is never made.
class Point {
  constructor(x) { this.x = x; }
  get twice() { return this.x * 2; }
}
function subject(x) { return new Point(x).twice; }
for (let n = 1; n < 4; n++) subject(n);
