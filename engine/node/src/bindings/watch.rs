//! inotify, on which `js/fs/watch.js` builds `fs.watch`.

use std::mem::MaybeUninit;
use std::os::fd::IntoRawFd;

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};

use crate::fs::{OrThrow, borrow, path_argument};
use crate::support::*;

/// `add(descriptor, path)` gives the number of the watch. Two paths to one file get the same.
fn add(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    use WatchFlags as Flags;
    let (descriptor, path) = (vm.to_int32(args.get(0))?, path_argument(vm, args.get(1), "filename")?);
    let of_entries = Flags::CREATE | Flags::DELETE | Flags::MOVE;
    let flags = of_entries | Flags::ATTRIB | Flags::MODIFY | Flags::DELETE_SELF | Flags::MOVE_SELF;
    Ok(inotify::add_watch(borrow(descriptor), &path, flags).or_throw(vm, "watch", &[&path])?.into())
}

/// `read(descriptor)` gives each event that waits: its watch, whether only a file's contents changed, and the name.
fn read(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (mut space, events) = ([MaybeUninit::uninit(); 4096], vm.new_array(&[]));
    let mut reader = inotify::Reader::new(borrow(vm.to_int32(args.get(0))?), &mut space);
    while let Ok(event) = reader.next() {
        let is_change = (ReadFlags::ATTRIB | ReadFlags::MODIFY).contains(event.events());
        let name = event.file_name().map_or(Ok(Value::NULL), |name| crate::buffer::new_buffer(vm, name.to_bytes()))?;
        if !event.events().contains(ReadFlags::IGNORED) {
            let event = vm.new_array(&[event.wd().into(), is_change.into(), name]);
            vm.push_element(events, event.into());
        }
    }
    crate::modules::note_contact(vm);
    Ok(events.into())
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    build(vm, |binding| {
        binding
            .export("open", 0, |vm, _, _| {
                Ok(inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)
                    .or_throw(vm, "watch", &[])?
                    .into_raw_fd()
                    .into())
            })
            .export("add", 2, add)
            .export("read", 1, read)
            .export("remove", 2, |vm, _, args| {
                // The kernel has removed it already if its file is gone.
                _ = inotify::remove_watch(borrow(vm.to_int32(args.get(0))?), vm.to_int32(args.get(1))?);
                DONE
            });
    })
}
