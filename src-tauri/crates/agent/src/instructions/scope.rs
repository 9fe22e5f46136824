//! One file of instructions, and when the model gets it.

use std::path::{Path, PathBuf};

use belay_workspace::{PathPattern, content_hash};

use crate::front_matter::MarkdownFile;

/// Claude Code's and Cline's, Cursor's, and Copilot's.
const GLOB_KEYS: [&str; 3] = ["paths", "globs", "applyTo"];

#[derive(Clone)]
pub struct Instructions {
    /// Relative in the workspace, absolute elsewhere.
    pub path: String,
    pub text: String,
    pub applies: Applies,
    /// The folder that it is for, where its globs start. Absolute.
    pub(crate) folder: PathBuf,
}

#[derive(Clone, PartialEq)]
pub enum Applies {
    Always,
    ToFiles(Vec<String>),
    /// The model gets this description, and reads the file if the work fits.
    IfItFits(String),
    /// Only when the user names it.
    OnRequest,
}

impl Applies {
    /// `is_opt_in` is for the formats in which a rule that says nothing of this is not sent.
    pub(super) fn of(page: &MarkdownFile, is_opt_in: bool) -> Self {
        let globs: Vec<_> = GLOB_KEYS.iter().filter_map(|key| page.list(key, &[','])).flatten().collect();
        let is_for_all = globs.iter().any(|glob| glob == "**" || glob == "**/*");
        if page.is_on("alwaysApply") || is_for_all {
            Self::Always
        } else if !globs.is_empty() {
            Self::ToFiles(globs)
        } else if is_opt_in && page.keys().next().is_some() {
            page.get("description").map_or(Self::OnRequest, Self::IfItFits)
        } else {
            Self::Always
        }
    }
}

impl Instructions {
    /// The model gets it, or its description, without waiting for a file.
    pub(crate) fn is_standing(&self) -> bool {
        matches!(self.applies, Applies::Always | Applies::IfItFits(_))
    }

    /// `file` is absolute. A glob that can't be read covers every file, so that its rule is not lost.
    pub(crate) fn is_for(&self, file: &Path) -> bool {
        let (Applies::ToFiles(globs), Ok(inside)) = (&self.applies, file.strip_prefix(&self.folder)) else {
            return false;
        };
        globs.iter().any(|glob| PathPattern::new(glob).ok().is_none_or(|glob| glob.covers(inside)))
    }

    pub(crate) fn hash(&self) -> String {
        content_hash(self.text.as_bytes())
    }
}
