// What `node:http` and `node:http2` have that needs no network. Libraries use it while they load.
"use strict";
const EventEmitter = require("internal:events");

// https://www.iana.org/assignments/http-status-codes: each run of codes, from its first.
const RUNS = {
  100: "Continue,Switching Protocols,Processing,Early Hints",
  200: "OK,Created,Accepted,Non-Authoritative Information,No Content,Reset Content,Partial Content,Multi-Status,Already Reported",
  226: "IM Used",
  300: "Multiple Choices,Moved Permanently,Found,See Other,Not Modified,Use Proxy",
  307: "Temporary Redirect,Permanent Redirect",
  400: "Bad Request,Unauthorized,Payment Required,Forbidden,Not Found,Method Not Allowed,Not Acceptable",
  407: "Proxy Authentication Required,Request Timeout,Conflict,Gone,Length Required,Precondition Failed,Payload Too Large",
  414: "URI Too Long,Unsupported Media Type,Range Not Satisfiable,Expectation Failed,I'm a Teapot",
  421: "Misdirected Request,Unprocessable Entity,Locked,Failed Dependency,Too Early,Upgrade Required",
  428: "Precondition Required,Too Many Requests",
  431: "Request Header Fields Too Large",
  451: "Unavailable For Legal Reasons",
  500: "Internal Server Error,Not Implemented,Bad Gateway,Service Unavailable,Gateway Timeout,HTTP Version Not Supported",
  506: "Variant Also Negotiates,Insufficient Storage,Loop Detected,Bandwidth Limit Exceeded,Not Extended,Network Authentication Required",
};
const STATUS_CODES = Object.fromEntries(
  Object.entries(RUNS).flatMap(([first, names]) =>
    names.split(",").map((name, index) => [Number(first) + index, name]),
  ),
);

const METHODS =
  `ACL BIND CHECKOUT CONNECT COPY DELETE GET HEAD LINK LOCK M-SEARCH MERGE MKACTIVITY MKCALENDAR MKCOL MOVE
  NOTIFY OPTIONS PATCH POST PROPFIND PROPPATCH PURGE PUT QUERY REBIND REPORT SEARCH SOURCE SUBSCRIBE TRACE UNBIND UNLINK
  UNLOCK UNSUBSCRIBE`.split(/\s+/);

const HEADERS = `:status :method :authority :scheme :path :protocol accept accept-encoding accept-language authorization
  cache-control connection content-disposition content-encoding content-length content-type cookie date etag host
  if-modified-since if-none-match keep-alive last-modified location proxy-connection range referer retry-after server
  set-cookie te transfer-encoding upgrade user-agent vary`.split(/\s+/);

/** @param {string} text */
const shout = (text) =>
  text
    .replace(/^:|^I'm a /, "")
    .replace(/[ -]/g, "_")
    .toUpperCase();

/** Those of `http2.constants` that name headers, methods and statuses. */
const constants = Object.fromEntries([
  ...HEADERS.map((name) => [`HTTP2_HEADER_${shout(name)}`, name]),
  ...METHODS.map((name) => [`HTTP2_METHOD_${shout(name)}`, name]),
  ...Object.entries(STATUS_CODES).map(([code, name]) => [`HTTP_STATUS_${shout(name)}`, Number(code)]),
]);

/** It keeps its options, and never has a socket. */
class Pool extends EventEmitter {
  destroy() {}
}
Object.assign(Pool.prototype, require("internal:native/engine").absent("http.Agent's ", "addRequest createConnection"));

const Agent = require("internal:errors").callable(
  Pool,
  function Agent(/** @type {import("node:http").AgentOptions} */ options) {
    if (!(this instanceof Agent)) return Reflect.construct(Agent, [options]);
    EventEmitter.call(this);
    Object.assign(this, { options: { ...options }, requests: {}, sockets: {}, freeSockets: {} });
    Object.assign(this, { keepAlive: options?.keepAlive ?? false, maxSockets: options?.maxSockets ?? Infinity });
  },
);

module.exports = { Agent, METHODS, STATUS_CODES, constants, globalAgent: new Agent({ keepAlive: true }) };
