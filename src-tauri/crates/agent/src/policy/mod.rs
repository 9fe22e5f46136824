//! Whether a call runs, asks or is refused.

mod command;
mod command_rule;
mod concern;
mod files;
mod hosts;
mod judge;
mod judgement;
mod mode;
mod outside;
mod part;
mod rule;

pub(crate) use command::LEVELS;
pub use concern::{EDITING_TOOLS, READING_TOOLS};
pub(crate) use judge::may_name;
pub use judge::{Policy, names, without_hash};
pub use judgement::{Judgement, PartVerdict, Standing, Verdict};
pub use mode::Mode;
pub use rule::{Permissions, Rule};
