//! A process together with all that it starts. Dropping a [`Tree`] kills them, and so does Belay's death.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

#[cfg(unix)]
pub(crate) use unix::{Adopted, Members, Tree};
#[cfg(windows)]
pub(crate) use windows::{Adopted, Members, Tree};

/// Marks a command's processes, so that a daemon that left its session can still be found.
pub(crate) const MARK: &str = "BELAY_RUN";

pub(crate) type Variables = BTreeMap<OsString, OsString>;

/// A program to start, with no terminal.
pub(crate) struct Program {
    /// The program, then its arguments.
    pub words: Vec<OsString>,
    pub variables: Variables,
    pub cwd: PathBuf,
    /// Sends errors down the pipe for output, so that the two keep their order.
    #[cfg_attr(windows, expect(dead_code))]
    pub one_pipe: bool,
    /// An empty folder that is there only for the program. If Belay dies, it goes unless another process has it locked.
    #[cfg_attr(windows, allow(dead_code))]
    pub placeholder: Option<PathBuf>,
}
