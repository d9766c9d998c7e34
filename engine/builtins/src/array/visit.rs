//! The methods that call a function for each element. Typed arrays share those that are generic.

use std::ops::Range;

use super::Generic;
use super::access::{create_element, in_order, next_present, species_create};
use crate::support::*;

/// How a prototype's methods treat their receiver.
pub trait ArrayLike {
    /// Whether an index is looked for before it is read.
    const MAY_HAVE_HOLES: bool;

    /// Checks the receiver, and gives its length.
    fn open(vm: &mut Vm, this: Value, args: Args) -> JsResult<(Object, u64)>;

    #[inline(always)]
    fn next<const BACKWARDS: bool>(
        vm: &mut Vm,
        object: Object,
        rest: &mut Range<u64>,
    ) -> JsResult<Option<(u64, Value)>> {
        if Self::MAY_HAVE_HOLES {
            return next_present::<BACKWARDS>(vm, object, rest);
        }
        let index = if BACKWARDS { rest.next_back() } else { rest.next() };
        index.map(|index| Ok((index, vm.get_index(object, index)?))).transpose()
    }
}

/// A receiver and the function to show its elements to.
pub struct Visit {
    pub object: Object,
    pub length: u64,
    function: Closure,
    this: Value,
}

impl Visit {
    #[inline(always)]
    pub fn open<A: ArrayLike>(vm: &mut Vm, this: Value, args: Args) -> JsResult<Visit> {
        let (object, length) = A::open(vm, this, args)?;
        Ok(Visit { object, length, function: callback(vm, args.get(0))?, this: args.get(1) })
    }

    #[inline(always)]
    pub fn call(&self, vm: &mut Vm, index: u64, value: Value) -> JsResult {
        vm.call_in_loop(self.function, self.this, &[value, index.into(), self.object.into()])
    }

    /// Gives `take` each index, its element and the function's result, for as long as it returns true.
    #[inline(always)]
    pub fn run<A: ArrayLike>(
        &self,
        vm: &mut Vm,
        mut take: impl FnMut(&mut Vm, u64, Value, Value) -> JsResult<bool>,
    ) -> JsResult<bool> {
        let mut rest = 0..self.length;
        while let Some((index, value)) = A::next::<false>(vm, self.object, &mut rest)? {
            let result = self.call(vm, index, value)?;
            if !take(vm, index, value, result)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

pub fn for_each<A: ArrayLike>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    Visit::open::<A>(vm, this, args)?.run::<A>(vm, |_, _, _, _| Ok(true)).map(|_| Value::UNDEFINED)
}

/// `some` looks for a true result, and `every` for a false one.
pub fn any<A: ArrayLike, const SOUGHT: bool>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let ended = Visit::open::<A>(vm, this, args)?.run::<A>(vm, |_, _, _, result| Ok(result.is_truthy() != SOUGHT))?;
    Ok((ended != SOUGHT).into())
}

pub fn map(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let visit = Visit::open::<Generic>(vm, this, args)?;
    let mapped = species_create(vm, visit.object, visit.length)?;
    visit.run::<Generic>(vm, |vm, index, _, result| create_element(vm, mapped, index, result).map(|()| true))?;
    Ok(mapped.into())
}

pub fn filter(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let visit = Visit::open::<Generic>(vm, this, args)?;
    let (kept, mut count) = (species_create(vm, visit.object, 0)?, 0);
    visit.run::<Generic>(vm, |vm, _, value, result| {
        if result.is_truthy() {
            create_element(vm, kept, count, value)?;
            count += 1;
        }
        Ok(true)
    })?;
    Ok(kept.into())
}

pub fn find<A: ArrayLike, const LAST: bool, const INDEX: bool>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let visit = Visit::open::<A>(vm, this, args)?;
    for index in in_order(0..visit.length, LAST) {
        let value = vm.get_index(visit.object, index)?;
        if visit.call(vm, index, value)?.is_truthy() {
            return Ok(if INDEX { index.into() } else { value });
        }
    }
    Ok(if INDEX { Value::int(-1) } else { Value::UNDEFINED })
}

pub fn reduce<A: ArrayLike, const RIGHT: bool>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let Visit { object, length, function, this: mut total } = Visit::open::<A>(vm, this, args)?;
    let mut rest = 0..length;
    if args.len() < 2 {
        let first = A::next::<RIGHT>(vm, object, &mut rest)?;
        (_, total) = first.ok_or_else(|| vm.type_error("Reduce of empty array with no initial value"))?;
    }
    while let Some((index, value)) = A::next::<RIGHT>(vm, object, &mut rest)? {
        total = vm.call_in_loop(function, Value::UNDEFINED, &[total, value, index.into(), object.into()])?;
    }
    Ok(total)
}
