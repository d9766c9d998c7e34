//! `thermos compare`.

use std::fs;
use std::process::Stdio;

use serde_json::Value;

use crate::support::{Project, THERMOS, WORK, eventually, kill};

#[test]
fn times_each_load_and_each_peer_in_a_folder_of_its_own() {
    let project = Project::work();
    let line = "thermos compare main.js --runs 3 --json out.json --against 'env \"A=b c\" THERMOS_CACHE=off thermos' --against true";
    let shown = project.shell(line).succeeded().stdout;
    let result: Value = serde_json::from_slice(&project.read("out.json")).unwrap();
    for (load, is_cold) in [("cold", true), ("warm", false), ("hot", false)] {
        let figures = &result["loads"][load];
        let number = |name: &str| figures.pointer(name).and_then(Value::as_f64).unwrap();
        assert!(number("/min_ms") <= number("/median_ms") && number("/median_ms") <= number("/max_ms"), "{figures}");
        assert_eq!((number("/phases_ms/parse") > 0.0, number("/entry_bytes") == 0.0), (is_cold, is_cold));
        assert!(number("/peak_bytes") > 1e6 && figures["times_ms"].as_array().unwrap().len() == 3);
    }
    let peers = result["against"].as_array().unwrap();
    assert_eq!(Vec::from_iter(peers.iter().map(|peer| &peer["same_output"])), [true, false]);
    assert!(
        shown.contains('█') && shown.matches("differs").count() == 1 && shown.contains("of true differs"),
        "{shown}"
    );
    assert!(!project.path("cache").exists());
}

#[test]
fn names_and_arguments_stay_text_on_a_page_that_needs_no_network() {
    let project = Project::new(&[("<b>.js", WORK)]);
    let arguments = ["--runs", "1", "--html", "out.html", "--against", "true <i>", "--", "</title><script>&amp;"];
    project.run(&[&["compare", "<b>.js"], &arguments[..]].concat()).succeeded();
    let page = String::from_utf8(project.read("out.html")).unwrap();
    assert!(page.contains("<svg") && page.contains("&lt;b&gt;.js &lt;/title&gt;&lt;script&gt;&amp;amp;"), "{page}");
    assert!(["<b>", "<i>", "<script", "http", "src=", "href="].iter().all(|text| !page.contains(text)), "{page}");
}

#[test]
fn says_when_a_program_fails_or_varies() {
    let project =
        Project::new(&[("main.js", "console.log(process.pid); throw new Error('oh')"), ("bad.js", "let a = (;")]);
    let shown = project.run(&["compare", "main.js", "--runs", "1"]).succeeded().stdout;
    let parts = ["does not succeed (exit status: 1)", "from one cold run to the next", "> Error: oh"];
    assert!(parts.iter().all(|part| shown.contains(part)), "{shown}");
    project.run(&["compare", "bad.js"]).failed(1, "SyntaxError");
    project.write("killed.js", "process.kill(process.pid, 'SIGKILL')");
    project.run(&["compare", "killed.js"]).failed(1, "SIGKILL");
}

#[test]
fn refuses_at_once_what_cannot_work() {
    let project = Project::new(&[("main.js", "require('fs').writeFileSync('ran', '')")]);
    project.compile(&["main.js"]).succeeded();
    for (arguments, code, message) in [
        ("missing.js", 1, "there is no file"),
        ("main.thc", 1, "is an image"),
        ("main.js --json main.js", 1, "is the script"),
        ("main.js --html no/folder.html", 1, "a folder that exists"),
        ("main.js --against no-such-runtime", 1, "cannot run no-such-runtime"),
        ("main.js --against ''", 2, "as a shell would"),
        ("main.js --json x --html ./x", 1, "a name of their own"),
        ("main.js --runs 0", 2, "--runs"),
    ] {
        project.shell(&format!("thermos compare {arguments}")).failed(code, message);
    }
    assert!(!project.path("ran").exists());
}

#[test]
fn a_signal_stops_the_program_too_and_leaves_nothing() {
    let code = "require('fs').writeFileSync('pid', `${process.pid}`); setInterval(() => {}, 1e6)";
    let project = Project::new(&[("main.js", code)]);
    fs::create_dir(project.path("tmp")).unwrap();
    let mut command = project.command(THERMOS, &["compare", "main.js", "--json", "out.json"]);
    // A shell starts its background jobs with SIGINT ignored, and this test may be one.
    // SAFETY: the call is allowed after a fork.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(&mut command, || {
            (libc::signal(libc::SIGINT, libc::SIG_DFL), Ok(())).1
        })
    };
    let child = command.env("TMPDIR", project.path("tmp")).stdout(Stdio::piped()).spawn().unwrap();
    let program = eventually(|| fs::read_to_string(project.path("pid")).ok().filter(|pid| !pid.is_empty()));
    kill(child.id() as i32, libc::SIGINT);
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(130), 0));
    assert!(!fs::exists(format!("/proc/{program}")).unwrap() && !project.path("out.json").exists());
    assert_eq!(fs::read_dir(project.path("tmp")).unwrap().count(), 0);
}

#[test]
fn shows_progress_only_on_a_terminal() {
    let (project, arguments) = (Project::work(), ["compare", "main.js", "--runs", "1"]);
    assert!(project.on_terminal(THERMOS, &arguments).contains("Preparing the cold load"));
    assert_eq!(project.run(&arguments).succeeded().stderr, "");
}
