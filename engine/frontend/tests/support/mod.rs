//! Compiles a source and checks what the other tiers assume of bytecode.

use std::collections::HashMap;
use std::sync::Arc;

use thermos_bytecode::{Atom, Collect, FunctionBody, FunctionId, Liveness, Op, disassemble};
use thermos_frontend::{Goal, Interner, SyntaxError, Unit};

#[derive(Default)]
pub struct Names {
    texts: Vec<String>,
    numbers: HashMap<String, Atom>,
}

impl Interner for Names {
    fn intern(&mut self, text: &str) -> Atom {
        *self.numbers.entry(text.into()).or_insert_with(|| {
            self.texts.push(text.into());
            Atom(self.texts.len() as u32)
        })
    }

    fn intern_utf16(&mut self, text: &[u16]) -> Atom {
        self.intern(&format!("{text:04x?}"))
    }
}

/// The scopes, then the bytecode of each function.
pub fn listing(source: &str, goal: &Goal) -> Result<String, SyntaxError> {
    let (unit, mut names) = (Unit::parse(Arc::new(source.into()), goal)?, Names::default());
    let mut out = unit.describe_scopes();
    for index in 0..unit.function_count() {
        let (header, body) = (unit.header(index, &mut names), unit.compile(index, FunctionId(0), &mut names));
        let text_of = |atom: Atom| names.texts[atom.0 as usize - 1].clone();
        let code = disassemble(&body, &text_of);
        if let Err(fault) = verify(&body) {
            panic!("{fault} in f{index}:\n{code}");
        }
        out += &format!("\nf{index} {:?}, length {}\n{code}", text_of(header.trace_name), header.length);
    }
    Ok(out)
}

fn verify(body: &FunctionBody) -> Result<(), String> {
    let check = |holds: bool, what: String| if holds { Ok(()) } else { Err(what) };
    check(!body.ops[body.ops.len() - 1].falls_through(), "the last instruction falls through".into())?;
    for (pc, op) in body.ops.iter().enumerate() {
        let mut is_valid = true;
        body.for_each_target(pc, |to| {
            is_valid &= (to.0 as usize <= pc) == matches!(op, Op::JumpBack { .. }) && (to.0 as usize) < body.ops.len();
        });
        op.for_each_read(|register| is_valid &= register.0 < body.register_count);
        op.for_each_write(|register| is_valid &= (5..body.register_count).contains(&register.0));
        check(is_valid, format!("a bad operand at {pc}"))?;
    }
    check(body.handlers.is_sorted_by(|a, b| a.end <= b.start), "handlers overlap".into())?;
    for handler in &body.handlers {
        let is_catch = matches!(body.ops[handler.target.0 as usize], Op::Catch { .. });
        check(is_catch && handler.target >= handler.end, format!("a bad {handler:?}"))?;
    }
    let filled = body.collect_register().0 + u16::from(body.collect != Collect::Nothing);
    let garbage = Liveness::of(body).before(0).iter().find(|register| register.0 >= filled);
    check(garbage.is_none(), format!("{garbage:?} is read before it is written"))
}
