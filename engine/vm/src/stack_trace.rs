//! Walks the frames of all tiers in order. A frame is only a function and a position, so every tier gives the same.

use std::ops::ControlFlow;

use thermos_bytecode::{FunctionId, Op};
use thermos_heap::{Closure, Kind, Object, Storage, Value};

use crate::{Attributes, Coroutine, Intrinsic, Known, Vm, names};

#[derive(Clone, Copy, Debug)]
pub enum Activation {
    Script { function: FunctionId, position: u32 },
    Native(Closure),
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug)]
    pub struct FrameFlags: u8 {
        const CONSTRUCT = 1;
        /// It is not running, but awaits the frames inside it.
        const ASYNC = 1 << 1;
        /// Its caller's source names it as a member. The VM leaves this to whoever formats the frame.
        const METHOD = 1 << 2;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct StackFrame {
    pub activation: Activation,
    pub flags: FrameFlags,
}

impl StackFrame {
    /// Values that no program may see. They keep the function from being unloaded.
    pub fn to_values(self, vm: &mut Vm) -> [Value; 3] {
        let (function, position) = match self.activation {
            Activation::Script { function, position }
                if vm.has_generated_code() && vm.source_of(function).may_unload() =>
            {
                (vm.new_closure(function, Default::default(), Value::UNDEFINED).into(), position)
            }
            Activation::Script { function, position } => (Value::int(function.0 as i32), position),
            Activation::Native(callee) => (callee.into(), 0),
        };
        [function, Value::int(position as i32), Value::int(self.flags.bits().into())]
    }

    pub fn from_values([function, position, flags]: [Value; 3]) -> StackFrame {
        let activation = match function.as_callable() {
            Some(native) if native.is_native() => Activation::Native(native),
            closure => Activation::Script {
                function: closure.map_or(FunctionId(function.bits() as u32), Closure::function),
                position: position.bits() as u32,
            },
        };
        StackFrame { activation, flags: FrameFlags::from_bits_retain(flags.bits() as u8) }
    }
}

/// What [`Vm::capture_stack`] saved.
pub struct CapturedStack {
    /// The natives in it are alive for as long as the object keeps its captured stack.
    pub frames: Vec<StackFrame>,
}

/// Whether a native function just passes a call on. V8 shows no frame for such a one.
fn only_forwards(native: Closure) -> bool {
    use Known::*;
    let known = Known::from_function(native.function());
    matches!(known, Some(Bound | FunctionCall | FunctionApply | ReflectApply | ReflectConstruct))
        || native.object().kind().is_proxy()
}

impl Vm {
    /// A method of arrays that was inlined shows as the native function.
    fn activation(&self, function: FunctionId, position: u32) -> Activation {
        let native = self.inlined_natives.get(function.0 as usize).copied().flatten();
        native.map_or(Activation::Script { function, position }, Activation::Native)
    }

    /// Shows each activation, innermost first, and whether it is in the middle of a `new`.
    fn walk(&mut self, visit: &mut dyn FnMut(Activation, bool) -> ControlFlow<()>) -> ControlFlow<()> {
        let (mut frame, mut native, mut machine) =
            (self.core.frame.cast_const(), self.native_call, self.machine_frames());
        // Each of the three lists is in order, and their places on the native stack say how they interleave.
        loop {
            // SAFETY: both lists hold only frames that are still running.
            let (interpreted, call) = unsafe { (frame.as_ref(), native.as_ref()) };
            let interpreted_at = interpreted.map_or(usize::MAX, |frame| frame.native_address(self));
            let native_at = call.map_or(usize::MAX, |_| native as usize);
            if machine.address().is_some_and(|address| address < interpreted_at.min(native_at)) {
                for step in machine.take_steps(self) {
                    visit(self.activation(step.function, step.position), step.constructs)?;
                }
            } else if let Some(call) = call.filter(|_| native_at < interpreted_at) {
                visit(Activation::Native(call.callee), false)?;
                native = call.outer;
            } else if let Some(interpreted) = interpreted {
                let (code, pc) = (interpreted.code(), interpreted.pc() as usize);
                if !interpreted.is_replaced {
                    let activation = self.activation(code.function, code.body.positions[pc]);
                    visit(activation, matches!(code.instructions[pc].op, Op::Construct { .. }))?;
                }
                frame = interpreted.previous;
            } else {
                return ControlFlow::Continue(());
            }
        }
    }

    /// At most `limit` frames, innermost first. With `below`, only those outside the innermost call to it.
    pub fn stack_frames(&mut self, limit: usize, mut below: Option<Closure>) -> Vec<StackFrame> {
        let mut frames: Vec<StackFrame> = Vec::new();
        let _ = self.walk(&mut |activation, constructs| {
            if let Some(inner) = frames.last_mut() {
                let reflects =
                    matches!(activation, Activation::Native(callee) if Known::ReflectConstruct.is(callee.into()));
                inner.flags.set(FrameFlags::CONSTRUCT, constructs || reflects);
            }
            match (below, activation) {
                (None, Activation::Native(callee)) if only_forwards(callee) => {}
                (None, _) if frames.len() == limit => return ControlFlow::Break(()),
                (None, _) => frames.push(StackFrame { activation, flags: FrameFlags::empty() }),
                (Some(wanted), Activation::Native(callee)) if callee == wanted => below = None,
                (Some(wanted), Activation::Script { function, .. }) if function == wanted.function() => below = None,
                _ => {}
            }
            ControlFlow::Continue(())
        });
        frames
    }

    /// Adds the async functions that await the running job, each through the one before it.
    fn add_async_frames(&mut self, frames: &mut Vec<StackFrame>, limit: usize) -> Option<()> {
        let running = self.state::<crate::jobs::Jobs>().running.filter(|_| frames.len() < limit)?;
        let mut promise = Coroutine::from_value(running).map_or(Some(running), |own| Some(self.suspension(own)?.1))?;
        while frames.len() < limit {
            let activation;
            (activation, promise) = self.suspension(crate::promise::sole_waiter(promise.as_kind(Kind::Promise)?)?)?;
            frames.push(StackFrame { activation, flags: FrameFlags::ASYNC });
        }
        Some(())
    }

    /// Where a coroutine was last suspended, and what it gave its caller then: at an `await`, its own promise.
    fn suspension(&mut self, coroutine: Coroutine) -> Option<(Activation, Value)> {
        let (code, pc) = (self.code(coroutine.callee().function()), coroutine.0.get(Coroutine::PC).as_int()?);
        let Op::Suspend { src, .. } = code.instructions[pc as usize - 1].op else { return None };
        let activation = Activation::Script { function: code.function, position: code.body.positions[pc as usize - 1] };
        Some((activation, coroutine.0.get(Coroutine::REGISTERS + src.index())))
    }

    /// The innermost function in JavaScript, and its position.
    pub fn current_script(&mut self) -> Option<(FunctionId, u32)> {
        let mut found = None;
        let _ = self.walk(&mut |activation, _| match activation {
            Activation::Script { function, position } => {
                found = Some((function, position));
                ControlFlow::Break(())
            }
            Activation::Native(_) => ControlFlow::Continue(()),
        });
        found
    }

    /// `name (file:line:column)`, for traces.
    pub fn describe_place(&mut self, function: FunctionId, position: u32) -> String {
        if let Activation::Native(native) = self.activation(function, position) {
            return format!("Array.{} (native)", self.describe(self.native_name(native)));
        }
        let (source, name) = (self.source_of(function).clone(), self.function_header(function).trace_name);
        let (place, name) = (self.place_in(&source, position), self.atom_text(name));
        format!(
            "{} ({}:{}:{})",
            if name.is_empty() { "<anonymous>" } else { &name },
            source.name,
            place.line,
            place.column
        )
    }

    pub fn current_place(&mut self) -> String {
        self.current_script().map_or("no script".into(), |(function, position)| self.describe_place(function, position))
    }

    /// Saves the stack in a private property, as deep as `Error.stackTraceLimit` allows. Formatting is left for
    /// the first read of `stack`.
    pub fn capture_stack(&mut self, object: Object, below: Option<Closure>) {
        let (error, limit) = (self.intrinsic(Intrinsic::Error), names::STACK_TRACE_LIMIT);
        let Some(limit) = self.peek(error, limit).and_then(Value::as_number) else {
            return self.put(object, names::CAPTURED_STACK, Value::UNDEFINED, Attributes::DATA);
        };
        let mut frames = self.stack_frames(limit as usize, below);
        self.add_async_frames(&mut frames, limit as usize);
        let saved = self.new_storage(frames.len() * 3);
        for (index, frame) in frames.into_iter().enumerate() {
            let values = frame.to_values(self);
            saved.copy_from(&self.heap, index * 3, &values);
        }
        self.put(object, names::CAPTURED_STACK, saved, Attributes::DATA);
    }

    /// `None` if the object has no captured stack, or if that has been replaced by another value.
    pub fn captured_stack(&mut self, object: Object) -> Option<CapturedStack> {
        let saved = Storage::from_value(self.named_slot(object, names::CAPTURED_STACK)?.value())?;
        let frames = saved.values().as_chunks().0.iter().map(|&values| StackFrame::from_values(values));
        Some(CapturedStack { frames: frames.collect() })
    }
}
