//! Named properties: by a guard on the shape, through the table of own properties, through a cell, or by the VM.

use thermos_bytecode::{Out, Reg};
use thermos_vm::feedback::Access;
use thermos_vm::machine::metadata::Recipe;
use thermos_vm::{
    Atom, Attributes, Helper, Kind, Location, Object, Observation, OwnTable, ShapeEntry, ShapeFlags, ShapeWord,
    Storage, Vm, outline_capacity,
};

use super::calls::Site;
use super::facts::{Change, Place};
use super::objects::MAX_PENDING_VALUES;
use super::{Builder, Flow};
use crate::ir::{CellId, NodeId, Op, Rep, ShapeSet, Test, Width};
use crate::types::Types;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Assignment {
    Set { strict: bool },
    Define,
}

#[derive(Clone, Copy, PartialEq)]
enum Found {
    Data(Location),
    Accessor(Location),
    NotOwn,
}

impl Builder<'_, '_> {
    fn find(&mut self, shape: ShapeWord, name: Atom) -> Found {
        let shapes = &mut self.context.vm.shapes;
        match shapes.find(shape, name) {
            Some((at, attributes)) if attributes.contains(Attributes::ACCESSOR) => {
                Found::Accessor(shapes.get(shape).location(at))
            }
            Some((at, _)) => Found::Data(shapes.get(shape).location(at)),
            None => Found::NotOwn,
        }
    }

    fn base_of(&mut self, object: NodeId, location: Location) -> (NodeId, usize) {
        match location {
            Location::Inline(offset) => (object, offset as usize),
            Location::Outline(offset) => (self.load_pointer(object, Object::SLOTS, Place::Slots), offset as usize),
        }
    }

    fn load_at(&mut self, object: NodeId, location: Location) -> NodeId {
        let (base, offset) = self.base_of(object, location);
        self.load(base, offset, Types::VALUE)
    }

    /// The shapes to guard for, if that is the best way to this site's property.
    fn shapes_to_guard(&mut self, object: NodeId, name: Atom, seen: &Observation) -> Option<ShapeSet> {
        let is_bounded =
            !seen.access.intersects(Access::MEGAMORPHIC | Access::UNCACHED | Access::GENERIC | Access::STRING);
        let known = self.known_shapes(object);
        let possible: ShapeSet = seen
            .shapes
            .iter()
            .copied()
            .filter(|shape| known.as_ref().is_none_or(|known| known.contains(shape)))
            .collect();
        // Another input is likely to bring other shapes where there have been two, or where the name is one that
        // many shapes have. The table costs little more than a guard, and never leaves.
        let is_this = self.state.slots[self.frame().base + Reg::THIS.index()] == Some(object);
        let is_far = |found| matches!(found, Found::Data(Location::Outline(offset)) if !OwnTable::reaches(offset));
        let found: Vec<Found> = possible.iter().map(|&shape| self.find(shape, name)).collect();
        let limit = match seen.access.contains(Access::ADD) || found.iter().all(|&it| is_far(it) && it == found[0]) {
            true => thermos_vm::feedback::MAX_SHAPES,
            false => usize::from(is_this || known.is_some() || !self.context.functions.is_widespread(name)),
        };
        (is_bounded && (1..=limit).contains(&possible.len())).then_some(possible)
    }

    pub(super) fn get_named(&mut self, dst: Out, receiver: NodeId, name: Atom) -> Flow<NodeId> {
        if let Some(value) = self.get_in_pending(dst, receiver, name)? {
            return Ok(value);
        }
        let is_array = self.pending_as(receiver, Recipe::Array).is_some();
        let receiver = self.tagged(receiver);
        if let Some(known) = self.state.facts.value(receiver, Place::Named(name)).filter(|_| !is_array) {
            return Ok(known);
        }
        let own = self.known_shapes(receiver).and_then(|shapes| {
            let first = self.find(shapes[0], name);
            shapes.iter().all(|&shape| self.find(shape, name) == first).then_some(first)
        });
        let value = match own {
            Some(Found::Data(location)) => self.load_at(receiver, location),
            _ => {
                let seen = self.observe()?;
                if seen.access.intersects(Access::GENERIC | Access::ACCESSOR) {
                    return self.get_with_effects(dst, receiver, name, &seen);
                }
                self.get_quietly(receiver, name, &seen)?
            }
        };
        self.state.facts.set_value(receiver, Place::Named(name), value);
        Ok(value)
    }

    /// Reads from an object that has not been allocated, if it can stay so.
    fn get_in_pending(&mut self, dst: Out, receiver: NodeId, name: Atom) -> Flow<Option<NodeId>> {
        let Some(object) = self.pending_as(receiver, Recipe::Object) else { return Ok(None) };
        let shape = ShapeWord(object.detail);
        if let Some((position, _)) = self.context.vm.shapes.find(shape, name) {
            return Ok(Some(self.resolve(object.values[1 + position])));
        }
        let seen = self.observe()?;
        let is_getter = seen.access - Access::MANY_HEADERS == Access::ACCESSOR;
        if !is_getter && seen.access.intersects(Access::ACCESSOR | Access::GENERIC) {
            return Ok(None);
        }
        let refill = if is_getter { Helper::RefillGetterFromPrototype } else { Helper::RefillFromPrototype };
        let read =
            Op::ByHeader { refill, name, shape: Some(shape), identity: 0, cell: CellId::default(), exit: self.exit() };
        let value = self.add(read, &[object.values[0]], Rep::Tagged, Types::VALUE);
        if is_getter { self.call_at(Site::new(dst, &seen), value, receiver, &[]).map(Some) } else { Ok(Some(value)) }
    }

    fn get_quietly(&mut self, receiver: NodeId, name: Atom, seen: &Observation) -> Flow<NodeId> {
        let found = seen.access - Access::MEGAMORPHIC - Access::MANY_HEADERS - Access::MANY_KEYS;
        if found.contains(Access::STRING) && self.types(receiver).contains(Types::STRING) {
            let method = |builder: &mut Self| {
                let string = builder.expect(receiver, Types::STRING)?;
                let method = Op::StringMethod { name, identity: 0, cell: CellId::default(), exit: builder.exit() };
                Ok(builder.add(method, &[string], Rep::Tagged, Types::VALUE))
            };
            if found == Access::STRING {
                return method(self);
            }
            let is_string = self.is(receiver, Types::STRING);
            return self.choose(is_string, method, |builder| {
                builder.get_quietly(
                    receiver,
                    name,
                    &Observation { access: seen.access - Access::STRING, ..seen.clone() },
                )
            });
        }
        if found == Access::INHERITED {
            return self.by_header(Helper::RefillInherited, receiver, name, seen);
        }
        if let Some(shapes) = self.shapes_to_guard(receiver, name, seen) {
            let object = self.expect(receiver, Types::CELL)?;
            return self.get_by_shape(object, name, &shapes, seen);
        }
        let column = self
            .context
            .links
            .column(name, false)
            .filter(|_| found.intersects(Access::INLINE | Access::OUTLINE | Access::ABSENT));
        let Some(column) = column else {
            let name = self.int(name.0 as i32);
            return self.attempt(Helper::GetQuietly, &[receiver, name], Types::VALUE);
        };
        let known = self.types(receiver) & Types::VALUE;
        let receiver = if found.contains(Access::UNCACHED) { receiver } else { self.expect(receiver, Types::CELL)? };
        let is_cell = known.is_within(Types::CELL) || !found.contains(Access::UNCACHED);
        let (outline, absent) = (found.contains(Access::OUTLINE), found.contains(Access::ABSENT));
        Ok(self.add(
            Op::GetOwn { name, column, is_cell, outline, absent, exit: self.exit() },
            &[receiver],
            Rep::Tagged,
            Types::VALUE,
        ))
    }

    /// All the shapes must have the name in the same place.
    fn get_by_shape(&mut self, object: NodeId, name: Atom, shapes: &[ShapeWord], seen: &Observation) -> Flow<NodeId> {
        let test = self.has_shape(object, shapes);
        self.guard(test)?;
        match self.find(shapes[0], name) {
            Found::Data(location) => Ok(self.load_at(object, location)),
            Found::NotOwn if seen.access.contains(Access::INHERITED) => {
                self.by_header(Helper::RefillInherited, object, name, seen)
            }
            Found::NotOwn => {
                let is_inherited = self.test(Test::Flag(Vm::inherited_flag_offset(name) as u32), &[]);
                self.guard_not(is_inherited).map(|()| self.constant(thermos_vm::Value::UNDEFINED))
            }
            Found::Accessor(_) => Err(self.leave()),
        }
    }

    pub(super) fn by_header(
        &mut self,
        refill: Helper,
        receiver: NodeId,
        name: Atom,
        seen: &Observation,
    ) -> Flow<NodeId> {
        let object = self.expect(receiver, Types::CELL)?;
        let has_one_header =
            seen.shapes.len() == 1 && !seen.access.intersects(Access::MANY_HEADERS | Access::MEGAMORPHIC);
        let shape = has_one_header.then(|| seen.shapes[0]);
        let read = Op::ByHeader { refill, name, shape, identity: 0, cell: CellId::default(), exit: self.exit() };
        Ok(self.add(read, &[object], Rep::Tagged, Types::VALUE))
    }

    fn get_with_effects(&mut self, dst: Out, receiver: NodeId, name: Atom, seen: &Observation) -> Flow<NodeId> {
        let only_getters = seen.access - Access::MANY_HEADERS == Access::ACCESSOR && !seen.shapes.is_empty();
        let found = only_getters.then(|| self.find(seen.shapes[0], name));
        let getter = match found.filter(|&found| seen.shapes.iter().all(|&shape| self.find(shape, name) == found)) {
            Some(Found::NotOwn) => self.by_header(Helper::RefillGetter, receiver, name, seen)?,
            Some(Found::Accessor(location)) => {
                let object = self.expect(receiver, Types::CELL)?;
                let test = self.has_shape(object, &seen.shapes);
                self.guard(test)?;
                let pair = self.load_at(object, location);
                self.load(pair, Storage::size_for(0), Types::VALUE)
            }
            _ => {
                let name = self.int(name.0 as i32);
                return self.general(Helper::GetNamed, &[receiver, name], Types::VALUE);
            }
        };
        self.call_at(Site::new(dst, seen), getter, receiver, &[])
    }

    pub(super) fn set_named(&mut self, target: NodeId, name: Atom, value: NodeId, how: Assignment) -> Flow {
        let seen = self.observe()?;
        let is_quiet = !seen.access.intersects(Access::GENERIC | Access::ACCESSOR);
        if is_quiet && self.set_in_pending(target, name, value, how)? {
            return Ok(());
        }
        let (value, target) = (self.materialize(value), self.tagged(target));
        let known = self.known_shapes(target).filter(|shapes| shapes.len() == 1 && is_quiet);
        let shapes = known.or_else(|| self.shapes_to_guard(target, name, &seen).filter(|_| is_quiet));
        if let Some(shapes) = shapes.filter(|shapes| shapes.iter().all(|&shape| self.may_store(shape, name, how))) {
            let object = self.expect(target, Types::CELL)?;
            self.set_by_shapes(object, name, value, (&shapes, shapes.len() > 1), how)?;
        } else if let Some(column) =
            (is_quiet && how != Assignment::Define).then(|| self.context.links.column(name, true)).flatten()
        {
            self.set_by_table(target, name, value, column, seen.access.contains(Access::OUTLINE))?;
        } else {
            let inputs = [
                target,
                self.int(name.0 as i32),
                self.tagged(value),
                self.int((how == Assignment::Set { strict: true }).into()),
            ];
            let helper = if how == Assignment::Define { Helper::DefineNamed } else { Helper::SetNamed };
            return self.general(helper, &inputs, Types::empty()).map(drop);
        }
        self.change(Change::Place(Place::Named(name)));
        self.state.facts.set_value(target, Place::Named(name), value);
        Ok(())
    }

    /// Whether the assignment is a plain store or addition for objects of this shape.
    fn may_store(&mut self, shape: ShapeWord, name: Atom, how: Assignment) -> bool {
        let vm = &mut *self.context.vm;
        let flags = vm.shapes.get(shape).flags();
        let is_special = shape.kind().is_exotic()
            || shape.kind().is_array() && name == thermos_vm::names::LENGTH
            || Vm::is_watched_own(shape.kind(), name);
        if is_special || flags.intersects(ShapeFlags::PROTOTYPE | ShapeFlags::DICTIONARY | ShapeFlags::LAZY_FUNCTION) {
            return false;
        }
        match vm.shapes.find(shape, name) {
            Some((_, attributes)) => attributes.contains(Attributes::WRITABLE) && how != Assignment::Define,
            None => {
                let may_add = how == Assignment::Define || !vm.is_private(name);
                may_add && !flags.contains(ShapeFlags::NOT_EXTENSIBLE) && vm.shapes.get(shape).count() < Vm::MAX_SHAPED
            }
        }
    }

    fn child_shape(&mut self, shape: ShapeWord, name: Atom) -> (ShapeWord, Location) {
        let shapes = &mut self.context.vm.shapes;
        let child = shapes.child(shape, ShapeEntry::new(name, Attributes::DATA));
        (shapes.pin(child), shapes.get(child).location(shapes.get(shape).count()))
    }

    /// Changes an object that has not been allocated, if it can stay so.
    fn set_in_pending(&mut self, target: NodeId, name: Atom, value: NodeId, how: Assignment) -> Flow<bool> {
        if self.pending_as(target, Recipe::Object).is_none() {
            return Ok(false);
        }
        // An exit makes objects in order of age, so one may hold only older ones.
        let value = if value >= target { self.materialize(value) } else { value };
        let Some(object) = self.pending(target).filter(|object| self.may_store(ShapeWord(object.detail), name, how))
        else {
            return Ok(false);
        };
        let shape = ShapeWord(object.detail);
        if let Some((position, _)) = self.context.vm.shapes.find(shape, name) {
            self.update_pending(target, |object| object.values[1 + position] = value);
            return Ok(true);
        }
        let (child, Location::Inline(_)) = self.child_shape(shape, name) else { return Ok(false) };
        if object.values.len() >= MAX_PENDING_VALUES {
            return Ok(false);
        }
        if how != Assignment::Define {
            self.check_addition(object.values[0], shape, child);
        }
        self.update_pending(target, |object| {
            object.detail = child.0;
            object.values.push(value);
        });
        Ok(true)
    }

    /// Guards that no prototype intercepts the step from one shape to the next. A run of steps shares one guard.
    fn check_addition(&mut self, prototype: NodeId, shape: ShapeWord, child: ShapeWord) {
        let earlier = self.state.facts.value(prototype, Place::Additions(shape));
        let extended = earlier.filter(|check| match &mut self.graph.nodes[check.0 as usize].op {
            Op::CheckAdditions { last, .. } if *last == shape => {
                *last = child;
                true
            }
            _ => false,
        });
        let check = extended.unwrap_or_else(|| {
            let first = self.context.vm.shapes.get(shape).count() as u32;
            self.add_effect(
                Op::CheckAdditions { last: child, first, cell: CellId::default(), exit: self.exit() },
                &[prototype],
            )
        });
        self.state.facts.set_value(prototype, Place::Additions(child), check);
    }

    fn set_by_table(&mut self, target: NodeId, name: Atom, value: NodeId, column: u32, outline: bool) -> Flow<NodeId> {
        let inputs = [self.expect(target, Types::CELL)?, self.tagged(value)];
        self.add_effect(Op::SetOwn { name, column, outline, exit: self.exit() }, &inputs);
        self.change(Change::Shapes);
        Ok(target)
    }

    /// If the list `is_open`, an object of another shape goes to the table.
    fn set_by_shapes(
        &mut self,
        object: NodeId,
        name: Atom,
        value: NodeId,
        (shapes, is_open): (&[ShapeWord], bool),
        how: Assignment,
    ) -> Flow<NodeId> {
        let found = self.find(shapes[0], name);
        let (alike, others): (ShapeSet, ShapeSet) = shapes
            .iter()
            .copied()
            .partition(|&shape| shape == shapes[0] || found != Found::NotOwn && self.find(shape, name) == found);
        let write = |builder: &mut Self| {
            let location = match found {
                Found::Data(location) => location,
                _ => builder.add_property(object, shapes[0], name, how),
            };
            let (base, offset) = builder.base_of(object, location);
            builder.store(&[base], offset, value);
            builder.state.checkpoint = None;
            Ok(object)
        };
        let test = self.has_shape(object, &alike);
        if !others.is_empty() {
            return self
                .choose(test, write, |builder| builder.set_by_shapes(object, name, value, (&others, is_open), how));
        }
        match (is_open && how != Assignment::Define).then(|| self.context.links.column(name, true)).flatten() {
            Some(column) => {
                self.choose(test, write, |builder| builder.set_by_table(object, name, value, column, false))
            }
            None => self.guard(test).and_then(|()| write(self)),
        }
    }

    fn add_property(&mut self, object: NodeId, shape: ShapeWord, name: Atom, how: Assignment) -> Location {
        let (child, location) = self.child_shape(shape, name);
        if how != Assignment::Define {
            let prototype = self
                .remember(object, Place::Prototype, |builder| builder.load_int(object, Object::PROTOTYPE, Width::Int));
            self.check_addition(prototype, shape, child);
        }
        if let Location::Outline(offset) = location
            && outline_capacity(offset).1
        {
            let offset = self.int(offset as i32);
            self.quiet(Helper::GrowSlots, &[object, offset], Types::empty());
            self.forget(Change::Place(Place::Slots));
        }
        let word = self.int(child.0 as i32);
        self.store_int(object, 0, word);
        self.changes.push(Change::Shapes);
        self.state.facts.forget_shape(shape);
        if child.kind() != Kind::Function {
            self.state.facts.set_shapes(object, [child].into_iter().collect());
        }
        location
    }
}
