//! The automatic cache. Each test asserts the load that it got, so none can pass without the cache.

use std::fs::{self, File};
use std::time::SystemTime;

use crate::support::{BACKGROUND, Project, READ_ONLY, THERMOS, WORK, WORK_PRINTS, let_files_settle};

#[test]
fn goes_cold_warm_hot() {
    let project = Project::work();
    let runs =
        ["cold", "warm", "hot"].map(|load| project.run(&["main.js"]).printed(WORK_PRINTS).loaded(load).rejected(&[]));
    assert_eq!(runs.each_ref().map(|run| run.count("modules_parsed")), [1, 0, 0]);
    assert_eq!(runs.each_ref().map(|run| run.count("functions_mapped") > 0), [false, false, true]);
}

#[test]
fn builds_in_the_background_however_the_program_ends() {
    for ending in ["", "process.exit(3)", "throw new Error('late')"] {
        let project = Project::new(&[("main.js", &format!("{WORK};{ending}"))]);
        for load in ["cold", "warm", "hot"] {
            assert_eq!(project.run_with(BACKGROUND, &["main.js"]).loaded(load).stdout, WORK_PRINTS);
            project.run(&["cache", "wait"]).printed("");
        }
    }
}

#[test]
fn read_only_and_off_write_nothing() {
    let project = Project::work();
    for mode in ["read-only", "off"] {
        project.run_with(&[("THERMOS_CACHE", mode)], &["main.js"]).printed(WORK_PRINTS).loaded("cold");
    }
    assert!(!project.path("cache").exists());
    project.run(&["main.js"]).loaded("cold");
    (0..2).for_each(|_| _ = project.run_with(READ_ONLY, &["main.js"]).loaded("warm"));
    project.run_with(&[("THERMOS_CACHE", "off")], &["main.js"]).loaded("cold");
}

#[test]
fn an_entry_lasts_72_hours_from_its_cold_load() {
    let (project, start, life) = (Project::work(), 1_800_000_000u64, 72 * 3600);
    let at = |time: u64, mode| {
        project.run_with(&[("THERMOS_CACHE_NOW", &time.to_string()), ("THERMOS_CACHE", mode)], &["main.js"])
    };
    at(start, "sync").loaded("cold");
    at(start + life - 2, "sync").loaded("warm");
    at(start + life - 1, "sync").loaded("hot");
    at(start - 1, "read-only").loaded("cold").rejected(&["expired"]);
    at(start + life, "sync").printed(WORK_PRINTS).loaded("cold").rejected(&["expired"]);
    at(start + life + 1, "sync").loaded("warm");
    project
        .run_with(&[("THERMOS_CACHE_NOW", "9000000000"), ("THERMOS_CACHE_MAX_AGE", "never")], &["main.js"])
        .loaded("hot");
}

#[test]
fn content_decides_and_not_times() {
    let project = Project::new(&[("main.js", "console.log('one')")]);
    let_files_settle();
    project.heat("main.js");
    let set_modified =
        |time| File::options().write(true).open(project.path("main.js")).unwrap().set_modified(time).unwrap();
    let modified = fs::metadata(project.path("main.js")).unwrap().modified().unwrap();
    set_modified(SystemTime::now());
    project.run(&["main.js"]).printed("one\n").loaded("hot");
    for word in ["two", "six"] {
        project.write("main.js", format!("console.log('{word}')"));
        set_modified(modified);
        project.run(&["main.js"]).printed(&format!("{word}\n")).loaded("cold").rejected(&["source-changed"]);
    }
}

#[test]
fn options_that_keep_the_code_keep_the_entry() {
    let project = Project::work();
    project.heat("main.js");
    project.run(&["--max-heap", "200MiB", "--trace-gc", "main.js", "an argument"]).loaded("hot");
    assert_eq!(
        project.run(&["--max-tier", "interpreter", "main.js"]).printed(WORK_PRINTS).count("functions_mapped"),
        0
    );
    assert_eq!(project.entries().len(), 1);
}

#[test]
fn learns_what_its_training_missed_and_then_rests() {
    let functions: String =
        (0..60).map(|n| format!("function f{n}() {{ return {n}; }} if (process.argv[2]) sum += f{n}();\n")).collect();
    let project = Project::new(&[("main.js", &format!("let sum = 0; {functions} console.log(`${{sum}}`)"))]);
    project.heat("main.js");
    let fitting = project.entry_inode();
    project.run(&["main.js"]).loaded("hot");
    assert_eq!(project.entry_inode(), fitting);
    assert!(project.run(&["main.js", "all"]).printed("1770\n").loaded("hot").count("functions_mapped") < 60);
    let rebuilt = project.entry_inode();
    assert!(project.run(&["main.js", "all"]).printed("1770\n").loaded("hot").count("functions_mapped") > 60);
    assert_eq!(project.entry_inode(), rebuilt);
}

#[test]
fn damage_anywhere_changes_no_output() {
    let project = Project::work();
    project.heat("main.js");
    let (entry, mut random) = (&project.entries()[0], fastrand::Rng::with_seed(1));
    let (whole, mut noticed) = (fs::read(entry).unwrap(), 0);
    for round in 0..120 {
        let (mut bytes, at) = (
            whole.clone(),
            if round < 20 {
                round * 7
            } else if round < 50 {
                whole.len() - round * 60
            } else {
                random.usize(..whole.len())
            },
        );
        if round % 4 == 0 {
            bytes.truncate(at)
        } else {
            bytes[at] ^= 1 << random.u8(..8)
        }
        fs::write(entry, bytes).unwrap();
        noticed += usize::from(
            project.run_with(READ_ONLY, &["main.js"]).printed(WORK_PRINTS).report["rejected"][0] == "damaged",
        );
    }
    assert!(noticed > 80);
    fs::write(entry, &whole[..100]).unwrap();
    project.heat("main.js");
}

#[test]
fn rebuilding_backs_off() {
    let group = |group| {
        let calls: String = (0..60).map(|n| format!("sum += (() => {n})();\n")).collect();
        format!("if (process.argv.includes('{group}')) {{ {calls} }}")
    };
    let project = Project::new(&[("main.js", &format!("let sum = 0; {}", ["a", "b", "c"].map(group).concat()))]);
    project.heat("main.js");
    let is_rebuilt = |arguments: &[&str]| {
        let before = project.entry_inode();
        project.run(arguments).printed("").loaded("hot");
        project.entry_inode() != before
    };
    assert!(is_rebuilt(&["main.js", "a"]));
    assert!(!is_rebuilt(&["main.js", "b"]), "as much that is new no longer suffices");
    assert!(is_rebuilt(&["main.js", "b", "c"]));
}

#[test]
fn two_builds_of_the_engine_share_a_folder() {
    let (project, mut other) = (Project::work(), fs::read(THERMOS).unwrap());
    let identity = memchr::memmem::find(&other, &thermos_compiler::engine()).unwrap();
    other[identity] ^= 1;
    project.write("bytes", other);
    // This process must not have the file open for writing when another test forks.
    project.shell("cp bytes other && chmod +x other").succeeded();
    let other = project.path("other");
    for load in ["cold", "warm", "hot", "hot"] {
        for build in [THERMOS, other.to_str().unwrap()] {
            project.finish(&mut project.command(build, &["main.js"])).printed(WORK_PRINTS).loaded(load).rejected(&[]);
        }
    }
    project.run(&["cache", "prune"]).succeeded();
    assert_eq!(project.entries().len(), 2);
    project.compile(&["main.js", "--train"]).succeeded();
    for load in ["cold", "warm", "hot"] {
        let run = project.shell("./other --trace-cache main.thc").loaded(load).traced("engine-changed: ");
        assert_eq!(run.stdout, WORK_PRINTS);
    }
}

#[test]
fn the_trace_names_the_reason_for_each_miss() {
    let project = Project::new(&[("main.js", "if (process.argv[2]) require('./late.js')"), ("late.js", "")]);
    let trace = |before: &str| project.shell(&format!("{before} \"$0\" --trace-cache main.js")).succeeded();
    trace("THERMOS_CACHE=off").loaded("cold").traced("no entry: the cache is off");
    trace("").loaded("cold").traced("has left none").traced("the load was cold");
    trace("").loaded("warm").traced("warm entry for ").traced("the load was warm");
    project.run(&["--trace-cache", "main.js", "late"]).loaded("hot").traced("not in the entry: ").traced("is new");
    trace("THERMOS_CACHE=read-only THERMOS_CACHE_NOW=1").loaded("cold").traced("expired: ");
    trace("echo >> main.js;").loaded("cold").traced("source-changed: ");
    trace("truncate -s 100 cache/*.thc;").loaded("cold").traced("damaged: ");
    trace("THERMOS_CACHE_MAX_SIZE=1K").loaded("warm").traced("not built: the entry alone is larger");
    trace("chmod o+w cache;").loaded("cold").traced("untrusted-directory: ");
    project.run(&["--trace-cache", "-e", "1"]).loaded("cold").traced("never cached");
}

#[test]
fn two_edits_with_the_same_times_are_a_miss() {
    // The run must see the file while it is young, which on a busy machine may take another try.
    crate::support::eventually(|| {
        let (started, project) = (std::time::Instant::now(), Project::new(&[("main.js", "console.log(0)")]));
        let file = File::options().read(true).write(true).open(project.path("main.js")).unwrap();
        // SAFETY: only this test has the file. Of the writes to a mapping, only the first changes its times.
        let mut text = unsafe { memmap2::MmapMut::map_mut(&file) }.unwrap();
        text[12] = b'1';
        let fingerprint = || thermos_cache_format::Fingerprint::of_path(&project.path("main.js"));
        let before = fingerprint();
        project.run(&["main.js"]).printed("1\n").loaded("cold");
        text[12] = b'2';
        (started.elapsed().as_millis() < 1900 && fingerprint() == before).then_some(())?;
        let_files_settle();
        Some(project.run(&["main.js"]).printed("2\n").loaded("cold").rejected(&["source-changed"]))
    });
}

#[test]
fn modules_that_a_program_writes_for_itself_cause_no_rebuild() {
    let main = "for (const start = Date.now(); Date.now() < start + 30; );
        for (const name of ['./same.js', `./${process.pid}.js`]) {
            require('fs').writeFileSync(name, `module.exports = ${process.pid}`);
            console.log(require(name) === process.pid);
        }";
    let project = Project::new(&[("main.js", main)]);
    project.heat("main.js");
    let before = project.entry_inode();
    project.run(&["main.js"]).printed("true\ntrue\n").loaded("hot");
    assert_eq!(project.entry_inode(), before);
}

#[test]
fn each_spelling_of_a_path_has_the_same_entry() {
    let project = Project::new(&[("a/main.js", WORK)]);
    for (path, load) in [("a/main.js", "cold"), ("./a/../a/main.js", "warm"), ("a//main.js", "hot")] {
        project.run(&[path]).printed(WORK_PRINTS).loaded(load);
    }
    project.shell("echo >>a/main.js; thermos inspect a/../a/main.js | grep -q '^load *cold'").succeeded();
    project.run_with(&[("THERMOS_REPORT", "a/main.js")], &["a/main.js"]).failed(1, "THERMOS_REPORT names");
}
