//! What a header answers for a name, and the two shared tables that remember it.

use std::mem::offset_of;

use thermos_heap::{Header, Object, ShapeWord, Value};

use crate::{Atom, Attributes, JsResult, Key, Location, Property, ShapeEntry, ShapeFlags, Slot, Vm, layout, names};

const GET_ENTRIES: usize = 4096;
const SET_ENTRIES: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Action {
    /// Reads or writes an own property at an offset.
    Inline,
    Outline,
    /// The payload is the value of a prototype's property.
    Inherited,
    /// The payload is undefined.
    Absent,
    /// The payload is the accessor pair of a prototype's property.
    InheritedAccessor,
    /// The accessor pair is an own property, at an offset.
    InlineAccessor,
    OutlineAccessor,
    /// Adds a property at an offset. The new shape is in the upper half of the payload.
    AddInline,
    AddOutline,
}

impl Action {
    /// Whether it holds only while no prototype changes.
    pub(crate) fn depends_on_prototypes(self) -> bool {
        !matches!(self, Action::Inline | Action::Outline | Action::InlineAccessor | Action::OutlineAccessor)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Case {
    pub(crate) action: Action,
    pub(crate) payload: u64,
}

impl Case {
    fn at(location: Location, [inline, outline]: [Action; 2], shape: ShapeWord) -> Case {
        let (action, offset) = match location {
            Location::Inline(offset) => (inline, offset),
            Location::Outline(offset) => (outline, offset),
        };
        Case { action, payload: u64::from(shape.0) << 32 | u64::from(offset) }
    }

    #[inline(always)]
    fn value(self) -> Value {
        // SAFETY: a prototype holds the value for as long as the case is valid.
        unsafe { Value::from_bits(self.payload) }
    }

    /// The property that the case finds on `object`.
    #[inline(always)]
    pub(crate) fn property(self, vm: &Vm, object: Object) -> Property {
        let own = |location, attributes| vm.slot_at(object, location, attributes).property();
        let offset = self.payload as u32;
        match self.action {
            Action::Inline | Action::AddInline => own(Location::Inline(offset), Attributes::DATA),
            Action::Outline | Action::AddOutline => own(Location::Outline(offset), Attributes::DATA),
            Action::Inherited | Action::Absent => Property::data(self.value(), Attributes::DATA),
            Action::InheritedAccessor => Property::data(self.value(), Attributes::ACCESSOR),
            Action::InlineAccessor => own(Location::Inline(offset), Attributes::ACCESSOR),
            Action::OutlineAccessor => own(Location::Outline(offset), Attributes::ACCESSOR),
        }
    }

    #[inline(always)]
    pub(crate) fn store(self, vm: &mut Vm, object: Object, value: Value) -> JsResult<()> {
        let (offset, shape) = (self.payload as u32, ShapeWord((self.payload >> 32) as u32));
        match self.action {
            Action::Inline => vm.slot_at(object, Location::Inline(offset), Attributes::DATA).store(vm, value),
            Action::Outline => vm.slot_at(object, Location::Outline(offset), Attributes::DATA).store(vm, value),
            Action::AddInline => vm.transition_at(object, shape, Location::Inline(offset), value),
            Action::AddOutline => vm.transition_at(object, shape, Location::Outline(offset), value),
            _ => return vm.call(self.property(vm, object).setter(), object.into(), &[value]).map(drop),
        }
        Ok(())
    }
}

#[repr(C)]
struct Entry {
    header: Header,
    name: Atom,
    /// The entry is stale once the stamp of its name has moved on.
    stamp: u32,
    case: Case,
}

const _: () = assert!(layout::GET_CACHE + GET_ENTRIES * size_of::<Entry>() <= layout::SET_CACHE);
const _: () = assert!(layout::SET_CACHE + SET_ENTRIES * size_of::<Entry>() <= layout::SET_CACHE_END);

/// The table of reads, for machine code. What an entry says of an own property holds whatever its stamp is.
pub struct ReadTable;

impl ReadTable {
    /// An entry's index is `(header ^ name << NAME_SHIFT) * FACTOR >> HASH_SHIFT`, modulo `LENGTH`.
    pub const NAME_SHIFT: u32 = 20;
    pub const FACTOR: u64 = 0x9e37_79b9_7f4a_7c15;
    pub const HASH_SHIFT: u32 = 40;
    pub const LENGTH: usize = GET_ENTRIES;
    pub const ENTRY_SIZE: usize = size_of::<Entry>();
    /// The first entry's fields, as distances from the VM.
    pub const HEADER: usize = layout::GET_CACHE + offset_of!(Entry, header);
    pub const NAME: usize = layout::GET_CACHE + offset_of!(Entry, name);
    pub const ACTION: usize = layout::GET_CACHE + offset_of!(Entry, case.action);
    pub const OFFSET: usize = layout::GET_CACHE + offset_of!(Entry, case.payload);
    /// The actions for own data, and that for a name that nothing had.
    pub const INLINE: u8 = Action::Inline as u8;
    pub const OUTLINE: u8 = Action::Outline as u8;
    pub const ABSENT: u8 = Action::Absent as u8;
}

impl Vm {
    /// The numbers of shapes and names are about to be reused.
    pub(crate) fn clear_read_table(&mut self) {
        // SAFETY: that is the table's size, and zeroes are valid entries.
        unsafe { self.table::<Entry>(layout::GET_CACHE, 0).write_bytes(0, GET_ENTRIES) }
    }

    #[inline(always)]
    fn entry(&self, (table, length): (usize, usize), header: Header, name: Atom) -> *mut Entry {
        let hash = (header.0 ^ u64::from(name.0) << ReadTable::NAME_SHIFT).wrapping_mul(ReadTable::FACTOR)
            >> ReadTable::HASH_SHIFT;
        self.table(table, hash as usize % length)
    }

    /// The value that a read gives, if the table knows it to be plain data.
    #[inline(always)]
    pub(super) fn remembered_value(&self, object: Object, name: Atom) -> Option<Value> {
        // SAFETY: the entry is within the table, for which zeroes are valid entries.
        let entry = unsafe { &*self.entry((layout::GET_CACHE, GET_ENTRIES), object.header(), name) };
        (entry.header == object.header() && entry.name == name && entry.stamp == self.stamp_of(name)).then_some(())?;
        let (Case { action, payload }, inline) = (entry.case, object.cell().address());
        if action as u8 <= Action::Outline as u8 {
            let base = std::hint::select_unpredictable(action == Action::Inline, inline, self.slots_address(object));
            return Some(Slot { address: base + payload as u32 as usize, attributes: Attributes::DATA }.value());
        }
        matches!(action, Action::Inherited | Action::Absent).then(|| entry.case.value())
    }

    #[inline(always)]
    fn remembered(
        &mut self,
        table: (usize, usize),
        object: Object,
        name: Atom,
        resolve: fn(&mut Vm, Object, Atom) -> Option<Case>,
    ) -> Option<Case> {
        let header = object.header();
        let entry = self.entry(table, header, name);
        // SAFETY: the index is within the table, for which zeroes are valid entries.
        unsafe {
            if (*entry).header == header && (*entry).name == name && (*entry).stamp == self.stamp_of(name) {
                return Some((*entry).case);
            }
            let case = resolve(self, object, name)?;
            entry.write(Entry { header, name, stamp: self.stamp_of(name), case });
            Some(case)
        }
    }

    /// How every object with this one's header answers a read of `name`, if they all answer alike.
    #[inline(always)]
    pub(crate) fn get_case(&mut self, object: Object, name: Atom) -> Option<Case> {
        self.remembered((layout::GET_CACHE, GET_ENTRIES), object, name, Self::resolve_get)
    }

    #[inline(always)]
    pub(crate) fn set_case(&mut self, object: Object, name: Atom) -> Option<Case> {
        self.remembered((layout::SET_CACHE, SET_ENTRIES), object, name, Self::resolve_set)
    }

    /// Whether the header says all there is to say about the object's own `name`.
    fn header_decides(&mut self, object: Object, name: Atom) -> bool {
        let flags = self.shape_flags(object);
        let is_lazy =
            flags.contains(ShapeFlags::LAZY_FUNCTION) && matches!(name, names::LENGTH | names::NAME | names::PROTOTYPE);
        !flags.contains(ShapeFlags::DICTIONARY) && !is_lazy && self.is_stored(object, name)
    }

    /// Whether the object keeps `name`, if it has it, in an ordinary slot.
    pub(super) fn is_stored(&mut self, object: Object, name: Atom) -> bool {
        !(object.kind().is_array() && name == names::LENGTH) && self.exotic_for(object, Some(Key::Name(name))).is_none()
    }

    /// The first slot for `name` from `link` on that `wanted` accepts. The outer `None` is "cannot tell".
    pub(super) fn search_slots(
        &mut self,
        mut link: Option<Object>,
        name: Atom,
        wanted: fn(Slot) -> bool,
    ) -> Option<Option<Slot>> {
        while let Some(holder) = link {
            self.is_stored(holder, name).then_some(())?;
            match self.named_slot(holder, name) {
                Some(slot) if slot.attributes.contains(Attributes::LAZY) => return None,
                Some(slot) if wanted(slot) => return Some(Some(slot)),
                _ => link = holder.prototype(&self.heap),
            }
        }
        Some(None)
    }

    fn inherited_slot(&mut self, object: Object, name: Atom) -> Option<Option<Slot>> {
        let first = object.prototype(&self.heap).filter(|_| self.may_be_inherited(name));
        self.search_slots(first, name, |_| true)
    }

    fn own_case(&mut self, object: Object, name: Atom) -> Option<(Case, Attributes)> {
        let (position, attributes) = self.shapes.find(object.shape(), name)?;
        let actions = match attributes.contains(Attributes::ACCESSOR) {
            true => [Action::InlineAccessor, Action::OutlineAccessor],
            false => [Action::Inline, Action::Outline],
        };
        Some((Case::at(self.shapes.get(object.shape()).location(position), actions, ShapeWord(0)), attributes))
    }

    #[inline(never)]
    fn resolve_get(&mut self, object: Object, name: Atom) -> Option<Case> {
        self.header_decides(object, name).then_some(())?;
        if let Some((case, _)) = self.own_case(object, name) {
            return Some(case);
        }
        (!self.is_private(name)).then_some(())?;
        let (action, value) = match self.inherited_slot(object, name)? {
            Some(slot) if slot.property().is_accessor() => (Action::InheritedAccessor, slot.value()),
            Some(slot) => (Action::Inherited, slot.value()),
            None => (Action::Absent, Value::UNDEFINED),
        };
        Some(Case { action, payload: value.bits() })
    }

    /// Whether no prototype from `chain` on has a setter or a read-only property of this name, shadowed or not.
    pub(super) fn nothing_intercepts(&mut self, chain: Option<Object>, name: Atom) -> bool {
        !self.may_be_inherited(name)
            || matches!(self.search_slots(chain, name, |slot| !slot.property().is_writable()), Some(None))
    }

    fn may_cache_store(&mut self, object: Object, name: Atom) -> bool {
        let is_watched =
            self.shape_flags(object).contains(ShapeFlags::PROTOTYPE) || Self::is_watched_own(object.kind(), name);
        !is_watched && self.header_decides(object, name)
    }

    #[inline(never)]
    fn resolve_set(&mut self, object: Object, name: Atom) -> Option<Case> {
        self.may_cache_store(object, name).then_some(())?;
        if let Some((case, attributes)) = self.own_case(object, name) {
            return attributes.contains(Attributes::WRITABLE).then_some(case);
        }
        (!self.is_private(name)).then_some(())?;
        if self.nothing_intercepts(object.prototype(&self.heap), name) {
            return self.add_case(object, name);
        }
        let found = self.inherited_slot(object, name)??.property();
        let has_setter = found.is_accessor() && !found.setter().is_undefined();
        has_setter.then(|| Case { action: Action::InheritedAccessor, payload: found.value.bits() })
    }

    /// How to define `name` as a new data property, whatever the prototypes have.
    pub(crate) fn add_case(&mut self, object: Object, name: Atom) -> Option<Case> {
        let is_closed = self.shape_flags(object).intersects(ShapeFlags::NOT_EXTENSIBLE | ShapeFlags::LAZY_FUNCTION);
        (!is_closed && self.may_cache_store(object, name)).then_some(())?;
        let entry = ShapeEntry::new(name, Attributes::DATA);
        let child = self.shapes.existing_child(object.shape(), entry).or_else(|| {
            let may_grow = self.may_stay_shaped(object, name) && self.shapes.find(object.shape(), name).is_none();
            may_grow.then(|| self.shapes.child(object.shape(), entry))
        })?;
        let row = self.shapes.get(child);
        Some(Case::at(row.location(row.count() - 1), [Action::AddInline, Action::AddOutline], child))
    }

    /// `[[Get]]` of a name.
    #[inline]
    pub fn get_named(&mut self, object: Object, name: Atom, receiver: Value) -> JsResult {
        match self.get_case(object, name) {
            Some(case) => self.property_value(case.property(self, object), receiver),
            None => self.get_named_uncached(object, name, receiver),
        }
    }

    pub(super) fn get_named_uncached(&mut self, object: Object, name: Atom, receiver: Value) -> JsResult {
        if self.is_private(name) {
            let missing = "Cannot read private member {} from an object whose class did not declare it";
            return self.private_slot(object, name, missing).map(Slot::value);
        }
        self.get_with_receiver(object, Key::Name(name), receiver)
    }

    fn private_slot(&mut self, object: Object, name: Atom, missing: &str) -> JsResult<Slot> {
        self.named_slot(object, name).ok_or_else(|| match self.atom_text(name) {
            field if field.starts_with('#') => self.type_error(&missing.replace("{}", &field)),
            // The brand of private methods has the name of its class.
            class => self.type_error(&format!("Receiver must be an instance of class {class}")),
        })
    }

    /// `[[Set]]` of a name, with the object as the receiver.
    #[inline]
    pub(crate) fn set_named(&mut self, object: Object, name: Atom, value: Value) -> JsResult<bool> {
        match self.set_case(object, name) {
            Some(case) => case.store(self, object, value).map(|()| true),
            None => self.set_named_uncached(object, name, value),
        }
    }

    fn set_named_uncached(&mut self, object: Object, name: Atom, value: Value) -> JsResult<bool> {
        if self.is_private(name) {
            let missing = "Cannot write private member {} to an object whose class did not declare it";
            self.private_slot(object, name, missing)?.store(self, value);
            return Ok(true);
        }
        if self.is_stored(object, name) {
            match self.named_slot(object, name) {
                Some(slot) if slot.attributes & (Attributes::WRITABLE | Attributes::LAZY) == Attributes::WRITABLE => {
                    self.announce_change(object, name);
                    slot.store(self, value);
                    return Ok(true);
                }
                None if self.ordinary_is_extensible(object)
                    && self.nothing_intercepts(object.prototype(&self.heap), name) =>
                {
                    self.put(object, name, value, Attributes::DATA);
                    return Ok(true);
                }
                _ => {}
            }
        } else if let Some(length @ 0..) = value.as_int().filter(|_| object.kind() == thermos_heap::Kind::Array) {
            return Ok(self.set_array_length(object, length as u32));
        }
        self.set_with_receiver(object, Key::Name(name), value, object.into())
    }
}
