//! `Set`.

use thermos_vm::IteratorRecord;

use super::*;

const SET: u8 = Kind::Set as u8;

pub fn build(vm: &mut Vm) {
    let (class, prototype) = vm.define_class(Intrinsic::Set, None, "Set", 0, |vm, _, args| {
        construct(vm, args, Kind::Set, Intrinsic::SetPrototype)
    });
    vm.on(class).species();
    vm.on(prototype)
        .known_method(names::HAS, 1, has::<SET>, Known::SetHas)
        .known_method(names::ADD, 1, add, Known::SetAdd)
        .method("delete", 1, delete::<SET>)
        .method("difference", 1, difference)
        .method("clear", 0, clear::<SET>)
        .method("entries", 0, |vm, this, args| iterate::<SET>(vm, this, args, Part::Entries))
        .method("forEach", 1, for_each::<SET>)
        .method("intersection", 1, intersection)
        .method("isSubsetOf", 1, |vm, this, args| {
            let (set, other) = operands(vm, this, args)?;
            Ok((count(set) as f64 <= other.size && other.answers_for_all(vm, set, true)?).into())
        })
        .method("isSupersetOf", 1, |vm, this, args| {
            let (set, other) = operands(vm, this, args)?;
            Ok((count(set) as f64 >= other.size && other.all_are_in(vm, set, true)?).into())
        })
        .method("isDisjointFrom", 1, |vm, this, args| {
            let (set, other) = operands(vm, this, args)?;
            let is_smaller = count(set) as f64 <= other.size;
            if is_smaller { other.answers_for_all(vm, set, false) } else { other.all_are_in(vm, set, false) }
                .map(Value::from)
        })
        .known_getter(names::SIZE, size::<SET>, Known::SetSize)
        .method("symmetricDifference", 1, symmetric_difference)
        .method("union", 1, union)
        .method(names::VALUES, 0, |vm, this, args| iterate::<SET>(vm, this, args, Part::Values))
        .alias(names::KEYS, names::VALUES)
        .tag("Set")
        .alias(names::ITERATOR, names::VALUES);
}

pub fn build_iterator(vm: &mut Vm) {
    let next: thermos_vm::NativeFn = |vm, this, _| next(vm, this, Kind::SetIterator, "Set Iterator.prototype.next");
    vm.register_stepper(Known::SetIteratorNext, Kind::SetIterator, step);
    vm.define_object(Intrinsic::SetIteratorPrototype, Intrinsic::IteratorPrototype)
        .known_method(names::NEXT, 0, next, Known::SetIteratorNext)
        .tag("Set Iterator");
}

fn add(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let set = this_collection::<SET>(vm, this, args)?;
    vm.collection_set(set, args.get(0), args.get(0)).map(|()| this)
}

/// <https://tc39.es/ecma262/#sec-set-records>
struct SetLike {
    object: Value,
    size: f64,
    has: Closure,
    keys: Closure,
}

fn operands(vm: &mut Vm, this: Value, args: Args) -> JsResult<(Object, SetLike)> {
    let (set, object) = (this_collection::<SET>(vm, this, args)?, args.get(0));
    let other =
        object.as_object().ok_or_else(|| type_error_in(vm, "Set.prototype.{} argument must be an object", args))?;
    let size = vm.get(other, names::SIZE)?;
    let size = match vm.to_number(size)?.trunc() {
        size if size.is_nan() => return Err(vm.type_error("The .size property must not be NaN")),
        size if size < 0.0 => return Err(range_error_with(vm, "'{}' is an invalid size", size)),
        size => size,
    };
    let mut method = |name: Atom| vm.get(other, name).and_then(|method| callback(vm, method));
    Ok((set, SetLike { object, size, has: method(names::HAS)?, keys: method(names::KEYS)? }))
}

impl SetLike {
    fn has(&self, vm: &mut Vm, key: Value) -> JsResult<bool> {
        Ok(vm.call(self.has, self.object, &[key])?.is_truthy())
    }

    fn keys(&self, vm: &mut Vm) -> JsResult<IteratorRecord> {
        vm.iterator_from_method(self.object, self.keys.into())
    }

    /// Whether `has` gives `expected` for each key of `set`.
    fn answers_for_all(&self, vm: &mut Vm, set: Object, expected: bool) -> JsResult<bool> {
        for (key, _) in Cursor::new(set) {
            if self.has(vm, key)? != expected {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether each key is in `set`, or each is not.
    fn all_are_in(&self, vm: &mut Vm, set: Object, expected: bool) -> JsResult<bool> {
        let mut keys = self.keys(vm)?;
        while let Some(key) = vm.iterator_step(&mut keys)? {
            if vm.collection_find(set, key).is_some() != expected {
                return vm.iterator_close(keys).map(|()| false);
            }
        }
        Ok(true)
    }
}

fn copy_of(vm: &mut Vm, set: Object) -> Object {
    let copy = new_collection(vm, Kind::Set, Intrinsic::SetPrototype);
    copy_entries(vm, set, copy);
    copy
}

fn union(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (set, other) = operands(vm, this, args)?;
    let (mut keys, result) = (other.keys(vm)?, copy_of(vm, set));
    while let Some(key) = vm.iterator_step(&mut keys)? {
        vm.collection_set(result, key, key)?;
    }
    Ok(result.into())
}

fn intersection(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let ((set, other), result) = (operands(vm, this, args)?, new_collection(vm, Kind::Set, Intrinsic::SetPrototype));
    if count(set) as f64 <= other.size {
        for (key, _) in Cursor::new(set) {
            if other.has(vm, key)? {
                vm.collection_set(result, key, key)?;
            }
        }
    } else {
        let mut keys = other.keys(vm)?;
        while let Some(key) = vm.iterator_step(&mut keys)? {
            if vm.collection_find(set, key).is_some() {
                vm.collection_set(result, key, key)?;
            }
        }
    }
    Ok(result.into())
}

fn difference(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (set, other) = operands(vm, this, args)?;
    let result = copy_of(vm, set);
    if count(set) as f64 <= other.size {
        for (key, _) in Cursor::new(result) {
            if other.has(vm, key)? {
                remove(vm, result, key);
            }
        }
    } else {
        let mut keys = other.keys(vm)?;
        while let Some(key) = vm.iterator_step(&mut keys)? {
            remove(vm, result, key);
        }
    }
    Ok(result.into())
}

fn symmetric_difference(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (set, other) = operands(vm, this, args)?;
    let (mut keys, result) = (other.keys(vm)?, copy_of(vm, set));
    while let Some(key) = vm.iterator_step(&mut keys)? {
        match vm.collection_find(set, key) {
            Some(_) => _ = remove(vm, result, key),
            None => vm.collection_set(result, key, key)?,
        }
    }
    Ok(result.into())
}
