//! What a command line would do, as far as its text and the folders around it tell.

mod call;
mod footprint;
mod git;
mod harm;
mod lifetime;
mod needs;
mod paths;
mod phrase;
mod reading;
mod removal;
mod walk;
mod windows;
mod wrappers;

use std::path::{Path, PathBuf};

use belay_base::{Error, ErrorCode, Hazard, Result};
use belay_workspace::Footprint;

pub use lifetime::Lifetime;
pub use phrase::{Phrase, Wildcards, quote};

use crate::{Access, Interpreter, joined};

/// Linux takes at most 128 kB in one argument.
const MAX_COMMAND_BYTES: usize = 100_000;
/// Windows takes 32,767 letters in one variable.
const MAX_BYTES_ON_WINDOWS: usize = 30_000;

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
    /// It only reads, and nothing outside the workspace.
    pub reads_inside: bool,
    /// Its risk is only that it deletes what it names, all of which undo can judge or nobody misses.
    pub removes_named: bool,
    /// It is git's everyday work, which loses nothing.
    pub is_everyday_git: bool,
    /// It is git, and leaves this machine or changes git's own set-up.
    pub is_outward_git: bool,
    pub lifetime: Lifetime,
    /// The level without which it is known to fail.
    pub needs: Access,
    /// The files that it names and that exist. Absolute; a link gives both of its names.
    pub reads: Vec<PathBuf>,
    pub writes: Vec<Write>,
    /// The command with each of its wrappers in turn, for `ask` and `deny` rules.
    layers: Vec<Vec<String>>,
    /// Git's subcommand.
    git: Option<String>,
    /// Its program then has several spellings.
    is_on_windows: bool,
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
        Self::for_shell(Interpreter::here(), command, cwd, root)
    }

    pub fn for_shell(interpreter: Interpreter, command: &str, cwd: &Path, root: &Path) -> Result<Self> {
        let invalid = |message: &str| Error::new(ErrorCode::InvalidArguments, message);
        if command.trim().is_empty() || command.contains('\0') {
            return Err(invalid("The command is empty or holds a NUL character. Give a command line."));
        }
        let most = if interpreter.is_on_windows() { MAX_BYTES_ON_WINDOWS } else { MAX_COMMAND_BYTES };
        if command.len() > most {
            let size = most / 1_000;
            return Err(invalid(&format!("The command is longer than {size} kB. Write it to a file, and run that.")));
        }
        let folders = paths::Folders::new(cwd, root, interpreter.is_on_windows());
        let mut analysis = walk::analyse(interpreter, command, folders).ok_or_else(|| {
            invalid("The command is too large to check: it may have 1,000 parts and 24 levels of nesting. Write it to a file, and run that.")
        })?;
        analysis.footprint.is_complete &= analysis.unclear.is_none();
        analysis.footprint = analysis.footprint.within(root);
        Ok(analysis)
    }

    /// All that it runs is known, and writes no file.
    pub fn only_reads(&self) -> bool {
        self.unclear.is_none() && self.parts.iter().all(|part| part.only_reads && part.writes.is_empty())
    }

    pub fn needs(&self) -> Access {
        self.parts.iter().map(|part| part.needs).fold(Access::Default, joined)
    }

    /// At the `git` level, some of its parts are git's and the others must not gain that level.
    pub fn mixes_git(&self) -> bool {
        let is_git = |part: &Part| part.needs == Access::Git;
        // The relay sees the words as the shell has expanded them.
        let is_known =
            |part: &Part| !part.is_everyday_git || part.doubt.is_none() || part.git.as_deref() == Some("add");
        let gains_nothing =
            |part: &Part| part.writes.is_empty() && ((is_git(part) && is_known(part)) || part.only_reads);
        self.parts.iter().any(is_git) && (self.unclear.is_some() || !self.parts.iter().all(gains_nothing))
    }

    pub(crate) fn may_commit(&self) -> bool {
        self.parts.iter().filter_map(|part| part.git.as_deref()).any(git::may_commit)
    }

    pub fn lifetime(&self) -> Lifetime {
        self.parts.iter().map(|part| part.lifetime).max().unwrap_or_default()
    }

    /// For a repository that git would not see whole there: `all` of git's parts, or those that write its files.
    pub fn take_git_out_of_the_sandbox(&mut self, all: bool) {
        for part in self.parts.iter_mut().filter(|part| part.needs == Access::Git) {
            if all || part.git.as_deref().is_some_and(git::writes_files) {
                (part.needs, part.is_everyday_git, part.is_outward_git) = (Access::Full, false, true);
            }
        }
    }
}

impl Part {
    /// Whether this part of a line can have become `call` as it ran, which then needs no further approval.
    pub(crate) fn stands_for_git(&self, call: &Self) -> bool {
        let was_approved = !self.is_everyday_git && (self.risk, self.doubt) == (call.risk, call.doubt);
        let is_alike = self.git == call.git && (call.is_everyday_git || was_approved);
        self.needs == Access::Git && call.needs == Access::Git && is_alike
    }
}

/// Whether `word` is in a `list` of words with blanks between them.
pub(crate) fn among(word: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}
