//! The interpreter's slow paths, kept out of its loop. Each records what it saw, then does the general operation.

use thermos_bytecode::{FunctionFlags, Op, Relation, Routine, SwitchKind, SwitchTable};
use thermos_heap::{ShapeWord, Storage, Value};

use crate::feedback::{Elements, OVERFLOW, RAN, Target, Types};
use crate::{Arithmetic, Atom, Code, Instruction, IteratorRecord, JsResult, Key, Slot, Vm, holds};

impl Vm {
    #[inline(never)]
    pub(super) fn arithmetic_at(
        &mut self,
        instruction: &Instruction,
        operation: Arithmetic,
        a: Value,
        b: Value,
    ) -> JsResult {
        instruction.note(Types::of_both(a, b));
        let result = match (a.as_string(), b.as_string()) {
            (Some(a), Some(b)) if operation == Arithmetic::Add => self.concat(a, b)?.into(),
            _ => self.arithmetic(operation, a, b)?,
        };
        instruction.note(if result.is_int() { 0 } else { OVERFLOW });
        Ok(result)
    }

    #[inline(never)]
    pub(super) fn unary_at(&mut self, instruction: &Instruction, value: Value) -> JsResult {
        instruction.note(Types::of(value).bits());
        let result = match instruction.op {
            Op::Increment { by, .. } => self.increment(value, by),
            Op::Negate { .. } => self.negate(value),
            Op::BitNot { .. } => self.bit_not(value),
            Op::ToNumber { .. } => self.to_number(value).map(Value::number),
            Op::ToNumeric { .. } => self.to_numeric(value),
            Op::ToString { .. } => self.to_string(value).map(Value::from),
            _ => self.bind_this(value),
        }?;
        instruction.note(if result.is_int() { 0 } else { OVERFLOW });
        Ok(result)
    }

    pub(crate) fn bind_this(&mut self, this: Value) -> JsResult {
        Ok(if this.is_nullish() { self.global() } else { self.to_object(this)? }.into())
    }

    #[inline(never)]
    pub(super) fn compare_at(
        &mut self,
        instruction: &Instruction,
        relation: Relation,
        a: Value,
        b: Value,
    ) -> JsResult<bool> {
        instruction.note(Types::of_both(a, b));
        match (a.as_number(), b.as_number()) {
            (Some(a), Some(b)) => Ok(holds(relation, a.partial_cmp(&b))),
            _ => self.compare(relation, a, b),
        }
    }

    /// `key in object`
    pub(crate) fn has_in(&mut self, key: Value, object: Value) -> JsResult<bool> {
        let Some(target) = object.as_object() else {
            let message =
                format!("Cannot use 'in' operator to search for '{}' in {}", self.describe(key), self.describe(object));
            return Err(self.type_error(&message));
        };
        let key = self.to_key(key)?;
        if let Key::Name(name) = key
            && let Some(case) = self.get_case(target, name)
        {
            return Ok(case.action != crate::cache::Action::Absent);
        }
        self.has_property(target, key)
    }

    /// The integer or atom that a switch looks up for a value, if a case could match it.
    #[inline]
    pub(crate) fn switch_case(&mut self, kind: SwitchKind, value: Value) -> Option<i32> {
        if kind == SwitchKind::Int {
            return value.as_int().or((value == Value::NEGATIVE_ZERO).then_some(0));
        }
        let string = value.as_string()?;
        let atom = string.known_atom().or_else(|| {
            let (hash, text) = (self.string_hash(string), self.text(string));
            self.atoms.find(text, hash, false).map(|_| self.intern(string))
        });
        atom.map(|atom| atom.0 as i32)
    }

    #[inline(never)]
    pub(super) fn switch_at(&mut self, instruction: &Instruction, table: &SwitchTable, value: Value) -> Option<u32> {
        let target = self.switch_case(table.kind, value).and_then(|case| crate::code::switch_target(table, case));
        instruction.note(
            Types::of(value).bits()
                | if target.is_some() { crate::feedback::TAKEN } else { crate::feedback::NOT_TAKEN },
        );
        target
    }

    /// Fills the site's cell if it can, and notes how that went.
    #[inline(never)]
    pub(super) fn global_slot_at(&mut self, instruction: &Instruction, name: Atom, for_write: bool) -> Option<Slot> {
        let site = self.own_site(instruction);
        let slot = site.seen.is_empty().then(|| self.fill_global_cell(&mut site.cell, name, for_write)).flatten();
        instruction.note(if slot.is_some() { Elements::NAME } else { Elements::GENERIC }.bits());
        slot
    }

    #[inline(never)]
    pub(super) fn template_shape_at(&mut self, instruction: &Instruction, names: &[Atom]) -> ShapeWord {
        let shape = self.literal_shape(names);
        let site = self.own_site(instruction);
        instruction.note(RAN);
        if site.seen.is_empty() {
            site.shapes[0] = shape;
        }
        shape
    }

    #[inline(never)]
    pub(super) fn define_keyed_at(
        &mut self,
        instruction: &Instruction,
        target: Value,
        key: Value,
        value: Value,
    ) -> JsResult<()> {
        if let Some(name) = self.sole_name(instruction, key) {
            instruction.note(Elements::NAME.bits());
            return self.define_at_site(instruction, target, name, value);
        }
        instruction.note(Elements::GENERIC.bits());
        let key = self.to_key(key)?;
        self.define_keyed(target, key, value)
    }

    #[inline(never)]
    pub(super) fn declare_functions(&mut self, code: &Code, scope: Value, slot: u32, list: u32) {
        let storage = Storage::from_value(scope).expect("a scope is a storage");
        for (index, &(function, flags)) in code.body.declarations[list as usize].iter().enumerate() {
            let closure = self.new_closure(function, flags, scope);
            storage.set(&self.heap, super::FIRST_SLOT + slot as usize + index, closure);
        }
    }

    pub(crate) fn close_iterator(&mut self, record: IteratorRecord, quiet: bool) -> JsResult<()> {
        self.iterator_close(record).or_else(|pending| if quiet { Ok(()) } else { Err(pending) })
    }

    /// Runs a routine, and records what machine code needs to know to do without it.
    pub(super) fn observe_routine(
        &mut self,
        instruction: &Instruction,
        routine: Routine,
        values: &[Value],
    ) -> JsResult {
        match (routine, values) {
            (Routine::CallSpread | Routine::ConstructSpread, &[callee, second, _]) => {
                let result = self.run_routine(routine, values)?;
                let callee = callee.as_callable().filter(|callee| !callee.is_native());
                let makes_receiver = routine == Routine::ConstructSpread
                    && callee.is_some_and(|callee| !callee.flags().contains(FunctionFlags::DERIVED));
                let is_loose =
                    makes_receiver && second.as_callable().is_none_or(|target| target.instance_prototype() == 0);
                instruction
                    .note_call(Target::new(callee.map(|callee| callee.function()), 1).with_flags(false, is_loose));
                return Ok(result);
            }
            (Routine::GetSuper, &[base, key, _]) => {
                let name = Self::known_name(key).filter(|_| base.is_object());
                let is_quiet = name.is_some_and(|name| self.get_without_effects(base, name).is_some());
                instruction.note(if is_quiet { Elements::NAME } else { Elements::GENERIC }.bits());
            }
            _ => {}
        }
        self.run_routine(routine, values)
    }
}
