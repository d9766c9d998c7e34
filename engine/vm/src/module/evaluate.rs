//! Runs linked modules in order, with cycles and top-level `await`.
//!
//! <https://tc39.es/ecma262/#sec-moduleevaluation>

use thermos_bytecode::ResumeMode;
use thermos_heap::{Object, Value};

use super::{Module, Modules, Status};
use crate::interpreter::FIRST_SLOT;
use crate::{Coroutine, JsResult, NativeFn, Vm};

impl Vm {
    /// Gives a promise, which is settled already unless some module awaits.
    pub fn evaluate_module(&mut self, module: Module) -> Object {
        let module = self.cycle_root(module);
        if let Some(promise) = self.record(module).promise {
            return promise;
        }
        let (promise, mut stack) = (self.new_promise(), Vec::new());
        self.record(module).promise = Some(promise);
        match self.evaluate_inner(module, &mut stack, &mut 0).map_err(|throw| self.catch(throw)) {
            Ok(()) if self.record(module).status == Status::EvaluatingAsync => {}
            Ok(()) => self.resolve_promise(promise, Value::UNDEFINED),
            Err(error) => {
                for module in stack {
                    let record = self.record(module);
                    (record.status, record.error) = (Status::Evaluated, Some(error));
                }
                self.reject_promise(promise, error);
            }
        }
        promise
    }

    /// Whether the module's own evaluation is under way further up the stack, as in a cycle through `require`.
    pub fn is_module_evaluating(&mut self, module: Module) -> bool {
        self.record(module).status == Status::Evaluating
    }

    fn cycle_root(&mut self, module: Module) -> Module {
        self.record(module).cycle_root.unwrap_or(module)
    }

    fn rethrow_failure(&mut self, module: Module) -> JsResult<()> {
        self.record(module).error.map_or(Ok(()), |error| Err(self.throw(error)))
    }

    /// <https://tc39.es/ecma262/#sec-innermoduleevaluation>
    fn evaluate_inner(&mut self, module: Module, stack: &mut Vec<Module>, count: &mut u32) -> JsResult<()> {
        if self.record(module).status >= Status::Evaluating {
            return self.rethrow_failure(module);
        }
        self.check_stack()?;
        let (record, index) = (self.record(module), *count);
        (record.status, record.ancestor_index) = (Status::Evaluating, index);
        *count += 1;
        stack.push(module);
        for mut dependency in record.dependencies.clone() {
            self.evaluate_inner(dependency, stack, count)?;
            if self.record(dependency).status == Status::Evaluating {
                // One that an outer evaluation is running has an index that means nothing here.
                if stack.contains(&dependency) {
                    let lowest = self.record(dependency).ancestor_index.min(self.record(module).ancestor_index);
                    self.record(module).ancestor_index = lowest;
                }
            } else {
                dependency = self.cycle_root(dependency);
                self.rethrow_failure(dependency)?;
            }
            if self.record(dependency).async_order.is_some() {
                self.record(module).pending_dependencies += 1;
                self.record(dependency).async_parents.push(module);
            }
        }
        let record = self.record(module);
        let is_ready = record.pending_dependencies == 0;
        if record.table.has_await || !is_ready {
            let modules = self.state::<Modules>();
            modules.async_count += 1;
            modules.records[module.0 as usize].async_order = Some(modules.async_count);
        }
        if is_ready {
            self.execute_module(module)?;
        }
        if self.record(module).ancestor_index == index {
            while let Some(member) = stack.pop() {
                let record = self.record(member);
                record.status = if record.async_order.is_some() { Status::EvaluatingAsync } else { Status::Evaluated };
                record.cycle_root = Some(module);
                if member == module {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Runs the module's own code. If that awaits, its end is reported later.
    fn execute_module(&mut self, module: Module) -> JsResult<()> {
        let record = self.record(module);
        let (Some(body), Some(scope), has_await) = (record.body.take(), record.scope, record.table.has_await) else {
            return Ok(());
        };
        let Some(coroutine) = Coroutine::from_value(body) else {
            let values = self.call(body, Value::UNDEFINED, &[])?;
            for slot in FIRST_SLOT..scope.length() {
                let value = self.get_value(values, crate::Key::Index((slot - FIRST_SLOT) as u32))?;
                scope.set(&self.heap, slot, value);
            }
            return Ok(());
        };
        let result = self.resume(coroutine, Value::UNDEFINED, ResumeMode::Next as i32)?;
        let handlers: [NativeFn; 2] = [
            |vm, _, args| {
                vm.module_fulfilled(Module::from_value(args.data()));
                Ok(Value::UNDEFINED)
            },
            |vm, _, args| {
                vm.module_rejected(Module::from_value(args.data()), args.get(0));
                Ok(Value::UNDEFINED)
            },
        ];
        if let Some(promise) = result.as_object().filter(|_| has_await) {
            self.then_natively(promise, handlers, module.to_value(), None);
        }
        Ok(())
    }

    fn finish_module(&mut self, module: Module, error: Option<Value>) {
        let record = self.record(module);
        (record.status, record.async_order, record.error) = (Status::Evaluated, None, error);
        match (record.promise, error) {
            (Some(promise), Some(error)) => self.reject_promise(promise, error),
            (Some(promise), None) => self.resolve_promise(promise, Value::UNDEFINED),
            (None, _) => {}
        }
    }

    /// <https://tc39.es/ecma262/#sec-async-module-execution-fulfilled>
    fn module_fulfilled(&mut self, module: Module) {
        if self.record(module).status == Status::Evaluated {
            return;
        }
        self.finish_module(module, None);
        for ready in self.available_ancestors(module) {
            if self.record(ready).status == Status::Evaluated {
                continue;
            }
            match self.execute_module(ready).map_err(|throw| self.catch(throw)) {
                Ok(()) if self.record(ready).table.has_await => {}
                Ok(()) => self.finish_module(ready, None),
                Err(error) => self.module_rejected(ready, error),
            }
        }
    }

    /// <https://tc39.es/ecma262/#sec-gather-available-ancestors>, in the order in which they run.
    fn available_ancestors(&mut self, module: Module) -> Vec<Module> {
        let (mut ready, mut finished) = (Vec::new(), vec![module]);
        while let Some(module) = finished.pop() {
            for parent in self.record(module).async_parents.clone() {
                let root = self.cycle_root(parent);
                if self.record(root).error.is_some() {
                    continue;
                }
                let record = self.record(parent);
                record.pending_dependencies -= 1;
                if record.pending_dependencies == 0 {
                    ready.push((record.async_order, parent));
                    finished.extend((!record.table.has_await).then_some(parent));
                }
            }
        }
        ready.sort_by_key(|&(order, _)| order);
        ready.into_iter().map(|(_, module)| module).collect()
    }

    /// <https://tc39.es/ecma262/#sec-async-module-execution-rejected>
    fn module_rejected(&mut self, module: Module, error: Value) {
        let mut failing = vec![module];
        while let Some(module) = failing.pop() {
            if self.record(module).status != Status::Evaluated {
                self.finish_module(module, Some(error));
                failing.extend(self.record(module).async_parents.iter().rev());
            }
        }
    }
}
