//! Removes the blocks that nothing reaches, and the nodes and parameters that nothing uses.

use crate::ir::{BlockId, End, ExitId, Graph, NodeId};

/// The blocks that can run, each after those that dominate it.
pub fn reachable(graph: &Graph) -> Vec<BlockId> {
    let (mut seen, mut order) = (vec![false; graph.blocks.len()], Vec::new());
    let mut stack = vec![(BlockId(0), graph.blocks[0].end.successors())];
    while let Some((block, successors)) = stack.last_mut() {
        match successors.pop() {
            Some(next) if !std::mem::replace(&mut seen[next.0 as usize], true) => {
                stack.push((next, graph[next].end.successors()))
            }
            Some(_) => {}
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}

pub fn prune(graph: &mut Graph) {
    let blocks = reachable(graph);
    let used = used_nodes(graph, &blocks);
    let is_used = |node: &NodeId| used[node.0 as usize];
    for &id in &blocks {
        if let End::Jump(target, arguments) = &graph[id].end {
            let kept =
                graph[*target].parameters.iter().zip(arguments).filter(|pair| is_used(pair.0)).map(|pair| *pair.1);
            graph.blocks[id.0 as usize].end = End::Jump(*target, kept.collect());
        }
    }
    for (index, block) in graph.blocks.iter_mut().enumerate() {
        block.nodes.retain(is_used);
        block.parameters.retain(|parameter| index == 0 || is_used(parameter));
    }
}

fn used_nodes(graph: &Graph, blocks: &[BlockId]) -> Vec<bool> {
    let mut feeds: Vec<Vec<NodeId>> = vec![Vec::new(); graph.nodes.len()];
    let (mut pending, mut exits) = (Vec::new(), Vec::new());
    for block in blocks.iter().map(|&block| &graph[block]) {
        pending.extend(block.nodes.iter().filter(|&&node| graph[node].op.is_needed()));
        match &block.end {
            End::Jump(target, arguments) => {
                graph[*target]
                    .parameters
                    .iter()
                    .zip(arguments)
                    .for_each(|(parameter, &from)| feeds[parameter.0 as usize].push(from));
            }
            End::Branch(node, ..) | End::Switch(node, ..) | End::Return(node) => pending.push(*node),
            End::Exit(exit) => exits.push(*exit),
        }
    }
    let (mut used, mut exit_is_used) = (vec![false; graph.nodes.len()], vec![false; graph.exits.len()]);
    loop {
        if let Some(exit) = exits.pop() {
            if exit != ExitId::THROW && !std::mem::replace(&mut exit_is_used[exit.0 as usize], true) {
                pending.extend(graph.exits[exit.0 as usize].values());
            }
        } else if let Some(node) = pending.pop() {
            if !std::mem::replace(&mut used[node.0 as usize], true) {
                pending.extend(graph[node].inputs.iter().chain(&feeds[node.0 as usize]));
                exits.extend(graph[node].op.exit());
            }
        } else {
            return used;
        }
    }
}
