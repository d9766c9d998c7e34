//! Showing an error by its stack.

use super::Inspector;
use super::outline::Title;
use crate::support::*;

const FRAME: &str = "\n    at";

/// Replaces the first long run of frames that the cause's stack has too.
fn fold_shared(frames: &mut Vec<String>, of_cause: &[&str]) {
    for start in 0..frames.len() {
        let Some(other) = of_cause.iter().position(|frame| *frame == frames[start]) else { continue };
        let count = frames[start..].iter().zip(&of_cause[other..]).take_while(|(ours, theirs)| ours == theirs).count();
        if count > 3 {
            let note = format!("    ... {} lines matching cause stack trace ...", count - 2);
            frames.splice(start + 1..start + count - 1, [note]);
            return;
        }
    }
}

impl Inspector<'_> {
    pub(super) fn is_error(&mut self, value: Value) -> JsResult<bool> {
        let class = self.vm.intrinsic(Intrinsic::Error);
        Ok(value.as_kind(Kind::Error).is_some() || self.vm.ordinary_has_instance(class.into(), value)?)
    }

    /// Undefined if its getter throws.
    fn read(&mut self, error: Object, name: Atom) -> Value {
        self.vm.get(error, name).unwrap_or_else(|pending| (self.vm.catch(pending), Value::UNDEFINED).1)
    }

    fn stack_of(&mut self, error: Object) -> JsResult<String> {
        let stack = self.read(error, names::STACK);
        if stack.is_truthy() {
            return self.vm.to_rust_string(stack);
        }
        let [name, message] =
            [(names::NAME, "Error"), (names::MESSAGE, "")].map(|(key, default)| match self.read(error, key) {
                Value::UNDEFINED => default.into(),
                value => self.vm.describe(value),
            });
        Ok(if name.is_empty() || message.is_empty() { name + &message } else { format!("{name}: {message}") })
    }

    /// Drops the properties that the stack shows already, and adds `cause` and `errors`.
    fn choose_keys(&mut self, error: Object, stack: &str, keys: &mut List) -> JsResult<()> {
        let mut chosen = List::default();
        for &key in keys.iter() {
            let is_shown = match self.vm.to_key(key)? {
                Key::Name(name @ (names::NAME | names::MESSAGE | names::STACK)) if !self.options.shows_hidden => {
                    self.read(error, name).as_string().is_some_and(|text| stack.contains(&self.vm.rust_string(text)))
                }
                _ => false,
            };
            chosen.extend(self.vm, (!is_shown).then_some(key).as_slice());
        }
        let errors = self.vm.name("errors");
        let list = self.read(error, errors);
        for (name, is_there) in
            [(names::CAUSE, self.vm.has_property(error, names::CAUSE.into())?), (errors, self.vm.is_array(list)?)]
        {
            let key = self.vm.atom_value(name);
            if is_there && !chosen.contains(&key) {
                chosen.push(self.vm, key);
            }
        }
        *keys = chosen;
        Ok(())
    }

    pub(super) fn describe_error(&mut self, error: Object, title: &Title, keys: &mut List) -> JsResult<String> {
        let mut stack = self.stack_of(error)?;
        self.choose_keys(error, &stack, keys)?;
        let name = match self.read(error, names::NAME) {
            name if name.is_nullish() => stack.split([':', '\n']).next().unwrap_or_default().into(),
            name => self.vm.describe(name),
        };
        // A subclass that keeps its parent's `name` is still shown by its own.
        let leads = stack.strip_prefix(&name).is_some_and(|rest| rest.is_empty() || rest.starts_with([':', '\n']));
        if name.ends_with("Error") && leads {
            let prefix = title.prefix(&name, "");
            let prefix = prefix.trim_end();
            stack.replace_range(
                ..name.len(),
                &if prefix.contains(&name) { prefix.into() } else { format!("{prefix} [{name}]") },
            );
        }
        let message =
            self.read(error, names::MESSAGE).as_string().map_or(String::new(), |text| self.vm.rust_string(text));
        let after_message = stack.find(&message).map_or(0, |start| start + message.len());
        let Some(start) = stack[after_message..].find(FRAME).map(|start| start + after_message) else {
            return Ok(self.continued(format!("[{stack}]")));
        };
        let mut frames: Vec<String> = stack.split_off(start)[1..].split('\n').map(String::from).collect();
        let cause = self.read(error, names::CAUSE);
        if let Some(object) = cause.as_object()
            && self.is_error(cause)?
        {
            let theirs = self.stack_of(object)?;
            let theirs = theirs.find(FRAME).map_or("", |start| &theirs[start + 1..]);
            fold_shared(&mut frames, &theirs.split('\n').collect::<Vec<_>>());
        }
        for frame in frames {
            let is_minor = frame.starts_with("    ... ") || frame.contains("(node:") || frame.contains("at node:");
            stack.push('\n');
            stack += &if is_minor { self.styled(frame, "undefined")? } else { frame };
        }
        Ok(self.continued(stack))
    }
}
