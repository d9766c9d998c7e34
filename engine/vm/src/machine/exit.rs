//! Side exits: machine code hands its live registers to the interpreter, which finishes the call.

use std::arch::naked_asm;

use smallvec::SmallVec;
use thermos_bytecode::{Collect, FunctionFlags, FunctionId, Op};
use thermos_heap::{Header, ShapeWord, Storage, Value, WORD};

use super::entry::{EXIT_ADDRESS, EXIT_FRAME};
use super::metadata::{Recipe, Saved, SavedFrame, SavedObject, SideExit};
use super::{LOOP_EXITED, STACK_WORDS};
use crate::interpreter::Frame;
use crate::{Job, JsResult, List, Vm};

#[unsafe(naked)]
pub(super) unsafe extern "C" fn exit_stub() {
    naked_asm!(
        "mov rax, [rsp]", "mov [r15 + {frame}], rbp", "mov [r15 + {address}], rax",
        "lea rdi, [rsp + {words}]", "mov rsi, r15", "jmp {exit}",
        frame = const EXIT_FRAME, address = const EXIT_ADDRESS, exit = sym side_exit,
        words = const (1 + STACK_WORDS) * WORD,
    )
}

/// # Safety
/// `words` must be those of the exit that the VM's last return address belongs to.
unsafe extern "C" fn side_exit(words: *const u64, vm: &mut Vm) -> u64 {
    let taken = vm.tiering.exit_at(vm.core.exit_address);
    let (compiled, exit) = &*taken;
    let job = compiled.job;
    let is_loop = matches!(job, Job::Function { loop_pc: Some(_), .. });
    let before = vm.core.frame;
    // SAFETY: the caller's promise.
    if unsafe { vm.rebuild_frames(exit, words, is_loop) }.is_err() {
        vm.core.frame = before;
        return 0;
    }
    vm.note_exit(compiled);
    if is_loop {
        return LOOP_EXITED;
    }
    // SAFETY: the frames hold all that is live, and the outermost returns to Rust.
    unsafe { vm.run_frames() }.map_or(0, Value::bits)
}

impl Vm {
    /// Code that was entered at a loop goes back to the frame that it came from, so that the stack does not grow.
    ///
    /// # Safety
    /// `words` must be the arguments of `exit`.
    #[inline(always)]
    unsafe fn rebuild_frames(&mut self, exit: &SideExit, words: *const u64, reuse_outermost: bool) -> JsResult<()> {
        let mut objects = List::default();
        let restore = |vm: &Vm, objects: &List, saved: Saved| {
            // SAFETY: the record describes the words.
            let word = |number: u32| unsafe { words.add(number as usize).read() };
            match saved {
                // SAFETY: as above.
                Saved::Tagged(number) => unsafe { Value::from_bits(word(number)) },
                Saved::Int(number) => Value::int(word(number) as i32),
                Saved::Double(number) => Value::number(f64::from_bits(word(number))),
                Saved::Boolean(number) => Value::bool(word(number) as u8 != 0),
                // SAFETY: a constant is no cell.
                Saved::Constant(bits) => unsafe { Value::from_bits(bits) },
                Saved::String(atom) => vm.atoms.string(atom).into(),
                Saved::Object(number) => objects[number as usize],
            }
        };
        // The words and the list keep all of these alive.
        let values_of = |vm: &Vm, objects: &List, object: &SavedObject| -> SmallVec<[Value; 8]> {
            object.values.iter().map(|&saved| restore(vm, objects, saved)).collect()
        };
        for object in &exit.objects {
            let values =
                if object.recipe == Recipe::Storage { SmallVec::new() } else { values_of(self, &objects, object) };
            let made: Value = match object.recipe {
                Recipe::Object => {
                    let made = self.allocate_object(Header::new(ShapeWord(object.detail), values[0].bits() as u32));
                    self.fill_properties(made, &values[1..]);
                    made.into()
                }
                Recipe::Array => self.new_array(&values).into(),
                Recipe::Storage => self.new_storage(object.values.len()).into(),
                Recipe::Arguments => self.collect(Collect::ALL[object.detail as usize], values[0], 0, &values[1..]),
                Recipe::Closure => {
                    let flags = FunctionFlags::from_bits_retain(object.detail as u8);
                    self.new_closure(FunctionId(object.detail >> 8), flags, values[0]).into()
                }
            };
            objects.push(self, made);
        }
        for (object, scope) in exit.objects.iter().zip(objects.iter().map_while(|&made| Storage::from_value(made))) {
            scope.copy_from(&self.heap, 0, &values_of(self, &objects, object));
        }
        for (depth, SavedFrame { function, pc, result, constructed, registers }) in exit.frames.iter().enumerate() {
            let code = self.code(*function);
            let is_new = depth > 0 || !reuse_outermost;
            let frame = if is_new { self.push_frame(code, (depth > 0).then_some(*result))? } else { self.core.frame };
            // SAFETY: the frame is the innermost, and has these registers.
            unsafe {
                if is_new {
                    (*frame).constructed = restore(self, &objects, *constructed);
                    if matches!(code.instructions[0].op, Op::Resume {}) {
                        // Suspending copies every register into the heap, where garbage is not allowed.
                        Frame::registers(frame).add(1).write_bytes(0, usize::from(code.body.register_count) - 1);
                    }
                }
                (*frame).at = &code.instructions[*pc as usize];
                for &(register, saved) in registers {
                    Frame::registers(frame).add(register.index()).write(restore(self, &objects, saved));
                }
            }
        }
        Ok(())
    }
}
