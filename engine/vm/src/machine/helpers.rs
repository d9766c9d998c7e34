//! The one table of the Rust functions that machine code may call. Each takes up to five words and gives one.

use std::arch::naked_asm;

use thermos_bytecode::{Collect, FunctionFlags, FunctionId, Relation, Routine, SwitchKind};
use thermos_heap::{Closure, JsString, Object, ShapeWord, Storage, Value};

use super::REGISTER_ARGUMENTS;
use super::entry::{EXIT_ADDRESS, EXIT_FRAME};
use crate::{Arithmetic, Atom, CacheCell, Coroutine, IteratorRecord, JsResult, Key, Vm, layout, wrap_to_i32};

/// Stands for the empty value in a result, where zero means an exception. An iteration ends with it too.
pub const NO_VALUE: u64 = 0x1a;

/// How many words at the bottom of a frame are for calls on cold paths. Passing those in registers would make the
/// register allocator shuffle values on the hot paths.
pub const STACK_WORDS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It changes nothing that compiled code relies on, but for what its comment says. It may allocate. If it
    /// gives zero, it has done nothing and the code must leave.
    Quiet,
    /// It may run user code. Zero means an exception.
    Any,
}

#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub enum Unary {
    Increment,
    Decrement,
    Negate,
    BitNot,
    ToNumber,
    ToNumeric,
    ToString,
    BindThis,
}

trait Parameter {
    /// # Safety
    /// Machine code must have passed a word of this type.
    unsafe fn from_word(word: u64, vm: &Vm) -> Self;
}

macro_rules! parameters {
    ($word:ident, $vm:ident; $($type:ty => $convert:expr,)*) => {$(
        impl Parameter for $type {
            #[inline(always)]
            #[allow(unused_variables, unused_unsafe)]
            unsafe fn from_word($word: u64, $vm: &Vm) -> Self {
                // SAFETY: the caller's promise.
                unsafe { $convert }
            }
        }
    )*};
}

parameters! { word, vm;
    Value => Value::from_bits(word),
    Object => Value::from_bits(word).as_object().unwrap_unchecked(),
    Closure => Value::from_bits(word).as_callable().unwrap_unchecked(),
    JsString => Value::from_bits(word).as_string().unwrap_unchecked(),
    u64 => word,
    u32 => word as u32,
    i32 => word as i32,
    usize => word as u32 as usize,
    bool => word as u8 != 0,
    f64 => f64::from_bits(word),
    Atom => Atom(word as u32),
    Arithmetic => std::mem::transmute::<u8, Arithmetic>(word as u8),
    Unary => std::mem::transmute::<u8, Unary>(word as u8),
    Relation => Relation::ALL[word as u8 as usize],
    Routine => Routine::ALL[word as u8 as usize],
    *const Value => word as *const Value,
    &mut CacheCell => &mut *vm.table(layout::CELLS + word as u32 as usize, 0),
}

trait Outcome {
    fn into_word(self) -> u64;
}

macro_rules! outcomes {
    ($result:ident; $($type:ty => $convert:expr,)*) => {$(
        impl Outcome for $type {
            #[inline(always)]
            fn into_word(self) -> u64 {
                let $result = self;
                $convert
            }
        }
    )*};
}

outcomes! { result;
    u64 => result,
    bool => u64::from(result),
    Value => result.bits(),
    Option<Value> => result.map_or(0, Value::bits),
    JsResult => result.map_or(0, Value::bits),
    JsResult<u64> => result.unwrap_or(0),
    JsResult<bool> => result.map_or(0, |flag| Value::bool(flag).bits()),
    JsResult<()> => u64::from(result.is_ok()),
}

macro_rules! helpers {
    ($vm:ident; $($(#[$doc:meta])* $effect:ident $name:ident($($parameter:ident: $type:ty),*) $body:block)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Helper {
            /// A side exit. Its words follow the [`STACK_WORDS`] in its caller's frame. It gives the function's result.
            Exit,
            $($(#[$doc])* $name),*
        }

        impl Helper {
            pub const ALL: &[Helper] = &[Helper::Exit, $(Helper::$name),*];

            pub fn effect(self) -> Effect {
                match self { Helper::Exit => Effect::Any, $(Helper::$name => Effect::$effect),* }
            }

            /// Each helper's two entries. The second preserves all integer registers: it takes up to
            /// [`STACK_WORDS`] from the bottom of its caller's frame, and leaves its result in the first.
            pub(crate) fn addresses() -> [[usize; 2]; Self::ALL.len()] {
                [[super::exit::exit_stub as *const () as usize, 0], $({
                    #[allow(unused_mut, unused_variables, non_snake_case)]
                    unsafe extern "C" fn $name(a: u64, b: u64, c: u64, d: u64, e: u64, $vm: &mut Vm) -> u64 {
                        let mut words = [a, b, c, d, e].into_iter();
                        // SAFETY: the compiler passes what this table declares.
                        $(let $parameter = unsafe { <$type>::from_word(words.next().unwrap_or(0), $vm) };)*
                        Outcome::into_word($body)
                    }

                    #[unsafe(naked)]
                    unsafe extern "C" fn stub() {
                        naked_asm!(
                            "mov rax, [rsp]", "mov [r15 + {frame}], rbp", "mov [r15 + {address}], rax",
                            "mov r9, r15", "jmp {run}",
                            frame = const EXIT_FRAME, address = const EXIT_ADDRESS, run = sym $name,
                        )
                    }

                    #[unsafe(naked)]
                    unsafe extern "C" fn preserving_stub() {
                        naked_asm!(
                            "push rax", "push rcx", "push rdx", "push rsi", "push rdi", "push r8", "push r9", "push r10", "push r11",
                            "mov rax, [rsp + 72]", "mov [r15 + {frame}], rbp", "mov [r15 + {address}], rax",
                            "mov rdi, [rsp + 80]", "mov rsi, [rsp + 88]", "mov rdx, [rsp + 96]", "mov rcx, [rsp + 104]",
                            "mov r9, r15", "call {run}", "mov [rsp + 80], rax",
                            "pop r11", "pop r10", "pop r9", "pop r8", "pop rdi", "pop rsi", "pop rdx", "pop rcx", "pop rax", "ret",
                            frame = const EXIT_FRAME, address = const EXIT_ADDRESS, run = sym $name,
                        )
                    }
                    [stub as *const () as usize, preserving_stub as *const () as usize]
                }),*]
            }
        }
    };
}

helpers! { vm;
    Quiet Allocate(size: usize) { vm.allocate(size).address() as u64 }
    /// Gives the object the storage that a property at `offset` needs.
    Quiet GrowSlots(object: Object, offset: u32) {{ vm.grow_slots(object, offset); true }}
    /// Makes room for one more element in a dense array.
    Quiet GrowArray(array: Object) {{
        let length = vm.dense_elements(array).len();
        vm.resize_array(array, length + 1);
        vm.resize_array(array, length);
        length < i32::MAX as usize
    }}
    Quiet NewClosure(identity: u32, scope: Value) { new_closure(vm, identity, scope) }
    /// Fills slots with closures over the scope. Each of the three words has two identities, or zero for none.
    Quiet DeclareFunctions(scope: Value, slot: usize, a: u64, b: u64, c: u64) {{
        let identities = [a, b, c].into_iter().flat_map(|pair| [pair as u32, (pair >> 32) as u32]);
        for (index, identity) in (super::FIRST_SCOPE_SLOT + slot..).zip(identities.take_while(|&identity| identity != 0)) {
            let closure = new_closure(vm, identity, scope);
            Storage::from_value(scope).expect("a scope is a storage").set(&vm.heap, index, closure);
        }
        true
    }}
    Quiet NewRegExp(source: Atom, flags: u32) { Value::from(vm.regexp_literal(source, flags as u8)) }
    Quiet NewCoroutine(callee: Closure, registers: usize) { Value::from(Coroutine::with_registers(vm, callee, registers)) }
    Quiet NewPromise() { Value::from(vm.new_promise()) }
    Quiet NewArray(values: *const Value, count: usize) { Value::from(vm.new_array(slice(values, count))) }
    Quiet NewArrayWithRoom(room: usize) { Value::from(vm.new_array_with_room(room)) }
    Quiet NewArrayOfLength(length: u32) { vm.array_create(length.into()).ok().map(Value::from) }
    Quiet NewObject(shape: u32, values: *const Value, count: usize) {
        Value::from(vm.new_literal(ShapeWord(shape), slice(values, count)))
    }
    /// `first` points to the arguments that were passed in registers.
    Quiet Collect(collect: usize, callee: Value, parameters: usize, first: *const Value) {{
        let first = slice(first, REGISTER_ARGUMENTS).first_chunk().expect("that is its length");
        let arguments = vm.passed_arguments(first, vm.core.argument_count as usize);
        vm.collect(Collect::ALL[collect], callee, parameters, arguments)
    }}
    /// The first value is the callee.
    Quiet NewArguments(collect: usize, values: *const Value, count: usize) {
        vm.collect(Collect::ALL[collect], slice(values, count)[0], 0, &slice(values, count)[1..])
    }
    /// Makes the elements of an array or an arguments object the arguments of the next call. All are in memory.
    Quiet PassElements(list: Value) { vm.packed_elements(list).map(|elements| vm.pass_in_memory(elements)).is_some() }
    /// The compressed prototype of the closure's instances.
    Quiet InstancePrototype(closure: Closure) { u64::from(instance_prototype(vm, closure)) }
    /// Like `InstancePrototype`, it may give an object the shape of a prototype.
    Quiet NewInstance(new_target: Closure) {
        (instance_prototype(vm, new_target) != 0).then(|| vm.new_instance(new_target).ok()).flatten().map(Value::from)
    }

    Quiet GetQuietly(receiver: Value, name: Atom) { vm.get_named_without_effects(receiver, name) }
    Quiet GetKeyedQuietly(receiver: Value, key: Value) { vm.get_keyed_without_effects(receiver, key) }
    Quiet RefillInherited(receiver: Value, name: Atom, cell: &mut CacheCell, identity: u32) {
        vm.refill_inherited(receiver, name, cell, identity)
    }
    Quiet RefillStringMethod(string: Value, name: Atom, cell: &mut CacheCell, identity: u32) {
        vm.refill_string_method(string, name, cell, identity)
    }
    Quiet RefillGetter(receiver: Value, name: Atom, cell: &mut CacheCell, identity: u32) {
        vm.refill_getter(receiver, name, cell, identity)
    }
    Quiet RefillFromPrototype(prototype: u32, name: Atom, cell: &mut CacheCell, identity: u32) {
        vm.refill_from_prototype(prototype, name, cell, (identity, false))
    }
    Quiet RefillGetterFromPrototype(prototype: u32, name: Atom, cell: &mut CacheCell, identity: u32) {
        vm.refill_from_prototype(prototype, name, cell, (identity, true))
    }
    Quiet RefillAdditions(prototype: u32, last: u32, first: usize, cell: &mut CacheCell) {
        vm.refill_additions(prototype, ShapeWord(last), first, cell)
    }
    Quiet RefillOwn(receiver: Value, name: Atom, column: u32) { vm.refill_own(receiver, name, column) }
    /// Stores to the property, or adds it.
    Quiet StoreOwn(target: Value, name: Atom, value: Value, column: u32) { vm.store_own(target, name, value, column) }
    /// The address of a global's value.
    Quiet RefillGlobal(name: Atom, cell: &mut CacheCell, for_write: bool) {
        vm.fill_global_cell(cell, name, for_write).map_or(0, |slot| slot.address as u64)
    }
    /// Whether the object has the own property, as a boolean value.
    Quiet HasOwnQuietly(object: Value, key: Value) {{
        let object = object.as_object().filter(|object| !object.kind().is_exotic() && !key.is_object());
        object.and_then(|object| vm.to_key(key).and_then(|key| vm.has_own_property(object, key)).ok()).map(Value::bool)
    }}

    Quiet Flatten(string: JsString) {{ vm.text(string); true }}
    Quiet StrictEquals(a: Value, b: Value) { vm.strict_equals(a, b) }
    /// Of two to four strings. Those that are left out are empty values.
    Quiet Concat(a: JsString, b: JsString, c: Value, d: Value) { vm.concat_in_turn(a, b, [c, d].map(|it| it.present().and_then(Value::as_string))).map(Value::from) }
    /// Less than, equal to or greater than zero.
    Quiet OrderStrings(a: JsString, b: JsString) { vm.text(a).cmp(&vm.text(b)) as i32 as u64 }
    Quiet CharacterString(unit: u32) { Value::from(vm.character_string(unit as u16)) }
    Quiet Slice(string: JsString, start: i32, end: i32) {{
        let length = string.len() as i32;
        let [start, end] = [start, end].map(|index| if index < 0 { (index + length).max(0) } else { index.min(length) } as usize);
        Value::from(vm.substring(string, start..end.max(start)))
    }}
    Quiet Substring(string: JsString, start: i32, end: i32) {{
        let [start, end] = [start, end].map(|index| index.clamp(0, string.len() as i32) as usize);
        Value::from(vm.substring(string, start.min(end)..start.max(end)))
    }}
    /// For a string, a number, a boolean or a nullish value.
    Quiet PrimitiveToString(value: Value) {
        value.as_cell().is_none_or(|_| value.is_string()).then(|| vm.to_string(value).ok()).flatten().map(Value::from)
    }
    /// The atom that a switch looks up, or zero if no case can match.
    Quiet SwitchAtom(value: Value) { vm.switch_case(SwitchKind::String, value).unwrap_or(0) as u64 }
    Quiet TypeOf(value: Value) { Value::from(vm.atoms.string(Vm::type_name(value))) }
    Quiet DoubleToInt(number: f64) { u64::from(wrap_to_i32(number) as u32) }
    Quiet DoubleArithmetic(operation: Arithmetic, a: f64, b: f64) { operation.on_numbers(a, b).to_bits() }
    /// The value of a Map's key, or undefined.
    Quiet CollectionGet(map: Object, key: Value) {
        vm.collection_find(map, key).map_or(Value::UNDEFINED, |(table, index)| table.entry(index).value)
    }
    Quiet CollectionHas(collection: Object, key: Value) { vm.collection_find(collection, key).is_some() }
    Quiet SettleIterator(iterator: Object) { vm.settle_iterator(iterator).is_some() }
    /// Changes the Map or Set.
    Quiet CollectionSet(collection: Object, key: Value, value: Value) { vm.collection_set(collection, key, value).is_ok() }

    Any StackOverflow() { JsResult::<()>::Err(vm.stack_overflow()) }
    Any Arithmetic(operation: Arithmetic, a: Value, b: Value) { vm.arithmetic(operation, a, b) }
    Any Compare(relation: Relation, a: Value, b: Value) { vm.compare(relation, a, b) }
    Any Unary(operation: Unary, value: Value) {
        match operation {
            Unary::Increment => vm.increment(value, 1),
            Unary::Decrement => vm.increment(value, -1),
            Unary::Negate => vm.negate(value),
            Unary::BitNot => vm.bit_not(value),
            Unary::ToNumber => vm.to_number(value).map(Value::number),
            Unary::ToNumeric => vm.to_numeric(value),
            Unary::ToString => vm.to_string(value).map(Value::from),
            Unary::BindThis => vm.bind_this(value),
        }
    }
    Any In(key: Value, object: Value) { vm.has_in(key, object) }
    Any InstanceOf(value: Value, class: Value) { vm.instance_of(value, class) }
    Any GetGlobal(name: Atom, or_undefined: bool) { vm.get_global(name, or_undefined) }
    Any SetGlobal(name: Atom, value: Value, strict: bool) { vm.set_global(name, value, strict) }
    Any GetNamed(receiver: Value, name: Atom) { vm.get_value(receiver, name) }
    Any SetNamed(target: Value, name: Atom, value: Value, strict: bool) { vm.set_value(target, Key::Name(name), value, strict) }
    Any DefineNamed(target: Value, name: Atom, value: Value) { vm.define_keyed(target, Key::Name(name), value) }
    Any GetKeyed(receiver: Value, key: Value) { vm.get_keyed(receiver, key) }
    Any SetKeyed(target: Value, key: Value, value: Value, strict: bool) {
        vm.key_for(target, key).and_then(|key| vm.set_value(target, key, value, strict))
    }
    Any DefineKeyed(target: Value, key: Value, value: Value) { vm.to_key(key).and_then(|key| vm.define_keyed(target, key, value)) }
    Any Construct(callee: Value, new_target: Value, values: *const Value, count: usize) {
        vm.construct_as(callee, slice(values, count), new_target).map(Value::from)
    }
    Any Await(coroutine: Value, value: Value) { vm.await_value(Coroutine::from_value(coroutine).expect("it is one"), value) }
    Any ResolvePromise(promise: Object, value: Value) {{ vm.resolve_promise(promise, value); true }}
    Any Routine(routine: Routine, values: *const Value, count: usize) {
        vm.run_routine(routine, slice(values, count)).map(|value| value.present().map_or(NO_VALUE, Value::bits))
    }
    /// The second result is the record's `next`, here and for a step.
    Any IteratorOpen(iterable: Value) { vm.iterator_open(iterable).map(|record| (vm.core.second_result = record.next, record.iterator).1) }
    Any IteratorStep(iterator: Value, next: Value) {{
        let mut record = IteratorRecord { iterator, next };
        let value = vm.iterator_step(&mut record);
        vm.core.second_result = record.next;
        value.map(|value| value.map_or(NO_VALUE, Value::bits))
    }}
    Any IteratorClose(iterator: Value, next: Value, quiet: bool) { vm.close_iterator(IteratorRecord { iterator, next }, quiet) }
}

/// Values in the frame of the machine code that is calling.
#[inline(always)]
fn slice<'a>(values: *const Value, count: usize) -> &'a [Value] {
    // SAFETY: machine code passes the count that it has stored there.
    unsafe { std::slice::from_raw_parts(values, count) }
}

#[inline(always)]
fn instance_prototype(vm: &mut Vm, closure: Closure) -> u32 {
    if closure.instance_prototype() == 0 && vm.get_without_effects(closure.into(), crate::names::PROTOTYPE).is_some() {
        let _ = vm.prototype_property(closure);
    }
    closure.instance_prototype()
}

#[inline(always)]
fn new_closure(vm: &mut Vm, identity: u32, scope: Value) -> Value {
    vm.new_closure(FunctionId(identity >> 8), FunctionFlags::from_bits_retain(identity as u8), scope).into()
}
