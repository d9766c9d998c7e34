//! Arguments objects whose elements are tied to the function's parameters.
//!
//! <https://tc39.es/ecma262/#sec-arguments-exotic-objects>

use thermos_heap::{Kind, Object, Storage, Value};

use crate::interpreter::FIRST_SLOT;
use crate::{Atom, Attributes, Descriptor, Exotic, JsResult, Key, Property, Vm, names};

/// The fields: the function's scope, and for each parameter whether it is still tied.
const SCOPE: usize = 0;
const TIED: usize = 1;

impl Vm {
    /// A mapped copy of a fresh `arguments`. Parameter `i` is slot `i` of `scope`.
    pub(crate) fn map_arguments(&mut self, unmapped: Object, scope: Storage, parameters: usize) -> Object {
        self.register_exotic(Kind::MappedArguments, &MappedArguments);
        let object = self.new_object_of(Kind::MappedArguments, unmapped.prototype(&self.heap));
        let count = self.dense_elements(unmapped).len();
        for index in 0..count {
            let value = self.dense_elements(unmapped)[index];
            self.put(object, Key::Index(index as u32), value, Attributes::DATA);
            if index < parameters {
                scope.set(&self.heap, FIRST_SLOT + index, value);
            }
        }
        for name in [names::LENGTH, names::CALLEE, names::ITERATOR] {
            let value = self.peek(unmapped, name).unwrap_or(Value::UNDEFINED);
            self.put(object, name, value, Attributes::METHOD);
        }
        // A tie is cut by storing something in its empty place.
        let tied = self.new_storage(count.min(parameters));
        object.set_field(&self.heap, SCOPE, scope);
        object.set_field(&self.heap, TIED, tied);
        object
    }
}

struct Tie {
    scope: Storage,
    ties: Storage,
    index: usize,
}

impl Tie {
    fn of(object: Object, key: Key) -> Option<Tie> {
        let Key::Index(index) = key else { return None };
        let (scope, ties) = (Storage::from_value(object.field(SCOPE))?, Storage::from_value(object.field(TIED))?);
        ties.values().get(index as usize)?.is_empty().then_some(Tie { scope, ties, index: index as usize })
    }

    fn value(&self) -> Value {
        self.scope.get(FIRST_SLOT + self.index)
    }

    fn cut(&self, vm: &Vm) {
        self.ties.set(&vm.heap, self.index, false);
    }
}

struct MappedArguments;

impl Exotic for MappedArguments {
    fn intercepts(&self, _: &Vm, _: Atom) -> bool {
        false
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<Option<Property>> {
        let property = vm.ordinary_get_own_property(object, key)?;
        Ok(property
            .map(|property| Tie::of(object, key).map_or(property, |tie| Property { value: tie.value(), ..property })))
    }

    fn define_own_property(&self, vm: &mut Vm, object: Object, key: Key, descriptor: &Descriptor) -> JsResult<bool> {
        let Some(tie) = Tie::of(object, key) else { return vm.ordinary_define_own_property(object, key, descriptor) };
        let freezes = descriptor.writable == Some(false);
        let value = descriptor.value.or(freezes.then(|| tie.value()));
        if !vm.ordinary_define_own_property(object, key, &Descriptor { value, ..*descriptor })? {
            return Ok(false);
        }
        if let Some(value) = value {
            tie.scope.set(&vm.heap, FIRST_SLOT + tie.index, value);
        }
        if freezes || descriptor.is_accessor() {
            tie.cut(vm);
        }
        Ok(true)
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<bool> {
        let deleted = vm.ordinary_delete(object, key)?;
        Tie::of(object, key).filter(|_| deleted).inspect(|tie| tie.cut(vm));
        Ok(deleted)
    }
}
