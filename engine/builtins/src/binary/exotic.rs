//! The internal methods of typed arrays. Any key that spells a number is theirs, whether or not it is an index.
//!
//! <https://tc39.es/ecma262/#sec-typedarray-exotic-objects>

use thermos_vm::{Exotic, View, parse_number};

use crate::support::*;

pub struct TypedArray;

/// The view, and the index that an intercepted key means. A name is past any end.
fn locate(object: Object, key: Key) -> (View, usize) {
    let view = View::typed_array(object).expect("the kind is a typed array");
    (view, if let Key::Index(index) = key { index as usize } else { usize::MAX })
}

fn is_valid(object: Object, key: Key) -> bool {
    let (view, index) = locate(object, key);
    index < view.length()
}

impl Exotic for TypedArray {
    /// <https://tc39.es/ecma262/#sec-canonicalnumericindexstring>
    fn intercepts(&self, vm: &Vm, name: Atom) -> bool {
        let Some((text, false)) = vm.atoms.identity(name) else { return false };
        let is_canonical = || Text::Latin1(ryu_js::Buffer::new().format(parse_number(text)).as_bytes()) == text;
        text.get(0).is_some_and(|first| matches!(first as u8, b'0'..=b'9' | b'-' | b'I' | b'N'))
            && (text == Text::Latin1(b"-0") || is_canonical())
    }

    fn prevent_extensions(&self, vm: &mut Vm, object: Object) -> JsResult<bool> {
        let (view, _) = locate(object, Key::Index(0));
        let is_fixed = !view.tracks_length() && (view.buffer().max_length().is_none() || view.buffer().is_shared());
        Ok(is_fixed.then(|| vm.ordinary_prevent_extensions(object)).is_some())
    }

    fn get_own_property(&self, vm: &mut Vm, object: Object, key: Key) -> JsResult<Option<Property>> {
        let (view, index) = locate(object, key);
        Ok((index < view.length()).then(|| Property::data(view.get(vm, index), Attributes::DATA)))
    }

    fn define_own_property(&self, vm: &mut Vm, object: Object, key: Key, descriptor: &Descriptor) -> JsResult<bool> {
        let flags = [descriptor.configurable, descriptor.enumerable, descriptor.writable];
        if !is_valid(object, key) || flags.contains(&Some(false)) || descriptor.is_accessor() {
            return Ok(false);
        }
        descriptor.value.map_or(Ok(true), |value| self.set(vm, object, key, value, object.into()))
    }

    fn has_property(&self, _: &mut Vm, object: Object, key: Key) -> JsResult<bool> {
        Ok(is_valid(object, key))
    }

    fn get(&self, vm: &mut Vm, object: Object, key: Key, _: Value) -> JsResult {
        let (view, index) = locate(object, key);
        Ok(view.get(vm, index))
    }

    fn set(&self, vm: &mut Vm, object: Object, key: Key, value: Value, receiver: Value) -> JsResult<bool> {
        let (view, index) = locate(object, key);
        if receiver == object.into() {
            return view.set(vm, index, value).map(|()| true);
        }
        Ok(index >= view.length() || vm.ordinary_set(object, key, value, receiver)?)
    }

    fn delete(&self, _: &mut Vm, object: Object, key: Key) -> JsResult<bool> {
        Ok(!is_valid(object, key))
    }

    fn own_keys(&self, vm: &mut Vm, object: Object) -> JsResult<List> {
        let length = locate(object, Key::Index(0)).0.length();
        let mut keys = List::with_capacity(vm, length);
        (0..length).for_each(|index| keys.push(vm, index));
        Ok(vm.ordinary_own_keys(object, keys))
    }
}
