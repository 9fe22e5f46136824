//! How many inotify watches a workspace needs, and how many the system has left for this user.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Instant;
use std::{fs, io};

use rustix::fs::inotify::{self, CreateFlags};

use super::remade::is_cache;
use super::volume::is_local;
use super::watch::{MAX_FOLDERS, share_of, system_limit};

pub struct WatchBudget {
    pub limit: usize,
    /// What one workspace may take, of those that the user's other programs have left.
    pub free: usize,
}

pub enum WatchNeed {
    Folders(usize),
    MoreThan(usize),
    /// Its file system is one that is never watched.
    Unwatchable,
    /// The count did not end in time.
    Unknown,
}

impl WatchBudget {
    /// Fails if this user can't have another queue. It blocks, and takes no watch.
    pub fn read() -> io::Result<Self> {
        inotify::init(CreateFlags::CLOEXEC)?;
        let limit = system_limit().ok_or_else(|| io::Error::other("the system names no limit for watches"))?;
        Ok(Self { limit, free: share_of(limit).min(limit.saturating_sub(taken_by_others())) })
    }
}

impl WatchNeed {
    /// Like a scan, it leaves out `.git` and what a build makes anew. It blocks.
    pub fn of(root: &Path, deadline: Instant) -> Self {
        if !rustix::fs::statfs(root).is_ok_and(|system| is_local(&system)) {
            return Self::Unwatchable;
        }
        let mut waiting = vec![root.to_owned()];
        let mut count = 0;
        while let Some(folder) = waiting.pop() {
            count += 1;
            if count > MAX_FOLDERS {
                return Self::MoreThan(MAX_FOLDERS);
            }
            if Instant::now() > deadline {
                return Self::Unknown;
            }
            for entry in entries(&folder) {
                let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
                if is_folder && entry.file_name() != ".git" && !is_cache(&entry.path()) {
                    waiting.push(entry.path());
                }
            }
        }
        Self::Folders(count)
    }
}

fn taken_by_others() -> usize {
    let user = rustix::process::geteuid().as_raw();
    let mut taken = 0;
    for process in entries(Path::new("/proc")) {
        let id = process.file_name().to_str().and_then(|name| name.parse::<u32>().ok());
        let is_another = id.is_some_and(|id| id != std::process::id());
        if is_another && process.metadata().is_ok_and(|owner| owner.uid() == user) {
            taken += watches_of(&process.path());
        }
    }
    taken
}

fn watches_of(process: &Path) -> usize {
    let mut watches = 0;
    for descriptor in entries(&process.join("fd")) {
        if descriptor.path().read_link().is_ok_and(|target| target.as_os_str() == "anon_inode:inotify") {
            let details = fs::read_to_string(process.join("fdinfo").join(descriptor.file_name())).unwrap_or_default();
            watches += details.lines().filter(|line| line.starts_with("inotify wd:")).count();
        }
    }
    watches
}

fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    folder.read_dir().into_iter().flatten().flatten()
}
