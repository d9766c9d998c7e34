//! Regular expression objects, and the compiled patterns that they share.
//!
//! Field 0 of a RegExp is its source, and field 1 an int32: its flags, below the number of its pattern plus one
//! once that has been needed. Its first property is `lastIndex`.

use std::borrow::Cow;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use thermos_heap::{Header, JsString, Kind, Marker, Object, ShapeWord, Value};
use thermos_regexp::{Flags, MachineCode, Matcher, Program};

use crate::atoms::Atoms;
use crate::{
    Atom, Attributes, Fuse, Intrinsic, Job, JsResult, List, Location, Root, ShapeEntry, Slot, Text, Tier, Vm, names,
};

/// Work, in searches and in characters passed or instructions run, after which a pattern is compiled to machine code.
const HOT: u32 = 100_000;
const WORK_PER_SEARCH: u32 = 50;

/// The named groups by ascending index. Each string has an atom.
pub type GroupNames = Rc<[(JsString, usize)]>;

pub struct Pattern {
    pub source: Atom,
    pub flags: Flags,
    pub program: Cow<'static, [u32]>,
    /// See [`Vm::group_names`].
    group_names: Option<GroupNames>,
    /// For each width: the work that the interpreter has done.
    work: [u32; 2],
    stored: Option<u32>,
    code: [Option<MachineCode>; 2],
    requested: [bool; 2],
}

/// The latest search that succeeded.
#[derive(Default)]
pub struct LastMatch {
    pub subject: Option<JsString>,
    /// `RegExp.input`, if it has been assigned since.
    pub input: Option<JsString>,
}

impl Pattern {
    pub fn has_run(&self) -> bool {
        self.work != [0; 2] || self.code.iter().any(Option::is_some)
    }
}

#[derive(Default)]
pub(crate) struct Patterns {
    /// One lives as long as the atom of its source.
    list: Vec<Option<Pattern>>,
    free: Vec<u32>,
    numbers: FxHashMap<(Atom, u8), u32>,
    matcher: Matcher,
    last: LastMatch,
    shape: Option<ShapeWord>,
    /// Of an untouched RegExp of the first realm, once there has been one.
    header: Header,
    result_shape: Option<ShapeWord>,
}

impl Patterns {
    pub(crate) fn trace(&self, marker: &mut Marker) {
        [self.last.subject, self.last.input].into_iter().flatten().for_each(|string| marker.mark(string));
        let names = self.list.iter().flatten().filter_map(|pattern| pattern.group_names.as_deref());
        names.flatten().for_each(|&(name, _)| marker.mark(name));
    }

    pub(crate) fn sweep(&mut self, atoms: &Atoms) {
        for (_, number) in self.numbers.extract_if(|&(source, _), _| !atoms.is_live(source)) {
            self.list[number as usize] = None;
            self.free.push(number);
        }
    }

    #[inline(always)]
    fn get(&mut self, number: u32) -> &mut Pattern {
        self.list[number as usize].as_mut().expect("a RegExp keeps its pattern alive")
    }

    /// # Safety
    /// The code must have been compiled from that pattern, for that width.
    pub(crate) unsafe fn install(&mut self, number: u32, wide: bool, address: usize) {
        // SAFETY: the caller's promise.
        self.get(number).code[usize::from(wide)] = Some(unsafe { std::mem::transmute::<usize, MachineCode>(address) });
    }
}

#[inline(always)]
fn for_matcher(text: Text) -> thermos_regexp::Text {
    match text {
        Text::Latin1(bytes) => thermos_regexp::Text::Latin1(bytes),
        Text::Utf16(units) => thermos_regexp::Text::Utf16(units),
    }
}

impl Vm {
    /// The patterns that have been needed, with their numbers.
    pub fn patterns(&self) -> impl Iterator<Item = (u32, &Pattern)> {
        (0..).zip(&self.patterns.list).filter_map(|(number, pattern)| Some((number, pattern.as_ref()?)))
    }

    pub fn pattern(&mut self, number: u32) -> &Pattern {
        self.patterns.get(number)
    }

    /// `None` if the pattern has no named group.
    #[inline]
    pub fn group_names(&mut self, number: u32) -> Option<GroupNames> {
        let pattern = self.patterns.get(number);
        Program::new(&pattern.program).has_group_names().then_some(())?;
        Some(pattern.group_names.clone().unwrap_or_else(|| self.intern_group_names(number)))
    }

    #[cold]
    fn intern_group_names(&mut self, number: u32) -> GroupNames {
        let (program, mut alive) = (self.patterns.get(number).program.clone(), List::default());
        let intern = |(name, group)| {
            let name = Text::with_str(name, |name| self.intern_text(name));
            alive.push(self, self.atoms.string(name));
            (self.atoms.string(name), group)
        };
        let names: GroupNames = Program::new(&program).group_names().map(intern).collect();
        std::hint::black_box(&alive);
        self.patterns.get(number).group_names.insert(names).clone()
    }

    /// The shape of a RegExp that has no property but `lastIndex`.
    #[inline(always)]
    pub fn regexp_shape(&mut self) -> ShapeWord {
        self.patterns.shape.unwrap_or_else(|| {
            let root = self.shapes.root(Root::new(Kind::RegExp, 1));
            let shape = self.shapes.child(root, ShapeEntry::new(names::LAST_INDEX, Attributes::WRITABLE));
            *self.patterns.shape.insert(self.shapes.pin(shape))
        })
    }

    /// The value, if it is a RegExp whose every property is as the standard made it, and `lastIndex` is writable.
    #[inline]
    pub fn untouched_regexp(&mut self, value: Value) -> Option<Object> {
        let regexp = value.as_kind(Kind::RegExp).filter(|_| self.is_intact(Fuse::RegExp))?;
        (regexp.header() == self.regexp_header()).then_some(regexp)
    }

    #[inline(always)]
    fn regexp_header(&mut self) -> Header {
        if self.realm_id().0 == 0 && self.patterns.header.0 != 0 {
            self.patterns.header
        } else {
            self.find_regexp_header()
        }
    }

    #[cold]
    fn find_regexp_header(&mut self) -> Header {
        let (prototype, shape) = (self.intrinsic(Intrinsic::RegExpPrototype), self.regexp_shape());
        let header = self.header_for(shape, Some(prototype));
        if self.realm_id().0 == 0 {
            self.patterns.header = header;
        }
        header
    }

    /// Gives a fresh array the `index`, `input` and `groups` of a match.
    #[inline]
    pub fn make_match_result(&mut self, array: Object, properties: [Value; 3]) {
        let shape = self.patterns.result_shape.unwrap_or_else(|| {
            let entries =
                [names::INDEX, names::INPUT, names::GROUPS].map(|name| ShapeEntry::new(name, Attributes::DATA));
            let shape = self.shapes.extend(self.core.headers.array.shape(), entries);
            *self.patterns.result_shape.insert(self.shapes.pin(shape))
        });
        assert_eq!(array.shape(), self.core.headers.array.shape());
        let storage = self.storage_from(&properties);
        self.set_slots(array, storage.cell());
        self.set_shape(array, shape);
    }

    /// A RegExp whose pattern is compiled when it is first needed.
    #[inline]
    pub fn new_regexp(&mut self, prototype: Object, source: JsString, flags: Flags) -> Object {
        let shape = self.regexp_shape();
        let header = self.header_for(shape, Some(prototype));
        self.allocate_regexp(header, source, flags.bits().into())
    }

    #[inline(always)]
    fn allocate_regexp(&mut self, header: Header, source: JsString, state: u32) -> Object {
        let regexp = self.allocate_object(header);
        // SAFETY: the object is fresh, and has its two fields and then `lastIndex`.
        unsafe { regexp.cell().write(Object::FIELDS, [source.into(), Value::int(state as i32), Value::int(0)]) };
        regexp
    }

    pub(crate) fn regexp_literal(&mut self, source: Atom, flags: u8) -> Object {
        let known = self.patterns.numbers.get(&(source, flags)).map_or(0, |number| (number + 1) << 8);
        let header = self.regexp_header();
        self.allocate_regexp(header, self.atoms.string(source), known | u32::from(flags))
    }

    #[inline]
    fn note_pattern(&self, regexp: Object, number: u32) {
        regexp.set_field(&self.heap, 1, ((number + 1) << 8 | u32::from(Self::regexp_flags(regexp).bits())) as i32);
    }

    #[inline]
    pub fn set_regexp_source(&mut self, regexp: Object, source: JsString, flags: Flags) {
        regexp.set_field(&self.heap, 0, source);
        regexp.set_field(&self.heap, 1, i32::from(flags.bits()));
    }

    /// The slot of `lastIndex`, in a RegExp that has [`Vm::regexp_shape`].
    #[inline]
    pub fn last_index_slot(&self, regexp: Object) -> Slot {
        let location = Location::Inline((Object::FIELDS + Kind::RegExp.field_count() * thermos_heap::WORD) as u32);
        self.slot_at(regexp, location, Attributes::WRITABLE)
    }

    #[inline]
    pub fn regexp_flags(regexp: Object) -> Flags {
        Flags::from_bits_retain(regexp.field(1).bits() as u8)
    }

    /// The number of the RegExp's pattern. It throws a SyntaxError if that is not valid.
    #[inline(always)]
    pub fn regexp_pattern(&mut self, regexp: Object) -> JsResult<u32> {
        (regexp.field(1).bits() as u32 >> 8).checked_sub(1).map_or_else(|| self.look_up_pattern(regexp), Ok)
    }

    #[inline(never)]
    fn look_up_pattern(&mut self, regexp: Object) -> JsResult<u32> {
        let (source, flags) = (regexp.field(0).as_string().expect("a RegExp has a source"), Self::regexp_flags(regexp));
        let source = self.intern(source);
        let number = self.compile_pattern(source, flags)?;
        self.note_pattern(regexp, number);
        Ok(number)
    }

    pub fn compile_pattern(&mut self, source: Atom, flags: Flags) -> JsResult<u32> {
        if let Some(&number) = self.patterns.numbers.get(&(source, flags.bits())) {
            return Ok(number);
        }
        let text = self.text(self.atoms.string(source));
        let (stored, program) = match self.stored.as_ref().and_then(|stored| stored.pattern(source, flags.bits())) {
            Some((number, program)) => (Some(number), Cow::Borrowed(program)),
            None => match thermos_regexp::compile(for_matcher(text), flags) {
                Ok(program) => (None, Cow::Owned(program)),
                Err(error) => {
                    return Err(self.syntax_error(&format!("Invalid regular expression: /{text}/{flags}: {error}")));
                }
            },
        };
        self.heap.charge(size_of_val(&*program) + size_of::<Pattern>());
        let patterns = &mut self.patterns;
        let number = patterns.free.pop().unwrap_or_else(|| {
            patterns.list.push(None);
            patterns.list.len() as u32 - 1
        });
        let pattern = Pattern {
            source,
            flags,
            program,
            group_names: None,
            work: [0; 2],
            stored,
            code: [None; 2],
            requested: [false; 2],
        };
        patterns.list[number as usize] = Some(pattern);
        patterns.numbers.insert((source, flags.bits()), number);
        Ok(number)
    }

    /// Searches from `start`, or tries only there if the pattern is sticky. A match becomes the [`Vm::last_match`].
    #[inline(never)]
    pub fn find_match(&mut self, number: u32, subject: JsString, start: usize) -> JsResult<bool> {
        let text = self.text(subject);
        let wide = matches!(text, Text::Utf16(_));
        let code = self.patterns.get(number).code[usize::from(wide)].or_else(|| self.pattern_code(number, wide));
        let pattern = self.patterns.list[number as usize].as_mut().expect("a RegExp keeps its pattern alive");
        let Ok(found) = self.patterns.matcher.find(Program::new(&pattern.program), code, for_matcher(text), start)
        else {
            return Err(self.stack_overflow());
        };
        let end = found.map(|groups| groups[1] as usize);
        if code.is_none() {
            let searched = if Program::new(&pattern.program).is_anchored() { start } else { text.len() };
            let steps = self.patterns.matcher.take_steps().max(end.unwrap_or(searched).saturating_sub(start));
            let work = &mut pattern.work[usize::from(wide)];
            *work = work.saturating_add(WORK_PER_SEARCH + steps.min(HOT as usize) as u32);
        }
        if end.is_some() {
            self.patterns.last = LastMatch { subject: Some(subject), input: None };
        }
        Ok(end.is_some())
    }

    #[inline]
    pub fn last_match(&mut self) -> &mut LastMatch {
        &mut self.patterns.last
    }

    /// The start and end of each group of the last match, or [`thermos_regexp::UNSET`].
    #[inline(always)]
    pub fn last_groups(&self) -> &[u32] {
        self.patterns.matcher.last_groups()
    }

    #[inline(never)]
    fn pattern_code(&mut self, number: u32, wide: bool) -> Option<MachineCode> {
        let (may_compile, width) = (self.options.max_tier > Tier::Interpreter, usize::from(wide));
        let pattern = self.patterns.get(number);
        let (work, stored, source) = (pattern.work[width], pattern.stored, pattern.source);
        if work == 0
            && may_compile
            && let Some(code) = stored.and_then(|stored| self.stored.as_ref()?.pattern_code(stored, wide))
        {
            // SAFETY: stored code promises it.
            unsafe { self.patterns.install(number, wide, code.address()) };
            self.add_code(Job::Pattern { number, wide }, code);
            self.counters.functions_mapped += 1;
        } else if may_compile && (work >= HOT || self.options.stress.tier_up) {
            if !std::mem::replace(&mut self.patterns.get(number).requested[width], true) {
                // The number must mean the same pattern when the code arrives.
                self.atoms.pin(source);
                self.submit(Job::Pattern { number, wide });
            }
            self.install_finished();
        }
        self.patterns.get(number).code[width]
    }
}
