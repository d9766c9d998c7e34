//! The ECMAScript standard library. Each built-in is made whole at its first use.
//!
//! A module has a `build` function for each of its intrinsics, and [`build`] here says which makes which. A
//! built-in reads like the specification, with any fast path in a function of its own behind one guard.

mod array;
mod bigint;
mod binary;
mod boolean;
mod collections;
mod date;
mod disposable_stack;
mod error;
mod eval;
mod function;
mod generator;
mod globals;
mod intl;
mod iterator;
mod json;
mod math;
mod number;
mod object;
mod promise;
mod proxy;
mod reflect;
mod regexp;
mod string;
mod support;
mod symbol;
pub mod test262;
mod uri;
mod weak_ref;

pub use binary::atomics::next_wait_deadline;
pub use date::zone::reread_time_zone;
pub use intl::new_intl;
use thermos_vm::{Intrinsic, Library, Vm};

pub const LIBRARY: Library = Library { initialize_realm: globals::initialize_realm, build };

fn build(vm: &mut Vm, intrinsic: Intrinsic) {
    match intrinsic {
        // Objects, numbers, collections and binary data.
        Intrinsic::Boolean | Intrinsic::BooleanPrototype => boolean::build(vm),
        Intrinsic::Number | Intrinsic::NumberPrototype => number::build(vm),
        Intrinsic::Symbol | Intrinsic::SymbolPrototype => symbol::build(vm),
        Intrinsic::IsFinite | Intrinsic::IsNaN | Intrinsic::ParseFloat | Intrinsic::ParseInt => {
            number::build_global(vm, intrinsic)
        }
        _ if (Intrinsic::Error..=Intrinsic::SuppressedErrorPrototype).contains(&intrinsic) => {
            error::build(vm, intrinsic)
        }
        Intrinsic::ErrorStackGetter | Intrinsic::ErrorStackSetter => error::build_stack_accessors(vm),
        Intrinsic::CallSitePrototype => error::build_call_site(vm),
        Intrinsic::Date | Intrinsic::DatePrototype => date::build(vm),
        Intrinsic::Math => math::build(vm),
        Intrinsic::Reflect => reflect::build(vm),
        Intrinsic::Proxy => proxy::build(vm),
        Intrinsic::Map | Intrinsic::MapPrototype => collections::map::build(vm),
        Intrinsic::Set | Intrinsic::SetPrototype => collections::set::build(vm),
        Intrinsic::MapIteratorPrototype => collections::map::build_iterator(vm),
        Intrinsic::SetIteratorPrototype => collections::set::build_iterator(vm),
        Intrinsic::WeakMap | Intrinsic::WeakMapPrototype => collections::weak::build_map(vm),
        Intrinsic::WeakSet | Intrinsic::WeakSetPrototype => collections::weak::build_set(vm),
        Intrinsic::Iterator | Intrinsic::IteratorPrototype => iterator::build(vm),
        Intrinsic::IteratorHelperPrototype => iterator::helper::build(vm),
        Intrinsic::WrapForValidIteratorPrototype => iterator::build_wrapper(vm),
        Intrinsic::ArrayIteratorPrototype => array::iterator::build(vm),
        Intrinsic::BigInt | Intrinsic::BigIntPrototype => bigint::build(vm),
        Intrinsic::WeakRef | Intrinsic::WeakRefPrototype => weak_ref::build(vm),
        Intrinsic::FinalizationRegistry | Intrinsic::FinalizationRegistryPrototype => weak_ref::build_registry(vm),
        Intrinsic::Atomics => binary::build(vm, intrinsic),
        _ if (Intrinsic::ArrayBuffer..=Intrinsic::BigUint64ArrayPrototype).contains(&intrinsic) => {
            binary::build(vm, intrinsic)
        }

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
