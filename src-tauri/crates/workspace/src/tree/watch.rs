//! inotify, read directly. The kernel queues an event within the call that causes it,
//! so once the queue is drained, everything that happened before is known.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

use super::volume::is_local;

/// Watches are a budget that all of the user's programs share. One queue takes at most this many, and half of it.
pub(super) const MAX_FOLDERS: usize = 60_000;
/// The whole system's limit, and that of a container.
const LIMIT_FILES: [&str; 2] = ["/proc/sys/fs/inotify/max_user_watches", "/proc/sys/user/max_inotify_watches"];

pub(super) struct InotifyQueue {
    root: PathBuf,
    max_folders: usize,
    state: Mutex<State>,
}

/// With one folder unwatched only a walk can tell what changed, so the other watches are given back at once.
enum State {
    Watching { queue: OwnedFd, folders: HashMap<i32, PathBuf> },
    MissedAFolder,
    RanOut,
}

/// For all of the user's programs together.
pub(super) fn system_limit() -> Option<usize> {
    LIMIT_FILES.into_iter().filter_map(|file| std::fs::read_to_string(file).ok()?.trim().parse().ok()).min()
}

/// What one queue may take of the system's limit.
pub(super) fn share_of(limit: usize) -> usize {
    MAX_FOLDERS.min(limit / 2)
}

impl InotifyQueue {
    pub fn new(root: &Path) -> Option<Self> {
        let max_folders = system_limit().map_or(MAX_FOLDERS, share_of);
        let queue = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
        let state = Mutex::new(State::Watching { queue, folders: HashMap::new() });
        let watch = Self { root: root.into(), max_folders, state };
        watch.add(Path::new(""));
        Some(watch)
    }

    pub fn add(&self, path: &Path) {
        let full = self.root.join(path);
        let events = WatchFlags::ALL_EVENTS - WatchFlags::ACCESS - WatchFlags::OPEN - WatchFlags::CLOSE_NOWRITE;
        let is_watchable = rustix::fs::statfs(&full).is_ok_and(|system| is_local(&system));
        let mut state = self.state.lock();
        let State::Watching { queue, folders } = &mut *state else { return };
        if folders.len() >= self.max_folders {
            *state = State::RanOut;
            return;
        }
        match is_watchable.then(|| inotify::add_watch(queue, &full, events | WatchFlags::DONT_FOLLOW)) {
            Some(Ok(id)) => drop(folders.insert(id, path.into())),
            Some(Err(Errno::NOSPC)) => *state = State::RanOut,
            _ => *state = State::MissedAFolder,
        }
    }

    pub fn has_run_out(&self) -> bool {
        matches!(*self.state.lock(), State::RanOut)
    }

    /// The paths that changed since the last call, or None if only a walk can tell.
    pub fn changed(&self) -> Option<BTreeSet<PathBuf>> {
        let mut state = self.state.lock();
        let State::Watching { queue, folders } = &mut *state else { return None };
        let mut buffer = [MaybeUninit::uninit(); 16 * 1024];
        let mut events = inotify::Reader::new(queue, &mut buffer);
        let mut changed = BTreeSet::new();
        loop {
            let event = match events.next() {
                Ok(event) => event,
                Err(Errno::AGAIN) => return Some(changed),
                Err(_) => return None,
            };
            // A folder that moved is still known by its old path.
            if event.events().intersects(ReadFlags::QUEUE_OVERFLOW | ReadFlags::MOVE_SELF | ReadFlags::UNMOUNT) {
                return None;
            }
            if event.events().contains(ReadFlags::IGNORED) {
                folders.remove(&event.wd()).filter(|folder| *folder != Path::new(""))?;
            } else if let Some((folder, name)) = folders.get(&event.wd()).zip(event.file_name()) {
                changed.insert(folder.join(OsStr::from_bytes(name.to_bytes())));
            }
        }
    }
}
