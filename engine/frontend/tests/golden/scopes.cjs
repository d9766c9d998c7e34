const limit = 10;
let count = 0;
var once = [], later;

function helper(n) {
  return n < limit ? helper(n + 1) : count++ + later;
}

exports.run = function () {
  for (let i = 0; i < limit; i++) once.push(() => i);
  for (const item of once) if (item()) break;
  return helper.apply(this, arguments);
};

function mapped(a) {
  a = 1;
  return arguments[0];
}
