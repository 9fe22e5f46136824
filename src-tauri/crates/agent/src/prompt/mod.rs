//! What Belay itself says to the model.

mod instructions;
mod system;
mod took_back;

use belay_base::text::clip;
use belay_shell::{Ending, JobInfo};
use belay_tools::Ledger;

pub(crate) use instructions::Instructions;
pub(crate) use system::Variant;
pub(crate) use took_back::took_back;

use crate::Skill;
use crate::log::Entry;
use crate::policy::Mode;

pub(crate) const CUT_OFF: &str = include_str!("cut_off.md");
pub(crate) const EMPTY: &str = include_str!("empty.md");
pub(crate) const INIT: &str = include_str!("init.md");
pub(crate) const REPEATING: &str = include_str!("repeating.md");
pub(crate) const TASK: &str = include_str!("task.md");
const SKILLS: &str = concat!("\n", include_str!("parts/skills.md"));
const LISTED_PATHS: usize = 30;

/// Only the way into and out of plan mode changes what the model should do.
pub(crate) fn mode_change(told: Option<Mode>, mode: Mode) -> Option<Entry> {
    let text = match (told == Some(Mode::Plan), mode == Mode::Plan) {
        (false, true) => include_str!("plan.md"),
        (true, false) => "Plan mode is over. You can edit files and run commands.",
        _ => return None,
    };
    Some(Entry::Note { text: from_belay(text), mode: Some(mode) })
}

/// The end of the system prompt. Descriptions are cut so that the list fits in `room` bytes, as far as they can be.
pub(crate) fn skills(skills: &[Skill], room: usize) -> String {
    if skills.is_empty() {
        return String::new();
    }
    let line = |Skill { name, description, path }: &Skill| {
        let share = (room / skills.len()).saturating_sub(name.len() + path.len());
        format!("- {name} ({path:?}): {}\n", clip(description, share))
    };
    let mut used = 0;
    let fitting = skills.iter().map(line).take_while(|line| {
        used += line.len();
        used <= room * 2
    });
    [SKILLS.into()].into_iter().chain(fitting).collect()
}

/// The part of a system prompt that [`skills`] made.
pub(crate) fn skills_in(system: &str) -> &str {
    system.rfind(SKILLS).map_or("", |at| system.split_at(at).1)
}

pub(crate) fn note(text: &str) -> Entry {
    Entry::Note { text: from_belay(text), mode: None }
}

pub(crate) fn stale_files(paths: &[String], ledger: &Ledger) -> Option<Entry> {
    let text = format!("These files changed after you read them. Read them again before editing: {}", list(paths));
    (!paths.is_empty()).then(|| Entry::Stale { text: from_belay(&text), files: ledger.heard(paths) })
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

pub(crate) fn from_belay(text: &str) -> String {
    format!("[Belay] {}", text.trim())
}
