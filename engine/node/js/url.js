// `node:url`.
"use strict";
const { domainToASCII, domainToUnicode, filePath, fileUrl } = require("internal:native/url");
const { URL, URLSearchParams } = require("internal:web/url");

const legacy = () => require("internal:url/legacy");

/** @param {any} url */
function fileURLToPath(url) {
  if (typeof (url?.href ?? url) === "string") return filePath(url.href ?? url);
  throw require("internal:errors").wrongType("path", "of type string or an instance of URL", url);
}

/** @param {any} path */
function pathToFileURL(path) {
  const whole = require("internal:path").resolve(path);
  return new URL(fileUrl(path.endsWith("/") && whole !== "/" ? `${whole}/` : whole));
}

/** @param {any} url @param {any} [options] */
function format(url, options) {
  if (!(url instanceof URL)) return legacy().format(url);
  const copy = new URL(url);
  if (options?.fragment === false) copy.hash = "";
  if (options?.search === false) copy.search = "";
  if (options?.auth === false) copy.username = copy.password = "";
  return copy.href;
}

/** @param {any} parts */
function urlToHttpOptions({ protocol, hostname, hash, search, pathname, href, port, username, password }) {
  const auth = (username || password) && { auth: decodeURIComponent(`${username}:${password}`) };
  return {
    protocol,
    hostname: hostname.replace(/^\[|\]$/g, ""),
    hash,
    search,
    pathname,
    path: pathname + search,
    href,
    ...(port && { port: Number(port) }),
    ...auth,
  };
}

/** @this {any} */
function Url() {
  const names = "protocol slashes auth host port hostname hash search query pathname path href".split(" ");
  Object.assign(this, Object.fromEntries(names.map((name) => [name, null])));
}

module.exports = {
  URL,
  URLSearchParams,
  Url,
  domainToASCII,
  domainToUnicode,
  fileURLToPath,
  format,
  /** @param {...any} values */
  parse: (...values) => legacy().parse(...values),
  pathToFileURL,
  /** @param {any} from @param {any} to */
  resolve: (from, to) => legacy().resolve(from, to),
  urlToHttpOptions,
};
