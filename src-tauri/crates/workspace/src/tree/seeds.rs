//! What a new worktree gets of a workspace: all that is not ignored, small ignored things, and what is asked for.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_base::{Error, Result};
use cap_std::fs::Dir;
use ignore::gitignore::Gitignore;
use parking_lot::{Mutex, RwLock};

use super::remade::is_cache;
use super::tracked::Tracked;
use crate::FileSystemService;
use crate::ignoring::load;
use crate::walk::{Entry, Visitor, Walk};

const INCLUDE_FILE: &str = ".worktreeinclude";
/// An ignored file or folder comes along if all of it is within these.
const SMALL_BYTES: u64 = 1_000_000;
const SMALL_ENTRIES: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub enum SeedKind {
    File,
    Folder,
    Link,
}

#[derive(Clone, Copy)]
pub struct Seed {
    pub kind: SeedKind,
    /// A build makes it anew, and git does not track it.
    pub is_remade: bool,
}

#[derive(Default)]
pub struct Seeds {
    pub taken: BTreeMap<PathBuf, Seed>,
    /// The outermost of what stays behind.
    pub left_out: Vec<PathBuf>,
}

#[derive(Clone, Default)]
struct Folder {
    is_ignored: bool,
    is_cache: bool,
    is_output: bool,
    is_included: bool,
    /// The outermost folder that nothing speaks for, of which this is a part.
    extra: Option<PathBuf>,
    repository: Option<Arc<Path>>,
}

/// An ignored file or folder, which is taken whole or not at all.
#[derive(Default)]
struct Extra {
    seeds: Vec<(PathBuf, Seed)>,
    bytes: u64,
    is_left_out: bool,
}

struct Sower<'a> {
    files: &'a FileSystemService,
    include: Option<Arc<Gitignore>>,
    include_text: String,
    tracked: Tracked,
    folders: RwLock<HashMap<PathBuf, Folder>>,
    taken: Mutex<Vec<(PathBuf, Seed)>>,
    extras: Mutex<HashMap<PathBuf, Extra>>,
}

impl FileSystemService {
    pub fn seeds(&self) -> Result<Seeds> {
        let root = self.root();
        let folder = Dir::open_ambient_dir(root, cap_std::ambient_authority())
            .map_err(|error| Error::io(root.display(), &error))?;
        let top = Folder { repository: self.repository_root().map(Into::into), ..Folder::default() };
        let sower = Sower {
            files: self,
            include: load(root, INCLUDE_FILE),
            include_text: self.read_text(INCLUDE_FILE).unwrap_or_default(),
            tracked: Tracked::default(),
            folders: RwLock::new([(PathBuf::new(), top)].into()),
            taken: Mutex::default(),
            extras: Mutex::default(),
        };
        Walk { base: root, home: &self.home, visitor: &sower }.run(&folder, Path::new(""));
        Ok(sower.finish())
    }
}

impl Sower<'_> {
    fn finish(self) -> Seeds {
        let mut seeds = Seeds { taken: self.taken.into_inner().into_iter().collect(), left_out: Vec::new() };
        for (path, extra) in self.extras.into_inner() {
            if !extra.is_left_out {
                seeds.taken.extend(extra.seeds);
                continue;
            }
            // The folders on the way to what is included in it.
            let inside = seeds.taken.range(path.clone()..).take_while(|(inner, _)| inner.starts_with(&path));
            let folder = |seed: &Seed| Seed { kind: SeedKind::Folder, ..*seed };
            let above = inside.flat_map(|(inner, seed)| inner.ancestors().skip(1).map(move |it| (it, folder(seed))));
            let above: Vec<_> =
                above.filter(|(it, _)| it.starts_with(&path)).map(|(it, seed)| (it.to_owned(), seed)).collect();
            seeds.taken.extend(above);
            seeds.left_out.push(path);
        }
        seeds.left_out.sort();
        seeds
    }

    /// True while it may still be small enough.
    fn add_to_extra(&self, name: &Path, entry: &Entry, seed: Seed) -> bool {
        let size = entry.folder.symlink_metadata(entry.name).map_or(0, |it| if it.is_file() { it.len() } else { 0 });
        let mut extras = self.extras.lock();
        let extra = extras.entry(name.into()).or_default();
        extra.bytes += size;
        extra.is_left_out |= seed.is_remade || extra.bytes > SMALL_BYTES || extra.seeds.len() >= SMALL_ENTRIES;
        if !extra.is_left_out {
            extra.seeds.push((entry.path.into(), seed));
        }
        !extra.is_left_out
    }

    /// A cache is looked into only if a line names a path in it.
    fn may_hold_what_is_included(&self, folder: &Folder, path: &Path) -> bool {
        let names_it = |line: &str| Path::new(line.trim().trim_start_matches('/')).starts_with(path);
        self.include.is_some() && (!folder.is_cache || self.include_text.lines().any(names_it))
    }
}

impl Visitor for Sower<'_> {
    fn visit(&self, entry: &Entry) -> bool {
        let kind = match entry.kind {
            _ if entry.name == ".git" => return false,
            kind if kind.is_dir() => SeedKind::Folder,
            kind if kind.is_file() => SeedKind::File,
            kind if kind.is_symlink() => SeedKind::Link,
            _ => return false,
        };
        let is_folder = kind == SeedKind::Folder;
        let parent = entry.path.parent().and_then(|parent| self.folders.read().get(parent).cloned());
        let mut own = parent.unwrap_or_default();
        own.is_ignored = own.is_ignored || entry.rules.ignores(entry.full, is_folder);
        own.is_cache = own.is_cache || (is_folder && is_cache(entry.full));
        own.is_output = own.is_output || (is_folder && own.is_ignored && self.files.is_build_output(entry.path));
        if let Some(verdict) = self.include.as_ref().map(|include| include.matched(entry.full, is_folder)) {
            own.is_included = verdict.is_ignore() || (own.is_included && verdict.is_none());
        }
        let is_tracked = || own.repository.as_ref().is_some_and(|holder| self.tracked.has(holder, entry.full));
        let is_plain = !(own.is_ignored || own.is_cache) || is_tracked();
        let seed = Seed { kind, is_remade: !is_plain && (own.is_cache || own.is_output) };
        let descends = if is_plain || own.is_included {
            self.taken.lock().push((entry.path.into(), seed));
            true
        } else {
            let name = own.extra.get_or_insert_with(|| entry.path.into()).clone();
            self.add_to_extra(&name, entry, seed) || self.may_hold_what_is_included(&own, entry.path)
        };
        if is_folder && descends {
            if entry.full.join(".git").symlink_metadata().is_ok() {
                own.repository = Some(entry.full.into());
            }
            self.folders.write().insert(entry.path.into(), own);
        }
        descends
    }

    fn failed(&self, path: &Path) {
        self.extras.lock().entry(path.into()).or_default().is_left_out = true;
    }
}
