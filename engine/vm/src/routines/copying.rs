//! Copying the properties of one object to another: spread, rest, and the plain case of `Object.assign`.

use std::cell::Cell;
use std::rc::Rc;

use smallvec::SmallVec;
use thermos_heap::{Kind, Object, ShapeWord, Value};

use super::ShapeMemos;
use crate::{Atom, Attributes, Intrinsic, JsResult, Key, Location, Root, ShapeEntry, ShapeFlags, Table, Vm};

/// How copying every property of one shape changes an object of another.
pub(super) struct Copying {
    shape: ShapeWord,
    /// From where to where.
    moves: Vec<(Location, Location)>,
    /// A shape of `Object.prototype` under which assignments do the same.
    assigns_under: Cell<Option<ShapeWord>>,
}

impl Vm {
    /// Whether all own properties of the object are named, and are listed in its shape.
    fn is_described_by_shape(&self, object: Object) -> bool {
        object.kind() == Kind::Object
            && !self.shape_flags(object).contains(ShapeFlags::DICTIONARY)
            && !self.may_have_elements(object)
    }

    /// <https://tc39.es/ecma262/#sec-copydataproperties>
    pub(super) fn copy_data_properties(&mut self, target: Object, source: Value, excluded: &[Key]) -> JsResult<()> {
        if source.is_nullish() {
            return Ok(());
        }
        let source = self.to_object(source)?;
        let shapes = (target.shape(), source.shape());
        if let Some(copying) = excluded.is_empty().then(|| self.known_copying(target, source)).flatten() {
            self.copy_as_planned(target, source, &copying);
            return Ok(());
        }
        if self.has_only_data(source) {
            self.copy_by_shape(target, source, excluded)?;
            // Start-up code copies many pairs of shapes just once, and those are not worth a plan.
            if excluded.is_empty() && self.state::<ShapeMemos>().copies.insert(shapes, None).is_some() {
                let copying = self.plan_copying(shapes, target.shape()).map(Rc::new);
                self.state::<ShapeMemos>().copies.insert(shapes, copying);
            }
            return Ok(());
        }
        if excluded.is_empty() && self.copy_dictionary(target, source) {
            return Ok(());
        }
        for &key in self.own_keys(source)?.iter() {
            let key = self.to_key(key)?;
            if !excluded.contains(&key) && self.get_own_property(source, key)?.is_some_and(|own| own.is_enumerable()) {
                let value = self.get(source, key)?;
                self.create_data_property(target, key, value)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn known_copying(&mut self, target: Object, source: Object) -> Option<Rc<Copying>> {
        let copying = self.state::<ShapeMemos>().copies.get(&(target.shape(), source.shape()))?.clone();
        copying.filter(|_| !self.may_have_elements(source))
    }

    #[inline(always)]
    fn copy_as_planned(&mut self, target: Object, source: Object, copying: &Copying) {
        self.extend_to(target, copying.shape);
        for &(from, to) in &copying.moves {
            let value = self.slot_at(source, from, Attributes::DATA).value();
            self.slot_at(target, to, Attributes::DATA).store(self, value);
        }
    }

    /// Does what `Object.assign` would with one source, if that is the same as spreading it. Says whether it did.
    pub fn assign_plainly(&mut self, target: Object, source: Object) -> JsResult<bool> {
        let parent = self.intrinsic(Intrinsic::ObjectPrototype);
        if target.prototype(&self.heap).is_some_and(|prototype| prototype != parent) {
            return Ok(false);
        }
        let copying = self.known_copying(target, source);
        if let Some(copying) = copying.as_ref().filter(|known| known.assigns_under.get() == Some(parent.shape())) {
            self.copy_as_planned(target, source, copying);
            return Ok(true);
        }
        let table = self.dictionary(source);
        let is_in_source = |name: Atom| match table {
            Some(table) => Self::table_slot(table, name.0).is_some(),
            None => self.shapes.scan(source.shape(), name).is_some(),
        };
        let intercepts =
            |entry: &ShapeEntry| !entry.attributes().contains(Attributes::WRITABLE) && is_in_source(entry.name());
        let is_plain = target.kind() == Kind::Object
            && self.shape_flags(target).is_empty()
            // An object that collects from many sources is not to be looked through for each.
            && self.shapes.get(target.shape()).count() <= Root::MAX_INLINE
            && self.shapes.entries(target.shape()).iter().all(|entry| entry.attributes() == Attributes::DATA)
            && self.dictionary(parent).is_none()
            && !self.shapes.entries(parent.shape()).iter().any(intercepts);
        if is_plain && table.is_some() {
            return Ok(self.copy_dictionary(target, source));
        }
        let is_same = is_plain && self.has_only_data(source);
        if is_same {
            copying.inspect(|copying| copying.assigns_under.set(Some(parent.shape())));
            self.copy_data_properties(target, source.into(), &[])?;
        }
        Ok(is_same)
    }

    /// What a copy from `source` did to a target that had the shape `before`, if that was only to store values.
    fn plan_copying(&mut self, (before, source): (ShapeWord, ShapeWord), shape: ShapeWord) -> Option<Copying> {
        let (from, to) = (*self.shapes.get(source), *self.shapes.get(shape));
        (to.flags().is_empty() && self.shapes.entries(shape).starts_with(self.shapes.entries(before))).then_some(())?;
        let mut moves = Vec::with_capacity(from.count());
        for position in 0..from.count() {
            let entry = self.shapes.entries(source)[position];
            if self.is_copied(entry) {
                moves.push((from.location(position), to.location(self.shapes.find(shape, entry.name())?.0)));
            }
        }
        Some(Copying { shape, moves, assigns_under: Cell::new(None) })
    }

    /// Gives a target with no properties a copy of the source's table, if that is all there is to do.
    fn copy_dictionary(&mut self, target: Object, source: Object) -> bool {
        let is_empty = self.is_described_by_shape(target) && self.shapes.get(target.shape()).count() == 0;
        let is_plain = |table: &Table| {
            table.entries().all(|(_, entry)| entry.attributes() == Attributes::DATA && entry.key.is_string())
        };
        if !is_empty || source.kind() != Kind::Object || self.may_have_elements(source) {
            return false;
        }
        let Some(table) = self.dictionary(source).filter(is_plain) else { return false };
        let copy = table.duplicate(self);
        let shape = self.shapes.related_root(target.shape(), |root| root.flags |= ShapeFlags::DICTIONARY);
        self.set_shape(target, shape);
        self.set_slots(target, copy.cell());
        true
    }

    /// Copying from such an object runs no user code.
    fn has_only_data(&self, object: Object) -> bool {
        let is_data = |entry: &ShapeEntry| !entry.attributes().contains(Attributes::ACCESSOR);
        self.is_described_by_shape(object) && self.shapes.entries(object.shape()).iter().all(is_data)
    }

    fn is_copied(&mut self, entry: ShapeEntry) -> bool {
        entry.attributes().contains(Attributes::ENUMERABLE) && !self.is_private(entry.name())
    }

    fn copy_by_shape(&mut self, target: Object, source: Object, excluded: &[Key]) -> JsResult<()> {
        let shape = source.shape();
        for position in 0..self.shapes.get(shape).count() {
            let entry = self.shapes.entries(shape)[position];
            if self.is_copied(entry) && !excluded.contains(&entry.name().into()) {
                let value = self.slot_at(source, self.shapes.get(shape).location(position), entry.attributes()).value();
                self.create_data_property(target, entry.name(), value)?;
            }
        }
        Ok(())
    }

    pub(super) fn rest_properties(&mut self, source: Value, excluded: Object) -> JsResult<Object> {
        let mut keys = SmallVec::<[Key; 8]>::new();
        for index in 0..self.elements_of(excluded).len() {
            let key = self.to_key(self.elements_of(excluded)[index])?;
            // The array keeps the atom alive.
            if let Key::Name(name) = key {
                let value = self.atom_value(name);
                self.set_dense_element(excluded, index, value);
            }
            keys.push(key);
        }
        let rest = self.new_object();
        self.copy_data_properties(rest, source, &keys)?;
        std::hint::black_box(excluded);
        Ok(rest)
    }
}
