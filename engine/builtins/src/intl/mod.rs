//! The part of `Intl` that command-line tools use, and what the `toLocale*` methods share with it. Text is compared by
//! any locale, and formatted by American English. Anything else throws an error that names it.

mod ascii_order;
mod collator;
mod date_format;
mod number_format;
mod options;
mod parts;
mod segmenter;

pub use collator::locale_compare;
pub use date_format::{Formatter, format_date};
pub use number_format::format_number;
pub use options::requested_locale;
use thermos_vm::{External, NativeFn};

use crate::support::*;

/// The fields of an instance: its state in the side table, and the method that is bound to it.
const STATE: usize = 0;
const BOUND_METHOD: usize = 1;

pub fn new_intl(vm: &mut Vm) -> Object {
    let object = vm.new_object();
    let mut intl = vm.on(object);
    collator::install(&mut intl);
    date_format::install(&mut intl);
    number_format::install(&mut intl);
    segmenter::install(&mut intl);
    for name in "DisplayNames ListFormat Locale PluralRules RelativeTimeFormat".split(' ') {
        define_class(&mut intl, name, |vm, _, args| {
            let name = vm.describe(vm.native_name(args.callee()));
            Err(missing(vm, Intrinsic::ErrorPrototype, &format!("Intl.{name}")))
        });
    }
    intl.tag("Intl").object
}

/// Gives a builder of the prototype.
fn define_class<'v>(intl: &'v mut Builder, name: &str, construct: NativeFn) -> Builder<'v> {
    let prototype = intl.vm.new_object();
    let class = intl.vm.new_class(name, 0, construct, prototype);
    intl.property(name, class, Attributes::METHOD);
    intl.vm.on(prototype).tag(&format!("Intl.{name}"));
    intl.vm.on(prototype)
}

fn new_instance(vm: &mut Vm, args: Args, state: impl External) -> JsResult {
    let class = args.new_target().or(Some(args.callee().object()));
    let instance = vm.new_from_constructor(class, Kind::Host, Intrinsic::ObjectPrototype)?;
    vm.attach(instance, STATE, state);
    Ok(instance.into())
}

fn state_of<'v, T: External>(vm: &'v mut Vm, this: Value, args: Args) -> JsResult<&'v mut T> {
    match this.as_kind(Kind::Host).filter(|&instance| vm.attached::<T>(instance, STATE).is_some()) {
        Some(instance) => Ok(vm.attached(instance, STATE).expect("checked above")),
        None => Err(type_error_in(vm, "Method {} of Intl called on incompatible receiver", args)),
    }
}

/// What the getters of `compare` and `format` give: a function whose data is the receiver, made once.
fn bound_method<T: External>(vm: &mut Vm, this: Value, args: Args, length: u8, method: NativeFn) -> JsResult {
    state_of::<T>(vm, this, args)?;
    let instance = vm.to_object(this)?;
    if instance.field(BOUND_METHOD).is_empty() {
        let method = vm.new_native_with(names::EMPTY, length, method, this);
        instance.set_field(&vm.heap, BOUND_METHOD, method);
    }
    Ok(instance.field(BOUND_METHOD))
}

fn missing(vm: &mut Vm, prototype: Intrinsic, what: &str) -> Throw {
    let error = vm.new_error(prototype, &format!("Thermos does not implement {what}"));
    let code = vm.new_string("ERR_FEATURE_UNAVAILABLE_ON_PLATFORM");
    vm.put(error, names::CODE, code, Attributes::DATA);
    vm.throw(error)
}
