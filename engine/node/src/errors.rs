//! Errors with Node's codes and wording.

use std::io;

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
    ETIMEDOUT "connection timed out" ETXTBSY "text file is busy" EXDEV "cross-device link not permitted"
}

/// The number, name and description of an error.
pub(crate) fn identify(error: &io::Error) -> (i32, &'static str, &'static str) {
    let number = error.raw_os_error().unwrap_or(libc::EINVAL);
    let known = SYSTEM_ERRORS.iter().find(|known| known.1 == number);
    known.map_or((number, "UNKNOWN", "unknown error"), |known| (number, known.0, known.2))
}

pub(crate) trait Errors {
    fn coded(&mut self, prototype: Intrinsic, code: &str, message: &str) -> Throw;
    fn wrong_type(&mut self, name: &str, expected: &str, value: Value) -> Throw;
    fn wrong_value(&mut self, name: &str, reason: &str, value: Value) -> Throw;
    fn system_error(&mut self, error: impl Into<io::Error>, call: &str, paths: &[&[u8]]) -> Throw;
    /// Throws the error that a function of `js/errors.js` makes.
    fn scripted(&mut self, maker: &str, texts: [&str; 2], value: Value) -> Throw;
}

impl Errors for Vm {
    #[cold]
    fn coded(&mut self, prototype: Intrinsic, code: &str, message: &str) -> Throw {
        let error = self.new_error(prototype, message);
        self.on(error).text("code", code);
        self.throw(error)
    }

    fn wrong_type(&mut self, name: &str, expected: &str, value: Value) -> Throw {
        self.scripted("wrongType", [name, expected], value)
    }

    fn wrong_value(&mut self, name: &str, reason: &str, value: Value) -> Throw {
        self.scripted("wrongValue", [name, reason], value)
    }

    #[cold]
    fn scripted(&mut self, maker: &str, texts: [&str; 2], value: Value) -> Throw {
        let arguments = [self.string(texts[0]), self.string(texts[1]), value];
        self.call_builtin("errors", maker, &arguments).map_or_else(|pending| pending, |error| self.throw(error))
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
