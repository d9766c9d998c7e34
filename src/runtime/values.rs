//! Values and functions between Rust and JavaScript. Values cross as the text of JSON.

use std::panic::{AssertUnwindSafe, catch_unwind};

use thermos_vm::{Args, External, Intrinsic, JsResult, Marker, Throw, Value, Vm};

use super::escape::{Stop, stop};
use super::{Error, Exception};

/// It takes an array of arguments and gives a result, or the kind and the message of an error.
pub(super) type HostFunction = Box<dyn FnMut(&str) -> Result<String, (Intrinsic, String)>>;

/// The built-ins are taken before the program can replace them.
#[derive(Default)]
struct Bridge {
    parse: Option<Value>,
    stringify: Option<Value>,
    exports: Option<Value>,
    functions: Vec<HostFunction>,
}

impl External for Bridge {
    fn trace(&self, marker: &mut Marker) {
        [self.parse, self.stringify, self.exports].into_iter().flatten().for_each(|value| marker.mark(value));
    }
}

fn member(vm: &mut Vm, holder: Value, name: &str) -> JsResult {
    let Some(object) = holder.as_object() else { return Ok(Value::UNDEFINED) };
    let key = vm.key(name);
    vm.get(object, key)
}

pub(super) fn connect(vm: &mut Vm, functions: Vec<(String, HostFunction)>) -> JsResult<()> {
    let json = vm.intrinsic(Intrinsic::Json).into();
    let (parse, stringify) = (Some(member(vm, json, "parse")?), Some(member(vm, json, "stringify")?));
    *vm.state::<Bridge>() = Bridge { parse, stringify, ..Bridge::default() };
    for (number, (name, function)) in functions.into_iter().enumerate() {
        vm.state::<Bridge>().functions.push(function);
        let (atom, key) = (vm.name(&name), vm.key(&name));
        let native = vm.new_native_with(atom, 0, call_host, number);
        vm.set(vm.global(), key, native)?;
    }
    Ok(())
}

pub(super) fn set_exports(vm: &mut Vm, exports: Value) {
    vm.state::<Bridge>().exports = Some(exports);
}

fn from_json(vm: &mut Vm, text: &str) -> JsResult {
    vm.check_string_length(text.len())?;
    let (parse, text) = (vm.state::<Bridge>().parse.unwrap_or(Value::UNDEFINED), vm.new_string(text));
    vm.call(parse, Value::UNDEFINED, &[text.into()])
}

fn to_json(vm: &mut Vm, value: Value) -> JsResult<String> {
    let stringify = vm.state::<Bridge>().stringify.unwrap_or(Value::UNDEFINED);
    let text = vm.call(stringify, Value::UNDEFINED, &[value])?.as_string();
    Ok(text.map_or("null".into(), |text| vm.rust_string(text)))
}

fn call_host(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let arguments = vm.new_array(&args);
    let arguments = to_json(vm, arguments.into())?;
    let function = &mut vm.state::<Bridge>().functions[args.data().as_int().unwrap_or(0) as usize];
    let outcome = catch_unwind(AssertUnwindSafe(move || function(&arguments)));
    thermos_node::embedded::note_contact(vm);
    match outcome {
        Ok(Ok(result)) => from_json(vm, &result),
        Ok(Err((kind, message))) => Err(vm.throw_error(kind, &message)),
        Err(panic) => stop(vm, Stop::Panicked(panic)),
    }
}

pub(super) fn thrown(vm: &mut Vm, pending: Throw) -> Error {
    let error = vm.catch(pending);
    let [name, message] = ["name", "message"].map(|name| {
        let text = member(vm, error, name).map_err(|pending| vm.catch(pending)).ok()?.as_string()?;
        Some(vm.rust_string(text))
    });
    let (name, message) = (name.unwrap_or_default(), message.unwrap_or_else(|| vm.describe(error)));
    Error::Thrown(Exception { name, message, details: thermos_node::embedded::explain(vm, error) })
}

/// Calls an export, and waits for its result.
pub(super) fn call(vm: &mut Vm, name: &str, arguments: &str) -> Result<String, Error> {
    let exports = vm.state::<Bridge>().exports.unwrap_or(Value::UNDEFINED);
    let function = match member(vm, exports, name).map_err(|pending| thrown(vm, pending))? {
        function if function.is_callable() => function,
        _ if name == "default" && exports.is_callable() => exports,
        _ => return Err(Error::NoFunction(name.into())),
    };
    let arguments = from_json(vm, arguments).and_then(|arguments| vm.list_from_array_like(arguments));
    let outcome = arguments.and_then(|arguments| vm.call(function, exports, &arguments));
    let result =
        thermos_node::embedded::settle(vm, outcome).ok_or(Error::Unsettled)?.map_err(|pending| thrown(vm, pending))?;
    to_json(vm, result).map_err(|pending| {
        let error = vm.catch(pending);
        Error::Conversion(format!("the result of '{name}' is not JSON: {}", vm.describe(error)))
    })
}
