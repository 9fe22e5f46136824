//! Changes that were made elsewhere, and how they come into the workspace: merged around what has happened here
//! meanwhile, and as one step that can be undone. Worktrees and rehearsals share this.

mod listing;
mod weigh;
mod write;

use std::path::PathBuf;
use std::sync::Arc;

use belay_base::Result;
use belay_workspace::FileSystemService;

pub use listing::{Clash, Merge, MergedFile};
pub(crate) use weigh::Weighed;

use crate::plan::Chosen;
use crate::state::State;
use crate::{Choices, Journal};

pub(crate) struct Arrival {
    /// Holds the new files, under the paths that they get here.
    pub source: Arc<FileSystemService>,
    /// Sorted by path.
    pub entries: Vec<Incoming>,
    /// A file that is replaced keeps its other names, unless that would change one here that is not listed.
    pub keeps_hard_links: bool,
}

/// One whose `theirs` equals its `base` changes nothing, but may tell whether others can be made.
pub(crate) struct Incoming {
    pub path: PathBuf,
    /// What both sides started from. [`State::Closed`] if that is not known.
    pub base: State,
    /// Unless the journal here has it.
    pub base_text: Option<Vec<u8>>,
    pub theirs: State,
    pub way: Way,
    /// The `.git` or the cache that holds it. Nothing in one is merged by lines.
    pub bulk: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Way {
    Undoable,
    /// As git's own work: it is finished after a kill, and never taken back.
    Lasting,
    /// As a build's own work: with no copy.
    Direct,
    /// The sandbox would not have let the command write there.
    Forbidden,
}

impl Incoming {
    pub fn new(path: PathBuf, base: State, theirs: State) -> Self {
        Self { path, base, base_text: None, theirs, way: Way::Undoable, bulk: None }
    }
}

impl Arrival {
    pub fn chosen(&self, journal: &Journal, choices: &Choices) -> Result<Chosen> {
        let chosen = Chosen::new(journal.files.root(), choices)?;
        if *choices != Choices::default() {
            chosen.check_among(self.entries.iter().map(|entry| &entry.path))?;
        }
        Ok(chosen)
    }

    pub fn preview(&self, journal: &Journal, choices: &Choices) -> Result<Merge> {
        let (chosen, lock) = (self.chosen(journal, choices)?, journal.lock()?);
        let locked = journal.locked(&lock)?;
        Ok(listing::list(&locked, self, &weigh::weigh(&locked, self, &chosen)?))
    }

    pub fn weighed(&self, journal: &Journal, chosen: &Chosen) -> Result<Vec<Weighed<'_>>> {
        weigh::weigh(&journal.locked(&journal.lock()?)?, self, chosen)
    }
}
