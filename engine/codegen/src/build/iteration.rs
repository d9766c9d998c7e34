//! Iteration: over plain arrays, by the built-in iterators of arrays, Maps and Sets, or by the protocol.

use std::mem::offset_of;

use thermos_bytecode::{FunctionId, Label, Out, Reg};
use thermos_vm::feedback::{Elements, Steps};
use thermos_vm::machine::NO_VALUE;
use thermos_vm::machine::metadata::Recipe;
use thermos_vm::{Arithmetic, Core, Fuse, Helper, Kind, Known, Part, Table, Value, WORD, names};

use super::effects::{at, field};
use super::{Builder, Flow, State};
use crate::ir::{Address, NodeId, Op, Order, Rep, Width};
use crate::types::Types;

/// The built-in iterators whose steps are inlined.
const ITERATORS: [(Steps, Known, Kind); 3] = [
    (Steps::ARRAY_ITERATOR, Known::ArrayIteratorNext, Kind::ArrayIterator),
    (Steps::MAP_ITERATOR, Known::MapIteratorNext, Kind::MapIterator),
    (Steps::SET_ITERATOR, Known::SetIteratorNext, Kind::SetIterator),
];

impl Builder<'_, '_> {
    fn second_result(&mut self) -> NodeId {
        let vm = self.vm_node();
        self.load(vm, offset_of!(Core, second_result), Types::VALUE)
    }

    pub(super) fn successor(&mut self, index: NodeId) -> NodeId {
        let one = self.int(1);
        match self.as_int(index) {
            Some(index) => self.int(index.wrapping_add(1)),
            None => self.add_int(Op::IntArithmetic(Arithmetic::Add, None), &[index, one]),
        }
    }

    pub(super) fn iterator_open(&mut self, iterable: NodeId) -> Flow<(NodeId, NodeId)> {
        let is_pending = self.pending_as(iterable, Recipe::Array).is_some();
        let expects_array = is_pending || self.observe()?.elements() == Elements::ARRAY;
        if !(expects_array && self.rely_on(Fuse::ArrayIteration)? && self.rely_on(Fuse::ArraysInheritNoElements)?) {
            let iterable = self.tagged(iterable);
            return self
                .general(Helper::IteratorOpen, &[iterable], Types::OBJECT)
                .map(|iterator| (iterator, self.second_result()));
        }
        if !is_pending {
            self.expect_plain_array(iterable)?;
        }
        Ok((iterable, self.int(0)))
    }

    pub(super) fn iterator_step(&mut self, dst: Out, iterator: NodeId, next: Reg, done: Label) -> Flow {
        let (seen, state) = (self.observe()?, self.get(next));
        let may_miss = seen.elements().contains(Elements::MISSING);
        let is_array = self.types(state) == Types::INT || seen.elements() - Elements::MISSING == Elements::ARRAY;
        if self.guesses && is_array && (!may_miss || self.rely_on(Fuse::ArraysInheritNoElements)?) {
            return self.step_over_array(dst, iterator, next, done, may_miss);
        }
        let steps = Steps::from_bits_truncate(seen.bits);
        let parts = steps & (Steps::ENTRIES | Steps::KEYS_OR_VALUES);
        let built_in = ITERATORS.iter().find(|known| known.0 == steps - parts && seen.elements() == Elements::GENERIC);
        let mut finished = Vec::new();
        let value = match built_in {
            Some(&(_, known, kind)) if self.may_step(kind)? => {
                self.expect_function(state, FunctionId(known as u32))?;
                self.step_built_in(iterator, kind, parts, &mut finished)
            }
            None if steps == Steps::STRING_ITERATOR && seen.elements() == Elements::GENERIC => {
                self.expect_function(state, FunctionId(Known::StringIteratorNext as u32))?;
                self.next_character(iterator, &mut finished)
            }
            _ => {
                let inputs = [self.tagged(iterator), self.tagged(state)];
                let value = self.general(Helper::IteratorStep, &inputs, Types::VALUE)?;
                let (state, is_done) = (self.second_result(), self.equals_bits(value, NO_VALUE));
                self.define(next, state);
                // The step has been taken, so neither way may be left to the interpreter from before it.
                let has_more = self.not(is_done);
                self.go_on_if(has_more, &mut finished, false).map(|()| value)
            }
        };
        let undefined = self.constant(Value::UNDEFINED);
        finished.iter_mut().for_each(|path| self.on_path(path, |builder| builder.set(dst, undefined)));
        self.frame_mut().pending.entry(done.0).or_default().extend(finished);
        value.map(|value| self.set(dst, value))
    }

    fn step_over_array(&mut self, dst: Out, array: NodeId, next: Reg, done: Label, may_miss: bool) -> Flow {
        let (state, undefined) = (self.get(next), self.constant(Value::UNDEFINED));
        let index = self.expect_int(state)?;
        let known = self.pending_elements(array).zip(self.as_int(index));
        let value = match known.and_then(|(elements, index)| elements.get(index as usize).copied()) {
            Some(element) => element,
            None => {
                let (array, length) = self.dense(array, Elements::ARRAY)?;
                let is_within = self.compare_bits(Order::Below, index, length);
                self.set(dst, undefined);
                self.branch(is_within, false, done)?;
                self.present_element(array, index, may_miss)?
            }
        };
        let following = self.successor(index);
        self.define(next, following);
        self.set(dst, value);
        Ok(())
    }

    fn may_step(&mut self, kind: Kind) -> Flow<bool> {
        Ok(kind != Kind::ArrayIterator || self.rely_on(Fuse::ArraysInheritNoElements)?)
    }

    /// A call to the `next` of a built-in iterator. Its result is put off, so it is seldom made.
    pub(super) fn call_next(&mut self, next: Known, iterator: NodeId, may_give_entries: bool) -> Flow<Option<NodeId>> {
        let &(.., kind) = ITERATORS.iter().find(|known| known.1 == next).expect("it is one of these");
        if !self.may_step(kind)? {
            return Ok(None);
        }
        let parts = Steps::KEYS_OR_VALUES | if may_give_entries { Steps::ENTRIES } else { Steps::empty() };
        let mut paths = Vec::new();
        let value = self.step_built_in(iterator, kind, parts, &mut paths);
        let (undefined, [no, yes]) = (self.constant(Value::UNDEFINED), [false, true].map(|flag| self.boolean(flag)));
        paths.iter_mut().for_each(|path| path.slots.extend([Some(undefined), Some(yes)]));
        if let Ok(value) = value {
            self.state.slots.extend([Some(value), Some(no)]);
            paths.push(self.state.clone());
        }
        self.merge(paths)?;
        let values = self.state.slots.drain(self.state.slots.len() - 2..).flatten().collect();
        Ok(Some(self.new_object(&[names::VALUE, names::DONE], values)))
    }

    /// The next item. The paths on which there is none go to `done`.
    fn step_built_in(&mut self, iterator: NodeId, kind: Kind, parts: Steps, done: &mut Vec<State>) -> Flow<NodeId> {
        let iterator = self.expect_kind(iterator, kind)?;
        let part = self.add_int(Op::Fixed(at(field(Part::FIELD), Width::Int)), &[iterator]);
        let gives_entries = self.equals_bits(part, Part::Entries as u64);
        match parts {
            Steps::ENTRIES => self.guard(gives_entries)?,
            Steps::KEYS_OR_VALUES => self.guard_not(gives_entries)?,
            _ => {}
        }
        let (index, key, value) = match kind {
            Kind::ArrayIterator => self.next_element(iterator, done)?,
            _ => self.next_entry(iterator, done)?,
        };
        let following = self.successor(index);
        self.store(&[iterator], field(Part::INDEX), following);
        self.state.checkpoint = None;
        let entry = |builder: &mut Self| Ok(builder.new_array(vec![key, value]));
        let key_or_value = |builder: &mut Self| {
            if kind == Kind::SetIterator {
                return Ok(key);
            }
            let inputs = [builder.equals_bits(part, Part::Keys as u64), builder.tagged(key), value];
            Ok(builder.add(Op::Select, &inputs, Rep::Tagged, Types::VALUE))
        };
        match parts {
            Steps::ENTRIES => entry(self),
            Steps::KEYS_OR_VALUES => key_or_value(self),
            _ => self.choose(gives_entries, entry, key_or_value),
        }
    }

    fn next_character(&mut self, iterator: NodeId, done: &mut Vec<State>) -> Flow<NodeId> {
        let iterator = self.expect_kind(iterator, Kind::StringIterator)?;
        let string = self.add(Op::Fixed(at(field(Part::SOURCE), Width::Word)), &[iterator], Rep::Tagged, Types::STRING);
        let (index, length) = (self.load_int(iterator, field(Part::INDEX), Width::Int), self.string_length(string));
        let is_within = self.compare_bits(Order::Below, index, length);
        self.go_on_if(is_within, done, false)?;
        let (code, following) = (self.whole_char_code(string, index)?, self.successor(index));
        self.store(&[iterator], field(Part::INDEX), following);
        self.state.checkpoint = None;
        Ok(self.add(Op::CharacterString, &[code], Rep::Tagged, Types::STRING))
    }

    /// The index, the key and the value that an iterator over an array is at.
    fn next_element(&mut self, iterator: NodeId, done: &mut Vec<State>) -> Flow<(NodeId, NodeId, NodeId)> {
        let [source, index] = [Part::SOURCE, Part::INDEX].map(|index| self.load(iterator, field(index), Types::VALUE));
        let (index, has_source, mut ending) = (self.expect_int(index)?, self.is(source, Types::CELL), Vec::new());
        self.go_on_if(has_source, done, true)?;
        let (array, length) = self.dense(source, Elements::ARRAY)?;
        let (is_within, undefined) = (self.compare_bits(Order::Below, index, length), self.constant(Value::UNDEFINED));
        let goes_on = self.go_on_if(is_within, &mut ending, false);
        for path in &mut ending {
            self.on_path(path, |builder| builder.store(&[iterator], field(Part::SOURCE), undefined));
            path.checkpoint = None;
        }
        done.extend(ending);
        goes_on.and_then(|()| Ok((index, index, self.present_element(array, index, true)?)))
    }

    /// The same for a Map or a Set.
    fn next_entry(&mut self, iterator: NodeId, done: &mut Vec<State>) -> Flow<(NodeId, NodeId, NodeId)> {
        let place = |builder: &mut Self| {
            let table = builder.load(iterator, field(Part::SOURCE), Types::PLAIN | Types::UNDEFINED);
            (table, builder.load_int(iterator, field(Part::INDEX), Width::Int))
        };
        let read = |builder: &mut Self, (table, index), word: usize, types| {
            let words = builder.int(Table::ENTRY_WORDS as i32);
            let inputs = [table, builder.add_int(Op::IntArithmetic(Arithmetic::Multiply, None), &[index, words])];
            let address = Address { indexed: true, ..at(Table::ENTRIES + word * WORD, Width::Word) };
            builder.add(Op::Load(address), &inputs, Rep::Tagged, types)
        };
        let ((table, index), mut unsettled) = (place(self), Vec::new());
        let is_cell = self.is(table, Types::CELL);
        self.go_on_if(is_cell, &mut unsettled, true)?;
        let is_table = self.has_kind(table, Kind::Table..=Kind::Table);
        self.go_on_if(is_table, &mut unsettled, true)?;
        let used = self.load_int(table, Table::USED, Width::Int);
        let is_within = self.compare_bits(Order::Below, index, used);
        self.go_on_if(is_within, &mut unsettled, true)?;
        let successor = self.load(table, Table::SUCCESSOR, Types::all());
        let is_current = self.is(successor, Types::EMPTY);
        self.go_on_if(is_current, &mut unsettled, true)?;
        let key = read(self, (table, index), 0, Types::all());
        let is_deleted = self.is(key, Types::EMPTY);
        let is_live = self.not(is_deleted);
        self.go_on_if(is_live, &mut unsettled, true)?;

        let settled = self.state.clone();
        self.merge(unsettled)?;
        let found = self.quiet(Helper::SettleIterator, &[iterator], Types::empty());
        let has_more = self.is_nonzero(found);
        let (resettled, finished) = self.fork(has_more, false);
        // Every loop ends this way, so what follows is not cold.
        done.extend(finished.inspect(|path| self.graph.blocks[path.block.0 as usize].is_cold = false));
        self.merge([settled].into_iter().chain(resettled).collect())?;
        let place = place(self);
        Ok((place.1, read(self, place, 0, Types::VALUE), read(self, place, 1, Types::VALUE)))
    }

    pub(super) fn iterator_close(&mut self, iterator: NodeId, next: NodeId, quiet: bool) -> Flow {
        let is_array =
            if self.rely_on(Fuse::ArrayIteration)? { self.is(next, Types::INT) } else { self.boolean(false) };
        let close = |builder: &mut Self| {
            let inputs = [builder.tagged(iterator), builder.tagged(next), builder.int(quiet.into())];
            builder.general(Helper::IteratorClose, &inputs, Types::empty()).map(|_| next)
        };
        self.choose(is_array, |_| Ok(next), close).map(drop)
    }
}
