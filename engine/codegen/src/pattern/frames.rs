//! Works out which frame is on top of the stack at each instruction, so that most failures are direct jumps.

use thermos_regexp::{BACKTRACK, Mode, Op};

/// The instruction that pushed a frame, by its index.
pub type Pusher = usize;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Top {
    Unreached,
    /// The frame under all others: this attempt has failed.
    Bottom,
    Pushed(Pusher),
    Unknown,
}

pub struct Frames {
    /// Before each instruction.
    pub top: Vec<Top>,
    /// Whether an instruction's frame can be on top where that is not known, so that it must name its pusher.
    pub named: Vec<bool>,
    /// Whether an instruction lies in a loop, where it can push any number of frames.
    pub in_loop: Vec<bool>,
    pub pushers: usize,
}

fn pushes(op: &Op) -> bool {
    match op {
        Op::Split(_) | Op::Keep(_) => true,
        Op::Span(span) => !span.mode.contains(Mode::POSSESSIVE),
        _ => false,
    }
}

/// The index of the instruction at a target.
pub fn index_of(ops: &[(u32, Op)], target: u32) -> usize {
    ops.partition_point(|&(pc, _)| pc < target)
}

impl Frames {
    pub fn analyze(ops: &[(u32, Op)]) -> Frames {
        let mut frames = Frames {
            top: vec![Top::Unreached; ops.len()],
            named: vec![false; ops.len()],
            in_loop: vec![false; ops.len()],
            pushers: ops.iter().filter(|(_, op)| pushes(op)).count(),
        };
        frames.top[0] = Top::Bottom;
        while frames.propagate(ops) {}
        let mut loop_start = u32::MAX;
        for (index, &(pc, op)) in ops.iter().enumerate().rev() {
            if let Op::Jump(target) | Op::JumpIfCount { target, .. } = op
                && target != BACKTRACK
            {
                loop_start = loop_start.min(target);
            }
            frames.in_loop[index] = loop_start <= pc;
        }
        frames
    }

    /// One pass in order. Returns whether it changed an instruction that it had already passed.
    fn propagate(&mut self, ops: &[(u32, Op)]) -> bool {
        let (mut again, mut marks) = (false, Vec::new());
        for (index, (_, op)) in ops.iter().enumerate() {
            let top = self.top[index];
            let targets = match op {
                Op::Test { otherwise: target, .. }
                | Op::Split(target)
                | Op::Jump(target)
                | Op::JumpIfCount { target, .. } => std::slice::from_ref(target),
                Op::Switch { targets, .. } => targets,
                _ => &[],
            };
            for &target in targets.iter().filter(|&&target| target != BACKTRACK) {
                let target = index_of(ops, target);
                again |= self.merge(target, top) && target <= index;
            }
            let after = match op {
                Op::Jump(_) | Op::Match => continue,
                Op::Mark(_) => {
                    marks.push(top);
                    top
                }
                Op::Cut(_) => marks.pop().filter(|_| top != Top::Unreached).unwrap_or(Top::Unreached),
                _ if pushes(op) && top != Top::Unreached => Top::Pushed(index),
                _ => top,
            };
            self.merge(index + 1, after);
        }
        again
    }

    fn merge(&mut self, index: usize, incoming: Top) -> bool {
        let old = self.top[index];
        if incoming == Top::Unreached || incoming == old {
            return false;
        }
        if old == Top::Unreached {
            self.top[index] = incoming;
            return true;
        }
        for top in [old, incoming] {
            if let Top::Pushed(pusher) = top {
                self.named[pusher] = true;
            }
        }
        self.top[index] = Top::Unknown;
        old != Top::Unknown
    }
}
