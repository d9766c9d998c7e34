//! `Promise.all`, `allSettled`, `any` and `race`.

use thermos_vm::{Args, Attributes, Capability, Intrinsic, JsResult, NativeFn, Object, Storage, Value, Vm, names};

#[derive(Clone, Copy, PartialEq)]
pub enum Combinator {
    All,
    AllSettled,
    Any,
    Race,
}

/// The slots of what a call shares with the functions that it makes.
const RESULTS: usize = 0;
const REMAINING: usize = 1;
const RESOLVE: usize = 2;
const REJECT: usize = 3;

/// The slots of an element's record. `SHARED` is cleared by the first call of either of its functions.
const SHARED: usize = 0;
const INDEX: usize = 1;

pub fn combine(vm: &mut Vm, constructor: Value, iterable: Value, combinator: Combinator) -> JsResult {
    let capability = vm.new_capability_record(constructor)?;
    let results = vm.new_array(&[]);
    let shared = vm.storage_from(&[results.into(), Value::int(1), capability.get(1), capability.get(2)]);
    if let Err(throw) = subscribe(vm, constructor, iterable, combinator, shared) {
        vm.complete_capability(Capability::Functions(capability), Err(throw))?;
    }
    Ok(capability.get(0))
}

fn results_of(shared: Storage) -> Object {
    shared.get(RESULTS).as_object().expect("`combine` made the array")
}

/// Changes the count of unsettled elements, and says whether none is left.
fn count(vm: &Vm, shared: Storage, change: i32) -> bool {
    let remaining = shared.get(REMAINING).as_int().unwrap_or(0) + change;
    shared.set(&vm.heap, REMAINING, remaining);
    remaining == 0
}

fn subscribe(
    vm: &mut Vm,
    constructor: Value,
    iterable: Value,
    combinator: Combinator,
    shared: Storage,
) -> JsResult<()> {
    let promise_resolve = vm.get_value(constructor, names::RESOLVE)?;
    if !promise_resolve.is_callable() {
        return Err(vm.type_error("Promise resolve or reject function is not callable"));
    }
    let (mut index, is_built_in) = (0u32, vm.is_intrinsic(constructor, Intrinsic::Promise));
    vm.iterate(iterable, |vm, value| {
        vm.push_element(results_of(shared), Value::UNDEFINED);
        // The built-in `resolve` returns such a promise as it is, and no code can see the one that its `then` makes.
        let plain = vm.plain_promise(value).filter(|_| is_built_in);
        let promise = if plain.is_some() { value } else { vm.call(promise_resolve, constructor, &[value])? };
        let element = vm.storage_from(&[shared.into(), index.into()]);
        let mut function = |function: NativeFn| vm.new_callback(function, element);
        let handlers = match combinator {
            Combinator::All => [function(|vm, _, args| settle(vm, args, None, RESOLVE)), shared.get(REJECT)],
            Combinator::AllSettled => [
                function(|vm, _, args| settle(vm, args, Some(["fulfilled", "value"]), RESOLVE)),
                function(|vm, _, args| settle(vm, args, Some(["rejected", "reason"]), RESOLVE)),
            ],
            Combinator::Any => [shared.get(RESOLVE), function(|vm, _, args| settle(vm, args, None, REJECT))],
            Combinator::Race => [shared.get(RESOLVE), shared.get(REJECT)],
        };
        count(vm, shared, 1);
        index += 1;
        match plain {
            Some(promise) => vm.then(promise, handlers[0], handlers[1], None),
            None => _ = vm.invoke(promise, names::THEN, &handlers)?,
        }
        Ok(())
    })?;
    match combinator {
        _ if !count(vm, shared, -1) => Ok(()),
        Combinator::All | Combinator::AllSettled => {
            vm.call(shared.get(RESOLVE), Value::UNDEFINED, &[shared.get(RESULTS)]).map(drop)
        }
        Combinator::Any => {
            let error = all_rejected(vm, shared);
            Err(vm.throw(error))
        }
        Combinator::Race => Ok(()),
    }
}

fn all_rejected(vm: &mut Vm, shared: Storage) -> Value {
    let error = vm.new_error(Intrinsic::AggregateErrorPrototype, "All promises were rejected");
    vm.on(error).property("errors", shared.get(RESULTS), Attributes::METHOD);
    error.into()
}

/// Stores an element's outcome, as an object if there is a status and a field name for it. The last one calls the
/// function in the slot `finish`.
fn settle(vm: &mut Vm, args: Args, described: Option<[&str; 2]>, finish: usize) -> JsResult {
    let Some(shared) = Storage::from_value(args.record().get(SHARED)) else { return Ok(Value::UNDEFINED) };
    args.record().set(&vm.heap, SHARED, Value::UNDEFINED);
    let mut outcome = args.get(0);
    if let Some([status, field]) = described {
        let (fields, status) = ([vm.name("status"), vm.name(field)], vm.name(status));
        let shape = vm.literal_shape(&fields);
        outcome = vm.new_literal(shape, &[vm.atoms.string(status).into(), outcome]).into();
    }
    vm.set_dense_element(results_of(shared), args.record().get(INDEX).as_int().unwrap_or(0) as usize, outcome);
    if !count(vm, shared, -1) {
        return Ok(Value::UNDEFINED);
    }
    let result = if finish == REJECT { all_rejected(vm, shared) } else { shared.get(RESULTS) };
    vm.call(shared.get(finish), Value::UNDEFINED, &[result])
}
