//! Keyed access and `length`.

use thermos_bytecode::Out;
use thermos_vm::feedback::{Access, Elements, FILLED_HOLE};
use thermos_vm::machine::metadata::Recipe;
use thermos_vm::{Arithmetic, Atom, Cell, Fuse, Helper, JsString, Kind, Object, Observation, Value, WORD, names};

use super::effects::at;
use super::facts::{Change, Place};
use super::properties::Assignment;
use super::{Builder, Flow};
use crate::ir::{Address, NodeId, Op, Order, Rep, Width};
use crate::types::Types;

fn fuse_for_holes(kinds: Elements) -> Fuse {
    Fuse::for_holes_in(if kinds == Elements::ARRAY { Kind::Array } else { Kind::Object })
}

impl Builder<'_, '_> {
    /// `array` must be known to be dense.
    pub(super) fn array_length(&mut self, array: NodeId) -> NodeId {
        self.remember(array, Place::Length, |builder| builder.load_int(array, Object::ARRAY_LENGTH, Width::Int))
    }

    pub(super) fn string_length(&mut self, string: NodeId) -> NodeId {
        match self.as_atom(string) {
            Some(atom) => self.int(self.context.vm.atoms.string(atom).len() as i32),
            None => self.add_int(Op::Fixed(at(Cell::LENGTH, Width::Int)), &[string]),
        }
    }

    pub(super) fn elements(&mut self, object: NodeId) -> NodeId {
        self.load_pointer(object, Object::ELEMENTS, Place::Elements)
    }

    /// It may be a hole.
    pub(super) fn load_element(&mut self, object: NodeId, index: NodeId) -> NodeId {
        let (elements, address) = (self.elements(object), Address { indexed: true, ..at(WORD, Width::Word) });
        self.add(Op::Load(address), &[elements, index], Rep::Tagged, Types::all())
    }

    pub(super) fn get_length(&mut self, dst: Out, receiver: NodeId) -> Flow<NodeId> {
        if let Some(array) = self.pending_as(receiver, Recipe::Array) {
            return Ok(self.int(array.values.len() as i32));
        }
        if let Some(arguments) = self.pending_as(receiver, Recipe::Arguments) {
            return Ok(self.int(arguments.values.len() as i32 - 1));
        }
        if self.types(receiver) == Types::STRING {
            return Ok(self.string_length(receiver));
        }
        let seen = self.observe()?;
        let (arrays, strings) = (seen.elements().contains(Elements::ARRAY), seen.elements().contains(Elements::STRING));
        let has_slow_arrays = seen.elements().contains(Elements::OBJECT);
        let kinds = Kind::Array..=if has_slow_arrays { Kind::SlowArray } else { Kind::Array };
        let of_array = |builder: &mut Self| {
            let array = builder.expect(receiver, Types::CELL)?;
            let is_array = builder.has_kind(array, kinds.clone());
            builder.guard(is_array)?;
            let (length, zero) = (builder.array_length(array), builder.int(0));
            let is_huge =
                if has_slow_arrays { builder.compare_bits(Order::Less, length, zero) } else { builder.boolean(false) };
            builder.guard_not(is_huge).map(|()| length)
        };
        let arrays = arrays || has_slow_arrays;
        let of_string =
            |builder: &mut Self| builder.expect(receiver, Types::STRING).map(|string| builder.string_length(string));
        let of_other = |builder: &mut Self| {
            if seen.access.is_empty() {
                return of_array(builder);
            }
            let is_array = if arrays { builder.is_among(receiver, kinds.clone())? } else { builder.boolean(false) };
            builder.choose(is_array, of_array, |builder| builder.get_named_value(dst, receiver, names::LENGTH))
        };
        if strings && !arrays && seen.access.is_empty() {
            return of_string(self);
        }
        let is_string = if strings { self.is(receiver, Types::STRING) } else { self.boolean(false) };
        self.choose(is_string, of_string, of_other)
    }

    /// [`Self::get_named`] as a part of something else, where a getter cannot be inlined.
    fn get_named_value(&mut self, dst: Out, receiver: NodeId, name: Atom) -> Flow<NodeId> {
        let spent = std::mem::replace(&mut self.inlined_ops, usize::MAX / 2);
        let value = self.get_named(dst, receiver, name);
        self.inlined_ops = spent;
        value
    }

    pub(super) fn is_kind(&mut self, value: NodeId, kind: Kind) -> Flow<NodeId> {
        self.is_among(value, kind..=kind)
    }

    pub(super) fn is_among(&mut self, value: NodeId, kinds: std::ops::RangeInclusive<Kind>) -> Flow<NodeId> {
        let is_cell = self.is(value, Types::CELL);
        let of_cell = |builder: &mut Self| {
            let cell = builder.tagged(value);
            let test = builder.has_kind(cell, kinds);
            Ok(builder.evaluate(test))
        };
        self.choose(is_cell, of_cell, |builder| Ok(builder.boolean(false)))
    }

    /// The name, after a guard for it, if the key is certain or the site has seen no other.
    fn sole_name(&mut self, key: NodeId, seen: &Observation) -> Flow<Option<Atom>> {
        if seen.elements() != Elements::NAME || seen.access.contains(Access::MANY_KEYS) || seen.key.0 == 0 {
            return Ok(None);
        }
        let is_same = if self.context.vm.atoms.is_symbol(seen.key) {
            let symbol = self.expect(key, Types::SYMBOL)?;
            let atom = self.add_int(Op::Fixed(at(JsString::ATOM, Width::Int)), &[symbol]);
            self.equals_bits(atom, seen.key.0.into())
        } else {
            self.has_text(key, seen.key)
        };
        self.guard(is_same).map(|()| Some(seen.key))
    }

    pub(super) fn get_keyed(&mut self, dst: Out, receiver: NodeId, key: NodeId) -> Flow<NodeId> {
        if let Some((elements, index @ 0..)) = self.pending_elements(receiver).zip(self.as_int(key)) {
            match elements.get(index as usize) {
                Some(&element) => return Ok(element),
                None if self.rely_on(Fuse::NoInheritedElements)? => return Ok(self.constant(Value::UNDEFINED)),
                None => {}
            }
        }
        let seen = self.observe()?;
        if let Some(name) = self.sole_name(key, &seen)? {
            return self.get_named(dst, receiver, name);
        }
        let (kinds, may_miss) = (seen.elements() - Elements::MISSING, seen.elements().contains(Elements::MISSING));
        if [Elements::ARRAY, Elements::OBJECT, Elements::STRING].contains(&kinds)
            && (!may_miss || self.rely_on(fuse_for_holes(kinds))?)
        {
            let index = self.expect_int(key)?;
            return match kinds {
                Elements::STRING => self.character(receiver, index, may_miss.then_some(Value::UNDEFINED)),
                _ => self.dense_element(receiver, index, kinds, may_miss),
            };
        }
        if let Some(element) = seen.element_type() {
            return self.get_typed(receiver, key, element, may_miss);
        }
        let inputs = [self.tagged(receiver), self.tagged(key)];
        let may_run_code =
            kinds.contains(Elements::GENERIC) || seen.access.intersects(Access::GENERIC | Access::ACCESSOR);
        let has_names = seen.access.contains(Access::MANY_KEYS);
        let ask = |builder: &mut Self| match may_run_code {
            true => builder.general(Helper::GetKeyed, &inputs, Types::VALUE),
            false => builder.attempt(Helper::GetKeyedQuietly, &inputs, Types::VALUE),
        };
        let ask = |builder: &mut Self| if has_names { builder.look_up_or(inputs, false, ask) } else { ask(builder) };
        let slowly = |builder: &mut Self| {
            builder.if_enumerated(
                (inputs[0], inputs[1]),
                |builder, origin| builder.enumerated_value(inputs[0], origin),
                ask,
            )
        };
        if !kinds.contains(Elements::ARRAY) || self.runs_seldom() {
            return slowly(self);
        }
        let element = self.element_if_dense(inputs[0], self.resolve(key))?;
        let is_missing = self.is(element, Types::EMPTY);
        self.choose(is_missing, slowly, |_| Ok(element))
    }

    /// See [`Op::LookUp`]. Only hot code is worth its size.
    pub(super) fn look_up_or(
        &mut self,
        inputs: [NodeId; 2],
        only_asks: bool,
        otherwise: impl FnOnce(&mut Self) -> Flow<NodeId>,
    ) -> Flow<NodeId> {
        if !self.runs_often() || self.enumerated.contains_key(&inputs[1]) {
            return otherwise(self);
        }
        let found = self.add(Op::LookUp { only_asks }, &inputs, Rep::Tagged, Types::all());
        let is_unknown = self.is(found, Types::EMPTY);
        self.choose(is_unknown, otherwise, |_| Ok(found))
    }

    /// Empty unless the object is an array, the key an int32, and the element there.
    fn element_if_dense(&mut self, object: NodeId, key: NodeId) -> Flow<NodeId> {
        let (none, is_int) = (self.constant(Value::EMPTY), self.is(key, Types::INT));
        let by_index = |builder: &mut Self| {
            let is_array = builder.is_kind(object, Kind::Array)?;
            builder.choose(is_array, |builder| builder.element_or_hole(object, key), |_| Ok(none))
        };
        self.choose(is_int, by_index, |_| Ok(none))
    }

    /// The object, and how many dense elements it has.
    pub(super) fn dense(&mut self, receiver: NodeId, kinds: Elements) -> Flow<(NodeId, NodeId)> {
        if kinds == Elements::ARRAY {
            let array = self.expect_kind(receiver, Kind::Array)?;
            return Ok((array, self.array_length(array)));
        }
        let object = self.expect(receiver, Types::OBJECT)?;
        let is_array = self.has_kind(object, Kind::Array..=Kind::Array);
        self.guard_not(is_array)?;
        let elements = self.elements(object);
        Ok((object, self.load_int(elements, Cell::LENGTH, Width::Int)))
    }

    fn dense_element(&mut self, receiver: NodeId, index: NodeId, kinds: Elements, may_miss: bool) -> Flow<NodeId> {
        let (object, length) = self.dense(receiver, kinds)?;
        let is_within = self.compare_bits(Order::Below, index, length);
        if !may_miss {
            self.guard(is_within)?;
            return self.present_element(object, index, false);
        }
        self.choose(
            is_within,
            |builder| builder.present_element(object, index, true),
            |builder| builder.past_the_end(index, Value::UNDEFINED),
        )
    }

    /// Empty past the end too.
    pub(super) fn element_or_hole(&mut self, array: NodeId, index: NodeId) -> Flow<NodeId> {
        let (index, (array, length)) = (self.expect_int(index)?, self.dense(array, Elements::ARRAY)?);
        let is_within = self.compare_bits(Order::Below, index, length);
        let none = self.constant(Value::EMPTY);
        self.choose(is_within, |builder| Ok(builder.load_element(array, index)), |_| Ok(none))
    }

    /// An element that is within the array. A hole reads as undefined, or else the code leaves.
    pub(super) fn present_element(&mut self, object: NodeId, index: NodeId, allow_hole: bool) -> Flow<NodeId> {
        let element = self.load_element(object, index);
        let is_hole = self.is(element, Types::EMPTY);
        if !allow_hole {
            return self.guard_not(is_hole).map(|()| element);
        }
        let undefined = self.constant(Value::UNDEFINED);
        Ok(self.add(Op::Select, &[is_hole, undefined, element], Rep::Tagged, Types::VALUE))
    }

    /// A negative index is a name, which the object or a prototype may have.
    fn past_the_end(&mut self, index: NodeId, value: Value) -> Flow<NodeId> {
        let zero = self.int(0);
        let is_negative = self.compare_bits(Order::Less, index, zero);
        self.guard_not(is_negative).map(|()| self.constant(value))
    }

    /// The code unit at an index that is within the string.
    pub(super) fn char_code(&mut self, string: NodeId, index: NodeId) -> NodeId {
        self.remember(string, Place::Flat, |builder| builder.add_effect(Op::Flatten, &[string]));
        self.add_int(Op::CharCode, &[string, index])
    }

    /// The same, but it leaves for a code unit that may be half of a character.
    pub(super) fn whole_char_code(&mut self, string: NodeId, index: NodeId) -> Flow<NodeId> {
        let (code, first_surrogate) = (self.char_code(string, index), self.int(0xd800));
        let is_whole = self.compare_bits(Order::Less, code, first_surrogate);
        self.guard(is_whole).map(|()| code)
    }

    /// `string[index]`. Past the end it is `missing`, or else the code leaves.
    fn character(&mut self, receiver: NodeId, index: NodeId, missing: Option<Value>) -> Flow<NodeId> {
        let read = |builder: &mut Self, string| {
            let code = builder.char_code(string, index);
            Ok(builder.add(Op::CharacterString, &[code], Rep::Tagged, Types::STRING))
        };
        self.within_string(
            receiver,
            index,
            read,
            missing.map(|missing| move |builder: &mut Self| builder.past_the_end(index, missing)),
        )
    }

    /// What `read` gives if the index is within the string, or else what `outside` gives, or else the code leaves.
    pub(super) fn within_string(
        &mut self,
        receiver: NodeId,
        index: NodeId,
        read: impl FnOnce(&mut Self, NodeId) -> Flow<NodeId>,
        outside: Option<impl FnOnce(&mut Self) -> Flow<NodeId>>,
    ) -> Flow<NodeId> {
        let string = self.expect(receiver, Types::STRING)?;
        let length = self.string_length(string);
        let is_within = self.compare_bits(Order::Below, index, length);
        match outside {
            Some(outside) => self.choose(is_within, |builder| read(builder, string), outside),
            None => self.guard(is_within).and_then(|()| read(self, string)),
        }
    }

    pub(super) fn set_keyed(&mut self, target: NodeId, key: NodeId, value: NodeId, how: Assignment) -> Flow {
        let seen = self.observe()?;
        if let Some(name) = self.sole_name(key, &seen)? {
            return self.set_named(target, name, value, how);
        }
        let (kinds, may_add) = (seen.elements() - Elements::MISSING, seen.elements().contains(Elements::MISSING));
        let (value, key) = (self.materialize(value), self.materialize(key));
        if let Some(element) = seen.element_type() {
            return self.set_typed(target, key, value, element);
        }
        let may_fill = may_add || seen.bits & FILLED_HOLE != 0;
        if [Elements::ARRAY, Elements::OBJECT].contains(&kinds) && (!may_fill || self.rely_on(fuse_for_holes(kinds))?) {
            let index = self.expect_int(key)?;
            return self.set_dense(target, index, value, kinds, [may_fill, may_add]).map(drop);
        }
        let inputs = [
            self.tagged(target),
            self.tagged(key),
            self.tagged(value),
            self.int((how == Assignment::Set { strict: true }).into()),
        ];
        let helper = if how == Assignment::Define { Helper::DefineKeyed } else { Helper::SetKeyed };
        let slowly = |builder: &mut Self| builder.general(helper, &inputs, Types::empty()).map(|_| key);
        if !kinds.contains(Elements::ARRAY) || self.runs_seldom() {
            return slowly(self).map(drop);
        }
        let element = self.element_if_dense(inputs[0], key)?;
        let is_missing = self.is(element, Types::EMPTY);
        let overwrite = |builder: &mut Self| {
            let place = [builder.elements(inputs[0]), builder.add_int(Op::Narrow, &[inputs[1]])];
            builder.store(&place, WORD, inputs[2]);
            builder.state.checkpoint = None;
            Ok(key)
        };
        self.choose(is_missing, slowly, overwrite).map(drop)
    }

    fn set_dense(
        &mut self,
        target: NodeId,
        index: NodeId,
        value: NodeId,
        kinds: Elements,
        [may_fill, may_add]: [bool; 2],
    ) -> Flow<NodeId> {
        let (object, length) = self.dense(target, kinds)?;
        if kinds != Elements::ARRAY {
            let is_closed = self.has_kind(object, Kind::SlowArray..=Kind::SlowArray);
            self.guard_not(is_closed)?;
        }
        let is_within = self.compare_bits(Order::Below, index, length);
        let overwrite = |builder: &mut Self| {
            if !may_fill {
                builder.present_element(object, index, false)?;
            }
            let elements = builder.elements(object);
            builder.store(&[elements, index], WORD, value);
            builder.state.checkpoint = None;
            Ok(object)
        };
        if !may_add || kinds != Elements::ARRAY {
            return self.guard(is_within).and_then(|()| overwrite(self));
        }
        self.choose(is_within, overwrite, |builder| {
            let is_next = builder.compare_bits(Order::Equal, index, length);
            builder.guard(is_next)?;
            builder.push(object, value);
            Ok(object)
        })
    }

    /// Appends to a dense array, and gives its new length.
    pub(super) fn push(&mut self, array: NodeId, value: NodeId) -> NodeId {
        let (value, length, one) = (self.materialize(value), self.array_length(array), self.int(1));
        self.add_effect(Op::ReserveElement(self.exit()), &[array, length]);
        self.forget(Change::Place(Place::Elements));
        let (elements, longer) =
            (self.elements(array), self.add_int(Op::IntArithmetic(Arithmetic::Add, None), &[length, one]));
        self.store(&[elements, length], WORD, value);
        self.set_array_length(array, longer);
        longer
    }

    pub(super) fn set_array_length(&mut self, array: NodeId, length: NodeId) {
        self.store_int(array, Object::ARRAY_LENGTH, length);
        self.change(Change::Place(Place::Length));
        self.change(Change::Place(Place::Named(names::LENGTH)));
        self.state.facts.set_value(array, Place::Length, length);
    }
}
