//! `Runtime` instructions: the few with code of their own, and the call to the VM for the rest.

use thermos_bytecode::{Out, Routine};
use thermos_vm::feedback::Elements;
use thermos_vm::machine::NO_VALUE;
use thermos_vm::machine::metadata::Recipe;
use thermos_vm::{Fuse, Helper, Kind, Object, Value};

use super::calls::Site;
use super::objects::MAX_PENDING_VALUES;
use super::{Builder, Flow};
use crate::ir::{NodeId, Op, Rep, Width};
use crate::types::Types;

impl Builder<'_, '_> {
    pub(super) fn routine(&mut self, dst: Out, routine: Routine, arguments: &[NodeId]) -> Flow<NodeId> {
        if let Some(result) = self.special_routine(dst, routine, arguments)? {
            return Ok(result);
        }
        self.call_routine(routine, arguments)
    }

    pub(super) fn call_routine(&mut self, routine: Routine, arguments: &[NodeId]) -> Flow<NodeId> {
        let inputs = [self.int(routine as i32), self.spill(arguments), self.int(arguments.len() as i32)];
        let result = self.general(Helper::Routine, &inputs, Types::VALUE)?;
        if routine != Routine::DisposeResources {
            return Ok(result);
        }
        let inputs = [self.equals_bits(result, NO_VALUE), self.constant(Value::EMPTY), result];
        Ok(self.add(Op::Select, &inputs, Rep::Tagged, Types::all()))
    }

    fn special_routine(&mut self, dst: Out, routine: Routine, arguments: &[NodeId]) -> Flow<Option<NodeId>> {
        let seen = self.observation_at(self.frame().pc).filter(|_| self.guesses);
        Ok(match (routine, arguments, seen) {
            (Routine::NewCoroutine, &[callee], _) => {
                let inputs = [self.tagged(callee), self.int(self.function().body.register_count.into())];
                Some(self.quiet(Helper::NewCoroutine, &inputs, Types::PLAIN))
            }
            (Routine::NewPromise, ..) => Some(self.quiet(Helper::NewPromise, &[], Types::PLAIN)),
            (Routine::Await | Routine::ResolvePromise, &[first, value], _) => {
                let (helper, result) = match routine {
                    Routine::Await => (Helper::Await, self.constant(Value::UNDEFINED)),
                    _ => (Helper::ResolvePromise, first),
                };
                let inputs = [self.tagged(first), self.tagged(value)];
                Some(self.general(helper, &inputs, Types::empty()).map(|_| result)?)
            }
            (Routine::ToObject, &[value], _) if self.types(value).is_within(Types::OBJECT) => Some(value),
            (Routine::PrototypeOf, &[object], _) if self.guesses => {
                let object = self.tagged(object);
                let compressed = self.load_int(object, Object::PROTOTYPE, Width::Int);
                let has_one = self.is_nonzero(compressed);
                self.guard(has_one)?;
                Some(self.add(Op::Expand, &[compressed], Rep::Tagged, Types::OBJECT))
            }
            (Routine::GetSuper, &[base, key, _], Some(seen)) if seen.elements() == Elements::NAME => {
                match self.as_atom(key).and_then(|name| Some((name, self.context.links.column(name, false)?))) {
                    Some((name, column)) => {
                        let base = self.expect(base, Types::OBJECT)?;
                        let read =
                            Op::GetOwn { name, column, is_cell: true, outline: true, absent: false, exit: self.exit() };
                        Some(self.add(read, &[base], Rep::Tagged, Types::VALUE))
                    }
                    None => None,
                }
            }
            (Routine::ForInNext, &[state], _) if self.guesses && !self.runs_seldom() => Some(self.next_key(state)?),
            (Routine::NewArrayWithRoom, &[room], _) => {
                let room = self.expect_int(room)?;
                Some(self.quiet(Helper::NewArrayWithRoom, &[room], Types::PLAIN))
            }
            (Routine::ElementOrHole, &[array, index], _) => {
                assert!(self.rely_on(Fuse::ArraysInheritNoElements)?, "the loop is inlined only under this fuse");
                Some(self.element_or_hole(array, index)?)
            }
            (Routine::ArrayAppend, &[array, ref values @ ..], _) => {
                match (self.extend_pending(array, values), values) {
                    (None, &[value]) if self.guesses && !self.runs_seldom() => {
                        self.expect_kind(array, Kind::Array).map(|array| self.push(array, value))?;
                        Some(self.constant(Value::UNDEFINED))
                    }
                    (result, _) => result,
                }
            }
            (Routine::ArraySpread, &[array, source], _) => match self.pending_elements(source) {
                Some(values) if self.rely_on(Fuse::ArrayIteration)? => self.extend_pending(array, &values),
                _ => None,
            },
            (Routine::CallSpread, &[callee, this, array], Some(seen)) => {
                Some(self.call_with_list(Site::new(dst, &seen), callee, this, array)?)
            }
            (Routine::ConstructSpread, &[callee, new_target, array], Some(_)) => {
                let values = self.pending_elements(array);
                values.map(|values| self.construct(dst, callee, new_target, &values)).transpose()?
            }
            _ => None,
        })
    }

    /// Gives undefined, or `None` if the array has to be allocated after all.
    fn extend_pending(&mut self, array: NodeId, values: &[NodeId]) -> Option<NodeId> {
        // An exit makes objects in order of age, so one may hold only older ones.
        let may_hold = values.iter().all(|&value| value < array || self.pending(value).is_none());
        self.pending_as(array, Recipe::Array)
            .filter(|known| may_hold && known.values.len() + values.len() <= MAX_PENDING_VALUES)?;
        self.update_pending(array, |array| array.values.extend(values));
        Some(self.constant(Value::UNDEFINED))
    }
}
