//! URL parsing, and the conversions between paths and `file:` URLs.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use url::{Url, quirks};

use crate::support::*;

/// What Node's `pathToFileURL` escapes.
const ESCAPED: &AsciiSet = &{
    let (mut set, mut rest): (_, &[u8]) = (CONTROLS.add(b' '), b"\"#%<>?[\\]^`{|}~");
    while let [byte, others @ ..] = rest {
        (set, rest) = (set.add(*byte), others);
    }
    set
};

pub(crate) fn file_url(path: &str) -> String {
    format!("file://{}", utf8_percent_encode(path, ESCAPED))
}

pub(crate) fn file_path(vm: &mut Vm, url: &str) -> JsResult<String> {
    let (code, message) = match Url::parse(url) {
        Err(_) => ("ERR_INVALID_URL", "Invalid URL"),
        Ok(url) if url.scheme() != "file" => ("ERR_INVALID_URL_SCHEME", "The URL must be of scheme file"),
        Ok(url) if url.host().is_some() => {
            ("ERR_INVALID_FILE_URL_HOST", "File URL host must be \"localhost\" or empty on linux")
        }
        Ok(url) if url.path().contains("%2f") || url.path().contains("%2F") => {
            ("ERR_INVALID_FILE_URL_PATH", "File URL path must not include encoded / characters")
        }
        Ok(url) => return Ok(percent_decode_str(url.path()).decode_utf8_lossy().into_owned()),
    };
    Err(vm.coded(Intrinsic::TypeErrorPrototype, code, message))
}

/// In the order in which `js/web/url.js` names them.
fn parts(vm: &mut Vm, url: &Url) -> Value {
    use quirks::*;
    let origin = origin(url);
    let parts = [href(url), &origin, protocol(url), username(url), password(url), host(url), hostname(url), port(url)];
    vm.strings(parts.into_iter().chain([pathname(url), search(url), hash(url)]))
}

/// `parse(input, base)`. Undefined if it is not a URL.
fn parse(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let input = vm.to_rust_string(args.get(0))?;
    let url = match args.get(1) {
        Value::UNDEFINED => Url::parse(&input),
        base => Url::parse(&vm.to_rust_string(base)?).and_then(|base| base.join(&input)),
    };
    Ok(url.map_or(Value::UNDEFINED, |url| parts(vm, &url)))
}

/// `change(href, part, value)`. As the standard says, a value that does not fit changes nothing.
fn change(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (href, part, value) =
        (vm.to_rust_string(args.get(0))?, vm.to_rust_string(args.get(1))?, vm.to_rust_string(args.get(2))?);
    let Ok(mut url) = Url::parse(&href) else { return DONE };
    match &*part {
        "protocol" => _ = quirks::set_protocol(&mut url, &value),
        "username" => _ = quirks::set_username(&mut url, &value),
        "password" => _ = quirks::set_password(&mut url, &value),
        "host" => _ = quirks::set_host(&mut url, &value),
        "hostname" => _ = quirks::set_hostname(&mut url, &value),
        "port" => _ = quirks::set_port(&mut url, &value),
        "pathname" => quirks::set_pathname(&mut url, &value),
        "search" => quirks::set_search(&mut url, &value),
        _ => quirks::set_hash(&mut url, &value),
    }
    Ok(parts(vm, &url))
}

fn convert(vm: &mut Vm, args: Args, function: fn(&str) -> String) -> JsResult {
    vm.to_rust_string(args.get(0)).map(|text| vm.string(&function(&text)))
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    build(vm, |binding| {
        binding
            .export("parse", 2, parse)
            .export("change", 3, change)
            .export("fileUrl", 1, |vm, _, args| convert(vm, args, file_url))
            .export("filePath", 1, |vm, _, args| {
                let url = vm.to_rust_string(args.get(0))?;
                file_path(vm, &url).map(|path| vm.string(&path))
            })
            .export("percentDecode", 1, |vm, _, args| {
                convert(vm, args, |text| percent_decode_str(text).decode_utf8_lossy().into())
            })
            .export("domainToASCII", 1, |vm, _, args| convert(vm, args, quirks::domain_to_ascii))
            .export("domainToUnicode", 1, |vm, _, args| convert(vm, args, quirks::domain_to_unicode));
    })
}
