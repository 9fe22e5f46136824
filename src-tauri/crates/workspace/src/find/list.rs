//! Finding files by name.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use belay_base::Result;
use parking_lot::Mutex;

use super::query_glob::readings;
use super::{Finder, Found, Query, Skipped};
use crate::forms::other_paths;
use crate::ignoring::Rules;
use crate::pattern::NameFilter;
use crate::walk::{Entry, Visitor, Walk};
use crate::{FileSystemService, PathPattern, Place, is_secret};

const NEAREST_NAMES: usize = 3;
const NEAREST_LIMIT: Duration = Duration::from_millis(500);

#[derive(Debug, PartialEq)]
pub enum Listed {
    File,
    Folder,
    Link {
        dangling: bool,
    },
    /// A pipe, socket or device.
    Special,
}

impl FileSystemService {
    /// `pattern` is a glob, or else part of the name. `depth` 1 is the folder's own entries.
    pub fn list_for_model(&self, query: Query, pattern: Option<&str>, depth: usize) -> Result<Found<Listed>> {
        let filter = NameFilter::with_readings(pattern, |glob| readings(glob, query.place))?;
        self.find(query, &Listing { filter, depth })
    }

    /// The regular files that match, without secret ones.
    pub fn glob(&self, query: Query, glob: &str) -> Result<Found<Place>> {
        self.find(query, &Glob { pattern: PathPattern::new(glob)?, folder: query.place })
    }

    pub(crate) fn nearest_names(&self, missing: &Place) -> Vec<String> {
        let start = missing
            .path
            .ancestors()
            .find(|folder| missing.base.join(folder).is_dir())
            .filter(|_| !missing.in_workspace);
        let place = Place { path: start.unwrap_or(Path::new("")).into(), ..missing.clone() };
        let query = Query { place: &place, include_ignored: false, max_files: 1_000, is_stopped: &|| false };
        let finder = Alike(missing.path.file_name().unwrap_or_default().to_string_lossy().to_lowercase());
        let found = self.find_until(query, &finder, Instant::now() + NEAREST_LIMIT);
        let mut names: Vec<_> = found.into_iter().flat_map(|found| found.files).map(|(name, ())| name).collect();
        names.sort_by_cached_key(|name| strsim::damerau_levenshtein(name, &missing.name()));
        names.truncate(NEAREST_NAMES);
        names
    }

    /// What `.belayignore` files and `deny` rules keep from commands, as absolute paths.
    /// Only a workspace that has such a file at its root or above, or such a rule, is walked for it.
    pub fn hidden_from_commands(&self) -> Vec<PathBuf> {
        let root = self.root();
        let rules = Rules::above(root).entering(root, |name| root.join(name).exists());
        let hiding = Hiding { root, patterns: &self.settings().hidden, found: Mutex::default() };
        if (rules.binding_commands().next().is_some() || !hiding.patterns.is_empty())
            && let Ok(folder) = cap_std::fs::Dir::open_ambient_dir(root, cap_std::ambient_authority())
        {
            Walk { base: root, home: &self.home, visitor: &hiding }.run(&folder, Path::new(""));
        }
        hiding.found.into_inner()
    }
}

struct Listing {
    filter: NameFilter,
    depth: usize,
}

impl Finder for Listing {
    type Item = Listed;

    fn wants(&self, within: &Path, entry: &Entry) -> bool {
        self.filter.matches(within) || self.filter.matches(entry.path)
    }

    fn take(&self, entry: &Entry, _: &Skipped) -> Option<Listed> {
        Some(match entry.kind {
            kind if kind.is_dir() => Listed::Folder,
            kind if kind.is_file() => Listed::File,
            kind if kind.is_symlink() => Listed::Link { dangling: !entry.full.exists() },
            _ => Listed::Special,
        })
    }

    fn shows_contents(&self) -> bool {
        false
    }

    fn descends(&self, within: &Path) -> bool {
        within.components().count() < self.depth
    }
}

struct Glob<'a> {
    pattern: PathPattern,
    folder: &'a Place,
}

impl Finder for Glob<'_> {
    type Item = Place;

    fn wants(&self, within: &Path, entry: &Entry) -> bool {
        !entry.kind.is_dir() && self.pattern.matches(within)
    }

    fn take(&self, entry: &Entry, _: &Skipped) -> Option<Place> {
        Some(Place { path: entry.path.into(), alias: None, ..self.folder.clone() })
    }
}

/// Names that are a slip or two away from this one, or differ in their extension.
struct Alike(String);

impl Finder for Alike {
    type Item = ();

    fn wants(&self, _: &Path, entry: &Entry) -> bool {
        let name = entry.name.to_string_lossy().to_lowercase();
        Path::new(&name).file_stem() == Path::new(&self.0).file_stem()
            || (name.len().abs_diff(self.0.len()) <= 4
                && strsim::osa_distance(&name, &self.0) <= (self.0.len() / 4).clamp(1, 3))
    }

    fn take(&self, _: &Entry, _: &Skipped) -> Option<()> {
        Some(())
    }

    fn shows_contents(&self) -> bool {
        false
    }
}

struct Hiding<'a> {
    root: &'a Path,
    patterns: &'a [PathPattern],
    found: Mutex<Vec<PathBuf>>,
}

impl Visitor for Hiding<'_> {
    fn visit(&self, entry: &Entry) -> bool {
        let hides = |full: &Path| entry.rules.hides_from_commands(full, entry.kind.is_dir());
        // A rule for `.env.*` also fits the tracked `.env.example`, without which git fails.
        let is_template = entry.name.as_encoded_bytes().starts_with(b".env.") && !is_secret(entry.path);
        let hidden = hides(entry.full)
            || other_paths(entry.path).iter().any(|path| hides(&self.root.join(path)))
            || (!is_template && self.patterns.iter().any(|pattern| pattern.matches(entry.path)));
        if hidden && !entry.kind.is_symlink() {
            self.found.lock().push(entry.full.into());
        }
        !hidden && entry.name != ".git"
    }

    fn failed(&self, _: &Path) {}
}
