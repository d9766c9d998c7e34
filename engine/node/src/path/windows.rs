//! `path.win32`. It takes the drive or the share off a path, and leaves the rest to the functions for POSIX.

use super::*;

/// A drive or a share, and what follows it. Both have forward slashes.
struct Path {
    device: String,
    rest: String,
}

impl Path {
    fn new(text: &str) -> Path {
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

    fn argument(vm: &mut Vm, value: Value, name: &str) -> JsResult<Path> {
        vm.string_argument(value, name).map(|text| Path::new(&text))
    }

    fn answer(&self, vm: &mut Vm) -> JsResult {
        vm.checked_string(&[&*self.device, &self.rest].concat().replace('/', "\\"))
    }
}

fn join(vm: &mut Vm, parts: &[Value]) -> JsResult {
    let mut parts = parts.iter().map(|&part| vm.string_argument(part, "path")).collect::<JsResult<Vec<_>>>()?;
    parts.retain(|part| !part.is_empty());
    let mut path = Path::new(&parts.join("/"));
    path.rest = Text::with_str(&path.rest, |rest| Folded::normalized([rest].into_iter()).text().to_string());
    path.answer(vm)
}

fn resolve_all(vm: &mut Vm, values: &[Value]) -> JsResult<Path> {
    let (mut device, mut parts) = (String::new(), Vec::new());
    for (index, &value) in values.iter().enumerate().rev() {
        let path = Path::argument(vm, value, &format!("paths[{index}]"))?;
        if device.is_empty() {
            device.clone_from(&path.device);
        }
        if path.device.is_empty() || path.device.eq_ignore_ascii_case(&device) {
            parts.insert(0, path.rest);
        }
    }
    Ok(Path { device, rest: resolve(vm, &parts)? })
}

fn relative(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    argument(vm, args.get(0), "from")?;
    argument(vm, args.get(1), "to")?;
    let (from, to) = (resolve_all(vm, &args[..1])?, resolve_all(vm, &args[1..2])?);
    if !from.device.eq_ignore_ascii_case(&to.device) {
        return to.answer(vm);
    }
    // Names are the same whatever their case.
    let names =
        |path: &Path| path.rest.split('/').filter(|name| !name.is_empty()).map(String::from).collect::<Vec<_>>();
    let (from, to) = (names(&from), names(&to));
    let shared = from.iter().zip(&to).take_while(|(ours, theirs)| ours.to_lowercase() == theirs.to_lowercase()).count();
    vm.checked_string(&[&vec!["..".into(); from.len() - shared], &to[shared..]].concat().join("\\"))
}

fn to_namespaced(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    if !args.get(0).is_string() {
        return Ok(args.get(0));
    }
    let path = resolve_all(vm, &args[..1])?;
    let device = match path.device.strip_prefix("//") {
        _ if path.device.is_empty() => return Ok(args.get(0)),
        Some(special) if special.starts_with(['?', '.']) => path.device,
        Some(share) => format!("//?/UNC/{share}"),
        None => format!("//?/{}", path.device),
    };
    Path { device, rest: path.rest }.answer(vm)
}

/// The path, and the places of its parts in it.
fn parts(vm: &mut Vm, value: Value) -> JsResult<(JsString, [Range<usize>; 5])> {
    let (string, path) = (argument(vm, value, "path")?.0, Path::argument(vm, value, "path")?);
    let (device, parts) = (path.device.encode_utf16().count(), Text::with_str(&path.rest, parts_of));
    let mut parts = parts.map(|part| (part.start + device).min(string.len())..(part.end + device).min(string.len()));
    (parts[0].start, parts[1].start) = (0, 0);
    Ok((string, parts))
}

pub(super) fn make(vm: &mut Vm) -> Object {
    let path = vm.new_object();
    vm.on(path)
        .export("resolve", 0, |vm, _, args| resolve_all(vm, &args)?.answer(vm))
        .export("normalize", 1, |vm, _, args| join(vm, &[args.get(0)]))
        .export("isAbsolute", 1, |vm, _, args| {
            Ok(Path::argument(vm, args.get(0), "path")?.rest.starts_with('/').into())
        })
        .export("join", 0, |vm, _, args| join(vm, &args))
        .export("relative", 2, relative)
        .export("toNamespacedPath", 1, to_namespaced)
        .export("_makeLong", 1, to_namespaced)
        .export("dirname", 1, |vm, _, args| {
            let (string, [_, directory, ..]) = parts(vm, args.get(0))?;
            Ok(if directory.is_empty() { vm.character_string(DOT) } else { vm.substring(string, directory) }.into())
        })
        .export("basename", 2, |vm, _, args| {
            let rest = Path::argument(vm, args.get(0), "path").map(|path| vm.string(&path.rest))?;
            let posix = vm.new_callback(base_name, Value::UNDEFINED);
            vm.call(posix, Value::UNDEFINED, &[rest, args.get(1)])
        })
        .export("extname", 1, |vm, _, args| {
            Path::argument(vm, args.get(0), "path").map(|path| vm.string(extname(&path.rest)))
        })
        .export("parse", 1, |vm, _, args| parts(vm, args.get(0)).and_then(|(string, parts)| parsed(vm, string, parts)));
    add_shared(&mut vm.on(path), b'\\', ";");
    path
}
