//! The short messages that Belay adds to a chat for the model.

use belay_llm::Part;
use belay_shell::{Ending, JobInfo};

use crate::policy::Mode;

pub(crate) const CALL_NOT_MADE: &str = include_str!("call_not_made.md");
pub(crate) const CLAIMED: &str = include_str!("claimed.md");
pub(crate) const CUT_OFF: &str = include_str!("cut_off.md");
pub(crate) const CUT_OFF_SIMPLE: &str = include_str!("cut_off_simple.md");
pub(crate) const EDIT_FAILED: &str = include_str!("edit_failed.md");
pub(crate) const EMPTY: &str = include_str!("empty.md");
pub(crate) const GO_ON: &str = include_str!("go_on.md");
pub(crate) const STOPPED: &str = include_str!("stopped.md");
pub(crate) const UNDO_CUT_SHORT: &str = include_str!("undo_cut_short.md");
pub(crate) const INIT: &str = include_str!("init.md");
pub(crate) const REPEATING: &str = include_str!("repeating.md");
pub(crate) const TASK: &str = include_str!("task.md");
pub(crate) const WORKTREE_REMOVED: &str = include_str!("worktree_removed.md");
const LISTED_PATHS: usize = 30;

/// Only the way into and out of plan mode changes what the model should do.
pub(crate) fn mode_change(told: Option<Mode>, mode: Mode) -> Option<&'static str> {
    match (told == Some(Mode::Plan), mode == Mode::Plan) {
        (false, true) => Some(include_str!("plan.md")),
        (true, false) => Some("Plan mode is over. You can edit files and run commands."),
        _ => None,
    }
}

pub(crate) fn stale_files(paths: &[String]) -> String {
    format!("These files changed after you read them. Read them again before editing: {}", list(paths))
}

pub(crate) fn marked(paths: &[String]) -> String {
    format!("{}\nThe files: {}", include_str!("settle.md").trim(), list(paths))
}

/// Follows the first message of a chat in a worktree.
pub fn worktree_note(left_out: &[String]) -> String {
    let missing = if left_out.is_empty() { String::new() } else { format!(" Not copied: {}.", list(left_out)) };
    from_belay(&format!("{}{missing}", include_str!("worktree.md").trim()))
}

pub(crate) fn unchecked(command: &str) -> String {
    format!("`{command}` has not passed since your last change. Run it. If it fails, read its output and fix the code.")
}

pub(crate) fn job_ended(job: &JobInfo) -> String {
    let how = match job.ending {
        Ending::Exited { code } => format!("ended with status {code}"),
        Ending::TimedOut { seconds } => format!("was stopped at its limit of {seconds} s"),
        _ => "was stopped".into(),
    };
    format!("Job {} {how}. `manage_job` can read its output.", job.id)
}

/// Paths are quoted, since a file's name can hold anything.
pub(crate) fn list(paths: &[String]) -> String {
    let mut listed: Vec<_> = paths.iter().take(LISTED_PATHS).map(|path| format!("{path:?}")).collect();
    if paths.len() > LISTED_PATHS {
        listed.push(format!("and {} more", paths.len() - LISTED_PATHS));
    }
    listed.join(", ")
}

pub(crate) fn from_belay(text: &str) -> String {
    format!("[Belay] {}", text.trim())
}

/// A read's result, whose first line names the file, in a fence that the file's own text can't close.
pub(crate) fn attached(read: Part) -> Part {
    let Part::Text { text } = &read else { return read };
    let Some((name, content)) = text.split_once('\n') else { return read };
    let longest_run = content.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    Part::text(format!("File {name}:\n{fence}\n{content}\n{fence}"))
}
