//! `stat` and its kin, and the classes `Stats` and `Dirent`.

use rustix::fs::{self as system, AtFlags, Statx, StatxFlags};
use rustix::io::Errno;
use thermos_vm::SymbolKind;

use super::Operation;
use super::arguments::*;
use crate::support::*;

const NUMBERS: [&str; 10] = ["dev", "mode", "nlink", "uid", "gid", "rdev", "blksize", "ino", "size", "blocks"];
const TIMES: [&str; 4] = ["atime", "mtime", "ctime", "birthtime"];
const TESTS: [(&str, u32); 7] = [
    ("isFile", libc::S_IFREG),
    ("isDirectory", libc::S_IFDIR),
    ("isSymbolicLink", libc::S_IFLNK),
    ("isBlockDevice", libc::S_IFBLK),
    ("isCharacterDevice", libc::S_IFCHR),
    ("isFIFO", libc::S_IFIFO),
    ("isSocket", libc::S_IFSOCK),
];

#[derive(Clone, Copy)]
struct Classes {
    stats: Object,
    entry: Object,
    /// Of `Stats`, in order.
    names: [Atom; 14],
    /// The private name under which a `Dirent` keeps its mode.
    mode: Atom,
}

#[derive(Default)]
struct Made(Option<Classes>);

impl External for Made {
    fn trace(&self, marker: &mut Marker) {
        self.0.iter().flat_map(|classes| [classes.stats, classes.entry]).for_each(|prototype| marker.mark(prototype));
    }
}

fn has_type(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (classes, object) = (classes(vm), vm.to_object(this)?);
    let mode = vm.peek(object, classes.mode).map_or_else(|| vm.get(object, classes.names[1]), Ok)?;
    let mode = as_number(vm, mode)? as u32;
    Ok((Value::from(mode & libc::S_IFMT) == args.data()).into())
}

fn as_number(vm: &mut Vm, value: Value) -> JsResult<f64> {
    as_f64(value).map_or_else(|| vm.to_number(value), Ok)
}

/// The getter and the setter of `mtime` and the like. Either leaves a plain property.
fn date(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (name, stats) = (own_name(vm, args).split_off("get ".len()), vm.to_object(this)?);
    let date = match args.first() {
        Some(&date) => date,
        None => {
            let (time, class) = (vm.member(stats, &format!("{name}Ms"))?, vm.intrinsic(Intrinsic::Date));
            let time = as_number(vm, time)?.round();
            vm.construct(class, &[time.into()])?.into()
        }
    };
    let key = vm.key(&name);
    vm.create_data_property(stats, key, date).and(Ok(date))
}

fn classes(vm: &mut Vm) -> Classes {
    if let Some(classes) = vm.state::<Made>().0 {
        return classes;
    }
    let [stats, entry] = ["Stats", "Dirent"].map(|name| {
        let parent = vm.intrinsic(Intrinsic::ObjectPrototype);
        let prototype = vm.new_prototype(Kind::Object, parent);
        let construct: NativeFn = |vm, _, args| {
            vm.new_from_constructor(args.new_target(), Kind::Object, Intrinsic::ObjectPrototype).map(Value::from)
        };
        vm.new_class(name, 0, construct, prototype);
        for (name, mode) in TESTS {
            let name = vm.name(name);
            let test = vm.new_native_with(name, 0, has_type, mode);
            vm.put(prototype, name, test, Attributes::METHOD);
        }
        prototype
    });
    TIMES.into_iter().for_each(|name| _ = vm.on(stats).accessor(name, date, Some(date)));
    let names = std::array::from_fn(|index| {
        let name =
            NUMBERS.get(index).map_or_else(|| format!("{}Ms", TIMES[index - NUMBERS.len()]), |&name| name.into());
        let name = vm.name(&name);
        vm.atoms.pin(name)
    });
    let mode = vm.new_symbol(SymbolKind::Private, None).atom();
    let mode = vm.atoms.pin(mode);
    *vm.state::<Made>().0.insert(Classes { stats, entry, names, mode })
}

pub(super) fn class(vm: &mut Vm, is_entry: bool) -> JsResult {
    let classes = classes(vm);
    vm.get(if is_entry { classes.entry } else { classes.stats }, names::CONSTRUCTOR)
}

pub(super) fn new_entry(vm: &mut Vm, name: Value, parent: Value, mode: u32) -> Value {
    let classes = classes(vm);
    let entry = vm.new_object_of(Kind::Object, Some(classes.entry));
    vm.on(entry).data("name", name).data("parentPath", parent).property(classes.mode, mode, Attributes::empty());
    entry.into()
}

fn new_stats(vm: &mut Vm, found: Statx, options: Value) -> JsResult {
    let (classes, is_big) = (classes(vm), vm.flag(options, "bigint")?);
    let numbers = [
        system::makedev(found.stx_dev_major, found.stx_dev_minor),
        found.stx_mode.into(),
        found.stx_nlink.into(),
        found.stx_uid.into(),
        found.stx_gid.into(),
        system::makedev(found.stx_rdev_major, found.stx_rdev_minor),
        found.stx_blksize.into(),
        found.stx_ino,
        found.stx_size,
        found.stx_blocks,
    ];
    let stats = vm.new_object_of(Kind::Object, Some(classes.stats));
    for (name, number) in classes.names.into_iter().zip(numbers) {
        let number = if is_big { vm.big(number.into()) } else { number.into() };
        vm.put(stats, name, number, Attributes::DATA);
    }
    let times = [found.stx_atime, found.stx_mtime, found.stx_ctime, found.stx_btime];
    let nanoseconds = times.map(|time| i128::from(time.tv_sec) * 1_000_000_000 + i128::from(time.tv_nsec));
    for (index, time) in times.into_iter().enumerate() {
        let milliseconds = time.tv_sec as f64 * 1e3 + f64::from(time.tv_nsec) / 1e6;
        let milliseconds = if is_big { vm.big(nanoseconds[index] / 1_000_000) } else { milliseconds.into() };
        vm.put(stats, classes.names[NUMBERS.len() + index], milliseconds, Attributes::DATA);
    }
    for (name, time) in TIMES.into_iter().zip(nanoseconds).filter(|_| is_big) {
        let time = vm.big(time);
        vm.on(stats).data(&format!("{name}Ns"), time);
    }
    Ok(stats.into())
}

const WANTED: StatxFlags = StatxFlags::BASIC_STATS.union(StatxFlags::BTIME);

fn stat(vm: &mut Vm, args: Args, call: &str, flags: AtFlags) -> JsResult {
    let path = path_argument(vm, args.get(0), "path")?;
    let found = system::statx(system::CWD, &path, flags, WANTED);
    if matches!(found, Err(Errno::NOENT | Errno::NOTDIR)) && vm.member(args.get(1), "throwIfNoEntry")? == Value::FALSE {
        crate::modules::note_contact(vm);
        return DONE;
    }
    let found = found.or_throw(vm, call, &[&path])?;
    new_stats(vm, found, args.get(1))
}

pub(super) const OPERATIONS: &[Operation] = &[
    ("stat", 1, |vm, _, args| stat(vm, args, "stat", AtFlags::empty())),
    ("lstat", 1, |vm, _, args| stat(vm, args, "lstat", AtFlags::SYMLINK_NOFOLLOW)),
    ("fstat", 1, |vm, _, args| {
        let file = borrow(descriptor_argument(vm, args.get(0))?);
        let found = system::statx(file, "", AtFlags::EMPTY_PATH, WANTED).or_throw(vm, "fstat", &[])?;
        new_stats(vm, found, args.get(1))
    }),
    ("statfs", 1, |vm, _, args| {
        let path = path_argument(vm, args.get(0), "path")?;
        let found = system::statfs(&path).or_throw(vm, "statfs", &[&path])?;
        build(vm, |stats| {
            stats.data("type", found.f_type).data("bsize", found.f_bsize).data("blocks", found.f_blocks);
            stats.data("bfree", found.f_bfree).data("bavail", found.f_bavail);
            stats.data("files", found.f_files).data("ffree", found.f_ffree);
        })
    }),
];
