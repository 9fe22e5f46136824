//! Reading a file for the model. Its content, not its name, says what it is.

mod apart;
mod document;
mod docx;
mod image;
mod lines;
pub(crate) mod notebook;
mod pdf;
mod sheets;
mod untyped_cells;

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek};
use std::sync::Arc;

use belay_base::{Error, ErrorCode, Result};

use document::Kind;
pub(crate) use document::LastDocument;
pub use image::{Image, image_type};
pub use lines::{Excerpt, Range};

use crate::service::check_size;
use crate::text::{Choice, Format, Sample, encoding_named};
use crate::{EncodingSource, FileSystemService, MAX_EDIT_BYTES, Place};

const MAX_READ_BYTES: u64 = 1024 * 1024 * 1024;
const NOTEBOOK: &str = "notebook";
const BUFFER_BYTES: usize = 64 * 1024;

pub struct Reading {
    pub content: Content,
    /// Of the file, taken before it was read. None if it is too large to edit.
    pub hash: Option<String>,
}

pub enum Content {
    Text {
        excerpt: Excerpt,
        encoding: &'static str,
        /// None for plain UTF-8.
        label: Option<String>,
        /// Says what else the encoding may be, as what follows the file's name.
        warning: Option<String>,
        /// The caller named the encoding.
        is_named: bool,
    },
    /// The text of a PDF, a Word document, a spreadsheet or a notebook, which is not the file's own.
    Extracted {
        excerpt: Excerpt,
        kind: &'static str,
    },
    Image(Image),
    Binary {
        media_type: Option<&'static str>,
        size: u64,
    },
}

impl FileSystemService {
    /// With an `encoding`, any file is read as text. `cell_id` picks one cell of a notebook.
    pub fn read(
        &self,
        place: &Place,
        range: Range,
        encoding: Option<&str>,
        cell_id: Option<&str>,
        is_stopped: &dyn Fn() -> bool,
    ) -> Result<Reading> {
        let failed = |error| self.failure(place, &error);
        let (file, size) = place.open().map_err(failed)?;
        check_size(place, size, MAX_READ_BYTES)?;
        let hash = (size <= MAX_EDIT_BYTES).then(|| hash(&file)).transpose().map_err(failed)?;
        let head = start(&file).and_then(|mut file| Ok(file.fill_buf()?.to_vec())).map_err(failed)?;
        let sample = start(&file).and_then(Sample::read).map_err(failed)?;
        let mut choice = self.choose(&place.full(), &sample);
        if let Some(named) = encoding.map(encoding_named).transpose()? {
            let doubt = choice.and_then(|own| own.doubt_of(named, &sample));
            choice = Some(Choice { doubt, ..Choice::of(Format::told(&head, named), EncodingSource::File) });
        }
        let format = choice.as_ref().map(|choice| choice.format);
        let extracted =
            if encoding.is_some() { None } else { self.extract(place, &head, format, size, cell_id, is_stopped)? };
        if cell_id.is_some() && extracted.as_ref().is_none_or(|(kind, _)| *kind != NOTEBOOK) {
            let message =
                format!("{} is not read as a notebook, so it has no cells. Leave `cell_id` out.", place.name());
            return Err(Error::new(ErrorCode::InvalidArguments, message));
        }
        let content = match (extracted, format) {
            (Some((kind, text)), _) => {
                Content::Extracted { excerpt: range.cut(text.as_bytes()).map_err(failed)?, kind }
            }
            (None, Some(format)) => {
                let excerpt = start(&file).and_then(|file| range.cut(format.decoding(file)?)).map_err(failed)?;
                let (warning, is_named) = (choice.and_then(|choice| choice.warning()), encoding.is_some());
                Content::Text { excerpt, encoding: format.encoding.name(), label: format.label(), warning, is_named }
            }
            (None, None) if image_type(&head).is_some() => Content::Image(
                Image::fit(&self.bytes(place, MAX_EDIT_BYTES)?).map_err(|cause| unreadable(place, &cause))?,
            ),
            (None, None) => Content::Binary { media_type: infer::get(&head).map(|kind| kind.mime_type()), size },
        };
        Ok(Reading { content, hash })
    }

    /// The hash of a file that is small enough to edit.
    pub fn hash_of(&self, place: &Place) -> Option<String> {
        place.open().ok().filter(|(_, size)| *size <= MAX_EDIT_BYTES).and_then(|(file, _)| hash(&file).ok())
    }

    /// Whether a file should be read in `earlier` again, as its own bytes do not show that encoding.
    /// `is_settled` means that `earlier` was no guess.
    pub fn keeps_encoding(&self, place: &Place, earlier: &str, is_settled: bool) -> bool {
        let sample = place.open().and_then(|(file, _)| start(&file).and_then(Sample::read));
        sample.is_ok_and(|sample| self.needs_reminder(&place.full(), &sample, earlier, is_settled))
    }

    /// The encoding of a file that was in `earlier` before a program rewrote it. None if it is no longer text.
    pub fn encoding_now(&self, place: &Place, earlier: &str) -> Option<&'static str> {
        let (file, _) = place.open().ok().filter(|(_, size)| *size <= MAX_EDIT_BYTES)?;
        let sample = start(&file).and_then(Sample::read).ok()?;
        let now = self.choose(&place.full(), &sample)?;
        let stays = |earlier: &&'static _| now.source == EncodingSource::Guess && sample.fits(earlier);
        Some(encoding_named(earlier).ok().filter(stays).unwrap_or(now.format.encoding).name())
    }

    fn extract(
        &self,
        place: &Place,
        head: &[u8],
        format: Option<Format>,
        size: u64,
        cell_id: Option<&str>,
        is_stopped: &dyn Fn() -> bool,
    ) -> Result<Option<(&'static str, Arc<str>)>> {
        let whole = || self.bytes(place, MAX_EDIT_BYTES);
        let may_be_of_an_office = size <= MAX_EDIT_BYTES && Kind::may_be_of_an_office(head);
        let extracted = match format {
            _ if infer::archive::is_pdf(head) || may_be_of_an_office => {
                let bytes = whole()?;
                let text = |kind: Kind| Ok((kind.name(), self.last_document.text(kind, &bytes, is_stopped)?));
                Kind::of(&bytes).map(text).transpose()
            }
            Some(format) if size <= MAX_EDIT_BYTES && notebook::may_start_one(&format.decode(head)) => {
                let text = format.decode(&whole()?).into_owned();
                let shown = notebook::Notebook::parse(&text).map(|notebook| notebook.show(cell_id)).transpose()?;
                Ok(shown.map(|text| (NOTEBOOK, text.into())))
            }
            _ => Ok(None),
        };
        extracted.map_err(|cause: String| if is_stopped() { Error::cancelled() } else { unreadable(place, &cause) })
    }
}

fn start(mut file: &File) -> io::Result<BufReader<&File>> {
    file.rewind().map(|()| BufReader::with_capacity(BUFFER_BYTES, file))
}

fn hash(file: &File) -> io::Result<String> {
    Ok(blake3::Hasher::new().update_reader(file)?.finalize().to_string())
}

fn unreadable(place: &Place, cause: &str) -> Error {
    let message = format!("{} can't be read: {cause}. Try a command that understands its format.", place.name());
    Error::new(ErrorCode::UnreadableFile, message)
}
