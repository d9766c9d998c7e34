// Array methods on dense, holey, sparse and changing arrays.
const show = (label, value) => console.log(label + ': ' + JSON.stringify(value));
const attempt = (label, action) => {
  try { show(label, action()); } catch (error) { console.log(label + ': ' + error); }
};
const holes = (array) => Object.keys(array).join() + '/' + array.length;

show('concat keeps holes', holes([1, , 3].concat([, 5], 6, [])));
show('slice keeps holes', holes([1, , 3, ,].slice(1)));
show('map keeps holes', holes([1, , 3].map((x) => x)));
show('from fills holes', holes(Array.from([1, , 3])));
show('search', [[NaN].indexOf(NaN), [NaN].includes(NaN), [-0].indexOf(0), [, 1].includes(), [, 1].indexOf()]);
show('search by content', [['a', 'bc'].indexOf('b' + 'c'.repeat(1)), [1n, 2n].lastIndexOf(2n)]);
show('join', [['é', '€'].join(''), ['a', 'b'].join('€'), [1, null, [2, 3], undefined].join('-'), ['x'].join('--')]);

const cyclic = [1];
cyclic.push(cyclic, 2);
show('cyclic join', cyclic.join());
attempt('cyclic flat', () => cyclic.flat(Infinity));

const sparse = [];
sparse[4e6] = 'last';
sparse[7] = 'first';
show('sparse', [sparse.indexOf('last'), sparse.lastIndexOf('first'), sparse.filter(Boolean), sparse.join('')]);
const moved = [];
moved[4e6] = moved[7] = 1;
moved.unshift('new');
moved.splice(3, 2);
show('sparse moves', [holes(moved), moved.shift(), holes(moved.reverse()), holes(moved.copyWithin(1, 0)), moved.includes(NaN)]);
show('sparse sort', holes(sparse.sort()));

const shrinking = [1, 2, 3, 4];
show('shrinks while mapped', holes(shrinking.map((x) => (shrinking.pop(), x))));
const spliced = [1, 2, 3, 4];
show('shrinks while spliced', [spliced.splice({ valueOf: () => ((spliced.length = 2), 1) }, 2, 'x'), holes(spliced)]);
const doubled = [1, 2, 3];
doubled.push.apply(doubled, doubled);
show('applied to itself', doubled);

const queue = [];
let sum = 0;
for (let i = 0; i < 5000; i++) {
  queue.push(i, i);
  sum += queue.shift();
}
show('queue', [sum, queue.length, queue[0]]);
for (let i = 0; i < 5000; i++) {
  queue.unshift({ i }, i);
  if (i % 3 === 0) queue.push(queue.shift());
}
show('from both ends', [queue.length, queue.slice(0, 3), queue.at(-1), queue[9000]]);

class Stack extends Array {}
show('species', [Stack.of(1, 2).slice(1), Stack.of(1).concat([2]), Stack.from([1]).filter(Boolean)].map((x) => x instanceof Stack));
show('arguments', (function () { arguments.length = 1; return [[].slice.call(arguments), Math.max.apply(null, arguments)]; })(1, 2));
attempt('frozen', () => Object.freeze([1]).push(2));
attempt('no callback', () => [].forEach('f'));
attempt('no receiver', () => Array.prototype.map.call(null));

Array.prototype[1] = 'inherited';
show('inherited', [[0, , 2].slice(), [0, ,].pop(), [0, , 2].indexOf('inherited')]);
