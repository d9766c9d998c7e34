//! The operations behind `Op::Runtime`.

use thermos_bytecode::Routine;
use thermos_heap::Value;

use crate::{JsResult, Vm};

impl Vm {
    /// Neither the result nor an argument is empty, unless the routine says so.
    pub(crate) fn run_routine(&mut self, routine: Routine, _arguments: &[Value]) -> JsResult {
        Err(self.type_error(&format!("the routine {routine:?} is missing")))
    }
}
