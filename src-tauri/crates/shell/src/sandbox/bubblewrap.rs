//! The sandbox on Linux.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use belay_workspace::real_path;

use super::layout::{Layout, Reach};
use super::{Grant, places};
use crate::environment::path_of;
use crate::process::Program;

/// A socket can be reached through a read-only mount and without a network, so the folders for them are replaced.
const REPLACED: [&str; 4] = ["/tmp", "/var/tmp", "/run", "/var/run"];

enum Mount<'a> {
    Write(&'a Path),
    Read(&'a Path),
    Scratch,
    Hidden,
}

/// There is no `--die-with-parent`, which would end `cmd &` with its shell, and no `--new-session`: the command
/// has no terminal anyway, and killing its process group must reach the sandbox's first process.
pub(super) fn launcher() -> Option<Vec<OsString>> {
    let options = "--ro-bind / / --dev /dev --proc /proc --unshare-pid --unshare-ipc --cap-drop ALL".split(' ');
    // Root may work in another user's folder. None of these gets past a mount.
    let for_root = "--cap-add CAP_DAC_OVERRIDE --cap-add CAP_FOWNER --cap-add CAP_CHOWN".split(' ');
    let options = options.chain(for_root.filter(|_| is_root())).map(Into::into);
    Some([which::which("bwrap").ok()?.into()].into_iter().chain(options).collect())
}

pub(super) fn is_root() -> bool {
    cfg_select! {
        unix => rustix::process::geteuid().is_root(),
        _ => false,
    }
}

pub(super) fn options(layout: &Layout, temp: &Path, program: &Program, grant: &Grant) -> Vec<OsString> {
    let replaced: Vec<_> = REPLACED.iter().filter_map(|path| fs::canonicalize(path).ok()).collect();
    let is_replaced = |path: &Path| replaced.iter().any(|folder| path.starts_with(folder));
    let (needed, sockets) = (needed(program, grant), sockets());
    let mut mounts: BTreeMap<&Path, Mount> = replaced.iter().map(|folder| (folder.as_path(), Mount::Scratch)).collect();
    if let Some(usual) = replaced.first() {
        mounts.insert(usual, Mount::Write(temp));
    }
    for path in needed.iter().filter(|path| is_replaced(path) && layout.reach(path).is_none() && path.exists()) {
        if !path.ancestors().any(|above| matches!(mounts.get(above), Some(Mount::Read(_)))) {
            mounts.entry(path).or_insert(Mount::Read(path));
        }
    }
    for socket in sockets.iter().filter(|socket| layout.reach(socket) != Some(Reach::Write)) {
        mounts.insert(socket, Mount::Hidden);
    }
    mounts.extend(layout.pinned.iter().map(|folder| (folder.as_path(), Mount::Write(folder))));
    for (path, reach) in layout.paths.iter().filter(|(path, _)| path.exists()) {
        let mount = match reach {
            Reach::Write => Mount::Write(path),
            Reach::Read => Mount::Read(path),
            Reach::Hidden => Mount::Hidden,
        };
        mounts.insert(path, mount);
    }
    // The workspace may be that very folder.
    if let Some(usual) = replaced.first().filter(|usual| !layout.paths.contains_key(*usual)) {
        pin_mount_points(&mut mounts, usual, temp);
    }

    let (mut options, mut last): (Vec<OsString>, Vec<&OsStr>) = (Vec::new(), Vec::new());
    for (path, mount) in &mounts {
        let outer = path.ancestors().skip(1).find_map(|above| Some((above, mounts.get(above)?)));
        let is_visible = match outer {
            Some((above, Mount::Write(source))) => above == *source,
            Some((_, Mount::Scratch | Mount::Hidden)) => false,
            _ => true,
        };
        if let (Mount::Write(source), Some(overlay)) = (mount, &grant.overlay) {
            options.extend(overlay.mount(source, path));
            continue;
        }
        let (option, source) = match mount {
            Mount::Write(source) => ("--bind", Some(*source)),
            Mount::Read(source) => ("--ro-bind", Some(*source)),
            // What is written there would vanish with the command.
            Mount::Scratch => {
                last.extend([OsStr::new("--remount-ro"), path.as_os_str()]);
                ("--tmpfs", None)
            }
            Mount::Hidden if !is_visible => continue,
            Mount::Hidden if path.is_dir() => {
                last.extend([OsStr::new("--remount-ro"), path.as_os_str()]);
                ("--tmpfs", None)
            }
            Mount::Hidden => ("--ro-bind", Some(Path::new("/dev/null"))),
        };
        options.push(option.into());
        options.extend(source.into_iter().chain([*path]).map(Into::into));
        if *path == Path::new("/") {
            options.extend(["--dev", "/dev", "--proc", "/proc"].map(Into::into));
        }
    }
    last.extend((!layout.network && grant.network.is_none()).then_some(OsStr::new("--unshare-net")));
    last.extend([OsStr::new("--chdir"), program.cwd.as_os_str(), OsStr::new("--")]);
    options.into_iter().chain(last.into_iter().map(Into::into)).collect()
}

/// Bubblewrap before 0.12 follows links where it makes a mount point, and commands can write in `temp`. So each way
/// to a mount under `usual` starts with a mount, which no command can replace, and a link that is there already goes.
fn pin_mount_points<'a>(mounts: &mut BTreeMap<&'a Path, Mount<'a>>, usual: &Path, temp: &Path) {
    let shown = mounts.iter().filter(|(_, mount)| matches!(mount, Mount::Write(_) | Mount::Read(_)));
    let tops = shown.filter_map(|(path, _)| path.ancestors().find(|above| above.parent() == Some(usual)));
    for top in tops.collect::<Vec<_>>() {
        let in_temp = temp.join(top.file_name().unwrap_or_default());
        if in_temp.is_symlink() {
            let _ = fs::remove_file(in_temp);
        }
        mounts.entry(top).or_insert(Mount::Scratch);
    }
}

/// What a command needs even if it is in a replaced folder, outermost first.
fn needed(program: &Program, grant: &Grant) -> Vec<PathBuf> {
    // A version manager links a whole installation under `/run`, and programs in its `bin` refer to their `../lib`.
    let installation = |folder: PathBuf| match folder.parent() {
        Some(parent) if folder.ends_with("bin") && parent.is_symlink() => parent.into(),
        _ => folder,
    };
    let mut needed: Vec<_> = path_of(&program.variables).into_iter().map(installation).collect();
    let others = [PathBuf::from("/etc/resolv.conf")].into_iter().chain(places::user_home(&program.variables));
    needed.extend(others.filter_map(|path| real_path(&path).ok()));
    needed.extend(grant.shown.iter().cloned());
    needed.sort();
    needed
}

/// The sockets that something listens on, wherever they are.
fn sockets() -> Vec<PathBuf> {
    const LISTENS: &str = "00010000";
    let table = fs::read("/proc/net/unix").unwrap_or_default();
    let table = String::from_utf8_lossy(&table);
    let listening = table.lines().filter(|line| line.split(' ').nth(3) == Some(LISTENS));
    let paths = listening.filter_map(|line| fs::canonicalize(format!("/{}", line.split_once(" /")?.1)).ok());
    paths.filter(|path| !path.is_file() && !path.is_dir() && !path.starts_with("/dev")).collect()
}
