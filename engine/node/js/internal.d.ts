// The modules that `src/builtin.rs` lists. Rust makes some of them, so their members are not checked.
declare module "internal:*";

/** Makes a function a class: see `errors.js`. */
type DefineClass = (Class: any, Parent: any, methods: Methods, getters?: Methods) => any;

/** A function that a program passed in. */
type Callback = (this: any, ...values: any[]) => any;

/** The methods of a class that is written as a function, so that `Parent.call(this)` works. */
type Methods = Record<string | symbol, Callback>;
