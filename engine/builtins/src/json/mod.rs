//! `JSON`.

mod error;
mod key_tree;
mod parse;
mod revive;
mod scan;
mod stringify;

use thermos_vm::{Args, Attributes, Integrity, Intrinsic, JsResult, Kind, Value, Vm};

pub(crate) fn build(vm: &mut Vm) {
    vm.define_object(Intrinsic::Json, Intrinsic::ObjectPrototype)
        .method("parse", 2, json_parse)
        .method("stringify", 3, stringify::stringify)
        .method("rawJSON", 1, raw_json)
        .method("isRawJSON", 1, |_, _, args| Ok(args.get(0).as_kind(Kind::RawJson).is_some().into()))
        .tag("JSON");
}

/// <https://tc39.es/ecma262/#sec-json.parse>
fn json_parse(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let source = vm.to_string(args.get(0))?;
    if args.get(1).is_callable() {
        revive::parse_and_revive(vm, source, args.get(1))
    } else {
        parse::parse(vm, source, None)
    }
}

/// <https://tc39.es/ecma262/#sec-json.rawjson>
fn raw_json(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let source = vm.to_string(args.get(0))?;
    let text = vm.text(source);
    if parse::parse(vm, source, None)?.is_object() || text.trimmed_range(true, true).len() < text.len() {
        return Err(vm.syntax_error("Invalid value for JSON.rawJSON"));
    }
    let (object, name) = (vm.new_object_of(Kind::RawJson, None), vm.name("rawJSON"));
    vm.put(object, name, source, Attributes::DATA);
    vm.set_integrity(object, Integrity::Frozen)?;
    Ok(object.into())
}
