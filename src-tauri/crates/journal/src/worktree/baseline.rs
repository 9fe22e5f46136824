//! What a worktree and its project last had in common, which is the base of each merge. It is kept in a folder of its
//! own, out of reach of the journal's budget. Its JSON is a stored format.

use std::collections::BTreeMap;
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use belay_base::{Error, ErrorCode, Result, new_id};
use belay_workspace::content_hash;
use belay_workspace::tree::Stat;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::state::{State, path_bytes, path_from};

const START: &str = "start.json";
const LATER: &str = "later.json";
const TEXTS: &str = "texts";
const ZSTD_LEVEL: i32 = 1;

pub struct Baseline {
    folder: PathBuf,
    pub(super) start: BTreeMap<PathBuf, Version>,
    pub(super) later: Later,
    /// The pack that was last read, by its name.
    last_pack: Mutex<(String, Vec<u8>)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Version {
    pub state: State,
    /// While the worktree's file has this stat, it has this state.
    pub stat: Option<Stat>,
    /// A text's pack, its start in that, and its length.
    pub text: Option<(String, usize, usize)>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Later {
    /// The paths at which the start was not what git had committed.
    pub uncommitted: Vec<Name>,
    /// Oldest first.
    pub advances: Vec<Advance>,
}

/// A newer base for one path. It is stored before the writes that make it true, and holds only while they stand.
#[derive(Serialize, Deserialize)]
pub(super) struct Advance {
    pub path: Name,
    pub to: Version,
    pub holds: Holds,
    pub at: i64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Holds {
    Always,
    /// The project's journal has a change to the path in this merge, which is not undone.
    WhileMerged(String),
    UnlessProjectHas(State),
    UnlessWorktreeHas(State),
}

/// JSON holds no name that is not Unicode.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Name {
    Text(String),
    Bytes(Vec<u8>),
}

impl Name {
    pub fn of(path: &Path) -> Self {
        path.to_str().map_or_else(|| Self::Bytes(path_bytes(path).into()), |text| Self::Text(text.into()))
    }

    pub fn path(&self) -> PathBuf {
        match self {
            Self::Text(text) => text.into(),
            Self::Bytes(bytes) => path_from(bytes.clone()),
        }
    }
}

impl Version {
    pub fn bare(state: State) -> Self {
        Self { state, stat: None, text: None }
    }
}

impl Baseline {
    pub fn open(folder: &Path) -> Result<Self> {
        let start: Vec<(Name, Version)> = read(&folder.join(START))?.ok_or_else(|| damaged(folder, "it is gone"))?;
        let start = start.into_iter().map(|(name, version)| (name.path(), version)).collect();
        let later = read(&folder.join(LATER))?.unwrap_or_default();
        Ok(Self { folder: folder.into(), start, later, last_pack: Mutex::default() })
    }

    /// For a worktree whose own is lost: all in it then counts as new.
    pub fn empty(folder: &Path) -> Self {
        Self { folder: folder.into(), start: BTreeMap::new(), later: Later::default(), last_pack: Mutex::default() }
    }

    /// Names the paths, as git gives them, at which the new worktree differs from its commit.
    pub fn note_uncommitted(folder: &Path, paths: Vec<Vec<u8>>) -> Result<()> {
        let uncommitted = paths.into_iter().map(|bytes| Name::of(&path_from(bytes))).collect();
        save(&folder.join(LATER), &Later { uncommitted, advances: Vec::new() })
    }

    pub(super) fn save_start(folder: &Path, start: &[(Name, Version)]) -> Result<()> {
        save(&folder.join(START), &start)
    }

    /// Gives its name. It is not flushed: a text that is lost makes a conflict of what could have been merged.
    pub(super) fn save_pack(folder: &Path, texts: &[u8]) -> Result<String> {
        let (name, packs) = (new_id(), folder.join(TEXTS));
        let saved = zstd::bulk::compress(texts, ZSTD_LEVEL)
            .and_then(|packed| fs::create_dir_all(&packs).and_then(|()| fs::write(packs.join(&name), packed)));
        saved.map(|()| name).map_err(|error| Error::io(packs.display(), &error))
    }

    pub(super) fn version(&self, state: State, text: Option<Vec<u8>>) -> Result<Version> {
        let text = match text.filter(|text| belay_workspace::is_text(text)) {
            Some(text) => Some((Self::save_pack(&self.folder, &text)?, 0, text.len())),
            None => None,
        };
        Ok(Version { text, ..Version::bare(state) })
    }

    pub(super) fn advance(&mut self, advances: Vec<Advance>) -> Result<()> {
        self.later.advances.extend(advances);
        save(&self.folder.join(LATER), &self.later)
    }

    pub(super) fn text(&self, version: &Version) -> Option<Vec<u8>> {
        let (name, start, length) = version.text.as_ref()?;
        let mut pack = self.last_pack.lock();
        if pack.0 != *name {
            *pack = (name.clone(), zstd::decode_all(fs::File::open(self.folder.join(TEXTS).join(name)).ok()?).ok()?);
        }
        let text = pack.1.get(*start..start.checked_add(*length)?)?;
        (version.state.hash()? == content_hash(text)).then(|| text.into())
    }
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    match fs::read(path) {
        Ok(bytes) => serde_json::from_slice(&bytes).map_err(|error| damaged(path, &error.to_string())),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Error::io(path.display(), &error)),
    }
}

fn save(path: &Path, value: &impl Serialize) -> Result<()> {
    let bytes = serde_json::to_vec(value).map_err(Error::internal)?;
    let write = || {
        let mut staged = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        staged.write_all(&bytes)?;
        staged.as_file().sync_all()?;
        staged.persist(path).map(drop).map_err(|error| error.error)
    };
    write().map_err(|error: std::io::Error| Error::io(path.display(), &error))
}

fn damaged(path: &Path, cause: &str) -> Error {
    let message = format!(
        "What this worktree started from can't be read in {} ({cause}), so it can't be merged. \
         Copy its files by hand, or keep them as a branch.",
        path.display()
    );
    Error::new(ErrorCode::Storage, message)
}
