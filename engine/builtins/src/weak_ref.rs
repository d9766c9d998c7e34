//! `WeakRef` and `FinalizationRegistry`. What they owe the program is settled whenever the job queue runs empty.
//!
//! <https://tc39.es/ecma262/#sec-managing-memory>

use rustc_hash::{FxHashMap, FxHashSet};
use thermos_vm::{External, Marker};

use crate::collections::weak::can_be_held_weakly;
use crate::support::*;

/// The field of either kind that finds its side table entry.
const ATTACHED: usize = 0;
const CLEANUP: usize = 1;

#[derive(Default)]
struct Liveness {
    /// Targets that the program has seen since the job queue last ran empty.
    kept: FxHashSet<Value>,
    registries: Vec<Object>,
    has_collected: bool,
}

impl External for Liveness {
    fn trace(&self, marker: &mut Marker) {
        self.kept.iter().for_each(|&target| marker.mark(target));
    }

    fn sweep(&mut self, marker: &Marker) {
        self.registries.retain(|&registry| marker.is_live(registry));
        self.has_collected = true;
    }
}

/// Undefined once it has died.
struct Target(Value);

impl External for Target {
    fn sweep(&mut self, marker: &Marker) {
        if !marker.is_live(self.0) {
            self.0 = Value::UNDEFINED;
        }
    }
}

/// Targets and their held values, by unregister token. Those with none, or with a dead one, are under undefined.
#[derive(Default)]
struct Registrations(FxHashMap<Value, Vec<(Target, Value)>>);

impl External for Registrations {
    fn trace(&self, marker: &mut Marker) {
        self.0.values().flatten().for_each(|&(_, held)| marker.mark(held));
    }

    fn sweep(&mut self, marker: &Marker) {
        let orphans: Vec<_> =
            self.0.extract_if(|&token, _| !marker.is_live(token)).flat_map(|(_, cells)| cells).collect();
        self.0.entry(Value::UNDEFINED).or_default().extend(orphans);
        self.0.values_mut().flatten().for_each(|(target, _)| target.sweep(marker));
    }
}

/// Lets go of the kept targets, and queues a call for each registered target that has died.
fn settle(vm: &mut Vm) {
    let liveness = vm.state::<Liveness>();
    liveness.kept.clear();
    if !std::mem::take(&mut liveness.has_collected) {
        return;
    }
    // Room is made first, so that no collection comes between reading a weak list and rooting what it holds.
    let count = liveness.registries.len();
    let mut registries = List::with_capacity(vm, count);
    vm.state::<Liveness>().registries.clone().into_iter().for_each(|registry| registries.push(vm, registry));
    for registry in registries.iter().filter_map(|registry| registry.as_object()) {
        let count =
            registrations(vm, registry).0.values().flatten().filter(|(target, _)| target.0.is_undefined()).count();
        let (mut held, mut dead) = (List::with_capacity(vm, count), Vec::new());
        registrations(vm, registry).0.retain(|_, cells| {
            dead.extend(cells.extract_if(.., |(target, _)| target.0.is_undefined()).take(count - dead.len()));
            !cells.is_empty()
        });
        dead.into_iter().for_each(|(_, value)| held.push(vm, value));
        for &value in held.iter() {
            let record = vm.storage_from(&[registry.field(CLEANUP), value]);
            let job = vm.new_callback(
                |vm, _, args| vm.call(args.record().get(0), Value::UNDEFINED, &[args.record().get(1)]),
                record,
            );
            vm.enqueue_call(job);
        }
    }
}

fn registrations(vm: &mut Vm, registry: Object) -> &mut Registrations {
    vm.attached(registry, ATTACHED).expect("a registry is made with its registrations")
}

fn weak_argument(vm: &mut Vm, value: Value, complaint: &str) -> JsResult {
    if can_be_held_weakly(value) { Ok(value) } else { Err(type_error_with(vm, complaint, value)) }
}

pub fn build(vm: &mut Vm) {
    vm.after_jobs(settle);
    let (_, prototype) = vm.define_class(Intrinsic::WeakRef, None, "WeakRef", 1, |vm, _, args| {
        let (new_target, target) = (require_new(vm, args)?, weak_argument(vm, args.get(0), "WeakRef: invalid target")?);
        let reference = vm.new_from_constructor(new_target, Kind::WeakRef, Intrinsic::WeakRefPrototype)?;
        vm.state::<Liveness>().kept.insert(target);
        vm.attach(reference, ATTACHED, Target(target));
        Ok(reference.into())
    });
    vm.on(prototype)
        .method("deref", 0, |vm, this, args| {
            let reference = receiver(vm, this, args, Kind::WeakRef, "WeakRef")?;
            let target = vm.attached::<Target>(reference, ATTACHED).expect("a reference is made with its target").0;
            vm.state::<Liveness>().kept.insert(target);
            Ok(target)
        })
        .tag("WeakRef");
}

pub fn build_registry(vm: &mut Vm) {
    vm.after_jobs(settle);
    let (_, prototype) =
        vm.define_class(Intrinsic::FinalizationRegistry, None, "FinalizationRegistry", 1, |vm, _, args| {
            let new_target = require_new(vm, args)?;
            let cleanup = args
                .get(0)
                .as_callable()
                .ok_or_else(|| vm.type_error("FinalizationRegistry: cleanup must be callable"))?;
            let registry = vm.new_from_constructor(
                new_target,
                Kind::FinalizationRegistry,
                Intrinsic::FinalizationRegistryPrototype,
            )?;
            registry.set_field(&vm.heap, CLEANUP, cleanup);
            vm.attach(registry, ATTACHED, Registrations::default());
            vm.state::<Liveness>().registries.push(registry);
            Ok(registry.into())
        });
    vm.on(prototype).method("register", 2, register).method("unregister", 1, unregister).tag("FinalizationRegistry");
}

const BAD_TOKEN: &str = "Invalid unregisterToken ('{}')";

fn register(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let registry = receiver(vm, this, args, Kind::FinalizationRegistry, "FinalizationRegistry")?;
    let target = weak_argument(vm, args.get(0), "FinalizationRegistry.prototype.register: invalid target")?;
    if target == args.get(1) {
        return Err(vm.type_error("FinalizationRegistry.prototype.register: target and holdings must not be same"));
    }
    let token = if args.get(2).is_undefined() { Value::UNDEFINED } else { weak_argument(vm, args[2], BAD_TOKEN)? };
    registrations(vm, registry).0.entry(token).or_default().push((Target(target), args.get(1)));
    Ok(Value::UNDEFINED)
}

fn unregister(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let registry = receiver(vm, this, args, Kind::FinalizationRegistry, "FinalizationRegistry")?;
    let token = weak_argument(vm, args.get(0), BAD_TOKEN)?;
    Ok(registrations(vm, registry).0.remove(&token).is_some().into())
}
