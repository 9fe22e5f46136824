//! Which paths git tracks, from the names in its index. Git itself is not run: it may be missing, and a
//! repository's settings can make it run other programs.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;

use crate::git::git_folder;
use crate::slashed;

const MAX_INDEX_BYTES: u64 = 500_000_000;
/// An entry starts with its file's times, device, inode, mode, owner and size.
const STAT_BYTES: usize = 40;
const HAS_MORE_FLAGS: u8 = 0x40;

/// The indexes that were read, by the folder that holds `.git`.
#[derive(Default)]
pub(super) struct Tracked(Mutex<HashMap<PathBuf, Index>>);

struct Index {
    written: Option<SystemTime>,
    /// `written` was compared with the disk during this scan.
    is_checked: bool,
    names: Arc<BTreeSet<String>>,
}

/// Whether the repository at `holder` tracks one of these absolute `paths`, or anything under one.
pub fn tracks_any(holder: &Path, paths: &[PathBuf]) -> bool {
    let tracked = Tracked::default();
    paths.iter().any(|path| tracked.has(holder, path))
}

impl Tracked {
    /// Makes the next question look whether an index has changed.
    pub fn doubt(&self) {
        for index in self.0.lock().values_mut() {
            index.is_checked = false;
        }
    }

    /// Whether the repository at `holder` tracks `full`, or anything under it.
    pub fn has(&self, holder: &Path, full: &Path) -> bool {
        let Ok(inside) = full.strip_prefix(holder) else { return false };
        let name = slashed(inside);
        let as_folder = format!("{name}/");
        let names = self.names(holder);
        names.contains(&name)
            || names.range(as_folder.clone()..).next().is_some_and(|next| next.starts_with(&as_folder))
    }

    fn names(&self, holder: &Path) -> Arc<BTreeSet<String>> {
        let mut indexes = self.0.lock();
        if let Some(index) = indexes.get(holder).filter(|index| index.is_checked) {
            return index.names.clone();
        }
        let folder = git_folder(holder);
        let written = folder.as_ref().and_then(|folder| folder.join("index").metadata().ok()?.modified().ok());
        let names = match indexes.get(holder) {
            Some(index) if index.written == written => index.names.clone(),
            _ => Arc::new(folder.as_deref().map(read_all).unwrap_or_default()),
        };
        indexes.insert(holder.into(), Index { written, is_checked: true, names: names.clone() });
        names
    }
}

/// A split index keeps most of its entries in a second file.
fn read_all(git_folder: &Path) -> BTreeSet<String> {
    let settings = fs::read_to_string(crate::git::common_folder(git_folder).join("config")).unwrap_or_default();
    let id_bytes = if settings.contains("objectformat = sha256") { 32 } else { 20 };
    let mut names = BTreeSet::new();
    for entry in fs::read_dir(git_folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let is_index = name == "index" || name.to_string_lossy().starts_with("sharedindex.");
        if is_index && entry.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_INDEX_BYTES) {
            read_names(&fs::read(entry.path()).unwrap_or_default(), id_bytes, &mut names);
        }
    }
    names
}

/// Stops at the first entry that is damaged.
fn read_names(index: &[u8], id_bytes: usize, names: &mut BTreeSet<String>) -> Option<()> {
    let (version, rest) = index.strip_prefix(b"DIRC")?.split_first_chunk()?;
    let (count, mut rest) = rest.split_first_chunk()?;
    let is_compressed = u32::from_be_bytes(*version) == 4;
    let mut name = Vec::new();
    for _ in 0..u32::from_be_bytes(*count) {
        let flags = STAT_BYTES + id_bytes;
        let mut start = flags + if rest.get(flags)? & HAS_MORE_FLAGS == 0 { 2 } else { 4 };
        // Version 4 gives how much of the name before to drop, and then what to add.
        let dropped = if is_compressed { read_number(rest, &mut start)? } else { name.len() };
        name.truncate(name.len().checked_sub(dropped)?);
        let end = start + memchr::memchr(0, rest.get(start..)?)?;
        name.extend_from_slice(&rest[start..end]);
        names.insert(String::from_utf8_lossy(&name).into_owned());
        rest = rest.get(if is_compressed { end + 1 } else { (end + 1).next_multiple_of(8) }..)?;
    }
    Some(())
}

/// Seven bits a byte, highest first. Each further byte adds one, so that no number has two forms.
fn read_number(bytes: &[u8], at: &mut usize) -> Option<usize> {
    let mut number = 0_usize;
    loop {
        let byte = *bytes.get(*at)?;
        *at += 1;
        number |= usize::from(byte & 0x7F);
        if byte & 0x80 == 0 {
            return Some(number);
        }
        number = number.checked_add(1)?.checked_mul(0x80)?;
    }
}
