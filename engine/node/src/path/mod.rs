//! `node:path`, and the same operations for the host's own paths. Only `/` and `.` mean anything in a path, so they
//! work alike on a program's strings and on the bytes of UTF-8.

mod windows;

use std::ops::Range;

use thermos_vm::{JsString, StringBuilder};

use crate::support::*;
use crate::{builtin, process};

const SLASH: u16 = b'/' as u16;
const DOT: u16 = b'.' as u16;

fn is_absolute(path: Text) -> bool {
    path.get(0) == Some(SLASH)
}

#[inline]
fn find_last(text: Text, wanted: u16) -> Option<usize> {
    match text {
        Text::Latin1(bytes) => bytes.iter().rposition(|&byte| u16::from(byte) == wanted),
        Text::Utf16(units) => units.iter().rposition(|&unit| unit == wanted),
    }
}

/// The last name, without the slashes after it.
#[inline]
fn base_range(path: Text) -> Range<usize> {
    let end = path.len() - path.units().rev().take_while(|&unit| unit == SLASH).count();
    find_last(path.slice(0..end), SLASH).map_or(0, |slash| slash + 1)..end
}

#[inline]
fn extension_range(path: Text) -> Range<usize> {
    let base = base_range(path);
    let name = path.slice(base.clone());
    find_last(name, DOT).filter(|&dot| dot > 0 && name != Text::Latin1(b"..")).map_or(base.end, |dot| base.start + dot)
        ..base.end
}

/// `None` for the current directory.
fn directory_length(path: Text) -> Option<usize> {
    match base_range(path).start {
        0 => is_absolute(path).then_some(1),
        start @ (1 | 2) if is_absolute(path) => Some(start),
        start => Some(start - 1),
    }
}

pub(crate) fn dirname(path: &str) -> &str {
    directory_length(path.as_bytes().into()).map_or(".", |length| &path[..length])
}

pub(crate) fn extname(path: &str) -> &str {
    &path[extension_range(path.as_bytes().into())]
}

/// A path that is being put together, with `.` and `..` folded away. It ends with no slash but the root.
struct Folded {
    path: StringBuilder,
    /// The length of the root, or of the leading `..` that cannot be folded.
    floor: usize,
    is_absolute: bool,
}

impl Folded {
    fn new(is_absolute: bool) -> Folded {
        let mut path = StringBuilder::with_capacity(128);
        path.push_str(if is_absolute { "/" } else { "" });
        Folded { floor: path.len(), path, is_absolute }
    }

    fn add(&mut self, path: Text) {
        let mut start = 0;
        while start < path.len() {
            let length = match path.slice(start..path.len()) {
                Text::Latin1(bytes) => bytes.iter().position(|&byte| byte == b'/'),
                Text::Utf16(units) => units.iter().position(|&unit| unit == SLASH),
            };
            let end = length.map_or(path.len(), |length| start + length);
            self.add_name(path.slice(start..end));
            start = end + 1;
        }
    }

    #[inline]
    fn add_name(&mut self, name: Text) {
        let dots = if name.len() <= 2 && name.units().all(|unit| unit == DOT) { name.len() } else { 3 };
        match dots {
            0 | 1 => {}
            2 if self.path.len() > self.floor => {
                self.path.truncate(find_last(self.path.text(), SLASH).unwrap_or(0).max(self.floor));
            }
            2 if self.is_absolute => {}
            _ => {
                if self.path.len() > usize::from(self.is_absolute) {
                    self.path.push(SLASH);
                }
                self.path.push_text(name);
                self.floor = if dots == 2 { self.path.len() } else { self.floor };
            }
        }
    }

    /// Of the parts joined. Unlike a resolved path, it keeps a slash at the end.
    fn normalized<'a>(parts: impl DoubleEndedIterator<Item = Text<'a>> + Clone) -> StringBuilder {
        let parts = parts.filter(|part| !part.is_empty());
        let mut folded = Folded::new(parts.clone().next().is_some_and(is_absolute));
        parts.clone().for_each(|part| folded.add(part));
        let mut path = folded.path;
        path.push_str(if path.is_empty() { "." } else { "" });
        if parts.clone().next_back().is_some_and(|last| last.at(last.len() - 1) == SLASH)
            && path.text() != Text::Latin1(b"/")
        {
            path.push(SLASH);
        }
        path
    }
}

/// `path.resolve`
pub(crate) fn resolve<S: AsRef<str>>(vm: &mut Vm, paths: &[S]) -> JsResult<String> {
    let (start, mut folded) = (paths.iter().rposition(|path| path.as_ref().starts_with('/')), Folded::new(true));
    if start.is_none() {
        folded.add(process::current_directory(vm)?.as_bytes().into());
    }
    paths[start.unwrap_or(0)..].iter().for_each(|path| folded.add(path.as_ref().as_bytes().into()));
    Ok(String::from_utf8_lossy(folded.path.text().bytes()).into_owned())
}

#[inline]
fn argument<'a>(vm: &mut Vm, value: Value, name: &str) -> JsResult<(JsString, Text<'a>)> {
    let string = value.as_string().ok_or_else(|| vm.wrong_type(name, "of type string", value))?;
    Ok((string, vm.text(string)))
}

/// As in Node, a program that replaces `process.cwd` moves all relative paths.
fn resolve_values(vm: &mut Vm, paths: &[Value]) -> JsResult<StringBuilder> {
    let (mut start, mut folded) = (None, Folded::new(true));
    for (index, &path) in paths.iter().enumerate().rev() {
        let path = path.as_string().ok_or_else(|| vm.wrong_type(&format!("paths[{index}]"), "of type string", path))?;
        if is_absolute(vm.text(path)) {
            start = Some(index);
            break;
        }
    }
    if start.is_none() {
        let directory = builtin::loaded(vm, "process").map(|process| vm.send(process, "cwd", &[]));
        let directory = directory.unwrap_or_else(|| process::directory_string(vm)).and_then(|it| vm.to_string(it))?;
        folded.add(vm.text(directory));
    }
    paths[start.unwrap_or(0)..].iter().filter_map(|path| path.as_string()).for_each(|path| folded.add(vm.text(path)));
    Ok(folded.path)
}

/// The way between two resolved paths.
fn way_between(from: Text, to: Text) -> StringBuilder {
    let same = from.units().zip(to.units()).take_while(|(ours, theirs)| ours == theirs).count();
    let is_boundary = |path: Text| path.get(same).is_none_or(|unit| unit == SLASH);
    let shared =
        if is_boundary(from) && is_boundary(to) { same } else { find_last(from.slice(0..same), SLASH).unwrap_or(0) };
    let (rest, mut way) = (from.slice(shared..from.len()), Folded::new(false));
    let levels = if rest.len() > 1 { rest.units().filter(|&unit| unit == SLASH).count() } else { 0 };
    (0..levels).for_each(|_| way.add_name(Text::Latin1(b"..")));
    way.add(to.slice(shared..to.len()));
    way.path
}

fn relative(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    argument(vm, args.get(0), "from")?;
    argument(vm, args.get(1), "to")?;
    let (from, to) = (resolve_values(vm, &args[..1])?, resolve_values(vm, &args[1..2])?);
    way_between(from.text(), to.text()).finish(vm).map(Value::from)
}

fn join(vm: &mut Vm, parts: &[Value]) -> JsResult {
    let parts = parts
        .iter()
        .map(|&part| Ok(argument(vm, part, "path")?.1))
        .collect::<JsResult<smallvec::SmallVec<[_; 8]>>>()?;
    Folded::normalized(parts.iter().copied()).finish(vm).map(Value::from)
}

fn base_name(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let suffix = if args.get(1).is_undefined() { Text::Latin1(b"") } else { argument(vm, args.get(1), "suffix")?.1 };
    let (string, path) = argument(vm, args.get(0), "path")?;
    let mut base = base_range(path);
    if !suffix.is_empty() && (base.len() > suffix.len() || path == suffix) {
        let end = base.end.saturating_sub(suffix.len()).max(base.start);
        base.end = if path == suffix {
            base.start
        } else if path.slice(end..base.end) == suffix {
            end
        } else {
            base.end
        };
    }
    Ok(vm.substring(string, base).into())
}

/// The root, the directory, the base, the extension and the name.
fn parts_of(path: Text) -> [Range<usize>; 5] {
    let (root, base, mut extension) = (usize::from(is_absolute(path)), base_range(path), extension_range(path));
    // Node's scan stops short of the root, and so takes the last dot of `/..` for an extension.
    if path.slice(0..base.end) == Text::Latin1(b"/..") {
        extension.start -= 1;
    }
    [0..root, 0..base.start.saturating_sub(1).max(root), base.clone(), extension.clone(), base.start..extension.start]
}

/// An object with the shape of what `parse` gives.
#[derive(Default)]
struct Model(Option<Object>);

impl External for Model {
    fn trace(&self, marker: &mut Marker) {
        self.0.into_iter().for_each(|model| marker.mark(model));
    }
}

fn parsed(vm: &mut Vm, string: JsString, parts: [Range<usize>; 5]) -> JsResult {
    let model = vm.state::<Model>().0.unwrap_or_else(|| {
        let names = ["root", "dir", "base", "ext", "name"].map(|name| vm.name(name));
        let shape = vm.literal_shape(&names);
        let model = vm.new_literal(shape, &[Value::UNDEFINED; 5]);
        *vm.state::<Model>().0.insert(model)
    });
    let values = parts.map(|part| vm.substring(string, part).into());
    Ok(vm.new_literal(model.shape(), &values).into())
}

/// Its data is the separator.
fn format(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (parts, empty) = (vm.object_argument(args.get(0), "pathObject")?, vm.empty_string());
    let mut part =
        |name| vm.member(parts, name).and_then(|value| if value.is_truthy() { vm.to_string(value) } else { Ok(empty) });
    let (root, directory, base, name, extension) =
        (part("root")?, part("dir")?, part("base")?, part("name")?, part("ext")?);
    let mut path = StringBuilder::default();
    path.push_text(vm.text(if directory.is_empty() { root } else { directory }));
    if !directory.is_empty() && !vm.strings_equal(directory, root) {
        path.push(own_number(args) as u16);
    }
    path.push_text(vm.text(if base.is_empty() { name } else { base }));
    if base.is_empty() && !extension.is_empty() {
        path.push_str(if vm.text(extension).at(0) == DOT { "" } else { "." });
        path.push_text(vm.text(extension));
    }
    path.finish(vm).map(Value::from)
}

fn add_shared(path: &mut Builder, separator: u8, delimiter: &str) {
    path.export_with("format", 1, format, i32::from(separator))
        .forward("fs/glob", "matchesGlob")
        .text("sep", &char::from(separator).to_string())
        .text("delimiter", delimiter);
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    let path = vm.new_object();
    vm.on(path)
        .export("resolve", 0, |vm, _, args| resolve_values(vm, &args)?.finish(vm).map(Value::from))
        .export("normalize", 1, |vm, _, args| join(vm, &[args.get(0)]))
        .export("isAbsolute", 1, |vm, _, args| Ok(is_absolute(argument(vm, args.get(0), "path")?.1).into()))
        .export("join", 0, |vm, _, args| join(vm, &args))
        .export("relative", 2, relative)
        .export("toNamespacedPath", 1, |_, _, args| Ok(args.get(0)))
        .export("_makeLong", 1, |_, _, args| Ok(args.get(0)))
        .export("dirname", 1, |vm, _, args| {
            let (string, path) = argument(vm, args.get(0), "path")?;
            Ok(directory_length(path).map_or(vm.character_string(DOT), |length| vm.substring(string, 0..length)).into())
        })
        .export("basename", 2, base_name)
        .export("extname", 1, |vm, _, args| {
            argument(vm, args.get(0), "path").map(|(string, path)| vm.substring(string, extension_range(path)).into())
        })
        .export("parse", 1, |vm, _, args| {
            argument(vm, args.get(0), "path").and_then(|(string, path)| parsed(vm, string, parts_of(path)))
        });
    add_shared(&mut vm.on(path), b'/', ":");
    let windows = windows::make(vm);
    for each in [path, windows] {
        vm.on(each).data("win32", windows).data("posix", path);
    }
    Ok(path.into())
}
