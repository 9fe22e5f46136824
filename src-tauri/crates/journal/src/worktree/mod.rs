//! A worktree, as the project's journal sees it: what it started from, what has changed in it since, bringing that
//! over, and keeping what it held when it is removed.

mod baseline;
mod changes;
mod copying;
mod doubt;
mod merges;
mod shelf;

pub use baseline::Baseline;
pub use changes::WorktreeChanges;
pub use merges::PastMerge;
pub use shelf::Shelved;
