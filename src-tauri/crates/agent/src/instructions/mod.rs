//! `AGENTS.md`, its kin and the folders of rules: where they are looked for, and how they are put to the model.

mod finder;
mod imports;
mod quoting;
mod scope;

pub use finder::{Guidance, INSTRUCTION_FILES, INSTRUCTION_FOLDERS, USERS_RULES, memory_file};
pub use imports::{mentions, pages_in};
pub(crate) use quoting::{quoted_within, room};
pub use scope::{Applies, Instructions};
