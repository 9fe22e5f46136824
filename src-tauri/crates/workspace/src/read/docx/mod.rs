//! The text of a Word document: its body, and then its notes, comments, headers and footers.

mod equation;
mod fields;
mod links;
mod xml;

use std::io::{Cursor, Read};

use xml::Element;

pub(super) const BODY: &str = "word/document.xml";
const MAX_XML_BYTES: u64 = 100 * 1024 * 1024;
/// Word allows no more.
const MAX_COLUMNS: usize = 63;
/// These show other characters than the letters that the document has.
const SYMBOL_FONTS: [&str; 3] = ["Symbol", "Webdings", "Wingdings"];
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
    let mut root = parsed(archive, name)?;
    // Without the list, each link says that its address was not read.
    if let Ok(list) = parsed(archive, &links::list_for(name)) {
        links::resolve(&mut root, &list);
    }
    fields::note_drawn(&mut root, &mut Vec::new());
    Ok(inside(&root))
}

fn parsed(archive: &mut Archive, name: &str) -> Result<Element, String> {
    let mut bytes = Vec::new();
    archive.by_name(name).map_err(damaged)?.take(MAX_XML_BYTES).read_to_end(&mut bytes).map_err(damaged)?;
    if bytes.len() as u64 == MAX_XML_BYTES {
        return Err("its text is larger than 100 MB".into());
    }
    Element::parse(&encoding_rs::UTF_8.decode(&bytes).0).map_err(damaged)
}

fn damaged(error: impl std::fmt::Display) -> String {
    format!("the document is damaged ({error})")
}

fn write(element: &Element, text: &mut String) {
    let id = || element.attribute("id").unwrap_or_default();
    match element.name.as_str() {
        "t" | "delText" => *text += &element.text,
        "del" if element.holds("delText") => *text += &format!("[deleted: {}]", inside(element)),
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
        // Settings, deletions that hold no text, text that was moved away, and a second form of what came before.
        "pPr" | "rPr" | "del" | "moveFrom" | "Fallback" => {}
        // The rule above the notes.
        "footnote" | "endnote" if element.attribute("type").is_some_and(|kind| kind != "normal") => {}
        "footnote" | "endnote" | "comment" => *text += &format!("{}: {}", id(), inside(element).trim_start()),
        "hyperlink" => {
            let label = inside(element);
            *text += &format!("{label}{}", links::note(element, &label));
        }
        "instrText" => *text += &links::in_field(&element.text),
        "fldChar" | "fldSimple" if !element.text.is_empty() => *text += &(element.text.clone() + &inside(element)),
        "ffData" => *text += &fields::chosen(element),
        "r" if element.holds("t") => *text += &run(element),
        "tc" => *text += &cell(element),
        "trPr" => *text += &"| ".repeat(element.number("gridBefore").unwrap_or(0).min(MAX_COLUMNS)),
        name => {
            element.children.iter().for_each(|child| write(child, text));
            text.extend(matches!(name, "p" | "tr").then_some('\n'));
        }
    }
}

/// With the formatting that changes what it says: without it, a million would be 106.
fn run(run: &Element) -> String {
    let mut text = inside(run);
    let Some(format) = run.child("rPr").filter(|_| !text.trim().is_empty()) else { return text };
    let font = format.child("rFonts").and_then(|fonts| fonts.attribute("ascii")).unwrap_or_default();
    if SYMBOL_FONTS.iter().any(|family| font.split(' ').next() == Some(family)) {
        text = format!("[in the font {font}: {text}]");
    }
    match format.child("vertAlign").and_then(|position| position.attribute("val")) {
        Some("superscript") => text = format!("^{{{text}}}"),
        Some("subscript") => text = format!("_{{{text}}}"),
        _ => {}
    }
    let has = |name| format.child(name).is_some_and(Element::is_on);
    if has("strike") || has("dstrike") {
        text = format!("~~{text}~~");
    }
    if has("vanish") { format!("[hidden: {text}]") } else { text }
}

/// A merged cell keeps the place of each one that it covers, so the cells after it stay in their columns.
fn cell(cell: &Element) -> String {
    let settings = cell.child("tcPr");
    let goes_on =
        |name| settings.and_then(|it| it.child(name)).is_some_and(|it| it.attribute("val") != Some("restart"));
    let mut text = inside(cell).replace('\n', " ");
    if text.trim().is_empty() && (goes_on("vMerge") || goes_on("hMerge")) {
        text = if goes_on("vMerge") { "[merged up] " } else { "[merged left] " }.into();
    }
    let columns = settings.and_then(|it| it.number("gridSpan")).unwrap_or(1).clamp(1, MAX_COLUMNS);
    text + "| " + &"[merged left] | ".repeat(columns - 1)
}

fn inside(element: &Element) -> String {
    let mut text = String::new();
    element.children.iter().for_each(|child| write(child, &mut text));
    text
}
