//! The background builder, and what happens to the cache folder while a program runs.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::time::Duration;

use crate::support::{BACKGROUND, Project, READ_ONLY, WORK, WORK_PRINTS, eventually, kill, let_files_settle};

/// No builder can start while this is held.
fn hold_builders(project: &Project) -> File {
    project.write("other.js", "");
    project.run(&["other.js"]).loaded("cold");
    project.run(&["cache", "clear"]).succeeded();
    let lock = File::open(project.path("cache/thermos-building.lock")).unwrap();
    lock.lock().unwrap();
    lock
}

/// The processes whose environment names this project's cache.
fn builders_of(project: &Project) -> Vec<i32> {
    let cache = project.path("cache").to_str().unwrap().to_owned();
    let number = |process: fs::DirEntry| {
        let environment = fs::read(process.path().join("environ")).ok()?;
        String::from_utf8_lossy(&environment).contains(&cache).then(|| process.file_name().to_str()?.parse().ok())?
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(number).collect()
}

#[test]
fn builders_wait_their_turn_at_the_lowest_priority_and_without_the_pipes() {
    let project = Project::new(&[("main.js", WORK), ("second.js", WORK)]);
    let lock = hold_builders(&project);
    for script in ["main.js", "second.js", "main.js"] {
        project.run_with(BACKGROUND, &[script]).printed(WORK_PRINTS).loaded("cold");
    }
    let builders = eventually(|| Some(builders_of(&project)).filter(|builders| builders.len() == 2));
    for builder in builders {
        const NICE: usize = 18;
        const POLICY: usize = 40;
        eventually(|| {
            let status = fs::read_to_string(format!("/proc/{builder}/stat")).unwrap();
            let fields: Vec<&str> = status.split(' ').collect();
            (fields[NICE] == "19" && fields[POLICY] == libc::SCHED_IDLE.to_string()).then_some(())
        });
    }
    assert!(project.entries().is_empty());
    drop(lock);
    project.run(&["cache", "wait"]).printed("");
    ["main.js", "second.js"].into_iter().for_each(|script| _ = project.run(&[script]).loaded("warm"));
}

#[test]
fn a_builder_may_be_killed_at_any_moment() {
    let project = Project::work();
    for delay in 0..20 {
        let lock = hold_builders(&project);
        project.run_with(BACKGROUND, &["main.js"]).printed(WORK_PRINTS).loaded("cold");
        let builder = eventually(|| builders_of(&project).pop());
        drop(lock);
        std::thread::sleep(Duration::from_micros(delay * delay * 50));
        kill(builder, libc::SIGKILL);
        project.run(&["cache", "wait"]).printed("");
        let load = if project.entries().is_empty() { "cold" } else { "warm" };
        project.run(&["main.js"]).printed(WORK_PRINTS).loaded(load).rejected(&[]);
        assert_eq!(fs::read_dir(project.path("cache")).unwrap().count(), 3, "the entry and two locks");
    }
}

#[test]
fn a_change_between_a_run_and_its_builder_is_noticed() {
    let files = [("main.js", "require('./p')"), ("p/old.js", "console.log('old')"), ("p/new.js", "console.log('new')")];
    let project = Project::new(&files);
    project.write("p/package.json", r#"{"main": "old.js"}"#);
    let lock = hold_builders(&project);
    project.run_with(BACKGROUND, &["main.js"]).printed("old\n").loaded("cold");
    project.write("p/package.json", r#"{"main": "new.js"}"#);
    let_files_settle();
    drop(lock);
    project.run(&["cache", "wait"]).printed("");
    project.run(&["main.js"]).printed("new\n").loaded("warm");
}

fn survives_sigkill(forever: &str) {
    let project = Project::new(&[("main.js", &format!("{WORK}; if (!process.argv[2]) {{ {forever} }}"))]);
    for next in ["warm", "hot"] {
        let mut server = project.start(&["main.js"]);
        eventually(|| project.run(&["cache", "list"]).stdout.starts_with(next).then_some(()));
        server.kill().unwrap();
        assert_eq!(server.wait().unwrap().signal(), Some(libc::SIGKILL));
        project.run(&["cache", "wait"]).printed("");
        project.run_with(READ_ONLY, &["main.js", "once"]).printed(WORK_PRINTS).loaded(next);
    }
}

#[test]
fn an_idle_server_that_is_killed_has_lost_nothing() {
    survives_sigkill("setInterval(() => {}, 1e6)");
}

#[test]
fn a_program_that_waits_outside_the_event_loop_is_cached() {
    survives_sigkill("require('fs').readFileSync(0)");
    survives_sigkill("Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1e6)");
}

#[test]
fn a_program_that_never_rests_is_cached() {
    survives_sigkill("for (let list = [], i = 0; ; i = (i + 1) % 1000) list[i] = { i, text: `${i}` };");
}

#[test]
fn a_server_learns_from_work_that_comes_late() {
    let calls: String = (0..60).map(|n| format!("(() => {n})();\n")).collect();
    let project = Project::new(&[("main.js", &format!("{WORK}; process.stdin.on('data', () => {{ {calls} }})"))]);
    project.heat("main.js");
    let (before, mut server) = (project.entry_inode(), project.start(&["main.js"]));
    std::thread::sleep(Duration::from_millis(1500));
    server.stdin.as_mut().unwrap().write_all(b"work").unwrap();
    eventually(|| (project.entry_inode() != before).then_some(()));
    server.kill().unwrap();
    server.wait().unwrap();
    assert!(project.shell("echo work | \"$0\" main.js").loaded("hot").count("functions_mapped") > 60);
}

#[test]
fn a_long_run_spares_the_entries_that_began_after_it() {
    let project = Project::new(&[("long.js", &format!("{WORK}; require('fs').readFileSync(0)")), ("short.js", "")]);
    let mut long = project.start(&["long.js"]);
    std::thread::sleep(Duration::from_millis(1100));
    project.run(&["short.js"]).loaded("cold");
    long.wait().unwrap();
    project.run(&["cache", "wait"]).printed("");
    project.run(&["short.js"]).loaded("warm");
}

#[test]
fn a_signal_that_ends_the_program_leaves_a_report() {
    let again = "process.once('SIGINT', () => process.kill(process.pid, 'SIGINT')); setInterval(() => {}, 1e6);";
    for (before, after, signal) in [
        ("", "for (;;);", libc::SIGTERM),
        (again, "", libc::SIGINT),
        ("", "require('fs').readFileSync(0)", libc::SIGHUP),
    ] {
        let project = Project::new(&[(
            "main.js",
            &format!("if (process.argv[2]) {{ {before} }} {WORK}; if (process.argv[2]) {{ {after} }}"),
        )]);
        project.heat("main.js");
        fs::remove_file(project.path("report.json")).unwrap();
        let mut child = project.start(&["main.js", "forever"]);
        let _input = child.stdin.take();
        kill(child.id() as i32, signal);
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert_eq!(project.report()["load"], "hot");
    }
    let project = Project::new(&[("main.js", "process.abort()")]);
    assert_eq!(project.shell("ulimit -c 0; exec \"$0\" main.js").loaded("cold").code, None);
}

#[test]
fn a_running_program_keeps_the_code_that_it_has_mapped() {
    let later =
        "function later() { return 'later'; } require('fs').readFileSync(0); console.log(later(), `${later}`.length)";
    let project = Project::new(&[("main.js", &format!("{WORK}; {later}")), ("other.js", "")]);
    project.heat("main.js");
    project.compile(&["main.js", "--train"]).succeeded();
    let running = ["main.js", "main.thc"].map(|file| project.start(&[file]));
    project.run(&["cache", "clear"]).succeeded();
    project.compile(&["other.js", "-o", "main.thc"]).succeeded();
    for mut child in running {
        child.stdin.take().unwrap().write_all(b"go").unwrap();
        assert_eq!(child.wait_with_output().unwrap().stdout, b"later 36\n");
        assert_eq!(project.report()["load"], "hot");
    }
}
