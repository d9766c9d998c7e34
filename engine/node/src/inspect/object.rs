//! Showing an object: its class, its entries and its properties.

use thermos_vm::{PromiseState, Property, Table};

use super::outline::{Contents, Outline, Title};
use super::{Inspector, Options, more, text};
use crate::support::*;

/// Whether it is one of the language's classes, whose members are not worth listing.
pub(super) fn is_built_in(vm: &mut Vm, class: Value) -> bool {
    let is_class = |&intrinsic: &Intrinsic| vm.is_intrinsic(class, intrinsic);
    Intrinsic::ALL.iter().any(is_class)
}

impl Inspector<'_> {
    /// `None` for an object with no prototype.
    fn class_name(&mut self, object: Object, level: usize) -> JsResult<Option<String>> {
        let mut link = Some(object);
        if self.vm.is_intrinsic(object.prototype(&self.vm.heap).unwrap_or(object), Intrinsic::ObjectPrototype)
            && self.vm.named_slot(object, names::CONSTRUCTOR).is_none()
        {
            return Ok(Some("Object".into()));
        }
        while let Some(holder) = link {
            let own = self.vm.get_own_property(holder, names::CONSTRUCTOR.into())?;
            if let Some(class) = own.filter(|own| !own.is_accessor()).and_then(|own| own.value.as_callable()) {
                let name = self.vm.get(class.object(), names::NAME)?;
                let is_instance = self.vm.instance_of(object.into(), class.into()).map_err(|it| self.vm.catch(it));
                if name.is_truthy() && is_instance == Ok(true) {
                    return Ok(Some(self.vm.describe(name)));
                }
            }
            // Only a proxy's chain can be endless.
            link = holder.prototype(&self.vm.heap).filter(|_| !holder.kind().is_proxy());
        }
        let Some(parent) = object.prototype(&self.vm.heap) else { return Ok(None) };
        let shown = match self.is_too_deep(level) {
            true => "Complex prototype".into(),
            false => {
                super::show(self.vm, parent.into(), Options { depth: -1.0, is_customized: false, ..self.options })?
            }
        };
        Ok(Some(format!("Object <{shown}>")))
    }

    fn title(&mut self, object: Object, level: usize) -> JsResult<Title> {
        let class = self.class_name(object, level)?;
        let tag = self.vm.get(object, names::TO_STRING_TAG).map_err(|pending| self.vm.catch(pending));
        let mut tag = tag.ok().and_then(Value::as_string).map_or(String::new(), |tag| self.vm.rust_string(tag));
        let own = self.vm.named_slot(object, names::TO_STRING_TAG);
        if own.is_some_and(|own| self.options.shows_hidden || own.attributes.contains(Attributes::ENUMERABLE)) {
            tag.clear();
        }
        Ok(Title { class, tag })
    }

    /// The accessors and values of the program's own prototypes, which `showHidden` lists after the object's.
    fn inherited(&mut self, object: Object, level: usize) -> JsResult<Vec<String>> {
        let (mut entries, mut link, mut seen) = (Vec::new(), object, List::default());
        for _ in 0..3 {
            let Some(prototype) = link.prototype(&self.vm.heap) else { break };
            let class = self.vm.named_slot(prototype, names::CONSTRUCTOR).map(|slot| slot.value());
            if class.is_some_and(|class| is_built_in(self.vm, class)) {
                break;
            }
            for &value in self.vm.own_keys(prototype)?.iter() {
                let key = self.vm.to_key(value)?;
                let is_method = self.vm.get_own_property(prototype, key)?.is_some_and(|own| own.value.is_callable());
                if !is_method && !seen.contains(&value) && !self.vm.has_own_property(object, key)? {
                    let entry = self.show_property(prototype, object, key, level)?;
                    entries.push(if self.options.has_colors { format!("\x1b[2m{entry}\x1b[22m") } else { entry });
                }
                seen.push(self.vm, value);
            }
            link = prototype;
        }
        Ok(entries)
    }

    pub(super) fn show_object(&mut self, object: Object, level: usize) -> JsResult<String> {
        let title = self.title(object, level)?;
        let indices = !matches!(object.kind(), Kind::Array | Kind::SlowArray | Kind::TypedArray | Kind::StringObject);
        let mut keys = self.vm.keys_of(object, Keys { indices, symbols: true, hidden: self.options.shows_hidden })?;
        let Outline { mut base, open, contents } = self.outline(object, &title, &mut keys)?;
        let is_list = matches!(contents, Contents::Items(_));
        let close = if is_list { "]" } else { "}" };
        let mut inherited = Vec::new();
        if self.options.shows_hidden && !self.is_too_deep(level) {
            self.parents.push(self.vm, object);
            let entries = self.inherited(object, level + 1);
            self.parents.pop();
            inherited = entries?;
        }
        if keys.is_empty() && inherited.is_empty() && matches!(contents, Contents::None | Contents::Items(0)) {
            return Ok(if base.is_empty() { open + close } else { base });
        }
        if self.is_too_deep(level) {
            if object.kind() == Kind::RegExp {
                return Ok(base);
            }
            let prefix = title.prefix(if object.kind().is_array() { "Array" } else { "Object" }, "");
            let name = prefix.trim_end();
            return self.styled(if title.class.is_some() { format!("[{name}]") } else { name.into() }, "special");
        }
        self.parents.push(self.vm, object);
        self.last_level = level;
        let entries = self.entries(object, contents, &keys, level + 1);
        self.parents.pop();
        let mut entries = entries?;
        entries.append(&mut inherited);
        if self.options.sorted.is_truthy() {
            let first = if is_list { entries.len().saturating_sub(keys.len()) } else { 0 };
            self.sort(&mut entries[first..])?;
        }
        let mut open = open;
        if let Some(index) = self.cycles.iter().position(|&known| known == object.into()) {
            let mark = self.styled(format!("<ref *{}>", index + 1), "special")?;
            let marked = if self.options.compact.is_some() { &mut base } else { &mut open };
            *marked = if marked.is_empty() { mark } else { format!("{mark} {marked}") };
        }
        let list = is_list.then(|| entries.len() > 6 && self.has_only_numbers(object, entries.len()));
        Ok(self.arrange(entries, &base, [&open, close], list, level))
    }

    fn has_only_numbers(&mut self, list: Object, count: usize) -> bool {
        match View::typed_array(list) {
            Some(view) => count <= view.length(),
            None => (0..count as u32)
                .all(|index| self.vm.element_slot(list, index).and_then(|it| as_f64(it.value())).is_some()),
        }
    }

    fn sort(&mut self, entries: &mut [String]) -> JsResult<()> {
        if !self.options.sorted.is_callable() {
            entries.sort_by(|a, b| a.encode_utf16().cmp(b.encode_utf16()));
            return Ok(());
        }
        let array = self.vm.strings(&*entries);
        self.vm.send(array, "sort", &[self.options.sorted])?;
        entries.iter_mut().zip(self.vm.string_list(array)?).for_each(|(entry, sorted)| *entry = sorted);
        Ok(())
    }

    fn entries(&mut self, object: Object, contents: Contents, keys: &[Value], level: usize) -> JsResult<Vec<String>> {
        let mut entries = match contents {
            Contents::None => Vec::new(),
            Contents::Items(length) => self.show_items(object, length, level)?,
            Contents::Collection => self.show_collection(object, level)?,
            Contents::Listed(values) => {
                let values = self.vm.list_from_array_like(values.into())?;
                self.show_limited(&values[..values.len().min(self.options.max_items)], 1, values.len(), level)?
            }
            Contents::Unknown => vec![self.styled("<items unknown>", "special")?],
            Contents::Promise => vec![match PromiseState::of(object) {
                PromiseState::Pending => self.styled("<pending>", "special")?,
                PromiseState::Fulfilled(value) => self.indented(value, level, 2)?,
                PromiseState::Rejected(reason) => {
                    self.styled("<rejected>", "special")? + " " + &self.indented(reason, level, 2)?
                }
            }],
            Contents::Bytes => {
                vec![match thermos_vm::Buffer::from_value(object.into()).filter(|it| !it.is_detached()) {
                    Some(buffer) => {
                        let bytes = crate::buffer::spaced_hex(buffer.bytes(), self.options.max_items);
                        format!("{}: <{bytes}>", self.styled("[Uint8Contents]", "special")?)
                    }
                    None => self.styled("(detached)", "special")?,
                }]
            }
        };
        for &key in keys {
            let key = self.vm.to_key(key)?;
            entries.push(self.show_property(object, object, key, level)?);
        }
        Ok(entries)
    }

    /// The first of `count` entries, which have `step` values each: a Map's have two.
    fn show_limited(&mut self, values: &[Value], step: usize, count: usize, level: usize) -> JsResult<Vec<String>> {
        let mut entries = Vec::new();
        for entry in values.chunks(step) {
            let parts: Vec<String> =
                entry.iter().map(|&value| self.indented(value, level, 2)).collect::<JsResult<_>>()?;
            entries.push(parts.join(" => "));
        }
        entries.extend((count > entries.len()).then(|| more(count - entries.len(), "item")));
        Ok(entries)
    }

    fn show_collection(&mut self, collection: Object, level: usize) -> JsResult<Vec<String>> {
        let (table, step) = (Vm::collection_table(collection), if collection.kind() == Kind::Map { 2 } else { 1 });
        // Showing one entry may run user code, which may take the others out.
        let mut shown = List::default();
        for (_, entry) in table.into_iter().flat_map(Table::entries).take(self.options.max_items) {
            shown.extend(self.vm, &[entry.key, entry.value][..step]);
        }
        self.show_limited(&shown, step, table.map_or(0, Table::len), level)
    }

    fn show_items(&mut self, list: Object, length: usize, level: usize) -> JsResult<Vec<String>> {
        let (mut entries, mut index, mut present) = (Vec::new(), 0, None);
        while index < length && entries.len() < self.options.max_items {
            if let Some(property) = self.vm.get_own_property(list, Key::Index(index as u32))? {
                entries.push(self.show_stored(property, list, level, 2)?);
                index += 1;
                continue;
            }
            let present: &Vec<u32> = present.get_or_insert_with(|| self.vm.element_indices(list));
            let next = present.get(present.partition_point(|&other| other as usize <= index));
            let count = next.map_or(length, |&next| length.min(next as usize)) - index;
            entries
                .push(self.styled(format!("<{count} empty item{}>", if count > 1 { "s" } else { "" }), "undefined")?);
            index += count;
        }
        entries.extend((index < length).then(|| more(length - index, "item")));
        Ok(entries)
    }

    fn show_stored(&mut self, property: Property, receiver: Object, level: usize, indent: usize) -> JsResult<String> {
        if !property.is_accessor() {
            return self.indented(property.value, level, indent);
        }
        let (label, option) = match (property.getter().is_callable(), property.setter().is_callable()) {
            (true, true) => ("Getter/Setter", "set"),
            (true, false) => ("Getter", "get"),
            (false, true) => return self.styled("[Setter]", "special"),
            (false, false) => return self.styled("undefined", "undefined"),
        };
        if self.options.getters != Value::TRUE && self.vm.describe(self.options.getters) != option {
            return self.styled(format!("[{label}]"), "special");
        }
        let shown = match self.vm.call(property.getter(), receiver.into(), &[]).map_err(|it| self.vm.catch(it)) {
            Ok(value) if value.is_object() => {
                return Ok(self.styled(format!("[{label}]"), "special")? + " " + &self.indented(value, level, 2)?);
            }
            Ok(value) => self.indented(value, level, 2)?,
            Err(error) => format!("<Inspection threw ({})>", self.indented(error, level, 2)?),
        };
        Ok(self.styled(format!("[{label}:"), "special")? + " " + &shown + &self.styled("]", "special")?)
    }

    fn show_property(&mut self, holder: Object, receiver: Object, key: Key, level: usize) -> JsResult<String> {
        let property = match self.vm.get_own_property(holder, key).map_err(|pending| self.vm.catch(pending)) {
            Ok(Some(property)) if key != names::STACK.into() || holder.kind() != Kind::Error => property,
            Ok(_) => Property::data(self.vm.get(holder, key)?, Attributes::empty()),
            Err(_) => return Ok(format!("{}: {}", self.vm.key_text(key), self.styled("<uninitialized>", "special")?)),
        };
        let is_old_layout = self.options.compact.is_none();
        let shown = self.show_stored(property, receiver, level, if is_old_layout { 3 } else { 2 })?;
        let gap = match is_old_layout && text::width(&shown) as f64 > self.options.break_length {
            true => format!("\n{}", " ".repeat(self.indent + 3)),
            false => " ".into(),
        };
        let name = self.vm.key_value(key);
        let name = match name.as_string().map(|name| self.vm.text(name)) {
            None => {
                let mut escaped = String::new();
                Text::with_str(&self.vm.key_text(key), |name| text::escape(name, '\'', &mut escaped));
                self.styled(escaped, "symbol")?
            }
            Some(_) if key == names::PROTO.into() && property.is_enumerable() => "['__proto__']".into(),
            Some(name @ Text::Latin1([first, rest @ ..]))
                if (first.is_ascii_alphabetic() || *first == b'_')
                    && rest.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_') =>
            {
                self.styled(name.to_string(), "name")?
            }
            Some(name) => self.styled(text::quote(name), "string")?,
        };
        Ok(if property.is_enumerable() {
            [&name, ":", &gap, &shown].concat()
        } else {
            format!("[{name}]:{gap}{shown}")
        })
    }
}
