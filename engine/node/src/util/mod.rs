//! `node:util`.

pub(crate) mod equal;
mod functions;
pub(crate) mod types;

use equal::{Mode, are_equal};
use thermos_vm::Activation;

use crate::builtin;
use crate::errors::SYSTEM_ERRORS;
use crate::inspect::format::format;
use crate::inspect::{Options, colors, text};
use crate::support::*;

pub(crate) const PROMISIFIED: &str = "nodejs.util.promisify.custom";

/// `pick` chooses between the error's name and its description.
fn system_error_text(
    vm: &mut Vm,
    number: Value,
    pick: fn(&(&'static str, i32, &'static str)) -> &'static str,
) -> JsResult {
    let negative = vm.integer_argument(number, "err", i64::MIN..=i64::MAX)?;
    if negative >= 0 {
        return Err(vm.out_of_range("err", "a negative integer", number));
    }
    let known = SYSTEM_ERRORS.iter().find(|known| i64::from(-known.1) == negative);
    Ok(vm.string(&known.map_or(format!("Unknown system error {negative}"), |known| pick(known).into())))
}

fn system_error_map(vm: &mut Vm, _: Value, _: Args) -> JsResult {
    let class = vm.intrinsic(Intrinsic::Map);
    let map = vm.construct(class, &[])?;
    for &(name, number, description) in SYSTEM_ERRORS {
        let texts = vm.strings([name, description]);
        vm.collection_set(map, (-number).into(), texts)?;
    }
    Ok(map.into())
}

fn call_sites(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let count = if args.get(0).is_number() { vm.integer_argument(args.get(0), "frameCount", 1..=200)? } else { 10 };
    let sites = vm.new_array(&[]);
    for frame in vm.stack_frames(count as usize, Some(args.callee())) {
        let Activation::Script { function, position } = frame.activation else { continue };
        let (source, name) = (vm.source_of(function).clone(), vm.function_header(function).name);
        let (place, name) = (vm.place_in(&source, position), vm.atom_value(name));
        let site = build(vm, |site| {
            site.data("functionName", name)
                .text("scriptId", &source.first.0.to_string())
                .text("scriptName", &source.name);
            site.data("lineNumber", place.line).data("columnNumber", place.column).data("column", place.column);
        })?;
        vm.push_element(sites, site);
    }
    Ok(sites.into())
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    let util = vm.new_object();
    vm.make_dictionary_for(util, 40);
    vm.on(util)
        .export("callbackify", 1, functions::callbackify)
        .export("debug", 2, functions::debuglog)
        .export("debuglog", 2, functions::debuglog)
        .export("deprecate", 3, functions::deprecate)
        .export("format", 0, |vm, _, args| Ok(format(vm, &args, Options::current)?.finish(vm)?.into()))
        .export("formatWithOptions", 1, |vm, _, args| {
            vm.object_argument(args.get(0), "inspectOptions")?;
            Ok(format(vm, args.from(1), |vm| Options::current(vm)?.with(vm, args.get(0)))?.finish(vm)?.into())
        })
        .export("styleText", 2, colors::style_text)
        .export("getCallSites", 0, call_sites)
        .export("getSystemErrorMap", 0, system_error_map)
        .export("getSystemErrorName", 1, |vm, _, args| system_error_text(vm, args.get(0), |known| known.0))
        .export("getSystemErrorMessage", 1, |vm, _, args| system_error_text(vm, args.get(0), |known| known.2))
        .export("inherits", 2, functions::inherits)
        .later("inspect", |vm, _, _| builtin::load(vm, "util/inspect"))
        .export("isArray", 1, |vm, _, args| Ok(vm.is_array(args.get(0))?.into()))
        .export("isDeepStrictEqual", 2, |vm, _, args| {
            let mode = if args.get(2).is_truthy() { Mode::Structural } else { Mode::Strict };
            Ok(are_equal(vm, args.get(0), args.get(1), mode)?.into())
        })
        .export("isPartialDeepStrictEqual", 2, |vm, _, args| {
            Ok(are_equal(vm, args.get(0), args.get(1), Mode::Partial)?.into())
        })
        .export("markPromiseAsHandled", 1, |vm, _, args| {
            let promise = args.get(0).as_kind(Kind::Promise);
            promise
                .map(|it| vm.mark_handled(it))
                .ok_or_else(|| vm.wrong_type("promise", "an instance of Promise", args.get(0)))
                .and(DONE)
        })
        .later("promisify", |vm, _, _| {
            let (promisify, custom) = (vm.new_native("promisify", 1, functions::promisify), vm.registered(PROMISIFIED));
            let custom = vm.atom_value(custom);
            vm.on(promisify.object()).data("custom", custom);
            Ok(promisify.into())
        })
        .export("stripVTControlCharacters", 1, |vm, _, args| {
            let given = vm.string_argument(args.get(0), "str")?;
            let plain = text::without_controls(&given);
            Ok(if plain.len() == given.len() { args.get(0) } else { vm.string(&plain) })
        })
        .export("toUSVString", 1, |vm, _, args| vm.to_rust_string(args.get(0)).map(|text| vm.string(&text)))
        .later("types", |vm, _, _| builtin::load(vm, "util/types"))
        .borrow("web/text", "TextDecoder TextEncoder", Attributes::DATA)
        .forward("util/arguments", "parseArgs")
        .forward("util/extras", "_extend aborted convertProcessSignalToExitCode diff parseEnv")
        .absent(
            "util.",
            "MIMEParams MIMEType debounce setTraceSigInt throttle transferableAbortController transferableAbortSignal",
        );
    Ok(util.into())
}
