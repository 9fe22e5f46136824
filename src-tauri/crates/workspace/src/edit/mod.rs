//! Planning edits. Nothing here writes: a [`Draft`] ends as a [`FileChange`].

mod anchors;
mod blocks;
mod carry;
mod content;
mod exact;
mod guards;
mod headings;
mod hint;
mod hunk;
mod indentation;
mod joints;
mod known;
mod lines;
mod literal_space;
mod long_strings;
mod loose;
mod notebook;
mod patch;
mod pending;
mod placing;
mod quote;
mod reindent;
mod renaming;
mod spacing;
mod sql;
mod survivors;
mod syntax;
mod tokens;
mod typography;

use std::collections::BTreeSet;

use belay_base::{Error, ErrorCode, Result};
use encoding_rs::Encoding;

use content::{Content, ReadAs};
use known::KnownParts;
pub use patch::{FilePatch, PatchAction, parse_patch};
pub use placing::Edit;
use placing::{Placed, Target};
use syntax::Syntax;

use crate::text::{Splice, Unwritten, encoding_named, holds_conventions};
use crate::{FileChange, FileSystemService, LineDiff, Place, platform};

pub const MAX_EDIT_BYTES: u64 = 50 * 1024 * 1024;

/// A file, or the lack of one, with the edits made to it so far.
pub struct Draft {
    place: Place,
    before: Option<Vec<u8>>,
    mode: Option<u32>,
    /// None for a binary file.
    content: Option<Content>,
    is_notebook: bool,
    /// New text that is plainly not the file is refused.
    is_guarded: bool,
    /// Later hunks then speak of the new text, and not of the file.
    is_overwritten: bool,
    /// Where a patch's next hunk is looked for.
    cursor: usize,
    notes: Vec<String>,
    /// None if any part may be edited.
    known: Option<KnownParts>,
}

impl FileSystemService {
    /// `encoding` is one that the file is known to have.
    pub fn draft(&self, place: Place, encoding: Option<&str>) -> Result<Draft> {
        let encoding = encoding.map(encoding_named).transpose()?;
        self.open_draft(place, encoding.map_or(ReadAs::Unread, ReadAs::Named))
    }

    /// For a file that was read in an `encoding` of Belay's own choice, which may have been a guess.
    pub fn draft_as_read(&self, place: Place, encoding: &str) -> Result<Draft> {
        self.open_draft(place, ReadAs::Chosen(encoding_named(encoding)?))
    }

    /// The user's own write. The file keeps its encoding and BOM; line ends are taken as given.
    pub fn plan_write(&self, path: &str, content: &str) -> Result<FileChange> {
        let mut draft = self.open_draft(self.place_of_file(path)?, ReadAs::ByUser)?;
        let file = draft.content.get_or_insert_with(Content::empty);
        file.apply(&[Splice { range: 0..file.text().len(), text: content.into() }]);
        draft.finish()
    }

    /// The user's own change to line `number`, from 1, which must still read `old`. Every other byte stays.
    pub fn plan_line(&self, path: &str, number: usize, old: &str, new: &str) -> Result<FileChange> {
        let mut draft = self.open_draft(self.place_of_file(path)?, ReadAs::Unread)?;
        let mut lines = draft.content()?.text().split_inclusive('\n');
        let start: usize = lines.by_ref().take(number.saturating_sub(1)).map(str::len).sum();
        if lines.next().map(|line| line.trim_end_matches(['\r', '\n'])) != Some(old) {
            let message = format!("Line {number} of {path} no longer reads as it was shown. Look at it again.");
            return Err(Error::new(ErrorCode::StaleFile, message));
        }
        draft.splice(&[Splice { range: start..start + old.len(), text: new.replace("\r\n", "\n") }])?;
        draft.finish()
    }

    /// Makes the new files of one call follow the `.editorconfig` and `.gitattributes` files that the call writes.
    pub fn share_conventions<'a>(&self, drafts: impl Iterator<Item = &'a mut Draft>) {
        let (rules, others): (Vec<_>, Vec<_>) = drafts.partition(|draft| holds_conventions(&draft.place.path));
        let with_text = |draft: &mut Draft| Some((draft.place.full(), draft.content.as_ref()?.text().to_owned()));
        let unwritten: Unwritten = rules.into_iter().filter_map(with_text).collect();
        if unwritten.is_empty() {
            return;
        }
        for draft in others.into_iter().filter(|draft| draft.before.is_none()) {
            draft.content = draft.content.as_ref().and_then(|content| content.anew(self, &unwritten));
        }
    }

    fn open_draft(&self, place: Place, read_as: ReadAs) -> Result<Draft> {
        let before = place.exists().then(|| self.bytes(&place, MAX_EDIT_BYTES)).transpose()?;
        let metadata = place.handle().and_then(|base| base.metadata(place.relative())).ok();
        if metadata.as_ref().is_some_and(|file| file.permissions().readonly()) {
            let message = format!("{} is read-only. Make it writable first, if it should change.", place.name());
            return Err(Error::new(ErrorCode::PermissionDenied, message));
        }
        let bytes = before.clone().unwrap_or_default();
        let content = Content::open(self, place.full(), bytes, read_as, &Unwritten::new());
        let is_notebook = content.as_ref().is_some_and(|content| notebook::is_one(content.text()));
        let mode = metadata.as_ref().map(platform::mode);
        Ok(Draft {
            place,
            before,
            mode,
            content,
            is_notebook,
            is_guarded: true,
            is_overwritten: false,
            cursor: 0,
            notes: Vec::new(),
            known: None,
        })
    }

    /// The error for an edit to a file that is not there.
    pub fn missing(&self, place: &Place) -> Error {
        self.failure(place, &std::io::ErrorKind::NotFound.into())
    }
}

impl Draft {
    pub fn before(&self) -> Option<&[u8]> {
        self.before.as_deref()
    }

    /// With the edits so far. None for a binary file.
    pub fn text(&self) -> Option<&str> {
        self.content.as_ref().map(Content::text)
    }

    /// The error for a file that is not as the model last saw it.
    pub fn stale(&self) -> Error {
        crate::write::stale(&self.place.name())
    }

    /// Takes new text as it is, even where it looks like a placeholder or a copied read.
    pub fn take_verbatim(&mut self) {
        self.is_guarded = false;
        self.content.iter_mut().for_each(Content::take_any_declaration);
    }

    /// From now on, an edit must quote exactly, and only from these lines, which count from 1.
    pub fn confine_to(&mut self, lines: &BTreeSet<u64>) {
        self.known = Some(KnownParts::of(self.text().unwrap_or_default(), lines));
    }

    /// The error for an edit that reaches beyond the lines that it is confined to.
    pub fn unseen(&self) -> Error {
        let message = format!(
            "{} has not been read in this chat, and this is no exact edit of the whole lines that a search showed. \
             Read it first, then repeat the edit.",
            self.place.name()
        );
        Error::new(ErrorCode::UnreadFile, message)
    }

    /// Replaces the whole text. A file that has text keeps its line ends, and its final newline or the lack of one.
    pub fn overwrite(&mut self, text: &str) -> Result<()> {
        let content = self.content()?;
        let splices = [Splice { range: 0..content.text().len(), text: content.in_own_form(text) }];
        if self.is_guarded {
            guards::check_splices(self.target(false)?, &splices).map_err(|error| self.named(error))?;
        }
        self.is_overwritten = true;
        self.splice(&splices)
    }

    /// Adds lines at the end.
    pub fn append(&mut self, lines: &str) -> Result<()> {
        let old = self.content()?.text();
        let gap = if old.is_empty() || old.ends_with('\n') { "" } else { "\n" };
        self.splice(&[Splice { range: old.len()..old.len(), text: format!("{gap}{lines}") }])
    }

    /// As [`Self::append`], for a model's text: it is checked like any other, and its last line is ended.
    pub fn append_checked(&mut self, text: &str) -> Result<()> {
        let lines = if text.is_empty() || text.ends_with('\n') { text.into() } else { format!("{text}\n") };
        let end = self.content()?.text().len();
        if self.is_guarded {
            let splices = [Splice { range: end..end, text: lines.clone() }];
            guards::check_splices(self.target(false)?, &splices).map_err(|error| self.named(error))?;
        }
        self.append(&lines)
    }

    /// Replaces `old` wherever it is no part of a longer word.
    pub fn rename(&mut self, old: &str, new: &str) -> Result<()> {
        let text = self.content()?.text();
        let splices = renaming::splices(&self.place.path, text, old, new).map_err(|error| self.named(error))?;
        if renaming::places(&self.place.path, text, new).next().is_some() {
            self.notes.push(format!("The file had the name {new} already. Check that the two are one thing."));
        }
        self.splice(&splices)
    }

    /// Replaces stretches of [`Self::text`], which must be in order and apart.
    pub fn replace_ranges(&mut self, replacements: Vec<(std::ops::Range<usize>, String)>) -> Result<()> {
        let (text, mut end) = (self.content()?.text(), 0);
        for (range, _) in &replacements {
            if range.start < std::mem::replace(&mut end, range.end) || text.get(range.clone()).is_none() {
                return Err(self.named(Error::new(ErrorCode::InvalidArguments, "was given edits that overlap")));
            }
        }
        let splice = |(range, text): (_, String)| Splice { range, text: text.replace("\r\n", "\n") };
        self.splice(&replacements.into_iter().map(splice).collect::<Vec<_>>())
    }

    /// Makes one edit. With `exact_only`, not even whitespace may differ.
    pub fn edit(&mut self, edit: &Edit, exact_only: bool) -> Result<()> {
        let placed = self.place(edit, self.target(exact_only || self.known.is_some())?);
        let Placed { splices, note } = placed.map_err(|error| self.named(error))?;
        self.check_known(&splices)?;
        self.cursor = splices.first().map_or(0, |first| first.range.start);
        self.notes.extend(note);
        if !edit.is_hunk() {
            return self.splice(&splices);
        }
        // A later hunk may name one of this one's unchanged lines.
        let text = self.content()?.text();
        let changed_lines: Vec<_> = splices.iter().flat_map(|splice| splice.by_lines(text)).collect();
        self.splice(&changed_lines)
    }

    /// What the model should know of the edits so far.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    fn place(&self, edit: &Edit, target: Target) -> Result<Placed> {
        if let Some(in_cells) = self.is_notebook.then(|| notebook::edit(target, edit, self.is_guarded)).flatten() {
            return in_cells;
        }
        let placed = edit.place(target, self.cursor)?;
        if self.is_guarded {
            guards::check_splices(target, &placed.splices)?;
        }
        if self.is_guarded && !edit.is_hunk() {
            guards::check_breaks(target, &placed.splices)?;
        }
        Ok(placed)
    }

    pub fn finish(self) -> Result<FileChange> {
        let content = self.content()?;
        if self.is_notebook
            && let Err(error) = serde_json::from_str::<serde::de::IgnoredAny>(content.text())
        {
            let message = format!("is a notebook, and would no longer be valid JSON ({error}). Edit its cells' source");
            return Err(self.named(Error::new(ErrorCode::InvalidArguments, message)));
        }
        let (after, encoding) = content.encoded().map_err(|error| self.named(error))?;
        crate::service::check_size(&self.place, after.len() as u64, MAX_EDIT_BYTES)?;
        // A doubtful guess must not outlive the text that it was made from.
        let is_guess_void = content.is_doubtful() && after.is_ascii() && encoding.is_ascii_compatible();
        let change = self.change(Some(after), None, Some(encoding));
        Ok(if is_guess_void { FileChange { encoding: encoding_rs::UTF_8.name(), ..change } } else { change })
    }

    pub fn delete(self) -> Result<FileChange> {
        let named = self.place.base.join(self.place.alias.as_ref().unwrap_or(&self.place.path));
        if named.is_symlink() {
            let message = format!("{} is a link. Use a command to remove or move it.", named.display());
            return Err(Error::new(ErrorCode::WrongFileType, message));
        }
        let (mode, encoding) = (self.mode, self.content.as_ref().map(Content::encoding));
        Ok(self.change(None, mode, encoding))
    }

    /// Gives the edited file the place of `target`, which must be free.
    pub fn move_to(self, target: Draft) -> Result<[FileChange; 2]> {
        if target.before.is_some() {
            let message = format!("{} exists already. Delete it first, or choose another name.", target.place.name());
            return Err(Error::new(ErrorCode::Conflict, message));
        }
        let encoded = self.content.as_ref().map(Content::encoded).transpose().map_err(|error| self.named(error))?;
        let (after, encoding) = encoded.unzip();
        let moved = target.change(after.or_else(|| self.before.clone()), self.mode, encoding);
        Ok([FileChange { moved_from: Some(self.place.path.clone()), ..moved }, self.delete()?])
    }

    fn change(self, after: Option<Vec<u8>>, mode: Option<u32>, encoding: Option<&'static Encoding>) -> FileChange {
        let was_binary = self.before.as_deref().is_some_and(|bytes| !crate::is_text(bytes));
        let told = encoding.filter(|encoding| !was_binary || !encoding.is_ascii_compatible());
        let diff =
            LineDiff::in_encoding(self.before.as_deref(), after.as_deref(), told).show(&self.place.name(), |_| true);
        let encoding = encoding.unwrap_or(encoding_rs::UTF_8).name();
        let Place { path, alias, .. } = self.place;
        FileChange { path, alias, before: self.before, after, mode, moved_from: None, encoding, diff }
    }

    fn check_known(&self, splices: &[Splice]) -> Result<()> {
        if self.known.as_ref().is_none_or(|known| known.hold(splices)) { Ok(()) } else { Err(self.unseen()) }
    }

    fn splice(&mut self, splices: &[Splice]) -> Result<()> {
        self.check_known(splices)?;
        self.known.iter_mut().for_each(|known| known.follow(splices));
        self.content.iter_mut().for_each(|content| content.apply(splices));
        // No encoding takes less than a third of the room of UTF-8.
        crate::service::check_size(&self.place, self.content()?.text().len() as u64 / 3, MAX_EDIT_BYTES)
    }

    fn target(&self, exact_only: bool) -> Result<Target<'_>> {
        let (content, path) = (self.content()?, &self.place.path);
        let history = content.history().filter(|_| !self.is_overwritten);
        Ok(Target { text: content.text(), path, syntax: Syntax::of(path), history, exact_only })
    }

    fn content(&self) -> Result<&Content> {
        let message = "is not text that can be edited in place. Use a command that understands its format";
        self.content.as_ref().ok_or_else(|| self.named(Error::new(ErrorCode::EncodingError, message)))
    }

    /// The parts below word an error as what follows the file's name, and may quote lines after it.
    fn named(&self, error: Error) -> Error {
        let (what, quoted) = error.message.split_once('\n').unwrap_or((&error.message, ""));
        let message = format!("{} {what}. Nothing was changed.\n{quoted}", self.place.name());
        Error::new(error.code, message.trim_end())
    }
}
