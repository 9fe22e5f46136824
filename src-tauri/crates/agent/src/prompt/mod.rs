//! What Belay itself says to the model.

mod instructions;
mod notes;
mod skills;
mod system;
mod took_back;

pub(crate) use instructions::Instructions;
pub(crate) use notes::{
    CUT_OFF, EMPTY, GO_ON, INIT, REPEATING, TASK, from_belay, job_ended, list, mode_change, stale_files,
};
pub use skills::Skill;
pub(crate) use skills::skill_list;
pub(crate) use system::Variant;
pub(crate) use took_back::took_back;
