//! `import()`.
//!
//! <https://tc39.es/ecma262/#sec-evaluate-import-call>

use thermos_heap::{Closure, Object, Storage, Value};

use super::{Module, ModuleRequest};
use crate::{Args, Capability, JsResult, List, NativeFn, Vm};

/// The slots of a pending import. The attributes follow, as keys and values in turn.
const PROMISE: usize = 0;
const REFERRER: usize = 1;
const SPECIFIER: usize = 2;

impl Vm {
    /// The module is loaded in a later job, so that it never runs in the middle of another.
    pub(crate) fn import(&mut self, specifier: Value, options: Value, referrer: Closure) -> Object {
        let promise = self.new_promise();
        let mut pending = List::from_slice(self, &[promise.into(), referrer.into()]);
        match self.read_import_arguments(specifier, options, &mut pending) {
            Ok(()) => {
                let record = self.storage_from(&pending);
                let job = self.new_callback(continue_import, record);
                self.enqueue_call(job);
            }
            Err(throw) => self.complete_promise(promise, Err(throw)),
        }
        promise
    }

    fn read_import_arguments(&mut self, specifier: Value, options: Value, pending: &mut List) -> JsResult<()> {
        let specifier = self.to_string(specifier)?;
        pending.push(self, specifier);
        if options.is_undefined() {
            return Ok(());
        }
        let options =
            options.as_object().ok_or_else(|| self.type_error("The second argument of import() must be an object"))?;
        let with = self.name("with");
        let attributes = match self.get(options, with)? {
            Value::UNDEFINED => return Ok(()),
            other => other.as_object().ok_or_else(|| self.type_error("The 'with' option must be an object"))?,
        };
        for &key in self.own_keys(attributes)?.iter().filter(|key| key.as_symbol().is_none()) {
            let key = self.to_key(key)?;
            if self.get_own_property(attributes, key)?.is_some_and(|property| property.is_enumerable()) {
                let entry = [self.key_value(key), self.get(attributes, key)?];
                pending.extend(self, &entry);
            }
        }
        match pending[SPECIFIER..].iter().all(|value| value.is_string()) {
            true => Ok(()),
            false => Err(self.type_error("Import attribute value must be a string")),
        }
    }

    fn load_import(&mut self, pending: Storage) -> JsResult<Module> {
        let texts: Vec<String> =
            pending.values()[SPECIFIER..].iter().map(|&text| self.to_rust_string(text)).collect::<JsResult<_>>()?;
        let mut attributes: Vec<(String, String)> =
            texts[1..].chunks(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect();
        attributes.sort();
        let referrer = self.require_callable(pending.get(REFERRER))?.function();
        let module =
            (self.module_host()?.load)(self, referrer, &ModuleRequest { specifier: texts[0].clone(), attributes })?;
        self.link_module(module).map(|()| module)
    }
}

fn continue_import(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let promise = args.record().get(PROMISE).as_object().expect("`import` put it there");
    let handlers: [NativeFn; 2] = [
        |vm, _, args| vm.module_namespace(Module::from_value(args.data())).map(Value::from),
        |vm, _, args| Err(vm.throw(args.get(0))),
    ];
    match vm.load_import(args.record()) {
        Ok(module) => {
            let evaluated = vm.evaluate_module(module);
            vm.then_natively(evaluated, handlers, module.to_value(), Some(Capability::Direct(promise)));
        }
        Err(throw) => vm.complete_promise(promise, Err(throw)),
    }
    Ok(Value::UNDEFINED)
}
