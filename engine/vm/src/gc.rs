//! Allocation, and the roots and weak tables of a collection.

use std::time::Instant;

use thermos_bytecode::Atom;
use thermos_heap::{Cell, Collection, Header, JsString, Kind, Marker, Value, WORD};

use crate::atoms::Atoms;
use crate::unloading::MetFunctions;
use crate::{Shapes, Vm, layout};

/// A program that has allocated this much will use most pages of the VM's tables.
const POPULATE_AFTER: usize = 384 << 10;
const MOST_POPULATED: usize = 512 << 10;
const MANY_COLUMNS: u32 = 32;
/// Under stress, every so many collections is a full one.
const STRESS_FULL_EVERY: u64 = 8;
const SMALL_HEAP: usize = 512 << 10;
const BYTES_FOR_EACH_TURN: usize = 16 << 10;

/// Slow allocations since the last collection that stress asked for.
#[derive(Default)]
struct StressTurns(usize);

impl crate::External for StressTurns {}

/// The registers that a callee preserves, where a caller may keep the only pointer to a cell.
#[inline(always)]
fn preserved_registers() -> [u64; 6] {
    let mut registers = [0; 6];
    // SAFETY: it only writes the array.
    unsafe {
        std::arch::asm!(
            "mov [rax], rbx", "mov [rax + 8], rbp", "mov [rax + 16], r12",
            "mov [rax + 24], r13", "mov [rax + 32], r14", "mov [rax + 40], r15",
            in("rax") registers.as_mut_ptr(), options(nostack, preserves_flags),
        );
    }
    registers
}

/// The words of a stack, some of which were never written.
fn words(start: usize, end: usize) -> impl Iterator<Item = u64> {
    // SAFETY: the callers pass ranges of the VM's own mapping.
    (start..end).step_by(WORD).map(|address| unsafe { (address as *const u64).read_volatile() })
}

/// Keeps the name or the shape that a live cell uses.
#[inline(always)]
fn keep_numbers_of(cell: Cell, atoms: &mut Atoms, shapes: &mut Shapes, marker: &mut Marker) {
    match Value::from(cell).as_object() {
        Some(object) => shapes.mark(object.shape().number(), |name| atoms.mark(name, marker)),
        None if matches!(cell.kind(), Kind::String | Kind::Symbol) => {
            // SAFETY: strings and symbols have their atom in the same place.
            atoms.mark(unsafe { cell.read(JsString::ATOM) }, marker)
        }
        None => {}
    }
}

impl Vm {
    /// Zeroed memory for a cell, whose first word must be written before the next allocation.
    #[inline(always)]
    pub fn allocate(&mut self, size: usize) -> Cell {
        self.heap.bump(size).unwrap_or_else(|| self.allocate_slowly(size))
    }

    #[inline(never)]
    pub(crate) fn allocate_slowly(&mut self, size: usize) -> Cell {
        self.try_allocate_slowly(size).unwrap_or_else(|| {
            self.fatal(&format!("out of memory: the heap is limited to {} MiB", self.heap.limit() >> 20))
        })
    }

    /// As [`Vm::allocate`], for a size that the program chose. `None` means that the heap has no room.
    #[inline]
    pub fn try_allocate(&mut self, size: usize) -> Option<Cell> {
        self.heap.bump(size).or_else(|| self.try_allocate_slowly(size))
    }

    fn try_allocate_slowly(&mut self, size: usize) -> Option<Cell> {
        if !self.is_populated && self.heap.usage().1 >= POPULATE_AFTER {
            self.populate();
        }
        if self.options.stress.gc && self.is_running() && self.is_stress_due() {
            let is_full = self.counters.collections.is_multiple_of(STRESS_FULL_EVERY);
            self.collect_garbage(if is_full { Collection::Full } else { Collection::Young });
        } else if let Some(collection) = self.heap.due() {
            self.collect_garbage(collection);
        }
        let cell = self.heap.allocate(size).or_else(|| {
            self.collect_garbage(Collection::Full);
            // A heap that is all but full would do nothing but collect.
            let has_room = self.heap.usage().0 + size <= self.heap.limit() / 16 * 15;
            has_room.then(|| self.heap.allocate(size))?
        });
        if self.options.stress.gc {
            self.heap.shorten_runs(self.counters.collections as usize % 64);
        }
        cell
    }

    /// A table is read before it is written, which makes two faults of each page that is not backed beforehand.
    #[cold]
    pub(crate) fn populate(&mut self) {
        self.is_populated = true;
        let (cells, columns) = self.stored_cells_and_columns();
        let functions = self.stored.as_ref().filter(|_| cells > 0).map_or(0, |stored| stored.function_end() as usize);
        let span = |start: usize, size: usize| start..start + size.min(MOST_POPULATED);
        self.heap.populate(&[
            layout::WATCHERS..layout::SET_CACHE_END,
            span(layout::ENTRIES, functions * WORD),
            span(layout::CELLS, cells as usize * size_of::<crate::CacheCell>()),
            span(layout::OWN_TABLE, if columns >= MANY_COLUMNS { layout::OWN_TABLE_SIZE / 2 } else { 0 }),
        ]);
    }

    /// Counts memory outside the heap that only a collection frees.
    pub(crate) fn charge(&mut self, bytes: usize) {
        self.heap.charge(bytes);
        if let Some(collection) = self.heap.due() {
            self.collect_garbage(collection);
        }
    }

    /// A large heap is collected less often, or else the time of a run would be quadratic in it.
    fn is_stress_due(&mut self) -> bool {
        let period = 1 + self.heap.usage().0.saturating_sub(SMALL_HEAP) / BYTES_FOR_EACH_TURN;
        let turns = &mut self.state::<StressTurns>().0;
        *turns = if *turns + 1 >= period { 0 } else { *turns + 1 };
        *turns == 0
    }

    /// It does nothing outside [`Vm::run`], where the stack is not known.
    #[inline(never)]
    pub fn collect_garbage(&mut self, collection: Collection) {
        if !self.is_running() {
            return;
        }
        let (started, (old, young)) = (Instant::now(), self.heap.usage());
        let (base, registers) = (self.heap.base(), preserved_registers());
        let arguments_end = base + layout::ARGUMENTS + self.core.argument_count as usize * WORD;
        let ranges = [
            (crate::vm::stack_pointer(), base + layout::STACK_END),
            (base + layout::FRAMES, self.frames_end()),
            (base + layout::ARGUMENTS, arguments_end),
        ];
        let stack = || registers.into_iter().chain(ranges.into_iter().flat_map(|(start, end)| words(start, end)));
        let (is_full, sites) = (collection == Collection::Full, self.sites());
        let mut functions = if is_full { self.busy_functions() } else { MetFunctions::default() };
        let Vm { heap, atoms, shapes, core, .. } = self;
        let mut marker = Marker::begin(heap, collection, stack());
        [core.exception, core.new_target].into_iter().for_each(|value| marker.mark(value));
        self.realms.iter().for_each(|realm| realm.trace(&mut marker));
        self.patterns.trace(&mut marker);
        self.inlined_natives.iter().flatten().for_each(|&native| marker.mark(native));
        if is_full {
            for site in sites {
                // The cached shape may be about to give up its number.
                site.cell.header = Header(0);
                atoms.mark(site.key, &mut marker);
                site.shapes.iter().for_each(|shape| shapes.mark(shape.number(), |name| atoms.mark(name, &mut marker)));
            }
            atoms.trace_pinned(&mut marker);
            shapes.mark_pinned(|name| atoms.mark(name, &mut marker));
            // Native code holds keys and shapes as plain numbers.
            for number in stack().flat_map(|word| [word as u32, (word >> 32) as u32]) {
                atoms.mark(Atom(number), &mut marker);
                shapes.mark(number >> 8, |name| atoms.mark(name, &mut marker));
            }
        } else {
            atoms.trace_young(&mut marker);
        }
        self.side_table.trace(&mut marker, |marker, on_cell| {
            marker.drain(|marker, cell| {
                if is_full {
                    keep_numbers_of(cell, atoms, shapes, marker);
                    Value::from(cell).as_callable().inspect(|closure| functions.add(closure.function()));
                }
                on_cell(marker, cell.into());
            });
        });
        let external = self.side_table.sweep(&marker);
        marker.finish(external + self.sources.generated_bytes);
        self.clear_all_cells();
        if is_full {
            let before = self.sources.generated_bytes;
            self.unload_unless_met(functions);
            self.heap.discount(before - self.sources.generated_bytes);
            self.clear_own_table();
            self.clear_read_table();
            self.shapes.sweep();
            self.atoms.sweep();
            self.patterns.sweep(&self.atoms);
        }
        self.counters.collections += 1;
        self.counters.gc += started.elapsed();
        if self.options.trace.gc {
            let (before, after, ms) =
                ((old + young) >> 10, self.heap.usage().0 >> 10, started.elapsed().as_secs_f64() * 1e3);
            crate::tell!("[gc] {collection:?}: {before} KiB to {after} KiB in {ms:.2} ms, at {}", self.current_place());
        }
    }
}
