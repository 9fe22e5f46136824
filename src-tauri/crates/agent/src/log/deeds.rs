//! What a turn's calls have really done, to hold against what its reply says.

use std::sync::LazyLock;

use belay_base::pattern;
use belay_shell::Access;
use belay_tools::Display;
use regex::Regex;

use super::entry::CallResult;
use crate::event::CallState;

const EDITING_TOOLS: [&str; 4] = ["write_file", "replace_in_file", "apply_patch", "rename_symbol"];

/// What the calls of the last turn have done.
#[derive(Default)]
pub(crate) struct Deeds {
    /// A file changed, or a call did something that the journal can't see.
    pub has_changed: bool,
    /// A command succeeded. It may have changed ignored files.
    pub has_run: bool,
    pub was_denied: bool,
    pub last_edit_failed: bool,
    /// No command has succeeded since the last edit.
    pub is_unchecked: bool,
    /// The words of `attempt_completion`.
    pub completion: String,
    /// An earlier turn changed something, which a reply may speak of.
    pub has_changed_before: bool,
}

impl Deeds {
    pub fn begin_turn(&mut self) {
        *self = Self { has_changed_before: self.has_changed_before || self.has_changed, ..Self::default() };
    }

    pub fn note(&mut self, call: &CallResult) {
        self.was_denied |=
            call.state == CallState::Cancelled || call.error.as_ref().is_some_and(|error| error.refusal.is_some());
        self.has_changed |= call.changed_files > 0;
        if EDITING_TOOLS.contains(&call.result.name.as_str()) {
            self.last_edit_failed = call.result.is_error;
        }
        match &call.display {
            Some(Display::Edited { diffs, .. }) if !diffs.is_empty() => {
                (self.has_changed, self.is_unchecked) = (true, true)
            }
            Some(Display::Command(run)) if !only_looks(&run.command) => {
                self.has_changed |= run.job_id.is_some() || run.access > Access::Default;
                self.has_run |= !call.result.is_error;
                self.is_unchecked &= call.result.is_error;
            }
            Some(Display::Task { .. } | Display::Outside { .. } | Display::Page { .. }) => self.has_changed = true,
            Some(Display::Completed { result, .. }) => self.completion.clone_from(result),
            _ => {}
        }
    }
}

fn only_looks(command: &str) -> bool {
    static LOOKING: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\A(cat|ls|grep|rg|head|tail|pwd|wc|git (status|diff|log|show))( [^>|;&$`\n]*)?\z"));
    LOOKING.is_match(command.trim())
}
