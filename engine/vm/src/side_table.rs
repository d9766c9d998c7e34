//! Rust data that belongs to an object or to the VM. Cells are plain data, so whatever needs dropping lives here.

use std::any::{Any, TypeId};
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use thermos_heap::{Marker, Object, Value};

use crate::Vm;

/// Every collection, young ones too, calls these methods, so values in here need no barrier.
pub trait External: Any {
    /// Marks the values that this keeps alive.
    fn trace(&self, _marker: &mut Marker) {}

    /// Shows each value that this keeps alive only for as long as its key is.
    fn for_each_ephemeron(&self, _visit: &mut dyn FnMut(Value, Value)) {}

    /// Forgets the values that have died. Marking is over, and nothing may be allocated.
    fn sweep(&mut self, _marker: &Marker) {}

    /// Bytes outside the heap, which count towards the next collection.
    fn size(&self) -> usize {
        0
    }
}

#[derive(Default)]
pub(crate) struct SideTable {
    attached: Vec<Option<(Object, Box<dyn External>)>>,
    free: Vec<u32>,
    states: Vec<(TypeId, Box<dyn External>)>,
    /// Positions in `states`, by a hash of the type that is worked out at compile time.
    hints: Hints,
}

/// Two busy types that share a hint would keep searching, so there are many.
struct Hints([u8; 256]);

impl Default for Hints {
    fn default() -> Self {
        Hints([0; _])
    }
}

impl SideTable {
    #[inline(never)]
    fn position_of(&mut self, id: TypeId, make: fn() -> Box<dyn External>) -> usize {
        self.states.iter().position(|state| state.0 == id).unwrap_or_else(|| {
            self.states.push((id, make()));
            self.states.len() - 1
        })
    }

    /// Marks what the live entries hold. `drain` follows the marks, and must show each new cell to its callback.
    pub(crate) fn trace(
        &self,
        marker: &mut Marker,
        mut drain: impl FnMut(&mut Marker, &mut dyn FnMut(&mut Marker, Value)),
    ) {
        let mut waiting = FxHashMap::<Value, smallvec::SmallVec<[Value; 1]>>::default();
        let mut unreached: Vec<_> = self.attached.iter().flatten().collect();
        let mut reached: Vec<&dyn External> = self.states.iter().map(|(_, state)| state.as_ref()).collect();
        let mut by_owner = FxHashMap::<Value, smallvec::SmallVec<[&dyn External; 1]>>::default();
        for round in 0.. {
            for external in reached.drain(..) {
                external.trace(marker);
                external.for_each_ephemeron(&mut |key, value| match marker.is_live(key) {
                    true => marker.mark(value),
                    false if marker.is_live(value) => {}
                    false => waiting.entry(key).or_default().push(value),
                });
            }
            drain(marker, &mut |marker, cell| {
                if !waiting.is_empty() {
                    waiting.remove(&cell).into_iter().flatten().for_each(|value| marker.mark(value));
                }
                if !by_owner.is_empty() {
                    reached.extend(by_owner.remove(&cell).into_iter().flatten());
                }
            });
            reached
                .extend(unreached.extract_if(.., |(owner, _)| marker.is_live(*owner)).map(|(_, data)| data.as_ref()));
            if reached.is_empty() {
                return;
            }
            // Entries that keep each other's owners alive would take a pass over all the rest for each link.
            if round == 2 {
                unreached
                    .drain(..)
                    .for_each(|(owner, data)| by_owner.entry((*owner).into()).or_default().push(data.as_ref()));
            }
        }
    }

    /// Drops the entries whose owners died, and gives the size of the rest.
    pub(crate) fn sweep(&mut self, marker: &Marker) -> usize {
        for (index, entry) in self.attached.iter_mut().enumerate() {
            if entry.take_if(|(owner, _)| !marker.is_live(*owner)).is_some() {
                self.free.push(index as u32);
            }
        }
        let live = self
            .attached
            .iter_mut()
            .flatten()
            .map(|(_, data)| data)
            .chain(self.states.iter_mut().map(|(_, state)| state));
        live.map(|data| (data.sweep(marker), data.size()).1).sum()
    }
}

impl Vm {
    /// Keeps `data` for as long as `owner` lives, and notes where in one of its fields.
    pub fn attach(&mut self, owner: Object, field: usize, data: impl External) {
        self.heap.charge(data.size() + size_of_val(&data));
        let table = &mut self.side_table;
        let index = table.free.pop().unwrap_or_else(|| {
            table.attached.push(None);
            table.attached.len() as u32 - 1
        });
        table.attached[index as usize] = Some((owner, Box::new(data)));
        owner.set_field(&self.heap, field, index);
    }

    /// What [`Vm::attach`] attached, if it is a `T`.
    #[inline]
    pub fn attached<T: External>(&mut self, owner: Object, field: usize) -> Option<&mut T> {
        let entry = self.side_table.attached.get_mut(owner.field(field).as_int()? as usize)?.as_mut()?;
        (entry.0 == owner).then(|| (entry.1.as_mut() as &mut dyn Any).downcast_mut())?
    }

    /// The VM's one `T`, which is made at its first use and is a root.
    #[inline]
    pub fn state<T: External + Default>(&mut self) -> &mut T {
        let (table, id) = (&mut self.side_table, TypeId::of::<T>());
        let hint = FxBuildHasher.hash_one(id) as usize % table.hints.0.len();
        let mut index = usize::from(table.hints.0[hint]);
        if table.states.get(index).is_none_or(|state| state.0 != id) {
            index = table.position_of(id, || Box::new(T::default()));
            table.hints.0[hint] = index as u8;
        }
        // SAFETY: each state is stored beside the id of its own type.
        unsafe { &mut *(&raw mut *table.states[index].1).cast::<T>() }
    }
}
