//! The strings that a source spells, and the property keys that they make.

use std::borrow::Cow;

use oxc_ast::ast::{Expression, PropertyKey, RegExpLiteral, StringLiteral, TemplateElement};
use thermos_bytecode::Atom;
use thermos_regexp::Flags;

use crate::Interner;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Text<'a> {
    pub text: Cow<'a, str>,
    /// If set, U+FFFD and four hex digits stand for one code unit. That is how oxc keeps lone surrogates.
    escaped: bool,
}

impl<'a> From<&'a str> for Text<'a> {
    fn from(text: &'a str) -> Self {
        Text { text: text.into(), escaped: false }
    }
}

impl<'a> Text<'a> {
    pub fn of_string(literal: &StringLiteral<'a>) -> Self {
        Text { text: literal.value.as_str().into(), escaped: literal.lone_surrogates }
    }

    pub fn of_template(element: &TemplateElement<'a>) -> Option<Self> {
        Some(Text { text: element.value.cooked?.as_str().into(), escaped: element.lone_surrogates })
    }

    /// The value of a string literal, or of a template with no substitution.
    pub fn of_expression(expression: &Expression<'a>) -> Option<Self> {
        match expression {
            Expression::StringLiteral(literal) => Some(Self::of_string(literal)),
            Expression::TemplateLiteral(template) if template.expressions.is_empty() => {
                Self::of_template(&template.quasis[0])
            }
            _ => None,
        }
    }

    /// The name of a key that is not computed. A private name comes with its `#`.
    pub fn of_key(key: &PropertyKey<'a>, computed: bool) -> Option<Self> {
        let owned = |text: String| Text { text: text.into(), escaped: false };
        match key {
            _ if computed => None,
            PropertyKey::StaticIdentifier(name) => Some(name.name.as_str().into()),
            PropertyKey::PrivateIdentifier(name) => Some(owned(format!("#{}", name.name))),
            PropertyKey::StringLiteral(literal) => Some(Self::of_string(literal)),
            PropertyKey::NumericLiteral(literal) => Some(owned(ryu_js::Buffer::new().format(literal.value).into())),
            PropertyKey::BigIntLiteral(literal) => Some(literal.value.as_str().into()),
            _ => None,
        }
    }

    pub fn with_prefix(&self, prefix: &str) -> Self {
        Text { text: format!("{prefix}{}", self.text).into(), escaped: self.escaped }
    }

    pub fn is_well_formed(&self) -> bool {
        !self.escaped || String::from_utf16(&self.units()).is_ok()
    }

    /// The value, if this is the canonical text of an array index.
    pub fn as_index(&self) -> Option<u32> {
        match self.text.as_bytes() {
            [b'0'] | [b'1'..=b'9', ..] => self.text.parse().ok().filter(|&index| index != u32::MAX),
            _ => None,
        }
    }

    pub fn units(&self) -> Vec<u16> {
        if !self.escaped {
            return self.text.encode_utf16().collect();
        }
        let mut pieces = self.text.split('\u{FFFD}');
        let mut units: Vec<u16> = pieces.next().unwrap_or_default().encode_utf16().collect();
        for (digits, rest) in pieces.filter_map(|piece| piece.split_at_checked(4)) {
            units.extend(u16::from_str_radix(digits, 16));
            units.extend(rest.encode_utf16());
        }
        units
    }

    pub fn intern(&self, names: &mut dyn Interner) -> Atom {
        if self.escaped { names.intern_utf16(&self.units()) } else { names.intern(&self.text) }
    }
}

/// None for `u` with `v`.
pub fn regexp_flags(literal: &RegExpLiteral<'_>) -> Option<Flags> {
    Flags::parse(&literal.regex.flags.to_inline_string().encode_utf16().collect::<Vec<u16>>())
}

/// Where the first token at or after `position` starts.
pub fn next_token(source: &str, position: u32) -> u32 {
    let mut rest = source.get(position as usize..).unwrap_or_default();
    loop {
        rest = rest.trim_start();
        let comment_end = match rest.as_bytes() {
            [b'/', b'*', ..] => rest[2..].find("*/").map(|end| end + 4),
            [b'/', b'/', ..] => rest.find(['\n', '\r', '\u{2028}', '\u{2029}']),
            _ => return (source.len() - rest.len()) as u32,
        };
        rest = &rest[comment_end.unwrap_or(rest.len())..];
    }
}
