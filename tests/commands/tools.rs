//! The commands and options that show what Thermos does.

use serde_json::Value;

use crate::support::Project;

const MAIN: &str = "function add(x, y) { return x + y; }
function unused() { return 'never'; }
let sum = 0;
for (let i = 0; i < 100; i++) sum = add(sum, i);
console.log(sum);";

#[test]
fn inspect_lists_what_ran_and_what_did_not() {
    let project = Project::new(&[("main.js", MAIN)]);
    project.run(&["inspect", "main.js"]).failed(1, "has no cache entry");
    project.compile(&["main.js", "--train"]).succeeded();
    project.heat("main.js");
    project.compile(&["main.js", "--train", "--exe"]).succeeded();
    for file in ["main.thc", "main", "main.js"] {
        let contents: Value =
            serde_json::from_str(&project.run(&["inspect", file, "--json"]).succeeded().stdout).unwrap();
        let find = |list: &str, key: &str, ending: &str| {
            let mut items = contents[list].as_array().unwrap().iter();
            items.find(|item| item[key].as_str().unwrap().ends_with(ending)).unwrap().clone()
        };
        assert_eq!(contents["load"], "hot");
        assert_eq!(contents["expires"].is_null(), file != "main.js");
        assert_eq!(find("functions", "name", "unused")["tier"], "bytecode");
        assert!(find("functions", "name", "add")["calls"].as_u64().unwrap() >= 100);
        assert_eq!(find("modules", "path", "main.js")["bytes_never_run"], MAIN.lines().nth(1).unwrap().len());
        assert!(project.run(&["inspect", file]).succeeded().stdout.contains("main.js:2)"));
        assert_eq!(find("functions", "name", "unused")["line"], 2);
    }
}

#[test]
fn each_stage_is_shown_even_when_the_script_is_hot() {
    let project = Project::new(&[("main.js", MAIN)]);
    project.heat("main.js");
    for (option, shown) in [
        ("--print-tokens", "return"),
        ("--print-ast", "ReturnStatement"),
        ("--print-scopes", "sum"),
        ("--print-bytecode", "Return"),
    ] {
        let output = project.run(&[option, "main.js"]).succeeded().stdout;
        assert!(output.contains(shown) && output.ends_with("4950\n"), "{option}: {output}");
    }
}

#[test]
fn an_executable_passes_every_argument_to_its_program() {
    let project = Project::new(&[("tool.js", "console.log(process.argv.slice(2).join())")]);
    project.compile(&["tool.js", "--exe", "-o", "plain"]).succeeded();
    for _ in 0..10 {
        project
            .finish(&mut project.command(project.path("plain").to_str().unwrap(), &["a"]))
            .printed("a\n")
            .loaded("warm");
    }
    project.compile(&["tool.js", "--exe", "--train"]).succeeded();
    std::fs::remove_file(project.path("tool.js")).unwrap();
    let mut tool = project.command(project.path("tool").to_str().unwrap(), &["cache", "--help", "-e"]);
    project.finish(&mut tool).printed("cache,--help,-e\n").loaded("hot");
    project.shell("head -c -20000 tool >cut && chmod +x cut && THERMOS_CACHE=off ./cut").failed(1, "damaged");
}

#[test]
fn debug_print_shows_slots_and_elements() {
    let code = "%DebugPrint({ x: 1, 0: 'first' })";
    let output = Project::new(&[]).run(&["--allow-natives-syntax", "-e", code]).succeeded().stdout;
    assert!(["shape ", "slot 0 (inline +16): x = 1", "first"].iter().all(|part| output.contains(part)), "{output}");
    Project::new(&[]).run(&["-e", code]).failed(1, "SyntaxError");
}

#[test]
fn each_trace_says_what_where_and_why_on_standard_error() {
    let code =
        "function get(o) {\n  return o.a + 1;\n}\nfor (let i = 0; i < 9; i++) get({ a: i });\nget({ b: 1, a: '' });";
    let project = Project::new(&[("main.js", code)]);
    for (options, parts) in [
        ("--trace-opt --stress tier-up", ["[opt] compiling get (", "main.js:1:", "it is hot"]),
        ("--trace-deopt --stress tier-up", ["[deopt] get (", "main.js:2:", "GetNamed"]),
        ("--trace-ic", ["[ic] GetNamed at get (", "main.js:2:", "polymorphic"]),
        ("--trace-gc --stress gc", ["[gc] ", "main.js:", " KiB to "]),
    ] {
        let run = project.shell(&format!("THERMOS_CACHE=off thermos {options} main.js")).succeeded();
        let is_traced = run.stderr.lines().any(|line| parts.iter().all(|part| line.contains(part)));
        assert!(is_traced && run.stdout.is_empty(), "{options}: {}", run.stderr);
    }
}

#[test]
fn a_file_is_read_as_the_options_say() {
    let code = "var shared = 1; console.log(typeof this, typeof module, globalThis.shared, typeof first, typeof $262)";
    let project = Project::new(&[("compare", code), ("first.js", "let first = 1;")]);
    for (options, expected) in [
        ("", "object object undefined undefined undefined\n"),
        ("--module", "undefined undefined undefined undefined undefined\n"),
        ("--script", "object undefined 1 undefined undefined\n"),
    ] {
        for load in ["cold", "warm", "hot"] {
            project.shell(&format!("thermos {options} ./compare")).printed(expected).loaded(load);
        }
        project
            .shell(&format!("thermosc -q {options} compare && thermos compare.thc"))
            .printed(expected)
            .loaded("warm");
    }
    project
        .shell("thermos --include first.js --expose-test262 --script ./compare")
        .printed("object undefined 1 number object\n");
    project.shell("thermos --expose-test262 -e 'print(1); Promise.reject(2)'").printed("1\n");
    project.shell("thermos -e 'console.log(process.argv.slice(1).join())' a -b").printed("a,-b\n");
}
