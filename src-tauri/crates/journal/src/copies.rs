//! Compressed copies of files, each stored once.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek};
use std::path::{Path, PathBuf};

use belay_base::{Error, ErrorCode, Result};
use belay_workspace::tree::{Rank, Stat};
use belay_workspace::{FileSystemService, content_hash, slashed};
use rayon::prelude::*;
use rusqlite::params;
use tempfile::NamedTempFile;

use crate::store::Store;

/// A larger file is never held in memory, so it has no diff and no merge.
pub(crate) const MAX_HELD_BYTES: u64 = 64 << 20;
const ZSTD_LEVEL: i32 = 1;
/// Files are read side by side, up to this many and this much at a time.
const BATCH_FILES: usize = 2_000;
const BATCH_BYTES: u64 = 16_000_000;

pub(crate) struct Copy {
    pub hash: String,
    data: Data,
}

enum Data {
    Held(Vec<u8>),
    /// With the size of the content.
    Staged(NamedTempFile, u64),
}

/// A file that a look has no copy of.
#[derive(Clone)]
pub(crate) struct Wanted {
    pub path: PathBuf,
    pub stat: Stat,
    pub rank: Rank,
}

/// A file as it was copied.
#[derive(Clone)]
pub(crate) struct Copied {
    pub hash: String,
    /// None if a write could have followed without changing the stat.
    pub stat: Option<Stat>,
}

/// Takes the next files from `wanted` that fit in `room` together. One that can't fit is dropped.
pub(crate) fn next_batch<'a>(wanted: &mut &'a [Wanted], room: u64) -> Vec<&'a Wanted> {
    let mut batch = Vec::new();
    let mut total = 0;
    while let Some((file, rest)) = wanted.split_first() {
        let is_full = batch.len() == BATCH_FILES || total + file.stat.size > room.min(BATCH_BYTES);
        if is_full && !batch.is_empty() {
            break;
        }
        if file.stat.size <= room {
            total += file.stat.size;
            batch.push(file);
        }
        *wanted = rest;
    }
    batch
}

/// Leaves out what has gone, and what the user may not read. `staging` is a folder for large copies.
pub(crate) fn read_batch(
    files: &FileSystemService,
    batch: &[&Wanted],
    staging: &Path,
) -> Result<Vec<(PathBuf, Copied, Copy)>> {
    let read = |file: &&Wanted| {
        let stat = (!file.stat.is_recent()).then_some(file.stat);
        match files.open_file(&file.path).and_then(|(opened, size)| Copy::of_file(opened, size, staging)) {
            Ok(copy) => Some(Ok((file.path.clone(), Copied { hash: copy.hash.clone(), stat }, copy))),
            Err(error) if error.kind() == ErrorKind::PermissionDenied => None,
            Err(_) if files.stat(&file.path) != Some(file.stat) => None,
            Err(error) if error.kind() == ErrorKind::StorageFull => Some(Err(Error::io(staging.display(), &error))),
            // Windows refuses to open a file that another program holds.
            Err(_) if cfg!(windows) => None,
            Err(error) => {
                let name = slashed(&file.path);
                let message =
                    format!("Undo can't copy {name}: {error}. Nothing runs without it. Mend that, then try again.");
                Some(Err(Error::new(ErrorCode::Io, message)))
            }
        }
    };
    batch.par_iter().filter_map(read).collect()
}

pub(crate) fn hash_of(content: impl Read) -> io::Result<String> {
    Ok(blake3::Hasher::new().update_reader(content)?.finalize().to_string())
}

impl Copy {
    /// What it adds to the journal.
    pub fn bytes(&self) -> u64 {
        match &self.data {
            Data::Held(data) => data.len() as u64,
            Data::Staged(staged, size) => staged.as_file().metadata().map_or(*size, |file| file.len()),
        }
    }

    fn of(bytes: &[u8]) -> io::Result<Self> {
        let mut data = zstd::bulk::compress(bytes, ZSTD_LEVEL)?;
        data.shrink_to_fit();
        Ok(Self { hash: content_hash(bytes), data: Data::Held(data) })
    }

    /// A file that grows meanwhile is copied up to its `size`.
    fn of_file(file: File, size: u64, staging: &Path) -> io::Result<Self> {
        if size <= MAX_HELD_BYTES {
            let mut bytes = Vec::with_capacity(size as usize);
            file.take(size).read_to_end(&mut bytes)?;
            return Self::of(&bytes);
        }
        fs::create_dir_all(staging)?;
        let mut staged = NamedTempFile::new_in(staging)?;
        let mut content = file.take(size);
        zstd::stream::copy_encode(&mut content, &mut staged, ZSTD_LEVEL)?;
        staged.as_file().sync_all()?;
        // The hash is of what was stored, whatever the file holds by now.
        staged.rewind()?;
        let hash = hash_of(zstd::Decoder::new(&mut staged)?)?;
        Ok(Self { hash, data: Data::Staged(staged, size - content.limit()) })
    }
}

impl Store {
    pub fn used_bytes(&self) -> Result<u64> {
        Ok(self.number("SELECT used_bytes FROM meta", [])? as u64)
    }

    pub fn add_copy(&self, copy: Copy) -> Result<()> {
        let (staged, size) = match copy.data {
            Data::Held(data) => {
                return self.execute("INSERT OR IGNORE INTO copies VALUES (?, ?)", params![copy.hash, data]);
            }
            Data::Staged(staged, size) => (staged, size as i64),
        };
        let failed = |error| Error::io(self.large_folder.display(), &error);
        let file = staged.persist(self.large_folder.join(&copy.hash)).map_err(|error| failed(error.error))?;
        // Not every system can flush a folder.
        let _ = File::open(&self.large_folder).and_then(|folder| folder.sync_all());
        let bytes = file.metadata().map_err(failed)?.len() as i64;
        self.execute("INSERT OR IGNORE INTO large_copies VALUES (?, ?, ?)", params![copy.hash, bytes, size])
    }

    /// Gives the hash.
    pub fn add_bytes(&self, bytes: &[u8]) -> Result<String> {
        let copy = Copy::of(bytes).map_err(Error::internal)?;
        let hash = copy.hash.clone();
        self.add_copy(copy).map(|()| hash)
    }

    pub fn has_copy(&self, hash: &str) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT * FROM copies WHERE hash = ?1) OR EXISTS (SELECT * FROM large_copies WHERE hash = ?1)";
        Ok(self.number(sql, [hash])? > 0)
    }

    /// None if the copy was pruned, is damaged, or is a large one.
    pub fn bytes(&self, hash: &str) -> Result<Option<Vec<u8>>> {
        let data = self.query("SELECT data FROM copies WHERE hash = ?", [hash], |row| row.get::<_, Vec<u8>>(0))?;
        Ok(data
            .first()
            .and_then(|data| zstd::decode_all(data.as_slice()).ok())
            .filter(|bytes| content_hash(bytes) == hash))
    }

    /// The content of a large copy. None if there is none, or it is damaged.
    pub fn large_content(&self, hash: &str) -> Option<impl Read> {
        let open = || zstd::Decoder::new(File::open(self.large_folder.join(hash))?);
        open().and_then(hash_of).ok().filter(|found| found == hash)?;
        open().ok()
    }

    /// The size of the content, unless the copy is gone.
    pub fn size_of(&self, hash: &str) -> Result<Option<u64>> {
        let sql = "SELECT substr(data, 1, 18) FROM copies WHERE hash = ?";
        if let Some(header) = self.query(sql, [hash], |row| row.get::<_, Vec<u8>>(0))?.pop() {
            return Ok(zstd::zstd_safe::get_frame_content_size(&header).ok().flatten());
        }
        let sql = "SELECT size FROM large_copies WHERE hash = ?";
        Ok(self.query(sql, [hash], |row| row.get::<_, i64>(0))?.pop().map(|size| size as u64))
    }

    /// Its file goes with the next [`Self::sweep_large_files`], once the transaction can no longer fail.
    pub fn remove_copy(&self, hash: &str) -> Result<()> {
        self.execute("DELETE FROM copies WHERE hash = ?", [hash])?;
        self.execute("DELETE FROM large_copies WHERE hash = ?", [hash])
    }

    /// Removes the files of copies that were pruned, and those that a kill left half written.
    pub fn sweep_large_files(&self) -> Result<()> {
        for entry in fs::read_dir(&self.large_folder).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            // The first look of another process stages its copies without the lock.
            let age = entry.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
            let is_being_staged = name.starts_with('.') && age.is_none_or(|age| age < crate::journal::LOCK_LIMIT);
            if !is_being_staged && !self.has_copy(&name)? {
                let _ = fs::remove_file(entry.path());
            }
        }
        Ok(())
    }

    pub fn take_large_files_of(&self, other: &Self) -> Result<()> {
        for entry in fs::read_dir(&other.large_folder).into_iter().flatten().flatten() {
            let target = self.large_folder.join(entry.file_name());
            let copied = fs::create_dir_all(&self.large_folder).and_then(|()| fs::copy(entry.path(), &target));
            copied.map_err(|error| Error::io(target.display(), &error))?;
        }
        Ok(())
    }
}
