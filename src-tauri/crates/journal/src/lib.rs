//! What the agent changed, and taking it back. Internal to Belay.
//!
//! A [`Journal`] keeps a snapshot of one workspace, and a copy of each file in
//! it. A [`Recording`] spans a call, and stores how the snapshot changed as that
//! call's doing. A [`Selection`] of turns can then be reviewed or undone.

mod adopt;
mod copies;
pub mod database;
mod journal;
mod look;
mod merge;
mod plan;
mod recording;
mod restore;
mod review;
mod state;
mod store;
mod undo;

pub use journal::{Journal, JournalStatus, Limits};
pub use plan::Selection;
pub use recording::{Author, Recording};
pub use review::{ChangedFile, EntryKind, FileReview, Undoable};
pub use undo::{Choices, UndoOutcome, UndoPreview};
