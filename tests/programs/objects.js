// Listing, copying and defining properties, while the object changes too.
const show = (label, value) => console.log(label + ': ' + JSON.stringify(value));
const attempt = (label, action) => {
  try { show(label, action()); } catch (error) { console.log(label + ': ' + error); }
};

const symbol = Symbol('s');
show('order', Reflect.ownKeys(Object.assign({}, { [symbol]: 1, b: 1, 2: 1, a: 1, 1: 1 })).map(String));
const changing = { get a() { delete this.b; this.c = 'new'; this.d = 'late'; return 1; }, b: 2, c: 3 };
show('changes while listed', Object.entries(changing));
class Secretive { #hidden = 1; shown = 2; } // eslint-disable-line no-unused-private-class-members
show('private names', [Reflect.ownKeys(new Secretive()), Reflect.ownKeys(Object.assign({}, new Secretive()))]);

const table = {};
for (let i = 0; i < 100; i++) table['key' + i] = i;
for (let i = 0; i < 97; i++) delete table['key' + i];
show('dictionary', [Object.keys(table), Object.values(table)]);
show('others', [Object.keys('ab'), Object.getOwnPropertyNames([1]), Object.getOwnPropertyNames(class { static x() {} })]);
show('tags', [null, 1, 'a', [], () => {}, new Map(), /a/, new Proxy([], {})].map((x) => Object.prototype.toString.call(x)));
show('inherited descriptor', Object.getOwnPropertyDescriptor(Object.defineProperty({}, 'x', Object.create({ value: 1 })), 'x'));

const bound = function named(a, b, c) { return [this, a, b]; }.bind('this', 1); // eslint-disable-line no-unused-vars
show('bound', [bound.name, bound.length, bound(2), String(bound), String(Math.max)]);
attempt('redefine', () => Object.defineProperty(Object.freeze({ x: 1 }), 'x', { value: 2 }));
attempt('getter', () => Object.defineProperty({}, 'x', { get: 1 }));
attempt('prototype', () => Object.create(1));
attempt('cycle', () => { const a = {}; Object.setPrototypeOf(a, Object.create(a)); });
attempt('revoked', () => { const { proxy, revoke } = Proxy.revocable({}, {}); revoke(); return proxy.x; });
