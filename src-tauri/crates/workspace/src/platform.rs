//! Owners, modes, locks and opening a folder, as each system has them.

use std::path::{Component, Path};

use cap_std::fs::Dir;

pub(crate) use system::{is_locked, mode, permissions, set_mode, take_over};

/// Opens `folder` under `root` through no link, in one call where the system has one. None tells nothing of the cause.
pub(crate) fn open_folder_at_once(root: &Path, folder: &Path) -> Option<Dir> {
    let leads_down = folder.components().all(|part| matches!(part, Component::Normal(_)));
    leads_down.then(|| open_through_no_link(&root.join(folder))).flatten()
}

#[cfg(target_os = "linux")]
fn open_through_no_link(folder: &Path) -> Option<Dir> {
    use rustix::fs::{CWD, Mode, OFlags, ResolveFlags, openat2};
    let flags = OFlags::PATH | OFlags::DIRECTORY | OFlags::CLOEXEC;
    openat2(CWD, folder, flags, Mode::empty(), ResolveFlags::NO_SYMLINKS).ok().map(Dir::from)
}

#[cfg(not(target_os = "linux"))]
fn open_through_no_link(_: &Path) -> Option<Dir> {
    None
}

#[cfg(unix)]
mod system {
    use std::io;

    use cap_std::fs::{File, Metadata, MetadataExt, Permissions, PermissionsExt};
    use rustix::fs::{XattrFlags, fgetxattr, flistxattr, fsetxattr};

    /// Gives `new` the owner and the extended attributes of `old`, its ACL among them.
    pub fn take_over(new: &File, old: &File) -> io::Result<()> {
        let (own, wanted) = (new.metadata()?, old.metadata()?);
        if (own.uid(), own.gid()) != (wanted.uid(), wanted.gid()) {
            std::os::unix::fs::fchown(new, Some(wanted.uid()), Some(wanted.gid()))?;
        }
        let (mut names, mut value) = (vec![0; 65_536], vec![0; 65_536]);
        let length = flistxattr(old, &mut names[..]).unwrap_or(0);
        for name in names[..length].split(|byte| *byte == 0).filter(|name| !name.is_empty()) {
            let length = fgetxattr(old, name, &mut value[..])?;
            fsetxattr(new, name, &value[..length], XattrFlags::empty())?;
        }
        Ok(())
    }

    pub fn is_locked(file: &std::fs::File) -> bool {
        use rustix::process::{Flock, FlockType, fcntl_getlk};
        fcntl_getlk(file, &Flock::from(FlockType::WriteLock)).is_ok_and(|holder| holder.is_some())
    }

    pub fn mode(metadata: &Metadata) -> u32 {
        metadata.mode() & 0o7777
    }

    pub fn permissions(_: &Metadata, mode: u32) -> Permissions {
        Permissions::from_mode(mode)
    }

    pub fn set_mode(file: &File, mode: u32) -> io::Result<()> {
        file.set_permissions(Permissions::from_mode(mode))
    }
}

#[cfg(windows)]
mod system {
    use std::io;

    use cap_std::fs::{File, Metadata, Permissions};

    /// A new file inherits its folder's ACL, as the old one nearly always did.
    pub fn take_over(_: &File, _: &File) -> io::Result<()> {
        Ok(())
    }

    /// Windows itself refuses to replace a database that is open.
    pub fn is_locked(_: &std::fs::File) -> bool {
        false
    }

    pub fn mode(metadata: &Metadata) -> u32 {
        if metadata.permissions().readonly() { 0o444 } else { 0o644 }
    }

    pub fn permissions(metadata: &Metadata, mode: u32) -> Permissions {
        let mut permissions = metadata.permissions();
        permissions.set_readonly(mode & 0o200 == 0);
        permissions
    }

    pub fn set_mode(file: &File, mode: u32) -> io::Result<()> {
        file.set_permissions(permissions(&file.metadata()?, mode))
    }
}
