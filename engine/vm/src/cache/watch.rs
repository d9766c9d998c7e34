//! Cache cells that depend on prototypes. Each is on the list of its name, and a change to that name clears the list.

use thermos_heap::{Header, Kind, Object};

use super::Action;
use crate::{Atom, Fuse, ShapeFlags, Vm, layout};

const BUCKETS: usize = 2048;
/// The name under which cells wait for any prototype to get a setter or a read-only property.
pub(super) const INTERCEPTORS: Atom = Atom(0);
const END_OF_LIST: u32 = 1;

const INHERITED: u8 = 1;
/// The table of own properties has relied on the name not being inherited.
const ASSUMED_ABSENT: u8 = 2;

/// All zeroes until it is filled, and again once it is cleared.
#[repr(C)]
pub struct CacheCell {
    pub header: Header,
    pub payload: u64,
    /// Compressed; zero while the cell is on no list.
    next: u32,
    pub(crate) action: Action,
}

#[repr(C)]
struct Bucket {
    first: u32,
    stamp: u32,
}

const _: () = assert!(layout::WATCHERS + BUCKETS * size_of::<Bucket>() <= layout::GET_CACHE);

impl Vm {
    #[inline(always)]
    fn bucket(&self, name: Atom) -> *mut Bucket {
        self.table(layout::WATCHERS, name.0 as usize % BUCKETS)
    }

    #[inline(always)]
    pub(super) fn stamp_of(&self, name: Atom) -> u32 {
        // SAFETY: `bucket` stays within its table.
        unsafe { (*self.bucket(name)).stamp }
    }

    /// A cell must always be watched under the same name.
    #[inline]
    pub(super) fn watch(&self, cell: &mut CacheCell, name: Atom) {
        if cell.next == 0 {
            let compressed = self.heap.compress(&raw const *cell as usize);
            // SAFETY: `bucket` stays within its table.
            cell.next = unsafe { std::mem::replace(&mut (*self.bucket(name)).first, compressed) }.max(END_OF_LIST);
        }
    }

    pub(crate) fn clear_cells_of(&self, name: Atom) {
        // SAFETY: `bucket` stays within its table, and `watch` links only cells in the VM's own mapping.
        unsafe {
            let bucket = &mut *self.bucket(name);
            bucket.stamp = bucket.stamp.wrapping_add(1);
            let mut next = std::mem::take(&mut bucket.first);
            while next > END_OF_LIST {
                let cell = &mut *(self.heap.address_of(next) as *mut CacheCell);
                (cell.header, cell.payload, next) = (Header(0), 0, std::mem::take(&mut cell.next));
            }
        }
    }

    /// After a collection too, since a new prototype may take the place of one that died.
    pub(crate) fn clear_all_cells(&self) {
        (0..BUCKETS as u32).for_each(|bucket| self.clear_cells_of(Atom(bucket)));
    }

    /// Where the byte is that is nonzero in its low bit once a prototype may have this name.
    pub const fn inherited_flag_offset(name: Atom) -> usize {
        layout::INHERITED_NAMES + name.0 as usize % layout::INHERITED_NAMES_SIZE
    }

    fn name_flags(&self, name: Atom) -> *mut u8 {
        self.table(Self::inherited_flag_offset(name), 0)
    }

    #[inline]
    pub fn may_be_inherited(&self, name: Atom) -> bool {
        // SAFETY: `name_flags` stays within its table.
        unsafe { *self.name_flags(name) & INHERITED != 0 }
    }

    pub(super) fn note_assumed_absent(&self, name: Atom) {
        // SAFETY: `name_flags` stays within its table.
        unsafe { *self.name_flags(name) |= ASSUMED_ABSENT }
    }

    pub(crate) fn note_inherited(&mut self, name: Atom) {
        // SAFETY: `name_flags` stays within its table.
        if unsafe { self.name_flags(name).replace(INHERITED) } & ASSUMED_ABSENT != 0 {
            self.clear_own_table();
        }
    }

    pub(crate) fn prototype_will_change(&mut self, prototype: Object, name: Atom) {
        self.note_inherited(name);
        self.clear_cells_of(name);
        self.blow_fuses_of(prototype, Some(name));
    }

    /// A prototype is about to get a setter or a read-only property.
    pub(crate) fn prototype_will_intercept(&self) {
        self.clear_cells_of(INTERCEPTORS);
    }

    pub(crate) fn prototype_will_be_rebased(&mut self, prototype: Object) {
        self.clear_all_cells();
        self.blow_fuses_of(prototype, None);
    }

    /// Gives an object the shape of a prototype, so that changes to it are reported.
    #[inline(never)]
    pub(crate) fn make_prototype(&mut self, object: Object) {
        if self.shape_flags(object).contains(ShapeFlags::PROTOTYPE) {
            return;
        }
        let kind = object.kind();
        let is_empty_wrapper =
            kind == Kind::StringObject && object.field(0).as_string().is_none_or(|text| text.is_empty());
        if kind == Kind::Array || kind.is_exotic() && !is_empty_wrapper || self.may_have_elements(object) {
            self.blow(Fuse::NoInheritedElements);
        }
        if kind.is_exotic() && kind != Kind::StringObject {
            self.blow(Fuse::HasInstance);
            self.blow(Fuse::NoExoticPrototypes);
            (0..layout::INHERITED_NAMES_SIZE as u32).for_each(|name| self.note_inherited(Atom(name)));
        }
        self.add_shape_flags(object, ShapeFlags::PROTOTYPE);
        self.named_slots(object).into_iter().for_each(|(name, _)| self.note_inherited(name));
    }
}
