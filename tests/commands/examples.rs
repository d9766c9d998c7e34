//! Each of `examples/`, as its README runs it, and the release archive.

use std::fs;
use std::path::Path;

use crate::support::{Project, THERMOS, WORK, WORK_PRINTS, repository, skip_without};

fn copy_of(example: &str) -> Project {
    let project = Project::new(&[]);
    let files = repository("examples").join(example).join(".");
    project.finish(project.command("cp", &["-r"]).arg(files).arg(".")).succeeded();
    project
}

/// Compiles a program against the library that this test run has built. Cargo would build all of Thermos again.
fn compile_with_library(project: &Project, main: &str) {
    let built = Path::new(THERMOS).with_file_name("deps");
    let is_library = |file: &fs::DirEntry| {
        file.file_name().to_str().is_some_and(|name| name.starts_with("libthermos-") && name.ends_with(".rlib"))
    };
    let libraries = fs::read_dir(&built).unwrap().flatten().filter(is_library);
    let library = libraries.max_by_key(|file| file.metadata().unwrap().modified().unwrap()).unwrap().path();
    let mut rustc = project.command("rustc", &["--edition=2024", "-Dwarnings", main, "-o", "program", "--extern"]);
    rustc.arg(format!("thermos={}", library.display())).arg("-L").arg(&built).env("OUT_DIR", project.path("out"));
    project.finish(&mut rustc).succeeded();
}

#[test]
fn a_comparison() {
    let project = Project::new(&[]);
    project.write("summarize.js", fs::read(repository("examples/summarize.js")).unwrap());
    let shown = project.shell("thermos compare summarize.js --runs 1 --html loads.html").succeeded().stdout;
    assert!(
        shown.contains("A hot load is ") && !shown.contains("differs") && !shown.contains("not succeed"),
        "{shown}"
    );
}

#[test]
fn a_command_with_a_shebang() {
    let project = copy_of("shebang");
    for load in ["cold", "warm", "hot"] {
        project.shell("echo 'To be, or not to be, to' | ./top-words.js --top 2").printed("3 to\n2 be\n").loaded(load);
    }
}

#[test]
fn a_bundle_from_an_npm_script() {
    let project = copy_of("esbuild");
    if skip_without(
        project.shell("npm install --no-audit --no-fund --fetch-retries 0").code == Some(0),
        "npm's esbuild",
    ) {
        return;
    }
    project.shell("npm run build && rm -r src dist/*.cjs").succeeded();
    project
        .shell("npm start --silent -- 'Grace Brewster Hopper'")
        .printed("Grace Brewster Hopper: G. B. H.\n")
        .loaded("hot");
}

#[test]
fn an_image_from_a_build_script() {
    let project = copy_of("build-script");
    project.shell("rustc --edition=2024 -Dwarnings build.rs && OUT_DIR=$PWD/out ./build").succeeded();
    compile_with_library(&project, "src/main.rs");
    project.shell("rm -r js out; ./program 'Crème brûlée, twice'").printed("creme-brulee-twice\nThe load was hot.\n");
}

#[test]
fn a_serverless_handler() {
    let project = copy_of("serverless");
    compile_with_library(&project, "main.rs");
    let expected = "cold: 200 \"5.00 EUR\"\nwarm: 400 \"Error: we have no cake\"\nhot: 200 \"16.90 EUR\"\n";
    project.shell("THERMOS_CACHE=background ./program handler.js").printed(expected);
}

#[test]
fn the_release_archive_works_wherever_it_is_unpacked() {
    let (project, script) = (Project::new(&[("main.js", WORK)]), repository("scripts/release"));
    let mut release = project.command(script.to_str().unwrap(), &["dist"]);
    project.finish(release.arg(Path::new(THERMOS).parent().unwrap())).succeeded();
    project.shell("cd dist && sha256sum -c *.sha256 && tar xf *.tar.gz --strip-components=1 && bin/thermosc ../main.js --exe --train").succeeded();
    project.shell("./main").printed(WORK_PRINTS).loaded("hot");
    for load in ["cold", "warm", "hot"] {
        project.shell("dist/bin/thermos main.js").printed(WORK_PRINTS).loaded(load);
    }
    let licences = String::from_utf8_lossy(&project.read("dist/share/doc/thermos/THIRD-PARTY-LICENSES")).into_owned();
    assert!(
        licences.contains("======== cranelift-codegen")
            && project.path("dist/share/zsh/site-functions/_thermos").exists()
    );
}
