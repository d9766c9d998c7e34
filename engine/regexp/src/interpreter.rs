//! Runs a program on a text, one instruction at a time.

use crate::matcher::MAX_FRAMES;
use crate::text::{Unit, code_point, splits_pair};
use crate::unicode::case::canonicalize;
use crate::{BACKTRACK, Frame, Item, ItemKind, Mode, Op, Outcome, Program, Span, UNSET};

pub struct Interpreter<'a, U> {
    pub program: Program<'a>,
    pub text: &'a [U],
    pub registers: &'a mut [u32],
    pub stack: &'a mut Vec<Frame>,
    /// Counts the instructions that run.
    pub steps: &'a mut usize,
}

impl<U: Unit> Interpreter<'_, U> {
    /// Tries each position from `at` to `last`.
    #[inline(never)]
    pub fn search(&mut self, mut at: usize, last: usize) -> Outcome {
        let (program, text) = (self.program, self.text);
        let (first, unicode) = (program.first(), program.flags().either_unicode());
        while at <= last {
            at += match first.kind() {
                ItemKind::Any => 0,
                ItemKind::Literal { value, mask } => {
                    U::find(&text[at..=last], value, value & !mask).unwrap_or(text.len())
                }
                ItemKind::Set(_) => count_while(program, first, false, &text[at..=last]),
            };
            if at > last {
                break;
            }
            if !(unicode && splits_pair(text, at)) {
                match self.attempt(at) {
                    Outcome::NoMatch if at < last => {}
                    outcome => return outcome,
                }
            }
            at += program.leading_span().map_or(0, |item| count_while(program, item, true, &text[at..])).max(1);
        }
        Outcome::NoMatch
    }

    fn attempt(&mut self, start: usize) -> Outcome {
        let (program, text) = (self.program, self.text);
        let (words, registers, stack) = (program.words(), &mut *self.registers, &mut *self.stack);
        let (mut pc, mut at) = (Program::ENTRY, start);
        macro_rules! push {
            ($a:expr, $b:expr) => {{
                if stack.len() == MAX_FRAMES || stack.try_reserve(1).is_err() {
                    return Outcome::StackFull;
                }
                stack.push(Frame { resume: pc as u32, a: $a, b: $b });
            }};
        }
        loop {
            *self.steps += 1;
            let (op, mut next) = Op::decode(words, pc);
            match op {
                Op::Test { mode, otherwise, items } => match (test(program, text, at, items, mode), mode) {
                    (found, _) if found.is_some() == mode.contains(Mode::NEGATE) => next = otherwise as usize,
                    (Some(end), _) if !mode.contains(Mode::PEEK) => at = end,
                    _ => {}
                },
                Op::Span(span) => {
                    let (least, end) = (at + span.min as usize, span_end(program, text, at, span));
                    if end < least {
                        next = BACKTRACK as usize;
                    } else if end > least && !span.mode.contains(Mode::POSSESSIVE) {
                        push!(end as u32, least as u32);
                    }
                    at = end;
                }
                Op::Switch { table, targets } => {
                    if let Some(unit @ ..256) = text.get(at).map(|&unit| unit.into()) {
                        next = targets[usize::from(program.bytes()[(table * 4 + unit) as usize])] as usize;
                    }
                }
                Op::Advance(by) => at = at.wrapping_add_signed(by as isize),
                Op::Split(target) => push!(at as u32, target),
                Op::Jump(target) => next = target as usize,
                Op::Keep(register) => push!(registers[register as usize], registers[register as usize + 1]),
                Op::Save(register) => registers[register as usize] = at as u32,
                Op::Clear(register) => registers[register as usize..][..2].fill(UNSET),
                Op::Increment(register) => registers[register as usize] = registers[register as usize].wrapping_add(1),
                Op::JumpIfCount { register, below, limit, target } => {
                    if (registers[register as usize] < limit) == below {
                        next = target as usize;
                    }
                }
                Op::Progress(register) => {
                    if registers[register as usize] == at as u32 {
                        next = BACKTRACK as usize;
                    }
                }
                Op::Mark(register) => {
                    registers[register as usize..][..2].copy_from_slice(&[stack.len() as u32, at as u32]);
                }
                Op::Cut(register) => {
                    stack.truncate(registers[register as usize] as usize);
                    at = registers[register as usize + 1] as usize;
                }
                Op::BackReference { mode, group } => {
                    let (from, to) = (registers[group as usize * 2], registers[group as usize * 2 + 1]);
                    match back_reference(text, from, to, at, mode) {
                        Some(end) => at = end,
                        None => next = BACKTRACK as usize,
                    }
                }
                Op::Match => {
                    registers[..2].copy_from_slice(&[start as u32, at as u32]);
                    return Outcome::Match;
                }
            }
            while next == BACKTRACK as usize {
                let Some(Frame { resume, a, b }) = stack.pop() else { return Outcome::NoMatch };
                match Op::decode(words, resume as usize) {
                    (Op::Keep(register), _) => registers[register as usize..][..2].copy_from_slice(&[a, b]),
                    (Op::Span(span), after) => {
                        let stop = (b as usize..a as usize).rfind(|&end| {
                            program.matches(span.follow, text[end].into())
                                && !(span.mode.contains(Mode::CODE_POINT) && splits_pair(text, end))
                        });
                        if let Some(end) = stop {
                            stack.push(Frame { resume, a: end as u32, b });
                            (at, next) = (end, after);
                        }
                    }
                    _ => (at, next) = (a as usize, b as usize),
                }
            }
            pc = next;
        }
    }
}

/// The position past `items`, if they match.
#[inline(always)]
fn test<U: Unit>(program: Program, text: &[U], at: usize, items: &[u32], mode: Mode) -> Option<usize> {
    let backward = mode.contains(Mode::BACKWARD);
    if U::WIDE && mode.contains(Mode::CODE_POINT) {
        let (c, end) = code_point(text, at, backward)?;
        return program.matches(Item(items[0]), c).then_some(end);
    }
    let from = if backward { at.checked_sub(items.len())? } else { at };
    let units = text.get(from..from + items.len())?;
    let matched = units.iter().zip(items).all(|(&unit, &item)| program.matches(Item(item), unit.into()));
    matched.then_some(if backward { from } else { from + items.len() })
}

/// How many units at the start of `text` match `item`, or do not if `matching` is false.
#[inline(always)]
fn count_while<U: Unit>(program: Program, item: Item, matching: bool, text: &[U]) -> usize {
    let ItemKind::Set(set) = item.kind() else {
        return text.iter().take_while(|&&unit| program.matches(item, unit.into()) == matching).count();
    };
    let (table, bit) = program.set_table(set);
    let table = &program.bytes()[table..table + 256];
    let contains = |c: u32| table.get(c as usize).map_or_else(|| program.list_contains(set, c), |byte| byte & bit != 0);
    text.iter().position(|&unit| contains(unit.into()) != matching).unwrap_or(text.len())
}

#[inline(always)]
fn span_end<U: Unit>(program: Program, text: &[U], mut at: usize, span: Span) -> usize {
    if U::WIDE && span.mode.contains(Mode::CODE_POINT) {
        while let Some(end) = test(program, text, at, &[span.item.0], Mode::CODE_POINT) {
            at = end;
        }
        return at;
    }
    at + count_while(program, span.item, true, &text[at..text.len().min(at + span.max as usize)])
}

/// The position past a copy of `text[from..to]`, if there is one at `at`.
pub fn back_reference<U: Unit>(text: &[U], from: u32, to: u32, at: usize, mode: Mode) -> Option<usize> {
    if from == UNSET {
        return Some(at);
    }
    let (group, unicode) = (&text[from as usize..to as usize], mode.contains(Mode::CODE_POINT));
    let end = if mode.contains(Mode::BACKWARD) { at.checked_sub(group.len())? } else { at + group.len() };
    let copy = text.get(at.min(end)..at.max(end))?;
    if unicode && splits_pair(text, end) {
        return None;
    }
    let folded = |units: &[U], index: usize| match code_point(units, index, false) {
        Some((c, _)) if unicode => {
            if splits_pair(units, index) {
                0
            } else {
                canonicalize(c, true)
            }
        }
        _ => canonicalize(units[index].into(), false),
    };
    let equal_but_for_case = || (0..group.len()).all(|index| folded(group, index) == folded(copy, index));
    (group == copy || mode.contains(Mode::IGNORE_CASE) && equal_but_for_case()).then_some(end)
}
