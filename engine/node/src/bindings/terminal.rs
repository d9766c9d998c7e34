//! The terminal's size and its raw mode.

use std::sync::OnceLock;

use rustix::termios::{self, OptionalActions, Termios};

use crate::fs::borrow;
use crate::support::*;

/// The terminal that was put in raw mode, and its settings before that.
static COOKED: OnceLock<(i32, Termios)> = OnceLock::new();

pub(crate) fn restore_terminal() {
    COOKED
        .get()
        .map(|(descriptor, settings)| termios::tcsetattr(borrow(*descriptor), OptionalActions::Drain, settings));
}

fn set_raw_mode(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let descriptor = vm.to_int32(args.get(0))?;
    let changed = termios::tcgetattr(borrow(descriptor)).and_then(|current| {
        let mut settings = COOKED.get_or_init(|| (descriptor, current)).1.clone();
        if args.get(1).is_truthy() {
            // Node still turns a line feed into a new line.
            let output = settings.output_modes;
            settings.make_raw();
            settings.output_modes = output;
        }
        termios::tcsetattr(borrow(descriptor), OptionalActions::Drain, &settings)
    });
    changed.map_err(|error| vm.system_error(error, "setRawMode", &[])).and(DONE)
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    build(vm, |binding| {
        binding.export("setRawMode", 2, set_raw_mode).export("windowSize", 1, |vm, _, args| {
            let size = termios::tcgetwinsize(borrow(vm.to_int32(args.get(0))?));
            Ok(size.map_or(Value::UNDEFINED, |size| {
                vm.new_array(&[size.ws_col, size.ws_row].map(|count| i32::from(count).into())).into()
            }))
        });
    })
}
