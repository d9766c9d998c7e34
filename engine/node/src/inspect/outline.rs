//! What surrounds the properties of each kind of object.

use thermos_vm::FunctionFlags;

use super::{Inspector, Options};
use crate::class::Hidden;
use crate::support::*;

pub(super) struct Title {
    /// `None` for an object with no prototype.
    pub(super) class: Option<String>,
    pub(super) tag: String,
}

impl Title {
    /// Such as `Registry(2) [Map] `. `fallback` names an object with no prototype.
    pub(super) fn prefix(&self, fallback: &str, size: &str) -> String {
        let Title { class, tag } = self;
        let (prefix, says_tag) = match class {
            Some(class) => {
                let rest = class.split_once(&**tag).map(|(_, rest)| rest);
                (format!("{class}{size} "), rest.is_some_and(|rest| rest.chars().next().is_none_or(char::is_uppercase)))
            }
            None => (format!("[{fallback}{size}: null prototype] "), tag == fallback),
        };
        if tag.is_empty() || says_tag { prefix } else { format!("{prefix}[{tag}] ") }
    }

    fn is(&self, class: &str) -> bool {
        self.class.as_deref() == Some(class)
    }

    fn tag_suffix(&self) -> String {
        if self.tag.is_empty() || self.is(&self.tag) { String::new() } else { format!(" [{}]", self.tag) }
    }
}

/// The entries that come before an object's properties.
#[derive(Clone, Copy)]
pub(super) enum Contents {
    None,
    /// The length of an array or a typed array.
    Items(usize),
    Collection,
    /// An array of what an iterator has left.
    Listed(Object),
    Unknown,
    Promise,
    Bytes,
}

pub(super) struct Outline {
    /// What stands for the object before its braces, and alone if it has no properties.
    pub(super) base: String,
    pub(super) open: String,
    pub(super) contents: Contents,
}

impl Inspector<'_> {
    fn put_first(&mut self, keys: &mut List, names: &[&str]) {
        let mut all = List::default();
        for name in names {
            let name = self.vm.name(name);
            let name = self.vm.atom_value(name);
            all.extend(self.vm, (!keys.contains(&name)).then_some(name).as_slice());
        }
        all.extend(self.vm, keys);
        *keys = all;
    }

    /// It may change `keys`, the properties to show.
    pub(super) fn outline(&mut self, object: Object, title: &Title, keys: &mut List) -> JsResult<Outline> {
        let braced = |prefix: String, contents| Outline { base: String::new(), open: prefix + "{", contents };
        let based = |base| Outline { base, open: "{".into(), contents: Contents::None };
        let (kind, shows_hidden) = (object.kind(), self.options.shows_hidden);
        let kind_name = || format!("{kind:?}");
        let subclass = || {
            if title.prefix(&kind_name(), "").trim_end() == kind_name() {
                String::new()
            } else {
                title.prefix(&kind_name(), "")
            }
        };
        Ok(match kind {
            Kind::Object if title.is("Object") => {
                braced(if title.tag.is_empty() { String::new() } else { title.prefix("Object", "") }, Contents::None)
            }
            Kind::Array | Kind::SlowArray => {
                let length = object.array_length().unwrap_or(0) as usize;
                self.put_first(keys, if shows_hidden { &["length"] } else { &[] });
                let is_plain = title.is("Array") && title.tag.is_empty();
                let prefix = if is_plain { String::new() } else { title.prefix("Array", &format!("({length})")) };
                Outline { base: String::new(), open: prefix + "[", contents: Contents::Items(length) }
            }
            Kind::TypedArray => {
                let view = View::typed_array(object).expect("the kind says so");
                let members = ["BYTES_PER_ELEMENT", "length", "byteLength", "byteOffset", "buffer"];
                self.put_first(keys, if shows_hidden { &members } else { &[] });
                let prefix = title.prefix(&format!("{:?}Array", view.element_type()), &format!("({})", view.length()));
                Outline { base: String::new(), open: prefix + "[", contents: Contents::Items(view.length()) }
            }
            Kind::Map | Kind::Set => {
                let size = Vm::collection_table(object).map_or(0, |table| table.len());
                let contents = if size == 0 { Contents::None } else { Contents::Collection };
                braced(title.prefix(&kind_name(), &format!("({size})")), contents)
            }
            Kind::MapIterator | Kind::SetIterator => {
                let (rest, has_pairs) = self.preview(object)?;
                let prefix = format!("[{} {}] ", &kind_name()[..3], if has_pairs { "Entries" } else { "Iterator" });
                braced(prefix, Contents::Listed(rest))
            }
            Kind::Arguments | Kind::MappedArguments => braced("[Arguments] ".into(), Contents::None),
            Kind::WeakMap | Kind::WeakSet => braced(title.prefix(&kind_name(), ""), Contents::Unknown),
            Kind::Promise => braced(title.prefix("Promise", ""), Contents::Promise),
            Kind::ArrayBuffer | Kind::SharedArrayBuffer => {
                self.put_first(keys, &["byteLength"]);
                // A typed array has shown the bytes already.
                let is_shown = self.parents.last().is_some_and(|&parent| View::typed_array(parent).is_some());
                braced(title.prefix(&kind_name(), ""), if is_shown { Contents::None } else { Contents::Bytes })
            }
            Kind::DataView => {
                self.put_first(keys, &["byteLength", "byteOffset", "buffer"]);
                braced(title.prefix("DataView", ""), Contents::None)
            }
            Kind::ModuleNamespace => braced("[Module: null prototype] ".into(), Contents::None),
            Kind::Function => {
                let base = self.describe_function(object, title)?;
                based(self.styled(base, "special")?)
            }
            Kind::RegExp => {
                let class = self.vm.intrinsic(Intrinsic::RegExp);
                let copy = self.vm.construct(class, &[object.into()])?;
                let text = self.vm.to_rust_string(copy.into())?;
                based(self.styled(subclass() + &text, "regexp")?)
            }
            Kind::Date => {
                let class = self.vm.intrinsic(Intrinsic::Date);
                let copy = self.vm.construct(class, &[object.into()])?;
                let text = self.vm.send(copy, "toJSON", &[])?;
                let text = if text.is_null() { "Invalid Date".into() } else { self.vm.describe(text) };
                based(self.styled(subclass() + &text, "date")?)
            }
            Kind::BooleanObject | Kind::NumberObject | Kind::StringObject | Kind::SymbolObject | Kind::BigIntObject => {
                self.put_first(keys, if shows_hidden && kind == Kind::StringObject { &["length"] } else { &[] });
                let name = kind_name().replace("Object", "");
                let class = match &title.class {
                    Some(class) if *class == name => String::new(),
                    class => format!(" ({})", class.as_deref().unwrap_or("null prototype")),
                };
                let plain = Options { has_colors: false, stylize: Value::UNDEFINED, ..self.options };
                let primitive = super::show(self.vm, object.field(0), plain)?;
                based(self.styled(format!("[{name}{class}: {primitive}]{}", title.tag_suffix()), &name.to_lowercase())?)
            }
            _ if !self.options.is_customized && Hidden::Url.find(self.vm, object).is_some() => {
                based(self.vm.to_rust_string(object.into())?)
            }
            _ if self.is_error(object.into())? => based(self.describe_error(object, title, keys)?),
            _ if title.is("Object") && title.tag.is_empty() => braced(String::new(), Contents::None),
            _ => braced(title.prefix("Object", ""), Contents::None),
        })
    }

    /// What the iterator of a Map or a Set has left, taken from a copy of it, and whether those are pairs.
    fn preview(&mut self, iterator: Object) -> JsResult<(Object, bool)> {
        let is_map = iterator.kind() == Kind::MapIterator;
        let prototype =
            self.vm.intrinsic(if is_map { Intrinsic::MapIteratorPrototype } else { Intrinsic::SetIteratorPrototype });
        let copy = self.vm.new_object_of(iterator.kind(), Some(prototype));
        (0..iterator.kind().field_count())
            .for_each(|index| copy.set_field(&self.vm.heap, index, iterator.field(index)));
        let rest = self.vm.iterable_to_list(copy.into())?;
        Ok((self.vm.new_array(&rest), iterator.field(2) == Value::int(2)))
    }

    fn describe_function(&mut self, function: Object, title: &Title) -> JsResult<String> {
        let flags = Value::from(function).as_callable().map_or(FunctionFlags::empty(), |closure| closure.flags());
        let name = Some(self.vm.get(function, names::NAME)?).filter(|name| name.is_truthy());
        let name = name.map(|name| self.vm.describe(name));
        if flags.contains(FunctionFlags::CLASS) {
            let parent = function.prototype(&self.vm.heap).map_or(DONE, |parent| self.vm.get(parent, names::NAME))?;
            let parent = match title.class {
                None => " extends [null prototype]".into(),
                Some(_) if parent.is_truthy() => format!(" extends {}", self.vm.describe(parent)),
                Some(_) => String::new(),
            };
            return Ok(format!("[class {}{}{parent}]", name.as_deref().unwrap_or("(anonymous)"), title.tag_suffix()));
        }
        let word = |flag, word| if flags.contains(flag) { word } else { "" };
        let kind =
            [word(FunctionFlags::ASYNC, "Async"), word(FunctionFlags::GENERATOR, "Generator"), "Function"].concat();
        let name = name.map_or(" (anonymous)".into(), |name| format!(": {name}"));
        Ok(match &title.class {
            None => format!("[{kind} (null prototype){name}]"),
            Some(class) if *class == kind => format!("[{kind}{name}]"),
            Some(class) => format!("[{kind}{name}] {class}"),
        } + &title.tag_suffix())
    }
}
