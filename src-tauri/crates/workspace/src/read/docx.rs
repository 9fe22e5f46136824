//! The text of a Word document.

use std::io::{Cursor, Read};

use quick_xml::events::Event;

const MAX_XML_BYTES: u64 = 100 * 1024 * 1024;

/// None for an archive of another kind.
pub(super) fn text(bytes: &[u8]) -> Result<Option<String>, String> {
    let damaged = |error: &dyn std::fmt::Display| format!("the document is damaged ({error})");
    let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(bytes)) else { return Ok(None) };
    let Ok(body) = archive.by_name("word/document.xml") else { return Ok(None) };
    let mut xml = String::new();
    if body.take(MAX_XML_BYTES).read_to_string(&mut xml).map_err(|error| damaged(&error))? as u64 == MAX_XML_BYTES {
        return Err("its text is larger than 100 MB".into());
    }
    let (mut reader, mut text) = (quick_xml::Reader::from_str(&xml), String::new());
    let mut in_cells = 0_usize;
    loop {
        match reader.read_event().map_err(|error| damaged(&error))? {
            Event::Start(tag) if tag.name().as_ref() == "w:t" => {
                let escaped = reader.read_text(tag.name()).map_err(|error| damaged(&error))?;
                text += &quick_xml::escape::unescape(&escaped).map_err(|error| damaged(&error))?;
            }
            Event::Start(tag) if tag.name().as_ref() == "w:tc" => in_cells += 1,
            Event::Empty(tag) => match tag.name().as_ref() {
                "w:tab" if tag.attributes().next().is_none() => text.push('\t'),
                "w:br" | "w:p" => text.push('\n'),
                _ => {}
            },
            Event::End(tag) => match tag.name().as_ref() {
                "w:p" => text.push(if in_cells > 0 { ' ' } else { '\n' }),
                "w:tr" => text.push('\n'),
                "w:tc" => {
                    in_cells = in_cells.saturating_sub(1);
                    text += "| ";
                }
                _ => {}
            },
            Event::Eof => return Ok(Some(text)),
            _ => {}
        }
    }
}
