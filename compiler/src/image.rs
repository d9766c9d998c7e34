//! Assembles an image from modules and profiles. The same input gives the same bytes.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use thermos_bytecode::wire::Wire;
use thermos_cache_format::{
    Consulted, Fingerprint, Hash, ImageWriter, Kept, Module, Modules, Profile, Resolved, Section, Texts, source_hash,
};
use thermos_codegen::Cpu;
use thermos_node::Resolution;
use thermos_vm::{FIRST_FUNCTION, FunctionId, Goal, Origin, Place, Source, Vm};

use crate::machine_code::{self, MachineCode};
use crate::paths::Base;
use crate::profile::{self, Training};
use crate::tables::{FunctionRow, PatternRow, Span};
use crate::vocabulary::Vocabulary;

pub enum Code {
    /// In the VM that builds.
    Loaded(Rc<Source>),
    Text(String, Goal),
    Json(String),
}

pub struct File {
    pub module: Resolution,
    pub code: Code,
    /// See [`Module::file`].
    pub identity: Option<(Hash, Option<Fingerprint>)>,
}

pub enum Purpose {
    /// Its paths are relative to this folder, and it holds none of a training run's data.
    Ship(Base),
    Cache(Kept),
}

pub struct Input {
    /// The entry comes first.
    pub files: Vec<File>,
    pub resolved: Vec<Resolved>,
    pub consulted: Vec<Consulted>,
    pub profiles: Vec<Profile>,
}

pub struct Build<'a> {
    pub purpose: Purpose,
    /// `None` for no machine code.
    pub cpu: Option<Cpu>,
    pub wants_object: bool,
    /// Gets the number of functions compiled so far, and of all. Any thread may call it.
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
}

#[derive(Clone, Copy, Debug)]
pub struct Summary {
    pub modules: usize,
    pub functions: usize,
    pub compiled: usize,
    pub code_bytes: usize,
}

pub struct Built {
    pub image: Vec<u8>,
    pub object: Option<Vec<u8>>,
    pub summary: Summary,
}

/// The list of modules and their texts, as they grow.
#[derive(Default)]
struct Envelope {
    modules: Vec<Module>,
    texts: Texts,
    sources: Vec<(Hash, Rc<Source>)>,
}

impl Envelope {
    fn add(&mut self, text: &str, source: Option<Rc<Source>>) -> &mut Module {
        let goal = source.as_ref().map(|source| source.goal.to_bytes()).unwrap_or_default();
        let starts: Vec<_> =
            Place::checkpoints(text).into_iter().map(|place| [place.offset, place.line, place.column]).collect();
        let (hash, checkpoints) = (source_hash(text, &goal), self.texts.add(text, &starts));
        let (first_function, function_count) =
            source.as_ref().map_or((0, 0), |source| (source.first.0, source.function_count));
        self.sources.extend(source.map(|source| (hash, source)));
        let text_length = text.len() as u32;
        self.modules.push(Module {
            path: Vec::new(),
            format: 0,
            goal,
            hash,
            text_length,
            checkpoints,
            first_function,
            function_count,
            file: None,
        });
        self.modules.last_mut().expect("it was just added")
    }

    fn add_file(
        &mut self,
        vm: &mut Vm,
        file: File,
        base: &Base,
        vocabulary: &mut Option<Vocabulary>,
    ) -> Result<(), String> {
        let (text, source) = match file.code {
            Code::Json(text) => (text.into(), None),
            Code::Loaded(source) => (vm.source_text(&source), Some(source)),
            Code::Text(text, goal) => {
                let source = vm
                    .load_source(&file.module.path.to_string_lossy(), Origin::File, text, goal)
                    .map_err(|pending| crate::explain(vm, pending))?;
                (vm.source_text(&source), Some(source))
            }
        };
        vocabulary.iter_mut().for_each(|vocabulary| vocabulary.add(&text));
        let module = self.add(&text, source);
        (module.path, module.format, module.file) =
            (base.store(&file.module.path).into_owned(), file.module.format as u8, file.identity);
        Ok(())
    }

    fn add_generated(&mut self, vm: &mut Vm, profiles: &[Profile], vocabulary: &mut Option<Vocabulary>) {
        let mut seen = FxHashSet::default();
        let sources = profiles.iter().flat_map(|profile| &profile.sources).filter(|source| seen.insert(source.hash));
        for (goal, text, is_internal) in sources.filter_map(|source| source.generated.as_ref()) {
            vocabulary.iter_mut().filter(|_| *is_internal).for_each(|vocabulary| vocabulary.add(text));
            let origin = if *is_internal { Origin::Internal } else { Origin::Generated(None) };
            let goal =
                Goal::from_bytes(goal).filter(|_| vocabulary.as_ref().is_none_or(|vocabulary| vocabulary.admits(text)));
            if let Some(source) = goal.and_then(|goal| vm.load_source("", origin, text.clone(), goal).ok()) {
                self.add(text, Some(source));
            }
        }
    }

    fn finish(mut self, mut resolved: Vec<Resolved>, consulted: Vec<Consulted>, writer: &mut ImageWriter) {
        let entry = (self.modules[0].path.clone(), self.modules[0].format);
        self.modules.sort_by(|a, b| (&a.path, a.hash).cmp(&(&b.path, b.hash)));
        resolved.sort();
        let entry = self
            .modules
            .iter()
            .position(|module| (&module.path, module.format) == (&entry.0, entry.1))
            .expect("it is among them") as u32;
        writer.set(Section::Modules, Modules { modules: self.modules, entry, resolved, consulted }.to_bytes());
        writer.set(Section::Texts, self.texts.0);
    }
}

/// `vm` must have run nothing, and have loaded no source but those in `input`.
pub fn build(vm: &mut Vm, input: Input, build: Build) -> Result<Built, String> {
    let (base, kept) = match build.purpose {
        Purpose::Ship(base) => (base, None),
        Purpose::Cache(kept) => (Base(None), Some(kept)),
    };
    let mut vocabulary = (kept.is_none() && !input.profiles.is_empty()).then(Vocabulary::of_builtins).transpose()?;
    let (mut envelope, modules) = (Envelope::default(), input.files.len());
    for file in input.files {
        envelope.add_file(vm, file, &base, &mut vocabulary)?;
    }
    envelope.add_generated(vm, &input.profiles, &mut vocabulary);
    let training = profile::import(vm, &envelope.sources, &input.profiles, &|text| {
        vocabulary.as_ref().is_none_or(|known| known.admits(text))
    });
    let portable = profile::export(vm, &training).to_bytes();

    let function_end =
        vm.sources().map(|source| source.first.0 + source.function_count).max().unwrap_or(FIRST_FUNCTION.0);
    let sources: Vec<_> = envelope.sources.iter().map(|(_, source)| source.clone()).collect();
    let (rows, bytecode, feedback) = encode_functions(vm, &sources, &training, function_end);
    let (patterns, programs) = encode_patterns(vm, &training);
    let atoms = vm.atoms.export();
    let MachineCode { index, rows: code_rows, metadata, object, links } =
        machine_code::compile(vm, &training, &atoms.offsets, function_end, build.cpu, build.progress);
    let shapes = vm.shapes.export();

    let mut writer = ImageWriter::new(|directory| {
        (directory.engine, directory.cpu, directory.kept) = (crate::engine(), build.cpu.map_or(0, |cpu| cpu.0), kept);
        directory.is_trained = build.cpu.is_some() && !input.profiles.is_empty();
        (directory.function_end, directory.cell_count, directory.column_count) =
            (function_end, links.cell_count, links.column_count);
    });
    envelope.finish(input.resolved, input.consulted, &mut writer);
    let sections: [(Section, &[u8]); 16] = [
        (Section::Profile, &portable),
        (Section::AtomCells, bytemuck::cast_slice(&atoms.cells)),
        (Section::AtomOffsets, bytemuck::cast_slice(&atoms.offsets)),
        (Section::AtomIndex, bytemuck::cast_slice(&atoms.index)),
        (Section::Shapes, bytemuck::cast_slice(&shapes.rows)),
        (Section::ShapeEntries, bytemuck::cast_slice(&shapes.entries)),
        (Section::ShapeIndex, bytemuck::cast_slice(&shapes.index)),
        (Section::Functions, bytemuck::cast_slice(&rows)),
        (Section::Bytecode, &bytecode),
        (Section::Feedback, &feedback),
        (Section::CodeIndex, bytemuck::cast_slice(&index)),
        (Section::CodeRows, bytemuck::cast_slice(&code_rows)),
        (Section::Metadata, &metadata),
        (Section::Patterns, bytemuck::cast_slice(&patterns)),
        (Section::Programs, &programs),
        (Section::Code, object.text()),
    ];
    sections.into_iter().for_each(|(section, bytes)| writer.set(section, bytes));
    let functions = sources.iter().map(|source| source.function_count as usize).sum();
    let summary = Summary { modules, functions, compiled: code_rows.len(), code_bytes: object.text().len() };
    Ok(Built { image: writer.finish(), object: build.wants_object.then(|| object.to_elf()), summary })
}

/// What ran comes first and in order, so that a run touches few chunks.
fn encode_functions(
    vm: &mut Vm,
    sources: &[Rc<Source>],
    training: &Training,
    end: u32,
) -> (Vec<FunctionRow>, Vec<u8>, Vec<u8>) {
    let (mut rows, mut bytecode, mut feedback) = (vec![FunctionRow::default(); end as usize], Vec::new(), Vec::new());
    let unused = sources
        .iter()
        .flat_map(|source| source.functions())
        .filter(|function| !training.feedback.contains_key(function));
    for function in training.order.iter().copied().chain(unused).collect::<Vec<FunctionId>>() {
        let row = &mut rows[function.0 as usize];
        row.bytecode =
            Span::appended(&mut bytecode, |out| (vm.function_header(function), vm.body(function)).write(out));
        row.feedback = Span::appended(&mut feedback, |out| {
            training.feedback.get(&function).into_iter().for_each(|seen| seen.write(out))
        });
    }
    (rows, bytecode, feedback)
}

fn encode_patterns(vm: &mut Vm, training: &Training) -> (Vec<PatternRow>, Vec<u8>) {
    let mut programs = Vec::new();
    let row = |&(number, _): &(u32, bool)| {
        let pattern = vm.pattern(number);
        let program = Span::appended(&mut programs, |out| out.extend(bytemuck::cast_slice(&pattern.program)));
        PatternRow { source: pattern.source.0, flags: pattern.flags.bits().into(), program }
    };
    (training.patterns.iter().map(row).collect(), programs)
}
