//! What Belay itself says to the model.

mod build_facts;
mod environment;
mod git_facts;
mod listing;
mod notes;
mod outline;
mod simple_tools;
mod skills;
mod system;
mod took_back;

pub(crate) use git_facts::GitFacts;
pub use notes::worktree_note;
pub(crate) use notes::{
    CALL_NOT_MADE, CLAIMED, CUT_OFF, CUT_OFF_SIMPLE, EDIT_FAILED, EMPTY, GO_ON, INIT, REPEATING, STOPPED, TASK,
    UNDO_CUT_SHORT, WORKTREE_REMOVED, attached, from_belay, job_ended, list, marked, mode_change, stale_files,
    unchecked,
};
pub(crate) use simple_tools::as_own_call;
pub use skills::Skill;
pub(crate) use skills::skill_list;
pub(crate) use system::{Prompt, Variant};
pub(crate) use took_back::took_back;
