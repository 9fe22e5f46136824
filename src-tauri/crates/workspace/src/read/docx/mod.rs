//! The text of a Word document: its body, and then its notes, comments, headers and footers.

mod equation;
mod xml;

use std::io::{Cursor, Read};

use xml::Element;

pub(super) const BODY: &str = "word/document.xml";
const MAX_XML_BYTES: u64 = 100 * 1024 * 1024;
/// How the other parts' names start, and what they hold.
const PARTS: [(&str, &str); 5] = [
    ("word/footnotes", "footnotes"),
    ("word/endnotes", "endnotes"),
    ("word/comments.", "comments"),
    ("word/header", "header"),
    ("word/footer", "footer"),
];

type Archive<'a> = zip::ZipArchive<Cursor<&'a [u8]>>;

pub(super) fn text(bytes: &[u8]) -> Result<String, String> {
    let mut archive = Archive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut text = part(&mut archive, BODY)?;
    let mut names: Vec<String> = archive.file_names().flatten().map(Into::into).collect();
    names.sort();
    for (start, what) in PARTS {
        for name in names.iter().filter(|name| name.starts_with(start) && name.ends_with(".xml")) {
            match part(&mut archive, name) {
                Ok(own) if own.trim().is_empty() => {}
                Ok(own) => text += &format!("[{what}]\n{}\n", own.trim()),
                Err(cause) => text += &format!("[{what} not read: {cause}]\n"),
            }
        }
    }
    Ok(text)
}

fn part(archive: &mut Archive, name: &str) -> Result<String, String> {
    let mut bytes = Vec::new();
    archive.by_name(name).map_err(damaged)?.take(MAX_XML_BYTES).read_to_end(&mut bytes).map_err(damaged)?;
    if bytes.len() as u64 == MAX_XML_BYTES {
        return Err("its text is larger than 100 MB".into());
    }
    let mut text = String::new();
    write(&Element::parse(&encoding_rs::UTF_8.decode(&bytes).0).map_err(damaged)?, &mut text);
    Ok(text)
}

fn damaged(error: impl std::fmt::Display) -> String {
    format!("the document is damaged ({error})")
}

fn write(element: &Element, text: &mut String) {
    let id = || element.attribute("id").unwrap_or_default();
    match element.name.as_str() {
        "t" => *text += &element.text,
        "tab" | "ptab" => text.push('\t'),
        "br" | "cr" => text.push('\n'),
        "noBreakHyphen" => text.push('-'),
        "sym" => *text += "[symbol, not decoded]",
        "oMath" => *text += &format!("${}$", equation::linear(element)),
        "footnoteReference" | "endnoteReference" | "commentReference" => {
            *text += &format!("[{} {}]", element.name.trim_end_matches("Reference"), id());
        }
        "object" | "altChunk" => *text += "[embedded object, not read]",
        "drawing" | "pict" if !element.holds("txbxContent") => *text += "[picture or chart, not read]",
        // Settings, text that was deleted or moved away, and a second form of what came before.
        "pPr" | "rPr" | "del" | "moveFrom" | "Fallback" => {}
        // The rule above the notes.
        "footnote" | "endnote" if element.attribute("type").is_some_and(|kind| kind != "normal") => {}
        "footnote" | "endnote" | "comment" => *text += &format!("{}: {}", id(), inside(element).trim_start()),
        "tc" => *text += &format!("{}| ", inside(element).replace('\n', " ")),
        name => {
            element.children.iter().for_each(|child| write(child, text));
            text.extend(matches!(name, "p" | "tr").then_some('\n'));
        }
    }
}

fn inside(element: &Element) -> String {
    let mut text = String::new();
    element.children.iter().for_each(|child| write(child, &mut text));
    text
}
