//! `Symbol`.
//!
//! <https://tc39.es/ecma262/#sec-symbol-objects>

use thermos_vm::{Symbol, SymbolKind};

use crate::support::*;

pub fn build(vm: &mut Vm) {
    let (class, prototype) = vm.define_class(Intrinsic::Symbol, None, "Symbol", 0, construct);
    vm.on(class)
        .method("for", 1, |vm, _, args| {
            let key = vm.to_string(args.get(0))?;
            Ok(vm.new_symbol(SymbolKind::Registered, Some(key)).into())
        })
        .method("keyFor", 1, |vm, _, args| {
            let symbol =
                args.get(0).as_symbol().ok_or_else(|| type_error_with(vm, "{} is not a symbol", args.get(0)))?;
            Ok(if symbol.kind() == SymbolKind::Registered { description(symbol) } else { Value::UNDEFINED })
        });
    for atom in (names::ASYNC_DISPOSE.0..=names::UNSCOPABLES.0).map(Atom) {
        let (identity, _) = vm.atoms.identity(atom).expect("a well-known symbol has a name");
        let (name, symbol) = (vm.intern_text(identity.slice("Symbol.".len()..identity.len())), vm.atom_value(atom));
        let name = vm.atoms.pin(name);
        vm.on(class).constant(name, symbol);
    }
    let to_primitive = vm.new_native("[Symbol.toPrimitive]", 1, value_of);
    vm.on(prototype)
        .method(names::TO_STRING, 0, |vm, this, args| {
            let symbol = this_symbol(vm, this, args)?;
            descriptive_string(vm, symbol).map(Value::from)
        })
        .method(names::VALUE_OF, 0, value_of)
        .getter("description", |vm, this, args| this_symbol(vm, this, args).map(description))
        .tag("Symbol")
        .property(names::TO_PRIMITIVE, to_primitive, Attributes::CONFIGURABLE);
}

/// <https://tc39.es/ecma262/#sec-symboldescriptivestring>
pub fn descriptive_string(vm: &mut Vm, symbol: thermos_vm::Symbol) -> JsResult<JsString> {
    let mut text = StringBuilder::default();
    text.push_str("Symbol(");
    symbol.description().inspect(|&description| text.push_text(vm.text(description)));
    text.push_str(")");
    text.finish(vm)
}

fn construct(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    if args.new_target().is_some() {
        return Err(vm.type_error("Symbol is not a constructor"));
    }
    let description = if args.get(0).is_undefined() { None } else { Some(vm.to_string(args[0])?) };
    Ok(vm.new_symbol(SymbolKind::Unique, description).into())
}

fn description(symbol: Symbol) -> Value {
    symbol.description().map_or(Value::UNDEFINED, Value::from)
}

fn this_symbol(vm: &mut Vm, this: Value, args: Args) -> JsResult<Symbol> {
    let symbol = unwrap_primitive(this, Kind::SymbolObject).as_symbol();
    symbol.ok_or_else(|| type_error_in(vm, "Symbol.prototype.{} requires that 'this' be a Symbol", args))
}

fn value_of(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    this_symbol(vm, this, args).map(Value::from)
}
