//! `node:url`, and the conversions between paths and `file:` URLs.

pub(crate) mod class;
pub(crate) mod punycode;
pub(crate) mod query_string;
pub(crate) mod search_params;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use url::{Url, quirks};

use crate::class::Hidden;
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

pub(crate) fn file_bytes(vm: &mut Vm, url: &str) -> JsResult<Vec<u8>> {
    let (code, message) = match Url::parse(url) {
        Err(_) => ("ERR_INVALID_URL", "Invalid URL"),
        Ok(url) if url.scheme() != "file" => ("ERR_INVALID_URL_SCHEME", "The URL must be of scheme file"),
        Ok(url) if url.host().is_some() => {
            ("ERR_INVALID_FILE_URL_HOST", "File URL host must be \"localhost\" or empty on linux")
        }
        Ok(url) if url.path().contains("%2f") || url.path().contains("%2F") => {
            ("ERR_INVALID_FILE_URL_PATH", "File URL path must not include encoded / characters")
        }
        Ok(url) => return Ok(percent_decode_str(url.path()).collect()),
    };
    Err(vm.invalid(code, message))
}

pub(crate) fn file_path(vm: &mut Vm, url: &str) -> JsResult<String> {
    file_bytes(vm, url).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

fn href_argument(vm: &mut Vm, value: Value) -> JsResult<String> {
    let href = value.as_string().or(vm.member(value, "href")?.as_string());
    href.map(|href| vm.rust_string(href))
        .ok_or_else(|| vm.wrong_type("path", "of type string or an instance of URL", value))
}

fn path_to_url(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let path = vm.string_argument(args.get(0), "path")?;
    let mut whole = crate::path::resolve(vm, &[&path])?;
    if path.ends_with('/') && whole != "/" {
        whole.push('/');
    }
    let (class, href) = (class::class(vm, Value::UNDEFINED, args)?, vm.checked_string(&file_url(&whole))?);
    vm.construct(class, &[href]).map(Value::from)
}

fn format(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    if Hidden::Url.find(vm, args.get(0)).is_none() {
        return vm.call_builtin("url/legacy", "format", &args);
    }
    let (mut url, options) = (class::parsed(vm, args.get(0))?, args.get(1));
    let mut is_dropped = |name| vm.member(options, name).map(|value| !value.is_nullish() && !value.is_truthy());
    if is_dropped("fragment")? {
        url.set_fragment(None);
    }
    if is_dropped("search")? {
        url.set_query(None);
    }
    if is_dropped("auth")? {
        _ = url.set_password(None).and(url.set_username(""));
    }
    let host = match url.domain() {
        Some(domain) if vm.flag(options, "unicode")? => quirks::domain_to_unicode(domain),
        _ => url[url::Position::BeforeHost..url::Position::AfterHost].into(),
    };
    vm.checked_string(&[&url[..url::Position::BeforeHost], &host, &url[url::Position::AfterHost..]].concat())
}

fn to_http_options(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let url = class::parsed(vm, args.get(0))?;
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy();
    let options = vm.new_object_of(Kind::Object, None);
    vm.on(options)
        .text("protocol", quirks::protocol(&url))
        .text("hostname", quirks::hostname(&url).trim_matches(['[', ']']))
        .text("hash", quirks::hash(&url))
        .text("search", quirks::search(&url))
        .text("pathname", url.path())
        .text("path", &[url.path(), quirks::search(&url)].concat())
        .text("href", url.as_str());
    url.port().inspect(|&port| _ = vm.on(options).data("port", i32::from(port)));
    if !url.username().is_empty() || url.password().is_some() {
        vm.on(options).text("auth", &format!("{}:{}", decoded(url.username()), decoded(quirks::password(&url))));
    }
    Ok(options.into())
}

fn convert(vm: &mut Vm, args: Args, function: fn(&str) -> String) -> JsResult {
    vm.to_rust_string(args.get(0)).and_then(|text| vm.checked_string(&function(&text)))
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    build(vm, |module| {
        module
            .borrow("url/legacy", "Url", Attributes::DATA)
            .forward("url/legacy", "parse resolve resolveObject")
            .export("format", 2, format)
            .later("URL", class::class)
            .later("URLSearchParams", search_params::class)
            .absent("url.", "URLPattern")
            .export("domainToASCII", 1, |vm, _, args| convert(vm, args, quirks::domain_to_ascii))
            .export("domainToUnicode", 1, |vm, _, args| convert(vm, args, quirks::domain_to_unicode))
            .export("pathToFileURL", 1, path_to_url)
            .export("fileURLToPath", 1, |vm, _, args| {
                let href = href_argument(vm, args.get(0))?;
                file_path(vm, &href).map(|path| vm.string(&path))
            })
            .export("fileURLToPathBuffer", 1, |vm, _, args| {
                let href = href_argument(vm, args.get(0))?;
                file_bytes(vm, &href).and_then(|path| crate::buffer::new_buffer(vm, &path))
            })
            .export("urlToHttpOptions", 1, to_http_options);
    })
}
