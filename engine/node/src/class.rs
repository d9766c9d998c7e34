//! Classes that are written in Rust, and the state that their instances hide from programs.

use thermos_vm::{Atom, Storage, SymbolKind};

use crate::support::*;

/// The kinds of hidden record. An object has at most one of each.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Hidden {
    Console,
    Immediate,
    SearchParams,
    SearchParamsIterator,
    StringDecoder,
    TextDecoder,
    Timeout,
    Url,
}

const KINDS: usize = Hidden::Url as usize + 1;

/// For each kind, the private name of its record, and the prototype of its class.
#[derive(Default)]
struct Registry([Option<Atom>; KINDS], [Option<Object>; KINDS]);

impl External for Registry {
    fn trace(&self, marker: &mut Marker) {
        self.1.iter().flatten().for_each(|&prototype| marker.mark(prototype));
    }
}

impl Hidden {
    /// A private name, so any object can have the record: programs call some classes as `Parent.call(this)`.
    fn name(self, vm: &mut Vm) -> Atom {
        vm.state::<Registry>().0[self as usize].unwrap_or_else(|| {
            let description = vm.new_string(&format!("node:{self:?}"));
            let name = vm.new_symbol(SymbolKind::Private, Some(description)).atom();
            let name = vm.atoms.pin(name);
            *vm.state::<Registry>().0[self as usize].insert(name)
        })
    }

    pub(crate) fn give(self, vm: &mut Vm, object: Object, values: &[Value]) -> Storage {
        let (name, record) = (self.name(vm), vm.storage_from(values));
        vm.put(object, name, record, Attributes::WRITABLE);
        record
    }

    pub(crate) fn find(self, vm: &mut Vm, value: impl Into<Value>) -> Option<Storage> {
        let (name, object) = (vm.state::<Registry>().0[self as usize]?, value.into().as_object()?);
        Storage::from_value(vm.named_slot(object, name)?.value())
    }

    /// The record of a method's receiver.
    pub(crate) fn of(self, vm: &mut Vm, this: Value) -> JsResult<Storage> {
        self.find(vm, this).ok_or_else(|| {
            let class = match self {
                Hidden::Url => "URL".into(),
                Hidden::SearchParams | Hidden::SearchParamsIterator => format!("URL{self:?}"),
                _ => format!("{self:?}"),
            };
            vm.invalid("ERR_INVALID_THIS", &format!("Value of \"this\" must be of type {class}"))
        })
    }

    /// The prototype of the class, which `make` gives at its first use.
    pub(crate) fn prototype(self, vm: &mut Vm, make: fn(&mut Vm) -> Object) -> Object {
        vm.state::<Registry>().1[self as usize].unwrap_or_else(|| {
            let prototype = vm.in_realm(Default::default(), make);
            *vm.state::<Registry>().1[self as usize].insert(prototype)
        })
    }
}

/// A constructor and its prototype.
pub(crate) fn define(vm: &mut Vm, name: &str, length: u8, construct: NativeFn) -> (Object, Object) {
    let parent = vm.intrinsic(Intrinsic::ObjectPrototype);
    let prototype = vm.new_prototype(Kind::Object, parent);
    (vm.new_class(name, length, construct, prototype), prototype)
}

/// The object that a constructor fills in, if it can be called only by `new`.
pub(crate) fn instance(vm: &mut Vm, args: Args) -> JsResult<Object> {
    if args.new_target().is_none() {
        let name = own_name(vm, args);
        return Err(vm.type_error(&format!("Class constructor {name} cannot be invoked without 'new'")));
    }
    vm.new_from_constructor(args.new_target(), Kind::Object, Intrinsic::ObjectPrototype)
}

/// The object that a constructor fills in, if it can also be called as `Parent.call(this)` or as a function.
pub(crate) fn receiver(vm: &mut Vm, this: Value, args: Args) -> JsResult<Object> {
    let class = args.callee().object();
    match this.as_object() {
        Some(object) if vm.ordinary_has_instance(class.into(), this)? => Ok(object),
        _ => vm.new_from_constructor(args.new_target().or(Some(class)), Kind::Object, Intrinsic::ObjectPrototype),
    }
}
