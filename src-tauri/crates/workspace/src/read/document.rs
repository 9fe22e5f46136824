//! PDFs, Word documents and spreadsheets: telling them apart, and getting their text.

use std::io::Cursor;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{apart, docx, pdf, sheets};

const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";
/// The first entry of such an archive, which is never packed.
const OPEN_SPREADSHEET: &[u8] = b"mimetypeapplication/vnd.oasis.opendocument.spreadsheet";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Pdf,
    Word,
    Spreadsheet,
}

/// The document that was read last, by its hash. A long one is read in many pieces, and extracted once.
#[derive(Default)]
pub(crate) struct LastDocument(Mutex<Option<(blake3::Hash, Arc<str>)>>);

impl Kind {
    pub const ALL: [Self; 3] = [Self::Pdf, Self::Word, Self::Spreadsheet];

    /// Whether a binary file that starts like this may be a Word document or a spreadsheet.
    pub fn may_be_of_an_office(head: &[u8]) -> bool {
        head.starts_with(b"PK\x03\x04") || head.starts_with(COMPOUND_FILE)
    }

    /// It unpacks nothing.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let has = |part: &[u8]| memchr::memmem::find(bytes, part).is_some();
        if infer::archive::is_pdf(bytes) {
            return Some(Self::Pdf);
        }
        if bytes.starts_with(COMPOUND_FILE) {
            // A Word file of that age may have a workbook inside it.
            let has_stream = |name: &str| has(&name.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
            let is_other = has_stream("WordDocument\0") || has_stream("PowerPoint Document\0");
            return ((has_stream("Workbook\0") || has_stream("Book\0")) && !is_other).then_some(Self::Spreadsheet);
        }
        let archive = zip::ZipArchive::new(Cursor::new(bytes)).ok()?;
        let holds = |name| archive.index_for_name(name).is_some();
        if holds(docx::BODY) {
            return Some(Self::Word);
        }
        let is_open_spreadsheet = holds("content.xml") && has(OPEN_SPREADSHEET);
        (holds("xl/workbook.xml") || holds("xl/workbook.bin") || is_open_spreadsheet).then_some(Self::Spreadsheet)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Pdf => "PDF",
            Self::Word => "Word document",
            Self::Spreadsheet => "spreadsheet",
        }
    }

    /// For the reader's own process only.
    pub fn text(self, bytes: Vec<u8>) -> Result<String, String> {
        match self {
            Self::Pdf => pdf::text(bytes),
            Self::Word => docx::text(&bytes),
            Self::Spreadsheet => sheets::text(&bytes),
        }
    }
}

impl LastDocument {
    pub(super) fn text(&self, kind: Kind, bytes: &[u8], is_stopped: &dyn Fn() -> bool) -> Result<Arc<str>, String> {
        let hash = blake3::hash(bytes);
        if let Some((_, text)) = self.0.lock().as_ref().filter(|(known, _)| *known == hash) {
            return Ok(text.clone());
        }
        let text = Arc::<str>::from(apart::read(kind, bytes, is_stopped)?);
        *self.0.lock() = Some((hash, text.clone()));
        Ok(text)
    }
}
