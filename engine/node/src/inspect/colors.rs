//! Terminal colours: the tables that programs may change, `util.styleText`, and when a stream wants colours.

use crate::builtin;
use crate::support::*;

/// `inspect.colors`
pub(crate) fn make_colors(vm: &mut Vm) -> JsResult {
    const MODIFIERS: [(&str, [i32; 2]); 12] = [
        ("reset", [0, 0]),
        ("bold", [1, 22]),
        ("dim faint", [2, 22]),
        ("italic", [3, 23]),
        ("underline", [4, 24]),
        ("blink", [5, 25]),
        ("inverse swapColors swapcolors", [7, 27]),
        ("hidden conceal", [8, 28]),
        ("strikethrough strikeThrough crossedout crossedOut", [9, 29]),
        ("doubleunderline doubleUnderline", [21, 24]),
        ("framed", [51, 54]),
        ("overlined", [53, 55]),
    ];
    let colors = vm.new_object_of(Kind::Object, None);
    // The names after the first are aliases.
    let mut add = |names: &str, codes: [i32; 2]| {
        let codes = vm.new_array(&codes.map(Value::from));
        for (index, name) in names.split(' ').enumerate() {
            vm.on(colors).property(name, codes, if index == 0 { Attributes::DATA } else { Attributes::METHOD });
        }
    };
    MODIFIERS.into_iter().for_each(|(names, codes)| add(names, codes));
    add("gray grey blackBright", [90, 39]);
    add("bgGray bgGrey bgBlackBright", [100, 49]);
    for (name, index) in "Black Red Green Yellow Blue Magenta Cyan White".split(' ').zip(0..) {
        add(&name.to_lowercase(), [30 + index, 39]);
        add(&format!("bg{name}"), [40 + index, 49]);
        if index > 0 {
            add(&format!("{}Bright", name.to_lowercase()), [90 + index, 39]);
            add(&format!("bg{name}Bright"), [100 + index, 49]);
        }
    }
    Ok(colors.into())
}

/// `inspect.styles`
pub(crate) fn make_styles(vm: &mut Vm) -> JsResult {
    const STYLES: &str = "special=cyan number=yellow bigint=yellow boolean=yellow undefined=grey null=bold \
        string=green symbol=green date=magenta regexp=red module=underline";
    let styles = vm.new_object_of(Kind::Object, None);
    STYLES.split(' ').filter_map(|pair| pair.split_once('=')).for_each(|it| _ = vm.on(styles).text(it.0, it.1));
    Ok(styles.into())
}

/// The sequences that start and end a colour.
fn sequences(vm: &mut Vm, color: Value) -> JsResult<Option<[String; 2]>> {
    let Some(name) = color.as_string().map(|name| vm.rust_string(name)) else { return Ok(None) };
    let Some(codes) = vm.builtin_member("util/inspect/colors", &name)?.as_object() else { return Ok(None) };
    Ok(Some([vm.get_index(codes, 0)?, vm.get_index(codes, 1)?].map(|code| format!("\x1b[{}m", vm.describe(code)))))
}

pub(super) fn paint(vm: &mut Vm, text: String, style: &str) -> JsResult<String> {
    let color = vm.builtin_member("util/inspect/styles", style)?;
    Ok(sequences(vm, color)?.map_or_else(|| text.clone(), |[open, close]| open + &text + &close))
}

/// The bits of colour that an environment asks for. `variable` reads it.
pub(crate) fn depth(mut variable: impl FnMut(&str) -> Option<String>) -> i32 {
    if let Some(forced) = variable("FORCE_COLOR") {
        return match &*forced {
            "" | "1" | "true" => 4,
            "2" => 8,
            "3" => 24,
            _ => 1,
        };
    }
    let (terminal, color_terminal) = (variable("TERM").unwrap_or_default(), variable("COLORTERM"));
    let mut is_set = |name| variable(name).is_some_and(|value| !value.is_empty());
    let families = ["screen", "xterm", "vt100", "vt220", "rxvt", "color", "ansi", "cygwin", "linux", "konsole"];
    match () {
        () if is_set("NODE_DISABLE_COLORS") || is_set("NO_COLOR") || terminal == "dumb" => 1,
        () if is_set("TMUX") || matches!(color_terminal.as_deref(), Some("truecolor" | "24bit")) => 24,
        () if terminal.starts_with("xterm-256") => 8,
        () if families.iter().any(|family| terminal.contains(family)) || is_set("COLORTERM") => 4,
        () => 1,
    }
}

pub(crate) fn are_wanted(is_terminal: bool) -> bool {
    (is_terminal || std::env::var_os("FORCE_COLOR").is_some()) && depth(|name| std::env::var(name).ok()) > 2
}

/// `util.styleText(format, text, options)`
pub(crate) fn style_text(vm: &mut Vm, _: Value, args: Args) -> JsResult {
    let (mut text, options) = (vm.string_argument(args.get(1), "text")?, args.get(2));
    let formats = match vm.is_array(args.get(0))? {
        true => vm.list_from_array_like(args.get(0))?,
        false => List::from_slice(vm, &[args.get(0)]),
    };
    for &format in formats.iter().rev() {
        let [open, close] = match (sequences(vm, format)?, vm.describe(format)) {
            (Some(sequences), _) => sequences,
            (None, name) if name == "none" => continue,
            (None, name) => match true_color(&name) {
                Some(open) => [open, "\x1b[39m".into()],
                None => return Err(vm.wrong_value("format", "must be the name of a style", format)),
            },
        };
        // A style that ends inside the text is started again. Bold and dim end together, so that end is kept.
        let (inner, end) = text.strip_suffix(&close).map_or((&*text, ""), |inner| (inner, &close));
        let again = if close == "\x1b[22m" { format!("{close}{open}") } else { open.clone() };
        text = format!("{open}{}{end}{close}", inner.replace(&close, &again));
    }
    if vm.member(options, "validateStream")? != Value::FALSE {
        let stream = match vm.member(options, "stream")? {
            Value::UNDEFINED => builtin::load(vm, "process").and_then(|process| vm.member(process, "stdout"))?,
            stream => stream,
        };
        if !are_wanted(vm.flag(stream, "isTTY")?) {
            return Ok(args.get(1));
        }
    }
    vm.checked_string(&text)
}

/// The sequence for `#rgb` or `#rrggbb`.
fn true_color(name: &str) -> Option<String> {
    let digits: Vec<u32> = name.strip_prefix('#')?.chars().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
    let [red, green, blue] = match digits[..] {
        [red, green, blue] => [red * 17, green * 17, blue * 17],
        [a, b, c, d, e, f] => [a * 16 + b, c * 16 + d, e * 16 + f],
        _ => return None,
    };
    Some(format!("\x1b[38;2;{red};{green};{blue}m"))
}
