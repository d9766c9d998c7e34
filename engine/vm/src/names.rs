//! The atoms that the engine itself uses. They have the same numbers in every process.
//!
//! For any other name, call [`Vm::name`](crate::Vm::name).

use thermos_bytecode::Atom;

/// The 256 strings of one Latin-1 character come first.
#[inline]
pub const fn character(code: u8) -> Atom {
    Atom(1 + code as u32)
}

macro_rules! names {
    (strings { $($name:ident = $text:literal,)* } symbols { $($symbol:ident = $description:literal,)* }) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Number { LastCharacter = 256, $($name,)* $($symbol,)* }

        $(pub const $name: Atom = Atom(Number::$name as u32);)*
        $(pub const $symbol: Atom = Atom(Number::$symbol as u32);)*

        // Joined, since a table of references would need relocating at every start.
        pub(crate) const STRINGS: &str = concat!($($text, "\n",)*);
        pub(crate) const SYMBOLS: &str = concat!($($description, "\n",)*);
    };
}

const _: () = assert!(Number::LastCharacter as u32 == character(255).0);

names! {
    strings {
        EMPTY = "",
        ADD = "add",
        ARGUMENTS = "arguments",
        BIGINT = "bigint",
        BOOLEAN = "boolean",
        BOUND_PREFIX = "bound ",
        MINUS_ONE = "-1",
        CALLEE = "callee",
        CAUSE = "cause",
        CODE = "code",
        CONFIGURABLE = "configurable",
        CONSTRUCTOR = "constructor",
        DEFAULT = "default",
        DONE = "done",
        ENUMERABLE = "enumerable",
        EXEC = "exec",
        EXPORTS = "exports",
        FALSE = "false",
        FLAGS = "flags",
        FUNCTION = "function",
        GET = "get",
        GLOBAL = "global",
        GROUPS = "groups",
        HAS = "has",
        INDEX = "index",
        INDICES = "indices",
        INPUT = "input",
        JOIN = "join",
        KEYS = "keys",
        LAST_INDEX = "lastIndex",
        LENGTH = "length",
        MESSAGE = "message",
        NAME = "name",
        NEXT = "next",
        NULL = "null",
        NUMBER = "number",
        OBJECT = "object",
        PROTO = "__proto__",
        PROTOTYPE = "prototype",
        RAW = "raw",
        RESOLVE = "resolve",
        RETURN = "return",
        SET = "set",
        SIZE = "size",
        SOURCE = "source",
        STACK = "stack",
        STACK_TRACE_LIMIT = "stackTraceLimit",
        STRING = "string",
        SYMBOL = "symbol",
        TAGGED_ARGUMENTS = "[object Arguments]",
        TAGGED_ARRAY = "[object Array]",
        TAGGED_BOOLEAN = "[object Boolean]",
        TAGGED_DATE = "[object Date]",
        TAGGED_ERROR = "[object Error]",
        TAGGED_FUNCTION = "[object Function]",
        TAGGED_NULL = "[object Null]",
        TAGGED_NUMBER = "[object Number]",
        TAGGED_OBJECT = "[object Object]",
        TAGGED_REGEXP = "[object RegExp]",
        TAGGED_STRING = "[object String]",
        TAGGED_UNDEFINED = "[object Undefined]",
        THEN = "then",
        THROW = "throw",
        TO_JSON = "toJSON",
        TO_STRING = "toString",
        TRUE = "true",
        UNDEFINED = "undefined",
        VALUE = "value",
        VALUES = "values",
        VALUE_OF = "valueOf",
        WRITABLE = "writable",
    }
    // Those that start with `#` are private: keys for the engine's own data on any object.
    symbols {
        ASYNC_DISPOSE = "Symbol.asyncDispose",
        ASYNC_ITERATOR = "Symbol.asyncIterator",
        DISPOSE = "Symbol.dispose",
        HAS_INSTANCE = "Symbol.hasInstance",
        IS_CONCAT_SPREADABLE = "Symbol.isConcatSpreadable",
        ITERATOR = "Symbol.iterator",
        MATCH = "Symbol.match",
        MATCH_ALL = "Symbol.matchAll",
        REPLACE = "Symbol.replace",
        SEARCH = "Symbol.search",
        SPECIES = "Symbol.species",
        SPLIT = "Symbol.split",
        TO_PRIMITIVE = "Symbol.toPrimitive",
        TO_STRING_TAG = "Symbol.toStringTag",
        UNSCOPABLES = "Symbol.unscopables",
        CAPTURED_STACK = "#stack",
    }
}

pub(crate) const FIRST_SYMBOL: Atom = ASYNC_DISPOSE;
