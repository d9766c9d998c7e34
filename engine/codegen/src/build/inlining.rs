//! Which calls are inlined: to one function, to the likeliest of several, and to array methods with their callbacks.

use std::rc::Rc;

use thermos_bytecode::{Collect, FunctionFlags, FunctionId, Reg};
use thermos_vm::feedback::{Elements, Target};
use thermos_vm::machine::metadata::Recipe;
use thermos_vm::{Fuse, Known, Value};

use super::calls::{Passed, Site};
use super::function::Function;
use super::{Builder, Ended, Flow};
use crate::ir::{NodeId, Order, Test};
use crate::types::Types;

const MAX_DEPTH: usize = 8;
/// How many instructions one compilation may inline.
const BUDGET: usize = 600;
const WARM: u32 = 60;
/// For a call that was made at least so often, the most instructions that its callee may have to be inlined.
const SIZE_BY_HEAT: [(u32, usize); 3] = [(Target::MAX_COUNT, 70), (WARM, 24), (3, 8)];
/// A call tests for at most so many functions, each of which has had at least one in so many of its calls.
const MAX_TESTED: usize = 4;
const RAREST_TESTED: u32 = 8;

impl Builder<'_, '_> {
    /// How often a call was made on the way that led here, at most. Under stress, all that has run is hot.
    pub(super) fn heat_of(&self, target: Target) -> u32 {
        if self.context.vm.options.stress.tier_up { Target::MAX_COUNT } else { target.count().min(self.frame().heat) }
    }

    fn has_room_for(&self, function: &Function) -> bool {
        self.inlined_ops + function.body.ops.len() <= BUDGET && self.frames.len() <= MAX_DEPTH
    }

    pub(super) fn should_inline(&self, function: &Function, heat: u32) -> bool {
        let is_plain = !function.flags.intersects(FunctionFlags::GENERATOR | FunctionFlags::ASYNC);
        let is_recursive = self.frames.iter().any(|frame| frame.function.id == function.id);
        // A constructor's stores become one allocation, so it shrinks when it is inlined.
        let is_constructor = function.flags.contains(FunctionFlags::CONSTRUCTOR);
        let stores = if is_constructor { usize::from(function.body.this_property_count) } else { 0 };
        let weight = function.body.ops.len().saturating_sub(2 * stores);
        let fits = SIZE_BY_HEAT.iter().any(|&(often, most)| heat >= often && weight <= most);
        is_plain && !is_recursive && fits && function.feedback.calls > 0 && self.has_room_for(function)
    }

    /// The paths that return go on at the next instruction by themselves.
    pub(super) fn inline(
        &mut self,
        function: Rc<Function>,
        (site, heat): (Site, u32),
        passed: Passed,
        constructed: Option<NodeId>,
    ) -> Ended {
        let (undefined, parameters) = (self.constant(Value::UNDEFINED), usize::from(function.body.parameter_count));
        let scope = self.closure_scope(self.resolve(passed.callee));
        let collected = match function.body.collect {
            Collect::Nothing => None,
            Collect::Rest => Some(self.new_array(passed.arguments.get(parameters..).unwrap_or_default().to_vec())),
            collect => {
                let callee = if collect == Collect::SloppyArguments { passed.callee } else { undefined };
                Some(self.put_off(Recipe::Arguments, collect as u32, [&[callee], passed.arguments].concat()))
            }
        };
        let pc = self.frame().pc;
        self.keep_only(&self.function().live_across(pc, site.dst.0));

        self.inlined_ops += function.body.ops.len();
        self.push_frame(function, site.dst.0, heat);
        let fixed = [passed.callee, passed.this, scope, passed.new_target.unwrap_or(undefined)];
        let arguments = (0..parameters).map(|index| passed.arguments.get(index).copied().unwrap_or(undefined));
        (Reg::CALLEE.0..)
            .zip(fixed.into_iter().chain(arguments).chain(collected))
            .for_each(|(register, value)| self.define(Reg(register), value));
        *self.state.slots.last_mut().expect("a frame ends with this slot") = constructed;
        self.translate_frame(0);
        let returned = self.frames.pop().expect("it was just pushed").returned;
        if !returned.is_empty() {
            self.frame_mut().pending.entry(pc + 1).or_default().extend(returned);
        }
        Ended
    }

    /// Inlines the callees that a call has often had, each behind a test. The path goes on for any other.
    pub(super) fn inline_likely(&mut self, site: Site, passed: Passed) -> Flow {
        let mut callees = site.callees.to_vec();
        callees.sort_by_key(|callee| std::cmp::Reverse(callee.count()));
        let total = site.target.count().max(callees.iter().map(|callee| callee.count()).sum());
        let mut others = total;
        for target in callees.into_iter().take(MAX_TESTED).filter(|callee| callee.count() * RAREST_TESTED >= total) {
            let is_dominant = target.count() * 3 >= total * 2;
            let heat = self.heat_of(site.target).min(if is_dominant { u32::MAX } else { WARM });
            let function = self.script_function(target.function());
            let Some(function) = function.filter(|function| heat >= WARM && self.should_inline(function, heat)) else {
                continue;
            };
            others -= target.count();
            self.if_function(passed.callee, &function, others == 0, |builder| {
                Err(builder.inline(function.clone(), (site, heat), passed, None))
            })?;
        }
        Ok(())
    }

    /// Does `then` where a value has the code of a function. The path goes on for any other.
    fn if_function(
        &mut self,
        value: NodeId,
        function: &Function,
        is_usual: bool,
        then: impl FnOnce(&mut Self) -> Flow,
    ) -> Flow {
        let closure = self.expect(value, Types::FUNCTION)?;
        let is_it = self.test(Test::Function(function.id, function.flags.bits()), &[closure]);
        let (matching, other) = self.fork(is_it, is_usual);
        let goes_on = self.merge(matching.into_iter().collect()).and_then(|()| then(self)).is_ok();
        self.merge(goes_on.then(|| self.state.clone()).into_iter().chain(other).collect())
    }

    /// Inlines an array method as its loop, unless that is not worth it. Then the path goes on.
    pub(super) fn inline_callback_loop(&mut self, method: Known, site: Site, passed: Passed) -> Flow {
        let Some(&callback) = passed.arguments.first() else { return Ok(()) };
        if self.known_function(callback).is_none()
            && let [usual] = site.callees
            && usual.count() >= WARM
            && let Some(function) =
                self.script_function(usual.function()).filter(|it| self.should_inline(it, Target::MAX_COUNT))
        {
            return self.if_function(callback, &function, true, |builder| {
                builder.inline_loop_of(method, site, passed, callback)
            });
        }
        self.inline_loop_of(method, site, passed, callback)
    }

    fn inline_loop_of(&mut self, method: Known, site: Site, passed: Passed, callback: NodeId) -> Flow {
        let callback_function = self.script_function(self.known_function(callback));
        let callback_calls = callback_function.map_or(0, |function| function.feedback.calls);
        let heat = self.heat_of(site.target).max(callback_calls.min(Target::MAX_COUNT));
        let function = self.context.functions.get(self.context.vm, FunctionId(method as u32));
        let Some(function) = function.filter(|function| heat >= WARM && self.has_room_for(function)) else {
            return Ok(());
        };
        let makes_array = matches!(method, Known::ArrayMap | Known::ArrayFilter);
        if !self.rely_on(Fuse::ArraysInheritNoElements)? || makes_array && !self.rely_on(Fuse::ArraySpecies)? {
            return Ok(());
        }
        self.expect_function(passed.callee, function.id)?;
        let is_callable = self.is(callback, Types::FUNCTION);
        self.guard(is_callable)?;
        let (array, length) = self.dense(passed.this, Elements::ARRAY)?;
        if makes_array {
            self.expect_plain_array(array)?;
        }
        let zero = self.int(0);
        let (given, start) = match passed.arguments.get(1) {
            Some(&given) => (given, zero),
            None if method != Known::ArrayReduce => (self.constant(Value::UNDEFINED), zero),
            None => {
                let has_any = self.compare_bits(Order::Below, zero, length);
                self.guard(has_any)?;
                (self.present_element(array, zero, false)?, self.int(1))
            }
        };
        Err(self.inline(
            function,
            (site, heat),
            Passed { this: array, arguments: &[callback, given, start], ..passed },
            None,
        ))
    }
}
