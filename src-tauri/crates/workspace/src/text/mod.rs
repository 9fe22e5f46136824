//! Between a file's bytes and its text.

mod choice;
mod damage;
mod declared;
mod document;
mod format;
mod guess;
mod neighbours;
mod project;
mod sample;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

pub(crate) use choice::Choice;
pub use choice::{EncodingSource, FileEncoding};
pub(crate) use declared::{Declared, demands_utf8};
pub(crate) use document::{Document, LineEnds, Splice};
pub(crate) use format::{Format, encoding_named};
pub(crate) use guess::{Doubt, Hint};
pub(crate) use neighbours::Neighbours;
pub(crate) use project::{Unwritten, conventions, holds_conventions};
pub(crate) use sample::Sample;

/// Bytes as text, in the encoding that they seem to have.
pub fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    Format::of(bytes, None).unwrap_or(Format::UTF_8).decode(bytes)
}

/// The name of the encoding that a text seems to have.
pub fn encoding_of(bytes: &[u8]) -> &'static str {
    Format::of(bytes, None).unwrap_or(Format::UTF_8).encoding.name()
}

/// The standard's name for the encoding that `label` stands for.
pub fn encoding_name(label: &str) -> belay_base::Result<&'static str> {
    encoding_named(label).map(Encoding::name)
}

pub fn is_text(bytes: &[u8]) -> bool {
    !format::is_binary(bytes)
}

/// The lines of a text in any encoding, each with its end.
pub fn split_lines(bytes: &[u8]) -> Vec<&[u8]> {
    lines_in(bytes, Encoding::for_bom(bytes).map_or(UTF_8, |(encoding, _)| encoding))
}

pub(crate) fn lines_in<'a>(bytes: &'a [u8], encoding: &'static Encoding) -> Vec<&'a [u8]> {
    let (line_feed, carriage_return): (&[u8], &[u8]) = match encoding {
        _ if encoding == UTF_16LE => (b"\n\0", b"\r\0"),
        _ if encoding == UTF_16BE => (b"\0\n", b"\0\r"),
        _ => (b"\n", b"\r"),
    };
    let ends = |end: &[u8]| -> Vec<usize> {
        let aligned = memchr::memmem::find_iter(bytes, end).filter(|at| at % end.len() == 0);
        aligned.map(|at| at + end.len()).collect()
    };
    let ends = Some(ends(line_feed)).filter(|ends| !ends.is_empty()).unwrap_or_else(|| ends(carriage_return));
    let mut start = 0;
    let lines = ends.into_iter().chain([bytes.len()]).map(|end| &bytes[std::mem::replace(&mut start, end)..end]);
    lines.filter(|line| !line.is_empty()).collect()
}
