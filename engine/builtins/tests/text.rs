//! Strings, regular expressions, JSON and URIs give what Node gives, with and without constant collection.

use thermos_builtins::LIBRARY;
use thermos_vm::{Options, OwnedVm, Value};

/// A script, and its value as JSON or the first line of its error.
#[rustfmt::skip]
const CASES: &[(&str, &str)] = &[
    (r#"JSON.parse('{"1":1,"a":2,"0":3,"a":4,"__proto__":5}')"#, r#"{"0":3,"1":1,"a":4,"__proto__":5}"#),
    (r#"JSON.parse('[{"a":1,"b":2},{"a":3,"b":4},{"b":1,"a":2},{"a":1},{"a":1,"a":2}]')"#,
     r#"[{"a":1,"b":2},{"a":3,"b":4},{"b":1,"a":2},{"a":1},{"a":2}]"#),
    (r#"JSON.parse('[0.1,-2.50,123456789012345678,1.5E-3,"\\ud83d\\ude00\\ud83d"]')"#,
     r#"[0.1,-2.5,123456789012345680,0.0015,"😀\ud83d"]"#),
    (r#"JSON.parse('[1.0,{"a":"x"}]', (key, value, context) => context.source ?? value)"#, r#"["1.0",{"a":"\"x\""}]"#),
    ("JSON.parse('['.repeat(2000) + ']'.repeat(2000)).length", "1"),
    (r"JSON.parse('[1,\n2 3]')",
     "SyntaxError: Expected ',' or ']' after array element in JSON at position 6 (line 2 column 3)"),
    ("JSON.parse('[1,2,3,4,5,6,7,8,9,10,x,12,13,14,15,16]')",
     r#"SyntaxError: Unexpected token 'x', ...",7,8,9,10,x,12,13,14"... is not valid JSON"#),
    ("JSON.stringify({a: [], c: [1, {d: undefined}], 1: new Number(3)}, null, 1)",
     r#""{\n \"1\": 3,\n \"a\": [],\n \"c\": [\n  1,\n  {}\n ]\n}""#),
    ("({a: 1, get b() { delete this.c; this.z = 1; return 2 }, c: 3, d: 4})", r#"{"a":1,"b":2,"d":4}"#),
    ("{ let root = {}, at = root; for (let i = 0; i < 50; i++) at = at['k' + i] = {}; at.z = root; root }",
     "TypeError: Converting circular structure to JSON"),
    ("{ let shared = [], at = [shared, shared]; for (let i = 0; i < 40; i++) at = [at]; JSON.stringify(at).length }",
     "87"),
    ("new RegExp('(', 'g')", "SyntaxError: Invalid regular expression: /(/g: Unterminated group"),
    (r"new RegExp('/[/]\n').source", r#""\\/[/]\\n""#),
    ("/(?<a>a)(?<b>x)?/d.exec('ba').indices.groups", r#"{"a":[1,2]}"#),
    ("[/(b)(c)?/.test('abd'), RegExp.$1, RegExp.$2, RegExp.leftContext, RegExp.input]", r#"[true,"b","","a","abd"]"#),
    (r#"'abc'.replace(/(b)/, "$1|$2|$01|$10|$0|$&|$'|$$|$<a>|$")"#, r#""ab|$2|b|b0|$0|b|c|$|$<a>|$c""#),
    ("'abc'.replace(/(?<a>b)/, '$<a>$<z>$<a')", r#""ab$<ac""#),
    (r"('x'.repeat(300) + 'b' + 'y'.repeat(300)).replace(/b/g, 'σ').replace(/(.)\1+/g, run => run.length)",
     r#""300σ300""#),
    ("'😀😀'.replace(/(?:)/gu, '-')", r#""-😀-😀-""#),
    (r"['a1b22c'.split(/(\d)+/), 'abc'.split(/(?:)/, 2), 'a,b,'.split(/,/y), 'ab'.split(/$/)]",
     r#"[["a","1","b","2","c"],["a","b"],["a","b",""],["ab"]]"#),
    ("'a,'.repeat(100).split(',').length", "101"),
    (r"['\u0100\u0201\u0302'.indexOf('\u0201\u0302'), '\u0100\u0201\u0302'.indexOf('\u0101\u0202')]", "[1,-1]"),
    (r"['σa\u6100'.lastIndexOf('a'), '\u6100σa'.indexOf('a')]", "[1,2]"),
    (r"['ΑΣ ΑΣΑ\ud800'.toLowerCase(), 'ßÿ'.toUpperCase(), 'I'.toLocaleLowerCase('tr')]",
     r#"["ας ασα\ud800","SSŸ","ı"]"#),
    ("['a', 'B', 'A', 'é', 'f', '_', '10', '2'].sort((a, b) => a.localeCompare(b))",
     r#"["_","10","2","a","A","B","é","f"]"#),
    ("['a10'.localeCompare('a2', undefined, {numeric: true}), 'ä'.localeCompare('z', 'sv')]", "[1,1]"),
    ("'ab'.repeat(2 ** 29)", "RangeError: Invalid string length"),
    ("[encodeURI('a b/é😀#'), decodeURI('%2f%41%C3%A9'), escape('é σ'), unescape('%u03c3%e9%u')]",
     r#"["a%20b/%C3%A9%F0%9F%98%80#","%2fAé","%E9%20%u03C3","σé%u"]"#),
    ("decodeURIComponent('%c0%80')", "URIError: URI malformed"),
];

const SHOW: &str = "script => {
    try { return JSON.stringify((0, eval)(script)) } catch (error) { return String(error).split('\\n')[0] }
}";

#[test]
fn scripts_give_their_values() {
    for collect_always in [false, true] {
        let mut options = Options::default();
        options.stress.gc = collect_always;
        OwnedVm::new(options, LIBRARY, None).unwrap().run(|vm| {
            let show = vm.new_string(SHOW);
            let show = vm.indirect_eval(show.into()).unwrap();
            for &(script, expected) in CASES {
                let argument = vm.new_string(script);
                let shown = vm.call(show, Value::UNDEFINED, &[argument.into()]).unwrap();
                assert_eq!(vm.to_rust_string(shown).unwrap(), expected, "{script}");
            }
        });
    }
}
