//! Patterns give the results and the errors that Node gives.

use thermos_regexp::{Flags, Matcher, Program, SyntaxError, Text, UNSET, compile};

fn units(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}

fn program(source: &str, flags: &str) -> Result<Vec<u32>, SyntaxError> {
    compile(Text::Utf16(&units(source)), Flags::parse(&units(flags)).unwrap())
}

/// The groups joined by commas, with `~` for one that is unset, or `null`.
fn exec(source: &str, flags: &str, text: &str) -> String {
    let (words, text, mut matcher) = (program(source, flags).unwrap(), units(text), Matcher::new());
    let Some(groups) = matcher.find(Program::new(&words), None, Text::Utf16(&text), 0).unwrap() else {
        return "null".into();
    };
    let show = |group: &[u32]| match *group {
        [UNSET, UNSET] => "~".into(),
        _ => String::from_utf16_lossy(&text[group[0] as usize..group[1] as usize]),
    };
    groups.chunks(2).map(show).collect::<Vec<_>>().join(",")
}

#[rustfmt::skip]
const MATCHES: &[(&str, &str, &str, &str)] = &[
    (r"(a|ab)(c|bcd)(d*)", "", "abcd", "abcd,a,bcd,"),
    (r"(z)((a+)?(b+)?(c))*", "", "zaacbbbcac", "zaacbbbcac,z,ac,a,~,c"),
    (r"(a*)*", "", "b", ",~"),
    (r"([abcdefghijklmnopqrstuvwxyz0-4\]5-9]+)[-][abcdefghijklmnopqrstuvwxyz0-4\]5-9]", "", "A]a-7", "]a-7,]a"),
    (r"[^abcdefghijklmnopqrstuvwxyz0-45-9](?<=[^abcdefghijklmnopqrstuvwxyz0-45-9]{2})", "", "aAbBC", "C"),
    (r"[abcdefghijklmnopqrstuvwxyz0-45-9](?i:[abcdefghijklmnopqrstuvwxyz0-45-9])", "", "AaB", "aB"),
    (r"[[abcdefghijklmnopqrstuvwxyz]--[a-x]][x][[abcdefghijklmnopqrstuvwxyz]--[a-x]]", "v", "axyxz", "yxz"),
    (r"(a*)+", "", "b", ","),
    (r"(?:a|){3}b", "", "aab", "aab"),
    (r"a{2,3}?a", "", "aaaa", "aaa"),
    (r"in|int|integer|if", "", "integer", "in"),
    (r"(?:in|if|int|integer)\b", "", "integer", "integer"),
    (r"(?=(a+))a*b\1", "", "baaabac", "aba,a"),
    (r"(.*?)a(?!(a+)b\2c)\2(.*)", "", "baaabaac", "baaabaac,ba,~,abaac"),
    (r"(?<=(\d+)(\d+))$", "", "1053", ",1,053"),
    (r"(?<=\1(a))b", "", "aab", "b,a"),
    (r"(?:(?<x>a)|(?<x>b))\k<x>", "", "abb", "bb,~,b"),
    (r"(?<\u0061>.)\k<a>", "", "xyy", "yy,y"),
    (r"(?i:a)b\1", "", "AB\x01Ab\x01", "Ab\x01"),
    (r"^b$", "m", "a\nb\u{2028}", "b"),
    (r"\s+$", "", "a  b  ", "  "),
    (r"b", "y", "ab", "null"),
    (r"[\cA\c1]+\400\8\c", "", "\x01\x11 08\\c", "\x01\x11 08\\c"),
    (r"a{,2}{", "", "a{,2}{", "a{,2}{"),
    (r"a{0,99999999999999999999}", "", "aa", "aa"),
    (r"k", "i", "\u{212a}", "null"),
    (r"k\b", "iu", "\u{212a}", "\u{212a}"),
    (r"σ+", "i", "Σςσ", "Σςσ"),
    (r"(𐐀)\1", "iu", "𐐀𐐨", "𐐀𐐨,𐐀"),
    (r"^.$", "u", "😀", "😀"),
    (r"\ude00", "u", "😀", "null"),
    (r"\P{Ll}", "iu", "a", "a"),
    (r"\P{Ll}", "iv", "a", "null"),
    (r"[\p{L}--[a-z]]+", "v", "aéΩz", "éΩ"),
    (r"[\q{ab|abc|}a]", "v", "abc", "abc"),
    (r"\p{RGI_Emoji}", "v", "x👩🏽‍🚒", "👩🏽‍🚒"),
    (r"\p{scx=Greek}", "u", "aΩ", "Ω"),
];

#[rustfmt::skip]
const ERRORS: &[(&str, &str, &str)] = &[
    (r"(", "", "Unterminated group"),
    (r")", "", "Unmatched ')'"),
    (r"[a", "", "Unterminated character class"),
    (r"a**", "", "Nothing to repeat"),
    (r"(?<a>?:)", "", "Nothing to repeat"),
    (r"[b-a]", "", "Range out of order in character class"),
    (r"a{2,1}", "", "numbers out of order in {} quantifier"),
    (r"a\", "u", r"\ at end of pattern"),
    (r"\a", "u", "Invalid escape"),
    (r"\p{Nothing}", "u", "Invalid property name"),
    (r"(?<1>)", "", "Invalid capture group name"),
    (r"(?:(?<a>)|b)(?:c|(?<a>))", "", "Duplicate capture group name"),
    (r"(?<a>)\k<b>", "", "Invalid named capture referenced"),
];

#[test]
fn patterns_match() {
    for &(source, flags, text, expected) in MATCHES {
        assert_eq!(exec(source, flags, text), expected, "/{source}/{flags}");
    }
}

#[test]
fn bad_patterns_are_refused() {
    for &(source, flags, message) in ERRORS {
        assert_eq!(program(source, flags), Err(message.into()), "/{source}/{flags}");
    }
}

#[test]
fn flags_parse_and_print_in_order() {
    assert_eq!(Flags::parse(&units("ygdi")).unwrap().to_string(), "dgiy");
    assert!(["gg", "uv", "x"].iter().all(|flags| Flags::parse(&units(flags)).is_none()));
}

#[test]
fn names_are_listed_with_their_groups() {
    let words = program("(?<first>a)(b)(?<π>c)", "").unwrap();
    assert_eq!(Program::new(&words).group_names().collect::<Vec<_>>(), [("first", 1), ("π", 3)]);
}

#[test]
fn deep_nesting_works_up_to_the_limit() {
    let nested = |open: &str, close: &str, depth: usize| open.repeat(depth) + "a" + &close.repeat(depth);
    assert_eq!(exec(&nested("(?:bc|bd|b", ")?", 4000), "", "bbb"), "bbb");
    assert_eq!(exec(&nested("[", "]", 4000), "v", "a"), "a");
    assert_eq!(program(&nested("(", ")", 100_000), ""), Err("Regular expression too large".into()));
}

#[test]
fn a_long_text_needs_no_recursion() {
    let text = "ab".repeat(1_000_000);
    assert_eq!(exec("(a|b)*", "", &text), text + ",b");
}
