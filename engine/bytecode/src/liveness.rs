//! Which registers hold a value that may still be read, before each instruction.

use smallvec::{SmallVec, smallvec};

use crate::{FunctionBody, Reg};

#[derive(Clone, Debug, PartialEq)]
pub struct RegisterSet(SmallVec<[u64; 2]>);

impl RegisterSet {
    pub fn empty(register_count: u16) -> Self {
        Self(smallvec![0; usize::from(register_count).div_ceil(64)])
    }

    pub fn contains(&self, register: Reg) -> bool {
        self.0[register.index() / 64] >> (register.0 % 64) & 1 != 0
    }

    pub fn insert(&mut self, register: Reg) {
        self.0[register.index() / 64] |= 1 << (register.0 % 64);
    }

    pub fn remove(&mut self, register: Reg) {
        self.0[register.index() / 64] &= !(1 << (register.0 % 64));
    }

    pub fn add_all(&mut self, other: &RegisterSet) {
        self.0.iter_mut().zip(&other.0).for_each(|(word, more)| *word |= more);
    }

    pub fn iter(&self) -> impl Iterator<Item = Reg> + '_ {
        self.0.iter().enumerate().flat_map(|(index, &word)| {
            let lowest_first = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            lowest_first
                .take_while(|&rest| rest != 0)
                .map(move |rest| Reg((index * 64) as u16 + rest.trailing_zeros() as u16))
        })
    }
}

pub struct Liveness(Vec<RegisterSet>);

impl Liveness {
    pub fn of(body: &FunctionBody) -> Self {
        let mut handlers = vec![None; body.ops.len()];
        for handler in body.handlers.iter().rev() {
            handlers[handler.start.0 as usize..handler.end.0 as usize].fill(Some(handler.target));
        }
        let empty = RegisterSet::empty(body.register_count);
        let mut live = vec![empty.clone(); body.ops.len() + 1];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (pc, op) in body.ops.iter().enumerate().rev() {
                let mut before = if op.falls_through() { live[pc + 1].clone() } else { empty.clone() };
                body.for_each_target(pc, |target| before.add_all(&live[target.0 as usize]));
                op.for_each_write(|register| before.remove(register));
                op.for_each_read(|register| before.insert(register));
                if let Some(handler) = handlers[pc] {
                    before.add_all(&live[handler.0 as usize]);
                }
                if before != live[pc] {
                    live[pc] = before;
                    changed = true;
                }
            }
        }
        Self(live)
    }

    /// The number of live registers, summed over the instructions.
    pub fn total(&self) -> usize {
        self.0.iter().flat_map(|set| &set.0).map(|word| word.count_ones() as usize).sum()
    }

    pub fn before(&self, pc: u32) -> &RegisterSet {
        &self.0[pc as usize]
    }
}
