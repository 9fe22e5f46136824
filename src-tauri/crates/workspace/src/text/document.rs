//! A file's bytes beside their text. Every edit, of every tool, goes through [`Document::spliced`].

use std::collections::HashSet;
use std::ops::Range;
use std::time::{Duration, Instant};

use belay_base::{Error, ErrorCode, Result};
use encoding_rs::{DecoderResult, UTF_8};
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::{Choice, Format};

/// Changed lines up to this size are compared character by character; larger ones at their two ends only.
const FINE_DIFF_BYTES: usize = 4_000;
const DIFF_LIMIT: Duration = Duration::from_secs(2);

pub(crate) struct Document {
    pub bytes: Vec<u8>,
    pub format: Format,
    /// What edits work on. Every line ends in `\n`, unless line ends are literal.
    pub text: String,
    /// The text with the file's own line ends.
    raw: String,
    /// Each undecodable run: where its U+FFFD starts in `raw`, and its bytes.
    holes: Vec<(usize, Range<usize>)>,
    /// The offsets in `text` of each `\n` that stands for `\r\n`.
    crlfs: Vec<usize>,
    pub line_ends: LineEnds,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LineEnds {
    /// Each is written as it is given.
    Literal,
    /// New lines end like the file's own, or with this in a file that has none.
    Following(&'static str),
}

/// New text for a range of a document's text.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Splice {
    pub range: Range<usize>,
    pub text: String,
}

impl Splice {
    /// The same change to `text`, without the lines that it leaves as they are.
    pub fn by_lines(&self, text: &str) -> Vec<Self> {
        let [old, new] = [cut(text, self.range.clone()), &self.text].map(|side| side.split_inclusive('\n').collect());
        let start = self.range.start;
        let piece = |(in_old, in_new): (Range<usize>, Range<usize>)| Self {
            range: start + in_old.start..start + in_old.end,
            text: cut(&self.text, in_new).into(),
        };
        differences(old, new, Instant::now() + DIFF_LIMIT).into_iter().map(piece).collect()
    }
}

impl Document {
    pub fn new(bytes: Vec<u8>, format: Format, line_ends: LineEnds) -> Self {
        let (raw, holes) = decode(&bytes, format);
        let (text, crlfs) = match (line_ends == LineEnds::Literal, raw.contains('\n')) {
            (true, _) => (raw.clone(), Vec::new()),
            (false, false) => (raw.replace('\r', "\n"), Vec::new()),
            (false, true) => {
                let crlfs = raw.match_indices("\r\n").enumerate().map(|(before, (at, _))| at - before);
                (raw.replace("\r\n", "\n"), crlfs.collect())
            }
        };
        Self { bytes, format, text, raw, holes, crlfs, line_ends }
    }

    /// The bytes after `splices`, which are in order and apart. Whatever they leave as it was keeps its bytes.
    // Re-encoding a whole file is lossy: it has stray bytes, mixed line ends, and characters with two codes.
    pub fn spliced(&self, splices: &[Splice], choice: &Choice) -> Result<Vec<u8>> {
        let deadline = Instant::now() + DIFF_LIMIT;
        let pieces = splices.iter().flat_map(|splice| {
            narrow(cut(&self.text, splice.range.clone()), &splice.text, splice.range.start, deadline)
        });
        let pieces: Vec<_> = pieces.collect();
        choice.check(&self.new_letters(&pieces))?;
        let (mut bytes, mut raw) = (self.bytes[..self.format.bom].to_vec(), String::new());
        let mut kept = Cursor { raw: 0, byte: self.format.bom };
        for piece in pieces {
            if !self.holes.is_empty() && piece.text.contains(char::REPLACEMENT_CHARACTER) {
                return Err(refusal(
                    "has bytes that are not text, shown as \u{FFFD}, and this would move or rewrite one",
                ));
            }
            let start = self.advance(kept, self.raw_offset(piece.range.start));
            let text = match piece.text.contains('\n') {
                true => piece.text.replace('\n', self.line_end_near(piece.range.start)),
                false => piece.text,
            };
            bytes.extend_from_slice(&self.bytes[kept.byte..start.byte]);
            bytes.extend(self.format.encode(&text).map_err(|c| self.unwritable(c))?);
            raw.extend([cut(&self.raw, kept.raw..start.raw), &text]);
            kept = self.advance(start, self.raw_offset(piece.range.end));
        }
        bytes.extend_from_slice(&self.bytes[kept.byte..]);
        raw.push_str(cut(&self.raw, kept.raw..self.raw.len()));
        if decode(&bytes, self.format).0 != raw {
            return Err(refusal("has bytes that would run together with the new text, and change its meaning"));
        }
        Ok(bytes)
    }

    /// A character that the file has already gets the bytes that it has there, even if the encoding is mistaken.
    fn new_letters(&self, pieces: &[Splice]) -> String {
        let mut letters: String =
            pieces.iter().flat_map(|piece| piece.text.chars()).filter(|c| !c.is_ascii()).collect();
        if !letters.is_empty() && self.format.encoding != UTF_8 {
            let mut known: HashSet<char> = self.text.chars().filter(|c| !c.is_ascii()).collect();
            letters.retain(|c| known.insert(c));
        }
        letters
    }

    fn raw_offset(&self, offset: usize) -> usize {
        offset + self.crlfs.partition_point(|at| *at < offset)
    }

    /// New lines end like the line in which they are put, or else like the one before it.
    fn line_end_near(&self, offset: usize) -> &'static str {
        let LineEnds::Following(first) = self.line_ends else { return "\n" };
        let (before, after) = self.text.as_bytes().split_at(offset);
        let nearest = memchr::memchr(b'\n', after).map(|at| offset + at).or_else(|| memchr::memrchr(b'\n', before));
        match nearest.map(|at| (self.crlfs.binary_search(&at).is_ok(), self.raw.as_bytes().get(self.raw_offset(at)))) {
            Some((true, _)) => "\r\n",
            Some((false, Some(b'\r'))) => "\r",
            Some(_) => "\n",
            None => first,
        }
    }

    /// Moves on to the byte at which `raw[to..]` starts.
    fn advance(&self, from: Cursor, to: usize) -> Cursor {
        let last_hole = self.holes[..self.holes.partition_point(|(at, _)| *at < to)].last();
        let mut cursor = match last_hole.filter(|(at, _)| *at >= from.raw) {
            Some((at, bytes)) => Cursor { raw: at + char::REPLACEMENT_CHARACTER.len_utf8(), byte: bytes.end },
            None => from,
        };
        if self.format.encoding == UTF_8 {
            return Cursor { raw: to, byte: cursor.byte + to - cursor.raw };
        }
        let mut decoder = self.format.encoding.new_decoder_without_bom_handling();
        while let Some(byte) = self.bytes.get(cursor.byte..=cursor.byte).filter(|_| cursor.raw < to) {
            cursor.raw += decoder.decode_to_utf8_without_replacement(byte, &mut [0; 16], false).2;
            cursor.byte += 1;
        }
        Cursor { raw: to, ..cursor }
    }

    fn unwritable(&self, c: char) -> Error {
        let name = self.format.encoding.name();
        let message =
            format!("is in {name}, which has no {c} (U+{:04X}). Use an escape or another character", c as u32);
        Error::new(ErrorCode::EncodingError, message)
    }
}

#[derive(Clone, Copy)]
struct Cursor {
    raw: usize,
    byte: usize,
}

fn refusal(cause: &str) -> Error {
    Error::new(ErrorCode::EncodingError, format!("{cause}. Edit around them, or read it with the right `encoding`"))
}

fn cut(text: &str, range: Range<usize>) -> &str {
    text.get(range).unwrap_or_default()
}

fn decode(bytes: &[u8], format: Format) -> (String, Vec<(usize, Range<usize>)>) {
    let (mut text, mut holes, mut at) = (String::with_capacity(bytes.len() + 16), Vec::new(), format.bom);
    let mut decoder = format.encoding.new_decoder_without_bom_handling();
    let mut buffer = "\0".repeat(16 * 1024);
    loop {
        let (result, read, written) = decoder.decode_to_str_without_replacement(&bytes[at..], &mut buffer, true);
        text.push_str(cut(&buffer, 0..written));
        at += read;
        match result {
            DecoderResult::InputEmpty => return (text, holes),
            DecoderResult::OutputFull => {}
            DecoderResult::Malformed(length, read_past) => {
                at -= usize::from(read_past);
                holes.push((text.len(), at - usize::from(length)..at));
                text.push(char::REPLACEMENT_CHARACTER);
                decoder = format.encoding.new_decoder_without_bom_handling();
            }
        }
    }
}

/// The least that turns `old`, which starts at `offset`, into `new`.
fn narrow(old: &str, new: &str, offset: usize, deadline: Instant) -> Vec<Splice> {
    let lines = |text| str::split_inclusive(text, '\n').collect();
    let characters = |text| str::split_inclusive(text, |_| true).collect();
    let mut pieces = Vec::new();
    for (in_old, in_new) in differences(lines(old), lines(new), deadline) {
        let (old, new, offset) = (cut(old, in_old.clone()), cut(new, in_new), offset + in_old.start);
        let fine = match old.len().max(new.len()) {
            ..=FINE_DIFF_BYTES => differences(characters(old), characters(new), deadline),
            _ => vec![between_common_ends(old, new)],
        };
        pieces.extend(fine.into_iter().map(|(in_old, in_new)| Splice {
            range: offset + in_old.start..offset + in_old.end,
            text: cut(new, in_new).into(),
        }));
    }
    pieces
}

/// The byte ranges in which two texts differ, given each as its parts.
fn differences(old: Vec<&str>, new: Vec<&str>, deadline: Instant) -> Vec<(Range<usize>, Range<usize>)> {
    let length = |parts: &[&str]| parts.iter().map(|part| part.len()).sum::<usize>();
    let (mut found, mut old_at, mut new_at) = (Vec::new(), 0, 0);
    for op in capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(deadline)) {
        let (old_end, new_end) = (old_at + length(&old[op.old_range()]), new_at + length(&new[op.new_range()]));
        if op.tag() != DiffTag::Equal {
            found.push((old_at..old_end, new_at..new_end));
        }
        (old_at, new_at) = (old_end, new_end);
    }
    found
}

fn between_common_ends(old: &str, new: &str) -> (Range<usize>, Range<usize>) {
    let shared = |(one, other): (char, char)| (one == other).then_some(one.len_utf8());
    let start: usize = old.chars().zip(new.chars()).map_while(shared).sum();
    let rests = [old, new].map(|text| cut(text, start..text.len()).chars().rev());
    let [old_rest, new_rest] = rests;
    let end: usize = old_rest.zip(new_rest).map_while(shared).sum();
    (start..old.len() - end, start..new.len() - end)
}
