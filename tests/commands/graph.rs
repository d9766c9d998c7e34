//! The automatic cache never runs a stale graph of modules.

use std::fs;
use std::io::Write;
use std::os::unix::fs::symlink;

use crate::support::{Project, READ_ONLY, WORK, let_files_settle};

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
    let_files_settle();
    project.heat("app/main.js");
    link("b");
    project.run(&["app/main.js"]).printed("b\n").loaded("hot");
    project.write("b/package.json", r#"{"main": "other.js"}"#);
    project.run(&["app/main.js"]).printed("other\n").loaded("hot");
    project.write("app/node_modules/p/index.js", package("nearer"));
    project.run(&["app/main.js"]).printed("nearer\n").loaded("hot");
}

#[test]
fn notices_a_package_that_the_program_rewrites() {
    let main = "require('./lib/a.js');
        if (process.argv[2]) require('fs').writeFileSync('lib/package.json', '{\"type\": \"module\"}');
        require('./lib/b.js');";
    let files =
        [("main.js", main), ("lib/package.json", "{}"), ("lib/a.js", ""), ("lib/b.js", "console.log(typeof module)")];
    let project = Project::new(&files);
    let_files_settle();
    project.heat("main.js");
    project.run(&["main.js", "rewrite"]).printed("undefined\n").loaded("hot");
}

#[test]
fn notices_that_a_folder_has_become_a_link() {
    let name = "console.log(__dirname.split('/').at(-2))";
    let project = Project::new(&[("main.js", "require('./old/lib/name.js')"), ("old/lib/name.js", name)]);
    let_files_settle();
    project.heat("main.js");
    project.shell("mv old new && ln -s new old").succeeded();
    assert_eq!(project.run(&["--trace-cache", "main.js"]).loaded("hot").traced("old has changed").stdout, "new\n");
}

#[test]
fn notices_another_working_directory() {
    let files = [("main.js", "console.log(require(process.cwd() + '/x'))"), ("a/x.js", "module.exports = 'a'")];
    let project = Project::new(&files);
    project.write("b/x.js", "module.exports = 'b'");
    let_files_settle();
    for (folder, load) in [("a", "cold"), ("a", "warm"), ("b", "hot"), ("a", "hot")] {
        let line = format!("main=$PWD/main.js; cd {folder}; \"$0\" \"$main\"");
        project.shell(&line).printed(&format!("{folder}\n")).loaded(load);
    }
}

/// So many modules that another thread checks them ahead of time. `pause` comes before the last.
fn large_graph(pause: &str) -> Project {
    let all = "for (let i = 0; i < 150; i++) require(`./lib/${i}`);";
    let main = format!("const fs = require('fs'); {all} {WORK}; if (process.argv[2]) {{ {pause} }} require('./last')");
    let project = Project::new(&[("main.js", &main), ("last.js", "console.log('old')")]);
    (0..150).for_each(|number| project.write(&format!("lib/{number}.js"), ""));
    let_files_settle();
    project.heat("main.js");
    project
}

#[test]
fn a_check_made_ahead_does_not_hide_a_later_edit() {
    let pauses = [
        "fs.readFileSync(0)",
        "while (!fs.existsSync('go'));",
        "while (!fs.statSync('go', { throwIfNoEntry: false }));",
        "require('child_process').execSync('cat', { stdio: 'inherit' })",
    ];
    std::thread::scope(|scope| {
        for pause in pauses {
            scope.spawn(move || {
                let project = large_graph(pause);
                let mut child = project.start(&["main.js", "pause"]);
                project.write("last.js", "console.log('new')");
                project.write("go", "");
                child.stdin.take().unwrap().flush().unwrap();
                assert_eq!(child.wait_with_output().unwrap().stdout, b"new\n", "{pause}");
                assert_eq!(
                    (&project.report()["load"], &project.report()["modules_parsed"]),
                    (&"hot".into(), &1.into())
                );
                project.run(&["cache", "wait"]).printed("");
            });
        }
    });
}

#[test]
fn a_reinstall_is_a_hit_and_the_entry_takes_the_new_times_once() {
    let project = large_graph("");
    project.shell("cp -r lib copy && rm -r lib && mv copy lib").succeeded();
    assert_eq!(project.run_with(READ_ONLY, &["main.js"]).loaded("hot").rejected(&[]).count("modules_parsed"), 0);
    let_files_settle();
    project.run(&["--trace-cache", "main.js"]).loaded("hot").traced("many files have new times");
    assert_eq!(project.run(&["--trace-cache", "main.js"]).loaded("hot").stderr.lines().count(), 1);
}

#[test]
fn notices_a_link_that_leads_to_another_name_of_the_same_file() {
    let files = [
        ("v1/x.js", "console.log(require('./dep'))"),
        ("v1/dep.js", "module.exports = 1"),
        ("v2/dep.js", "module.exports = 2"),
    ];
    let project = Project::new(&files);
    project.write("main.js", "require('./link.js')");
    project.shell("ln v1/x.js v2/x.js && ln -s v1/x.js last.js && ln -s last.js link.js").succeeded();
    let_files_settle();
    ["main.js", "link.js"].into_iter().for_each(|script| project.heat(script));
    project.shell("ln -sfn v2/x.js last.js").succeeded();
    project.run(&["main.js"]).printed("2\n").loaded("hot");
    project.run(&["link.js"]).printed("2\n").loaded("cold");
}
