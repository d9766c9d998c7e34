//! The pass over classes: private names, and the functions that fields and static blocks become.

use oxc_ast::ast::{self, ClassElement, MethodDefinitionKind, PropertyKey, PropertyKind, Span};
use oxc_ast_visit::VisitJs;
use oxc_span::GetSpan;
use rustc_hash::FxHashMap;
use thermos_bytecode::FunctionFlags;

use super::builder::Builder;
use super::declarations::Declaring;
use super::expressions::accessor_name;
use super::functions::{Role, Special};
use super::{Access, BindingId, BindingKind, Class, Code, Owner, Receiver, ScopeKind, set_number, set_scope};
use crate::text::Text;

fn is_private_method(element: &ClassElement<'_>, is_static: bool) -> bool {
    matches!(element, ClassElement::MethodDefinition(it) if it.r#static == is_static && it.key.is_private_identifier())
}

impl<'a> Builder<'a> {
    /// The name with its `#`, which keeps it apart from identifiers, and its number.
    pub fn private_name(&mut self, identifier: &ast::PrivateIdentifier<'a>) -> (&'a str, u32) {
        let name = self.arena.alloc_concat_strs_array(["#", identifier.name.as_str()]);
        (name, self.name_id(name.into()))
    }

    pub fn class_declaration(&mut self, class: &ast::Class<'a>, region_end: u32) {
        match &class.id {
            Some(name) => {
                _ = self.declare(name, Declaring::new(BindingKind::Let, Span::new(class.span.end, region_end)))
            }
            None => self.fail(class.span.start, "A class declaration must have a name"),
        }
        self.class(class);
    }

    pub fn class(&mut self, class: &ast::Class<'a>) {
        let (class, outer) = (self.alloc(class), self.at);
        let given_name = std::mem::take(&mut self.naming).0;
        let class_name = class.id.as_ref().map_or(given_name, |name| name.name.as_str().into());
        // No function of the class can run before the class has its name.
        let complete = class.span.end - 1;
        self.at.strict = true;
        if let Some(decorator) = class.decorators.first() {
            self.fail(decorator.span.start, "Decorators are not supported");
        }
        let scope = self.open_scope(ScopeKind::Class, class.span.start);
        let name = class.id.as_ref().map(|name| {
            let name_id = self.identifier(name.name, name.span.start, true);
            let id = self.add_binding(scope, name.name.as_str(), name_id, BindingKind::Const);
            self.out.bindings[id as usize].ready = Span::new(complete, u32::MAX);
            id
        });
        class.heritage.iter().for_each(|heritage| self.visit_expression(&heritage.expression));

        let body_scope = self.open_scope(ScopeKind::Class, class.body.span.start);
        let (home, static_home) = (self.add_hidden("prototype"), self.add_hidden("class"));
        let elements = &class.body.body;
        let has_brand = elements.iter().any(|element| is_private_method(element, false));
        let field_count =
            elements.iter().filter(|it| it.is_property() && !it.r#static()).count() + usize::from(has_brand);
        let mut captured_if = |needed: bool, name| needed.then(|| self.add_hidden(name)).map(|id| self.capture(id));
        let (brand, fields) = (captured_if(has_brand, "brand"), captured_if(field_count > 0, "fields"));
        self.declare_private_names(elements);

        let owner = Owner::Class(self.arena.alloc_str(&class_name.text));
        let role = Role::Constructor { home, fields, derived: class.heritage.is_some() };
        let (mut functions, mut constructor) = (Vec::new(), None);
        for element in elements {
            match element {
                ClassElement::MethodDefinition(method) if method.kind == MethodDefinitionKind::Constructor => {
                    if constructor.replace(self.function(&method.value, role)).is_some() {
                        self.fail(method.span.start, "A class may only have one constructor");
                    }
                }
                ClassElement::MethodDefinition(method) if method.decorators.is_empty() => {
                    functions.push(self.method(method, if method.r#static { static_home } else { home }, owner));
                }
                ClassElement::PropertyDefinition(field) if field.decorators.is_empty() => {
                    self.element_key(&field.key);
                    if field.computed {
                        let key = self.add_hidden("computed key");
                        set_number(&field.node_id, self.capture(key));
                    }
                }
                ClassElement::StaticBlock(_) => {}
                _ => self.fail(element.span().start, "Decorators and auto-accessors are not supported"),
            }
        }
        let constructor = constructor.unwrap_or_else(|| self.default_constructor(class, fields));
        let function = &mut self.out.functions[constructor as usize];
        (function.name, function.span) = (class_name, class.span);
        function.this_property_count = function.this_property_count.saturating_add(field_count.min(1 << 15) as u16);

        let fields = fields.map(|binding| (self.initializers(class, home, false), binding));
        let has_statics = elements.iter().any(|it| it.is_static_block() || it.is_property() && it.r#static());
        let statics = has_statics.then(|| self.initializers(class, static_home, true));
        for index in functions.into_iter().chain([constructor]).chain(fields.map(|fields| fields.0)).chain(statics) {
            self.out.functions[index as usize].created_at = complete;
        }
        self.close_scope();
        self.close_scope();
        self.at = outer;
        set_number(&class.node_id, self.out.classes.len() as u32);
        self.out.classes.push(Class {
            scope,
            body_scope,
            name,
            constructor,
            home,
            static_home,
            fields,
            brand,
            statics,
        });
    }

    fn element_key(&mut self, key: &PropertyKey<'a>) {
        if !key.is_private_identifier() {
            self.visit_property_key(key);
        }
    }

    fn method(&mut self, method: &ast::MethodDefinition<'a>, home: BindingId, owner: Owner<'a>) -> u32 {
        self.element_key(&method.key);
        let name = Text::of_key(&method.key, method.computed).unwrap_or_default();
        self.naming = match method.kind {
            MethodDefinitionKind::Get => (accessor_name(name, PropertyKind::Get), Owner::None),
            MethodDefinitionKind::Set => (accessor_name(name, PropertyKind::Set), Owner::None),
            _ => (name, owner),
        };
        let start = method.span.start;
        let start = if method.r#static {
            crate::text::next_token(self.out.source, start + "static".len() as u32)
        } else {
            start
        };
        self.function(&method.value, Role::Method { home, start })
    }

    fn declare_private_names(&mut self, elements: &[ClassElement<'a>]) {
        // The accessors whose other half may still come, with whether they are static.
        let mut halves: FxHashMap<BindingId, (MethodDefinitionKind, bool)> = FxHashMap::default();
        for element in elements {
            let Some(PropertyKey::PrivateIdentifier(identifier)) = element.property_key() else { continue };
            let (name, name_id) = self.private_name(identifier);
            let (method, is_static) = (element.method_definition_kind(), element.r#static());
            let accessor = method.filter(|kind| kind.is_accessor());
            let id = if let Some(id) = self.binding_in(self.scope(), name_id) {
                if !halves.remove(&id).zip(accessor).is_some_and(|(half, kind)| half.0 != kind && half.1 == is_static) {
                    self.already_declared(identifier.span.start, name);
                }
                id
            } else {
                let (kind, companions) = match (method, accessor) {
                    (None, _) => (BindingKind::PrivateField, &[][..]),
                    (_, None) => (BindingKind::PrivateMethod, &["method"][..]),
                    _ => (BindingKind::PrivateAccessor, &["getter", "setter"][..]),
                };
                let id = self.add_binding(self.scope(), name, name_id, kind);
                for companion in companions {
                    let companion = self.add_hidden(companion);
                    self.capture(companion);
                    // The missing half of an accessor is undefined until its declaration is met.
                    self.out.bindings[companion as usize].reassigned = accessor.is_some();
                }
                halves.extend(accessor.map(|kind| (id, (kind, is_static))));
                self.capture(id)
            };
            let reference = self.unlinked_reference(identifier.span.start, Access::Read);
            self.resolve(reference, id);
            set_number(&identifier.node_id, reference);
        }
    }

    fn default_constructor(&mut self, class: &ast::Class<'a>, fields: Option<BindingId>) -> u32 {
        let derived = class.heritage.is_some();
        let mut flags = FunctionFlags::CONSTRUCTOR | FunctionFlags::CLASS;
        flags.set(FunctionFlags::DERIVED, derived);
        let receiver = Some(Receiver { fields, derived, ..Receiver::default() });
        let outer = self.open_function(Code::DefaultConstructor, class.span, flags, ScopeKind::Function, receiver);
        self.close_function(outer, None)
    }

    /// The one function that runs all instance fields, or all static fields and blocks.
    fn initializers(&mut self, class: &'a ast::Class<'a>, home: BindingId, is_static: bool) -> u32 {
        let (code, name) = match is_static {
            true => (Code::StaticElements(class), "<static_initializer>"),
            false => (Code::InstanceFields(class), "<instance_members_initializer>"),
        };
        self.naming = (name.into(), Owner::None);
        let receiver = Receiver { home: Some(home), in_function: true, in_initializer: true, ..Receiver::default() };
        let outer = self.open_function(code, class.span, FunctionFlags::empty(), ScopeKind::Function, Some(receiver));
        self.use_special(Special::This);
        for element in &class.body.body {
            match element {
                ClassElement::PropertyDefinition(field) if field.r#static == is_static => {
                    let name = Text::of_key(&field.key, field.computed).unwrap_or_default();
                    if let Some(value) = &field.value {
                        self.named_value(value, name);
                    }
                }
                ClassElement::StaticBlock(block) if is_static => {
                    let function = self.at;
                    self.at.var_scope = self.open_scope(ScopeKind::Body, block.span.start);
                    (self.at.in_static_block, self.at.can_return) = (true, false);
                    set_scope(&block.scope_id, self.at.var_scope);
                    self.statements(&block.body, block.span.end);
                    self.close_scope();
                    self.at = function;
                }
                _ => {}
            }
        }
        self.close_function(outer, None)
    }
}
