//! Parsing, sandboxing and running commands. Internal to Belay.
//!
//! An [`Analysis`] splits a command line into the [`Part`]s that policy judges, for the [`Interpreter`] that
//! will read it.
//! A workspace's [`Shell`] runs a [`Launch`] at some [`Access`] level, and keeps
//! what outlasts its call as a job. A chat's sandboxed commands share a [`Network`],
//! which they leave only through a [`Proxy`]. A program that the user configured is a [`Child`].

mod access;
mod analysis;
mod child;
mod environment;
mod functions;
mod git_relay;
mod interpreter;
mod jobs;
mod launch;
mod network;
mod output;
mod process;
mod rehearsal;
mod run;
mod sandbox;
mod shell;
mod status;
mod syntax;
mod terminal;

pub use access::{Access, covers, joined};
pub use analysis::{Analysis, Lifetime, Part, Phrase, Wildcards, Write, quote};
pub use child::{Child, Line, Pipes};
pub use environment::keep_from_commands;
pub use interpreter::Interpreter;
pub use jobs::{Awaited, Jobs};
pub use launch::Launch;
pub use network::{Contact, Hosts, Network, Proxy, REGISTRIES, listens_on_host, network_problem};
pub use output::spill_folder;
pub use rehearsal::{Caveat, RehearsalRun};
pub use sandbox::{
    Overlay, REFLOG_STAMP, dependency_folders, has_sandbox, rehearsal_problem, sandbox_diagnosis, sandbox_problem,
    sandbox_version,
};
pub use shell::{Shell, Waiting};
pub use status::{Captured, Ending, JobInfo, JobOutput, Report};
pub use terminal::{TerminalInfo, TerminalOutput, Terminals};
