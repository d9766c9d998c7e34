// `node:async_hooks`. No context is tracked, so a resource only calls what it is given.
"use strict";

class AsyncResource {
  /** @param {Callback} action @param {any} self @param {...any} values */
  runInAsyncScope(action, self, ...values) {
    return action.apply(self, values);
  }
  /** @param {Callback} action @param {any} [self] */
  bind(action, self) {
    return self === undefined ? action : action.bind(self);
  }
  emitDestroy() {
    return this;
  }
  /** @param {Callback} action @param {any} _ @param {any} [self] */
  static bind(action, _, self) {
    return new AsyncResource().bind(action, self);
  }
}

module.exports = {
  AsyncResource,
  ...require("internal:absent").absent(
    "async_hooks.",
    "AsyncLocalStorage createHook executionAsyncId executionAsyncResource triggerAsyncId",
  ),
};
