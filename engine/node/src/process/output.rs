//! `process.stdout` and `process.stderr`. A write is done when `write` returns, so an exit loses nothing.

use rustix::io::Errno;

use crate::support::*;
use crate::{builtin, encoding, event_loop, fs, host};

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

/// Writes that went to a pipe with no reader.
#[derive(Default)]
struct Losses {
    /// For standard output and error.
    is_closed: [bool; 2],
    /// Since the program last did anything else that the world could see.
    count: u32,
    is_report_due: bool,
}

impl External for Losses {}

pub(crate) fn note_progress(vm: &mut Vm) {
    vm.state::<Losses>().count = 0;
}

/// As in Node, a program goes on when its reader has left, since it may have files to write. But one that does
/// nothing else for this many writes is taken to be endless.
const MAX_LOSSES: u32 = 5_000_000;

pub(crate) fn print(vm: &mut Vm, descriptor: i32, bytes: &[u8]) -> Result<(), Errno> {
    let slot = (descriptor as usize).wrapping_sub(1);
    let outcome = match vm.state::<Losses>().is_closed.get(slot) {
        Some(true) => Err(Errno::PIPE),
        _ => fs::write_all(descriptor, bytes),
    };
    if outcome == Err(Errno::PIPE) {
        let losses = vm.state::<Losses>();
        losses.is_closed.get_mut(slot).into_iter().for_each(|is_closed| *is_closed = true);
        losses.count += 1;
        if losses.count == MAX_LOSSES {
            host::exit(vm);
        }
    }
    outcome
}

/// Emits a stream's error. If that is a closed pipe and nothing listens, the reader has all that it wants.
fn report(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (stream, error, event) = (args.data(), args.get(0), vm.string("error"));
    vm.state::<Losses>().is_report_due = false;
    if args.get(1).is_truthy() && !vm.send(stream, "listenerCount", &[event])?.is_truthy() {
        host::exit(vm)
    }
    vm.send(stream, "emit", &[event, error])
}

fn write(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let descriptor = vm.member(this, "fd")?;
    let descriptor = fs::descriptor_argument(vm, descriptor)?;
    let encoding = if args.get(1).is_string() { args.get(1) } else { Value::UNDEFINED };
    let bytes = encoding::bytes_of(vm, args.get(0), encoding, "chunk")?;
    let (failure, callback) =
        (print(vm, descriptor, &bytes).err(), args.from(1).iter().find(|value| value.is_callable()));
    let is_news = failure.is_some() && !std::mem::replace(&mut vm.state::<Losses>().is_report_due, true);
    let error = failure.filter(|_| is_news || callback.is_some()).map_or(Value::NULL, |error| {
        let pending = vm.system_error(error, "write", &[]);
        vm.catch(pending)
    });
    callback.inspect(|&&callback| event_loop::add_tick(vm, &[callback, error]));
    if is_news {
        let report = vm.new_callback(report, this);
        event_loop::add_tick(vm, &[report, error, (failure == Some(Errno::PIPE)).into()]);
    }
    Ok(failure.is_none().into())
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
