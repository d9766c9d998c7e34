//! `node:fs` and `node:fs/promises`.
//!
//! Each operation is written once, as its synchronous form. The other two forms do the work at once too, and give
//! the answer in the I/O phase of the event loop.

mod arguments;
mod contents;
mod entries;
mod stats;

pub(crate) use arguments::{OrThrow, borrow, descriptor_argument, mode_argument, path_argument};
pub(crate) use contents::write_all;

use crate::support::*;
use crate::{builtin, event_loop};

type Operation = (&'static str, u8, NativeFn);

/// Those that take only a descriptor are methods of a `FileHandle` in the promise API.
const WITH_PROMISES: &str = "access appendFile chmod chown copyFile lchown link lstat lutimes mkdir mkdtemp \
    readFile readdir readlink realpath.native rename rm rmdir stat statfs symlink truncate unlink utimes writeFile";

fn operations() -> impl Iterator<Item = &'static Operation> {
    contents::OPERATIONS.iter().chain(entries::OPERATIONS).chain(stats::OPERATIONS)
}

fn operation_of(args: Args) -> NativeFn {
    operations().nth(own_number(args)).expect("the data is its number").2
}

fn attempt(vm: &mut Vm, args: Args, arguments: &[Value]) -> Result<Value, Value> {
    let operation = vm.new_callback(operation_of(args), Value::UNDEFINED);
    vm.call(operation, Value::UNDEFINED, arguments).map_err(|pending| vm.catch(pending))
}

/// Whether an error that is not the system's still tells how the operation went.
fn is_outcome(vm: &mut Vm, error: Value) -> JsResult<bool> {
    let code = vm.member(error, "code")?;
    Ok(matches!(&*vm.describe(code), "ABORT_ERR" | "ERR_FS_FILE_TOO_LARGE")
        || vm.describe(error).ends_with("Invalid string length"))
}

fn with_callback(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let last = args.iter().rposition(|value| !value.is_undefined()).unwrap_or(0);
    let callback = args.get(last);
    if !callback.is_callable() {
        return match own_name(vm, args) == "close" {
            true => operation_of(args)(vm, Value::UNDEFINED, args),
            false => Err(vm.wrong_type("cb", "of type function", if last == 0 { Value::UNDEFINED } else { callback })),
        };
    }
    match attempt(vm, args, &args[..last]) {
        Ok(Value::UNDEFINED) => event_loop::add_completion(vm, &[callback, Value::NULL]),
        Ok(value) => event_loop::add_completion(vm, &[callback, Value::NULL, value]),
        // A wrong argument is thrown at once.
        Err(error) if !vm.flag(error, "errno")? && !is_outcome(vm, error)? => return Err(vm.throw(error)),
        Err(error) => event_loop::add_completion(vm, &[callback, error]),
    }
    DONE
}

fn with_promise(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let promise = vm.new_promise();
    let [resolve, reject] = vm.resolving_functions(promise);
    let call = attempt(vm, args, &args).map_or_else(|error| [reject, error], |value| [resolve, value]);
    event_loop::add_completion(vm, &call);
    Ok(promise.into())
}

fn add_form(vm: &mut Vm, module: Object, name: &str, length: u8, form: NativeFn, number: usize) {
    let name = vm.name(name);
    let function = vm.new_native_with(name, length, form, number).object();
    vm.put(module, name, function, Attributes::DATA);
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    let fs = vm.new_object();
    vm.make_dictionary_for(fs, 116);
    for (number, &(name, length, function)) in operations().enumerate() {
        if name == "realpath.native" {
            for (owner, length, form) in [("realpathSync", length, function), ("realpath", length + 1, with_callback)] {
                let owner = vm.member(fs, owner).and_then(|owner| vm.to_object(owner))?;
                add_form(vm, owner, "native", length, form, number);
            }
            continue;
        }
        add_form(vm, fs, &[name, "Sync"].concat(), length, function, number);
        if !matches!(name, "exists" | "read" | "write") {
            add_form(vm, fs, name, length + 1, with_callback, number);
        }
    }
    // As in Node these are accessors, so that a library which copies the descriptors of `fs` loads no streams.
    for name in ["FileReadStream", "FileWriteStream", "ReadStream", "WriteStream"] {
        let get: NativeFn = |vm, _, args| {
            let name = own_name(vm, args);
            vm.builtin_member("fs/streams", &name)
        };
        let set: NativeFn = |vm, this, args| {
            let (owner, key) = (vm.to_object(this)?, vm.to_key(vm.native_name(args.callee()))?);
            vm.create_data_property(owner, key, args.get(0)).and(DONE)
        };
        vm.on(fs).attribute(name, Value::UNDEFINED, get, Some(set));
    }
    vm.on(fs)
        .borrow("fs/handles", "Dir exists read readv write writev", Attributes::DATA)
        .forward("fs/handles", "mkdtempDisposableSync openAsBlob opendir opendirSync readvSync writevSync")
        .forward("fs/streams", "createReadStream createWriteStream")
        .forward("fs/copy", "cp cpSync")
        .forward("fs/glob", "glob globSync")
        .forward("fs/watch", "watch watchFile unwatchFile")
        .absent("fs.", "Utf8Stream mkstemp mkstempSync")
        .later("Stats", |vm, _, _| stats::class(vm, false))
        .later("Dirent", |vm, _, _| stats::class(vm, true))
        .later("constants", make_constants)
        .later("promises", |vm, _, _| builtin::load(vm, "fs/promises"));
    Ok(fs.into())
}

pub(crate) fn make_promises(vm: &mut Vm) -> JsResult {
    let promises = vm.new_object();
    for (number, &(name, length, _)) in operations().enumerate() {
        if WITH_PROMISES.split(' ').any(|known| known == name) {
            add_form(vm, promises, name.trim_end_matches(".native"), length, with_promise, number);
        }
    }
    vm.on(promises).later("constants", make_constants);
    for name in ["cp", "glob", "mkdtempDisposable", "open", "opendir", "watch"] {
        vm.on(promises).export(name, 1, forward);
    }
    // Only these two also take iterables, streams and handles.
    for name in ["appendFile", "writeFile"] {
        let (plain, name) = (vm.member(promises, name)?, vm.name(name));
        let write: NativeFn = |vm, this, args| match args.get(1).is_string() || View::from_value(args.get(1)).is_some()
        {
            true => vm.call(args.data(), this, &args),
            false => forward(vm, this, args),
        };
        let write = vm.new_native_with(name, 3, write, plain);
        vm.put(promises, name, write, Attributes::DATA);
    }
    Ok(promises.into())
}

fn forward(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (name, handles) = (own_name(vm, args), builtin::load(vm, "fs/handles")?);
    let promises = vm.member(handles, "promises")?;
    vm.send(promises, &name, &args)
}

fn make_constants(vm: &mut Vm, _: Value, _: Args) -> JsResult {
    let constants = vm.new_object_of(Kind::Object, None);
    vm.on(constants)
        .numbers(constants!(
            F_OK R_OK W_OK X_OK O_RDONLY O_WRONLY O_RDWR O_CREAT O_EXCL O_NOCTTY O_TRUNC O_APPEND O_DIRECTORY
            O_NOATIME O_NOFOLLOW O_SYNC O_DSYNC O_DIRECT O_NONBLOCK S_IFMT S_IFREG S_IFDIR S_IFCHR S_IFBLK S_IFIFO
            S_IFLNK S_IFSOCK S_IRWXU S_IRUSR S_IWUSR S_IXUSR S_IRWXG S_IRGRP S_IWGRP S_IXGRP S_IRWXO S_IROTH
            S_IWOTH S_IXOTH
        ))
        .numbers(&[("COPYFILE_EXCL", 1), ("COPYFILE_FICLONE", 2), ("COPYFILE_FICLONE_FORCE", 4)])
        .numbers(&[("UV_FS_COPYFILE_EXCL", 1), ("UV_FS_COPYFILE_FICLONE", 2), ("UV_FS_COPYFILE_FICLONE_FORCE", 4)])
        .numbers(&[("UV_FS_SYMLINK_DIR", 1), ("UV_FS_SYMLINK_JUNCTION", 2), ("UV_FS_O_FILEMAP", 0)]);
    for (kind, number) in "UNKNOWN FILE DIR LINK FIFO SOCKET CHAR BLOCK".split(' ').zip(0..) {
        vm.on(constants).data(&format!("UV_DIRENT_{kind}"), number);
    }
    Ok(constants.into())
}
