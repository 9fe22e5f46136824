//! calamine takes an ods cell that has text but no type for an empty one. Scripts write such cells.

use std::io::{Cursor, Read, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

const CONTENT: &str = "content.xml";
const CELL: &str = "<table:table-cell";

/// The spreadsheet with those cells typed as strings. None if it has none.
pub(super) fn typed(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).ok()?;
    let mut part = |name: &str| {
        let mut text = String::new();
        archive.by_name(name).ok()?.read_to_string(&mut text).ok().map(|_| text)
    };
    let content = with_types(&part(CONTENT)?)?;
    let mut copy = ZipWriter::new(Cursor::new(Vec::new()));
    let mut store = |name: &str, text: &str| {
        copy.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).ok()?;
        copy.write_all(text.as_bytes()).ok()
    };
    for name in ["mimetype", "META-INF/manifest.xml"] {
        store(name, &part(name)?)?;
    }
    store(CONTENT, &content)?;
    Some(copy.finish().ok()?.into_inner())
}

fn with_types(content: &str) -> Option<String> {
    let mut pieces = content.split(CELL);
    let mut typed = pieces.next()?.to_owned();
    for cell in pieces {
        let (tag, rest) = cell.split_once('>')?;
        let inside = rest.split("</table:table-cell").next()?;
        // A comment's paragraphs come first, and are not the cell's own.
        let has_text = !tag.ends_with('/') && inside.rsplit("</office:annotation>").next()?.contains("<text:p");
        let kind = if has_text && !tag.contains("office:value-type") { r#" office:value-type="string""# } else { "" };
        typed.extend([CELL, kind, cell]);
    }
    (typed.len() > content.len()).then_some(typed)
}
