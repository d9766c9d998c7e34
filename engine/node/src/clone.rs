//! `structuredClone`. <https://html.spec.whatwg.org/multipage/structured-data.html#structuredserializeinternal>

use thermos_vm::Buffer as ArrayBuffer;

use crate::class::Hidden;
use crate::support::*;

const ERRORS: [(&str, Intrinsic); 6] = [
    ("EvalError", Intrinsic::EvalErrorPrototype),
    ("RangeError", Intrinsic::RangeErrorPrototype),
    ("ReferenceError", Intrinsic::ReferenceErrorPrototype),
    ("SyntaxError", Intrinsic::SyntaxErrorPrototype),
    ("TypeError", Intrinsic::TypeErrorPrototype),
    ("URIError", Intrinsic::UriErrorPrototype),
];

fn refuse(vm: &mut Vm, value: Value) -> Throw {
    let message = format!("{} could not be cloned.", vm.describe(value));
    vm.dom_exception("DataCloneError", &message)
}

fn copy_memory(vm: &mut Vm, memory: ArrayBuffer) -> JsResult<Object> {
    if memory.is_detached() {
        return Err(vm.dom_exception("DataCloneError", "An ArrayBuffer is detached and could not be cloned."));
    }
    let prototype = vm.intrinsic(Intrinsic::ArrayBufferPrototype);
    let copy = vm.new_buffer_of(Kind::ArrayBuffer, prototype, memory.length() as u64, memory.max_length())?;
    copy.write(0, memory.bytes());
    Ok(copy.object())
}

fn copy_error(vm: &mut Vm, error: Object) -> JsResult<Object> {
    let name = vm.get(error, names::NAME).map(|name| vm.describe(name))?;
    let prototype = ERRORS.into_iter().find(|known| known.0 == name).map_or(Intrinsic::ErrorPrototype, |known| known.1);
    let (prototype, stack) = (vm.intrinsic(prototype), vm.get(error, names::STACK)?);
    let copy = vm.new_object_of(Kind::Error, Some(prototype));
    vm.put(copy, names::STACK, if stack.is_string() { stack } else { Value::UNDEFINED }, Attributes::METHOD);
    if let Some(message) = vm.get_own_property(error, names::MESSAGE.into())?.filter(|own| !own.is_accessor()) {
        let message = vm.to_string(message.value)?;
        vm.put(copy, names::MESSAGE, message, Attributes::METHOD);
    }
    Ok(copy)
}

/// A copy of what the object has besides the values in it.
fn shell(vm: &mut Vm, object: Object, copies: Object) -> JsResult<Object> {
    let mut construct = |class, arguments: &[Value]| {
        let class = vm.intrinsic(class);
        vm.construct(class, arguments)
    };
    match object.kind() {
        Kind::Map => construct(Intrinsic::Map, &[]),
        Kind::Set => construct(Intrinsic::Set, &[]),
        Kind::Date => construct(Intrinsic::Date, &[object.into()]),
        Kind::RegExp => construct(Intrinsic::RegExp, &[object.into()]),
        Kind::Object if Hidden::Url.find(vm, object).or_else(|| Hidden::SearchParams.find(vm, object)).is_some() => {
            Err(vm.dom_exception("DataCloneError", "Cannot clone object of unsupported type."))
        }
        Kind::Object | Kind::HostExotic | Kind::Arguments | Kind::MappedArguments => Ok(vm.new_object()),
        Kind::Array => Ok(vm.new_array_with_room(vm.dense_elements(object).len())),
        Kind::SlowArray => Ok(vm.new_array(&[])),
        Kind::Error => copy_error(vm, object),
        Kind::BooleanObject | Kind::NumberObject | Kind::StringObject | Kind::BigIntObject => {
            vm.to_object(object.field(0))
        }
        Kind::SharedArrayBuffer => Ok(object),
        _ => match (ArrayBuffer::from_value(object.into()), View::from_value(object.into())) {
            (Some(memory), _) => copy_memory(vm, memory),
            (_, Some(view)) => {
                let memory =
                    ArrayBuffer::from_value(clone(vm, view.buffer().object().into(), copies)?).expect("it is a copy");
                let is_typed = object.kind() == Kind::TypedArray;
                let prototype =
                    vm.intrinsic(if is_typed { view.element_type().prototype() } else { Intrinsic::DataViewPrototype });
                let length = (!view.tracks_length()).then(|| view.length());
                Ok(vm.new_view((object.kind(), prototype), view.element_type(), memory, view.offset(), length).object())
            }
            _ => Err(refuse(vm, object.into())),
        },
    }
}

fn copy_properties(vm: &mut Vm, object: Object, copy: Object, copies: Object) -> JsResult<()> {
    // The items of a dense array need no keys, as long as it has no hole.
    let is_dense = object.kind() == Kind::Array && !vm.dense_elements(object).contains(&Value::EMPTY);
    let length = object.array_length();
    for index in 0..length.filter(|_| is_dense).unwrap_or(0) {
        let item = vm.get_index(object, index.into()).and_then(|item| clone(vm, item, copies))?;
        vm.push_element(copy, item);
    }
    for &key in vm.keys_of(object, Keys { indices: !is_dense, ..Keys::PLAIN })?.iter() {
        let key = vm.to_key(key)?;
        if let Some(property) = vm.get_own_property(object, key)? {
            let value = vm.property_value(property, object.into()).and_then(|value| clone(vm, value, copies))?;
            vm.create_data_property(copy, key, value)?;
        }
    }
    length.inspect(|&length| _ = vm.set_array_length(copy, length));
    Ok(())
}

/// `copies` is a Map of the objects that have been met.
fn clone(vm: &mut Vm, value: Value, copies: Object) -> JsResult {
    let Some(object) = value.as_object() else {
        return if value.as_symbol().is_some() { Err(refuse(vm, value)) } else { Ok(value) };
    };
    if let Some((table, index)) = vm.collection_find(copies, value) {
        return Ok(table.entry(index).value);
    }
    vm.check_stack()?;
    let copy = shell(vm, object, copies)?;
    vm.collection_set(copies, value, copy.into())?;
    match copy.kind() {
        Kind::Map | Kind::Set => {
            for &[key, value] in entries_of(vm, object).as_chunks().0 {
                let (key, value) = (clone(vm, key, copies)?, clone(vm, value, copies)?);
                vm.collection_set(copy, key, value)?;
            }
        }
        Kind::Error => {
            if let Some(cause) = vm.get_own_property(object, names::CAUSE.into())?.filter(|own| !own.is_accessor()) {
                let cause = clone(vm, cause.value, copies)?;
                vm.put(copy, names::CAUSE, cause, Attributes::METHOD);
            }
        }
        Kind::Object | Kind::Array => copy_properties(vm, object, copy, copies)?,
        _ => {}
    }
    Ok(copy.into())
}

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
    let copies = vm.new_object_of(Kind::Map, None);
    let copy = clone(vm, args.get(0), copies)?;
    transfers.iter().filter_map(|&item| ArrayBuffer::from_value(item)).for_each(|memory| memory.detach(vm));
    Ok(copy)
}
