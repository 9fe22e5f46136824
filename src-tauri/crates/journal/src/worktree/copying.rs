//! Filling a new worktree. Each file is read once, for its copy and for the baseline.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use belay_base::{Error, Result};
use belay_workspace::tree::{Seed, SeedKind, Stat};
use belay_workspace::{FileSystemService, content_hash, is_text, slashed};
use rayon::prelude::*;

use super::baseline::{Baseline, Name, Version};
use crate::copies::hash_of;
use crate::peek::found;
use crate::state::{Inode, State};

/// From this size on the system copies a file, and clones it where it can. For a smaller one that saves nothing.
const CLONED_BYTES: u64 = 32_000;
/// A larger text is not kept, and so not merged by lines.
const MAX_TEXT_BYTES: u64 = 10_000_000;
const BATCH_FILES: usize = 250;
const PACK_BYTES: usize = 4_000_000;

#[derive(Default)]
struct Batch {
    versions: Vec<(Name, Version)>,
    unreadable: Vec<PathBuf>,
    /// Those that are in no pack yet, and the first version that may have one of them.
    texts: Vec<u8>,
    unpacked: usize,
}

impl Baseline {
    /// Copies `project` into the folder of `worktree`, and stores the baseline in `folder`. Gives what was left out.
    pub fn make(folder: &Path, project: &FileSystemService, worktree: &FileSystemService) -> Result<Vec<String>> {
        let mut seeds = project.seeds()?;
        // The sandbox puts an empty one there while a command runs.
        if project.entries(Path::new(".belay")).is_some_and(|entries| entries.is_empty()) {
            seeds.taken.remove(Path::new(".belay"));
        }
        let (folders, files): (Vec<_>, Vec<_>) =
            seeds.taken.iter().partition(|(_, seed)| seed.kind == SeedKind::Folder);
        for (path, _) in &folders {
            fs::create_dir_all(worktree.root().join(path)).map_err(|error| Error::io(slashed(path), &error))?;
        }
        let batches = files.par_chunks(BATCH_FILES).map(|files| copy_batch(folder, project, worktree, files));
        let mut start = Vec::new();
        for batch in batches.collect::<Result<Vec<_>>>()? {
            start.extend(batch.versions);
            seeds.left_out.extend(batch.unreadable);
        }
        for (path, seed) in folders.into_iter().rev() {
            let (from, to) = (project.root().join(path), worktree.root().join(path));
            let Ok(original) = from.metadata() else { continue };
            // One that is closed to all but another owner must stay open to its new one.
            if from.read_dir().is_ok() {
                fs::set_permissions(&to, original.permissions()).map_err(|error| Error::io(slashed(path), &error))?;
            }
            start.extend((!seed.is_remade).then(|| (Name::of(path), Version::bare(found(worktree, path).0))));
        }
        for (_, version) in &mut start {
            version.stat.take_if(|stat| stat.is_recent());
        }
        Self::save_start(folder, &start)?;
        let name = |path: &PathBuf| slashed(path) + if project.root().join(path).is_dir() { "/" } else { "" };
        Ok(seeds.left_out.iter().map(name).collect())
    }
}

fn copy_batch(
    folder: &Path,
    project: &FileSystemService,
    worktree: &FileSystemService,
    files: &[(&PathBuf, &Seed)],
) -> Result<Batch> {
    let mut batch = Batch::default();
    for (path, seed) in files {
        let (from, to) = (project.root().join(path), worktree.root().join(path));
        let copied = match seed.kind {
            SeedKind::Link => match from.read_link() {
                Ok(target) => worktree.put_link(path, &target).map(|()| Ok(Version::bare(found(worktree, path).0)))?,
                Err(error) => Err(error),
            },
            _ if seed.is_remade => copy_with_its_time(&from, &to).map(|_| Version::bare(State::Absent)),
            _ => copy_file(&from, &to, &mut batch.texts),
        };
        match copied {
            Ok(version) => batch.versions.extend((!seed.is_remade).then(|| (Name::of(path), version))),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) if error.kind() == ErrorKind::PermissionDenied && !to.exists() => {
                batch.unreadable.push(path.into());
            }
            Err(error) => return Err(Error::io(to.display(), &error)),
        }
        if batch.texts.len() > PACK_BYTES {
            batch.pack(folder)?;
        }
    }
    batch.pack(folder).map(|()| batch)
}

impl Batch {
    fn pack(&mut self, folder: &Path) -> Result<()> {
        let name = Baseline::save_pack(folder, &std::mem::take(&mut self.texts))?;
        for (pack, ..) in self.versions.iter_mut().skip(self.unpacked).filter_map(|(_, it)| it.text.as_mut()) {
            pack.clone_from(&name);
        }
        self.unpacked = self.versions.len();
        Ok(())
    }
}

/// The version is of the copy, whatever the original holds by then.
fn copy_file(from: &Path, to: &Path, texts: &mut Vec<u8>) -> io::Result<Version> {
    let mut original = File::open(from)?;
    let metadata = original.metadata()?;
    let mut bytes = Vec::with_capacity(metadata.len().min(MAX_TEXT_BYTES) as usize + 1);
    let (copy, hash, is_held) = if metadata.len() < CLONED_BYTES {
        (&mut original).take(u64::MAX).read_to_end(&mut bytes)?;
        let mut copy = File::create_new(to)?;
        copy.set_permissions(metadata.permissions())?;
        copy.write_all(&bytes)?;
        copy.set_modified(metadata.modified()?)?;
        (copy, content_hash(&bytes), true)
    } else {
        let mut copy = copy_with_its_time(from, to)?;
        (&mut copy).take(MAX_TEXT_BYTES).read_to_end(&mut bytes)?;
        let hash = hash_of(bytes.as_slice().chain(&mut copy))?;
        (copy, hash, (bytes.len() as u64) < MAX_TEXT_BYTES)
    };
    let stat = Stat::of_file(&copy)?;
    let text = (is_held && is_text(&bytes)).then(|| (String::new(), texts.len(), bytes.len()));
    if text.is_some() {
        texts.extend(bytes);
    }
    Ok(Version {
        state: State::File { hash, mode: mode_of(&metadata), inode: Inode(stat.inode) },
        stat: Some(stat),
        text,
    })
}

/// Builds go by the times.
fn copy_with_its_time(from: &Path, to: &Path) -> io::Result<File> {
    fs::copy(from, to)?;
    let copy = File::open(to)?;
    // Windows keeps the time by itself.
    if cfg!(unix) {
        copy.set_modified(from.metadata()?.modified()?)?;
    }
    Ok(copy)
}

fn mode_of(metadata: &Metadata) -> u32 {
    cfg_select! {
        unix => std::os::unix::fs::MetadataExt::mode(metadata) & 0o7777,
        _ => if metadata.permissions().readonly() { 0o444 } else { 0o644 },
    }
}
