//! `for`-`in`. The keys of an ordinary object are those of its shape, and are listed once for all objects of it.

use rustc_hash::FxHashSet;
use thermos_heap::{Object, ShapeWord, Storage, Value};

use crate::{Attributes, JsResult, List, Vm};

/// The slots of a loop's state, which machine code reads too. `SHAPE` and the next two are a `layout_mark`.
pub const OBJECT: usize = 0;
pub const KEYS: usize = 1;
pub const POSITION: usize = 2;
/// While the object has this shape, it still has all the keys. Undefined if they did not come from a shape:
/// its low half is no shape's word.
pub const SHAPE: usize = 3;
/// The shape again, if each key names the data property at the same position. Else undefined.
pub const LISTED_SHAPE: usize = 6;
pub const INLINE_CAPACITY: usize = 7;

/// A chain of proxies can be endless. This is V8's limit.
const MAX_PROXIES: usize = 100 * 1024;
/// The names of a longer chain are not remembered.
const MAX_SHAPED_CHAIN: usize = 32;

impl Vm {
    /// The shape, or else the dictionary and how many keys that has lost. Deleting a key changes it.
    #[inline(always)]
    fn layout_mark(&self, object: Object) -> [Value; 3] {
        match self.dictionary(object) {
            Some(table) => [Value::UNDEFINED, table.into(), Value::int(table.removed() as i32)],
            None => [Value::int(object.shape().0 as i32), Value::UNDEFINED, Value::UNDEFINED],
        }
    }

    pub(super) fn for_in_open(&mut self, subject: Value) -> JsResult<Storage> {
        let ordinary =
            subject.as_object().filter(|&object| !object.kind().is_exotic() && self.sparse_elements(object).is_none());
        let (object, keys, [shape, table, removed]) =
            match ordinary.and_then(|object| Some((object, self.names_in_chain(object, MAX_SHAPED_CHAIN)?))) {
                Some((object, (names, _))) if self.may_have_elements(object) => {
                    let mut keys = List::default();
                    self.element_indices(object).into_iter().for_each(|index| keys.push(self, index));
                    keys.extend(self, names.values());
                    (subject, self.storage_from(&keys), [Value::UNDEFINED; 3])
                }
                Some((object, (names, false))) => (subject, names, self.layout_mark(object)),
                Some((_, (names, true))) => (subject, names, [Value::UNDEFINED; 3]),
                _ if subject.is_nullish() => (subject, self.new_storage(0), [Value::UNDEFINED; 3]),
                _ => {
                    let object = self.to_object(subject)?;
                    (object.into(), self.keys_of_chain(object)?, [Value::UNDEFINED; 3])
                }
            };
        let is_listed = |shape: &ShapeWord| {
            let entries = self.shapes.entries(*shape);
            entries.len() == keys.length() && entries.iter().all(|entry| entry.attributes() == Attributes::DATA)
        };
        let listed = shape.as_int().map(|word| ShapeWord(word as u32)).filter(is_listed);
        let capacity = listed.map_or(0, |shape| self.shapes.get(shape).root().inline_capacity);
        let (listed, capacity) = (listed.map_or(Value::UNDEFINED, |_| shape), Value::int(capacity.into()));
        Ok(self.storage_from(&[object, keys.into(), Value::int(0), shape, table, removed, listed, capacity]))
    }

    #[inline]
    pub(super) fn for_in_next(&mut self, state: Storage) -> JsResult {
        if let [object, keys, position, shape, table, removed, _, _] = *state.values()
            && object.as_object().is_some_and(|object| self.layout_mark(object) == [shape, table, removed])
            && let (Some(keys), Some(position)) = (Storage::from_value(keys), position.as_int())
        {
            state.set(&self.heap, POSITION, position + 1);
            return Ok(keys.values().get(position as usize).copied().unwrap_or(Value::UNDEFINED));
        }
        self.next_present_key(state)
    }

    #[inline(never)]
    fn next_present_key(&mut self, state: Storage) -> JsResult {
        let (Some(mut object), Some(keys)) = (state.get(OBJECT).as_object(), Storage::from_value(state.get(KEYS)))
        else {
            return Ok(Value::UNDEFINED);
        };
        for position in state.get(POSITION).as_int().unwrap_or(0) as usize..keys.length() {
            state.set(&self.heap, POSITION, position + 1);
            if let Some(holder) = keys.get(position).as_object() {
                object = holder;
                state.set(&self.heap, OBJECT, holder);
                continue;
            }
            let key = self.to_key(keys.get(position))?;
            if object.kind().is_proxy() || self.has_property(object, key)? {
                return Ok(self.key_value(key));
            }
        }
        Ok(Value::UNDEFINED)
    }

    /// Whether the prototypes have nothing to enumerate, found without running user code.
    fn inherits_no_key(&mut self, object: Object) -> bool {
        matches!(self.names_in_chain(object, MAX_SHAPED_CHAIN), Some((_, false)))
    }

    /// Indices may be numbers. Far down a chain, a holder comes before its keys, so that the check that they are
    /// still there need not walk the chain.
    fn keys_of_chain(&mut self, object: Object) -> JsResult<Storage> {
        // `all` keeps the atoms in `seen` alive.
        let (mut keys, mut all, mut seen) = (List::default(), List::default(), FxHashSet::default());
        let (mut link, mut depth, mut proxies) = (Some(object), 0, 0);
        while let Some(holder) = link {
            depth += 1;
            if depth > MAX_SHAPED_CHAIN && proxies == 0 {
                keys.push(self, holder);
            }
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
