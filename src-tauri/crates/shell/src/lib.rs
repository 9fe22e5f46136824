//! Parsing, sandboxing and running commands. Internal to Belay.

mod access;
mod status;

pub use access::Access;
pub use status::{Ending, JobInfo, JobOutput};

pub struct Shell;

/// A parsed command line.
pub struct Analysis;
