//! Approvals as prompts in a terminal.

use std::sync::mpsc::{Sender, channel};

use belay_engine::{Answer, Approval, Ending, Engine, Rehearsal, Scope, Subject};
use serde_json::Value;

use crate::incoming::{caveat, with_diffs};
use crate::print::{diff, in_one_line, prompt, remark, size};
use crate::printer::last_lines;

/// Asks about each approval that it is sent, one at a time, on a thread of its own.
pub fn start(engine: Engine) -> Sender<Approval> {
    let (sender, approvals) = channel::<Approval>();
    std::thread::spawn(move || {
        for approval in approvals {
            // It is sent again when its rehearsal ends.
            if matches!(rehearsal(&approval), Some(Rehearsal::Running { .. })) {
                remark("Rehearsing the command…");
                continue;
            }
            remark(describe(&approval));
            while let Err(error) = engine.answer(&approval.id, ask(&approval)) {
                remark(error);
                if !engine.approvals().contains(&approval) {
                    break;
                }
            }
        }
    });
    sender
}

fn describe(approval: &Approval) -> String {
    let subject = match &approval.subject {
        Subject::Command(command) => {
            let parts = command.parts.iter().map(|part| format!("\n    {}  ({})", part.text, part.note));
            let mut text =
                format!("Run this command in {}, with {} access?\n  {}", command.cwd, command.access, command.command);
            text.extend(parts.filter(|_| command.parts.len() > 1));
            if !command.not_covered.is_empty() {
                text += &format!("\nChanges can't be undone in: {}", in_one_line(&command.not_covered.join(", ")));
            }
            for uncovered in &command.at_risk {
                text +=
                    &format!("\nNo copy can be kept of {} ({}).", in_one_line(&uncovered.path), size(uncovered.bytes));
            }
            text + &rehearsal(approval).map(outcome).unwrap_or_default()
        }
        Subject::Edit { diffs, .. } => {
            format!("Apply this edit?\n{}", diffs.iter().map(diff).collect::<String>().trim_end())
        }
        Subject::Question { question, options, .. } => {
            let numbered = options.iter().enumerate().map(|(at, option)| format!("\n  {}. {option}", at + 1));
            return [question.clone()].into_iter().chain(numbered).collect();
        }
        Subject::Web { url, command: Some(command), .. } => {
            format!("Let this chat's commands reach {url}? This one waits for it:\n  {command}")
        }
        Subject::Read { paths, .. } => format!("Let the model read {}?", paths.join(", ")),
        Subject::Web { host, arguments, .. } => {
            format!("Let {} reach {host}?{}", approval.tool, in_words(arguments, 1))
        }
        Subject::Call { arguments, .. } => format!("Let the model call {}?{}", approval.tool, in_words(arguments, 1)),
        _ => format!("Let the model call {}?", approval.tool),
    };
    format!("{subject}\n{}", approval.reason)
}

fn rehearsal(approval: &Approval) -> Option<&Rehearsal> {
    if let Subject::Command(command) = &approval.subject { command.rehearsal.as_deref() } else { None }
}

fn outcome(rehearsal: &Rehearsal) -> String {
    match rehearsal {
        Rehearsal::Failed { error, .. } => format!("\nThe rehearsal failed. {error}"),
        Rehearsal::Done { output, ending, changes, caveats, .. } => {
            let status =
                if let Ending::Exited { code } = ending { format!("exit status {code}") } else { "stopped".into() };
            let changes = if changes.files.is_empty() { "It changes no file.".into() } else { with_diffs(changes) };
            let caveats: String =
                caveats.iter().map(|it| format!("\nA real run may differ. {}", caveat(*it))).collect();
            format!("\nIn the rehearsal:\n{}  {status}\n{}{caveats}", last_lines(output), changes.trim_end())
        }
        _ => String::new(),
    }
}

/// One field or item a line, indented by its `depth`.
fn in_words(value: &Value, depth: usize) -> String {
    let start = format!("\n{}", "  ".repeat(depth));
    match value {
        Value::Object(fields) => fields
            .iter()
            .map(|(name, it)| format!("{start}{}:{}", in_one_line(name), in_words(it, depth + 1)))
            .collect(),
        Value::Array(items) => items.iter().map(|item| format!("{start}-{}", in_words(item, depth + 1))).collect(),
        Value::String(text) => format!(" {}", text.replace('\n', &format!("{start}│ "))),
        other => format!(" {other}"),
    }
}

fn ask(approval: &Approval) -> Answer {
    if let Subject::Question { options, .. } = &approval.subject {
        prompt("Your answer: ");
        let typed = std::io::stdin().lines().next().and_then(Result::ok).unwrap_or_default();
        let chosen = typed.trim().parse::<usize>().ok().and_then(|number| options.get(number.checked_sub(1)?));
        return Answer::reply(chosen.cloned().unwrap_or(typed));
    }
    let rules: Vec<_> = approval.proposed_rules.iter().map(ToString::to_string).collect();
    let always = if rules.is_empty() { String::new() } else { format!(" [a]llow {} in this chat,", rules.join(", ")) };
    let can_apply = matches!(rehearsal(approval), Some(Rehearsal::Done { changes, .. }) if changes.conflicts == 0);
    let apply = if can_apply { "a[p]ply these changes, " } else { "" };
    let rehearse = if rehearsal(approval).is_some() { " [r]ehearse," } else { "" };
    prompt(format_args!("{apply}[y]es,{always}{rehearse} [n]o, or say what to do instead: "));
    let mut typed = String::new();
    if !matches!(std::io::stdin().read_line(&mut typed), Ok(1..)) {
        return Answer::unattended();
    }
    match typed.trim().to_lowercase().as_str() {
        "y" | "yes" => Answer::allow(),
        "a" if !rules.is_empty() => {
            let mut answer = Answer::allow();
            answer.remember = Some(Scope::Chat);
            answer
        }
        "r" if !rehearse.is_empty() => {
            let mut answer = Answer::default();
            answer.rehearse = Some(true);
            answer
        }
        "p" if can_apply => {
            let mut answer = Answer::allow();
            answer.apply = Some(true);
            answer
        }
        "" | "n" | "no" => Answer::deny(None),
        _ => Answer::deny(Some(typed)),
    }
}
