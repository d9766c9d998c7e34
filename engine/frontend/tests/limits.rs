//! Large generated code compiles, and code past the limits gets an error.

mod support;

use thermos_frontend::{Goal, describe_callee};

fn compile(source: &str) -> Result<String, String> {
    support::listing(source, &Goal::CommonJs).map_err(|error| error.message)
}

fn each(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

/// Each is what opens a level, the innermost code, and what closes a level.
const NESTINGS: [(&str, &str, &str); 20] = [
    ("(", "a", ")"),
    ("[", "a", "]"),
    ("[1,2,", "a", "]"),
    ("{", "a", "}"),
    ("f(", "a", ")"),
    ("x={a:", "a", "}"),
    ("`${", "a", "}`"),
    ("!", "a", ""),
    ("a=", "a", ""),
    ("a**", "a", ""),
    ("a?b:", "c", ""),
    ("a=>", "a", ""),
    ("new ", "a", ""),
    ("", "a", ".b()"),
    ("", "a", "==b"),
    ("if(a)b;else ", "c", ""),
    ("for(let a of b)", "c", ""),
    ("function f(){", "a", "}"),
    ("try{", "a", "}finally{}"),
    ("(class{m(){", "a", "}})"),
];

#[test]
fn deep_nesting_compiles() {
    for (open, middle, close) in NESTINGS {
        let listing = compile(&(open.repeat(1_000) + middle + &close.repeat(1_000))).expect(open);
        assert!(!listing.contains("NewRangeError"), "{open}");
    }
}

#[test]
fn any_nesting_ends_without_a_crash() {
    for (open, middle, close) in NESTINGS {
        for count in [35_000, 140_000] {
            let source = open.repeat(count) + middle + &close.repeat(count);
            assert_eq!(compile(&source).unwrap_err(), "The code is nested too deeply", "{open}{close} {count}");
        }
    }
}

#[test]
fn long_code_compiles() {
    for source in [
        format!("x = a{}", " + a".repeat(200_000)),
        format!("if (a{}) b", " || a === 1".repeat(50_000)),
        format!("x = [{}]; f({0})", "a,".repeat(70_000)),
        format!("x = {{{}}}", each(70_000, |i| format!("k{i}: {i},"))),
        each(70_000, |i| format!("let v{i} = {i}\n")),
        each(30_000, |i| format!("function f{i}() {{ return f0 }}\n")),
    ] {
        assert!(!compile(&source).unwrap().contains("NewRangeError"));
    }
}

#[test]
fn callees_read_as_in_node() {
    for (source, at, expected) in [
        ("x = a.b.c(1)", "c(", "a.b.c"),
        ("f(1, ')').g()", "g(", "f(...).g"),
        ("a[i](2)", "(2", "a[i]"),
        ("a?.b()", "b(", "a?.b"),
        ("(0, m.f)()", "()", "(0 , m.f)"),
        ("new a.B(1)", "new", "a.B"),
        ("(function () {}).x()", "x(", "(intermediate value).x"),
    ] {
        assert_eq!(describe_callee(source, source.find(at).unwrap() as u32), expected);
    }
}
