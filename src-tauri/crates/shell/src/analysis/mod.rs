//! What a command line would do, as far as its text and the folders around it tell.

mod call;
mod footprint;
mod harm;
mod needs;
mod paths;
mod phrase;
mod reading;
mod walk;
mod wrappers;

use std::path::{Path, PathBuf};

use belay_base::{Error, ErrorCode, Hazard, Result};
use belay_workspace::Footprint;

pub use phrase::Phrase;

use crate::Access;

/// Linux takes at most 128 kB in one argument.
const MAX_COMMAND_BYTES: usize = 100_000;

#[derive(Clone, Debug, Default)]
pub struct Analysis {
    pub parts: Vec<Part>,
    /// Why `parts` may not be all that runs.
    pub unclear: Option<Hazard>,
    /// Why this must never run.
    pub blocked: Option<Hazard>,
    /// Relative to the workspace.
    pub footprint: Footprint,
}

/// One program that the line runs, without wrappers such as `env` and `bash -c`.
#[derive(Clone, Debug, Default)]
pub struct Part {
    pub text: String,
    /// What an `allow` rule must start: the variables that matter, the program and its arguments.
    pub words: Vec<String>,
    /// The first words that name this kind of command, for a new rule. None if any such rule would be too broad.
    pub prefix: Option<String>,
    /// `text` says all that it does: it has no expansion and no here-document.
    pub self_contained: bool,
    /// What it destroys, or another reason for a warning.
    pub risk: Option<Hazard>,
    /// Why its first words don't tell what it does.
    pub doubt: Option<Hazard>,
    pub only_reads: bool,
    /// It only prints, filters its input or moves within the workspace, so more access gives it nothing.
    pub inert: bool,
    /// The level without which it is known to fail.
    pub needs: Access,
    /// The files that it names and that exist. Absolute; a link gives both of its names.
    pub reads: Vec<PathBuf>,
    pub writes: Vec<Write>,
    /// The command with each of its wrappers in turn, for `ask` and `deny` rules.
    layers: Vec<Vec<String>>,
}

/// A redirection into a file.
#[derive(Clone, Debug)]
pub struct Write {
    pub name: String,
    /// Each absolute path that this could be. Empty if that is known only when it runs.
    pub paths: Vec<PathBuf>,
}

impl Analysis {
    /// Fails on a line that is too large to judge. `cwd` and the workspace `root` are absolute.
    pub fn new(command: &str, cwd: &Path, root: &Path) -> Result<Self> {
        let invalid = |message: &str| Error::new(ErrorCode::InvalidArguments, message);
        if command.trim().is_empty() || command.contains('\0') {
            return Err(invalid("The command is empty or holds a NUL character. Give a command line."));
        }
        if command.len() > MAX_COMMAND_BYTES {
            return Err(invalid("The command is longer than 100 kB. Write it to a file, and run that."));
        }
        let mut analysis = walk::analyse(command, paths::Folders::new(cwd, root)).ok_or_else(|| {
            invalid("The command is too large to check: it may have 1,000 parts and 24 levels of nesting. Write it to a file, and run that.")
        })?;
        if cfg!(windows) {
            analysis.unclear = Some(Hazard::PowerShell);
        }
        analysis.footprint.is_complete &= analysis.unclear.is_none();
        analysis.footprint = analysis.footprint.within(root);
        Ok(analysis)
    }

    pub fn needs(&self) -> Access {
        self.parts.iter().map(|part| part.needs).max().unwrap_or_default()
    }
}

/// Whether `word` is in a `list` of words with blanks between them.
pub(crate) fn among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}
