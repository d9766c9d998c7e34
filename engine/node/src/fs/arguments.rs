//! The arguments that the functions of `fs` share: paths, descriptors, flags, modes and encodings.

use std::ffi::OsString;
use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};

use crate::encoding::{Encoding, utf8_of};
use crate::support::*;

pub(crate) fn borrow<'a>(descriptor: i32) -> BorrowedFd<'a> {
    // SAFETY: the number is not -1, and goes only to system calls, which refuse one that is not open.
    unsafe { BorrowedFd::borrow_raw(if descriptor < 0 { i32::MAX } else { descriptor }) }
}

pub(crate) fn descriptor_argument(vm: &mut Vm, value: Value) -> JsResult<i32> {
    Ok(vm.integer_argument(value, "fd", 0..=i32::MAX.into())? as i32)
}

pub(crate) fn path_argument(vm: &mut Vm, value: Value, name: &str) -> JsResult<PathBuf> {
    let bytes = match (value.as_string(), View::typed_array(value)) {
        (Some(text), _) => utf8_of(vm.text(text)).into_owned(),
        (_, Some(view)) => view.bytes().to_vec(),
        _ => match vm.member(value, "href")?.as_string() {
            Some(href) => {
                let href = vm.rust_string(href);
                crate::url::file_bytes(vm, &href)?
            }
            None => return Err(vm.wrong_type(name, "of type string or an instance of Buffer or URL", value)),
        },
    };
    if bytes.contains(&0) {
        return Err(vm.wrong_value(name, "must be a string, Uint8Array, or URL without null bytes", value));
    }
    Ok(OsString::from_vec(bytes).into())
}

pub(crate) fn mode_argument(vm: &mut Vm, value: Value, name: &str, default: u32) -> JsResult<Mode> {
    let mode = match value.as_string() {
        Some(text) => u32::from_str_radix(&vm.rust_string(text), 8)
            .map_err(|_| vm.wrong_value(name, "must be a 32-bit unsigned integer or an octal string", value))?,
        None if value.is_nullish() => default,
        None => vm.integer_argument(value, name, 0..=u32::MAX.into())? as u32,
    };
    Ok(Mode::from_bits_truncate(mode))
}

/// The three flags of `access` or of `copyFile`.
pub(super) fn small_mode_argument(vm: &mut Vm, value: Value) -> JsResult<u32> {
    match value.as_number() {
        Some(mode @ 0.0..8.0) => Ok(mode as u32),
        Some(_) => {
            Err(vm.coded(Intrinsic::RangeErrorPrototype, "ERR_OUT_OF_RANGE", "mode is out of range: >= 0 && <= 7"))
        }
        None if value.is_nullish() => Ok(0),
        None => Err(vm.invalid("ERR_INVALID_ARG_TYPE", "mode must be int32 or null/undefined")),
    }
}

pub(super) fn boolean_option(vm: &mut Vm, options: Value, name: &str) -> JsResult<bool> {
    match vm.member(options, name)? {
        Value::UNDEFINED => Ok(false),
        value => value.as_bool().ok_or_else(|| vm.wrong_type(&format!("options.{name}"), "of type boolean", value)),
    }
}

pub(super) fn flags_argument(vm: &mut Vm, value: Value, default: &str) -> JsResult<OFlags> {
    if let Some(bits) = value.as_int() {
        return Ok(OFlags::from_bits_retain(bits as u32));
    }
    let text = if value.is_nullish() { default.into() } else { vm.to_rust_string(value)? };
    let mut flags = match text.trim_end_matches('+') {
        "r" | "rs" | "sr" => OFlags::RDONLY,
        "w" | "wx" | "xw" => OFlags::WRONLY | OFlags::CREATE | OFlags::TRUNC,
        "a" | "ax" | "xa" | "as" | "sa" => OFlags::WRONLY | OFlags::CREATE | OFlags::APPEND,
        _ => return Err(vm.wrong_value("flags", "is invalid", value)),
    };
    flags.set(OFlags::EXCL, text.contains('x'));
    flags.set(OFlags::SYNC, text.contains('s'));
    Ok(if text.ends_with('+') { (flags - OFlags::WRONLY) | OFlags::RDWR } else { flags })
}

/// Options may be given as just the name of an encoding.
pub(super) fn encoding_name(vm: &mut Vm, options: Value) -> JsResult {
    match options {
        _ if options.is_string() || options.is_nullish() => Ok(options),
        _ if options.is_object() => vm.member(options, "encoding"),
        _ => Err(vm.wrong_type("options", "one of type string or object", options)),
    }
}

/// `None` asks for a `Buffer`.
pub(super) fn encoding_option(vm: &mut Vm, options: Value, default: Option<Encoding>) -> JsResult<Option<Encoding>> {
    let name = encoding_name(vm, options)?;
    if !name.is_truthy() {
        return Ok(default);
    }
    match Encoding::named(vm, name) {
        None if vm.describe(name) != "buffer" => Err(vm.wrong_value("encoding", "is invalid encoding", name)),
        known => Ok(known),
    }
}

pub(crate) trait OrThrow<T> {
    fn or_throw(self, vm: &mut Vm, call: &str, paths: &[&Path]) -> JsResult<T>;
}

impl<T, E: Into<io::Error>> OrThrow<T> for Result<T, E> {
    fn or_throw(self, vm: &mut Vm, call: &str, paths: &[&Path]) -> JsResult<T> {
        crate::modules::note_contact(vm);
        self.map_err(|error| {
            let paths: Vec<_> = paths.iter().map(|path| path.as_os_str().as_encoded_bytes()).collect();
            vm.system_error(error, call, &paths)
        })
    }
}
