//! Listing and searching for the model, on one walker and one set of rules.

mod definitions;
mod hits;
mod list;
mod query_glob;
mod search;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use belay_base::{Error, Result};
use parking_lot::Mutex;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

pub use definitions::Definitions;
pub use hits::FoundLine;
pub use list::Listed;
pub use search::{Matched, SearchOptions};

use crate::forms::other_paths;
use crate::ignoring::Rules;
use crate::walk::{Entry, Visitor, Walk};
use crate::{FileSystemService, Place, is_secret, slashed};

const WALK_LIMIT: Duration = Duration::from_secs(60);

/// Apart from the threads of work that gives way, which would otherwise hold up the very search that it waits for.
static THREADS: LazyLock<Result<ThreadPool, ThreadPoolBuildError>> = LazyLock::new(|| ThreadPoolBuilder::new().build());

/// Where to look, and how much to keep.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub place: &'a Place,
    pub include_ignored: bool,
    /// The files that come first by path are kept.
    pub max_files: usize,
    pub is_stopped: &'a (dyn Fn() -> bool + Sync),
}

pub struct Found<T> {
    /// Sorted by path.
    pub files: Vec<(String, T)>,
    /// Those that were not kept included.
    pub total_files: usize,
    pub skipped: Skipped,
}

#[derive(Debug, PartialEq)]
pub struct Hit {
    pub line: u64,
    pub text: String,
}

/// What a walk passed over. Hidden paths are not even counted.
#[derive(Debug, Default)]
pub struct Skipped {
    /// An ignored folder counts once.
    pub ignored: AtomicUsize,
    pub secret: AtomicUsize,
    pub binary: AtomicUsize,
    pub links: AtomicUsize,
    /// Pipes, sockets and devices.
    pub special: AtomicUsize,
    pub unreadable: AtomicUsize,
    /// The walk was cut short after a minute.
    pub out_of_time: AtomicBool,
}

/// What one kind of query does with each entry that the rules let through.
trait Finder: Sync {
    type Item: Send;

    /// `within` is the entry's path below the queried folder.
    fn wants(&self, within: &Path, entry: &Entry) -> bool;

    fn take(&self, entry: &Entry, skipped: &Skipped) -> Option<Self::Item>;

    fn shows_contents(&self) -> bool {
        true
    }

    fn descends(&self, _within: &Path) -> bool {
        true
    }
}

struct Finding<'a, F: Finder> {
    finder: &'a F,
    query: Query<'a>,
    settings: &'a crate::service::Settings,
    deadline: Instant,
    kept: Mutex<BTreeMap<PathBuf, F::Item>>,
    total: AtomicUsize,
    skipped: Skipped,
}

impl FileSystemService {
    /// For work in the background: waits while a listing or a search runs, since the model is waiting for that.
    pub fn give_way(&self, is_stopped: &dyn Fn() -> bool) {
        while self.finding.is_locked() && !is_stopped() {
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    /// Runs a walk that the model waits for, on the threads of searches.
    pub(crate) fn beside_background_work(&self, walk: impl FnOnce() + Send) {
        let _running = self.finding.read();
        match &*THREADS {
            Ok(threads) => threads.install(walk),
            Err(_) => walk(),
        }
    }

    fn find<F: Finder>(&self, query: Query, finder: &F) -> Result<Found<F::Item>> {
        let found = self.find_until(query, finder, Instant::now() + WALK_LIMIT);
        let found = found.map_err(|error| self.failure(query.place, &error))?;
        if (query.is_stopped)() { Err(Error::cancelled()) } else { Ok(found) }
    }

    fn find_until<F: Finder>(&self, query: Query, finder: &F, deadline: Instant) -> io::Result<Found<F::Item>> {
        let (place, settings) = (query.place, self.settings());
        let (kept, total, skipped) = Default::default();
        let finding = Finding { finder, query, settings: &settings, deadline, kept, total, skipped };
        let walk = Walk { base: &place.base, home: &self.home, visitor: &finding };
        let base = place.handle()?;
        let kind = base.metadata(place.relative())?.file_type();
        let file = place.path.parent().zip(place.path.file_name()).filter(|_| !kind.is_dir());
        let folder = base.open_dir(file.map_or(place.relative().into(), |(parent, _)| Path::new(".").join(parent)))?;
        let _running = self.finding.read();
        THREADS.as_ref().map_err(io::Error::other)?.install(|| match file {
            Some((parent, name)) => walk.run_entry(&folder, parent, name, kind, &Rules::default()),
            None => walk.run(&folder, &place.path),
        });

        let named = finding.kept.into_inner().into_iter().map(|(path, item)| (slashed(&place.shown(&path)), item));
        Ok(Found { files: named.collect(), total_files: finding.total.into_inner(), skipped: finding.skipped })
    }
}

impl<F: Finder> Visitor for Finding<'_, F> {
    fn visit(&self, entry: &Entry) -> bool {
        if Instant::now() > self.deadline {
            self.skipped.out_of_time.store(true, Relaxed);
            return false;
        }
        let is_dir = entry.kind.is_dir();
        let hides = |full: &Path| entry.rules.hides(full, is_dir);
        let hides_other_form = || other_paths(entry.path).iter().any(|it| hides(&self.query.place.base.join(it)));
        let hidden = || {
            hides(entry.full) || hides_other_form() || self.settings.hidden.iter().any(|glob| glob.covers(entry.path))
        };
        if (self.query.is_stopped)() || entry.name == ".git" || hidden() {
            return false;
        }
        // A file that was named outright has been through the gate.
        let named = entry.path == self.query.place.path;
        let within =
            entry.path.strip_prefix(&self.query.place.path).ok().filter(|_| !named).unwrap_or(entry.name.as_ref());
        let wanted = self.finder.wants(within, entry);
        if !self.query.include_ignored && entry.rules.ignores(entry.full, is_dir) {
            self.skipped.ignored.fetch_add(usize::from(wanted || is_dir), Relaxed);
            return false;
        }
        let guarded = || is_secret(entry.path) || self.settings.guarded.iter().any(|glob| glob.covers(entry.path));
        let opens = wanted && self.finder.shows_contents();
        if opens && !entry.kind.is_file() {
            let count = if entry.kind.is_symlink() { &self.skipped.links } else { &self.skipped.special };
            count.fetch_add(1, Relaxed);
        } else if opens && !named && guarded() {
            self.skipped.secret.fetch_add(1, Relaxed);
        } else if let Some(item) = wanted.then(|| self.finder.take(entry, &self.skipped)).flatten() {
            self.total.fetch_add(1, Relaxed);
            let mut kept = self.kept.lock();
            kept.insert(entry.path.into(), item);
            if kept.len() > self.query.max_files {
                kept.pop_last();
            }
        }
        self.finder.descends(within)
    }

    fn failed(&self, _: &Path) {
        self.skipped.unreadable.fetch_add(1, Relaxed);
    }
}

impl Skipped {
    /// A sentence for the model; empty if nothing was skipped. `advice` says how to get at ignored files.
    pub fn note(&self, advice: &str) -> String {
        let ignored = format!("ignored by .gitignore ({advice})");
        let counts = [
            (&self.ignored, ignored.as_str()),
            (&self.secret, "secret (read one by its name)"),
            (&self.binary, "binary"),
            (&self.links, "linked (name a link to follow it)"),
            (&self.special, "pipe, socket or device"),
            (&self.unreadable, "not readable or too large"),
        ];
        let counts = counts.iter().map(|(count, what)| (count.load(Relaxed), what)).filter(|(count, _)| *count > 0);
        let mut parts: Vec<_> = counts.map(|(count, what)| format!("{count} {what}")).collect();
        parts.extend(
            self.out_of_time.load(Relaxed).then(|| "all that a minute was too short for (narrow `path`)".into()),
        );
        if parts.is_empty() { String::new() } else { format!("Skipped paths: {}.", parts.join("; ")) }
    }
}
