use std::{
    sync::{
        OnceLock,
        atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    },
    time::Instant,
};

/// Lets a caller follow long work and stop it. The work asks between files.
#[derive(Default)]
pub struct Control {
    deadline: Option<Instant>,
    cancelled: AtomicBool,
    steps: AtomicUsize,
    /// How many downloads have ended, and how many were started.
    downloads: [AtomicUsize; 2],
    /// The steps before the first scan, and the number of its files.
    scan: OnceLock<(usize, usize)>,
}

impl Control {
    pub fn until(deadline: Option<Instant>) -> Self {
        Self { deadline, ..Self::default() }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Once this is true, results are partial and must not be used.
    pub fn is_stopped(&self) -> bool {
        self.cancelled.load(Relaxed) || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Counts one file, and tells whether to go on.
    pub fn step(&self) -> bool {
        self.steps.fetch_add(1, Relaxed);
        !self.is_stopped()
    }

    pub fn start_fetching(&self, downloads: usize) {
        self.downloads[1].fetch_add(downloads, Relaxed);
    }

    pub fn count_fetched(&self) {
        self.downloads[0].fetch_add(1, Relaxed);
    }

    /// How many downloads of how many have ended, while some have not and no scan has begun.
    pub fn fetched(&self) -> Option<(usize, usize)> {
        let [ended, started] = self.downloads.each_ref().map(|count| count.load(Relaxed));
        (ended < started && self.scan.get().is_none()).then_some((ended, started))
    }

    pub fn start_scan(&self, files: usize) {
        self.scan.get_or_init(|| (self.steps(), files));
    }

    /// How many files of how many have been scanned, once all are read.
    pub fn scanned(&self) -> Option<(usize, usize)> {
        self.scan.get().map(|&(before, files)| ((self.steps() - before).min(files), files))
    }

    /// Each file counts once when it is read and once when it is scanned.
    pub fn steps(&self) -> usize {
        self.steps.load(Relaxed)
    }
}
