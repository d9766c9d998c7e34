//! The engine's own state as text, for the options that print and trace.

use thermos_bytecode::{FunctionBody, FunctionId, disassemble};
use thermos_heap::ShapeWord;

use crate::Vm;

impl Vm {
    /// Such as `Object#300 {x, y}`.
    pub fn describe_shape(&self, shape: ShapeWord) -> String {
        let names: Vec<String> = self.shapes.entries(shape).iter().map(|entry| self.atom_text(entry.name())).collect();
        format!("{:?}#{} {{{}}}", shape.kind(), shape.number(), names.join(", "))
    }

    /// `name (file:line:column)` of a function's start.
    pub fn describe_function(&mut self, function: FunctionId) -> String {
        let start = self.function_header(function).start;
        self.describe_place(function, start)
    }

    /// Whether the filter on printing lets this function through.
    pub fn should_print(&mut self, function: FunctionId) -> bool {
        let name = self.function_header(function).name;
        self.options.print_filter.as_ref().is_none_or(|filter| *filter == self.atom_text(name))
            && self.source_of(function).origin != crate::Origin::Internal
    }

    pub(crate) fn print_bytecode(&mut self, function: FunctionId, body: &FunctionBody) {
        if self.should_print(function) {
            crate::show!(
                "bytecode of {}\n{}",
                self.describe_function(function),
                disassemble(body, &|atom| self.atom_text(atom))
            );
        }
    }
}
