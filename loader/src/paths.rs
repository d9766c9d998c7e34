//! Checks that the paths which decided an entry's resolutions are as they were, ahead of time where it can.
//!
//! A check counts for the period in which it began. A period ends when the program has any contact with files or
//! other processes, and after a tenth of a second. Until then the program cannot tell a check that was made early
//! from one that is made now.

use std::cell::Cell;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use thermos_cache_format::{Fingerprint, Image};

use crate::parallel::in_parallel;

const LONGEST_PERIOD: Duration = Duration::from_millis(100);
/// Starting a thread costs about as much as this many checks.
const THREAD_COST: usize = 32;

struct Shared {
    image: Arc<Image>,
    period: AtomicU64,
    /// For each path, the last period in which it was as the entry says.
    confirmed: Box<[AtomicU64]>,
}

impl Shared {
    fn is_confirmed(&self, index: usize, period: u64) -> bool {
        self.confirmed.get(index).is_some_and(|confirmed| confirmed.load(Relaxed) == period)
    }

    fn check(&self, index: usize, period: u64) -> bool {
        let Some(known) = self.image.modules().consulted.get(index) else { return false };
        let is_same = known.fingerprint == Fingerprint::of_path(Path::new(OsStr::from_bytes(&known.path)));
        if is_same {
            self.confirmed[index].fetch_max(period, Relaxed);
        }
        is_same
    }
}

pub(crate) struct Paths {
    shared: Arc<Shared>,
    /// When this period's first check began.
    began: Cell<Option<Instant>>,
    /// How many checks this thread makes before it asks for help. Zero once it has asked.
    patience: Cell<usize>,
}

impl Paths {
    pub(crate) fn new(image: Arc<Image>) -> Paths {
        let confirmed = image.modules().consulted.iter().map(|_| AtomicU64::new(0)).collect();
        let shared = Arc::new(Shared { image, period: AtomicU64::new(1), confirmed });
        Paths { shared, began: Cell::new(None), patience: Cell::new(THREAD_COST) }
    }

    pub(crate) fn end_period(&self) {
        if self.began.take().is_some() {
            self.shared.period.fetch_add(1, Relaxed);
            self.patience.set(THREAD_COST);
        }
    }

    fn period(&self, now: Instant) -> u64 {
        if self.began.get().is_some_and(|began| now - began > LONGEST_PERIOD) {
            self.end_period();
        }
        self.began.set(self.began.get().or(Some(now)));
        self.shared.period.load(Relaxed)
    }

    /// The checks from `first` on, if they are worth another thread's while. Paths lie in order of first use.
    pub(crate) fn rest(&self, first: usize) -> Option<impl FnOnce() + Send + use<>> {
        (self.shared.confirmed.len() > first + 2 * THREAD_COST).then_some(())?;
        let (shared, period) = (self.shared.clone(), self.period(Instant::now()));
        self.patience.set(0);
        Some(move || {
            for index in (first..shared.confirmed.len()).take_while(|_| shared.period.load(Relaxed) == period) {
                _ = shared.is_confirmed(index, period) || shared.check(index, period);
            }
        })
    }

    pub(crate) fn is_as_it_was(&self, index: usize, now: Instant) -> bool {
        let period = self.period(now);
        if self.shared.is_confirmed(index, period) {
            return true;
        }
        if self.patience.replace(self.patience.get().saturating_sub(1)) == 1 {
            self.rest(index + 1).into_iter().for_each(in_parallel);
        }
        self.shared.check(index, period)
    }
}
