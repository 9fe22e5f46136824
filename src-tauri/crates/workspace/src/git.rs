//! The little that Belay reads from a repository. It never runs git, and never writes there.

use std::fs;
use std::path::{Path, PathBuf};

use crate::FileSystemService;

const MAX_GIT_FILE_BYTES: u64 = 20_000_000;

impl FileSystemService {
    /// The branch, or the start of the commit if there is none.
    pub fn git_branch(&self) -> Option<String> {
        let head = read(&git_folder(self.root())?.join("HEAD"))?;
        let name = head.strip_prefix("ref: refs/heads/").unwrap_or(belay_base::text::head(&head, 8));
        Some(belay_base::text::head(name.lines().next()?, 200).into())
    }

    /// Changes whenever HEAD names another branch or commit.
    pub fn git_position(&self) -> Option<String> {
        let own = git_folder(self.root())?;
        let head = read(&own.join("HEAD"))?;
        let Some(reference) = head.strip_prefix("ref: ") else { return Some(head) };
        let common = common_folder(&own);
        let packed = || {
            let all = read(&common.join("packed-refs"))?;
            all.lines().find_map(|line| Some(line.strip_suffix(reference)?.strip_suffix(' ')?.to_owned()))
        };
        Some(format!("{reference} {}", read(&common.join(reference)).or_else(packed).unwrap_or_default()))
    }

    /// The folders that hold the repository's data: one, or two for a linked worktree.
    pub fn git_folders(&self) -> Vec<PathBuf> {
        let mut folders: Vec<_> =
            git_folder(self.root()).into_iter().flat_map(|own| [common_folder(&own), own]).collect();
        folders.dedup();
        folders
    }

    /// The folder that holds `.git`: the workspace, or one above it.
    pub fn repository_root(&self) -> Option<&Path> {
        self.root().ancestors().find(|folder| folder.join(".git").exists())
    }
}

pub(crate) fn git_folder(root: &Path) -> Option<PathBuf> {
    let holder = root.ancestors().find(|folder| folder.join(".git").exists())?;
    let entry = holder.join(".git");
    let folder = read(&entry).and_then(|text| Some(holder.join(text.strip_prefix("gitdir: ")?))).unwrap_or(entry);
    dunce::canonicalize(folder).ok().filter(|folder| folder.join("HEAD").is_file())
}

pub(crate) fn common_folder(own: &Path) -> PathBuf {
    let named = read(&own.join("commondir")).and_then(|path| dunce::canonicalize(own.join(path)).ok());
    named.filter(|folder| folder.join("HEAD").is_file()).unwrap_or(own.into())
}

fn read(path: &Path) -> Option<String> {
    fs::symlink_metadata(path).ok().filter(|file| file.is_file() && file.len() <= MAX_GIT_FILE_BYTES)?;
    Some(fs::read_to_string(path).ok()?.trim().into())
}
