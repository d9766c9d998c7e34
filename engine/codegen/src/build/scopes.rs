//! Captured variables and globals.

use thermos_bytecode::{FunctionFlags, FunctionId, Reg};
use thermos_vm::feedback::Elements;
use thermos_vm::machine::FIRST_SCOPE_SLOT;
use thermos_vm::machine::metadata::Recipe;
use thermos_vm::{Atom, Closure, Helper, Storage, Value};

use super::effects::at;
use super::facts::{Change, Place};
use super::objects::MAX_PENDING_VALUES;
use super::{Builder, Flow};
use crate::ir::{Address, NodeId, Op, Rep, Width};
use crate::types::Types;

/// How many closures one call to the helper makes.
const DECLARATIONS_PER_CALL: usize = 6;

fn index_of(slot: u32) -> usize {
    FIRST_SCOPE_SLOT + slot as usize
}

impl Builder<'_, '_> {
    pub(super) fn closure_scope(&mut self, closure: NodeId) -> NodeId {
        match (self.pending(closure), self.closures.get(&closure)) {
            (Some(object), _) => self.resolve(object.values[0]),
            (_, Some(&(_, scope))) => scope,
            _ => self.load(closure, Closure::SCOPE, Types::VALUE),
        }
    }

    pub(super) fn new_scope(&mut self, parent: NodeId, length: u32) -> NodeId {
        let values = [vec![parent], vec![self.constant(Value::EMPTY); length as usize]].concat();
        self.put_off(Recipe::Storage, 0, values)
    }

    pub(super) fn clone_scope(&mut self, scope: NodeId, length: u32) -> NodeId {
        let values = (0..index_of(length)).map(|index| self.read_scope(scope, index, index == 0)).collect();
        self.put_off(Recipe::Storage, 0, values)
    }

    pub(super) fn scope_at(&mut self, register: Reg, depth: u16) -> NodeId {
        let scope = self.get(register);
        (0..depth).fold(scope, |scope, _| self.read_scope(scope, 0, true))
    }

    fn read_scope(&mut self, scope: NodeId, index: usize, is_constant: bool) -> NodeId {
        if let Some(object) = self.pending(scope) {
            return self.resolve(object.values[index]);
        }
        let written = self.state.facts.value(scope, Place::Scoped(index as u32));
        let place = if is_constant { Place::Constant(index as u32) } else { Place::Scoped(index as u32) };
        self.remember(scope, place, |b| {
            written.unwrap_or_else(|| b.load(scope, Storage::size_for(index), Types::all()))
        })
    }

    pub(super) fn get_scoped(&mut self, scope: NodeId, slot: u32, is_constant: bool) -> NodeId {
        self.read_scope(scope, index_of(slot), is_constant)
    }

    pub(super) fn get_scoped_function(&mut self, scope: NodeId, slot: u32, function: FunctionId) -> NodeId {
        if self.pending(scope).is_some() {
            return self.get_scoped(scope, slot, true);
        }
        let closure = self.add(
            Op::Fixed(at(Storage::size_for(index_of(slot)), Width::Word)),
            &[scope],
            Rep::Tagged,
            Types::FUNCTION,
        );
        self.closures.insert(closure, (function, scope));
        closure
    }

    pub(super) fn get_imported(&mut self, scope: NodeId, slot: u32) -> NodeId {
        let (scope, offset) = (self.tagged(scope), Storage::size_for(index_of(slot)));
        let inputs =
            [self.load(scope, offset, Types::PLAIN), self.load_int(scope, offset + thermos_vm::WORD, Width::Int)];
        let address = Address { indexed: true, ..at(Storage::size_for(FIRST_SCOPE_SLOT), Width::Word) };
        self.add(Op::Load(address), &inputs, Rep::Tagged, Types::all())
    }

    pub(super) fn set_scoped(&mut self, scope: NodeId, slot: u32, value: NodeId) {
        let index = index_of(slot);
        if self.pending(scope).is_some() {
            return self.update_pending(scope, |object| object.values[index] = value);
        }
        let (value, scope, place) = (self.materialize(value), self.resolve(scope), Place::Scoped(index as u32));
        self.store(&[scope], Storage::size_for(index), value);
        self.change(Change::Place(place));
        self.state.facts.set_value(scope, place, value);
    }

    pub(super) fn declare_functions(&mut self, scope: NodeId, first: u32, functions: &[(FunctionId, FunctionFlags)]) {
        if self.pending(scope).is_some() && functions.len() <= MAX_PENDING_VALUES / 6 {
            for (slot, &(function, flags)) in (first..).zip(functions) {
                let closure = self.new_closure(function, flags, self.resolve(scope));
                self.set_scoped(self.resolve(scope), slot, closure);
            }
            return;
        }
        let scope = self.tagged(scope);
        for (slot, chunk) in (first..).step_by(DECLARATIONS_PER_CALL).zip(functions.chunks(DECLARATIONS_PER_CALL)) {
            let identity = |index| {
                chunk.get(index).map_or(0, |&(function, flags)| u64::from(Closure::pack_identity(function, flags)))
            };
            let [a, b, c] = [0, 2, 4].map(|index| self.word(identity(index) | identity(index + 1) << 32));
            let slot = self.int(slot as i32);
            self.quiet(Helper::DeclareFunctions, &[scope, slot, a, b, c], Types::empty());
        }
        self.change(Change::Anything);
    }

    /// The address of a global's value, if it has always been plain data.
    fn global_address(&mut self, name: Atom, for_write: bool) -> Flow<Option<NodeId>> {
        Ok((self.observe()?.elements() == Elements::NAME).then(|| {
            let cell = Default::default();
            self.add(Op::GlobalAddress { name, cell, for_write, exit: self.exit() }, &[], Rep::Word, Types::empty())
        }))
    }

    pub(super) fn get_global(&mut self, name: Atom, or_undefined: bool) -> Flow<NodeId> {
        let vm = self.vm_node();
        if let Some(known) = self.state.facts.value(vm, Place::Global(name)) {
            return Ok(known);
        }
        match self.global_address(name, false)? {
            Some(address) => Ok(self.remember(vm, Place::Global(name), |b| b.load(address, 0, Types::VALUE))),
            None => {
                let inputs = [self.int(name.0 as i32), self.int(or_undefined.into())];
                self.general(Helper::GetGlobal, &inputs, Types::VALUE)
            }
        }
    }

    pub(super) fn set_global(&mut self, name: Atom, value: NodeId, strict: bool) -> Flow {
        let value = self.materialize(value);
        let Some(address) = self.global_address(name, true)? else {
            let inputs = [self.int(name.0 as i32), self.tagged(value), self.int(strict.into())];
            return self.general(Helper::SetGlobal, &inputs, Types::empty()).map(drop);
        };
        self.store(&[address], 0, value);
        self.change(Change::Place(Place::Named(name)));
        self.change(Change::Place(Place::Global(name)));
        let vm = self.vm_node();
        self.state.facts.set_value(vm, Place::Global(name), value);
        Ok(())
    }
}
