//! `Intl.Segmenter`, for graphemes.

use thermos_vm::{External, NativeFn, Storage};
use unicode_segmentation::UnicodeSegmentation;

use super::{missing, new_instance, state_of};
use crate::support::*;

struct Segmenter;

impl External for Segmenter {}

/// The fields of segments and of their iterators. The record has the text, then each boundary from zero on.
const RECORD: usize = 0;
const NEXT_SEGMENT: usize = 1;

pub(super) fn install(intl: &mut Builder) {
    let vm = &mut *intl.vm;
    let (segments, parent) = (vm.new_object(), vm.intrinsic(Intrinsic::IteratorPrototype));
    let iterators = vm.new_prototype(Kind::Object, parent);
    vm.on(iterators).method(names::NEXT, 0, next).tag("Segmenter String Iterator");
    let with_data = |vm: &mut Vm, name: &str, length: u8, function: NativeFn, data: Object| {
        let name = vm.name(name);
        vm.new_native_with(name, length, function, data)
    };
    let iterate = with_data(vm, "[Symbol.iterator]", 0, iterate, iterators);
    vm.on(segments).method("containing", 1, containing).property(names::ITERATOR, iterate, Attributes::METHOD);
    let segment = with_data(vm, "segment", 1, segment, segments);
    super::define_class(intl, "Segmenter", construct).property("segment", segment, Attributes::METHOD);
}

fn construct(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    args.new_target().ok_or_else(|| vm.type_error("Constructor Intl.Segmenter requires 'new'"))?;
    let options = options_object(vm, args.get(1))?;
    let granularity = get_by_name(vm, options, "granularity")?;
    if !granularity.is_undefined()
        && let unit = vm.to_rust_string(granularity)?
        && unit != "grapheme"
    {
        return Err(missing(vm, Intrinsic::ErrorPrototype, &format!("Intl.Segmenter by {unit}")));
    }
    new_instance(vm, args, Segmenter)
}

/// The running function's data is the prototype.
fn new_segments(vm: &mut Vm, args: Args, record: Storage) -> JsResult {
    let object = vm.new_object_of(Kind::Host, args.data().as_object());
    object.set_field(&vm.heap, RECORD, record);
    object.set_field(&vm.heap, NEXT_SEGMENT, 0);
    Ok(object.into())
}

fn segment(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    state_of::<Segmenter>(vm, this, args)?;
    let input = vm.to_string(args.get(0))?;
    let (mut record, mut end) = (List::from_slice(vm, &[input.into(), Value::int(0)]), 0);
    for grapheme in vm.rust_string(input).graphemes(true) {
        end += grapheme.encode_utf16().count();
        record.push(vm, end);
    }
    let record = vm.storage_from(&record);
    new_segments(vm, args, record)
}

fn this_segments(vm: &mut Vm, this: Value, args: Args) -> JsResult<(Object, Storage)> {
    let found = this.as_kind(Kind::Host).and_then(|object| Some((object, Storage::from_value(object.field(RECORD))?)));
    found.ok_or_else(|| wrong_receiver(vm, this, args, "%Segments%"))
}

fn describe(vm: &mut Vm, record: Storage, number: usize) -> Option<Value> {
    let (input, &[start, end]) = (record.get(0).as_string()?, record.values().get(1 + number..)?.first_chunk()?);
    let segment = vm.substring(input, start.as_int()? as usize..end.as_int()? as usize);
    let names = [vm.name("segment"), names::INDEX, names::INPUT];
    let shape = vm.literal_shape(&names);
    Some(vm.new_literal(shape, &[segment.into(), start, input.into()]).into())
}

fn containing(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let ((_, record), index) = (this_segments(vm, this, args)?, vm.to_integer(args.get(0))?);
    let started = record.values()[1..].partition_point(|start| start.as_number() <= Some(index));
    Ok(started.checked_sub(1).and_then(|number| describe(vm, record, number)).unwrap_or(Value::UNDEFINED))
}

fn iterate(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (_, record) = this_segments(vm, this, args)?;
    new_segments(vm, args, record)
}

fn next(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (iterator, record) = this_segments(vm, this, args)?;
    let number = iterator.field(NEXT_SEGMENT).as_int().unwrap_or(0) as usize;
    let segment = describe(vm, record, number).inspect(|_| iterator.set_field(&vm.heap, NEXT_SEGMENT, number + 1));
    step_result(vm, segment)
}
