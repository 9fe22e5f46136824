//! `belay changes`, `diff`, `undo` and `redo`.

use std::io::{self, IsTerminal, Write};

use belay_engine::{
    ChangeKind, ChangedFile, Chat, Choices, FileReview, Reason, Result, Span, UndoOutcome, UndoPreview, Undoable,
};

use crate::FAILED;
use crate::args::Chosen;
use crate::print::{diff, in_one_line, line, remark, visible, written};
use crate::progress::watch_writes;

pub async fn changes(chat: &Chat, json: bool) -> Result<u8> {
    let files = chat.changes(Span::Chat).await?.files;
    if json {
        for file in &files {
            line(serde_json::json!(file));
        }
    } else if files.is_empty() {
        remark("This chat has changed nothing, or all of it was undone.");
    } else {
        for file in files.iter().filter(|file| !file.generated) {
            line(row(file));
        }
        fold_generated(&files);
    }
    Ok(0)
}

pub async fn patch(chat: &Chat, turn: Option<u32>) -> Result<u8> {
    let (patch, left_out) = chat.patch(turn.map_or(Span::Chat, Span::Turn)).await?;
    if patch.is_empty() && left_out.is_empty() {
        remark("Nothing was changed there, or all of it was undone.");
    } else if io::stdout().is_terminal() {
        line(visible(belay_workspace::decode(&patch).trim_end()));
    } else {
        written(io::stdout().write_all(&patch));
    }
    for path in &left_out {
        remark(format_args!("belay: {} is left out, since the journal has no copy of it.", in_one_line(path)));
    }
    Ok(if left_out.is_empty() { 0 } else { FAILED })
}

pub async fn undo(chat: &Chat, span: Span, commits: bool, chosen: &Chosen) -> Result<u8> {
    let preview = chat.preview_undo(span, choices(chosen)).await?;
    if preview.files.is_empty() && preview.commits.is_none() {
        let title = in_one_line(&chat.title()?);
        remark(format_args!(
            "There is nothing to undo there, in the chat \"{title}\". `--turn N` goes further back, and `--chat ID` to another."
        ));
    }
    warn(&preview);
    if let Some(offer) = preview.commits.as_ref().filter(|_| !commits || chosen.dry_run) {
        let subjects = in_one_line(&offer.subjects.join("; "));
        remark(format_args!("`--commits` takes back these commits on {} too: {subjects}", offer.branch));
    }
    if !chosen.dry_run {
        let mut choices = choices(chosen);
        choices.commits = commits;
        return Ok(report(&watch_writes(chat, chat.undo(span, choices)).await?));
    }
    show(&preview, async |path| chat.review(span, path).await).await
}

pub async fn redo(chat: &Chat, chosen: &Chosen) -> Result<u8> {
    let preview = chat.preview_redo(choices(chosen)).await?;
    if preview.turns > 0 {
        remark(format_args!("This brings back turns of the chat: {}.", preview.turns));
    } else if preview.files.is_empty() {
        remark("There is nothing to redo.");
    }
    warn(&preview);
    if !chosen.dry_run {
        return Ok(report(&watch_writes(chat, chat.redo(choices(chosen))).await?));
    }
    show(&preview, async |path| chat.review_redo(path).await).await
}

fn choices(chosen: &Chosen) -> Choices {
    let mut choices = Choices::default();
    choices.leave.clone_from(&chosen.leave);
    choices.include.clone_from(&chosen.include);
    choices.overwrite.clone_from(&chosen.overwrite);
    choices.only.clone_from(&chosen.only);
    choices
}

fn warn(preview: &UndoPreview) {
    if let Some(branch) = &preview.branch {
        let (then, now) = (&branch.then, &branch.now);
        remark(format_args!(
            "That was done on the branch {then}, and git is now on {now}. This changes the files of {now}."
        ));
    }
    if let Some(command) =
        preview.files.iter().find_map(|file| file.moved_head.as_ref()).filter(|_| preview.commits.is_none())
    {
        remark(format_args!(
            "Git's HEAD moved while `{}` ran. Undo puts back the files, not HEAD.",
            in_one_line(command)
        ));
    }
    if !preview.not_covered.is_empty() {
        remark(format_args!(
            "Not covered, whatever commands did there: {}",
            in_one_line(&preview.not_covered.join(", "))
        ));
    }
}

/// What would be done goes to standard output, with each conflict's two sides. What was left out does not.
async fn show(preview: &UndoPreview, review: impl AsyncFn(&str) -> Result<FileReview>) -> Result<u8> {
    for file in preview.files.iter().filter(|file| !file.generated && !file.left) {
        line(row(file));
        if file.undoable == Undoable::Conflict
            && let Some(both) = review(&file.path).await?.conflict
        {
            line(visible(diff(&both).trim_end()));
        }
    }
    fold_generated(&preview.files);
    Ok(0)
}

fn fold_generated(files: &[ChangedFile]) {
    let count = files.iter().filter(|file| file.generated && !file.left).count();
    if count > 0 {
        line(format_args!("… and files that a build made: {count}"));
    }
}

fn row(file: &ChangedFile) -> String {
    let what = match (&file.moved_from, file.kind) {
        (Some(from), _) => format!("R {from} -> {}", file.path),
        (None, ChangeKind::Created) => format!("A {} +{} -{}", file.path, file.added, file.removed),
        (None, ChangeKind::Deleted) => format!("D {} +{} -{}", file.path, file.added, file.removed),
        (None, _) => format!("M {} +{} -{}", file.path, file.added, file.removed),
    };
    let by = file.commands.last().map(|command| format!("  by {}", command.lines().next().unwrap_or_default()));
    let note = match file.reason {
        Some(_) if file.overwrites => "  (conflict: it is overwritten, and its history keeps what it holds)".into(),
        Some(reason) => format!("  ({})", explain(reason, &file.path, file.because_of.as_deref())),
        None if file.uncertain => "  (some of it may be yours)".into(),
        None => String::new(),
    };
    in_one_line(&format!("{what}{}{note}", by.unwrap_or_default()))
}

fn explain(reason: Reason, path: &str, other: Option<&str>) -> String {
    let other = other.unwrap_or_default();
    let (include, overwrite) = (format!("`--include {path}`"), format!("`--overwrite {path}`"));
    match reason {
        Reason::Uncertain => format!("uncertain: the change may be yours. {include} takes it too"),
        Reason::LastCopy => {
            format!("it may hold the last copy of {other}, which is not put back. {include} takes it too")
        }
        Reason::ChangedSince => format!("conflict: it was changed again since. {overwrite} replaces it"),
        Reason::MixedEncodings => {
            format!("conflict: merging would mix two encodings or kinds of line end. {overwrite} replaces it")
        }
        Reason::Together => format!("conflict: it goes only together with {other}. {overwrite} replaces both"),
        Reason::InUse => "a program has this database open. Close it, then try again".into(),
        Reason::Occupied => format!("something else is at {other}. Move that away, then try again"),
        Reason::NoCopy => "it can't be restored: the journal has no copy of it".into(),
        Reason::CannotSave => "what it holds now can't be saved first. Move it away or raise undoBudgetMb".into(),
        Reason::NotEmpty => "the folder holds other things too".into(),
        _ => "you chose to leave it".into(),
    }
}

fn report(outcome: &UndoOutcome) -> u8 {
    // In this order, since a folder may move to where a file was deleted.
    for path in &outcome.deleted {
        line(format_args!("deleted {}", in_one_line(path)));
    }
    for moved in &outcome.moved {
        line(in_one_line(&format!("moved {} -> {}", moved.from, moved.to)));
    }
    for path in &outcome.restored {
        line(format_args!("restored {}", in_one_line(path)));
    }
    if let Some(commits) = &outcome.commits {
        let (count, branch, tip) = (commits.subjects.len(), &commits.branch, &commits.tip);
        line(in_one_line(&format!("took back commits on {branch}: {count}, the newest of which was {tip}")));
    }
    for skipped in &outcome.skipped {
        let why = explain(skipped.reason, &skipped.path, skipped.because_of.as_deref());
        let how = if outcome.restored.contains(&skipped.path) { "went back only in part" } else { "is untouched" };
        remark(in_one_line(&format!("belay: {} {how}: {why}.", skipped.path)));
    }
    for failure in &outcome.failures {
        remark(format_args!("belay: {}", in_one_line(&failure.message)));
    }
    if outcome.is_complete() { 0 } else { FAILED }
}
