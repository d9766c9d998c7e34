//! The choices that come before a load.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::Serialize;
use serde::de::DeserializeOwned;
use thermos_loader::{CacheMode, Input, Program, Run, Settings};
use thermos_vm::Intrinsic;

use super::values::HostFunction;
use super::{Error, HostError, Runtime};

/// What a runtime does with the cache folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cache {
    /// It uses an entry, and builds a better one when it ends or is dropped. That can take seconds for a large
    /// program, and happens on its first two loads.
    ReadWrite,
    /// It uses an entry, and writes nothing.
    ReadOnly,
    /// It leaves the folder alone.
    Off,
}

/// Sets up a [`Runtime`]. What is not chosen here comes from the `THERMOS_CACHE` variables, as it does for `thermos`.
#[derive(Default)]
#[must_use]
pub struct Builder {
    cache: Option<Cache>,
    folder: Option<PathBuf>,
    max_age: Option<Duration>,
    clock: Option<Arc<dyn Fn() -> u64 + Send + Sync>>,
    max_heap: Option<usize>,
    main_arguments: Option<Vec<String>>,
    functions: Vec<(String, HostFunction)>,
}

impl Builder {
    /// Chooses how the cache is used.
    pub fn cache(self, cache: Cache) -> Builder {
        Builder { cache: Some(cache), ..self }
    }

    /// Keeps entries in this folder, which is made if it is missing. It is not used if another user can write to it.
    pub fn cache_folder(self, folder: impl Into<PathBuf>) -> Builder {
        Builder { folder: Some(folder.into()), ..self }
    }

    /// Sets how long an entry is valid, from the cold load that began it.
    pub fn cache_max_age(self, max_age: Duration) -> Builder {
        Builder { max_age: Some(max_age), ..self }
    }

    /// Gives the cache a clock to tell the age of entries by. The program's `Date` keeps the real one.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # let (script, cache) = (folder.path().join("main.js"), folder.path().join("cache"));
    /// # std::fs::write(&script, "")?;
    /// use std::time::{Duration, SystemTime};
    /// use thermos::{Cache, Load, Rejection, Runtime};
    ///
    /// let builder = || Runtime::builder().cache(Cache::ReadWrite).cache_folder(&cache);
    /// drop(builder().load(&script)?);
    /// let next_week = || SystemTime::now() + Duration::from_secs(7 * 24 * 3600);
    /// let report = builder().clock(next_week).load(&script)?.report();
    /// assert!(report.load == Load::Cold && report.rejected.contains(Rejection::Expired));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn clock(self, clock: impl Fn() -> SystemTime + Send + Sync + 'static) -> Builder {
        let seconds = move || clock().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_secs());
        Builder { clock: Some(Arc::new(seconds)), ..self }
    }

    /// Limits the heap, which is 4 GiB by default. A program that fills it ends with [`Error::Fatal`].
    pub fn max_heap(self, bytes: usize) -> Builder {
        Builder { max_heap: Some(bytes), ..self }
    }

    /// Loads the program as a command, with these arguments in `process.argv`. Otherwise it is loaded as a library:
    /// `require.main` is undefined, and `import.meta.main` is false.
    pub fn as_main(self, arguments: impl IntoIterator<Item = impl Into<String>>) -> Builder {
        Builder { main_arguments: Some(arguments.into_iter().map(Into::into).collect()), ..self }
    }

    /// Gives the program a global function. It takes its arguments as a tuple, or as a `Vec` if their number varies.
    /// Arguments that do not fit throw a `TypeError`. A panic ends the runtime, and then goes on in the caller.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # let script = folder.path().join("main.mjs");
    /// use thermos::{Cache, Error, Runtime};
    ///
    /// std::fs::write(&script, "export const double = (text) => 2 * parse(text, 16);")?;
    /// let mut runtime = Runtime::builder()
    ///     .cache(Cache::Off)
    ///     .function("parse", |(text, radix): (String, u32)| Ok(i32::from_str_radix(&text, radix)?))
    ///     .load(&script)?;
    /// assert_eq!(runtime.call("double", ("ff",)), Ok(510));
    /// let Err(Error::Thrown(error)) = runtime.call::<i32>("double", ("zz",)) else { panic!() };
    /// assert_eq!(error.message, "invalid digit found in string");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn function<A: DeserializeOwned, R: Serialize>(
        mut self,
        name: &str,
        mut function: impl FnMut(A) -> Result<R, HostError> + 'static,
    ) -> Builder {
        let title = name.to_owned();
        let on_json = move |arguments: &str| {
            let mismatch = |error: serde_json::Error| (Intrinsic::TypeErrorPrototype, format!("{title}: {error}"));
            // To serde, the empty tuple is null.
            let as_unit =
                |error| if arguments == "[]" { serde_json::from_str("null").map_err(|_| error) } else { Err(error) };
            let result = function(serde_json::from_str(arguments).or_else(as_unit).map_err(mismatch)?);
            serde_json::to_string(&result.map_err(|error| (Intrinsic::ErrorPrototype, error.to_string()))?)
                .map_err(mismatch)
        };
        self.functions.push((name.into(), Box::new(on_json)));
        self
    }

    /// Loads a script, which is CommonJS or an ES module by Node's rules, and runs its top level.
    pub fn load(self, script: impl AsRef<Path>) -> Result<Runtime, Error> {
        let script = script.as_ref();
        if script.is_file() && File::open(script).is_ok_and(|file| thermos_cache_format::is_image(&file)) {
            return Err(Error::Open(format!("{} is an image; if you trust it, use `load_image`", script.display())));
        }
        self.start(Input::Script(script.into(), None))
    }

    /// Maps an image that `thermosc` has built, and runs its top level. If `thermosc` was another build of Thermos,
    /// the image runs from its sources and is cached like a script.
    ///
    /// # Safety
    /// An image holds machine code, which runs unchecked. It must come from a source that you would link a library
    /// from, and its file must not be changed in place while the runtime lives. Renaming another over it is fine.
    pub unsafe fn load_image(self, image: impl AsRef<Path>) -> Result<Runtime, Error> {
        let path = image.as_ref();
        let file = File::open(path).map_err(|error| Error::Open(format!("Cannot open {}: {error}", path.display())))?;
        if !thermos_cache_format::is_image(&file) {
            return Err(Error::Open(format!("{} is not an image; a script needs `load`", path.display())));
        }
        self.start(Input::Image(Program::open(path, &file, None).map_err(Error::Open)?))
    }

    /// As [`Builder::load_image`], from a copy of bytes such as those of `include_bytes!`. The program's paths are
    /// as if the image lay in `folder`.
    ///
    /// # Safety
    /// The bytes must come from a source that you would link a library from.
    pub unsafe fn load_image_bytes(self, image: &[u8], folder: impl AsRef<Path>) -> Result<Runtime, Error> {
        self.start(Input::Image(Program::from_bytes(image, folder.as_ref()).map_err(Error::Open)?))
    }

    fn start(self, input: Input) -> Result<Runtime, Error> {
        let defaults = Settings::from_environment().map_err(Error::Open)?;
        let mode = match (self.cache, defaults.mode) {
            (Some(Cache::ReadWrite), _) | (None, CacheMode::Background) => CacheMode::Sync,
            (Some(Cache::ReadOnly), _) => CacheMode::ReadOnly,
            (Some(Cache::Off), _) => CacheMode::Off,
            (None, mode) => mode,
        };
        let folder = self.folder.map(std::path::absolute).transpose();
        let settings = Settings {
            mode,
            folder: folder
                .map_err(|error| Error::Open(format!("Cannot use the cache folder: {error}")))?
                .or(defaults.folder),
            max_age: self.max_age.map_or(defaults.max_age, |age| age.as_secs()),
            clock: self.clock.unwrap_or(defaults.clock),
            ..defaults
        };
        let is_main = self.main_arguments.is_some();
        let mut run = Run::new(input, self.main_arguments.unwrap_or_default(), settings);
        run.options.max_heap = self.max_heap.unwrap_or(run.options.max_heap);
        Runtime::start(run, is_main, self.functions)
    }
}
