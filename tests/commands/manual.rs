//! Keeps the manual true.

use std::fs;

use crate::support::{Project, repository};

/// The numbers that a page may show, but that change with any change to the built-ins or the code generator.
fn without_incidental_numbers(text: &str) -> String {
    let mut plain = String::new();
    for character in text.chars() {
        let follows = |starts: &[&str]| starts.iter().any(|start| plain.ends_with(start));
        if !(character.is_ascii_digit() && follows(&["#", "shape ", " f", " has "])
            || character.is_ascii_hexdigit() && follows(&["bits 0x"]))
        {
            plain.push(character);
        }
    }
    plain
}

/// Saves each `js` block under the name that the text before it ends with, and runs the commands of each `console`
/// block. `THERMOS_BLESS=1` writes their output into the page.
#[test]
fn the_pipeline_page_shows_real_output() {
    let (path, project) = (repository("docs/pipeline.md"), Project::new(&[]));
    let (page, folder) = (fs::read_to_string(&path).unwrap(), project.path("").canonicalize().unwrap());
    let (mut parts, mut commands): (Vec<String>, _) = (Vec::new(), 0);
    for part in page.split("```") {
        if let Some(code) = part.strip_prefix("js\n") {
            project.write(parts.last().unwrap().rsplit('`').nth(1).unwrap(), code);
        }
        let run = |line: &str| {
            commands += 1;
            let output = project.shell(&format!("export THERMOS_CACHE=off; exec 2>&1; {line}")).succeeded().stdout;
            format!("$ {line}\n{}\n", output.replace(&format!("{}/", folder.display()), "").trim_end())
        };
        parts.push(match part.strip_prefix("console\n") {
            Some(session) => {
                "console\n".to_owned()
                    + &String::from_iter(session.lines().filter_map(|line| line.strip_prefix("$ ")).map(run))
            }
            None => part.into(),
        });
    }
    assert!(commands >= 10);
    let real = parts.join("```");
    if std::env::var_os("THERMOS_BLESS").is_some() {
        return fs::write(path, real).unwrap();
    }
    for (shown, real) in page.split("```").zip(&parts) {
        let is_true = without_incidental_numbers(shown) == without_incidental_numbers(real);
        assert!(is_true, "docs/pipeline.md has\n{shown}\nand should have\n{real}\nTHERMOS_BLESS=1 rewrites it.");
    }
}

fn pages() -> Vec<(std::path::PathBuf, String)> {
    let topics = fs::read_dir(repository("docs")).unwrap().map(|file| file.unwrap().path());
    let paths = ["README.md", "CONTRIBUTING.md", "examples/README.md"].map(repository).into_iter().chain(topics);
    let paths = paths.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn every_link_leads_to_a_file_and_the_readme_lists_every_page() {
    let pages = pages();
    for (path, text) in &pages {
        let prose = text.split('`').step_by(2).collect::<String>();
        for target in prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            assert!(target.contains("://") || path.with_file_name(target).exists(), "{}: {target}", path.display());
        }
        let name = path.strip_prefix(repository("")).unwrap().to_str().unwrap();
        assert!(name == "README.md" || pages[0].1.contains(&format!("({name})")), "{name}");
    }
}

#[test]
fn every_option_is_in_the_manual_and_in_the_completions() {
    let (project, manual) = (Project::new(&[]), pages().into_iter().map(|(_, text)| text).collect::<String>());
    for command in ["thermos", "thermos compare", "thermos inspect", "thermos cache", "thermosc"] {
        let help = project.shell(&format!("{command} --help")).succeeded().stdout;
        assert!(help.contains(&format!("Examples:\n  {command} ")), "{help}");
        let program = command.split(' ').next().unwrap();
        let scripts = ["bash", "zsh", "fish"]
            .map(|shell| project.shell(&format!("{program} --completions {shell}")).succeeded().stdout);
        let lines = help.lines().filter(|line| line.trim_start().starts_with('-'));
        let options = lines.filter_map(|line| line.split("--").nth(1)?.split(' ').next());
        for option in options.filter(|option| !["help", "version"].contains(option)) {
            assert!(manual.contains(&format!("--{option}")), "{command} --{option}");
            assert!(scripts.iter().all(|script| script.contains(option)), "{command} --{option}");
        }
    }
}

#[test]
fn completions_offer_commands_and_values() {
    let project = Project::new(&[]);
    let line =
        "source <(thermos --completions bash); COMP_WORDS=(thermos cache p) COMP_CWORD=2; _thermos thermos p cache";
    project.shell(&format!("bash -c '{line}; echo $COMPREPLY'")).printed("prune\n");
    // These are mended after they are generated, which a new version of the generator could undo.
    let [zsh, fish] = ["zsh", "fish"].map(|shell| project.run(&["--completions", shell]).succeeded().stdout);
    assert!(zsh.contains("_alternative") && zsh.contains("cache)) _files") && !zsh.contains("::program"), "{zsh}");
    assert!(fish.contains("or return 0"), "{fish}");
}
