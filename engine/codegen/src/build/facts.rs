//! What is known at one point of the code: the results of tests and loads that need not be repeated.

use std::rc::Rc;

use thermos_vm::{Atom, ShapeWord};

use crate::ir::{NodeId, ShapeSet};
use crate::types::Types;

/// The oldest facts are forgotten past this many, which keeps translation linear.
const MAX_FACTS: usize = 80;

/// Something that can be read from a value. A store to one place cannot change another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Named(Atom),
    Scoped(u32),
    Global(Atom),
    /// An array's length, and where the elements of any object are.
    Length,
    Elements,
    /// Where the properties are that do not fit inline.
    Slots,
    Prototype,
    InstancePrototype,
    ViewData,
    /// The check that covers the additions which led to this shape, by prototype.
    Additions(ShapeWord),

    // These never change.
    Constant(u32),
    AsDouble,
    Flat,
}

/// What an operation may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Place(Place),
    Shapes,
    Anything,
}

#[derive(Clone, Debug, PartialEq)]
enum Fact {
    Types(Types),
    Shapes(ShapeSet),
    /// A test's outcome, and whether that can change.
    Outcome {
        holds: bool,
        is_lasting: bool,
    },
    Value(Place, NodeId),
    Function(thermos_vm::FunctionId),
}

/// Paths share their facts until one of them learns or forgets something.
#[derive(Clone, Default)]
pub struct Facts(Rc<Vec<(NodeId, Fact)>>);

impl Facts {
    fn find<T>(&self, node: NodeId, read: impl Fn(&Fact) -> Option<T>) -> Option<T> {
        self.0.iter().rev().filter(|entry| entry.0 == node).find_map(|entry| read(&entry.1))
    }

    fn add(&mut self, node: NodeId, fact: Fact) {
        let is_replaced = |old: &Fact| match (old, &fact) {
            (Fact::Value(old, _), Fact::Value(new, _)) => old == new,
            _ => std::mem::discriminant(old) == std::mem::discriminant(&fact),
        };
        let facts = Rc::make_mut(&mut self.0);
        match facts.iter().rposition(|entry| entry.0 == node && is_replaced(&entry.1)) {
            Some(old) => drop(facts.remove(old)),
            None if facts.len() == MAX_FACTS => drop(facts.drain(..MAX_FACTS / 4)),
            None => {}
        }
        facts.push((node, fact));
    }

    fn retain(&mut self, keep: impl Fn(&(NodeId, Fact)) -> bool) {
        if !self.0.iter().all(&keep) {
            Rc::make_mut(&mut self.0).retain(keep);
        }
    }

    pub fn types(&self, node: NodeId) -> Option<Types> {
        self.find(node, |fact| if let Fact::Types(types) = fact { Some(*types) } else { None })
    }

    pub fn shapes(&self, node: NodeId) -> Option<ShapeSet> {
        self.find(node, |fact| if let Fact::Shapes(shapes) = fact { Some(shapes.clone()) } else { None })
    }

    pub fn outcome(&self, test: NodeId) -> Option<bool> {
        self.find(test, |fact| if let Fact::Outcome { holds, .. } = fact { Some(*holds) } else { None })
    }

    pub fn value(&self, base: NodeId, wanted: Place) -> Option<NodeId> {
        self.find(base, |fact| match *fact {
            Fact::Value(place, value) if place == wanted => Some(value),
            _ => None,
        })
    }

    pub fn function(&self, node: NodeId) -> Option<thermos_vm::FunctionId> {
        self.find(node, |fact| if let Fact::Function(function) = fact { Some(*function) } else { None })
    }

    pub fn set_types(&mut self, node: NodeId, types: Types) {
        self.add(node, Fact::Types(types));
    }

    pub fn set_shapes(&mut self, node: NodeId, shapes: ShapeSet) {
        self.add(node, Fact::Shapes(shapes));
    }

    pub fn set_outcome(&mut self, test: NodeId, holds: bool, is_lasting: bool) {
        self.add(test, Fact::Outcome { holds, is_lasting });
    }

    pub fn set_value(&mut self, base: NodeId, place: Place, value: NodeId) {
        self.add(base, Fact::Value(place, value));
    }

    pub fn set_function(&mut self, node: NodeId, function: thermos_vm::FunctionId) {
        self.add(node, Fact::Function(function));
    }

    pub fn forget(&mut self, change: Change) {
        self.retain(|(_, fact)| match (fact, change) {
            (Fact::Value(Place::Constant(_) | Place::AsDouble | Place::Flat, _), _) => true,
            (Fact::Value(place, _), Change::Place(changed)) => *place != changed,
            (Fact::Value(place, _), Change::Shapes) => *place != Place::Slots,
            (Fact::Shapes(_), Change::Shapes) => false,
            (Fact::Value(..) | Fact::Shapes(_) | Fact::Outcome { is_lasting: false, .. }, Change::Anything) => false,
            _ => true,
        });
    }

    /// Some object has left this shape.
    pub fn forget_shape(&mut self, shape: ShapeWord) {
        self.retain(|(_, fact)| !matches!(fact, Fact::Shapes(shapes) if shapes.contains(&shape)));
    }

    /// Keeps what holds on both paths.
    pub fn meet(&mut self, other: &Facts) {
        if Rc::ptr_eq(&self.0, &other.0) {
            return;
        }
        Rc::make_mut(&mut self.0).retain_mut(|(node, fact)| match fact {
            Fact::Types(types) => other.types(*node).map(|more| *types |= more).is_some(),
            Fact::Shapes(shapes) => other.shapes(*node).is_some_and(|more| {
                let new: ShapeSet = more.into_iter().filter(|shape| !shapes.contains(shape)).collect();
                shapes.extend(new);
                !shapes.spilled()
            }),
            _ => other.0.iter().any(|entry| entry.0 == *node && entry.1 == *fact),
        });
    }
}
