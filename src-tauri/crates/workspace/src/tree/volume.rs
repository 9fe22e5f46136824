//! What can be relied on in the file system that holds a file.

use cap_std::fs::{Dir, File};

#[cfg(target_os = "linux")]
const OVERLAY: u32 = 0x794C_7630;

/// ext4, XFS, Btrfs, tmpfs, overlayfs, F2FS, ZFS. On others, such as network mounts, a change can go unreported,
/// and a flush of the whole may not reach the disk.
#[cfg(target_os = "linux")]
pub(super) fn is_local(system: &rustix::fs::StatFs) -> bool {
    [0xEF53, 0x5846_5342, 0x9123_683E, 0x0102_1994, OVERLAY, 0xF2F5_2010, 0x2FC1_2FC1].contains(&(system.f_type as u32))
}

/// Makes `files` durable with one wait for each file system. If this gives false, each needs a flush of its own.
#[cfg(target_os = "linux")]
pub(super) fn flush_at_once(files: &[&File]) -> bool {
    use rustix::fs::{fstat, fstatfs, syncfs};

    // It also waits for what other programs have written, which pays only for many files.
    const FEWEST_FILES: usize = 32;
    let mut devices = std::collections::HashSet::new();
    let flush = |file: &&File| {
        let is_first = !fstat(file).is_ok_and(|stat| !devices.insert(stat.st_dev));
        !is_first || (fstatfs(file).is_ok_and(|system| is_local(&system)) && syncfs(file).is_ok())
    };
    files.len() >= FEWEST_FILES && files.iter().all(flush)
}

#[cfg(not(target_os = "linux"))]
pub(super) fn flush_at_once(_: &[&File]) -> bool {
    false
}

/// In an overlay, such as a container's, a folder is born again at the first write in it.
#[cfg(target_os = "linux")]
pub(super) fn keeps_birth_times(folder: &Dir) -> bool {
    !rustix::fs::fstatfs(folder).is_ok_and(|system| system.f_type as u32 == OVERLAY)
}

#[cfg(not(target_os = "linux"))]
pub(super) fn keeps_birth_times(_: &Dir) -> bool {
    true
}
