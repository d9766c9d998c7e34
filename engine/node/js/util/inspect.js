// `util.inspect` and `util.format`.
"use strict";
const { internals, kindOf, namedKeys } = require("internal:native/engine");
const { arrange, colors, quote } = require("internal:util/layout");

const custom = Symbol.for("nodejs.util.inspect.custom");
const defaultOptions = {
  showHidden: false,
  depth: 2,
  colors: false,
  customInspect: true,
  showProxy: false,
  maxArrayLength: 100,
  maxStringLength: 10000,
  breakLength: 80,
  compact: 3,
  sorted: false,
  getters: false,
  numericSeparator: false,
};
/** @type {Record<string, string>} */
const styles = {
  special: "cyan",
  number: "yellow",
  bigint: "yellow",
  boolean: "yellow",
  undefined: "grey",
  null: "bold",
  string: "green",
  symbol: "green",
  date: "magenta",
  regexp: "red",
  module: "underline",
};

/** @param {any} text @param {string} style */
function colorize(text, style) {
  const codes = colors[styles[style]];
  return codes ? `\u001b[${codes[0]}m${text}\u001b[${codes[1]}m` : text;
}

/** @param {any} value @param {any} [options] @param {any} [depth] @param {any} [hasColors] */
function inspect(value, options, depth, hasColors) {
  if (typeof options !== "object")
    options = { showHidden: options ?? false, depth: depth === undefined ? 2 : depth, colors: hasColors };
  const context = {
    ...defaultOptions,
    ...inspect.defaultOptions,
    ...options,
    indent: 0,
    parents: [],
    cycles: new Map(),
    lastLevel: 0,
  };
  for (const limit of ["depth", "maxArrayLength", "maxStringLength"]) {
    if (context[limit] === undefined) context[limit] = /** @type {any} */ (defaultOptions)[limit];
    context[limit] ??= Infinity;
  }
  context.stylize = context.colors ? colorize : String;
  return show(context, value, 0);
}
Object.assign(inspect, { colors, custom, styles });
inspect.defaultOptions = defaultOptions;

/** @param {number} count @param {string} noun */
const more = (count, noun) => `... ${count} more ${noun}${count > 1 ? "s" : ""}`;

/** @param {any} context @param {any} value */
function showPrimitive(context, value) {
  const type = value === null ? "null" : typeof value;
  if (type === "string") {
    const hidden = value.length - context.maxStringLength;
    if (hidden > 0) value = value.slice(0, context.maxStringLength);
    const isLong =
      context.compact !== true && value.length > 16 && value.length > context.breakLength - context.indent - 4;
    const lines = (isLong ? value.split(/(?<=\n)/) : [value]).map((/** @type {string} */ line) =>
      context.stylize(quote(line), type),
    );
    return lines.join(` +\n${" ".repeat(context.indent + 2)}`) + (hidden > 0 ? more(hidden, "character") : "");
  }
  let text = Object.is(value, -0) ? "-0" : String(value);
  if (context.numericSeparator) text = text.replace(/^-?\d+/, (digits) => digits.replace(/\B(?=(\d{3})+$)/g, "_"));
  return context.stylize(type === "bigint" ? `${text}n` : text, type);
}

/** @param {any} context @param {any} value @param {number} level @param {number} [indent] */
function indented(context, value, level, indent = 2) {
  context.indent += indent;
  const text = show(context, value, level);
  context.indent -= indent;
  return text;
}

/** @param {any} context @param {any} value @param {number} level @returns {string} */
function show(context, value, level) {
  const receiver = value;
  if (kindOf(value)?.endsWith("Proxy")) {
    const parts = internals(value);
    if (parts[0] === null) return context.stylize("<Revoked Proxy>", "special");
    if (context.showProxy) return `Proxy ${show(context, parts, level)}`;
    value = parts[0];
    if (!value[custom])
      return context.stylize("Proxy(", "special") + show(context, value, level) + context.stylize(")", "special");
  }
  if (kindOf(value) === undefined) return showPrimitive(context, value);
  const method = context.customInspect && value[custom];
  if (typeof method === "function" && method !== inspect && value.constructor?.prototype !== value) {
    const depth = context.depth - level;
    const shown = method.call(receiver, depth, { ...context, depth }, inspect);
    if (typeof shown === "string") return shown.replaceAll("\n", `\n${" ".repeat(context.indent)}`);
    if (shown !== receiver) return show(context, shown, level);
  }
  if (!context.parents.includes(value)) return showObject(context, value, level);
  if (!context.cycles.has(value)) context.cycles.set(value, context.cycles.size + 1);
  return context.stylize(`[Circular *${context.cycles.get(value)}]`, "special");
}

/**
 * Null for an object with no prototype.
 * @param {any} context @param {any} value @returns {string | null}
 */
function className(context, value) {
  for (let link = value; link; link = Object.getPrototypeOf(link)) {
    const Class = Object.getOwnPropertyDescriptor(link, "constructor")?.value;
    if (typeof Class === "function" && Class.name && link !== value && Class.prototype === link)
      return String(Class.name);
  }
  const parent = Object.getPrototypeOf(value);
  return parent && `Object <${inspect(parent, { colors: context.colors, depth: -1, customInspect: false })}>`;
}

/** @param {any} context @param {any} value @param {any} key @param {number} level @param {boolean} isItem */
function showProperty(context, value, key, level, isItem) {
  const descriptor = Object.getOwnPropertyDescriptor(value, key) ?? { value: value[key], enumerable: false };
  let text;
  if (descriptor.get || descriptor.set) {
    const label = descriptor.get && descriptor.set ? "Getter/Setter" : descriptor.get ? "Getter" : "Setter";
    text =
      context.getters && descriptor.get
        ? `[${label}: ${indented(context, value[key], level)}]`
        : context.stylize(`[${label}]`, "special");
  } else {
    text = indented(context, descriptor.value, level, context.compact === true && !isItem ? 3 : 2);
  }
  if (isItem) return text;
  if (typeof key === "symbol")
    key = descriptor.enumerable ? context.stylize(key.toString(), "symbol") : `[${key.toString()}]`;
  else if (!descriptor.enumerable) key = `[${key}]`;
  else if (key === "__proto__") key = "['__proto__']";
  else if (!/^[a-zA-Z_][a-zA-Z_0-9]*$/.test(key)) key = context.stylize(quote(key), "string");
  return `${key}: ${text}`;
}

/** @param {any} context @param {any} list @param {number} level */
function showItems(context, list, level) {
  const entries = [];
  let index = 0;
  /** @type {number[] | undefined} */
  let present;
  while (index < list.length && entries.length < context.maxArrayLength) {
    if (Object.hasOwn(list, index)) {
      entries.push(showProperty(context, list, index++, level, true));
      continue;
    }
    present ??= Object.keys(list).map(Number);
    const count = (present.find((each) => each > index) ?? list.length) - index;
    entries.push(context.stylize(`<${count} empty item${count > 1 ? "s" : ""}>`, "undefined"));
    index += count;
  }
  return index < list.length ? [...entries, more(list.length - index, "item")] : entries;
}

/** @param {any} context @param {any} collection @param {number} level @param {boolean} isMap */
function showCollection(context, collection, level, isMap) {
  const all = [...(isMap ? Map : Set).prototype.entries.call(collection)];
  /** @param {any} parts */
  const entry = ([key, value]) =>
    (isMap ? `${indented(context, key, level)} => ` : "") + indented(context, value, level);
  const entries = all.slice(0, context.maxArrayLength).map(entry);
  return all.length > entries.length ? [...entries, more(all.length - entries.length, "item")] : entries;
}

/** @param {any} value @param {any} name */
function describeFunction(value, name) {
  if (/^class\b/.test(Function.prototype.toString.call(value))) {
    const parent = Object.getPrototypeOf(value)?.name;
    return `[class ${(Object.hasOwn(value, "name") && value.name) || "(anonymous)"}${parent ? ` extends ${parent}` : ""}]`;
  }
  const type = /^(Async)?(Generator)?Function$/.test(name) ? name : "Function";
  return `[${type}${name ? "" : " (null prototype)"}${value.name ? `: ${String(value.name)}` : " (anonymous)"}]${name && name !== type ? ` ${name}` : ""}`;
}

/** @param {any} context @param {any} error @param {any} name @param {any} keys */
function describeError(context, error, name, keys) {
  let stack = error.stack ? String(error.stack) : Error.prototype.toString.call(error);
  for (const key of ["name", "message", "stack"]) {
    if (!context.showHidden && keys.includes(key) && stack.includes(error[key])) keys.splice(keys.indexOf(key), 1);
  }
  if ("cause" in error && !keys.includes("cause")) keys.push("cause");
  if (Array.isArray(error.errors) && !keys.includes("errors")) keys.push("errors");
  // A subclass that keeps its parent's `name` is still shown by its own.
  const stated = String(error.name);
  if (name?.endsWith("Error") && stated.endsWith("Error") && stack.startsWith(stated) && name !== stated) {
    stack = (name.includes(stated) ? name : `${name} [${stated}]`) + stack.slice(stated.length);
  }
  return (stack.includes("\n    at ") ? stack : `[${stack}]`).replaceAll("\n", `\n${" ".repeat(context.indent)}`);
}

/**
 * What surrounds an object's properties, and the entries that come before them.
 * @param {any} context
 * @param {any} value
 * @param {string} kind
 * @param {any} name
 * @param {any} keys
 * @param {any} title
 * @returns {any}
 */
function outline(context, value, kind, name, keys, title) {
  /** @param {string} prefix @param {Callback} [entries] */
  const braced = (prefix, entries) => ({ open: `${prefix}{`, entries });
  const unknown = () => [context.stylize("<items unknown>", "special")];
  if (Array.isArray(value) || kind === "TypedArray") {
    const prefix = title("Array", `(${value.length})`);
    const hasTail = value.length > context.maxArrayLength;
    return {
      open: `${prefix.startsWith("Array(") && prefix.endsWith(") ") ? "" : prefix}[`,
      close: "]",
      list: value,
      hasTail,
      /**
       * @param {number} level
       */
      entries: (level) => showItems(context, value, level),
    };
  }
  if (kind === "Function") return { base: context.stylize(describeFunction(value, name), "special") };
  if (kind === "Error" || value instanceof Error) return { base: describeError(context, value, name, keys) };
  const subclass = name === kind ? "" : title(kind);
  switch (kind) {
    case "Map":
    case "Set":
      return braced(
        title(kind, `(${Reflect.get((kind === "Map" ? Map : Set).prototype, "size", value)})`),
        (/** @type {number} */ level) => showCollection(context, value, level, kind === "Map"),
      );
    case "Arguments":
    case "MappedArguments":
      return braced("[Arguments] ");
    case "WeakMap":
    case "WeakSet":
      return braced(title(kind), unknown);
    case "MapIterator":
    case "SetIterator":
      return braced(`[${kind.slice(0, 3)} Iterator] `, unknown);
    case "WeakRef":
      return braced(title(kind), (/** @type {number} */ level) => [indented(context, value.deref(), level)]);
    case "Promise":
      return braced(title(kind), (/** @type {number} */ level) => {
        const [state, result] = internals(value);
        const mark = state === "fulfilled" ? "" : context.stylize(`<${state}>`, "special");
        return [state === "pending" ? mark : `${mark} ${indented(context, result, level)}`.trimStart()];
      });
    case "ArrayBuffer":
    case "SharedArrayBuffer":
      keys.unshift("byteLength");
      return braced(title(kind), () => {
        const bytes = require("internal:buffer").Buffer.from(value)[custom]().replace("Buffer ", "");
        return [`${context.stylize("[Uint8Contents]", "special")}: ${bytes}`];
      });
    case "DataView":
      keys.unshift("byteLength", "byteOffset", "buffer");
      return braced(title(kind));
    case "RegExp":
      return { base: context.stylize(subclass + RegExp.prototype.toString.call(value), "regexp") };
    case "Date":
      return { base: context.stylize(subclass + (Date.prototype.toJSON.call(value) ?? "Invalid Date"), "date") };
    case "ModuleNamespace":
      return braced("[Module: null prototype] ");
  }
  if (/.Object$/.test(kind)) {
    const type = kind.slice(0, -"Object".length);
    const primitive = /** @type {any} */ (globalThis)[type].prototype.valueOf.call(value);
    return { base: context.stylize(`[${type}: ${inspect(primitive)}]`, type.toLowerCase()) };
  }
  return braced(title("Object") === "Object " ? "" : title("Object"));
}

/** @param {any} context @param {any} value @param {number} level */
function showObject(context, value, level) {
  const kind = kindOf(value);
  const name = className(context, value);
  const tag = value[Symbol.toStringTag];
  const isTagged =
    typeof tag === "string" &&
    tag &&
    !name?.includes(tag) &&
    !Object.prototype.propertyIsEnumerable.call(value, Symbol.toStringTag);
  /** @param {any} [fallback] @param {string} [size] */
  const title = (fallback, size = "") =>
    (name === null ? `[${fallback}${size}: null prototype] ` : `${name}${size} `) + (isTagged ? `[${tag}] ` : "");
  /** @param {any} key */
  const isVisible = (key) => context.showHidden || Object.prototype.propertyIsEnumerable.call(value, key);
  const keys = /Array$|StringObject/.test(kind)
    ? namedKeys(value, context.showHidden)
    : Reflect.ownKeys(value).filter(isVisible);
  if (context.showHidden && Array.isArray(value) && !keys.includes("length")) keys.unshift("length");
  const shape = { base: "", open: "{", close: "}", ...outline(context, value, kind, name, keys, title) };
  const isEmpty = keys.length === 0 && (shape.list ? value.length === 0 : !shape.entries || value.size === 0);
  if (isEmpty) return shape.base || shape.open + shape.close;
  if (level > context.depth) {
    const label = title(Array.isArray(value) ? "Array" : "Object").trimEnd();
    return context.stylize(name === null ? label : `[${label}]`, "special");
  }
  context.parents.push(value);
  context.lastLevel = level;
  const items = shape.entries?.(level + 1) ?? [];
  const properties = keys.map((/** @type {any} */ key) => showProperty(context, value, key, level + 1, false));
  context.parents.pop();
  const entries = [...items, ...properties];
  if (context.sorted && !shape.list) entries.sort(context.sorted === true ? undefined : context.sorted);
  if (context.cycles.has(value))
    shape.base = `${context.stylize(`<ref *${context.cycles.get(value)}>`, "special")} ${shape.base}`.trimEnd();
  return arrange(context, entries, shape, context.lastLevel - level);
}

/**
 * Whether the object's `toString` is one that the program wrote.
 * @param {any} value
 */
function hasOwnText(value) {
  const method = value[Symbol.toPrimitive] ?? value.toString;
  return typeof method === "function" && !Function.prototype.toString.call(method).endsWith("[native code] }");
}

/** @param {any} value */
function asJson(value) {
  try {
    return JSON.stringify(value);
  } catch (error) {
    if (error instanceof TypeError && /circular/i.test(error.message)) return "[Circular]";
    throw error;
  }
}

/** @param {Callback} convert */
const asNumber = (convert) => (/** @type {any} */ value) =>
  inspect(typeof value === "bigint" ? value : typeof value === "symbol" ? NaN : convert(value));
/** @type {Methods} */
const CONVERSIONS = {
  s(value, options) {
    if (typeof value === "number" || typeof value === "bigint") return inspect(value);
    const isPlain = typeof value === "object" && value !== null && !hasOwnText(value);
    return isPlain ? inspect(value, { ...options, depth: 0, colors: false }) : String(value);
  },
  d: asNumber(Number),
  i: asNumber(parseInt),
  f: (value) => asNumber(parseFloat)(typeof value === "bigint" ? Number(value) : value),
  j: asJson,
  o: (value, options) => inspect(value, { ...options, showHidden: true, showProxy: true, depth: 4 }),
  O: (value, options) => inspect(value, options),
  c: () => "",
};

/** @param {any} options @param {...any} values */
function formatWithOptions(options, ...values) {
  let used = 1;
  if (typeof values[0] === "string" && values.length > 1) {
    /** @param {any} whole @param {string} letter */
    const fill = (whole, letter) =>
      letter === "%" ? "%" : used < values.length ? CONVERSIONS[letter](values[used++], options) : whole;
    values[0] = values[0].replace(/%([%sdifjoOc])/g, fill);
    values.splice(1, used - 1);
  }
  return values.map((value) => (typeof value === "string" ? value : inspect(value, options))).join(" ");
}

module.exports = {
  inspect,
  formatWithOptions,
  /** @param {...any} values */
  format: (...values) => formatWithOptions({}, ...values),
};
