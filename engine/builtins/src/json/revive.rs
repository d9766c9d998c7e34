//! Passes parsed JSON through a reviver, which can see the source text of each primitive.

use std::ops::Range;

use rustc_hash::FxHashMap;
use thermos_vm::{Attributes, Descriptor, JsResult, JsString, Key, List, Object, Value, Vm, names};

use super::parse::{key_of, parse};
use super::stringify::enumerable_keys;

enum Record {
    /// Where its text is.
    Leaf(Range<usize>),
    /// The numbers of its members' records.
    Container(FxHashMap<Key, usize>),
}

/// What the parser made of each part of the source, numbered in the order in which the parts ended.
#[derive(Default)]
pub(super) struct Records {
    records: Vec<Record>,
    values: List,
    /// Keeps the atoms of the keys alive.
    keys: List,
    /// The records whose container has not ended.
    orphans: Vec<usize>,
}

impl Records {
    fn add(&mut self, vm: &mut Vm, value: Value, record: Record) {
        self.orphans.push(self.records.len());
        self.records.push(record);
        self.values.push(vm, value);
    }

    pub(super) fn add_leaf(&mut self, vm: &mut Vm, value: Value, range: Range<usize>) {
        self.add(vm, value, Record::Leaf(range));
    }

    /// An array has no `keys`.
    pub(super) fn add_container(&mut self, vm: &mut Vm, container: Object, count: usize, keys: &[Value]) {
        self.keys.extend(vm, keys);
        let key = |index: usize| keys.get(index).map_or(Key::Index(index as u32), |&key| key_of(key));
        let members = self.orphans.drain(self.orphans.len() - count..).enumerate();
        let members = members.map(|(index, record)| (key(index), record)).collect();
        self.add(vm, container.into(), Record::Container(members));
    }
}

struct Reviver {
    function: Value,
    source: JsString,
    records: Records,
}

pub(super) fn parse_and_revive(vm: &mut Vm, source: JsString, function: Value) -> JsResult {
    let mut records = Records::default();
    let (value, root) = (parse(vm, source, Some(&mut records))?, vm.new_object());
    vm.put(root, names::EMPTY, value, Attributes::DATA);
    let record = records.orphans.pop();
    Reviver { function, source, records }.internalize(vm, root, names::EMPTY.into(), record)
}

impl Reviver {
    /// <https://tc39.es/ecma262/#sec-internalizejsonproperty>
    fn internalize(&self, vm: &mut Vm, holder: Object, key: Key, record: Option<usize>) -> JsResult {
        vm.check_stack()?;
        let (value, context) = (vm.get(holder, key)?, vm.new_object());
        let record = record.filter(|&record| vm.same_value(self.records.values[record], value));
        let record = record.map(|record| &self.records.records[record]);
        if let Some(object) = value.as_object() {
            if vm.is_array(value)? {
                for index in 0..vm.length_of(object)? {
                    let key = vm.index_key(index);
                    self.revive_member(vm, object, key, record)?;
                }
            } else {
                for &key in enumerable_keys(vm, object)?.iter() {
                    let key = vm.to_key(key)?;
                    self.revive_member(vm, object, key, record)?;
                }
            }
        } else if let Some(Record::Leaf(range)) = record {
            let source = vm.substring(self.source, range.clone());
            vm.put(context, names::SOURCE, source, Attributes::DATA);
        }
        let name = vm.key_value(key);
        vm.call(self.function, holder.into(), &[name, value, context.into()])
    }

    fn revive_member(&self, vm: &mut Vm, object: Object, key: Key, container: Option<&Record>) -> JsResult<()> {
        let record = if let Some(Record::Container(members)) = container { members.get(&key).copied() } else { None };
        match self.internalize(vm, object, key, record)? {
            Value::UNDEFINED => vm.delete(object, key)?,
            value => vm.define_own_property(object, key, &Descriptor::data(value, Attributes::DATA))?,
        };
        Ok(())
    }
}
