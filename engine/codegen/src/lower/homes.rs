//! Values that many exits save are stored once, where they are defined. Else each exit would hold code for each of
//! them, and they would occupy registers that nothing but an exit reads.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{BlockId, End, Graph, NodeId};

/// How many exits must save a value. One that a loop defines is stored on every round, so it takes more.
const MIN_EXITS: u32 = 3;
const MIN_EXITS_IN_LOOP: u32 = 32;
/// More would make a frame so large that few fit on the stack.
const MAX_HOMES: usize = 2048;

/// For each such value, its number among the words that an exit passes. `order` is that of [`crate::prune::reachable`].
pub(super) fn assign(graph: &Graph, order: &[BlockId]) -> FxHashMap<NodeId, usize> {
    let (mut savers, in_loop) = (count_savers(graph, order), find_loops(graph, order));
    let mut chosen = Vec::new();
    for (&block, in_loop) in order.iter().zip(in_loop) {
        let defined = graph[block].parameters.iter().chain(&graph[block].nodes);
        let least = if in_loop { MIN_EXITS_IN_LOOP } else { MIN_EXITS };
        chosen.extend(defined.filter_map(|node| savers.remove_entry(node)).filter(|&(_, count)| count >= least));
    }
    chosen.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    chosen.into_iter().map(|(node, _)| node).zip(0..MAX_HOMES).collect()
}

fn count_savers(graph: &Graph, order: &[BlockId]) -> FxHashMap<NodeId, u32> {
    let exits = order.iter().flat_map(|&block| {
        let last = if let End::Exit(exit) = graph[block].end { Some(exit) } else { None };
        graph[block].nodes.iter().filter_map(|&node| graph[node].op.exit()).chain(last)
    });
    let mut savers = FxHashMap::default();
    for state in exits.collect::<FxHashSet<_>>().into_iter().filter_map(|exit| graph.exits.get(exit.0 as usize)) {
        state.values().for_each(|node| *savers.entry(node).or_default() += 1);
    }
    savers
}

/// For each block in order, whether it lies between a jump back and its target.
fn find_loops(graph: &Graph, order: &[BlockId]) -> Vec<bool> {
    let positions: FxHashMap<u32, usize> = order.iter().map(|block| block.0).zip(0..).collect();
    let (mut in_loop, mut earliest_target) = (vec![false; order.len()], usize::MAX);
    for (position, &block) in order.iter().enumerate().rev() {
        earliest_target =
            graph[block].end.successors().iter().map(|next| positions[&next.0]).fold(earliest_target, usize::min);
        in_loop[position] = earliest_target <= position;
    }
    in_loop
}
