//! The storage of named properties, by shape or in a dictionary. Nothing here validates a change or runs user code.

use thermos_bytecode::Atom;
use thermos_heap::{Cell, Closure, Header, Kind, Object, ShapeWord, Storage, Value, WORD};

use crate::{Attributes, Key, Location, Property, Root, ShapeEntry, ShapeFlags, Table, Vm, names};

/// Past this many properties, an object that gets names from the program's data is taken for a hash map.
const MAX_SHAPED_DATA: usize = 24;
/// Changing the middle of a shape costs a step for each property, so a larger object becomes a dictionary instead.
const MAX_RESHAPED: usize = 32;

/// The place of an own property's value. It is valid until the object changes.
#[derive(Clone, Copy)]
pub struct Slot {
    pub(crate) address: usize,
    pub attributes: Attributes,
}

impl Slot {
    #[inline(always)]
    pub fn value(self) -> Value {
        // SAFETY: the address is that of a value in a cell, which it keeps alive.
        unsafe { (self.address as *const Value).read() }
    }

    /// It tells no cache, so it is not for a prototype's property.
    #[inline(always)]
    pub fn store(self, vm: &Vm, value: Value) {
        // SAFETY: as above; the barrier follows.
        unsafe { (self.address as *mut Value).write(value) };
        vm.heap.barrier(self.address);
    }

    pub fn property(self) -> Property {
        Property { value: self.value(), attributes: self.attributes }
    }
}

/// How many properties the storage has room for once it holds the one at `offset`, and whether that one is the
/// first that did not fit the storage before. Both follow from the offset, so a cached transition knows them.
#[inline(always)]
pub const fn outline_capacity(offset: u32) -> (usize, bool) {
    let position = offset as usize / WORD;
    if position < 4 { (3, position == 1) } else { ((position + 1).next_power_of_two() - 1, position.is_power_of_two()) }
}

impl Vm {
    /// An object with more properties than this is a dictionary.
    pub const MAX_SHAPED: usize = 8192;

    /// An object of the shape, whose inline properties the caller must fill. See [`Vm::header_for`].
    #[inline(always)]
    pub fn allocate_object(&mut self, header: Header) -> Object {
        let cell = self.allocate(self.shapes.get(header.shape()).object_size());
        // SAFETY: the cell is fresh and has the size of the shape.
        unsafe { Object::initialize(cell, header) }
    }

    /// The header of objects with this shape and prototype. It does not keep the prototype alive.
    #[inline]
    pub fn header_for(&mut self, shape: ShapeWord, prototype: Option<Object>) -> Header {
        let Some(prototype) = prototype else { return Header::new(shape, 0) };
        if !self.shape_flags(prototype).contains(ShapeFlags::PROTOTYPE) {
            self.make_prototype(prototype);
        } else if self.dictionary(prototype).is_some()
            && !self.global_is_inherited_from
            && self.is_global_object(prototype)
        {
            self.global_is_inherited_from = true;
            self.clear_all_cells();
        }
        Header::new(shape, self.heap.compress(prototype.cell().address()))
    }

    /// An object with no properties and empty fields. Not for arrays and functions.
    #[inline]
    pub fn new_object_of(&mut self, kind: Kind, prototype: Option<Object>) -> Object {
        let shape = self.empty_shapes[kind as usize].unwrap_or_else(|| self.empty_shape(kind));
        let header = self.header_for(shape, prototype);
        self.allocate_object(header)
    }

    #[cold]
    fn empty_shape(&mut self, kind: Kind) -> ShapeWord {
        let expected = match kind {
            Kind::Object | Kind::Error => 4,
            Kind::RegExp | Kind::StringObject => 1,
            _ => 0,
        };
        *self.empty_shapes[kind as usize].insert(self.shapes.root(Root::new(kind, expected)))
    }

    /// `{}`
    #[inline]
    pub fn new_object(&mut self) -> Object {
        self.allocate_object(self.core.headers.object)
    }

    /// The shape of an object literal with these distinct names.
    pub fn literal_shape(&mut self, names: &[Atom]) -> ShapeWord {
        let root = self.shapes.root(Root::new(Kind::Object, if names.is_empty() { 4 } else { names.len() }));
        self.shapes.extend(root, names.iter().map(|&name| ShapeEntry::new(name, Attributes::DATA)))
    }

    /// A plain object with a value for each property of `shape`.
    #[inline]
    pub fn new_literal(&mut self, shape: ShapeWord, values: &[Value]) -> Object {
        let row = *self.shapes.get(shape);
        let object = self.allocate_object(Header::new(shape, self.core.headers.object.prototype()));
        if values.len() != row.count()
            || Object::FIELDS + size_of_val(values) > row.object_size()
            || shape.kind() != Kind::Object
        {
            self.fill_properties(object, values);
            return object;
        }
        for (position, &value) in values.iter().enumerate() {
            // SAFETY: the object is fresh, and has all its properties inline.
            unsafe { object.cell().write(Object::FIELDS + position * WORD, value) };
        }
        object
    }

    /// Gives a fresh object a value for each property of its shape.
    #[inline]
    pub fn fill_properties(&mut self, object: Object, values: &[Value]) {
        let shape = *self.shapes.get(object.shape());
        assert_eq!(shape.count(), values.len());
        if let Some(Location::Outline(last)) = values.len().checked_sub(1).map(|last| shape.location(last)) {
            let storage = self.new_storage(outline_capacity(last).0);
            self.set_slots(object, storage.cell());
        }
        for (position, &value) in values.iter().enumerate() {
            self.slot_at(object, shape.location(position), Attributes::DATA).store(self, value);
        }
    }

    #[inline(always)]
    pub fn shape_flags(&self, object: Object) -> ShapeFlags {
        self.shapes.get(object.shape()).flags()
    }

    #[inline(always)]
    pub(crate) fn slots_address(&self, object: Object) -> usize {
        // SAFETY: every object has this field.
        self.heap.address_of(unsafe { object.cell().read(Object::SLOTS) })
    }

    #[inline(always)]
    pub(crate) fn set_slots(&self, object: Object, storage: Cell) {
        // SAFETY: every object has this field; the barrier follows.
        unsafe { object.cell().write(Object::SLOTS, self.heap.compress(storage.address())) };
        self.heap.barrier(object.cell().address());
    }

    #[inline(always)]
    pub(crate) fn set_shape(&self, object: Object, shape: ShapeWord) {
        // SAFETY: the callers make the object fit the shape.
        unsafe { object.cell().write(0, shape) }
    }

    /// `location` must come from the object's shape.
    #[inline(always)]
    pub fn slot_at(&self, object: Object, location: Location, attributes: Attributes) -> Slot {
        let address = match location {
            Location::Inline(offset) => object.cell().address() + offset as usize,
            Location::Outline(offset) => self.slots_address(object) + offset as usize,
        };
        Slot { address, attributes }
    }

    /// The table of an object that is a dictionary.
    #[inline]
    pub fn dictionary(&self, object: Object) -> Option<Table> {
        // SAFETY: the field is zero or names a live cell.
        let storage = unsafe { self.heap.expand(object.cell().read(Object::SLOTS)) }?;
        Table::from_value(storage.into())
    }

    /// Makes a function's own properties if `name` is one of them and they are still missing.
    #[inline]
    pub(crate) fn materialize_for(&mut self, object: Object, name: Atom) {
        if object.kind() == Kind::Function && matches!(name, names::LENGTH | names::NAME | names::PROTOTYPE) {
            self.materialize(object);
        }
    }

    /// An own named property, other than the length of an array. A lazy value is left as it is.
    #[inline]
    pub fn named_slot(&mut self, object: Object, name: Atom) -> Option<Slot> {
        self.materialize_for(object, name);
        if let Some(table) = self.dictionary(object) {
            return Self::table_slot(table, name.0);
        }
        let (position, attributes) = self.shapes.find(object.shape(), name)?;
        Some(self.slot_at(object, self.shapes.get(object.shape()).location(position), attributes))
    }

    /// In a dictionary and in sparse elements, the hash is the atom or the index itself.
    #[inline]
    pub(crate) fn table_slot(table: Table, hash: u32) -> Option<Slot> {
        let index = table.find(hash, |_| true)?;
        Some(Slot { address: table.value_address(index), attributes: table.entry(index).attributes() })
    }

    /// The own named properties in order, private ones too. Nothing may change the object while this is in use.
    pub fn named_slots(&mut self, object: Object) -> Vec<(Atom, Slot)> {
        self.materialize(object);
        if let Some(table) = self.dictionary(object) {
            let slot = |index, attributes| Slot { address: table.value_address(index), attributes };
            return table.entries().map(|(index, entry)| (Atom(entry.hash), slot(index, entry.attributes()))).collect();
        }
        let shape = self.shapes.get(object.shape());
        let entries = self.shapes.entries(object.shape()).iter().enumerate();
        entries
            .map(|(at, entry)| (entry.name(), self.slot_at(object, shape.location(at), entry.attributes())))
            .collect()
    }

    /// Adds or replaces a property whatever its attributes say, as built-ins do to the objects that they make.
    pub fn put(&mut self, object: Object, key: impl Into<Key>, value: impl Into<Value>, attributes: Attributes) {
        self.put_property(object, key.into(), Property::data(value, attributes));
    }

    /// As [`Vm::put`]. It is not for the length of an array.
    pub fn put_property(&mut self, object: Object, key: Key, property: Property) {
        let name = match key {
            Key::Index(index) => return self.put_element(object, index, property),
            Key::Name(name) => name,
        };
        self.materialize(object);
        self.announce_change(object, name);
        if !property.is_writable() && self.shape_flags(object).contains(ShapeFlags::PROTOTYPE) {
            self.prototype_will_intercept();
        }
        let entry = ShapeEntry::new(name, property.attributes);
        if let Some(shape) = self.child_with(object, entry) {
            return self.transition(object, shape, property.value);
        }
        match self.named_slot(object, name) {
            Some(slot) if slot.attributes == property.attributes => slot.store(self, property.value),
            Some(_) => self.reconfigure(object, name, property),
            None => self.add_named(object, name, property),
        }
    }

    /// The object's shape with one more property, if some object has had it. That proves the name new, with no search.
    #[inline(always)]
    pub(super) fn child_with(&self, object: Object, entry: ShapeEntry) -> Option<ShapeWord> {
        self.dictionary(object).is_none().then(|| self.shapes.existing_child(object.shape(), entry))?
    }

    /// Tells whatever has assumed something about this property that it is about to change.
    #[inline]
    pub(crate) fn announce_change(&mut self, object: Object, name: Atom) {
        if self.shape_flags(object).contains(ShapeFlags::PROTOTYPE) {
            self.prototype_will_change(object, name);
        }
        if Self::is_watched_own(object.kind(), name) {
            self.watched_own_will_change(object, name);
        }
    }

    /// Own properties on which fast paths depend, so that no cache may store to them.
    #[inline]
    pub fn is_watched_own(kind: Kind, name: Atom) -> bool {
        match name {
            names::HAS_INSTANCE => true,
            names::PROTOTYPE => kind >= Kind::Function,
            names::ITERATOR | names::CONSTRUCTOR => kind.is_array(),
            _ => false,
        }
    }

    fn watched_own_will_change(&mut self, object: Object, name: Atom) {
        match name {
            // SAFETY: the object is callable, and zero needs no barrier.
            names::PROTOTYPE => unsafe { object.cell().write(Closure::INSTANCE_PROTOTYPE, 0u32) },
            names::HAS_INSTANCE => self.blow(crate::Fuse::HasInstance),
            names::ITERATOR => self.blow(crate::Fuse::ArrayIteration),
            _ => self.blow(crate::Fuse::ArraySpecies),
        }
    }

    /// Whether the object would have a shape after getting a property of this name.
    pub(crate) fn may_stay_shaped(&self, object: Object, name: Atom) -> bool {
        let shape = self.shapes.get(object.shape());
        let limit = if self.atoms.is_pinned(name) { Self::MAX_SHAPED } else { MAX_SHAPED_DATA };
        !shape.flags().contains(ShapeFlags::DICTIONARY) && shape.count() < limit && !self.shapes.is_crowded()
    }

    pub(super) fn add_named(&mut self, object: Object, name: Atom, property: Property) {
        if !property.attributes.contains(Attributes::LAZY) && self.may_stay_shaped(object, name) {
            let child = self.shapes.child(object.shape(), ShapeEntry::new(name, property.attributes));
            return self.transition(object, child, property.value);
        }
        let (table, key) = (self.make_dictionary(object), self.atom_value(name));
        let grown = table.insert(self, key, name.0, property.value, property.attributes);
        if grown != table {
            self.set_slots(object, grown.cell());
            self.table_moved(object);
        }
    }

    /// Moves an object to `shape`, which has one more property than its own.
    #[inline]
    pub fn transition(&mut self, object: Object, shape: ShapeWord, value: Value) {
        let row = self.shapes.get(shape);
        self.transition_at(object, shape, row.location(row.count() - 1), value);
    }

    #[inline(always)]
    pub(crate) fn transition_at(&mut self, object: Object, shape: ShapeWord, location: Location, value: Value) {
        if let Location::Outline(offset) = location
            && outline_capacity(offset).1
        {
            self.grow_slots(object, offset);
        }
        self.set_shape(object, shape);
        self.slot_at(object, location, Attributes::DATA).store(self, value);
    }

    /// Moves an object to `shape`, which adds properties to its own. The caller must fill them.
    #[inline]
    pub(crate) fn extend_to(&mut self, object: Object, shape: ShapeWord) {
        let last_offset = |shape| {
            let row = self.shapes.get(shape);
            (row.count().saturating_sub(row.root().inline_capacity.into()) * WORD) as u32
        };
        let (old, new) = (last_offset(object.shape()), last_offset(shape));
        if new > old && (old == 0 || outline_capacity(new).0 > outline_capacity(old).0) {
            self.move_slots(object, old + WORD as u32, outline_capacity(new).0);
        }
        self.set_shape(object, shape);
    }

    /// Makes room for the property at `offset`, keeping those before it.
    pub(crate) fn grow_slots(&mut self, object: Object, offset: u32) {
        self.move_slots(object, offset, outline_capacity(offset).0);
    }

    #[inline(always)]
    fn move_slots(&mut self, object: Object, end: u32, capacity: usize) {
        let storage = self.new_storage(capacity);
        let old = self.slots_address(object);
        for at in (WORD..end as usize).step_by(WORD) {
            // SAFETY: the old storage holds the properties before `end`, and the new one is fresh and no smaller.
            unsafe { storage.cell().write(at, ((old + at) as *const Value).read()) };
        }
        self.set_slots(object, storage.cell());
    }

    fn reconfigure(&mut self, object: Object, name: Atom, property: Property) {
        let shape = object.shape();
        if self.dictionary(object).is_none()
            && !property.attributes.contains(Attributes::LAZY)
            && let Some((position, _)) = self.shapes.find(shape, name)
            && self.shapes.get(shape).count() - position <= MAX_RESHAPED
        {
            let mut tail = self.shapes.entries(shape)[position..].to_vec();
            tail[0] = ShapeEntry::new(name, property.attributes);
            let reshaped = self.replace_tail(shape, position, tail);
            self.set_shape(object, reshaped);
        } else {
            let table = self.make_dictionary(object);
            table.set_attributes(table.find(name.0, |_| true).expect("the property exists"), property.attributes);
        }
        self.named_slot(object, name).expect("the property exists").store(self, property.value);
    }

    /// `shape` with `tail` in place of its properties from `position` on.
    fn replace_tail(&mut self, shape: ShapeWord, position: usize, tail: Vec<ShapeEntry>) -> ShapeWord {
        let mut ancestors = std::iter::successors(Some(shape), |&shape| self.shapes.parent(shape));
        let kept = ancestors.nth(self.shapes.get(shape).count() - position).expect("each property has a parent");
        self.shapes.extend(kept, tail)
    }

    /// Removes an own named property, if there is one.
    pub(crate) fn remove_named(&mut self, object: Object, name: Atom) {
        self.announce_change(object, name);
        let shape = object.shape();
        if self.dictionary(object).is_none() {
            let Some((position, _)) = self.shapes.find(shape, name) else { return };
            let (row, tail) = (*self.shapes.get(shape), &self.shapes.entries(shape)[position + 1..]);
            if tail.len() <= MAX_RESHAPED && tail.iter().all(|entry| self.atoms.is_pinned(entry.name())) {
                let reshaped = self.replace_tail(shape, position, tail.to_vec());
                let slot = |vm: &Vm, at| vm.slot_at(object, row.location(at), Attributes::DATA);
                (position + 1..row.count()).for_each(|at| slot(self, at - 1).store(self, slot(self, at).value()));
                slot(self, row.count() - 1).store(self, Value::EMPTY);
                return self.set_shape(object, reshaped);
            }
        }
        let table = self.make_dictionary(object);
        if let Some(index) = table.find(name.0, |_| true) {
            table.remove(index);
        }
    }

    /// Gives the object a table of its properties, if it has none yet.
    pub fn make_dictionary(&mut self, object: Object) -> Table {
        self.dictionary(object).unwrap_or_else(|| self.make_dictionary_for(object, 0))
    }

    pub fn make_dictionary_for(&mut self, object: Object, more: usize) -> Table {
        let slots = self.named_slots(object);
        let mut table = Table::new(self, slots.len() + more + 1);
        for &(name, slot) in &slots {
            let key = self.atom_value(name);
            table = table.insert(self, key, name.0, slot.value(), slot.attributes);
        }
        let shape = self.shapes.related_root(object.shape(), |root| root.flags |= ShapeFlags::DICTIONARY);
        slots.iter().for_each(|(_, slot)| slot.store(self, Value::EMPTY));
        self.set_shape(object, shape);
        self.set_slots(object, table.cell());
        table
    }

    /// Code has read a property that it names. A dictionary that is read so for long enough to pay for it, with no
    /// property added or deleted, gets a shape again.
    #[inline]
    pub(crate) fn note_named_read(&mut self, object: Object) {
        if self.dictionary(object).is_some_and(|table| table.count_read() == 8 + table.len() / 4) {
            self.restore_shape(object);
        }
    }

    /// Gives a dictionary a shape again, if the program's code spells all of its names.
    fn restore_shape(&mut self, object: Object) {
        let Some(table) = self.dictionary(object).filter(|table| table.len() <= Self::MAX_SHAPED) else { return };
        let entries = || table.entries().map(|(_, entry)| ShapeEntry::new(Atom(entry.hash), entry.attributes()));
        let fits =
            |entry: ShapeEntry| self.atoms.is_pinned(entry.name()) && !entry.attributes().contains(Attributes::LAZY);
        if self.is_global_object(object) || self.shapes.is_crowded() || !entries().all(fits) {
            return;
        }
        let root = self.shapes.related_root(object.shape(), |root| root.flags -= ShapeFlags::DICTIONARY);
        let shape = self.shapes.extend(root, entries());
        let values = self.new_storage(table.len());
        table.entries().enumerate().for_each(|(at, (_, entry))| values.set(&self.heap, at, entry.value));
        // SAFETY: every object has this field, and zero needs no barrier.
        unsafe { object.cell().write(Object::SLOTS, 0u32) };
        self.set_shape(object, shape);
        self.fill_properties(object, Storage::values(values));
    }

    /// Moves the object to another root, and its properties to other attributes, without moving any value.
    pub fn reshape(
        &mut self,
        object: Object,
        change: impl FnOnce(&mut Root),
        map: impl Fn(&mut Vm, ShapeEntry) -> Attributes,
    ) {
        self.materialize(object);
        let (root, entries) =
            (self.shapes.related_root(object.shape(), change), self.shapes.entries(object.shape()).to_vec());
        let entries: Vec<_> =
            entries.into_iter().map(|entry| ShapeEntry::new(entry.name(), map(self, entry))).collect();
        if let Some(table) = self.dictionary(object) {
            for (index, entry) in table.entries() {
                table.set_attributes(index, map(self, ShapeEntry::new(Atom(entry.hash), entry.attributes())));
            }
        }
        let shape = self.shapes.extend(root, entries);
        self.set_shape(object, shape);
    }

    pub fn add_shape_flags(&mut self, object: Object, flags: ShapeFlags) {
        self.reshape(object, |root| root.flags |= flags, |_, entry| entry.attributes());
    }

    /// Writes the prototype with no checks.
    pub fn set_prototype_field(&mut self, object: Object, prototype: Option<Object>) {
        let compressed = self.header_for(object.shape(), prototype).prototype();
        if object.kind().is_array() && compressed != self.core.headers.array.prototype() {
            self.blow(crate::Fuse::PlainArrayChains);
        }
        if self.shape_flags(object).contains(ShapeFlags::PROTOTYPE) {
            self.prototype_will_be_rebased(object);
        }
        // SAFETY: every object has this field; the barrier follows.
        unsafe { object.cell().write(Object::PROTOTYPE, compressed) };
        self.heap.barrier(object.cell().address());
    }
}
