//! The ways in which a source can be read.

use thermos_bytecode::wire::Wire;

/// How a source is read. It is part of the key under which the source's bytecode is stored.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Goal {
    Script,
    Module,
    /// The body of a function of `exports`, `require`, `module`, `__filename` and `__dirname`.
    CommonJs,
    IndirectEval,
    /// Holds the table that `Routine::CallEval` was given, which describes all that the code can see.
    DirectEval(Vec<u8>),
    /// One function declaration as the `Function` constructors write it, with the offset of its body's brace.
    Function {
        body_start: u32,
    },
    /// Generated text that had lone surrogates, which UTF-8 cannot hold. Each is written as `\udXXX`, or as `udXXX`
    /// after a backslash, and `escapes` says where those start.
    Escaped {
        goal: Box<Goal>,
        escapes: Vec<u32>,
    },
}

impl Goal {
    /// The goal without its escapes, and those.
    pub(crate) fn unescaped(&self) -> (&Goal, &[u32]) {
        if let Goal::Escaped { goal, escapes } = self { (goal, escapes) } else { (self, &[]) }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        match self {
            Goal::Script => vec![0],
            Goal::Module => vec![1],
            Goal::CommonJs => vec![2],
            Goal::IndirectEval => vec![3],
            Goal::DirectEval(table) => [&[4], table.as_slice()].concat(),
            Goal::Function { body_start } => crate::tables::encode(&(5u8, *body_start)),
            Goal::Escaped { goal, escapes } => crate::tables::encode(&(6u8, (goal.to_bytes(), escapes.clone()))),
        }
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Goal> {
        Some(match *bytes {
            [0] => Goal::Script,
            [1] => Goal::Module,
            [2] => Goal::CommonJs,
            [3] => Goal::IndirectEval,
            [4, ..] => Goal::DirectEval(bytes[1..].to_vec()),
            [5, ..] => Goal::Function { body_start: Wire::read(&mut &bytes[1..])? },
            [6, ..] => {
                let (goal, escapes): (Vec<u8>, Vec<u32>) = Wire::read(&mut &bytes[1..])?;
                Goal::Escaped { goal: Box::new(Goal::from_bytes(&goal)?), escapes }
            }
            _ => return None,
        })
    }
}
