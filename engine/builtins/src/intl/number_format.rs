//! Numbers as American English writes them: `Intl.NumberFormat` and `toLocaleString`.

use thermos_vm::bigint::load_bigint;
use thermos_vm::{External, NativeFn};

use super::options::{Options, out_of_range};
use super::parts::Parts;
use super::{bound_method, new_instance, state_of};
use crate::number::format::increment_digits;
use crate::support::*;

/// The currencies that are not written as their codes.
const SYMBOLS: &str = "AUDA$ BRLR$ CADCA$ CNYCN¥ EUR€ GBP£ HKDHK$ ILS₪ INR₹ JPY¥ KRW₩ MXNMX$ NZDNZ$ PHP₱ TWDNT$ USD$ \
                       VND₫ XAFFCFA XCDEC$ XCGCg. XOFF\u{202f}CFA XPFCFPF";
const WITHOUT_DECIMALS: &str = "AFN ALL BIF CLP COP DJF GNF HUF IDR IQD IRR ISK JPY KMF KPW KRW LAK LBP MGA MMK PKR \
                                PYG RWF SLL SOS SYP UGX VND VUV XAF XOF XPF YER";
const WITH_THREE_DECIMALS: &str = "BHD JOD KWD LYD OMR TND";
/// The short and long names of the powers of a thousand.
const POWERS: [(&str, &str); 4] = [("K", "thousand"), ("M", "million"), ("B", "billion"), ("T", "trillion")];

pub(super) fn install(intl: &mut Builder) {
    let construct: NativeFn = |vm, _, args| {
        let format = NumberFormat::new(vm, args, "Intl.NumberFormat")?;
        new_instance(vm, args, format)
    };
    super::define_class(intl, "NumberFormat", construct)
        .method("formatToParts", 1, |vm, this, args| Ok(parts_of_argument(vm, this, args)?.into_array(vm)))
        .getter("format", |vm, this, args| {
            let format: NativeFn = |vm, _, args| Ok(parts_of_argument(vm, args.data(), args)?.into_text(vm));
            bound_method::<NumberFormat>(vm, this, args, 1, format)
        });
}

fn parts_of_argument(vm: &mut Vm, instance: Value, args: Args) -> JsResult<Parts> {
    let value = vm.to_numeric(args.get(0))?;
    let decimal = match value.as_bigint() {
        Some(bigint) => load_bigint(bigint).to_string(),
        None => vm.to_number(value)?.to_string(),
    };
    Ok(state_of::<NumberFormat>(vm, instance, args)?.parts(&decimal))
}

/// `decimal` is a number or a BigInt as Rust displays it.
pub fn format_number(vm: &mut Vm, decimal: &str, args: Args) -> JsResult {
    Ok(NumberFormat::new(vm, args, "Number.prototype.toLocaleString")?.parts(decimal).into_text(vm))
}

/// Digits with no zero at either end, and how many places from their start the point is.
struct Digits {
    text: String,
    point: i32,
}

impl Digits {
    fn new(magnitude: &str, shift: i32) -> Digits {
        let (all, point) = (magnitude.replace('.', ""), magnitude.find('.').unwrap_or(magnitude.len()));
        let leading = all.len() - all.trim_start_matches('0').len();
        let point = if leading == all.len() { 1 } else { point as i32 - leading as i32 + shift };
        Digits { text: all.trim_matches('0').into(), point }
    }

    fn round(&mut self, precision: Precision) {
        let kept = match precision {
            Precision::Decimals(_, most) => self.point + most,
            Precision::Significant(_, most) => most,
            Precision::Compact => self.point.max(2),
        };
        let rounds_up = self.at(kept) >= '5';
        self.text.truncate(kept.max(0) as usize);
        if rounds_up {
            increment_digits(&mut self.text);
            self.point += self.text.len() as i32 - kept;
        }
        self.text.truncate(self.text.trim_end_matches('0').len());
    }

    fn at(&self, place: i32) -> char {
        self.text.as_bytes().get(place as usize).map_or('0', |&digit| digit.into())
    }
}

/// The least and the most digits.
#[derive(Clone, Copy)]
enum Precision {
    Decimals(i32, i32),
    Significant(i32, i32),
    /// Two digits, or all before the point.
    Compact,
}

impl Precision {
    /// <https://tc39.es/ecma402/#sec-setnumberformatdigitoptions>
    fn new(vm: &mut Vm, options: Options, usual: (i32, i32), is_compact: bool) -> JsResult<Precision> {
        let least = options.count(vm, "minimumFractionDigits", 0, 100)?;
        let most = options.count(vm, "maximumFractionDigits", 0, 100)?;
        let fewest = options.count(vm, "minimumSignificantDigits", 1, 21)?;
        let significant = options.count(vm, "maximumSignificantDigits", fewest.unwrap_or(1) as u8, 21)?;
        Ok(match (least, most) {
            _ if fewest.or(significant).is_some() => Self::Significant(fewest.unwrap_or(1), significant.unwrap_or(21)),
            (None, None) if is_compact => Self::Compact,
            (Some(least), Some(most)) if most < least => return Err(out_of_range(vm, "maximumFractionDigits")),
            (_, Some(most)) => Self::Decimals(least.unwrap_or(usual.0.min(most)), most),
            (_, None) => Self::Decimals(least.unwrap_or(usual.0), usual.1.max(least.unwrap_or(0))),
        })
    }
}

struct NumberFormat {
    currency: Option<String>,
    is_percentage: bool,
    /// "short" or "long".
    compact: Option<&'static str>,
    /// The least number of digits before the point.
    width: i32,
    precision: Precision,
    /// How many digits before the point it takes to have commas.
    grouped_from: i32,
    sign_display: &'static str,
}

impl External for NumberFormat {}

impl NumberFormat {
    fn new(vm: &mut Vm, args: Args, owner: &'static str) -> JsResult<NumberFormat> {
        let (options, _) = Options::in_english(vm, args, owner)?;
        let style = options.word(vm, "style", "decimal percent currency", "unit")?;
        let code = match options.text(vm, "currency")? {
            None if style == Some("currency") => {
                return Err(vm.type_error("Currency code is required with currency style."));
            }
            Some(code) if code.len() != 3 || !code.bytes().all(|byte| byte.is_ascii_alphabetic()) => {
                return Err(vm.range_error(&format!("Invalid currency code : {code}")));
            }
            code => code.filter(|_| style == Some("currency")).map(|code| code.to_ascii_uppercase()),
        };
        let shows_code = options.word(vm, "currencyDisplay", "symbol code", "narrowSymbol name")? == Some("code");
        let is_percentage = style == Some("percent");
        let notations = if is_percentage { "standard" } else { "standard compact" };
        let is_compact = options.word(vm, "notation", notations, "compact scientific engineering")? == Some("compact");
        for (name, usual) in [
            ("currencySign", "standard"),
            ("roundingIncrement", "1"),
            ("roundingMode", "halfExpand"),
            ("roundingPriority", "auto"),
            ("trailingZeroDisplay", "auto"),
        ] {
            options.word(vm, name, usual, "*")?;
        }
        let decimals = match code.as_deref().filter(|_| !is_compact) {
            Some(code) if WITHOUT_DECIMALS.contains(code) => (0, 0),
            Some(code) if WITH_THREE_DECIMALS.contains(code) => (3, 3),
            Some(_) => (2, 2),
            None => (0, if is_percentage { 0 } else { 3 }),
        };
        let width = options.count(vm, "minimumIntegerDigits", 1, 21)?.unwrap_or(1);
        let precision = Precision::new(vm, options, decimals, is_compact)?;
        let length = options.word(vm, "compactDisplay", "short long", "")?.filter(|_| code.is_none());
        let grouped_from = match options.get(vm, "useGrouping")? {
            Some(Value::TRUE) => 4,
            Some(value) if !value.is_truthy() => i32::MAX,
            _ => match options.word(vm, "useGrouping", "auto always min2 true false", "")? {
                Some("always") => 4,
                grouping => 4 + i32::from(is_compact || grouping == Some("min2")),
            },
        };
        let sign_display = options.word(vm, "signDisplay", "auto never always exceptZero negative", "")?;
        let symbol = |code: &str| SYMBOLS.split(' ').find_map(|entry| entry.strip_prefix(code)).filter(|_| !shows_code);
        Ok(NumberFormat {
            currency: code.map(|code| symbol(&code).unwrap_or(&code).into()),
            is_percentage,
            compact: is_compact.then_some(length.unwrap_or("short")),
            width,
            precision,
            grouped_from,
            sign_display: sign_display.unwrap_or("auto"),
        })
    }

    /// The digits to show, and the power of a thousand that they count.
    fn rounded(&self, magnitude: &str) -> (Digits, usize) {
        let (mut digits, mut power) = (Digits::new(magnitude, if self.is_percentage { 2 } else { 0 }), 0);
        // Rounding may reach the next power.
        for _ in 0..2 {
            while self.compact.is_some() && digits.point > 3 && power < POWERS.len() {
                (digits.point, power) = (digits.point - 3, power + 1);
            }
            digits.round(self.precision);
        }
        (digits, power)
    }

    fn parts(&self, decimal: &str) -> Parts {
        let (magnitude, mut parts) = (decimal.trim_start_matches('-'), Parts::default());
        let rounded = magnitude.starts_with(|first: char| first.is_ascii_digit()).then(|| self.rounded(magnitude));
        let is_zero = rounded.as_ref().map_or(magnitude == "NaN", |(digits, _)| digits.text.is_empty());
        match (self.sign_display, magnitude.len() < decimal.len()) {
            ("never", _) | ("auto" | "negative", false) => {}
            ("exceptZero" | "negative", _) if is_zero => {}
            (_, true) => parts.push("minusSign", "-"),
            (_, false) => parts.push("plusSign", "+"),
        }
        if let Some(currency) = &self.currency {
            parts.push("currency", currency);
            if rounded.is_some() && currency.ends_with(|last: char| last.is_ascii_alphabetic() || last == '.') {
                parts.push("literal", "\u{a0}");
            }
        }
        match rounded {
            Some((digits, power)) => {
                self.push_digits(&mut parts, &digits);
                match POWERS.get(power.wrapping_sub(1)) {
                    Some(&(_, name)) if self.compact == Some("long") => parts.join(" ", "compact", Some(name.into())),
                    Some(&(letter, _)) => parts.push("compact", letter),
                    None => {}
                }
            }
            None if is_zero => parts.push("nan", "NaN"),
            None => parts.push("infinity", "∞"),
        }
        if self.is_percentage {
            parts.push("percentSign", "%");
        }
        parts
    }

    fn push_digits(&self, parts: &mut Parts, digits: &Digits) {
        let between = |from: i32, to: i32| (from..to).map(|place| digits.at(digits.point + place)).collect::<String>();
        let mut left = digits.point.max(self.width);
        let is_grouped = left >= self.grouped_from;
        while left > 0 {
            let rest = if is_grouped { (left - 1) / 3 * 3 } else { 0 };
            parts.push("integer", between(-left, -rest));
            if rest > 0 {
                parts.push("group", ",");
            }
            left = rest;
        }
        let least = match self.precision {
            Precision::Decimals(least, _) => least,
            Precision::Significant(fewest, _) => fewest - digits.point,
            Precision::Compact => 0,
        };
        let decimals = if digits.text.is_empty() { least } else { least.max(digits.text.len() as i32 - digits.point) };
        if decimals > 0 {
            parts.push("decimal", ".");
            parts.push("fraction", between(0, decimals));
        }
    }
}
