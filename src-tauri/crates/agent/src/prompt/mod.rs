//! What Belay itself says to the model.

use belay_shell::{Ending, JobInfo};
use belay_workspace::FileSystemService;

use crate::log::Entry;
use crate::policy::Mode;

pub(crate) const CUT_OFF: &str = include_str!("cut_off.md");
pub(crate) const EMPTY: &str = include_str!("empty.md");
const LISTED_PATHS: usize = 30;

pub(crate) fn system(files: &FileSystemService) -> String {
    let branch = files.git_branch().map(|branch| format!("\n- Git branch: {branch}")).unwrap_or_default();
    format!(
        "{}\n# Environment\n- Workspace: {}{branch}\n- System: {}, with {} as the shell\n- This chat began on {}",
        include_str!("system.md"),
        files.root().display(),
        std::env::consts::OS,
        if cfg!(windows) { "PowerShell" } else { "bash" },
        jiff::ZonedDateTime::now().date(),
    )
}

/// Only the way into and out of plan mode changes what the model should do.
pub(crate) fn mode_change(told: Option<Mode>, mode: Mode) -> Option<Entry> {
    let text = match (told == Some(Mode::Plan), mode == Mode::Plan) {
        (false, true) => include_str!("plan.md"),
        (true, false) => "Plan mode is over. You can edit files and run commands.",
        _ => return None,
    };
    Some(Entry::Note { text: from_belay(text), mode: Some(mode) })
}

pub(crate) fn note(text: &str) -> Entry {
    Entry::Note { text: from_belay(text), mode: None }
}

pub(crate) fn stale_files(paths: &[String]) -> Option<Entry> {
    let text = format!("These files changed after you read them. Read them again before editing: {}", list(paths));
    (!paths.is_empty()).then(|| note(&text))
}

pub(crate) fn job_ended(job: &JobInfo) -> Entry {
    let how = match job.ending {
        Ending::Exited { code } => format!("ended with status {code}"),
        Ending::TimedOut { seconds } => format!("was stopped at its limit of {seconds} s"),
        _ => "was stopped".into(),
    };
    note(&format!("Job {} {how}. `manage_job` can read its output.", job.id))
}

/// Paths are quoted, since a file's name can hold anything.
pub(crate) fn list(paths: &[String]) -> String {
    let mut listed: Vec<_> = paths.iter().take(LISTED_PATHS).map(|path| format!("{path:?}")).collect();
    if paths.len() > LISTED_PATHS {
        listed.push(format!("and {} more", paths.len() - LISTED_PATHS));
    }
    listed.join(", ")
}

fn from_belay(text: &str) -> String {
    format!("[Belay] {}", text.trim())
}
