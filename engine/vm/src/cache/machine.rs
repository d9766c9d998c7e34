//! The caches of machine code. What refills them runs no user code, so compiled code keeps all that it knows.

use thermos_heap::{Header, Kind, Object, ShapeWord, Value, WORD};

use super::watch::INTERCEPTORS;
use super::{Action, CacheCell};
use crate::{Atom, Attributes, Fuse, Key, Property, Slot, Vm, layout, names};

/// Where the own property of a name is, for every shape at once.
///
/// Each name that needs it has a column, and the entry of a shape is at the column plus the low 16 bits of the
/// shape's number. The entry is the shape word, XOR a code. So XOR with the shape word gives the code if the entry
/// is for that shape, and then it is for that column too; if not, it gives a number above 255.
pub struct OwnTable;

impl OwnTable {
    pub const COLUMNS: u32 = 1 << 16;
    /// A smaller code is the number of the word in the object. From here on, it counts words in the storage.
    pub const OUTLINE: u32 = 128;
    /// Neither the object nor any prototype has the name.
    pub const ABSENT: u32 = 255;

    /// Whether there is a code for this offset in the storage.
    pub const fn reaches(offset: u32) -> bool {
        Self::OUTLINE + offset / (WORD as u32) < Self::ABSENT
    }

    /// The column of the name that is the `serial`th to get one. Consecutive ones are spread far apart.
    pub const fn column(serial: u32) -> u32 {
        serial.wrapping_mul(40503) % Self::COLUMNS
    }
}

const _: () = assert!(2 * OwnTable::COLUMNS as usize * size_of::<u32>() <= layout::OWN_TABLE_SIZE);

#[inline(always)]
fn with_identity(value: Value, identity: u32) -> Option<Value> {
    (identity == 0 || value.as_callable()?.identity() == identity).then_some(value)
}

impl Vm {
    pub(crate) fn clear_own_table(&mut self) {
        if std::mem::take(&mut self.own_table_is_used) {
            // SAFETY: that is the table's size.
            unsafe { self.table::<u8>(layout::OWN_TABLE, 0).write_bytes(0, layout::OWN_TABLE_SIZE) }
        }
    }

    /// `receiver[name]`, unless that takes user code or throws.
    #[inline(always)]
    pub(crate) fn get_without_effects(&mut self, receiver: Value, name: Atom) -> Option<Value> {
        let object = match (receiver.as_object(), receiver.as_string()) {
            (Some(object), _) => object,
            (_, Some(string)) if name == names::LENGTH => return Some(string.len().into()),
            _ => self.prototype_of_primitive(receiver)?,
        };
        match self.get_case(object, name) {
            Some(case) => {
                Some(case.property(self, object)).filter(|found| !found.is_accessor()).map(|found| found.value)
            }
            None => self.search_without_effects(object, name),
        }
    }

    /// The same for a name that the code spells out.
    pub(crate) fn get_named_without_effects(&mut self, receiver: Value, name: Atom) -> Option<Value> {
        receiver.as_object().inspect(|&object| self.note_named_read(object));
        self.get_without_effects(receiver, name)
    }

    #[inline(never)]
    fn search_without_effects(&mut self, object: Object, name: Atom) -> Option<Value> {
        if let Some(length) = object.array_length().filter(|_| name == names::LENGTH) {
            return Some(length.into());
        }
        let slot = match self.is_private(name) {
            true => Some(self.named_slot(object, name)?),
            false => self.search_slots(Some(object), name, |_| true)?,
        };
        slot.map_or(Some(Value::UNDEFINED), |slot| (!slot.property().is_accessor()).then(|| slot.value()))
    }

    /// `receiver[key]`, unless that takes user code or throws.
    #[inline(always)]
    pub(crate) fn get_keyed_without_effects(&mut self, receiver: Value, key: Value) -> Option<Value> {
        // The common cases make no call, and so save no register.
        let found = receiver.as_object().and_then(|object| match key.as_int() {
            Some(index) => self.dense_elements(object).get(index as usize)?.present(),
            None => self.remembered_value(object, Self::known_name(key)?),
        });
        found.or_else(|| self.search_keyed_without_effects(receiver, key))
    }

    #[inline(never)]
    fn search_keyed_without_effects(&mut self, receiver: Value, key: Value) -> Option<Value> {
        // Most other keys are names that have been used before.
        if let Some((object, name)) = receiver.as_object().zip(Self::known_name(key)) {
            let table = self.dictionary(object).filter(|_| !object.kind().is_exotic());
            let telling = Attributes::WRITABLE | Attributes::LAZY;
            return match table.map(|table| Self::table_slot(table, name.0)) {
                Some(Some(slot)) if slot.attributes & telling == Attributes::WRITABLE => Some(slot.value()),
                Some(None) if object.kind() == Kind::Object && key.is_string() && !self.may_be_inherited(name) => {
                    Some(Value::UNDEFINED)
                }
                _ => self.get_without_effects(receiver, name),
            };
        }
        let index = match (!key.is_object()).then(|| self.to_key(key))?.ok()? {
            Key::Name(name) => return self.get_without_effects(receiver, name),
            Key::Index(index) => index,
        };
        if let Some(array) = crate::View::typed_array(receiver) {
            return Some(array.get(self, index as usize));
        }
        let found = match receiver.as_string() {
            Some(string) => self.text(string).get(index as usize).map(|unit| self.character_string(unit).into()),
            None => {
                let slot = self.element_slot(receiver.as_object().filter(|object| !object.kind().is_exotic())?, index);
                slot.is_none_or(|slot| !slot.property().is_accessor()).then(|| slot.map(Slot::value))?
            }
        };
        let fuse = Fuse::for_holes_in(receiver.as_object().map_or(Kind::String, Object::kind));
        found.or(self.is_intact(fuse).then_some(Value::UNDEFINED))
    }

    /// As [`Vm::get_without_effects`], and fills the cell if the value follows from the header. Unless `identity` is
    /// zero, it declines any value but a closure with that identity.
    #[inline]
    pub(crate) fn refill_inherited(
        &mut self,
        receiver: Value,
        name: Atom,
        cell: &mut CacheCell,
        identity: u32,
    ) -> Option<Value> {
        if let Some(object) = receiver.as_object()
            && let Some(case) =
                self.get_case(object, name).filter(|case| matches!(case.action, Action::Inherited | Action::Absent))
        {
            let value = with_identity(case.property(self, object).value, identity)?;
            (cell.header, cell.payload) = (object.header(), case.payload);
            self.watch(cell, name);
            return Some(value);
        }
        with_identity(self.get_without_effects(receiver, name)?, identity)
    }

    /// The same for a cell that is only ever used for strings, and so needs no header.
    pub(crate) fn refill_string_method(
        &mut self,
        string: Value,
        name: Atom,
        cell: &mut CacheCell,
        identity: u32,
    ) -> Option<Value> {
        let value = with_identity(self.get_without_effects(string, name)?, identity)?;
        cell.payload = value.bits();
        self.watch(cell, name);
        Some(value)
    }

    /// The getter that a prototype of `receiver` has for `name`. It fills the cell.
    pub(crate) fn refill_getter(
        &mut self,
        receiver: Value,
        name: Atom,
        cell: &mut CacheCell,
        identity: u32,
    ) -> Option<Value> {
        let object = receiver.as_object()?;
        let case = self.get_case(object, name).filter(|case| case.action == Action::InheritedAccessor)?;
        let getter = with_identity(case.property(self, object).getter(), identity)?;
        (cell.header, cell.payload) = (object.header(), getter.bits());
        self.watch(cell, name);
        Some(getter)
    }

    /// For an object that machine code has not made, which has this compressed prototype and no own `name`: the value
    /// that it inherits, or the getter. The cell's header is the prototype.
    pub(crate) fn refill_from_prototype(
        &mut self,
        prototype: u32,
        name: Atom,
        cell: &mut CacheCell,
        (identity, is_getter): (u32, bool),
    ) -> Option<Value> {
        // SAFETY: machine code has taken it from a header or from a constructor.
        let chain = unsafe { self.heap.expand(prototype) }.and_then(|cell| Value::from(cell).as_object());
        let slot = self.search_slots(chain, name, |_| true)?;
        let found = slot.map_or(Property::data(Value::UNDEFINED, Attributes::DATA), Slot::property);
        (found.is_accessor() == is_getter && !self.is_private(name)).then_some(())?;
        let value = with_identity(if is_getter { found.getter() } else { found.value }, identity)?;
        (cell.header, cell.payload) = (Header(prototype.into()), value.bits());
        self.watch(cell, name);
        Some(value)
    }

    /// Puts a compressed prototype in the cell, if nothing in its chain would intercept an assignment that adds the
    /// properties that `last` has from `first` on.
    pub(crate) fn refill_additions(
        &mut self,
        prototype: u32,
        last: ShapeWord,
        first: usize,
        cell: &mut CacheCell,
    ) -> bool {
        // SAFETY: machine code has taken it from a header or from a constructor.
        let chain = unsafe { self.heap.expand(prototype) }.and_then(|cell| Value::from(cell).as_object());
        for position in first..self.shapes.get(last).count() {
            if !self.nothing_intercepts(chain, self.shapes.entries(last)[position].name()) {
                return false;
            }
        }
        cell.payload = prototype.into();
        self.watch(cell, INTERCEPTORS);
        true
    }

    fn fill_own_table(&mut self, object: Object, column: u32, action: Action, offset: u64) {
        let code = match (action, offset as u32 / WORD as u32) {
            (Action::Inline, word) => word,
            (Action::Outline, word) if OwnTable::reaches(offset as u32) => OwnTable::OUTLINE + word,
            (Action::Absent, _) => OwnTable::ABSENT,
            _ => return,
        };
        let index = column % OwnTable::COLUMNS + object.shape().number() % OwnTable::COLUMNS;
        // SAFETY: the table has room for twice as many entries as there are columns.
        unsafe { self.table::<u32>(layout::OWN_TABLE, index as usize).write(object.shape().0 ^ code) };
        self.own_table_is_used = true;
    }

    /// As [`Vm::get_without_effects`], and fills the entry of a column for reads.
    #[inline]
    pub(crate) fn refill_own(&mut self, receiver: Value, name: Atom, column: u32) -> Option<Value> {
        let Some((object, case)) = receiver.as_object().and_then(|object| Some((object, self.get_case(object, name)?)))
        else {
            return self.get_named_without_effects(receiver, name);
        };
        if case.action != Action::Absent {
            self.fill_own_table(object, column, case.action, case.payload);
        } else if !self.may_be_inherited(name) {
            self.note_assumed_absent(name);
            self.fill_own_table(object, column, case.action, 0);
        }
        Some(case.property(self, object)).filter(|found| !found.is_accessor()).map(|found| found.value)
    }

    /// Stores to a property, or adds it, unless that takes user code or cannot be cached. It fills the entry of a
    /// column for writes.
    #[inline]
    pub(crate) fn store_own(&mut self, target: Value, name: Atom, value: Value, column: u32) -> bool {
        let Some(object) = target.as_object().filter(|object| object.kind() != Kind::Proxy) else { return false };
        let Some(case) = self.set_case(object, name).filter(|case| case.action != Action::InheritedAccessor) else {
            return false;
        };
        self.fill_own_table(object, column, case.action, case.payload);
        case.store(self, object, value).is_ok()
    }
}
