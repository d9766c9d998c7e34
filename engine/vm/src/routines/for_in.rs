//! `for`-`in`. The keys of an ordinary object are those of its shape, and are listed once for all objects of it.

use rustc_hash::{FxHashMap, FxHashSet};
use thermos_heap::{Marker, Object, ShapeWord, Storage, Value};

use crate::{Attributes, External, JsResult, List, ShapeFlags, Vm};

/// The slots of a loop's state, which machine code reads too.
pub const OBJECT: usize = 0;
pub const KEYS: usize = 1;
pub const POSITION: usize = 2;
/// While the object has this shape, it still has all the keys. Undefined if they did not come from a shape:
/// its low half is no shape's word.
pub const SHAPE: usize = 3;

/// A chain of proxies can be endless. This is V8's limit.
const MAX_PROXIES: usize = 100 * 1024;

/// The enumerable string keys of shapes. A collection may free a shape's number, so it empties this.
#[derive(Default)]
struct KeyLists(FxHashMap<ShapeWord, Storage>);

impl External for KeyLists {
    fn sweep(&mut self, _: &Marker) {
        self.0.clear();
    }
}

fn shape_value(object: Object) -> Value {
    Value::int(object.shape().0 as i32)
}

impl Vm {
    pub(super) fn for_in_open(&mut self, subject: Value) -> JsResult<Storage> {
        let (object, keys, shape) = match subject.as_object() {
            Some(object) if self.is_described_by_shape(object) && self.inherits_no_key(object) => {
                (subject, self.keys_of_shape(object.shape()), shape_value(object))
            }
            _ if subject.is_nullish() => (subject, self.new_storage(0), Value::UNDEFINED),
            _ => {
                let object = self.to_object(subject)?;
                (object.into(), self.keys_of_chain(object)?, Value::UNDEFINED)
            }
        };
        Ok(self.storage_from(&[object, keys.into(), Value::int(0), shape]))
    }

    pub(super) fn for_in_next(&mut self, state: Storage) -> JsResult {
        let (Some(object), Some(keys)) = (state.get(OBJECT).as_object(), Storage::from_value(state.get(KEYS))) else {
            return Ok(Value::UNDEFINED);
        };
        for position in state.get(POSITION).as_int().unwrap_or(0) as usize..keys.length() {
            state.set(&self.heap, POSITION, position + 1);
            if state.get(SHAPE) == shape_value(object) {
                return Ok(keys.get(position));
            }
            let key = self.to_key(keys.get(position))?;
            if object.kind().is_proxy() || self.has_property(object, key)? {
                return Ok(self.key_value(key));
            }
        }
        Ok(Value::UNDEFINED)
    }

    fn keys_of_shape(&mut self, shape: ShapeWord) -> Storage {
        if let Some(&keys) = self.state::<KeyLists>().0.get(&shape) {
            return keys;
        }
        let entries =
            self.shapes.entries(shape).iter().filter(|entry| entry.attributes().contains(Attributes::ENUMERABLE));
        let names = entries.map(|entry| entry.name()).filter(|&name| !self.atoms.is_symbol(name));
        // The shape keeps these strings alive.
        let keys: Vec<Value> = names.map(|name| self.atoms.string(name).into()).collect();
        let keys = self.storage_from(&keys);
        self.state::<KeyLists>().0.insert(shape, keys);
        keys
    }

    /// Whether the prototypes have nothing to enumerate, found without running user code.
    fn inherits_no_key(&mut self, object: Object) -> bool {
        let mut link = object.prototype(&self.heap);
        while let Some(prototype) = link {
            let is_dictionary = self.shape_flags(prototype).contains(ShapeFlags::DICTIONARY);
            if is_dictionary
                || prototype.kind().is_exotic()
                || self.may_have_elements(prototype)
                || self.keys_of_shape(prototype.shape()).length() > 0
            {
                return false;
            }
            link = prototype.prototype(&self.heap);
        }
        true
    }

    /// Indices may be numbers.
    fn keys_of_chain(&mut self, object: Object) -> JsResult<Storage> {
        // `all` keeps the atoms in `seen` alive.
        let (mut keys, mut all, mut seen) = (List::default(), List::default(), FxHashSet::default());
        let (mut link, mut proxies) = (Some(object), 0);
        while let Some(holder) = link {
            let is_last = !holder.kind().is_proxy() && self.inherits_no_key(holder);
            for &value in self.own_keys(holder)?.iter().filter(|key| key.as_symbol().is_none()) {
                let key = self.to_key(value)?;
                let Some(property) = self.get_own_property(holder, key)?.filter(|_| !seen.contains(&key)) else {
                    continue;
                };
                if property.is_enumerable() {
                    keys.push(self, value);
                }
                if !is_last {
                    seen.insert(key);
                    let kept = self.key_value(key);
                    all.push(self, kept);
                }
            }
            proxies += usize::from(holder.kind().is_proxy());
            if proxies > MAX_PROXIES {
                return Err(self.stack_overflow());
            }
            link = if is_last { None } else { self.get_prototype_of(holder)? };
        }
        std::hint::black_box(&all);
        Ok(self.storage_from(&keys))
    }
}
