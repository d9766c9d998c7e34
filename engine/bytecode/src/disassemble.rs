//! Bytecode as text.

use std::fmt::Write;

use crate::{Atom, FunctionBody, InOut, Op, Operand, Out, Reg, SwitchKind};

/// One line an instruction, then the handlers. `text_of` spells an atom.
pub fn disassemble(body: &FunctionBody, text_of: &dyn Fn(Atom) -> String) -> String {
    let mut out = String::new();
    for (pc, op) in body.ops.iter().enumerate() {
        let mut fields = Vec::new();
        op.for_each_operand(|operand| fields.push(operand_text(operand, text_of)));
        fields.extend(table_text(body, op, text_of));
        let line = format!("{pc:4}  {:<20} {}", op.name(), fields.join(", "));
        let _ = writeln!(out, "{}", line.trim_end());
    }
    for handler in &body.handlers {
        let _ = writeln!(out, "      @{}..@{} catch at @{}", handler.start.0, handler.end.0, handler.target.0);
    }
    out
}

fn table_text(body: &FunctionBody, op: &Op, text_of: &dyn Fn(Atom) -> String) -> Option<String> {
    let entries: Vec<String> = match *op {
        Op::NewObject { template, .. } => body.templates[template as usize].iter().map(|&name| text_of(name)).collect(),
        Op::DeclareFunctions { list, .. } => {
            body.declarations[list as usize].iter().map(|(function, _)| format!("f{}", function.0)).collect()
        }
        Op::Switch { table, .. } => {
            let table = &body.switches[table as usize];
            let case = |&(value, label): &(i32, crate::Label)| match table.kind {
                SwitchKind::Int => format!("{value}: @{}", label.0),
                SwitchKind::String => format!("{:?}: @{}", text_of(Atom(value as u32)), label.0),
            };
            table.cases.iter().map(case).collect()
        }
        _ => return None,
    };
    Some(format!("{{{}}}", entries.join(", ")))
}

fn register_text(register: Reg) -> String {
    match ["undefined", "callee", "this", "scope", "new.target"].get(register.index()) {
        Some(name) => name.to_string(),
        None => format!("r{}", register.0 - Reg::FIRST_PARAMETER.0),
    }
}

fn operand_text(operand: Operand, text_of: &dyn Fn(Atom) -> String) -> String {
    match operand {
        Operand::In(register) | Operand::Out(Out(register)) | Operand::InOut(InOut(register)) => {
            register_text(register)
        }
        Operand::Arguments(list) => format!("({})", list.iter().map(register_text).collect::<Vec<_>>().join(", ")),
        Operand::Label(label) => format!("@{}", label.0),
        Operand::Atom(atom) => format!("{:?}", text_of(atom)),
        Operand::Function(function) => format!("f{}", function.0),
        Operand::Flags(flags) => {
            format!("[{}]", flags.iter_names().map(|(name, _)| name.to_lowercase()).collect::<Vec<_>>().join(" "))
        }
        Operand::Oddball(value) => format!("{value:?}").to_lowercase(),
        Operand::Relation(relation) => format!("{relation:?}"),
        Operand::Test(test) => format!("{test:?}"),
        Operand::Routine(routine) => format!("{routine:?}"),
        Operand::Flag(flag) => flag.to_string(),
        Operand::Number(number) => number.to_string(),
    }
}
