//! Fuses: flags that say a built-in is untouched, so that a fast path may skip what it would do. None is ever mended.

use thermos_heap::{Kind, Object};

use crate::{Atom, Intrinsic, Vm, names};

thermos_bytecode::byte_enum! {
    pub enum Fuse {
        /// No prototype has an element or is exotic, so a hole reads as undefined and can be filled.
        NoInheritedElements,
        /// Iterating over a [`Vm::plain_array`] reads its elements, and closing the iterator does nothing.
        ArrayIteration,
        /// The species of a [`Vm::plain_array`] is `Array`.
        ArraySpecies,
        /// The prototypes of Maps, Sets and their iterators have the `Symbol.iterator` and `next` that they began with,
        /// and no `return`.
        CollectionIteration,
        /// `RegExp.prototype` and the species of `RegExp` are as they began.
        RegExp,
        /// So are `then`, `constructor`, `Promise.resolve` and the species of `Promise`.
        Promise,
        /// Only `Function.prototype` has a `Symbol.hasInstance`, and no prototype is exotic.
        HasInstance,
        /// Every array's prototypes are `Array.prototype` and `Object.prototype`, and neither has an element.
        PlainArrayChains,
        /// [`Fuse::NoInheritedElements`] for arrays alone. It holds while that or [`Fuse::PlainArrayChains`] does.
        ArraysInheritNoElements,
        /// A chain of prototypes can be followed through headers alone.
        NoExoticPrototypes,
    }
}

impl Fuse {
    /// The fuse under which a hole in an object of this kind reads as undefined and can be filled.
    #[inline(always)]
    pub fn for_holes_in(kind: Kind) -> Fuse {
        if kind == Kind::Array { Fuse::ArraysInheritNoElements } else { Fuse::NoInheritedElements }
    }
}

const ITERATIONS: &[Fuse] = &[Fuse::ArrayIteration, Fuse::CollectionIteration];

/// The fuses that a change to this property blows. `None` is a change of the intrinsic's prototype or elements.
fn fuses_of(intrinsic: Intrinsic, name: Option<Atom>) -> &'static [Fuse] {
    use Intrinsic as I;
    let is_step = matches!(name, None | Some(names::NEXT | names::RETURN | names::ITERATOR));
    match (intrinsic, name) {
        (I::ObjectPrototype, None) => &[Fuse::ArrayIteration, Fuse::CollectionIteration, Fuse::PlainArrayChains],
        (I::ArrayPrototype, None) => &[Fuse::PlainArrayChains],
        (I::ObjectPrototype | I::IteratorPrototype, None | Some(names::RETURN)) => ITERATIONS,
        (I::ArrayPrototype, Some(names::ITERATOR)) => &[Fuse::ArrayIteration],
        (I::ArrayIteratorPrototype, _) if is_step => &[Fuse::ArrayIteration],
        (I::ArrayPrototype, Some(names::CONSTRUCTOR)) | (I::Array, Some(names::SPECIES)) => &[Fuse::ArraySpecies],
        (I::MapPrototype | I::SetPrototype, Some(names::ITERATOR)) => &[Fuse::CollectionIteration],
        (I::MapIteratorPrototype | I::SetIteratorPrototype, _) if is_step => &[Fuse::CollectionIteration],
        (I::RegExpPrototype, _) | (I::RegExp, Some(names::SPECIES)) => &[Fuse::RegExp],
        (I::PromisePrototype, Some(names::THEN | names::CONSTRUCTOR)) => &[Fuse::Promise],
        (I::Promise, Some(names::SPECIES | names::RESOLVE)) => &[Fuse::Promise],
        _ => &[],
    }
}

const FUSED: [Intrinsic; 13] = {
    use Intrinsic::*;
    [
        ObjectPrototype,
        IteratorPrototype,
        ArrayPrototype,
        ArrayIteratorPrototype,
        Array,
        MapPrototype,
        SetPrototype,
        MapIteratorPrototype,
        SetIteratorPrototype,
        RegExpPrototype,
        RegExp,
        PromisePrototype,
        Promise,
    ]
};

/// Such an intrinsic has the shape of a prototype, so that every change to it is reported.
pub(crate) fn is_fused(intrinsic: Intrinsic) -> bool {
    FUSED.contains(&intrinsic)
}

impl Vm {
    #[inline(always)]
    pub fn is_intact(&self, fuse: Fuse) -> bool {
        !self.core.blown[fuse as usize]
    }

    pub fn blow(&mut self, fuse: Fuse) {
        self.core.blown[fuse as usize] |= !self.is_building;
        self.core.blown[Fuse::ArraysInheritNoElements as usize] |=
            !self.is_intact(Fuse::NoInheritedElements) && !self.is_intact(Fuse::PlainArrayChains);
    }

    pub(crate) fn blow_fuses_of(&mut self, object: Object, name: Option<Atom>) {
        if self.is_building {
            return;
        }
        let is_built =
            |&&intrinsic: &&Intrinsic| self.realms.iter().any(|realm| realm.built(intrinsic) == Some(object));
        if let Some(&intrinsic) = FUSED.iter().find(is_built) {
            fuses_of(intrinsic, name).iter().for_each(|&fuse| self.blow(fuse));
        }
    }
}
