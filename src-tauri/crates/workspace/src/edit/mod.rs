//! Planning edits. Nothing here writes: a [`Draft`] ends as a [`FileChange`].

mod carry;
mod hint;
mod loose;
mod matching;
mod notebook;
mod patch;
mod reindent;

use belay_base::{Error, ErrorCode, Result};
use encoding_rs::ISO_2022_JP;

pub use matching::Edit;
pub use patch::{FilePatch, PatchAction, parse_patch};

use crate::text::{Document, Format, Splice, encoding_named};
use crate::{FileChange, FileSystemService, LineDiff, Place, platform};

pub const MAX_EDIT_BYTES: u64 = 50 * 1024 * 1024;

/// A file, or the lack of one, with the edits made to it so far.
pub struct Draft {
    place: Place,
    before: Option<Vec<u8>>,
    mode: Option<u32>,
    /// None for a binary file.
    document: Option<Document>,
    /// Where a patch's next hunk is looked for.
    cursor: usize,
}

impl FileSystemService {
    /// `encoding` is the one in which the file was read.
    pub fn draft(&self, place: Place, encoding: Option<&str>) -> Result<Draft> {
        self.open_draft(place, encoding, false)
    }

    /// The user's own write. The file keeps its encoding and BOM; line ends are taken as given.
    pub fn plan_write(&self, path: &str, content: &str) -> Result<FileChange> {
        let mut draft = self.open_draft(self.place(path)?, None, true)?;
        let length = draft.document.get_or_insert_with(|| Document::new(Vec::new(), Format::UTF_8, true)).text.len();
        draft.splice(&[Splice { range: 0..length, text: content.into() }])?;
        draft.finish()
    }

    fn open_draft(&self, place: Place, encoding: Option<&str>, literal_line_ends: bool) -> Result<Draft> {
        let before = place.exists().then(|| self.bytes(&place, MAX_EDIT_BYTES)).transpose()?;
        let metadata = place.handle().and_then(|base| base.metadata(place.relative())).ok();
        if metadata.as_ref().is_some_and(|file| file.permissions().readonly()) {
            let message = format!("{} is read-only. Make it writable first, if it should change.", place.name());
            return Err(Error::new(ErrorCode::PermissionDenied, message));
        }
        let bytes = before.clone().unwrap_or_default();
        let format = match encoding {
            Some(label) => Some(Format::told(&bytes, encoding_named(label)?)),
            None => Format::of(&bytes, self.settings().default_encoding),
        };
        // A file with no line end yet has none to follow.
        let literal_line_ends = literal_line_ends || bytes.is_empty();
        // In ISO-2022-JP a byte's meaning depends on all before it, so nothing can be spliced in.
        let format = format.filter(|format| format.encoding != ISO_2022_JP);
        let document = format.map(|format| Document::new(bytes, format, literal_line_ends));
        Ok(Draft { place, before, mode: metadata.as_ref().map(platform::mode), document, cursor: 0 })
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

    /// The error for a file that is not as the model last saw it.
    pub fn stale(&self) -> Error {
        crate::write::stale(&self.place.name())
    }

    /// Replaces the whole text. A file that has text keeps its line ends, and its final newline or the lack of one.
    pub fn overwrite(&mut self, content: &str) -> Result<()> {
        let Document { text: old, bytes, .. } = self.document()?;
        let mut text = content.to_owned();
        if !bytes.is_empty() {
            text = content.strip_prefix('\u{FEFF}').unwrap_or(content).replace("\r\n", "\n");
            match (old.ends_with('\n'), text.ends_with('\n')) {
                (true, false) if !text.is_empty() => text.push('\n'),
                (false, true) if !old.is_empty() => drop(text.pop()),
                _ => {}
            }
        }
        self.splice(&[Splice { range: 0..old.len(), text }])
    }

    /// Adds lines at the end.
    pub fn append(&mut self, lines: &str) -> Result<()> {
        let old = &self.document()?.text;
        let gap = if old.is_empty() || old.ends_with('\n') { "" } else { "\n" };
        self.splice(&[Splice { range: old.len()..old.len(), text: format!("{gap}{lines}") }])
    }

    /// Makes one edit. With `exact_only`, not even whitespace may differ.
    pub fn edit(&mut self, edit: &Edit, exact_only: bool) -> Result<()> {
        let text = &self.document()?.text;
        let splices = match notebook::edit(text, edit, exact_only) {
            Some(in_cells) => in_cells,
            None => edit.locate(text, self.cursor, exact_only),
        };
        let splices = splices.map_err(|error| self.named(error))?;
        self.cursor = splices.first().map_or(0, |first| first.range.start + first.text.len());
        self.splice(&splices)
    }

    pub fn finish(self) -> Result<FileChange> {
        let text = &self.document()?.text;
        let was_notebook = self.before.as_deref().is_some_and(|bytes| notebook::is_one(&crate::decode(bytes)));
        if was_notebook && let Err(error) = serde_json::from_str::<serde::de::IgnoredAny>(text) {
            let message = format!("is a notebook, and would no longer be valid JSON ({error}). Edit its cells' source");
            return Err(self.named(Error::new(ErrorCode::InvalidArguments, message)));
        }
        let after = self.document()?.bytes.clone();
        crate::service::check_size(&self.place, after.len() as u64, MAX_EDIT_BYTES)?;
        Ok(self.change(Some(after), None))
    }

    pub fn delete(self) -> Result<FileChange> {
        let named = self.place.base.join(self.place.alias.as_ref().unwrap_or(&self.place.path));
        if named.is_symlink() {
            let message = format!("{} is a link. Use a command to remove or move it.", named.display());
            return Err(Error::new(ErrorCode::WrongFileType, message));
        }
        let mode = self.mode;
        Ok(self.change(None, mode))
    }

    /// Gives the edited file the place of `target`, which must be free.
    pub fn move_to(self, mut target: Draft) -> Result<[FileChange; 2]> {
        if target.before.is_some() {
            let message = format!("{} exists already. Delete it first, or choose another name.", target.place.name());
            return Err(Error::new(ErrorCode::Conflict, message));
        }
        let after = self.document.as_ref().map(|document| document.bytes.clone()).or_else(|| self.before.clone());
        target.document =
            self.document.as_ref().map(|document| Document::new(Vec::new(), document.format.bare(), true));
        let moved_from = Some(self.place.path.clone());
        Ok([FileChange { moved_from, ..target.change(after, self.mode) }, self.delete()?])
    }

    fn change(self, after: Option<Vec<u8>>, mode: Option<u32>) -> FileChange {
        let encoding = self.document.map(|document| document.format.encoding);
        let was_binary = self.before.as_deref().is_some_and(|bytes| !crate::is_text(bytes));
        let told = encoding.filter(|encoding| !was_binary || !encoding.is_ascii_compatible());
        let diff =
            LineDiff::in_encoding(self.before.as_deref(), after.as_deref(), told).show(&self.place.name(), |_| true);
        let encoding = encoding.unwrap_or(encoding_rs::UTF_8).name();
        let Place { path, alias, .. } = self.place;
        FileChange { path, alias, before: self.before, after, mode, moved_from: None, encoding, diff }
    }

    fn splice(&mut self, splices: &[Splice]) -> Result<()> {
        let spliced = self.document.as_mut().map_or(Ok(()), |document| document.splice(splices));
        spliced.map_err(|error| self.named(error))
    }

    fn document(&self) -> Result<&Document> {
        let message = "is not text that can be edited in place. Use a command that understands its format";
        self.document.as_ref().ok_or_else(|| self.named(Error::new(ErrorCode::EncodingError, message)))
    }

    /// The parts below word an error as what follows the file's name, and may quote lines after it.
    fn named(&self, error: Error) -> Error {
        let (what, quoted) = error.message.split_once('\n').unwrap_or((&error.message, ""));
        let message = format!("{} {what}. Nothing was changed.\n{quoted}", self.place.name());
        Error::new(error.code, message.trim_end())
    }
}
