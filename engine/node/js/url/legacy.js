// `url.parse`, `url.format` and `url.resolve`, which predate the URL standard.
"use strict";
const { checkType } = require("internal:errors");
const querystring = require("internal:querystring");
const { Url } = require("internal:url");

/** @param {any} protocol */
const hasSlashes = (protocol) => /^(https?|ftp|gopher|file|wss?):$/.test(protocol);
/** @param {any} text */
const escapeUnsafe = (text) =>
  text.replace(
    /[\t\n\r "'<>\\^`{|}]/g,
    (/** @type {any} */ found) => `%${found.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`,
  );

/** @param {any} text @param {any} [parsesQuery] @param {any} [slashesDenoteHost] */
function parse(text, parsesQuery, slashesDenoteHost) {
  if (text instanceof Url) return text;
  checkType(text, "string", "url");
  const [, protocol, front, search, hash] = /** @type {string[]} */ (
    /^([a-z0-9.+-]+:)?([^?#]*)(\?[^#]*)?(#.*)?$/is.exec(text.trim())
  );
  const url = Object.assign(new Url(), { protocol: protocol?.toLowerCase() ?? null });
  let rest = front.replaceAll("\\", "/");
  if (rest.startsWith("//") && (protocol || slashesDenoteHost)) [url.slashes, rest] = [true, rest.slice(2)];
  if (url.slashes || (protocol && !hasSlashes(url.protocol) && url.protocol !== "javascript:")) {
    const [, auth, hostname, port, path] = /** @type {string[]} */ (
      /^(?:([^/]*)@)?(\[[^\]/]*\]|[^/:]*)(?::(\d*))?(.*)$/s.exec(rest)
    );
    url.auth = auth === undefined ? null : querystring.unescape(auth);
    url.host = hostname.toLowerCase() + (port ? `:${port}` : "");
    url.port = port || null;
    url.hostname = hostname.toLowerCase().replace(/^\[|\]$/g, "");
    rest = path;
  }
  url.hash = hash ? escapeUnsafe(hash) : null;
  url.search = search ? escapeUnsafe(search) : null;
  url.query = parsesQuery ? querystring.parse(search?.slice(1)) : (url.search?.slice(1) ?? null);
  url.pathname = escapeUnsafe(rest) || (hasSlashes(url.protocol) && url.hostname ? "/" : null);
  url.path = (url.pathname ?? "") + (url.search ?? "") || null;
  url.href = format(url);
  return url;
}

/** @param {any} url @returns {string} */
function format(url) {
  if (typeof url === "string") url = parse(url);
  /** @param {any} mark @param {any} text */
  const marked = (mark, text) => (text && !text.startsWith(mark) ? mark + text : text || "");
  const protocol = url.protocol ? url.protocol.replace(/:?$/, ":") : "";
  const named = url.hostname
    ? (url.hostname.includes(":") ? `[${url.hostname}]` : url.hostname) + (url.port ? `:${url.port}` : "")
    : "";
  const host =
    (url.host || named) &&
    (url.auth ? `${encodeURIComponent(url.auth).replaceAll("%3A", ":")}@` : "") + (url.host || named);
  const slashes = url.slashes || protocol === "file:" || (hasSlashes(protocol) && host) ? "//" : "";
  const pathname = (url.pathname ?? "").replace(/[#?]/g, encodeURIComponent);
  const search = url.search || (typeof url.query === "object" ? querystring.stringify(url.query) : "");
  return (
    protocol +
    slashes +
    host +
    (slashes ? marked("/", pathname) : pathname) +
    marked("?", search).replaceAll("#", "%23") +
    marked("#", url.hash)
  );
}

/** @param {any} from @param {any} to */
function resolve(from, to) {
  const { URL } = require("internal:web/url");
  if (URL.canParse(to, from) || URL.canParse(to)) return new URL(to, URL.canParse(from) ? from : undefined).href;
  // Two relative URLs are joined under a made-up root, which is deep enough to keep each leading `..`.
  const root = `relative://root${"/\u00b7".repeat(from.length + to.length)}/`;
  const { href } = new URL(to, new URL(from, root));
  if (!href.startsWith("relative://root/")) return href.slice("relative:".length);
  const parts = href.slice("relative://root/".length).split("%C2%B7/");
  return parts.length === 1 ? `/${parts[0]}` : "../".repeat(from.length + to.length + 1 - parts.length) + parts.at(-1);
}

Object.assign(
  Url.prototype,
  /** @type {Methods} */ ({
    format() {
      return format(this);
    },
    resolve(to) {
      return resolve(format(this), to);
    },
  }),
);

module.exports = { format, parse, resolve };
