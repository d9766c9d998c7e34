//! Makes the bytecode of one function from its syntax tree and the scope analysis.
//!
//! Registers are a stack: a scope's variables, then the temporaries of the statement being compiled. An expression
//! takes an optional destination, and gives the register that holds its value, which may be a variable's own.

mod assembler;
mod calls;
mod classes;
mod conditions;
mod control;
mod coroutines;
mod expressions;
mod function;
mod literals;
mod loops;
mod operators;
mod patterns;
mod places;
mod scopes;
mod statements;
mod variables;

use thermos_bytecode::wire::Wire;
use thermos_bytecode::{Arguments, Atom, FunctionBody, FunctionFlags, FunctionId, Label, Oddball, Op, Out, Reg};
use thermos_bytecode::{Routine, Test};

use crate::scopes::{Analysis, BindingId, Function, Receiver, ScopeId};
use crate::text::Text;
use crate::{Interner, nesting};
use assembler::Assembler;
use control::Control;

/// With this many registers in use, lists are built in a way that needs only a few more.
const CROWDED: usize = 2048;

/// Where an expression should put its value, if that matters.
type Destination = Option<Reg>;

struct Emitter<'e, 'a> {
    analysis: &'e Analysis<'a>,
    names: &'e mut dyn Interner,
    index: u32,
    first_function: FunctionId,
    function: &'e Function<'a>,
    receiver: &'e Receiver,
    code: Assembler,
    /// The variable in each register that is in use. Others may hold partial results.
    registers: Vec<Option<BindingId>>,
    register_count: usize,
    scope: ScopeId,
    strict: bool,
    controls: Vec<Control<'a>>,
    /// The labels of the loop that is compiled next.
    loop_labels: Vec<&'a str>,
    /// Where an optional chain goes when it is cut short.
    chain_exit: Option<Label>,
    /// The expression whose value the next pattern takes apart, for errors to name.
    destructured: Option<&'e oxc_ast::ast::Expression<'a>>,
    /// The completion value of a script or of eval code.
    completion: Option<Reg>,
    /// What `using` adds to.
    resources: Reg,
    coroutine: Reg,
    /// The generator object, or the promise of an async function.
    outcome: Reg,
}

pub fn compile(analysis: &Analysis<'_>, index: u32, first: FunctionId, names: &mut dyn Interner) -> FunctionBody {
    nesting::with_stack_for_depth(analysis.function(index).depth, || {
        let mut emitter = Emitter::new(analysis, index, first, names);
        emitter.function_body();
        if emitter.register_count >= usize::from(Reg::LIMIT) {
            emitter = Emitter::new(analysis, index, first, names);
            emitter.throw_new(Routine::NewRangeError, "The function needs too many registers");
        }
        emitter.code.finish(emitter.register_count as u16)
    })
}

impl<'e, 'a> Emitter<'e, 'a> {
    fn new(analysis: &'e Analysis<'a>, index: u32, first_function: FunctionId, names: &'e mut dyn Interner) -> Self {
        let function = analysis.function(index);
        let mut code = Assembler::new(function.span.start);
        code.body.this_property_count = function.this_property_count;
        Emitter {
            analysis,
            names,
            index,
            first_function,
            function,
            receiver: &analysis.receivers[function.receiver as usize],
            code,
            registers: vec![None; Reg::FIRST_PARAMETER.index()],
            register_count: Reg::FIRST_PARAMETER.index(),
            scope: function.scope,
            strict: function.flags.contains(FunctionFlags::STRICT),
            controls: Vec::new(),
            loop_labels: Vec::new(),
            chain_exit: None,
            destructured: None,
            completion: None,
            resources: Reg::UNDEFINED,
            coroutine: Reg::UNDEFINED,
            outcome: Reg::UNDEFINED,
        }
    }

    fn emit(&mut self, op: Op) {
        self.code.emit(op);
    }

    /// Emits an instruction that a stack trace shows at `position`.
    fn emit_at(&mut self, position: u32, op: Op) {
        self.code.position = position;
        self.code.emit(op);
    }

    fn temporary(&mut self) -> Reg {
        self.registers.push(None);
        self.register_count = self.register_count.max(self.registers.len());
        Reg((self.registers.len() - 1).min(usize::from(Reg::LIMIT) - 1) as u16)
    }

    fn mark(&self) -> usize {
        self.registers.len()
    }

    /// Frees the registers taken since `mark`.
    fn release(&mut self, mark: usize) {
        self.registers.truncate(mark);
    }

    /// Runs `emit`, and frees the registers that it took.
    fn scoped<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.mark();
        let result = emit(self);
        self.release(mark);
        result
    }

    /// The register for a value that one instruction writes.
    fn target(&mut self, dst: Destination) -> Reg {
        dst.unwrap_or_else(|| self.temporary())
    }

    /// The register for a value that is written before the expression is done. No variable may see that.
    fn scratch(&mut self, dst: Destination) -> Reg {
        let free = dst.filter(|&dst| self.variable_in(dst).is_none());
        self.target(free)
    }

    fn variable_in(&self, register: Reg) -> Option<BindingId> {
        self.registers.get(register.index()).copied().flatten()
    }

    /// Frees the operands taken since `mark`, and emits the instruction that makes the result from them.
    fn produce(&mut self, mark: usize, dst: Destination, op: impl FnOnce(Out) -> Op) -> Reg {
        self.release(mark);
        let dst = self.target(dst);
        self.emit(op(Out(dst)));
        dst
    }

    fn copy(&mut self, dst: Reg, src: Reg) {
        if dst != src {
            self.emit(Op::Move { dst: Out(dst), src });
        }
    }

    fn copy_to_temporary(&mut self, src: Reg) -> Reg {
        let dst = self.temporary();
        self.copy(dst, src);
        dst
    }

    fn oddball(&mut self, value: Oddball, dst: Destination) -> Reg {
        self.produce(self.mark(), dst, |dst| Op::LoadOddball { value, dst })
    }

    fn boolean(&mut self, value: bool, dst: Destination) -> Reg {
        self.oddball(if value { Oddball::True } else { Oddball::False }, dst)
    }

    fn integer(&mut self, value: i32, dst: Destination) -> Reg {
        self.produce(self.mark(), dst, |dst| Op::LoadInt { dst, value })
    }

    fn atom(&mut self, text: &str) -> Atom {
        self.names.intern(text)
    }

    fn string(&mut self, text: &str, dst: Destination) -> Reg {
        self.text(&text.into(), dst)
    }

    fn text(&mut self, text: &Text<'_>, dst: Destination) -> Reg {
        let text = text.intern(self.names);
        self.produce(self.mark(), dst, |dst| Op::LoadString { dst, text })
    }

    fn table(&mut self, table: &impl Wire) -> Reg {
        let bytes: String = crate::tables::encode(table).into_iter().map(char::from).collect();
        self.string(&bytes, None)
    }

    /// The registers as an instruction takes them, copied if they are not in a row.
    fn list(&mut self, registers: &[Reg]) -> Arguments {
        match *registers {
            [] => Arguments::NONE,
            [first] => Arguments::one(first),
            [first, second] => Arguments::two(first, second),
            [first, ..] if registers.windows(2).all(|pair| pair[0].0 + 1 == pair[1].0) => {
                Arguments::range(first, registers.len() as u16)
            }
            _ => {
                let copies: Vec<Reg> = registers.iter().map(|&register| self.copy_to_temporary(register)).collect();
                Arguments::range(copies[0], registers.len() as u16)
            }
        }
    }

    fn runtime(&mut self, routine: Routine, arguments: &[Reg], dst: Destination) -> Reg {
        let mark = self.mark();
        let arguments = self.list(arguments);
        self.produce(mark, dst, |dst| Op::Runtime { routine, dst, arguments })
    }

    /// Runs a routine for its effect.
    fn perform(&mut self, routine: Routine, arguments: &[Reg]) {
        self.scoped(|this| this.runtime(routine, arguments, None));
    }

    fn throw_made(&mut self, routine: Routine, arguments: &[Reg]) {
        let src = self.scoped(|this| this.runtime(routine, arguments, None));
        self.emit(Op::Throw { src });
    }

    fn throw_new(&mut self, routine: Routine, message: &str) {
        let message = self.scoped(|this| this.string(message, None));
        self.throw_made(routine, &[message]);
    }

    fn jump(&mut self, to: Label) {
        self.emit(Op::Jump { to });
    }

    fn jump_if(&mut self, src: Reg, test: Test, when: bool, to: Label) {
        self.emit(Op::JumpIfIs { when, test, src, to });
    }

    /// Emits code that runs only if the test of `src` gives `when`.
    fn only_if(&mut self, src: Reg, test: Test, when: bool, emit: impl FnOnce(&mut Self)) {
        let skip = self.code.label();
        self.jump_if(src, test, !when, skip);
        self.scoped(emit);
        self.code.bind(skip);
    }
}
