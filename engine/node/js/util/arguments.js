// `util.parseArgs`.
"use strict";
const { checkType, coded, wrongType, wrongValue } = require("internal:errors");

/**
 * @typedef {import("node:util").ParseArgsOptionsConfig} Options
 * @typedef {{ kind: "option", name: string, rawName: string, index: number, value?: string, inlineValue?: boolean }} OptionToken
 * @typedef {OptionToken | { kind: "positional", index: number, value: string } | { kind: "option-terminator", index: number }} Token
 */

/** @param {readonly string[]} words @param {Options} options */
function tokenize(words, options) {
  /** @type {Token[]} */
  const tokens = [];
  /** @param {string} letter */
  const longName = (letter) => Object.keys(options).find((name) => options[name].short === letter) ?? letter;
  for (let next = 0; next < words.length;) {
    const index = next++;
    const word = words[index];
    /** @param {string} name @param {string} rawName @param {string | undefined} inline */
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

/** @param {string} code @param {string} message */
const refuse = (code, message) => coded(TypeError, `ERR_PARSE_ARGS_${code}`, message);

/** @param {OptionToken} token @param {Options[string] | undefined} option @param {boolean} allowPositionals */
function checkUse({ name, rawName, value, inlineValue }, option, allowPositionals) {
  if (!option) {
    const hint = `. To specify a positional argument starting with a '-', place it at the end of the command after '--', as in '-- ${JSON.stringify(rawName)}`;
    throw refuse("UNKNOWN_OPTION", `Unknown option '${rawName}'${allowPositionals ? hint : ""}`);
  }
  const spelling = `${option.short ? `-${option.short}, ` : ""}--${name}`;
  if (option.type === "string" && value === undefined)
    throw refuse("INVALID_OPTION_VALUE", `Option '${spelling} <value>' argument missing`);
  if (option.type === "boolean" && value !== undefined)
    throw refuse("INVALID_OPTION_VALUE", `Option '${spelling}' does not take an argument`);
  if (inlineValue === false && /^-./.test(value ?? "")) {
    const example = `'--${name}=-XYZ'${rawName.startsWith("--") ? "" : ` or '${rawName}-XYZ'`}`;
    const question = `Did you forget to specify the option argument for '${rawName}'?`;
    const advice = `To specify an option argument starting with a dash use ${example}.`;
    throw refuse("INVALID_OPTION_VALUE", `Option '${rawName}' argument is ambiguous.\n${question}\n${advice}`);
  }
}

/** @param {string} name @param {Options[string]} option */
function checkDefinition(name, option) {
  checkType(option, "object", name);
  const { type, short, multiple, default: usual } = option;
  if (type !== "string" && type !== "boolean") throw wrongType(`${name}.type`, "('string|boolean')", type);
  if (short !== undefined) checkType(short, "string", `${name}.short`);
  if (short !== undefined && short.length !== 1) throw wrongValue(`${name}.short`, "must be a single character", short);
  if (multiple !== undefined) checkType(multiple, "boolean", `${name}.multiple`);
  if (usual === undefined) return;
  if (!multiple) checkType(usual, type, `${name}.default`);
  else if (!Array.isArray(usual)) throw wrongType(`${name}.default`, "an instance of Array", usual);
}

/** @param {import("node:util").ParseArgsConfig} [config] */
exports.parseArgs = (config = {}) => {
  const {
    args = process.argv.slice(process.argv[1] === undefined ? 1 : 2),
    strict = true,
    allowPositionals = !strict,
    allowNegative,
  } = config;
  if (!Array.isArray(args)) throw wrongType("args", "an instance of Array", args);
  /** @type {Options} */
  const options = Object.assign(Object.create(null), config.options);
  for (const name in options) checkDefinition(`options.${name}`, options[name]);
  const [values, tokens] = [Object.create(null), tokenize(args, options)];
  const positionals = [];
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
      if (strict) checkUse(token, options[token.name], allowPositionals);
      const value = token.value ?? !isNegated;
      if (options[token.name]?.multiple) (values[token.name] ??= []).push(value);
      else values[token.name] = value;
    }
  }
  for (const name in options) if (options[name].default !== undefined) values[name] ??= options[name].default;
  return config.tokens ? { values, positionals, tokens } : { values, positionals };
};
