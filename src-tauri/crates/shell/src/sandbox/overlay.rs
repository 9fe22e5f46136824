//! A copy-on-write view of the workspace and of the commands' `/tmp`, for a rehearsal. Linux only.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use belay_base::{Error, ErrorCode, Result, blocking, new_id};
use belay_workspace::tree::remove_tree;
use parking_lot::Mutex;
use tokio::process::Command;
use tokio::sync::OnceCell;

use super::{bubblewrap, probe};

const FOLDER: &str = "rehearsals";
const WORKSPACE: &str = "workspace";
const TEMP: &str = "temp";
const TRIAL_LIMIT: Duration = Duration::from_secs(20);
/// The names are relative, since a mount's options can't hold a comma or a colon.
const MOUNT: &str = r#"cd "$1" && shift && for it in workspace temp; do
mount -n -t overlay overlay -o "lowerdir=$it/lower,upperdir=$it/upper,workdir=$it/work,userxattr" "$it/view" || exit
done && exec "$@""#;

#[derive(Clone, Copy)]
enum Way {
    /// Since version 0.11.
    Bubblewrap,
    /// A mount in a namespace of its own, in which bubblewrap then runs.
    Namespace,
}

/// Its folder goes when it is dropped. After a kill, the next start removes that.
pub struct Overlay {
    folder: PathBuf,
    way: Way,
    /// What the command may not make, and what can't be made read-only since it is not there.
    pub(super) forbidden: Mutex<Vec<PathBuf>>,
    _lock: File,
}

/// Why no command can be rehearsed on this machine. Tried once.
pub async fn rehearsal_problem(home: &Path) -> Option<String> {
    way(home).await.err()
}

impl Overlay {
    pub(crate) async fn new(home: &Path) -> Result<Self> {
        let way = way(home).await.map_err(|problem| Error::new(ErrorCode::PermissionDenied, problem))?;
        let home = home.to_owned();
        blocking(move || Self::make(&home, way).map_err(|error| Error::io("The rehearsal's folder", &error))).await
    }

    /// Holds all that the command has changed in the workspace.
    pub fn upper(&self) -> PathBuf {
        self.folder.join(WORKSPACE).join("upper")
    }

    pub fn forbidden(&self) -> Vec<PathBuf> {
        self.forbidden.lock().clone()
    }

    /// Caches, which tools keep there under a name with a dot, do not count.
    pub fn has_temp_files(&self) -> bool {
        let is_cache = |entry: &fs::DirEntry| {
            let name = entry.file_name().to_string_lossy().into_owned();
            name.starts_with('.') || name.contains("cache")
        };
        let entries = self.folder.join(TEMP).join("upper").read_dir().into_iter().flatten().flatten();
        entries.filter(|entry| !is_cache(entry)).any(|entry| holds_a_file(&entry))
    }

    fn make(home: &Path, way: Way) -> io::Result<Self> {
        let folder = home.join(FOLDER).join(new_id());
        fs::create_dir_all(home.join(FOLDER))?;
        let lock = File::create(folder.with_extension("lock"))?;
        lock.lock()?;
        let overlay = Self { folder, way, forbidden: Mutex::default(), _lock: lock };
        for layer in [WORKSPACE, TEMP] {
            ["upper", "work", "view"]
                .iter()
                .try_for_each(|part| fs::create_dir_all(overlay.folder.join(layer).join(part)))?;
        }
        Ok(overlay)
    }

    /// Gives the words that start bubblewrap, in place of its own `launcher`.
    pub(super) fn lay_over(&self, root: &Path, temp: &Path, launcher: &[OsString]) -> io::Result<Vec<OsString>> {
        for (layer, lower) in [(WORKSPACE, root), (TEMP, temp)] {
            // The view's root has the mode of the upper folder.
            fs::set_permissions(self.folder.join(layer).join("upper"), lower.metadata()?.permissions())?;
            #[cfg(unix)]
            std::os::unix::fs::symlink(lower, self.folder.join(layer).join("lower"))?;
        }
        if let Way::Bubblewrap = self.way {
            return Ok(launcher.into());
        }
        let as_root = (!bubblewrap::is_root()).then_some("--map-root-user");
        let words = ["unshare", "--mount"].into_iter().chain(as_root).chain(["/bin/sh", "-c", MOUNT, "sh"]);
        let mut words: Vec<OsString> = words.map(Into::into).collect();
        words.push(self.folder.clone().into());
        words.extend_from_slice(launcher);
        #[cfg(unix)]
        if as_root.is_some() {
            let (user, group) = (rustix::process::geteuid().as_raw(), rustix::process::getegid().as_raw());
            words.extend(format!("--unshare-user --uid {user} --gid {group}").split(' ').map(Into::into));
        }
        Ok(words)
    }

    /// Bubblewrap's options that show `source` at `path`, where `source` is the workspace or else the temp folder.
    pub(super) fn mount(&self, source: &Path, path: &Path) -> Vec<OsString> {
        let layer = self.folder.join(if source == path { WORKSPACE } else { TEMP });
        let [upper, work, view] = ["upper", "work", "view"].map(|part| layer.join(part).into_os_string());
        match self.way {
            Way::Bubblewrap => {
                vec!["--overlay-src".into(), source.into(), "--overlay".into(), upper, work, path.into()]
            }
            Way::Namespace => vec!["--bind".into(), view, path.into()],
        }
    }
}

impl Drop for Overlay {
    fn drop(&mut self) {
        remove(&self.folder);
    }
}

/// Removes those that a killed process has left.
pub(crate) fn clear_overlays(home: &Path) {
    let paths = home.join(FOLDER).read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    for lock in paths.filter(|path| path.extension().is_some_and(|extension| extension == "lock")) {
        if let Some(_held) = File::open(&lock).ok().filter(|file| file.try_lock().is_ok()) {
            remove(&lock.with_extension(""));
        }
    }
}

fn remove(folder: &Path) {
    if remove_tree(folder).is_ok() {
        let _ = fs::remove_file(folder.with_extension("lock"));
    }
}

fn holds_a_file(entry: &fs::DirEntry) -> bool {
    let inner = || entry.path().read_dir().into_iter().flatten().flatten();
    !entry.file_type().is_ok_and(|kind| kind.is_dir()) || inner().any(|inner| holds_a_file(&inner))
}

async fn way(home: &Path) -> Result<Way, String> {
    static WAY: OnceCell<Result<Way, String>> = OnceCell::const_new();
    WAY.get_or_init(|| find_a_way(home)).await.clone()
}

async fn find_a_way(home: &Path) -> Result<Way, String> {
    if !cfg!(target_os = "linux") {
        return Err("It needs the overlays of Linux.".into());
    }
    let launcher = probe::launcher().await.map_err(|_| "It needs the sandbox.")?;
    let mut causes = Vec::new();
    for way in [Way::Bubblewrap, Way::Namespace] {
        match try_out(home, way, launcher).await {
            Ok(()) => return Ok(way),
            Err(cause) => causes.push(cause.to_string()),
        }
    }
    Err(format!(
        "No overlay could be mounted.\n{}\nInstall bubblewrap 0.11 or later, on Linux 5.11 or later, and keep {} on a \
         local file system.",
        causes.join("\n"),
        home.display()
    ))
}

/// Making a folder anew is what fails where the upper folder can't have attributes.
async fn try_out(home: &Path, way: Way, launcher: &[OsString]) -> io::Result<()> {
    let overlay = Overlay::make(home, way)?;
    let lower = overlay.folder.join("trial");
    fs::create_dir_all(lower.join("folder/inner"))?;
    let mut words = overlay.lay_over(&lower, &lower, launcher)?;
    words.extend(overlay.mount(&lower, &lower));
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).arg("--chdir").arg(&lower).args(["/bin/sh", "-c", "rm -r folder && mkdir folder"]);
    let ran = tokio::time::timeout(TRIAL_LIMIT, command.stdin(Stdio::null()).kill_on_drop(true).output()).await??;
    if ran.status.success() {
        Ok(())
    } else {
        Err(io::Error::other(String::from_utf8_lossy(&ran.stderr).trim().to_owned()))
    }
}
