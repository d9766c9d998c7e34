//! The lookups of Map and Set, which machine code calls directly. Field 0 of either holds its [`Table`], or is empty
//! until the first insertion.

use thermos_heap::{Kind, Object, Value};

use crate::{Attributes, Fuse, Intrinsic, JsResult, Part, Table, Vm};

impl Vm {
    /// The key as a collection stores it, and its hash. Cells never move, so an address will do for an object.
    #[inline(always)]
    fn collection_key(&mut self, key: Value) -> (Value, u32) {
        let key = if key == Value::NEGATIVE_ZERO { Value::int(0) } else { key };
        let bits = match (key.as_string(), key.as_bigint()) {
            (Some(string), _) => return (key, self.string_hash(string)),
            (_, Some(bigint)) => bigint.digits().iter().fold(0, |all: u64, digit| all.rotate_left(7) ^ digit),
            _ => key.bits(),
        };
        (key, (bits.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32)
    }

    #[inline]
    pub fn collection_table(collection: Object) -> Option<Table> {
        Table::from_value(collection.field(0))
    }

    /// The value, if it is a Map or a Set as `kind` says, and iterating over it only reads its entries.
    pub fn iterable_collection(&self, value: Value, kind: Kind) -> Option<Object> {
        let collection = value.as_kind(kind).filter(|_| self.is_intact(Fuse::CollectionIteration))?;
        let prototype = if kind == Kind::Map { Intrinsic::MapPrototype } else { Intrinsic::SetPrototype };
        let has_own_properties =
            self.shapes.get(collection.shape()).count() > 0 || self.dictionary(collection).is_some();
        (!has_own_properties && self.is_intrinsic(collection.prototype(&self.heap), prototype)).then_some(collection)
    }

    /// Appends a part of each entry from `index` on to a [`Kind::Array`].
    pub(crate) fn append_entries(&mut self, array: Object, table: Table, index: usize, part: Part) {
        let (start, passed) =
            (self.dense_elements(array).len(), table.entries().take_while(|entry| entry.0 < index).count());
        self.resize_array(array, start + table.len() - passed);
        for (index, (_, entry)) in (start..).zip(table.entries().skip(passed)) {
            let item = part.select(self, entry.key, entry.value);
            self.set_dense_element(array, index, item);
        }
    }

    /// Moves an iterator over a Map or Set to the entry that it will give next, or marks it as done.
    #[inline]
    pub fn settle_iterator(&self, iterator: Object) -> Option<(Table, usize)> {
        let (source, index) = (iterator.field(Part::SOURCE), iterator.field(Part::INDEX).bits() as u32 as usize);
        let table = source.as_object().map_or(Table::from_value(source), Self::collection_table);
        let place =
            table.map(|table| table.follow(index)).and_then(|(table, index)| Some((table, table.next_live(index)?)));
        iterator.set_field(&self.heap, Part::SOURCE, place.map_or(Value::UNDEFINED, |place| place.0.into()));
        iterator.set_field(&self.heap, Part::INDEX, place.map_or(0, |place| place.1 as i32));
        place
    }

    /// The table, and the index of the key's entry.
    #[inline]
    pub fn collection_find(&mut self, collection: Object, key: Value) -> Option<(Table, usize)> {
        let (table, (key, hash)) = (Self::collection_table(collection)?, self.collection_key(key));
        Some((table, table.find(hash, |known| self.same_value(known, key))?))
    }

    /// Adds or replaces an entry. A Set stores each key as its own value.
    #[inline]
    pub fn collection_set(&mut self, collection: Object, key: Value, value: Value) -> JsResult<()> {
        let (key, hash) = self.collection_key(key);
        let is_set = collection.kind() == Kind::Set;
        let table = Self::collection_table(collection).unwrap_or_else(|| Table::new(self, 0));
        match table.find(hash, |known| self.same_value(known, key)) {
            Some(_) if is_set => {}
            Some(index) => table.set_value(&self.heap, index, value),
            None if table.len() >= Table::MAX_LENGTH => {
                return Err(self.range_error(&format!("{:?} maximum size exceeded", collection.kind())));
            }
            None => {
                let table = table.insert(self, key, hash, if is_set { key } else { value }, Attributes::empty());
                collection.set_field(&self.heap, 0, table);
            }
        }
        Ok(())
    }
}
