//! The interpreter's property sites: one cached case each, and a record of all that the site has seen.

use thermos_heap::{Header, Kind, Object, ShapeWord, Value};

use super::{Action, CacheCell, Case};
use crate::feedback::{Access, Elements, FILLED_HOLE, MAX_SHAPES, Target};
use crate::{Atom, Attributes, Descriptor, ElementType, Instruction, JsResult, Key, View, Vm, layout};

const MAX_SITES: u32 = ((layout::FRAMES - layout::SITES) / size_of::<Site>()) as u32;
/// Site 0 is never filled, and stands for none. Instructions past the limit share site 1, which caches nothing.
const OVERFLOW: u32 = 1;

#[repr(C)]
pub(crate) struct Site {
    pub(crate) cell: CacheCell,
    pub(crate) shapes: [ShapeWord; MAX_SHAPES],
    /// The getter that was called.
    pub(crate) target: Target,
    /// The one key of a keyed site.
    pub(crate) key: Atom,
    pub(crate) seen: Access,
}

impl Site {
    #[inline(always)]
    pub(crate) fn case(&self) -> Case {
        Case { action: self.cell.action, payload: self.cell.payload }
    }
}

impl Vm {
    #[inline(always)]
    pub(crate) fn site_of<'s>(&self, instruction: &Instruction) -> &'s mut Site {
        // SAFETY: site numbers come from `own_site`, and no reference to a site is held across a call.
        unsafe { &mut *self.table(layout::SITES, instruction.site_number() as usize) }
    }

    pub(crate) fn own_site<'s>(&mut self, instruction: &Instruction) -> &'s mut Site {
        if instruction.site_number() == 0 {
            let number = self.free_sites.pop().unwrap_or_else(|| {
                let next = self.site_count.max(OVERFLOW) + 1;
                self.site_count = next.min(MAX_SITES - 1);
                if next < MAX_SITES { next } else { OVERFLOW }
            });
            instruction.set_site_number(number);
            if number == OVERFLOW {
                self.site_of(instruction).seen = Access::all();
            }
        }
        self.site_of(instruction)
    }

    /// The site's cell must not be watched.
    pub(crate) fn free_site(&mut self, instruction: &Instruction) {
        if instruction.site_number() > OVERFLOW {
            // SAFETY: zero is the state of a site that has not been handed out.
            unsafe { std::ptr::from_mut(self.site_of(instruction)).write_bytes(0, 1) };
            self.free_sites.push(instruction.site_number());
        }
    }

    pub(crate) fn sites<'s>(&self) -> &'s mut [Site] {
        // SAFETY: these sites have been handed out, and no reference to a site is held across a call.
        unsafe { std::slice::from_raw_parts_mut(self.table(layout::SITES, 0), self.site_count as usize + 1) }
    }

    #[inline]
    fn note_shape(&mut self, instruction: &Instruction, site: &mut Site, shape: ShapeWord) {
        if site.seen.contains(Access::MEGAMORPHIC) || site.shapes.contains(&shape) {
            return;
        }
        match site.shapes.iter_mut().find(|known| known.0 == 0) {
            Some(free) => *free = shape,
            None => site.seen |= Access::MEGAMORPHIC,
        }
        if self.options.trace.ic {
            self.trace_site(instruction, site);
        }
    }

    #[cold]
    fn trace_site(&mut self, instruction: &Instruction, site: &Site) {
        let state = match site.shapes.iter().filter(|shape| shape.0 != 0).count() {
            _ if site.seen.contains(Access::MEGAMORPHIC) => "megamorphic: a fifth shape".into(),
            1 => format!("monomorphic: {}", self.describe_shape(site.shapes[0])),
            count => format!("polymorphic: also {}", self.describe_shape(site.shapes[count - 1])),
        };
        crate::tell!("[ic] {} at {} is {state}", instruction.op.name(), self.current_place());
    }

    /// Records a case, and caches it if it is about the site's one name.
    #[inline]
    fn note_case(&mut self, instruction: &Instruction, object: Object, name: Atom, case: Case) {
        let site = self.own_site(instruction);
        site.seen |= match case.action {
            Action::Inline => Access::INLINE,
            Action::Outline => Access::OUTLINE,
            Action::Absent if !self.may_be_inherited(name) => Access::ABSENT,
            Action::Absent | Action::Inherited => Access::INHERITED,
            Action::InheritedAccessor | Action::InlineAccessor | Action::OutlineAccessor => Access::ACCESSOR,
            Action::AddInline | Action::AddOutline => Access::ADD,
        };
        self.note_shape(instruction, site, object.shape());
        if !site.seen.contains(Access::MANY_KEYS) {
            if ![Header(0), object.header()].contains(&site.cell.header) {
                site.seen |= Access::MANY_HEADERS;
            }
            (site.cell.header, site.cell.action, site.cell.payload) = (object.header(), case.action, case.payload);
            if case.action.depends_on_prototypes() {
                self.watch(&mut site.cell, name);
            }
        }
    }

    /// `receiver[name]`, when the site's case does not apply.
    #[inline(never)]
    pub(crate) fn get_at_site(&mut self, instruction: &Instruction, receiver: Value, name: Atom) -> JsResult {
        let Some(object) = receiver.as_object() else { return self.get_of_primitive_at(instruction, receiver, name) };
        if let Some(case) = self.get_case(object, name) {
            self.note_case(instruction, object, name, case);
            return self.run_get_case(instruction, case, object);
        }
        let site = self.own_site(instruction);
        if let Some(value) = self.get_without_effects(receiver, name) {
            site.seen |= Access::UNCACHED;
            self.note_named_read(object);
            return Ok(value);
        }
        site.seen |= Access::GENERIC;
        self.get_named_uncached(object, name, receiver)
    }

    #[inline]
    pub(crate) fn run_get_case(&mut self, instruction: &Instruction, case: Case, object: Object) -> JsResult {
        let property = case.property(self, object);
        if property.is_accessor() {
            let site = self.site_of(instruction);
            match property.getter().as_callable() {
                Some(getter) => site.target = site.target.merge(self.getter_target(getter, object.into())),
                None => site.seen |= Access::GENERIC,
            }
        }
        self.property_value(property, object.into())
    }

    fn get_of_primitive_at(&mut self, instruction: &Instruction, receiver: Value, name: Atom) -> JsResult {
        let value = self.get_without_effects(receiver, name);
        self.own_site(instruction).seen |= match value {
            Some(_) if receiver.is_string() => Access::STRING,
            Some(_) => Access::UNCACHED,
            None => Access::GENERIC,
        };
        value.map_or_else(|| self.get_value(receiver, name), Ok)
    }

    #[inline(never)]
    pub(crate) fn set_at_site(
        &mut self,
        instruction: &Instruction,
        target: Value,
        name: Atom,
        value: Value,
        strict: bool,
    ) -> JsResult<()> {
        if let Some(object) = target.as_object()
            && let Some(case) = self.set_case(object, name)
        {
            self.note_case(instruction, object, name, case);
            return case.store(self, object, value);
        }
        self.own_site(instruction).seen |= Access::GENERIC;
        self.set_value(target, Key::Name(name), value, strict)
    }

    #[inline(never)]
    pub(crate) fn define_at_site(
        &mut self,
        instruction: &Instruction,
        target: Value,
        name: Atom,
        value: Value,
    ) -> JsResult<()> {
        if let Some(object) = target.as_object()
            && let Some(case) = self.add_case(object, name)
        {
            self.note_case(instruction, object, name, case);
            return case.store(self, object, value);
        }
        self.own_site(instruction).seen |= Access::GENERIC;
        self.define_keyed(target, Key::Name(name), value)
    }

    /// What the defining instructions do.
    pub(crate) fn define_keyed(&mut self, target: Value, key: Key, value: Value) -> JsResult<()> {
        let object = self.to_object(target)?;
        match key {
            Key::Name(name) if self.is_private(name) => {
                match self.named_slot(object, name) {
                    Some(_) => Err(self
                        .type_error(&format!("Cannot initialize {} twice on the same object", self.atom_text(name)))),
                    None => {
                        self.put(object, name, value, Attributes::DATA);
                        Ok(())
                    }
                }
            }
            Key::Index(_) if object.kind() > Kind::Array => {
                self.define_or_throw(object, key, &Descriptor::data(value, Attributes::DATA))
            }
            _ => self.create_data_property(object, key, value),
        }
    }

    /// The name, if this key is one and the only one that the keyed site has seen.
    pub(crate) fn sole_name(&mut self, instruction: &Instruction, key: Value) -> Option<Atom> {
        let site = self.own_site(instruction);
        let name = match key.as_symbol() {
            Some(symbol) => Key::Name(symbol.atom()),
            None => self.string_key(key.as_string()?),
        };
        match name {
            Key::Name(name) if !site.seen.contains(Access::MANY_KEYS) && [Atom(0), name].contains(&site.key) => {
                site.key = name;
                return Some(name);
            }
            _ => (site.seen, site.cell.header) = (site.seen | Access::MANY_KEYS, Header(0)),
        }
        None
    }

    /// `receiver[key]` for what is no dense element.
    #[inline(never)]
    pub(crate) fn get_keyed_at_site(&mut self, instruction: &Instruction, receiver: Value, key: Value) -> JsResult {
        if let Some(name) = self.sole_name(instruction, key) {
            instruction.note(Elements::NAME.bits());
            return self.get_at_site(instruction, receiver, name);
        }
        let value = self.get_keyed_without_effects(receiver, key);
        let kind = receiver.as_cell().map(|cell| cell.kind());
        let index = key.as_int().filter(|&index| index >= 0);
        instruction.note(
            match (kind, value, index) {
                (Some(Kind::TypedArray), Some(_), Some(index)) => self.note_typed(instruction, receiver, index, false),
                (_, None, _) => Elements::GENERIC,
                (Some(Kind::String), Some(Value::UNDEFINED), Some(_)) => Elements::STRING | Elements::MISSING,
                (Some(Kind::String), _, Some(_)) => Elements::STRING,
                (Some(Kind::Array), Some(Value::UNDEFINED), Some(_)) => Elements::ARRAY | Elements::MISSING,
                _ => Elements::UNCACHED,
            }
            .bits(),
        );
        value.map_or_else(|| self.get_keyed(receiver, key), Ok)
    }

    /// Machine code has fast paths for the common types of element, in arrays whose length is fixed and whole.
    fn note_typed(&mut self, instruction: &Instruction, array: Value, index: i32, for_write: bool) -> Elements {
        let Some(view) = View::typed_array(array) else { return Elements::GENERIC };
        let (element, is_within) = (view.element_type(), (index as usize) < view.length());
        let is_rare = element.is_bigint()
            || element == ElementType::Float16
            || for_write && (element == ElementType::Uint8Clamped || !is_within);
        if is_rare || view.tracks_length() || view.checked_length().is_none() {
            return if for_write { Elements::GENERIC } else { Elements::UNCACHED };
        }
        self.own_site(instruction).seen |= Access::from_bits_retain(1 << 16 << element as u32);
        if is_within { Elements::TYPED_ARRAY } else { Elements::TYPED_ARRAY | Elements::MISSING }
    }

    /// `receiver[key]`
    pub(crate) fn get_keyed(&mut self, receiver: Value, key: Value) -> JsResult {
        let key = self.key_for(receiver, key)?;
        self.get_value(receiver, key)
    }

    /// A nullish receiver throws before the key is converted, so then an object is only described.
    pub(crate) fn key_for(&mut self, receiver: Value, key: Value) -> JsResult<Key> {
        if receiver.is_nullish() && key.is_object() {
            let description = self.describe(key);
            return Ok(self.key(&description));
        }
        self.to_key(key)
    }

    #[inline(never)]
    pub(crate) fn set_keyed_at_site(
        &mut self,
        instruction: &Instruction,
        target: Value,
        key: Value,
        value: Value,
        strict: bool,
    ) -> JsResult<()> {
        if let Some(name) = self.sole_name(instruction, key) {
            instruction.note(Elements::NAME.bits());
            return self.set_at_site(instruction, target, name, value, strict);
        }
        let length = target.as_kind(Kind::Array).map_or(0, |array| self.dense_elements(array).len());
        if let (Some(object), Some(index @ 0..)) = (target.as_object(), key.as_int())
            && self.set_element_quickly(object, index as usize, value)
        {
            let seen = match object.kind() {
                Kind::Array if (index as usize) < length => Elements::ARRAY | Elements::from_bits_retain(FILLED_HOLE),
                Kind::Array => Elements::ARRAY | Elements::MISSING,
                Kind::TypedArray => self.note_typed(instruction, target, index, true),
                _ => Elements::OBJECT | Elements::MISSING,
            };
            instruction.note(seen.bits());
            return Ok(());
        }
        instruction.note(Elements::GENERIC.bits());
        let key = self.key_for(target, key)?;
        self.set_value(target, key, value, strict)
    }
}
