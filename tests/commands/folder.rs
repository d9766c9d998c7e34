//! The cache folder: shared, full, missing, open to others, and at its limit.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::process::Stdio;

use crate::support::{BACKGROUND, Project, READ_ONLY, THERMOS, WORK, WORK_PRINTS, skip_without};

#[test]
fn many_processes_share_a_folder() {
    let project = Project::work();
    let start = |_| {
        project.command(THERMOS, &["main.js"]).envs(BACKGROUND.iter().copied()).stdout(Stdio::piped()).spawn().unwrap()
    };
    for _ in 0..2 {
        for child in (0..24).map(start).collect::<Vec<_>>() {
            assert_eq!(child.wait_with_output().unwrap().stdout, WORK_PRINTS.as_bytes());
        }
        project.run(&["cache", "wait"]).printed("");
    }
    project.run(&["main.js"]).printed(WORK_PRINTS).loaded("hot");
    assert_eq!(fs::read_dir(project.path("cache")).unwrap().count(), 3, "the entry and two locks");
}

#[test]
fn uses_nothing_that_another_user_could_have_written() {
    let project = Project::work();
    project.heat("main.js");
    for (path, mode) in [(project.path("cache"), 0o700), (project.entries()[0].clone(), 0o600)] {
        assert_eq!(fs::metadata(&path).unwrap().mode() & 0o777, mode);
        fs::set_permissions(&path, Permissions::from_mode(mode | 0o020)).unwrap();
        project
            .run_with(READ_ONLY, &["main.js"])
            .printed(WORK_PRINTS)
            .loaded("cold")
            .rejected(&["untrusted-directory"]);
        fs::set_permissions(&path, Permissions::from_mode(mode)).unwrap();
    }
    project.run(&["main.js"]).loaded("hot");
}

#[test]
fn stays_within_its_size_and_deletes_only_its_own() {
    let project = Project::new(&[("a.js", WORK), ("b.js", WORK), ("c.js", WORK)]);
    project.run(&["a.js"]).loaded("cold");
    project.write("cache/mine.thc", "keep");
    project.write("cache/.thermos-left.tmp", "from a builder that was killed");
    let listed: serde_json::Value = serde_json::from_str(&project.run(&["cache", "list", "--json"]).stdout).unwrap();
    assert_eq!(
        (&listed[0]["load"], listed[0]["expires"].as_u64()),
        (&"warm".into(), listed[0]["created"].as_u64().map(|time| time + 72 * 3600))
    );
    let limit = (listed[0]["bytes"].as_u64().unwrap() * 5 / 2).to_string();
    ["b.js", "c.js"]
        .into_iter()
        .for_each(|script| _ = project.run_with(&[("THERMOS_CACHE_MAX_SIZE", &limit)], &[script]).loaded("cold"));
    assert_eq!(
        ["a.js", "c.js"].map(|script| project.run_with(READ_ONLY, &[script]).report["load"].clone()),
        ["cold", "warm"]
    );
    project.run(&["cache", "clear"]).succeeded();
    assert_eq!(project.entries(), [project.path("cache/mine.thc")]);
    assert!(!project.path("cache/.thermos-left.tmp").exists());
    project.run(&["cache", "dir"]).printed(&format!("{}\n", project.path("cache").display()));
}

#[test]
fn prune_deletes_what_is_expired_or_damaged() {
    let project = Project::new(&[("old.js", WORK), ("broken.js", WORK), ("sound.js", WORK)]);
    project.run(&["broken.js"]).loaded("cold");
    let broken = project.entries().remove(0);
    project.run(&["sound.js"]).loaded("cold");
    project.run_with(&[("THERMOS_CACHE_NOW", "1000"), ("THERMOS_CACHE_MAX_AGE", "never")], &["old.js"]).loaded("cold");
    let mut bytes = fs::read(&broken).unwrap();
    bytes[4000..4100].iter_mut().for_each(|byte| *byte ^= 1);
    fs::write(broken, bytes).unwrap();
    let listed = project.run(&["cache", "list"]).stdout;
    assert!(listed.lines().any(|line| line.starts_with("cold") && line.ends_with("broken.js")), "{listed}");
    project.write("cache/notes.txt", "keep");
    assert_eq!(project.entries().len(), 3);
    project.run(&["cache", "prune"]).succeeded();
    assert_eq!((project.entries().len(), project.read("cache/notes.txt")), (1, b"keep".to_vec()));
    project.run(&["sound.js"]).loaded("warm");
}

#[test]
fn an_entry_of_another_user_is_not_used() {
    let project = Project::work();
    project.heat("main.js");
    if skip_without(
        std::os::unix::fs::chown(&project.entries()[0], Some(12345), None).is_ok(),
        "the right to give a file away",
    ) {
        return;
    }
    project.run(&["main.js"]).printed(WORK_PRINTS).loaded("cold").rejected(&["untrusted-directory"]);
    project.run(&["main.js"]).loaded("warm");
}

#[test]
fn the_programs_umask_is_not_the_caches() {
    let project = Project::new(&[("main.js", "process.umask(0o777)")]);
    project.heat("main.js");
    let paths = [project.path("cache"), project.path("cache/thermos-pending.lock"), project.entries().remove(0)];
    assert_eq!(paths.map(|path| fs::metadata(path).unwrap().mode() & 0o777), [0o700, 0o600, 0o600]);
}

#[test]
fn a_limit_on_file_size_leaves_no_litter() {
    let project = Project::work();
    for mode in ["sync", "background", "sync"] {
        project.shell(&format!("ulimit -f 4; THERMOS_CACHE={mode} \"$0\" main.js")).printed(WORK_PRINTS).loaded("cold");
        project.run(&["cache", "wait"]).printed("");
    }
    assert_eq!(fs::read_dir(project.path("cache")).unwrap().count(), 2, "two locks");
    project.heat("main.js");
}

#[test]
fn runs_on_with_no_folder() {
    let project = Project::work();
    for _ in 0..2 {
        project.run_with(&[("THERMOS_CACHE_DIR", "main.js/cache")], &["main.js"]).printed(WORK_PRINTS).loaded("cold");
    }
    for load in ["cold", "warm"] {
        project.shell("unset XDG_CACHE_HOME THERMOS_CACHE_DIR; HOME=$PWD \"$0\" main.js").loaded(load);
    }
    assert!(project.path(".cache/thermos").is_dir());
    // As in a container, this user is not in /etc/passwd either.
    let homeless = "unset HOME XDG_CACHE_HOME THERMOS_CACHE_DIR; unshare --map-user=54321 thermos";
    if skip_without(project.shell(&format!("{homeless} --version")).code == Some(0), "a user namespace") {
        return;
    }
    for mode in ["background", "sync", "sync"] {
        project.shell(&format!("export THERMOS_CACHE={mode}; {homeless} main.js")).printed(WORK_PRINTS).loaded("cold");
    }
    project.shell(&format!("{homeless} --trace-cache main.js")).traced("there is no home folder");
}

/// Runs `steps` with the cache on a small disk of its own. There, `run` runs the script and prints the load that it
/// got. `None` where a user may not mount anything.
fn on_small_disk(steps: &str) -> Option<String> {
    let project = Project::work();
    let mount = "mkdir -p cache && mount -t tmpfs -o size=512k,mode=700 none cache";
    if skip_without(project.shell(&format!("unshare -rm sh -c '{mount}'")).code == Some(0), "a user namespace") {
        return None;
    }
    let run =
        r#"run() { "$0" main.js >output; cmp output expected; "$0" cache wait || :; cut -d '"' -f 4 report.json; }"#;
    project.write("expected", WORK_PRINTS);
    project.write("steps", format!("set -e; {mount}\n{run}\n{steps}"));
    let outcome = project.shell("unshare -rm sh -c \"$(cat steps)\" \"$0\"").succeeded();
    assert!(!outcome.stderr.contains("[cache]") && !outcome.stderr.contains("thermos:"), "{}", outcome.stderr);
    Some(outcome.stdout.replace('\n', " "))
}

#[test]
fn a_full_disk_loses_no_entry_and_leaves_no_litter() {
    for mode in ["sync", "background"] {
        let fill = "head -c 8192 /dev/zero >cache/last; cat /dev/zero >cache/filler 2>/dev/null || rm cache/last";
        let steps = format!(
            "export THERMOS_CACHE={mode}; {fill}; run; run; ls -A cache | wc -l; rm cache/filler
             run; {fill}; run; run; ls -A cache | wc -l; rm cache/filler; run; run"
        );
        on_small_disk(&steps).inspect(|seen| assert_eq!(seen, "cold cold 3 cold warm warm 4 warm hot ", "{mode}"));
    }
}

#[test]
fn a_read_only_folder_still_serves_its_entries() {
    let steps = "run; mount -o remount,ro,bind cache; run; THERMOS_CACHE=background; run";
    on_small_disk(steps).inspect(|seen| assert_eq!(seen, "cold warm warm "));
}

#[test]
fn a_folder_that_forbids_execution_gives_warm_loads() {
    let steps = "run; run; mount -o remount,noexec,bind cache; run; grep -o no-executable-memory report.json";
    on_small_disk(steps).inspect(|seen| assert_eq!(seen, "cold warm warm no-executable-memory "));
}
