//! Hands out the cache cells and table columns that machine code refers to by number. Sites that would keep the same
//! thing in them share one, so that it is filled once.

use rustc_hash::FxHashMap;
use thermos_vm::{Atom, CacheCell, Helper, OwnTable, ShapeWord, layout};

use crate::ir::CellId;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum CellKey {
    /// For sites that have seen one header, with this shape.
    ByHeader(Helper, Atom, ShapeWord),
    /// For all sites that have seen several headers.
    ByHeaders(Helper, Atom),
    StringMethod(Atom),
    Global {
        name: Atom,
        for_write: bool,
    },
    Additions {
        last: ShapeWord,
        first: u32,
    },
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

    /// The first of `count` cells.
    pub(crate) fn cells(&mut self, key: CellKey, count: u32) -> CellId {
        *self.cells.entry(key).or_insert_with(|| {
            self.cell_count += count;
            CellId((self.cell_count - count) * size_of::<CacheCell>() as u32)
        })
    }

    pub(crate) fn column(&mut self, name: Atom, for_write: bool) -> Option<u32> {
        let is_known = self.columns.contains_key(&(name, for_write));
        (is_known || self.column_count < OwnTable::COLUMNS).then(|| {
            self.column_count += u32::from(!is_known);
            *self.columns.entry((name, for_write)).or_insert(OwnTable::column(self.column_count - 1))
        })
    }
}
