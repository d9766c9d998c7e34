//! Sources: the text of a file or of generated code, and the range of numbers that its functions have.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use rustc_hash::{FxHashMap, FxHashSet};
use thermos_bytecode::{Atom, FunctionHeader, FunctionId};
use thermos_frontend::{Goal, Interner, Unit};
use thermos_heap::{Closure, Value};

use crate::place::{EXCERPT_REACH, excerpt};
use crate::{
    Attributes, Intrinsic, JsResult, Place, RealmId, StoredCode, StoredSource, Text, Throw, Vm, layout, names,
};

/// Where a source came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    File,
    /// From `eval`, `new Function` or the like, in a function of the source that starts with this one.
    Generated(Option<FunctionId>),
    /// Part of the host. Its functions show as native.
    Internal,
}

pub struct Source {
    /// What stack traces call it: a path, a URL or a description.
    pub name: Rc<str>,
    pub origin: Origin,
    pub goal: Goal,
    /// The top level. It also identifies the source.
    pub first: FunctionId,
    pub function_count: u32,
    pub realm: RealmId,
    /// Its number in the stored code, if it came from there.
    pub stored: Option<u32>,
    text: OnceCell<Arc<String>>,
    unit: OnceCell<Unit>,
    checkpoints: OnceCell<Vec<Place>>,
    /// The atoms that it holds, if it may be unloaded.
    pub(crate) names: RefCell<FxHashSet<Atom>>,
    /// The first functions of the sources that its machine code has inlined or recognises.
    pub(crate) relied_on: RefCell<FxHashSet<FunctionId>>,
}

impl Source {
    pub fn functions(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (self.first.0..self.first.0 + self.function_count).map(FunctionId)
    }

    /// Whether it goes once nothing refers to it or to its functions.
    pub fn may_unload(&self) -> bool {
        matches!(self.origin, Origin::Generated(_)) && self.stored.is_none()
    }

    /// A guess at the memory that its tree, tables and bytecode take.
    fn footprint(&self) -> usize {
        (10 << 10) + 16 * self.text.get().map_or(0, |text| text.len())
    }
}

/// Keeps the names in a source's bytecode for as long as the source.
pub(crate) struct NamesOf<'a>(pub(crate) &'a mut Vm, pub(crate) &'a Source);

impl NamesOf<'_> {
    fn keep(&mut self, text: Text) -> Atom {
        let NamesOf(vm, source) = self;
        let atom = vm.intern_text(text);
        if !source.may_unload() {
            vm.atoms.pin(atom);
        } else if source.names.borrow_mut().insert(atom) {
            vm.atoms.hold(atom);
        }
        atom
    }
}

impl Interner for NamesOf<'_> {
    fn intern(&mut self, text: &str) -> Atom {
        Text::with_str(text, |text| self.keep(text))
    }

    fn intern_utf16(&mut self, text: &[u16]) -> Atom {
        self.keep(Text::Utf16(text))
    }
}

/// A text, how it is read, its name and its realm.
type TextKey = (Arc<String>, Goal, Rc<str>, RealmId);

#[derive(Default)]
pub(crate) struct Sources {
    by_first: BTreeMap<FunctionId, Rc<Source>>,
    /// So that evaluating the same text again makes no new functions.
    by_text: FxHashMap<TextKey, FunctionId>,
    pub(crate) next_function: u32,
    /// The length and the start of each run of numbers that unloaded sources have left.
    gaps: BTreeSet<(u32, u32)>,
    /// The footprint of the sources that may be unloaded.
    pub(crate) generated_bytes: usize,
}

impl Sources {
    /// The first of `count` free numbers, none of them below `lowest`.
    fn take_numbers(&mut self, count: u32, lowest: u32) -> Option<FunctionId> {
        if let Some(&(length, start)) = self.gaps.range((count, 0)..).next() {
            self.gaps.remove(&(length, start));
            self.gaps.insert((length - count, start + count));
            return Some(FunctionId(start));
        }
        let first = self.next_function.max(lowest);
        (((first + count) as usize) < layout::MAX_FUNCTIONS).then(|| {
            self.next_function = first + count;
            FunctionId(first)
        })
    }

    /// Gives those that it has removed.
    pub(crate) fn remove_all_but(&mut self, kept: &FxHashSet<FunctionId>) -> Vec<Rc<Source>> {
        self.by_text.retain(|_, first| kept.contains(first));
        let gone = self.by_first.extract_if(.., |first, _| !kept.contains(first));
        let gone: Vec<Rc<Source>> = gone.map(|(_, source)| source).collect();
        self.generated_bytes -= gone.iter().map(|source| source.footprint()).sum::<usize>();
        let freed = gone.iter().map(|source| (source.function_count, source.first.0));
        let mut gaps: Vec<(u32, u32)> = std::mem::take(&mut self.gaps).into_iter().chain(freed).collect();
        gaps.retain(|gap| gap.0 > 0);
        gaps.sort_by_key(|gap| gap.1);
        gaps.dedup_by(|later, kept| (kept.1 + kept.0 == later.1).then(|| kept.0 += later.0).is_some());
        self.gaps = gaps.into_iter().collect();
        gone
    }
}

impl Vm {
    /// Parses a text, unless stored code has it. A syntax error names file, line and column in its `stack`.
    pub fn load_source(&mut self, name: &str, origin: Origin, text: String, goal: Goal) -> JsResult<Rc<Source>> {
        let key = (Arc::new(text), goal, Rc::<str>::from(name), self.realm_id());
        let is_generated = matches!(origin, Origin::Generated(_));
        let known = is_generated.then(|| self.sources.by_text.get(&key)).flatten();
        if let Some(source) = known.map(|&first| self.source_of(first)).filter(|known| known.origin == origin) {
            return Ok(source.clone());
        }
        let stored =
            self.stored.as_ref().filter(|_| origin != Origin::File).and_then(|stored| stored.find_text(&key.0, &key.1));
        let source = match stored.and_then(|stored| self.load_stored(name, origin, stored)) {
            Some(source) => source,
            None => self.load_parsed(name, origin, &key.0, &key.1)?,
        };
        source.text.get_or_init(|| key.0.clone());
        if is_generated {
            self.sources.by_text.insert(key, source.first);
        }
        if source.may_unload() {
            self.sources.generated_bytes += source.footprint();
            self.charge(source.footprint());
        }
        Ok(source)
    }

    fn load_parsed(&mut self, name: &str, origin: Origin, text: &Arc<String>, goal: &Goal) -> JsResult<Rc<Source>> {
        let unit = self.parse(name, origin, text, goal)?;
        let lowest = self.stored.as_ref().map_or(crate::FIRST_FUNCTION.0, |stored| stored.function_end());
        let first = self.sources.take_numbers(unit.function_count(), lowest).or_else(|| {
            self.collect_garbage(thermos_heap::Collection::Full);
            self.sources.take_numbers(unit.function_count(), lowest)
        });
        let Some(first) = first else {
            return Err(self.range_error(&format!("A program can have at most {} functions", layout::MAX_FUNCTIONS)));
        };
        let source = self.register(name, origin, goal.clone(), first, unit.function_count(), None);
        source.unit.get_or_init(|| unit);
        Ok(source)
    }

    /// `None` in a realm that stored code cannot serve, or if the functions already run under another name.
    pub fn load_stored(&mut self, name: &str, origin: Origin, stored: StoredSource) -> Option<Rc<Source>> {
        (self.realm_id() == RealmId::default()).then_some(())?;
        match self.sources.by_first.get(&stored.first) {
            Some(source) => (*source.name == *name && source.origin == origin).then(|| source.clone()),
            None => {
                Some(self.register(name, origin, stored.goal, stored.first, stored.function_count, Some(stored.number)))
            }
        }
    }

    fn register(
        &mut self,
        name: &str,
        origin: Origin,
        goal: Goal,
        first: FunctionId,
        function_count: u32,
        stored: Option<u32>,
    ) -> Rc<Source> {
        let (name, realm, (text, unit, checkpoints, names, relied_on)) =
            (name.into(), self.realm_id(), Default::default());
        let source = Rc::new(Source {
            name,
            origin,
            goal,
            first,
            function_count,
            realm,
            stored,
            text,
            unit,
            checkpoints,
            names,
            relied_on,
        });
        self.sources.by_first.insert(first, source.clone());
        source
    }

    fn parse(&mut self, name: &str, origin: Origin, text: &Arc<String>, goal: &Goal) -> JsResult<Unit> {
        let started = Instant::now();
        let unit = Unit::parse_with_natives(text.clone(), goal, self.options.allow_natives_syntax);
        self.counters.parse += started.elapsed();
        self.counters.modules_parsed += u64::from(origin == Origin::File && unit.is_ok());
        let unit = unit.map_err(|error| self.parse_error(name, origin, text, &error))?;
        if origin == Origin::File {
            let crate::Options { print_tokens, print_ast, print_scopes, .. } = self.options;
            let stages = [
                print_tokens.then(|| thermos_frontend::describe_tokens(text, goal).unwrap_or_default()),
                print_ast.then(|| thermos_frontend::describe_ast(text, goal).unwrap_or_default()),
                print_scopes.then(|| unit.describe_scopes()),
            ];
            stages.into_iter().flatten().for_each(|stage| crate::show!("{name}\n{stage}"));
        }
        Ok(unit)
    }

    fn parse_error(&mut self, name: &str, origin: Origin, text: &str, error: &thermos_frontend::SyntaxError) -> Throw {
        let exception = self.new_error(Intrinsic::SyntaxErrorPrototype, &error.message);
        if origin == Origin::File {
            let place = Place::START.after(&text[..text.floor_char_boundary(error.offset as usize)]);
            let excerpt = excerpt(name, place, text, place.offset as usize);
            let (line, column) = (place.line, place.column);
            let stack =
                self.new_string(&format!("{excerpt}\nSyntaxError: {}\n    at {name}:{line}:{column}", error.message));
            self.put(exception, names::STACK, stack, Attributes::METHOD);
        }
        self.throw(exception)
    }

    /// A closure of the source's top level.
    pub fn top_level(&mut self, source: &Source, scope: Value) -> Closure {
        let flags = self.function_header(source.first).flags;
        self.new_closure(source.first, flags, scope)
    }

    /// In the order of their numbers.
    pub fn sources(&self) -> impl Iterator<Item = &Rc<Source>> {
        self.sources.by_first.values()
    }

    /// `None` for a native function, and for a stored one whose source has not been loaded.
    pub fn find_source(&self, function: FunctionId) -> Option<&Rc<Source>> {
        let (_, source) = self.sources.by_first.range(..=function).next_back()?;
        (function.0 < source.first.0 + source.function_count).then_some(source)
    }

    pub fn source_of(&self, function: FunctionId) -> &Rc<Source> {
        self.find_source(function).expect("a function's source is loaded before it can run")
    }

    /// The stored code, if the function is part of it.
    #[inline]
    pub(crate) fn stored_for(&self, function: FunctionId) -> Option<&Rc<dyn StoredCode>> {
        self.stored.as_ref().filter(|stored| (crate::FIRST_FUNCTION.0..stored.function_end()).contains(&function.0))
    }

    /// The parsed source. Stored code that is damaged or missing is made again from this.
    pub fn unit_of<'s>(&mut self, source: &'s Source) -> &'s Unit {
        source.unit.get_or_init(|| {
            let text = self.source_text(source);
            self.parse(&source.name, source.origin, &text, &source.goal)
                .unwrap_or_else(|_| self.fatal("a stored source no longer parses"))
        })
    }

    pub fn function_header(&mut self, function: FunctionId) -> FunctionHeader {
        self.stored_for(function).and_then(|stored| stored.header(function)).unwrap_or_else(|| {
            let source = self.source_of(function).clone();
            self.unit_of(&source).header(function.0 - source.first.0, &mut NamesOf(self, &source))
        })
    }

    pub fn source_text(&mut self, source: &Source) -> Arc<String> {
        source.text.get_or_init(|| Arc::new(Rc::unwrap_or_clone(self.stored_text(source, 0..u32::MAX).1))).clone()
    }

    fn stored_text(&mut self, source: &Source, range: Range<u32>) -> (Place, Rc<String>) {
        let text = self.stored.as_ref().zip(source.stored).and_then(|(stored, number)| stored.text(number, range));
        text.unwrap_or_else(|| self.fatal(&format!("the stored source of {} is damaged", source.name)))
    }

    /// Shows `read` a part of the source that covers `range`, and the place where that part starts.
    pub fn with_text<R>(&mut self, source: &Source, range: Range<u32>, read: impl FnOnce(Place, &str) -> R) -> R {
        let Some(text) = source.text.get() else {
            let (start, text) = self.stored_text(source, range);
            return read(start, &text);
        };
        let checkpoints = source.checkpoints.get_or_init(|| Place::checkpoints(text));
        let start = checkpoints[checkpoints.partition_point(|place| place.offset <= range.start) - 1];
        read(start, &text[start.offset as usize..])
    }

    pub fn place_in(&mut self, source: &Source, offset: u32) -> Place {
        self.with_text(source, offset..offset, |start, text| {
            start.after(&text[..text.floor_char_boundary((offset - start.offset) as usize)])
        })
    }

    /// `file:line`, that line, and a caret under the offset.
    pub fn excerpt_at(&mut self, source: &Source, offset: u32) -> String {
        let (place, around) = (
            self.place_in(source, offset),
            offset.saturating_sub(EXCERPT_REACH as u32 * 4)..offset + EXCERPT_REACH as u32 * 4,
        );
        self.with_text(source, around, |start, text| {
            excerpt(&source.name, place, text, text.floor_char_boundary((offset - start.offset) as usize))
        })
    }

    /// What `Function.prototype.toString` gives.
    pub fn function_text(&mut self, function: Closure) -> String {
        if function.is_native() {
            let name = self.describe(self.native_name(function));
            let name = name.strip_prefix("get ").or(name.strip_prefix("set ")).unwrap_or(&name);
            // The text must parse, which it would not with a name such as `$&`.
            let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || "$_[].".contains(letter));
            return format!("function {}() {{ [native code] }}", if is_plain { name } else { "" });
        }
        let (header, source) = (self.function_header(function.function()), self.source_of(function.function()).clone());
        self.with_text(&source, header.start..header.end, |start, text| {
            text[(header.start - start.offset) as usize..(header.end - start.offset) as usize].to_owned()
        })
    }
}
