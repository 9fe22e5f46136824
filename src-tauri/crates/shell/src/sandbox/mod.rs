//! Confining a command: a [`Layout`] says what it may reach, and bubblewrap or Seatbelt enforces that.

mod bubblewrap;
mod diagnosis;
mod git;
mod layout;
mod overlay;
mod placeholder;
mod places;
mod probe;
mod seatbelt;
mod variables;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_base::{Error, ErrorCode, Platform, Result};
use belay_workspace::FileSystemService;
pub(crate) use diagnosis::{Circumstances, meets_a_wall, misses_the_network, more_access, stumbled_over_a_cache};
pub use git::REFLOG_STAMP;
pub(crate) use git::{git_guard, git_stamp};
use layout::Layout;
pub(crate) use overlay::clear_overlays;
pub use overlay::{Overlay, rehearsal_problem};
use parking_lot::Mutex;
use placeholder::Placeholder;
pub(crate) use placeholder::clear as clear_placeholder;
pub use places::dependency_folders;
pub use probe::{has_sandbox, sandbox_diagnosis, sandbox_problem, sandbox_version};
use tempfile::TempDir;
pub(crate) use variables::use_proxy;

use crate::process::Program;
use crate::{Access, Network};

/// What a command is let reach.
pub(crate) struct Grant {
    pub access: Access,
    /// Below the `network` level, a command without one has a loopback of its own.
    pub network: Option<Arc<Network>>,
    /// The package caches are writable.
    pub caches: bool,
    /// It gets all that the command writes.
    pub overlay: Option<Arc<Overlay>>,
    /// These can be read even in a temp folder, of which a command otherwise has its own.
    pub shown: Vec<PathBuf>,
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
    _git: git::Watch,
    _network: Option<Arc<Network>>,
}

impl Sandbox {
    pub fn new(home: &Path, spill: &Path) -> Self {
        Self { writable: Mutex::default(), home: home.into(), spill: spill.into(), temp: Mutex::default() }
    }

    /// Fails rather than run a command with more than its `grant`.
    pub async fn confine(
        self: Arc<Self>,
        program: Program,
        grant: Grant,
        files: Arc<FileSystemService>,
    ) -> Result<(Program, Held)> {
        if grant.access == Access::Full {
            return Ok((program, Held::default()));
        }
        let launcher = probe::launcher().await.map_err(|_| {
            Error::new(ErrorCode::PermissionDenied, "This machine has no sandbox, so a command needs `full` access.")
        })?;
        tokio::task::spawn_blocking(move || self.wrap(launcher, program, grant, &files))
            .await
            .map_err(Error::internal)?
    }

    fn wrap(
        &self,
        launcher: &[OsString],
        mut program: Program,
        grant: Grant,
        files: &FileSystemService,
    ) -> Result<(Program, Held)> {
        let (is_linux, temp, access) = (cfg!(target_os = "linux"), self.temp()?, grant.access);
        let real_temp = belay_workspace::real_path(temp.path()).unwrap_or(temp.path().into());
        let placeholder = is_linux.then(|| Placeholder::hold(files.root(), access)).flatten();
        let mut git = git::Watch::default();
        let layout = Layout::new(self, files, &grant, &program.variables, &mut git)?;
        let (options, temp_inside) = if is_linux {
            (bubblewrap::options(&layout, temp.path(), &program, &grant), PathBuf::from("/tmp"))
        } else {
            let taken_ports = matches!(access, Access::Default | Access::Git).then(seatbelt::taken_ports).flatten();
            (seatbelt::options(&layout, &real_temp, access, taken_ports.as_deref()), real_temp.clone())
        };
        files.set_commands_temp(real_temp);
        variables::confine(Platform::HERE, &mut program.variables, access, &temp_inside, grant.caches);
        if access != Access::Git {
            variables::move_lfs(&mut program.variables, &files.git_folders(), &temp_inside);
        }
        program.placeholder = placeholder.as_ref().map(|placeholder| placeholder.path().into());
        let joining = grant.network.as_ref().map(|network| network.joining()).unwrap_or_default();
        let launcher = match &grant.overlay {
            Some(overlay) => overlay.lay_over(files.root(), temp.path(), launcher),
            None => Ok(launcher.into()),
        };
        let launcher = launcher.map_err(|error| Error::io("The rehearsal's folder", &error))?;
        program.words = [&joining[..], &launcher, &options, &program.words].concat();
        Ok((program, Held { _temp: Some(temp), _placeholder: placeholder, _git: git, _network: grant.network }))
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
