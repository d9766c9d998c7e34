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
    readFile readdir readlink realpath rename rm rmdir stat statfs symlink truncate unlink utimes writeFile";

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

fn with_callback(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let last = args.iter().rposition(|value| !value.is_undefined()).unwrap_or(0);
    let callback = args.get(last);
    if !callback.is_callable() {
        return match own_name(vm, args) == "close" {
            true => operation_of(args)(vm, Value::UNDEFINED, args),
            false => Err(vm.wrong_type("cb", "of type function", callback)),
        };
    }
    match attempt(vm, args, &args[..last]) {
        Ok(Value::UNDEFINED) => event_loop::add_completion(vm, &[callback, Value::NULL]),
        Ok(value) => event_loop::add_completion(vm, &[callback, Value::NULL, value]),
        // A wrong argument is thrown at once.
        Err(error) if vm.member(error, "errno")?.is_undefined() => return Err(vm.throw(error)),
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

fn add_form(vm: &mut Vm, module: Object, name: &str, length: u8, form: NativeFn, number: usize) -> Object {
    let name = vm.name(name);
    let function = vm.new_native_with(name, length, form, number).object();
    vm.put(module, name, function, Attributes::DATA);
    function
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    let fs = vm.new_object();
    vm.make_dictionary_for(fs, 110);
    for (number, &(name, length, function)) in operations().enumerate() {
        let sync = add_form(vm, fs, &[name, "Sync"].concat(), length, function, number);
        if matches!(name, "exists" | "read" | "write") {
            continue;
        }
        let deferred = add_form(vm, fs, name, length + 1, with_callback, number);
        if name == "realpath" {
            add_form(vm, sync, "native", length, function, number);
            add_form(vm, deferred, "native", length + 1, with_callback, number);
        }
    }
    vm.on(fs)
        .borrow(
            "fs/handles",
            "exists read readv readvSync write writev writevSync mkdtempDisposableSync openAsBlob opendir opendirSync Dir",
            Attributes::DATA,
        )
        .borrow("fs/streams", "createReadStream createWriteStream FileReadStream FileWriteStream ReadStream WriteStream", Attributes::DATA)
        .borrow("fs/copy", "cp cpSync", Attributes::DATA)
        .borrow("fs/glob", "glob globSync", Attributes::DATA)
        .borrow("fs/watch", "watch watchFile unwatchFile", Attributes::DATA)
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
            add_form(vm, promises, name, length, with_promise, number);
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
