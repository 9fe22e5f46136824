//! The subfolders that a turn's calls have touched, each of which may have instructions of its own.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use belay_tools::Effect;
use belay_workspace::FileSystemService;
use serde_json::Value;

#[derive(Default)]
pub(crate) struct Touched {
    known: BTreeSet<PathBuf>,
    new: Vec<PathBuf>,
}

impl Touched {
    pub fn add(&mut self, files: &FileSystemService, arguments: &Value, effect: &Effect) {
        let named = arguments["path"].as_str().and_then(|path| files.resolve_dir(path).ok());
        let folders: Vec<&Path> = match effect {
            Effect::Nothing | Effect::Outside(_) | Effect::Reach(_) | Effect::Input(_) => Vec::new(),
            Effect::Read(paths) => paths.iter().filter_map(|path| path.parent()).collect(),
            Effect::Edit(changes) => changes.iter().filter_map(|change| change.path.parent()).collect(),
            Effect::Command(plan) => vec![&plan.cwd],
        };
        let folders = folders
            .into_iter()
            .chain(named.as_deref())
            .map(|folder| folder.strip_prefix(files.root()).unwrap_or(folder));
        for folder in folders.filter(|folder| folder.is_relative()).flat_map(Path::ancestors) {
            if folder != Path::new("") && self.known.insert(folder.into()) {
                self.new.push(folder.into());
            }
        }
    }

    /// Outermost first.
    pub fn take_new(&mut self) -> Vec<PathBuf> {
        self.new.sort();
        std::mem::take(&mut self.new)
    }

    pub fn forget(&mut self) {
        self.known.clear();
    }
}
