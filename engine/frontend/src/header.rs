//! What a function shows before it has bytecode: its names, length and text.

use oxc_ast::ast::Expression;
use thermos_bytecode::FunctionHeader;

use crate::Interner;
use crate::scopes::{Function, Owner};

pub fn header(function: &Function<'_>, names: &mut dyn Interner) -> FunctionHeader {
    let name = function.name.intern(names);
    let trace_name = match function.owner {
        Owner::Class(class) if !class.is_empty() && !function.name.text.is_empty() => {
            function.name.with_prefix(&format!("{class}.")).intern(names)
        }
        Owner::Member(member) if function.name.text.is_empty() => {
            let mut path = vec![member.property.name.as_str()];
            let mut object = &member.object;
            while let Expression::StaticMemberExpression(inner) = object {
                path.extend(Some(inner.property.name.as_str()).filter(|&name| name != "prototype"));
                object = &inner.object;
            }
            if let Expression::Identifier(first) = object {
                path.push(first.name.as_str());
            }
            path.reverse();
            names.intern(&path.join("."))
        }
        _ => name,
    };
    let parameters = function.parameters.map_or(&[][..], |parameters| &parameters.items);
    let length = parameters.iter().take_while(|parameter| parameter.initializer.is_none()).count() as u32;
    FunctionHeader {
        name,
        trace_name,
        start: function.span.start,
        end: function.span.end,
        length,
        flags: function.flags,
    }
}
