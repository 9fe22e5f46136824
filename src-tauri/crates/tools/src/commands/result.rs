//! How both tools wait for a command, and what they then tell the model.

use std::time::Duration;

use belay_llm::Part;
use belay_shell::{Access, Ending, Report, Waiting};

use crate::{CommandRun, Context, Display, Output, Running};

pub(super) const PATIENCE: Duration = Duration::from_secs(30);
const MAX_RESULT_BYTES: usize = 50_000;
/// Kept free for the lines after the output.
const STATUS_BYTES: usize = 400;
const NAMED_HOSTS: usize = 3;

pub(super) fn watch<'a>(context: &'a Context, running: &'a Running, patience: Duration) -> Waiting<'a> {
    Waiting {
        chat_id: &context.chat_id,
        patience,
        until: None,
        max_bytes: context.max_result_bytes.min(MAX_RESULT_BYTES).saturating_sub(STATUS_BYTES),
        cancel: &running.cancel,
        on_output: &*running.on_output,
    }
}

pub(super) fn output(report: Report) -> Output {
    let lines = [report.text.trim_end(), &status(&report), &advice(&report)];
    let text = lines.into_iter().filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
    let Report { command, coloured: output, ending, job_id, started_at, access, more_access, .. } = report;
    let job_started_at = job_id.as_ref().map(|_| started_at);
    let run = CommandRun { command, output, ending, job_id, job_started_at, access, more_access, rehearsed: false };
    let display = Display::Command(run);
    Output { is_error: !matches!(ending, Ending::Exited { code: 0 } | Ending::Running), ..Output::new(text, display) }
}

/// For a rehearsal that was applied. `note` tells the model so.
pub fn applied_output(report: Report, note: &str) -> Output {
    let mut output = output(report);
    output.content.push(Part::text(note));
    if let Some(Display::Command(run)) = &mut output.display {
        run.rehearsed = true;
    }
    output
}

fn status(report: &Report) -> String {
    match (report.ending, &report.job_id) {
        (Ending::Exited { code }, Some(id)) if report.lingers => {
            format!("[Exit status {code}. What it left running is job {id}; use manage_job to read or stop it.]")
        }
        (Ending::Exited { code }, _) => format!("[Exit status {code}]"),
        (Ending::TimedOut { seconds }, _) => format!("[Stopped at its limit of {seconds} s]"),
        (Ending::Running, Some(id)) => {
            let (seconds, ports) = (report.seconds, listening(&report.ports));
            let missed = if report.missed_text { " The text has not appeared." } else { "" };
            format!(
                "[Still running after {seconds} s, as job {id}{ports}.{missed} Use manage_job to wait, read or stop.]"
            )
        }
        _ => "[Stopped before it finished]".into(),
    }
}

pub(super) fn listening(ports: &[u16]) -> String {
    let numbers: Vec<_> = ports.iter().map(u16::to_string).collect();
    if numbers.is_empty() { String::new() } else { format!(", listening on port {}", numbers.join(", ")) }
}

fn advice(report: &Report) -> String {
    if !report.failed_hosts.is_empty() {
        let hosts = report.failed_hosts.iter().take(NAMED_HOSTS);
        return hosts.map(|(host, why)| format!("[It did not reach {host}. {why}]")).collect::<Vec<_>>().join("\n");
    }
    if report.access == Access::Git && report.coloured.contains("could not write config file") {
        return "[Git's configuration is read-only at this level, so it recorded no upstream or other setting.]".into();
    }
    if report.can_be_repeated {
        return "[The package caches were read-only until the user allowed a host. Repeat the call as it was.]".into();
    }
    let failed = matches!(report.ending, Ending::Exited { code: 1.. });
    match report.more_access {
        Some(level) if report.ending == Ending::Running => {
            format!(
                "[It has no network, so nothing can reach it. If that matters, stop it and use access \"{level}\".]"
            )
        }
        Some(level) => format!("[The sandbox may have caused this. If so, repeat the call with access \"{level}\".]"),
        None if failed && report.access == Access::ReadOnly => {
            "[In plan mode, commands can't write or use the network.]".into()
        }
        None if report.access < Access::Full && report.text.contains(": unsupported file type") => {
            "[The user hides some tracked files, which git sees as changed or deleted. Name the paths you want.]".into()
        }
        None => String::new(),
    }
}
