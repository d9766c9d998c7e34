//! `console`, and the class `Console`.

mod table;

use thermos_vm::StringBuilder;

use crate::class::{self, Hidden};
use crate::inspect::format::format;
use crate::inspect::{self, Options, colors};
use crate::support::*;
use crate::{builtin, encoding, process};

/// The slots of a console's record. A stream is a descriptor while it is the process's own.
const STDOUT: usize = 0;
const STDERR: usize = 1;
const INDENT: usize = 2;
const GROUP_INDENT: usize = 3;
const COLOR_MODE: usize = 4;
const INSPECT_OPTIONS: usize = 5;
/// Maps by label, made at their first use.
const COUNTS: usize = 6;
const TIMERS: usize = 7;

#[derive(Clone, Copy)]
struct Console {
    object: Value,
    record: Storage,
}

impl Console {
    fn give_record(vm: &mut Vm, object: Object, streams: [Value; 2]) -> Storage {
        let none = Value::UNDEFINED;
        Hidden::Console.give(vm, object, &[streams[0], streams[1], 0.into(), 2.into(), none, none, none, none])
    }

    /// The methods of the global console carry it, so that they need no receiver.
    fn of(vm: &mut Vm, this: Value, args: Args) -> JsResult<Console> {
        let object = if args.data().is_object() { args.data() } else { this };
        Ok(Console { object, record: Hidden::Console.of(vm, object)? })
    }

    fn number(self, slot: usize) -> usize {
        self.record.get(slot).as_int().unwrap_or(0) as usize
    }

    fn stream(self, vm: &mut Vm, slot: usize) -> JsResult {
        match self.record.get(slot).as_int() {
            Some(descriptor) => vm.builtin_member("process", if descriptor == 1 { "stdout" } else { "stderr" }),
            None => Ok(self.record.get(slot)),
        }
    }

    fn options(self, vm: &mut Vm, slot: usize) -> JsResult<Options> {
        let stream = self.record.get(slot);
        let has_colors = match (self.record.get(COLOR_MODE).as_bool(), stream.as_int()) {
            (Some(wanted), _) => wanted,
            (_, Some(descriptor)) => colors::are_wanted(process::is_terminal(vm, descriptor)?),
            _ => colors::are_wanted(vm.flag(stream, "isTTY")?),
        };
        let options = Options::current(vm)?;
        Options { has_colors: has_colors || options.has_colors, ..options }.with(vm, self.record.get(INSPECT_OPTIONS))
    }

    fn write(self, vm: &mut Vm, slot: usize, mut line: StringBuilder) -> JsResult {
        let new_line = u16::from(b'\n');
        if self.number(INDENT) > 0 {
            let (indent, flat) = (" ".repeat(self.number(INDENT)), std::mem::take(&mut line));
            line.push_str(&indent);
            for unit in flat.text().units() {
                line.push(unit);
                line.push_str(if unit == new_line { &indent } else { "" });
            }
        }
        line.push(new_line);
        match self.record.get(slot).as_int() {
            Some(descriptor) if !line.is_too_long() && process::is_output_untouched(vm, descriptor) => {
                // As in Node, the console ignores a failed write.
                _ = process::print(vm, descriptor, &encoding::utf8_of(line.text()));
            }
            _ => {
                let (stream, text) = (self.stream(vm, slot)?, line.finish(vm)?);
                let thrown = vm.send(stream, "write", &[text.into()]).err().map(|pending| vm.catch(pending));
                // A `write` that calls the console without end is the program's fault, not the stream's.
                if let Some(error) = thrown.filter(|&error| vm.describe(error).ends_with("call stack size exceeded")) {
                    return Err(vm.throw(error));
                }
            }
        }
        DONE
    }

    /// The other methods print through `log` and its kin, since programs replace those.
    fn forward(self, vm: &mut Vm, method: &str, texts: &[&str], rest: &[Value]) -> JsResult {
        let mut arguments = List::default();
        for text in texts {
            let text = vm.checked_string(text)?;
            arguments.push(vm, text);
        }
        arguments.extend(vm, rest);
        vm.send(self.object, method, &arguments).and(DONE)
    }

    /// One of the two maps, a label, and what the map has for it.
    fn labelled(self, vm: &mut Vm, slot: usize, label: Value) -> JsResult<(Object, Value, Option<f64>)> {
        let map = self.record.get(slot).as_object().unwrap_or_else(|| vm.new_object_of(Kind::Map, None));
        self.record.set(&vm.heap, slot, map);
        let label = if label.is_undefined() { vm.string("default") } else { vm.to_string(label)?.into() };
        let found = vm.collection_find(map, label).and_then(|(table, index)| table.entry(index).value.as_number());
        Ok((map, label, found))
    }
}

fn print<const SLOT: usize>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let console = Console::of(vm, this, args)?;
    let line = format(vm, &args, |vm| console.options(vm, SLOT))?;
    console.write(vm, SLOT, line)
}

fn dir(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (console, mut line) = (Console::of(vm, this, args)?, StringBuilder::default());
    let options = Options { is_customized: false, ..console.options(vm, STDOUT)? }.with(vm, args.get(1))?;
    line.push_str(&inspect::show(vm, args.get(0), options)?);
    console.write(vm, STDOUT, line)
}

fn group(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let console = Console::of(vm, this, args)?;
    if !args.is_empty() {
        console.forward(vm, "log", &[], &args)?;
    }
    console.record.set(&vm.heap, INDENT, console.number(INDENT) + console.number(GROUP_INDENT));
    DONE
}

fn group_end(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let console = Console::of(vm, this, args)?;
    console.record.set(&vm.heap, INDENT, console.number(INDENT).saturating_sub(console.number(GROUP_INDENT)));
    DONE
}

fn count(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let console = Console::of(vm, this, args)?;
    let (counts, label, before) = console.labelled(vm, COUNTS, args.get(0))?;
    let count = before.unwrap_or(0.0) + 1.0;
    vm.collection_set(counts, label, count.into())?;
    let line = format!("{}: {count}", vm.to_rust_string(label)?);
    console.forward(vm, "log", &[&line], &[])
}

fn count_reset(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    match Console::of(vm, this, args)?.labelled(vm, COUNTS, args.get(0))? {
        (counts, label, Some(_)) => vm.collection_set(counts, label, Value::UNDEFINED).and(DONE),
        (_, label, None) => warn_about(vm, "Count for '{}' does not exist", label),
    }
}

fn warn_about(vm: &mut Vm, template: &str, label: Value) -> JsResult {
    let warning = template.replacen("{}", &vm.describe(label), 1);
    let warning = vm.string(&warning);
    vm.call_builtin("process", "emitWarning", &[warning])
}

fn time(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    match Console::of(vm, this, args)?.labelled(vm, TIMERS, args.get(0))? {
        (_, label, Some(_)) => warn_about(vm, "Label '{}' already exists for console.time()", label),
        (timers, label, None) => {
            let now = process::uptime(vm);
            vm.collection_set(timers, label, now.into()).and(DONE)
        }
    }
}

fn duration_text(seconds: f64) -> String {
    let minutes = (seconds / 60.0) as u64;
    match minutes {
        0 if seconds < 1.0 => format!("{}ms", (seconds * 1e6).round() / 1e3),
        0 => format!("{seconds:.3}s"),
        1..60 => format!("{minutes}:{:06.3} (m:ss.mmm)", seconds % 60.0),
        _ => format!("{}:{:02}:{:06.3} (h:mm:ss.mmm)", minutes / 60, minutes % 60, seconds % 60.0),
    }
}

fn report_time<const ENDS: bool>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let console = Console::of(vm, this, args)?;
    let (timers, label, started) = console.labelled(vm, TIMERS, args.get(0))?;
    let Some(started) = started else {
        let method = own_name(vm, args);
        return warn_about(vm, &format!("No such label '{{}}' for console.{method}()"), label);
    };
    if ENDS {
        vm.collection_set(timers, label, Value::UNDEFINED)?;
    }
    let (label, duration) = (vm.to_rust_string(label)?, duration_text(process::uptime(vm) - started));
    console.forward(vm, "log", &["%s: %s", &label, &duration], if ENDS { &[] } else { args.from(1) })
}

fn trace(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let console = Console::of(vm, this, args)?;
    let message = format(vm, &args, |vm| console.options(vm, STDERR))?.finish(vm)?;
    let holder = vm.new_error(Intrinsic::ErrorPrototype, "");
    vm.on(holder).text("name", "Trace").data("message", message);
    vm.capture_stack(holder, Some(args.callee()));
    let stack = vm.get(holder, names::STACK)?;
    console.forward(vm, "error", &[], &[stack])
}

fn assert(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let console = Console::of(vm, this, args)?;
    match args.get(1).as_string() {
        _ if args.get(0).is_truthy() => DONE,
        Some(message) => {
            let message = format!("Assertion failed: {}", vm.rust_string(message));
            console.forward(vm, "warn", &[&message], args.from(2))
        }
        None => console.forward(vm, "warn", &["Assertion failed"], args.from(1)),
    }
}

fn clear(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let stream = Console::of(vm, this, args)?.stream(vm, STDOUT)?;
    if vm.flag(stream, "isTTY")? && std::env::var_os("TERM").is_none_or(|terminal| terminal != "dumb") {
        let sequence = vm.string("\x1b[1;1H\x1b[0J");
        vm.send(stream, "write", &[sequence])?;
    }
    DONE
}

fn print_table(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let console = Console::of(vm, this, args)?;
    let Some(data) = args.get(0).as_object().filter(|_| !args.get(0).is_callable()) else {
        return console.forward(vm, "log", &[], &[args.get(0)]);
    };
    let options = console.options(vm, STDOUT)?;
    table::draw(vm, data, args.get(1), options).and_then(|table| console.forward(vm, "log", &[&table], &[]))
}

const METHODS: [(&str, NativeFn); 19] = [
    ("log", print::<STDOUT>),
    ("info", print::<STDOUT>),
    ("debug", print::<STDOUT>),
    ("warn", print::<STDERR>),
    ("error", print::<STDERR>),
    ("dir", dir),
    ("time", time),
    ("timeEnd", report_time::<true>),
    ("timeLog", report_time::<false>),
    ("trace", trace),
    ("assert", assert),
    ("clear", clear),
    ("count", count),
    ("countReset", count_reset),
    ("group", group),
    ("groupEnd", group_end),
    ("table", print_table),
    ("dirxml", print::<STDOUT>),
    ("groupCollapsed", group),
];

/// `Console(options)`, or `Console(stdout, stderr)`
fn construct(vm: &mut Vm, this: Value, args: Args) -> JsResult {
    let (console, first) = (class::receiver(vm, this, args)?, args.get(0));
    let has_options = first.is_object() && !vm.member(first, "write")?.is_callable();
    let (options, stdout, stderr) = match has_options {
        true => (first, vm.member(first, "stdout")?, vm.member(first, "stderr")?),
        false => (Value::UNDEFINED, first, args.get(1)),
    };
    let streams = [stdout, if stderr.is_undefined() { stdout } else { stderr }];
    for (stream, name) in streams.into_iter().zip(["stdout", "stderr"]) {
        if !vm.member(stream, "write")?.is_callable() {
            return Err(vm.invalid(
                "ERR_CONSOLE_WRITABLE_STREAM",
                &format!("Console expects a writable stream instance for {name}"),
            ));
        }
    }
    let record = Console::give_record(vm, console, streams);
    for (slot, name) in
        [(COLOR_MODE, "colorMode"), (INSPECT_OPTIONS, "inspectOptions"), (GROUP_INDENT, "groupIndentation")]
    {
        let value = vm.member(options, name)?;
        if slot == GROUP_INDENT && !value.is_undefined() {
            vm.integer_argument(value, name, 0..=1000)?;
        }
        record.set(&vm.heap, slot, if value.is_undefined() { record.get(slot) } else { value });
    }
    // The methods of a subclass are bound too.
    for (name, _) in METHODS {
        let method = vm.member(console, name).and_then(|method| vm.require_callable(method))?;
        let bound = vm.new_bound_function(method, console.into(), &[])?;
        vm.assign(console, name, bound)?;
    }
    add_streams(&mut vm.on(console));
    Ok(console.into())
}

fn add_streams(console: &mut Builder) {
    fn get<const SLOT: usize>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
        Console::of(vm, this, args)?.stream(vm, SLOT)
    }
    fn set<const SLOT: usize>(vm: &mut Vm, this: Value, args: Args) -> JsResult {
        Console::of(vm, this, args)?.record.set(&vm.heap, SLOT, args.get(0));
        DONE
    }
    console.accessor("_stdout", get::<STDOUT>, Some(set::<STDOUT>)).accessor(
        "_stderr",
        get::<STDERR>,
        Some(set::<STDERR>),
    );
}

fn make_class(vm: &mut Vm, _: Value, _: Args) -> JsResult {
    let (class, prototype) = class::define(vm, "Console", 1, construct);
    METHODS.into_iter().for_each(|(name, method)| _ = vm.on(prototype).export(name, 0, method));
    // The global console is an instance too.
    vm.on(class).method(names::HAS_INSTANCE, 1, |vm, this, args| {
        let is_global = builtin::loaded(vm, "console") == Some(args.get(0));
        Ok((is_global || vm.ordinary_has_instance(this, args.get(0))?).into())
    });
    Ok(class.into())
}

pub(crate) fn make(vm: &mut Vm) -> JsResult {
    let console = vm.new_object();
    vm.make_dictionary_for(console, 28);
    Console::give_record(vm, console, [1.into(), 2.into()]);
    METHODS.into_iter().for_each(|(name, method)| _ = vm.on(console).export_with(name, 0, method, console));
    vm.on(console).later("Console", make_class).tag("console");
    // These speak only to a debugger, and in Node too do nothing without one.
    ["profile", "profileEnd", "timeStamp"]
        .into_iter()
        .for_each(|name| _ = vm.on(console).export(name, 0, |_, _, _| DONE));
    add_streams(&mut vm.on(console));
    Ok(console.into())
}
