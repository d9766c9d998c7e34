//! One frame of a stack trace, in V8's words.

use std::rc::Rc;

use thermos_vm::{Activation, FrameFlags, Goal, Origin, Place, Source, StackFrame};

use crate::support::*;

#[derive(Clone, Copy)]
pub struct Frame(pub StackFrame);

/// Frames do not keep their receivers. A function that its caller names as a member is taken for a method of a plain
/// object, unless it is known to be one of a class.
pub fn mark_methods(vm: &mut Vm, frames: &mut [StackFrame]) {
    for index in 1..frames.len() {
        let (Activation::Script { function, .. }, Activation::Script { function: caller, position }) =
            (frames[index - 1].activation, frames[index].activation)
        else {
            continue;
        };
        let header = vm.function_header(function);
        if header.name == names::EMPTY || header.name != header.trace_name || position == 0 {
            continue;
        }
        // A call is at the last name of its callee.
        let (member, source) = (format!(".{}(", vm.atom_text(header.name)), vm.source_of(caller).clone());
        let range = position - 1..position - 1 + member.len() as u32;
        let is_member = |start: Place, text: &str| {
            text.get((range.start - start.offset) as usize..).is_some_and(|rest| rest.starts_with(&member))
        };
        frames[index - 1].flags.set(FrameFlags::METHOD, vm.with_text(&source, range.clone(), is_member));
    }
}

impl Frame {
    pub fn is(self, flag: FrameFlags) -> bool {
        self.0.flags.contains(flag)
    }

    /// `None` for a native function.
    pub fn source(self, vm: &Vm) -> Option<Rc<Source>> {
        let Activation::Script { function, .. } = self.0.activation else { return None };
        Some(vm.source_of(function).clone())
    }

    /// Where the frame is, or where its function starts.
    pub fn place(self, vm: &mut Vm, of_function: bool) -> Option<Place> {
        let Activation::Script { function, position } = self.0.activation else { return None };
        let (source, offset) =
            (self.source(vm)?, if of_function { vm.function_header(function).start } else { position });
        Some(vm.place_in(&source, offset))
    }

    pub fn is_eval(self, vm: &Vm) -> bool {
        self.source(vm)
            .is_some_and(|source| matches!(source.origin, Origin::Generated(_)) && &*source.name == "<anonymous>")
    }

    /// The name that evaluated code gives itself in a `sourceURL` comment.
    pub fn source_url(self, vm: &mut Vm) -> Option<String> {
        let source = self.source(vm).filter(|_| self.is_eval(vm))?;
        let text = vm.source_text(&source);
        let (before, after) = text.rsplit_once(" sourceURL=")?;
        let url = after.lines().next()?.trim();
        let is_plain = !url.is_empty() && !url.contains([' ', '"', '\'']);
        (is_plain && (before.ends_with("//#") || before.ends_with("//@"))).then(|| url.into())
    }

    /// The file that the code was evaluated in.
    pub fn eval_origin(self, vm: &Vm) -> Option<String> {
        let Origin::Generated(parent) = self.source(vm).filter(|_| self.is_eval(vm))?.origin else { return None };
        let file = parent.and_then(|parent| vm.find_source(parent)).map_or("unknown source", |source| &source.name);
        Some(format!("eval at <anonymous> ({file})"))
    }

    /// The class that the function is a method of, if that is known, and its name.
    pub fn names(self, vm: &mut Vm) -> (Option<String>, String) {
        match self.0.activation {
            Activation::Native(function) => (native_owner(vm, function), vm.describe(vm.native_name(function))),
            Activation::Script { function, .. } => {
                let source = vm.source_of(function);
                if source.first == function && source.goal == Goal::CommonJs {
                    return (Some("Object".into()), "<anonymous>".into());
                }
                let is_method = self.is(FrameFlags::METHOD) && !self.is(FrameFlags::CONSTRUCT);
                let name = vm.function_header(function).trace_name;
                match (vm.atom_text(name), self.is_eval(vm)) {
                    (name, true) if name.is_empty() || name == "anonymous" => (None, "eval".into()),
                    (name, _) => name
                        .split_once('.')
                        .map_or((is_method.then(|| "Object".into()), name.clone()), |(owner, name)| {
                            (Some(owner.into()), name.into())
                        }),
                }
            }
        }
    }

    /// What follows `at`.
    pub fn describe(self, vm: &mut Vm) -> String {
        let url = self.source_url(vm);
        let mut location = self.eval_origin(vm).filter(|_| url.is_none()).map_or(String::new(), |origin| origin + ", ");
        location += &match self.source(vm).zip(self.place(vm, false)) {
            Some((source, place)) => {
                format!("{}:{}:{}", url.as_deref().unwrap_or(&source.name), place.line, place.column)
            }
            None => "<anonymous>".into(),
        };
        let text = match self.names(vm) {
            (_, name) if self.is(FrameFlags::CONSTRUCT) => {
                format!("new {} ({location})", if name.is_empty() { "<anonymous>" } else { &name })
            }
            (Some(owner), name) => format!("{owner}.{name} ({location})"),
            (None, name) if name.is_empty() => location,
            (None, name) => format!("{name} ({location})"),
        };
        if self.is(FrameFlags::ASYNC) { format!("async {text}") } else { text }
    }
}

/// A built-in method is named after the intrinsic that has it.
fn native_owner(vm: &mut Vm, function: Closure) -> Option<String> {
    let name = vm.intern(vm.native_name(function).as_string()?);
    let holder = Intrinsic::ALL.iter().find_map(|&intrinsic| {
        let holder = vm.built_intrinsic(intrinsic)?;
        (vm.named_slot(holder, name)?.value() == function.into()).then_some(holder)
    })?;
    let own = vm.peek(holder, if Value::from(holder).is_callable() { names::NAME } else { names::TO_STRING_TAG });
    own.and_then(Value::as_string).map(|name| vm.rust_string(name)).or_else(|| vm.constructor_name(holder))
}
