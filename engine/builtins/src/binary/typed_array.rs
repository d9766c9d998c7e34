//! What all typed arrays inherit. The methods that only read are those of arrays.
//!
//! <https://tc39.es/ecma262/#sec-%typedarray%-intrinsic-object>

use thermos_vm::View;

use super::construct::{self, copy_converting, species_create};
use super::valid_length;
use crate::array::visit::{self, ArrayLike, Visit};
use crate::array::{iterator, join, mutate, search, sort};
use crate::support::*;

pub fn build(vm: &mut Vm) {
    vm.register_exotic(Kind::TypedArray, &super::exotic::TypedArray);
    let (class, prototype) = vm.define_class(Intrinsic::TypedArray, None, "TypedArray", 0, |vm, _, _| {
        Err(vm.type_error("Abstract class TypedArray not directly constructable"))
    });
    vm.on(class).method("of", 0, construct::of).method("from", 1, construct::from).species();
    let to_string = vm.intrinsic(Intrinsic::ArrayPrototypeToString);
    vm.on(prototype)
        .getter("buffer", |vm, this, _| Ok(this_array(vm, this)?.buffer().object().into()))
        .getter("byteLength", |vm, this, _| Ok(this_array(vm, this)?.bytes().len().into()))
        .getter("byteOffset", |vm, this, _| {
            this_array(vm, this).map(|array| array.checked_length().map_or(0, |_| array.offset()).into())
        })
        .known_getter(names::LENGTH, |vm, this, _| Ok(this_array(vm, this)?.length().into()), Known::TypedArrayLength)
        .method("entries", 0, |vm, this, args| iterate(vm, this, args, Part::Entries))
        .method(names::KEYS, 0, |vm, this, args| iterate(vm, this, args, Part::Keys))
        .method(names::VALUES, 0, |vm, this, args| iterate(vm, this, args, Part::Values))
        .method("at", 1, search::at::<Typed>)
        .method("copyWithin", 2, copy_within)
        .method("every", 1, visit::any::<Typed, false>)
        .method("fill", 1, fill)
        .method("find", 1, visit::find::<Typed, false, false>)
        .method("findIndex", 1, visit::find::<Typed, false, true>)
        .method("findLast", 1, visit::find::<Typed, true, false>)
        .method("findLastIndex", 1, visit::find::<Typed, true, true>)
        .method("includes", 1, search::includes::<Typed>)
        .method("indexOf", 1, search::index_of::<Typed>)
        .method(names::JOIN, 1, join::join::<Typed>)
        .method("lastIndexOf", 1, search::last_index_of::<Typed>)
        .method("reverse", 0, |vm, this, args| open(vm, this, args).map(|(array, _)| reverse(vm, array)))
        .method(names::SET, 1, set)
        .method("slice", 2, slice)
        .method("some", 1, visit::any::<Typed, true>)
        .method("sort", 1, sort_elements::<false>)
        .method("subarray", 2, subarray)
        .method("toReversed", 0, |vm, this, args| {
            open(vm, this, args).and_then(|(array, _)| copy_of(vm, array)).map(|copy| reverse(vm, copy))
        })
        .method("toSorted", 1, sort_elements::<true>)
        .method("with", 2, with)
        .method("filter", 1, filter)
        .method("forEach", 1, visit::for_each::<Typed>)
        .method("map", 1, map)
        .method("reduce", 1, visit::reduce::<Typed, false>)
        .method("reduceRight", 1, visit::reduce::<Typed, true>)
        .method("toLocaleString", 0, join::to_locale_string::<Typed>)
        .property(names::TO_STRING, to_string, Attributes::METHOD)
        .getter(names::TO_STRING_TAG, |vm, this, _| {
            let class = View::typed_array(this)
                .and_then(|array| Value::from(vm.intrinsic(array.element_type().class())).as_callable());
            Ok(class.map_or(Value::UNDEFINED, |class| vm.native_name(class)))
        })
        .alias(names::ITERATOR, names::VALUES);
}

struct Typed;

impl ArrayLike for Typed {
    const MAY_HAVE_HOLES: bool = false;

    fn open(vm: &mut Vm, this: Value, args: Args) -> JsResult<(Object, u64)> {
        open(vm, this, args).map(|(array, length)| (array.object(), length))
    }
}

#[inline]
pub fn this_array(vm: &mut Vm, this: Value) -> JsResult<View> {
    View::typed_array(this).ok_or_else(|| vm.type_error("this is not a typed array."))
}

/// <https://tc39.es/ecma262/#sec-validatetypedarray>
#[inline]
fn open(vm: &mut Vm, this: Value, args: Args) -> JsResult<(View, u64)> {
    let array = this_array(vm, this)?;
    Ok((array, valid_length(vm, array, args)? as u64))
}

fn iterate(vm: &mut Vm, this: Value, args: Args, part: Part) -> JsResult {
    open(vm, this, args).and_then(|_| iterator::open(vm, this, part))
}

/// The bytes of `count` elements from `start` on, or of as many as there are.
fn bytes_of<'a>(array: View, start: u64, count: u64) -> &'a [u8] {
    let shift = array.element_type().shift();
    let rest = array.bytes().get((start as usize) << shift..).unwrap_or_default();
    &rest[..rest.len().min((count as usize) << shift)]
}

fn copy_of(vm: &mut Vm, array: View) -> JsResult<View> {
    vm.new_typed_array(array.element_type(), None, array.length() as u64).inspect(|copy| copy.write(0, array.bytes()))
}

fn copy_within(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (array, length) = open(vm, this, args)?;
    let (to, from, count) = mutate::copy_range(vm, args, length)?;
    if count > 0 {
        let room = (valid_length(vm, array, args)? as u64).saturating_sub(to);
        array.write(to as usize, bytes_of(array, from, count.min(room)));
    }
    Ok(this)
}

fn fill(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (array, length) = open(vm, this, args)?;
    let (bits, size) = (array.element_type().encode(vm, args.get(0))?.to_le_bytes(), array.element_type().size());
    let (start, end) =
        (vm.to_relative_index(args.get(1), length, 0)?, vm.to_relative_index(args.get(2), length, length)?);
    let end = valid_length(vm, array, args)?.min(end as usize);
    let bytes = array.bytes_mut(vm).get_mut(start as usize * size..end * size).unwrap_or_default();
    let pattern: [u8; 8] = std::array::from_fn(|index| bits[index % size]);
    let (words, rest) = bytes.as_chunks_mut();
    words.fill(pattern);
    rest.copy_from_slice(&pattern[..rest.len()]);
    Ok(this)
}

fn reverse(vm: &mut Vm, array: View) -> Value {
    fn reverse<const SIZE: usize>(bytes: &mut [u8]) {
        bytes.as_chunks_mut::<SIZE>().0.reverse();
    }
    [reverse::<1>, reverse::<2>, reverse::<4>, reverse::<8>][array.element_type().shift()](array.bytes_mut(vm));
    array.object().into()
}

fn set(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (target, offset) = (this_array(vm, this)?, vm.to_integer(args.get(1))?);
    let out_of_bounds = |vm: &mut Vm| Err(vm.range_error("offset is out of bounds"));
    if offset < 0.0 {
        return out_of_bounds(vm);
    }
    let (room, source) = (valid_length(vm, target, args)? as f64 - offset, vm.to_object(args.get(0))?);
    let length = match View::typed_array(source) {
        Some(source) => valid_length(vm, source, args)? as u64,
        None => vm.length_of(source)?,
    };
    if length as f64 > room {
        return out_of_bounds(vm);
    }
    match View::typed_array(source) {
        Some(source) => copy_converting(vm, source, target, offset as usize)?,
        None => construct::copy_array_like(vm, source, length, target, offset as usize)?,
    }
    Ok(Value::UNDEFINED)
}

fn slice(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (array, length) = open(vm, this, args)?;
    let (start, end) =
        (vm.to_relative_index(args.get(0), length, 0)?, vm.to_relative_index(args.get(1), length, length)?);
    let part = species_create(vm, args, array, &[end.saturating_sub(start).into()])?;
    if start < end {
        let count = end.min(valid_length(vm, array, args)? as u64).saturating_sub(start).min(part.length() as u64);
        if part.element_type() == array.element_type() && part.buffer() != array.buffer() {
            part.write(0, bytes_of(array, start, count));
        } else {
            for index in 0..count as usize {
                let value = array.get(vm, start as usize + index);
                part.set(vm, index, value)?;
            }
        }
    }
    Ok(part.object().into())
}

fn subarray(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let array = this_array(vm, this)?;
    let length = array.length() as u64;
    let (start, end) =
        (vm.to_relative_index(args.get(0), length, 0)?, vm.to_relative_index(args.get(1), length, length)?);
    let offset = array.offset() + start as usize * array.element_type().size();
    let arguments = [array.buffer().object().into(), offset.into(), end.saturating_sub(start).into()];
    let count = if array.tracks_length() && args.get(1).is_undefined() { 2 } else { 3 };
    Ok(species_create(vm, args, array, &arguments[..count])?.object().into())
}

fn with(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (array, length) = open(vm, this, args)?;
    let replaced = search::absolute_index(vm.to_integer(args.get(0))?, length);
    let bits = array.element_type().encode(vm, args.get(1))?;
    if !(0.0..array.length() as f64).contains(&replaced) {
        return Err(vm.range_error("Invalid typed array index"));
    }
    let copy = vm.new_typed_array(array.element_type(), None, length)?;
    copy.write(0, bytes_of(array, 0, length));
    (array.length()..length as usize).try_for_each(|lost| copy.set(vm, lost, Value::UNDEFINED))?;
    copy.store(replaced as usize, bits);
    Ok(copy.object().into())
}

fn map(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (visit, array) = (Visit::open::<Typed>(vm, this, args)?, this_array(vm, this)?);
    let mapped = species_create(vm, args, array, &[visit.length.into()])?;
    visit.run::<Typed>(vm, |vm, index, _, result| mapped.set(vm, index as usize, result).map(|()| true))?;
    Ok(mapped.object().into())
}

fn filter(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (visit, array, mut kept) = (Visit::open::<Typed>(vm, this, args)?, this_array(vm, this)?, List::default());
    visit.run::<Typed>(vm, |vm, _, value, result| {
        if result.is_truthy() {
            kept.push(vm, value);
        }
        Ok(true)
    })?;
    let result = species_create(vm, args, array, &[kept.len().into()])?;
    store_all(vm, result, &kept)
}

fn store_all(vm: &mut Vm, array: View, values: &[Value]) -> JsResult {
    values
        .iter()
        .enumerate()
        .try_for_each(|(index, &value)| array.set(vm, index, value))
        .map(|()| array.object().into())
}

fn sort_elements<const COPY: bool>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (function, (array, length)) = (sort::comparator(vm, args.get(0))?, open(vm, this, args)?);
    let array = if COPY { copy_of(vm, array)? } else { array };
    let Some(function) = function else {
        sort_numerically(vm, array);
        return Ok(array.object().into());
    };
    let mut list = List::with_capacity(vm, length as usize);
    for index in 0..length as usize {
        let value = array.get(vm, index);
        list.push(vm, value);
    }
    sort::sort_by_function(vm, &mut list, length as usize, function)?;
    store_all(vm, array, &list)
}

/// Sorts by a key that orders the bits as their numbers are ordered, with -0 before 0 and NaN last.
fn sort_numerically(vm: &mut Vm, array: View) {
    fn sort<const SIZE: usize>(bytes: &mut [u8], key: impl Fn(u64) -> u64) {
        bytes.as_chunks_mut::<SIZE>().0.sort_unstable_by_key(|element| {
            let mut top_aligned = [0; 8];
            top_aligned[8 - SIZE..].copy_from_slice(element);
            key(u64::from_le_bytes(top_aligned))
        });
    }
    fn sort_any(bytes: &mut [u8], shift: usize, key: impl Fn(u64) -> u64) {
        [sort::<1>, sort::<2>, sort::<4>, sort::<8>][shift](bytes, key);
    }
    const SIGN: u64 = 1 << 63;
    let element_type = array.element_type();
    if !element_type.is_float() {
        let flipped = if element_type.is_signed() { SIGN } else { 0 };
        return sort_any(array.bytes_mut(vm), element_type.shift(), move |bits| bits ^ flipped);
    }
    let infinity = element_type.encode_number(f64::INFINITY) << (64 - 8 * element_type.size());
    sort_any(array.bytes_mut(vm), element_type.shift(), move |bits| match bits {
        _ if bits & !SIGN > infinity => u64::MAX,
        SIGN.. => !bits,
        _ => bits ^ SIGN,
    });
}
