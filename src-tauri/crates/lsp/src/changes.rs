//! What changed on disk since a server was last told, whoever changed it. It looks as the journal does.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use belay_base::Result;
use belay_workspace::FileSystemService;
use belay_workspace::tree::{Node, Scanner, Sight, Stat};

/// With the protocol's numbers.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Change {
    Created = 1,
    Changed = 2,
    Deleted = 3,
}

#[derive(Default)]
pub(crate) struct Changes {
    scanner: Scanner,
    /// None for a folder or a link.
    known: BTreeMap<PathBuf, Option<Stat>>,
    /// They wait here, so that nothing is lost if whoever looked has stopped waiting.
    pub untold: Vec<(PathBuf, Change)>,
}

impl Changes {
    pub fn look(&mut self, files: &FileSystemService, is_stopped: &(dyn Fn() -> bool + Sync)) -> Result<()> {
        let scan = self.scanner.scan(files, &Sight { named: &BTreeSet::new(), keeps_open: None, is_stopped })?;
        let mut before = BTreeMap::new();
        for root in &scan.roots {
            let under = self.known.range(root.clone()..).take_while(|(path, _)| path.starts_with(root));
            before.extend(under.map(|(path, stat)| (path.clone(), *stat)));
        }
        for (path, node) in scan.nodes {
            let stat = if let Node::File { stat, .. } = node { Some(stat) } else { None };
            match before.remove(&path) {
                None => self.untold.push((path.clone(), Change::Created)),
                Some(earlier) if earlier != stat => self.untold.push((path.clone(), Change::Changed)),
                Some(_) => {}
            }
            self.known.insert(path, stat);
        }
        for path in before.into_keys() {
            self.known.remove(&path);
            self.untold.push((path, Change::Deleted));
        }
        Ok(())
    }
}

/// What a running server can't be told of, so that it has to start anew.
#[derive(Default, PartialEq)]
pub(crate) struct Surroundings {
    /// Of the folders that packages are installed in, which no scan enters.
    packages: Vec<Option<Stat>>,
    /// Its sandbox hides those that there were at its start.
    hidden: BTreeSet<PathBuf>,
}

impl Surroundings {
    pub fn of(files: &FileSystemService) -> Self {
        let pythons = [".venv/lib", "venv/lib"].iter().flat_map(|lib| files.entries(Path::new(lib))).flatten();
        let others = ["node_modules", "node_modules/@types", "node_modules/.package-lock.json"].map(PathBuf::from);
        let folders = pythons.map(|python| python.join("site-packages")).chain(others);
        Self {
            packages: folders.map(|path| files.stat(&path)).collect(),
            hidden: files.hidden_from_commands().into_iter().collect(),
        }
    }
}
