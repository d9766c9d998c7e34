//! Numbers for names. Base rows are read where they lie, in an image or made at start; the rest are collected.

use std::borrow::Cow;

use hashbrown::HashTable;
use rustc_hash::FxHashMap;
use thermos_bytecode::Atom;
use thermos_heap::{Cell, JsString, Kind, Marker, StringFlags, Symbol, SymbolKind, Value, WORD};

use crate::index::{build_index, probe};
use crate::{Text, Vm, names};

/// Symbols that were made from one description, and have an identity that other processes can know.
const NUMBERED_SYMBOLS: u32 = 64;
/// A shape packs an atom with five bits of attributes.
const MAX_ATOMS: u32 = 1 << 27;

/// Atoms as flat arrays with no address in them.
#[derive(Clone, Default)]
pub struct AtomRows {
    /// String cells, one after another.
    pub cells: Cow<'static, [u64]>,
    /// For each atom, the byte offset of its cell.
    pub offsets: Cow<'static, [u32]>,
    /// Atoms by the hash of their text.
    pub index: Cow<'static, [u32]>,
}

impl AtomRows {
    fn well_known() -> AtomRows {
        let mut rows =
            AtomRows { cells: Vec::with_capacity(1536).into(), offsets: vec![0].into(), ..Default::default() };
        (0..=255).for_each(|code| rows.push(Text::Latin1(&[code]), StringFlags::empty()));
        names::STRINGS.lines().for_each(|name| rows.push(name.as_bytes().into(), StringFlags::empty()));
        names::SYMBOLS.lines().for_each(|name| rows.push(name.as_bytes().into(), StringFlags::SYMBOL_NAME));
        rows.indexed()
    }

    fn push(&mut self, text: Text, mut flags: StringFlags) {
        flags.set(StringFlags::WIDE, matches!(text, Text::Utf16(_)));
        flags.set(StringFlags::INDEX, text.array_index().is_some());
        let (cells, atom) = (self.cells.to_mut(), self.offsets.len() as u64);
        self.offsets.to_mut().push((cells.len() * WORD) as u32);
        cells.push(Kind::String.header(flags.bits(), text.len() as u32));
        cells.extend([u64::from(text.hash()) | atom << 32, JsString::CHARACTERS as u64]);
        let (start, bytes) = (cells.len(), text.bytes());
        cells.resize(start + bytes.len().div_ceil(WORD), 0);
        bytemuck::cast_slice_mut(&mut cells[start..])[..bytes.len()].copy_from_slice(bytes);
    }

    fn indexed(mut self) -> AtomRows {
        self.index = build_index(1..self.offsets.len() as u32, |atom| self.string(atom).known_hash()).into();
        self
    }

    #[inline(always)]
    fn string(&self, atom: u32) -> JsString {
        // SAFETY: `push` put a string there, and the rows live as long as the VM.
        unsafe { JsString::from_cell(Cell::at(self.cells.as_ptr() as usize + self.offsets[atom as usize] as usize)) }
    }
}

#[derive(Clone, Copy)]
struct Row {
    /// A string, a symbol's name, or a symbol that has none. Empty if the number is free.
    cell: Value,
    /// How often code or the engine refers to it. It is not collected meanwhile, nor ever once this is the maximum.
    holders: u32,
    marked: bool,
}

pub struct Atoms {
    base: AtomRows,
    rows: Vec<Row>,
    index: HashTable<(u32, Atom)>,
    free: Vec<Atom>,
    /// Made since the last collection.
    young: Vec<Value>,
    /// The symbols that have a name.
    symbols: FxHashMap<Atom, Symbol>,
    /// The names of the symbols from `Symbol.for`, by the atoms of their keys.
    registered: FxHashMap<Atom, Atom>,
    /// How many symbols of each description have been made.
    symbol_counts: FxHashMap<Atom, u32>,
}

/// Spreads a hash over the 64 bits that `HashTable` looks at.
fn widen(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Atoms {
    pub(crate) fn new(stored: Option<AtomRows>) -> Atoms {
        Atoms {
            base: stored.unwrap_or_else(AtomRows::well_known),
            rows: Vec::new(),
            index: HashTable::new(),
            free: Vec::new(),
            young: Vec::new(),
            symbols: FxHashMap::default(),
            registered: FxHashMap::default(),
            symbol_counts: FxHashMap::default(),
        }
    }

    /// Where the cells of the base rows start. The first 256 are the single characters, 32 bytes each.
    #[inline(always)]
    pub(crate) fn base_address(&self) -> usize {
        self.base.cells.as_ptr() as usize
    }

    #[inline(always)]
    pub fn character(&self, code: u8) -> JsString {
        // SAFETY: see `base_address`.
        unsafe { JsString::from_cell(Cell::at(self.base_address() + usize::from(code) * 32)) }
    }

    #[inline(always)]
    fn row_index(&self, atom: Atom) -> Option<usize> {
        (atom.0 as usize).checked_sub(self.base.offsets.len())
    }

    #[inline(always)]
    fn cell(&self, atom: Atom) -> Value {
        self.row_index(atom).map_or_else(|| self.base.string(atom.0).into(), |index| self.rows[index].cell)
    }

    /// The distance of a base row's cell from [`Self::base_address`].
    pub fn base_offset(&self, atom: Atom) -> Option<u32> {
        self.base.offsets.get(atom.0 as usize).copied()
    }

    /// The string of an atom that is known to be no symbol.
    #[inline(always)]
    pub fn string(&self, atom: Atom) -> JsString {
        debug_assert!(!self.is_symbol(atom));
        // SAFETY: the row of a live atom holds a cell, and the caller knows that this one is a string.
        unsafe { JsString::from_cell(Cell::at(self.cell(atom).bits() as usize)) }
    }

    #[inline]
    pub fn is_symbol(&self, atom: Atom) -> bool {
        self.cell(atom).as_string().is_none_or(|string| string.flags().contains(StringFlags::SYMBOL_NAME))
    }

    /// Whether the program's code or the engine names it.
    #[inline]
    pub fn is_pinned(&self, atom: Atom) -> bool {
        self.row_index(atom).is_none_or(|index| self.rows[index].holders > 0)
    }

    pub(crate) fn is_live(&self, atom: Atom) -> bool {
        !self.cell(atom).is_empty()
    }

    pub fn pin(&mut self, atom: Atom) -> Atom {
        if let Some(index) = self.row_index(atom) {
            self.rows[index].holders = u32::MAX;
        }
        atom
    }

    /// Pins an atom until [`Self::release`].
    pub(crate) fn hold(&mut self, atom: Atom) {
        if let Some(index) = self.row_index(atom) {
            self.rows[index].holders = self.rows[index].holders.saturating_add(1);
        }
    }

    pub(crate) fn release(&mut self, atom: Atom) {
        if let Some(index) = self.row_index(atom).filter(|&index| self.rows[index].holders < u32::MAX) {
            self.rows[index].holders -= 1;
        }
    }

    /// The text under which any process knows this atom, and whether that names a symbol.
    pub fn identity<'a>(&self, atom: Atom) -> Option<(Text<'a>, bool)> {
        self.cell(atom).as_string().map(|string| (Text::of_flat(string), self.is_symbol(atom)))
    }

    /// What the program chose of a symbol's identity. `None` if no symbol could have this identity.
    pub fn symbol_description<'t>(&self, identity: Text<'t>) -> Option<Text<'t>> {
        match u8::try_from(identity.get(0)?).ok()? {
            b'S' | b'#' => self.find(identity, identity.hash(), true).map(|_| identity.slice(0..0)),
            _ => (identity.len() >= 2).then(|| identity.slice(2..identity.len())),
        }
    }

    #[inline]
    pub fn find(&self, text: Text, hash: u32, is_symbol: bool) -> Option<Atom> {
        let matches = |string: JsString| {
            string.known_hash() == hash
                && string.flags().contains(StringFlags::SYMBOL_NAME) == is_symbol
                && Text::of_flat(string) == text
        };
        probe(&self.base.index, hash, |atom| matches(self.base.string(atom))).map(Atom).or_else(|| {
            let same = |&(known, atom): &(u32, Atom)| known == hash && self.cell(atom).as_string().is_some_and(matches);
            self.index.find(widen(hash), same).map(|entry| entry.1)
        })
    }

    /// Takes a number for the cell that `fill` completes.
    fn add(&mut self, fill: impl FnOnce(Atom) -> Value) -> Option<Atom> {
        let atom = self.free.pop().unwrap_or(Atom((self.base.offsets.len() + self.rows.len()) as u32));
        let index = self.row_index(atom).filter(|_| atom.0 < MAX_ATOMS)?;
        let row = Row { cell: fill(atom), holders: 0, marked: false };
        self.young.push(row.cell);
        if index == self.rows.len() {
            self.rows.push(row)
        } else {
            self.rows[index] = row
        }
        Some(atom)
    }

    /// Every atom, as the base rows of another process. A symbol with no identity leaves a row that nothing finds.
    pub fn export(&self) -> AtomRows {
        let mut rows = self.base.clone();
        for row in &self.rows {
            match row.cell.as_string() {
                Some(string) => rows.push(Text::of_flat(string), string.flags() & StringFlags::SYMBOL_NAME),
                None => rows.push(Text::Latin1(b""), StringFlags::SYMBOL_NAME),
            }
        }
        rows.indexed()
    }

    pub(crate) fn trace_young(&mut self, marker: &mut Marker) {
        self.young.drain(..).for_each(|cell| marker.mark(cell));
        self.symbols.values().for_each(|&symbol| marker.mark(symbol));
    }

    pub(crate) fn trace_pinned(&mut self, marker: &mut Marker) {
        self.young.clear();
        self.trace_young(marker);
        self.rows.iter().filter(|row| row.holders > 0).for_each(|row| marker.mark(row.cell));
    }

    /// Any number is allowed, since a stack is scanned for them.
    #[inline]
    pub(crate) fn mark(&mut self, atom: Atom, marker: &mut Marker) {
        if let Some(row) = self.row_index(atom).and_then(|index| self.rows.get_mut(index)) {
            row.marked = true;
            marker.mark(row.cell);
        }
    }

    pub(crate) fn sweep(&mut self) {
        let first = self.base.offsets.len();
        for (index, row) in self.rows.iter_mut().enumerate() {
            if !std::mem::take(&mut row.marked) && row.holders == 0 && !row.cell.is_empty() {
                row.cell = Value::EMPTY;
                self.free.push(Atom((first + index) as u32));
            }
        }
        self.index.retain(|(_, atom)| !self.rows[atom.0 as usize - first].cell.is_empty());
    }
}

impl Vm {
    /// The atom of a name that the engine or the host spells out. It is never collected, so this is not for text
    /// from the program's data: see [`Vm::key`].
    pub fn name(&mut self, name: &str) -> Atom {
        let atom = Text::with_str(name, |text| self.intern_text(text));
        self.atoms.pin(atom)
    }

    pub fn intern_text(&mut self, text: Text) -> Atom {
        self.intern_identity(text, false)
    }

    /// The inverse of [`Atoms::identity`].
    pub fn intern_identity(&mut self, text: Text, is_symbol: bool) -> Atom {
        let hash = text.hash();
        self.atoms.find(text, hash, is_symbol).unwrap_or_else(|| {
            let string = self.copy_text(text);
            self.add_string_atom(string, hash, is_symbol)
        })
    }

    #[inline]
    pub fn intern(&mut self, string: JsString) -> Atom {
        string.known_atom().unwrap_or_else(|| self.intern_unknown(string))
    }

    fn intern_unknown(&mut self, string: JsString) -> Atom {
        let (hash, text) = (self.string_hash(string), self.text(string));
        let atom = match self.atoms.find(text, hash, false) {
            Some(atom) => atom,
            // A slice would keep all of its owner alive.
            None if string.owner() != string.cell() || string.is_wide() => self.intern_text(text),
            None => return self.add_string_atom(string, hash, false),
        };
        Self::set_atom(string, hash, atom, self.atoms.string(atom).flags() & StringFlags::INDEX);
        atom
    }

    fn set_atom(string: JsString, hash: u32, atom: Atom, flags: StringFlags) {
        // SAFETY: a string with no atom is in the heap, and these fields hold no reference.
        unsafe {
            string.cell().write(JsString::FLAGS, (string.flags() | flags).bits());
            string.cell().write(JsString::HASH, [hash, atom.0]);
        }
    }

    fn add_string_atom(&mut self, string: JsString, hash: u32, is_symbol: bool) -> Atom {
        let mut flags = StringFlags::empty();
        flags.set(StringFlags::SYMBOL_NAME, is_symbol);
        flags.set(StringFlags::INDEX, Text::of_flat(string).array_index().is_some());
        let atom = self.add_atom(|atom| {
            Self::set_atom(string, hash, atom, flags);
            string.into()
        });
        self.atoms.index.insert_unique(widen(hash), (hash, atom), |entry| widen(entry.0));
        atom
    }

    fn add_atom(&mut self, fill: impl FnOnce(Atom) -> Value) -> Atom {
        self.atoms.add(fill).unwrap_or_else(|| self.fatal("too many property names"))
    }

    /// The string or symbol that an atom stands for.
    #[inline]
    pub fn atom_value(&mut self, atom: Atom) -> Value {
        let cell = self.atoms.cell(atom);
        match cell.as_string() {
            Some(name) if name.flags().contains(StringFlags::SYMBOL_NAME) => self.named_symbol(atom, name).into(),
            _ => cell,
        }
    }

    /// The name of a well-known symbol is its description. Any other starts with its kind and serial number.
    fn named_symbol(&mut self, atom: Atom, name: JsString) -> Symbol {
        if let Some(&symbol) = self.atoms.symbols.get(&atom) {
            return symbol;
        }
        let text = Text::of_flat(name);
        let (kind, description) = match text.at(0) as u8 {
            b'S' => (SymbolKind::Unique, Some(text)),
            b'#' => (SymbolKind::Private, Some(text)),
            b'r' => (SymbolKind::Registered, Some(text.slice(2..text.len()))),
            b'p' => (SymbolKind::Private, Some(text.slice(2..text.len()))),
            b'u' => (SymbolKind::Unique, Some(text.slice(2..text.len()))),
            _ => (SymbolKind::Unique, None),
        };
        debug_assert!(atom >= names::FIRST_SYMBOL);
        let description = description.map(|text| self.string_from(text));
        // SAFETY: the cell is fresh and large enough.
        let symbol = unsafe { Symbol::initialize(self.allocate(Symbol::SIZE), kind, atom, description) };
        self.atoms.symbols.insert(atom, symbol);
        symbol
    }

    /// `Symbol(description)`, `Symbol.for(description)`, or a private name.
    ///
    /// The first symbols of a description that the program spells out are known by that and their serial number,
    /// so shapes that hold them are the same in every process.
    pub fn new_symbol(&mut self, kind: SymbolKind, description: Option<JsString>) -> Symbol {
        let key = description
            .and_then(JsString::known_atom)
            .filter(|&key| kind == SymbolKind::Registered && self.atoms.is_pinned(key));
        if let Some(symbol) = key.and_then(|key| self.atoms.symbols.get(self.atoms.registered.get(&key)?)) {
            return *symbol;
        }
        let text = description.map_or(Text::Latin1(b""), |description| self.text(description));
        let serial = if kind == SymbolKind::Registered { Some(0) } else { self.next_symbol_serial(text) };
        let Some(serial) = serial else {
            let cell = self.allocate(Symbol::SIZE);
            // SAFETY: the cell is fresh and large enough.
            let atom = self.add_atom(|atom| unsafe { Symbol::initialize(cell, kind, atom, description) }.into());
            return self.atoms.cell(atom).as_symbol().expect("the row was just filled");
        };
        let tag = match kind {
            SymbolKind::Registered => b'r',
            SymbolKind::Private => b'p',
            SymbolKind::Unique if description.is_some() => b'u',
            SymbolKind::Unique => b'n',
        };
        let mut name = crate::StringBuilder::default();
        name.push_text(Text::Latin1(&[tag, b'0' + serial as u8]));
        name.push_text(text);
        let atom = self.intern_identity(name.text(), true);
        self.atoms.pin(atom);
        key.map(|key| self.atoms.pin(key)).inspect(|&key| _ = self.atoms.registered.insert(key, atom));
        self.atom_value(atom).as_symbol().expect("the atom names a symbol")
    }

    fn next_symbol_serial(&mut self, description: Text) -> Option<u32> {
        let atom =
            self.atoms.find(description, description.hash(), false).filter(|&atom| self.atoms.is_pinned(atom))?;
        let count = self.atoms.symbol_counts.entry(atom).or_default();
        (*count < NUMBERED_SYMBOLS).then(|| std::mem::replace(count, *count + 1))
    }

    pub fn is_private(&mut self, atom: Atom) -> bool {
        self.atom_value(atom).as_symbol().is_some_and(|symbol| symbol.kind() == SymbolKind::Private)
    }

    /// An atom as text for people: a symbol is in brackets, a private name is as it was written.
    pub fn atom_text(&self, atom: Atom) -> String {
        let (text, tag) = match self.atoms.identity(atom) {
            Some((text, false)) => return text.to_string(),
            Some((text, true)) if matches!(text.at(0) as u8, b'S' | b'#') => (text.to_string(), text.at(0) as u8),
            Some((text, true)) => (text.slice(2..text.len()).to_string(), text.at(0) as u8),
            None => {
                let symbol = self.atoms.cell(atom).as_symbol().expect("a row with no name is a symbol");
                let text = symbol.description().map(|text| Text::of_flat(text).to_string()).unwrap_or_default();
                (text, if symbol.kind() == SymbolKind::Private { b'p' } else { b'u' })
            }
        };
        if matches!(tag, b'p' | b'#') { text } else { format!("Symbol({text})") }
    }
}
