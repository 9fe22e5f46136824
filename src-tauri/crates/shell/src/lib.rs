//! Parsing, sandboxing and running commands. Internal to Belay.
//!
//! An [`Analysis`] splits a command line into the [`Part`]s that policy judges.
//! A workspace's [`Shell`] runs a [`Launch`] at some [`Access`] level, and keeps
//! what outlasts its call as a job. A program that the user configured is a [`Child`].

mod access;
mod analysis;
mod child;
mod environment;
mod jobs;
mod output;
mod process;
mod run;
mod sandbox;
mod shell;
mod status;
mod syntax;

pub use access::Access;
pub use analysis::{Analysis, Part, Phrase, Write};
pub use child::{Child, Line, Pipes};
pub use output::spill_folder;
pub use sandbox::has_sandbox;
pub use shell::{Launch, Shell, Waiting};
pub use status::{Captured, Ending, JobInfo, JobOutput, Report};
