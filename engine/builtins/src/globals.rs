//! What a realm starts with. This runs in every process, so all but three classes wait for their first use.

use crate::support::*;

/// The globals of [`LAZY`], in order. They are one string, since a table of strings is relocated at every start.
macro_rules! lazy_globals {
    ($($name:literal $intrinsic:ident)*) => {
        const NAMES: &str = concat!($($name, " ",)*);
        const LAZY: &[Intrinsic] = &[$(Intrinsic::$intrinsic),*];
    };
}

lazy_globals! {
    "Number" Number "parseFloat" ParseFloat "parseInt" ParseInt "Boolean" Boolean "String" String "Symbol" Symbol
    "Date" Date "Promise" Promise "RegExp" RegExp "Error" Error "AggregateError" AggregateError "EvalError" EvalError
    "RangeError" RangeError "ReferenceError" ReferenceError "SyntaxError" SyntaxError "TypeError" TypeError
    "URIError" UriError "JSON" Json "Math" Math "Map" Map "Set" Set "Iterator" Iterator "WeakMap" WeakMap
    "WeakSet" WeakSet "Proxy" Proxy "Reflect" Reflect "decodeURI" DecodeUri "decodeURIComponent" DecodeUriComponent
    "encodeURI" EncodeUri "encodeURIComponent" EncodeUriComponent "escape" Escape "unescape" Unescape "eval" Eval
    "isFinite" IsFinite "isNaN" IsNaN "SuppressedError" SuppressedError "DisposableStack" DisposableStack
    "AsyncDisposableStack" AsyncDisposableStack
    "ArrayBuffer" ArrayBuffer "SharedArrayBuffer" SharedArrayBuffer "Atomics" Atomics "Uint8Array" Uint8Array
    "Int8Array" Int8Array "Uint16Array" Uint16Array "Int16Array" Int16Array "Uint32Array" Uint32Array
    "Int32Array" Int32Array "BigUint64Array" BigUint64Array "BigInt64Array" BigInt64Array
    "Uint8ClampedArray" Uint8ClampedArray "Float32Array" Float32Array "Float64Array" Float64Array
    "Float16Array" Float16Array "DataView" DataView "BigInt" BigInt "FinalizationRegistry" FinalizationRegistry
    "WeakRef" WeakRef
}

pub fn initialize_realm(vm: &mut Vm) {
    let (object, function, array) = (crate::object::build(vm), crate::function::build(vm), crate::array::build(vm));
    let global = vm.global();
    vm.on(global)
        .property("Object", object, Attributes::METHOD)
        .property("Function", function, Attributes::METHOD)
        .property("Array", array, Attributes::METHOD)
        .property("globalThis", global, Attributes::METHOD)
        .constant("Infinity", f64::INFINITY)
        .constant("NaN", Value::NAN)
        .constant(names::UNDEFINED, Value::UNDEFINED);
    NAMES.split(' ').zip(LAZY).for_each(|(name, &intrinsic)| vm.define_lazy_global(name, intrinsic));
}

/// Notes a property that the builder has just added as an intrinsic.
pub fn remember(builder: &mut Builder, name: Atom, intrinsic: Intrinsic) {
    let value = builder.vm.peek(builder.object, name).and_then(Value::as_object);
    builder.vm.set_intrinsic(intrinsic, value.expect("the property was just added"));
}
