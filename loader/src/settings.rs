//! What the environment says about the cache and the report.

use std::env;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CacheMode {
    /// Entries are built by another process, which the program's exit does not wait for.
    Background,
    Sync,
    ReadOnly,
    Off,
}

#[derive(Clone)]
pub struct Settings {
    pub mode: CacheMode,
    /// `None` for the user's cache folder.
    pub folder: Option<PathBuf>,
    /// In seconds.
    pub max_age: u64,
    /// In bytes.
    pub max_size: u64,
    /// Gives Unix seconds.
    pub clock: Arc<dyn Fn() -> u64 + Send + Sync>,
    pub report: Option<PathBuf>,
    /// Say on standard error what the cache does, and why.
    pub trace: bool,
}

/// A whole number followed by one of the units.
fn parse_with_unit(text: &str, units: &[(&str, u64)]) -> Option<u64> {
    let (number, unit) = text.split_at(text.find(|character: char| !character.is_ascii_digit()).unwrap_or(text.len()));
    number.parse::<u64>().ok()?.checked_mul(units.iter().find(|known| known.0.eq_ignore_ascii_case(unit.trim()))?.1)
}

/// Such as `512MiB`, `2G` or `1000000`.
pub fn parse_size(text: &str) -> Option<u64> {
    const K: u64 = 1 << 10;
    let binary =
        [("", 1), ("B", 1), ("K", K), ("KiB", K), ("M", K * K), ("MiB", K * K), ("G", K * K * K), ("GiB", K * K * K)];
    parse_with_unit(text, &binary)
        .or_else(|| parse_with_unit(text, &[("KB", 1000), ("MB", 1_000_000), ("GB", 1_000_000_000)]))
}

fn parse_age(text: &str) -> Option<u64> {
    if text == "never" {
        Some(u64::MAX)
    } else {
        parse_with_unit(text, &[("s", 1), ("m", 60), ("h", 3600), ("d", 86400)])
    }
}

fn parse_mode(text: &str) -> Option<CacheMode> {
    let modes = [
        ("background", CacheMode::Background),
        ("sync", CacheMode::Sync),
        ("read-only", CacheMode::ReadOnly),
        ("off", CacheMode::Off),
    ];
    modes.into_iter().find(|mode| mode.0 == text).map(|mode| mode.1)
}

fn path_variable(name: &str) -> Option<PathBuf> {
    // Absolute, since the program may change its directory.
    std::path::absolute(env::var_os(name)?).ok()
}

fn variable<T>(name: &str, parse: fn(&str) -> Option<T>, examples: &str) -> Result<Option<T>, String> {
    let parse = |text: std::ffi::OsString| {
        text.to_str().and_then(parse).ok_or_else(|| format!("{name} is {text:?}, but must be {examples}"))
    };
    env::var_os(name).filter(|text| !text.is_empty()).map(parse).transpose()
}

impl Settings {
    pub fn from_environment() -> Result<Settings, String> {
        let fixed = variable("THERMOS_CACHE_NOW", |text| text.parse().ok(), "Unix seconds")?;
        let real = || SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_secs());
        Ok(Settings {
            mode: variable("THERMOS_CACHE", parse_mode, "background, sync, read-only or off")?
                .unwrap_or(CacheMode::Background),
            folder: path_variable("THERMOS_CACHE_DIR"),
            max_age: variable("THERMOS_CACHE_MAX_AGE", parse_age, "like 90s, 72h, 30d or never")?.unwrap_or(72 * 3600),
            max_size: variable("THERMOS_CACHE_MAX_SIZE", parse_size, "like 500MiB or 1GiB")?.unwrap_or(1 << 30),
            clock: Arc::new(move || fixed.unwrap_or_else(real)),
            report: path_variable("THERMOS_REPORT"),
            trace: false,
        })
    }

    pub fn now(&self) -> u64 {
        (self.clock)()
    }

    /// An entry from the future has expired too: the clock has been set back, so its age is not known.
    pub(crate) fn has_expired(&self, created: u64) -> bool {
        self.max_age != u64::MAX && self.now().checked_sub(created).is_none_or(|age| age >= self.max_age)
    }

    pub(crate) fn trace(&self, message: impl FnOnce() -> String) {
        if self.trace {
            thermos_vm::tell!("[cache] {}", message());
        }
    }
}
