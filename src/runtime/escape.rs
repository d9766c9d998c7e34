//! Leaves a running program at once, from any depth.
//!
//! `process.exit` must run no `catch` or `finally`, and nothing can unwind through generated code. So the frames
//! between here and the embedder's call are abandoned. They are all the engine's, on the VM's own stack.

use std::arch::naked_asm;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::{Rc, Weak};

use thermos_vm::{External, Vm};

use super::Error;

pub(super) enum Stop {
    Ended(Error),
    Panicked(Box<dyn std::any::Any + Send>),
}

#[derive(Default)]
struct Landing {
    /// Where the innermost `attempt` has stored its stack pointer.
    stack: Option<*const usize>,
    stop: Option<Stop>,
}

impl External for Landing {}

extern "C" fn run(work: &mut &mut dyn FnMut()) {
    work();
}

/// Saves the registers that a callee preserves, stores the stack pointer, and calls `work`.
#[unsafe(naked)]
unsafe extern "C" fn enter(work: &mut &mut dyn FnMut(), stack: *mut usize) {
    naked_asm!(
        "push rbx", "push rbp", "push r12", "push r13", "push r14", "push r15", "sub rsp, 8",
        "mov [rsi], rsp", "call {run}", "mov rdi, rsp", "jmp {leave}",
        run = sym run, leave = sym leave,
    )
}

/// Returns from the call of [`enter`] that stored this stack pointer.
#[unsafe(naked)]
unsafe extern "C" fn leave(stack: usize) -> ! {
    naked_asm!("lea rsp, [rdi + 8]", "pop r15", "pop r14", "pop r13", "pop r12", "pop rbp", "pop rbx", "ret")
}

/// Runs `work` in the VM, where it may call [`stop`]. After that, the VM is fit only to be dropped.
pub(super) fn attempt<R>(vm: &mut Vm, work: impl FnOnce(&mut Vm) -> R) -> Result<R, Stop> {
    vm.run(|vm| {
        let (mut stack, mut work, mut outcome) = (0, Some(work), None);
        let stack = &raw mut stack;
        vm.state::<Landing>().stack = Some(stack);
        let mut once = || outcome = work.take().map(|work| catch_unwind(AssertUnwindSafe(|| work(vm))));
        // SAFETY: no panic leaves `once`, and the call returns with the preserved registers restored either way.
        unsafe { enter(&mut (&mut once as &mut dyn FnMut()), stack) };
        let Landing { stop, .. } = std::mem::take(vm.state::<Landing>());
        match outcome {
            Some(outcome) => outcome.map_err(Stop::Panicked),
            None => Err(stop.expect("only `stop` keeps the work from returning")),
        }
    })
}

pub(super) fn stop(vm: &mut Vm, why: Stop) -> ! {
    let landing = vm.state::<Landing>();
    let stack = landing.stack.expect("a program runs only within `attempt`");
    landing.stop = Some(why);
    // SAFETY: that call of `enter` has not returned. Nothing outside refers to the frames that are skipped, which
    // hold no lock, and the VM never runs again.
    unsafe { leave(*stack) }
}

/// Drops the references that abandoned frames hold.
///
/// # Safety
/// No reference may be left that is ever used or dropped again.
pub(super) unsafe fn release<T: ?Sized>(weak: &Weak<T>) {
    while let Some(strong) = weak.upgrade() {
        let pointer = Rc::into_raw(strong);
        // SAFETY: one count is ours, and the other belongs to a frame that is gone.
        (0..2).for_each(|_| unsafe { Rc::decrement_strong_count(pointer) });
    }
}
