//! The IR as text.

use std::fmt::Write;

use thermos_vm::{FunctionId, Known, Value, Vm};

use crate::ir::{End, ExitId, Graph, NodeId, Op, Rep};
use crate::prune::reachable;
use crate::types::Types;

struct Printer<'a> {
    graph: &'a Graph,
    vm: &'a Vm,
}

pub fn print(graph: &Graph, vm: &Vm) -> String {
    let (printer, mut out, mut exits) = (Printer { graph, vm }, String::new(), Vec::new());
    for id in reachable(graph) {
        let block = &graph[id];
        let _ = writeln!(
            out,
            "b{}({}):{}",
            id.0,
            printer.list(&block.parameters),
            if block.is_cold { " cold" } else { "" }
        );
        for &node in &block.nodes {
            let result = if graph[node].rep == Rep::Nothing {
                String::new()
            } else {
                format!("v{}: {:?} = ", node.0, graph[node].rep)
            };
            let _ = writeln!(out, "    {result}{}", printer.expression(node));
            exits.extend(graph[node].op.exit());
        }
        let end = match &block.end {
            End::Jump(target, arguments) => format!("Jump b{}({})", target.0, printer.list(arguments)),
            End::Branch(test, yes, no) => format!("Branch {} ? b{} : b{}", printer.operand(*test), yes.0, no.0),
            End::Switch(value, cases, default) => {
                let cases: String = cases.iter().map(|(case, target)| format!("{case}: b{}, ", target.0)).collect();
                format!("Switch {} {{{cases}else: b{}}}", printer.operand(*value), default.0)
            }
            End::Return(value) => format!("Return {}", printer.operand(*value)),
            End::Exit(exit) => (exits.push(*exit), exit_name(*exit)).1,
        };
        let _ = writeln!(out, "    {end}");
    }
    exits.sort_by_key(|exit| exit.0);
    exits.dedup();
    for (exit, state) in exits.into_iter().filter_map(|exit| Some((exit, graph.exits.get(exit.0 as usize)?))) {
        let frames = state.frames.iter().map(|frame| {
            let values: Vec<NodeId> = frame.registers.iter().map(|saved| saved.1).collect();
            format!(" @{}({})", frame.pc, printer.list(&values))
        });
        let objects = state
            .objects
            .iter()
            .map(|(id, object)| format!(" v{}={:?}({})", id.0, object.recipe, printer.list(&object.values)));
        let _ = writeln!(out, "{}:{}", exit_name(exit), frames.chain(objects).collect::<String>());
    }
    out
}

fn exit_name(exit: ExitId) -> String {
    if exit == ExitId::THROW { "throw".into() } else { format!("exit{}", exit.0) }
}

impl Printer<'_> {
    fn function_name(&self, function: FunctionId) -> String {
        Known::from_function(function).map_or_else(|| format!("#{}", function.0), |known| format!("{known:?}"))
    }

    fn list(&self, nodes: &[NodeId]) -> String {
        nodes.iter().map(|&node| self.operand(node)).collect::<Vec<_>>().join(", ")
    }

    fn operand(&self, id: NodeId) -> String {
        match (&self.graph[id].op, self.graph[id].rep) {
            // SAFETY: a constant is no cell.
            (Op::Constant(bits), Rep::Tagged) => match unsafe { Value::from_bits(*bits) } {
                Value::EMPTY => "empty".into(),
                Value::UNDEFINED => "undefined".into(),
                Value::NULL => "null".into(),
                value => value.as_number().map_or_else(|| value.is_truthy().to_string(), |number| number.to_string()),
            },
            (Op::Constant(bits), Rep::Double) => format!("{:?}", f64::from_bits(*bits)),
            (Op::Constant(bits), Rep::Int) => (*bits as i32).to_string(),
            (Op::Constant(bits), _) => bits.to_string(),
            (Op::String { atom, .. }, _) => format!("{:?}", self.vm.atom_text(*atom)),
            (Op::Vm, _) => "vm".into(),
            (op, _) if op.floats() => self.expression(id),
            _ => format!("v{}", id.0),
        }
    }

    fn expression(&self, id: NodeId) -> String {
        use crate::ir::Test;
        let node = &self.graph[id];
        let debug = format!("{:?}", node.op);
        let kind = debug.split(|character: char| !character.is_alphanumeric()).next().unwrap_or_default();
        let name = match &node.op {
            Op::Test(Test::Types { wanted: Types::CELL, .. }) => "Is[CELL]".into(),
            Op::Test(Test::Types { wanted, .. }) => {
                format!("Is[{}]", wanted.iter_names().map(|name| name.0).collect::<Vec<_>>().join("|"))
            }
            Op::Test(Test::Shapes(shapes)) => {
                format!(
                    "HasShape[{}]",
                    shapes.iter().map(|&shape| self.vm.describe_shape(shape)).collect::<Vec<_>>().join(" | ")
                )
            }
            Op::Test(Test::Function(function, _)) => format!("IsFunction[{}]", self.function_name(*function)),
            Op::Test(Test::Kinds(first, last)) if first == last => format!("IsKind[{first:?}]"),
            Op::Test(Test::Truthy { .. }) => "Truthy".into(),
            Op::Test(Test::HasText { .. }) => "HasText".into(),
            Op::Test(Test::Bits(order)) => format!("{order:?}"),
            Op::Test(test) => format!("{test:?}"),
            Op::Load(address) | Op::Fixed(address) | Op::Store { address, .. } => format!("{kind}[{}]", address.offset),
            Op::IntArithmetic(operation, _) => format!("Int{operation:?}"),
            Op::DoubleArithmetic(operation) => format!("Double{operation:?}"),
            Op::DoubleUnary(operation) => format!("Double{operation:?}"),
            Op::Allocate { size, .. } => format!("Allocate[{size}]"),
            Op::Helper(helper, _) => format!("Helper[{helper:?}]"),
            Op::GetOwn { name, .. }
            | Op::SetOwn { name, .. }
            | Op::ByHeader { name, .. }
            | Op::StringMethod { name, .. }
            | Op::GlobalAddress { name, .. } => format!("{kind}[{}]", self.vm.atom_text(*name)),
            _ => kind.into(),
        };
        let exit = node.op.exit().map(|exit| format!(" else {}", exit_name(exit))).unwrap_or_default();
        format!("{name}({}){exit}", self.list(&node.inputs))
    }
}
