//! The methods that hand their work to a RegExp, or to any object with the right symbol.

use std::ops::Range;

use thermos_regexp::Flags;
use thermos_vm::{Args, Atom, JsResult, JsString, List, Object, Text, Value, Vm, names};

use super::search::find;
use super::{Replacement, Splicer, require_coercible};
use crate::regexp::{is_regexp, regexp_create, regexp_match, regexp_replace, regexp_search, regexp_split};

/// The array that splitting fills, up to a limit.
pub(crate) struct Pieces {
    array: Object,
    room: u32,
}

impl Pieces {
    pub(crate) fn new(vm: &mut Vm, limit: Value) -> JsResult<Pieces> {
        let room = if limit.is_undefined() { u32::MAX } else { vm.to_uint32(limit)? };
        Ok(Pieces { array: vm.new_array(&[]), room })
    }

    pub(crate) fn is_full(&self) -> bool {
        self.room == 0
    }

    #[inline]
    pub(crate) fn push(&mut self, vm: &mut Vm, value: Value) {
        if !self.is_full() {
            vm.push_element(self.array, value);
            self.room -= 1;
        }
    }

    #[inline]
    pub(crate) fn push_part(&mut self, vm: &mut Vm, string: JsString, range: Range<usize>) {
        let part = vm.substring(string, range);
        self.push(vm, part.into());
    }
}

impl From<Pieces> for Value {
    fn from(pieces: Pieces) -> Value {
        pieces.array.into()
    }
}

/// Calls the pattern's method for `symbol`, if it is an object that has one.
#[inline]
fn delegate(vm: &mut Vm, pattern: Value, symbol: Atom, arguments: &[Value]) -> JsResult<Option<Value>> {
    let method = if pattern.is_object() { vm.get_method(pattern, symbol)? } else { None };
    method.map(|method| vm.call(method, pattern, arguments)).transpose()
}

/// The steps that `match`, `matchAll` and `search` share.
fn delegate_or_create(vm: &mut Vm, this: Value, pattern: Value, symbol: Atom, flags: Flags) -> JsResult {
    if let Some(result) = delegate(vm, pattern, symbol, &[this])? {
        return Ok(result);
    }
    let (string, regexp) = (vm.to_string(this)?, regexp_create(vm, pattern, flags)?);
    vm.invoke(regexp.into(), symbol, &[string.into()])
}

/// Throws `message` if the pattern is a RegExp that is not global.
fn require_global(vm: &mut Vm, pattern: Value, message: &str) -> JsResult<()> {
    let is_global = match vm.untouched_regexp(pattern) {
        Some(regexp) => Vm::regexp_flags(regexp).contains(Flags::GLOBAL),
        None if is_regexp(vm, pattern)? => {
            let flags = vm.get_value(pattern, names::FLAGS)?;
            !flags.is_nullish() && vm.to_rust_string(flags)?.contains('g')
        }
        None => true,
    };
    if is_global { Ok(()) } else { Err(vm.type_error(message)) }
}

/// <https://tc39.es/ecma262/#sec-string.prototype.match>
pub(super) fn string_match(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    require_coercible(vm, this, args)?;
    if vm.untouched_regexp(args.get(0)).is_some() {
        return regexp_match(vm, args.get(0), this);
    }
    delegate_or_create(vm, this, args.get(0), names::MATCH, Flags::empty())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.matchall>
pub(super) fn match_all(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    require_coercible(vm, this, args)?;
    require_global(vm, args.get(0), "String.prototype.matchAll called with a non-global RegExp argument")?;
    delegate_or_create(vm, this, args.get(0), names::MATCH_ALL, Flags::GLOBAL)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.search>
pub(super) fn search(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    require_coercible(vm, this, args)?;
    if vm.untouched_regexp(args.get(0)).is_some() {
        return regexp_search(vm, args.get(0), this);
    }
    delegate_or_create(vm, this, args.get(0), names::SEARCH, Flags::empty())
}

/// <https://tc39.es/ecma262/#sec-string.prototype.replace> and, if `ALL`, `replaceAll`.
pub(super) fn replace<const ALL: bool>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    require_coercible(vm, this, args)?;
    let (pattern, replacement) = (args.get(0), args.get(1));
    if ALL {
        require_global(vm, pattern, "String.prototype.replaceAll called with a non-global RegExp argument")?;
    }
    if vm.untouched_regexp(pattern).is_some() {
        return regexp_replace(vm, pattern, this, replacement);
    }
    if let Some(result) = delegate(vm, pattern, names::REPLACE, &[this, replacement])? {
        return Ok(result);
    }
    let (string, needle) = (vm.to_string(this)?, vm.to_string(pattern)?);
    let replacement = Replacement::new(vm, replacement)?;
    let (mut splicer, mut values, mut from) = (Splicer::new(string), List::default(), 0);
    while let Some(at) = find(vm.text(string), vm.text(needle), from) {
        if let Replacement::Plain(plain) = replacement {
            splicer.replace_plainly(vm, at..at + needle.len(), plain);
        } else {
            values.truncate(0);
            values.push(vm, needle);
            splicer.replace(vm, at..at + needle.len(), replacement, &mut values, Value::UNDEFINED)?;
        }
        if !ALL {
            break;
        }
        from = at + needle.len().max(1);
    }
    splicer.finish(vm)
}

/// <https://tc39.es/ecma262/#sec-string.prototype.split>
pub(super) fn split(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    require_coercible(vm, this, args)?;
    let (pattern, limit) = (args.get(0), args.get(1));
    if vm.untouched_regexp(pattern).is_some() {
        return regexp_split(vm, pattern, this, limit);
    }
    if let Some(result) = delegate(vm, pattern, names::SPLIT, &[this, limit])? {
        return Ok(result);
    }
    let (string, mut pieces) = (vm.to_string(this)?, Pieces::new(vm, limit)?);
    let separator = vm.to_string(pattern)?;
    if separator.is_empty() {
        let (text, count) = (vm.text(string), string.len().min(pieces.room as usize));
        if let Text::Latin1(bytes) = text {
            return Ok(vm.new_array_of(count, |vm, at| vm.atoms.character(bytes[at]).into()).into());
        }
        (0..count).for_each(|at| pieces.push_part(vm, string, at..at + 1));
        return Ok(pieces.into());
    }
    let (text, needle, mut from) = (vm.text(string), vm.text(separator), 0);
    while !pattern.is_undefined()
        && !pieces.is_full()
        && let Some(at) = find(text, needle, from)
    {
        pieces.push_part(vm, string, from..at);
        from = at + needle.len();
    }
    pieces.push_part(vm, string, from..string.len());
    Ok(pieces.into())
}
