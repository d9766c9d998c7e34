//! The native functions that have a number of their own, so that a guard can recognise them in any process.

use thermos_bytecode::FunctionId;
use thermos_heap::Value;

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
    Bound FunctionCall FunctionApply ReflectApply ReflectConstruct PrepareStackTrace
    ObjectHasOwnProperty ObjectIs
    ArrayIsArray ArrayPush ArrayPop ArrayForEach ArrayMap ArrayFilter ArraySome ArrayEvery ArrayFind
    ArrayIteratorNext MapIteratorNext SetIteratorNext StringIteratorNext GeneratorNext
    MapGet MapHas MapSet SetHas SetAdd
    StringCharCodeAt StringCharAt StringCodePointAt StringSlice StringSubstring StringFromCharCode
    MathAbs MathCeil MathFloor MathImul MathMax MathMin MathSqrt MathTrunc MathClz32
}

/// Functions in JavaScript are numbered from here.
pub const FIRST_FUNCTION: FunctionId = FunctionId(128);

impl Known {
    pub fn from_function(function: FunctionId) -> Option<Known> {
        Self::ALL.get(function.0.checked_sub(1)? as usize).copied()
    }

    #[inline]
    pub fn is(self, value: Value) -> bool {
        value.as_callable().is_some_and(|callable| callable.function().0 == self as u32)
    }
}
