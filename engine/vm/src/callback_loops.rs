//! The array methods that call a function for each element, as bytecode, so that the compiler can inline them and
//! their callbacks. Each has the number of the native function that it stands for.
//!
//! Nothing calls these, and the interpreter runs one only after a side exit. The compiler checks what the method
//! checks before its loop: the receiver is an array, the callback is callable, and the species is `Array`.

use thermos_bytecode::{Arguments, Collect, FunctionBody, Label, Oddball, Op, Out, Reg, Routine, Test};

use crate::feedback::{Elements, NOT_TAKEN, SECOND, TAKEN, Target, Types};
use crate::{Feedback, Known, Observation};

const ARRAY: Reg = Reg::THIS;
const CALLBACK: Reg = Reg::FIRST_PARAMETER;
/// The callback's receiver, or the total of `reduce`.
const GIVEN: Reg = Reg(CALLBACK.0 + 1);
/// The third parameter is the index to start at.
const INDEX: Reg = Reg(CALLBACK.0 + 2);
const LENGTH: Reg = Reg(CALLBACK.0 + 3);
const OUTPUT: Reg = Reg(CALLBACK.0 + 4);
const RESULT: Reg = Reg(CALLBACK.0 + 5);
/// The callback's arguments are this and the next three, or those three alone.
const TOTAL: Reg = Reg(CALLBACK.0 + 6);
const ELEMENT: Reg = Reg(TOTAL.0 + 1);

/// Where a jump goes, until the parts are joined.
#[derive(Clone, Copy)]
enum Part {
    Head = 1,
    Hole,
    Next,
    End,
    Found,
}

impl Part {
    fn label(self) -> Label {
        Label(self as u32)
    }
}

fn parts(method: Known) -> [Vec<Op>; 6] {
    use Known::*;
    let runtime = |routine, dst, arguments| Op::Runtime { routine, dst: Out(dst), arguments };
    let copy = |dst, src| Op::Move { dst: Out(dst), src };
    let jump_if = |when, part: Part| Op::JumpIfTruthy { when, src: RESULT, to: part.label() };
    let append = runtime(Routine::ArrayAppend, RESULT, Arguments::two(OUTPUT, ELEMENT));

    let mut start = vec![Op::GetLength { dst: Out(LENGTH), object: ARRAY }];
    start.extend(match method {
        ArrayMap => Some(runtime(Routine::NewArrayWithRoom, OUTPUT, Arguments::one(LENGTH))),
        ArrayFilter => Some(Op::NewArray { dst: Out(OUTPUT), values: Arguments::NONE }),
        _ => None,
    });

    let mut head = vec![Op::JumpIfLess { when: false, a: INDEX, b: LENGTH, to: Part::End.label() }];
    if matches!(method, ArrayFind | ArrayFindIndex) {
        head.push(Op::GetKeyed { dst: Out(ELEMENT), object: ARRAY, key: INDEX });
    } else {
        head.push(runtime(Routine::ElementOrHole, ELEMENT, Arguments::two(ARRAY, INDEX)));
        head.push(Op::JumpIfIs { when: true, test: Test::Empty, src: ELEMENT, to: Part::Hole.label() });
    }
    head.extend([copy(Reg(ELEMENT.0 + 1), INDEX), copy(Reg(ELEMENT.0 + 2), ARRAY)]);
    let call = |dst, this, arguments| Op::Call { dst: Out(dst), callee: CALLBACK, this, arguments };
    let visit = |dst| call(dst, GIVEN, Arguments::range(ELEMENT, 3));
    head.extend(match method {
        ArrayReduce => vec![copy(TOTAL, GIVEN), call(GIVEN, Reg::UNDEFINED, Arguments::range(TOTAL, 4))],
        ArrayMap => vec![visit(ELEMENT)],
        ArrayFilter => vec![visit(RESULT), jump_if(false, Part::Next), append],
        ArrayForEach => vec![visit(RESULT)],
        _ => vec![visit(RESULT), jump_if(method != ArrayEvery, Part::Found)],
    });

    let hole = Vec::from_iter((method == ArrayMap).then_some(append));
    let next = vec![Op::Increment { dst: Out(INDEX), src: INDEX, by: 1 }, Op::JumpBack { to: Part::Head.label() }];

    let give = |src| vec![Op::Return { src }];
    let answer = |value| vec![Op::LoadOddball { value, dst: Out(RESULT) }, Op::Return { src: RESULT }];
    let (end, found) = match method {
        ArrayMap | ArrayFilter => (give(OUTPUT), vec![]),
        ArrayReduce => (give(GIVEN), vec![]),
        ArraySome => (answer(Oddball::False), answer(Oddball::True)),
        ArrayEvery => (answer(Oddball::True), answer(Oddball::False)),
        ArrayFind => (give(Reg::UNDEFINED), give(ELEMENT)),
        ArrayFindIndex => (vec![Op::LoadInt { dst: Out(RESULT), value: -1 }, Op::Return { src: RESULT }], give(INDEX)),
        _ => (give(Reg::UNDEFINED), vec![]),
    };
    [start, head, hole, next, end, found]
}

pub(crate) fn body(method: Known) -> FunctionBody {
    let parts = parts(method);
    let mut ops = parts.concat();
    for label in ops.iter_mut().filter_map(Op::target_mut) {
        label.0 = parts[..label.0 as usize].iter().map(Vec::len).sum::<usize>() as u32;
    }
    FunctionBody {
        register_count: ELEMENT.0 + 3,
        parameter_count: 3,
        collect: Collect::Nothing,
        this_property_count: 0,
        positions: vec![0; ops.len()],
        ops,
        handlers: Vec::new(),
        switches: Vec::new(),
        templates: Vec::new(),
        declarations: Vec::new(),
    }
}

/// All that a loop over a dense array can meet.
pub(crate) fn feedback(method: Known) -> Feedback {
    let observe = |op: &Op| {
        let bits = match op {
            Op::GetLength { .. } => Elements::ARRAY.bits(),
            Op::GetKeyed { .. } => (Elements::ARRAY | Elements::MISSING).bits(),
            Op::JumpIfLess { .. } | Op::Increment { .. } => Types::INT.bits() | Types::INT.bits() << SECOND,
            Op::JumpBack { .. } => u32::MAX,
            _ => Types::all().bits(),
        };
        let target = Target::new(None, Target::MAX_COUNT);
        Observation { bits: bits | TAKEN | NOT_TAKEN, target, ..Observation::default() }
    };
    Feedback { calls: 1, observations: (0..).zip(body(method).ops.iter().map(observe)).collect() }
}
