//! Calls and `new`: inlined, to a known function, or to whatever the callee is.

use std::mem::offset_of;
use std::rc::Rc;

use thermos_bytecode::{Collect, FunctionFlags, FunctionId, Out, Reg};
use thermos_vm::feedback::Target;
use thermos_vm::machine::metadata::Recipe;
use thermos_vm::machine::{REGISTER_ARGUMENTS, reads_argument_count};
use thermos_vm::{Arithmetic, Closure, Core, Helper, Known, Value, WORD, layout};

use super::function::Function;
use super::{Builder, Ended, Flow};
use crate::ir::{NodeId, Op, Test, Width};
use crate::types::Types;

const MAX_DEPTH: usize = 6;
/// How many instructions one compilation may inline.
const BUDGET: usize = 500;
/// For a call that was made at least so often, the most instructions that its callee may have to be inlined.
const SIZE_BY_HEAT: [(u32, usize); 3] = [(Target::MAX_COUNT, 70), (60, 24), (3, 8)];

/// Where a call's result goes, and what the call has seen.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub(super) dst: Out,
    pub(super) target: Target,
}

/// What a callee gets.
#[derive(Clone, Copy)]
struct Passed<'a> {
    callee: NodeId,
    this: NodeId,
    arguments: &'a [NodeId],
    new_target: Option<NodeId>,
}

impl Builder<'_, '_> {
    /// The function whose code a closure is certain to have.
    fn known_function(&self, closure: NodeId) -> Option<FunctionId> {
        match self.pending_as(closure, Recipe::Closure) {
            Some(object) => Some(FunctionId(object.detail >> 8)),
            None => self.closures.get(&closure).map(|known| known.0).or_else(|| self.state.facts.function(closure)),
        }
    }

    pub(super) fn expect_function(&mut self, callee: NodeId, function: FunctionId) -> Flow {
        if self.known_function(callee) == Some(function) {
            return Ok(());
        }
        let callee = self.expect(callee, Types::FUNCTION)?;
        let flags = self.script_function(Some(function)).map_or(FunctionFlags::NATIVE, |function| function.flags);
        let test = self.test(Test::Function(function, flags.bits()), &[callee]);
        self.guard(test)
    }

    fn script_function(&mut self, function: Option<FunctionId>) -> Option<Rc<Function>> {
        let function = function.filter(|&function| self.guesses && function >= thermos_vm::FIRST_FUNCTION)?;
        self.context.functions.get(self.context.vm, function)
    }

    pub(super) fn call(&mut self, dst: Out, callee: NodeId, this: NodeId, arguments: &[NodeId]) -> Flow<NodeId> {
        let site = Site { dst, target: self.observe()?.target };
        if !site.target.is_through_call() {
            if site.target.function() == Some(FunctionId(Known::FunctionApply as u32))
                && let &[receiver, array] = arguments
                && let Some(values) = self.pending_elements(array)
            {
                self.expect_function(callee, FunctionId(Known::FunctionApply as u32))?;
                return self.call_at(
                    Site { dst, target: Target::new(None, site.target.count()) },
                    this,
                    receiver,
                    &values,
                );
            }
            return self.call_at(site, callee, this, arguments);
        }
        self.expect_function(callee, FunctionId(Known::FunctionCall as u32))?;
        let receiver = arguments.first().copied().unwrap_or_else(|| self.constant(Value::UNDEFINED));
        self.call_at(site, this, receiver, arguments.get(1..).unwrap_or_default())
    }

    /// If the callee is inlined, the path goes on at the next instruction by itself.
    pub(super) fn call_at(&mut self, site: Site, callee: NodeId, this: NodeId, arguments: &[NodeId]) -> Flow<NodeId> {
        let (certain, passed) = (self.known_function(callee), Passed { callee, this, arguments, new_target: None });
        if let Some(known) = site.target.function().and_then(Known::from_function)
            && let Some(result) = self.call_known(known, site.target, callee, this, arguments)?
        {
            return Ok(result);
        }
        match self.script_function(certain.or(site.target.function())) {
            Some(function) if self.should_inline(&function, site.target) => {
                self.expect_function(callee, function.id)?;
                Err(self.inline(function, site, passed, None))
            }
            // A guard would cost as much as it saves, and could fail.
            function => self.emit_call(function.filter(|_| certain.is_some()), passed, Types::VALUE),
        }
    }

    fn emit_call(&mut self, function: Option<Rc<Function>>, passed: Passed, types: Types) -> Flow<NodeId> {
        let exact = function.as_ref().filter(|function| !reads_argument_count(&function.body));
        let in_registers = exact.map_or(REGISTER_ARGUMENTS, |function| function.body.parameter_count.into());
        let undefined = self.constant(Value::UNDEFINED);
        let mut inputs = vec![self.expect(passed.callee, Types::FUNCTION)?, self.tagged(passed.this)];
        inputs.extend(
            (0..in_registers).map(|index| self.tagged(passed.arguments.get(index).copied().unwrap_or(undefined))),
        );
        let further: Vec<NodeId> = passed
            .arguments
            .iter()
            .skip(if exact.is_some() { usize::MAX } else { REGISTER_ARGUMENTS })
            .map(|&value| self.tagged(value))
            .collect();
        if let Some(new_target) = passed.new_target {
            self.store_in_vm(offset_of!(Core, new_target), new_target);
        }
        if exact.is_none() {
            (REGISTER_ARGUMENTS..)
                .zip(further)
                .for_each(|(index, value)| self.store_in_vm(layout::ARGUMENTS + index * WORD, value));
            let (vm, count) = (self.vm_node(), self.int(passed.arguments.len() as i32));
            self.store_int(vm, offset_of!(Core, argument_count), count);
        }
        let trace = self.trace();
        self.may_throw(Op::Call(function.map(|function| function.id), trace), &inputs, types)
    }

    fn should_inline(&self, function: &Function, target: Target) -> bool {
        let (size, heat) = (function.body.ops.len(), target.count().min(self.frame().heat));
        let is_plain = !function.flags.intersects(FunctionFlags::GENERATOR | FunctionFlags::ASYNC)
            && matches!(function.body.collect, Collect::Nothing | Collect::Rest);
        let is_recursive = self.frames.iter().any(|frame| frame.function.id == function.id);
        // A constructor's stores become one allocation, so it shrinks when it is inlined.
        let weight = if function.flags.contains(FunctionFlags::CONSTRUCTOR) {
            size.saturating_sub(2 * usize::from(function.body.this_property_count))
        } else {
            size
        };
        let fits = SIZE_BY_HEAT.iter().any(|&(often, most)| heat >= often && weight <= most)
            && self.inlined_ops + size <= BUDGET;
        is_plain && !is_recursive && fits && function.feedback.calls > 0 && self.frames.len() <= MAX_DEPTH
    }

    fn inline(&mut self, function: Rc<Function>, site: Site, passed: Passed, constructed: Option<NodeId>) -> Ended {
        let (undefined, parameters) = (self.constant(Value::UNDEFINED), usize::from(function.body.parameter_count));
        let scope = self.closure_scope(self.resolve(passed.callee));
        let rest = (function.body.collect == Collect::Rest)
            .then(|| self.new_array(passed.arguments.get(parameters..).unwrap_or_default().to_vec()));
        let pc = self.frame().pc;
        self.keep_only(&self.function().live_across(pc, site.dst.0));

        self.inlined_ops += function.body.ops.len();
        self.push_frame(function, site.dst.0, site.target.count().min(self.frame().heat));
        let fixed = [passed.callee, passed.this, scope, passed.new_target.unwrap_or(undefined)];
        let arguments = (0..parameters).map(|index| passed.arguments.get(index).copied().unwrap_or(undefined));
        (Reg::CALLEE.0..)
            .zip(fixed.into_iter().chain(arguments).chain(rest))
            .for_each(|(register, value)| self.define(Reg(register), value));
        *self.state.slots.last_mut().expect("a frame ends with this slot") = constructed;
        self.translate_frame(0);
        let returned = self.frames.pop().expect("it was just pushed").returned;
        if !returned.is_empty() {
            self.frame_mut().pending.entry(pc + 1).or_default().extend(returned);
        }
        Ended
    }

    pub(super) fn construct(
        &mut self,
        dst: Out,
        callee: NodeId,
        new_target: NodeId,
        arguments: &[NodeId],
    ) -> Flow<NodeId> {
        let site = Site { dst, target: self.observe()?.target };
        let likely = self.known_function(callee).or(site.target.function());
        let Some(function) = self
            .script_function(likely)
            .filter(|function| function.flags.contains(FunctionFlags::CONSTRUCTOR) && !site.target.is_loose())
        else {
            return self.construct_unknown(
                callee,
                new_target,
                arguments,
                likely.and_then(Known::from_function).is_some(),
            );
        };
        self.expect_function(callee, function.id)?;
        let is_derived = function.flags.contains(FunctionFlags::DERIVED);
        let this = if is_derived { self.constant(Value::EMPTY) } else { self.new_instance(new_target)? };
        let new_target = function.flags.contains(FunctionFlags::TAKES_NEW_TARGET).then_some(new_target);
        let passed = Passed { callee, this, arguments, new_target };
        if self.should_inline(&function, site.target) {
            return Err(self.inline(function, site, passed, (!is_derived).then_some(this)));
        }
        let result = self.emit_call(Some(function), passed, if is_derived { Types::OBJECT } else { Types::VALUE })?;
        self.constructed(result, self.resolve(this))
    }

    fn new_instance(&mut self, new_target: NodeId) -> Flow<NodeId> {
        let new_target = self.tagged(new_target);
        let root = self.known_function(new_target).and_then(|function| self.context.vm.shapes.instance_root(function));
        let Some(root) = root else {
            self.forget(super::facts::Change::Shapes);
            return self.attempt(Helper::NewInstance, &[new_target], Types::PLAIN);
        };
        let prototype = self.instance_prototype(new_target);
        Ok(self.put_off(Recipe::Object, root.0, vec![prototype]))
    }

    fn construct_unknown(
        &mut self,
        callee: NodeId,
        new_target: NodeId,
        arguments: &[NodeId],
        expects_native: bool,
    ) -> Flow<NodeId> {
        let callee = self.expect(callee, Types::FUNCTION)?;
        let flags = self.load_int(callee, Closure::IDENTITY, Width::Byte);
        if !expects_native {
            // The interpreter throws the error, since it knows how the source spells the callee.
            let mask = self.int(FunctionFlags::CONSTRUCTOR.bits().into());
            let bit = self.add_int(Op::IntArithmetic(Arithmetic::BitAnd, None), &[flags, mask]);
            let is_constructor = self.is_nonzero(bit);
            self.guard(is_constructor)?;
            let inputs =
                [self.tagged(callee), self.tagged(new_target), self.spill(arguments), self.int(arguments.len() as i32)];
            return self.general(Helper::Construct, &inputs, Types::OBJECT);
        }
        let wanted = FunctionFlags::NATIVE | FunctionFlags::CONSTRUCTOR | FunctionFlags::TAKES_NEW_TARGET;
        let is_native_constructor = self.equals_bits(flags, wanted.bits().into());
        self.guard(is_native_constructor)?;
        let this = self.constant(Value::UNDEFINED);
        self.emit_call(None, Passed { callee, this, arguments, new_target: Some(new_target) }, Types::OBJECT)
    }
}
