//! Collects instructions, resolves labels and exception ranges, and drops code that cannot run.

use thermos_bytecode::{Collect, FunctionBody, Handler, Label, Op};

#[derive(Clone, Copy, Default)]
struct LabelState {
    pc: u32,
    is_used: bool,
}

pub struct Assembler {
    /// Until `finish`, its labels are indices into `labels`.
    pub body: FunctionBody,
    /// The offset in the source of the instructions that follow.
    pub position: u32,
    labels: Vec<LabelState>,
    reachable: bool,
    /// Where exceptions go from `handled_from` on.
    handler: Option<Label>,
    handled_from: u32,
    /// Instructions before this one may be jumped over or have another handler, so they stay as they are.
    sealed: u32,
    last_loop: Option<u32>,
}

impl Assembler {
    pub fn new(position: u32) -> Self {
        let body = FunctionBody {
            register_count: 0,
            parameter_count: 0,
            collect: Collect::Nothing,
            this_property_count: 0,
            ops: Vec::with_capacity(32),
            positions: Vec::with_capacity(32),
            handlers: Vec::new(),
            switches: Vec::new(),
            templates: Vec::new(),
            declarations: Vec::new(),
        };
        Assembler {
            body,
            position,
            labels: Vec::new(),
            reachable: true,
            handler: None,
            handled_from: 0,
            sealed: 0,
            last_loop: None,
        }
    }

    fn pc(&self) -> u32 {
        self.body.ops.len() as u32
    }

    pub fn is_reachable(&self) -> bool {
        self.reachable
    }

    pub fn emit(&mut self, mut op: Op) {
        if !self.reachable {
            return;
        }
        if let Some(&mut label) = op.target_mut() {
            self.use_label(label);
        }
        self.reachable = op.falls_through();
        self.body.ops.push(op);
        self.body.positions.push(self.position);
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(LabelState::default());
        Label(self.labels.len() as u32 - 1)
    }

    pub fn use_label(&mut self, label: Label) {
        self.labels[label.0 as usize].is_used = true;
    }

    pub fn bind(&mut self, label: Label) {
        if self.pc() > self.sealed && self.body.ops.last() == Some(&Op::Jump { to: label }) {
            self.body.ops.pop();
            self.body.positions.pop();
        }
        let pc = self.pc();
        let state = &mut self.labels[label.0 as usize];
        state.pc = pc;
        if state.is_used {
            (self.reachable, self.sealed) = (true, pc);
        }
    }

    /// Starts a loop. No two loops start at the same instruction.
    pub fn loop_head(&mut self) -> Label {
        if self.last_loop == Some(self.pc()) {
            self.emit(Op::Reach {});
        }
        let head = self.label();
        self.bind(head);
        (self.sealed, self.last_loop) = (self.pc(), Some(self.pc()));
        head
    }

    /// Sends exceptions from the instructions that follow to `handler`, and gives the handler so far.
    pub fn set_handler(&mut self, handler: Option<Label>) -> Option<Label> {
        if handler == self.handler {
            return handler;
        }
        let (start, end) = (Label(self.handled_from), Label(self.pc()));
        if let Some(target) = self.handler.filter(|_| start < end) {
            self.use_label(target);
            self.body.handlers.push(Handler { start, end, target });
        }
        (self.handled_from, self.sealed) = (end.0, end.0);
        std::mem::replace(&mut self.handler, handler)
    }

    pub fn handler(&self) -> Option<Label> {
        self.handler
    }

    pub fn finish(self, register_count: u16) -> FunctionBody {
        let Assembler { mut body, labels, .. } = self;
        let resolve = |label: &mut Label| label.0 = labels[label.0 as usize].pc;
        body.ops.iter_mut().filter_map(Op::target_mut).for_each(resolve);
        body.handlers.iter_mut().for_each(|handler| resolve(&mut handler.target));
        body.switches.iter_mut().flat_map(|table| &mut table.cases).for_each(|case| resolve(&mut case.1));
        FunctionBody { register_count, ..body }
    }
}
