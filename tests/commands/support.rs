//! A folder of files with a cache of its own, and the commands run in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub const THERMOS: &str = env!("CARGO_BIN_EXE_thermos");
pub const THERMOSC: &str = env!("CARGO_BIN_EXE_thermosc");

/// Enough work that a hot load has machine code to run.
pub const WORK: &str = "
    class Point { constructor(x) { this.x = x; } twice() { return this.x * 2; } }
    function total(n) { let sum = 0; for (let i = 0; i < n; i++) sum += new Point(i).twice(); return sum; }
    console.log(`${total(100)} ${/(b+)/.exec('abbc')[1]} ${total}`.slice(0, 25));";
pub const WORK_PRINTS: &str = "9900 bb function total(n)\n";

pub struct Project {
    folder: TempDir,
}

pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub report: Value,
}

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Project {
        let project = Project { folder: tempfile::tempdir().unwrap() };
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The cache is `sync` unless the caller says otherwise.
    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.folder.path()).env("THERMOS_CACHE", "sync");
        command.env("THERMOS_CACHE_DIR", self.path("cache")).env("THERMOS_REPORT", self.path("report.json"));
        command
    }

    pub fn finish(&self, command: &mut Command) -> Outcome {
        let _ = fs::remove_file(self.path("report.json"));
        let output = command.output().unwrap();
        let report =
            fs::read(self.path("report.json")).map_or(Value::Null, |bytes| serde_json::from_slice(&bytes).unwrap());
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Outcome { code: output.status.code(), stdout, stderr, report }
    }

    pub fn run(&self, arguments: &[&str]) -> Outcome {
        self.run_with(&[], arguments)
    }

    pub fn run_with(&self, variables: &[(&str, &str)], arguments: &[&str]) -> Outcome {
        self.finish(self.command(THERMOS, arguments).envs(variables.iter().copied()))
    }

    pub fn compile(&self, arguments: &[&str]) -> Outcome {
        self.finish(&mut self.command(THERMOSC, arguments))
    }

    /// Runs a script until it is hot.
    pub fn heat(&self, script: &str) {
        ["cold", "warm", "hot"].into_iter().for_each(|load| _ = self.run(&[script]).succeeded().loaded(load));
    }

    pub fn entries(&self) -> Vec<PathBuf> {
        let files = fs::read_dir(self.path("cache")).into_iter().flatten().map(|file| file.unwrap().path());
        files.filter(|path| path.extension().is_some_and(|ending| ending == "thc")).collect()
    }
}

impl Outcome {
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self
    }

    /// It also succeeded, with nothing on standard error.
    #[track_caller]
    pub fn printed(self, expected: &str) -> Self {
        assert_eq!((self.code, self.stderr.as_str(), self.stdout.as_str()), (Some(0), "", expected));
        self
    }

    #[track_caller]
    pub fn failed(self, code: i32, message: &str) -> Self {
        assert!(self.code == Some(code) && self.stderr.contains(message), "{:?}: {}", self.code, self.stderr);
        self
    }

    #[track_caller]
    pub fn loaded(self, load: &str) -> Self {
        assert_eq!(self.report["load"], load, "{}", self.report);
        self
    }

    #[track_caller]
    pub fn rejected(self, reasons: &[&str]) -> Self {
        assert_eq!(self.report["rejected"], serde_json::json!(reasons));
        self
    }

    pub fn count(&self, field: &str) -> u64 {
        self.report[field].as_u64().unwrap()
    }
}
