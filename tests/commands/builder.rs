//! The background builder, and what happens to the cache folder while a program runs.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::time::Duration;

use crate::support::{Project, THERMOS, WORK, WORK_PRINTS};

const READ_ONLY: &[(&str, &str)] = &[("THERMOS_CACHE", "read-only")];

/// Starts a program in the background mode, and waits for its first line.
fn start(project: &Project, file: &str) -> Child {
    let mut command = project.command(THERMOS, &[file]);
    command.env("THERMOS_CACHE", "background").stdin(Stdio::piped()).stdout(Stdio::piped());
    let (mut child, mut line) = (command.spawn().unwrap(), String::new());
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert_eq!(line, WORK_PRINTS);
    child
}

fn eventually<T>(mut probe: impl FnMut() -> Option<T>) -> T {
    (0..6000).find_map(|_| probe().or_else(|| (std::thread::sleep(Duration::from_millis(10)), None).1)).unwrap()
}

/// No builder can start while this is held.
fn hold_builders(project: &Project) -> File {
    project.write("other.js", "");
    project.run(&["other.js"]).loaded("cold");
    project.run(&["cache", "clear"]).succeeded();
    let lock = File::open(project.path("cache/thermos-building.lock")).unwrap();
    lock.lock().unwrap();
    lock
}

/// The process whose environment names this project's cache.
fn builder_of(project: &Project) -> String {
    let cache = project.path("cache").to_str().unwrap().to_owned();
    eventually(|| {
        fs::read_dir("/proc").unwrap().flatten().find_map(|process| {
            let environment = fs::read(process.path().join("environ")).ok()?;
            String::from_utf8_lossy(&environment).contains(&cache).then(|| process.file_name().into_string().ok())?
        })
    })
}

#[test]
fn the_program_ends_and_closes_its_pipes_before_a_builder_that_may_be_killed() {
    let project = Project::new(&[("main.js", WORK)]);
    let lock = hold_builders(&project);
    project.run_with(&[("THERMOS_CACHE", "background")], &["main.js"]).printed(WORK_PRINTS).loaded("cold");
    assert!(project.entries().is_empty());
    let builder = builder_of(&project);
    let status = fs::read_to_string(format!("/proc/{builder}/stat")).unwrap();
    eventually(|| {
        let status = fs::read_to_string(format!("/proc/{builder}/stat")).unwrap_or(status.clone());
        (status.split(' ').nth(18) == Some("19")).then_some(())
    });
    project.finish(&mut project.command("sh", &["-c", &format!("kill -9 {builder}")])).succeeded();
    drop(lock);
    project.run(&["cache", "wait"]).printed("");
    project.heat("main.js");
}

#[test]
fn a_server_that_is_killed_has_lost_nothing() {
    let project = Project::new(&[("main.js", &format!("{WORK}; if (!process.argv[2]) setInterval(() => {{}}, 1e6)"))]);
    for next in ["warm", "hot"] {
        let mut server = start(&project, "main.js");
        eventually(|| project.run(&["cache", "list"]).stdout.starts_with(next).then_some(()));
        server.kill().unwrap();
        server.wait().unwrap();
        project.run(&["cache", "wait"]).printed("");
        project.run_with(READ_ONLY, &["main.js", "once"]).printed(WORK_PRINTS).loaded(next);
    }
}

#[test]
fn a_running_program_keeps_the_code_that_it_has_mapped() {
    let later =
        "function later() { return 'later'; } require('fs').readFileSync(0); console.log(later(), `${later}`.length)";
    let project = Project::new(&[("main.js", &format!("{WORK}; {later}")), ("other.js", "")]);
    project.heat("main.js");
    project.compile(&["main.js", "--train"]).succeeded();
    let running = ["main.js", "main.thc"].map(|file| start(&project, file));
    project.run(&["cache", "clear"]).succeeded();
    project.compile(&["other.js", "-o", "main.thc"]).succeeded();
    for mut child in running {
        child.stdin.take().unwrap().write_all(b"go").unwrap();
        assert_eq!(child.wait_with_output().unwrap().stdout, b"later 36\n");
        let report: serde_json::Value = serde_json::from_slice(&project.read("report.json")).unwrap();
        assert_eq!(report["load"], "hot");
    }
}
