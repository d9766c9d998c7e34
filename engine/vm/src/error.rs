//! Throwing: the pending exception, the errors that the engine makes, and how they describe values.

use thermos_heap::{Kind, Object, Value};

use crate::{Attributes, Intrinsic, Property, Vm, names};

/// An exception is pending. Get it with [`Vm::catch`].
#[derive(Debug)]
pub struct Throw(pub(crate) ());

pub type JsResult<T = Value> = Result<T, Throw>;

/// Strings in messages are cut to this many characters.
const DESCRIPTION_LIMIT: usize = 1000;

impl Vm {
    pub fn throw(&mut self, value: impl Into<Value>) -> Throw {
        self.core.exception = value.into();
        Throw(())
    }

    /// Takes the pending exception.
    pub fn catch(&mut self, _: Throw) -> Value {
        std::mem::replace(&mut self.core.exception, Value::UNDEFINED)
    }

    /// An error with a stack trace that starts at the running function.
    #[cold]
    pub fn new_error(&mut self, prototype: Intrinsic, message: &str) -> Object {
        let prototype = self.intrinsic(prototype);
        let error = self.new_object_of(Kind::Error, Some(prototype));
        let message = self.new_string(message);
        self.install_stack(error);
        self.put(error, names::MESSAGE, message, Attributes::METHOD);
        self.capture_stack(error, None);
        error
    }

    /// Gives an object the accessor through which its captured stack is read as text.
    pub fn install_stack(&mut self, object: Object) {
        let (getter, setter) =
            (self.intrinsic(Intrinsic::ErrorStackGetter), self.intrinsic(Intrinsic::ErrorStackSetter));
        let property = Property::accessor(self, getter.into(), setter.into(), Attributes::CONFIGURABLE);
        self.put_property(object, names::STACK.into(), property);
    }

    #[cold]
    pub fn throw_error(&mut self, prototype: Intrinsic, message: &str) -> Throw {
        let error = self.new_error(prototype, message);
        self.throw(error)
    }

    #[cold]
    pub fn type_error(&mut self, message: &str) -> Throw {
        self.throw_error(Intrinsic::TypeErrorPrototype, message)
    }

    #[cold]
    pub fn range_error(&mut self, message: &str) -> Throw {
        self.throw_error(Intrinsic::RangeErrorPrototype, message)
    }

    #[cold]
    pub fn reference_error(&mut self, message: &str) -> Throw {
        self.throw_error(Intrinsic::ReferenceErrorPrototype, message)
    }

    #[cold]
    pub fn syntax_error(&mut self, message: &str) -> Throw {
        self.throw_error(Intrinsic::SyntaxErrorPrototype, message)
    }

    #[cold]
    pub fn stack_overflow(&mut self) -> Throw {
        self.range_error("Maximum call stack size exceeded")
    }

    /// Native code that recurses calls this at each level.
    #[inline(always)]
    pub fn check_stack(&mut self) -> JsResult<()> {
        if crate::vm::stack_pointer() < self.core.stack_limit { Err(self.stack_overflow()) } else { Ok(()) }
    }

    /// A TypeError whose message is a description of `value`, then `rest`.
    #[cold]
    pub fn type_error_about(&mut self, value: Value, rest: &str) -> Throw {
        let quote = if value.is_string() { "\"" } else { "" };
        let message = format!("{quote}{}{quote} {rest}", self.describe(value));
        self.type_error(&message)
    }

    /// The receiver, if it is of the kind that `method`, such as `Map.prototype.get`, needs.
    #[inline]
    pub fn require_kind(&mut self, this: Value, kind: Kind, method: &str) -> JsResult<Object> {
        this.as_kind(kind).ok_or_else(|| self.incompatible_receiver(this, method))
    }

    #[cold]
    pub fn incompatible_receiver(&mut self, this: Value, method: &str) -> Throw {
        let message = format!("Method {method} called on incompatible receiver {}", self.describe(this));
        self.type_error(&message)
    }

    /// A value as V8's messages show it. It runs no user code.
    pub fn describe(&mut self, value: Value) -> String {
        if let Some(symbol) = value.as_symbol() {
            return self.atom_text(symbol.atom());
        }
        let Some(object) = value.as_object() else {
            let text = self.to_string(value).map(|string| self.text(string)).unwrap_or(crate::Text::Latin1(b""));
            return text.slice(0..text.len().min(DESCRIPTION_LIMIT)).to_string();
        };
        match value.as_callable() {
            Some(function) => self.function_text(function).chars().take(DESCRIPTION_LIMIT).collect(),
            None if object.kind().is_array() => "[object Array]".into(),
            None if object.kind() == Kind::Error => self.error_summary(object),
            None => self.constructor_name(object).map_or("[object Object]".into(), |name| format!("#<{name}>")),
        }
    }

    /// A data property, own or inherited, found without running user code.
    pub fn peek(&mut self, object: Object, name: crate::Atom) -> Option<Value> {
        let mut link = Some(object);
        while let Some(holder) = link {
            if let Some(slot) = self.named_slot(holder, name) {
                return (!slot.attributes.intersects(Attributes::ACCESSOR | Attributes::LAZY)).then(|| slot.value());
            }
            link = holder.prototype(&self.heap);
        }
        None
    }

    fn peek_text(&mut self, object: Object, name: crate::Atom) -> Option<String> {
        self.peek(object, name)?.as_string().map(|string| self.rust_string(string))
    }

    pub fn constructor_name(&mut self, object: Object) -> Option<String> {
        let constructor = self.peek(object, names::CONSTRUCTOR)?.as_object()?;
        self.peek_text(constructor, names::NAME).filter(|name| !name.is_empty())
    }

    /// `Name: message`, found without running user code.
    pub fn error_summary(&mut self, error: Object) -> String {
        let name = self.peek_text(error, names::NAME).unwrap_or("Error".into());
        match self.peek_text(error, names::MESSAGE).filter(|message| !message.is_empty()) {
            Some(message) if name.is_empty() => message,
            Some(message) => format!("{name}: {message}"),
            None => name,
        }
    }
}
