//! inotify, read directly. The kernel queues an event within the call that causes it,
//! so once the queue is drained, everything that happened before is known.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

/// ext4, XFS, Btrfs, tmpfs, overlayfs, F2FS, ZFS. On others, such as network mounts, a change can go unreported.
const LOCAL_FILE_SYSTEMS: [u32; 7] =
    [0xEF53, 0x5846_5342, 0x9123_683E, 0x0102_1994, 0x794C_7630, 0xF2F5_2010, 0x2FC1_2FC1];
/// Watches are a budget that all of the user's programs share.
const MAX_FOLDERS: usize = 60_000;

pub(super) struct InotifyQueue {
    queue: OwnedFd,
    root: PathBuf,
    folders: Mutex<HashMap<i32, PathBuf>>,
    /// Some folder could not be watched.
    has_gap: AtomicBool,
}

impl InotifyQueue {
    pub fn new(root: &Path) -> Option<Self> {
        let queue = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
        let watch = Self { queue, root: root.into(), folders: Mutex::default(), has_gap: false.into() };
        watch.add(Path::new(""));
        Some(watch)
    }

    pub fn add(&self, path: &Path) {
        let full = self.root.join(path);
        let events = WatchFlags::ALL_EVENTS - WatchFlags::ACCESS - WatchFlags::OPEN - WatchFlags::CLOSE_NOWRITE;
        let is_local =
            rustix::fs::statfs(&full).is_ok_and(|system| LOCAL_FILE_SYSTEMS.contains(&(system.f_type as u32)));
        let mut folders = self.folders.lock();
        let watchable = is_local && folders.len() < MAX_FOLDERS && !self.has_gap.load(Relaxed);
        match watchable.then(|| inotify::add_watch(&self.queue, &full, events | WatchFlags::DONT_FOLLOW)) {
            Some(Ok(id)) => drop(folders.insert(id, path.into())),
            _ => self.has_gap.store(true, Relaxed),
        }
    }

    /// The paths that changed since the last call, or None if only a walk can tell.
    pub fn changed(&self) -> Option<BTreeSet<PathBuf>> {
        let mut buffer = [MaybeUninit::uninit(); 16 * 1024];
        let mut events = inotify::Reader::new(&self.queue, &mut buffer);
        let (mut folders, mut changed) = (self.folders.lock(), BTreeSet::new());
        loop {
            let event = match events.next() {
                Ok(event) => event,
                Err(Errno::AGAIN) => return (!self.has_gap.load(Relaxed)).then_some(changed),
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
