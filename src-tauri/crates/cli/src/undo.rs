//! `belay changes`, `undo` and `redo`.

use belay_engine::{ChangeKind, ChangedFile, Chat, Choices, Result, Span, UndoOutcome, Undoable};

use crate::FAILED;
use crate::args::{Chosen, Undo};
use crate::print::{diff, line, visible};

pub async fn changes(chat: &Chat, json: bool) -> Result<u8> {
    let files = chat.changes(Span::Chat).await?.files;
    if files.is_empty() && !json {
        eprintln!("This chat has changed nothing, or all of it was undone.");
    }
    for file in files {
        if json {
            line(serde_json::json!(file))
        } else {
            line(visible(&row(&file)))
        };
    }
    Ok(0)
}

pub async fn undo(chat: &Chat, args: &Undo) -> Result<u8> {
    let span = args.turn.map_or(Span::LastTurn, Span::Since);
    let preview = chat.preview_undo(span, choices(&args.chosen)).await?;
    if preview.files.is_empty() {
        eprintln!("There is nothing to undo there. `--turn N` goes further back.");
    }
    for file in preview.files.iter().filter(|file| args.dry_run || file.undoable == Undoable::IfChosen) {
        line(visible(&row(file)));
        if file.undoable == Undoable::Conflict {
            chat.review(span, &file.path).await?.conflict.map(|both| line(visible(diff(&both).trim_end())));
        }
    }
    if let Some(command) = preview.files.iter().find_map(|file| file.moved_head.as_ref()) {
        eprintln!("`{}` moved git's HEAD. Undo puts back the files, not HEAD.", visible(command));
    }
    if !preview.not_covered.is_empty() {
        eprintln!("Not covered, whatever commands did there: {}", visible(&preview.not_covered.join(", ")));
    }
    if args.dry_run { Ok(0) } else { Ok(report(&chat.undo(span, choices(&args.chosen)).await?)) }
}

pub async fn redo(chat: &Chat, chosen: &Chosen) -> Result<u8> {
    if !chat.changes(Span::LastTurn).await?.can_redo {
        eprintln!("There is nothing to redo.");
    }
    Ok(report(&chat.redo(choices(chosen)).await?))
}

fn choices(chosen: &Chosen) -> Choices {
    let mut choices = Choices::default();
    choices.leave.clone_from(&chosen.leave);
    choices.include.clone_from(&chosen.include);
    choices.overwrite.clone_from(&chosen.overwrite);
    choices
}

fn row(file: &ChangedFile) -> String {
    let letter = match file.kind {
        ChangeKind::Created => 'A',
        ChangeKind::Deleted => 'D',
        _ => 'M',
    };
    let by = file.commands.last().map(|command| format!("  by {}", command.lines().next().unwrap_or_default()));
    let remark = match file.undoable {
        Undoable::Conflict => "  (conflict: changed again since)",
        Undoable::NotCovered => "  (can't be undone: there is no copy)",
        _ if file.uncertain => "  (uncertain: --include undoes it)",
        _ => "",
    };
    format!("{letter} {} +{} -{}{}{remark}", file.path, file.added, file.removed, by.unwrap_or_default())
}

fn report(outcome: &UndoOutcome) -> u8 {
    for path in &outcome.restored {
        line(format_args!("restored {}", visible(path)));
    }
    for path in outcome.conflicts.iter().map(|path| visible(path)) {
        eprintln!(
            "belay: conflict: {path} was changed again since, and is untouched. `--overwrite {path}` replaces it."
        );
    }
    for path in &outcome.not_covered {
        eprintln!("belay: {} can't be restored: the journal has no copy of it.", visible(path));
    }
    for failure in &outcome.failures {
        eprintln!("belay: {}", visible(&failure.message));
    }
    if outcome.is_complete() { 0 } else { FAILED }
}
