// `url.parse`, `url.format` and `url.resolve`, which predate the URL standard.
"use strict";
const { checkType, wrongType } = require("internal:errors");
const querystring = require("internal:querystring");
const { URL, domainToASCII } = require("internal:url");

/** @typedef {import("node:url").Url} Parts */

const NAMES = "protocol slashes auth host port hostname hash search query pathname path href".split(" ");

/** @this {object} */
function Url() {
  for (const name of NAMES) Reflect.set(this, name, null);
}

/** @param {string | null} protocol */
const hasSlashes = (protocol) => /^(https?|ftp|gopher|file|wss?):$/.test(protocol ?? "");
/** @param {string} text */
const escapeUnsafe = (text) =>
  text.replace(
    /[\t\n\r "'<>\\^`{|}]/g,
    (found) => `%${found.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`,
  );

/** Takes the host from the start of `rest`, and gives what follows it. @param {Parts} url @param {string} rest */
function takeHost(url, rest) {
  const [, auth, host, path] = /^(?:([^/]*)@)?([^/ "%';<>^`{|}]*)(.*)$/s.exec(rest) ?? [];
  const [, name, port] = /^(.*?)(?::(\d*))?$/s.exec(host) ?? [];
  const hostname = /^[\0-\x7f]*$/.test(name) ? name.toLowerCase() : domainToASCII(name);
  url.auth = auth === undefined ? null : decodeURIComponent(auth);
  url.host = hostname + (port ? `:${port}` : "");
  url.port = port || null;
  url.hostname = hostname.replace(/^\[(.*)\]$/, "$1");
  return hostname.startsWith("[") && !path.startsWith("/") ? `/${path}` : path;
}

/** @param {string} text @param {boolean} [parsesQuery] @param {boolean} [slashesDenoteHost] @returns {Parts} */
function parse(text, parsesQuery, slashesDenoteHost) {
  if (Object(text) instanceof Url) return Object(text);
  checkType(text, "string", "url");
  const [, protocol, front, search, hash] = /^([a-z0-9.+-]+:)?([^?#]*)(\?[^#]*)?(#.*)?$/is.exec(text.trim()) ?? [];
  /** @type {Parts} */
  const url = Object.assign(Reflect.construct(Url, []), { protocol: protocol?.toLowerCase() ?? null });
  const isScript = url.protocol === "javascript:";
  const escape = isScript ? String : escapeUnsafe;
  let rest = front.replaceAll("\\", "/");
  if (rest.startsWith("//") && !isScript && (protocol || slashesDenoteHost || /^\/\/[^@/]+@[^@/]/.test(rest)))
    [url.slashes, rest] = [true, rest.slice(2)];
  if (url.slashes || (protocol && !hasSlashes(url.protocol) && !isScript)) rest = takeHost(url, rest);
  url.hash = hash ? escape(hash) : null;
  url.search = search ? escape(search) : null;
  url.query = parsesQuery ? querystring.parse(url.search?.slice(1) ?? "") : (url.search?.slice(1) ?? null);
  url.pathname = escape(rest) || (hasSlashes(url.protocol) && url.hostname ? "/" : null);
  url.path = (url.pathname ?? "") + (url.search ?? "") || null;
  url.href = format(url);
  return url;
}

/** @param {string | import("node:url").UrlObject} url @returns {string} */
function format(url) {
  if (typeof url === "string") return format(parse(url));
  if (typeof url !== "object" || !url) throw wrongType("urlObject", "one of type object or string", url);
  /** @param {string} mark @param {string | null | undefined} text */
  const marked = (mark, text) => (text && !text.startsWith(mark) ? mark + text : text || "");
  const protocol = url.protocol ? url.protocol.replace(/:?$/, ":") : "";
  const name = url.hostname?.replace(/^[^[].*:.*|^:.*/, "[$&]");
  const place = url.host || (name ? name + (url.port ? `:${url.port}` : "") : "");
  const host = place && (url.auth ? `${encodeURIComponent(url.auth).replaceAll("%3A", ":")}@` : "") + place;
  const isRooted = url.slashes || (hasSlashes(protocol) && host);
  const pathname = (url.pathname ?? "").replace(/[#?]/g, encodeURIComponent);
  const search = url.search || (typeof url.query === "object" && url.query ? querystring.stringify(url.query) : "");
  const start =
    protocol + (isRooted || protocol === "file:" ? "//" : "") + host + (isRooted ? marked("/", pathname) : pathname);
  return start + marked("?", search).replaceAll("#", "%23") + marked("#", url.hash);
}

/** @param {string} from @param {string} to */
function resolve(from, to) {
  if (URL.canParse(to, from) || URL.canParse(to)) return new URL(to, URL.canParse(from) ? from : undefined).href;
  // Two relative URLs are joined under a made-up root, which is deep enough to keep each leading `..`.
  const depth = from.length + to.length;
  const { href } = new URL(to, new URL(from, `relative://root${"/\u00b7".repeat(depth)}/`));
  if (!href.startsWith("relative://root/")) return href.slice("relative:".length);
  const parts = href.slice("relative://root/".length).split("%C2%B7/");
  // Unlike the standard's parser, this one leaves other scripts as they are.
  const path = `${parts.at(-1)}`.replace(/(%[89A-F][\dA-F])+/g, (found) =>
    (from + to).includes(found) ? found : querystring.unescape(found),
  );
  return (parts.length === 1 ? "/" : "../".repeat(depth + 1 - parts.length)) + path;
}

/** @param {string | Parts} from @param {string | Parts} to */
const resolveObject = (from, to) => parse(resolve(format(from), format(to)), false, true);

/** @satisfies {ThisType<Parts>} */
const methods = {
  /** @param {Parameters<typeof parse>} values */
  parse(...values) {
    return Object.assign(this, parse(...values));
  },
  format() {
    return format(this);
  },
  /** @param {string} to */
  resolve(to) {
    return resolve(format(this), to);
  },
  /** @param {string | Parts} to */
  resolveObject(to) {
    return resolveObject(this, to);
  },
};
Object.assign(Url.prototype, methods);

module.exports = { Url, format, parse, resolve, resolveObject };
