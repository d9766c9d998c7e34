//! Opening files, and reading and writing what is in them.

use std::os::fd::{AsRawFd, IntoRawFd, OwnedFd};

use rustix::fs as system;
use rustix::io::{Errno, retry_on_intr};

use super::Operation;
use super::arguments::*;
use crate::encoding::{self, Encoding};
use crate::support::*;

/// Repeats a call until it need not wait. Another process may have made the descriptor non-blocking.
fn patiently<T>(fd: i32, events: i16, mut call: impl FnMut() -> Result<T, Errno>) -> Result<T, Errno> {
    loop {
        match retry_on_intr(&mut call) {
            // SAFETY: the pointer is to one `pollfd`.
            Err(Errno::AGAIN) => _ = unsafe { libc::poll(&mut libc::pollfd { fd, events, revents: 0 }, 1, -1) },
            outcome => return outcome,
        }
    }
}

pub(crate) fn write_all(descriptor: i32, mut bytes: &[u8]) -> Result<(), Errno> {
    while !bytes.is_empty() {
        bytes = &bytes[patiently(descriptor, libc::POLLOUT, || rustix::io::write(borrow(descriptor), bytes))?..];
    }
    Ok(())
}

fn open(vm: &mut Vm, path: Value, flags: Value, mode: Value, default: &str) -> JsResult<OwnedFd> {
    let path = path_argument(vm, path, "path")?;
    let (flags, mode) =
        (flags_argument(vm, flags, default)? | system::OFlags::CLOEXEC, mode_argument(vm, mode, "mode", 0o666)?);
    retry_on_intr(|| system::open(&path, flags, mode)).or_throw(vm, "open", &[&path])
}

/// A descriptor for a path, a descriptor or a `FileHandle`, and its owner if it was opened here.
fn open_whole(vm: &mut Vm, file: Value, options: Value, default: &str) -> JsResult<(i32, Option<OwnedFd>)> {
    let signal = vm.member(options, "signal")?;
    if vm.flag(signal, "aborted")? {
        let error = vm.call_builtin("errors", "aborted", &[signal])?;
        return Err(vm.throw(error));
    }
    if let Some(descriptor) = file.as_int().or(vm.member(file, "fd")?.as_int()) {
        return Ok((descriptor, None));
    }
    let (flags, mode) = (vm.member(options, "flag")?, vm.member(options, "mode")?);
    open(vm, file, flags, mode, default).map(|file| (file.as_raw_fd(), Some(file)))
}

fn read_file(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let encoding = encoding_option(vm, args.get(1), None)?;
    let (descriptor, _owner) = open_whole(vm, args.get(0), args.get(1), "r")?;
    let size = system::fstat(borrow(descriptor)).or_throw(vm, "fstat", &[])?.st_size as usize;
    let (limit, mut bytes) = (thermos_vm::Buffer::LIMIT as usize, Vec::new());
    if encoding == Some(Encoding::Utf8) && (2..=thermos_vm::JsString::MAX_LENGTH).contains(&size) {
        // Most texts are ASCII, and then what was read is the string.
        let read = |bytes: &mut [u8]| {
            patiently(descriptor, libc::POLLIN, || rustix::io::read(borrow(descriptor), &mut *bytes))
        };
        let (string, count) = vm.string_filled_by(size, read);
        let read = &vm.text(string).bytes()[..count.or_throw(vm, "read", &[])?];
        if read.len() == size {
            return if read.is_ascii() { Ok(string.into()) } else { Encoding::Utf8.decode(vm, read) };
        }
        bytes.extend_from_slice(read);
    }
    // The spare byte lets one read show that it reached the end.
    bytes.reserve_exact(if size <= limit { size + 1 - bytes.len() } else { 0 });
    loop {
        if size.max(bytes.len()) > limit {
            let message = format!("File size ({}) is greater than 2 GiB", size.max(bytes.len()));
            return Err(vm.coded(Intrinsic::RangeErrorPrototype, "ERR_FS_FILE_TOO_LARGE", &message));
        }
        bytes.reserve(if size == 0 || bytes.len() > size { 8192 } else { 0 });
        let read = || rustix::io::read(borrow(descriptor), rustix::buffer::spare_capacity(&mut bytes));
        if patiently(descriptor, libc::POLLIN, read).or_throw(vm, "read", &[])? == 0 || bytes.len() == size {
            return encoding::string_or_buffer(vm, &bytes, encoding);
        }
    }
}

fn write_file(vm: &mut Vm, args: Args, default: &str) -> JsResult {
    // Wrong arguments are refused before the file is emptied.
    encoding_option(vm, args.get(2), None)?;
    let (encoding, flushes) = (encoding_name(vm, args.get(2))?, vm.flag(args.get(2), "flush")?);
    let bytes = encoding::bytes_of(vm, args.get(1), encoding, "data")?;
    // Reading the options may run user code, which could change a view.
    let bytes = if args.get(1).is_string() { bytes } else { bytes.into_owned().into() };
    let (descriptor, _owner) = open_whole(vm, args.get(0), args.get(2), default)?;
    write_all(descriptor, &bytes).or_throw(vm, "write", &[])?;
    if flushes {
        system::fsync(borrow(descriptor)).or_throw(vm, "fsync", &[])?;
    }
    DONE
}

const MAX_SAFE: i64 = thermos_vm::MAX_SAFE_INTEGER as i64;

fn length_argument(vm: &mut Vm, value: Value) -> JsResult<u64> {
    Ok(if value.is_undefined() { 0 } else { vm.integer_argument(value, "len", -MAX_SAFE..=MAX_SAFE)?.max(0) as u64 })
}

/// `None` for the file's own position.
fn place_of(position: Value) -> Option<u64> {
    as_f64(position).filter(|&number| number >= 0.0).map(|number| number as u64)
}

/// The range of the view, and the position in the file, of a read or a write.
fn transfer_arguments(vm: &mut Vm, view: View, args: Args) -> JsResult<(std::ops::Range<usize>, Value)> {
    let [offset, length, position] = match args.get(2) {
        options if options.is_object() => {
            [vm.member(options, "offset")?, vm.member(options, "length")?, vm.member(options, "position")?]
        }
        offset => [offset, args.get(3), args.get(4)],
    };
    let (size, start) = (
        view.bytes().len(),
        if offset.is_nullish() { 0 } else { vm.integer_argument(offset, "offset", 0..=MAX_SAFE)? as usize },
    );
    let room = size.checked_sub(start).ok_or_else(|| vm.out_of_range("offset", &format!("<= {size}"), offset))?;
    match length.as_number().unwrap_or(room as f64) {
        ..0.0 => Err(vm.out_of_range("length", ">= 0", length)),
        count if count as usize > room => Err(vm.out_of_range("length", &format!("<= {room}"), length)),
        count => Ok((start..start + count as usize, position)),
    }
}

fn read(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (file, view) = (borrow(descriptor_argument(vm, args.get(0))?), vm.bytes_argument(args.get(1), "buffer")?);
    if args.len() == 3 && !args[2].is_nullish() {
        vm.object_argument(args[2], "options")?;
    }
    if view.bytes().is_empty() && args.get(3).is_truthy() {
        return Err(vm.wrong_value("buffer", "is empty and cannot be written", args.get(1)));
    }
    let (range, position) = transfer_arguments(vm, view, args)?;
    if position.is_number() {
        vm.integer_argument(position, "position", -1..=MAX_SAFE)?;
    } else if !position.is_nullish() && position.as_bigint().is_none() {
        return Err(vm.wrong_type("position", "of type bigint or integer", position));
    }
    let bytes = &mut view.bytes_mut(vm)[range];
    let count = retry_on_intr(|| match place_of(position) {
        Some(position) => rustix::io::pread(file, &mut *bytes, position),
        None => rustix::io::read(file, &mut *bytes),
    });
    Ok(count.or_throw(vm, "read", &[])?.into())
}

fn write(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let descriptor = descriptor_argument(vm, args.get(0))?;
    let (position, bytes) = match View::from_value(args.get(1)) {
        Some(view) => {
            transfer_arguments(vm, view, args).map(|(range, position)| (position, view.bytes()[range].into()))?
        }
        None => (args.get(2), encoding::bytes_of(vm, args.get(1), args.get(3), "buffer")?),
    };
    let count = retry_on_intr(|| match place_of(position).filter(|_| position.is_number()) {
        Some(position) => rustix::io::pwrite(borrow(descriptor), &bytes, position),
        None => rustix::io::write(borrow(descriptor), &bytes),
    });
    Ok(count.or_throw(vm, "write", &[])?.into())
}

pub(super) fn on_descriptor(
    vm: &mut Vm,
    args: Args,
    call: &str,
    action: impl FnOnce(i32) -> Result<(), Errno>,
) -> JsResult {
    action(descriptor_argument(vm, args.get(0))?).or_throw(vm, call, &[]).and(DONE)
}

fn close(descriptor: i32) -> Result<(), Errno> {
    // SAFETY: the host holds no descriptor of its own while the program runs.
    match unsafe { libc::close(descriptor) } {
        0 => Ok(()),
        _ => Err(Errno::from_io_error(&std::io::Error::last_os_error()).unwrap_or(Errno::IO)),
    }
}

fn copy_file(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    use std::os::unix::fs::MetadataExt;
    let (from, to) = (path_argument(vm, args.get(0), "src")?, path_argument(vm, args.get(1), "dest")?);
    let is_exclusive = small_mode_argument(vm, args.get(2))? & 1 != 0;
    let copy = || -> std::io::Result<()> {
        let mut source = std::fs::File::open(&from)?;
        let original = source.metadata()?;
        if original.is_dir() {
            return Err(Errno::ISDIR.into());
        }
        let mut copy =
            std::fs::File::options().write(true).create(true).truncate(false).create_new(is_exclusive).open(&to)?;
        let existing = copy.metadata()?;
        if (existing.dev(), existing.ino()) != (original.dev(), original.ino()) {
            if existing.is_file() {
                copy.set_len(0).and_then(|()| copy.set_permissions(original.permissions()))?;
            }
            std::io::copy(&mut source, &mut copy)?;
        }
        Ok(())
    };
    copy().or_throw(vm, "copyfile", &[&from, &to]).and(DONE)
}

pub(super) const OPERATIONS: &[Operation] = &[
    ("readFile", 2, read_file),
    ("writeFile", 3, |vm, _, args| write_file(vm, args, "w")),
    ("appendFile", 3, |vm, _, args| write_file(vm, args, "a")),
    ("open", 3, |vm, _, args| Ok(open(vm, args.get(0), args.get(1), args.get(2), "r")?.into_raw_fd().into())),
    ("close", 1, |vm, _, args| on_descriptor(vm, args, "close", close)),
    ("read", 5, read),
    ("write", 5, write),
    ("copyFile", 3, copy_file),
    ("fsync", 1, |vm, _, args| on_descriptor(vm, args, "fsync", |file| system::fsync(borrow(file)))),
    ("fdatasync", 1, |vm, _, args| on_descriptor(vm, args, "fdatasync", |file| system::fdatasync(borrow(file)))),
    ("ftruncate", 1, |vm, _, args| {
        let length = length_argument(vm, args.get(1))?;
        on_descriptor(vm, args, "ftruncate", |file| system::ftruncate(borrow(file), length))
    }),
    ("truncate", 2, |vm, _, args| {
        let length = length_argument(vm, args.get(1))?;
        let file = open(vm, args.get(0), Value::UNDEFINED, Value::UNDEFINED, "r+")?;
        system::ftruncate(file, length).or_throw(vm, "ftruncate", &[]).and(DONE)
    }),
];
