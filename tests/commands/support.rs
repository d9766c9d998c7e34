//! A folder of files with a cache of its own, and the commands run in it.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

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

pub const BACKGROUND: &[(&str, &str)] = &[("THERMOS_CACHE", "background")];
pub const READ_ONLY: &[(&str, &str)] = &[("THERMOS_CACHE", "read-only")];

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

/// Waits until the files written so far are old enough for their times to be relied on.
pub fn let_files_settle() {
    std::thread::sleep(Duration::from_millis(2100));
}

#[track_caller]
pub fn eventually<T>(mut probe: impl FnMut() -> Option<T>) -> T {
    (0..3000).find_map(|_| probe().or_else(|| (std::thread::sleep(Duration::from_millis(40)), None).1)).unwrap()
}

impl Project {
    pub fn work() -> Project {
        Project::new(&[("main.js", WORK)])
    }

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
        let report = self.report();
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

    /// Runs a line of `sh`, in which `$0` is `thermos`.
    pub fn shell(&self, line: &str) -> Outcome {
        self.finish(&mut self.command("sh", &["-c", line, THERMOS]))
    }

    /// Starts a program in the background mode, and waits for it to print what [`WORK`] does.
    pub fn start(&self, arguments: &[&str]) -> Child {
        let mut command = self.command(THERMOS, arguments);
        command.envs(BACKGROUND.iter().copied()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let (mut child, mut line) = (command.spawn().unwrap(), [0; WORK_PRINTS.len()]);
        child.stdout.as_mut().unwrap().read_exact(&mut line).unwrap();
        assert_eq!(line, WORK_PRINTS.as_bytes());
        child
    }

    pub fn report(&self) -> Value {
        fs::read(self.path("report.json")).map_or(Value::Null, |bytes| serde_json::from_slice(&bytes).unwrap())
    }

    /// It changes when the only entry is built again.
    pub fn entry_inode(&self) -> u64 {
        std::os::unix::fs::MetadataExt::ino(&fs::metadata(&self.entries()[0]).unwrap())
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

    /// One line of `--trace-cache` has this in it.
    #[track_caller]
    pub fn traced(self, text: &str) -> Self {
        assert!(self.stderr.lines().any(|line| line.starts_with("[cache] ") && line.contains(text)), "{}", self.stderr);
        self
    }

    pub fn count(&self, field: &str) -> u64 {
        self.report[field].as_u64().unwrap()
    }
}
