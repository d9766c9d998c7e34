//! A mapped image as the VM's stored code.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use bytemuck::Pod;
use rustc_hash::FxHashMap;
use thermos_bytecode::wire::Wire;
use thermos_bytecode::{FunctionBody, FunctionHeader};
use thermos_cache_format::{ArchivedModule, Image, Profile, Section, frames_of, read_text, source_hash};
use thermos_compiler::paths::Base;
use thermos_compiler::tables::{CodeRow, FunctionRow, PatternRow};
use thermos_compiler::{Cpu, engine};
use thermos_node::{Format, Resolution};
use thermos_vm::{
    Atom, AtomRows, Feedback, FunctionId, Goal, MachineCode, Place, ShapeRows, Stored, StoredCode, StoredSource,
};

use crate::parallel::in_parallel;
use crate::{Load, Rejection};

/// With less machine code than this, starting a thread costs more than it saves.
const WORTH_A_THREAD: usize = 400 << 10;

type TextKey = (u32, (usize, usize));

pub struct Program {
    pub image: Arc<Image>,
    pub base: Base,
    /// Of an image that was run by name.
    pub(crate) path: OnceCell<PathBuf>,
    may_run_code: Cell<bool>,
    /// Short parts of sources that have been read, by module and frames. Stack traces come back to the same ones.
    texts: RefCell<FxHashMap<TextKey, (Place, Rc<String>)>>,
}

impl Program {
    pub fn new(image: Image, base: Base) -> Rc<Program> {
        Rc::new(Program {
            image: Arc::new(image),
            base,
            path: OnceCell::new(),
            may_run_code: Cell::new(false),
            texts: RefCell::default(),
        })
    }

    /// The image that fills `range` of a file, or all of it.
    pub fn open(path: &Path, file: &File, range: Option<Range<u64>>) -> Result<Rc<Program>, String> {
        let explain = |error: &dyn std::fmt::Display| format!("Cannot run {}: {error}", path.display());
        // An executable that was cut short or stripped claims more than it has, and reading that would be a fault.
        let length = file.metadata().map_err(|error| explain(&error))?.len();
        let range = range.map_or(0..length, |range| range.start.min(length)..range.end.min(length));
        let image = Image::open(file, range).map_err(|error| explain(&error))?;
        let path = std::fs::canonicalize(path).map_err(|error| explain(&error))?;
        let base = Base(path.parent().filter(|_| image.directory.kept.is_none()).map(Path::to_owned));
        let program = Program::new(image, base);
        program.path.get_or_init(|| path);
        Ok(program)
    }

    /// An image that behaves as if it lay in `folder`.
    pub fn from_bytes(bytes: &[u8], folder: &Path) -> Result<Rc<Program>, String> {
        let image = Image::from_bytes(bytes).map_err(|error| format!("Cannot run the image: {error}"))?;
        let folder = std::fs::canonicalize(folder).map_err(|error| format!("{}: {error}", folder.display()))?;
        let base = Base(image.directory.kept.is_none().then_some(folder));
        Ok(Program::new(image, base))
    }

    pub fn entry(&self) -> Option<Resolution> {
        let modules = self.image.modules();
        let entry = modules.modules.get(modules.entry.to_native() as usize)?;
        Some(Resolution { path: self.base.restore(&entry.path), format: *Format::ALL.get(usize::from(entry.format))? })
    }

    /// What a load of it is, if all of it can be used.
    pub fn load(&self) -> Load {
        if self.image.directory.is_trained { Load::Hot } else { Load::Warm }
    }

    pub fn profile(&self) -> Option<Profile> {
        Profile::from_bytes(self.image.section(Section::Profile)?).ok()
    }

    pub fn whole_text(&self, module: usize) -> Option<String> {
        self.text(module as u32, 0..u32::MAX).map(|(_, text)| Rc::unwrap_or_clone(text))
    }

    pub(crate) fn check_engine(&self) -> Result<(), Rejection> {
        if self.image.directory.engine == engine() { Ok(()) } else { Err(Rejection::EngineChanged) }
    }

    /// Checks the tables that have no fallback.
    pub(crate) fn stored(self: &Rc<Self>) -> Result<Stored, Rejection> {
        let directory = &self.image.directory;
        self.check_engine()?;
        let whole =
            |section| self.rows(section, 0..self.image.size_of(section)).map(Cow::Borrowed).ok_or(Rejection::Damaged);
        let cells =
            self.rows(Section::AtomCells, 0..self.image.size_of(Section::AtomCells)).ok_or(Rejection::Damaged)?;
        Ok(Stored {
            code: self.clone(),
            atoms: AtomRows {
                cells: Cow::Borrowed(cells),
                offsets: whole(Section::AtomOffsets)?,
                index: whole(Section::AtomIndex)?,
            },
            shapes: ShapeRows {
                rows: whole(Section::Shapes)?,
                entries: whole(Section::ShapeEntries)?,
                index: whole(Section::ShapeIndex)?,
            },
            cell_count: directory.cell_count,
            column_count: directory.column_count,
        })
    }

    pub(crate) fn enable_machine_code(&self) -> Result<(), Rejection> {
        if !Cpu::has(Cpu(self.image.directory.cpu)) {
            return Err(Rejection::Cpu);
        }
        self.may_run_code.set(self.image.make_executable());
        if self.may_run_code.get() { Ok(()) } else { Err(Rejection::NoExecutableMemory) }
    }

    /// Code lies in order of first use, so another core can hash it, and take its page faults, before it is needed.
    /// It first takes a share of the largest table, and last does `then`.
    pub(crate) fn check_ahead(&self, then: Option<impl FnOnce() + Send + 'static>) {
        if then.is_some() || self.image.size_of(Section::Code) >= WORTH_A_THREAD {
            let image = self.image.clone();
            in_parallel(move || {
                image.check_ahead(&[Section::AtomCells]);
                image.check_ahead(&[Section::Code, Section::Metadata]);
                image.check_ahead(&[Section::CodeIndex, Section::CodeRows, Section::Functions]);
                then.into_iter().for_each(|work| work());
            });
        }
    }

    pub(crate) fn stored_source(&self, number: usize) -> Option<StoredSource> {
        let module = self.image.modules().modules.get(number)?;
        let (first, function_count) = (FunctionId(module.first_function.into()), module.function_count.into());
        Some(StoredSource { number: number as u32, goal: Goal::from_bytes(&module.goal)?, first, function_count })
    }

    /// For a cache entry whose own copy is damaged.
    fn text_on_disk(&self, module: &ArchivedModule) -> Option<String> {
        module.file()?;
        let text = encoding_rs::UTF_8.decode(&std::fs::read(self.base.restore(&module.path)).ok()?).0.into_owned();
        (source_hash(&text, &module.goal) == module.hash).then_some(text)
    }

    fn rows<T: Pod>(&self, section: Section, bytes: Range<usize>) -> Option<&'static [T]> {
        let rows: &[T] = bytemuck::try_cast_slice(self.image.part(section, bytes)?).ok()?;
        // SAFETY: only the VM gets these, and it holds the program, and so the mapping, for as long as it lives.
        Some(unsafe { std::slice::from_raw_parts(rows.as_ptr(), rows.len()) })
    }

    fn row<T: Pod>(&self, section: Section, index: u32) -> Option<T> {
        let start = index as usize * size_of::<T>();
        self.rows(section, start..start + size_of::<T>()).map(|rows| rows[0])
    }

    fn bytecode(&self, function: FunctionId) -> Option<&'static [u8]> {
        self.rows(Section::Bytecode, self.row::<FunctionRow>(Section::Functions, function.0)?.bytecode.range())
    }

    pub(crate) fn code_row(&self, place: u32) -> Option<CodeRow> {
        self.row(Section::CodeRows, self.row::<u32>(Section::CodeIndex, place)?.checked_sub(1)?)
    }

    fn code_at(&self, place: u32) -> Option<MachineCode> {
        self.code_of(self.code_row(place)?)
    }

    fn code_of(&self, row: CodeRow) -> Option<MachineCode> {
        self.may_run_code.get().then_some(())?;
        Some(MachineCode {
            code: self.rows(Section::Code, row.code.range())?,
            metadata: self.rows(Section::Metadata, row.metadata.range())?,
        })
    }
}

// SAFETY: `stored` hands this to a VM only if this engine wrote the image, and every byte is checked before use.
unsafe impl StoredCode for Program {
    fn function_end(&self) -> u32 {
        self.image.directory.function_end
    }

    fn find_text(&self, text: &str, goal: &Goal) -> Option<StoredSource> {
        let modules = Some(self.image.modules()).filter(|modules| modules.has_generated())?;
        self.stored_source(modules.find_generated(&source_hash(text, &goal.to_bytes()))?)
    }

    fn text(&self, source: u32, range: Range<u32>) -> Option<(Place, Rc<String>)> {
        let module = self.image.modules().modules.get(source as usize)?;
        let key @ (_, frames @ (first, last)) = (source, frames_of(module, range)?);
        if let Some(known) = self.texts.borrow().get(&key) {
            return Some(known.clone());
        }
        let Some(([offset, line, column], text)) = read_text(&self.image, module, frames) else {
            return self.text_on_disk(module).map(|text| (Place::START, Rc::new(text)));
        };
        let part = (Place { offset, line, column }, Rc::new(text));
        self.texts.borrow_mut().extend((last - first <= 1).then(|| (key, part.clone())));
        Some(part)
    }

    fn header(&self, function: FunctionId) -> Option<FunctionHeader> {
        Wire::read(&mut self.bytecode(function)?)
    }

    fn body(&self, function: FunctionId) -> Option<FunctionBody> {
        <(FunctionHeader, FunctionBody)>::read(&mut self.bytecode(function)?).map(|(_, body)| body)
    }

    fn feedback(&self, function: FunctionId) -> Option<Feedback> {
        Wire::read(
            &mut self
                .rows(Section::Feedback, self.row::<FunctionRow>(Section::Functions, function.0)?.feedback.range())?,
        )
    }

    fn machine_code(&self, function: FunctionId) -> Option<MachineCode> {
        self.code_at(function.0)
    }

    fn loop_code(&self, function: FunctionId, pc: u32) -> Option<MachineCode> {
        let rows = (self.row::<u32>(Section::CodeIndex, function.0).filter(|&number| number > 0)?..)
            .map_while(|number| self.row::<CodeRow>(Section::CodeRows, number));
        self.code_of(rows.take_while(|row| row.loop_mark > 0).find(|row| row.loop_mark == pc + 1)?)
    }

    fn pattern(&self, source: Atom, flags: u8) -> Option<(u32, &'static [u32])> {
        let patterns = self.rows::<PatternRow>(Section::Patterns, 0..self.image.size_of(Section::Patterns))?;
        let number = patterns.binary_search_by_key(&(source.0, flags.into()), |row| (row.source, row.flags)).ok()?;
        Some((number as u32, self.rows(Section::Programs, patterns[number].program.range())?))
    }

    fn pattern_code(&self, number: u32, wide: bool) -> Option<MachineCode> {
        self.code_at(self.function_end() + number * 2 + u32::from(wide))
    }
}
