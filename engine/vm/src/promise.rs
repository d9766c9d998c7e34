//! The abstract operations on promises. Resolving functions are made only where a program could see them.
//!
//! <https://tc39.es/ecma262/#sec-promise-abstract-operations>

use thermos_heap::{Header, Kind, Object, Storage, Value};

use crate::jobs::{Job, Jobs};
use crate::{Args, Coroutine, External, Fuse, Intrinsic, JsResult, NativeFn, RealmId, Vm, names};

/// The fields of a promise. While it is pending, `RESULT` is its first reaction.
const FLAGS: usize = 0;
const RESULT: usize = 1;
const LAST_REACTION: usize = 2;

const FULFILLED: i32 = 1;
const REJECTED: i32 = 2;
const HANDLED: i32 = 4;

/// The slots of a reaction. That of an `await` ends after `TARGET`, which is its coroutine. One more slot at the end
/// holds the async context, if there is any.
const NEXT: usize = 0;
const TARGET: usize = 1;
const ON_FULFILLED: usize = 2;
const ON_REJECTED: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PromiseState {
    Pending,
    Fulfilled(Value),
    Rejected(Value),
}

impl PromiseState {
    /// Whether anything has asked for its result.
    pub fn is_handled(promise: Object) -> bool {
        is_handled(promise)
    }

    pub fn of(promise: Object) -> PromiseState {
        match flags(promise) & !HANDLED {
            FULFILLED => PromiseState::Fulfilled(promise.field(RESULT)),
            REJECTED => PromiseState::Rejected(promise.field(RESULT)),
            _ => PromiseState::Pending,
        }
    }
}

/// A promise with the means to settle it.
#[derive(Clone, Copy)]
pub enum Capability {
    /// One of ours, with no functions. It must be settled at most once.
    Direct(Object),
    /// A record of the promise and its functions to resolve and to reject.
    Functions(Storage),
}

impl Capability {
    pub fn promise(self) -> Value {
        match self {
            Capability::Direct(promise) => promise.into(),
            Capability::Functions(record) => record.get(0),
        }
    }

    pub fn from_value(value: Value) -> Option<Capability> {
        value.as_object().map(Capability::Direct).or(Storage::from_value(value).map(Capability::Functions))
    }
}

impl From<Capability> for Value {
    fn from(capability: Capability) -> Value {
        match capability {
            Capability::Direct(promise) => promise.into(),
            Capability::Functions(record) => record.into(),
        }
    }
}

/// The header of a new promise, in the realm that last made one.
#[derive(Default)]
struct PlainHeader(Option<(RealmId, Header)>);

impl External for PlainHeader {}

fn flags(promise: Object) -> i32 {
    promise.field(FLAGS).as_int().unwrap_or(0)
}

pub(crate) fn is_handled(promise: Object) -> bool {
    flags(promise) & HANDLED != 0
}

/// The async function that awaits a promise, perhaps through some calls to `then`, if nothing else does.
pub(crate) fn sole_waiter(mut promise: Object) -> Option<Coroutine> {
    const MAX_LINKS: usize = 64;
    for _ in 0..MAX_LINKS {
        let reaction = Storage::from_value(promise.field(RESULT)).filter(|first| first.get(NEXT).is_undefined())?;
        if reaction.length() <= ON_REJECTED {
            return Coroutine::from_value(reaction.get(TARGET));
        }
        promise = reaction.get(TARGET).as_kind(Kind::Promise)?;
    }
    None
}

impl Job {
    /// The coroutine that the job resumes, or the promise that it settles.
    #[inline]
    pub(crate) fn target(&self) -> Option<Value> {
        match *self {
            Job::Resume { coroutine, .. } => Some(coroutine.into()),
            Job::React { reaction, .. } => Some(reaction.get(TARGET)).filter(|target| target.is_object()),
            _ => None,
        }
    }
}

impl Vm {
    #[inline]
    fn promise_header(&mut self) -> Header {
        let current = self.realm_id();
        match self.state::<PlainHeader>().0 {
            Some((realm, header)) if realm == current => header,
            _ => {
                let prototype = self.intrinsic(Intrinsic::PromisePrototype);
                let header = self.new_object_of(Kind::Promise, Some(prototype)).header();
                self.state::<PlainHeader>().0.insert((current, header)).1
            }
        }
    }

    #[inline]
    pub fn new_promise(&mut self) -> Object {
        let header = self.promise_header();
        self.allocate_object(header)
    }

    /// The value, if it is a promise whose `then`, `constructor` and species are the built-in ones.
    #[inline]
    pub fn plain_promise(&mut self, value: Value) -> Option<Object> {
        value
            .as_kind(Kind::Promise)
            .filter(|promise| self.is_intact(Fuse::Promise) && promise.header() == self.promise_header())
    }

    fn settle(&mut self, promise: Object, value: Value, rejected: bool) {
        let mut next = promise.field(RESULT);
        promise.set_field(&self.heap, FLAGS, flags(promise) | if rejected { REJECTED } else { FULFILLED });
        promise.set_field(&self.heap, RESULT, value);
        promise.set_field(&self.heap, LAST_REACTION, Value::UNDEFINED);
        while let Some(reaction) = Storage::from_value(next) {
            next = reaction.get(NEXT);
            let job = match Coroutine::from_value(reaction.get(TARGET)).filter(|_| reaction.length() <= ON_REJECTED) {
                Some(coroutine) => Job::Resume { coroutine, value, rejected },
                None => Job::React { reaction, value, rejected },
            };
            let context = reaction.values().last().filter(|_| reaction.length() % 2 == 1);
            self.state::<Jobs>().push(job, context.copied());
        }
    }

    /// `promise` must be pending and not yet resolved, here and in the next two.
    pub fn reject_promise(&mut self, promise: Object, reason: Value) {
        if !is_handled(promise) {
            let rejected = &mut self.state::<Jobs>().rejected;
            // Most get a handler at once, and must not pile up while the queue never empties.
            if rejected.back().is_some_and(|&last| is_handled(last)) {
                rejected.pop_back();
            }
            rejected.push_back(promise);
        }
        self.settle(promise, reason, true);
    }

    /// <https://tc39.es/ecma262/#sec-promise-resolve-functions>
    pub fn resolve_promise(&mut self, promise: Object, resolution: Value) {
        let Some(thenable) = resolution.as_object() else { return self.settle(promise, resolution, false) };
        let then = match thenable == promise {
            true => Err(self.type_error("Chaining cycle detected for promise #<Promise>")),
            false => self.get(thenable, names::THEN),
        };
        match then {
            Ok(then) if then.is_callable() => {
                let is_plain = self.plain_promise(resolution).is_some();
                self.enqueue(Job::Adopt { promise, thenable, then, is_plain });
            }
            Ok(_) => self.settle(promise, resolution, false),
            Err(_) => self.complete_promise(promise, then),
        }
    }

    /// Resolves with a value, or rejects with the pending exception.
    pub fn complete_promise(&mut self, promise: Object, completion: JsResult) {
        match completion.map_err(|throw| self.catch(throw)) {
            Ok(value) => self.resolve_promise(promise, value),
            Err(reason) => self.reject_promise(promise, reason),
        }
    }

    /// As [`Vm::complete_promise`], for any capability.
    pub fn complete_capability(&mut self, capability: Capability, completion: JsResult) -> JsResult<()> {
        match capability {
            Capability::Direct(promise) => self.complete_promise(promise, completion),
            Capability::Functions(record) => {
                let (slot, value) = completion.map_or_else(|throw| (2, self.catch(throw)), |value| (1, value));
                self.call(record.get(slot), Value::UNDEFINED, &[value])?;
            }
        }
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-createresolvingfunctions>. They share a record that the first call empties.
    pub fn resolving_functions(&mut self, promise: Object) -> [Value; 2] {
        fn take(vm: &Vm, args: Args) -> Option<Object> {
            args.record().get(0).as_object().inspect(|_| args.record().set(&vm.heap, 0, Value::UNDEFINED))
        }
        let resolve: NativeFn = |vm, _, args| {
            take(vm, args).inspect(|&promise| vm.resolve_promise(promise, args.get(0)));
            Ok(Value::UNDEFINED)
        };
        let reject: NativeFn = |vm, _, args| {
            take(vm, args).inspect(|&promise| vm.reject_promise(promise, args.get(0)));
            Ok(Value::UNDEFINED)
        };
        let record = self.storage_from(&[promise.into()]);
        [self.new_callback(resolve, record), self.new_callback(reject, record)]
    }

    /// An anonymous built-in function of one parameter.
    pub fn new_callback(&mut self, function: NativeFn, data: impl Into<Value>) -> Value {
        self.new_native_with(names::EMPTY, 1, function, data).into()
    }

    /// Calls `executor` with new resolving functions, and rejects if it throws.
    pub fn run_executor(&mut self, promise: Object, executor: Value, this: Value) -> JsResult<()> {
        let functions = self.resolving_functions(promise);
        if let Err(throw) = self.call(executor, this, &functions) {
            let reason = self.catch(throw);
            self.call(functions[1], Value::UNDEFINED, &[reason])?;
        }
        Ok(())
    }

    pub(crate) fn adopt(&mut self, promise: Object, thenable: Object, then: Value, is_plain: bool) -> JsResult<()> {
        if is_plain && self.plain_promise(thenable.into()).is_some() {
            self.then(thenable, Value::UNDEFINED, Value::UNDEFINED, Some(Capability::Direct(promise)));
            return Ok(());
        }
        self.run_executor(promise, then, thenable.into())
    }

    /// <https://tc39.es/ecma262/#sec-newpromisecapability>
    pub fn new_capability(&mut self, constructor: Value) -> JsResult<Capability> {
        if self.is_intrinsic(constructor, Intrinsic::Promise) {
            return Ok(Capability::Direct(self.new_promise()));
        }
        self.new_capability_record(constructor).map(Capability::Functions)
    }

    /// The record of [`Capability::Functions`].
    pub fn new_capability_record(&mut self, constructor: Value) -> JsResult<Storage> {
        if !constructor.is_constructor() {
            return Err(self.type_error_about(constructor, "is not a constructor"));
        }
        let record = self.storage_from(&[Value::UNDEFINED; 3]);
        let executor: NativeFn = |vm, _, args| {
            if !args.record().values()[1..].iter().all(|function| function.is_undefined()) {
                return Err(vm.type_error("Promise executor has already been invoked with non-undefined arguments"));
            }
            args.record().copy_from(&vm.heap, 1, &[args.get(0), args.get(1)]);
            Ok(Value::UNDEFINED)
        };
        let executor = self.new_native_with(names::EMPTY, 2, executor, record);
        let promise = self.construct(constructor, &[executor.into()])?;
        if !record.values()[1..].iter().all(|function| function.is_callable()) {
            return Err(self.type_error("Promise resolve or reject function is not callable"));
        }
        record.set(&self.heap, 0, promise);
        Ok(record)
    }

    /// <https://tc39.es/ecma262/#sec-promise-resolve>
    pub fn promise_resolve_as(&mut self, constructor: Value, value: Value) -> JsResult {
        if self.is_intrinsic(constructor, Intrinsic::Promise) && self.plain_promise(value).is_some() {
            return Ok(value);
        }
        if let Some(promise) = value.as_kind(Kind::Promise)
            && self.get(promise, names::CONSTRUCTOR)? == constructor
        {
            return Ok(value);
        }
        let capability = self.new_capability(constructor)?;
        self.complete_capability(capability, Ok(value))?;
        Ok(capability.promise())
    }

    /// [`Vm::promise_resolve_as`] for the built-in `Promise`.
    pub fn promise_resolve(&mut self, value: Value) -> JsResult<Object> {
        let constructor = self.intrinsic(Intrinsic::Promise);
        self.promise_resolve_as(constructor.into(), value).map(|promise| promise.as_object().expect("it is a promise"))
    }

    pub fn mark_handled(&mut self, promise: Object) {
        promise.set_field(&self.heap, FLAGS, flags(promise) | HANDLED);
    }

    /// Marks the promise as handled, and gives its result and whether that is a rejection if it has one.
    fn observe(&mut self, promise: Object) -> Option<(Value, bool)> {
        self.mark_handled(promise);
        (flags(promise) != HANDLED).then(|| (promise.field(RESULT), flags(promise) & REJECTED != 0))
    }

    fn add_reaction(&mut self, promise: Object, mut reaction: Storage) {
        if let Some(context) = self.state::<Jobs>().context {
            let longer = self.new_storage(reaction.length() + 1);
            longer.copy_from(&self.heap, 0, reaction.values());
            longer.set(&self.heap, reaction.length(), context);
            reaction = longer;
        }
        match Storage::from_value(promise.field(LAST_REACTION)) {
            Some(last) => last.set(&self.heap, NEXT, reaction),
            None => promise.set_field(&self.heap, RESULT, reaction),
        }
        promise.set_field(&self.heap, LAST_REACTION, reaction);
    }

    /// <https://tc39.es/ecma262/#sec-performpromisethen>
    pub fn then(&mut self, promise: Object, on_fulfilled: Value, on_rejected: Value, result: Option<Capability>) {
        let target = result.map_or(Value::UNDEFINED, Value::from);
        let reaction = self.storage_from(&[Value::UNDEFINED, target, on_fulfilled, on_rejected]);
        match self.observe(promise) {
            Some((value, rejected)) => self.enqueue(Job::React { reaction, value, rejected }),
            None => self.add_reaction(promise, reaction),
        }
    }

    /// [`Vm::then`] with handlers in Rust, which both get `data`.
    pub fn then_natively(&mut self, promise: Object, handlers: [NativeFn; 2], data: Value, result: Option<Capability>) {
        let (on_fulfilled, on_rejected) = (self.new_callback(handlers[0], data), self.new_callback(handlers[1], data));
        self.then(promise, on_fulfilled, on_rejected, result);
    }

    /// <https://tc39.es/ecma262/#await>
    pub(crate) fn await_value(&mut self, coroutine: Coroutine, value: Value) -> JsResult<()> {
        if !value.is_object() {
            self.enqueue(Job::Resume { coroutine, value, rejected: false });
            return Ok(());
        }
        let promise = self.promise_resolve(value)?;
        match self.observe(promise) {
            Some((value, rejected)) => self.enqueue(Job::Resume { coroutine, value, rejected }),
            None => {
                let reaction = self.storage_from(&[Value::UNDEFINED, coroutine.into()]);
                self.add_reaction(promise, reaction);
            }
        }
        Ok(())
    }

    /// <https://tc39.es/ecma262/#sec-newpromisereactionjob>
    pub(crate) fn react(&mut self, reaction: Storage, value: Value, rejected: bool) -> JsResult<()> {
        let completion = match reaction.get(ON_FULFILLED + usize::from(rejected)) {
            handler if handler.is_callable() => self.call(handler, Value::UNDEFINED, &[value]),
            _ if rejected => Err(self.throw(value)),
            _ => Ok(value),
        };
        match Capability::from_value(reaction.get(TARGET)) {
            Some(capability) => self.complete_capability(capability, completion),
            None => completion.map(drop),
        }
    }
}
