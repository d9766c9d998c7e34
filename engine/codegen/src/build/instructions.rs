//! Sends each instruction to the code that translates it.

use std::mem::offset_of;

use thermos_bytecode::{Arguments, InOut, Op, Relation};
use thermos_vm::machine::Unary;
use thermos_vm::{Arithmetic, Core, Helper};

use super::properties::Assignment;
use super::{Builder, Flow};
use crate::ir::NodeId;
use crate::types::Types;

impl Builder<'_, '_> {
    pub(super) fn arguments(&mut self, arguments: Arguments) -> Vec<NodeId> {
        arguments.iter().map(|register| self.get(register)).collect()
    }

    pub(super) fn translate_instruction(&mut self, instruction: Op) -> Flow {
        // Each of these reads the registers, gives them to a method, and does something with its result.
        macro_rules! with {
            ($($name:ident),* => $body:expr) => {{
                $(let $name = self.get($name);)*
                $body
            }};
        }
        macro_rules! binary {
            ($operation:ident, $dst:ident, $a:ident, $b:expr) => {{
                let (a, b) = (self.get($a), $b);
                ($dst, self.arithmetic(Arithmetic::$operation, a, b)?)
            }};
        }
        macro_rules! jump_if {
            ($when:ident, $to:ident, $($name:ident),* => $test:expr) => {{
                let test = with!($($name),* => $test);
                return self.branch(test, $when, $to);
            }};
        }
        let function = self.function();
        let (dst, value) = match instruction {
            Op::Move { dst, src } => (dst, self.get(src)),
            Op::LoadOddball { value, dst } => (dst, self.constant(value.into())),
            Op::LoadInt { dst, value } => (dst, self.int(value)),
            Op::LoadDouble { dst, low, high } => {
                (dst, self.constant(f64::from_bits(u64::from(high) << 32 | u64::from(low)).into()))
            }
            Op::LoadString { dst, text } => (dst, self.string(text)),

            Op::Add { dst, a, b } => binary!(Add, dst, a, self.get(b)),
            Op::Subtract { dst, a, b } => binary!(Subtract, dst, a, self.get(b)),
            Op::Multiply { dst, a, b } => binary!(Multiply, dst, a, self.get(b)),
            Op::Divide { dst, a, b } => binary!(Divide, dst, a, self.get(b)),
            Op::Remainder { dst, a, b } => binary!(Remainder, dst, a, self.get(b)),
            Op::Power { dst, a, b } => binary!(Power, dst, a, self.get(b)),
            Op::BitAnd { dst, a, b } => binary!(BitAnd, dst, a, self.get(b)),
            Op::BitOr { dst, a, b } => binary!(BitOr, dst, a, self.get(b)),
            Op::BitXor { dst, a, b } => binary!(BitXor, dst, a, self.get(b)),
            Op::ShiftLeft { dst, a, b } => binary!(ShiftLeft, dst, a, self.get(b)),
            Op::ShiftRight { dst, a, b } => binary!(ShiftRight, dst, a, self.get(b)),
            Op::ShiftRightUnsigned { dst, a, b } => binary!(ShiftRightUnsigned, dst, a, self.get(b)),
            Op::AddInt { dst, a, b } => binary!(Add, dst, a, self.int(b)),
            Op::SubtractInt { dst, a, b } => binary!(Subtract, dst, a, self.int(b)),
            Op::BitAndInt { dst, a, b } => binary!(BitAnd, dst, a, self.int(b)),
            Op::Increment { dst, src, by } => {
                (dst, with!(src => self.unary(if by > 0 { Unary::Increment } else { Unary::Decrement }, src)?))
            }
            Op::Negate { dst, src } => (dst, with!(src => self.unary(Unary::Negate, src)?)),
            Op::BitNot { dst, src } => (dst, with!(src => self.unary(Unary::BitNot, src)?)),
            Op::ToNumber { dst, src } => (dst, with!(src => self.unary(Unary::ToNumber, src)?)),
            Op::ToNumeric { dst, src } => (dst, with!(src => self.unary(Unary::ToNumeric, src)?)),
            Op::ToString { dst, src } => (dst, with!(src => self.unary(Unary::ToString, src)?)),
            Op::BindThis { dst, src } => (dst, with!(src => self.unary(Unary::BindThis, src)?)),
            Op::Not { dst, src } => (dst, with!(src => self.truthy_value(src).map(|truthy| self.not(truthy))?)),
            Op::TypeOf { dst, src } => (dst, with!(src => self.type_of(src))),
            Op::Compare { relation, negate, dst, a, b } => {
                (dst, with!(a, b => self.compare(relation, a, b).map(|test| self.negate_if(negate, test))?))
            }
            Op::Is { test, negate, dst, src } => {
                (dst, with!(src => { let test = self.passes(test, src); self.negate_if(negate, test) }))
            }
            Op::In { dst, key, object } => {
                (dst, with!(key, object => self.general_test(Helper::In, &[], key, object)?))
            }
            Op::InstanceOf { dst, value, class } => (dst, with!(value, class => self.instance_of(value, class)?)),

            Op::Jump { to } => return Err(self.jump(to)),
            Op::JumpBack { to } => return self.jump_back(to.0),
            Op::JumpIfTruthy { when, src, to } => jump_if!(when, to, src => self.truthy(src)?),
            Op::JumpIfIs { when, test, src, to } => jump_if!(when, to, src => self.passes(test, src)),
            Op::JumpIfLess { when, a, b, to } => jump_if!(when, to, a, b => self.compare(Relation::Less, a, b)?),
            Op::JumpIfLessOrEqual { when, a, b, to } => {
                jump_if!(when, to, a, b => self.compare(Relation::LessOrEqual, a, b)?)
            }
            Op::JumpIfGreater { when, a, b, to } => jump_if!(when, to, a, b => self.compare(Relation::Greater, a, b)?),
            Op::JumpIfGreaterOrEqual { when, a, b, to } => {
                jump_if!(when, to, a, b => self.compare(Relation::GreaterOrEqual, a, b)?)
            }
            Op::JumpIfStrictEqual { when, a, b, to } => {
                jump_if!(when, to, a, b => self.compare(Relation::StrictEqual, a, b)?)
            }
            Op::JumpIfLooseEqual { when, a, b, to } => {
                jump_if!(when, to, a, b => self.compare(Relation::LooseEqual, a, b)?)
            }
            Op::JumpIfInt { when, a, b, to } => jump_if!(when, to, a => self.equals_int(a, b)?),
            Op::JumpIfString { when, a, b, to } => jump_if!(when, to, a => self.equals_string(a, b)?),
            Op::Switch { src, table } => return self.switch(src, table),
            Op::Reach {} => return Ok(()),
            Op::Return { src } => return with!(src => self.return_value(src)),
            Op::Throw { src } => {
                with!(src => self.store_in_vm(offset_of!(Core, exception), src));
                self.state.checkpoint = None;
                return Err(self.throw());
            }
            Op::Catch { dst } => {
                let vm = self.vm_node();
                (dst, self.load(vm, offset_of!(Core, exception), Types::VALUE))
            }

            Op::NewScope { dst, parent, length } => (dst, with!(parent => self.new_scope(parent, length))),
            Op::CloneScope { dst, src, length } => (dst, with!(src => self.clone_scope(src, length))),
            Op::GetScoped { constant, dst, scope, depth, slot } => {
                let scope = self.scope_at(scope, depth);
                (dst, self.get_scoped(scope, slot, constant))
            }
            Op::GetScopedFunction { depth, dst, scope, slot, function } => {
                let scope = self.scope_at(scope, depth.into());
                (dst, self.get_scoped_function(scope, slot.into(), function))
            }
            Op::GetImported { dst, scope, depth, slot } => {
                let scope = self.scope_at(scope, depth);
                (dst, self.get_imported(scope, slot))
            }
            Op::SetScoped { src, scope, depth, slot } => {
                let scope = self.scope_at(scope, depth);
                with!(src => self.set_scoped(scope, slot, src));
                return Ok(());
            }
            Op::CheckInitialized { src, .. } => {
                let is_empty = with!(src => self.is(src, Types::EMPTY));
                return self.guard_not(is_empty);
            }
            Op::GetGlobal { or_undefined, dst, name } => (dst, self.get_global(name, or_undefined)?),
            Op::SetGlobal { strict, src, name } => return with!(src => self.set_global(name, src, strict)),

            Op::GetNamed { dst, object, name } => (dst, with!(object => self.get_named(dst, object, name)?)),
            Op::GetLength { dst, object } => (dst, with!(object => self.get_length(dst, object)?)),
            Op::SetNamed { strict, object, src, name } => {
                return with!(object, src => self.set_named(object, name, src, Assignment::Set { strict }));
            }
            Op::DefineNamed { object, src, name } => {
                return with!(object, src => self.set_named(object, name, src, Assignment::Define));
            }
            Op::GetKeyed { dst, object, key } => (dst, with!(object, key => self.get_keyed(dst, object, key)?)),
            Op::SetKeyed { strict, object, key, src } => {
                return with!(object, key, src => self.set_keyed(object, key, src, Assignment::Set { strict }));
            }
            Op::DefineKeyed { object, key, src } => {
                return with!(object, key, src => self.set_keyed(object, key, src, Assignment::Define));
            }

            Op::NewObject { dst, values, template } => {
                let values = self.arguments(values);
                (dst, self.new_object(&function.body.templates[template as usize], values))
            }
            Op::NewArray { dst, values } => {
                let values = self.arguments(values);
                (dst, self.new_array(values))
            }
            Op::NewRegExp { flags, dst, source } => {
                let inputs = [self.int(source.0 as i32), self.int(flags.into())];
                (dst, self.quiet(Helper::NewRegExp, &inputs, Types::PLAIN))
            }
            Op::NewClosure { flags, dst, scope, function } => {
                (dst, with!(scope => self.new_closure(function, flags, scope)))
            }
            Op::DeclareFunctions { scope, slot, list } => {
                with!(scope => self.declare_functions(scope, slot, &function.body.declarations[list as usize]));
                return Ok(());
            }

            Op::Call { dst, callee, this, arguments } => {
                let arguments = self.arguments(arguments);
                (dst, with!(callee, this => self.call(dst, callee, this, &arguments)?))
            }
            Op::Construct { dst, callee, new_target, arguments } => {
                let arguments = self.arguments(arguments);
                (dst, with!(callee, new_target => self.construct(dst, callee, new_target, &arguments)?))
            }
            Op::Runtime { routine, dst, arguments } => {
                let arguments = self.arguments(arguments);
                (dst, self.routine(dst, routine, &arguments)?)
            }

            Op::IteratorOpen { iterator, next, src } => {
                let (opened, state) = with!(src => self.iterator_open(src)?);
                self.set(next, state);
                (iterator, opened)
            }
            Op::IteratorStep { dst, iterator, next: InOut(next), done } => {
                return with!(iterator => self.iterator_step(dst, iterator, next, done));
            }
            Op::IteratorClose { quiet, iterator, next } => {
                return with!(iterator, next => self.iterator_close(iterator, next, quiet));
            }

            Op::Resume {} => return self.resume(),
            Op::Suspend { coroutine, src } => return self.suspend(coroutine, src),
            Op::Resumed { value, mode } => {
                self.resumed(value, mode);
                return Ok(());
            }
        };
        self.set(dst, value);
        Ok(())
    }

    fn negate_if(&mut self, negate: bool, test: NodeId) -> NodeId {
        if negate { self.not(test) } else { test }
    }
}
