//! `Symbol.replace`.

use smallvec::SmallVec;
use thermos_regexp::Flags;
use thermos_vm::{JsResult, JsString, List, Object, Value, Vm, names};

use super::exec::{
    find, find_all, group_range, group_value, is_quick, named_groups, regexp_exec, set_last_index, step_past, whole,
};
use super::{get_flags, require_object};
use crate::string::{Replacement, Splicer};

/// <https://tc39.es/ecma262/#sec-regexp.prototype-%symbol.replace%>
pub(crate) fn regexp_replace(vm: &mut Vm, this: Value, subject: Value, replacement: Value) -> JsResult {
    let regexp = require_object(vm, this, "RegExp.prototype.@@replace")?;
    let subject = vm.to_string(subject)?;
    let replacement = Replacement::new(vm, replacement)?;
    if is_quick(vm, regexp) {
        return replace_quickly(vm, regexp, subject, replacement);
    }
    let (_, flags) = get_flags(vm, regexp)?;
    if flags.contains(Flags::GLOBAL) {
        set_last_index(vm, regexp, 0)?;
    }
    let mut results = List::default();
    while let Some(result) = regexp_exec(vm, regexp, subject)? {
        results.push(vm, result);
        if !flags.contains(Flags::GLOBAL) {
            break;
        }
        step_past(vm, regexp, result, subject, flags)?;
    }
    let (mut splicer, mut values) = (Splicer::new(subject), List::default());
    for result in results.iter().filter_map(|result| result.as_object()) {
        let count = vm.length_of(result)?;
        let matched = vm.get_index(result, 0)?;
        let matched = vm.to_string(matched)?;
        let position = vm.get(result, names::INDEX)?;
        let position = (vm.to_integer(position)? as usize).min(subject.len());
        values.truncate(0);
        values.push(vm, matched);
        for group in 1..count {
            let value = vm.get_index(result, group)?;
            let value = if value.is_undefined() { value } else { vm.to_string(value)?.into() };
            values.push(vm, value);
        }
        let named = vm.get(result, names::GROUPS)?;
        splicer.replace(vm, position..position + matched.len(), replacement, &mut values, named)?;
    }
    splicer.finish(vm)
}

/// Makes no result arrays, and no strings for groups unless the replacement can see them.
fn replace_quickly(vm: &mut Vm, regexp: Object, subject: JsString, replacement: Replacement) -> JsResult {
    let mut splicer = Splicer::new(subject);
    // Every match is found before any user code runs.
    let mut found = SmallVec::<[u32; 64]>::new();
    let mut visit = |vm: &mut Vm| {
        match replacement {
            Replacement::Plain(string) => {
                let range = whole(vm.last_groups());
                splicer.replace_plainly(vm, range, string);
            }
            _ => found.extend_from_slice(vm.last_groups()),
        }
        Ok(())
    };
    if Vm::regexp_flags(regexp).contains(Flags::GLOBAL) {
        find_all(vm, regexp, subject, visit)?;
    } else if find(vm, regexp, subject)? {
        visit(vm)?;
    }
    if !found.is_empty() {
        let (pattern, width) = (vm.regexp_pattern(regexp)?, vm.last_groups().len());
        let (names, mut values) = (vm.group_names(pattern), List::default());
        for groups in found.chunks_exact(width) {
            if let (Replacement::Template(template), None) = (replacement, &names) {
                let text = vm.text(subject);
                let group = |_: &mut Vm, group: usize| Some(text.slice(group_range(groups, group)?));
                splicer.substitute(vm, whole(groups), template, width / 2, group, None)?;
                continue;
            }
            values.truncate(0);
            for group in 0..width / 2 {
                let value = group_value(vm, subject, group_range(groups, group));
                values.push(vm, value);
            }
            let named = named_groups(vm, names.as_deref(), &values);
            splicer.replace(vm, whole(groups), replacement, &mut values, named)?;
        }
    }
    splicer.finish(vm)
}
