//! What follows from a shape alone, worked out once for all objects of it.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use thermos_heap::{Kind, Marker, Object, ShapeWord, Storage, Value};

use super::copying::Copying;
use crate::{Attributes, External, Integrity, List, Vm, names};

/// The enumerable string keys of an object's shape or dictionary.
#[derive(Clone, Copy)]
struct Names {
    /// It may be shared, so it must not change.
    list: Storage,
    /// The object has no other named property, and none is an accessor.
    are_all_data: bool,
}

/// A collection may free a shape's number, so it empties this.
#[derive(Default)]
pub(crate) struct ShapeMemos {
    names: FxHashMap<ShapeWord, Names>,
    /// What `for`-`in` lists, by an object's shape and by what it lists for the prototype.
    chains: FxHashMap<(ShapeWord, Value), Storage>,
    /// By the shapes of the target and of the source. `None` if they have met, but there is no plan.
    pub(super) copies: FxHashMap<(ShapeWord, ShapeWord), Option<Rc<Copying>>>,
    pub closed: FxHashMap<(ShapeWord, Option<Integrity>), ShapeWord>,
}

impl External for ShapeMemos {
    fn sweep(&mut self, _: &Marker) {
        self.names.clear();
        self.chains.clear();
        self.copies.clear();
        self.closed.clear();
    }
}

impl Vm {
    /// The enumerable string keys in the object's shape or dictionary. The list may be shared, so it must not change.
    #[inline]
    pub fn enumerable_names(&mut self, object: Object) -> Storage {
        self.names_of(object).list
    }

    /// The same, if they are all the keys of a plain object, and reading them runs no user code.
    #[inline]
    pub fn plain_names(&mut self, object: Object) -> Option<Storage> {
        let names =
            (object.kind() == Kind::Object && !self.may_have_elements(object)).then(|| self.names_of(object))?;
        names.are_all_data.then_some(names.list)
    }

    /// The names that `for`-`in` lists for an object, and whether any is inherited. `None` unless the shapes of
    /// its prototypes say all that they have.
    #[inline]
    pub(super) fn names_in_chain(&mut self, object: Object, depth: usize) -> Option<(Storage, bool)> {
        self.materialize(object);
        let Some(prototype) = object.prototype(&self.heap) else { return Some((self.enumerable_names(object), false)) };
        if depth == 0
            || prototype.kind().is_exotic()
            || self.dictionary(prototype).is_some()
            || self.may_have_elements(prototype)
        {
            return None;
        }
        let (inherited, own) = (self.names_in_chain(prototype, depth - 1)?.0, self.enumerable_names(object));
        Some(if inherited.length() == 0 { (own, false) } else { (self.merge_names(object, own, inherited), true) })
    }

    #[inline(never)]
    fn merge_names(&mut self, object: Object, own: Storage, inherited: Storage) -> Storage {
        let key = (object.shape(), inherited.into());
        if let Some(&merged) = self.state::<ShapeMemos>().chains.get(&key) {
            return merged;
        }
        let mut merged = List::from_slice(self, own.values());
        for (&value, name) in inherited.values().iter().filter_map(|value| Some((value, Self::known_name(*value)?))) {
            if self.named_slot(object, name).is_none() && !(object.kind().is_array() && name == names::LENGTH) {
                merged.push(self, value);
            }
        }
        let merged = self.storage_from(&merged);
        if self.dictionary(object).is_none() {
            self.state::<ShapeMemos>().chains.insert(key, merged);
        }
        merged
    }

    #[inline(always)]
    fn names_of(&mut self, object: Object) -> Names {
        match self.state::<ShapeMemos>().names.get(&object.shape()) {
            Some(&names) => names,
            None => self.list_names(object),
        }
    }

    #[inline(never)]
    fn list_names(&mut self, object: Object) -> Names {
        let (shape, table) = (object.shape(), self.dictionary(object));
        let count = table.map_or(self.shapes.get(shape).count(), |table| table.len());
        let (list, mut length, mut attributes_seen) = (self.new_storage(count), 0, Attributes::empty());
        let mut add = |key: Option<_>, attributes: Attributes| {
            attributes_seen |= attributes;
            if let Some(key) = key.filter(|_| attributes.contains(Attributes::ENUMERABLE)) {
                list.set(&self.heap, length, key);
                length += 1;
            }
        };
        match table {
            Some(table) => table.entries().for_each(|(_, entry)| add(entry.key.as_string(), entry.attributes())),
            None => self.shapes.entries(shape).iter().for_each(|entry| {
                add((!self.atoms.is_symbol(entry.name())).then(|| self.atoms.string(entry.name())), entry.attributes());
            }),
        }
        let names = Names {
            list: if length == count { list } else { self.storage_from(&list.values()[..length]) },
            are_all_data: length == count && Attributes::DATA.contains(attributes_seen),
        };
        if table.is_none() {
            self.state::<ShapeMemos>().names.insert(shape, names);
        }
        names
    }
}
