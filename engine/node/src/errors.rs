//! Errors with Node's codes and wording.

use std::io;

use crate::inspect::{self, Options};
use crate::support::*;

macro_rules! system_errors {
    ($($name:ident $text:literal)*) => {
        pub(crate) const SYSTEM_ERRORS: &[(&str, i32, &str)] = &[$((stringify!($name), libc::$name, $text)),*];
    };
}

system_errors! {
    E2BIG "argument list too long" EACCES "permission denied" EAGAIN "resource temporarily unavailable"
    EBADF "bad file descriptor" EBUSY "resource busy or locked" ECANCELED "operation canceled"
    ECONNREFUSED "connection refused" ECONNRESET "connection reset by peer" EEXIST "file already exists"
    EFAULT "bad address in system call argument" EFBIG "file too large" EINTR "interrupted system call"
    EINVAL "invalid argument" EIO "i/o error" EISDIR "illegal operation on a directory"
    ELOOP "too many symbolic links encountered" EMFILE "too many open files" EMLINK "too many links"
    ENAMETOOLONG "name too long" ENFILE "file table overflow" ENODEV "no such device"
    ENOENT "no such file or directory" ENOEXEC "exec format error" ENOMEM "not enough memory"
    ENOBUFS "no buffer space available"
    ENOSPC "no space left on device" ENOSYS "function not implemented" ENOTDIR "not a directory"
    ENOTEMPTY "directory not empty" ENOTSUP "operation not supported on socket"
    ENOTTY "inappropriate ioctl for device" ENXIO "no such device or address"
    EOVERFLOW "value too large for defined data type" EPERM "operation not permitted" EPIPE "broken pipe"
    ERANGE "result too large" EROFS "read-only file system" ESPIPE "invalid seek" ESRCH "no such process"
    EADDRINUSE "address already in use" EADDRNOTAVAIL "address not available"
    EAFNOSUPPORT "address family not supported" EALREADY "connection already in progress"
    ECONNABORTED "software caused connection abort" EDESTADDRREQ "destination address required"
    EHOSTUNREACH "host is unreachable" EILSEQ "illegal byte sequence" EISCONN "socket is already connected"
    EMSGSIZE "message too long" ENETDOWN "network is down" ENETUNREACH "network is unreachable"
    ENODATA "no data available" ENOPROTOOPT "protocol not available" ENOTCONN "socket is not connected"
    ENOTSOCK "socket operation on non-socket" EPROTO "protocol error" EPROTONOSUPPORT "protocol not supported"
    EPROTOTYPE "protocol wrong type for socket"
    ETIMEDOUT "connection timed out" ETXTBSY "text file is busy" EXDEV "cross-device link not permitted"
}

/// The number, name and description of an error.
pub(crate) fn identify(error: &io::Error) -> (i32, &'static str, &'static str) {
    let number = error.raw_os_error().unwrap_or(libc::EINVAL);
    let known = SYSTEM_ERRORS.iter().find(|known| known.1 == number);
    known.map_or((number, "UNKNOWN", "unknown error"), |known| (number, known.0, known.2))
}

/// `Name [CODE]`, with which the stack and the text of a coded error start.
fn title(vm: &mut Vm, error: Value) -> JsResult<String> {
    let (name, code) = (vm.get_value(error, names::NAME)?, vm.get_value(error, names::CODE)?);
    Ok(format!("{} [{}]", vm.describe(name), vm.describe(code)))
}

/// Writes the stack while the error has its title for a name.
fn titled_stack(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (error, getter) = (vm.to_object(args.data())?, vm.intrinsic(Intrinsic::ErrorStackGetter));
    if vm.named_slot(error, names::NAME).is_some() || !vm.is_extensible(error)? {
        return vm.call(getter, error.into(), &[]);
    }
    let title = title(vm, error.into())?;
    let title = vm.string(&title);
    vm.put(error, names::NAME, title, Attributes::METHOD);
    let stack = vm.call(getter, error.into(), &[])?;
    vm.delete(error, names::NAME.into()).and(Ok(stack))
}

fn new_coded(vm: &mut Vm, prototype: Intrinsic, code: &str, message: &str) -> Object {
    let error = vm.new_error(prototype, message);
    let stack = vm.new_callback(titled_stack, error);
    vm.on(error).text("code", code).property(names::STACK, stack, Attributes::METHOD | Attributes::LAZY);
    vm.on(error).method(names::TO_STRING, 0, |vm, this, _| {
        let (title, message) = (title(vm, this)?, vm.get_value(this, names::MESSAGE)?);
        let text = format!("{title}: {}", vm.to_rust_string(message)?);
        vm.checked_string(&text)
    });
    error
}

/// What follows "Received" in the message about a wrong type.
fn received(vm: &mut Vm, value: Value) -> JsResult<String> {
    if value.is_nullish() {
        return Ok(vm.describe(value));
    }
    if value.is_callable() {
        let name = vm.get_value(value, names::NAME)?;
        return Ok(format!("function {}", vm.describe(name)));
    }
    if let Some(object) = value.as_object() {
        return match vm.constructor_name(object) {
            Some(name) => Ok(format!("an instance of {name}")),
            None => inspect::show(vm, value, Options { depth: -1.0, ..Options::DEFAULT }),
        };
    }
    let shown = match value.as_string() {
        Some(text) if text.len() > 28 => format!("'{}...'", vm.text(text).slice(0..25)),
        _ => inspect::show(vm, value, Options::DEFAULT)?,
    };
    Ok(format!("type {} ({shown})", vm.atom_text(Vm::type_name(value))))
}

fn role(name: &str) -> &'static str {
    if name.contains('.') { "property" } else { "argument" }
}

pub(crate) trait Errors {
    fn coded(&mut self, prototype: Intrinsic, code: &str, message: &str) -> Throw;
    /// A `TypeError` with a code.
    fn invalid(&mut self, code: &str, message: &str) -> Throw;
    fn wrong_type(&mut self, name: &str, expected: &str, value: Value) -> Throw;
    fn wrong_value(&mut self, name: &str, reason: &str, value: Value) -> Throw;
    fn out_of_range(&mut self, name: &str, range: &str, value: Value) -> Throw;
    /// For a part of Node that Thermos does not have.
    fn missing(&mut self, what: &str) -> Throw;
    fn dom_exception(&mut self, name: &str, message: &str) -> Throw;
    fn system_error(&mut self, error: impl Into<io::Error>, call: &str, paths: &[&[u8]]) -> Throw;
}

impl Errors for Vm {
    #[cold]
    fn coded(&mut self, prototype: Intrinsic, code: &str, message: &str) -> Throw {
        let error = new_coded(self, prototype, code, message);
        self.throw(error)
    }

    fn invalid(&mut self, code: &str, message: &str) -> Throw {
        self.coded(Intrinsic::TypeErrorPrototype, code, message)
    }

    #[cold]
    fn wrong_type(&mut self, name: &str, expected: &str, value: Value) -> Throw {
        let subject = if name.ends_with(" argument") { name.into() } else { format!("\"{name}\" {}", role(name)) };
        match received(self, value) {
            Ok(shown) => {
                self.invalid("ERR_INVALID_ARG_TYPE", &format!("The {subject} must be {expected}. Received {shown}"))
            }
            Err(pending) => pending,
        }
    }

    #[cold]
    fn wrong_value(&mut self, name: &str, reason: &str, value: Value) -> Throw {
        let shown = match inspect::show(self, value, Options::DEFAULT) {
            Ok(shown) if shown.chars().count() > 128 => shown.chars().take(128).chain("...".chars()).collect(),
            Ok(shown) => shown,
            Err(pending) => return pending,
        };
        self.invalid("ERR_INVALID_ARG_VALUE", &format!("The {} '{name}' {reason}. Received {shown}", role(name)))
    }

    #[cold]
    fn out_of_range(&mut self, name: &str, range: &str, value: Value) -> Throw {
        let has_separators = as_f64(value).is_some_and(|number| number.fract() == 0.0 && number.abs() > 2f64.powi(32));
        match inspect::show(self, value, Options { has_separators, ..Options::DEFAULT }) {
            Ok(shown) => {
                let message = format!("The value of \"{name}\" is out of range. It must be {range}. Received {shown}");
                self.coded(Intrinsic::RangeErrorPrototype, "ERR_OUT_OF_RANGE", &message)
            }
            Err(pending) => pending,
        }
    }

    fn missing(&mut self, what: &str) -> Throw {
        let message = format!("Thermos does not implement {what}");
        self.coded(Intrinsic::ErrorPrototype, "ERR_FEATURE_UNAVAILABLE_ON_PLATFORM", &message)
    }

    #[cold]
    fn dom_exception(&mut self, name: &str, message: &str) -> Throw {
        let arguments = [self.string(message), self.string(name)];
        let class = self.builtin_member("web/events", "DOMException");
        class.and_then(|class| self.construct(class, &arguments)).map_or_else(|pending| pending, |it| self.throw(it))
    }

    fn system_error(&mut self, error: impl Into<io::Error>, call: &str, paths: &[&[u8]]) -> Throw {
        let (number, code, description) = identify(&error.into());
        let paths: Vec<_> = paths.iter().map(|path| String::from_utf8_lossy(path)).collect();
        let quoted: String = paths.iter().zip([" ", " -> "]).map(|(path, lead)| format!("{lead}'{path}'")).collect();
        let error = self.new_error(Intrinsic::ErrorPrototype, &format!("{code}: {description}, {call}{quoted}"));
        self.on(error).data("errno", -number).text("code", code).text("syscall", call);
        for (path, name) in paths.iter().zip(["path", "dest"]) {
            self.on(error).text(name, path);
        }
        self.throw(error)
    }
}

/// `native/errors`. Each function gives the error, with a stack that starts at its caller.
pub(crate) fn make(vm: &mut Vm) -> JsResult {
    fn caught(vm: &mut Vm, args: Args, pending: Throw) -> JsResult {
        let error = vm.catch(pending);
        error.as_kind(Kind::Error).inspect(|&error| vm.capture_stack(error, Some(args.callee())));
        Ok(error)
    }
    fn about(vm: &mut Vm, args: Args, throw: fn(&mut Vm, &str, &str, Value) -> Throw) -> JsResult {
        let (name, reason) = (vm.to_rust_string(args.get(0))?, vm.to_rust_string(args.get(1))?);
        let pending = throw(vm, &name, &reason, args.get(2));
        caught(vm, args, pending)
    }
    build(vm, |errors| {
        errors
            .export("coded", 3, |vm, _, args| {
                let prototype = match args.get(0) {
                    class if vm.is_intrinsic(class, Intrinsic::TypeError) => Intrinsic::TypeErrorPrototype,
                    class if vm.is_intrinsic(class, Intrinsic::RangeError) => Intrinsic::RangeErrorPrototype,
                    _ => Intrinsic::ErrorPrototype,
                };
                let (code, message) = (vm.to_rust_string(args.get(1))?, vm.to_rust_string(args.get(2))?);
                let pending = vm.coded(prototype, &code, &message);
                caught(vm, args, pending)
            })
            .export("wrongType", 3, |vm, _, args| about(vm, args, Vm::wrong_type))
            .export("wrongValue", 3, |vm, _, args| about(vm, args, Vm::wrong_value))
            .export("outOfRange", 3, |vm, _, args| about(vm, args, Vm::out_of_range))
            .export("missing", 1, |vm, _, args| {
                let pending = vm.to_rust_string(args.get(0)).map(|what| vm.missing(&what))?;
                caught(vm, args, pending)
            })
            .export("checkInteger", 4, |vm, _, args| {
                let (name, least, most) =
                    (vm.to_rust_string(args.get(1))?, vm.to_number(args.get(2))?, vm.to_number(args.get(3))?);
                vm.integer_argument(args.get(0), &name, least as i64..=most as i64).and(DONE)
            });
    })
}
