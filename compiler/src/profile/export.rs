//! Writes feedback as a profile.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use thermos_cache_format::profile::{Callee, Calls, Function, FunctionKey, Name, Shape, Site, Source};
use thermos_cache_format::{Profile, source_hash};
use thermos_vm::feedback::Access;
use thermos_vm::{Atom, FunctionId, Fuse, Known, Observation, Origin, Root, ShapeWord, Value, Vm};

use super::{CALLEE, Training, function_places, site_places};

/// A function's start and end, and its ordinal among those that have the same.
type Extent = (u32, u32, u32);

/// This share of a constructor's instances should hold all of their properties inline.
const FITTING_PERCENT: usize = 95;
/// A program that generates code or patterns without end would fill its profile with them.
const MAX_GENERATED: usize = 2000;
const MAX_PATTERNS: usize = 10_000;

/// All that a program's run has shown.
pub fn record(vm: &mut Vm) -> Profile {
    let order = vm.interpreted_functions();
    let feedback = order.iter().map(|&function| (function, Rc::new(vm.own_feedback(function)))).collect();
    let patterns = vm.patterns().map(|(number, pattern)| (number, pattern.has_run())).take(MAX_PATTERNS).collect();
    let training = Training { order, feedback, patterns, instance_sizes: instance_sizes(vm) };
    export(vm, &training)
}

/// A short run has hardly collected, so its heap still shows what its objects grew to.
fn instance_sizes(vm: &Vm) -> FxHashMap<FunctionId, u8> {
    let mut objects_by_shape = FxHashMap::<ShapeWord, usize>::default();
    vm.heap.for_each_small_cell(|cell| {
        Value::from(cell)
            .as_object()
            .into_iter()
            .for_each(|object| *objects_by_shape.entry(object.shape()).or_default() += 1)
    });
    let mut histograms = FxHashMap::<FunctionId, [usize; Root::MAX_INLINE + 1]>::default();
    for (shape, objects) in objects_by_shape {
        let row = vm.shapes.get(shape);
        if row.root().origin.0 != 0 {
            histograms.entry(row.root().origin).or_insert([0; _])[row.count().min(Root::MAX_INLINE)] += objects;
        }
    }
    let size = |histogram: [usize; _]| {
        let mut missing = (histogram.iter().sum::<usize>() * FITTING_PERCENT).div_ceil(100);
        histogram.iter().position(|&objects| (missing = missing.saturating_sub(objects), missing == 0).1).unwrap_or(0)
            as u8
    };
    histograms.into_iter().map(|(origin, histogram)| (origin, size(histogram))).collect()
}

struct Exporter<'a> {
    vm: &'a mut Vm,
    training: &'a Training,
    profile: Profile,
    /// By the first function of each source that the profile has.
    sources: FxHashMap<FunctionId, (u32, Vec<Extent>)>,
    words: FxHashMap<String, u32>,
    names: FxHashMap<Atom, Option<u32>>,
    shapes: FxHashMap<ShapeWord, Option<u32>>,
}

pub fn export(vm: &mut Vm, training: &Training) -> Profile {
    let (sources, words, names, shapes) = Default::default();
    let mut exporter = Exporter { vm, training, profile: Profile::default(), sources, words, names, shapes };
    exporter.add_sources();
    for &function in &training.order {
        exporter.add_function(function);
    }
    // Shapes that no site has seen are worth keeping too: the next run need not make them.
    for shape in exporter.vm.shapes.all().collect::<Vec<_>>() {
        if exporter.vm.shapes.entries(shape).last().is_none_or(|entry| exporter.vm.atoms.is_pinned(entry.name())) {
            exporter.shape(shape);
        }
    }
    for &(number, has_run) in &training.patterns {
        let pattern = exporter.vm.pattern(number);
        let (source, flags) = (pattern.source, pattern.flags.to_string());
        let name = exporter.name(source);
        exporter.profile.patterns.extend(name.map(|name| (name, flags, has_run)));
    }
    for &fuse in Fuse::ALL {
        let word = (!exporter.vm.is_intact(fuse)).then(|| exporter.word(&format!("{fuse:?}")));
        exporter.profile.broken.extend(word);
    }
    exporter.profile
}

impl Exporter<'_> {
    fn add_sources(&mut self) {
        let mut generated = 0;
        for source in self.vm.sources().filter(|source| source.realm.0 == 0).cloned().collect::<Vec<_>>() {
            generated += usize::from(source.origin != Origin::File);
            if source.origin != Origin::File && generated > MAX_GENERATED {
                continue;
            }
            let (text, goal) = (self.vm.source_text(&source), source.goal.to_bytes());
            self.sources.insert(source.first, (self.profile.sources.len() as u32, function_places(self.vm, &source)));
            let hash = source_hash(&text, &goal);
            let generated =
                (source.origin != Origin::File).then(|| (goal, text.to_string(), source.origin == Origin::Internal));
            self.profile.sources.push(Source { hash, generated });
        }
    }

    fn function(&self, function: FunctionId) -> Option<FunctionKey> {
        let first = self.vm.find_source(function)?.first;
        let (source, places) = self.sources.get(&first)?;
        let (start, end, ordinal) = places[(function.0 - first.0) as usize];
        Some(FunctionKey { source: *source, start, end, ordinal })
    }

    fn word(&mut self, word: &str) -> u32 {
        self.words.get(word).copied().unwrap_or_else(|| {
            self.profile.words.push(word.into());
            *self.words.entry(word.into()).or_insert(self.profile.words.len() as u32 - 1)
        })
    }

    fn name(&mut self, atom: Atom) -> Option<u32> {
        *self.names.entry(atom).or_insert_with(|| {
            let (text, is_symbol) = self.vm.atoms.identity(atom)?;
            self.profile.names.push(Name { text: text.units().collect(), is_symbol });
            Some(self.profile.names.len() as u32 - 1)
        })
    }

    /// `None` for a shape that another process could not know.
    fn shape(&mut self, shape: ShapeWord) -> Option<u32> {
        let ancestors = std::iter::successors(Some(shape), |&shape| self.vm.shapes.parent(shape));
        let missing: Vec<ShapeWord> = ancestors.take_while(|shape| !self.shapes.contains_key(shape)).collect();
        for shape in missing.into_iter().rev() {
            let index = self
                .describe(shape)
                .map(|described| (self.profile.shapes.push(described), self.profile.shapes.len() as u32 - 1).1);
            self.shapes.insert(shape, index);
        }
        self.shapes[&shape]
    }

    fn describe(&mut self, shape: ShapeWord) -> Option<Shape> {
        if let Some((parent, &entry)) = self.vm.shapes.parent(shape).zip(self.vm.shapes.entries(shape).last()) {
            return Some(Shape::Child {
                parent: self.shapes[&parent]?,
                name: self.name(entry.name())?,
                attributes: entry.attributes().bits(),
            });
        }
        let root = self.vm.shapes.get(shape).root();
        let origin = if root.origin.0 == 0 { None } else { Some(self.function(root.origin)?) };
        let inline_capacity = self.training.instance_sizes.get(&root.origin).copied().unwrap_or(root.inline_capacity);
        Some(Shape::Root {
            kind: self.word(&format!("{:?}", root.kind)),
            flags: root.flags.bits(),
            inline_capacity,
            origin,
        })
    }

    fn add_function(&mut self, function: FunctionId) {
        let Some(key) = self.function(function) else { return };
        let (feedback, places) =
            (&self.training.feedback[&function], site_places(&self.vm.body(function)).collect::<Vec<_>>());
        let mut sites = Vec::with_capacity(feedback.observations.len());
        for (pc, observation) in &feedback.observations {
            let (offset, operation, ordinal) = places[*pc as usize];
            sites.push(self.site((offset, operation, ordinal), observation));
            for &target in &observation.callees {
                let seen = Observation { target, ..Observation::default() };
                sites.push(self.site((offset, &format!("{operation}{CALLEE}"), ordinal), &seen));
            }
        }
        self.profile.functions.push(Function { key, calls: feedback.calls, sites });
    }

    fn site(&mut self, (offset, operation, ordinal): (u32, &str, u32), seen: &Observation) -> Site {
        let shapes: Vec<u32> = seen.shapes.iter().filter_map(|&shape| self.shape(shape)).collect();
        let key = Some(seen.key).filter(|key| key.0 != 0).and_then(|key| self.name(key));
        let mut access = seen.access;
        if shapes.len() < seen.shapes.len() {
            access |= Access::MEGAMORPHIC;
        }
        if key.is_none() && seen.key.0 != 0 {
            access |= Access::MANY_KEYS;
        }
        let callee = seen.target.function().and_then(|function| match Known::from_function(function) {
            Some(known) => Some(Callee::Native(self.word(&format!("{known:?}")))),
            None => self.function(function).map(Callee::Script),
        });
        let (count, is_through_call, is_loose) =
            (seen.target.count(), seen.target.is_through_call(), seen.target.is_loose());
        let calls =
            (count > 0).then(|| Calls { callee: callee.unwrap_or(Callee::Many), count, is_through_call, is_loose });
        Site {
            offset,
            operation: self.word(operation),
            ordinal,
            bits: seen.bits,
            access: access.bits(),
            shapes,
            key,
            calls,
        }
    }
}
