//! The `Function` constructor and `Function.prototype`.
//!
//! <https://tc39.es/ecma262/#sec-function-objects>

use smallvec::SmallVec;
use thermos_vm::{External, FunctionFlags, Marker, ShapeFlags};

use crate::support::*;

/// So many are copied to the stack, where the collector sees them.
const FEW_ARGUMENTS: usize = 8;

/// The last function that was asked for its text. Tests for plain objects ask `Object` again and again.
#[derive(Default)]
struct LastText(Option<(Closure, JsString)>);

impl External for LastText {
    fn sweep(&mut self, _: &Marker) {
        self.0 = None;
    }
}

pub fn build(vm: &mut Vm) -> Object {
    let (class, prototype) = vm.define_class(Intrinsic::Function, None, "Function", 1, |vm, _, args| {
        vm.create_dynamic_function(&args, args.new_target(), Intrinsic::FunctionPrototype)
    });
    let thrower = build_thrower(vm).into();
    let (restricted, caller) = (Property::accessor(vm, thrower, thrower, Attributes::CONFIGURABLE), vm.name("caller"));
    let has_instance = vm.new_native("[Symbol.hasInstance]", 1, |vm, this, args| {
        vm.ordinary_has_instance(this, args.get(0)).map(Value::from)
    });
    vm.make_known(has_instance, Known::FunctionHasInstance);
    vm.on(prototype)
        .known_method("apply", 2, apply, Known::FunctionApply)
        .method("bind", 1, bind)
        .known_method("call", 1, |vm, this, args| vm.call(this, args.get(0), args.from(1)), Known::FunctionCall)
        .method(names::TO_STRING, 0, to_string)
        .constant(names::HAS_INSTANCE, has_instance);
    vm.put_property(prototype, names::ARGUMENTS.into(), restricted);
    vm.put_property(prototype, caller.into(), restricted);
    class
}

/// <https://tc39.es/ecma262/#sec-%throwtypeerror%>
fn build_thrower(vm: &mut Vm) -> Object {
    let thrower = vm.define_function(Intrinsic::ThrowTypeError, "", 0, |vm, this, _| {
        // On the web, a sloppy function may be asked for its `caller` and `arguments`. Frames keep neither.
        let kind = this.as_callable().map(|function| function.flags() - FunctionFlags::TAKES_NEW_TARGET);
        if kind == Some(FunctionFlags::CONSTRUCTOR) {
            return Ok(Value::UNDEFINED);
        }
        Err(vm.type_error(
            "'caller', 'callee', and 'arguments' properties may not be accessed on strict mode functions or the \
             arguments objects for calls to them",
        ))
    });
    vm.reshape(thrower.object(), |root| root.flags |= ShapeFlags::NOT_EXTENSIBLE, |_, _| Attributes::empty());
    thrower.object()
}

fn apply(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let function = applied_function(vm, this)?;
    if args.get(1).is_nullish() {
        return vm.call(function, args.get(0), &[]);
    }
    call_with_array_like(vm, function, args.get(0), args.get(1))
}

#[inline]
pub fn applied_function(vm: &mut Vm, value: Value) -> JsResult<Closure> {
    value.as_callable().ok_or_else(|| {
        let kind = match Vm::type_name(value) {
            _ if value.is_nullish() => vm.describe(value),
            names::OBJECT => "an object".into(),
            name => format!("a {}", vm.atom_text(name)),
        };
        type_error_with(
            vm,
            &format!("Function.prototype.apply was called on {{}}, which is {kind} and not a function"),
            value,
        )
    })
}

/// <https://tc39.es/ecma262/#sec-createlistfromarraylike>
pub fn argument_list(vm: &mut Vm, array_like: Value) -> JsResult<List> {
    match vm.packed_elements(array_like) {
        Some(elements) => Ok(List::from_slice(vm, elements)),
        None => vm.list_from_array_like(array_like),
    }
}

#[inline]
pub fn call_with_array_like(vm: &mut Vm, function: Closure, this: Value, array_like: Value) -> JsResult {
    // A function in JavaScript copies its arguments before it can change the array.
    match vm.packed_elements(array_like) {
        Some(elements) if !function.is_native() => return vm.call(function, this, elements),
        Some(elements) if elements.len() <= FEW_ARGUMENTS => {
            return vm.call(function, this, &SmallVec::<[Value; FEW_ARGUMENTS]>::from_slice(elements));
        }
        _ => {}
    }
    let arguments = argument_list(vm, array_like)?;
    vm.call(function, this, &arguments)
}

/// <https://tc39.es/ecma262/#sec-function.prototype.bind>
fn bind(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let target = this.as_callable().ok_or_else(|| vm.type_error("Bind must be called on a function"))?;
    let bound = vm.new_bound_function(target, args.get(0), args.from(1))?.object();
    if vm.shape_flags(target.object()).contains(ShapeFlags::LAZY_FUNCTION) && vm.bound_target(target).is_none() {
        return Ok(bound.into());
    }
    let mut length = 0.0;
    if vm.has_own_property(target.object(), names::LENGTH.into())? {
        let declared = vm.get(target.object(), names::LENGTH)?;
        if declared.is_number() {
            length = (vm.to_integer(declared)? - args.from(1).len() as f64).max(0.0);
        }
    }
    let name = vm.get(target.object(), names::NAME)?.as_string().unwrap_or(vm.empty_string());
    let name = vm.concat(vm.atoms.string(names::BOUND_PREFIX), name)?;
    vm.give_function_properties(bound, &[length.into(), name.into()]);
    Ok(bound.into())
}

fn to_string(vm: &mut Vm, this: Value, _: Args) -> JsResult {
    let message = "Function.prototype.toString requires that 'this' be a Function";
    let function = this.as_callable().ok_or_else(|| vm.type_error(message))?;
    if let Some((_, text)) = vm.state::<LastText>().0.filter(|last| last.0 == function) {
        return Ok(text.into());
    }
    let text = vm.function_text(function);
    let text = vm.new_string(&text);
    vm.state::<LastText>().0 = Some((function, text));
    Ok(text.into())
}
