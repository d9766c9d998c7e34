//! Deep equality, as `assert` and `util.isDeepStrictEqual` define it.

use rustc_hash::FxHashSet;

use crate::class::Hidden;
use crate::support::*;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    Loose,
    Strict,
    /// As strict, whatever the prototypes.
    Structural,
    /// As structural, and the first value may have more than the second.
    Partial,
}

struct Comparison<'v> {
    vm: &'v mut Vm,
    mode: Mode,
    /// The pairs that are being compared, which count as equal if they are met again. The callers keep them alive.
    open: FxHashSet<(Value, Value)>,
}

pub(crate) fn are_equal(vm: &mut Vm, a: Value, b: Value, mode: Mode) -> JsResult<bool> {
    Comparison { vm, mode, open: FxHashSet::default() }.same(a, b)
}

/// The kinds that count as one.
fn family(object: Object) -> Kind {
    match object.kind() {
        Kind::SlowArray => Kind::Array,
        Kind::MappedArguments => Kind::Arguments,
        Kind::Proxy => {
            object.field(4).as_object().map(family).filter(|&kind| kind == Kind::Array).unwrap_or(Kind::Object)
        }
        Kind::Host | Kind::HostExotic => Kind::Object,
        kind => kind,
    }
}

/// Whether the items of `wanted` are among those of `all`, in order.
fn is_subsequence<T: Copy>(
    all: impl IntoIterator<Item = T>,
    wanted: &[T],
    mut same: impl FnMut(T, T) -> JsResult<bool>,
) -> JsResult<bool> {
    let mut rest = wanted;
    for item in all {
        let Some((&first, others)) = rest.split_first() else { break };
        rest = if same(item, first)? { others } else { rest };
    }
    Ok(rest.is_empty())
}

impl Comparison<'_> {
    fn same(&mut self, a: Value, b: Value) -> JsResult<bool> {
        if self.vm.same_value(a, b) {
            return Ok(true);
        }
        let [ours, theirs] = [a, b].map(|value| value.as_object().filter(|_| !value.is_callable()));
        let (Some(ours), Some(theirs)) = (ours, theirs) else {
            return Ok(self.mode == Mode::Loose && ours.is_none() && theirs.is_none() && self.vm.loose_equals(a, b)?);
        };
        self.vm.check_stack()?;
        if family(ours) != family(theirs) || !self.have_same_class(ours, theirs)? {
            return Ok(false);
        }
        if !self.open.insert((a, b)) {
            return Ok(true);
        }
        let is_same = self.have_same_contents(ours, theirs)? && self.have_same_properties(ours, theirs)?;
        self.open.remove(&(a, b));
        Ok(is_same)
    }

    fn have_same_class(&mut self, a: Object, b: Object) -> JsResult<bool> {
        if self.mode == Mode::Strict && self.vm.get_prototype_of(a)? != self.vm.get_prototype_of(b)? {
            return Ok(false);
        }
        let tags = [self.vm.get(a, names::TO_STRING_TAG)?, self.vm.get(b, names::TO_STRING_TAG)?];
        Ok(!tags.iter().any(|tag| tag.is_string()) || self.vm.same_value(tags[0], tags[1]))
    }

    fn have_same_members(&mut self, a: Object, b: Object, names: &[&str]) -> JsResult<bool> {
        for name in names {
            let (ours, theirs) = (self.vm.member(a, name)?, self.vm.member(b, name)?);
            let is_left_open = self.mode == Mode::Partial
                && a.kind() == Kind::Error
                && (theirs.is_undefined() || theirs.as_string().is_some_and(|text| text.is_empty()));
            if !is_left_open && !self.same(ours, theirs)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn have_same_contents(&mut self, a: Object, b: Object) -> JsResult<bool> {
        if let (Some(ours), Some(theirs)) = (source_bytes(a.into()), source_bytes(b.into())) {
            let element = View::typed_array(a).zip(View::typed_array(b));
            return match (self.mode, element) {
                (Mode::Partial, _) => is_subsequence(ours.iter().copied(), theirs, |a, b| Ok(a == b)),
                (Mode::Loose, Some((a, b))) if a.element_type().is_float() => Ok(a.length() == b.length()
                    && (0..a.length())
                        .all(|index| a.get(self.vm, index).as_number() == b.get(self.vm, index).as_number())),
                _ => Ok(ours == theirs),
            };
        }
        match family(a) {
            Kind::Array => self.have_same_items(a, b),
            Kind::Date
            | Kind::BooleanObject
            | Kind::NumberObject
            | Kind::StringObject
            | Kind::SymbolObject
            | Kind::BigIntObject => Ok(self.vm.same_value(a.field(0), b.field(0))),
            Kind::RegExp => self.have_same_members(a, b, &["source", "flags", "lastIndex"]),
            Kind::Error => {
                let causes = [
                    self.vm.has_own_property(a, names::CAUSE.into())?,
                    self.vm.has_own_property(b, names::CAUSE.into())?,
                ];
                Ok((causes[0] == causes[1] || causes[0] && self.mode == Mode::Partial)
                    && self.have_same_members(a, b, &["message", "name", "cause", "errors"])?)
            }
            Kind::Map | Kind::Set => self.have_same_entries(a, b),
            Kind::WeakMap | Kind::WeakSet | Kind::Promise => Ok(false),
            _ if Hidden::Url.find(self.vm, a).is_some() => self.have_same_members(a, b, &["href"]),
            _ => Ok(true),
        }
    }

    /// Arrays that are not both dense have their items compared as properties.
    fn compares_indices(&self, a: Object, b: Object) -> bool {
        match family(a) {
            Kind::Array => self.mode != Mode::Partial && (a.kind(), b.kind()) != (Kind::Array, Kind::Array),
            kind => kind != Kind::TypedArray,
        }
    }

    fn present_items(&mut self, array: Object) -> JsResult<List> {
        let mut items = List::default();
        for &key in self.vm.own_keys(array)?.iter() {
            if let key @ Key::Index(_) = self.vm.to_key(key)? {
                let item = self.vm.get(array, key)?;
                items.push(self.vm, item);
            }
        }
        Ok(items)
    }

    fn have_same_items(&mut self, a: Object, b: Object) -> JsResult<bool> {
        if self.mode == Mode::Partial {
            let (ours, theirs) = (self.present_items(a)?, self.present_items(b)?);
            return is_subsequence(ours.iter().copied(), &theirs, |a, b| self.same(a, b));
        }
        let length = self.vm.length_of(a)?;
        if length != self.vm.length_of(b)? {
            return Ok(false);
        }
        for index in 0..if self.compares_indices(a, b) { 0 } else { length as usize } {
            let is_same =
                match [a, b].map(|array| self.vm.dense_elements(array).get(index).and_then(|item| item.present())) {
                    [Some(ours), Some(theirs)] => self.same(ours, theirs)?,
                    [ours, theirs] => ours == theirs,
                };
            if !is_same {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether each entry of `b` pairs off with one of `a`.
    fn have_same_entries(&mut self, a: Object, b: Object) -> JsResult<bool> {
        let (ours, theirs) = (entries_of(self.vm, a), entries_of(self.vm, b));
        if ours.len() < theirs.len() || ours.len() > theirs.len() && self.mode != Mode::Partial {
            return Ok(false);
        }
        let (ours, theirs): (&[[Value; 2]], &[[Value; 2]]) = (ours.as_chunks().0, theirs.as_chunks().0);
        let (mut shared, mut unpaired) = (FxHashSet::default(), Vec::new());
        for (index, &[key, value]) in theirs.iter().enumerate() {
            match self.vm.collection_find(a, key).map(|(table, index)| table.entry(index)) {
                Some(entry) if self.same(entry.value, value)? => _ = shared.insert(entry.key),
                None if !key.is_object() && self.mode != Mode::Loose => return Ok(false),
                _ => unpaired.push(index),
            }
        }
        // Two collections are often in the same order, and then the last of these is the partner.
        unpaired.reverse();
        for &[key, value] in ours.iter().filter(|entry| !shared.contains(&entry[0])) {
            for place in (0..unpaired.len()).rev() {
                let other = theirs[unpaired[place]];
                if self.same(key, other[0])? && (a.kind() == Kind::Set || self.same(value, other[1])?) {
                    unpaired.remove(place);
                    break;
                }
            }
        }
        Ok(unpaired.is_empty())
    }

    fn have_same_properties(&mut self, a: Object, b: Object) -> JsResult<bool> {
        let wanted = Keys { indices: self.compares_indices(a, b), symbols: self.mode != Mode::Loose, hidden: false };
        let keys = self.vm.keys_of(b, wanted)?;
        if self.mode != Mode::Partial && keys.len() != self.vm.keys_of(a, wanted)?.len() {
            return Ok(false);
        }
        for &key in keys.iter() {
            let key = self.vm.to_key(key)?;
            let Some(ours) = self.vm.get_own_property(a, key)?.filter(|own| own.is_enumerable()) else {
                return Ok(false);
            };
            let (ours, theirs) = (self.vm.property_value(ours, a.into())?, self.vm.get(b, key)?);
            if !self.same(ours, theirs)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
