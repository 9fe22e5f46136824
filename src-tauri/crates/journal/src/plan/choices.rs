//! The paths that the user names, as they type them.

use std::collections::{BTreeSet, HashSet};
use std::path::{Component, Path, PathBuf};

use belay_base::{Error, ErrorCode, Result};
use belay_workspace::{as_on_disk, slashed};
use serde::Deserialize;
use ts_rs::TS;

use super::{Moves, database_of, live_log};
use crate::journal::LockedJournal;
use crate::steps::Step;

/// What the user decided about single paths. Each may be a folder, and relative to the workspace or absolute.
/// One that names no change is an error.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, TS)]
#[serde(default)]
#[non_exhaustive]
pub struct Choices {
    /// These stay as they are, whatever else names them.
    pub leave: Vec<String>,
    /// These are undone although they are uncertain, or may be the last copy of something.
    pub include: Vec<String>,
    /// These get their old content in spite of a conflict. What they hold is saved first.
    pub overwrite: Vec<String>,
    /// If there are any, all others stay.
    pub only: Vec<String>,
    /// Takes back the commits that the preview offers too.
    #[ts(as = "Option<bool>", optional)]
    pub commits: bool,
}

#[derive(Default)]
pub(crate) struct Chosen {
    pub leave: Paths,
    pub include: Paths,
    pub overwrite: Paths,
    pub only: Paths,
}

/// As they are shown, since a name that is not Unicode can only be given so.
#[derive(Default)]
pub(crate) struct Paths(BTreeSet<String>);

impl Chosen {
    pub fn new(root: &Path, choices: &Choices) -> Result<Self> {
        let paths = |names: &[String]| -> Result<Paths> {
            names.iter().map(|name| Ok(slashed(&relative(root, name)?))).collect::<Result<_>>().map(Paths)
        };
        Ok(Self {
            leave: paths(&choices.leave)?,
            include: paths(&choices.include)?,
            overwrite: paths(&choices.overwrite)?,
            only: paths(&choices.only)?,
        })
    }

    pub fn only(root: &Path, path: Option<&str>) -> Result<Self> {
        Self::new(root, &Choices { only: path.into_iter().map(String::from).collect(), ..Choices::default() })
    }

    /// Fails unless each named path is one by which the user may know `steps`, or a folder above one.
    pub fn check(&self, locked: &LockedJournal, steps: &[Step]) -> Result<()> {
        if self.named().next().is_none() {
            return Ok(());
        }
        let moves = Moves::load(locked.store())?;
        let mut changed: Vec<_> = steps.iter().flat_map(|step| moves.names(step)).collect();
        // A database and its log are listed together, whichever of them was changed.
        let databases: BTreeSet<_> = changed.iter().map(|path| database_of(path)).collect();
        changed.extend(databases.iter().filter_map(|database| live_log(locked.files, database)));
        changed.extend(databases);
        self.check_among(changed.iter())
    }

    pub fn check_among<'p>(&self, changed: impl Iterator<Item = &'p PathBuf>) -> Result<()> {
        let known: HashSet<_> = changed.flat_map(|path| path.ancestors()).chain([Path::new("")]).map(slashed).collect();
        match self.named().find(|name| !known.contains(*name)) {
            None => Ok(()),
            Some(name) => {
                let message = format!(
                    "No change to {name} is among these, so nothing was done. Check the path against the list of changes."
                );
                Err(Error::new(ErrorCode::NotFound, message))
            }
        }
    }

    fn named(&self) -> impl Iterator<Item = &String> {
        [&self.leave, &self.include, &self.overwrite, &self.only].into_iter().flat_map(|paths| &paths.0)
    }
}

impl Paths {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, path: &Path) -> bool {
        !self.is_empty() && path.ancestors().any(|above| self.0.contains(&slashed(above)))
    }
}

/// Links are not followed, and the path may be gone.
pub(crate) fn relative(root: &Path, name: &str) -> Result<PathBuf> {
    let mut full = PathBuf::new();
    for part in root.join(name).components() {
        if part == Component::ParentDir {
            full.pop();
        } else {
            full.push(part);
        }
    }
    let full = as_on_disk(&full);
    // The workspace itself may be reached through a link.
    let is_root = |above: &&Path| {
        *above == root || above.canonicalize().is_ok_and(|real| root.canonicalize().is_ok_and(|root| root == real))
    };
    let inside = full.ancestors().filter(is_root).last().and_then(|root| full.strip_prefix(root).ok());
    inside.filter(|_| !name.is_empty()).map(Into::into).ok_or_else(|| {
        let message = format!("\"{name}\" is no path in the workspace {}. Name one that is.", root.display());
        Error::new(ErrorCode::OutsideWorkspace, message)
    })
}
