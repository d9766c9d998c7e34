//! How `thermos` ends when something is wrong.

use crate::support::{Project, THERMOS};

#[test]
fn a_syntax_error_names_file_line_and_column() {
    let run = Project::new(&[("main.js", "let a = 1;\r\nlet é = (;\n")]).run(&["main.js"]).failed(1, "main.js:2:10");
    assert!(run.stderr.contains("SyntaxError: ") && run.stderr.contains("let é = (;\n         ^"), "{}", run.stderr);
}

#[test]
fn an_uncaught_error_shows_its_line_and_stack_in_every_load() {
    let project = Project::new(&[("main.js", "function inner(o) {\n  return o.a.b;\n}\ninner({});")]);
    let shown = ["cold", "warm", "hot"].map(|load| {
        project
            .run(&["main.js"])
            .failed(1, "TypeError: Cannot read properties of undefined (reading 'b')")
            .loaded(load)
            .stderr
    });
    assert!(shown[0].contains("  return o.a.b;") && shown[0].contains("main.js:2:14)"), "{}", shown[0]);
    assert!(shown.iter().all(|text| *text == shown[0]));
}

#[test]
fn a_stack_overflow_can_be_caught_in_every_tier() {
    let code =
        "const o = { get g() { return this.g; } }; function f() { return [1].map(f); } function g() { return g() + 1; }
        for (const run of [() => o.g, f, g]) try { run(); } catch (error) { console.log(error.name); }";
    for tier in ["interpreter", "baseline", "optimized"] {
        Project::new(&[])
            .run(&["--max-tier", tier, "--stress", "tier-up", "-e", code])
            .printed(&"RangeError\n".repeat(3));
    }
}

#[test]
fn a_full_heap_ends_with_an_error_and_a_report() {
    let run =
        Project::new(&[]).run(&["--max-heap", "48MiB", "-e", "for (;;) globalThis.list = { next: globalThis.list };"]);
    assert!(run.failed(1, "out of memory").count("collections") > 0);
}

#[test]
fn starts_in_a_small_address_space() {
    let (project, command) =
        (Project::new(&[]), format!("ulimit -v 1048576; exec '{THERMOS}' -e 'console.log(`${{6 * 7}}`)'"));
    project.finish(&mut project.command("sh", &["-c", &command])).printed("42\n");
}

#[test]
fn a_wrong_command_line_exits_with_2() {
    let project = Project::new(&[("main.js", "console.log(process.argv.slice(2).join())")]);
    project.run(&["--no-such-option", "main.js"]).failed(2, "--no-such-option");
    project.run(&["--v8-options"]).printed("");
    project.run(&[]).failed(2, "Usage");
    project.run_with(&[("THERMOS_CACHE", "sometimes")], &["main.js"]).failed(2, "THERMOS_CACHE");
    project.run(&["missing.js"]).failed(1, "Cannot find module");
    project.run(&["--trace-gc", "main.js", "--help", "--", "-e"]).printed("--help,--,-e\n");
}

#[test]
fn output_that_cannot_be_written_is_no_crash() {
    let project = Project::new(&[("main.js", "1"), ("bad.js", "(")]);
    for (arguments, code) in
        [("--print-ast --print-bytecode --trace-cache main.js", 0), ("bad.js", 1), ("missing.js", 1)]
    {
        let line = format!("exec \"$0\" {arguments} >/dev/full 2>/dev/full");
        assert_eq!(project.finish(&mut project.command("sh", &["-c", &line, THERMOS])).code, Some(code), "{arguments}");
    }
}

#[test]
fn no_output_takes_the_place_of_something_else() {
    let project = Project::new(&[("main.js", "1")]);
    project.run(&["--record-profile", "main.js", "main.js"]).failed(1, "is not a profile");
    assert_eq!(project.read("main.js"), b"1");
    project.finish(&mut project.command("mkfifo", &["pipe"])).succeeded();
    project.compile(&["main.js", "-o", "pipe"]).failed(1, "not a regular file");
    let limited = ["-c", "ulimit -f 1; exec \"$0\" main.js", crate::support::THERMOSC];
    project.finish(&mut project.command("sh", &limited)).failed(1, "File too large");
    let names = std::fs::read_dir(project.path("")).unwrap().map(|file| file.unwrap().file_name());
    assert_eq!(names.filter(|name| name.to_string_lossy().contains(".th")).count(), 0);
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let line = "\"$0\" -e 'for (;;) console.log(1)' | head -n 1; \"$0\" -p '1 + 1'";
    let project = Project::new(&[]);
    project.finish(&mut project.command("sh", &["-c", line, THERMOS])).printed("1\n2\n");
}
