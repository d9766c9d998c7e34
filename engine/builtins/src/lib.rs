//! The ECMAScript standard library. Each built-in is made whole at its first use.
//!
//! A module has a `build` function for each of its intrinsics, and [`build`] here says which makes which. A
//! built-in reads like the specification, with any fast path in a function of its own behind one guard.

mod disposable_stack;
mod eval;
mod generator;
mod json;
mod promise;
mod regexp;
mod string;
pub mod test262;
mod uri;

use thermos_vm::{Intrinsic, Library, Vm};

pub const LIBRARY: Library = Library { initialize_realm, build };

fn initialize_realm(_vm: &mut Vm) {}

fn build(vm: &mut Vm, intrinsic: Intrinsic) {
    match intrinsic {
        // Objects, numbers, collections and binary data.

        // Text.
        Intrinsic::String | Intrinsic::StringPrototype => string::build(vm),
        Intrinsic::StringIteratorPrototype => string::build_iterator_prototype(vm),
        Intrinsic::RegExp | Intrinsic::RegExpPrototype => regexp::build(vm),
        Intrinsic::RegExpStringIteratorPrototype => regexp::build_iterator_prototype(vm),
        Intrinsic::Json => json::build(vm),
        Intrinsic::DecodeUri | Intrinsic::DecodeUriComponent | Intrinsic::Escape => uri::build(vm, intrinsic),
        Intrinsic::EncodeUri | Intrinsic::EncodeUriComponent | Intrinsic::Unescape => uri::build(vm, intrinsic),

        // Promises, generators and generated code.
        Intrinsic::Promise | Intrinsic::PromisePrototype => promise::build(vm),
        Intrinsic::Eval => eval::build(vm),
        Intrinsic::GeneratorFunction | Intrinsic::GeneratorFunctionPrototype | Intrinsic::GeneratorPrototype => {
            generator::build_generator(vm)
        }
        Intrinsic::AsyncFunction | Intrinsic::AsyncFunctionPrototype => generator::build_async_function(vm),
        Intrinsic::AsyncGeneratorFunction
        | Intrinsic::AsyncGeneratorFunctionPrototype
        | Intrinsic::AsyncGeneratorPrototype => generator::build_async_generator(vm),
        Intrinsic::AsyncIteratorPrototype => generator::build_async_iterator(vm),
        Intrinsic::AsyncFromSyncIteratorPrototype => generator::build_async_from_sync_iterator(vm),
        Intrinsic::DisposableStack | Intrinsic::DisposableStackPrototype => disposable_stack::build(vm),
        Intrinsic::AsyncDisposableStack | Intrinsic::AsyncDisposableStackPrototype => disposable_stack::build_async(vm),
        _ => {}
    }
}
