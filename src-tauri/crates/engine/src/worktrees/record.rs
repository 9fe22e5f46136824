//! What is stored of a worktree, as JSON beside its baseline. Its files lie beside Belay's home, since no workspace
//! may lie in that.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use belay_base::{Error, Result, new_id, now_ms, text};
use belay_storage::Lock;
use serde::{Deserialize, Serialize};

const FOLDER: &str = "worktrees";
const FILE: &str = "worktree.json";
const ID_WORDS: usize = 4;
const ID_LETTERS: usize = 30;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Record {
    pub id: String,
    pub project: String,
    /// It has the name of the project's folder, or of its repository's, and is alone in the folder above it.
    pub top: PathBuf,
    /// Below `top` if the project is one folder of a repository.
    pub checkout: PathBuf,
    pub git: Option<GitPart>,
    pub trial: Option<String>,
    pub left_out: Vec<String>,
    pub made_at: u64,
    pub stage: Stage,
    #[serde(skip)]
    folder: PathBuf,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct GitPart {
    pub branch: String,
    /// The commit that it started from.
    pub start: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Stage {
    /// Nobody has worked in it.
    Making,
    Ready,
    /// Its work has been saved once.
    Removing,
}

/// The folder that holds all worktrees' files.
pub(super) fn holder(home: &Path) -> PathBuf {
    let mut name = home.as_os_str().to_owned();
    name.push("-worktrees");
    name.into()
}

impl Record {
    /// `original` is the folder that `top` is a copy of, and `message` gives it its name.
    pub fn new(home: &Path, project: &Path, original: &Path, message: &str) -> Self {
        let words = message.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let name = words.take(ID_WORDS).collect::<Vec<_>>().join("-").to_lowercase();
        let unique = text::tail(&new_id(), 6).to_owned();
        let id = format!("{}-{unique}", text::head(&name, ID_LETTERS).trim_end_matches('-'))
            .trim_start_matches('-')
            .to_owned();
        let top = holder(home).join(&id).join(original.file_name().unwrap_or("root".as_ref()));
        Self {
            checkout: top.join(project.strip_prefix(original).unwrap_or(Path::new(""))).components().collect(),
            project: project.display().to_string(),
            folder: home.join(FOLDER).join(&id),
            id,
            top,
            git: None,
            trial: None,
            left_out: Vec::new(),
            made_at: now_ms(),
            stage: Stage::Making,
        }
    }

    /// Oldest first. One that can't be read is logged, and its files are left alone.
    pub fn of_project(home: &Path, project: &str) -> Vec<Self> {
        let folders = home.join(FOLDER).read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let mut all: Vec<_> = folders.filter_map(Self::read).filter(|record| record.project == project).collect();
        all.sort_by_key(|record| record.made_at);
        all
    }

    /// As it is now. None once it is gone.
    pub fn reread(&self) -> Option<Self> {
        Self::read(self.folder.clone())
    }

    /// Holds the baseline too.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The folder above `top`.
    pub fn own_holder(&self) -> &Path {
        self.top.parent().unwrap_or(&self.top)
    }

    /// Whoever makes, merges or removes it holds this. None if somebody does.
    pub fn try_lock(&self) -> Result<Option<Lock>> {
        let home = self.folder.ancestors().nth(2).unwrap_or(&self.folder);
        Lock::try_take(&home.join("locks").join(format!("worktree-{}", self.id)))
    }

    pub fn save(&self) -> Result<()> {
        let json = serde_json::to_vec_pretty(self).map_err(Error::internal)?;
        let write = || {
            fs::create_dir_all(&self.folder)?;
            let mut staged = tempfile::NamedTempFile::new_in(&self.folder)?;
            staged.write_all(&json)?;
            staged.as_file().sync_all()?;
            staged.persist(self.folder.join(FILE)).map(drop).map_err(|error| error.error)
        };
        write().map_err(|error: std::io::Error| Error::io(self.folder.display(), &error))
    }

    fn read(folder: PathBuf) -> Option<Self> {
        let read = serde_json::from_slice(&fs::read(folder.join(FILE)).ok()?);
        let record: Self = read.inspect_err(|error| tracing::warn!(%error, "a worktree's record is damaged")).ok()?;
        Some(Self { folder, ..record })
    }
}
