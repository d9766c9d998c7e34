//! Running a RegExp once from its `lastIndex`, and turning the match into an array.

use std::ops::Range;

use thermos_regexp::{Flags, UNSET};
use thermos_vm::{Args, Attributes, JsResult, JsString, Kind, Object, Value, Vm, names};

use super::{advance, require_object};

/// <https://tc39.es/ecma262/#sec-regexp.prototype.exec>
pub(super) fn exec(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let regexp = vm.require_kind(this, Kind::RegExp, "RegExp.prototype.exec")?;
    let subject = vm.to_string(args.get(0))?;
    Ok(builtin_exec(vm, regexp, subject)?.into())
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.test>
pub(super) fn test(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let regexp = require_object(vm, this, "RegExp.prototype.test")?;
    let subject = vm.to_string(args.get(0))?;
    if vm.untouched_regexp(this).is_some() {
        return Ok(find(vm, regexp, subject)?.into());
    }
    Ok(regexp_exec(vm, regexp, subject)?.is_some().into())
}

/// <https://tc39.es/ecma262/#sec-regexpexec>
pub(super) fn regexp_exec(vm: &mut Vm, regexp: Object, subject: JsString) -> JsResult<Option<Object>> {
    if vm.untouched_regexp(regexp.into()).is_none() {
        let exec = vm.get(regexp, names::EXEC)?;
        if exec.is_callable() {
            let result = vm.call(exec, regexp.into(), &[subject.into()])?;
            if !result.is_object() && !result.is_null() {
                return Err(vm.type_error_about(result, " is not an object or null"));
            }
            return Ok(result.as_object());
        }
        vm.require_kind(regexp.into(), Kind::RegExp, "RegExp.prototype.exec")?;
    }
    builtin_exec(vm, regexp, subject)
}

/// The guard of the fast paths that skip `exec`: reading `lastIndex` must not run user code either.
#[inline]
pub(super) fn is_quick(vm: &mut Vm, regexp: Object) -> bool {
    vm.untouched_regexp(regexp.into()).is_some() && vm.last_index_slot(regexp).value().is_number()
}

#[inline]
pub(super) fn last_index(vm: &mut Vm, regexp: Object) -> JsResult<usize> {
    let is_plain = regexp.shape() == vm.regexp_shape();
    let value = if is_plain { vm.last_index_slot(regexp).value() } else { vm.get(regexp, names::LAST_INDEX)? };
    match value.as_int() {
        Some(index) => Ok(index.max(0) as usize),
        None => Ok(vm.to_length(value)? as usize),
    }
}

#[inline]
pub(super) fn set_last_index(vm: &mut Vm, regexp: Object, index: usize) -> JsResult<()> {
    if regexp.shape() == vm.regexp_shape() {
        vm.last_index_slot(regexp).store(vm, index.into());
        return Ok(());
    }
    vm.set(regexp, names::LAST_INDEX, index)
}

/// RegExpBuiltinExec without its result, which is left as the VM's last match.
#[inline]
pub(super) fn find(vm: &mut Vm, regexp: Object, subject: JsString) -> JsResult<bool> {
    let index = last_index(vm, regexp)?;
    let (pattern, moves) =
        (vm.regexp_pattern(regexp)?, Vm::regexp_flags(regexp).intersects(Flags::GLOBAL | Flags::STICKY));
    let found = vm.find_match(pattern, subject, if moves { index } else { 0 })?;
    if moves {
        let end = if found { vm.last_groups()[1] } else { 0 };
        set_last_index(vm, regexp, end as usize)?;
    }
    Ok(found)
}

/// Shows `visit` each match of a global RegExp that [`is_quick`], as the VM's last match. It must run no user code.
#[inline]
pub(super) fn find_all(
    vm: &mut Vm,
    regexp: Object,
    subject: JsString,
    mut visit: impl FnMut(&mut Vm) -> JsResult<()>,
) -> JsResult<()> {
    set_last_index(vm, regexp, 0)?;
    let (pattern, flags, mut index) = (vm.regexp_pattern(regexp)?, Vm::regexp_flags(regexp), 0);
    while vm.find_match(pattern, subject, index)? {
        let found = whole(vm.last_groups());
        index = if found.is_empty() { advance(vm.text(subject), found.end, flags) } else { found.end };
        visit(vm)?;
    }
    Ok(())
}

/// ToString of a result's whole match. If that is empty, `lastIndex` moves on.
pub(super) fn step_past(
    vm: &mut Vm,
    regexp: Object,
    result: Object,
    subject: JsString,
    flags: Flags,
) -> JsResult<JsString> {
    let matched = vm.get_index(result, 0)?;
    let matched = vm.to_string(matched)?;
    if matched.is_empty() {
        let index = last_index(vm, regexp)?;
        let next = advance(vm.text(subject), index, flags);
        set_last_index(vm, regexp, next)?;
    }
    Ok(matched)
}

/// Where the whole match lies.
#[inline]
pub(super) fn whole(groups: &[u32]) -> Range<usize> {
    groups[0] as usize..groups[1] as usize
}

/// Where a group lies, if it is set.
#[inline]
pub(super) fn group_range(groups: &[u32], group: usize) -> Option<Range<usize>> {
    let pair = groups.get(group * 2..group * 2 + 2)?;
    (pair[0] != UNSET).then(|| whole(pair))
}

#[inline]
pub(super) fn group_value(vm: &mut Vm, subject: JsString, range: Option<Range<usize>>) -> Value {
    range.map_or(Value::UNDEFINED, |range| vm.substring(subject, range).into())
}

/// The `groups` object, given a value for each group. Of the groups that share a name, at most one is set.
pub(super) fn named_groups(vm: &mut Vm, names: Option<&[(JsString, usize)]>, values: &[Value]) -> Value {
    let Some(names) = names else { return Value::UNDEFINED };
    let object = vm.new_object_of(Kind::Object, None);
    for &(name, group) in names {
        let key = vm.string_key(name);
        if !values[group].is_undefined() || vm.own_slot(object, key).is_none() {
            vm.put(object, key, values[group], Attributes::DATA);
        }
    }
    object.into()
}

/// An array of what `make` gives for each group of the last match, and the `groups` object for it.
#[inline]
fn group_array(vm: &mut Vm, pattern: u32, make: impl Fn(&mut Vm, Option<Range<usize>>) -> Value) -> (Object, Value) {
    let array = vm.new_array_of(vm.last_groups().len() / 2, |vm, group| make(vm, group_range(vm.last_groups(), group)));
    let Some(names) = vm.group_names(pattern) else { return (array, Value::UNDEFINED) };
    (array, named_groups(vm, Some(&names), vm.live_elements(array)))
}

/// <https://tc39.es/ecma262/#sec-regexpbuiltinexec>
#[inline]
fn builtin_exec(vm: &mut Vm, regexp: Object, subject: JsString) -> JsResult<Option<Object>> {
    if !find(vm, regexp, subject)? {
        return Ok(None);
    }
    let (pattern, index) = (vm.regexp_pattern(regexp)?, vm.last_groups()[0]);
    let (result, groups) = group_array(vm, pattern, |vm, range| group_value(vm, subject, range));
    vm.make_match_result(result, [index.into(), subject.into(), groups]);
    if Vm::regexp_flags(regexp).contains(Flags::HAS_INDICES) {
        let (indices, groups) = group_array(vm, pattern, |vm, range| {
            range.map_or(Value::UNDEFINED, |range| vm.new_array(&[range.start.into(), range.end.into()]).into())
        });
        vm.put(indices, names::GROUPS, groups, Attributes::DATA);
        vm.put(result, names::INDICES, indices, Attributes::DATA);
    }
    Ok(Some(result))
}
