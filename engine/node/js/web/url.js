// `URL` and `URLSearchParams`.
"use strict";
const native = require("internal:native/url");

const INSPECT = Symbol.for("nodejs.util.inspect.custom");
const PARTS = [
  "href",
  "origin",
  "protocol",
  "username",
  "password",
  "host",
  "hostname",
  "port",
  "pathname",
  "search",
  "hash",
];

/** @param {any} text */
const decode = (text) => native.percentDecode(text.replaceAll("+", " "));
/** @param {any} text */
const encode = (text) =>
  encodeURIComponent(text).replace(/[!'()~]|%20/g, (found) =>
    found === "%20" ? "+" : `%${found.charCodeAt(0).toString(16).toUpperCase()}`,
  );
/** @param {any} value */
const clean = (value) => `${value}`.toWellFormed();

/** @param {string} query */
function parseQuery(query) {
  /** @param {any} pair */
  const split = (pair) => /** @type {string[]} */ (/^([^=]*)=?(.*)$/s.exec(pair)).slice(1).map(decode);
  return query.replace(/^\?/, "").split("&").filter(Boolean).map(split);
}

/** Ties a `URLSearchParams` to its URL, and gives it the URL's query. @type {Callback} */
let attach;

class URLSearchParams {
  /** @type {string[][]} */
  #pairs;
  /** @type {Callback | undefined} */
  #onChange;
  static {
    attach = (params, query, onChange) => ([params.#pairs, params.#onChange] = [parseQuery(query), onChange]);
  }
  /** @param {any} [init] */
  constructor(init) {
    if (Object(init) !== init) this.#pairs = parseQuery(clean(init ?? ""));
    else
      this.#pairs = (init[Symbol.iterator] ? [...init] : Object.entries(init)).map(([name, value]) => [
        clean(name),
        clean(value),
      ]);
  }
  /** @param {any} name @param {any} [value] */
  #matcher(name, value) {
    return (/** @type {any} */ pair) => pair[0] === clean(name) && (value === undefined || pair[1] === clean(value));
  }
  get size() {
    return this.#pairs.length;
  }
  /** @param {any} name @param {any} value */
  append(name, value) {
    this.#pairs.push([clean(name), clean(value)]);
    this.#onChange?.();
  }
  /** @param {any} name @param {any} value */
  delete(name, value) {
    const matches = this.#matcher(name, value);
    this.#pairs = this.#pairs.filter((pair) => !matches(pair));
    this.#onChange?.();
  }
  /** @param {any} name */
  get(name) {
    return this.#pairs.find(this.#matcher(name))?.[1] ?? null;
  }
  /** @param {any} name */
  getAll(name) {
    return this.#pairs.filter(this.#matcher(name)).map((pair) => pair[1]);
  }
  /** @param {any} name @param {any} value */
  has(name, value) {
    return this.#pairs.some(this.#matcher(name, value));
  }
  /** @param {any} name @param {any} value */
  set(name, value) {
    const first = this.#pairs.find(this.#matcher(name));
    if (!first) return this.append(name, value);
    first[1] = clean(value);
    this.#pairs = this.#pairs.filter((pair) => pair === first || pair[0] !== first[0]);
    this.#onChange?.();
  }
  sort() {
    this.#pairs.sort((a, b) => Number(a[0] > b[0]) - Number(a[0] < b[0]));
    this.#onChange?.();
  }
  *entries() {
    for (let index = 0; index < this.#pairs.length; index++) yield [...this.#pairs[index]];
  }
  keys() {
    return this.entries().map((pair) => pair[0]);
  }
  values() {
    return this.entries().map((pair) => pair[1]);
  }
  [Symbol.iterator]() {
    return this.entries();
  }
  /** @param {Callback} callback @param {any} [self] */
  forEach(callback, self) {
    for (const [name, value] of this) callback.call(self, value, name, this);
  }
  toString() {
    return this.#pairs.map((pair) => pair.map(encode).join("=")).join("&");
  }
  /** @param {any} _ @param {any} options @param {any} inspect */
  [INSPECT](_, options, inspect) {
    const pairs = this.#pairs.map((pair) => pair.map((text) => inspect(text, options)).join(" => "));
    return pairs.length > 0 ? `URLSearchParams { ${pairs.join(", ")} }` : "URLSearchParams {}";
  }
}

/** @param {any} input @param {any} [base] */
function parse(input, base) {
  const parts = native.parse(input, base);
  if (parts) return parts;
  throw Object.assign(
    new TypeError("Invalid URL"),
    { code: "ERR_INVALID_URL", input: `${input}` },
    base === undefined ? {} : { base: `${base}` },
  );
}

class URL {
  /** @type {string[]} */
  #parts;
  /** @type {URLSearchParams | undefined} */
  #params;
  /** @param {any} input @param {any} [base] */
  constructor(input, base) {
    this.#parts = parse(input, base);
  }
  /** @param {any} input @param {any} [base] */
  static canParse(input, base) {
    return native.parse(input, base) !== undefined;
  }
  /** @param {any} input @param {any} [base] */
  static parse(input, base) {
    return URL.canParse(input, base) ? new URL(input, base) : null;
  }
  static {
    PARTS.forEach((name, index) => {
      /** @type {Methods} */
      const { get, set } = {
        get() {
          return this.#parts[index];
        },
        set(value) {
          this.#parts = name === "href" ? parse(value) : native.change(this.#parts[0], name, value);
          if (this.#params) this.#attach();
        },
      };
      Object.defineProperty(this.prototype, name, {
        get,
        set: name === "origin" ? undefined : set,
        enumerable: true,
        configurable: true,
      });
    });
  }
  #attach() {
    attach(
      this.#params,
      this.#parts[PARTS.indexOf("search")],
      () => (this.#parts = native.change(this.#parts[0], "search", this.#params)),
    );
  }
  get searchParams() {
    if (!this.#params) {
      this.#params = new URLSearchParams();
      this.#attach();
    }
    return this.#params;
  }
  toString() {
    return this.#parts[0];
  }
  toJSON() {
    return this.#parts[0];
  }
  /** @param {any} depth @param {any} options @param {any} inspect */
  [INSPECT](depth, options, inspect) {
    const names = /** @type {(keyof URL)[]} */ (PARTS.toSpliced(-1, 0, "searchParams"));
    return depth < 0 ? this : `URL ${inspect(Object.fromEntries(names.map((name) => [name, this[name]])), options)}`;
  }
}

for (const Class of [URL, URLSearchParams])
  Object.defineProperty(Class.prototype, Symbol.toStringTag, { value: Class.name, configurable: true });

module.exports = { URL, URLSearchParams };
