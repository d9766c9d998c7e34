//! `process.stdout` and `process.stderr`. A write is done when `write` returns, so an exit loses nothing.

use crate::host::{self, Program};
use crate::support::*;
use crate::{builtin, encoding, event_loop, fs};

/// The streams that the program has asked for, and the `write` that they were made with.
#[derive(Default)]
struct Outputs([Option<(Object, Value)>; 2]);

impl External for Outputs {
    fn trace(&self, marker: &mut Marker) {
        self.0.iter().flatten().for_each(|&(stream, write)| {
            [stream.into(), write].into_iter().for_each(|value: Value| marker.mark(value))
        });
    }
}

/// What the stream says, which a program may have changed.
pub(crate) fn is_terminal(vm: &mut Vm, descriptor: i32) -> JsResult<bool> {
    let stream = make(vm, descriptor)?;
    vm.flag(stream, "isTTY")
}

/// Whether writing to the descriptor is all that the stream's `write` would do. Test tools replace it.
pub(crate) fn is_output_untouched(vm: &mut Vm, descriptor: i32) -> bool {
    let Some((stream, write)) = vm.state::<Outputs>().0[descriptor as usize - 1] else { return true };
    let name = vm.name("write");
    vm.peek(stream, name) == Some(write)
}

fn write(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let descriptor = vm.member(this, "fd")?;
    let descriptor = fs::descriptor_argument(vm, descriptor)?;
    let encoding = if args.get(1).is_string() { args.get(1) } else { Value::UNDEFINED };
    let outcome = fs::write_all(descriptor, &encoding::bytes_of(vm, args.get(0), encoding, "chunk")?);
    let is_closed = outcome == Err(rustix::io::Errno::PIPE);
    let error = outcome.err().map_or(Value::NULL, |error| {
        let pending = vm.system_error(error, "write", &[]);
        vm.catch(pending)
    });
    if let Some(&callback) = args.from(1).iter().find(|value| value.is_callable()) {
        event_loop::add_tick(vm, &[callback, error]);
    }
    if error.is_null() {
        return Ok(Value::TRUE);
    }
    let event = vm.string("error");
    if is_closed && !vm.send(this, "listenerCount", &[event])?.is_truthy() {
        end_quietly(vm)
    }
    let emit = vm.member(this, "emit")?;
    let emit = vm.send(emit, "bind", &[this])?;
    event_loop::add_tick(vm, &[emit, event, error]);
    Ok(Value::FALSE)
}

/// The reader has all that it wants, as with `| head`.
pub(crate) fn end_quietly(vm: &mut Vm) -> ! {
    vm.state::<Program>().exit_code.get_or_insert(0);
    host::exit(vm)
}

/// It stands in for `Writable.prototype`. When `stream` loads, it links the two.
pub(crate) fn make_output_prototype(vm: &mut Vm) -> JsResult {
    let parent = match builtin::loaded(vm, "stream/writable") {
        Some(class) => vm.member(class, "prototype")?,
        None => builtin::load(vm, "process/emitter")?,
    };
    let parent = vm.to_object(parent)?;
    let prototype = vm.new_prototype(Kind::Object, parent);
    const METHODS: &str = "_writableState _write cork destroy destroySoon end pipe setDefaultEncoding uncork";
    vm.on(prototype).export("write", 3, write).borrow("process/stdio", METHODS, Attributes::METHOD);
    // Nothing is ever waiting to be written, and the descriptor is never closed.
    vm.on(prototype).data("writable", true).numbers(&[("writableLength", 0), ("writableHighWaterMark", 65536)]);
    for name in ["closed", "destroyed", "readable", "writableEnded", "writableFinished", "writableNeedDrain"] {
        vm.on(prototype).property(name, false, Attributes::METHOD);
    }
    Ok(prototype.into())
}

/// The prototype of `tty.WriteStream`.
pub(crate) fn make_terminal_prototype(vm: &mut Vm) -> JsResult {
    const METHODS: &str = "clearLine clearScreenDown cursorTo getColorDepth getWindowSize hasColors moveCursor";
    let parent = builtin::load(vm, "process/output").and_then(|parent| vm.to_object(parent))?;
    let prototype = vm.new_prototype(Kind::Object, parent);
    vm.on(prototype).borrow("process/stdio", METHODS, Attributes::METHOD);
    Ok(prototype.into())
}

pub(super) fn make(vm: &mut Vm, descriptor: i32) -> JsResult {
    if let Some((stream, _)) = vm.state::<Outputs>().0[descriptor as usize - 1] {
        return Ok(stream.into());
    }
    let prototype = builtin::load(vm, "process/output")?;
    let stream = vm.new_object_of(Kind::Object, prototype.as_object());
    vm.on(stream).data("fd", descriptor).data("_isStdio", true);
    if let Ok(size) = rustix::termios::tcgetwinsize(fs::borrow(descriptor)) {
        let (columns, rows) = (i32::from(size.ws_col), i32::from(size.ws_row));
        vm.on(stream).data("isTTY", true).data("columns", columns).data("rows", rows);
        let prototype = builtin::load(vm, "process/terminal")?.as_object();
        vm.set_prototype_of(stream, prototype)?;
    }
    let original = vm.member(prototype, "write")?;
    vm.state::<Outputs>().0[descriptor as usize - 1] = Some((stream, original));
    Ok(stream.into())
}

pub(super) fn make_input(vm: &mut Vm, _: Value, _: Args) -> JsResult {
    vm.call_builtin("process/stdio", "makeInput", &[])
}
