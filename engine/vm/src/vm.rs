//! The VM itself: its place at the start of its own mapping, and the stack that it runs on.

use std::io;
use std::ops::{Deref, DerefMut};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr::NonNull;
use std::rc::Rc;

use thermos_heap::{Heap, Kind, ShapeWord, Value};

use crate::atoms::Atoms;
use crate::interpreter::Frame;
use crate::machine::Tiering;
use crate::native::NativeCall;
use crate::object::Exotics;
use crate::patterns::Patterns;
use crate::realm::Realm;
use crate::side_table::SideTable;
use crate::source::Sources;
use crate::{
    Code, Counters, Fuse, Headers, Helper, Known, Library, Options, RealmId, Shapes, Stepper, Stored, StoredCode,
    layout,
};

/// Machine code with this many cache cells is a program that will not end at once.
const MANY_CELLS: u32 = 40;

type FatalHook = Box<dyn FnOnce(&mut Vm, &str)>;

/// What machine code reads and writes. The fields that it uses most come first, where their offsets fit a byte.
#[repr(C)]
pub struct Core {
    /// A null pointer to elements expands to here, and so finds a length of zero.
    zero: u64,
    pub stack_limit: usize,
    /// The entry of a function that has no machine code. Entries are stored as distances from it.
    pub link_stub: usize,
    /// Where the cells of the base atoms start.
    pub strings: usize,
    /// Set for a call to machine code, unless the callee is known not to need it.
    pub argument_count: u32,
    pub blown: [bool; Fuse::ALL.len()],
    pub realm: RealmId,
    /// Undefined, but between a caller that sets it and the callee that takes it.
    pub new_target: Value,
    pub exception: Value,
    pub headers: Headers,
    /// The second result of a helper.
    pub second_result: Value,
    /// The frame pointer and the return address of the machine code that last called into Rust.
    pub exit_frame: usize,
    pub exit_address: usize,
    /// Counts the guards that stress may make fail.
    pub stress_count: u32,
    pub(crate) frame: *mut Frame,
    pub helpers: [[usize; 2]; Helper::ALL.len()],
}

/// One thread's JavaScript: a heap, realms and code. Get one from [`OwnedVm::new`], and use it within [`Vm::run`].
#[repr(C)]
pub struct Vm {
    pub core: Core,
    pub heap: Heap,
    pub atoms: Atoms,
    pub shapes: Shapes,
    pub options: Options,
    pub counters: Counters,
    pub(crate) native_call: *const NativeCall<'static>,
    pub(crate) library: Library,
    pub(crate) realms: Vec<Realm>,
    pub(crate) is_building: bool,
    pub(crate) global_is_inherited_from: bool,
    pub(crate) exotics: Exotics,
    pub(crate) steppers: [Option<(Kind, Stepper)>; Known::ALL.len() + 1],
    pub(crate) arguments_shapes: [Option<ShapeWord>; 2],
    pub(crate) iterator_result_shape: Option<ShapeWord>,
    /// Of a fresh object of each kind.
    pub(crate) empty_shapes: [Option<ShapeWord>; Kind::ALL.len()],
    /// Of a function without a `prototype`, and with one.
    pub(crate) function_shapes: [Option<ShapeWord>; 2],
    pub(crate) side_table: SideTable,
    pub(crate) sources: Sources,
    pub(crate) stored: Option<Rc<dyn StoredCode>>,
    pub(crate) codes: Vec<Rc<Code>>,
    pub(crate) site_count: u32,
    pub(crate) free_sites: Vec<u32>,
    /// The natives that [`Known::has_callback_loop`], for stack traces.
    pub(crate) inlined_natives: [Option<thermos_heap::Closure>; Known::ALL.len() + 1],
    pub(crate) own_table_is_used: bool,
    pub(crate) is_populated: bool,
    pub(crate) patterns: Patterns,
    pub(crate) tiering: Tiering,
    on_fatal: Option<FatalHook>,
}

#[inline(always)]
pub(crate) fn stack_pointer() -> usize {
    let pointer;
    // SAFETY: it only reads a register.
    unsafe { std::arch::asm!("mov {}, rsp", out(reg) pointer, options(nomem, nostack, preserves_flags)) };
    pointer
}

impl Vm {
    /// An entry of one of the tables in [`layout`].
    #[inline(always)]
    pub(crate) fn table<T>(&self, table: usize, index: usize) -> *mut T {
        (&raw const *self as usize + table + index * size_of::<T>()) as *mut T
    }

    pub(crate) fn is_running(&self) -> bool {
        (layout::STACK..layout::STACK_END).contains(&stack_pointer().wrapping_sub(self.heap.base()))
    }

    /// Runs `work` on the VM's own stack, which is the one that the collector scans. A value that `work` returns
    /// or leaves behind is not kept alive: hold it in a [`Vm::state`].
    pub fn run<R>(&mut self, work: impl FnOnce(&mut Vm) -> R) -> R {
        if self.is_running() {
            return work(self);
        }
        let (start, size) = (self.table::<u8>(layout::STACK, 0), layout::STACK_END - layout::STACK);
        // SAFETY: the stack is mapped, aligned and not in use, and no panic unwinds across the switch.
        let outcome = unsafe { psm::on_stack(start, size, || catch_unwind(AssertUnwindSafe(|| work(self)))) };
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// Sets what to do before [`Vm::fatal`] ends the process. It must not allocate in the heap.
    pub fn on_fatal(&mut self, action: impl FnOnce(&mut Vm, &str) + 'static) {
        self.on_fatal = Some(Box::new(action));
    }

    /// Ends the process with code 1, for what no program could recover from.
    #[cold]
    pub fn fatal(&mut self, message: &str) -> ! {
        if let Some(action) = self.on_fatal.take() {
            action(self, message);
        }
        crate::tell!("FatalError: {message}");
        std::process::exit(1)
    }
}

/// Owns a VM, and the mapping that it is in.
pub struct OwnedVm(NonNull<Vm>);

impl OwnedVm {
    pub fn new(options: Options, library: Library, stored: Option<Stored>) -> io::Result<OwnedVm> {
        let heap = Heap::new(layout::STACK_END, options.max_heap)?;
        heap.guard_page(heap.base() + layout::STACK)?;
        let (code, atoms, shapes, taken) = match stored {
            Some(stored) => {
                (Some(stored.code), Some(stored.atoms), stored.shapes, (stored.cell_count, stored.column_count))
            }
            None => Default::default(),
        };
        let (place, atoms) = (heap.base() as *mut Vm, Atoms::new(atoms));
        let core = Core {
            zero: 0,
            stack_limit: heap.base() + layout::STACK_END - layout::STACK_BUDGET,
            link_stub: crate::machine::link_stub_address(),
            strings: atoms.base_address(),
            argument_count: 0,
            blown: [false; _],
            realm: RealmId::default(),
            new_target: Value::UNDEFINED,
            exception: Value::UNDEFINED,
            headers: Headers::default(),
            second_result: Value::UNDEFINED,
            exit_frame: 0,
            exit_address: 0,
            stress_count: 0,
            frame: std::ptr::null_mut(),
            helpers: Helper::addresses(),
        };
        let vm = Vm {
            core,
            heap,
            atoms,
            shapes: Shapes::new(shapes),
            options,
            counters: Counters::default(),
            native_call: std::ptr::null(),
            library,
            realms: Vec::new(),
            is_building: false,
            global_is_inherited_from: false,
            exotics: Exotics::default(),
            steppers: [None; _],
            arguments_shapes: [None; _],
            iterator_result_shape: None,
            empty_shapes: [None; _],
            function_shapes: [None; _],
            side_table: SideTable::default(),
            sources: Sources::default(),
            stored: code,
            codes: Vec::new(),
            site_count: 0,
            free_sites: Vec::new(),
            inlined_natives: [None; _],
            own_table_is_used: false,
            is_populated: false,
            patterns: Patterns::default(),
            tiering: Tiering::new(taken),
            on_fatal: None,
        };
        // SAFETY: the start of the mapping is set aside for the VM, and is not null.
        let mut owned = unsafe {
            place.write(vm);
            OwnedVm(NonNull::new_unchecked(place))
        };
        if taken.0 >= MANY_CELLS {
            owned.populate();
        }
        owned.run(Vm::new_realm);
        Ok(owned)
    }
}

impl Deref for OwnedVm {
    type Target = Vm;

    fn deref(&self) -> &Vm {
        // SAFETY: `new` put a VM there, and this owns it.
        unsafe { self.0.as_ref() }
    }
}

impl DerefMut for OwnedVm {
    fn deref_mut(&mut self) -> &mut Vm {
        // SAFETY: as for `deref`.
        unsafe { self.0.as_mut() }
    }
}

impl Drop for OwnedVm {
    fn drop(&mut self) {
        // SAFETY: the VM is dropped once, and before the mapping that it is in.
        unsafe {
            let _region = self.heap.take_region();
            self.0.drop_in_place();
        }
    }
}
