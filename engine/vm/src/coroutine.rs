//! A suspended generator or async function. Every tier saves and restores the same layout.

use thermos_heap::{Closure, Storage, Value};

use crate::{JsResult, Vm};

#[derive(Clone, Copy)]
pub struct Coroutine(pub(crate) Storage);

impl Coroutine {
    const CALLEE: usize = 0;
    /// The index of the `Resumed` instruction to go on at.
    pub const PC: usize = 1;
    pub const VALUE: usize = 2;
    pub const MODE: usize = 3;
    /// Machine code saves only the registers that are live.
    pub const REGISTERS: usize = 4;

    pub fn new(vm: &mut Vm, callee: Closure) -> Coroutine {
        let registers = vm.code(callee.function()).body.register_count;
        Coroutine::with_registers(vm, callee, registers.into())
    }

    pub(crate) fn with_registers(vm: &mut Vm, callee: Closure, registers: usize) -> Coroutine {
        let storage = vm.new_storage(Self::REGISTERS + registers);
        storage.set(&vm.heap, Self::CALLEE, callee);
        Coroutine(storage)
    }

    /// The value must have come from a coroutine.
    pub fn from_value(value: Value) -> Option<Coroutine> {
        Storage::from_value(value).map(Coroutine)
    }

    pub fn callee(self) -> Closure {
        self.0.get(Self::CALLEE).as_callable().expect("a coroutine starts with its function")
    }
}

impl From<Coroutine> for Value {
    fn from(coroutine: Coroutine) -> Value {
        coroutine.0.into()
    }
}

impl Vm {
    /// Runs a coroutine that is suspended, and gives what it suspends with next or returns.
    #[inline]
    pub fn resume(&mut self, coroutine: Coroutine, value: Value, mode: i32) -> JsResult {
        coroutine.0.set(&self.heap, Coroutine::VALUE, value);
        coroutine.0.set(&self.heap, Coroutine::MODE, mode);
        self.enter(coroutine.callee(), Value::UNDEFINED, &[], coroutine.into())
    }
}
