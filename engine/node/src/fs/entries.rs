//! Directories and their entries: listing, making, linking, removing, and changing what a file's inode says.

use std::collections::VecDeque;
use std::io;
use std::os::unix::fs::{self as unix, DirBuilderExt};
use std::path::{Path, PathBuf};

use rustix::fs::{self as system, AtFlags, FileType, Timespec, Timestamps};
use rustix::io::Errno;

use super::arguments::*;
use super::contents::on_descriptor;
use super::{Operation, stats};
use crate::encoding::{self, Encoding};
use crate::support::*;

fn on_path<E: Into<io::Error>>(
    vm: &mut Vm,
    args: Args,
    call: &str,
    action: impl FnOnce(&Path) -> Result<(), E>,
) -> JsResult {
    let path = path_argument(vm, args.get(0), "path")?;
    action(&path).or_throw(vm, call, &[&path]).and(DONE)
}

fn on_paths(
    vm: &mut Vm,
    args: Args,
    call: &str,
    names: [&str; 2],
    action: fn(&Path, &Path) -> io::Result<()>,
) -> JsResult {
    let (from, to) = (path_argument(vm, args.get(0), names[0])?, path_argument(vm, args.get(1), names[1])?);
    action(&from, &to).or_throw(vm, call, &[&from, &to]).and(DONE)
}

fn to_path(vm: &mut Vm, args: Args, call: &str, find: fn(&Path) -> io::Result<PathBuf>) -> JsResult {
    let (path, encoding) =
        (path_argument(vm, args.get(0), "path")?, encoding_option(vm, args.get(1), Some(Encoding::Utf8))?);
    let mut named = path.clone();
    named.as_mut_os_string().push(if call == "mkdtemp" { "XXXXXX" } else { "" });
    let found = find(&path).or_throw(vm, call, &[&named])?;
    encoding::string_or_buffer(vm, found.as_os_str().as_encoded_bytes(), encoding)
}

/// Unlike the system's function, Node's names the first part of the path that is missing.
fn real_path(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (mut path, encoding) =
        (path_argument(vm, args.get(0), "path")?, encoding_option(vm, args.get(1), Some(Encoding::Utf8))?);
    let mut found = path.canonicalize();
    if let (Err(_), Some(text)) = (&found, path.to_str()) {
        path = crate::path::resolve(vm, &[text])?.into();
        found = path.canonicalize();
    }
    let missing = path.ancestors().take_while(|part| found.is_err() && !part.exists()).last().unwrap_or(&path);
    let call = if found.is_err() && missing.is_symlink() { "stat" } else { "lstat" };
    let found = found.or_throw(vm, call, &[missing])?;
    encoding::string_or_buffer(vm, found.as_os_str().as_encoded_bytes(), encoding)
}

/// Sorted by name, as libuv gives them.
fn list(directory: &Path) -> Result<Vec<(PathBuf, FileType)>, Errno> {
    use std::os::unix::ffi::OsStrExt;
    let flags = system::OFlags::DIRECTORY | system::OFlags::CLOEXEC;
    let mut entries = Vec::new();
    for entry in system::Dir::new(system::open(directory, flags, system::Mode::empty())?)? {
        let entry = entry?;
        let name = Path::new(std::ffi::OsStr::from_bytes(entry.file_name().to_bytes()));
        let kind = match entry.file_type() {
            FileType::Unknown => FileType::from_raw_mode(system::lstat(directory.join(name))?.st_mode),
            kind => kind,
        };
        if !matches!(entry.file_name().to_bytes(), b"." | b"..") {
            entries.push((name.to_owned(), kind));
        }
    }
    entries.sort_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
    Ok(entries)
}

fn read_directory(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (root, options) = (path_argument(vm, args.get(0), "path")?, args.get(1));
    let encoding = encoding_option(vm, options, Some(Encoding::Utf8))?;
    let (has_types, is_recursive) = (vm.flag(options, "withFileTypes")?, vm.flag(options, "recursive")?);
    let (found, mut waiting) = (vm.new_array(&[]), VecDeque::from([(root, PathBuf::new())]));
    while let Some((directory, inner)) = waiting.pop_front() {
        let parent = vm.string(&directory.to_string_lossy());
        for (name, kind) in list(&directory).or_throw(vm, "scandir", &[&directory])? {
            // As in Node, links are followed unless the types are asked for.
            let is_followed = || kind == FileType::Symlink && !has_types && directory.join(&name).is_dir();
            if is_recursive && (kind == FileType::Directory || is_followed()) {
                waiting.push_back((directory.join(&name), inner.join(&name)));
            }
            let name = if has_types || !is_recursive { name } else { inner.join(name) };
            let name = encoding::string_or_buffer(vm, name.as_os_str().as_encoded_bytes(), encoding)?;
            let entry = if has_types { stats::new_entry(vm, name, parent, kind.as_raw_mode()) } else { name };
            vm.push_element(found, entry);
        }
    }
    Ok(found.into())
}

fn make_directory(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (path, options) = (path_argument(vm, args.get(0), "path")?, args.get(1));
    let mode = if options.is_object() { vm.member(options, "mode")? } else { options };
    let (mode, is_recursive) = (mode_argument(vm, mode, "mode", 0o777)?, boolean_option(vm, options, "recursive")?);
    let is_missing = |path: &&Path| is_recursive && !path.as_os_str().is_empty() && !path.exists();
    let first = path.ancestors().take_while(is_missing).last().map(Path::to_string_lossy);
    let made = match path.as_os_str().is_empty() {
        true => Err(Errno::NOENT.into()),
        false => std::fs::DirBuilder::new().recursive(is_recursive).mode(mode.bits()).create(&path),
    };
    made.or_throw(vm, "mkdir", &[&path])?;
    Ok(first.map_or(Value::UNDEFINED, |first| vm.string(&first)))
}

fn make_temporary(prefix: &Path) -> io::Result<PathBuf> {
    let mut template = [prefix.as_os_str().as_encoded_bytes(), b"XXXXXX\0"].concat();
    // SAFETY: the template ends with a zero, and is changed in place.
    if unsafe { libc::mkdtemp(template.as_mut_ptr().cast()) }.is_null() {
        return Err(io::Error::last_os_error());
    }
    template.pop();
    Ok(<std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(template).into())
}

fn remove(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let path = path_argument(vm, args.get(0), "path")?;
    let (is_forced, is_recursive) =
        (boolean_option(vm, args.get(1), "force")?, boolean_option(vm, args.get(1), "recursive")?);
    let metadata = match std::fs::symlink_metadata(&path) {
        Err(error) if is_forced && matches!(error.raw_os_error(), Some(libc::ENOENT | libc::ENOTDIR)) => return DONE,
        outcome => outcome.or_throw(vm, "lstat", &[&path])?,
    };
    if metadata.is_dir() && !is_recursive {
        let message = format!("Path is a directory: rm returned EISDIR (is a directory) {}", path.display());
        let error = vm.new_error(Intrinsic::ErrorPrototype, &message);
        let name = vm.string("SystemError");
        vm.on(error).property(names::NAME, name, Attributes::METHOD).text("code", "ERR_FS_EISDIR");
        vm.on(error).data("errno", libc::EISDIR).text("syscall", "rm").text("path", &path.to_string_lossy());
        return Err(vm.throw(error));
    }
    let removed = if metadata.is_dir() { std::fs::remove_dir_all(&path) } else { std::fs::remove_file(&path) };
    removed.or_throw(vm, "rm", &[&path]).and(DONE)
}

fn times(vm: &mut Vm, args: Args) -> JsResult<Timestamps> {
    let mut time = |value: Value| {
        let seconds = match value.as_number() {
            // As in Node, a negative number means now.
            Some(seconds) if seconds < 0.0 && seconds.is_finite() => {
                return Ok(Timespec { tv_sec: 0, tv_nsec: system::UTIME_NOW });
            }
            Some(seconds) => seconds,
            None if value.is_string() => vm.to_number(value)?,
            None if value.as_kind(Kind::Date).is_some() => vm.to_number(value)? / 1000.0,
            None => f64::NAN,
        };
        if !seconds.is_finite() {
            return Err(vm.wrong_type("time", "an instance of Date or an Time in seconds", value));
        }
        let microseconds = (seconds * 1e6).round() as i64;
        Ok(Timespec { tv_sec: microseconds.div_euclid(1_000_000), tv_nsec: microseconds.rem_euclid(1_000_000) * 1000 })
    };
    Ok(Timestamps { last_access: time(args.get(1))?, last_modification: time(args.get(2))? })
}

fn owners(vm: &mut Vm, args: Args) -> JsResult<[Option<u32>; 2]> {
    let mut id = |index, name| vm.integer_argument(args.get(index), name, -1..=u32::MAX.into()).map(|id| id as u32);
    Ok([id(1, "uid")?, id(2, "gid")?].map(|id| (id != u32::MAX).then_some(id)))
}

pub(super) const OPERATIONS: &[Operation] = &[
    ("readdir", 2, read_directory),
    ("mkdir", 2, make_directory),
    ("rm", 2, remove),
    ("exists", 1, |vm, _, args| {
        let path = path_argument(vm, args.get(0), "path").map_err(|pending| vm.catch(pending));
        let exists = path.is_ok_and(|path| system::access(path, system::Access::EXISTS).is_ok());
        crate::modules::note_contact(vm);
        Ok(exists.into())
    }),
    ("access", 2, |vm, _, args| {
        let access = system::Access::from_bits_truncate(small_mode_argument(vm, args.get(1))? as _);
        on_path(vm, args, "access", |path| system::access(path, access))
    }),
    ("mkdtemp", 2, |vm, _, args| to_path(vm, args, "mkdtemp", make_temporary)),
    ("readlink", 2, |vm, _, args| to_path(vm, args, "readlink", |path| path.read_link())),
    ("realpath", 2, real_path),
    ("realpath.native", 2, |vm, _, args| to_path(vm, args, "realpath", Path::canonicalize)),
    ("rmdir", 2, |vm, _, args| match vm.member(args.get(1), "recursive")? {
        Value::UNDEFINED => on_path(vm, args, "rmdir", |path| system::rmdir(path)),
        given => Err(vm.wrong_value("options.recursive", "is no longer supported", given)),
    }),
    ("unlink", 1, |vm, _, args| on_path(vm, args, "unlink", |path| system::unlink(path))),
    ("rename", 2, |vm, _, args| on_paths(vm, args, "rename", ["oldPath", "newPath"], |a, b| std::fs::rename(a, b))),
    ("link", 2, |vm, _, args| on_paths(vm, args, "link", ["existingPath", "newPath"], |a, b| std::fs::hard_link(a, b))),
    ("symlink", 3, |vm, _, args| on_paths(vm, args, "symlink", ["target", "path"], |a, b| unix::symlink(a, b))),
    ("chmod", 2, |vm, _, args| {
        let mode = required_mode(vm, args)?;
        on_path(vm, args, "chmod", |path| system::chmod(path, mode))
    }),
    ("fchmod", 2, |vm, _, args| {
        let mode = required_mode(vm, args)?;
        on_descriptor(vm, args, "fchmod", |file| system::fchmod(borrow(file), mode))
    }),
    ("chown", 3, |vm, _, args| {
        let [user, group] = owners(vm, args)?;
        on_path(vm, args, "chown", |path| unix::chown(path, user, group))
    }),
    ("lchown", 3, |vm, _, args| {
        let [user, group] = owners(vm, args)?;
        on_path(vm, args, "lchown", |path| unix::lchown(path, user, group))
    }),
    ("fchown", 3, |vm, _, args| {
        let (file, [user, group]) = (descriptor_argument(vm, args.get(0))?, owners(vm, args)?);
        unix::fchown(borrow(file), user, group).or_throw(vm, "fchown", &[]).and(DONE)
    }),
    ("utimes", 3, |vm, _, args| {
        let times = times(vm, args)?;
        on_path(vm, args, "utime", |path| system::utimensat(system::CWD, path, &times, AtFlags::empty()))
    }),
    ("lutimes", 3, |vm, _, args| {
        let times = times(vm, args)?;
        on_path(vm, args, "lutime", |path| system::utimensat(system::CWD, path, &times, AtFlags::SYMLINK_NOFOLLOW))
    }),
    ("futimes", 3, |vm, _, args| {
        let times = times(vm, args)?;
        on_descriptor(vm, args, "futime", |file| system::futimens(borrow(file), &times))
    }),
];

fn required_mode(vm: &mut Vm, args: Args) -> JsResult<system::Mode> {
    match args.get(1) {
        mode if mode.is_nullish() => Err(vm.wrong_type("mode", "of type number", mode)),
        mode => mode_argument(vm, mode, "mode", 0),
    }
}
