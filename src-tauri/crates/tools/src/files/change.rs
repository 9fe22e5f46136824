//! What every editing tool shares: the check that a file was read, and the write.

use std::sync::Arc;

use belay_base::text::clip;
use belay_base::{Error, ErrorCode, Result, blocking};
use belay_workspace::{ChangeKind, Draft, Edit, FileChange, FileDiff, Place, content_hash, slashed};

use super::changed_lines::changed_lines;
use super::seen::{Extent, Seen};
use super::syntax_notes::syntax_notes;
use super::{one_line, room, unnumbered};
use crate::{Context, Display, Effect, Output, Prepared};

const MAX_SUMMARY_BYTES: usize = 10_000;

/// A call that writes `changes`, all or none, unless one of the files changes first.
pub fn edit(changes: Vec<FileChange>, context: &Context) -> Prepared {
    edit_with_notes(changes, Vec::new(), context)
}

/// The model gets the `notes` with the result, and one for each file whose syntax the changes break.
pub fn edit_with_notes(mut changes: Vec<FileChange>, notes: Vec<String>, context: &Context) -> Prepared {
    changes.retain(|change| change.before != change.after);
    if changes.is_empty() {
        let said = "Nothing changed: the file has those lines. To convert its line ends or encoding, use a command.";
        let output = Output::new(said, Display::Edited { diffs: Vec::new() });
        return Prepared::new(Effect::Nothing, |_| async { Ok(output) });
    }
    let seen = changes.iter().filter_map(|change| seen_after(change, context)).collect();
    let settings: Vec<_> = changes.iter().map(|change| context.files.encoding_setting(&change.path)).collect();
    let (changes, files, room) = (Arc::<[_]>::from(changes), context.files.clone(), room(context, MAX_SUMMARY_BYTES));
    let is_for_a_small_model = context.is_for_a_small_model;
    Prepared::new(Effect::Edit(changes.clone()), move |_| {
        blocking(move || {
            for (change, planned_with) in changes.iter().zip(settings) {
                check_setting(change, planned_with, files.encoding_setting(&change.path))?;
            }
            files.apply(&changes)?;
            let diffs: Vec<_> = changes.iter().map(|change| change.diff.clone()).collect();
            let notes = [notes, syntax_notes(&changes)].concat();
            let text = report(&diffs, &notes, room);
            let text = if is_for_a_small_model { unnumbered(&text) } else { text };
            Ok(Output { seen, ..Output::new(text, Display::Edited { diffs }) })
        })
    })
}

/// The user may choose an encoding while the edit waits for approval.
fn check_setting(change: &FileChange, planned_with: Option<&str>, now: Option<&str>) -> Result<()> {
    let is_ascii = change.after.as_deref().is_none_or(<[u8]>::is_ascii);
    if now == planned_with || now == Some(change.encoding) || is_ascii {
        return Ok(());
    }
    let message = format!(
        "The user changed the encoding for {} while the edit waited. Nothing was changed. \
         Read the file again if it exists, then repeat the edit.",
        one_line(&change.diff.path)
    );
    Err(Error::new(ErrorCode::EncodingError, message))
}

/// The model knows as much of a file after its edit as it did before.
fn seen_after(change: &FileChange, context: &Context) -> Option<Seen> {
    let path = change.diff.path.clone();
    let known = context.ledger.read_or_searched(&path, || change.before.as_deref().map(content_hash));
    let extent = match change.before.as_deref() {
        None if change.moved_from.is_some() => Extent::SOME,
        None | Some([]) => Extent::whole(),
        Some(before) => match &known.as_ref().filter(|seen| seen.hash == Some(content_hash(before)))?.extent {
            Extent::Searched(lines) => Extent::Searched(change.follow_lines(lines)),
            extent if extent.is_whole() || *extent == Extent::Rewritten => extent.clone(),
            _ => Extent::SOME,
        },
    };
    let was_extracted =
        known.as_ref().is_some_and(|seen| seen.encoding.is_none()) && !extent.is_whole() && !extent.is_searched();
    let encoding = (!change.diff.binary && !was_extracted).then(|| change.encoding.into());
    let was_ascii = change.moved_from.is_none() && change.before.as_deref().is_none_or(<[u8]>::is_ascii);
    let has_first_letters = was_ascii && change.after.as_deref().is_some_and(|after| !after.is_ascii());
    let earlier = change.moved_from.as_deref().map_or(known, |source| context.ledger.get(&slashed(source)));
    let is_settled = has_first_letters || earlier.is_some_and(|seen| seen.is_settled);
    Some(Seen { path, hash: change.after.as_deref().map(content_hash), extent, encoding, is_settled })
}

/// Where the room is short, the changed lines go first and the notes last.
fn report(diffs: &[FileDiff], notes: &[String], room: usize) -> String {
    let notes: String = notes.iter().map(|note| format!("\n[{note}]")).collect();
    let notes = clip(&notes, room - room / 4);
    let room = room.saturating_sub(notes.len());
    let describe = |one: fn(&FileDiff) -> String| diffs.iter().map(one).collect::<Vec<_>>().join("\n");
    let with_lines = describe(|diff| summary(diff) + &changed_lines(diff));
    let files = if with_lines.len() <= room { with_lines } else { describe(summary) };
    format!("{}{notes}", clip(&files, room))
}

fn summary(diff: &FileDiff) -> String {
    let verb = match diff.kind {
        ChangeKind::Created => "Created",
        ChangeKind::Deleted => "Deleted",
        _ => "Edited",
    };
    let encoding = diff.encoding.as_ref().map(|name| format!(", in {name}")).unwrap_or_default();
    format!("{verb} {} (+{} -{} lines{encoding}).", one_line(&diff.path), diff.added, diff.removed)
}

/// A file that is as the model last saw it, or that is not there.
pub(super) struct Checked {
    pub draft: Draft,
    name: String,
    extent: Extent,
    /// Not so for a notebook, whose cells are only a part of the file.
    read_as_text: bool,
}

impl Checked {
    /// Comes before any matching, since a failed match quotes the file.
    pub fn open(place: Place, context: &Context) -> Result<Self> {
        let name = place.name();
        let seen = context.ledger.read_or_searched(&name, || context.files.hash_of(&place)).filter(|_| place.exists());
        let mut draft = match &seen {
            Some(Seen { encoding: Some(encoding), is_settled: false, .. }) => {
                context.files.draft_as_read(place, encoding)?
            }
            _ => context.files.draft(place, seen.as_ref().and_then(|seen| seen.encoding.as_deref()))?,
        };
        let read_as_text = seen.as_ref().is_some_and(|seen| seen.encoding.is_some());
        let extent = match (draft.before(), seen) {
            (None, _) | (Some([]), None) => Extent::whole(),
            (Some(_), None) => {
                let message = format!("{name} has not been read in this chat. Read it first, then repeat the edit.");
                return Err(Error::new(ErrorCode::UnreadFile, message));
            }
            (Some(bytes), Some(seen)) if seen.hash == Some(content_hash(bytes)) => seen.extent,
            (Some(_), Some(_)) => return Err(draft.stale()),
        };
        if let Extent::Searched(lines) = &extent {
            draft.confine_to(lines);
        }
        Ok(Self { draft, name, extent, read_as_text })
    }

    pub fn existing(place: Place, context: &Context) -> Result<Self> {
        if !place.exists() {
            return Err(context.files.missing(&place));
        }
        Self::open(place, context)
    }

    /// `verbatim` is the call's argument.
    pub fn insisting(mut self, verbatim: Option<bool>) -> Self {
        if verbatim == Some(true) {
            self.draft.take_verbatim();
        }
        self
    }

    /// `noun` is what the tool calls one edit.
    pub fn edit(&mut self, edits: &[Edit], noun: &str) -> Result<()> {
        let rewritten = self.extent == Extent::Rewritten;
        for (at, edit) in edits.iter().enumerate() {
            self.draft.edit(edit, rewritten).map_err(|error| match error.code {
                // A hint would quote text that the model was never shown.
                ErrorCode::NoMatch if rewritten => self.draft.stale(),
                ErrorCode::NoMatch if self.extent.is_searched() => self.draft.unseen(),
                code if edits.len() > 1 => Error::new(code, format!("{noun} {} of {}: {error}", at + 1, edits.len())),
                _ => error,
            })?;
        }
        Ok(())
    }

    pub fn overwrite(&mut self, content: &str) -> Result<()> {
        self.not_rewritten()?;
        self.not_only_searched()?;
        // A binary file's refusal comes first, since no further read would help.
        self.draft.overwrite(content)?;
        if !self.extent.is_whole() {
            let (line, column) = self.extent.first_gap();
            let column = if column > 1 { format!(", column={column}") } else { String::new() };
            let raw = if self.read_as_text { "" } else { ", encoding=utf-8" };
            let message = format!(
                "{} was read only in part, and writing it whole could lose the rest. \
                 Read it on (offset={line}{column}{raw}), or use replace_in_file.",
                self.name
            );
            return Err(Error::new(ErrorCode::UnreadFile, message));
        }
        Ok(())
    }

    /// For a change that quotes no lines.
    pub fn not_only_searched(&self) -> Result<()> {
        if self.extent.is_searched() { Err(self.draft.unseen()) } else { Ok(()) }
    }

    /// The user may have saved the file while the command that rewrote it ran.
    pub fn not_rewritten(&self) -> Result<()> {
        if self.extent == Extent::Rewritten { Err(self.draft.stale()) } else { Ok(()) }
    }
}
