//! Built-in functions that have code of their own. [`Known::fit`] says for which arguments.

use thermos_bytecode::FunctionId;
use thermos_vm::feedback::Target;
use thermos_vm::{Arithmetic, Fuse, Helper, Kind, Known, Table, Value, WORD, names};

use super::effects::field;
use super::{Builder, Flow};
use crate::ir::{NodeId, Op, Order, Rep, Width};
use crate::types::Types;

impl Builder<'_, '_> {
    /// `None` if the function must be called after all.
    pub(super) fn call_known(
        &mut self,
        known: Known,
        target: Target,
        callee: NodeId,
        this: NodeId,
        arguments: &[NodeId],
    ) -> Flow<Option<NodeId>> {
        let needs_fuse = matches!(known, Known::ArrayAt | Known::ArrayPush | Known::ArrayPop);
        if !known.has_fast_path() || needs_fuse && !self.rely_on(Fuse::ArraysInheritNoElements)? {
            return Ok(None);
        }
        self.expect_function(callee, FunctionId(known as u32))?;
        let undefined = self.constant(Value::UNDEFINED);
        let [a, b] = [0, 1].map(|index| arguments.get(index).copied().unwrap_or(undefined));
        let is_loose = target.is_loose();
        Ok(Some(match known {
            Known::StringCharCodeAt | Known::StringCharAt | Known::StringCodePointAt => {
                self.character_at(known, this, a, is_loose)?
            }
            Known::StringSlice | Known::StringSubstring => self.substring(known, this, a, arguments.get(1).copied())?,
            Known::StringFromCharCode => {
                let inputs = [self.expect_int(a)?, self.int(0xffff)];
                let code = self.add_int(Op::IntArithmetic(Arithmetic::BitAnd, None), &inputs);
                self.add(Op::CharacterString, &[code], Rep::Tagged, Types::STRING)
            }
            Known::ArrayPush => self.expect_kind(this, Kind::Array).map(|array| self.push(array, a))?,
            Known::ArrayPop => self.pop(this, is_loose)?,
            Known::ArrayIsArray => {
                let is_proxy = self.is_kind(a, Kind::Proxy)?;
                self.guard_not(is_proxy)?;
                self.is_among(a, Kind::Array..=Kind::SlowArray)?
            }
            Known::ObjectHasOwnProperty => self.has_own(this, a)?,
            Known::ObjectHasOwn => self.has_own(a, b)?,
            Known::ArrayAt => self.element_at(this, a)?,
            Known::StringFromCodePoint => {
                let (code, limit) = (self.expect_int(a)?, self.int(0x10000));
                let is_one_unit = self.compare_bits(Order::Below, code, limit);
                self.guard(is_one_unit)?;
                self.add(Op::CharacterString, &[code], Rep::Tagged, Types::STRING)
            }
            Known::MapGet | Known::MapHas | Known::MapSet => self.collection(known, Kind::Map, this, a, b)?,
            Known::SetHas | Known::SetAdd => self.collection(known, Kind::Set, this, a, a)?,
            Known::MapSize => self.collection_size(this, Kind::Map)?,
            Known::SetSize => self.collection_size(this, Kind::Set)?,
            Known::ArrayIteratorNext | Known::MapIteratorNext | Known::SetIteratorNext => {
                return self.call_next(known, this, is_loose);
            }
            Known::TypedArrayLength => self.typed_length(this)?,
            _ if let Some((element, writes)) = known.data_view_access() => {
                self.access_data_view(element, writes, this, arguments)?
            }
            _ => self.math(known, arguments, is_loose)?,
        }))
    }

    fn has_own(&mut self, object: NodeId, key: NodeId) -> Flow<NodeId> {
        let inputs = [self.tagged(object), self.tagged(key)];
        let ask = |builder: &mut Self| {
            let slowly = |builder: &mut Self| builder.attempt(Helper::HasOwnQuietly, &inputs, Types::BOOLEAN);
            let answer = builder.look_up_or(inputs, true, slowly)?;
            Ok(builder.equals_bits(answer, Value::TRUE.bits()))
        };
        self.if_enumerated((inputs[0], inputs[1]), |builder, _| Ok(builder.boolean(true)), ask)
    }

    fn element_at(&mut self, this: NodeId, relative: NodeId) -> Flow<NodeId> {
        let (relative, array, zero) = (self.expect_int(relative)?, self.expect_kind(this, Kind::Array)?, self.int(0));
        let (length, is_negative) = (self.array_length(array), self.compare_bits(Order::Less, relative, zero));
        let from_end = self.add_int(Op::IntArithmetic(Arithmetic::Add, None), &[length, relative]);
        let index = self.choose(is_negative, |_| Ok(from_end), |_| Ok(relative))?;
        let (is_within, undefined) = (self.compare_bits(Order::Below, index, length), self.constant(Value::UNDEFINED));
        self.choose(is_within, |builder| builder.present_element(array, index, true), |_| Ok(undefined))
    }

    /// `new Array(length)`, or the same without `new`.
    pub(super) fn array_of_length(&mut self, constructor: NodeId, length: Option<NodeId>) -> Flow<NodeId> {
        self.expect_function(constructor, FunctionId(Known::Array as u32))?;
        let Some(length) = length else { return Ok(self.new_array(Vec::new())) };
        let (length, zero) = (self.expect_int(length)?, self.int(0));
        let is_negative = self.compare_bits(Order::Less, length, zero);
        self.guard_not(is_negative)?;
        self.attempt(Helper::NewArrayOfLength, &[length], Types::PLAIN)
    }

    fn character_at(&mut self, known: Known, this: NodeId, index: NodeId, may_be_outside: bool) -> Flow<NodeId> {
        let index = self.expect_int(index)?;
        let read = |builder: &mut Self, string| {
            let code = if known == Known::StringCodePointAt {
                builder.whole_char_code(string, index)?
            } else {
                builder.char_code(string, index)
            };
            Ok(if known == Known::StringCharAt {
                builder.add(Op::CharacterString, &[code], Rep::Tagged, Types::STRING)
            } else {
                code
            })
        };
        let outside = |builder: &mut Self| {
            Ok(match known {
                Known::StringCharAt => builder.string(names::EMPTY),
                // As a value, so that the code that it merges with stays an int32.
                Known::StringCharCodeAt => builder.tagged_constant(Value::NAN),
                _ => builder.constant(Value::UNDEFINED),
            })
        };
        self.within_string(this, index, read, may_be_outside.then_some(outside))
    }

    fn substring(&mut self, known: Known, this: NodeId, start: NodeId, end: Option<NodeId>) -> Flow<NodeId> {
        let string = self.expect(this, Types::STRING)?;
        let end = end.unwrap_or_else(|| self.string_length(string));
        let inputs = [string, self.expect_int(start)?, self.expect_int(end)?];
        Ok(self.quiet(
            if known == Known::StringSlice { Helper::Slice } else { Helper::Substring },
            &inputs,
            Types::STRING,
        ))
    }

    fn pop(&mut self, this: NodeId, may_be_empty: bool) -> Flow<NodeId> {
        let array = self.expect_kind(this, Kind::Array)?;
        let (length, one, empty) = (self.array_length(array), self.int(1), self.constant(Value::EMPTY));
        let take = |builder: &mut Self| {
            let last = builder.add_int(Op::IntArithmetic(Arithmetic::Subtract, None), &[length, one]);
            let (value, elements) = (builder.present_element(array, last, may_be_empty)?, builder.elements(array));
            builder.store(&[elements, last], WORD, empty);
            builder.set_array_length(array, last);
            Ok(value)
        };
        let has_any = self.is_nonzero(length);
        if may_be_empty {
            self.choose(has_any, take, |builder| Ok(builder.constant(Value::UNDEFINED)))
        } else {
            self.guard(has_any).and_then(|()| take(self))
        }
    }

    fn collection(&mut self, known: Known, kind: Kind, this: NodeId, key: NodeId, value: NodeId) -> Flow<NodeId> {
        let (collection, key) = (self.expect_kind(this, kind)?, self.tagged(key));
        match known {
            Known::MapGet => Ok(self.quiet(Helper::CollectionGet, &[collection, key], Types::VALUE)),
            Known::MapHas | Known::SetHas => {
                let found = self.quiet(Helper::CollectionHas, &[collection, key], Types::empty());
                Ok(self.is_nonzero(found))
            }
            _ => {
                let value = self.tagged(value);
                self.attempt(Helper::CollectionSet, &[collection, key, value], Types::empty())?;
                self.state.checkpoint = None;
                Ok(collection)
            }
        }
    }

    fn collection_size(&mut self, this: NodeId, kind: Kind) -> Flow<NodeId> {
        let collection = self.expect_kind(this, kind)?;
        let table = self.load(collection, field(0), Types::all());
        let has_none = self.is(table, Types::EMPTY);
        self.choose(
            has_none,
            |builder| Ok(builder.int(0)),
            |builder| Ok(builder.load_int(table, Table::LIVE, Width::Int)),
        )
    }
}
