//! The files and subfolders that a turn's calls have touched, each of which may have instructions of its own.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use belay_tools::Effect;
use belay_workspace::FileSystemService;
use serde_json::Value;

use crate::instructions::Instructions;

#[derive(Default)]
pub(crate) struct Touched {
    known_folders: BTreeSet<PathBuf>,
    new_folders: Vec<PathBuf>,
    /// Absolute.
    new_files: Vec<PathBuf>,
    /// Instructions that wait for a file that they are for.
    waiting: Vec<Instructions>,
}

impl Touched {
    pub fn add(&mut self, files: &FileSystemService, arguments: &Value, effect: &Effect) {
        let mut folders = Vec::from_iter(arguments["path"].as_str().and_then(|path| files.resolve_dir(path).ok()));
        let paths: Vec<&PathBuf> = match effect {
            Effect::Nothing | Effect::Outside(_) | Effect::Reach(_) | Effect::Input(_) => Vec::new(),
            Effect::Read(paths) => paths.iter().collect(),
            Effect::Edit(changes) => changes.iter().map(|change| &change.path).collect(),
            Effect::Command(plan) => {
                folders.push(plan.cwd.clone());
                plan.analysis.parts.iter().flat_map(|part| &part.reads).collect()
            }
        };
        self.new_files.extend(paths.iter().map(|path| files.root().join(path)));
        let folders = folders.iter().map(PathBuf::as_path).chain(paths.iter().filter_map(|path| path.parent()));
        let folders = folders.map(|folder| folder.strip_prefix(files.root()).unwrap_or(folder));
        for folder in folders.filter(|folder| folder.is_relative()).flat_map(Path::ancestors) {
            // The instructions in an agent's own folder are those of the folder around it.
            let is_own = folder == Path::new("") || folder.ends_with(".claude");
            if !is_own && self.known_folders.insert(folder.into()) {
                self.new_folders.push(folder.into());
            }
        }
    }

    /// Outermost first.
    pub fn take_new_folders(&mut self) -> Vec<PathBuf> {
        self.new_folders.sort();
        std::mem::take(&mut self.new_folders)
    }

    /// Those of `found` that hold at once. The others wait from now on.
    pub fn keep_waiting(&mut self, found: Vec<Instructions>) -> Vec<Instructions> {
        let (standing, waiting): (Vec<_>, Vec<_>) = found.into_iter().partition(Instructions::is_standing);
        self.waiting.retain(|old| waiting.iter().all(|new| new.path != old.path));
        self.waiting.extend(waiting);
        standing
    }

    /// Those for the files that were touched since this was last asked.
    pub fn take_due(&mut self) -> Vec<Instructions> {
        let files = std::mem::take(&mut self.new_files);
        self.waiting.extract_if(.., |rule| files.iter().any(|file| rule.is_for(file))).collect()
    }

    pub fn forget(&mut self) {
        self.known_folders.clear();
    }
}
