//! Node's own options. Tools pass them when they start `process.execPath` again, and users set them in `NODE_OPTIONS`.

use crate::host::{self, Program};
use crate::support::*;

const WITH_VALUE: [&str; 4] = ["-r", "--require", "--import", "--disable-warning"];
const SWITCHES: [&str; 4] = ["--enable-source-maps", "--no-deprecation", "--no-warnings", "--throw-deprecation"];
/// These tune V8 or Node's own reports, or ask for what is always on.
const IGNORED: &str = "--dns-result-order --experimental-detect-module --experimental-json-modules \
    --experimental-require-module --experimental-strip-types --max-old-space-size --max-semi-space-size \
    --openssl-legacy-provider --pending-deprecation --stack-size --trace-deprecation --trace-uncaught --trace-warnings";

/// An option as it is usually spelled, and the value after its `=`.
fn split(word: &str) -> (String, Option<&str>) {
    let (name, value) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
    (name.replace('_', "-"), value)
}

fn is_ignored(name: &str) -> bool {
    IGNORED.split(' ').any(|known| known == name)
}

/// The words at the start of a command line that are options of Node's, with their values.
pub fn leading_node_options(mut words: impl Iterator<Item = String>) -> Vec<String> {
    let mut options = Vec::new();
    while let Some(word) = words.next().filter(|word| word.starts_with('-')) {
        let (name, value) = split(&word);
        let takes_value = WITH_VALUE.contains(&&*name);
        if !(takes_value || SWITCHES.contains(&&*name) || is_ignored(&name)) {
            break;
        }
        let next = (takes_value && value.is_none()).then(|| words.next()).flatten();
        options.extend([word].into_iter().chain(next));
    }
    options
}

/// As in Node, spaces divide words except in double quotes, where a backslash escapes.
fn words_of(text: &str) -> Vec<String> {
    let (mut words, mut word, mut is_quoted, mut rest) = (Vec::new(), String::new(), false, text.chars());
    while let Some(character) = rest.next() {
        match character {
            '"' => is_quoted = !is_quoted,
            '\\' if is_quoted => word.extend(rest.next()),
            ' ' if !is_quoted => words.push(std::mem::take(&mut word)),
            _ => word.push(character),
        }
    }
    words.into_iter().chain([word]).filter(|word| !word.is_empty()).collect()
}

/// Obeys `NODE_OPTIONS`, and then the command line.
pub(crate) fn apply(vm: &mut Vm) -> JsResult<()> {
    let program = vm.state::<Program>();
    let inherited = std::env::var("NODE_OPTIONS").ok().filter(|_| !program.is_embedded).unwrap_or_default();
    let (mut words, mut preloads) = (words_of(&inherited).into_iter().chain(program.node_options.clone()), Vec::new());
    while let Some(word) = words.next() {
        let (name, inline) = split(&word);
        let value = inline.map(String::from).or_else(|| WITH_VALUE.contains(&&*name).then(|| words.next()).flatten());
        match (&*name, value) {
            ("-r" | "--require" | "--import", Some(url)) if url.starts_with("file:") => {
                preloads.push(crate::url::file_path(vm, &url)?)
            }
            ("-r" | "--require" | "--import", Some(module)) => preloads.push(module),
            ("--enable-source-maps", _) => _ = vm.call_builtin("source_maps", "enable", &[Value::TRUE])?,
            ("--no-warnings", _) => _ = vm.call_builtin("process/extras", "_silence", &[])?,
            ("--disable-warning", Some(kind)) => {
                let kind = vm.string(&kind);
                vm.call_builtin("process/extras", "_silence", &[kind])?;
            }
            ("--no-deprecation" | "--throw-deprecation", _) => {
                let process = crate::builtin::load(vm, "process").and_then(|process| vm.to_object(process))?;
                vm.assign(
                    process,
                    if name == "--no-deprecation" { "noDeprecation" } else { "throwDeprecation" },
                    true,
                )?;
            }
            _ if is_ignored(&name) || !name.starts_with('-') => {}
            _ => host::print_error(&format!(
                "Warning: Thermos does not implement the option {name}, and goes on without it"
            )),
        }
    }
    if !preloads.is_empty() {
        let preloads = vm.strings(preloads);
        vm.call_builtin("module", "_preloadModules", &[preloads])?;
    }
    Ok(())
}
