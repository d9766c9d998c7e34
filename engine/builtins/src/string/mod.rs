//! `String`: the constructor, its functions, and the table of its prototype's methods.

mod html;
mod iterator;
mod parts;
mod patterns;
mod search;
mod splice;
mod unicode;

pub(crate) use iterator::build_iterator_prototype;
pub(crate) use patterns::Pieces;
pub(crate) use splice::{Replacement, Splicer};
use thermos_vm::{Args, Intrinsic, JsResult, JsString, Kind, Known, StringBuilder, Value, Vm, names};

use crate::support::{range_error_with, type_error_in};

pub(crate) fn build(vm: &mut Vm) {
    let (empty, parent) = (vm.empty_string(), vm.intrinsic(Intrinsic::ObjectPrototype));
    let prototype = vm.new_string_object(empty, parent);
    vm.set_intrinsic(Intrinsic::StringPrototype, prototype);
    let (constructor, _) = vm.define_class(Intrinsic::String, None, "String", 1, construct);
    vm.on(constructor)
        .known_method("fromCharCode", 1, from_char_code, Known::StringFromCharCode)
        .known_method("fromCodePoint", 1, from_code_point, Known::StringFromCodePoint)
        .method(names::RAW, 1, raw);
    vm.on(prototype)
        .method("at", 1, parts::at)
        .known_method("charAt", 1, parts::char_at, Known::StringCharAt)
        .known_method("charCodeAt", 1, parts::char_code_at, Known::StringCharCodeAt)
        .known_method("codePointAt", 1, parts::code_point_at, Known::StringCodePointAt)
        .method("concat", 1, parts::concat)
        .method("endsWith", 1, search::ends_with)
        .method("includes", 1, search::includes)
        .method("indexOf", 1, search::index_of)
        .method("isWellFormed", 0, unicode::is_well_formed)
        .method("lastIndexOf", 1, search::last_index_of)
        .method("localeCompare", 1, unicode::locale_compare)
        .method("match", 1, patterns::string_match)
        .method("matchAll", 1, patterns::match_all)
        .method("normalize", 0, unicode::normalize)
        .method("padEnd", 1, parts::pad::<false>)
        .method("padStart", 1, parts::pad::<true>)
        .method("repeat", 1, parts::repeat)
        .method("replace", 2, patterns::replace::<false>)
        .method("replaceAll", 2, patterns::replace::<true>)
        .method("search", 1, patterns::search)
        .known_method("slice", 2, parts::slice, Known::StringSlice)
        .method("split", 2, patterns::split)
        .method("substr", 2, parts::substr)
        .known_method("substring", 2, parts::substring, Known::StringSubstring)
        .method("startsWith", 1, search::starts_with)
        .method(names::TO_STRING, 0, value_of)
        .method("toWellFormed", 0, unicode::to_well_formed)
        .method("trim", 0, parts::trim::<true, true>)
        .method("trimStart", 0, parts::trim::<true, false>)
        .alias("trimLeft", "trimStart")
        .method("trimEnd", 0, parts::trim::<false, true>)
        .alias("trimRight", "trimEnd")
        .method("toLocaleLowerCase", 0, unicode::convert_locale_case::<false>)
        .method("toLocaleUpperCase", 0, unicode::convert_locale_case::<true>)
        .method("toLowerCase", 0, unicode::convert_case::<false>)
        .method("toUpperCase", 0, unicode::convert_case::<true>)
        .method(names::VALUE_OF, 0, value_of)
        .method(names::ITERATOR, 0, iterator::iterate);
    html::install(&mut vm.on(prototype));
}

#[inline]
fn require_coercible(vm: &mut Vm, this: Value, args: Args) -> JsResult<()> {
    if this.is_nullish() {
        return Err(type_error_in(vm, "String.prototype.{} called on null or undefined", args));
    }
    Ok(())
}

/// The first two steps of most methods.
#[inline(always)]
fn this_string(vm: &mut Vm, this: Value, args: Args) -> JsResult<JsString> {
    #[cold]
    fn convert(vm: &mut Vm, this: Value, args: Args) -> JsResult<JsString> {
        require_coercible(vm, this, args)?;
        vm.to_string(this)
    }
    this.as_string().map_or_else(|| convert(vm, this, args), Ok)
}

/// ToIntegerOrInfinity, clamped to `0..=length`. Undefined gives `default`.
#[inline(always)]
fn to_position(vm: &mut Vm, value: Value, length: usize, default: usize) -> JsResult<usize> {
    Ok(match value.as_int() {
        Some(position) => (position.max(0) as usize).min(length),
        None if value.is_undefined() => default,
        None => (vm.to_integer(value)? as usize).min(length),
    })
}

/// <https://tc39.es/ecma262/#sec-string-constructor-string-value>
fn construct(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let string = match args.get(0).as_symbol() {
        Some(symbol) if args.new_target().is_none() => crate::symbol::descriptive_string(vm, symbol)?,
        _ if args.is_empty() => vm.empty_string(),
        _ => vm.to_string(args.get(0))?,
    };
    if args.new_target().is_none() {
        return Ok(string.into());
    }
    let prototype = vm.prototype_from_constructor(args.new_target(), Intrinsic::StringPrototype)?;
    Ok(vm.new_string_object(string, prototype).into())
}

/// <https://tc39.es/ecma262/#sec-thisstringvalue>
fn value_of(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    match this.as_kind(Kind::StringObject) {
        Some(wrapper) => Ok(wrapper.field(0)),
        None if this.is_string() => Ok(this),
        None => Err(type_error_in(vm, "String.prototype.{} requires that 'this' be a String", args)),
    }
}

/// <https://tc39.es/ecma262/#sec-string.fromcharcode>
fn from_char_code(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    if let [code] = *args {
        let unit = vm.to_int32(code)? as u16;
        return Ok(vm.character_string(unit).into());
    }
    let mut units = smallvec::SmallVec::<[u16; 32]>::from_elem(0, args.len());
    for (unit, &code) in units.iter_mut().zip(args.iter()) {
        *unit = vm.to_int32(code)? as u16;
    }
    Ok(vm.string_from(thermos_vm::Text::Utf16(&units)).into())
}

/// <https://tc39.es/ecma262/#sec-string.fromcodepoint>
fn from_code_point(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    if let (1, Some(unit @ 0..0x10000)) = (args.len(), args.get(0).as_int()) {
        return Ok(vm.character_string(unit as u16).into());
    }
    let mut out = StringBuilder::default();
    for &code in args.iter() {
        let number = vm.to_number(code)?;
        if f64::from((number as u32).min(char::MAX.into())) != number {
            return Err(range_error_with(
                vm,
                "Invalid code point {}",
                if code.is_object() { number.into() } else { code },
            ));
        }
        out.push_code_point(number as u32);
    }
    Ok(out.finish(vm)?.into())
}

/// <https://tc39.es/ecma262/#sec-string.raw>
fn raw(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let template = vm.to_object(args.get(0))?;
    let literals = vm.get(template, names::RAW)?;
    let literals = vm.to_object(literals)?;
    let mut out = StringBuilder::default();
    for index in 0..vm.length_of(literals)? {
        if (1..args.len() as u64).contains(&index) {
            let substitution = vm.to_string(args[index as usize])?;
            out.push_text(vm.text(substitution));
        }
        let literal = vm.get_index(literals, index)?;
        let literal = vm.to_string(literal)?;
        out.push_text(vm.text(literal));
        if out.is_too_long() {
            break;
        }
    }
    Ok(out.finish(vm)?.into())
}
