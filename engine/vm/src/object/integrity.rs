//! Closing objects: preventing extensions, sealing and freezing.

use thermos_heap::{Kind, Object, ShapeWord};

use crate::routines::ShapeMemos;
use crate::{Attributes, Descriptor, JsResult, ShapeEntry, ShapeFlags, View, Vm};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Integrity {
    Sealed,
    Frozen,
}

impl Integrity {
    fn forbidden(self) -> Attributes {
        if self == Integrity::Frozen { Attributes::METHOD } else { Attributes::CONFIGURABLE }
    }
}

impl Vm {
    /// <https://tc39.es/ecma262/#sec-setintegritylevel>
    pub fn set_integrity(&mut self, object: Object, level: Integrity) -> JsResult<bool> {
        let is_simple = object.kind() == Kind::Array || !object.kind().is_exotic() && !self.may_have_elements(object);
        if is_simple && !self.shape_flags(object).contains(ShapeFlags::PROTOTYPE) {
            self.close(object, Some(level));
            return Ok(true);
        }
        if !self.prevent_extensions(object)? {
            return Ok(false);
        }
        if level == Integrity::Frozen && View::typed_array(object).is_some_and(|array| array.length() > 0) {
            return Err(self.type_error("Cannot freeze array buffer views with elements"));
        }
        for &key in self.own_keys(object)?.iter() {
            let key = self.to_key(key)?;
            let mut descriptor = Descriptor { configurable: Some(false), ..Descriptor::default() };
            if level == Integrity::Frozen {
                let Some(current) = self.get_own_property(object, key)? else { continue };
                descriptor.writable = (!current.is_accessor()).then_some(false);
            }
            self.define_or_throw(object, key, &descriptor)?;
        }
        Ok(true)
    }

    /// Prevents extensions. A `level` is only for an object that is no prototype, and has no elements unless it is a
    /// dense array.
    pub(super) fn close(&mut self, object: Object, level: Option<Integrity>) {
        self.materialize(object);
        if object.kind() != Kind::Array && !self.dense_elements(object).is_empty() {
            self.make_sparse(object);
        }
        if let Some(table) = self.dictionary(object) {
            for (index, entry) in table.entries() {
                let entry = self.weakened(ShapeEntry::new(crate::Atom(entry.hash), entry.attributes()), level);
                table.set_attributes(index, entry.attributes());
            }
        }
        let key = (object.shape(), level);
        let shape = self.state::<ShapeMemos>().closed.get(&key).copied().unwrap_or_else(|| {
            let shape = self.closed_shape(object.shape(), level);
            self.state::<ShapeMemos>().closed.insert(key, shape);
            shape
        });
        if object.kind() == Kind::Array { self.close_array(object, shape) } else { self.set_shape(object, shape) }
    }

    fn weakened(&mut self, entry: ShapeEntry, level: Option<Integrity>) -> ShapeEntry {
        let level = level.filter(|_| !self.is_private(entry.name()));
        level.map_or(entry, |level| ShapeEntry::new(entry.name(), entry.attributes() - level.forbidden()))
    }

    fn closed_shape(&mut self, shape: ShapeWord, level: Option<Integrity>) -> ShapeWord {
        let mut entries = self.shapes.entries(shape).to_vec();
        entries.iter_mut().for_each(|entry| *entry = self.weakened(*entry, level));
        let root = self.shapes.related_root(shape, |root| {
            root.flags |= ShapeFlags::NOT_EXTENSIBLE;
            if root.kind.is_array() {
                root.kind = Kind::SlowArray;
                root.flags |= match level {
                    Some(Integrity::Frozen) => ShapeFlags::FROZEN_ELEMENTS | ShapeFlags::FIXED_LENGTH,
                    Some(Integrity::Sealed) => ShapeFlags::SEALED_ELEMENTS,
                    None => ShapeFlags::empty(),
                };
            }
        });
        self.shapes.extend(root, entries)
    }

    /// <https://tc39.es/ecma262/#sec-testintegritylevel>
    pub fn has_integrity(&mut self, object: Object, level: Integrity) -> JsResult<bool> {
        if self.is_extensible(object)? {
            return Ok(false);
        }
        let is_open = |attributes: Attributes| attributes.intersects(level.forbidden());
        let shape_tells_all = match object.kind() {
            Kind::Object => !self.may_have_elements(object),
            Kind::SlowArray => self.shape_flags(object).contains(ShapeFlags::FROZEN_ELEMENTS),
            _ => false,
        };
        if shape_tells_all
            && self.dictionary(object).is_none()
            && !self.shapes.entries(object.shape()).iter().any(|entry| is_open(entry.attributes()))
        {
            return Ok(true);
        }
        for &key in self.own_keys(object)?.iter() {
            let key = self.to_key(key)?;
            if self.get_own_property(object, key)?.is_some_and(|property| is_open(property.attributes)) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
