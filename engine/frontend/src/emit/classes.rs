//! Defining a class, and giving instances their fields.

use oxc_ast::ast::{self, ClassElement, MethodDefinitionKind, PropertyKey};
use oxc_span::GetSpan;
use thermos_bytecode::{Oddball, Op, Reg, Routine};

use super::{Destination, Emitter};
use crate::scopes::{BindingKind, Class, number_of, scope_of};
use crate::text::Text;

impl<'e, 'a> Emitter<'e, 'a> {
    fn class_info(&self, class: &ast::Class<'a>) -> &'e Class {
        &self.analysis.classes[number_of(&class.node_id) as usize]
    }

    /// `name` is the computed key that names an anonymous class.
    pub(super) fn class(&mut self, class: &'e ast::Class<'a>, name: Option<Reg>, dst: Destination) -> Reg {
        let (info, constructor) = (self.class_info(class), self.scratch(dst));
        let was_strict = std::mem::replace(&mut self.strict, true);
        self.in_scope(Some(info.scope), |this| {
            let parent = match &class.heritage {
                Some(heritage) => this.value(&heritage.expression),
                None => this.oddball(Oddball::Empty, None),
            };
            this.in_scope(Some(info.body_scope), |this| {
                this.closure(info.constructor, Some(constructor));
                if let Some(name) = name {
                    this.name_function(constructor, name, "");
                }
                this.code.position =
                    class.heritage.as_ref().map_or(class.span, |heritage| heritage.expression.span()).start;
                let prototype = this.runtime(Routine::DefineClass, &[constructor, parent], None);
                this.class_body(class, constructor, prototype);
            });
        });
        self.strict = was_strict;
        constructor
    }

    fn class_body(&mut self, class: &'e ast::Class<'a>, constructor: Reg, prototype: Reg) {
        let info = self.class_info(class);
        self.initialize_if_used(info.home, prototype);
        self.initialize_if_used(info.static_home, constructor);
        self.private_names(class, constructor);
        for element in &class.body.body {
            self.scoped(|this| match element {
                ClassElement::MethodDefinition(method) if !method.key.is_private_identifier() => {
                    let (routine, prefix) = match method.kind {
                        MethodDefinitionKind::Constructor => return,
                        MethodDefinitionKind::Method => (Routine::DefineMethod, ""),
                        MethodDefinitionKind::Get => (Routine::DefineGetter, "get "),
                        MethodDefinitionKind::Set => (Routine::DefineSetter, "set "),
                    };
                    let object = if method.r#static { constructor } else { prototype };
                    this.define_method(routine, object, (&method.key, method.computed), &method.value, prefix);
                }
                ClassElement::PropertyDefinition(field) if field.computed => {
                    this.initialize_with(number_of(&field.node_id), |this, dst| this.key(&field.key, true, dst));
                }
                _ => {}
            });
        }
        if let Some((function, binding)) = info.fields {
            self.initialize_with(binding, |this, dst| this.closure(function, dst));
        }
        if let Some(name) = info.name {
            self.initialize_if_used(name, constructor);
        }
        if let Some(function) = info.statics {
            let initializer = self.closure(function, None);
            self.invoke(initializer, constructor);
        }
    }

    fn new_private_name(&mut self, description: &str) -> Reg {
        let text = self.string(description, None);
        self.runtime(Routine::NewPrivateName, &[text], Some(text))
    }

    /// Makes the private names and methods. An object has the methods if it has their brand.
    fn private_names(&mut self, class: &'e ast::Class<'a>, constructor: Reg) {
        let info = self.class_info(class);
        let (mark, class_name) = (self.mark(), &self.analysis.function(info.constructor).name.text);
        let private = class.body.body.iter().filter_map(|element| match element.property_key() {
            Some(PropertyKey::PrivateIdentifier(name)) => Some((element, name)),
            _ => None,
        });
        let mut brands = [Reg::UNDEFINED; 2];
        if let Some(binding) = info.brand {
            brands[0] = self.new_private_name(class_name);
            self.initialize(binding, brands[0]);
        }
        if private.clone().any(|(element, _)| element.r#static() && !element.is_property()) {
            brands[1] = self.new_private_name(class_name);
            self.emit(Op::DefineKeyed { object: constructor, key: brands[1], src: Reg::UNDEFINED });
        }
        // The analysis numbers a name's bindings at its first declaration, so a lower number is a second half.
        let mut newest = None;
        for (element, name) in private {
            let id = self.private_binding(name);
            let binding = self.analysis.binding(id);
            let ClassElement::MethodDefinition(method) = element else {
                self.initialize_with(id, |this, _| this.new_private_name(binding.name));
                continue;
            };
            let is_setter = method.kind == MethodDefinitionKind::Set;
            if newest < Some(id) {
                newest = Some(id);
                self.initialize(id, brands[usize::from(method.r#static)]);
                if binding.kind == BindingKind::PrivateAccessor {
                    self.initialize(id + 2 - u32::from(is_setter), Reg::UNDEFINED);
                }
            }
            self.initialize_with(id + 1 + u32::from(is_setter), |this, dst| {
                this.closure(number_of(&method.value.node_id), dst)
            });
        }
        self.release(mark);
    }

    /// Runs the current class's field initializers on a new instance.
    pub(super) fn define_fields(&mut self, instance: Reg) {
        let Some(binding) = self.receiver.fields else { return };
        let initializer = self.scoped(|this| this.load_unchecked(binding, None));
        self.invoke(initializer, instance);
    }

    /// The body of the function that runs the instance fields, or the static fields and blocks.
    pub(super) fn class_initializers(&mut self, class: &'e ast::Class<'a>, is_static: bool) -> Reg {
        if let Some(brand) = self.class_info(class).brand.filter(|_| !is_static) {
            let key = self.scoped(|this| this.load_unchecked(brand, None));
            self.emit(Op::DefineKeyed { object: Reg::THIS, key, src: Reg::UNDEFINED });
        }
        for element in &class.body.body {
            match element {
                ClassElement::PropertyDefinition(field) if field.r#static == is_static => {
                    self.scoped(|this| this.field(field))
                }
                ClassElement::StaticBlock(block) if is_static => {
                    self.in_scope(scope_of(&block.scope_id), |this| this.statements(&block.body));
                }
                _ => {}
            }
        }
        Reg::UNDEFINED
    }

    fn field(&mut self, field: &'e ast::PropertyDefinition<'a>) {
        let key = match &field.key {
            PropertyKey::PrivateIdentifier(name) => Some(self.load_unchecked(self.private_binding(name), None)),
            _ => field.computed.then(|| self.load_unchecked(number_of(&field.node_id), None)),
        };
        let src = field
            .value
            .as_ref()
            .map_or(Reg::UNDEFINED, |value| self.value_named_by(value, key.filter(|_| field.computed)));
        self.code.position = field.span.start;
        match key {
            Some(key) => self.emit(Op::DefineKeyed { object: Reg::THIS, key, src }),
            None => self.define(Reg::THIS, &Text::of_key(&field.key, false).unwrap_or_default(), src),
        }
    }
}
