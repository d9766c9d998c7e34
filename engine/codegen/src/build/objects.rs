//! Allocation. A small object, array, scope or closure is put off until something needs its address, and if nothing
//! does, it is never made.

use std::mem::offset_of;
use std::rc::Rc;

use thermos_bytecode::{FunctionFlags, FunctionId};
use thermos_vm::machine::metadata::Recipe;
use thermos_vm::{
    Atom, Closure, Core, Headers, Helper, Kind, Location, Object, Root, ShapeWord, SizeClass, Storage, Value, Vm, WORD,
};

use super::facts::Place;
use super::{Allocation, Builder, Flow};
use crate::ir::{NodeId, Op, Order, Rep, Virtual, Width};
use crate::types::Types;

/// A larger object makes every exit that mentions it long.
pub(super) const MAX_PENDING_VALUES: usize = 24;
const MAX_PENDING_OBJECTS: usize = 12;

/// Where an object is made, in terms that are the same in every attempt.
pub(super) type Birth = (u64, u32, Recipe);

impl Builder<'_, '_> {
    /// The node that stands for a value now: an object that was put off may have been allocated since.
    pub(super) fn resolve(&self, node: NodeId) -> NodeId {
        match self.state.objects.iter().find(|object| object.0 == node) {
            Some((_, Allocation::Done(real))) => *real,
            _ => node,
        }
    }

    pub(super) fn pending(&self, node: NodeId) -> Option<Rc<Virtual>> {
        self.state.pending(node).cloned()
    }

    pub(super) fn pending_as(&self, node: NodeId, recipe: Recipe) -> Option<Rc<Virtual>> {
        self.pending(node).filter(|object| object.recipe == recipe)
    }

    /// The elements of an array or an arguments object that has not been allocated, if it has no hole.
    pub(super) fn pending_elements(&self, list: NodeId) -> Option<Vec<NodeId>> {
        let list = self.state.pending(list)?;
        let values = match list.recipe {
            Recipe::Array => &list.values[..],
            Recipe::Arguments => &list.values[1..],
            _ => return None,
        };
        let is_hole = |value: NodeId| self.types(value) == Types::EMPTY;
        values.iter().map(|&value| Some(self.resolve(value)).filter(|&value| !is_hole(value))).collect()
    }

    pub(super) fn update_pending(&mut self, node: NodeId, change: impl FnOnce(&mut Virtual)) {
        if let Some((_, Allocation::Pending(object))) = self.state.objects.iter_mut().find(|object| object.0 == node) {
            change(Rc::make_mut(object));
        }
    }

    pub(super) fn put_off(&mut self, recipe: Recipe, detail: u32, values: Vec<NodeId>) -> NodeId {
        let node = self.new_node(
            Op::Virtual,
            &[],
            Rep::Tagged,
            if recipe == Recipe::Closure { Types::FUNCTION } else { Types::PLAIN },
        );
        self.births.insert(node, (self.frame().path, self.frame().pc, recipe));
        let is_large = values.len() > MAX_PENDING_VALUES || self.state.objects.len() >= MAX_PENDING_OBJECTS;
        self.state.objects.push((node, Allocation::Pending(Rc::new(Virtual { recipe, detail, values }))));
        if is_large || !self.guesses || self.runs_seldom() { self.materialize(node) } else { node }
    }

    /// Points every slot at what stands for it now, and drops the objects that no slot leads to.
    pub(super) fn tidy_objects(&mut self) {
        if self.state.objects.is_empty() {
            return;
        }
        self.state.slots = self.state.slots.iter().map(|slot| slot.map(|node| self.resolve(node))).collect();
        let mut kept: Vec<(NodeId, Allocation)> = Vec::new();
        let mut reached: Vec<NodeId> = self.state.slots.iter().flatten().copied().collect();
        while let Some(node) = reached.pop() {
            if let Some(object) = self.pending(node).filter(|_| kept.iter().all(|object| object.0 != node)) {
                let values: Vec<NodeId> = object.values.iter().map(|&value| self.resolve(value)).collect();
                reached.extend(&values);
                kept.push((node, Allocation::Pending(Rc::new(Virtual { values, ..*object }))));
            }
        }
        self.state.objects = kept;
    }

    /// Allocates an object that was put off, with all that it refers to.
    pub(super) fn materialize(&mut self, node: NodeId) -> NodeId {
        let Some(object) = self.pending(node) else { return self.resolve(node) };
        // Only a scope's slots can close a cycle, so those are filled afterwards.
        let early = if object.recipe == Recipe::Storage { 1 } else { object.values.len() };
        object.values[..early].iter().for_each(|&value| _ = self.materialize(value));
        if self.pending(node).is_none() {
            return self.resolve(node);
        }
        let empty = self.constant(Value::EMPTY);
        let values: Vec<NodeId> = object
            .values
            .iter()
            .map(|&value| if self.pending(value).is_some() { empty } else { self.resolve(value) })
            .collect();
        let real = match object.recipe {
            Recipe::Object => self.allocate_object(ShapeWord(object.detail), values[0], &values[1..]),
            Recipe::Array => self.allocate_array(&values),
            Recipe::Storage => self.allocate_scope(&values),
            Recipe::Closure => self.allocate_closure(object.detail, values[0]),
            Recipe::Arguments => {
                let inputs = [self.int(object.detail as i32), self.spill(&values), self.int(values.len() as i32)];
                self.quiet(Helper::NewArguments, &inputs, Types::PLAIN)
            }
        };
        self.state
            .objects
            .iter_mut()
            .filter(|object| object.0 == node)
            .for_each(|object| object.1 = Allocation::Done(real));
        for (index, (&late, _)) in object.values.iter().zip(&values).enumerate().filter(|(_, (_, now))| **now == empty)
        {
            if late != empty {
                let late = self.materialize(late);
                self.store(&[real], Storage::size_for(index), late);
            }
        }
        real
    }

    /// `raw` fields are stored as they are, and `values` as values from `first_value` on.
    fn allocate(
        &mut self,
        size: usize,
        raw: &[(usize, NodeId)],
        first_value: usize,
        values: &[NodeId],
        types: Types,
    ) -> NodeId {
        let values = (first_value..)
            .step_by(WORD)
            .zip(values)
            .filter(|(_, value)| self.as_constant(**value) != Some(Value::EMPTY));
        let values: Vec<(usize, NodeId)> = values.map(|(offset, &value)| (offset, value)).collect();
        let values: Vec<(usize, NodeId)> =
            values.into_iter().map(|(offset, value)| (offset, self.tagged(value))).collect();
        let (offsets, inputs): (Vec<u32>, Vec<NodeId>) =
            raw.iter().chain(&values).map(|&(offset, node)| (offset as u32, node)).unzip();
        let compact = self.runs_seldom() || SizeClass::of(size).is_none();
        let elements_inside = first_value == Vm::INLINE_ELEMENTS && types == Types::PLAIN;
        self.add(Op::Allocate { size: size as u32, offsets, compact, elements_inside }, &inputs, Rep::Tagged, types)
    }

    /// Machine code runs in one realm, whose headers never change.
    fn realm_header(&mut self, offset: usize, width: Width) -> NodeId {
        let (vm, rep) = (self.vm_node(), if width == Width::Int { Rep::Int } else { Rep::Word });
        self.add(Op::Fixed(super::effects::at(offset_of!(Core, headers) + offset, width)), &[vm], rep, Types::INT)
    }

    /// Leaves unless the value is a dense array whose prototype is `Array.prototype`.
    pub(super) fn expect_plain_array(&mut self, value: NodeId) -> Flow {
        let array = self.expect_kind(value, Kind::Array)?;
        let expected = self.realm_header(offset_of!(Headers, array) + Object::PROTOTYPE, Width::Int);
        let prototype = self.load_int(array, Object::PROTOTYPE, Width::Int);
        let is_plain = self.compare_bits(Order::Equal, prototype, expected);
        self.guard(is_plain)
    }

    fn allocate_object(&mut self, shape: ShapeWord, prototype: NodeId, values: &[NodeId]) -> NodeId {
        let (row, word) = (*self.context.vm.shapes.get(shape), self.int(shape.0 as i32));
        let object = self.allocate(
            row.object_size(),
            &[(0, word), (Object::PROTOTYPE, prototype)],
            Object::FIELDS,
            values,
            Types::PLAIN,
        );
        self.state.facts.set_shapes(object, [shape].into_iter().collect());
        self.state.facts.set_value(object, Place::Prototype, prototype);
        object
    }

    fn allocate_array(&mut self, values: &[NodeId]) -> NodeId {
        let ((size, capacity), header) =
            (Vm::inline_array_size(values.len()), self.realm_header(offset_of!(Headers, array), Width::Word));
        let (sizes, length) = (self.word(values.len() as u64 | (capacity as u64) << 32), self.int(values.len() as i32));
        let array = self.allocate(
            size,
            &[(0, header), (Object::ARRAY_LENGTH, sizes)],
            Vm::INLINE_ELEMENTS,
            values,
            Types::PLAIN,
        );
        let shape = self.context.vm.shapes.root(Root::new(Kind::Array, 0));
        self.state.facts.set_shapes(array, [shape].into_iter().collect());
        self.state.facts.set_value(array, Place::Length, length);
        array
    }

    pub(super) fn allocate_scope(&mut self, values: &[NodeId]) -> NodeId {
        let header = self.word(Kind::Storage.header(0, values.len() as u32));
        let scope =
            self.allocate(Storage::size_for(values.len()), &[(0, header)], Storage::size_for(0), values, Types::PLAIN);
        self.state.facts.set_value(scope, Place::Constant(0), values[0]);
        scope
    }

    fn allocate_closure(&mut self, identity: u32, scope: NodeId) -> NodeId {
        let (header, word) = (self.realm_header(offset_of!(Headers, function), Width::Word), self.int(identity as i32));
        let closure = self.allocate(
            Closure::SIZE,
            &[(0, header), (Closure::IDENTITY, word)],
            Closure::SCOPE,
            &[scope],
            Types::FUNCTION,
        );
        self.closures.insert(closure, (FunctionId(identity >> 8), scope));
        closure
    }

    pub(super) fn new_closure(&mut self, function: FunctionId, flags: FunctionFlags, scope: NodeId) -> NodeId {
        let identity = Closure::pack_identity(function, flags);
        if !flags.intersects(FunctionFlags::GENERATOR | FunctionFlags::ASYNC) && !self.runs_seldom() {
            return self.put_off(Recipe::Closure, identity, vec![scope]);
        }
        let inputs = [self.int(identity as i32), self.tagged(scope)];
        let closure = self.quiet(Helper::NewClosure, &inputs, Types::FUNCTION);
        self.closures.insert(closure, (function, inputs[1]));
        closure
    }

    pub(super) fn new_object(&mut self, names: &[Atom], values: Vec<NodeId>) -> NodeId {
        let shape = self.context.vm.literal_shape(names);
        let row = *self.context.vm.shapes.get(shape);
        self.context.vm.shapes.pin(shape);
        if !names.is_empty() && matches!(row.location(names.len() - 1), Location::Outline(_)) {
            let inputs = [self.int(shape.0 as i32), self.spill(&values), self.int(values.len() as i32)];
            return self.quiet(Helper::NewObject, &inputs, Types::PLAIN);
        }
        let prototype = self.realm_header(offset_of!(Headers, object) + Object::PROTOTYPE, Width::Int);
        self.put_off(Recipe::Object, shape.0, [vec![prototype], values].concat())
    }

    pub(super) fn new_array(&mut self, values: Vec<NodeId>) -> NodeId {
        if values.len() > Vm::MAX_INLINE_ELEMENTS || self.runs_seldom() {
            let inputs = [self.spill(&values), self.int(values.len() as i32)];
            return self.quiet(Helper::NewArray, &inputs, Types::PLAIN);
        }
        self.put_off(Recipe::Array, 0, values)
    }
}
