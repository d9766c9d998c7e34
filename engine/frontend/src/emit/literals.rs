//! Array, object and template literals.

use oxc_ast::ast::{
    self, ArrayExpressionElement, Expression, ObjectProperty, ObjectPropertyKind, PropertyKey, PropertyKind,
};
use oxc_span::GetSpan;
use smallvec::SmallVec;
use thermos_bytecode::{Arguments, Atom, Oddball, Op, Out, Reg, Routine};

use super::{CROWDED, Destination, Emitter};
use crate::scopes::number_of;
use crate::text::Text;

/// How many values one instruction takes.
const CHUNK: usize = 64;

/// An element of an array literal or an argument list.
#[derive(Clone, Copy)]
pub enum Element<'e, 'a> {
    Value(&'e Expression<'a>),
    Spread(&'e ast::SpreadElement<'a>),
    Hole,
    Ready(Reg),
}

fn sets_prototype(property: &ObjectProperty<'_>, name: &Text<'_>) -> bool {
    name.text == "__proto__" && property.kind == PropertyKind::Init && !property.shorthand && !property.method
}

impl<'e, 'a> Emitter<'e, 'a> {
    fn chunk_size(&self) -> usize {
        if self.mark() > CROWDED { 1 } else { CHUNK }
    }

    /// Evaluates elements, none of them spread, for an instruction that comes at `end`.
    pub(super) fn listed(&mut self, elements: &[Element<'e, 'a>], end: u32) -> Arguments {
        let mut registers: SmallVec<[Reg; 8]> = SmallVec::new();
        for element in elements {
            registers.push(match *element {
                Element::Value(value) if elements.len() <= 2 => self.value_until(value, end),
                Element::Value(value) => self.value_in_temporary(value),
                Element::Ready(register) => register,
                Element::Hole | Element::Spread(_) => self.oddball(Oddball::Empty, None),
            });
        }
        self.list(&registers)
    }

    pub(super) fn array(&mut self, it: &'e ast::ArrayExpression<'a>, dst: Destination) -> Reg {
        let element = |element: &'e ArrayExpressionElement<'a>| match element {
            ArrayExpressionElement::SpreadElement(spread) => Element::Spread(spread),
            ArrayExpressionElement::Elision(_) => Element::Hole,
            _ => Element::Value(element.to_expression()),
        };
        let elements: SmallVec<[Element<'e, 'a>; 8]> = it.elements.iter().map(element).collect();
        self.array_of(&elements, it.span.end, dst)
    }

    pub(super) fn array_of(&mut self, elements: &[Element<'e, 'a>], end: u32, dst: Destination) -> Reg {
        let (mark, size) = (self.mark(), self.chunk_size());
        let chunk_length = |rest: &[Element<'_, '_>]| {
            rest.iter().take(size).take_while(|it| !matches!(it, Element::Spread(_))).count()
        };
        let (first, mut rest) = elements.split_at(chunk_length(elements));
        let values = self.listed(first, end);
        let array = self.produce(mark, dst.filter(|_| rest.is_empty()), |dst| Op::NewArray { dst, values });
        while let Some(next) = rest.first() {
            let (chunk, others) = rest.split_at(chunk_length(rest).max(1));
            self.scoped(|this| match *next {
                Element::Spread(spread) => {
                    let iterable = this.value(&spread.argument);
                    this.code.position = Self::operand_position(&spread.argument);
                    this.perform(Routine::ArraySpread, &[array, iterable]);
                }
                _ => {
                    let elements: Vec<Element<'e, 'a>> = [Element::Ready(array)].iter().chain(chunk).copied().collect();
                    let arguments = this.listed(&elements, end);
                    this.produce(this.mark(), None, |dst| Op::Runtime {
                        routine: Routine::ArrayAppend,
                        dst,
                        arguments,
                    });
                }
            });
            rest = others;
        }
        array
    }

    pub(super) fn object(&mut self, it: &'e ast::ObjectExpression<'a>, dst: Destination) -> Reg {
        let Some(scope) = Some(number_of(&it.node_id)).filter(|&scope| scope != 0) else {
            return self.properties(it, dst);
        };
        let object = self.scratch(dst);
        self.in_scope(Some(scope), |this| {
            this.properties(it, Some(object));
            this.initialize_if_used(this.analysis.scope(scope).bindings[0], object);
        });
        object
    }

    /// Makes the object from a template of its leading plain properties, and adds the others one by one.
    fn properties(&mut self, it: &'e ast::ObjectExpression<'a>, dst: Destination) -> Reg {
        let (mut names, mut values): (Vec<Atom>, SmallVec<[Element<'e, 'a>; 8]>) = Default::default();
        for property in it.properties.iter().take(self.chunk_size()).map_while(ObjectPropertyKind::as_property) {
            let name = Text::of_key(&property.key, property.computed).filter(|name| {
                property.kind == PropertyKind::Init && name.as_index().is_none() && !sets_prototype(property, name)
            });
            let Some(name) = name.map(|name| name.intern(self.names)).filter(|name| !names.contains(name)) else {
                break;
            };
            names.push(name);
            values.push(Element::Value(&property.value));
        }
        let (mark, rest) = (self.mark(), &it.properties[names.len()..]);
        let (values, templates) = (self.listed(&values, it.span.end), &mut self.code.body.templates);
        let template = templates.len() as u32;
        templates.push(names);
        let dst = dst.filter(|&dst| rest.is_empty() || self.variable_in(dst).is_none());
        let object = self.produce(mark, dst, |dst| Op::NewObject { dst, values, template });
        for property in rest {
            self.scoped(|this| match property {
                ObjectPropertyKind::ObjectProperty(property) => this.property(object, property),
                ObjectPropertyKind::SpreadProperty(spread) => {
                    let source = this.value(&spread.argument);
                    this.code.position = spread.span.start;
                    this.perform(Routine::CopyProperties, &[object, source]);
                }
            });
        }
        object
    }

    fn property(&mut self, object: Reg, property: &'e ObjectProperty<'a>) {
        let (routine, prefix) = match (property.kind, Text::of_key(&property.key, property.computed)) {
            (PropertyKind::Get, _) => (Routine::DefineLiteralGetter, "get "),
            (PropertyKind::Set, _) => (Routine::DefineLiteralSetter, "set "),
            (_, Some(name)) if sets_prototype(property, &name) => {
                let value = self.value(&property.value);
                return self.perform(Routine::SetLiteralPrototype, &[object, value]);
            }
            (_, Some(name)) => {
                let src = self.value(&property.value);
                return self.define(object, &name, src);
            }
            (_, None) => {
                let key = self.key(&property.key, true, None);
                let src = self.value_named_by(&property.value, Some(key));
                return self.emit(Op::DefineKeyed { object, key, src });
            }
        };
        let Expression::FunctionExpression(function) = &property.value else { return };
        self.define_method(routine, object, (&property.key, property.computed), function, prefix);
    }

    pub(super) fn define(&mut self, object: Reg, name: &Text<'_>, src: Reg) {
        let op = match name.as_index() {
            Some(index) => {
                Op::DefineKeyed { object, key: self.scoped(|this| this.number(f64::from(index), None)), src }
            }
            None => Op::DefineNamed { object, src, name: name.intern(self.names) },
        };
        self.emit(op);
    }

    pub(super) fn define_method(
        &mut self,
        routine: Routine,
        object: Reg,
        (key, computed): (&'e PropertyKey<'a>, bool),
        function: &'e ast::Function<'a>,
        prefix: &str,
    ) {
        let (object, key_register) = (self.copy_to_temporary(object), self.temporary());
        self.key(key, computed, Some(key_register));
        let closure = self.closure(number_of(&function.node_id), None);
        if computed {
            self.name_function(closure, key_register, prefix);
        }
        self.perform(routine, &[object, key_register, closure]);
    }

    /// A key as a value that converts with no effect. `dst` must be no variable.
    pub(super) fn key(&mut self, key: &'e PropertyKey<'a>, computed: bool, dst: Destination) -> Reg {
        if let Some(name) = Text::of_key(key, computed) {
            return self.text(&name, dst);
        }
        let value = self.scoped(|this| this.value(key.to_expression()));
        self.code.position = key.span().start;
        self.runtime(Routine::ToPropertyKey, &[value], dst)
    }

    pub(super) fn template(&mut self, it: &'e ast::TemplateLiteral<'a>, dst: Destination) -> Reg {
        let (result, mut is_started) = (self.scratch(dst), false);
        let mut append = |this: &mut Self, make: &dyn Fn(&mut Self, Destination) -> Reg| {
            let b = this.scoped(|this| make(this, Some(result).filter(|_| !is_started)));
            if std::mem::replace(&mut is_started, true) {
                this.emit(Op::Add { dst: Out(result), a: result, b });
            }
        };
        for (index, quasi) in it.quasis.iter().enumerate() {
            if let Some(text) = Text::of_template(quasi).filter(|text| !text.text.is_empty()) {
                append(self, &|this, dst| this.text(&text, dst));
            }
            let Some(expression) = it.expressions.get(index) else { break };
            append(self, &|this, dst| {
                let (mark, src) = (this.mark(), this.value(expression));
                this.code.position = expression.span().start;
                this.produce(mark, dst, |dst| Op::ToString { dst, src })
            });
        }
        result
    }
}
