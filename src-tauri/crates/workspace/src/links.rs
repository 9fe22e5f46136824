//! The workspace's symbolic links, through which a file has further names.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::walk::{Entry, Visitor, Walk};
use crate::{FileSystemService, real_path};

const WALK_LIMIT: Duration = Duration::from_secs(2);

impl FileSystemService {
    /// Each link's relative path and its real, absolute target, which need not exist. Ignored folders are not entered,
    /// and no folder is after 2 s.
    pub fn links(&self) -> Vec<(PathBuf, PathBuf)> {
        let root = self.root();
        let finder = LinkFinder { deadline: Instant::now() + WALK_LIMIT, found: Mutex::default() };
        if let Ok(folder) = cap_std::fs::Dir::open_ambient_dir(root, cap_std::ambient_authority()) {
            self.beside_background_work(|| {
                Walk { base: root, home: &self.home, visitor: &finder }.run(&folder, Path::new(""))
            });
        }
        let mut links = finder.found.into_inner();
        links.sort();
        links
    }
}

struct LinkFinder {
    deadline: Instant,
    found: Mutex<Vec<(PathBuf, PathBuf)>>,
}

impl Visitor for LinkFinder {
    fn visit(&self, entry: &Entry) -> bool {
        if entry.kind.is_symlink()
            && let Ok(target) = real_path(entry.full)
        {
            self.found.lock().push((entry.path.into(), target));
        }
        let is_own_folder = entry.kind.is_dir() && entry.name != ".git" && !entry.rules.ignores(entry.full, true);
        is_own_folder && Instant::now() < self.deadline
    }

    fn failed(&self, _: &Path) {}
}
