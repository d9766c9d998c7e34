//! `node:util/types`.

use thermos_vm::{ElementType, FunctionFlags};

use crate::support::*;

/// A test whose data has a bit for each kind that passes, counted from [`Kind::Object`].
fn add(module: &mut Builder, name: &str, kinds: &[Kind]) {
    const _: () = assert!(Kind::ALL.len() - (Kind::Object as usize) <= 53);
    fn bit(kind: Kind) -> u64 {
        1 << (kind as u32 - Kind::Object as u32)
    }
    let test: NativeFn = |_, _, args| {
        let kinds = args.data().as_number().unwrap_or(0.0) as u64;
        Ok(args.get(0).as_object().is_some_and(|object| kinds & bit(object.kind()) != 0).into())
    };
    module.export_with(&["is", name].concat(), 1, test, kinds.iter().copied().map(bit).sum::<u64>());
}

fn has_flag(args: Args, flag: FunctionFlags) -> JsResult {
    Ok(args.get(0).as_callable().is_some_and(|function| function.flags().contains(flag)).into())
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    use Kind::*;
    const BOXES: [Kind; 5] = [BigIntObject, BooleanObject, NumberObject, StringObject, SymbolObject];
    build(vm, |module| {
        let plain = [ArrayBuffer, DataView, Date, Map, MapIterator, Promise, RegExp, Set, SetIterator];
        for kind in plain.into_iter().chain([SharedArrayBuffer, TypedArray, WeakMap, WeakSet]).chain(BOXES) {
            add(module, &format!("{kind:?}"), &[kind]);
        }
        add(module, "AnyArrayBuffer", &[ArrayBuffer, SharedArrayBuffer]);
        add(module, "ArgumentsObject", &[Arguments, MappedArguments]);
        add(module, "ArrayBufferView", &[TypedArray, DataView]);
        add(module, "BoxedPrimitive", &BOXES);
        add(module, "GeneratorObject", &[Generator, AsyncGenerator]);
        add(module, "ModuleNamespaceObject", &[ModuleNamespace]);
        add(module, "NativeError", &[Error]);
        add(module, "Proxy", &[Proxy, CallableProxy]);
        // No value here is one of these.
        ["CryptoKey", "External", "KeyObject"].into_iter().for_each(|name| add(module, name, &[]));
        for element in ElementType::ALL {
            let test: NativeFn = |_, _, args| {
                Ok(View::typed_array(args.get(0))
                    .is_some_and(|view| view.element_type() as usize == own_number(args))
                    .into())
            };
            module.export_with(&format!("is{element:?}Array"), 1, test, element as i32);
        }
        module.export("isAsyncFunction", 1, |_, _, args| has_flag(args, FunctionFlags::ASYNC)).export(
            "isGeneratorFunction",
            1,
            |_, _, args| has_flag(args, FunctionFlags::GENERATOR),
        );
    })
}
