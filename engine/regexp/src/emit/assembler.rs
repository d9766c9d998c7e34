//! Appends instructions, resolves labels, and holds back pushes until the tests that follow them have passed.

use crate::program::{Field, push_bytes};
use crate::{BACKTRACK, Mode, Op, Program};

/// Stands for a target until the program is finished. [`BACKTRACK`] is one too.
pub type Label = u32;

/// Where a switch's targets start.
const SWITCH_TARGETS: usize = 3;

pub struct Assembler {
    words: Vec<u32>,
    labels: Vec<u32>,
    /// The words that hold labels.
    uses: Vec<usize>,
    /// Each switch, and its table.
    switches: Vec<(usize, [u8; 256])>,
    /// Instructions that do not move, which a failing test need never run.
    deferred: Vec<Op<'static>>,
    /// Where a failing test goes, for as long as nothing has moved or been pushed.
    otherwise: Label,
}

impl Assembler {
    pub fn new() -> Self {
        let (words, labels) = (vec![0; Program::ENTRY], vec![BACKTRACK]);
        Self { words, labels, uses: Vec::new(), switches: Vec::new(), deferred: Vec::new(), otherwise: BACKTRACK }
    }

    pub fn size(&self) -> usize {
        self.words.len() + self.deferred.len()
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(BACKTRACK);
        self.labels.len() as u32 - 1
    }

    pub fn bind(&mut self, label: Label) {
        self.flush();
        self.bind_between_peeks(label);
    }

    /// Binds a label that is only reached with the same instructions held back as now.
    pub fn bind_between_peeks(&mut self, label: Label) {
        self.labels[label as usize] = self.words.len() as u32;
    }

    /// Appends an instruction ahead of those held back.
    pub fn put_now(&mut self, op: Op) {
        if matches!(op, Op::Test { .. } | Op::Split(_) | Op::Jump(_) | Op::JumpIfCount { .. }) {
            self.uses.push(self.words.len() + 1);
        }
        op.encode(&mut self.words);
    }

    fn flush(&mut self) {
        for index in 0..self.deferred.len() {
            self.put_now(self.deferred[index]);
        }
        self.deferred.clear();
        self.otherwise = BACKTRACK;
    }

    pub fn put(&mut self, op: Op) {
        self.flush();
        self.put_now(op);
    }

    pub fn defer(&mut self, op: Op<'static>) {
        self.deferred.push(op);
    }

    /// Starts a choice whose other side is at `other`. Without `push`, only the tests that come first can go there.
    pub fn choose(&mut self, other: Label, push: bool) {
        self.flush();
        self.otherwise = other;
        self.deferred.extend(push.then_some(Op::Split(other)));
    }

    pub fn test(&mut self, items: &[u32], mode: Mode) {
        let otherwise = self.otherwise;
        if mode.contains(Mode::PEEK) {
            self.put_now(Op::Test { mode, otherwise, items });
        } else if self.deferred.is_empty() {
            self.put(Op::Test { mode, otherwise, items });
        } else if mode.contains(Mode::CODE_POINT) {
            self.put(Op::Test { mode, otherwise: BACKTRACK, items });
        } else {
            self.put_now(Op::Test { mode: mode | Mode::PEEK, otherwise, items });
            let length = items.len() as i32;
            self.put(Op::Advance(if mode.contains(Mode::BACKWARD) { -length } else { length }));
        }
    }

    pub fn switch(&mut self, table: [u8; 256], targets: &[Label]) {
        self.put(Op::Switch { table: 0, targets });
        let first_target = self.words.len() - targets.len();
        self.uses.extend(first_target..self.words.len());
        self.switches.push((first_target - SWITCH_TARGETS, table));
    }

    pub fn finish(mut self) -> Vec<u32> {
        for &at in &self.uses {
            self.words[at] = self.labels[self.words[at] as usize];
        }
        self.words[Field::CodeEnd as usize] = self.words.len() as u32;
        for (at, table) in &self.switches {
            self.words[at + 1] = self.words.len() as u32;
            push_bytes(&mut self.words, table);
        }
        self.words
    }
}
