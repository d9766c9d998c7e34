//! `chunks` and `windows`.
//!
//! <https://tc39.es/proposal-iterator-chunking/>

use thermos_vm::{IteratorRecord, Storage};

use super::helper::{Helper, OUTER, Transform};
use super::open_checked;
use crate::support::*;

/// The state is the size, whether a short group may be the last, and the last window or undefined.
const LAST_WINDOW: usize = 2;

pub fn open<const SLIDES: bool>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (record, state) = open_checked(vm, this, args, |vm, size| {
        match size.as_number().filter(|&size| crate::number::is_integer(size)) {
            None => return Err(type_error_with(vm, "{} is not an integer", size)),
            Some(1.0..=4_294_967_295.0) => {}
            Some(_) => return Err(range_error_with(vm, "{} is not a valid size", size)),
        }
        let may_be_short = !SLIDES || choose(vm, args.get(1), &[("only-full", false), ("allow-partial", true)])?;
        let window = if SLIDES { vm.new_array(&[]).into() } else { Value::UNDEFINED };
        Ok(vm.storage_from(&[size, may_be_short.into(), window]))
    })?;
    let helper = Helper::new(vm, Transform::Group, state.into())?;
    helper.set_record(vm, OUTER, Some(record));
    Ok(helper.0.into())
}

pub fn step(vm: &mut Vm, helper: Helper, state: Storage, mut source: IteratorRecord) -> JsResult<Option<Value>> {
    let (size, window) =
        (state.get(0).as_number().expect("it was checked") as usize, state.get(LAST_WINDOW).as_object());
    let group = window.unwrap_or_else(|| vm.new_array(&[]));
    let is_sliding = !vm.dense_elements(group).is_empty();
    vm.splice_array(group, 0, is_sliding.into(), &[]);
    while vm.dense_elements(group).len() < size {
        let Some(value) = vm.iterator_step(&mut source)? else {
            helper.set_record(vm, OUTER, None);
            let is_wanted = state.get(1).is_truthy() && !is_sliding && !vm.dense_elements(group).is_empty();
            return Ok(is_wanted.then_some(group.into()));
        };
        vm.push_element(group, value);
    }
    Ok(Some(if window.is_some() { vm.new_array(vm.live_elements(group)) } else { group }.into()))
}
