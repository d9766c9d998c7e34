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
    for file in ["main.thc", "main.js"] {
        let contents: Value =
            serde_json::from_str(&project.run(&["inspect", file, "--json"]).succeeded().stdout).unwrap();
        let find = |list: &str, key: &str, ending: &str| {
            let mut items = contents[list].as_array().unwrap().iter();
            items.find(|item| item[key].as_str().unwrap().ends_with(ending)).unwrap().clone()
        };
        assert_eq!(contents["load"], "hot");
        assert_eq!(contents["expires"].is_null(), file == "main.thc");
        assert_eq!(find("functions", "name", "unused")["tier"], "bytecode");
        assert!(find("functions", "name", "add")["calls"].as_u64().unwrap() >= 100);
        assert_eq!(find("modules", "path", "main.js")["bytes_never_run"], MAIN.lines().nth(1).unwrap().len());
        assert!(project.run(&["inspect", file]).succeeded().stdout.contains("  add\n"));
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
fn compare_times_each_load() {
    let project = Project::new(&[("<b>.js", MAIN)]);
    project.run(&["compare", "<b>.js", "--runs", "2", "--json", "out.json", "--html", "out.html"]).succeeded();
    let result: Value = serde_json::from_slice(&project.read("out.json")).unwrap();
    assert!(["cold", "warm", "hot"].iter().all(|load| result["loads"][load]["median_ms"].is_number()), "{result}");
    let page = String::from_utf8(project.read("out.html")).unwrap();
    assert!(page.contains("<svg") && page.contains("&lt;b&gt;.js") && !page.contains("<b>.js"));
    assert!(project.entries().is_empty());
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
}

#[test]
fn debug_print_shows_slots_and_elements() {
    let code = "%DebugPrint({ x: 1, 0: 'first' })";
    let output = Project::new(&[]).run(&["--allow-natives-syntax", "-e", code]).succeeded().stdout;
    assert!(["shape ", "slot 0 (inline +16): x = 1", "first"].iter().all(|part| output.contains(part)), "{output}");
    Project::new(&[]).run(&["-e", code]).failed(1, "SyntaxError");
}
