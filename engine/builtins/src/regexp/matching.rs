//! `Symbol.match`, `Symbol.search`, and `Symbol.matchAll` with its iterator.

use thermos_regexp::Flags;
use thermos_vm::{Args, Intrinsic, JsResult, JsString, Kind, Object, Value, Vm, names};

use super::exec::{find_all, is_quick, last_index, regexp_exec, set_last_index, step_past, whole};
use super::{get_flags, require_object};
use crate::support::step_result;

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.match%>
pub(crate) fn regexp_match(vm: &mut Vm, this: Value, subject: Value) -> JsResult {
    let regexp = require_object(vm, this, "RegExp.prototype.@@match")?;
    let subject = vm.to_string(subject)?;
    let quick = is_quick(vm, regexp);
    let flags = if quick { Vm::regexp_flags(regexp) } else { get_flags(vm, regexp)?.1 };
    if !flags.contains(Flags::GLOBAL) {
        return Ok(regexp_exec(vm, regexp, subject)?.into());
    }
    let mut matches = None;
    let mut add = |vm: &mut Vm, matched: JsString| {
        let array = *matches.get_or_insert_with(|| vm.new_array(&[]));
        vm.push_element(array, matched.into());
    };
    if quick {
        find_all(vm, regexp, subject, |vm| {
            let range = whole(vm.last_groups());
            let matched = vm.substring(subject, range);
            add(vm, matched);
            Ok(())
        })?;
    } else {
        set_last_index(vm, regexp, 0)?;
        while let Some(result) = regexp_exec(vm, regexp, subject)? {
            let matched = step_past(vm, regexp, result, subject, flags)?;
            add(vm, matched);
        }
    }
    Ok(matches.into())
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.search%>
pub(crate) fn regexp_search(vm: &mut Vm, this: Value, subject: Value) -> JsResult {
    let regexp = require_object(vm, this, "RegExp.prototype.@@search")?;
    let subject = vm.to_string(subject)?;
    if is_quick(vm, regexp) {
        let pattern = vm.regexp_pattern(regexp)?;
        return Ok(if vm.find_match(pattern, subject, 0)? { vm.last_groups()[0].into() } else { Value::int(-1) });
    }
    let swap_last_index = |vm: &mut Vm, wanted: Value| {
        let current = vm.get(regexp, names::LAST_INDEX)?;
        if !vm.same_value(current, wanted) {
            vm.set(regexp, names::LAST_INDEX, wanted)?;
        }
        Ok(current)
    };
    let previous = swap_last_index(vm, Value::int(0))?;
    let result = regexp_exec(vm, regexp, subject)?;
    swap_last_index(vm, previous)?;
    result.map_or(Ok(Value::int(-1)), |result| vm.get(result, names::INDEX))
}

/// The fields of an iterator. The RegExp is null once it is done.
const REGEXP: usize = 0;
const SUBJECT: usize = 1;
const FLAGS: usize = 2;

/// <https://tc39.es/ecma262/#sec-regexp-prototype-%symbol.matchall%>
pub(super) fn match_all(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let regexp = require_object(vm, this, "RegExp.prototype.@@matchAll")?;
    let subject = vm.to_string(args.get(0))?;
    let species = vm.species_constructor(regexp, Intrinsic::RegExp)?;
    let (letters, flags) = get_flags(vm, regexp)?;
    let matcher = vm.construct(species, &[this, letters.into()])?;
    let index = last_index(vm, regexp)?;
    set_last_index(vm, matcher, index)?;
    let prototype = vm.intrinsic(Intrinsic::RegExpStringIteratorPrototype);
    let iterator = vm.new_object_of(Kind::RegExpStringIterator, Some(prototype));
    iterator.set_field(&vm.heap, REGEXP, matcher);
    iterator.set_field(&vm.heap, SUBJECT, subject);
    iterator.set_field(&vm.heap, FLAGS, i32::from(flags.bits()));
    Ok(iterator.into())
}

pub(crate) fn build_iterator_prototype(vm: &mut Vm) {
    vm.define_object(Intrinsic::RegExpStringIteratorPrototype, Intrinsic::IteratorPrototype)
        .method(names::NEXT, 0, next)
        .tag("RegExp String Iterator");
}

/// <https://tc39.es/ecma262/#sec-%regexpstringiteratorprototype%.next>
fn next(vm: &mut Vm, this: Value, _: Args) -> JsResult {
    let iterator = vm.require_kind(this, Kind::RegExpStringIterator, "%RegExpStringIterator%.prototype.next")?;
    let result = step(vm, iterator)?;
    step_result(vm, result.map(Value::from))
}

fn step(vm: &mut Vm, iterator: Object) -> JsResult<Option<Object>> {
    let (Some(regexp), Some(subject)) = (iterator.field(REGEXP).as_object(), iterator.field(SUBJECT).as_string())
    else {
        return Ok(None);
    };
    let flags = Flags::from_bits_retain(iterator.field(FLAGS).bits() as u8);
    let result = regexp_exec(vm, regexp, subject)?;
    match result {
        Some(result) if flags.contains(Flags::GLOBAL) => _ = step_past(vm, regexp, result, subject, flags)?,
        _ => iterator.set_field(&vm.heap, REGEXP, Value::NULL),
    }
    Ok(result)
}
