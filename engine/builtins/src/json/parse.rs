//! Parses JSON in a loop, so that nesting needs no native stack.

use smallvec::SmallVec;
use thermos_vm::{Attributes, JsResult, JsString, Key, Kind, List, Object, Root, StringBuilder, Text, Value, Vm};

use super::error::{Problem, message};
use super::key_tree::{KeyTree, Path};
use super::revive::Records;
use super::scan::Unit;

/// Integers with up to this many digits are exact in a double.
const EXACT_DIGITS: usize = 15;

pub(super) fn parse(vm: &mut Vm, source: JsString, records: Option<&mut Records>) -> JsResult {
    vm.state::<KeyTree>().make_room();
    let text = vm.text(source);
    let result = match text {
        Text::Latin1(units) => Parser::new(vm, units, records).document(),
        Text::Utf16(units) => Parser::new(vm, units, records).document(),
    };
    result.map_err(|(at, problem)| vm.syntax_error(&message(text, at, problem)))
}

type Parsed<T> = Result<T, (usize, Problem)>;

/// An array or an object that has not been closed.
struct Open {
    is_object: bool,
    /// Where its own start in the lists of values and keys.
    values: usize,
    keys: usize,
    /// The names of an object so far.
    path: Path,
    /// The path that ends in the name that it is found under. An array passes this on to its elements.
    role: Path,
}

struct Parser<'a, U> {
    vm: &'a mut Vm,
    units: &'a [U],
    at: usize,
    values: List,
    /// Strings that have atoms, and numbers for indices.
    keys: List,
    scratch: StringBuilder,
    records: Option<&'a mut Records>,
}

/// The key for a member of [`Parser::keys`].
#[inline]
pub(super) fn key_of(value: Value) -> Key {
    match value.as_string().and_then(JsString::known_atom) {
        Some(name) => Key::Name(name),
        None => Key::Index(value.as_number().unwrap_or_default() as u32),
    }
}

impl<'a, U: Unit> Parser<'a, U> {
    fn new(vm: &'a mut Vm, units: &'a [U], records: Option<&'a mut Records>) -> Self {
        let (values, keys, scratch) = Default::default();
        Self { vm, units, at: 0, values, keys, scratch, records }
    }

    /// The next unit, or zero at the end and for any that is above 255.
    #[inline(always)]
    fn peek(&self) -> u8 {
        self.units.get(self.at).map_or(0, |&unit| u8::try_from(unit.into()).unwrap_or(0))
    }

    #[inline(always)]
    fn token(&mut self) -> u8 {
        while matches!(self.peek(), b' ' | b'\n' | b'\t' | b'\r') {
            self.at += 1;
        }
        self.peek()
    }

    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        // rustc 1.95 loses `at += usize::from(found)` when it inlines this into a branch on `found`.
        if self.peek() != byte {
            return false;
        }
        self.at += 1;
        true
    }

    #[inline(always)]
    fn eat_token(&mut self, byte: u8) -> bool {
        self.token();
        self.eat(byte)
    }

    #[cold]
    fn fail<T>(&self, problem: &'static str) -> Parsed<T> {
        Err((self.at, Problem::Described(problem)))
    }

    fn document(&mut self) -> Parsed<Value> {
        let (mut stack, mut role) = (SmallVec::<[Open; 16]>::new(), Path::EMPTY);
        loop {
            let (token, start) = (self.token(), self.at);
            let mut value = match token {
                b'"' => self.string_value()?,
                b'-' | b'0'..=b'9' => self.number()?,
                b't' => self.word(b"true", Value::TRUE)?,
                b'f' => self.word(b"false", Value::FALSE)?,
                b'n' => self.word(b"null", Value::NULL)?,
                b'[' | b'{' => {
                    self.at += 1;
                    let (values, keys) = (self.values.len(), self.keys.len());
                    let mut open = Open { is_object: token == b'{', values, keys, path: Path::EMPTY, role };
                    if self.eat_token(if open.is_object { b'}' } else { b']' }) {
                        if open.is_object { self.vm.new_object() } else { self.vm.new_array(&[]) }.into()
                    } else {
                        if open.is_object {
                            role = self.key(&mut open, "Expected property name or '}'")?;
                        }
                        stack.push(open);
                        continue;
                    }
                }
                _ => return Err((self.at, Problem::Unexpected)),
            };
            if let Some(records) = &mut self.records {
                records.add_leaf(self.vm, value, start..self.at);
            }
            loop {
                let Some(open) = stack.last_mut() else {
                    self.token();
                    return if self.at == self.units.len() { Ok(value) } else { Err((self.at, Problem::Trailing)) };
                };
                self.values.push(self.vm, value);
                if self.eat_token(b',') {
                    role = if open.is_object {
                        self.key(open, "Expected double-quoted property name")?
                    } else {
                        open.role
                    };
                    break;
                }
                value = self.close(open)?.into();
                stack.pop();
            }
        }
    }

    fn word(&mut self, word: &[u8], value: Value) -> Parsed<Value> {
        if word.iter().all(|&byte| self.eat(byte)) { Ok(value) } else { Err((self.at, Problem::Unexpected)) }
    }

    /// Reads a name and its colon. Returns the role of the value that follows.
    #[inline(always)]
    fn key(&mut self, open: &mut Open, expected: &'static str) -> Parsed<Path> {
        if self.token() != b'"' {
            return self.fail(expected);
        }
        let tree = self.vm.state::<KeyTree>();
        let predicted = if open.path == Path::EMPTY { tree.node(open.role).inner } else { tree.node(open.path).next };
        let key = match tree.node(predicted).name.filter(|&name| self.eat_name(name)) {
            Some(name) => {
                open.path = predicted;
                name.into()
            }
            None => self.unpredicted_key(open)?,
        };
        self.keys.push(self.vm, key);
        if self.eat_token(b':') { Ok(open.path) } else { self.fail("Expected ':' after property name") }
    }

    /// Passes a string from its opening quote, if it is `name` with no escape.
    #[inline(always)]
    fn eat_name(&mut self, name: JsString) -> bool {
        let end = self.at + 1 + name.len();
        let is_quoted = self.units.get(end).is_some_and(|&unit| unit.into() == u16::from(b'"'));
        if !is_quoted || U::text(&self.units[self.at + 1..end]) != self.vm.text(name) {
            return false;
        }
        self.at = end + 1;
        true
    }

    #[inline(never)]
    fn unpredicted_key(&mut self, open: &mut Open) -> Parsed<Value> {
        let (plain, parent) = (self.string()?, std::mem::replace(&mut open.path, Path::UNKNOWN));
        let atom = match self.vm.text_key(plain.unwrap_or(self.scratch.text())) {
            Key::Name(atom) => atom,
            Key::Index(index) => return Ok(index.into()),
        };
        let (name, tree) = (self.vm.atoms.string(atom), self.vm.state::<KeyTree>());
        if plain.is_some() {
            open.path = tree.child(parent, atom, name);
            *if parent == Path::EMPTY { &mut tree.node(open.role).inner } else { &mut tree.node(parent).next } =
                open.path;
        }
        Ok(name.into())
    }

    fn close(&mut self, open: &Open) -> Parsed<Object> {
        let container = match open.is_object {
            true if self.eat(b'}') => self.object(open),
            true => return self.fail("Expected ',' or '}' after property value"),
            false if self.eat(b']') => self.vm.new_array(&self.values[open.values..]),
            false => return self.fail("Expected ',' or ']' after array element"),
        };
        if let Some(records) = &mut self.records {
            records.add_container(self.vm, container, self.values.len() - open.values, &self.keys[open.keys..]);
        }
        self.values.truncate(open.values);
        self.keys.truncate(open.keys);
        Ok(container)
    }

    #[inline]
    fn object(&mut self, open: &Open) -> Object {
        let (vm, keys, values) = (&mut *self.vm, &self.keys[open.keys..], &self.values[open.values..]);
        if let Some(shape) = vm.state::<KeyTree>().node(open.path).shape {
            return vm.new_literal(shape, values);
        }
        let root = vm.shapes.root(Root::new(Kind::Object, keys.len()));
        let object = vm.new_literal(root, &[]);
        keys.iter().zip(values).for_each(|(&key, &value)| vm.put(object, key_of(key), value, Attributes::DATA));
        // A dictionary or a repeated name leaves the shape with fewer.
        if open.path != Path::UNKNOWN && vm.shapes.get(object.shape()).count() == keys.len() {
            vm.state::<KeyTree>().node(open.path).shape = Some(object.shape());
        }
        object
    }

    #[inline]
    fn string_value(&mut self) -> Parsed<Value> {
        let plain = self.string()?;
        Ok(self.vm.string_from(plain.unwrap_or(self.scratch.text())).into())
    }

    /// Reads a string from its opening quote. Gives its text, or `None` if that had to be put in `scratch`.
    #[inline(always)]
    fn string(&mut self) -> Parsed<Option<Text<'a>>> {
        self.at += 1;
        let plain = self.plain_run();
        if self.eat(b'"') { Ok(Some(plain)) } else { self.escaped_string(plain).map(|()| None) }
    }

    #[inline(always)]
    fn plain_run(&mut self) -> Text<'a> {
        let rest = &self.units[self.at..];
        let length = U::plain_length(rest);
        self.at += length;
        U::text(&rest[..length])
    }

    #[inline(never)]
    fn escaped_string(&mut self, mut plain: Text<'a>) -> Parsed<()> {
        self.scratch.truncate(0);
        loop {
            self.scratch.push_text(plain);
            let unit = match self.units.get(self.at).map(|&unit| unit.into()) {
                None => return self.fail("Unterminated string"),
                Some(..0x20) => return self.fail("Bad control character in string literal"),
                Some(0x22) => break,
                Some(0x5c) => self.escape()?,
                Some(surrogate) => surrogate,
            };
            self.at += 1;
            self.scratch.push(unit);
            plain = self.plain_run();
        }
        self.at += 1;
        Ok(())
    }

    /// Reads an escape, and stops at its last character.
    fn escape(&mut self) -> Parsed<u16> {
        self.at += 1;
        Ok(match self.peek() {
            byte @ (b'"' | b'\\' | b'/') => byte.into(),
            b'b' => 0x08,
            b'f' => 0x0c,
            b'n' => 0x0a,
            b'r' => 0x0d,
            b't' => 0x09,
            b'u' => (0..4).try_fold(0, |unit, _| {
                self.at += 1;
                let digit = char::from(self.peek()).to_digit(16);
                digit.map_or_else(|| self.fail("Bad Unicode escape"), |digit| Ok(unit << 4 | digit as u16))
            })?,
            _ if self.units.get(self.at).is_none_or(|&unit| unit.into() > 0xff) => {
                return Err((self.at, Problem::Unexpected));
            }
            _ => return self.fail("Bad escaped character"),
        })
    }

    /// Reads at least one digit onto the end of `number`, which wraps.
    #[inline(always)]
    fn digits(&mut self, mut number: u64, missing: &'static str) -> Parsed<u64> {
        let start = self.at;
        while let digit @ b'0'..=b'9' = self.peek() {
            number = number.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            self.at += 1;
        }
        if self.at == start { self.fail(missing) } else { Ok(number) }
    }

    #[inline]
    fn number(&mut self) -> Parsed<Value> {
        let (sign, start) = (if self.eat(b'-') { -1.0 } else { 1.0 }, self.at);
        let mut mantissa = if self.eat(b'0') { 0 } else { self.digits(0, "No number after minus sign")? };
        if self.peek().is_ascii_digit() {
            return Err((self.at, Problem::Unexpected));
        }
        let point = self.at;
        if self.eat(b'.') {
            mantissa = self.digits(mantissa, "Unterminated fractional number")?;
        }
        if self.eat(b'e') || self.eat(b'E') {
            _ = self.eat(b'+') || self.eat(b'-');
            self.digits(0, "Exponent part is missing a number")?;
        } else if self.at == point && self.at - start <= i32::MAX.ilog10() as usize && sign > 0.0 {
            return Ok(Value::int(mantissa as i32));
        } else if self.at - start <= EXACT_DIGITS {
            // Both operands are exact, so the quotient is correctly rounded.
            let scale = 10i64.pow((self.at - point).saturating_sub(1) as u32);
            return Ok(Value::number(sign * mantissa as i64 as f64 / scale as f64));
        }
        Ok(Value::number(sign * thermos_vm::parse_number(U::text(&self.units[start..self.at]))))
    }
}
