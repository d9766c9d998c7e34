//! `node:buffer`: the class `Buffer`, and the functions that make one.

mod methods;
mod numbers;

use thermos_vm::{Buffer as ArrayBuffer, ElementType, JsString};

pub(crate) use methods::spaced_hex;

use crate::encoding::Encoding;
use crate::support::*;

/// The class and its prototype.
#[derive(Default)]
struct Class(Option<[Object; 2]>);

impl External for Class {
    fn trace(&self, marker: &mut Marker) {
        self.0.into_iter().flatten().for_each(|object| marker.mark(object));
    }
}

#[inline]
pub(crate) fn class_and_prototype(vm: &mut Vm) -> [Object; 2] {
    vm.state::<Class>().0.unwrap_or_else(|| {
        let made = vm.in_realm(Default::default(), make_class);
        *vm.state::<Class>().0.insert(made)
    })
}

pub(crate) fn class(vm: &mut Vm, _: Value, _: Args) -> JsResult {
    Ok(class_and_prototype(vm)[0].into())
}

pub(crate) fn zeroed(vm: &mut Vm, length: usize) -> JsResult<View> {
    let [_, prototype] = class_and_prototype(vm);
    vm.new_typed_array(ElementType::Uint8, Some(prototype), length as u64)
}

/// A `Buffer` with a copy of the bytes.
pub(crate) fn new_buffer(vm: &mut Vm, bytes: &[u8]) -> JsResult {
    let buffer = zeroed(vm, bytes.len())?;
    buffer.write(0, bytes);
    Ok(buffer.object().into())
}

/// A `Buffer` that shares its bytes. With no `length`, it follows that of `memory`.
fn share(vm: &mut Vm, memory: ArrayBuffer, offset: usize, length: Option<usize>) -> Value {
    let [_, prototype] = class_and_prototype(vm);
    vm.new_view((Kind::TypedArray, prototype), ElementType::Uint8, memory, offset, length).object().into()
}

#[inline]
fn byte_array(vm: &mut Vm, value: Value, name: &str) -> JsResult<View> {
    let view = View::typed_array(value).filter(|view| view.element_type() == ElementType::Uint8);
    view.ok_or_else(|| vm.wrong_type(name, "an instance of Buffer or Uint8Array", value))
}

fn out_of_bounds(vm: &mut Vm, name: Option<&str>) -> Throw {
    let message = name.map_or("Attempt to access memory outside buffer bounds".into(), |name| {
        format!("\"{name}\" is outside of buffer bounds")
    });
    vm.coded(Intrinsic::RangeErrorPrototype, "ERR_BUFFER_OUT_OF_BOUNDS", &message)
}

fn allocate(vm: &mut Vm, size: Value) -> JsResult<View> {
    match size.as_number() {
        Some(size) if (0.0..=ArrayBuffer::LIMIT as f64).contains(&size) => zeroed(vm, size as usize),
        Some(_) => Err(vm.out_of_range("size", &format!(">= 0 && <= {}", ArrayBuffer::LIMIT), size)),
        None => Err(vm.wrong_type("size", "of type number", size)),
    }
}

fn alloc(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let buffer = allocate(vm, args.get(0))?;
    if !args.get(1).is_undefined() && buffer.length() > 0 {
        methods::fill_range(vm, buffer, 0..buffer.length(), args.get(1), args.get(2))?;
    }
    Ok(buffer.object().into())
}

fn from_memory(vm: &mut Vm, memory: ArrayBuffer, offset: Value, length: Value) -> JsResult {
    let offset = vm.to_integer(offset)?;
    let length = (!length.is_undefined()).then(|| vm.to_length(length)).transpose()?;
    let room = memory.length().checked_sub(offset as usize).filter(|_| offset >= 0.0);
    let room = room.ok_or_else(|| out_of_bounds(vm, Some("offset")))?;
    match length.map(|length| length as usize) {
        Some(length) if length > room => Err(out_of_bounds(vm, Some("length"))),
        length => Ok(share(vm, memory, offset as usize, length.or(memory.max_length().is_none().then_some(room)))),
    }
}

fn from_items(vm: &mut Vm, items: Object, length: Value) -> JsResult {
    let buffer = zeroed(vm, length.as_number().unwrap_or(0.0) as usize)?;
    for index in 0..buffer.length() {
        let known = vm.dense_elements(items).get(index).and_then(|item| item.as_int());
        let byte = known.map_or_else(|| vm.get_index(items, index as u64).and_then(|item| vm.to_int32(item)), Ok)?;
        buffer.store(index, byte as u64);
    }
    Ok(buffer.object().into())
}

/// `None` if nothing in the object gives bytes.
fn from_object(vm: &mut Vm, object: Object, second: Value, third: Value) -> JsResult<Option<Value>> {
    let value = Value::from(object);
    if let Some(memory) = ArrayBuffer::from_value(value) {
        return from_memory(vm, memory, second, third).map(Some);
    }
    if let Some(view) = View::typed_array(value).filter(|view| view.element_type().size() == 1) {
        return new_buffer(vm, view.bytes()).map(Some);
    }
    if let Some(method) = vm.get_method(value, names::VALUE_OF)? {
        let inner = vm.call(method, value, &[])?;
        if inner != value && (inner.is_string() || inner.is_object()) {
            vm.check_stack()?;
            return from(vm, inner, second, third).map(Some);
        }
    }
    let (length, memory) = (vm.get(object, names::LENGTH)?, || View::from_value(value));
    if !length.is_undefined() || memory().is_some() {
        return from_items(vm, object, length).map(Some);
    }
    let (kind, data) = (vm.member(object, "type")?, vm.member(object, "data")?);
    if vm.describe(kind) == "Buffer" && vm.is_array(data)? {
        return from(vm, data, second, third).map(Some);
    }
    let Some(method) = vm.get_method(value, names::TO_PRIMITIVE)? else { return Ok(None) };
    let hint = vm.atom_value(names::STRING);
    let text = vm.call(method, value, &[hint])?;
    text.is_string().then(|| from(vm, text, second, third)).transpose()
}

fn from(vm: &mut Vm, value: Value, second: Value, third: Value) -> JsResult {
    if let Some(string) = value.as_string() {
        let encoding = if second.is_string() { Encoding::of(vm, second)? } else { Encoding::Utf8 };
        let text = vm.text(string);
        return new_buffer(vm, &encoding.encode(text));
    }
    let object = value.as_object().filter(|_| !value.is_callable());
    object.map_or(Ok(None), |object| from_object(vm, object, second, third))?.ok_or_else(|| {
        let expected = "of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object";
        vm.wrong_type("first argument", expected, value)
    })
}

fn concat(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    if !vm.is_array(args.get(0))? {
        return Err(vm.wrong_type("list", "an instance of Array", args.get(0)));
    }
    let (parts, mut total) = (vm.list_from_array_like(args.get(0))?, 0);
    for (index, &part) in parts.iter().enumerate() {
        let view = View::typed_array(part).filter(|view| view.element_type() == ElementType::Uint8);
        total += view.map_or_else(|| byte_array(vm, part, &format!("list[{index}]")), Ok)?.length();
    }
    if !args.get(1).is_undefined() && !parts.is_empty() {
        total = vm.integer_argument(args.get(1), "length", 0..=thermos_vm::MAX_SAFE_INTEGER as i64)? as usize;
    }
    let (whole, mut offset) = (zeroed(vm, total)?, 0);
    for bytes in parts.iter().filter_map(|&part| View::typed_array(part)).map(View::bytes) {
        let count = bytes.len().min(total - offset);
        whole.write(offset, &bytes[..count]);
        offset += count;
    }
    Ok(whole.object().into())
}

fn byte_length(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    match (args.get(0).as_string(), source_bytes(args.get(0))) {
        (Some(text), _) => {
            Ok(Encoding::named(vm, args.get(1)).unwrap_or(Encoding::Utf8).byte_length(vm.text(text)).into())
        }
        (_, Some(bytes)) => Ok(bytes.len().into()),
        _ => Err(vm.wrong_type("string", "of type string or an instance of Buffer or ArrayBuffer", args.get(0))),
    }
}

fn copy_bytes_from(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let view = View::typed_array(args.get(0))
        .ok_or_else(|| vm.wrong_type("view", "an instance of TypedArray", args.get(0)))?;
    let mut count = |value: Value, name, default| match value {
        Value::UNDEFINED => Ok(default),
        _ => Ok(vm.integer_argument(value, name, 0..=thermos_vm::MAX_SAFE_INTEGER as i64)? as usize
            * view.element_type().size()),
    };
    let (offset, length) = (count(args.get(1), "offset", 0)?, count(args.get(2), "length", usize::MAX)?);
    let rest = view.bytes().get(offset..).unwrap_or_default();
    new_buffer(vm, &rest[..length.min(rest.len())])
}

#[cold]
fn make_class(vm: &mut Vm) -> [Object; 2] {
    let (parent, parent_class) = (vm.intrinsic(Intrinsic::Uint8ArrayPrototype), vm.intrinsic(Intrinsic::Uint8Array));
    let prototype = vm.new_prototype(Kind::Object, parent);
    vm.make_dictionary_for(prototype, 100);
    let construct: NativeFn = |vm, _, args| match args.get(0) {
        size if size.is_number() => Ok(allocate(vm, size)?.object().into()),
        value => from(vm, value, args.get(1), args.get(2)),
    };
    let class = vm.new_class("Buffer", 3, construct, prototype);
    vm.set_prototype_field(class, Some(parent_class));
    let unfilled: NativeFn = |vm, _, args| Ok(allocate(vm, args.get(0))?.object().into());
    vm.on(class)
        .data("poolSize", 65536)
        .export("from", 3, |vm, _, args| from(vm, args.get(0), args.get(1), args.get(2)))
        .export("copyBytesFrom", 3, copy_bytes_from)
        .export("of", 0, |vm, _, args| {
            let items = vm.new_array(&args);
            from_items(vm, items, args.len().into())
        })
        .export("alloc", 3, alloc)
        .export("allocUnsafe", 1, unfilled)
        .export("allocUnsafeSlow", 1, unfilled)
        .export_with("isBuffer", 1, is_buffer, prototype)
        .export("compare", 2, |vm, _, args| {
            let (a, b) = (byte_array(vm, args.get(0), "buf1")?, byte_array(vm, args.get(1), "buf2")?);
            Ok((a.bytes().cmp(b.bytes()) as i32).into())
        })
        .export("isEncoding", 1, |vm, _, args| {
            Ok((args.get(0).is_truthy() && Encoding::named(vm, args.get(0)).is_some()).into())
        })
        .export("concat", 2, concat)
        .export("byteLength", 2, byte_length);
    numbers::install(&mut vm.on(prototype));
    methods::install(&mut vm.on(prototype));
    [class, prototype]
}

fn is_buffer(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let mut link = args.get(0).as_object();
    while let Some(object) = link {
        link = vm.get_prototype_of(object)?;
        if link.is_some() && link == args.data().as_object() {
            return Ok(Value::TRUE);
        }
    }
    Ok(Value::FALSE)
}

fn latin1_argument(vm: &mut Vm, args: Args) -> JsResult<Vec<u8>> {
    if args.is_empty() {
        return Err(vm.invalid("ERR_MISSING_ARGS", "The \"input\" argument must be specified"));
    }
    let text = vm.to_string(args.get(0)).map(|string| vm.text(string))?;
    match text.fits_latin1() {
        true => Ok(Encoding::Latin1.encode(text).into_owned()),
        false => Err(vm.dom_exception("InvalidCharacterError", "Invalid character")),
    }
}

pub(crate) fn btoa(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    latin1_argument(vm, args).and_then(|bytes| Encoding::Base64.decode(vm, &bytes))
}

/// <https://infra.spec.whatwg.org/#forgiving-base64-decode>
pub(crate) fn atob(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let mut text = latin1_argument(vm, args)?;
    text.retain(|byte| !byte.is_ascii_whitespace());
    let padded = text.len().is_multiple_of(4).then(|| text.strip_suffix(b"==").or(text.strip_suffix(b"=")));
    let digits = padded.flatten().unwrap_or(&text);
    let problem = match digits.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/') {
        false => "Invalid character",
        true if digits.len() % 4 == 1 => "The string to be decoded is not correctly encoded.",
        true => return Encoding::Latin1.decode(vm, &Encoding::Base64.encode(Text::Latin1(&text))),
    };
    Err(vm.dom_exception("InvalidCharacterError", problem))
}

fn test_bytes(vm: &mut Vm, input: Value, test: fn(&[u8]) -> bool) -> JsResult {
    let passes = source_bytes(input).map(|bytes| test(bytes).into());
    passes.ok_or_else(|| vm.wrong_type("input", "an instance of ArrayBuffer, Buffer, or TypedArray", input))
}

fn transcode(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (source, from, to) =
        (byte_array(vm, args.get(0), "source")?, Encoding::of(vm, args.get(1))?, Encoding::of(vm, args.get(2))?);
    let text = from.decode(vm, source.bytes()).and_then(|text| vm.to_rust_string(text))?;
    let last = match to {
        Encoding::Ascii => '\u{7f}',
        Encoding::Latin1 => '\u{ff}',
        _ => char::MAX,
    };
    let text: String = text.chars().map(|character| if character > last { '?' } else { character }).collect();
    Text::with_str(&text, |text| new_buffer(vm, &to.encode(text)))
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    let (most_bytes, most_units) = (Value::from(ArrayBuffer::LIMIT), Value::from(JsString::MAX_LENGTH));
    let constants = vm.record(&[("MAX_LENGTH", most_bytes), ("MAX_STRING_LENGTH", most_units)]);
    let [class, _] = class_and_prototype(vm);
    build(vm, |module| {
        module
            .data("Buffer", class)
            .export("transcode", 3, transcode)
            .export("isUtf8", 1, |vm, _, args| test_bytes(vm, args.get(0), |bytes| str::from_utf8(bytes).is_ok()))
            .export("isAscii", 1, |vm, _, args| test_bytes(vm, args.get(0), <[u8]>::is_ascii))
            .data("kMaxLength", most_bytes)
            .data("kStringMaxLength", most_units)
            .export("btoa", 1, btoa)
            .export("atob", 1, atob)
            .data("constants", constants)
            .data("INSPECT_MAX_BYTES", methods::SHOWN_BYTES)
            .borrow("web/blob", "Blob File", Attributes::DATA)
            .absent("buffer.", "resolveObjectURL");
    })
}
