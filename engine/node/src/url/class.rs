//! The class `URL`. <https://url.spec.whatwg.org/#url-class>

use url::{Url, quirks};

use super::search_params;
use crate::class::{self, Hidden};
use crate::inspect;
use crate::support::*;

/// A URL's record starts with these, as strings.
const PARTS: [&str; 11] =
    ["href", "origin", "protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash"];
const HREF: usize = 0;
const SEARCH: usize = 9;
/// The `URLSearchParams`, once the program has asked for it.
const PARAMS: usize = 11;
/// Whether that has changed since the parts were written. Waiting keeps many changes linear.
pub(super) const IS_STALE: usize = 12;

fn store(vm: &mut Vm, record: Storage, url: &Url) -> JsResult<()> {
    use quirks::*;
    vm.check_string_length(url.as_str().len())?;
    let origin = origin(url);
    let parts = [href(url), &origin, protocol(url), username(url), password(url), host(url), hostname(url), port(url)];
    for (slot, part) in parts.into_iter().chain([pathname(url), search(url), hash(url)]).enumerate() {
        let part = vm.string(part);
        record.set(&vm.heap, slot, part);
    }
    record.set(&vm.heap, IS_STALE, false);
    Ok(())
}

pub(super) fn parsed(vm: &mut Vm, this: Value) -> JsResult<Url> {
    let record = Hidden::Url.of(vm, this)?;
    let mut url = parse_or_throw(vm, record.get(HREF), Value::UNDEFINED)?;
    if record.get(IS_STALE).is_truthy() {
        let query = search_params::serialize(vm, record.get(PARAMS))?;
        url.set_query(Some(&*query).filter(|query| !query.is_empty()));
    }
    Ok(url)
}

fn part(vm: &mut Vm, this: Value, slot: usize) -> JsResult {
    let record = Hidden::Url.of(vm, this)?;
    if record.get(IS_STALE).is_truthy() {
        parsed(vm, this).and_then(|url| store(vm, record, &url))?;
    }
    Ok(record.get(slot))
}

fn parse(vm: &mut Vm, input: Value, base: Value) -> JsResult<Option<Url>> {
    let input = vm.to_rust_string(input)?;
    Ok(match base {
        Value::UNDEFINED => Url::parse(&input).ok(),
        base => Url::parse(&vm.to_rust_string(base)?).and_then(|base| base.join(&input)).ok(),
    })
}

fn parse_or_throw(vm: &mut Vm, input: Value, base: Value) -> JsResult<Url> {
    let input = vm.to_string(input)?.into();
    let base = if base.is_undefined() { base } else { vm.to_string(base)?.into() };
    parse(vm, input, base)?.ok_or_else(|| {
        let error = vm.new_error(Intrinsic::TypeErrorPrototype, "Invalid URL");
        vm.on(error).text("code", "ERR_INVALID_URL").data("input", input);
        if base.is_string() {
            vm.on(error).data("base", base);
        }
        vm.throw(error)
    })
}

/// As the standard says, a value that does not fit changes nothing.
fn set_part(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (record, name, value) = (Hidden::Url.of(vm, this)?, PARTS[own_number(args)], vm.to_string(args.get(0))?);
    let (mut url, text) = (parsed(vm, this)?, vm.rust_string(value));
    match name {
        "href" => url = parse_or_throw(vm, value.into(), Value::UNDEFINED)?,
        "protocol" => _ = quirks::set_protocol(&mut url, &text),
        "username" => _ = quirks::set_username(&mut url, &text),
        "password" => _ = quirks::set_password(&mut url, &text),
        "host" => _ = quirks::set_host(&mut url, &text),
        "hostname" => _ = quirks::set_hostname(&mut url, &text),
        "port" => _ = quirks::set_port(&mut url, &text),
        "pathname" => quirks::set_pathname(&mut url, &text),
        "search" => quirks::set_search(&mut url, &text),
        _ => quirks::set_hash(&mut url, &text),
    }
    store(vm, record, &url)?;
    if matches!(name, "href" | "search") && record.get(PARAMS).is_object() {
        search_params::replace(vm, record.get(PARAMS), record.get(SEARCH))?;
    }
    DONE
}

fn params(vm: &mut Vm, this: Value, _: Args) -> JsResult {
    let record = Hidden::Url.of(vm, this)?;
    if !record.get(PARAMS).is_object() {
        let params = search_params::of_url(vm, record, record.get(SEARCH))?;
        record.set(&vm.heap, PARAMS, params);
    }
    Ok(record.get(PARAMS))
}

fn initialize(vm: &mut Vm, object: Object, url: &Url) -> JsResult {
    let record = Hidden::Url.give(vm, object, &[Value::FALSE; IS_STALE + 1]);
    store(vm, record, url).and(Ok(object.into()))
}

fn require_input(vm: &mut Vm, args: Args) -> JsResult<()> {
    if args.is_empty() { Err(vm.invalid("ERR_MISSING_ARGS", "The \"url\" argument must be specified")) } else { Ok(()) }
}

fn show(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (options, members) = (inspect::custom_options(vm, args)?, vm.new_object());
    if options.depth < 0.0 {
        return Ok(this);
    }
    for name in PARTS[..=SEARCH].iter().chain(&["searchParams", "hash"]) {
        let value = vm.member(this, name)?;
        vm.on(members).data(name, value);
    }
    let class = this.as_object().and_then(|url| vm.constructor_name(url)).unwrap_or("URL".into());
    inspect::show(vm, members.into(), options).and_then(|shown| vm.checked_string(&format!("{class} {shown}")))
}

fn make_prototype(vm: &mut Vm) -> Object {
    let (class, prototype) = class::define(vm, "URL", 1, |vm, _, args| {
        let object = class::instance(vm, args)?;
        require_input(vm, args)?;
        parse_or_throw(vm, args.get(0), args.get(1)).and_then(|url| initialize(vm, object, &url))
    });
    vm.on(class)
        .export("canParse", 1, |vm, _, args| {
            require_input(vm, args)?;
            Ok(parse(vm, args.get(0), args.get(1))?.is_some().into())
        })
        .export("parse", 1, |vm, _, args| {
            require_input(vm, args)?;
            let prototype = Hidden::Url.prototype(vm, make_prototype);
            let object = vm.new_object_of(Kind::Object, Some(prototype));
            parse(vm, args.get(0), args.get(1))?.map_or(Ok(Value::NULL), |url| initialize(vm, object, &url))
        })
        .absent("URL.", "createObjectURL revokeObjectURL");
    let get: NativeFn = |vm, this, args| part(vm, this, own_number(args));
    vm.on(prototype).export_with("toString", 0, get, HREF);
    for (slot, name) in PARTS.into_iter().enumerate() {
        if name == "hash" {
            vm.on(prototype).attribute("searchParams", Value::UNDEFINED, params, None);
        }
        vm.on(prototype).attribute(name, slot, get, (name != "origin").then_some(set_part));
    }
    vm.on(prototype).export_with("toJSON", 0, get, HREF).inspected_by(show).tag("URL");
    prototype
}

pub(crate) fn class(vm: &mut Vm, _: Value, _: Args) -> JsResult {
    let prototype = Hidden::Url.prototype(vm, make_prototype);
    vm.get(prototype, names::CONSTRUCTOR)
}
