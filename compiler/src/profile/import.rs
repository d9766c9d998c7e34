//! Reads profiles as feedback, and merges them. What does not fit the sources or this engine is left out.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use thermos_cache_format::profile::{Callee, FunctionKey, Name, Shape, Site};
use thermos_cache_format::{Hash, Profile};
use thermos_vm::feedback::{Access, MAX_SHAPES, Target};
use thermos_vm::{
    Atom, Attributes, Feedback, FunctionId, Fuse, Kind, Known, Observation, Root, ShapeEntry, ShapeFlags, ShapeWord,
    Source, Text, Vm,
};

use super::{CALLEE, Training, function_places, site_places};

type Functions = FxHashMap<(Hash, (u32, u32, u32)), Vec<FunctionId>>;

struct Importer<'a> {
    vm: &'a mut Vm,
    profile: &'a Profile,
    /// Two files with the same text share their profile.
    functions: &'a Functions,
    names: Vec<Option<Atom>>,
    shapes: Vec<Option<ShapeWord>>,
}

fn functions_of<'f>(functions: &'f Functions, profile: &Profile, key: FunctionKey) -> &'f [FunctionId] {
    let source = profile.sources.get(key.source as usize);
    source
        .and_then(|source| functions.get(&(source.hash, (key.start, key.end, key.ordinal))))
        .map_or(&[], Vec::as_slice)
}

/// `admits` says whether a text from the runs may be kept.
pub(crate) fn import(
    vm: &mut Vm,
    sources: &[(Hash, Rc<Source>)],
    profiles: &[Profile],
    admits: &dyn Fn(&str) -> bool,
) -> Training {
    let (mut functions, mut training) = (Functions::default(), Training::default());
    for (hash, source) in sources.iter().filter(|_| !profiles.is_empty()) {
        source
            .functions()
            .zip(function_places(vm, source))
            .for_each(|(function, place)| functions.entry((*hash, place)).or_default().push(function));
    }
    for (profile, shape) in profiles.iter().flat_map(|profile| profile.shapes.iter().map(move |shape| (profile, shape)))
    {
        if let Shape::Root { origin: Some(key), inline_capacity, .. } = *shape
            && let &[origin] = functions_of(&functions, profile, key)
        {
            let size = training.instance_sizes.entry(origin).or_default();
            *size = inline_capacity.max(*size);
        }
    }
    let mut patterns = FxHashMap::<u32, bool>::default();
    for profile in profiles {
        let names = profile.names.iter().map(|name| intern(vm, name, admits)).collect();
        let mut importer = Importer { vm, profile, functions: &functions, names, shapes: Vec::new() };
        for shape in &profile.shapes {
            let shape = importer.shape(shape, &training.instance_sizes);
            importer.shapes.push(shape);
        }
        importer.add_functions(&mut training);
        for &fuse in Fuse::ALL {
            if profile.broken.iter().any(|&word| importer.word(word) == format!("{fuse:?}")) {
                importer.vm.blow(fuse);
            }
        }
        for (name, flags, has_run) in &profile.patterns {
            importer
                .pattern(*name, flags)
                .into_iter()
                .for_each(|number| *patterns.entry(number).or_default() |= has_run);
        }
    }
    training.patterns = patterns.into_iter().collect();
    training.patterns.sort_by_cached_key(|&(number, _)| (vm.pattern(number).source, vm.pattern(number).flags.bits()));
    training
}

fn intern(vm: &mut Vm, name: &Name, admits: &dyn Fn(&str) -> bool) -> Option<Atom> {
    let text = Text::Utf16(&name.text);
    let words = if name.is_symbol { vm.atoms.symbol_description(text)? } else { text };
    admits(&words.to_string()).then(|| {
        let atom = vm.intern_identity(text, name.is_symbol);
        vm.atoms.pin(atom)
    })
}

impl Importer<'_> {
    fn function(&self, key: FunctionKey) -> Option<FunctionId> {
        if let &[function] = functions_of(self.functions, self.profile, key) { Some(function) } else { None }
    }

    fn word(&self, index: u32) -> &str {
        self.profile.words.get(index as usize).map_or("", String::as_str)
    }

    fn name(&self, index: u32) -> Option<Atom> {
        *self.names.get(index as usize)?
    }

    fn shape(&mut self, shape: &Shape, instance_sizes: &FxHashMap<FunctionId, u8>) -> Option<ShapeWord> {
        let made = match *shape {
            Shape::Child { parent, name, attributes } => {
                let (parent, name) = ((*self.shapes.get(parent as usize)?)?, self.name(name)?);
                let may_grow =
                    self.vm.shapes.get(parent).count() < Vm::MAX_SHAPED && self.vm.shapes.find(parent, name).is_none();
                let entry = ShapeEntry::new(name, Attributes::from_bits(attributes).filter(|_| may_grow)?);
                self.vm.shapes.child(parent, entry)
            }
            Shape::Root { kind, flags, inline_capacity, origin } => {
                let kind = *Kind::ALL
                    .iter()
                    .find(|known| **known >= Kind::Object && format!("{known:?}") == self.word(kind))?;
                let mut root = Root::new(kind, inline_capacity.into());
                if let Some(key) = origin {
                    let origin = self.function(key).filter(|_| kind == Kind::Object)?;
                    root = Root { origin, ..Root::new(kind, instance_sizes[&origin].into()) };
                    // The roots of one constructor must agree on their capacity, and a run starts from this one.
                    self.vm.shapes.root(root);
                }
                self.vm.shapes.root(Root { flags: ShapeFlags::from_bits(flags)?, ..root })
            }
        };
        Some(self.vm.shapes.pin(made))
    }

    fn add_functions(&mut self, training: &mut Training) {
        let profile = self.profile;
        for recorded in profile.functions.iter().filter(|recorded| recorded.calls > 0 || !recorded.sites.is_empty()) {
            for &function in functions_of(self.functions, profile, recorded.key) {
                let pcs: FxHashMap<_, u32> = site_places(&self.vm.body(function)).zip(0..).collect();
                let observe = |site: &Site| {
                    let (operation, seen) = (self.word(site.operation), self.observation(site));
                    let (operation, seen) = match operation.strip_suffix(CALLEE) {
                        Some(operation) => {
                            (operation, Observation { callees: vec![seen.target], ..Observation::default() })
                        }
                        None => (operation, seen),
                    };
                    Some((*pcs.get(&(site.offset, operation, site.ordinal))?, seen))
                };
                let feedback = Feedback {
                    calls: recorded.calls,
                    observations: recorded.sites.iter().filter_map(observe).collect(),
                };
                let known = training.feedback.entry(function).or_insert_with(|| {
                    training.order.push(function);
                    Rc::default()
                });
                Rc::make_mut(known).merge(&feedback);
            }
        }
    }

    fn observation(&self, site: &Site) -> Observation {
        let mut seen = FxHashSet::default();
        let shapes = site
            .shapes
            .iter()
            .filter_map(|&index| *self.shapes.get(index as usize)?)
            .filter(|&shape| seen.insert(shape));
        let key = site.key.and_then(|key| self.name(key));
        let mut observation = Observation {
            bits: site.bits,
            access: Access::from_bits_truncate(site.access),
            shapes: shapes.take(MAX_SHAPES).collect(),
            key: key.unwrap_or_default(),
            ..Observation::default()
        };
        if observation.shapes.len() < site.shapes.len() {
            observation.access |= Access::MEGAMORPHIC;
        }
        if key.is_none() && site.key.is_some() {
            observation.access |= Access::MANY_KEYS;
        }
        if let Some(calls) = &site.calls {
            let callee = match calls.callee {
                Callee::Many => None,
                Callee::Script(key) => self.function(key),
                Callee::Native(word) => Known::ALL
                    .iter()
                    .find(|known| format!("{known:?}") == self.word(word))
                    .map(|&known| FunctionId(known as u32)),
            };
            observation.target = Target::new(callee, calls.count).with_flags(calls.is_through_call, calls.is_loose);
        }
        observation
    }

    fn pattern(&mut self, name: u32, flags: &str) -> Option<u32> {
        let source = self.name(name).filter(|&source| !self.vm.atoms.is_symbol(source))?;
        self.vm
            .compile_pattern(source, thermos_vm::PatternFlags::parse(&flags.encode_utf16().collect::<Vec<u16>>())?)
            .ok()
    }
}
