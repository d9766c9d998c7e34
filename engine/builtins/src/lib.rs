//! The ECMAScript standard library. Each built-in is made whole at its first use.
//!
//! A module has a `build` function for each of its intrinsics, and [`build`] here says which makes which. A
//! built-in reads like the specification, with any fast path in a function of its own behind one guard.

use thermos_vm::{Intrinsic, Library, Vm};

pub const LIBRARY: Library = Library { initialize_realm, build };

fn initialize_realm(_vm: &mut Vm) {}

fn build(_vm: &mut Vm, intrinsic: Intrinsic) {
    match intrinsic {
        // Objects, numbers, collections and binary data.

        // Text.

        // Promises, generators and generated code.
        _ => {}
    }
}
