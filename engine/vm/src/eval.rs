//! Code made from strings: `eval` and the `Function` constructors.

use std::fmt::Write;

use thermos_bytecode::FunctionId;
use thermos_frontend::Goal;
use thermos_heap::{Object, Value};

use crate::{Intrinsic, JsResult, Origin, Text, Vm};

/// Generated text as UTF-8. See [`Goal::Escaped`].
#[derive(Default)]
struct Generated {
    text: String,
    escapes: Vec<u32>,
}

impl Generated {
    fn of(text: Text) -> Generated {
        let mut generated = Generated::default();
        generated.push(text);
        generated
    }

    fn push(&mut self, text: Text) {
        if text.fits_latin1() {
            return self.text.push_str(&text.to_string());
        }
        for character in char::decode_utf16(text.units()) {
            match character {
                Ok(character) => self.text.push(character),
                Err(lone) => {
                    let is_escaped = self.text.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
                    self.escapes.push(self.text.len() as u32);
                    let _ =
                        write!(self.text, "{}u{:04x}", if is_escaped { "" } else { "\\" }, lone.unpaired_surrogate());
                }
            }
        }
    }
}

impl Vm {
    /// Runs generated code. `caller` is the function that `import()` in it is relative to.
    fn run_generated(&mut self, code: Generated, goal: Goal, caller: Option<FunctionId>, scope: Value) -> JsResult {
        let Generated { text, escapes } = code;
        let goal = if escapes.is_empty() { goal } else { Goal::Escaped { goal: Box::new(goal), escapes } };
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
        let (text, caller) = (Generated::of(self.text(code)), self.current_script().map(|(function, _)| function));
        self.run_generated(text, Goal::IndirectEval, caller, Value::UNDEFINED)
    }

    /// `table` describes what the code can see from `scope`.
    pub(crate) fn direct_eval(&mut self, code: Value, scope: Value, table: Vec<u8>, caller: FunctionId) -> JsResult {
        let Some(code) = code.as_string() else { return Ok(code) };
        let text = Generated::of(self.text(code));
        self.run_generated(text, Goal::DirectEval(table), Some(caller), scope)
    }

    fn append_source(&mut self, code: &mut Generated, part: Value) -> JsResult<()> {
        let part = self.to_string(part)?;
        code.push(self.text(part));
        self.check_string_length(code.text.len())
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
        let mut code = Generated { text: format!("{keyword} anonymous("), escapes: Vec::new() };
        let (body, parameters) = arguments.split_last().map_or((None, arguments), |(&body, rest)| (Some(body), rest));
        for (index, &parameter) in parameters.iter().enumerate() {
            code.text += if index == 0 { "" } else { "," };
            self.append_source(&mut code, parameter)?;
        }
        code.text += "\n) ";
        let goal = Goal::Function { body_start: code.text.len() as u32 };
        code.text += "{\n";
        body.map_or(Ok(()), |body| self.append_source(&mut code, body))?;
        code.text += "\n}";
        let caller = self.current_script().map(|(function, _)| function);
        let function = self.run_generated(code, goal, caller, Value::UNDEFINED)?;
        let (object, prototype) = (self.to_object(function)?, self.prototype_from_constructor(new_target, prototype)?);
        self.ordinary_set_prototype_of(object, Some(prototype));
        Ok(function)
    }
}
