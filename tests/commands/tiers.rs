//! The same programs in the interpreter, through the JIT and from an image in a second process.

use std::fs;

use crate::support::{Outcome, Project, repository};

const OFF: &[(&str, &str)] = &[("THERMOS_CACHE", "off")];
const JIT_MODES: [&[&str]; 3] =
    [&["--stress", "tier-up"], &["--stress", "tier-up", "--max-tier", "baseline"], &["--stress", "tier-up,deopt"]];

#[track_caller]
fn agrees(outcome: Outcome, expected: &str, what: &str) -> Outcome {
    assert!(
        outcome.code == Some(0) && outcome.stdout == expected,
        "{what} printed\n{}{}\nnot\n{expected}",
        outcome.stdout,
        outcome.stderr
    );
    outcome
}

/// Runs a script with the argument 1 in every tier, each time in a fresh folder. The image is trained on 0. Gives the
/// folder with the image, and how many functions the JIT compiled.
fn check_tiers(script: (&str, &str), expected: &str, name: &str) -> (Project, u64) {
    let jitted = JIT_MODES.map(|mode| {
        let run = Project::new(&[script]).run_with(OFF, &[mode, &[script.0, "1"]].concat());
        agrees(run, expected, &format!("{name} with {mode:?}")).count("functions_jitted")
    });
    let (training, project) = (Project::new(&[script]), Project::new(&[script]));
    training.run(&["--record-profile", "profile", script.0, "0"]).succeeded();
    project
        .compile(&[script.0, "-o", "image.thc", "--profile", training.path("profile").to_str().unwrap()])
        .succeeded();
    let image =
        agrees(project.run_with(OFF, &["image.thc", "1"]), expected, &format!("the image of {name}")).loaded("hot");
    assert!(image.count("functions_mapped") > 0, "{name}: {}", image.report);
    (project, jitted.into_iter().min().unwrap())
}

/// Each `.out` file holds what Node prints.
#[test]
fn programs_print_what_node_does() {
    let outputs = fs::read_dir(repository("tests/programs")).unwrap().map(|file| file.unwrap().path());
    let mut compiled = 0;
    for output in outputs.filter(|path| path.extension().is_some_and(|ending| ending == "out")) {
        let script =
            ["js", "mjs"].map(|ending| output.with_extension(ending)).into_iter().find(|path| path.exists()).unwrap();
        let (name, expected) = (script.file_name().unwrap().to_str().unwrap(), fs::read_to_string(&output).unwrap());
        let text = fs::read_to_string(&script).unwrap();
        let project = Project::new(&[(name, &text)]);
        agrees(project.run_with(OFF, &["--max-tier", "interpreter", name, "1"]), &expected, name);
        compiled += check_tiers((name, &text), &expected, name).1;
    }
    assert!(compiled > 50);
}

/// `THERMOS_SEEDS=100..5000` makes a long run.
#[test]
fn random_programs_agree() {
    let seeds = std::env::var("THERMOS_SEEDS").unwrap_or("0..16".into());
    let (first, end) = seeds.split_once("..").unwrap();
    for seed in first.parse::<u32>().unwrap()..end.parse().unwrap() {
        let (project, name) = (Project::new(&[]), format!("seed {seed}"));
        let generator = repository("tests/random/generate.js");
        let text = project.run_with(OFF, &[generator.to_str().unwrap(), &seed.to_string()]).succeeded().stdout;
        project.write("random.js", &text);
        let expected = project.run_with(OFF, &["--max-tier", "interpreter", "random.js", "1"]).succeeded().stdout;
        let (project, jitted) = check_tiers(("random.js", &text), &expected, &name);
        assert!(jitted > 8);
        if seed % 8 == 0 {
            let stressed = agrees(
                project.run_with(OFF, &["--stress", "gc", "image.thc", "1"]),
                &expected,
                &format!("{name} under collection"),
            );
            assert!(stressed.count("collections") > 100);
        }
    }
}
