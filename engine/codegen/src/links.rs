//! Hands out the cache cells and table columns that machine code refers to by number. Sites that would keep the same
//! thing in them share one, so that it is filled once.

use rustc_hash::FxHashMap;
use thermos_vm::{Atom, CacheCell, Helper, OwnTable, ShapeWord, layout};

use crate::ir::{CellId, Op};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum CellKey {
    ByHeader(Helper, Atom, Option<ShapeWord>, u32),
    StringMethod(Atom, u32),
    Global { name: Atom, for_write: bool },
    Additions { last: ShapeWord, first: u32 },
}

pub struct Links {
    cells: FxHashMap<CellKey, CellId>,
    columns: FxHashMap<(Atom, bool), u32>,
    pub cell_count: u32,
    pub column_count: u32,
}

impl Links {
    /// Starts after what other code has taken.
    pub fn new((cell_count, column_count): (u32, u32)) -> Links {
        Links { cells: FxHashMap::default(), columns: FxHashMap::default(), cell_count, column_count }
    }

    /// Whether another function is sure to find the cells that it needs.
    pub(crate) fn has_room(&self) -> bool {
        (self.cell_count as usize) < (layout::SITES - layout::CELLS) / size_of::<CacheCell>() / 2
    }

    /// Gives an operation its cells, if it needs any.
    pub(crate) fn assign_cells(&mut self, op: &mut Op) {
        let (cell, key, count) = match *op {
            Op::ByHeader { refill, name, shape, identity, ref mut cell, .. } => {
                (cell, CellKey::ByHeader(refill, name, shape, identity), shape.map_or(Op::WAYS, |_| 1))
            }
            Op::StringMethod { name, identity, ref mut cell, .. } => (cell, CellKey::StringMethod(name, identity), 1),
            Op::GlobalAddress { name, for_write, ref mut cell, .. } => (cell, CellKey::Global { name, for_write }, 1),
            Op::CheckAdditions { last, first, ref mut cell, .. } => (cell, CellKey::Additions { last, first }, 1),
            _ => return,
        };
        *cell = *self.cells.entry(key).or_insert_with(|| {
            self.cell_count += count;
            CellId((self.cell_count - count) * size_of::<CacheCell>() as u32)
        });
    }

    pub(crate) fn column(&mut self, name: Atom, for_write: bool) -> Option<u32> {
        let is_known = self.columns.contains_key(&(name, for_write));
        (is_known || self.column_count < OwnTable::COLUMNS).then(|| {
            self.column_count += u32::from(!is_known);
            *self.columns.entry((name, for_write)).or_insert(OwnTable::column(self.column_count - 1))
        })
    }
}
