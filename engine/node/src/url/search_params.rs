//! The class `URLSearchParams`. <https://url.spec.whatwg.org/#interface-urlsearchparams>

use url::form_urlencoded;

use super::class::IS_STALE;
use crate::class::{self, Hidden};
use crate::inspect::{self, text};
use crate::support::*;

/// The slots of its record: an array of names and values in turn, and the record of the URL that it belongs to.
const PAIRS: usize = 0;
const URL: usize = 1;

/// The slots of an iterator's record. `PART` is 0 for names, 1 for values and 2 for both.
const SOURCE: usize = 0;
const NEXT: usize = 1;
const PART: usize = 2;

type Pair = [Value; 2];

/// A string with no lone surrogate.
fn clean(vm: &mut Vm, value: Value) -> JsResult {
    match vm.to_string(value)? {
        string if string.is_wide() => Ok(vm.rust_string(string)).map(|text| vm.string(&text)),
        string => Ok(string.into()),
    }
}

fn array_of(vm: &mut Vm, params: Value) -> JsResult<Object> {
    Hidden::SearchParams.of(vm, params).and_then(|record| vm.to_object(record.get(PAIRS)))
}

/// They hold only until user code runs.
fn pairs<'a>(vm: &mut Vm, params: Value) -> JsResult<&'a [Pair]> {
    array_of(vm, params).map(|array| vm.live_elements(array).as_chunks().0)
}

/// Tells the URL too. What is in `pairs` must be alive elsewhere.
fn set_pairs(vm: &mut Vm, params: Value, pairs: Option<&[Pair]>) -> JsResult {
    let record = Hidden::SearchParams.of(vm, params)?;
    if let Some(pairs) = pairs {
        let array = vm.new_array(pairs.as_flattened());
        record.set(&vm.heap, PAIRS, array);
    }
    Storage::from_value(record.get(URL)).inspect(|url| url.set(&vm.heap, IS_STALE, true));
    DONE
}

fn parse(vm: &mut Vm, query: Value) -> JsResult<Object> {
    let (query, array) = (vm.to_rust_string(query)?, vm.new_array(&[]));
    for text in form_urlencoded::parse(query.strip_prefix('?').unwrap_or(&query).as_bytes()).flat_map(<[_; 2]>::from) {
        let text = vm.string(&text);
        vm.push_element(array, text);
    }
    Ok(array)
}

pub(super) fn replace(vm: &mut Vm, params: Value, query: Value) -> JsResult<()> {
    let (record, array) = (Hidden::SearchParams.of(vm, params)?, parse(vm, query)?);
    record.set(&vm.heap, PAIRS, array);
    Ok(())
}

pub(super) fn of_url(vm: &mut Vm, url: Storage, query: Value) -> JsResult<Object> {
    let (prototype, array) = (Hidden::SearchParams.prototype(vm, make_prototype), parse(vm, query)?);
    let params = vm.new_object_of(Kind::Object, Some(prototype));
    Hidden::SearchParams.give(vm, params, &[array.into(), url.into()]);
    Ok(params)
}

pub(super) fn serialize(vm: &mut Vm, params: Value) -> JsResult<String> {
    let mut query = form_urlencoded::Serializer::new(String::new());
    for &[name, value] in pairs(vm, params)? {
        query.append_pair(&vm.to_rust_string(name)?, &vm.to_rust_string(value)?);
    }
    Ok(query.finish())
}

fn construct(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (params, given) = (class::instance(vm, args)?, args.get(0));
    let array = if given.is_object() || given.is_undefined() { vm.new_array(&[]) } else { parse(vm, given)? };
    let add = |vm: &mut Vm, value| clean(vm, value).map(|text| vm.push_element(array, text));
    match given.as_object() {
        None => {}
        Some(_) if vm.get_method(given, names::ITERATOR)?.is_some() => vm.iterate(given, |vm, pair| {
            let is_iterable = pair.is_object() && vm.get_method(pair, names::ITERATOR)?.is_some();
            match *if is_iterable { vm.iterable_to_list(pair)? } else { List::default() } {
                [name, value] => add(vm, name).and_then(|()| add(vm, value)),
                _ => Err(vm.invalid("ERR_INVALID_TUPLE", "Each query pair must be an iterable [name, value] tuple")),
            }
        })?,
        Some(record) => {
            for &name in vm.keys_of(record, Keys::PLAIN)?.iter() {
                let value = vm.to_key(name).and_then(|key| vm.get(record, key))?;
                add(vm, name).and_then(|()| add(vm, value))?;
            }
        }
    }
    Hidden::SearchParams.give(vm, params, &[array.into(), Value::UNDEFINED]);
    Ok(params.into())
}

/// A method's name and value. The value stays undefined if it may be left out and is.
fn arguments(vm: &mut Vm, this: Value, args: Args, needed: usize) -> JsResult<Pair> {
    Hidden::SearchParams.of(vm, this)?;
    if args.len() < needed {
        let subject = if needed == 1 { "\"name\" argument" } else { "\"name\" and \"value\" arguments" };
        return Err(vm.invalid("ERR_MISSING_ARGS", &format!("The {subject} must be specified")));
    }
    let name = clean(vm, args.get(0))?;
    Ok([name, if needed == 1 && args.get(1).is_undefined() { Value::UNDEFINED } else { clean(vm, args.get(1))? }])
}

fn matches(vm: &mut Vm, pair: Pair, [name, value]: Pair) -> bool {
    vm.same_value(pair[0], name) && (value.is_undefined() || vm.same_value(pair[1], value))
}

fn append(vm: &mut Vm, params: Value, pair: Pair) -> JsResult {
    let array = array_of(vm, params)?;
    pair.into_iter().for_each(|text| vm.push_element(array, text));
    set_pairs(vm, params, None)
}

fn set(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (pair, mut kept) = (arguments(vm, this, args, 2)?, Vec::new());
    let mut replacement = Some(pair);
    for &known in pairs(vm, this)? {
        kept.extend(if vm.same_value(known[0], pair[0]) { replacement.take() } else { Some(known) });
    }
    kept.extend(replacement);
    // Making the array may collect, and the list of pairs is not seen.
    set_pairs(vm, this, Some(&kept)).inspect(|_| _ = std::hint::black_box(pair))
}

fn values_named(vm: &mut Vm, this: Value, args: Args) -> JsResult<Vec<Value>> {
    let [name, _] = arguments(vm, this, args, 1)?;
    Ok(pairs(vm, this)?.iter().filter(|pair| vm.same_value(pair[0], name)).map(|pair| pair[1]).collect())
}

fn sort(vm: &mut Vm, this: Value, _: Args) -> JsResult {
    let mut sorted = pairs(vm, this)?.to_vec();
    sorted.sort_by_cached_key(|pair| pair[0].as_string().map(|name| vm.text(name).units().collect::<Vec<_>>()));
    set_pairs(vm, this, Some(&sorted))
}

fn for_each(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (callback, mut index) = (vm.function_argument(args.get(0), "callback")?, 0);
    while let Some(&[name, value]) = pairs(vm, this)?.get(index) {
        vm.call(callback, args.get(1), &[value, name, this])?;
        index += 1;
    }
    DONE
}

/// The item of an iterator that is `ahead` places after its next.
fn peek(vm: &mut Vm, iterator: Storage, ahead: usize) -> JsResult<Option<Value>> {
    let [index, part] = [NEXT, PART].map(|slot| iterator.get(slot).as_int().unwrap_or(0) as usize);
    let pair = pairs(vm, iterator.get(SOURCE))?.get(index + ahead).copied();
    Ok(pair.map(|pair| pair.get(part).copied().unwrap_or_else(|| vm.new_array(&pair).into())))
}

/// `Title { a, b }`, on several lines if it is long.
fn braced(vm: &mut Vm, title: &str, entries: &[String], options: inspect::Options) -> JsResult {
    let length: usize = entries.iter().map(|entry| text::without_controls(entry).len() + 2).sum();
    vm.checked_string(&match entries {
        [] => format!("{title} {{}}"),
        _ if length as f64 - 2.0 > options.break_length => format!("{title} {{\n  {} }}", entries.join(",\n  ")),
        _ => format!("{title} {{ {} }}", entries.join(", ")),
    })
}

fn make_iterator_prototype(vm: &mut Vm) -> Object {
    let parent = vm.intrinsic(Intrinsic::IteratorPrototype);
    let prototype = vm.new_prototype(Kind::Object, parent);
    vm.on(prototype)
        .export("next", 0, |vm, this, _| {
            let iterator = Hidden::SearchParamsIterator.of(vm, this)?;
            let item = peek(vm, iterator, 0)?;
            iterator.set(&vm.heap, NEXT, iterator.get(NEXT).as_int().unwrap_or(0) + i32::from(item.is_some()));
            Ok(vm.new_iterator_result(item.unwrap_or(Value::UNDEFINED), item.is_none()).into())
        })
        .inspected_by(|vm, this, args| {
            let (iterator, options) = (Hidden::SearchParamsIterator.of(vm, this)?, inspect::custom_options(vm, args)?);
            let mut entries = Vec::new();
            while let Some(item) = peek(vm, iterator, entries.len())? {
                entries.push(inspect::show(vm, item, options)?);
            }
            braced(vm, "URLSearchParams Iterator", &entries, options)
        })
        .tag("URLSearchParams Iterator");
    prototype
}

fn iterate(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    Hidden::SearchParams.of(vm, this)?;
    let prototype = Hidden::SearchParamsIterator.prototype(vm, make_iterator_prototype);
    let iterator = vm.new_object_of(Kind::Object, Some(prototype));
    Hidden::SearchParamsIterator.give(vm, iterator, &[this, 0.into(), args.data()]);
    Ok(iterator.into())
}

fn show(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (options, mut entries) = (inspect::custom_options(vm, args)?, Vec::new());
    if options.depth < 0.0 {
        return options.stylize(vm, "[Object]".into(), "special").map(|text| vm.string(&text));
    }
    while let Some(&[name, value]) = pairs(vm, this)?.get(entries.len()) {
        entries.push(format!("{} => {}", inspect::show(vm, name, options)?, inspect::show(vm, value, options)?));
    }
    let class = this.as_object().and_then(|params| vm.constructor_name(params));
    braced(vm, class.as_deref().unwrap_or("URLSearchParams"), &entries, options)
}

fn make_prototype(vm: &mut Vm) -> Object {
    let (_, prototype) = class::define(vm, "URLSearchParams", 0, construct);
    vm.on(prototype)
        .attribute("size", Value::UNDEFINED, |vm, this, _| Ok(pairs(vm, this)?.len().into()), None)
        .export("append", 2, |vm, this, args| arguments(vm, this, args, 2).and_then(|pair| append(vm, this, pair)))
        .export("delete", 1, |vm, this, args| {
            let wanted = arguments(vm, this, args, 1)?;
            let kept: Vec<Pair> = pairs(vm, this)?.iter().copied().filter(|&pair| !matches(vm, pair, wanted)).collect();
            set_pairs(vm, this, Some(&kept))
        })
        .export("get", 1, |vm, this, args| Ok(values_named(vm, this, args)?.first().copied().unwrap_or(Value::NULL)))
        .export("getAll", 1, |vm, this, args| values_named(vm, this, args).map(|values| vm.new_array(&values).into()))
        .export("has", 1, |vm, this, args| {
            let wanted = arguments(vm, this, args, 1)?;
            Ok(pairs(vm, this)?.iter().any(|&pair| matches(vm, pair, wanted)).into())
        })
        .export("set", 2, set)
        .export("sort", 0, sort)
        .export_with("entries", 0, iterate, 2)
        .export("forEach", 1, for_each)
        .export_with("keys", 0, iterate, 0)
        .export_with("values", 0, iterate, 1)
        .export("toString", 0, |vm, this, _| serialize(vm, this).and_then(|query| vm.checked_string(&query)))
        .alias(names::ITERATOR, "entries")
        .inspected_by(show)
        .tag("URLSearchParams");
    prototype
}

pub(crate) fn class(vm: &mut Vm, _: Value, _: Args) -> JsResult {
    let prototype = Hidden::SearchParams.prototype(vm, make_prototype);
    vm.get(prototype, names::CONSTRUCTOR)
}
