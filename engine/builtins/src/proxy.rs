//! Proxies: their traps, and the invariants that a trap's result must keep.
//!
//! <https://tc39.es/ecma262/#sec-proxy-object-internal-methods-and-internal-slots>

use rustc_hash::FxHashSet;
use thermos_vm::{Exotic, Header, Root};

use crate::object::descriptor::{from_descriptor, to_descriptor};
use crate::support::*;

/// Both are null once the proxy is revoked.
pub const TARGET: usize = 4;
pub const HANDLER: usize = 5;

pub fn build(vm: &mut Vm) {
    vm.register_exotic(Kind::Proxy, &Proxy);
    vm.register_exotic(Kind::CallableProxy, &Proxy);
    let class = vm.define_function(Intrinsic::Proxy, "Proxy", 2, |vm, _, args| {
        require_new(vm, args)?;
        create(vm, args).map(Value::from)
    });
    vm.make_constructor(class);
    vm.on(class.object()).method("revocable", 2, revocable);
}

fn create(vm: &mut Vm, args: Args) -> JsResult<Object> {
    let (target, handler) = (args.get(0), args.get(1));
    if !target.is_object() || !handler.is_object() {
        return Err(vm.type_error("Cannot create proxy with a non-object as target or handler"));
    }
    let proxy = if target.is_callable() {
        let header = Header::new(vm.shapes.root(Root::new(Kind::CallableProxy, 0)), 0);
        let function = vm.allocate_native(header, 0, call, Value::UNDEFINED);
        if target.is_constructor() {
            vm.make_constructor(function);
        }
        function.object()
    } else {
        vm.new_object_of(Kind::Proxy, None)
    };
    proxy.set_field(&vm.heap, TARGET, target);
    proxy.set_field(&vm.heap, HANDLER, handler);
    Ok(proxy)
}

fn revocable(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    fn revoke(vm: &mut Vm, _: Value, args: Args) -> JsResult {
        let proxy = args.data().as_object().expect("the data is the proxy");
        [TARGET, HANDLER].into_iter().for_each(|field| proxy.set_field(&vm.heap, field, Value::NULL));
        Ok(Value::UNDEFINED)
    }
    let (proxy, result) = (create(vm, args)?, vm.new_object());
    let revoke = vm.new_native_with(names::EMPTY, 0, revoke, proxy);
    vm.on(result).property("proxy", proxy, Attributes::DATA).property("revoke", revoke, Attributes::DATA);
    Ok(result.into())
}

#[inline]
pub fn target_of(vm: &mut Vm, proxy: Object, operation: &str) -> JsResult<Object> {
    let revoked =
        |vm: &mut Vm| vm.type_error(&format!("Cannot perform '{operation}' on a proxy that has been revoked"));
    proxy.field(TARGET).as_object().ok_or_else(|| revoked(vm))
}

/// A handler's method, ready to be called.
struct Trap {
    name: &'static str,
    function: Value,
    handler: Value,
    target: Object,
}

impl Trap {
    /// The target, and the trap if the handler has it.
    #[inline(always)]
    fn find(vm: &mut Vm, proxy: Object, name: &'static str) -> JsResult<(Object, Option<Trap>)> {
        let (target, handler) = (target_of(vm, proxy, name)?, proxy.field(HANDLER));
        let atom = match name {
            "get" => names::GET,
            "set" => names::SET,
            "has" => names::HAS,
            _ => vm.name(name),
        };
        let function = vm.get_value(handler, atom)?;
        if !function.is_nullish() && !function.is_callable() {
            let (function, handler) = (vm.describe(function), vm.describe(handler));
            let message =
                format!("'{function}' returned for property '{name}' of object '{handler}' is not a function");
            return Err(vm.type_error(&message));
        }
        Ok((target, (!function.is_nullish()).then_some(Trap { name, function, handler, target })))
    }

    /// `rest` follows the target.
    #[inline]
    fn call(&self, vm: &mut Vm, rest: &[Value]) -> JsResult {
        let mut arguments = [self.target.into(); 4];
        arguments[1..=rest.len()].copy_from_slice(rest);
        vm.call(self.function, self.handler, &arguments[..=rest.len()])
    }

    #[inline]
    fn call_for(&self, vm: &mut Vm, key: Key, rest: &[Value]) -> JsResult {
        let mut arguments = [vm.key_value(key); 3];
        arguments[1..=rest.len()].copy_from_slice(rest);
        self.call(vm, &arguments[..=rest.len()])
    }

    fn require(&self, vm: &mut Vm, holds: bool, complaint: &str) -> JsResult<()> {
        if holds { Ok(()) } else { Err(vm.type_error(&format!("'{}' on proxy: {complaint}", self.name))) }
    }

    /// `complaint` has the key in place of `{}`.
    #[inline]
    fn require_for(&self, vm: &mut Vm, key: Key, holds: bool, complaint: &str) -> JsResult<()> {
        if holds { Ok(()) } else { self.require(vm, false, &complaint.replace("{}", &vm.key_text(key))) }
    }

    /// The invariants of a trap that says that the key is absent. `said` starts the complaint.
    fn check_absence(&self, vm: &mut Vm, key: Key, said: &str) -> JsResult<()> {
        let fault = match vm.get_own_property(self.target, key)? {
            Some(property) if !property.is_configurable() => "which exists in the proxy target as non-configurable",
            Some(_) if !vm.is_extensible(self.target)? => "but the proxy target is not extensible",
            _ => return Ok(()),
        };
        self.require_for(vm, key, false, &format!("trap returned {said} for property '{{}}' {fault}"))
    }

    /// The target's property, if it is not configurable and so binds the trap.
    fn fixed_property(&self, vm: &mut Vm, key: Key) -> JsResult<Option<Property>> {
        Ok(vm.get_own_property(self.target, key)?.filter(|property| !property.is_configurable()))
    }

    /// The invariants that describing and defining a property share.
    fn check_descriptor(&self, vm: &mut Vm, key: Key, descriptor: &Descriptor, actual: Actual) -> JsResult<()> {
        let is_compatible = descriptor.apply(vm, actual.property, actual.is_extensible).is_some();
        self.require_for(
            vm,
            key,
            is_compatible,
            "the descriptor of property '{}' is incompatible with the proxy target",
        )?;
        let is_fixed = actual.property.is_some_and(|property| !property.is_configurable());
        let complaint = "non-configurable property '{}' is either non-existent or configurable in the proxy target";
        self.require_for(vm, key, is_fixed || descriptor.configurable != Some(false), complaint)?;
        let is_writable = is_fixed && actual.property.is_some_and(Property::is_writable);
        let complaint = "non-configurable, non-writable property '{}' is writable in the proxy target";
        self.require_for(vm, key, !is_writable || descriptor.writable != Some(false), complaint)
    }
}

/// What the target says about a key.
#[derive(Clone, Copy)]
struct Actual {
    property: Option<Property>,
    is_extensible: bool,
}

impl Actual {
    fn of(vm: &mut Vm, target: Object, key: Key) -> JsResult<Actual> {
        Ok(Actual { property: vm.get_own_property(target, key)?, is_extensible: vm.is_extensible(target)? })
    }
}

fn call(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let name = if args.new_target().is_some() { "construct" } else { "apply" };
    match (Trap::find(vm, args.callee().object(), name)?, args.new_target()) {
        ((target, None), None) => vm.call(target, this, &args),
        ((target, None), Some(new_target)) => vm.construct_as(target.into(), &args, new_target.into()).map(Value::from),
        ((_, Some(trap)), new_target) => {
            let arguments = vm.new_array(&args).into();
            let Some(new_target) = new_target else { return trap.call(vm, &[this, arguments]) };
            let result = trap.call(vm, &[arguments, new_target.into()])?;
            if result.is_object() {
                Ok(result)
            } else {
                Err(vm.type_error("proxy [[Construct]] must return an object"))
            }
        }
    }
}

struct Proxy;

impl Exotic for Proxy {
    fn get_prototype_of(&self, vm: &mut Vm, proxy: Object) -> JsResult<Option<Object>> {
        let (target, trap) = Trap::find(vm, proxy, "getPrototypeOf")?;
        let Some(trap) = trap else { return vm.get_prototype_of(target) };
        let result = trap.call(vm, &[])?;
        trap.require(vm, result.is_object() || result.is_null(), "trap returned neither object nor null")?;
        let holds = vm.is_extensible(target)? || vm.get_prototype_of(target)? == result.as_object();
        trap.require(vm, holds, "proxy target is non-extensible but the trap did not return its actual prototype")?;
        Ok(result.as_object())
    }

    fn set_prototype_of(&self, vm: &mut Vm, proxy: Object, prototype: Option<Object>) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, "setPrototypeOf")?;
        let Some(trap) = trap else { return vm.set_prototype_of(target, prototype) };
        let done = trap.call(vm, &[prototype.into()])?.is_truthy();
        let holds = !done || vm.is_extensible(target)? || vm.get_prototype_of(target)? == prototype;
        trap.require(vm, holds, "trap returned truish for setting a new prototype on the non-extensible proxy target")?;
        Ok(done)
    }

    fn is_extensible(&self, vm: &mut Vm, proxy: Object) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, "isExtensible")?;
        let Some(trap) = trap else { return vm.is_extensible(target) };
        let (result, actual) = (trap.call(vm, &[])?.is_truthy(), vm.is_extensible(target)?);
        trap.require(vm, result == actual, "trap result does not reflect extensibility of proxy target")?;
        Ok(result)
    }

    fn prevent_extensions(&self, vm: &mut Vm, proxy: Object) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, "preventExtensions")?;
        let Some(trap) = trap else { return vm.prevent_extensions(target) };
        let done = trap.call(vm, &[])?.is_truthy();
        let holds = !done || !vm.is_extensible(target)?;
        trap.require(vm, holds, "trap returned truish but the proxy target is extensible")?;
        Ok(done)
    }

    fn get_own_property(&self, vm: &mut Vm, proxy: Object, key: Key) -> JsResult<Option<Property>> {
        let (target, trap) = Trap::find(vm, proxy, "getOwnPropertyDescriptor")?;
        let Some(trap) = trap else { return vm.get_own_property(target, key) };
        let result = trap.call_for(vm, key, &[])?;
        if result.is_undefined() {
            return trap.check_absence(vm, key, "undefined").map(|()| None);
        }
        trap.require_for(vm, key, result.is_object(), "trap returned neither object nor undefined for property '{}'")?;
        let actual = Actual::of(vm, target, key)?;
        let property = to_descriptor(vm, result)?.apply(vm, None, true).expect("any descriptor makes a new property");
        trap.check_descriptor(vm, key, &property.into(), actual).map(|()| Some(property))
    }

    fn define_own_property(&self, vm: &mut Vm, proxy: Object, key: Key, descriptor: &Descriptor) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, "defineProperty")?;
        let Some(trap) = trap else { return vm.define_own_property(target, key, descriptor) };
        let described = from_descriptor(vm, descriptor);
        if !trap.call_for(vm, key, &[described.into()])?.is_truthy() {
            return Ok(false);
        }
        let actual = Actual::of(vm, target, key)?;
        trap.check_descriptor(vm, key, descriptor, actual).map(|()| true)
    }

    fn has_property(&self, vm: &mut Vm, proxy: Object, key: Key) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, "has")?;
        let Some(trap) = trap else { return vm.has_property(target, key) };
        Ok(trap.call_for(vm, key, &[])?.is_truthy() || trap.check_absence(vm, key, "falsish").map(|()| false)?)
    }

    fn get(&self, vm: &mut Vm, proxy: Object, key: Key, receiver: Value) -> JsResult {
        let (target, trap) = Trap::find(vm, proxy, "get")?;
        let Some(trap) = trap else { return vm.get_with_receiver(target, key, receiver) };
        let result = trap.call_for(vm, key, &[receiver])?;
        let (holds, complaint) = match trap.fixed_property(vm, key)? {
            None => return Ok(result),
            Some(fixed) if fixed.is_accessor() => (
                result.is_undefined() || !fixed.getter().is_undefined(),
                "property '{}' is a non-configurable accessor property on the proxy target and does not have a getter \
                 function, but the trap did not return 'undefined'",
            ),
            Some(fixed) => (
                fixed.is_writable() || vm.same_value(result, fixed.value),
                "property '{}' is a read-only and non-configurable data property on the proxy target but the proxy \
                 did not return its actual value",
            ),
        };
        trap.require_for(vm, key, holds, complaint).map(|()| result)
    }

    fn set(&self, vm: &mut Vm, proxy: Object, key: Key, value: Value, receiver: Value) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, "set")?;
        let Some(trap) = trap else { return vm.set_with_receiver(target, key, value, receiver) };
        if !trap.call_for(vm, key, &[value, receiver])?.is_truthy() {
            return Ok(false);
        }
        let (holds, complaint) = match trap.fixed_property(vm, key)? {
            None => return Ok(true),
            Some(fixed) if fixed.is_accessor() => (
                !fixed.setter().is_undefined(),
                "trap returned truish for property '{}' which exists in the proxy target as a non-configurable and \
                 non-writable accessor property without a setter",
            ),
            Some(fixed) => (
                fixed.is_writable() || vm.same_value(value, fixed.value),
                "trap returned truish for property '{}' which exists in the proxy target as a non-configurable and \
                 non-writable data property with a different value",
            ),
        };
        trap.require_for(vm, key, holds, complaint).map(|()| true)
    }

    fn delete(&self, vm: &mut Vm, proxy: Object, key: Key) -> JsResult<bool> {
        let (target, trap) = Trap::find(vm, proxy, "deleteProperty")?;
        let Some(trap) = trap else { return vm.delete(target, key) };
        Ok(trap.call_for(vm, key, &[])?.is_truthy() && trap.check_absence(vm, key, "truish").map(|()| true)?)
    }

    fn own_keys(&self, vm: &mut Vm, proxy: Object) -> JsResult<List> {
        let (target, trap) = Trap::find(vm, proxy, "ownKeys")?;
        let Some(trap) = trap else { return vm.own_keys(target) };
        let result = trap.call(vm, &[])?;
        let (keys, mut unmatched) = (list_of_keys(vm, result)?, FxHashSet::default());
        for &key in keys.iter() {
            let key = vm.to_key(key)?;
            trap.require_for(vm, key, unmatched.insert(key), "trap returned duplicate entries")?;
        }
        let (is_extensible, mut required) = (vm.is_extensible(target)?, List::default());
        for &name in vm.own_keys(target)?.iter() {
            let key = vm.to_key(name)?;
            if trap.fixed_property(vm, key)?.is_some() || !is_extensible {
                required.push(vm, name);
            }
        }
        for &key in required.iter() {
            let key = vm.to_key(key)?;
            trap.require_for(vm, key, unmatched.remove(&key), "trap result did not include '{}'")?;
        }
        let holds = is_extensible || unmatched.is_empty();
        trap.require(vm, holds, "trap returned extra keys but proxy target is non-extensible").map(|()| keys)
    }
}

fn list_of_keys(vm: &mut Vm, value: Value) -> JsResult<List> {
    let object = value.as_object().ok_or_else(|| vm.type_error("CreateListFromArrayLike called on non-object"))?;
    let mut keys = List::default();
    for index in 0..vm.length_of(object)? {
        let key = vm.get_index(object, index)?;
        if !key.is_string() && key.as_symbol().is_none() {
            return Err(type_error_with(vm, "{} is not a valid property name", key));
        }
        keys.push(vm, key);
    }
    Ok(keys)
}
