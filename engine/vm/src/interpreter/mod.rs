//! The interpreter's loop. A call from one interpreted function to another stays in it.

mod frame;
mod slow;

pub(crate) use frame::Frame;
use thermos_bytecode::{Arguments, InOut, Label, Op, Out, Reg, Relation};
use thermos_heap::{Cell, Closure, Kind, Storage, Value};

use crate::cache::Action;
use crate::feedback::{Elements, NOT_TAKEN, OVERFLOW, RAN, SECOND, TAKEN, Target, Types};
use crate::machine::{CALL_HEAT, LoopEntry};
use crate::{
    Arithmetic, Attributes, Code, Coroutine, Instruction, IteratorRecord, JsResult, Location, Slot, Throw, Vm,
};
use crate::{Known, holds, names, passes};

/// A scope is a storage whose first value is its parent.
pub const FIRST_SLOT: usize = 1;
const BOTH_INTS: u32 = Types::INT.bits() | Types::INT.bits() << SECOND;

/// # Safety
/// `scope` must be a scope with that many parents.
#[inline(always)]
unsafe fn scope_at(mut scope: Value, depth: u16) -> Cell {
    // SAFETY: the caller's promise.
    unsafe {
        for _ in 0..depth {
            scope = Cell::at(scope.bits() as usize).read(Storage::size_for(0));
        }
        Cell::at(scope.bits() as usize)
    }
}

#[inline(always)]
const fn slot_offset(slot: u32) -> usize {
    Storage::size_for(FIRST_SLOT + slot as usize)
}

impl Vm {
    /// Runs from the innermost frame's instruction until a frame returns to Rust.
    ///
    /// # Safety
    /// The frames must hold what their bytecode expects. The front end makes only bytecode that stays within its
    /// registers, instructions and scopes, which is what every access below relies on.
    #[allow(unsafe_op_in_unsafe_fn, reason = "one promise covers the whole loop")]
    #[inline(never)]
    pub(crate) unsafe fn run_frames(&mut self) -> JsResult {
        let mut frame = self.core.frame;
        let mut at = (*frame).at;

        'run: loop {
            let instruction = &*at;
            let Throw(()) = 'throws: {
                macro_rules! get {
                    ($register:expr) => {
                        Frame::registers(frame).add(Reg::index($register)).read()
                    };
                }
                macro_rules! set {
                    ($register:expr, $value:expr) => {{
                        let (Out(register), value) = ($register, Value::from($value));
                        Frame::registers(frame).add(register.index()).write(value)
                    }};
                }
                // For what may throw, collect or look at the stack.
                macro_rules! attempt {
                    ($call:expr) => {{
                        (*frame).at = at;
                        match $call {
                            Ok(result) => result,
                            Err(pending) => break 'throws pending,
                        }
                    }};
                }
                macro_rules! jump {
                    ($label:expr) => {{
                        let Label(target) = $label;
                        at = (*frame).code().instructions.as_ptr().add(target as usize);
                        continue 'run;
                    }};
                }
                macro_rules! branch {
                    ($condition:expr, $when:expr, $to:expr, $seen:expr) => {
                        if $condition == $when {
                            instruction.note($seen | TAKEN);
                            jump!($to)
                        } else {
                            instruction.note($seen | NOT_TAKEN)
                        }
                    };
                }
                macro_rules! arithmetic {
                    ($operation:ident, $dst:expr, $a:expr, $b:expr) => {{
                        let (operation, a, b): (_, Value, Value) = (Arithmetic::$operation, $a, $b);
                        if let (Some(a), Some(b)) = (a.as_int(), b.as_int())
                            && let Some(result) = operation.on_ints(a, b)
                        {
                            instruction.note(BOTH_INTS);
                            set!($dst, result)
                        } else if let (Some(x), Some(y), false) = (a.as_number(), b.as_number(), operation.is_bitwise())
                        {
                            let result = Value::number(operation.on_numbers(x, y));
                            let class = |value: Value| if value.is_int() { Types::INT } else { Types::DOUBLE }.bits();
                            // The quick way to a remainder is only for what is not negative.
                            let overflows = !result.is_int() || operation == Arithmetic::Remainder;
                            instruction.note(class(a) | class(b) << SECOND | if overflows { OVERFLOW } else { 0 });
                            set!($dst, result)
                        } else {
                            set!($dst, attempt!(self.arithmetic_at(instruction, operation, a, b)))
                        }
                    }};
                }
                macro_rules! compare {
                    ($relation:expr, $a:expr, $b:expr) => {{
                        let (a, b) = (get!($a), get!($b));
                        if let (Some(a), Some(b)) = (a.as_int(), b.as_int()) {
                            instruction.note(BOTH_INTS);
                            holds($relation, Some(a.cmp(&b)))
                        } else if $relation == Relation::StrictEqual && (a.is_object() || a.is_nullish()) {
                            instruction.note(Types::of_both(a, b));
                            a == b
                        } else {
                            attempt!(self.compare_at(instruction, $relation, a, b))
                        }
                    }};
                }
                // A range is used where it lies. Registers that are apart are copied to `$pair`.
                macro_rules! values {
                    ($arguments:expr, $pair:ident) => {{
                        let arguments: Arguments = $arguments;
                        $pair = [get!(arguments.first()), get!(arguments.second())];
                        let in_place = Frame::registers(frame).add(arguments.first().index()).cast_const();
                        std::slice::from_raw_parts(
                            if arguments.is_range() { in_place } else { $pair.as_ptr() },
                            arguments.count(),
                        )
                    }};
                }
                macro_rules! call {
                    ($dst:expr, $callee:expr, $this:expr, $new_target:expr, $arguments:expr, $constructed:expr) => {{
                        let (callee, this, constructed): (Closure, Value, Value) = ($callee, $this, $constructed);
                        let pair;
                        let arguments = values!($arguments, pair);
                        let result = if callee.is_native() {
                            attempt!(self.call_native(callee, this, arguments, $new_target))
                        } else if let Some(code) = self.code_to_interpret(callee) {
                            frame =
                                attempt!(self.push_call(code, (callee, this, $new_target), arguments, Some($dst.0)));
                            (*frame).constructed = constructed;
                            at = code.instructions.as_ptr();
                            continue 'run;
                        } else {
                            attempt!(self.enter(callee, this, arguments, $new_target))
                        };
                        set!($dst, if constructed.is_empty() || result.is_object() { result } else { constructed })
                    }};
                }
                macro_rules! leave {
                    ($value:expr) => {{
                        let (value, done): (Value, _) = ($value, &*frame);
                        let value =
                            if done.constructed.is_empty() || value.is_object() { value } else { done.constructed };
                        frame = done.previous;
                        self.core.frame = frame;
                        if done.returns_to_rust {
                            return Ok(value);
                        }
                        set!(Out(done.result), value);
                        at = (*frame).at.add(1);
                        continue 'run;
                    }};
                }
                macro_rules! get_named {
                    ($dst:expr, $receiver:expr, $name:expr) => {{
                        let (receiver, site): (Value, _) = ($receiver, self.site_of(instruction));
                        match receiver.as_cell() {
                            Some(cell) if cell.first_word() == site.cell.header.0 => match site.cell.action {
                                Action::Inline => set!($dst, cell.read::<Value>(site.cell.payload as usize)),
                                Action::Inherited | Action::Absent => set!($dst, Value::from_bits(site.cell.payload)),
                                _ => {
                                    let object = receiver.as_object().unwrap_unchecked();
                                    set!($dst, attempt!(self.run_get_case(instruction, site.case(), object)))
                                }
                            },
                            _ => set!($dst, attempt!(self.get_at_site(instruction, receiver, $name))),
                        }
                    }};
                }
                macro_rules! store_named {
                    ($target:expr, $value:expr, $miss:expr) => {{
                        let (target, site): (Value, _) = ($target, self.site_of(instruction));
                        match target.as_cell() {
                            Some(cell) if cell.first_word() == site.cell.header.0 => {
                                let object = target.as_object().unwrap_unchecked();
                                if site.cell.action == Action::Inline {
                                    let location = Location::Inline(site.cell.payload as u32);
                                    self.slot_at(object, location, Attributes::DATA).store(self, $value)
                                } else {
                                    attempt!(site.case().store(self, object, $value))
                                }
                            }
                            _ => attempt!($miss),
                        }
                    }};
                }

                match instruction.op {
                    Op::Move { dst, src } => set!(dst, get!(src)),
                    Op::LoadOddball { value, dst } => set!(dst, value),
                    Op::LoadInt { dst, value } => set!(dst, value),
                    Op::LoadDouble { dst, low, high } => {
                        set!(dst, f64::from_bits(u64::from(high) << 32 | u64::from(low)))
                    }
                    Op::LoadString { dst, text } => set!(dst, self.atoms.string(text)),

                    Op::Add { dst, a, b } => arithmetic!(Add, dst, get!(a), get!(b)),
                    Op::Subtract { dst, a, b } => arithmetic!(Subtract, dst, get!(a), get!(b)),
                    Op::Multiply { dst, a, b } => arithmetic!(Multiply, dst, get!(a), get!(b)),
                    Op::Divide { dst, a, b } => arithmetic!(Divide, dst, get!(a), get!(b)),
                    Op::Remainder { dst, a, b } => arithmetic!(Remainder, dst, get!(a), get!(b)),
                    Op::Power { dst, a, b } => arithmetic!(Power, dst, get!(a), get!(b)),
                    Op::BitAnd { dst, a, b } => arithmetic!(BitAnd, dst, get!(a), get!(b)),
                    Op::BitOr { dst, a, b } => arithmetic!(BitOr, dst, get!(a), get!(b)),
                    Op::BitXor { dst, a, b } => arithmetic!(BitXor, dst, get!(a), get!(b)),
                    Op::ShiftLeft { dst, a, b } => arithmetic!(ShiftLeft, dst, get!(a), get!(b)),
                    Op::ShiftRight { dst, a, b } => arithmetic!(ShiftRight, dst, get!(a), get!(b)),
                    Op::ShiftRightUnsigned { dst, a, b } => arithmetic!(ShiftRightUnsigned, dst, get!(a), get!(b)),
                    Op::AddInt { dst, a, b } => arithmetic!(Add, dst, get!(a), Value::int(b)),
                    Op::SubtractInt { dst, a, b } => arithmetic!(Subtract, dst, get!(a), Value::int(b)),
                    Op::BitAndInt { dst, a, b } => arithmetic!(BitAnd, dst, get!(a), Value::int(b)),
                    Op::Increment { dst, src, by } => match get!(src).as_int().and_then(|int| int.checked_add(by)) {
                        Some(result) => {
                            instruction.note(Types::INT.bits());
                            set!(dst, result)
                        }
                        None => set!(dst, attempt!(self.unary_at(instruction, get!(src)))),
                    },
                    Op::ToNumber { dst, src } | Op::ToNumeric { dst, src } if get!(src).is_int() => {
                        instruction.note(Types::INT.bits());
                        set!(dst, get!(src))
                    }
                    Op::BindThis { dst, src } if get!(src).is_object() => {
                        instruction.note(Types::OBJECT.bits());
                        set!(dst, get!(src))
                    }
                    Op::Negate { dst, src }
                    | Op::BitNot { dst, src }
                    | Op::ToNumber { dst, src }
                    | Op::ToNumeric { dst, src }
                    | Op::ToString { dst, src }
                    | Op::BindThis { dst, src } => set!(dst, attempt!(self.unary_at(instruction, get!(src)))),
                    Op::Not { dst, src } => {
                        instruction.note(Types::of(get!(src)).bits());
                        set!(dst, !get!(src).is_truthy())
                    }
                    Op::TypeOf { dst, src } => set!(dst, self.atoms.string(Self::type_name(get!(src)))),
                    Op::Compare { relation, negate, dst, a, b } => set!(dst, compare!(relation, a, b) != negate),
                    Op::Is { test, negate, dst, src } => set!(dst, passes(test, get!(src)) != negate),
                    Op::In { dst, key, object } => set!(dst, attempt!(self.has_in(get!(key), get!(object)))),
                    Op::InstanceOf { dst, value, class } => {
                        let (value, class) = (get!(value), get!(class));
                        let result = attempt!(self.instance_of(value, class));
                        let is_plain = self.is_plain_instance_test(value, class);
                        instruction.note(if is_plain { Elements::OBJECT } else { Elements::GENERIC }.bits());
                        set!(dst, result)
                    }

                    Op::Jump { to } => jump!(to),
                    Op::JumpBack { to } => {
                        let code = (*frame).code();
                        instruction.feedback.set(instruction.feedback.get().saturating_add(1));
                        code.countdown.set(code.countdown.get() - 1);
                        if code.countdown.get() < 0 {
                            (*frame).at = code.instructions.as_ptr().add(to.0 as usize);
                            match self.enter_at_loop(frame) {
                                LoopEntry::Returned(Ok(value)) => leave!(value),
                                LoopEntry::Returned(Err(pending)) => break 'throws pending,
                                LoopEntry::Interpret => frame = self.core.frame,
                            }
                            at = (*frame).at;
                            continue 'run;
                        }
                        jump!(to)
                    }
                    Op::JumpIfTruthy { when, src, to } => match get!(src).as_bool() {
                        Some(flag) => branch!(flag, when, to, Types::BOOLEAN.bits()),
                        None => branch!(get!(src).is_truthy(), when, to, Types::of(get!(src)).bits()),
                    },
                    Op::JumpIfIs { when, test, src, to } => branch!(passes(test, get!(src)), when, to, 0),
                    Op::JumpIfLess { when, a, b, to } => branch!(compare!(Relation::Less, a, b), when, to, 0),
                    Op::JumpIfLessOrEqual { when, a, b, to } => {
                        branch!(compare!(Relation::LessOrEqual, a, b), when, to, 0)
                    }
                    Op::JumpIfGreater { when, a, b, to } => branch!(compare!(Relation::Greater, a, b), when, to, 0),
                    Op::JumpIfGreaterOrEqual { when, a, b, to } => {
                        branch!(compare!(Relation::GreaterOrEqual, a, b), when, to, 0)
                    }
                    Op::JumpIfStrictEqual { when, a, b, to } => {
                        branch!(compare!(Relation::StrictEqual, a, b), when, to, 0)
                    }
                    Op::JumpIfLooseEqual { when, a, b, to } => {
                        branch!(compare!(Relation::LooseEqual, a, b), when, to, 0)
                    }
                    Op::JumpIfInt { when, a, b, to } => {
                        branch!(get!(a) == Value::int(b) || b == 0 && get!(a) == Value::NEGATIVE_ZERO, when, to, 0)
                    }
                    Op::JumpIfString { when, a, b, to } => {
                        let equal = get!(a).as_string().is_some_and(|a| match a.known_atom() {
                            Some(atom) => atom == b,
                            None => self.strings_equal(a, self.atoms.string(b)),
                        });
                        branch!(equal, when, to, Types::of(get!(a)).bits())
                    }
                    Op::Switch { src, table } => {
                        let table = &(*frame).code().body.switches[table as usize];
                        if let Some(target) = self.switch_at(instruction, table, get!(src)) {
                            jump!(Label(target))
                        }
                    }
                    Op::Reach {} => instruction.note(RAN),
                    Op::Return { src } => leave!(get!(src)),
                    Op::Throw { src } => {
                        (*frame).at = at;
                        break 'throws self.throw(get!(src));
                    }
                    Op::Catch { dst } => {
                        instruction.note(RAN);
                        set!(dst, self.catch(Throw(())))
                    }

                    Op::NewScope { dst, parent, length } => {
                        let scope = self.new_storage(FIRST_SLOT + length as usize);
                        scope.cell().write(Storage::size_for(0), get!(parent));
                        set!(dst, scope)
                    }
                    Op::CloneScope { dst, src, .. } => {
                        set!(dst, self.storage_from(Storage::from_value(get!(src)).unwrap_unchecked().values()))
                    }
                    Op::GetScoped { dst, scope, depth, slot, .. } => {
                        set!(dst, scope_at(get!(scope), depth).read::<Value>(slot_offset(slot)))
                    }
                    Op::GetScopedFunction { depth, dst, scope, slot, .. } => {
                        set!(dst, scope_at(get!(scope), depth.into()).read::<Value>(slot_offset(slot.into())))
                    }
                    Op::GetImported { dst, scope, depth, slot } => {
                        let [exporter, index] = scope_at(get!(scope), depth).read::<[Value; 2]>(slot_offset(slot));
                        set!(dst, scope_at(exporter, 0).read::<Value>(slot_offset(index.bits() as u32)))
                    }
                    Op::SetScoped { src, scope, depth, slot } => {
                        scope_at(get!(scope), depth).store(&self.heap, slot_offset(slot), get!(src))
                    }
                    Op::CheckInitialized { src, name } => {
                        if get!(src).is_empty() {
                            attempt!(Err::<(), _>(self.uninitialized(name)))
                        }
                    }
                    Op::GetGlobal { or_undefined, dst, name } => match self.site_of(instruction).cell.payload {
                        0 => set!(
                            dst,
                            attempt!(match self.global_slot_at(instruction, name, false) {
                                Some(slot) => Ok(slot.value()),
                                None => self.get_global(name, or_undefined),
                            })
                        ),
                        address => set!(dst, (address as *const Value).read()),
                    },
                    Op::SetGlobal { strict, src, name } => {
                        let slot = match self.site_of(instruction).cell.payload {
                            0 => attempt!(Ok(self.global_slot_at(instruction, name, true))),
                            address => Some(Slot { address: address as usize, attributes: Attributes::DATA }),
                        };
                        match slot {
                            Some(slot) => slot.store(self, get!(src)),
                            None => attempt!(self.set_global(name, get!(src), strict)),
                        }
                    }

                    Op::GetNamed { dst, object, name } => get_named!(dst, get!(object), name),
                    Op::GetLength { dst, object } => {
                        match (get!(object).as_kind(Kind::Array), get!(object).as_string()) {
                            (Some(array), _) => {
                                instruction.note(Elements::ARRAY.bits());
                                set!(dst, self.dense_elements(array).len())
                            }
                            (_, Some(string)) => {
                                instruction.note(Elements::STRING.bits());
                                set!(dst, string.len() as i32)
                            }
                            _ => match get!(object).as_kind(Kind::SlowArray).and_then(|array| array.array_length()) {
                                Some(length @ ..=0x7fff_ffff) => {
                                    instruction.note(Elements::OBJECT.bits());
                                    set!(dst, length)
                                }
                                _ => get_named!(dst, get!(object), names::LENGTH),
                            },
                        }
                    }
                    Op::SetNamed { strict, object, src, name } => {
                        store_named!(
                            get!(object),
                            get!(src),
                            self.set_at_site(instruction, get!(object), name, get!(src), strict)
                        )
                    }
                    Op::DefineNamed { object, src, name } => {
                        store_named!(
                            get!(object),
                            get!(src),
                            self.define_at_site(instruction, get!(object), name, get!(src))
                        )
                    }
                    Op::GetKeyed { dst, object, key } => match self.dense_slot_at(instruction, get!(object), get!(key))
                    {
                        Some(slot) => set!(dst, slot.value()),
                        None => set!(dst, attempt!(self.get_keyed_at_site(instruction, get!(object), get!(key)))),
                    },
                    Op::SetKeyed { strict, object, key, src } => {
                        let is_closed = get!(object).as_kind(Kind::SlowArray).is_some();
                        match self.dense_slot_at(instruction, get!(object), get!(key)).filter(|_| !is_closed) {
                            Some(slot) => slot.store(self, get!(src)),
                            None => attempt!(self.set_keyed_at_site(
                                instruction,
                                get!(object),
                                get!(key),
                                get!(src),
                                strict
                            )),
                        }
                    }
                    Op::DefineKeyed { object, key, src } => {
                        attempt!(self.define_keyed_at(instruction, get!(object), get!(key), get!(src)))
                    }

                    Op::NewObject { dst, values, template } => {
                        let mut shape = self.site_of(instruction).shapes[0];
                        if shape.0 == 0 {
                            shape =
                                self.template_shape_at(instruction, &(*frame).code().body.templates[template as usize]);
                        }
                        let pair;
                        set!(dst, self.new_literal(shape, values!(values, pair)))
                    }
                    Op::NewArray { dst, values } => {
                        let pair;
                        set!(dst, self.new_array(values!(values, pair)))
                    }
                    Op::NewRegExp { flags, dst, source } => set!(dst, self.regexp_literal(source, flags)),
                    Op::NewClosure { flags, dst, scope, function } => {
                        set!(dst, self.new_closure(function, flags, get!(scope)))
                    }
                    Op::DeclareFunctions { scope, slot, list } => {
                        self.declare_functions((*frame).code(), get!(scope), slot, list)
                    }

                    Op::Call { dst, callee, this, arguments } => {
                        let Some(closure) = get!(callee).as_callable() else {
                            (*frame).at = at;
                            break 'throws self.bad_callee(get!(callee), "is not a function");
                        };
                        let target = Target::new(Some(closure.function()), 1);
                        if closure.function().0.wrapping_sub(2) < crate::FIRST_FUNCTION.0 - 2 {
                            let pair;
                            let targets = self.targets_of(closure, get!(this), values!(arguments, pair));
                            (*frame).code().note_known_call(instruction, targets);
                        } else if let Some(before) = instruction.note_call(target) {
                            (*frame).code().note_callees(instruction, &[before, target]);
                        }
                        call!(dst, closure, get!(this), Value::UNDEFINED, arguments, Value::EMPTY)
                    }
                    Op::Construct { dst, callee, new_target, arguments } => {
                        let Some(closure) = get!(callee).as_callable().filter(|callee| callee.is_constructor()) else {
                            (*frame).at = at;
                            break 'throws self.bad_callee(get!(callee), "is not a constructor");
                        };
                        let this = attempt!(self.receiver_for_construct(closure, get!(new_target)));
                        let is_loose = match get!(new_target).as_callable() {
                            _ if Known::Array.is(closure.into()) => {
                                let is_length = matches!(get!(arguments.first()).as_int(), Some(0..));
                                get!(new_target) != closure.into() || arguments.count() != usize::from(is_length)
                            }
                            target => this.is_object() && target.is_none_or(|target| target.instance_prototype() == 0),
                        };
                        instruction.note_call(Target::new(Some(closure.function()), 1).with_flags(false, is_loose));
                        call!(
                            dst,
                            closure,
                            this,
                            get!(new_target),
                            arguments,
                            if closure.is_native() { Value::EMPTY } else { this }
                        )
                    }
                    Op::Runtime { routine, dst, arguments } => {
                        let pair;
                        set!(dst, attempt!(self.observe_routine(instruction, routine, values!(arguments, pair))))
                    }

                    Op::IteratorOpen { iterator, next, src } => {
                        let record = attempt!(self.iterator_open(get!(src)));
                        instruction.note(if record.next.is_int() { Elements::ARRAY } else { Elements::GENERIC }.bits());
                        set!(iterator, record.iterator);
                        set!(next, record.next)
                    }
                    Op::IteratorStep { dst, iterator, next: InOut(next), done } => {
                        let mut record = IteratorRecord { iterator: get!(iterator), next: get!(next) };
                        let is_array = record.next.is_int() && record.iterator.as_kind(Kind::Array).is_some();
                        instruction.note(if is_array { 0 } else { record.steps().bits() });
                        let value = attempt!(self.iterator_step(&mut record));
                        let missing =
                            if value == Some(Value::UNDEFINED) { Elements::MISSING } else { Elements::empty() };
                        set!(Out(next), record.next);
                        set!(dst, value.unwrap_or(Value::UNDEFINED));
                        branch!(
                            value.is_none(),
                            true,
                            done,
                            if is_array { Elements::ARRAY | missing } else { Elements::GENERIC }.bits()
                        )
                    }
                    Op::IteratorClose { quiet, iterator, next } => {
                        attempt!(
                            self.close_iterator(IteratorRecord { iterator: get!(iterator), next: get!(next) }, quiet)
                        )
                    }

                    Op::Resume {} => match Coroutine::from_value(get!(Reg::NEW_TARGET)) {
                        Some(coroutine) => jump!(Label(coroutine.0.get(Coroutine::PC).bits() as u32)),
                        None => {
                            // Suspending copies every register into the heap, where garbage is not allowed.
                            let body = &(*frame).code().body;
                            let filled = body.collect_register().0
                                + u16::from(body.collect != thermos_bytecode::Collect::Nothing);
                            (filled..body.register_count).for_each(|register| set!(Out(Reg(register)), Value::EMPTY));
                        }
                    },
                    Op::Suspend { coroutine, src } => {
                        let (Coroutine(saved), code) =
                            (Coroutine::from_value(get!(coroutine)).unwrap_unchecked(), (*frame).code());
                        let registers =
                            std::slice::from_raw_parts(Frame::registers(frame), code.body.register_count.into());
                        saved.copy_from(&self.heap, Coroutine::REGISTERS, registers);
                        saved.set(&self.heap, Coroutine::PC, code.pc_of(at) + 1);
                        leave!(get!(src))
                    }
                    Op::Resumed { value, mode } => {
                        let Coroutine(saved) = Coroutine::from_value(get!(Reg::NEW_TARGET)).unwrap_unchecked();
                        let registers = &saved.values()[Coroutine::REGISTERS + 1..];
                        Frame::registers(frame).add(1).copy_from_nonoverlapping(registers.as_ptr(), registers.len());
                        instruction.note(RAN);
                        set!(value, saved.get(Coroutine::VALUE));
                        set!(mode, saved.get(Coroutine::MODE))
                    }
                }
                at = at.add(1);
                continue 'run;
            };
            (frame, at) = self.unwind()?;
        }
    }

    /// Pops frames until one has a handler for the pending exception, or returns to Rust.
    #[cold]
    unsafe fn unwind(&mut self) -> JsResult<(*mut Frame, *const Instruction)> {
        loop {
            // SAFETY: the loop ends at the frame that this run of the interpreter began with.
            let frame = unsafe { &*self.core.frame };
            if let Some(handler) = frame.code().body.handler_at(frame.pc()).filter(|_| !frame.is_replaced) {
                return Ok((self.core.frame, &frame.code().instructions[handler.0 as usize]));
            }
            self.core.frame = frame.previous;
            if frame.returns_to_rust {
                return Err(Throw(()));
            }
        }
    }

    /// The callee's code, if the loop can run it with no more ado.
    #[inline(always)]
    fn code_to_interpret<'c>(&mut self, callee: Closure) -> Option<&'c Code> {
        let code = self.existing_code(callee.function())?;
        (code.countdown.get() >= CALL_HEAT && code.realm == self.realm_id()).then(|| {
            code.countdown.set(code.countdown.get() - CALL_HEAT);
            code
        })
    }

    /// The slot of a dense element that is no hole.
    #[inline(always)]
    fn dense_slot_at(&self, instruction: &Instruction, object: Value, key: Value) -> Option<Slot> {
        let object = object.as_object()?;
        let element = self.dense_elements(object).get(key.as_int()? as usize).filter(|value| !value.is_empty())?;
        instruction.note(if object.kind() == Kind::Array { Elements::ARRAY } else { Elements::OBJECT }.bits());
        Some(Slot { address: &raw const *element as usize, attributes: Attributes::DATA })
    }

    /// Whether walking the headers of `value`'s prototypes answers `value instanceof class`.
    fn is_plain_instance_test(&mut self, value: Value, class: Value) -> bool {
        let has_prototype =
            class.as_callable().is_some_and(|class| class.instance_prototype() != 0 || !value.is_object());
        let is_ordinary = self.is_intact(crate::Fuse::HasInstance)
            || self
                .get_without_effects(class, crate::names::HAS_INSTANCE)
                .is_some_and(|it| Known::FunctionHasInstance.is(it));
        has_prototype && is_ordinary && value.as_object().is_none_or(|object| !object.kind().is_exotic())
    }
}
