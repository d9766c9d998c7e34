//! Crossing between Rust and machine code, and walking the frames of machine code.
//!
//! Rust may be built without frame pointers, so each crossing leaves a record: a call into Rust notes its frame and
//! return address in the VM, and a call from Rust saves those two in its own frame.

use std::arch::naked_asm;
use std::mem::offset_of;

use thermos_bytecode::{Collect, FunctionBody, FunctionFlags, FunctionId};
use thermos_heap::{Closure, Value, WORD};

use super::metadata::{Record, Step};
use crate::{Core, JsResult, List, Throw, Vm, layout};

pub const REGISTER_ARGUMENTS: usize = 4;
/// What code that was entered at a loop returns after a side exit. It is no value.
pub const LOOP_EXITED: u64 = 0x12;

pub(super) const EXIT_FRAME: usize = offset_of!(Core, exit_frame);
pub(super) const EXIT_ADDRESS: usize = offset_of!(Core, exit_address);

/// Whether a call must set [`Core::argument_count`] for this function.
pub fn reads_argument_count(body: &FunctionBody) -> bool {
    usize::from(body.parameter_count) > REGISTER_ARGUMENTS || body.collect != Collect::Nothing
}

/// Calls `entry` with the six words.
///
/// # Safety
/// `entry` must be machine code that expects them.
#[unsafe(naked)]
pub(super) unsafe extern "C" fn trampoline(vm: *mut Vm, entry: usize, words: *const [u64; 6]) -> u64 {
    naked_asm!(
        "push rbp", "mov rbp, rsp",
        "push qword ptr [rdi + {frame}]", "push qword ptr [rdi + {address}]", "push r15", "push r15",
        "mov r15, rdi", "mov rax, rsi",
        "mov rdi, [rdx]", "mov rsi, [rdx + 8]", "mov rcx, [rdx + 24]", "mov r8, [rdx + 32]", "mov r9, [rdx + 40]",
        "mov rdx, [rdx + 16]",
        "call rax",
        "mov rcx, [rbp - 8]", "mov [r15 + {frame}], rcx", "mov rcx, [rbp - 16]", "mov [r15 + {address}], rcx",
        "pop r15", "leave", "ret",
        frame = const EXIT_FRAME, address = const EXIT_ADDRESS,
    )
}

/// An upper bound on the size of [`trampoline`].
const TRAMPOLINE_SIZE: usize = 64;

/// The entry of every function that has no machine code, natives too.
#[unsafe(naked)]
unsafe extern "C" fn link_stub() {
    naked_asm!(
        "mov rax, [rsp]", "mov [r15 + {frame}], rbp", "mov [r15 + {address}], rax",
        "push r9", "push r8", "push rcx", "push rdx", "mov rdx, rsp", "push rax",
        "mov rcx, r15",
        "call {enter}",
        "add rsp, 40", "ret",
        frame = const EXIT_FRAME, address = const EXIT_ADDRESS, enter = sym enter_from_machine,
    )
}

pub(crate) fn link_stub_address() -> usize {
    link_stub as *const () as usize
}

extern "C" fn enter_from_machine(
    callee: Closure,
    this: Value,
    first: &[Value; REGISTER_ARGUMENTS],
    vm: &mut Vm,
) -> Value {
    let count = vm.core.argument_count as usize;
    let result = if callee.is_native() && count <= REGISTER_ARGUMENTS {
        let new_target = std::mem::replace(&mut vm.core.new_target, Value::UNDEFINED);
        vm.call_native(callee, this, &first[..count], new_target)
    } else {
        vm.enter_unlinked(callee, this, first)
    };
    result.unwrap_or(Value::EMPTY)
}

impl Vm {
    #[inline(always)]
    pub(crate) fn entry_of(&self, function: FunctionId) -> Option<usize> {
        // SAFETY: every function's number is within the table.
        let distance = unsafe { self.table::<usize>(layout::ENTRIES, function.0 as usize).read() };
        (distance != 0).then(|| self.core.link_stub.wrapping_add(distance))
    }

    pub(super) fn set_entry(&mut self, function: FunctionId, address: usize) {
        // SAFETY: every function's number is within the table.
        unsafe {
            self.table::<usize>(layout::ENTRIES, function.0 as usize).write(address.wrapping_sub(self.core.link_stub))
        }
    }

    /// The arguments of the call that machine code is making. They are overwritten by the next call.
    pub(super) fn passed_arguments<'a>(&self, first: &[Value; REGISTER_ARGUMENTS], count: usize) -> &'a [Value] {
        let arguments = self.table::<Value>(layout::ARGUMENTS, 0);
        // SAFETY: the caller has put the further arguments in the buffer, which has room for all.
        unsafe {
            arguments.cast::<[Value; REGISTER_ARGUMENTS]>().write(*first);
            std::slice::from_raw_parts(arguments, count)
        }
    }

    /// Sets the count too, and pads the arguments that go in registers with undefined.
    #[inline]
    pub(super) fn pass_in_memory(&mut self, arguments: &[Value]) {
        assert!(arguments.len() <= layout::MAX_ARGUMENTS);
        let buffer = self.table::<Value>(layout::ARGUMENTS, 0);
        for index in 0..arguments.len().max(REGISTER_ARGUMENTS) {
            // SAFETY: the buffer has room, as checked above. Volatile, or a few values cost a call to `memcpy`.
            unsafe { buffer.add(index).write_volatile(arguments.get(index).copied().unwrap_or(Value::UNDEFINED)) };
        }
        self.core.argument_count = arguments.len() as u32;
    }

    #[inline(never)]
    fn enter_unlinked(&mut self, callee: Closure, this: Value, first: &[Value; REGISTER_ARGUMENTS]) -> JsResult {
        if let Some(entry) = (!callee.is_native()).then(|| self.link(callee.function())).flatten() {
            let [a, b, c, d] = first.map(Value::bits);
            // SAFETY: this is the call that machine code made, to the code that it was meant for.
            return result_of(unsafe {
                trampoline(self, entry, &[Value::from(callee).bits(), this.bits(), a, b, c, d])
            });
        }
        let new_target = std::mem::replace(&mut self.core.new_target, Value::UNDEFINED);
        let count = match (!callee.is_native()).then(|| &self.code(callee.function()).body) {
            Some(body) if !reads_argument_count(body) => body.parameter_count.into(),
            _ => self.core.argument_count as usize,
        };
        if count <= REGISTER_ARGUMENTS {
            return self.enter(callee, this, &first[..count], new_target);
        }
        let arguments = List::from_slice(self, self.passed_arguments(first, count));
        self.enter(callee, this, &arguments, new_target)
    }

    #[inline]
    pub(crate) fn call_machine(
        &mut self,
        entry: usize,
        callee: Closure,
        this: Value,
        arguments: &[Value],
        new_target: Value,
    ) -> JsResult {
        self.check_stack()?;
        if arguments.len() > REGISTER_ARGUMENTS {
            if arguments.len() > layout::MAX_ARGUMENTS {
                return Err(self.stack_overflow());
            }
            // SAFETY: the buffer has room, as checked above.
            unsafe { self.table::<Value>(layout::ARGUMENTS, 0).copy_from(arguments.as_ptr(), arguments.len()) };
        }
        self.core.argument_count = arguments.len() as u32;
        if callee.flags().contains(FunctionFlags::TAKES_NEW_TARGET) {
            self.core.new_target = new_target;
        }
        let argument = |index: usize| arguments.get(index).copied().unwrap_or(Value::UNDEFINED).bits();
        let words = [Value::from(callee).bits(), this.bits(), argument(0), argument(1), argument(2), argument(3)];
        // SAFETY: `entry` is the code of the callee's function.
        result_of(unsafe { trampoline(self, entry, &words) })
    }

    pub(crate) fn machine_frames(&self) -> MachineFrames {
        MachineFrames { frame: self.core.exit_frame, return_address: self.core.exit_address }.past_trampolines()
    }
}

#[inline(always)]
pub(super) fn result_of(bits: u64) -> JsResult {
    // SAFETY: machine code returns a value, or zero for an exception.
    unsafe { Value::from_bits(bits) }.present().ok_or(Throw(()))
}

/// A frame of machine code, and the address in it that its callee returns to.
pub(crate) struct MachineFrames {
    frame: usize,
    return_address: usize,
}

impl MachineFrames {
    pub(crate) fn address(&self) -> Option<usize> {
        (self.frame != 0).then_some(self.frame)
    }

    fn read(&self, offset: isize) -> usize {
        // SAFETY: the frame is running, and the callers know its layout.
        unsafe { (self.frame as *const usize).byte_offset(offset).read() }
    }

    fn past_trampolines(mut self) -> Self {
        while self.return_address.wrapping_sub(trampoline as *const () as usize) < TRAMPOLINE_SIZE {
            (self.frame, self.return_address) = (self.read(-(WORD as isize)), self.read(-2 * WORD as isize));
        }
        self
    }

    /// The address that the innermost frame's callee returns to. It moves on to the next frame.
    pub(super) fn take_return_address(&mut self) -> Option<usize> {
        let address = self.address().map(|_| self.return_address)?;
        *self = MachineFrames { frame: self.read(0), return_address: self.read(WORD as isize) }.past_trampolines();
        Some(address)
    }

    /// The functions that this frame stands for, innermost first. It moves on to the next frame.
    pub(crate) fn take_steps(&mut self, vm: &mut Vm) -> Vec<Step> {
        let record = self.take_return_address().and_then(|at| vm.tiering.compiled_at(at).code.record_at(at));
        // After a side exit, the interpreter has frames for all of them.
        if let Some(Record::Call(steps)) = record { steps } else { Vec::new() }
    }
}
