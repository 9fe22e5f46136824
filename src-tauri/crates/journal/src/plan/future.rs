//! The workspace as it will be after some moves, and what the plans will remove from it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use belay_workspace::FileSystemService;
use belay_workspace::tree::Node;

use super::Plan;
use crate::state::{State, rebased};

pub(super) struct Future<'a> {
    pub files: &'a FileSystemService,
    moves: Vec<(PathBuf, PathBuf)>,
    /// By the paths that they have now.
    results: HashMap<&'a Path, &'a State>,
}

impl<'a> Future<'a> {
    pub fn new(files: &'a FileSystemService, plans: &'a [Plan]) -> Self {
        let in_view = plans.iter().filter(|plan| !plan.track.place.is_covered());
        Self {
            files,
            moves: Vec::new(),
            results: in_view.filter_map(|plan| Some((plan.path(), plan.result()?))).collect(),
        }
    }

    pub fn add_move(&mut self, from: PathBuf, to: PathBuf) {
        self.moves.push((from, to));
    }

    /// Where what will be at `path` is now. None if it has moved away.
    pub fn origin(&self, path: &Path) -> Option<PathBuf> {
        let mut path = path.to_owned();
        for (from, to) in self.moves.iter().rev() {
            match rebased(&path, to, from) {
                Some(earlier) => path = earlier,
                None if path.starts_with(from) => return None,
                None => {}
            }
        }
        Some(path)
    }

    pub fn node(&self, path: &Path) -> Option<Node> {
        self.files.node(&self.origin(path)?)
    }

    pub fn result(&self, path: &Path) -> Option<&'a State> {
        self.results.get(self.origin(path)?.as_path()).copied()
    }

    /// Whether all that is there will be removed or has moved away.
    pub fn can_vacate(&self, path: &Path) -> bool {
        self.node(path).is_none() || (self.result(path) == Some(&State::Absent) && self.can_empty(path))
    }

    pub fn can_empty(&self, path: &Path) -> bool {
        let Some((origin, Node::Folder { .. })) = self.origin(path).zip(self.node(path)) else { return true };
        let is_going = |entry: &PathBuf| entry.file_name().is_some_and(|name| self.can_vacate(&path.join(name)));
        self.files.entries(&origin).is_some_and(|entries| entries.iter().all(is_going))
    }
}
