//! Confining a command: a [`Layout`] says what it may reach, and bubblewrap or Seatbelt enforces that.

mod bubblewrap;
mod diagnosis;
mod layout;
mod placeholder;
mod places;
mod seatbelt;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use belay_base::{Error, ErrorCode, Result};
use belay_workspace::FileSystemService;
use parking_lot::Mutex;
use tempfile::TempDir;
use tokio::process::Command;
use tokio::sync::OnceCell;

pub(crate) use diagnosis::more_access;
use layout::Layout;
use placeholder::Placeholder;
pub(crate) use placeholder::clear as clear_placeholder;

use crate::Access;
use crate::process::Program;

const PROBE_LIMIT: Duration = Duration::from_secs(20);
/// These lead to the desktop and to agents that hold keys.
const DESKTOP_VARIABLES: [&str; 6] =
    ["DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "SSH_AUTH_SOCK", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR"];
/// These tools fail without a cache that they can write, so they get a private one.
const CACHE_VARIABLES: [&str; 3] = ["CCACHE_DIR", "GOCACHE", "UV_CACHE_DIR"];

/// Whether commands can be confined here. Tried once, by confining one.
pub async fn has_sandbox() -> bool {
    launcher().await.is_some()
}

async fn launcher() -> Option<&'static [OsString]> {
    static LAUNCHER: OnceCell<Option<Vec<OsString>>> = OnceCell::const_new();
    let find = || async {
        let (launcher, trial): (_, &[&str]) = match std::env::consts::OS {
            "linux" => (bubblewrap::launcher()?, &["--unshare-net"]),
            "macos" => (vec![seatbelt::PROGRAM.into()], &["-p", "(version 1)(allow default)"]),
            _ => return None,
        };
        let mut command = Command::new(&launcher[0]);
        command.args(&launcher[1..]).args(trial).args(["/bin/sh", "-c", ":"]).current_dir("/").kill_on_drop(true);
        let status = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status();
        tokio::time::timeout(PROBE_LIMIT, status).await.ok()?.ok()?.success().then_some(launcher)
    };
    LAUNCHER.get_or_init(find).await.as_deref()
}

pub(crate) struct Sandbox {
    pub writable: Mutex<Vec<PathBuf>>,
    home: PathBuf,
    spill: PathBuf,
    /// Shared by the workspace's commands, so that one can read what another left there.
    temp: Mutex<Option<Arc<TempDir>>>,
}

/// What must last as long as a confined command does.
#[derive(Default)]
pub(crate) struct Held {
    _temp: Option<Arc<TempDir>>,
    _placeholder: Option<Placeholder>,
}

impl Sandbox {
    pub fn new(home: &Path, spill: &Path) -> Self {
        Self { writable: Mutex::default(), home: home.into(), spill: spill.into(), temp: Mutex::default() }
    }

    /// Fails rather than run a command with more than `access`.
    pub async fn confine(
        self: Arc<Self>,
        program: Program,
        access: Access,
        files: Arc<FileSystemService>,
    ) -> Result<(Program, Held)> {
        if access == Access::Full {
            return Ok((program, Held::default()));
        }
        let launcher = launcher().await.ok_or_else(|| {
            Error::new(ErrorCode::PermissionDenied, "This machine has no sandbox, so a command needs `full` access.")
        })?;
        tokio::task::spawn_blocking(move || self.wrap(launcher, program, access, &files))
            .await
            .map_err(Error::internal)?
    }

    fn wrap(
        &self,
        launcher: &[OsString],
        mut program: Program,
        access: Access,
        files: &FileSystemService,
    ) -> Result<(Program, Held)> {
        let (is_linux, temp) = (cfg!(target_os = "linux"), self.temp()?);
        let placeholder = is_linux.then(|| Placeholder::hold(files.root(), access)).flatten();
        let layout = Layout::new(self, files, access, &program.variables)?;
        let (options, temp_inside) = if is_linux {
            (bubblewrap::options(&layout, temp.path(), &program), PathBuf::from("/tmp"))
        } else {
            let real = belay_workspace::real_path(temp.path()).unwrap_or(temp.path().into());
            (seatbelt::options(&layout, &real), real)
        };
        program.variables.retain(|name, _| !DESKTOP_VARIABLES.iter().any(|desktop| name == desktop));
        program.variables.extend(["TMPDIR", "TMP", "TEMP"].map(|name| (name.into(), temp_inside.clone().into())));
        if access < Access::Network {
            let private = |name: &str| (name.into(), temp_inside.join(".cache").join(name.to_lowercase()).into());
            program.variables.extend(CACHE_VARIABLES.map(private));
        }
        program.placeholder = placeholder.as_ref().map(|placeholder| placeholder.path().into());
        program.words = [launcher, &options, &program.words].concat();
        Ok((program, Held { _temp: Some(temp), _placeholder: placeholder }))
    }

    /// Made again if the system has cleaned it away.
    fn temp(&self) -> Result<Arc<TempDir>> {
        let mut temp = self.temp.lock();
        if let Some(folder) = temp.as_ref().filter(|folder| folder.path().is_dir()) {
            return Ok(folder.clone());
        }
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("belay-").tempdir().map_err(|error| Error::io("The temp folder", &error))?;
        Ok(temp.insert(Arc::new(folder)).clone())
    }
}
