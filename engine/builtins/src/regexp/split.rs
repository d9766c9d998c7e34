//! `Symbol.split`.

use thermos_regexp::Flags;
use thermos_vm::{Intrinsic, JsResult, JsString, Object, Value, Vm, names};

use super::exec::{group_range, group_value, is_quick, last_index, regexp_exec, set_last_index, whole};
use super::{advance, get_flags, require_object};
use crate::string::Pieces;

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.split%>
pub(crate) fn regexp_split(vm: &mut Vm, this: Value, subject: Value, limit: Value) -> JsResult {
    let regexp = require_object(vm, this, "RegExp.prototype.@@split")?;
    let subject = vm.to_string(subject)?;
    if is_quick(vm, regexp) && !limit.is_object() && !Vm::regexp_flags(regexp).contains(Flags::STICKY) {
        let mut pieces = Pieces::new(vm, limit)?;
        split_quickly(vm, regexp, subject, &mut pieces)?;
        return Ok(pieces.into());
    }
    let species = vm.species_constructor(regexp, Intrinsic::RegExp)?;
    let (mut letters, flags) = get_flags(vm, regexp)?;
    if !flags.contains(Flags::STICKY) {
        letters = vm.concat(letters, vm.atoms.string(names::character(b'y')))?;
    }
    let splitter = vm.construct(species, &[this, letters.into()])?;
    let mut pieces = Pieces::new(vm, limit)?;
    if pieces.is_full() || subject.is_empty() && regexp_exec(vm, splitter, subject)?.is_some() {
        return Ok(pieces.into());
    }
    let (mut from, mut at) = (0, 0);
    while at < subject.len() && !pieces.is_full() {
        set_last_index(vm, splitter, at)?;
        let result = regexp_exec(vm, splitter, subject)?;
        let end = if result.is_some() { last_index(vm, splitter)?.min(subject.len()) } else { from };
        let Some(result) = result.filter(|_| end != from) else {
            at = advance(vm.text(subject), at, flags);
            continue;
        };
        pieces.push_part(vm, subject, from..at);
        (from, at) = (end, end);
        let count = if pieces.is_full() { 0 } else { vm.length_of(result)? };
        for group in 1..count {
            let value = vm.get_index(result, group)?;
            pieces.push(vm, value);
            if pieces.is_full() {
                break;
            }
        }
    }
    pieces.push_part(vm, subject, from..subject.len());
    Ok(pieces.into())
}

/// Searches with the RegExp itself, where the specification tries a sticky copy at each position.
fn split_quickly(vm: &mut Vm, regexp: Object, subject: JsString, pieces: &mut Pieces) -> JsResult<()> {
    let (pattern, flags) = (vm.regexp_pattern(regexp)?, Vm::regexp_flags(regexp));
    if pieces.is_full() || subject.is_empty() && vm.find_match(pattern, subject, 0)? {
        return Ok(());
    }
    let (mut from, mut at) = (0, 0);
    while at < subject.len() && !pieces.is_full() && vm.find_match(pattern, subject, at)? {
        let found = whole(vm.last_groups());
        if found.start == subject.len() {
            break;
        }
        if found.end == from {
            at = advance(vm.text(subject), at, flags);
            continue;
        }
        pieces.push_part(vm, subject, from..found.start);
        (from, at) = (found.end, found.end);
        for group in 1..vm.last_groups().len() / 2 {
            let range = group_range(vm.last_groups(), group);
            let value = group_value(vm, subject, range);
            pieces.push(vm, value);
        }
    }
    pieces.push_part(vm, subject, from..subject.len());
    Ok(())
}
