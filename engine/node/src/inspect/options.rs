//! The options of `inspect`, to and from the objects in which programs give them.

use super::colors;
use crate::builtin;
use crate::support::*;

/// Keep it on the stack, where the collector sees its values.
#[derive(Clone, Copy)]
pub(crate) struct Options {
    pub(crate) shows_hidden: bool,
    pub(crate) depth: f64,
    pub(crate) has_colors: bool,
    pub(crate) is_customized: bool,
    pub(crate) shows_proxies: bool,
    pub(crate) max_items: usize,
    pub(crate) max_characters: usize,
    pub(crate) break_length: f64,
    /// How many of the innermost levels may share a line. `None` is the older layout, `compact: true`.
    pub(crate) compact: Option<usize>,
    pub(crate) sorted: Value,
    pub(crate) getters: Value,
    pub(crate) has_separators: bool,
    pub(crate) stylize: Value,
    /// The program's object, if it has options of its own to pass to its `inspect` methods.
    pub(crate) others: Option<Object>,
}

impl Options {
    pub(crate) const DEFAULT: Options = Options {
        shows_hidden: false,
        depth: 2.0,
        has_colors: false,
        is_customized: true,
        shows_proxies: false,
        max_items: 100,
        max_characters: 10000,
        break_length: 80.0,
        compact: Some(3),
        sorted: Value::FALSE,
        getters: Value::FALSE,
        has_separators: false,
        stylize: Value::UNDEFINED,
        others: None,
    };

    /// With the program's changes to `inspect.defaultOptions`.
    pub(crate) fn current(vm: &mut Vm) -> JsResult<Options> {
        let defaults = builtin::loaded(vm, "util/inspect/defaults");
        Options::DEFAULT.with(vm, defaults.unwrap_or(Value::UNDEFINED))
    }

    pub(crate) fn with(mut self, vm: &mut Vm, given: Value) -> JsResult<Options> {
        let Some(given) = given.as_object() else { return Ok(self) };
        for &key in vm.keys_of(given, Keys::PLAIN)?.iter() {
            let (name, key) = (vm.describe(key), vm.to_key(key)?);
            let value = vm.get(given, key)?;
            if !self.set(vm, &name, value)? {
                self.others = Some(given);
            }
        }
        Ok(self)
    }

    /// Says whether it knows the name.
    pub(super) fn set(&mut self, vm: &mut Vm, name: &str, value: Value) -> JsResult<bool> {
        let mut limit = || if value.is_nullish() { Ok(f64::INFINITY) } else { vm.to_number(value) };
        match name {
            "showHidden" => self.shows_hidden = value.is_truthy(),
            "depth" => self.depth = limit()?,
            "colors" => self.has_colors = value.is_truthy(),
            "customInspect" => self.is_customized = value.is_truthy(),
            "showProxy" => self.shows_proxies = value.is_truthy(),
            "maxArrayLength" => self.max_items = limit()? as usize,
            "maxStringLength" => self.max_characters = limit()? as usize,
            "breakLength" => self.break_length = limit()?,
            "compact" => self.compact = (value != Value::TRUE).then(|| value.as_number().unwrap_or(0.0) as usize),
            "sorted" => self.sorted = value,
            "getters" => self.getters = value,
            "numericSeparator" => self.has_separators = value.is_truthy(),
            "stylize" => self.stylize = value,
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn is_styled(&self) -> bool {
        self.has_colors || self.stylize.is_callable()
    }

    pub(crate) fn stylize(&self, vm: &mut Vm, text: String, style: &str) -> JsResult<String> {
        if self.has_colors {
            return colors::paint(vm, text, style);
        }
        if !self.stylize.is_callable() {
            return Ok(text);
        }
        let arguments = [vm.checked_string(&text)?, vm.string(style)];
        vm.call(self.stylize, Value::UNDEFINED, &arguments).and_then(|styled| vm.to_rust_string(styled))
    }

    fn describe(&self, object: &mut Builder) {
        let limit = |limit: usize| if limit == usize::MAX { f64::INFINITY.into() } else { Value::from(limit) };
        let compact = self.compact.map_or(Value::TRUE, |levels| if levels == 0 { Value::FALSE } else { limit(levels) });
        object
            .data("showHidden", self.shows_hidden)
            .data("depth", self.depth)
            .data("colors", self.has_colors)
            .data("customInspect", self.is_customized)
            .data("showProxy", self.shows_proxies)
            .data("maxArrayLength", limit(self.max_items))
            .data("maxStringLength", limit(self.max_characters))
            .data("breakLength", self.break_length)
            .data("compact", compact)
            .data("sorted", self.sorted)
            .data("getters", self.getters)
            .data("numericSeparator", self.has_separators);
    }

    /// What a program's `inspect` method is given.
    pub(super) fn to_object(self, vm: &mut Vm) -> JsResult<Object> {
        let stylize: NativeFn = |vm, _, args| match args.data().is_truthy() {
            true => {
                let (text, style) = (vm.to_rust_string(args.get(0))?, vm.describe(args.get(1)));
                colors::paint(vm, text, &style).and_then(|text| vm.checked_string(&text))
            }
            false => Ok(args.get(0)),
        };
        let (object, class) = (vm.new_object(), vm.intrinsic(Intrinsic::Object));
        vm.on(object).export_with("stylize", 2, stylize, self.has_colors);
        if self.stylize.is_callable() && !self.has_colors {
            vm.on(object).data("stylize", self.stylize);
        }
        if let Some(others) = self.others {
            vm.send(class, "assign", &[object.into(), others.into()])?;
        }
        self.describe(&mut vm.on(object));
        Ok(object)
    }

    pub(crate) fn make_defaults(vm: &mut Vm) -> JsResult {
        build(vm, |defaults| Options::DEFAULT.describe(defaults))
    }
}
