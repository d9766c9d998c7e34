// `util.parseArgs`.
"use strict";
const { coded } = require("internal:errors");

/** @param {any[]} words @param {any} [options] */
function tokenize(words, options) {
  /** @type {any[]} */
  const tokens = [];
  /** @param {string} letter */
  const longName = (letter) => Object.keys(options).find((name) => options[name].short === letter) ?? letter;
  for (let next = 0; next < words.length;) {
    const index = next++;
    const word = words[index];
    /** @param {any} name @param {string} rawName @param {any} inline */
    const addOption = (name, rawName, inline) => {
      const takesNext = inline === undefined && options[name]?.type === "string" && next < words.length;
      const value = takesNext ? words[next++] : inline;
      tokens.push({
        kind: "option",
        name,
        rawName,
        index,
        value,
        inlineValue: value === undefined ? undefined : !takesNext,
      });
    };
    if (word === "--") {
      tokens.push({ kind: "option-terminator", index });
      for (; next < words.length; next++) tokens.push({ kind: "positional", index: next, value: words[next] });
    } else if (word.startsWith("--")) {
      const equals = word.indexOf("=", 3);
      const rawName = equals < 0 ? word : word.slice(0, equals);
      addOption(rawName.slice(2), rawName, equals < 0 ? undefined : word.slice(equals + 1));
    } else if (word.startsWith("-") && word.length > 1) {
      for (let at = 1; at < word.length; at++) {
        const name = longName(word[at]);
        const rest = (options[name]?.type === "string" && word.slice(at + 1)) || undefined;
        addOption(name, `-${word[at]}`, rest);
        if (rest) break;
      }
    } else {
      tokens.push({ kind: "positional", index, value: word });
    }
  }
  return tokens;
}

/** @param {any} code @param {any} message */
const refuse = (code, message) => coded(TypeError, `ERR_PARSE_ARGS_${code}`, message);

/** @param {any} parts @param {any} option @param {any} allowPositionals */
function checkOption({ name, rawName, value, inlineValue }, option, allowPositionals) {
  if (!option) {
    const hint = `. To specify a positional argument starting with a '-', place it at the end of the command after '--', as in '-- ${JSON.stringify(rawName)}`;
    throw refuse("UNKNOWN_OPTION", `Unknown option '${rawName}'${allowPositionals ? hint : ""}`);
  }
  const spelling = `${option.short ? `-${option.short}, ` : ""}--${name}`;
  if (option.type === "string" && value === undefined)
    throw refuse("INVALID_OPTION_VALUE", `Option '${spelling} <value>' argument missing`);
  if (option.type === "boolean" && value !== undefined)
    throw refuse("INVALID_OPTION_VALUE", `Option '${spelling}' does not take an argument`);
  if (inlineValue === false && /^-./.test(value)) {
    throw refuse(
      "INVALID_OPTION_VALUE",
      `Option '${rawName}' argument is ambiguous.\nTo give it a value that starts with a dash, use '--${name}=-XYZ'.`,
    );
  }
}

exports.parseArgs = (config = /** @type {any} */ ({})) => {
  const { args = process.argv.slice(2), strict = true, allowPositionals = !strict, allowNegative } = config;
  const options = { __proto__: null, ...config.options };
  const values = Object.create(null);
  const positionals = [];
  const tokens = tokenize(args, options);
  for (const token of tokens) {
    if (token.kind === "positional") {
      if (!allowPositionals)
        throw refuse(
          "UNEXPECTED_POSITIONAL",
          `Unexpected argument '${token.value}'. This command does not take positional arguments`,
        );
      positionals.push(token.value);
    } else if (token.kind === "option") {
      const isNegated =
        allowNegative &&
        token.name.startsWith("no-") &&
        token.value === undefined &&
        (!strict || options[token.name.slice(3)]?.type === "boolean");
      if (isNegated) token.name = token.name.slice(3);
      if (strict) checkOption(token, options[token.name], allowPositionals);
      const value = token.value ?? !isNegated;
      if (options[token.name]?.multiple) (values[token.name] ??= []).push(value);
      else values[token.name] = value;
    }
  }
  for (const name in options) if (options[name].default !== undefined) values[name] ??= options[name].default;
  return config.tokens ? { values, positionals, tokens } : { values, positionals };
};
