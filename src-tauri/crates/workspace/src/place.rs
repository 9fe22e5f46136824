//! From a path that someone typed to a place that is known to be inside.

use std::io;
use std::path::{Component, Path, PathBuf};

use belay_base::{Error, ErrorCode, Platform, Result, text};
use cap_fs_ext::{FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::{Dir, OpenOptions};

use crate::forms::{as_on_disk, other_paths};
use crate::{FileSystemService, is_secret, raw_names, windows_paths};

const MAX_PATH_BYTES: usize = 4_096;
const MAX_LINKS: u32 = 40;

/// A path under the workspace, or under a folder that may be read. It need not exist.
#[derive(Clone, Debug)]
pub struct Place {
    /// Every access goes through a handle of this folder, so a link that is swapped in later can't lead out of it.
    pub(crate) base: PathBuf,
    /// Relative to `base`, with links resolved.
    pub(crate) path: PathBuf,
    /// The path as it was asked for, if a link makes that another name.
    pub(crate) alias: Option<PathBuf>,
    pub(crate) in_workspace: bool,
}

impl FileSystemService {
    /// A place in the workspace, whatever its ignore files say.
    pub(crate) fn place(&self, path: &str) -> Result<Place> {
        self.place_among(path, &[])
    }

    /// A place that the model may read.
    pub fn readable(&self, path: &str) -> Result<Place> {
        match self.place_among(path, &self.settings().readable) {
            Err(error) if error.code == ErrorCode::OutsideWorkspace => self.in_commands_temp(path).ok_or(error),
            Ok(place) if !place.exists() => self.in_commands_temp(path).map_or_else(|| self.unhidden(place), Ok),
            place => self.unhidden(place?),
        }
    }

    /// A place whose text may go to the model with nobody asked.
    pub fn readable_unasked(&self, path: &str) -> Result<Place> {
        let (place, settings) = (self.readable(path)?, self.settings());
        let asks = |name: &PathBuf| is_secret(name) || settings.guarded.iter().any(|glob| glob.covers(name));
        if place.names().iter().any(asks) {
            return Err(Error::new(ErrorCode::Denied, "It may hold secrets, or a rule asks before it is read."));
        }
        Ok(place)
    }

    fn in_commands_temp(&self, path: &str) -> Option<Place> {
        let temp = self.commands_temp.read().clone()?;
        let within = ["/tmp", "$TMPDIR"].iter().find_map(|name| Path::new(path).strip_prefix(name).ok());
        let full = if Path::new(path).starts_with(&temp) { path.into() } else { temp.join(within?) };
        self.place_among(full.to_str()?, &[temp]).ok().filter(|place| !place.in_workspace && place.exists())
    }

    /// A place that the model may write.
    pub fn writable(&self, path: &str) -> Result<Place> {
        // Adding the folder would not let the model write there, so it is not offered.
        self.unhidden(self.place_of_file(path).map_err(|error| Error::new(error.code, error.message))?)
    }

    pub(crate) fn place_of_file(&self, path: &str) -> Result<Place> {
        let place = self.place(path)?;
        if path.ends_with('/') || path.ends_with("/.") {
            return Err(Error::io(path, &io::ErrorKind::IsADirectory.into()));
        }
        Ok(place)
    }

    fn place_among(&self, asked: &str, readable: &[PathBuf]) -> Result<Place> {
        if asked.len() > MAX_PATH_BYTES || asked.contains('\0') {
            let message = format!("{:?} is no valid path: it is too long, or holds a NUL.", text::clip(asked, 80));
            return Err(Error::new(ErrorCode::InvalidArguments, message));
        }
        let in_user_home = asked.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        let mut full = in_user_home.unwrap_or_else(|| self.root().join(asked));
        if Platform::HERE == Platform::Windows {
            // The model sees such paths in what Git Bash prints.
            full = windows_paths::from_git_bash(asked).map_or(full, PathBuf::from);
            let checked = asked.split(['/', '\\']).try_for_each(windows_paths::check_not_a_device);
            checked.map_err(|error| Error::io(asked, &error))?;
        }
        let full = if asked.is_ascii() { full } else { as_on_disk(&full) };
        let full = raw_names::unescaped(&full).unwrap_or(full);
        let real = real_path(&full).map_err(|error| Error::io(asked, &error))?;
        let is_ours = real.starts_with(&self.home);
        let place_in = |base: &Path| {
            let path = real.strip_prefix(base).ok().filter(|_| !is_ours || base.starts_with(&self.home))?;
            let alias = without_dots(&full).strip_prefix(base).ok().filter(|alias| *alias != path).map(Into::into);
            Some(Place { base: base.into(), path: path.into(), alias, in_workspace: base == self.root() })
        };
        place_in(self.root()).or_else(|| readable.iter().find_map(|base| place_in(base))).ok_or_else(|| {
            let message = format!("{asked} is outside the workspace. Use a path inside {}.", self.root().display());
            let mut error = Error::new(ErrorCode::OutsideWorkspace, message);
            let folder = if real.is_dir() { Some(real.as_path()) } else { real.parent() };
            error.folder =
                folder.filter(|folder| !is_ours && folder.is_dir()).map(|folder| folder.display().to_string());
            error
        })
    }

    fn unhidden(&self, place: Place) -> Result<Place> {
        let names = [&place.path].into_iter().chain(&place.alias);
        let spellings: Vec<_> = names.flat_map(|name| [name.clone()].into_iter().chain(other_paths(name))).collect();
        if spellings.iter().any(|path| self.is_hidden(&place.base, path)) {
            let message = format!("{} is kept from you by an ignore file or a rule. Do without it.", place.name());
            return Err(Error::new(ErrorCode::IgnoredPath, message));
        }
        Ok(place)
    }

    /// Explains a failed access, with the nearest names if nothing is there.
    pub(crate) fn failure(&self, place: &Place, error: &io::Error) -> Error {
        if let Err(no_workspace) = self.hold_root().identity() {
            return no_workspace;
        }
        let mut failure = Error::io(place.name(), error);
        if failure.code == ErrorCode::FileNotFound {
            let nearest = self.nearest_names(place);
            if !nearest.is_empty() {
                failure.message = format!("{} does not exist. Nearest names: {}.", place.name(), nearest.join(", "));
            }
        }
        failure
    }
}

impl Place {
    /// Relative in the workspace, absolute elsewhere.
    pub fn name(&self) -> String {
        slashed(&self.shown(&self.path))
    }

    /// Each name under which a rule could know this place.
    pub fn names(&self) -> Vec<PathBuf> {
        [&self.path].into_iter().chain(&self.alias).map(|path| self.shown(path)).collect()
    }

    pub fn in_workspace(&self) -> bool {
        self.in_workspace
    }

    pub fn is_dir(&self) -> bool {
        self.handle().is_ok_and(|base| base.is_dir(self.relative()))
    }

    pub fn exists(&self) -> bool {
        self.handle().is_ok_and(|base| base.exists(self.relative()))
    }

    pub(crate) fn full(&self) -> PathBuf {
        self.base.join(&self.path)
    }

    pub(crate) fn shown(&self, path: &Path) -> PathBuf {
        if self.in_workspace { path.into() } else { self.base.join(path) }
    }

    /// Opened anew each time, since people delete a folder and clone it again.
    pub(crate) fn handle(&self) -> io::Result<Dir> {
        Dir::open_ambient_dir(&self.base, cap_std::ambient_authority())
    }

    pub(crate) fn relative(&self) -> &Path {
        if self.path.as_os_str().is_empty() { Path::new(".") } else { &self.path }
    }

    pub(crate) fn open(&self) -> io::Result<(std::fs::File, u64)> {
        open_regular(&self.handle()?, self.relative())
    }
}

/// Opens a regular file and gives its size. It never waits for the other end of a pipe, and follows no link.
pub(crate) fn open_regular(folder: &Dir, path: &Path) -> io::Result<(std::fs::File, u64)> {
    let file = folder.open_with(path, OpenOptions::new().read(true).nonblock(true).follow(FollowSymlinks::No));
    let file = file.map_err(|error| if folder.is_dir(path) { io::ErrorKind::IsADirectory.into() } else { error })?;
    let file = file.into_std();
    match file.metadata()? {
        metadata if metadata.is_file() => Ok((file, metadata.len())),
        metadata if metadata.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        _ => Err(io::ErrorKind::NotSeekable.into()),
    }
}

/// An absolute `path` with its links resolved, also where its end does not exist yet.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    let mut links_left = MAX_LINKS;
    canonical(path).or_else(|_| resolve(path, &mut links_left))
}

/// On Windows, `dunce` leaves `\\?\` before a long path, which then would not start with its workspace's.
pub(crate) fn canonical(path: &Path) -> io::Result<PathBuf> {
    let real = dunce::canonicalize(path)?;
    let plain = real.to_str().and_then(windows_paths::without_verbatim_lead).map(PathBuf::from);
    Ok(plain.unwrap_or(real))
}

fn resolve(path: &Path, links_left: &mut u32) -> io::Result<PathBuf> {
    let mut real = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(real.pop()),
            Component::Prefix(_) | Component::RootDir => real.push(component),
            Component::Normal(name) => {
                let next = real.join(name);
                real = match (canonical(&next), next.read_link()) {
                    (Ok(found), _) => found,
                    (Err(_), Err(_)) => next,
                    (Err(error), Ok(target)) => {
                        *links_left = links_left.checked_sub(1).ok_or(error)?;
                        resolve(&real.join(target), links_left)?
                    }
                };
            }
        }
    }
    Ok(real)
}

fn without_dots(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut plain, component| {
        match component {
            Component::ParentDir => drop(plain.pop()),
            other => plain.push(other),
        }
        plain
    })
}

/// A path as text, with `/` between its parts. The empty path is `.`.
pub fn slashed(path: &Path) -> String {
    match path.to_string_lossy() {
        text if text.is_empty() => ".".into(),
        text if cfg!(windows) => text.replace('\\', "/"),
        text => text.into(),
    }
}
