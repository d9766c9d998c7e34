//! Runs one test in a process of its own, and judges how that ended.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{fmt, fs, thread};

use crate::case::Case;
use crate::suite::Suite;

pub enum Failure {
    Wrong(String),
    Crashed(String),
    TimedOut,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Failure::Wrong(why) => f.write_str(why),
            Failure::Crashed(why) => write!(f, "CRASH {why}"),
            Failure::TimedOut => f.write_str("TIME-OUT"),
        }
    }
}

/// How a process that did not crash ended, with all that it printed.
struct Ending {
    succeeded: bool,
    output: String,
}

pub struct Runner<'s> {
    pub suite: &'s Suite,
    pub thermos: PathBuf,
    pub flags: Vec<String>,
    pub from_image: bool,
    pub timeout: Duration,
}

impl Runner<'_> {
    pub fn run(&self, test: &str) -> io::Result<Option<Failure>> {
        let original = self.suite.root.join("test").join(test);
        let source = fs::read_to_string(&original)?;
        let case = Case::parse(&source).map_err(|error| io::Error::other(format!("{test}: {error}")))?;
        for &strict in case.strictness() {
            let prefix = if strict { "\"use strict\";\n" } else { "" };
            let variant = (strict || self.from_image)
                .then(|| self.suite.write_variant(test, [prefix, &source].concat().as_bytes()));
            let ending = self.run_file(&case, &variant.transpose()?.unwrap_or(original.clone()))?;
            if let Err(failure) = ending.and_then(|ending| judge(&case, &ending)) {
                return Ok(Some(failure));
            }
        }
        Ok(None)
    }

    fn run_file(&self, case: &Case, file: &Path) -> io::Result<Result<Ending, Failure>> {
        let goal = if case.has("module") { "--module" } else { "--script" };
        let mut command = Command::new(&self.thermos);
        command.args(&self.flags).arg("--expose-test262");
        for include in &case.includes {
            command.arg("--include").arg(self.suite.root.join("harness").join(include));
        }
        if !self.from_image {
            command.arg(goal).arg(file);
            return self.execute(command);
        }
        let (image, mut compiler) = (file.with_extension("thc"), Command::new(self.thermos.with_file_name("thermosc")));
        compiler.arg(goal).arg(file).arg("-o").arg(&image);
        let compiled = self.execute(compiler)?;
        if !compiled.as_ref().is_ok_and(|ending| ending.succeeded) {
            return Ok(compiled);
        }
        command.arg(&image);
        let ending = self.execute(command);
        fs::remove_file(image)?;
        ending
    }

    fn execute(&self, mut command: Command) -> io::Result<Result<Ending, Failure>> {
        let (mut reader, writer) = io::pipe()?;
        command.env("THERMOS_CACHE", "off").stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
        let program = command.get_program().display().to_string();
        let mut child = command.spawn().map_err(|error| io::Error::other(format!("{program}: {error}")))?;
        // The pipe ends only once our copies of its writing end are gone.
        drop(command);
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            let mut bytes = Vec::new();
            let _ = sender.send(reader.read_to_end(&mut bytes).map(|_| bytes));
        });
        let Ok(bytes) = receiver.recv_timeout(self.timeout) else {
            child.kill()?;
            child.wait()?;
            return Ok(Err(Failure::TimedOut));
        };
        let (status, output) = (child.wait()?, String::from_utf8_lossy(&bytes?).into_owned());
        Ok(match status.code() {
            Some(code @ (0 | 1)) => Ok(Ending { succeeded: code == 0, output }),
            _ => Err(Failure::Crashed(format!("{status}: {}", shortened(&output.trim().replace('\n', " "))))),
        })
    }
}

fn shortened(text: &str) -> String {
    text.chars().take(240).collect()
}

/// The `Name: message` of an uncaught error, which follows the source line and its caret.
fn uncaught_error(output: &str) -> &str {
    let is_error = |line: &&str| {
        let name = line.trim_start_matches("Uncaught ").split([':', ' ']).next().unwrap_or_default();
        name.ends_with("Error") && name.chars().all(char::is_alphanumeric)
    };
    output.lines().find(is_error).unwrap_or(output.trim()).trim_start_matches("Uncaught ")
}

fn judge(case: &Case, ending: &Ending) -> Result<(), Failure> {
    let error = uncaught_error(&ending.output);
    let why = match (&case.expected_error, ending.succeeded) {
        (Some(expected), true) => format!("no {expected} was thrown"),
        (Some(expected), false) if error.starts_with(expected) => return Ok(()),
        (Some(expected), false) => format!("expected {expected}, got {error}"),
        (None, false) => error.to_string(),
        (None, true) if !case.has("async") => return Ok(()),
        (None, true) => match ending.output.lines().find(|line| line.starts_with("Test262:AsyncTestFailure")) {
            Some(line) => line.to_string(),
            None if ending.output.contains("Test262:AsyncTestComplete") => return Ok(()),
            None => "the test never finished".to_string(),
        },
    };
    Err(Failure::Wrong(shortened(&why.replace('\n', " "))))
}
