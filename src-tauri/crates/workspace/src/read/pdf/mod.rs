//! The text of a PDF, by page. hayro interprets the file, and says which character each glyph stands for.

mod page_text;
mod unmapped;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use hayro_interpret::hayro_syntax::object::{self, Array, Dict, Name, Object, Stream};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};
use hayro_interpret::{Context, InterpreterCache, InterpreterSettings, InterpreterWarning, interpret_page};
use kurbo::{Affine, Rect};

use page_text::PageText;
use unmapped::Unmapped;

pub(super) fn text(bytes: Vec<u8>) -> Result<String, String> {
    let pdf = Pdf::new(bytes).map_err(|error| match error {
        LoadPdfError::Decryption(_) => "the PDF is encrypted, and needs a password",
        LoadPdfError::Invalid => "the PDF is damaged",
    })?;
    let cache = InterpreterCache::new();
    let mut unmapped = Unmapped::new(&pdf);
    let mut text = String::new();
    let mut has_text = false;
    for (at, page) in pdf.pages().iter().enumerate() {
        let number = at + 1;
        // A page that fails costs only itself.
        match catch_unwind(AssertUnwindSafe(|| read(page, &cache, &mut unmapped))) {
            Ok((remarks, lines)) => {
                has_text |= !lines.is_empty();
                text += &format!("[page {number}{remarks}]\n{lines}");
            }
            Err(_) => text += &format!("[page {number} can't be read]\n"),
        }
    }
    if !has_text {
        return Err("the PDF is damaged, or holds no text, as with a scan".into());
    }
    Ok(text)
}

/// What the page has that its text does not show, and that text.
fn read<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>, unmapped: &mut Unmapped) -> (String, String) {
    let lost_font = Arc::new(AtomicBool::new(false));
    let flag = lost_font.clone();
    let on_warning = move |warning| {
        flag.fetch_or(matches!(warning, InterpreterWarning::UnsupportedFont), Relaxed);
    };
    let settings = InterpreterSettings { warning_sink: Arc::new(on_warning), ..InterpreterSettings::default() };
    let paper = page.media_box();
    let paper = Rect::new(paper.x0, paper.y0, paper.x1, paper.y1);
    let mut context = Context::new(Affine::IDENTITY, paper, cache, page.xref(), settings);
    let mut text = PageText::new(unmapped);
    interpret_page(page, &mut context, &mut text);
    let lines: String = text.lines().map(|line| line + "\n").collect();
    let undecoded = format!("; {} characters can't be decoded, and are shown as \u{FFFD}", text.undecoded);
    let remarks = [
        (text.undecoded > 0, undecoded.as_str()),
        (lost_font.load(Relaxed), "; a font can't be read, so text may be missing"),
        (is_damaged(page), "; it is damaged, so text may be missing"),
        (lines.is_empty(), "; no text was found"),
        (text.has_images, "; its images are not read"),
        (has_annotation(page, is_comment), "; its comments are not read"),
        (has_annotation(page, is_filled_field), "; what was typed into its form may be missing"),
    ];
    (remarks.into_iter().filter_map(|(holds, remark)| holds.then_some(remark)).collect(), lines)
}

/// hayro passes over a part of a page that it can't unpack.
fn is_damaged(page: &Page) -> bool {
    let is_lost = |part: Object| part.into_stream().is_none_or(|stream: Stream| stream.decoded_data().is_err());
    match page.raw().get::<Array>("Contents") {
        Some(parts) => parts.iter::<Object>().any(is_lost),
        None => page.raw().contains_key("Contents") && page.page_stream().is_none(),
    }
}

fn has_annotation(page: &Page, is_wanted: fn(&Dict) -> bool) -> bool {
    page.raw().get::<Array>("Annots").is_some_and(|all| all.iter::<Dict>().any(|annotation| is_wanted(&annotation)))
}

fn is_comment(annotation: &Dict) -> bool {
    let is_control = annotation.get::<Name>("Subtype").is_some_and(|kind| ["Link", "Widget"].contains(&kind.as_str()));
    !is_control && has_text(annotation, "Contents")
}

/// A field's value is read only where the file also says how to draw it.
fn is_filled_field(annotation: &Dict) -> bool {
    has_text(annotation, "V") || annotation.get::<Dict>("Parent").is_some_and(|field| has_text(&field, "V"))
}

fn has_text(holder: &Dict, key: &str) -> bool {
    holder.get::<object::String>(key).is_some_and(|text| !text.as_bytes().is_empty())
}
