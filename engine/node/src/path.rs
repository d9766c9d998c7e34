//! `node:path`. The functions work on text in which `/` separates, and `path.win32` translates around them.

use crate::process::current_directory;
use crate::support::*;

/// Folds `.` and `..`, and drops the slashes at both ends.
fn fold(path: &str, is_absolute: bool) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => _ = parts.pop(),
            ".." if is_absolute => {}
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

fn normalize(path: &str) -> String {
    let is_absolute = path.starts_with('/');
    let (folded, tail) = (fold(path, is_absolute), if path.ends_with('/') { "/" } else { "" });
    match (is_absolute, folded.is_empty()) {
        (true, true) => "/".into(),
        (true, false) => ["/", &folded, tail].concat(),
        (false, true) => [".", tail].concat(),
        (false, false) => folded + tail,
    }
}

/// `path.resolve`
pub(crate) fn resolve<S: AsRef<str>>(vm: &mut Vm, paths: &[S]) -> JsResult<String> {
    let start = paths.iter().rposition(|path| path.as_ref().starts_with('/'));
    let mut whole = if start.is_some() { String::new() } else { current_directory(vm)? };
    paths[start.unwrap_or(0)..].iter().for_each(|path| whole.extend(["/", path.as_ref()]));
    Ok(["/", &fold(&whole, true)].concat())
}

fn relative(from: &str, to: &str) -> String {
    let [from, to] = [from, to].map(|path| path.split('/').filter(|part| !part.is_empty()).collect::<Vec<_>>());
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    [&vec![".."; from.len() - shared], &to[shared..]].concat().join("/")
}

pub(crate) fn dirname(path: &str) -> &str {
    match path.trim_end_matches('/').rfind('/') {
        None | Some(0) if path.starts_with('/') => "/",
        Some(1) if path.starts_with('/') => "//",
        Some(end) => &path[..end],
        None => ".",
    }
}

fn basename(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

pub(crate) fn extname(path: &str) -> &str {
    let base = basename(path);
    base.rfind('.').filter(|&dot| dot > 0 && base != "..").map_or("", |dot| &base[dot..])
}

/// A path in the style of the running function: its Windows drive or share, and the rest with forward slashes.
struct Path {
    device: String,
    rest: String,
}

fn is_windows(args: Args) -> bool {
    args.data().is_truthy()
}

fn split(args: Args, text: String) -> Path {
    if !is_windows(args) {
        return Path { device: String::new(), rest: text };
    }
    let mut device = text.replace('\\', "/");
    let length = match *device.as_bytes() {
        [letter, b':', ..] if letter.is_ascii_alphabetic() => 2,
        [b'/', b'/', ..] => match device[2..].splitn(3, '/').collect::<Vec<_>>()[..] {
            [server, share, ..] if !server.is_empty() && !share.is_empty() => server.len() + share.len() + 3,
            _ => 0,
        },
        _ => 0,
    };
    let rest = device.split_off(length);
    Path { rest: if length > 2 && rest.is_empty() { "/".into() } else { rest }, device }
}

fn argument(vm: &mut Vm, args: Args, index: usize, name: &str) -> JsResult<Path> {
    vm.string_argument(args.get(index), name).map(|text| split(args, text))
}

fn answer(vm: &mut Vm, args: Args, device: &str, rest: &str) -> JsResult {
    vm.check_string_length(device.len() + rest.len())?;
    Ok(if is_windows(args) { vm.string(&[device, rest].concat().replace('/', "\\")) } else { vm.string(rest) })
}

fn join(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let mut parts = args.iter().map(|&part| vm.string_argument(part, "path")).collect::<JsResult<Vec<_>>>()?;
    parts.retain(|part| !part.is_empty());
    let path = split(args, parts.join("/"));
    answer(vm, args, &path.device, &normalize(&path.rest))
}

fn resolve_all(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (mut device, mut parts) = (String::new(), Vec::new());
    for index in (0..args.len()).rev() {
        let name = if args[index].is_string() { String::new() } else { format!("paths[{index}]") };
        let path = argument(vm, args, index, &name)?;
        if device.is_empty() {
            device.clone_from(&path.device);
        }
        if path.device.is_empty() || path.device.eq_ignore_ascii_case(&device) {
            parts.push(path.rest);
        }
        if !is_windows(args) && parts.last().is_some_and(|part| part.starts_with('/')) {
            break;
        }
    }
    parts.reverse();
    let rest = resolve(vm, &parts)?;
    answer(vm, args, &device, &rest)
}

fn relative_to(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (from, to) = (argument(vm, args, 0, "from")?, argument(vm, args, 1, "to")?);
    let (start, end) = (resolve(vm, &[from.rest])?, resolve(vm, &[to.rest])?);
    match from.device.eq_ignore_ascii_case(&to.device) {
        true => answer(vm, args, "", &relative(&start, &end)),
        false => answer(vm, args, &to.device, &end),
    }
}

/// The start of the first argument, as it was written, that is as long as `device` and `rest`.
fn prefix(vm: &mut Vm, args: Args, device: &str, rest: &str) -> JsResult {
    let text = vm.to_rust_string(args.get(0))?;
    Ok(vm.string(&text[..text.len().min(device.len() + rest.len())]))
}

fn parse(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let Path { device, rest } = argument(vm, args, 0, "path")?;
    let (root, base, extension) = (if rest.starts_with('/') { "/" } else { "" }, basename(&rest), extname(&rest));
    // Node's scan stops short of the root, and so takes the last dot of `/..` for an extension.
    let extension = if !is_windows(args) && rest.trim_end_matches('/') == "/.." { "." } else { extension };
    let directory = rest.trim_end_matches('/').rfind('/').filter(|&end| end > 0).map_or(root, |end| &rest[..end]);
    let members = [
        ("root", prefix(vm, args, &device, root)?),
        ("dir", prefix(vm, args, &device, directory)?),
        ("base", vm.string(base)),
        ("ext", vm.string(extension)),
        ("name", vm.string(&base[..base.len() - extension.len()])),
    ];
    Ok(vm.record(&members).into())
}

fn format(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    if !args.get(0).is_object() {
        return Err(vm.wrong_type("pathObject", "of type object", args.get(0)));
    }
    let mut part = |name| {
        let value = vm.member(args.get(0), name)?;
        if value.is_truthy() { vm.to_rust_string(value) } else { Ok(String::new()) }
    };
    let (root, directory, base, name, extension) =
        (part("root")?, part("dir")?, part("base")?, part("name")?, part("ext")?);
    let dot = if extension.is_empty() || extension.starts_with('.') { "" } else { "." };
    let base = if base.is_empty() { name + dot + &extension } else { base };
    let separator = if is_windows(args) { "\\" } else { "/" };
    Ok(vm.string(&if directory.is_empty() || directory == root { root + &base } else { directory + separator + &base }))
}

const FUNCTIONS: [(&str, u8, NativeFn); 11] = [
    ("resolve", 0, resolve_all),
    ("normalize", 1, |vm, _, args| {
        argument(vm, args, 0, "path").and_then(|path| answer(vm, args, &path.device, &normalize(&path.rest)))
    }),
    ("isAbsolute", 1, |vm, _, args| Ok(argument(vm, args, 0, "path")?.rest.starts_with('/').into())),
    ("join", 0, join),
    ("relative", 2, relative_to),
    ("toNamespacedPath", 1, |_, _, args| Ok(args.get(0))),
    ("dirname", 1, |vm, _, args| {
        let path = argument(vm, args, 0, "path")?;
        match dirname(&path.rest) {
            "." if !path.device.is_empty() => prefix(vm, args, &path.device, ""),
            directory if directory == "." || !is_windows(args) => Ok(vm.string(directory)),
            directory => prefix(vm, args, &path.device, directory),
        }
    }),
    ("basename", 2, |vm, _, args| {
        let suffix =
            if args.get(1).is_undefined() { String::new() } else { vm.string_argument(args.get(1), "suffix")? };
        let path = argument(vm, args, 0, "path")?.rest;
        let base = basename(&path);
        Ok(vm.string(base.strip_suffix(&suffix).filter(|name| !name.is_empty() || path == suffix).unwrap_or(base)))
    }),
    ("extname", 1, |vm, _, args| argument(vm, args, 0, "path").map(|path| vm.string(extname(&path.rest)))),
    ("format", 1, format),
    ("parse", 1, parse),
];

fn make_style(vm: &mut Vm, is_windows: bool) -> Object {
    let path = vm.new_object();
    for (name, length, function) in FUNCTIONS {
        let name = vm.name(name);
        let function = vm.new_native_with(name, length, function, is_windows);
        vm.put(path, name, function, Attributes::DATA);
    }
    let (separator, delimiter) = if is_windows { ("\\", ";") } else { ("/", ":") };
    vm.on(path)
        .export("_makeLong", 1, |_, _, args| Ok(args.get(0)))
        .text("sep", separator)
        .text("delimiter", delimiter)
        .export("matchesGlob", 2, |vm, _, args| vm.call_builtin("fs/glob", "matchesGlob", &args));
    path
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    let (posix, windows) = (make_style(vm, false), make_style(vm, true));
    for path in [posix, windows] {
        vm.on(path).data("win32", windows).data("posix", posix);
    }
    Ok(posix.into())
}
