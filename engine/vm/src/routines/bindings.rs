//! Routines for bindings that are looked up by name: globals, and those of `with` and eval code.

use thermos_frontend::tables::GlobalDeclarations;
use thermos_heap::{Object, Value};

use crate::{Atom, Attributes, Descriptor, JsResult, Property, Throw, Vm, names};

impl Vm {
    pub(super) fn binding_name(&mut self, name: Value) -> Atom {
        self.intern(name.as_string().expect(super::WRONG_TYPE))
    }

    fn already_declared(&mut self, name: &str) -> Throw {
        self.syntax_error(&format!("Identifier '{name}' has already been declared"))
    }

    fn global_property(&mut self, name: &str) -> JsResult<(Atom, Option<Property>)> {
        let name = self.name(name);
        Ok((name, self.get_own_property(self.global(), name.into())?))
    }

    /// <https://tc39.es/ecma262/#sec-globaldeclarationinstantiation>. Functions get their values afterwards.
    pub(super) fn declare_globals(&mut self, declarations: &GlobalDeclarations) -> JsResult<()> {
        let GlobalDeclarations { from_eval, lexical, functions, variables, optional } = declarations;
        let is_extensible = self.is_extensible(self.global())?;
        for name in lexical.iter().map(|(name, _)| name).chain(functions).chain(variables) {
            let atom = self.name(name);
            if self.global_lexical(atom).is_some() {
                return Err(self.already_declared(name));
            }
        }
        for (name, _) in lexical {
            if self.global_property(name)?.1.is_some_and(|property| !property.is_configurable()) {
                return Err(self.already_declared(name));
            }
        }
        for (name, is_function) in
            functions.iter().map(|name| (name, true)).chain(variables.iter().map(|name| (name, false)))
        {
            let is_replaceable = |own: Property| own.is_configurable() || own.is_writable() && own.is_enumerable();
            if !self.global_property(name)?.1.map_or(is_extensible, |own| !is_function || is_replaceable(own)) {
                return Err(self.type_error(&format!("Cannot declare the global '{name}'")));
            }
        }

        for (name, is_constant) in lexical {
            let name = self.name(name);
            self.declare_global_lexical(name, *is_constant);
        }
        let attributes = if *from_eval { Attributes::DATA } else { Attributes::WRITABLE | Attributes::ENUMERABLE };
        for (index, name) in functions.iter().chain(variables).chain(optional).enumerate() {
            let (name, own) = self.global_property(name)?;
            let is_needed = own.map_or(is_extensible, |own| index < functions.len() && own.is_configurable());
            if is_needed && self.global_lexical(name).is_none() {
                self.define_or_throw(self.global(), name.into(), &Descriptor::data(Value::UNDEFINED, attributes))?;
            }
        }
        Ok(())
    }

    pub(super) fn set_global_variable(&mut self, name: Value, value: Value) -> JsResult<()> {
        let name = self.binding_name(name);
        if self.global_lexical(name).is_some() { Ok(()) } else { self.set_global(name, value, false) }
    }

    /// <https://tc39.es/ecma262/#sec-object-environment-records-hasbinding-n>
    pub(super) fn has_binding(&mut self, object: Object, name: Value) -> JsResult<bool> {
        let name = self.binding_name(name);
        if !self.has_property(object, name.into())? {
            return Ok(false);
        }
        match self.get(object, names::UNSCOPABLES)?.as_object() {
            Some(unscopables) => Ok(!self.get(unscopables, name)?.is_truthy()),
            None => Ok(true),
        }
    }

    /// Looks again for a binding that was found, since user code has run. Strict code may not lose it.
    fn still_bound(&mut self, object: Object, name: Atom, strict: bool) -> JsResult<bool> {
        let exists = self.has_property(object, name.into())?;
        if exists || !strict { Ok(exists) } else { Err(self.not_defined(name)) }
    }

    pub(super) fn get_binding(&mut self, object: Object, name: Value, strict: bool) -> JsResult {
        let name = self.binding_name(name);
        if self.still_bound(object, name, strict)? { self.get(object, name) } else { Ok(Value::UNDEFINED) }
    }

    pub(super) fn set_binding(&mut self, object: Object, name: Value, value: Value, strict: bool) -> JsResult<()> {
        let name = self.binding_name(name);
        self.still_bound(object, name, strict)?;
        self.set_value(object.into(), name.into(), value, strict)
    }
}
