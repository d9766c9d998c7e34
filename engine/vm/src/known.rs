//! The native functions that have a number of their own, so that a guard can recognise them in any process.

use thermos_bytecode::FunctionId;
use thermos_heap::{Closure, Kind, Value};

use crate::feedback::Target;
use crate::{Text, View};

macro_rules! known {
    ($($name:ident)*) => {
        /// Only the first realm's functions get these numbers. Profiles store the names.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Known {
            /// Any other native function.
            Other = 1,
            $($name),*
        }

        impl Known {
            pub const ALL: &[Known] = &[Known::Other, $(Known::$name),*];
        }
    };
}

known! {
    Bound FunctionCall FunctionApply FunctionHasInstance ReflectApply ReflectConstruct PrepareStackTrace
        ArrayIteratorNext MapIteratorNext SetIteratorNext StringIteratorNext GeneratorNext

    ObjectHasOwnProperty ArrayIsArray ArrayPush ArrayPop
    MapGet MapHas MapSet SetHas SetAdd
    StringCharCodeAt StringCharAt StringCodePointAt StringSlice StringSubstring StringFromCharCode
    MathAbs MathCeil MathFloor MathImul MathMax MathMin MathSqrt MathTrunc MathClz32
    TypedArrayLength
}

/// Functions in JavaScript are numbered from here.
pub const FIRST_FUNCTION: FunctionId = FunctionId(128);

impl Known {
    pub fn from_function(function: FunctionId) -> Option<Known> {
        Self::ALL.get(function.0.checked_sub(1)? as usize).copied()
    }

    /// Whether compilers have code of their own for it.
    pub fn has_fast_path(self) -> bool {
        self as u32 >= Known::ObjectHasOwnProperty as u32
    }

    /// Whether the fast path applies to a call, and if so whether it takes the wider of the two.
    fn fit(self, this: Value, arguments: &[Value]) -> Option<bool> {
        let is = |kind| this.as_kind(kind).is_some();
        let are_ints = arguments.iter().all(|argument| argument.is_int());
        let are_numbers = |count| {
            (arguments.len() == count && arguments.iter().all(|argument| argument.is_number())).then_some(!are_ints)
        };
        let first = arguments.first().copied().unwrap_or(Value::UNDEFINED);
        let applies = match self {
            Known::StringCharCodeAt | Known::StringCharAt | Known::StringCodePointAt => {
                let (string, index) = (this.as_string()?, first.as_int()? as usize);
                let may_be_pair = self == Known::StringCodePointAt && string.is_wide() && index < string.len();
                let is_whole = !may_be_pair || !string.is_rope() && Text::of_flat(string).at(index) < 0xd800;
                return is_whole.then_some(index >= string.len());
            }
            Known::ArrayPop => return this.as_kind(Kind::Array).map(|array| array.array_length() == Some(0)),
            Known::MathImul => return are_numbers(2),
            Known::MathAbs
            | Known::MathCeil
            | Known::MathFloor
            | Known::MathSqrt
            | Known::MathTrunc
            | Known::MathClz32 => {
                return are_numbers(1).map(|is_loose| is_loose || first == Value::int(i32::MIN));
            }
            Known::MathMax | Known::MathMin => are_ints && arguments.len() == 2,
            Known::StringSlice | Known::StringSubstring => this.is_string() && are_ints && !arguments.is_empty(),
            Known::StringFromCharCode => are_ints && arguments.len() == 1,
            Known::ArrayPush => is(Kind::Array) && arguments.len() == 1,
            Known::ArrayIsArray => first.as_kind(Kind::Proxy).is_none(),
            Known::ObjectHasOwnProperty => {
                this.as_object().is_some_and(|object| !object.kind().is_exotic()) && !first.is_object()
            }
            Known::MapGet | Known::MapHas | Known::MapSet => is(Kind::Map),
            Known::SetHas | Known::SetAdd => is(Kind::Set),
            Known::TypedArrayLength => {
                View::typed_array(this).is_some_and(|view| !view.tracks_length() && view.checked_length().is_some())
            }
            _ => true,
        };
        applies.then_some(false)
    }

    /// What a site records of a call to a getter.
    pub(crate) fn getter_target(getter: Closure, this: Value) -> Target {
        match Self::from_function(getter.function()) {
            Some(Known::TypedArrayLength) => Self::target_of(getter, this, &[]),
            Some(_) => Target::new(Some(FunctionId(Known::Other as u32)), 1),
            None => Target::new(Some(getter.function()), 1),
        }
    }

    /// What a site records of a call to a known function.
    #[inline(never)]
    pub(crate) fn target_of(callee: Closure, this: Value, arguments: &[Value]) -> Target {
        let inner = this.as_callable().filter(|_| callee.function().0 == Known::FunctionCall as u32);
        let (function, fit) = match (inner.unwrap_or(callee).function(), inner, arguments.split_first()) {
            (function, None, _) => (function, Self::from_function(function).map(|known| known.fit(this, arguments))),
            (function, _, Some((&this, rest))) => {
                (function, Self::from_function(function).map(|known| known.fit(this, rest)))
            }
            (function, ..) => (function, Self::from_function(function).map(|_| None)),
        };
        let function = if fit == Some(None) { FunctionId(Known::Other as u32) } else { function };
        Target::new(Some(function), 1).with_flags(inner.is_some(), fit == Some(Some(true)))
    }

    #[inline]
    pub fn is(self, value: Value) -> bool {
        value.as_callable().is_some_and(|callable| callable.function().0 == self as u32)
    }
}
