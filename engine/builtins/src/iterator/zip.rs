//! `Iterator.zip` and `Iterator.zipKeyed`.
//!
//! <https://tc39.es/proposal-joint-iteration/>

use thermos_vm::{IteratorRecord, Storage};

use super::helper::{Helper, Transform};
use super::{open_object, skip};
use crate::support::*;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Shortest,
    Longest,
    Strict,
}

/// A source is a record of an iterator, which is undefined once it is done, its `next`, its padding and its key.
const ITERATOR: usize = 0;
const PADDING: usize = 2;
const KEY: usize = 3;

fn sources(list: &[Value]) -> impl DoubleEndedIterator<Item = Storage> {
    list.iter().filter_map(|&source| Storage::from_value(source))
}

fn record_of(source: Storage) -> Option<IteratorRecord> {
    Some(IteratorRecord::new(source.get(ITERATOR).as_object()?, source.get(ITERATOR + 1)))
}

/// <https://tc39.es/proposal-joint-iteration/#sec-closeall>
fn close_all(vm: &mut Vm, list: &[Value], outcome: JsResult<()>) -> JsResult<()> {
    let mut outcome = outcome;
    for record in sources(list).rev().filter_map(record_of) {
        outcome = match outcome {
            Ok(()) => vm.iterator_close(record),
            Err(pending) => Err(vm.iterator_abort(record, pending)),
        };
    }
    outcome
}

fn or_close_all<T>(vm: &mut Vm, list: &[Value], outcome: JsResult<T>) -> JsResult<T> {
    outcome.map_err(|pending| close_all(vm, list, Err(pending)).expect_err("an exception stays pending"))
}

pub fn zip<const KEYED: bool>(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let iterables =
        args.get(0).as_object().ok_or_else(|| type_error_in(vm, "Iterator.{} called on non-object", args))?;
    let options = options_object(vm, args.get(1))?;
    let mode = choice(
        vm,
        options,
        "mode",
        &[("shortest", Mode::Shortest), ("longest", Mode::Longest), ("strict", Mode::Strict)],
    )?;
    let padding = if mode == Mode::Longest { get_by_name(vm, options, "padding")? } else { Value::UNDEFINED };
    if !padding.is_undefined() && !padding.is_object() {
        return Err(vm.type_error("The padding must be an object"));
    }
    // The mode and whether it is keyed come first; `sources` passes over them.
    let mut list = List::from_slice(vm, &[(mode as i32).into(), KEYED.into()]);
    if KEYED {
        let opened = crate::object::enumerate::for_each_enumerable(vm, iterables, true, |vm, key, value| {
            let key = vm.key_value(key);
            if value.is_undefined() { Ok(()) } else { add_source(vm, &mut list, value, key) }
        });
        or_close_all(vm, &list, opened)?;
    } else {
        open_each(vm, &mut list, iterables)?;
    }
    if let Some(padding) = padding.as_object() {
        let padded = if KEYED { pad_by_key(vm, &list, padding) } else { pad_in_order(vm, &list, padding) };
        or_close_all(vm, &list, padded)?;
    }
    let state = vm.storage_from(&list);
    Ok(Helper::new(vm, Transform::Zip, state.into())?.0.into())
}

fn add_source(vm: &mut Vm, list: &mut List, iterable: Value, key: Value) -> JsResult<()> {
    let record = open_object(vm, iterable)?;
    let source = vm.storage_from(&[record.iterator, record.next, Value::UNDEFINED, key]);
    list.push(vm, source);
    Ok(())
}

fn open_each(vm: &mut Vm, list: &mut List, iterables: Object) -> JsResult<()> {
    let mut input = vm.iterator_open(iterables.into())?;
    loop {
        let step = vm.iterator_step(&mut input);
        let Some(iterable) = or_close_all(vm, list, step)? else { return Ok(()) };
        let added = add_source(vm, list, iterable, Value::UNDEFINED);
        or_close_all(vm, list, added).map_err(|pending| vm.iterator_abort(input, pending))?;
    }
}

fn pad_by_key(vm: &mut Vm, list: &[Value], padding: Object) -> JsResult<()> {
    sources(list).try_for_each(|source| {
        let key = vm.to_key(source.get(KEY))?;
        vm.get(padding, key).map(|value| source.set(&vm.heap, PADDING, value))
    })
}

fn pad_in_order(vm: &mut Vm, list: &[Value], padding: Object) -> JsResult<()> {
    let mut record = vm.iterator_open(padding.into())?;
    for source in sources(list) {
        let Some(value) = vm.iterator_step(&mut record)? else { return Ok(()) };
        source.set(&vm.heap, PADDING, value);
    }
    vm.iterator_close(record)
}

pub fn close(vm: &mut Vm, state: Storage) -> JsResult<()> {
    close_all(vm, state.values(), Ok(()))
}

/// Advances one source. One that ends or throws is not closed afterwards.
fn advance<T>(
    vm: &mut Vm,
    list: &[Value],
    source: Storage,
    step: impl FnOnce(&mut Vm, &mut IteratorRecord) -> JsResult<Option<T>>,
) -> JsResult<Option<T>> {
    let outcome = record_of(source).map_or(Ok(None), |mut record| step(vm, &mut record));
    if !matches!(outcome, Ok(Some(_))) {
        source.set(&vm.heap, ITERATOR, Value::UNDEFINED);
    }
    or_close_all(vm, list, outcome)
}

pub fn step(vm: &mut Vm, state: Storage) -> JsResult<Option<Value>> {
    let (&[mode, is_keyed], list) = state.values().split_first_chunk().expect("the state starts with both");
    let mode = [Mode::Shortest, Mode::Longest, Mode::Strict][mode.bits() as u32 as usize];
    let (mut row, mut has_value) = (List::with_capacity(vm, list.len()), false);
    for source in sources(list) {
        let value = advance(vm, list, source, Vm::iterator_step)?;
        match mode {
            Mode::Shortest if value.is_none() => return close_all(vm, list, Ok(())).map(|()| None),
            Mode::Strict if value.is_none() => return require_all_done(vm, list, has_value).map(|()| None),
            _ => row.push(vm, value.unwrap_or(source.get(PADDING))),
        }
        has_value |= value.is_some();
    }
    if !has_value || !is_keyed.is_truthy() {
        return Ok(has_value.then(|| vm.new_array(&row).into()));
    }
    let result = vm.new_object_of(Kind::Object, None);
    for (source, &value) in sources(list).zip(row.iter()) {
        let key = vm.to_key(source.get(KEY))?;
        vm.create_data_property(result, key, value)?;
    }
    Ok(Some(result.into()))
}

fn require_all_done(vm: &mut Vm, list: &[Value], has_value: bool) -> JsResult<()> {
    for source in sources(list) {
        if has_value || advance(vm, list, source, |vm, record| skip(vm, *record))?.is_some() {
            let pending = vm.type_error("The iterators have different lengths");
            return close_all(vm, list, Err(pending));
        }
    }
    Ok(())
}
