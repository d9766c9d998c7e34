//! The frames that `Error.prepareStackTrace` gets. As for strict code in V8, they give no receiver and no function.

use sha2::{Digest, Sha256};
use thermos_vm::{FrameFlags, NativeFn, Place, StackFrame};

use super::frame::Frame;
use crate::support::*;

pub fn new_array(vm: &mut Vm, frames: &[StackFrame]) -> Object {
    let (sites, prototype) = (vm.new_array_with_room(frames.len()), vm.intrinsic(Intrinsic::CallSitePrototype));
    for frame in frames {
        let site = vm.new_object_of(Kind::CallSite, Some(prototype));
        (0..).zip(frame.to_values(vm)).for_each(|(field, value)| site.set_field(&vm.heap, field, value));
        vm.push_element(sites, site.into());
    }
    sites
}

fn this_frame(vm: &mut Vm, this: Value, args: Args) -> JsResult<Frame> {
    let site = this.as_kind(Kind::CallSite);
    let site = site.ok_or_else(|| type_error_in(vm, "CallSite method {} expects CallSite as receiver", args))?;
    Ok(Frame(StackFrame::from_values([0, 1, 2].map(|field| site.field(field)))))
}

fn text_or_null(vm: &mut Vm, text: Option<String>) -> Value {
    text.filter(|text| !text.is_empty()).map_or(Value::NULL, |text| vm.new_string(&text).into())
}

fn number_of(place: Option<Place>, part: fn(Place) -> u32) -> Value {
    place.map_or(Value::NULL, |place| part(place).into())
}

fn file_name(vm: &mut Vm, frame: Frame) -> Value {
    let name = frame.source(vm).map(|source| source.name.to_string());
    if frame.is_eval(vm) { Value::UNDEFINED } else { text_or_null(vm, name) }
}

fn name_or_url(vm: &mut Vm, frame: Frame) -> Value {
    match frame.source_url(vm) {
        None => file_name(vm, frame),
        url => text_or_null(vm, url),
    }
}

fn eval_origin(vm: &mut Vm, frame: Frame) -> Value {
    let origin = frame.source_url(vm).or_else(|| frame.eval_origin(vm));
    origin.map_or(Value::UNDEFINED, |origin| vm.new_string(&origin).into())
}

fn script_hash(vm: &mut Vm, frame: Frame) -> Value {
    let hash = frame.source(vm).map(|source| format!("{:x}", Sha256::digest(vm.source_text(&source).as_bytes())));
    text_or_null(vm, hash)
}

fn type_name(vm: &mut Vm, frame: Frame) -> Value {
    let (owner, _) = frame.names(vm);
    text_or_null(vm, owner)
}

fn function_name(vm: &mut Vm, frame: Frame) -> Value {
    let name = Some(frame.names(vm).1).filter(|name| name != "<anonymous>");
    text_or_null(vm, name)
}

macro_rules! methods {
    ($prototype:ident, |$vm:ident, $frame:ident| $($name:literal => $body:expr,)*) => {$(
        let method: NativeFn = |$vm, this, args| {
            #[allow(unused_variables, reason = "some answers are the same for every frame")]
            let $frame = this_frame($vm, this, args)?;
            Ok($body.into())
        };
        let method = $vm.new_native($name, 0, method);
        $vm.on($prototype).constant($name, method);
    )*};
}

pub fn build(vm: &mut Vm) {
    let prototype = vm.define_object(Intrinsic::CallSitePrototype, Intrinsic::ObjectPrototype).object;
    vm.new_class("CallSite", 0, |vm, _, _| Err(vm.type_error("Not supported")), prototype);
    methods! { prototype, |vm, frame|
        "getColumnNumber" => number_of(frame.place(vm, false), |place| place.column),
        "getEnclosingColumnNumber" => number_of(frame.place(vm, true), |place| place.column),
        "getEnclosingLineNumber" => number_of(frame.place(vm, true), |place| place.line),
        "getEvalOrigin" => eval_origin(vm, frame),
        "getFileName" => file_name(vm, frame),
        "getFunction" => Value::UNDEFINED,
        "getFunctionName" => function_name(vm, frame),
        "getLineNumber" => number_of(frame.place(vm, false), |place| place.line),
        "getMethodName" => if type_name(vm, frame).is_null() { Value::NULL } else { function_name(vm, frame) },
        "getPosition" => frame.place(vm, false).map_or(0, |place| place.offset),
        "getPromiseIndex" => Value::NULL,
        "getScriptHash" => script_hash(vm, frame),
        "getScriptNameOrSourceURL" => name_or_url(vm, frame),
        "getThis" => Value::UNDEFINED,
        "getTypeName" => type_name(vm, frame),
        "isAsync" => frame.is(FrameFlags::ASYNC),
        "isConstructor" => frame.is(FrameFlags::CONSTRUCT),
        "isEval" => frame.is_eval(vm),
        "isNative" => false,
        "isPromiseAll" => false,
        "isToplevel" => !frame.is(FrameFlags::CONSTRUCT) && type_name(vm, frame).is_null(),
        "toString" => { let text = frame.describe(vm); vm.new_string(&text) },
    }
}
