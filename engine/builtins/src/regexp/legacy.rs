//! `RegExp.$1` and its kin, which describe the latest match.
//!
//! <https://github.com/tc39/proposal-regexp-legacy-features>

use std::ops::Range;

use thermos_vm::{Args, Builder, Intrinsic, JsResult, NativeFn, Value, Vm};

use super::exec::group_range;

pub(super) fn install(constructor: &mut Builder) {
    constructor.accessor("input", input, Some(set_input)).accessor("$_", input, Some(set_input));
    let getters: [NativeFn; 4] = [
        group::<0>,
        |vm, this, _| {
            part(vm, this, |groups, _| group_range(groups, groups.len() / 2 - 1).filter(|_| groups.len() > 2))
        },
        |vm, this, _| part(vm, this, |groups, _| Some(0..groups[0] as usize)),
        |vm, this, _| part(vm, this, |groups, length| Some(groups[1] as usize..length)),
    ];
    for (index, name) in "lastMatch $& lastParen $+ leftContext $` rightContext $'".split(' ').enumerate() {
        constructor.accessor(name, getters[index / 2], None);
    }
    let getters: [NativeFn; 9] =
        [group::<1>, group::<2>, group::<3>, group::<4>, group::<5>, group::<6>, group::<7>, group::<8>, group::<9>];
    for (name, getter) in "$1 $2 $3 $4 $5 $6 $7 $8 $9".split(' ').zip(getters) {
        constructor.accessor(name, getter, None);
    }
}

fn check_receiver(vm: &mut Vm, this: Value) -> JsResult<()> {
    if vm.is_intrinsic(this, Intrinsic::RegExp) { Ok(()) } else { Err(vm.type_error_about(this, " is not RegExp")) }
}

fn input(vm: &mut Vm, this: Value, _: Args) -> JsResult {
    check_receiver(vm, this)?;
    let last = vm.last_match();
    Ok(last.input.or(last.subject).unwrap_or(vm.empty_string()).into())
}

fn set_input(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    check_receiver(vm, this)?;
    vm.last_match().input = Some(vm.to_string(args.get(0))?);
    Ok(Value::UNDEFINED)
}

fn group<const GROUP: usize>(vm: &mut Vm, this: Value, _: Args) -> JsResult {
    part(vm, this, |groups, _| group_range(groups, GROUP))
}

/// The part of the last subject that `select` picks, given the groups and its length.
fn part(vm: &mut Vm, this: Value, select: fn(&[u32], usize) -> Option<Range<usize>>) -> JsResult {
    check_receiver(vm, this)?;
    Ok(match vm.last_match().subject.and_then(|subject| Some((subject, select(vm.last_groups(), subject.len())?))) {
        Some((subject, range)) => vm.substring(subject, range).into(),
        None => vm.empty_string().into(),
    })
}
