//! Truth, equality, order and `instanceof`. Each gives a boolean node.

use thermos_bytecode::{Relation, Test as Question};
use thermos_vm::feedback::Elements;
use thermos_vm::{Atom, Fuse, Helper, Kind, Value};

use super::facts::{Change, Place};
use super::{Builder, Flow};
use crate::ir::{NodeId, Op, Order, Rep, Test};
use crate::types::{Types, named, passing};

impl Builder<'_, '_> {
    /// The test may leave, so it must be branched on at once.
    pub(super) fn truthy(&mut self, value: NodeId) -> Flow<NodeId> {
        let known = self.types(value) & Types::VALUE;
        match (self.as_constant(value), self.rep(value)) {
            (Some(constant), _) => return Ok(self.boolean(constant.is_truthy())),
            (_, Rep::Boolean) => return Ok(value),
            _ if known.is_within(Types::OBJECT | Types::SYMBOL) => return Ok(self.boolean(true)),
            _ if known.is_within(Types::NULLISH) => return Ok(self.boolean(false)),
            _ => {}
        }
        let seen = self.observe()?.first();
        let likely = self.likely(value, seen);
        if likely == Types::INT {
            return self.expect_int(value).map(|int| self.is_nonzero(int));
        }
        // Telling cells apart, or booleans from nullish values, would only cost more.
        let groups = [Types::CELL, Types::BOOLEAN | Types::NULLISH, Types::INT, Types::NUMBER];
        let is_needed = |group: &Types| likely.intersects(if *group == Types::NUMBER { Types::DOUBLE } else { *group });
        let types = known & groups.into_iter().filter(is_needed).collect();
        let (value, otherwise) = (self.tagged(value), (types != known).then(|| self.exit()));
        Ok(self.test(Test::Truthy { types, otherwise }, &[value]))
    }

    pub(super) fn truthy_value(&mut self, value: NodeId) -> Flow<NodeId> {
        let test = self.truthy(value)?;
        Ok(if self.graph[test].op.exit().is_some() { self.evaluate(test) } else { test })
    }

    pub(super) fn passes(&mut self, question: Question, value: NodeId) -> NodeId {
        let is_of_type = self.is(value, passing(question));
        if !matches!(question, Question::True | Question::False) || self.outcome(is_of_type) == Some(false) {
            return is_of_type;
        }
        let value = self.tagged(value);
        self.equals_bits(value, Value::bool(question == Question::True).bits())
    }

    pub(super) fn equals_int(&mut self, value: NodeId, int: i32) -> Flow<NodeId> {
        let types = self.types(value);
        if !types.intersects(Types::NUMBER) {
            return Ok(self.boolean(false));
        }
        if types == Types::INT {
            return self.expect_int(value).map(|value| self.equals_bits(value, int as u32 as u64));
        }
        if self.rep(value) == Rep::Double {
            let other = self.add_double(Op::Constant(f64::from(int).to_bits()), &[]);
            return Ok(self.test(Test::Doubles(Relation::StrictEqual), &[value, other]));
        }
        let value = self.tagged(value);
        let equal = self.equals_bits(value, Value::int(int).bits());
        if int != 0 || !types.contains(Types::DOUBLE) {
            return Ok(equal);
        }
        Ok(self.test(Test::IsZero, &[value]))
    }

    pub(super) fn equals_string(&mut self, value: NodeId, atom: Atom) -> Flow<NodeId> {
        if let Some(known) = self.as_atom(value) {
            return Ok(self.boolean(known == atom));
        }
        if !self.types(value).contains(Types::STRING) {
            return Ok(self.boolean(false));
        }
        // Once it is known to be a string, the next comparison need not ask again.
        if self.guesses && Types::from(self.observe()?.first()) == Types::STRING {
            self.expect(value, Types::STRING)?;
        }
        Ok(self.has_text(value, atom))
    }

    pub(super) fn has_text(&mut self, value: NodeId, atom: Atom) -> NodeId {
        if self.graph[value].op == Op::TypeName {
            return self.is(self.graph[value].inputs[0], named(atom));
        }
        let length = self.context.vm.atoms.string(atom).len() as u32;
        let (known, inputs) = (self.types(value) & Types::VALUE, [self.tagged(value), self.string(atom)]);
        self.test(Test::HasText { known, atom, length }, &inputs)
    }

    pub(super) fn compare(&mut self, relation: Relation, a: NodeId, b: NodeId) -> Flow<NodeId> {
        let seen = self.observe()?;
        let (first, second) = (self.likely(a, seen.first()), self.likely(b, seen.second()));
        let both = first | second;
        if self.guesses && both.is_within(Types::NUMBER) {
            return self.compare_numbers(relation, a, b, both);
        }
        match relation {
            Relation::StrictEqual => return self.strict_equal((a, first), (b, second)),
            Relation::LooseEqual
                if self.guesses && (first.is_within(Types::NULLISH) || second.is_within(Types::NULLISH)) =>
            {
                let (nullish, other) = if first.is_within(Types::NULLISH) { (a, b) } else { (b, a) };
                return self.expect(nullish, Types::NULLISH).map(|_| self.is(other, Types::NULLISH));
            }
            Relation::LooseEqual
                if self.guesses
                    && [Types::STRING, Types::OBJECT, Types::BOOLEAN].iter().any(|&same| both.is_within(same)) =>
            {
                let same = if both.is_within(Types::OBJECT) { Types::OBJECT } else { both };
                let (a, b) = (self.expect(a, same)?, self.expect(b, same)?);
                return self.strict_equal((a, same), (b, same));
            }
            _ if self.guesses && both == Types::STRING => {
                let inputs = [self.expect(a, Types::STRING)?, self.expect(b, Types::STRING)?];
                let order = self.quiet(Helper::OrderStrings, &inputs, Types::empty());
                let (order, zero) = (self.add_int(Op::Narrow, &[order]), self.int(0));
                return self.compare_numbers(relation, order, zero, Types::INT);
            }
            _ => {}
        }
        let general = |builder: &mut Self| {
            let relation = builder.int(relation as i32);
            builder.general_test(Helper::Compare, &[relation], a, b)
        };
        if !(first & second).contains(Types::INT) {
            return general(self);
        }
        let are_ints = self.both(a, b, Types::INT)?;
        self.choose(are_ints, |builder| builder.compare_numbers(relation, a, b, Types::INT), general)
    }

    /// Asks a helper about two values.
    pub(super) fn general_test(&mut self, helper: Helper, before: &[NodeId], a: NodeId, b: NodeId) -> Flow<NodeId> {
        let inputs = [before, &[self.tagged(a), self.tagged(b)]].concat();
        self.general(helper, &inputs, Types::BOOLEAN).map(|answer| self.equals_bits(answer, Value::TRUE.bits()))
    }

    fn compare_numbers(&mut self, relation: Relation, a: NodeId, b: NodeId, types: Types) -> Flow<NodeId> {
        if types != Types::INT {
            let inputs = [self.expect_double(a)?, self.expect_double(b)?];
            return Ok(self.test(Test::Doubles(relation), &inputs));
        }
        let (a, b) = (self.expect_int(a)?, self.expect_int(b)?);
        Ok(match relation {
            Relation::Less => self.compare_bits(Order::Less, a, b),
            Relation::LessOrEqual => self.compare_bits(Order::LessOrEqual, a, b),
            Relation::Greater => self.compare_bits(Order::Less, b, a),
            Relation::GreaterOrEqual => self.compare_bits(Order::LessOrEqual, b, a),
            Relation::StrictEqual | Relation::LooseEqual => self.compare_bits(Order::Equal, a, b),
        })
    }

    fn strict_equal(&mut self, (a, first): (NodeId, Types), (b, second): (NodeId, Types)) -> Flow<NodeId> {
        let widen = |types: Types| if types.intersects(Types::NUMBER) { types | Types::NUMBER } else { types };
        if !widen(self.types(a)).intersects(self.types(b)) {
            return Ok(self.boolean(false));
        }
        for (value, other) in [(a, b), (b, a)] {
            if let Some(int) = self.as_int(other) {
                return self.equals_int(value, int);
            }
            if let Some(atom) = self.as_atom(other) {
                return Ok(self.has_text(value, atom));
            }
        }
        let is_certain = |node| (self.types(node) & Types::VALUE).is_within(Types::IDENTITY);
        let by_identity = match [(a, first), (b, second)].into_iter().find(|(_, types)| *types == Types::OBJECT) {
            _ if is_certain(a) || is_certain(b) => true,
            Some((object, _)) if self.guesses => self.expect(object, Types::OBJECT).map(|_| true)?,
            _ => false,
        };
        let both_strings = self.guesses && first | second == Types::STRING;
        if both_strings {
            self.expect(a, Types::STRING)?;
            self.expect(b, Types::STRING)?;
        }
        let inputs = [self.tagged(a), self.tagged(b)];
        Ok(self.test(if by_identity { Test::Bits(Order::Equal) } else { Test::StrictEqual { both_strings } }, &inputs))
    }

    pub(super) fn instance_of(&mut self, value: NodeId, class: NodeId) -> Flow<NodeId> {
        let seen = self.observe()?;
        let is_plain = seen.elements() == Elements::OBJECT;
        let is_universal = is_plain && self.rely_on(Fuse::HasInstance)?;
        if !(is_universal || is_plain && self.rely_on(Fuse::NoExoticPrototypes)?) {
            return self.general_test(Helper::InstanceOf, &[], value, class);
        }
        let class = self.expect_kind(class, Kind::Function)?;
        if !is_universal {
            let method = self.by_header(Helper::RefillInherited, class, thermos_vm::names::HAS_INSTANCE, &seen)?;
            self.expect_function(method, thermos_bytecode::FunctionId(thermos_vm::Known::FunctionHasInstance as u32))?;
        }
        let is_object = self.is(value, Types::OBJECT);
        let walk = |builder: &mut Self| {
            let inputs = [builder.tagged(value), builder.instance_prototype(class)];
            let inherits = builder.test(Test::Inherits(builder.exit()), &inputs);
            Ok(builder.evaluate(inherits))
        };
        self.choose(is_object, walk, |builder| Ok(builder.boolean(false)))
    }

    /// The compressed prototype of what a function constructs. Its first use makes that object a prototype.
    pub(super) fn instance_prototype(&mut self, function: NodeId) -> NodeId {
        self.remember(function, Place::InstancePrototype, |builder| {
            builder.forget(Change::Shapes);
            builder.add_int(Op::InstancePrototype(builder.exit()), &[function])
        })
    }
}
