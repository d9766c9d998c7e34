//! The automatic cache. Each test asserts the load that it got, so none can pass without the cache.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use crate::support::{Project, THERMOS, WORK, WORK_PRINTS};

const BACKGROUND: &[(&str, &str)] = &[("THERMOS_CACHE", "background")];
const READ_ONLY: &[(&str, &str)] = &[("THERMOS_CACHE", "read-only")];

fn work() -> Project {
    Project::new(&[("main.js", WORK)])
}

#[test]
fn goes_cold_warm_hot() {
    let project = work();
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
    let project = work();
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
    let (project, start, life) = (work(), 1_800_000_000u64, 72 * 3600);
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
    // Only then are the file's times relied on.
    std::thread::sleep(Duration::from_millis(2100));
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
fn only_an_edited_module_is_parsed_again() {
    let main =
        "const { f } = require('./f.js'); let sum = 0; for (let i = 0; i < 99; i++) sum += f(); console.log(`${sum}`)";
    let project = Project::new(&[("main.js", main), ("f.js", "exports.f = () => 1")]);
    project.heat("main.js");
    project.write("f.js", "exports.f = () => 2");
    assert_eq!(project.run(&["main.js"]).printed("198\n").rejected(&["source-changed"]).count("modules_parsed"), 1);
    assert_eq!(project.run(&["main.js"]).printed("198\n").loaded("hot").count("modules_parsed"), 0);
}

#[test]
fn notices_that_a_specifier_leads_elsewhere() {
    let package = |name: &str| format!("module.exports = '{name}'");
    let project = Project::new(&[
        ("app/main.js", "console.log(require('p'))"),
        ("a/index.js", &package("a")),
        ("b/index.js", &package("b")),
    ]);
    project.write("b/other.js", package("other"));
    project.write("b/package.json", r#"{"main": "index.js"}"#);
    fs::create_dir(project.path("node_modules")).unwrap();
    let link = |target| {
        let _ = fs::remove_file(project.path("node_modules/p"));
        symlink(project.path(target), project.path("node_modules/p")).unwrap();
    };
    link("a");
    std::thread::sleep(Duration::from_millis(2100));
    project.heat("app/main.js");
    link("b");
    project.run(&["app/main.js"]).printed("b\n").loaded("hot");
    project.write("b/package.json", r#"{"main": "other.js"}"#);
    project.run(&["app/main.js"]).printed("other\n").loaded("hot");
    project.write("app/node_modules/p/index.js", package("nearer"));
    project.run(&["app/main.js"]).printed("nearer\n").loaded("hot");
}

#[test]
fn options_that_keep_the_code_keep_the_entry() {
    let project = work();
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
    let inode = || fs::metadata(&project.entries()[0]).unwrap().ino();
    let fitting = inode();
    project.run(&["main.js"]).loaded("hot");
    assert_eq!(inode(), fitting);
    assert!(project.run(&["main.js", "all"]).printed("1770\n").loaded("hot").count("functions_mapped") < 60);
    let rebuilt = inode();
    assert!(project.run(&["main.js", "all"]).printed("1770\n").loaded("hot").count("functions_mapped") > 60);
    assert_eq!(inode(), rebuilt);
}

#[test]
fn damage_anywhere_changes_no_output() {
    let project = work();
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
fn many_processes_share_a_folder() {
    let project = work();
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
fn runs_on_where_nothing_can_be_written() {
    let project = work();
    let limited = format!("ulimit -f 4; exec '{THERMOS}' main.js");
    (0..2).for_each(|_| {
        _ = project.finish(&mut project.command("sh", &["-c", &limited])).printed(WORK_PRINTS).loaded("cold")
    });
    assert_eq!(fs::read_dir(project.path("cache")).unwrap().count(), 2, "two locks");
    project.run_with(&[("THERMOS_CACHE_DIR", "main.js/cache")], &["main.js"]).printed(WORK_PRINTS).loaded("cold");
    let mut homeless = project.command(THERMOS, &["main.js"]);
    homeless
        .env_remove("THERMOS_CACHE_DIR")
        .env_remove("HOME")
        .env_remove("XDG_CACHE_HOME")
        .envs(READ_ONLY.iter().copied());
    project.finish(&mut homeless).printed(WORK_PRINTS).loaded("cold");
}

#[test]
fn uses_nothing_that_another_user_could_have_written() {
    let project = work();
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
fn notices_a_package_that_the_program_rewrites() {
    let main = "require('./lib/a.js');
        if (process.argv[2]) require('fs').writeFileSync('lib/package.json', '{\"type\": \"module\"}');
        require('./lib/b.js');";
    let files =
        [("main.js", main), ("lib/package.json", "{}"), ("lib/a.js", ""), ("lib/b.js", "console.log(typeof module)")];
    let project = Project::new(&files);
    // Only files of this age have fingerprints that are relied on.
    std::thread::sleep(Duration::from_millis(2100));
    project.heat("main.js");
    project.run(&["main.js", "rewrite"]).printed("undefined\n").loaded("hot");
}
