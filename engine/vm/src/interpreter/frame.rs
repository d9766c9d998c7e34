//! The interpreter's frames: a header, then the registers. They lie one after another, and are scanned conservatively.

use thermos_bytecode::{Collect, FunctionFlags, Reg};
use thermos_heap::{Closure, Value, WORD};

use crate::{Code, Instruction, JsResult, Vm, layout};

#[repr(C)]
pub(crate) struct Frame {
    pub(crate) previous: *mut Frame,
    code: *const Code,
    /// The instruction that is running. It is up to date whenever that calls out.
    pub(crate) at: *const Instruction,
    /// The receiver under `new`, which replaces a result that is no object. Else empty.
    pub(crate) constructed: Value,
    /// How far up the mapping the native stack was when the interpreter that runs this frame was entered.
    native_offset: u32,
    /// The caller's register for the result, unless this frame returns to Rust.
    pub(crate) result: Reg,
    pub(crate) returns_to_rust: bool,
    /// Machine code that was entered at a loop has taken over.
    pub(crate) is_replaced: bool,
}

impl Frame {
    #[inline(always)]
    pub(crate) fn code<'c>(&self) -> &'c Code {
        // SAFETY: the code of a frame is not unloaded.
        unsafe { &*self.code }
    }

    pub(crate) fn pc(&self) -> u32 {
        self.code().pc_of(self.at)
    }

    pub(crate) fn native_address(&self, vm: &Vm) -> usize {
        vm.heap.base() + self.native_offset as usize
    }

    /// # Safety
    /// `frame` must be a running frame.
    #[inline(always)]
    pub(crate) unsafe fn registers(frame: *mut Frame) -> *mut Value {
        // SAFETY: the registers follow the header.
        unsafe { frame.add(1).cast() }
    }
}

impl Vm {
    #[inline(always)]
    pub(crate) fn frames_end(&self) -> usize {
        // SAFETY: it is null or the innermost running frame.
        match unsafe { self.core.frame.as_ref() } {
            Some(frame) => {
                self.core.frame as usize + size_of::<Frame>() + usize::from(frame.code().body.register_count) * WORD
            }
            None => self.table::<u8>(layout::FRAMES, 0) as usize,
        }
    }

    /// Pushes a frame at its first instruction, with garbage in all registers but the first.
    #[inline(always)]
    pub(crate) fn push_frame(&mut self, code: &Code, result: Option<Reg>) -> JsResult<*mut Frame> {
        const LARGEST: usize = size_of::<Frame>() + Reg::LIMIT as usize * WORD;
        let frame = self.frames_end() as *mut Frame;
        if frame as usize > self.table::<u8>(layout::FRAMES_END - LARGEST, 0) as usize {
            return Err(self.stack_overflow());
        }
        let native_offset = match result {
            // SAFETY: a frame with a register for its result has a caller, in the same run of the interpreter.
            Some(_) => unsafe { (*self.core.frame).native_offset },
            None => (crate::vm::stack_pointer() - self.heap.base()) as u32,
        };
        let header = Frame {
            previous: self.core.frame,
            code,
            at: code.instructions.as_ptr(),
            constructed: Value::EMPTY,
            native_offset,
            result: result.unwrap_or(Reg::UNDEFINED),
            returns_to_rust: result.is_none(),
            is_replaced: false,
        };
        // SAFETY: there is room for the largest frame.
        unsafe {
            frame.write(header);
            Frame::registers(frame).write(Value::UNDEFINED);
        }
        self.core.frame = frame;
        Ok(frame)
    }

    /// Pushes the frame of a call. The arguments must not lie past the innermost frame.
    #[inline(always)]
    pub(crate) fn push_call(
        &mut self,
        code: &Code,
        (callee, this, new_target): (Closure, Value, Value),
        arguments: &[Value],
        result: Option<Reg>,
    ) -> JsResult<*mut Frame> {
        let frame = self.push_frame(code, result)?;
        let parameters = usize::from(code.body.parameter_count);
        code.calls.set(code.calls.get().saturating_add(1));
        // SAFETY: the frame has the fixed registers, its parameters, and one more if it collects.
        unsafe {
            let register = |register: Reg| Frame::registers(frame).add(register.index());
            register(Reg::CALLEE).write(callee.into());
            register(Reg::THIS).write(this);
            register(Reg::SCOPE).write(callee.scope());
            register(Reg::NEW_TARGET).write(new_target);
            for index in 0..parameters {
                // Volatile, or this becomes calls to `memcpy` and `memset` for two or three values.
                register(Reg::FIRST_PARAMETER)
                    .add(index)
                    .write_volatile(arguments.get(index).copied().unwrap_or(Value::UNDEFINED));
            }
            if code.body.collect != Collect::Nothing {
                register(code.body.collect_register()).write(self.collect(
                    code.body.collect,
                    callee.into(),
                    parameters,
                    arguments,
                ));
            }
        }
        Ok(frame)
    }

    /// Runs a call in the interpreter.
    pub(crate) fn interpret(
        &mut self,
        callee: Closure,
        this: Value,
        arguments: &[Value],
        new_target: Value,
    ) -> JsResult {
        debug_assert!(
            new_target.is_undefined()
                || callee.flags().intersects(FunctionFlags::TAKES_NEW_TARGET | FunctionFlags::CONSTRUCTOR)
        );
        let code = self.code(callee.function());
        self.push_call(code, (callee, this, new_target), arguments, None)?;
        // SAFETY: the innermost frame is ready to run, and returns to Rust.
        unsafe { self.run_frames() }
    }
}
