//! What follows from a shape alone, worked out once for all objects of it.

use rustc_hash::FxHashMap;
use thermos_heap::{Marker, Object, ShapeWord, Storage, Value};

use crate::{Attributes, External, Integrity, Vm};

/// A collection may free a shape's number, so it empties this.
#[derive(Default)]
pub(crate) struct ShapeMemos {
    keys: FxHashMap<ShapeWord, Storage>,
    /// By the shapes of an empty object and of a source: the shape that copying every property leads to.
    pub copies: FxHashMap<(ShapeWord, ShapeWord), ShapeWord>,
    pub closed: FxHashMap<(ShapeWord, Option<Integrity>), ShapeWord>,
}

impl External for ShapeMemos {
    fn sweep(&mut self, _: &Marker) {
        self.keys.clear();
        self.copies.clear();
        self.closed.clear();
    }
}

impl Vm {
    /// The enumerable string keys in the object's shape or dictionary. The list may be shared, so it must not change.
    #[inline]
    pub fn enumerable_names(&mut self, object: Object) -> Storage {
        match self.state::<ShapeMemos>().keys.get(&object.shape()) {
            Some(&keys) => keys,
            None => self.list_enumerable_names(object),
        }
    }

    /// The object keeps the strings alive meanwhile.
    fn list_enumerable_names(&mut self, object: Object) -> Storage {
        if let Some(table) = self.dictionary(object) {
            let mut keys = Vec::with_capacity(table.len());
            for (_, entry) in table.entries() {
                if entry.attributes().contains(Attributes::ENUMERABLE) && entry.key.is_string() {
                    keys.push(entry.key);
                }
            }
            return self.storage_from(&keys);
        }
        let shape = object.shape();
        let entries =
            self.shapes.entries(shape).iter().filter(|entry| entry.attributes().contains(Attributes::ENUMERABLE));
        let names = entries.map(|entry| entry.name()).filter(|&name| !self.atoms.is_symbol(name));
        let keys: Vec<Value> = names.map(|name| self.atoms.string(name).into()).collect();
        let keys = self.storage_from(&keys);
        self.state::<ShapeMemos>().keys.insert(shape, keys);
        keys
    }
}
