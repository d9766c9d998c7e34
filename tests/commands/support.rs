//! A folder of files with a cache of its own, and the commands run in it.

use std::fs;
use std::io::Read;
use std::os::fd::{FromRawFd, OwnedFd};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::ptr::{null, null_mut};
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

/// Whether to skip a test that needs what not every machine has. With `THERMOS_SKIP_NOTHING`, it fails instead.
#[track_caller]
pub fn skip_without(is_there: bool, tool: &str) -> bool {
    if !is_there {
        assert!(std::env::var_os("THERMOS_SKIP_NOTHING").is_none(), "{tool} is missing");
        eprintln!("Skipped, since {tool} is missing.");
    }
    !is_there
}

pub fn kill(process: i32, signal: i32) {
    // SAFETY: the call takes no pointer.
    unsafe { libc::kill(process, signal) };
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

    /// Runs a line of `sh`, with the commands on its path. `$0` is `thermos`.
    pub fn shell(&self, line: &str) -> Outcome {
        let path = format!("{}:{}", Path::new(THERMOS).parent().unwrap().display(), std::env::var("PATH").unwrap());
        self.finish(self.command("sh", &["-c", line, THERMOS]).env("PATH", path))
    }

    /// What a command writes to its standard error when that is a terminal.
    pub fn on_terminal(&self, program: &str, arguments: &[&str]) -> String {
        let (mut screen, mut terminal) = (0, 0);
        // SAFETY: the call gives two new descriptors, which nothing else owns.
        let [screen, terminal] = unsafe {
            assert_eq!(libc::openpty(&raw mut screen, &raw mut terminal, null_mut(), null(), null()), 0);
            // The copies are closed when another test starts a program.
            [screen, terminal].map(|descriptor| OwnedFd::from_raw_fd(descriptor).try_clone().unwrap())
        };
        let mut child = self
            .command(program, arguments)
            .env("TERM", "xterm")
            .stdout(Stdio::null())
            .stderr(terminal)
            .spawn()
            .unwrap();
        let mut shown = Vec::new();
        // It ends with an error once the other side is closed.
        let _ = fs::File::from(screen).read_to_end(&mut shown);
        assert!(child.wait().unwrap().success());
        String::from_utf8_lossy(&shown).into_owned()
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
