//! A function from start to end: what it does before its first statement, and how it returns.

use oxc_ast::ast::{BindingPattern, FormalParameters, Statement};
use thermos_bytecode::{Collect, FunctionFlags, Oddball, Op, Out, Reg, Routine, Test};

use super::Emitter;
use crate::scopes::{BindingId, BindingKind, Code, ScopeKind, Storage, number_of};
use crate::text::Text;

impl<'e, 'a> Emitter<'e, 'a> {
    pub(super) fn is(&self, flags: FunctionFlags) -> bool {
        self.function.flags.contains(flags)
    }

    pub(super) fn function_body(&mut self) {
        let kind = self.analysis.scope(self.function.scope).kind;
        let collected = self.receive_arguments();
        if kind == ScopeKind::Module || self.is(FunctionFlags::ASYNC) || self.is(FunctionFlags::GENERATOR) {
            self.emit(Op::Resume {});
        }
        if self.is(FunctionFlags::CLASS) {
            let message = match &*self.function.name.text {
                "" => "Class constructors cannot be invoked without 'new'".into(),
                name => format!("Class constructor {name} cannot be invoked without 'new'"),
            };
            self.only_if(Reg::NEW_TARGET, Test::Undefined, true, |this| {
                this.throw_new(Routine::NewTypeError, &message)
            });
        }
        let prologue = |this: &mut Self| this.prologue(collected);
        if kind == ScopeKind::Module {
            prologue(self);
            self.declare_module();
            if self.function.awaits { self.with_promise(Self::code) } else { self.code() }
        } else if self.is(FunctionFlags::GENERATOR) {
            prologue(self);
            self.generator(Self::code);
        } else if self.is(FunctionFlags::ASYNC) {
            if self.function.awaits {
                self.coroutine = self.runtime(Routine::NewCoroutine, &[Reg::CALLEE], None);
            }
            self.with_promise(|this| {
                prologue(this);
                this.code();
            });
        } else {
            prologue(self);
            self.code();
        }
    }

    /// Reserves the registers that the call fills, and gives the one with the rest or the `arguments` object.
    fn receive_arguments(&mut self) -> Reg {
        let parameters = self.function.parameters;
        let count =
            parameters.map_or_else(|| self.analysis.simple_parameters(self.index).len(), |list| list.items.len());
        self.registers.resize(self.registers.len() + count, None);
        self.register_count = self.registers.len();
        let has_rest = parameters.is_some_and(|list| list.rest.is_some());
        let forwards = matches!(self.function.code, Code::DefaultConstructor) && self.receiver.derived;
        self.code.body.parameter_count = count as u16;
        self.code.body.collect = match self.own(self.receiver.arguments) {
            Some(_) if self.strict || !parameters.is_none_or(crate::scopes::is_simple) => Collect::StrictArguments,
            Some(_) => Collect::SloppyArguments,
            None if has_rest || forwards => Collect::Rest,
            None => return Reg::UNDEFINED,
        };
        self.temporary()
    }

    /// A binding of the receiver, if this function is the one to set it.
    fn own(&self, binding: Option<BindingId>) -> Option<BindingId> {
        binding.filter(|_| self.function.owns_receiver)
    }

    fn prologue(&mut self, collected: Reg) {
        let (analysis, function, receiver) = (self.analysis, self.function, self.receiver);
        let scope = analysis.scope(function.scope);
        // Values that arrive in a register stay there, if they can.
        let mut arrivals = self.parameter_arrivals(collected);
        let has_new_target = self.is(FunctionFlags::CONSTRUCTOR);
        let mapped = self.own(receiver.arguments).filter(|_| receiver.mapped_arguments);
        arrivals.extend(self.own(receiver.arguments).filter(|_| mapped.is_none()).map(|id| (id, collected)));
        arrivals.extend(self.own(receiver.callee).map(|id| (id, Reg::CALLEE)));
        arrivals.extend(
            self.own(receiver.new_target).map(|id| (id, if has_new_target { Reg::NEW_TARGET } else { Reg::UNDEFINED })),
        );
        let own_name = scope.bindings.last().filter(|&&id| analysis.binding(id).kind == BindingKind::FunctionName);
        arrivals.extend(own_name.map(|&id| (id, Reg::CALLEE)));
        let this = self.own(receiver.this);
        let binds_this = !self.strict && !matches!(scope.kind, ScopeKind::Script | ScopeKind::Eval);
        if !binds_this && !receiver.derived {
            arrivals
                .extend(this.map(|id| (id, if scope.kind == ScopeKind::Module { Reg::UNDEFINED } else { Reg::THIS })));
        }
        self.open_scope(function.scope, &arrivals);
        match this {
            Some(id) if binds_this => self.initialize_with(id, |this, dst| {
                this.produce(this.mark(), dst, |dst| Op::BindThis { dst, src: Reg::THIS })
            }),
            Some(id) if receiver.derived && analysis.binding(id).storage == Storage::Register => {
                self.initialize_with(id, |this, dst| this.oddball(Oddball::Empty, dst));
            }
            _ => {}
        }
        if let Some(id) = mapped {
            self.initialize_with(id, |this, dst| {
                let count = this.integer(i32::from(this.code.body.parameter_count), None);
                this.runtime(Routine::MapArguments, &[collected, this.current_cell(), count], dst)
            });
        }
        if self.is(FunctionFlags::CLASS) && !receiver.derived {
            self.define_fields(Reg::THIS);
        }
        if let Some(parameters) = function.parameters {
            self.bind_parameters(parameters, collected);
        }
        if let Some(body) = function.body_scope {
            self.open_scope(body, &[]);
        }
        self.declare_outside();
        self.hoist_functions();
    }

    fn parameter_register(index: usize) -> Reg {
        Reg((Reg::FIRST_PARAMETER.index() + index).min(usize::from(Reg::LIMIT) - 1) as u16)
    }

    /// The parameter's binding, if it can simply take what the call passed.
    fn plain_parameter(&self, pattern: &BindingPattern<'a>, has_default: bool) -> Option<BindingId> {
        let id = self.analysis.reference(&pattern.get_binding_identifier()?.node_id).binding?;
        let binding = self.analysis.binding(id);
        (!binding.used_early && (!has_default || binding.storage == Storage::Register)
            || self.function.body_scope.is_none())
        .then_some(id)
    }

    fn parameter_arrivals(&self, collected: Reg) -> Vec<(BindingId, Reg)> {
        let Some(parameters) = self.function.parameters else {
            let bindings = self.analysis.simple_parameters(self.index).into_iter().enumerate();
            return bindings.map(|(index, id)| (id, Self::parameter_register(index))).collect();
        };
        let mut arrivals = Vec::new();
        for (index, item) in parameters.items.iter().enumerate().rev() {
            let id = self.plain_parameter(&item.pattern, item.initializer.is_some());
            // Of parameters with one name, the last counts.
            let is_new = |id: &BindingId| {
                !self.analysis.binding(*id).reassigned || arrivals.iter().all(|(other, _)| other != id)
            };
            arrivals.extend(id.filter(is_new).map(|id| (id, Self::parameter_register(index))));
        }
        if let (Some(rest), Collect::Rest) = (&parameters.rest, self.code.body.collect) {
            arrivals.extend(self.plain_parameter(&rest.rest.argument, false).map(|id| (id, collected)));
        }
        arrivals
    }

    fn bind_parameters(&mut self, parameters: &'e FormalParameters<'a>, collected: Reg) {
        for (index, item) in parameters.items.iter().enumerate() {
            let register = Self::parameter_register(index);
            self.code.position = item.span.start;
            if let Some(default) = &item.initializer {
                self.only_if(register, Test::Undefined, true, |this| this.value_to(default, register));
            }
            if self.plain_parameter(&item.pattern, item.initializer.is_some()).is_none() {
                self.bind_value(&item.pattern, register);
            }
        }
        let Some(rest) = parameters.rest.as_ref().map(|rest| &rest.rest.argument) else { return };
        if self.code.body.collect != Collect::Rest {
            self.scoped(|this| {
                let start = this.integer(parameters.items.len() as i32, None);
                let array = this.runtime(Routine::RestOfArguments, &[collected, start], Some(start));
                this.bind_value(rest, array);
            });
        } else if self.plain_parameter(rest, false).is_none() {
            self.bind_value(rest, collected);
        }
    }

    fn code(&mut self) {
        let result = match self.function.code {
            Code::Statements(statements) => self.body_statements(statements),
            Code::Expression(expression) => return self.return_value(expression),
            Code::Closure(function) => self.closure(number_of(&function.node_id), None),
            Code::DefaultConstructor if self.receiver.derived => return self.forward_to_parent(),
            Code::DefaultConstructor => Reg::UNDEFINED,
            Code::InstanceFields(class) => self.class_initializers(class, false),
            Code::StaticElements(class) => self.class_initializers(class, true),
        };
        self.code.position = self.function.span.end.saturating_sub(1);
        self.leave_function(result);
    }

    fn body_statements(&mut self, statements: &'e [Statement<'a>]) -> Reg {
        if matches!(self.analysis.scope(self.function.scope).kind, ScopeKind::Script | ScopeKind::Eval) {
            self.completion = Some(match self.analysis.last_directive {
                Some(directive) => self.text(&Text::of_string(directive), None),
                None => self.oddball(Oddball::Undefined, None),
            });
        }
        self.statements(statements);
        self.completion.unwrap_or(Reg::UNDEFINED)
    }

    fn forward_to_parent(&mut self) {
        let parent = self.runtime(Routine::PrototypeOf, &[Reg::CALLEE], None);
        let arguments = [parent, Reg::NEW_TARGET, Reg::FIRST_PARAMETER];
        let instance = self.runtime(Routine::ConstructSpread, &arguments, Some(parent));
        self.define_fields(instance);
        self.emit(Op::Return { src: instance });
    }

    /// Returns, once nothing is left to clean up.
    pub(super) fn leave_function(&mut self, value: Reg) {
        let (handler, mark) = (self.code.set_handler(None), self.mark());
        let src = if self.is(FunctionFlags::DERIVED) {
            self.constructed(value)
        } else if self.is(FunctionFlags::ASYNC | FunctionFlags::GENERATOR) {
            self.runtime(Routine::AsyncGeneratorReturn, &[self.outcome, value], None)
        } else if self.is(FunctionFlags::GENERATOR) {
            self.runtime(Routine::GeneratorReturn, &[self.outcome, value], None)
        } else if self.outcome != Reg::UNDEFINED {
            self.runtime(Routine::ResolvePromise, &[self.outcome, value], None)
        } else {
            value
        };
        self.emit(Op::Return { src });
        self.release(mark);
        self.code.set_handler(handler);
    }

    /// What a derived constructor gives for `return value`.
    fn constructed(&mut self, value: Reg) -> Reg {
        let fail = |this: &mut Self| this.throw_made(Routine::NewConstructorError, &[value]);
        if value != Reg::UNDEFINED {
            self.only_if(value, Test::Object, true, |this| this.emit(Op::Return { src: value }));
            self.only_if(value, Test::Undefined, false, fail);
        }
        let this = self.unbound_this();
        if !self.is_this_bound(self.code.position) {
            self.only_if(this, Test::Empty, true, fail);
        }
        this
    }

    pub(super) fn closure(&mut self, index: u32, dst: super::Destination) -> Reg {
        let (flags, scope) = (self.analysis.function(index).flags, self.current_cell());
        let function = self.function_id(index);
        self.produce(self.mark(), dst, |dst: Out| Op::NewClosure { flags, dst, scope, function })
    }

    pub(super) fn function_id(&self, index: u32) -> thermos_bytecode::FunctionId {
        thermos_bytecode::FunctionId(self.first_function.0 + index)
    }
}
