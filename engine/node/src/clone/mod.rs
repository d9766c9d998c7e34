//! `structuredClone`, and `v8.serialize` and `v8.deserialize`. All use version 15 of V8's format, so Node can read
//! what a tool stores under Thermos, and the reverse.
//!
//! <https://html.spec.whatwg.org/multipage/structured-data.html#structuredserializeinternal>

mod read;
mod write;

use thermos_vm::{Buffer as ArrayBuffer, ElementType};

use crate::support::*;

const HEADER: [u8; 2] = [0xff, 15];

/// The byte that starts each value.
mod tag {
    pub(super) const PADDING: u8 = 0;
    pub(super) const HOLE: u8 = b'-';
    pub(super) const UNDEFINED: u8 = b'_';
    pub(super) const NULL: u8 = b'0';
    pub(super) const TRUE: u8 = b'T';
    pub(super) const FALSE: u8 = b'F';
    pub(super) const INT: u8 = b'I';
    pub(super) const UNSIGNED: u8 = b'U';
    pub(super) const DOUBLE: u8 = b'N';
    pub(super) const BIGINT: u8 = b'Z';
    pub(super) const LATIN1: u8 = b'"';
    pub(super) const UTF16: u8 = b'c';
    pub(super) const UTF8: u8 = b'S';
    /// An object that has been met, by its number.
    pub(super) const REFERENCE: u8 = b'^';
    /// Within a process: a value that is passed as it is, by its place in a list.
    pub(super) const SHARED: u8 = b'p';
    /// Within a process: a view on a buffer that is cloned whole.
    pub(super) const VIEW: u8 = b'V';
    /// A view as Node stores it, with only its own bytes.
    pub(super) const HOST_VIEW: u8 = b'\\';
    pub(super) const OBJECT: u8 = b'o';
    pub(super) const OBJECT_END: u8 = b'{';
    pub(super) const DENSE: u8 = b'A';
    pub(super) const DENSE_END: u8 = b'$';
    pub(super) const SPARSE: u8 = b'a';
    pub(super) const SPARSE_END: u8 = b'@';
    pub(super) const MAP: u8 = b';';
    pub(super) const MAP_END: u8 = b':';
    pub(super) const SET: u8 = b'\'';
    pub(super) const SET_END: u8 = b',';
    pub(super) const DATE: u8 = b'D';
    pub(super) const REGEXP: u8 = b'R';
    pub(super) const BOXED_TRUE: u8 = b'y';
    pub(super) const BOXED_FALSE: u8 = b'x';
    pub(super) const BOXED_NUMBER: u8 = b'n';
    pub(super) const BOXED_BIGINT: u8 = b'z';
    pub(super) const BOXED_STRING: u8 = b's';
    pub(super) const BUFFER: u8 = b'B';
    pub(super) const RESIZABLE: u8 = b'~';
    /// The letter of its class and its members follow, up to a dot.
    pub(super) const ERROR: u8 = b'r';
}

const ERROR_CLASSES: [(u8, &str, Intrinsic); 6] = [
    (b'E', "EvalError", Intrinsic::EvalErrorPrototype),
    (b'R', "RangeError", Intrinsic::RangeErrorPrototype),
    (b'F', "ReferenceError", Intrinsic::ReferenceErrorPrototype),
    (b'S', "SyntaxError", Intrinsic::SyntaxErrorPrototype),
    (b'T', "TypeError", Intrinsic::TypeErrorPrototype),
    (b'U', "URIError", Intrinsic::UriErrorPrototype),
];
const ERROR_MEMBERS: [(u8, Atom); 3] = [(b'm', names::MESSAGE), (b's', names::STACK), (b'c', names::CAUSE)];

/// The flags of a pattern, from the lowest bit up.
const PATTERN_FLAGS: &str = "gimyusldv";

/// The elements of each kind of view, by Node's number for it.
const VIEWS: [ElementType; 14] = {
    use ElementType::*;
    [
        Int8,
        Uint8,
        Uint8Clamped,
        Int16,
        Uint16,
        Int32,
        Uint32,
        Float32,
        Float64,
        Uint8,
        Uint8,
        BigInt64,
        BigUint64,
        Float16,
    ]
};
const DATA_VIEW: usize = 9;
const NODE_BUFFER: usize = 10;

pub(crate) fn structured_clone(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    if args.is_empty() {
        return Err(vm.invalid("ERR_MISSING_ARGS", "The \"value\" argument must be specified"));
    }
    let transfers = match vm.member(args.get(1), "transfer")? {
        Value::UNDEFINED => List::default(),
        list => vm.iterable_to_list(list)?,
    };
    if transfers.iter().any(|item| item.as_kind(Kind::ArrayBuffer).is_none()) {
        return Err(vm.dom_exception("DataCloneError", "Found invalid object in transferList."));
    }
    let (bytes, shared) = write::write(vm, args.get(0), Some(List::default()))?;
    transfers.iter().filter_map(|&item| ArrayBuffer::from_value(item)).for_each(|memory| memory.detach(vm));
    read::read(vm, &bytes, &shared.unwrap_or_default())
}

pub(crate) fn serialize(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    write::write(vm, args.get(0), None).and_then(|(bytes, _)| crate::buffer::new_buffer(vm, &bytes))
}

pub(crate) fn deserialize(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let bytes = vm.bytes_argument(args.get(0), "buffer")?.bytes().to_vec();
    read::read(vm, &bytes, &[])
}
