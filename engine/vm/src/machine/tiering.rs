//! When a function gets machine code: at its first call if there is stored code, else once it is hot, and again if
//! its guesses keep failing.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Instant;

use rustc_hash::FxHashMap;
use thermos_bytecode::FunctionId;

use super::entry::{result_of, trampoline};
use super::metadata::{Record, SideExit};
use super::{LOOP_EXITED, MachineCode};
use crate::interpreter::Frame;
use crate::{JsResult, RealmId, Tier, Vm};

/// What a call takes from a function's countdown. An iteration of a loop takes one.
pub(crate) const CALL_HEAT: i32 = 8;
const HOT: i32 = 1000 * CALL_HEAT;
/// How often a function that waits for its code looks for it.
const POLL: i32 = 50 * CALL_HEAT;
const EXITS_BEFORE_RECOMPILING: u32 = 1000;
/// After this many tries, a function is compiled with no guesses.
const MAX_GUESSES: u8 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Job {
    /// With a `loop_pc`, the code takes the registers of an interpreter's frame and starts at that loop.
    Function {
        function: FunctionId,
        loop_pc: Option<u32>,
    },
    Pattern {
        number: u32,
        wide: bool,
    },
}

impl Job {
    fn function(self) -> Option<FunctionId> {
        if let Job::Function { function, .. } = self { Some(function) } else { None }
    }
}

/// A compiler for the running process.
///
/// # Safety
/// What it gives back is run with no checks, and must stay mapped until it is released or dropped.
pub unsafe trait Jit {
    /// Reads what it needs from the VM, and may do the rest on another thread. Gives the first function of each
    /// source that the code relies on.
    fn submit(&mut self, vm: &mut Vm, job: Job, tier: Tier) -> Vec<FunctionId>;

    /// The code at this address will not run again.
    fn release(&mut self, address: usize);

    /// A job that has ended, with its code unless it was refused. With `wait`, `None` means that none is left.
    fn finished(&mut self, wait: bool) -> Option<(Job, Option<MachineCode>)>;
}

pub(super) struct Compiled {
    pub(super) code: MachineCode,
    pub(super) job: Job,
    exits: Cell<u32>,
}

#[derive(Default)]
struct Progress {
    tries: u8,
    is_pending: bool,
    is_refused: bool,
    /// The code for an entry at a loop.
    loop_entry: Option<usize>,
}

pub(crate) struct Tiering {
    jit: Option<Box<dyn Jit>>,
    /// By address.
    compiled: BTreeMap<usize, Rc<Compiled>>,
    /// The exits that have been taken, by return address.
    exits: FxHashMap<usize, Rc<(Rc<Compiled>, SideExit)>>,
    progress: FxHashMap<Job, Progress>,
    loop_heat: FxHashMap<Job, i32>,
    /// The addresses of unloaded code, until the JIT is next asked for more.
    released: Vec<usize>,
    cells_taken: u32,
    columns_taken: u32,
}

pub(crate) enum LoopEntry {
    Returned(JsResult),
    /// Go on with the innermost frame.
    Interpret,
}

impl Tiering {
    pub(crate) fn new((cells_taken, columns_taken): (u32, u32)) -> Tiering {
        Tiering {
            jit: None,
            compiled: BTreeMap::new(),
            exits: FxHashMap::default(),
            progress: FxHashMap::default(),
            loop_heat: FxHashMap::default(),
            released: Vec::new(),
            cells_taken,
            columns_taken,
        }
    }

    pub(super) fn compiled_at(&self, return_address: usize) -> &Rc<Compiled> {
        self.compiled.range(..return_address).next_back().expect("code is added before it runs").1
    }

    pub(super) fn exit_at(&mut self, return_address: usize) -> Rc<(Rc<Compiled>, SideExit)> {
        self.exits.get(&return_address).cloned().unwrap_or_else(|| {
            let compiled = self.compiled_at(return_address).clone();
            let Some(Record::Exit(exit)) = compiled.code.record_at(return_address) else {
                unreachable!("every exit has a record")
            };
            self.exits.entry(return_address).or_insert(Rc::new((compiled, exit))).clone()
        })
    }
}

impl Vm {
    pub fn set_jit(&mut self, jit: Box<dyn Jit>) {
        self.tiering.jit = Some(jit);
    }

    /// How many cache cells and columns stored code has taken.
    pub fn stored_cells_and_columns(&self) -> (u32, u32) {
        (self.tiering.cells_taken, self.tiering.columns_taken)
    }

    /// How many stored functions have been called that have no stored machine code.
    pub fn untrained_functions(&self) -> usize {
        let called = self.codes.iter().filter(|code| code.calls.get() > 0);
        called
            .filter(|code| {
                self.stored_for(code.function).is_some_and(|stored| stored.feedback(code.function).is_none())
            })
            .count()
    }

    /// The functions whose machine code is running or on its way.
    pub(crate) fn busy_machine_functions(&self) -> impl Iterator<Item = FunctionId> {
        let mut frames = self.machine_frames();
        let running =
            std::iter::from_fn(move || frames.take_return_address()).map(|at| self.tiering.compiled_at(at).job);
        let pending = self.tiering.progress.iter().filter(|(_, progress)| progress.is_pending).map(|(&job, _)| job);
        running.chain(pending).filter_map(Job::function)
    }

    pub(crate) fn drop_machine_code(&mut self, is_gone: impl Fn(FunctionId) -> bool) {
        let stays = |job: &Job| !job.function().is_some_and(&is_gone);
        self.tiering.progress.retain(|job, _| stays(job));
        self.tiering.loop_heat.retain(|job, _| stays(job));
        self.tiering.exits.retain(|_, taken| stays(&taken.0.job));
        let gone: Vec<_> = self.tiering.compiled.extract_if(.., |_, compiled| !stays(&compiled.job)).collect();
        for (address, compiled) in gone {
            compiled.job.function().inspect(|&function| self.set_entry(function, self.core.link_stub));
            self.tiering.released.push(address);
        }
    }

    pub(crate) fn first_countdown(&self, function: FunctionId) -> i32 {
        match (self.options.stress.tier_up, self.options.max_tier) {
            // A side exit makes code for a function that has machine code, which its next call should use.
            _ if self.entry_of(function).is_some() => 0,
            _ if self.stored_for(function).is_some() && self.may_link() => 0,
            (true, Tier::Baseline) => 0,
            (true, _) => CALL_HEAT + 2,
            (false, _) => HOT,
        }
    }

    fn may_link(&self) -> bool {
        self.options.max_tier == Tier::Optimized && !self.options.stress.deopt
    }

    /// The function's entry, after linking its stored machine code if that has not been done.
    pub(super) fn link(&mut self, function: FunctionId) -> Option<usize> {
        self.entry_of(function).or_else(|| {
            let is_unchecked = self.existing_code(function).is_none_or(|code| code.calls.get() == 0);
            let code = self.stored_for(function).filter(|_| is_unchecked && self.may_link())?.machine_code(function)?;
            self.counters.functions_mapped += 1;
            self.add_code(Job::Function { function, loop_pc: None }, code);
            self.set_entry(function, code.address());
            Some(code.address())
        })
    }

    fn link_loop(&mut self, function: FunctionId, pc: u32) {
        let job = Job::Function { function, loop_pc: Some(pc) };
        let code =
            self.stored_for(function).filter(|_| self.may_link()).and_then(|stored| stored.loop_code(function, pc));
        code.into_iter().for_each(|code| self.add_code(job, code));
        self.tiering.progress.entry(job).or_default().loop_entry = code.map(|code| code.address());
    }

    /// The machine code for a call that is about to be made, if there is any by now.
    pub(crate) fn entry_for_call(&mut self, function: FunctionId) -> Option<usize> {
        if let Some(entry) = self.link(function) {
            return Some(entry);
        }
        let code = self.code(function);
        if code.calls.get() == 0 && !self.options.stress.tier_up {
            code.countdown.set(HOT);
        }
        code.countdown.set(code.countdown.get() - CALL_HEAT);
        if code.countdown.get() < 0 {
            code.countdown.set(self.advance(Job::Function { function, loop_pc: None }));
            self.entry_of(function).inspect(|_| code.countdown.set(0))?;
        }
        self.entry_of(function)
    }

    /// Asks for a job or looks for its result, and says how long to wait before doing so again.
    fn advance(&mut self, job: Job) -> i32 {
        let progress = self.tiering.progress.entry(job).or_default();
        if progress.is_refused || self.options.max_tier == Tier::Interpreter || self.core.realm != RealmId::default() {
            return i32::MAX;
        }
        if progress.tries == 0 {
            self.submit(job);
        }
        self.install_finished();
        POLL
    }

    pub(crate) fn submit(&mut self, job: Job) {
        let progress = self.tiering.progress.entry(job).or_default();
        let Some(mut jit) = self.tiering.jit.take() else {
            progress.is_refused = true;
            return;
        };
        (progress.is_pending, progress.tries) = (true, progress.tries + 1);
        let (tries, started) = (progress.tries, Instant::now());
        let tier = if tries > MAX_GUESSES { Tier::Baseline } else { self.options.max_tier };
        if self.options.trace.opt {
            let why = if tries == 1 { "it is hot" } else { "its guesses keep failing" };
            crate::tell!("[opt] compiling {} as {tier:?}: {why}", self.describe_job(job));
        }
        let relied_on = jit.submit(self, job, tier);
        job.function().inspect(|&function| self.source_of(function).relied_on.borrow_mut().extend(relied_on));
        self.tiering.released.drain(..).for_each(|address| jit.release(address));
        self.tiering.jit = Some(jit);
        self.counters.jit += started.elapsed();
    }

    pub(crate) fn add_code(&mut self, job: Job, code: MachineCode) {
        self.tiering.compiled.insert(code.address(), Rc::new(Compiled { code, job, exits: Cell::new(0) }));
        if self.options.perf_map {
            let line = format!("{:x} {:x} {}", code.address(), code.code.len(), self.describe_job(job).escape_debug());
            let map = std::fs::File::options()
                .create(true)
                .append(true)
                .open(format!("/tmp/perf-{}.map", std::process::id()));
            let _ = map.and_then(|mut map| std::io::Write::write_all(&mut map, (line + "\n").as_bytes()));
        }
    }

    pub fn describe_job(&mut self, job: Job) -> String {
        match job {
            Job::Function { function, loop_pc: None } => self.describe_function(function),
            Job::Function { function, loop_pc: Some(pc) } => {
                let position = self.code(function).body.positions[pc as usize];
                format!("the loop in {}", self.describe_place(function, position))
            }
            Job::Pattern { number, .. } => {
                let source = self.pattern(number).source;
                format!("/{}/", self.atom_text(source))
            }
        }
    }

    pub(crate) fn install_finished(&mut self) {
        while let Some((job, code)) =
            self.tiering.jit.as_mut().and_then(|jit| jit.finished(self.options.stress.tier_up))
        {
            if self.options.trace.opt {
                let outcome = code.map_or("was refused".into(), |code| format!("has {} bytes", code.code.len()));
                crate::tell!("[opt] {} {outcome}", self.describe_job(job));
            }
            let progress = self.tiering.progress.entry(job).or_default();
            (progress.is_pending, progress.is_refused) = (false, code.is_none());
            let Some(code) = code else { continue };
            match job {
                Job::Function { loop_pc: Some(_), .. } => progress.loop_entry = Some(code.address()),
                Job::Function { function, loop_pc: None } => {
                    self.set_entry(function, code.address());
                    self.code(function).countdown.set(0);
                }
                // SAFETY: the JIT promises it.
                Job::Pattern { number, wide } => unsafe { self.patterns.install(number, wide, code.address()) },
            }
            self.add_code(job, code);
            self.counters.functions_jitted += 1;
        }
    }

    /// This code has just handed over to the interpreter.
    pub(super) fn note_exit(&mut self, compiled: &Compiled) {
        self.counters.deopts += 1;
        if self.options.trace.deopt {
            self.trace_exit(compiled.job);
        }
        compiled.exits.set(compiled.exits.get().saturating_add(1));
        let (job, exits) = (compiled.job, compiled.exits.get());
        let limit =
            if self.options.stress.tier_up && !self.options.stress.deopt { 3 } else { EXITS_BEFORE_RECOMPILING };
        if exits == limit {
            let progress = self.tiering.progress.entry(job).or_default();
            progress.tries = progress.tries.max(1);
            if !progress.is_pending && !progress.is_refused && progress.tries <= MAX_GUESSES {
                self.submit(job);
            }
        }
        if exits >= limit && (exits - limit).is_multiple_of(16) {
            self.install_finished();
        }
    }

    #[cold]
    fn trace_exit(&mut self, job: Job) {
        // SAFETY: the exit has just pushed or refilled the innermost frame.
        let frame = unsafe { &*self.core.frame };
        let (code, pc) = (frame.code(), frame.pc() as usize);
        let (place, op) =
            (self.describe_place(code.function, code.body.positions[pc]), code.instructions[pc].op.name());
        crate::tell!("[deopt] {} left at {place}: a guess failed at or after {op} @{pc}", self.describe_job(job));
    }

    /// A loop has used up its function's countdown.
    ///
    /// # Safety
    /// `frame` must be the innermost, and at the first instruction of the loop.
    #[inline(never)]
    pub(crate) unsafe fn enter_at_loop(&mut self, frame: *mut Frame) -> LoopEntry {
        // SAFETY: the caller's promise.
        let (code, pc) = unsafe { ((*frame).code(), (*frame).pc()) };
        if code.function < crate::FIRST_FUNCTION {
            code.countdown.set(i32::MAX);
            return LoopEntry::Interpret;
        }
        let job = Job::Function { function: code.function, loop_pc: Some(pc) };
        let loop_entry = |vm: &Vm| vm.tiering.progress.get(&job).and_then(|progress| progress.loop_entry);
        if !self.tiering.progress.contains_key(&job) {
            self.link_loop(code.function, pc);
        }
        if loop_entry(self).is_none() {
            let wait = self.loop_wait(job, code.function);
            // The countdown of a function that has machine code must stay too low for a call to be interpreted.
            code.countdown.set(if self.entry_of(code.function).is_some() { CALL_HEAT - 1 } else { wait });
        }
        let Some(entry) = loop_entry(self) else { return LoopEntry::Interpret };
        code.countdown.set(code.countdown.get().clamp(0, CALL_HEAT - 1));
        // SAFETY: the code was compiled for this loop, and takes the frame's registers.
        unsafe {
            (*frame).is_replaced = true;
            let result = trampoline(self, entry, &[Frame::registers(frame) as u64, 0, 0, 0, 0, 0]);
            (*frame).is_replaced = result != LOOP_EXITED;
            if result == LOOP_EXITED { LoopEntry::Interpret } else { LoopEntry::Returned(result_of(result)) }
        }
    }

    /// A loop is compiled apart from its function only if it stays hot once the function's own code is on its way.
    fn loop_wait(&mut self, job: Job, function: FunctionId) -> i32 {
        let is_called_often = self.code(function).calls.get() > 1 && self.entry_of(function).is_none();
        if is_called_often {
            self.advance(Job::Function { function, loop_pc: None });
        }
        let spent = if self.entry_of(function).is_some() { CALL_HEAT } else { POLL };
        let heat = self.tiering.loop_heat.entry(job).or_default();
        *heat = heat.saturating_add(spent);
        if *heat >= HOT || self.options.stress.tier_up { self.advance(job) } else { POLL }
    }
}
