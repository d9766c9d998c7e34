//! `util.inspect`, and the formatting that is built on it.

pub(crate) mod colors;
mod error;
pub(crate) mod format;
mod layout;
mod object;
mod options;
mod outline;
pub(crate) mod text;

pub(crate) use options::Options;

use crate::builtin;
use crate::support::*;

pub(crate) const CUSTOM: &str = "nodejs.util.inspect.custom";

/// One call of `inspect`.
struct Inspector<'v> {
    vm: &'v mut Vm,
    options: Options,
    indent: usize,
    /// The objects that are being shown, outermost first.
    parents: List,
    /// Those that turned out to contain themselves, in the order of their numbers.
    cycles: List,
    /// Of the last object whose entries were shown.
    last_level: usize,
    /// `util.inspect.custom`, once it is needed.
    custom: Option<Atom>,
}

pub(crate) fn show(vm: &mut Vm, value: Value, options: Options) -> JsResult<String> {
    let (parents, cycles) = Default::default();
    Inspector { vm, options, indent: 0, parents, cycles, last_level: 0, custom: None }.show(value, 0)
}

/// What a class's own `inspect` method gets: the depth that is left, and the options.
pub(crate) fn custom_options(vm: &mut Vm, args: Args) -> JsResult<Options> {
    Options::current(vm)?.with(vm, args.get(1))
}

/// Such as `... 2 more items`.
pub(crate) fn more(count: usize, noun: &str) -> String {
    format!("... {count} more {noun}{}", if count > 1 { "s" } else { "" })
}

impl Inspector<'_> {
    fn styled(&mut self, text: impl Into<String>, style: &str) -> JsResult<String> {
        self.options.stylize(self.vm, text.into(), style)
    }

    fn is_too_deep(&self, level: usize) -> bool {
        level as f64 > self.options.depth
    }

    fn indented(&mut self, value: Value, level: usize, by: usize) -> JsResult<String> {
        self.indent += by;
        let shown = self.show(value, level);
        self.indent -= by;
        shown
    }

    /// Indents the lines after the first.
    fn continued(&self, text: String) -> String {
        if self.indent == 0 { text } else { text.replace('\n', &format!("\n{}", " ".repeat(self.indent))) }
    }

    fn show(&mut self, value: Value, level: usize) -> JsResult<String> {
        let Some(mut object) = value.as_object() else { return self.show_primitive(value) };
        self.vm.check_stack()?;
        let mut proxies = 0;
        while object.kind().is_proxy() {
            let Some(target) = object.field(4).as_object() else { return self.styled("<Revoked Proxy>", "special") };
            if self.options.shows_proxies {
                return self.show_proxy(object, level);
            }
            (object, proxies) = (target, proxies + 1);
        }
        if let Some(shown) = self.show_customized(object, value, level)? {
            return Ok(shown);
        }
        if self.parents.contains(&object.into()) {
            let known = self.cycles.iter().position(|&known| known == object.into());
            let index = known.unwrap_or(self.cycles.len());
            self.cycles.extend(self.vm, known.is_none().then_some(object.into()).as_slice());
            return self.styled(format!("[Circular *{}]", index + 1), "special");
        }
        let mut shown = self.show_object(object, level)?;
        for _ in 0..proxies {
            shown = self.styled("Proxy(", "special")? + &shown + &self.styled(")", "special")?;
        }
        self.vm.check_string_length(shown.len()).and(Ok(shown))
    }

    fn show_proxy(&mut self, proxy: Object, level: usize) -> JsResult<String> {
        if self.is_too_deep(level) {
            return self.styled("Proxy [Array]", "special");
        }
        let entries = vec![self.indented(proxy.field(4), level + 1, 2)?, self.indented(proxy.field(5), level + 1, 2)?];
        Ok(self.arrange(entries, "", ["Proxy [", "]"], None, level + 1))
    }

    /// What the object's own method makes of it, if it has one.
    fn show_customized(&mut self, object: Object, receiver: Value, level: usize) -> JsResult<Option<String>> {
        if !self.options.is_customized {
            return Ok(None);
        }
        let name = *self.custom.get_or_insert_with(|| self.vm.registered(CUSTOM));
        let method = self.vm.get(object, name)?;
        if !method.is_callable() {
            return Ok(None);
        }
        let (inspect, class) = (builtin::load(self.vm, "util/inspect")?, self.vm.get(object, names::CONSTRUCTOR)?);
        if method == inspect || self.vm.member(class, "prototype")? == object.into() {
            return Ok(None);
        }
        let depth = self.options.depth - level as f64;
        let options = Options { depth, ..self.options }.to_object(self.vm)?;
        let depth = self.vm.member(options, "depth")?;
        let shown = self.vm.call(method, receiver, &[depth, options.into(), inspect])?;
        Ok(match shown.as_string() {
            Some(text) => Some(self.vm.rust_string(text)).map(|text| self.continued(text)),
            None if shown == receiver => None,
            None => Some(self.show(shown, level)?),
        })
    }

    fn show_primitive(&mut self, value: Value) -> JsResult<String> {
        if let Some(string) = value.as_string() {
            let text = self.vm.text(string);
            return self.show_text(text);
        }
        let shown = match value {
            _ if value.is_number() || value.as_bigint().is_some() => {
                text::number(self.vm, value, self.options.has_separators)?
            }
            _ => self.vm.describe(value),
        };
        if !self.options.is_styled() {
            return Ok(shown);
        }
        let style = if value.is_null() { "null".into() } else { self.vm.atom_text(Vm::type_name(value)) };
        self.styled(shown, &style)
    }

    fn show_text(&mut self, whole: Text) -> JsResult<String> {
        let text = whole.slice(0..whole.len().min(self.options.max_characters));
        let room = self.options.break_length - self.indent as f64 - 4.0;
        let is_long = self.options.compact.is_some() && text.len() > 16 && text.len() as f64 > room;
        let breaks = (1..if is_long { text.len() } else { 0 }).filter(|&end| text.at(end - 1) == u16::from(b'\n'));
        let (mut shown, mut start) = (String::new(), 0);
        for end in breaks.chain([text.len()]) {
            if start > 0 {
                shown += &format!(" +\n{}", " ".repeat(self.indent + 2));
            }
            shown += &self.styled(text::quote(text.slice(start..end)), "string")?;
            start = end;
        }
        Ok(if whole.len() > text.len() { shown + &more(whole.len() - text.len(), "character") } else { shown })
    }
}

/// `inspect(value, options)`, or `inspect(value, showHidden, depth, colors)`
fn inspect(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let mut options = Options::current(vm)?;
    for (name, value) in [("depth", args.get(2)), ("colors", args.get(3))] {
        if !value.is_undefined() {
            options.set(vm, name, value)?;
        }
    }
    options.shows_hidden = args.get(1).as_bool().unwrap_or(options.shows_hidden);
    let options = options.with(vm, args.get(1))?;
    show(vm, args.get(0), options).and_then(|shown| vm.checked_string(&shown))
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    let (function, custom) = (vm.new_native("inspect", 2, inspect).object(), vm.registered(CUSTOM));
    let custom = vm.atom_value(custom);
    let change_defaults: NativeFn = |vm, _, args| {
        let (given, class) = (vm.object_argument(args.get(0), "options")?, vm.intrinsic(Intrinsic::Object));
        let defaults = builtin::load(vm, "util/inspect/defaults")?;
        vm.send(class, "assign", &[defaults, given.into()])
    };
    vm.on(function)
        .data("custom", custom)
        .accessor("defaultOptions", |vm, _, _| builtin::load(vm, "util/inspect/defaults"), Some(change_defaults))
        .later("colors", |vm, _, _| builtin::load(vm, "util/inspect/colors"))
        .later("styles", |vm, _, _| builtin::load(vm, "util/inspect/styles"));
    Ok(function.into())
}
