//! TypeErrors that name a value as the source does, in V8's words.

use thermos_frontend::{describe_callee, describe_operand};
use thermos_heap::Value;

use crate::{Activation, Intrinsic, Throw, Vm};

/// Whether the operand at `position` is like `a.b` in `f(...a.b)`.
fn is_spread_argument(source: &str, position: u32) -> bool {
    let in_chain = |character: char| character.is_alphanumeric() || "_$.".contains(character);
    source.split_at_checked(position as usize).is_some_and(|(before, after)| {
        before[before.trim_end_matches(in_chain).len()..].starts_with("...")
            && after.trim_start_matches(in_chain).trim_start().starts_with(')')
    })
}

impl Vm {
    /// What `describe` makes of the source around the running instruction.
    fn describe_here<R>(&mut self, describe: impl FnOnce(&str, u32) -> R) -> Option<R> {
        let Activation::Script { function, position } = self.stack_frames(1, None).first()?.activation else {
            return None;
        };
        let (source, around) = (self.source_of(function).clone(), position.saturating_sub(1024)..position + 1024);
        Some(self.with_text(&source, around, |start, text| describe(text, position - start.offset)))
    }

    /// The error for calling or constructing what cannot be.
    #[cold]
    pub(crate) fn bad_callee(&mut self, callee: Value, complaint: &str) -> Throw {
        match self.describe_here(describe_callee).filter(|name| !name.is_empty()) {
            Some(name) if name == "class" || name == "super" => self.bad_parent(callee),
            Some(name) => self.type_error(&format!("{name} {complaint}")),
            None => self.type_error_about(callee, complaint),
        }
    }

    fn bad_parent(&mut self, parent: Value) -> Throw {
        let class = self.current_script().map(|(function, _)| self.function_header(function).name);
        let class = class.map(|name| self.atom_text(name));
        let class = class.filter(|name| !name.is_empty()).unwrap_or_else(|| "anonymous class".into());
        let is_null = parent.is_null() || self.is_intrinsic(parent, Intrinsic::FunctionPrototype);
        let parent = if is_null { "null".into() } else { self.describe(parent) };
        self.type_error(&format!("Super constructor {parent} of {class} is not a constructor"))
    }

    #[cold]
    pub fn not_iterable(&mut self, value: Value) -> Throw {
        self.lacks_iterator(value, "iterable")
    }

    #[cold]
    pub(crate) fn lacks_iterator(&mut self, value: Value, iterable: &str) -> Throw {
        if let Some(operand) = self.describe_here(describe_operand).flatten() {
            if self.describe_here(is_spread_argument) == Some(true) {
                let message = match value.is_nullish() {
                    true => format!("{operand} is not iterable (cannot read property {})", self.describe(value)),
                    false => "Spread syntax requires ...iterable[Symbol.iterator] to be a function".into(),
                };
                return self.type_error(&message);
            }
            return self.type_error(&match operand.strip_suffix("(...)") {
                Some(callee) => format!("{callee} is not a function or its return value is not {iterable}"),
                None => format!("{operand} is not {iterable}"),
            });
        }
        let kind = self.atom_text(Self::type_name(value));
        let subject =
            if value.is_object() || value.is_undefined() { kind } else { format!("{kind} {}", self.describe(value)) };
        self.type_error(&format!("{subject} is not {iterable} (cannot read property Symbol(Symbol.iterator))"))
    }
}
