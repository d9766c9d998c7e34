//! The native functions that have a number of their own, so that a guard can recognise them in any process.

use thermos_bytecode::{FunctionFlags, FunctionId};
use thermos_heap::{Closure, Kind, Storage, Value};

use crate::feedback::{Steps, Target};
use crate::{ElementType, IteratorRecord, Text, View, Vm};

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
    StringIteratorNext GeneratorNext Array
    ArrayForEach ArrayMap ArrayFilter ArraySome ArrayEvery ArrayFind ArrayFindIndex ArrayReduce

    ObjectHasOwnProperty ObjectHasOwn ArrayIsArray ArrayAt ArrayPush ArrayPop
    ArrayIteratorNext MapIteratorNext SetIteratorNext
    MapGet MapHas MapSet MapSize SetHas SetAdd SetSize
    StringCharCodeAt StringCharAt StringCodePointAt StringSlice StringSubstring StringFromCharCode StringFromCodePoint
    NumberIsNaN NumberIsInteger MathRound MathPow MathAbs MathCeil MathFloor MathImul MathMax MathMin MathSqrt MathTrunc MathClz32
    TypedArrayLength
    GetInt8 GetUint8 GetInt16 GetUint16 GetInt32 GetUint32 GetFloat32 GetFloat64
    SetInt8 SetUint8 SetInt16 SetUint16 SetInt32 SetUint32 SetFloat32 SetFloat64
}

/// Functions in JavaScript are numbered from here.
pub const FIRST_FUNCTION: FunctionId = FunctionId(128);

impl Known {
    pub fn from_function(function: FunctionId) -> Option<Known> {
        Self::ALL.get(function.0.checked_sub(1)? as usize).copied()
    }

    /// The flags that the closure of a native function with this number has.
    pub fn flags_of(function: FunctionId) -> FunctionFlags {
        let as_class = FunctionFlags::CONSTRUCTOR | FunctionFlags::TAKES_NEW_TARGET;
        FunctionFlags::NATIVE | if function.0 == Known::Array as u32 { as_class } else { FunctionFlags::empty() }
    }

    /// Whether compilers have code of their own for it.
    pub fn has_fast_path(self) -> bool {
        self as u32 >= Known::ObjectHasOwnProperty as u32
    }

    /// Whether there is bytecode under its number, which compilers may inline in place of a call.
    pub fn has_callback_loop(self) -> bool {
        (Known::ArrayForEach as u32..=Known::ArrayReduce as u32).contains(&(self as u32))
    }

    /// What the methods of a DataView that have a number of their own read or write, in order.
    const VIEWED: [ElementType; 8] = {
        use ElementType::*;
        [Int8, Uint8, Int16, Uint16, Int32, Uint32, Float32, Float64]
    };

    pub fn of_data_view(element: ElementType, writes: bool) -> Known {
        let first = if writes { Known::SetInt8 } else { Known::GetInt8 };
        let index = Self::VIEWED.iter().position(|&viewed| viewed == element);
        index.map_or(Known::Other, |index| Self::ALL[first as usize - 1 + index])
    }

    /// The inverse of [`Known::of_data_view`].
    pub fn data_view_access(self) -> Option<(ElementType, bool)> {
        let index = (self as usize).checked_sub(Known::GetInt8 as usize)?;
        Some((Self::VIEWED[index % Self::VIEWED.len()], index >= Self::VIEWED.len()))
    }

    /// Whether the fast path applies to a call, and if so whether it takes the wider of the two.
    fn fit(self, vm: &Vm, callee: Closure, this: Value, arguments: &[Value]) -> Option<bool> {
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
            Known::ArrayPop => {
                return Some(vm.live_elements(this.as_kind(Kind::Array)?).last().is_none_or(|last| last.is_empty()));
            }
            Known::MathImul | Known::MathPow => return are_numbers(2),
            Known::MathMax | Known::MathMin => return are_numbers(arguments.len().clamp(2, 4)),
            Known::NumberIsInteger => return Some(first.is_number() && !first.is_int()),
            Known::ArrayAt => is(Kind::Array) && first.is_int(),
            Known::Array => arguments.len() == 1 && first.as_int().is_some_and(|length| length >= 0),
            Known::StringFromCodePoint => arguments.len() == 1 && matches!(first.as_int(), Some(0..=0xffff)),
            Known::ObjectHasOwn => return Known::ObjectHasOwnProperty.fit(vm, callee, first, arguments.get(1..)?),
            _ if let Some((element, writes)) = self.data_view_access() => {
                let view = View::from_value(this).filter(|view| is(Kind::DataView) && !view.tracks_length())?;
                let end = usize::try_from(first.as_int()?).ok()? + element.size();
                let (value, order) = arguments[1..].split_at_checked(writes.into())?;
                end <= view.checked_length()?
                    && value.iter().all(|it| it.is_number())
                    && order.iter().all(|it| it.is_bool() || it.is_undefined())
            }
            Known::MathAbs
            | Known::MathCeil
            | Known::MathFloor
            | Known::MathRound
            | Known::MathSqrt
            | Known::MathTrunc
            | Known::MathClz32 => {
                return are_numbers(1).map(|is_loose| is_loose || first == Value::int(i32::MIN));
            }
            Known::StringSlice | Known::StringSubstring => this.is_string() && are_ints && !arguments.is_empty(),
            Known::StringFromCharCode => are_ints && arguments.len() == 1,
            Known::ArrayPush => is(Kind::Array) && arguments.len() == 1,
            Known::ArrayIsArray => first.as_kind(Kind::Proxy).is_none(),
            Known::ObjectHasOwnProperty => {
                this.as_object().is_some_and(|object| !object.kind().is_exotic()) && !first.is_object()
            }
            Known::ArrayMap | Known::ArrayFilter => vm.plain_array(this).is_some() && first.is_callable(),
            Known::ArrayReduce if arguments.len() == 1 => {
                let elements = vm.dense_elements(this.as_kind(Kind::Array)?);
                elements.first().is_some_and(|element| !element.is_empty()) && first.is_callable()
            }
            _ if self.has_callback_loop() => is(Kind::Array) && first.is_callable(),
            Known::ArrayIteratorNext | Known::MapIteratorNext | Known::SetIteratorNext => {
                let steps = IteratorRecord { iterator: this, next: callee.into() }.steps();
                return (steps != Steps::OTHER).then_some(steps.contains(Steps::ENTRIES));
            }
            Known::FunctionApply => {
                this.is_callable() && arguments.len() == 2 && vm.packed_elements(arguments[1]).is_some()
            }
            Known::Bound => Storage::from_value(callee.scope())?.length() == 2,
            Known::MapGet | Known::MapHas | Known::MapSet | Known::MapSize => is(Kind::Map),
            Known::SetHas | Known::SetAdd | Known::SetSize => is(Kind::Set),
            Known::TypedArrayLength => {
                View::typed_array(this).is_some_and(|view| !view.tracks_length() && view.checked_length().is_some())
            }
            _ => true,
        };
        applies.then_some(false)
    }

    #[inline]
    pub fn is(self, value: Value) -> bool {
        value.as_callable().is_some_and(|callable| callable.function().0 == self as u32)
    }
}

impl Vm {
    /// What a site records of a call to a getter.
    pub(crate) fn getter_target(&self, getter: Closure, this: Value) -> Target {
        match Known::from_function(getter.function()) {
            Some(Known::TypedArrayLength | Known::MapSize | Known::SetSize) => self.targets_of(getter, this, &[]).0,
            Some(_) => Target::new(Some(FunctionId(Known::Other as u32)), 1),
            None => Target::new(Some(getter.function()), 1),
        }
    }

    /// What a site records of a call to a known function, and the function that it will call in turn.
    #[inline(never)]
    pub(crate) fn targets_of(&self, callee: Closure, this: Value, arguments: &[Value]) -> (Target, Option<FunctionId>) {
        let through = this.as_callable().filter(|_| Known::FunctionCall.is(callee.into()));
        let (callee, this, arguments) = match (through, arguments.split_first()) {
            (Some(called), Some((&this, rest))) => (called, this, rest),
            (Some(called), None) => (called, Value::UNDEFINED, arguments),
            (None, _) => (callee, this, arguments),
        };
        let known = Known::from_function(callee.function());
        let fit = known.map_or(Some(false), |known| known.fit(self, callee, this, arguments));
        let function = if fit.is_some() { callee.function() } else { FunctionId(Known::Other as u32) };
        let inner = match known {
            Some(Known::FunctionApply) => Some(this),
            Some(method) if method.has_callback_loop() => arguments.first().copied(),
            _ => self.bound_target(callee),
        };
        let target = Target::new(Some(function), 1).with_flags(through.is_some(), fit == Some(true));
        (target, inner.and_then(Value::as_callable).map(Closure::function))
    }
}
