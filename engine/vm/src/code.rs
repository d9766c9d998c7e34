//! A function's bytecode as the interpreter runs it. It is made, or decoded from stored code, at its first use.

use std::cell::{Cell, RefCell};
use std::time::Instant;

use rustc_hash::FxHashMap;
use thermos_bytecode::{FunctionBody, FunctionId, SwitchKind, SwitchTable};
use thermos_heap::ShapeWord;

use crate::feedback::Target;
use crate::source::NamesOf;
use crate::{Instruction, Known, RealmId, Vm, layout};

#[repr(C)]
pub struct Code {
    pub(crate) instructions: Box<[Instruction]>,
    /// Calls and loop iterations left until the interpreter asks about a higher tier.
    pub(crate) countdown: Cell<i32>,
    pub(crate) calls: Cell<u32>,
    pub(crate) realm: RealmId,
    pub(crate) function: FunctionId,
    pub(crate) instance_shape: Cell<ShapeWord>,
    /// Its `ops` have moved to `instructions`.
    pub(crate) body: FunctionBody,
    /// By instruction. See [`crate::Observation::callees`].
    pub(crate) callees: RefCell<FxHashMap<u32, Vec<Target>>>,
}

impl Code {
    pub(crate) fn pc_of(&self, instruction: *const Instruction) -> u32 {
        ((instruction as usize - self.instructions.as_ptr() as usize) / size_of::<Instruction>()) as u32
    }
}

/// Where a switch goes for an integer or an atom.
#[inline]
pub(crate) fn switch_target(table: &SwitchTable, case: i32) -> Option<u32> {
    let guess = case.wrapping_sub(table.cases.first()?.0) as usize;
    match table.cases.get(guess) {
        Some(&(known, label)) if known == case && table.kind == SwitchKind::Int => Some(label.0),
        _ => table.cases.binary_search_by_key(&case, |entry| entry.0).ok().map(|index| table.cases[index].1.0),
    }
}

impl Vm {
    /// Code lives for as long as its function has a closure or a frame.
    #[inline(always)]
    pub(crate) fn existing_code<'c>(&self, function: FunctionId) -> Option<&'c Code> {
        // SAFETY: every function's number is within the table, whose entries are null or point into `self.codes`.
        unsafe { self.table::<*const Code>(layout::CODES, function.0 as usize).read().as_ref() }
    }

    #[inline]
    pub(crate) fn code<'c>(&mut self, function: FunctionId) -> &'c Code {
        self.existing_code(function).unwrap_or_else(|| self.make_code(function))
    }

    /// The functions that the interpreter has needed, in order of first use.
    pub fn interpreted_functions(&self) -> Vec<FunctionId> {
        self.codes.iter().map(|code| code.function).collect()
    }

    /// The bytecode of a function, as plain data.
    pub fn body(&mut self, function: FunctionId) -> FunctionBody {
        if let Some(code) = self.existing_code(function) {
            return FunctionBody {
                ops: code.instructions.iter().map(|instruction| instruction.op).collect(),
                ..code.body.clone()
            };
        }
        if let Some(method) = Known::from_function(function) {
            return crate::callback_loops::body(method);
        }
        let started = Instant::now();
        let body = self.stored_for(function).and_then(|stored| stored.body(function)).unwrap_or_else(|| {
            let source = self.source_of(function).clone();
            self.unit_of(&source).compile(function.0 - source.first.0, source.first, &mut NamesOf(self, &source))
        });
        self.counters.bytecode += started.elapsed();
        body
    }

    #[inline(never)]
    fn make_code<'c>(&mut self, function: FunctionId) -> &'c Code {
        let mut body = self.body(function);
        let is_script = function >= crate::FIRST_FUNCTION;
        if self.options.print_bytecode && is_script {
            self.print_bytecode(function, &body);
        }
        let instructions =
            std::mem::take(&mut body.ops).into_iter().map(|op| Instruction { op, feedback: Cell::new(0) });
        let code = std::rc::Rc::new(Code {
            instructions: instructions.collect(),
            countdown: Cell::new(if is_script { self.first_countdown(function) } else { i32::MAX }),
            calls: Cell::new(0),
            realm: if self.realms.len() > 1 && is_script { self.source_of(function).realm } else { RealmId::default() },
            function,
            instance_shape: Cell::default(),
            body,
            callees: RefCell::default(),
        });
        // SAFETY: every function's number is within the table.
        unsafe { self.table::<*const Code>(layout::CODES, function.0 as usize).write(&raw const *code) };
        self.codes.push(code);
        self.existing_code(function).expect("it was just made")
    }

    pub(crate) fn drop_codes(&mut self, is_gone: impl Fn(FunctionId) -> bool) {
        for code in self.codes.extract_if(.., |code| is_gone(code.function)).collect::<Vec<_>>() {
            // SAFETY: every function's number is within the table.
            unsafe { self.table::<*const Code>(layout::CODES, code.function.0 as usize).write(std::ptr::null()) };
            code.instructions.iter().filter(|it| it.has_site()).for_each(|instruction| self.free_site(instruction));
        }
    }
}
