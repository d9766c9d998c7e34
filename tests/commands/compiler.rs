//! `thermosc`, and running its images.

use std::fs;

use crate::support::{Project, WORK, WORK_PRINTS, skip_without};

#[test]
fn an_image_needs_no_source_and_never_expires() {
    let project = Project::new(&[("main.js", WORK)]);
    assert_eq!(
        project.compile(&["main.js", "-o", "plain.thc"]).succeeded().stdout,
        "",
        "without training, nothing runs"
    );
    project.compile(&["main.js", "--train"]).succeeded();
    fs::remove_file(project.path("main.js")).unwrap();
    fs::rename(project.path("main.thc"), project.path("trained.js")).unwrap();
    let much_later = [("THERMOS_CACHE_NOW", "9000000000")];
    assert_eq!(
        project.run_with(&much_later, &["plain.thc"]).printed(WORK_PRINTS).loaded("warm").count("modules_parsed"),
        0
    );
    assert!(
        project.run_with(&much_later, &["trained.js"]).printed(WORK_PRINTS).loaded("hot").count("functions_mapped")
            >= 3
    );
    assert!(project.entries().is_empty());
}

#[test]
fn profiles_merge() {
    let project = Project::new(&[(
        "main.js",
        "function a() { return 'a'; } function b() { return 'b'; } console.log(process.argv[2] === 'a' ? a() : b())",
    )]);
    for name in ["a", "b"] {
        project.run(&["--record-profile", name, "main.js", name]).succeeded();
    }
    let exits = || {
        ["a", "b"]
            .map(|name| project.run(&["main.thc", name]).printed(&format!("{name}\n")).loaded("hot").count("deopts"))
    };
    project.compile(&["main.js", "--profile", "a"]).succeeded();
    assert_eq!(exits(), [0, 1]);
    project.compile(&["main.js", "--profile", "a", "--profile", "b"]).succeeded();
    assert_eq!(exits(), [0, 0]);
    project.compile(&["main.js", "--profile", "main.js"]).failed(1, "it is not a profile");
}

#[test]
fn paths_follow_the_image() {
    let main = "console.log(__dirname, require('./data.json').n, require('./lib/where.js'))";
    let project = Project::new(&[
        ("old/main.js", main),
        ("old/data.json", r#"{"n": "7"}"#),
        ("old/lib/where.js", "module.exports = __filename"),
    ]);
    project.compile(&["old/main.js", "--train"]).succeeded();
    project.write("new place/é.thc", project.read("old/main.thc"));
    fs::remove_dir_all(project.path("old")).unwrap();
    let folder = project.path("new place").canonicalize().unwrap().display().to_string();
    project.run(&["new place/é.thc"]).printed(&format!("{folder} 7 {folder}/lib/where.js\n")).loaded("hot");
}

#[test]
fn takes_in_packages_but_not_the_users_files() {
    let main = "for (const name of process.argv.slice(2)) console.log(require(name))";
    let exporting = |word: &str| format!("module.exports = '{word}'");
    let project =
        Project::new(&[("main.js", main), ("config.js", &exporting("old")), ("plugins/one.js", &exporting("plugin"))]);
    project.write("node_modules/p/index.js", exporting("package"));
    project.compile(&["main.js", "--embed", "plugins/*.js", "--train", "--", "p", "./config.js"]).succeeded();
    ["node_modules", "plugins"].into_iter().for_each(|folder| fs::remove_dir_all(project.path(folder)).unwrap());
    project.write("config.js", exporting("new"));
    project.run(&["main.thc", "p", "./config.js", "./plugins/one.js"]).printed("package\nnew\nplugin\n");
}

#[test]
fn the_same_input_gives_the_same_bytes_with_no_path_or_data_in_them() {
    let main = format!(
        "{WORK}; const word = process.argv[2], held = {{ [word]: 1 }}; held[word]; new RegExp(word).test(''); Function(`return '${{word}}'`)();"
    );
    let project = Project::new(&[("a/main.js", &main), ("elsewhere/main.js", &main)]);
    project.run(&["--record-profile", "profile", "a/main.js", "swordfish"]).succeeded();
    project.compile(&["a/main.js", "--profile", "profile"]).succeeded();
    let mut on_one_core = project.command(crate::support::THERMOSC, &["elsewhere/main.js", "--profile", "profile"]);
    project.finish(on_one_core.env("RAYON_NUM_THREADS", "1")).succeeded();
    let bytes = project.read("a/main.thc");
    assert!(bytes == project.read("elsewhere/main.thc"));

    let program = thermos_loader::Program::open(
        &project.path("a/main.thc"),
        &fs::File::open(project.path("a/main.thc")).unwrap(),
        None,
    )
    .unwrap();
    let (profile, secret) = (program.profile().unwrap(), "swordfish");
    let mut texts = profile
        .names
        .iter()
        .map(|name| String::from_utf16_lossy(&name.text))
        .chain([String::from_utf8_lossy(&bytes).into_owned()]);
    assert!(texts.all(|text| !text.contains(secret) && !text.contains(project.path("").to_str().unwrap())));
    assert!(
        profile.loaded.is_empty()
            && profile
                .sources
                .iter()
                .filter_map(|source| source.generated.as_ref())
                .all(|code| !code.1.contains(secret))
    );
}

#[test]
fn a_failed_build_leaves_the_old_image() {
    let project = Project::new(&[("main.js", "process.exit(3)")]);
    project.compile(&["main.js", "--train"]).succeeded();
    let before = project.read("main.thc");
    project.write("main.js", "let a;\n  let a;");
    project.compile(&["main.js"]).failed(1, "main.js:2:7");
    project.write("main.js", "throw new Error('in training')");
    project.compile(&["main.js", "--train"]).failed(1, "the training run failed");
    project.compile(&["main.js", "-o", "main.js"]).failed(1, "is one of the inputs");
    project.compile(&["missing.js", "-o", "main.thc"]).failed(1, "cannot find missing.js");
    assert!(before == project.read("main.thc") && project.read("main.js").starts_with(b"throw"));
}

#[test]
fn a_damaged_image_runs_from_its_sources_or_says_so() {
    let project = Project::new(&[("main.js", WORK)]);
    project.compile(&["main.js", "--train"]).succeeded();
    fs::remove_file(project.path("main.js")).unwrap();
    let (whole, mut random, mut recovered) = (project.read("main.thc"), fastrand::Rng::with_seed(2), 0);
    for _ in 0..100 {
        let mut bytes = whole.clone();
        bytes[random.usize(8..whole.len())] ^= 1 << random.u8(..8);
        project.write("damaged.thc", bytes);
        match project.run_with(&[("THERMOS_CACHE", "off")], &["damaged.thc"]) {
            run if run.code == Some(0) => {
                recovered += usize::from(run.printed(WORK_PRINTS).report["rejected"][0] == "damaged")
            }
            run => drop(run.failed(1, "damaged")),
        }
    }
    assert!(recovered > 60);
}

#[test]
fn writes_an_object_and_a_depfile() {
    let project = Project::new(&[("main.js", &format!("require('./a b.js'); {WORK}")), ("a b.js", "")]);
    project
        .compile(&["main.js", "--cpu", "baseline", "--emit-object", "main.o", "--depfile", "main.d", "--train"])
        .succeeded();
    project.run(&["main.thc"]).printed(WORK_PRINTS).loaded("hot");
    assert!(
        project.read("main.o").starts_with(b"\x7fELF")
            && String::from_utf8_lossy(&project.read("main.o")).contains("total#")
    );
    let depfile = String::from_utf8(project.read("main.d")).unwrap();
    assert!(
        depfile.starts_with("main.thc:") && depfile.contains("/a\\ b.js") && depfile.contains("/main.js"),
        "{depfile}"
    );
}

/// A blown fuse changes no result, but slows every array, pattern or promise in the program.
#[test]
fn ordinary_code_blows_no_fuse() {
    let modules = "['fs', 'util', 'events', 'buffer', 'readline'].forEach((name) => require(name));";
    let project = Project::new(&[("main.js", &format!("{WORK}; {modules} console.log([new Map(), /a/, Array(2)])"))]);
    project.run(&["--record-profile", "profile", "main.js"]).succeeded();
    let profile = thermos_cache_format::Profile::from_bytes(&project.read("profile")).unwrap();
    assert_eq!(profile.broken.iter().map(|&word| &profile.words[word as usize]).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn make_builds_again_only_when_a_file_of_the_depfile_changes() {
    let project = Project::new(&[
        ("main.js", "require('./a b#$.js'); require('./a=b.js')"),
        ("a b#$.js", ""),
        ("a=b.js", ""),
        ("unused.js", ""),
    ]);
    project.write("Makefile", "out/main.thc:\n\tthermosc -q main.js -o $@ --depfile main.d\n-include main.d\n");
    if skip_without(project.shell("make --version").code == Some(0), "make") {
        return;
    }
    project.shell("make && touch -d tomorrow unused.js && make --question").succeeded();
    assert_eq!(project.shell("touch -d tomorrow a=b.js && make --question").code, Some(1));
    project.shell("touch -d yesterday a=b.js && make --question").succeeded();
    assert_eq!(project.shell("touch -d tomorrow a?b#*.js && make --question").code, Some(1));
    project.shell("rm a?b#*.js && echo >main.js && make").succeeded();
    project.shell("echo >'a;b.js' && thermosc 'a;b.js' -o new/x --depfile x.d").failed(1, "as syntax");
    assert!(!project.path("new").exists());
}

#[test]
fn the_cpu_level_decides_the_features() {
    let project = Project::work();
    let features = |level: &str| {
        let shown = project
            .shell(&format!("thermosc main.js --train {level} >&2 && thermos inspect main.thc --json"))
            .succeeded();
        serde_json::from_str::<serde_json::Value>(&shown.stdout).unwrap()["cpu"].as_array().unwrap().clone()
    };
    assert!(features("--cpu baseline").is_empty() && features("").contains(&"avx2".into()));
    assert_eq!(features("--cpu native").contains(&"avx2".into()), std::arch::is_x86_feature_detected!("avx2"));
    project.run(&["main.thc"]).printed(WORK_PRINTS).loaded("hot");
}

#[test]
fn errors_show_the_line_and_say_what_to_do() {
    let project = Project::new(&[("main.mjs", "\nimport a from './a';"), ("a.js", "1")]);
    project
        .compile(&["main.mjs"])
        .failed(1, "import a from './a';\n")
        .failed(1, "main.mjs:2:")
        .failed(1, "with its ending");
    project.compile(&["a.js", "-o", "x", "--depfile", "./x"]).failed(1, "a name of their own");
    project.compile(&["a.js", "--embed", "none/*.js"]).failed(1, "matches no file");
    project.compile(&["a.js", "--", "argument"]).failed(2, "--train");
    project.shell("thermos --record-profile p a.js && thermosc -q a.js --profile p").printed("");
    project
        .shell("echo 2 >a.js && thermosc a.js --profile p")
        .failed(0, "p is not of a.js as it is now; record it again");
}

#[test]
fn shows_progress_only_on_a_terminal() {
    let (project, arguments) = (Project::work(), ["main.js", "--train"]);
    let shown = project.on_terminal(crate::support::THERMOSC, &arguments);
    assert!(
        shown.contains("Compiling") && shown.rsplit("\x1b[2K").next().unwrap().starts_with("main.thc: "),
        "{shown:?}"
    );
    assert_eq!(project.compile(&arguments).succeeded().stderr.lines().count(), 1);
}

#[test]
fn a_secret_from_the_environment_or_an_input_file_stays_out() {
    let pieces: String = (0..256).map(|n| format!("{n} x {n:x} ")).collect();
    let main = format!(
        "// As in any large program, each short word occurs: {pieces}
        const words = [process.env.SECRET, ...JSON.parse(require('fs').readFileSync('input.json'))];
        for (const word of words) {{ ({{ [word]: 1 }})[word]; RegExp(word).test(''); eval(`(() => '${{word}}')()`); Symbol.for(word); }}
        [`./${{words[0]}}/../node_modules/p`, `../../../../../..${{__dirname}}/node_modules/p`].forEach((name) => require(name));
        RegExp(encodeURIComponent(['$', 'word', 12].join(''))).test('');"
    );
    let secrets =
        ["hunter", "9f86d081a7c3e5b2f4d1", "550e84-e29b-41d4", "192.168.17.203", "84,111,112,83", "x-123-234-111"];
    let project = Project::new(&[("main.js", &main), ("input.json", &serde_json::json!(secrets).to_string())]);
    project.write("node_modules/p/index.js", "");
    project.shell("SECRET=swordfish thermosc main.js --train --emit-object main.o").succeeded();
    let (path, folder) = (project.path("main.thc"), project.path("").canonicalize().unwrap());
    let program = thermos_loader::Program::open(&path, &fs::File::open(&path).unwrap(), None).unwrap();
    let texts = (0..program.image.modules().modules.len()).map(|module| program.whole_text(module).unwrap());
    let names = program.profile().unwrap().names.into_iter().map(|name| String::from_utf16_lossy(&name.text));
    let files = ["main.thc", "main.o"].map(|name| String::from_utf8_lossy(&project.read(name)).into_owned());
    let all: String = texts.chain(names).chain(files).collect();
    for secret in secrets.into_iter().chain(["swordfish", folder.to_str().unwrap()]) {
        assert!(!all.contains(secret), "{secret}");
    }
    assert!(all.contains("%24word12"), "what the program makes of its own words is kept");
    project.shell("rm -r node_modules; SECRET=other thermos main.thc").printed("").loaded("hot");
}

#[test]
fn a_profile_moves_with_its_project() {
    let main = "console.log(require(['pl', 'ug'].join('')))";
    let project = Project::new(&[("old/main.js", main), ("old/node_modules/plug/index.js", "module.exports = 'in'")]);
    project.shell("cd old && thermos --record-profile p main.js && thermosc main.js --profile p").succeeded();
    project.shell("mkdir deep && cp -r old deep/new && cd deep/new && thermosc main.js --profile p").succeeded();
    assert!(project.read("old/main.thc") == project.read("deep/new/main.thc"));
    project.shell("rm -r old deep/new/node_modules && thermos deep/new/main.thc").printed("in\n").loaded("hot");
}

#[test]
fn no_output_replaces_a_file_that_training_read() {
    let main = "for (const name of process.argv.slice(2)) require('fs').readFileSync(name)";
    let project = Project::new(&[("main.js", main), ("data.txt", "data"), ("unread.txt", "old")]);
    for option in ["-o", "--depfile", "--emit-object"] {
        project
            .compile(&["main.js", option, "data.txt", "--train", "--", "data.txt"])
            .failed(1, "is one of the inputs");
    }
    assert_eq!(project.read("data.txt"), b"data");
    let build = "thermosc main.js -o unread.txt --depfile main.d --train --";
    project.shell(&format!("{build} data.txt && {build} unread.txt main.d")).succeeded();
}

#[test]
fn fork_starts_a_module_of_the_image() {
    let main = "require('child_process').fork(__dirname + '/worker.js', ['x']).on('message', (m) => console.log(m))";
    let worker = "process.send(`${process.argv[2]} ${require.main === module} ${Object.keys(process.env).join().includes('FORKED')}`)";
    let project = Project::new(&[("main.js", main), ("worker.js", worker)]);
    for options in ["-o out/main.thc", "--exe -o out/main"] {
        project.shell(&format!("thermosc -q main.js --embed worker.js --train {options}")).printed("x true false\n");
    }
    assert!(!project.path("worker.thc").exists());
    project
        .shell("rm *.js; timeout 20 out/main && timeout 20 thermos out/main.thc")
        .printed("x true false\nx true false\n");
    project.run(&["out/main"]).failed(1, "is an executable");
}
