//! Code made from strings: `eval` and the `Function` constructors.

use std::fmt::Write;

use thermos_bytecode::FunctionId;
use thermos_frontend::Goal;
use thermos_heap::{JsString, Object, Value};

use crate::{Intrinsic, JsResult, Origin, Vm};

impl Vm {
    /// A source is UTF-8, so a lone surrogate becomes the escape that stands for it in a literal.
    fn source_from(&mut self, string: JsString) -> String {
        let text = self.text(string);
        if text.fits_latin1() {
            return text.to_string();
        }
        let mut source = String::with_capacity(text.len());
        for character in char::decode_utf16(text.units()) {
            match character {
                Ok(character) => source.push(character),
                Err(lone) => {
                    let is_escaped = source.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
                    let _ = write!(source, "{}u{:04x}", if is_escaped { "" } else { "\\" }, lone.unpaired_surrogate());
                }
            }
        }
        source
    }

    /// Runs generated code. `caller` is the function that `import()` in it is relative to.
    fn run_generated(&mut self, text: String, goal: Goal, caller: Option<FunctionId>, scope: Value) -> JsResult {
        let parent = caller.map(|caller| self.source_of(caller)).and_then(|source| match source.origin {
            Origin::Generated(parent) => parent,
            _ => Some(source.first),
        });
        let source = self.load_source("<anonymous>", Origin::Generated(parent), text, goal)?;
        let top_level = self.top_level(&source, scope);
        self.call(top_level, self.global().into(), &[])
    }

    pub fn indirect_eval(&mut self, code: Value) -> JsResult {
        let Some(code) = code.as_string() else { return Ok(code) };
        let (text, caller) = (self.source_from(code), self.current_script().map(|(function, _)| function));
        self.run_generated(text, Goal::IndirectEval, caller, Value::UNDEFINED)
    }

    /// `table` describes what the code can see from `scope`.
    pub(crate) fn direct_eval(&mut self, code: Value, scope: Value, table: Vec<u8>, caller: FunctionId) -> JsResult {
        let Some(code) = code.as_string() else { return Ok(code) };
        let text = self.source_from(code);
        self.run_generated(text, Goal::DirectEval(table), Some(caller), scope)
    }

    /// <https://tc39.es/ecma262/#sec-createdynamicfunction>. `prototype` says which kind of function to make.
    pub fn create_dynamic_function(
        &mut self,
        arguments: &[Value],
        new_target: Option<Object>,
        prototype: Intrinsic,
    ) -> JsResult {
        let keyword = match prototype {
            Intrinsic::GeneratorFunctionPrototype => "function*",
            Intrinsic::AsyncFunctionPrototype => "async function",
            Intrinsic::AsyncGeneratorFunctionPrototype => "async function*",
            _ => "function",
        };
        let mut parts = Vec::with_capacity(arguments.len());
        for &argument in arguments {
            let part = self.to_string(argument)?;
            parts.push(self.source_from(part));
        }
        let body = parts.pop().unwrap_or_default();
        let head = format!("{keyword} anonymous({}\n) ", parts.join(","));
        self.check_string_length(head.len() + body.len())?;
        let (goal, caller) =
            (Goal::Function { body_start: head.len() as u32 }, self.current_script().map(|(function, _)| function));
        let function = self.run_generated(format!("{head}{{\n{body}\n}}"), goal, caller, Value::UNDEFINED)?;
        let (object, prototype) = (self.to_object(function)?, self.prototype_from_constructor(new_target, prototype)?);
        self.ordinary_set_prototype_of(object, Some(prototype));
        Ok(function)
    }
}
