//! The internal methods of all objects, and the hook through which exotic ones replace them.

use thermos_heap::{Kind, Object, Value};

use crate::{Descriptor, JsResult, Key, List, Property, Vm};

/// The internal methods of one kind of exotic object. Arrays are not among them: the ordinary methods know arrays.
///
/// Private keys never reach these methods. Caches skip an exotic object for the names that `intercepts` admits to.
pub trait Exotic {
    /// Whether any method here treats this name other than as an ordinary object would.
    fn intercepts(&self, _vm: &Vm, _name: crate::Atom) -> bool {
        true
    }

    fn get_prototype_of(&self, vm: &mut Vm, object: Object) -> JsResult<Option<Object>> {
        Ok(object.prototype(&vm.heap))
    }

    fn set_prototype_of(&self, vm: &mut Vm, object: Object, prototype: Option<Object>) -> JsResult<bool> {
        Ok(vm.ordinary_set_prototype_of(object, prototype))
    }

    fn is_extensible(&self, vm: &mut Vm, object: Object) -> JsResult<bool> {
        Ok(vm.ordinary_is_extensible(object))
    }

    fn prevent_extensions(&self, vm: &mut Vm, object: Object) -> JsResult<bool> {
        vm.ordinary_prevent_extensions(object);
        Ok(true)
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<Option<Property>> {
        vm.ordinary_get_own_property(object, key)
    }

    fn define_own_property(&self, vm: &mut Vm, object: Object, key: Key, descriptor: &Descriptor) -> JsResult<bool> {
        vm.ordinary_define_own_property(object, key, descriptor)
    }

    fn has_property(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<bool> {
        vm.ordinary_has_property(object, key)
    }

    fn get(&self, vm: &mut Vm, object: Object, key: Key, receiver: Value) -> JsResult {
        vm.ordinary_get(object, key, receiver)
    }

    fn set(&self, vm: &mut Vm, object: Object, key: Key, value: Value, receiver: Value) -> JsResult<bool> {
        vm.ordinary_set(object, key, value, receiver)
    }

    fn delete(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<bool> {
        vm.ordinary_delete(object, key)
    }

    /// See [`Vm::own_keys`].
    fn own_keys(&self, vm: &mut Vm, object: Object) -> JsResult<List> {
        Ok(vm.ordinary_own_keys(object, List::default()))
    }
}

const FIRST: usize = Kind::StringObject as usize;

/// The methods for each exotic kind.
pub(crate) struct Exotics([Option<&'static dyn Exotic>; Kind::ALL.len() - FIRST]);

impl Default for Exotics {
    fn default() -> Self {
        let mut exotics = Exotics([None; _]);
        exotics.0[0] = Some(&super::string_object::StringObject);
        exotics
    }
}

/// Declares an internal method that goes to the object's exotic method, or else to the ordinary one.
macro_rules! internal_methods {
    ($($(#[$doc:meta])* fn $name:ident = $method:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $name(&mut self, object: Object, $($argument: $type),*) -> JsResult<$result> {
            let key = None$(.or(AsKey::as_key(&$argument)))*;
            match self.exotic_for(object, key) {
                Some(exotic) => {
                    self.check_stack()?;
                    exotic.$method(self, object, $($argument),*)
                }
                None => Ordinary.$method(self, object, $($argument),*),
            }
        }
    )*};
}

struct Ordinary;

impl Exotic for Ordinary {}

/// Finds the key among the arguments of an internal method.
trait AsKey {
    fn as_key(&self) -> Option<Key> {
        None
    }
}

impl AsKey for Key {
    fn as_key(&self) -> Option<Key> {
        Some(*self)
    }
}

impl AsKey for Value {}
impl AsKey for Option<Object> {}
impl AsKey for &Descriptor {}

impl Vm {
    /// Call this before the first object of the kind is made.
    pub fn register_exotic(&mut self, kind: Kind, methods: &'static dyn Exotic) {
        self.exotics.0[kind as usize - FIRST] = Some(methods);
    }

    /// The exotic methods that apply to `key` of `object`, or to all of it.
    #[inline]
    pub(crate) fn exotic_for(&mut self, object: Object, key: Option<Key>) -> Option<&'static dyn Exotic> {
        let exotic = self.exotics.0[(object.kind() as usize).checked_sub(FIRST)?]?;
        match key {
            Some(Key::Name(name)) if self.is_private(name) || !exotic.intercepts(self, name) => None,
            _ => Some(exotic),
        }
    }

    internal_methods! {
        fn get_prototype_of = get_prototype_of() -> Option<Object>;
        fn set_prototype_of = set_prototype_of(prototype: Option<Object>) -> bool;
        fn is_extensible = is_extensible() -> bool;
        fn prevent_extensions = prevent_extensions() -> bool;
        fn get_own_property = get_own_property(key: Key) -> Option<Property>;
        fn define_own_property = define_own_property(key: Key, descriptor: &Descriptor) -> bool;
        fn has_property = has_property(key: Key) -> bool;
        /// `[[Get]]`. [`Vm::get`] is faster, for when the object is the receiver.
        fn get_with_receiver = get(key: Key, receiver: Value) -> Value;
        /// `[[Set]]`. [`Vm::set`] is faster, and throws if it fails.
        fn set_with_receiver = set(key: Key, value: Value, receiver: Value) -> bool;
        fn delete = delete(key: Key) -> bool;
        /// Strings and symbols, but indices may be numbers. [`Vm::to_key`] takes all three.
        fn own_keys = own_keys() -> List;
    }
}
