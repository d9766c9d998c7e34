//! Calls from Rust: to native functions, to machine code and into the interpreter.

use thermos_bytecode::FunctionFlags;
use thermos_heap::{Closure, Object, Value};

use crate::native::{NativeCall, Target};
use crate::{Args, JsResult, Vm, layout};

impl Vm {
    #[inline]
    pub fn require_callable(&mut self, value: Value) -> JsResult<Closure> {
        value.as_callable().ok_or_else(|| self.type_error_about(value, "is not a function"))
    }

    #[inline]
    pub fn call(&mut self, callee: impl Into<Value>, this: Value, arguments: &[Value]) -> JsResult {
        let callee = self.require_callable(callee.into())?;
        self.enter(callee, this, arguments, Value::UNDEFINED)
    }

    /// [`Vm::call`] for a loop: the way into machine code is inlined, so that the arguments stay in registers.
    #[inline(always)]
    pub fn call_in_loop(&mut self, callee: Closure, this: Value, arguments: &[Value]) -> JsResult {
        match self.entry_of(callee.function()).filter(|_| !callee.is_native() && self.realm_id().0 == 0) {
            Some(entry) => self.call_machine(entry, callee, this, arguments, Value::UNDEFINED),
            None => self.call(callee, this, arguments),
        }
    }

    /// `new callee(...arguments)`
    pub fn construct(&mut self, callee: impl Into<Value>, arguments: &[Value]) -> JsResult<Object> {
        let callee = callee.into();
        self.construct_as(callee, arguments, callee)
    }

    /// <https://tc39.es/ecma262/#sec-construct>
    pub fn construct_as(&mut self, callee: Value, arguments: &[Value], new_target: Value) -> JsResult<Object> {
        let Some(constructor) = callee.as_callable().filter(|callee| callee.is_constructor()) else {
            return Err(self.type_error_about(callee, "is not a constructor"));
        };
        let this = self.receiver_for_construct(constructor, new_target)?;
        let result = self.enter(constructor, this, arguments, new_target)?;
        result.as_object().or(this.as_object()).ok_or_else(|| self.type_error("A constructor did not return an object"))
    }

    #[inline]
    pub(crate) fn receiver_for_construct(&mut self, constructor: Closure, new_target: Value) -> JsResult {
        if constructor.flags().intersects(FunctionFlags::NATIVE | FunctionFlags::DERIVED) {
            return Ok(if constructor.is_native() { Value::UNDEFINED } else { Value::EMPTY });
        }
        let new_target = self.require_callable(new_target)?;
        self.new_instance(new_target).map(Value::from)
    }

    /// Runs a callable in whichever way is best. `new_target` is undefined for a plain call.
    #[inline]
    pub(crate) fn enter(&mut self, callee: Closure, this: Value, arguments: &[Value], new_target: Value) -> JsResult {
        if callee.is_native() {
            return self.call_native(callee, this, arguments, new_target);
        }
        match self.entry_of(callee.function()).filter(|_| self.realm_id().0 == 0) {
            Some(entry) => self.call_machine(entry, callee, this, arguments, new_target),
            None => self.enter_slowly(callee, this, arguments, new_target),
        }
    }

    #[inline(never)]
    pub(crate) fn enter_slowly(
        &mut self,
        callee: Closure,
        this: Value,
        arguments: &[Value],
        new_target: Value,
    ) -> JsResult {
        self.check_stack()?;
        if arguments.len() > layout::MAX_ARGUMENTS {
            return Err(self.stack_overflow());
        }
        let realm = self.realm_of(callee);
        if realm != self.realm_id() {
            return self.in_realm(realm, |vm| vm.enter(callee, this, arguments, new_target));
        }
        match self.entry_for_call(callee.function()) {
            Some(entry) => self.call_machine(entry, callee, this, arguments, new_target),
            None => self.interpret(callee, this, arguments, new_target),
        }
    }

    #[inline(always)]
    pub(crate) fn call_native(
        &mut self,
        callee: Closure,
        this: Value,
        values: &[Value],
        new_target: Value,
    ) -> JsResult {
        if Target::of(callee).realm != self.realm_id() || crate::vm::stack_pointer() < self.core.stack_limit {
            return self.enter_native_slowly(callee, this, values, new_target);
        }
        self.run_native(callee, this, values, new_target)
    }

    #[inline(always)]
    fn run_native(&mut self, callee: Closure, this: Value, values: &[Value], new_target: Value) -> JsResult {
        let call = NativeCall { outer: self.native_call, callee, new_target, values };
        self.native_call = (&raw const call).cast();
        let result = Target::of(callee).function()(self, this, Args(&call));
        self.native_call = call.outer;
        result
    }

    #[cold]
    fn enter_native_slowly(&mut self, callee: Closure, this: Value, values: &[Value], new_target: Value) -> JsResult {
        self.check_stack()?;
        // A proxy belongs to no realm.
        if callee.object().kind().is_proxy() {
            return self.run_native(callee, this, values, new_target);
        }
        self.in_realm(Target::of(callee).realm, |vm| vm.enter(callee, this, values, new_target))
    }
}
