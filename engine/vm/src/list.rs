//! A growable list of values that the collector can see. Use it wherever a `Vec<Value>` would outlive an allocation.

use thermos_heap::{SizeClass, Storage, Value, WORD};

use crate::Vm;

/// It lives in the heap, so it is alive for as long as this handle, or a slice of it, is on the stack.
#[derive(Default)]
pub struct List {
    storage: Option<Storage>,
    length: usize,
}

impl List {
    pub fn with_capacity(vm: &mut Vm, capacity: usize) -> List {
        List { storage: (capacity > 0).then(|| vm.new_storage_of_at_least(capacity)), length: 0 }
    }

    pub fn from_slice(vm: &mut Vm, values: &[Value]) -> List {
        let mut list = List::default();
        list.extend(vm, values);
        list
    }

    #[inline(always)]
    fn reserve(&mut self, vm: &mut Vm, more: usize) -> Storage {
        match self.storage {
            Some(storage) if self.length + more <= storage.length() => storage,
            _ => self.grow(vm, more),
        }
    }

    #[inline(never)]
    fn grow(&mut self, vm: &mut Vm, more: usize) -> Storage {
        let grown = vm.new_storage_of_at_least((self.length + more).max(self.length * 2).max(7));
        grown.copy_from(&vm.heap, 0, self);
        *self.storage.insert(grown)
    }

    #[inline]
    pub fn push(&mut self, vm: &mut Vm, value: impl Into<Value>) {
        self.reserve(vm, 1).set(&vm.heap, self.length, value);
        self.length += 1;
    }

    pub fn extend(&mut self, vm: &mut Vm, values: &[Value]) {
        self.reserve(vm, values.len()).copy_from(&vm.heap, self.length, values);
        self.length += values.len();
    }

    pub fn set(&mut self, vm: &Vm, index: usize, value: impl Into<Value>) {
        assert!(index < self.length);
        self.storage.expect("the list is not empty").set(&vm.heap, index, value);
    }

    pub fn pop(&mut self) -> Option<Value> {
        let last = *self.last()?;
        self.length -= 1;
        Some(last)
    }

    pub fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }
}

impl std::ops::Deref for List {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        self.storage.map_or(&[], |storage| &storage.values()[..self.length])
    }
}

impl Vm {
    /// `length` empty values.
    #[inline]
    pub fn new_storage(&mut self, length: usize) -> Storage {
        let Ok(short) = u32::try_from(length) else { self.fatal("a list is too long") };
        // SAFETY: the cell is fresh and large enough.
        unsafe { Storage::initialize(self.allocate(Storage::size_for(length)), short) }
    }

    #[inline]
    pub fn new_storage_of_at_least(&mut self, length: usize) -> Storage {
        self.new_storage(SizeClass::round_up(Storage::size_for(length)) / WORD - 1)
    }

    /// A record of the engine's own, such as the data of a native function.
    #[inline]
    pub fn storage_from(&mut self, values: &[Value]) -> Storage {
        let storage = self.new_storage(values.len());
        for (index, &value) in values.iter().enumerate() {
            // SAFETY: the storage is fresh, and as long as the values.
            unsafe { storage.cell().write(Storage::size_for(index), value) };
        }
        storage
    }
}
