//! Global bindings. A cell holds the address of the binding's value, and is cleared when that moves or goes.

use thermos_heap::{Object, Value};

use super::CacheCell;
use crate::{Atom, Attributes, JsResult, Key, Slot, Table, Throw, Vm};

impl Vm {
    /// A global `let`, `const` or class. Its value is empty until it is initialised.
    pub fn global_lexical(&self, name: Atom) -> Option<Slot> {
        Self::table_slot(self.realm().lexicals?, name.0)
    }

    pub fn declare_global_lexical(&mut self, name: Atom, is_constant: bool) {
        let (table, key) = (self.realm().lexicals.unwrap_or_else(|| Table::new(self, 0)), self.atom_value(name));
        let attributes = if is_constant { Attributes::empty() } else { Attributes::WRITABLE };
        let grown = table.insert(self, key, name.0, Value::EMPTY, attributes);
        self.realm_mut().lexicals = Some(grown);
        if grown == table { self.clear_cells_of(name) } else { self.clear_all_cells() }
    }

    pub fn initialize_global_lexical(&mut self, name: Atom, value: Value) {
        self.global_lexical(name).expect("the script declared it").store(self, value);
    }

    /// A dictionary has got a new table.
    pub(crate) fn table_moved(&self, object: Object) {
        if self.is_global_object(object) {
            self.clear_all_cells();
        }
    }

    /// Fills the cell, if the binding is plain data that has a value. A cell is for reads or for writes.
    pub(crate) fn fill_global_cell(&mut self, cell: &mut CacheCell, name: Atom, for_write: bool) -> Option<Slot> {
        let slot = self.global_lexical(name).or_else(|| {
            // This makes a lazy value.
            self.ordinary_get_own_property(self.global(), Key::Name(name)).ok()?;
            self.named_slot(self.global(), name)
        })?;
        let is_plain = !slot.value().is_empty() && !slot.attributes.intersects(Attributes::ACCESSOR | Attributes::LAZY);
        // An object that inherits from the global object may have the value in a cell of its own.
        let may_write = slot.property().is_writable() && !self.global_is_inherited_from;
        (is_plain && (!for_write || may_write)).then(|| {
            cell.payload = slot.address as u64;
            self.watch(cell, name);
            slot
        })
    }

    pub fn uninitialized(&mut self, name: Atom) -> Throw {
        self.reference_error(&match self.atom_text(name).as_str() {
            "this" => {
                "Must call super constructor in derived class before accessing 'this' or returning from derived constructor".into()
            }
            name => format!("Cannot access '{name}' before initialization"),
        })
    }

    pub fn not_defined(&mut self, name: Atom) -> Throw {
        self.reference_error(&format!("{} is not defined", self.atom_text(name)))
    }

    pub fn get_global(&mut self, name: Atom, or_undefined: bool) -> JsResult {
        if let Some(slot) = self.global_lexical(name) {
            return slot.value().present().ok_or_else(|| self.uninitialized(name));
        }
        match self.has_property(self.global(), Key::Name(name))? {
            true => self.get(self.global(), name),
            false if or_undefined => Ok(Value::UNDEFINED),
            false => Err(self.not_defined(name)),
        }
    }

    pub fn set_global(&mut self, name: Atom, value: Value, strict: bool) -> JsResult<()> {
        match self.global_lexical(name) {
            Some(slot) if slot.value().is_empty() => Err(self.uninitialized(name)),
            Some(slot) if !slot.property().is_writable() => Err(self.type_error("Assignment to constant variable.")),
            Some(slot) => {
                slot.store(self, value);
                Ok(())
            }
            None if strict && !self.has_property(self.global(), Key::Name(name))? => Err(self.not_defined(name)),
            None => self.set_value(self.global().into(), Key::Name(name), value, strict),
        }
    }
}
