//! The text of a PDF. pdf-extract panics on many a file, and recurses without end on some.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use pdf_extract::content::Content;
use pdf_extract::{Dictionary, Document, Object, ObjectId, PlainTextOutput, output_doc_page};

const LIMIT: Duration = Duration::from_secs(60);
const STACK_BYTES: usize = 64 * 1024 * 1024;
/// Of pages in their tree, and of forms in forms.
const MAX_NESTING: usize = 64;

pub(super) fn text(bytes: Vec<u8>) -> Result<String, String> {
    let (sender, extracted) = mpsc::channel();
    let deadline = Instant::now() + LIMIT;
    let parse = move || drop(sender.send(pages(&bytes, deadline)));
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(parse).map_err(|error| error.to_string())?;
    let pages = extracted.recv_timeout(LIMIT).map_err(|error| match error {
        RecvTimeoutError::Timeout => "the PDF takes more than a minute",
        RecvTimeoutError::Disconnected => "the PDF is damaged",
    })??;
    if pages.iter().flatten().all(|page| page.trim().is_empty()) {
        return Err("the PDF is damaged, or holds no text, as with a scan".into());
    }
    let shown = |(at, page): (usize, &Option<String>)| match page {
        Some(text) => format!("[page {}]\n{}\n", at + 1, text.trim()),
        None => format!("[page {} can't be read]\n", at + 1),
    };
    Ok(pages.iter().enumerate().map(shown).collect())
}

/// A page that fails costs only itself.
fn pages(bytes: &[u8], deadline: Instant) -> Result<Vec<Option<String>>, String> {
    let damaged = |error| format!("the PDF is damaged or encrypted ({error})");
    let mut document = Document::load_mem(bytes).map_err(damaged)?;
    if document.is_encrypted() {
        document.decrypt("").map_err(damaged)?;
    }
    let page = |(number, id)| {
        let mut text = String::new();
        let extract = || {
            page_ends(&document, id, deadline)?;
            output_doc_page(&document, &mut PlainTextOutput::new(&mut text), number).ok()
        };
        catch_unwind(AssertUnwindSafe(extract)).ok().flatten().map(|()| text)
    };
    Ok(document.get_pages().into_iter().map(page).collect())
}

/// None for a page that is its own ancestor, or whose forms draw themselves: an overflowed stack can't be caught.
fn page_ends(document: &Document, page: ObjectId, deadline: Instant) -> Option<()> {
    let lineage =
        std::iter::successors(document.get_dictionary(page).ok(), |node| dictionary(document, node, b"Parent"));
    if lineage.clone().nth(MAX_NESTING).is_some() || Instant::now() > deadline {
        return None;
    }
    let Some(resources) = lineage.into_iter().find_map(|node| dictionary(document, node, b"Resources")) else {
        return Some(());
    };
    forms_end(document, &document.get_page_content(page).ok()?, resources, MAX_NESTING, deadline)
}

fn forms_end(
    document: &Document,
    content: &[u8],
    resources: &Dictionary,
    depth: usize,
    deadline: Instant,
) -> Option<()> {
    let depth = depth.checked_sub(1).filter(|_| Instant::now() < deadline)?;
    let Some(forms) = dictionary(document, resources, b"XObject") else { return Some(()) };
    let operations = Content::decode(content).map(|content| content.operations).unwrap_or_default();
    for drawing in operations.iter().filter(|operation| operation.operator == "Do") {
        let name = drawing.operands.first()?.as_name().ok()?;
        let form = forms.get_deref(name, document).and_then(Object::as_stream).ok()?;
        let unpacked = form.filters().and_then(|_| form.decompressed_content());
        let own = dictionary(document, &form.dict, b"Resources").unwrap_or(resources);
        forms_end(document, unpacked.as_ref().unwrap_or(&form.content), own, depth, deadline)?;
    }
    Some(())
}

fn dictionary<'a>(document: &'a Document, holder: &'a Dictionary, key: &[u8]) -> Option<&'a Dictionary> {
    holder.get_deref(key, document).and_then(Object::as_dict).ok()
}
