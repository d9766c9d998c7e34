//! The sequences of names that parsed objects have had. It predicts the next name, so that most are only compared, and
//! knows the shape that a sequence ends in.

use rustc_hash::FxHashMap;
use thermos_vm::{Atom, External, JsString, Marker, ShapeWord};

const MAX_NODES: usize = 8192;
/// Longer sequences and names are data, which seldom comes again.
const MAX_DEPTH: u8 = 48;
const MAX_NAME_LENGTH: usize = 64;

/// A sequence of names.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Path(u16);

impl Path {
    /// Any that is not in the tree.
    pub const UNKNOWN: Path = Path(0);
    pub const EMPTY: Path = Path(1);
}

#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    /// The last of the sequence. It has an atom, and needs no escape.
    pub name: Option<JsString>,
    /// What followed it last time, and what the object that was its value began with.
    pub next: Path,
    pub inner: Path,
    pub shape: Option<ShapeWord>,
    depth: u8,
}

pub(super) struct KeyTree {
    nodes: Vec<Node>,
    children: FxHashMap<(Path, Atom), Path>,
}

impl Default for KeyTree {
    fn default() -> Self {
        KeyTree { nodes: vec![Node::default(); 2], children: FxHashMap::default() }
    }
}

impl External for KeyTree {
    fn trace(&self, marker: &mut Marker) {
        self.nodes.iter().filter_map(|node| node.name).for_each(|name| marker.mark(name));
    }

    /// A collection may free a shape's number.
    fn sweep(&mut self, _: &Marker) {
        self.nodes.iter_mut().for_each(|node| node.shape = None);
    }
}

impl KeyTree {
    /// No path may be in use.
    pub fn make_room(&mut self) {
        if self.nodes.len() == MAX_NODES {
            *self = KeyTree::default();
        }
    }

    #[inline(always)]
    pub fn node(&mut self, path: Path) -> &mut Node {
        &mut self.nodes[usize::from(path.0)]
    }

    pub fn child(&mut self, parent: Path, atom: Atom, name: JsString) -> Path {
        let depth = self.node(parent).depth + 1;
        if parent == Path::UNKNOWN || depth > MAX_DEPTH || name.len() > MAX_NAME_LENGTH {
            return Path::UNKNOWN;
        }
        if self.nodes.len() == MAX_NODES {
            return self.children.get(&(parent, atom)).copied().unwrap_or(Path::UNKNOWN);
        }
        *self.children.entry((parent, atom)).or_insert_with(|| {
            self.nodes.push(Node { name: Some(name), depth, ..Node::default() });
            Path(self.nodes.len() as u16 - 1)
        })
    }
}
