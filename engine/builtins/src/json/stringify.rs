//! `JSON.stringify`.

use rustc_hash::FxHashSet;
use thermos_vm::{
    Args, Attributes, JsResult, Key, Kind, List, Object, ShapeFlags, StringBuilder, Text, Throw, Value, Vm, names,
};

use super::scan::Unit;
use crate::object::{Wanted, key_array};

const MAX_GAP: usize = 10;
/// Up to this depth, a circle is found by looking at each outer level.
const SHALLOW: usize = 32;

/// An object that is being written, the key that led to it, and the one that holds it.
struct Level<'a> {
    object: Object,
    key: Key,
    outer: Option<&'a Level<'a>>,
    depth: usize,
}

impl<'a> Level<'a> {
    /// This level and those around it, without the wrapper at depth zero.
    fn outward(&'a self) -> impl Iterator<Item = &'a Level<'a>> {
        std::iter::successors(Some(self), |level| level.outer).take(self.depth)
    }
}

struct Writer {
    out: StringBuilder,
    replacer: Option<Value>,
    allowed_keys: Option<List>,
    gap: Text<'static>,
    /// The objects of all open levels, while the depth is past [`SHALLOW`].
    open: FxHashSet<Object>,
}

/// <https://tc39.es/ecma262/#sec-json.stringify>
pub(super) fn stringify(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (value, replacer) = (args.get(0), args.get(1));
    let allowed_keys = match replacer.as_object() {
        Some(list) if !replacer.is_callable() && vm.is_array(replacer)? => Some(allowed_keys(vm, list)?),
        _ => None,
    };
    let space = unwrap_number_or_string(vm, args.get(2))?;
    let gap = match space.as_string() {
        Some(string) => vm.text(string).slice(0..string.len().min(MAX_GAP)),
        None => Text::Latin1(&[b' '; MAX_GAP]).slice(0..(space.as_number().unwrap_or(0.0) as usize).min(MAX_GAP)),
    };
    let replacer = replacer.is_callable().then_some(replacer);
    let mut writer =
        Writer { out: StringBuilder::with_capacity(128), replacer, allowed_keys, gap, open: FxHashSet::default() };
    let wrapper = Level { object: vm.new_object(), key: names::EMPTY.into(), outer: None, depth: 0 };
    if replacer.is_some() {
        vm.put(wrapper.object, wrapper.key, value, Attributes::DATA);
    }
    let Some(value) = writer.prepare(vm, &wrapper, wrapper.key, value)? else { return Ok(Value::UNDEFINED) };
    writer.value(vm, &wrapper, wrapper.key, value)?;
    Ok(writer.out.finish(vm)?.into())
}

fn unwrap_number_or_string(vm: &mut Vm, value: Value) -> JsResult {
    match value.as_object().map(Object::kind) {
        Some(Kind::NumberObject) => Ok(vm.to_number(value)?.into()),
        Some(Kind::StringObject) => Ok(vm.to_string(value)?.into()),
        _ => Ok(value),
    }
}

fn allowed_keys(vm: &mut Vm, list: Object) -> JsResult<List> {
    let (mut keys, mut seen) = (List::default(), FxHashSet::default());
    for index in 0..vm.length_of(list)? {
        let item = vm.get_index(list, index)?;
        let is_wrapper = matches!(item.as_object().map(Object::kind), Some(Kind::NumberObject | Kind::StringObject));
        if item.is_string() || item.is_number() || is_wrapper {
            let name = vm.to_string(item)?;
            if seen.insert(vm.string_key(name)) {
                keys.push(vm, name);
            }
        }
    }
    Ok(keys)
}

/// The own enumerable keys that are not symbols.
pub(super) fn enumerable_keys(vm: &mut Vm, object: Object) -> JsResult<List> {
    let array = key_array(vm, object.into(), Wanted::EnumerableStrings)?.as_object().expect("it is an array");
    Ok(List::from_slice(vm, vm.live_elements(array)))
}

impl Writer {
    #[inline(always)]
    fn put(&mut self, byte: u8) {
        self.out.push(byte.into());
    }

    #[inline(always)]
    fn put_ascii(&mut self, text: &str) {
        self.out.push_text(Text::Latin1(text.as_bytes()));
    }

    #[inline]
    fn new_line(&mut self, depth: usize) {
        if !self.gap.is_empty() {
            self.put(b'\n');
            (0..depth).for_each(|_| self.out.push_text(self.gap));
        }
    }

    /// Applies `toJSON` and the replacer. Gives `None` for a value that JSON leaves out.
    #[inline(always)]
    fn prepare(&mut self, vm: &mut Vm, holder: &Level, key: Key, mut value: Value) -> JsResult<Option<Value>> {
        if value.is_object() || value.as_bigint().is_some() {
            let method = vm.get_value(value, names::TO_JSON)?;
            if method.is_callable() {
                let name = vm.key_value(key);
                value = vm.call(method, value, &[name])?;
            }
        }
        if let Some(replacer) = self.replacer {
            let name = vm.key_value(key);
            value = vm.call(replacer, holder.object.into(), &[name, value])?;
        }
        Ok((!value.is_undefined() && !value.is_callable() && value.as_symbol().is_none()).then_some(value))
    }

    #[inline]
    fn value(&mut self, vm: &mut Vm, holder: &Level, key: Key, value: Value) -> JsResult<()> {
        if let Some(string) = value.as_string() {
            self.quote(vm.text(string));
        } else if let Some(int) = value.as_int() {
            self.put_ascii(itoa::Buffer::new().format(int));
        } else if let Some(object) = value.as_object() {
            return self.container(vm, holder, key, object);
        } else if let Some(number) = value.as_number().filter(|number| number.is_finite()) {
            self.put_ascii(ryu_js::Buffer::new().format_finite(number));
        } else if value.as_bigint().is_some() {
            return Err(vm.type_error("Do not know how to serialize a BigInt"));
        } else {
            self.put_ascii(value.as_bool().map_or("null", |flag| if flag { "true" } else { "false" }));
        }
        Ok(())
    }

    #[inline(never)]
    fn container(&mut self, vm: &mut Vm, holder: &Level, key: Key, object: Object) -> JsResult<()> {
        match object.kind() {
            Kind::BooleanObject | Kind::BigIntObject => return self.value(vm, holder, key, object.field(0)),
            Kind::NumberObject | Kind::StringObject => {
                let primitive = unwrap_number_or_string(vm, object.into())?;
                return self.value(vm, holder, key, primitive);
            }
            Kind::RawJson => {
                let name = vm.name("rawJSON");
                let raw = vm.get(object, name)?.as_string();
                raw.into_iter().for_each(|raw| self.out.push_text(vm.text(raw)));
                return Ok(());
            }
            _ => {}
        }
        vm.check_stack()?;
        if holder.depth == SHALLOW {
            self.open.extend(holder.outward().map(|level| level.object));
        }
        let is_deep = holder.depth >= SHALLOW;
        if if is_deep { !self.open.insert(object) } else { holder.outward().any(|level| level.object == object) } {
            return Err(circular(vm, holder, key, object));
        }
        let level = Level { object, key, outer: Some(holder), depth: holder.depth + 1 };
        let is_array = vm.is_array(object.into())?;
        self.put(if is_array { b'[' } else { b'{' });
        let start = self.out.len();
        if is_array { self.elements(vm, &level) } else { self.members(vm, &level, start) }?;
        if holder.depth == SHALLOW {
            self.open = FxHashSet::default();
        } else if is_deep {
            self.open.remove(&object);
        }
        if self.out.len() > start {
            self.new_line(holder.depth);
        }
        self.put(if is_array { b']' } else { b'}' });
        if self.out.is_too_long() { Err(vm.string_too_long()) } else { Ok(()) }
    }

    fn elements(&mut self, vm: &mut Vm, array: &Level) -> JsResult<()> {
        let length = vm.length_of(array.object)?;
        // Each takes a character and a comma at least.
        vm.check_string_length(length as usize * 2)?;
        for index in 0..length as u32 {
            if index > 0 {
                self.put(b',');
            }
            self.new_line(array.depth);
            let (key, value) = (Key::Index(index), vm.get(array.object, Key::Index(index))?);
            let value = self.prepare(vm, array, key, value)?;
            self.value(vm, array, key, value.unwrap_or(Value::NULL))?;
        }
        Ok(())
    }

    /// `start` is the length of the output before the first member.
    fn members(&mut self, vm: &mut Vm, level: &Level, start: usize) -> JsResult<()> {
        let object = level.object;
        let shape_has_all_keys = object.kind() == Kind::Object
            && !vm.may_have_elements(object)
            && !vm.shape_flags(object).contains(ShapeFlags::DICTIONARY);
        let keys = match &self.allowed_keys {
            Some(keys) => List::from_slice(vm, keys),
            None if shape_has_all_keys => return self.members_by_shape(vm, level, start),
            None => enumerable_keys(vm, object)?,
        };
        for &key in keys.iter() {
            let key = vm.to_key(key)?;
            let slot = (object.kind() == Kind::Object).then(|| vm.own_slot(object, key)).flatten();
            let value = slot
                .filter(|slot| slot.attributes == Attributes::DATA)
                .map_or_else(|| vm.get(object, key), |slot| Ok(slot.value()))?;
            self.member(vm, level, start, key, value)?;
        }
        Ok(())
    }

    /// The shape is the list of keys, and tells where each value is for as long as user code leaves it in place.
    fn members_by_shape(&mut self, vm: &mut Vm, level: &Level, start: usize) -> JsResult<()> {
        let (object, shape) = (level.object, level.object.shape());
        for position in 0..vm.shapes.get(shape).count() {
            let entry = vm.shapes.entries(shape)[position];
            if !entry.attributes().contains(Attributes::ENUMERABLE) || vm.atoms.is_symbol(entry.name()) {
                continue;
            }
            let value = if object.shape() == shape && !entry.attributes().contains(Attributes::ACCESSOR) {
                vm.slot_at(object, vm.shapes.get(shape).location(position), entry.attributes()).value()
            } else {
                vm.get(object, entry.name())?
            };
            self.member(vm, level, start, entry.name().into(), value)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn member(&mut self, vm: &mut Vm, level: &Level, start: usize, key: Key, value: Value) -> JsResult<()> {
        let Some(value) = self.prepare(vm, level, key, value)? else { return Ok(()) };
        if self.out.len() > start {
            self.put(b',');
        }
        self.new_line(level.depth);
        match key {
            Key::Name(name) => self.quote(vm.text(vm.atoms.string(name))),
            Key::Index(index) => self.quote(Text::Latin1(itoa::Buffer::new().format(index).as_bytes())),
        }
        self.put(b':');
        if !self.gap.is_empty() {
            self.put(b' ');
        }
        self.value(vm, level, key, value)
    }

    /// <https://tc39.es/ecma262/#sec-quotejsonstring>
    fn quote(&mut self, text: Text) {
        self.put(b'"');
        match text {
            Text::Latin1(units) => self.escape(units),
            Text::Utf16(units) => self.escape(units),
        }
        self.put(b'"');
    }

    #[inline(always)]
    fn escape<U: Unit>(&mut self, mut units: &[U]) {
        loop {
            let (plain, rest) = units.split_at(U::plain_length(units));
            self.out.push_text(U::text(plain));
            if rest.is_empty() {
                return;
            }
            let c = U::text(rest).code_point_at(0);
            match c {
                0x22 | 0x5c => self.out.push_text(Text::Latin1(&[b'\\', c as u8])),
                0x08..=0x0a | 0x0c | 0x0d => self.out.push_text(Text::Latin1(&[b'\\', b"btn.fr"[c as usize - 8]])),
                0x10000.. => self.out.push_code_point(c),
                _ => self.put_ascii(&format!("\\u{c:04x}")),
            }
            units = &rest[1 + usize::from(c > 0xffff)..];
        }
    }
}

/// The error for an object that holds itself. Like V8's, it shows the first two steps of the circle and the last.
#[cold]
fn circular(vm: &mut Vm, holder: &Level, key: Key, object: Object) -> Throw {
    let class = |vm: &mut Vm, object: Object| vm.constructor_name(object).unwrap_or_else(|| "Object".into());
    let step = |vm: &mut Vm, key: Key, holder: Option<&Level>| match key {
        Key::Index(index) if holder.is_some_and(|holder| holder.object.kind().is_array()) => format!("index {index}"),
        Key::Name(names::EMPTY) => "<anonymous>".into(),
        _ => format!("property '{}'", vm.key_text(key)),
    };
    let mut message = "Converting circular structure to JSON\n    --> starting at object with constructor ".to_owned();
    message += &format!("'{}'", class(vm, object));
    let circle: Vec<&Level> = holder.outward().take_while(|level| level.object != object).collect();
    for (index, level) in circle.iter().rev().enumerate() {
        if index < 2 || index == circle.len() - 1 {
            let (step, class) = (step(vm, level.key, level.outer), class(vm, level.object));
            message += &format!("\n    |     {step} -> object with constructor '{class}'");
        } else if index == 2 {
            message += "\n    |     ...";
        }
    }
    message += &format!("\n    --- {} closes the circle", step(vm, key, Some(holder)));
    vm.type_error(&message)
}
