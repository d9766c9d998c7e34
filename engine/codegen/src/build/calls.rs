//! Calls and `new`: inlined, to a known function, or to whatever the callee is.

use std::mem::offset_of;
use std::rc::Rc;

use thermos_bytecode::{FunctionFlags, FunctionId, Out};
use thermos_vm::feedback::Target;
use thermos_vm::machine::metadata::Recipe;
use thermos_vm::machine::{REGISTER_ARGUMENTS, reads_argument_count};
use thermos_vm::{Arithmetic, Cell, Closure, Core, Helper, Known, Observation, Storage, Value, WORD, layout};

use super::function::Function;
use super::{Builder, Flow};
use crate::ir::{Node, NodeId, Op, Test, Width};
use crate::types::Types;

/// Where a call's result goes, and what the call has seen.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub(super) dst: Out,
    pub(super) target: Target,
    pub(super) callees: &'a [Target],
}

impl<'a> Site<'a> {
    pub(super) fn new(dst: Out, seen: &'a Observation) -> Site<'a> {
        Site { dst, target: seen.target, callees: &seen.callees }
    }

    /// The site of the call that `apply` or a bound function makes in turn.
    fn forwarded(self) -> Site<'a> {
        Site { target: Target::new(None, self.target.count()), ..self }
    }
}

/// What a callee gets.
#[derive(Clone, Copy)]
pub(super) struct Passed<'a> {
    pub(super) callee: NodeId,
    pub(super) this: NodeId,
    pub(super) arguments: &'a [NodeId],
    pub(super) new_target: Option<NodeId>,
}

impl Builder<'_, '_> {
    /// The function whose code a closure is certain to have.
    pub(super) fn known_function(&self, closure: NodeId) -> Option<FunctionId> {
        match self.pending_as(closure, Recipe::Closure) {
            Some(object) => Some(FunctionId(object.detail >> 8)),
            None => self.closures.get(&closure).map(|known| known.0).or_else(|| self.state.facts.function(closure)),
        }
    }

    pub(super) fn expect_function(&mut self, callee: NodeId, function: FunctionId) -> Flow {
        if self.known_function(callee) == Some(function) {
            return Ok(());
        }
        let flags =
            self.script_function(Some(function)).map_or_else(|| Known::flags_of(function), |function| function.flags);
        // Every path from a read in this block comes here, so its cell can vouch for the function.
        if self.is_recent(callee)
            && let Node {
                op: Op::ByHeader { identity: identity @ 0, .. } | Op::StringMethod { identity: identity @ 0, .. },
                types,
                ..
            } = &mut self.graph.nodes[callee.0 as usize]
        {
            (*identity, *types) = (Closure::pack_identity(function, flags), Types::FUNCTION);
            self.state.facts.set_function(callee, function);
            return Ok(());
        }
        let callee = self.expect(callee, Types::FUNCTION)?;
        let test = self.test(Test::Function(function, flags.bits()), &[callee]);
        self.guard(test)
    }

    pub(super) fn script_function(&mut self, function: Option<FunctionId>) -> Option<Rc<Function>> {
        let function = function.filter(|&function| self.guesses && function >= thermos_vm::FIRST_FUNCTION)?;
        self.context.functions.get(self.context.vm, function)
    }

    pub(super) fn call(&mut self, dst: Out, callee: NodeId, this: NodeId, arguments: &[NodeId]) -> Flow<NodeId> {
        let seen = self.observe()?;
        let site = Site::new(dst, &seen);
        if site.target.is_through_call() {
            self.expect_function(callee, FunctionId(Known::FunctionCall as u32))?;
            let receiver = arguments.first().copied().unwrap_or_else(|| self.constant(Value::UNDEFINED));
            return self.call_at(site, this, receiver, arguments.get(1..).unwrap_or_default());
        }
        match (site.target.function().and_then(Known::from_function), arguments) {
            (Some(Known::FunctionApply), &[receiver, list]) => {
                self.expect_function(callee, FunctionId(Known::FunctionApply as u32))?;
                self.call_with_list(site.forwarded(), this, receiver, list)
            }
            (Some(Known::Array), &[length]) => self.array_of_length(callee, Some(length)),
            (Some(Known::Bound), _) => {
                let (target, receiver) = self.unbind(callee)?;
                self.call_at(site.forwarded(), target, receiver, arguments)
            }
            _ => self.call_at(site, callee, this, arguments),
        }
    }

    /// The target and the receiver of a bound function that adds no arguments, or else the code leaves.
    fn unbind(&mut self, callee: NodeId) -> Flow<(NodeId, NodeId)> {
        let (callee, flag_bits) = (self.expect(callee, Types::FUNCTION)?, self.int(8));
        let identity = self.load_int(callee, Closure::IDENTITY, Width::Int);
        let number = self.add_int(Op::IntArithmetic(Arithmetic::ShiftRightUnsigned, None), &[identity, flag_bits]);
        let is_bound = self.equals_bits(number, Known::Bound as u64);
        self.guard(is_bound)?;
        let record = self.load(callee, Closure::SCOPE, Types::PLAIN);
        let length = self.load_int(record, Cell::LENGTH, Width::Int);
        let has_no_arguments = self.equals_bits(length, 2);
        self.guard(has_no_arguments)?;
        Ok((
            self.load(record, Storage::size_for(0), Types::FUNCTION),
            self.load(record, Storage::size_for(1), Types::VALUE),
        ))
    }

    /// A call whose arguments are the elements of an array or an arguments object.
    pub(super) fn call_with_list(&mut self, site: Site, callee: NodeId, this: NodeId, list: NodeId) -> Flow<NodeId> {
        if let Some(values) = self.pending_elements(list) {
            return self.call_at(site, callee, this, &values);
        }
        let (mut inputs, list) = (vec![self.expect(callee, Types::FUNCTION)?, self.tagged(this)], self.tagged(list));
        self.attempt(Helper::PassElements, &[list], Types::empty())?;
        let (vm, trace) = (self.vm_node(), self.trace());
        inputs
            .extend((0..REGISTER_ARGUMENTS).map(|index| self.load(vm, layout::ARGUMENTS + index * WORD, Types::VALUE)));
        self.may_throw(Op::Call(None, trace), &inputs, Types::VALUE)
    }

    /// If the callee is inlined, the path goes on at the next instruction by itself.
    pub(super) fn call_at(&mut self, site: Site, callee: NodeId, this: NodeId, arguments: &[NodeId]) -> Flow<NodeId> {
        let (certain, passed) = (self.known_function(callee), Passed { callee, this, arguments, new_target: None });
        match site.target.function().and_then(Known::from_function) {
            Some(known) if known.has_callback_loop() => self.inline_callback_loop(known, site, passed)?,
            Some(known) => {
                if let Some(result) = self.call_known(known, site.target, callee, this, arguments)? {
                    return Ok(result);
                }
            }
            None if certain.is_none() && site.target.function().is_none() => self.inline_likely(site, passed)?,
            None => {}
        }
        let heat = self.heat_of(site.target);
        match self.script_function(certain.or(site.target.function())) {
            Some(function) if self.should_inline(&function, heat) => {
                self.expect_function(callee, function.id)?;
                Err(self.inline(function, (site, heat), passed, None))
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

    pub(super) fn construct(
        &mut self,
        dst: Out,
        callee: NodeId,
        new_target: NodeId,
        arguments: &[NodeId],
    ) -> Flow<NodeId> {
        let seen = self.observe()?;
        let (site, heat) = (Site::new(dst, &seen), self.heat_of(seen.target));
        let likely = self.known_function(callee).or(site.target.function());
        let is_plain = !site.target.is_loose() && callee == new_target && arguments.len() <= 1;
        if is_plain && site.target.function() == Some(FunctionId(Known::Array as u32)) {
            return self.array_of_length(callee, arguments.first().copied());
        }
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
        if self.should_inline(&function, heat) {
            return Err(self.inline(function, (site, heat), passed, (!is_derived).then_some(this)));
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
