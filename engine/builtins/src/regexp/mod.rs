//! `RegExp`: the constructor, and the accessors that describe a pattern.
//!
//! Each method that matches has the specification's steps, and a fast path behind [`Vm::untouched_regexp`].

mod escape;
mod exec;
mod legacy;
mod matching;
mod replace;
mod split;

pub(crate) use matching::{build_iterator_prototype, regexp_match, regexp_search};
pub(crate) use replace::regexp_replace;
use smallvec::SmallVec;
pub(crate) use split::regexp_split;
use thermos_regexp::Flags;
use thermos_vm::{Args, Intrinsic, JsResult, JsString, Kind, Object, StringBuilder, Text, Value, Vm, names};

use crate::support::get_by_name;

/// The accessor of each flag, in the order of their bits.
const FLAG_NAMES: [&str; 8] =
    ["hasIndices", "global", "ignoreCase", "multiline", "dotAll", "unicode", "unicodeSets", "sticky"];

pub(crate) fn build(vm: &mut Vm) {
    let (constructor, prototype) = vm.define_class(Intrinsic::RegExp, None, "RegExp", 2, construct);
    legacy::install(&mut vm.on(constructor));
    vm.on(constructor).method("escape", 1, escape::escape).species();
    vm.on(prototype)
        .method(names::EXEC, 1, exec::exec)
        .getter("dotAll", flag::<4>)
        .getter(names::FLAGS, flags)
        .getter(names::GLOBAL, flag::<1>)
        .getter("hasIndices", flag::<0>)
        .getter("ignoreCase", flag::<2>)
        .getter("multiline", flag::<3>)
        .getter(names::SOURCE, source)
        .getter("sticky", flag::<7>)
        .getter("unicode", flag::<5>)
        .getter("unicodeSets", flag::<6>)
        .method("compile", 2, compile)
        .method(names::TO_STRING, 0, to_string)
        .method("test", 1, exec::test)
        .method(names::MATCH, 1, |vm, this, args| regexp_match(vm, this, args.get(0)))
        .method(names::MATCH_ALL, 1, matching::match_all)
        .method(names::REPLACE, 2, |vm, this, args| regexp_replace(vm, this, args.get(0), args.get(1)))
        .method(names::SEARCH, 1, |vm, this, args| regexp_search(vm, this, args.get(0)))
        .method(names::SPLIT, 2, |vm, this, args| regexp_split(vm, this, args.get(0), args.get(1)));
}

fn require_object(vm: &mut Vm, this: Value, method: &str) -> JsResult<Object> {
    this.as_object().ok_or_else(|| vm.incompatible_receiver(this, method))
}

/// <https://tc39.es/ecma262/#sec-isregexp>
pub(crate) fn is_regexp(vm: &mut Vm, value: Value) -> JsResult<bool> {
    let Some(object) = value.as_object() else { return Ok(false) };
    let matcher = vm.get(object, names::MATCH)?;
    Ok(if matcher.is_undefined() { object.kind() == Kind::RegExp } else { matcher.is_truthy() })
}

fn string_or_empty(vm: &mut Vm, value: Value) -> JsResult<JsString> {
    if value.is_undefined() { Ok(vm.empty_string()) } else { vm.to_string(value) }
}

/// The flags that `letters` spells, or `inherited` if it is undefined.
fn parse_flags(vm: &mut Vm, letters: Value, inherited: Flags) -> JsResult<Flags> {
    if letters.is_undefined() {
        return Ok(inherited);
    }
    let letters = vm.to_string(letters)?;
    let letters = vm.text(letters);
    Flags::parse(&letters.units().take(FLAG_NAMES.len() + 1).collect::<SmallVec<[u16; 16]>>())
        .ok_or_else(|| vm.syntax_error(&format!("Invalid flags supplied to RegExp constructor '{letters}'")))
}

fn initialize(vm: &mut Vm, prototype: Object, pattern: Value, flags: Value, inherited: Flags) -> JsResult<Object> {
    let source = string_or_empty(vm, pattern)?;
    let flags = parse_flags(vm, flags, inherited)?;
    let regexp = vm.new_regexp(prototype, source, flags);
    vm.regexp_pattern(regexp)?;
    Ok(regexp)
}

/// <https://tc39.es/ecma262/#sec-regexpcreate>
pub(crate) fn regexp_create(vm: &mut Vm, pattern: Value, flags: Flags) -> JsResult<Object> {
    let prototype = vm.intrinsic(Intrinsic::RegExpPrototype);
    initialize(vm, prototype, pattern, Value::UNDEFINED, flags)
}

/// <https://tc39.es/ecma262/#sec-regexp-pattern-flags>
fn construct(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (mut pattern, mut flags, mut inherited) = (args.get(0), args.get(1), Flags::empty());
    let like_regexp = if is_regexp(vm, pattern)? { pattern.as_object() } else { None };
    if let Some(object) = like_regexp
        && args.new_target().is_none()
        && flags.is_undefined()
        && vm.get(object, names::CONSTRUCTOR)? == args.callee().into()
    {
        return Ok(pattern);
    }
    if let Some(regexp) = pattern.as_kind(Kind::RegExp) {
        (pattern, inherited) = (regexp.field(0), Vm::regexp_flags(regexp));
    } else if let Some(object) = like_regexp {
        pattern = vm.get(object, names::SOURCE)?;
        if flags.is_undefined() {
            flags = vm.get(object, names::FLAGS)?;
        }
    }
    let prototype = vm.prototype_from_constructor(args.new_target(), Intrinsic::RegExpPrototype)?;
    Ok(initialize(vm, prototype, pattern, flags, inherited)?.into())
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.compile>
fn compile(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let regexp = vm.require_kind(this, Kind::RegExp, "RegExp.prototype.compile")?;
    // Instances of subclasses and of other realms have no legacy features.
    if !vm.is_intrinsic(regexp.prototype(&vm.heap), Intrinsic::RegExpPrototype) {
        return Err(vm.incompatible_receiver(this, "RegExp.prototype.compile"));
    }
    let (pattern, inherited) = match args.get(0).as_kind(Kind::RegExp) {
        Some(_) if !args.get(1).is_undefined() => {
            return Err(vm.type_error("Cannot supply flags when constructing one RegExp from another"));
        }
        Some(other) => (other.field(0), Vm::regexp_flags(other)),
        None => (args.get(0), Flags::empty()),
    };
    let source = string_or_empty(vm, pattern)?;
    let (flags, atom) = (parse_flags(vm, args.get(1), inherited)?, vm.intern(source));
    vm.compile_pattern(atom, flags)?;
    vm.set_regexp_source(regexp, source, flags);
    vm.set(regexp, names::LAST_INDEX, 0)?;
    Ok(this)
}

/// The receiver of an accessor, or `None` if that is the prototype.
fn accessor_receiver(vm: &mut Vm, this: Value, name: &str) -> JsResult<Option<Object>> {
    let regexp = this.as_kind(Kind::RegExp);
    if regexp.is_some() || vm.is_intrinsic(this, Intrinsic::RegExpPrototype) {
        return Ok(regexp);
    }
    let receiver = if this.is_object() { "RegExp object".into() } else { format!("object {}", vm.describe(this)) };
    Err(vm.type_error(&format!("RegExp.prototype.{name} getter called on non-{receiver}")))
}

/// <https://tc39.es/ecma262/#sec-regexphasflag>
fn flag<const BIT: usize>(vm: &mut Vm, this: Value, _: Args) -> JsResult {
    let regexp = accessor_receiver(vm, this, FLAG_NAMES[BIT])?;
    Ok(regexp.map_or(Value::UNDEFINED, |regexp| (Vm::regexp_flags(regexp).bits() >> BIT & 1 == 1).into()))
}

/// <https://tc39.es/ecma262/#sec-get-regexp.prototype.flags>
fn flags(vm: &mut Vm, this: Value, _: Args) -> JsResult {
    let flags = if let Some(regexp) = vm.untouched_regexp(this) {
        Vm::regexp_flags(regexp)
    } else if let Some(object) = this.as_object() {
        let mut bits = 0;
        for (bit, name) in FLAG_NAMES.into_iter().enumerate() {
            bits |= u8::from(get_by_name(vm, object, name)?.is_truthy()) << bit;
        }
        Flags::from_bits_retain(bits)
    } else {
        let receiver = vm.describe(this);
        return Err(vm.type_error(&format!("RegExp.prototype.flags getter called on non-object {receiver}")));
    };
    Ok(vm.string_from(Text::Latin1(&flags.letters().collect::<SmallVec<[u8; 8]>>())).into())
}

/// ToString of the `flags` property, and the flags among its letters.
fn get_flags(vm: &mut Vm, regexp: Object) -> JsResult<(JsString, Flags)> {
    let letters = vm.get(regexp, names::FLAGS)?;
    let letters = vm.to_string(letters)?;
    Ok((letters, vm.text(letters).units().filter_map(|letter| Flags::parse(&[letter])).collect()))
}

/// <https://tc39.es/ecma262/#sec-get-regexp.prototype.source>
fn source(vm: &mut Vm, this: Value, _: Args) -> JsResult {
    let source = accessor_receiver(vm, this, "source")?.and_then(|regexp| regexp.field(0).as_string());
    match source.filter(|source| !source.is_empty()) {
        Some(source) => Ok(escape::escape_pattern(vm, source)?.into()),
        None => Ok(vm.new_string("(?:)").into()),
    }
}

/// <https://tc39.es/ecma262/#sec-regexp.prototype.tostring>
fn to_string(vm: &mut Vm, this: Value, _: Args) -> JsResult {
    let (regexp, mut out) = (require_object(vm, this, "RegExp.prototype.toString")?, StringBuilder::default());
    for name in [names::SOURCE, names::FLAGS] {
        let part = vm.get(regexp, name)?;
        let part = vm.to_string(part)?;
        out.push(b'/'.into());
        out.push_text(vm.text(part));
    }
    Ok(out.finish(vm)?.into())
}

/// <https://tc39.es/ecma262/#sec-advancestringindex>
fn advance(text: Text, index: usize, flags: Flags) -> usize {
    index + 1 + usize::from(flags.either_unicode() && index < text.len() && text.code_point_at(index) > 0xffff)
}
