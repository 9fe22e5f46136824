//! What the agent changed, and taking it back. Internal to Belay.
//!
//! A [`Journal`] keeps a snapshot of one workspace, and a copy of each file in
//! it. A [`Recording`] spans a call, and stores how the snapshot changed as that
//! call's doing. A [`Selection`] of turns can then be reviewed or undone, and
//! each [`FileVersion`] that was stored can be restored. Changes that were made
//! elsewhere, since a worktree's [`Baseline`] or by a [`Rehearsed`] command, come in as one [`Merge`].

mod adopt;
mod arrival;
mod budget;
mod compared;
mod copies;
mod head_moves;
mod history;
mod journal;
mod kept_by_text;
mod lines;
mod listing;
mod net;
mod other_names;
mod peek;
mod plan;
mod progress;
mod record;
mod redo;
mod rehearsed;
mod renames;
mod restore;
mod review;
mod state;
mod steps;
mod stopping;
mod store;
mod undo;
mod worktree;
mod writing;
mod writing_in;

pub use arrival::{Clash, Merge, MergedFile};
pub use budget::{BudgetPreview, accept_budget, preview_budget};
pub use compared::{Compared, Sides};
pub use head_moves::{Commits, HeadMove, commits};
pub use history::{FileVersion, HistoryFile, Origin};
pub use journal::{Journal, JournalStatus, Limits};
pub use listing::{BranchChange, ChangedFile, EntryKind, Moved, Reason, Skipped, UndoOutcome, UndoPreview, Undoable};
pub use net::NetChange;
pub use plan::{Choices, Selection};
pub use progress::{Watched, WriteProgress, Writes};
pub use record::{Author, Coverage, Recording, Uncovered};
pub use redo::PendingUndo;
pub use rehearsed::{Outset, Rehearsed};
pub use review::FileReview;
pub use worktree::{Baseline, PastMerge, Shelved, WorktreeChanges};
