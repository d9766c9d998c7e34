//! `node:querystring`.

use percent_encoding::percent_decode_str;

use crate::support::*;

const MAX_KEYS: f64 = 1000.0;

fn escape(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (text, encode) = (vm.to_string(args.get(0))?, vm.intrinsic(Intrinsic::EncodeUriComponent));
    vm.call(encode, Value::UNDEFINED, &[text.into()]).map_err(|pending| {
        vm.catch(pending);
        vm.coded(Intrinsic::UriErrorPrototype, "ERR_INVALID_URI", "URI malformed")
    })
}

fn decoded(vm: &mut Vm, text: &str) -> Value {
    vm.string(&percent_decode_str(text).decode_utf8_lossy())
}

fn separators(vm: &mut Vm, args: Args) -> JsResult<[String; 2]> {
    let mut given =
        |value: Value, default: &str| if value.is_truthy() { vm.to_rust_string(value) } else { Ok(default.into()) };
    Ok([given(args.get(1), "&")?, given(args.get(2), "=")?])
}

/// The function in the options, or else the module's own, which a program may have replaced.
fn converter(vm: &mut Vm, args: Args, option: &str, member: &str) -> JsResult {
    let given = vm.member(args.get(3), option)?;
    if given.is_callable() { Ok(given) } else { vm.builtin_member("querystring", member) }
}

fn parse(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let result = vm.new_object_of(Kind::Object, None);
    let Some(query) = args.get(0).as_string().map(|query| vm.rust_string(query)) else { return Ok(result.into()) };
    let ([separator, equals], decoder) =
        (separators(vm, args)?, converter(vm, args, "decodeURIComponent", "unescape")?);
    let most = vm.member(args.get(3), "maxKeys")?.as_number().unwrap_or(MAX_KEYS);
    let decode = |vm: &mut Vm, text: &str| {
        if decoder == args.data() || text.is_empty() {
            return decoded(vm, &text.replace('+', " "));
        }
        let (text, argument) = (text.replace('+', "%20"), vm.string(&text.replace('+', "%20")));
        vm.call(decoder, Value::UNDEFINED, &[argument])
            .unwrap_or_else(|pending| (vm.catch(pending), decoded(vm, &text)).1)
    };
    for pair in query
        .split(&separator)
        .take(if most > 0.0 { most as usize } else { usize::MAX })
        .filter(|pair| !pair.is_empty())
    {
        let (name, value) = pair.split_once(&equals).unwrap_or((pair, ""));
        let (name, value) = (decode(vm, name), decode(vm, value));
        let key = vm.to_key(name)?;
        match vm.get(result, key)? {
            Value::UNDEFINED => vm.set(result, key, value)?,
            known => match vm.plain_array(known) {
                Some(values) => vm.push_element(values, value),
                None => Ok(vm.new_array(&[known, value])).and_then(|values| vm.set(result, key, values))?,
            },
        }
    }
    Ok(result.into())
}

fn stringify(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let Some(object) = args.get(0).as_object() else { return Ok(vm.string("")) };
    let ([separator, equals], encoder) = (separators(vm, args)?, converter(vm, args, "encodeURIComponent", "escape")?);
    let encode = |vm: &mut Vm, value: Value| {
        let is_printable = value.is_string()
            || value.is_bool()
            || value.as_bigint().is_some()
            || value.as_number().is_some_and(f64::is_finite);
        let text = if is_printable { vm.to_string(value)? } else { vm.empty_string() };
        vm.call(encoder, Value::UNDEFINED, &[text.into()]).and_then(|encoded| vm.to_rust_string(encoded))
    };
    let mut pairs = Vec::new();
    for &name in vm.keys_of(object, Keys::PLAIN)?.iter() {
        let (value, name) = (vm.to_key(name).and_then(|key| vm.get(object, key))?, encode(vm, name)?);
        let values = if vm.is_array(value)? { vm.list_from_array_like(value)? } else { List::from_slice(vm, &[value]) };
        for &value in values.iter() {
            pairs.push(format!("{name}{equals}{}", encode(vm, value)?));
        }
    }
    vm.checked_string(&pairs.join(&separator))
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    let unescape =
        vm.new_native("unescape", 1, |vm, _, args| vm.to_rust_string(args.get(0)).map(|text| decoded(vm, &text)));
    let name = vm.name("parse");
    let (parse, stringify) = (vm.new_native_with(name, 4, parse, unescape), vm.new_native("stringify", 4, stringify));
    build(vm, |module| {
        module
            .export("unescapeBuffer", 2, |vm, _, args| {
                let text = vm.to_rust_string(args.get(0))?;
                let text = if args.get(1).is_truthy() { text.replace('+', " ") } else { text };
                crate::buffer::new_buffer(vm, &percent_decode_str(&text).collect::<Vec<_>>())
            })
            .data("unescape", unescape)
            .export("escape", 1, escape)
            .data("stringify", stringify)
            .data("encode", stringify)
            .data("parse", parse)
            .data("decode", parse);
    })
}
