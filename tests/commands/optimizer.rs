//! The IR that the optimizer leaves for each `tests/ir/NAME.js`, in `NAME.ir`. `THERMOS_BLESS=1` rewrites those.

use std::fs;

use crate::support::{Project, repository};

/// The last IR that was printed, less what the engine's own start-up has a say in.
fn last_ir(printed: &str) -> String {
    let (_, listing) = printed.rsplit_once("IR of ").expect("the function was compiled");
    let lines = listing.lines().skip(1).take_while(|line| !line.is_empty() && !line.starts_with("machine code"));
    lines.map(|line| without_numbers_after(&without_numbers_after(line, "#"), "Flag(") + "\n").collect()
}

fn without_numbers_after(line: &str, mark: &str) -> String {
    let mut parts = line.split(mark);
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |all, part| all + mark + part.trim_start_matches(|letter: char| letter.is_ascii_digit()))
}

#[test]
fn passes_leave_the_expected_ir() {
    let files = fs::read_dir(repository("tests/ir")).unwrap().map(|file| file.unwrap().path());
    let scripts: Vec<_> = files.filter(|path| path.extension().is_some_and(|ending| ending == "js")).collect();
    assert!(!scripts.is_empty());
    for script in scripts {
        let project = Project::new(&[("case.js", &fs::read_to_string(&script).unwrap())]);
        let options = ["--stress", "tier-up", "--print-opt-code", "--print-filter", "subject", "case.js"];
        let ir = last_ir(&project.run_with(&[("THERMOS_CACHE", "off")], &options).succeeded().stdout);
        let golden = script.with_extension("ir");
        if std::env::var_os("THERMOS_BLESS").is_some() {
            fs::write(&golden, &ir).unwrap();
        }
        assert_eq!(ir, fs::read_to_string(&golden).unwrap(), "{}", script.display());
    }
}
