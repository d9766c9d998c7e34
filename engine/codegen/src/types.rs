//! What the compiler knows of a value's type.

use thermos_bytecode::Test;
use thermos_vm::feedback::Types as Seen;
use thermos_vm::{Atom, Value, names};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Types: u16 {
        const INT = 1;
        /// A number that is no int32.
        const DOUBLE = 1 << 1;
        const BOOLEAN = 1 << 2;
        const UNDEFINED = 1 << 3;
        const NULL = 1 << 4;
        const EMPTY = 1 << 5;
        const STRING = 1 << 6;
        const BIGINT = 1 << 7;
        const SYMBOL = 1 << 8;
        /// An object that is not callable. Scopes and other cells of the engine's own count as these.
        const PLAIN = 1 << 9;
        const FUNCTION = 1 << 10;
    }
}

impl Types {
    pub const NUMBER: Types = Types::INT.union(Types::DOUBLE);
    pub const NULLISH: Types = Types::UNDEFINED.union(Types::NULL);
    pub const OBJECT: Types = Types::PLAIN.union(Types::FUNCTION);
    pub const CELL: Types = Types::OBJECT.union(Types::STRING).union(Types::BIGINT).union(Types::SYMBOL);
    /// What a program can see.
    pub const VALUE: Types = Types::all().difference(Types::EMPTY);
    /// Such a value is strictly equal to another exactly if their bits are the same.
    pub const IDENTITY: Types = Types::OBJECT.union(Types::NULLISH).union(Types::BOOLEAN).union(Types::SYMBOL);

    pub fn is_within(self, other: Types) -> bool {
        other.contains(self)
    }

    /// `value` must be no cell.
    pub fn of_constant(value: Value) -> Types {
        match value {
            Value::EMPTY => Types::EMPTY,
            Value::UNDEFINED => Types::UNDEFINED,
            Value::NULL => Types::NULL,
            _ => Seen::of(value).into(),
        }
    }
}

impl From<Seen> for Types {
    fn from(seen: Seen) -> Types {
        let pairs = [
            (Seen::INT, Types::INT),
            (Seen::DOUBLE, Types::DOUBLE),
            (Seen::STRING, Types::STRING),
            (Seen::BOOLEAN, Types::BOOLEAN),
            (Seen::NULLISH, Types::NULLISH),
            (Seen::OBJECT, Types::OBJECT),
            (Seen::SYMBOL, Types::SYMBOL),
            (Seen::BIGINT, Types::BIGINT),
        ];
        pairs.into_iter().filter(|pair| seen.contains(pair.0)).map(|pair| pair.1).collect()
    }
}

/// The types that pass a test. The tests for one boolean are about more than a type.
pub fn passing(test: Test) -> Types {
    match test {
        Test::Undefined => Types::UNDEFINED,
        Test::Null => Types::NULL,
        Test::Nullish => Types::NULLISH,
        Test::True | Test::False | Test::Boolean => Types::BOOLEAN,
        Test::Empty => Types::EMPTY,
        Test::Object => Types::OBJECT,
        Test::TypeofObject => Types::PLAIN | Types::NULL,
        Test::Function => Types::FUNCTION,
        Test::String => Types::STRING,
        Test::Number => Types::NUMBER,
        Test::Symbol => Types::SYMBOL,
        Test::BigInt => Types::BIGINT,
    }
}

/// The types for which `typeof` gives this name.
pub fn named(name: Atom) -> Types {
    match name {
        names::UNDEFINED => Types::UNDEFINED,
        names::OBJECT => passing(Test::TypeofObject),
        names::FUNCTION => Types::FUNCTION,
        names::STRING => Types::STRING,
        names::NUMBER => Types::NUMBER,
        names::BOOLEAN => Types::BOOLEAN,
        names::SYMBOL => Types::SYMBOL,
        names::BIGINT => Types::BIGINT,
        _ => Types::empty(),
    }
}
