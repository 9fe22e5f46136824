//! The parts of a file from which its encoding is told.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use encoding_rs::{DecoderResult, Encoding};

/// A NUL this early makes a file binary, as it does for git.
pub(super) const HEAD_BYTES: usize = 8_000;
/// How much is judged, from the first byte that is not ASCII.
const SAMPLE_BYTES: usize = 256 * 1024;
/// And how much before it: chardetng weighs a letter by its neighbours.
const LEAD_BYTES: usize = 2;

pub(crate) struct Sample<'a> {
    /// The file's start, with any BOM or declaration.
    pub head: Cow<'a, [u8]>,
    pub body: Cow<'a, [u8]>,
}

impl<'a> Sample<'a> {
    pub fn of(bytes: &'a [u8]) -> Self {
        let rest = &bytes[Encoding::ascii_valid_up_to(bytes).saturating_sub(LEAD_BYTES)..];
        Self { head: bytes[..bytes.len().min(HEAD_BYTES)].into(), body: rest[..rest.len().min(SAMPLE_BYTES)].into() }
    }

    /// Gives the same as [`Self::of`] for the whole file, in constant memory. `file` is at its start.
    pub fn read(mut file: impl BufRead) -> io::Result<Self> {
        let start = file.fill_buf()?;
        let head = start[..start.len().min(HEAD_BYTES)].to_vec();
        let mut body = Vec::new();
        loop {
            let chunk = file.fill_buf()?;
            let (ascii, length) = (Encoding::ascii_valid_up_to(chunk), chunk.len());
            body.extend_from_slice(&chunk[ascii.saturating_sub(LEAD_BYTES)..ascii]);
            body.drain(..body.len().saturating_sub(LEAD_BYTES));
            file.consume(ascii);
            if ascii < length || length == 0 {
                file.take((SAMPLE_BYTES - body.len()) as u64).read_to_end(&mut body)?;
                return Ok(Self { head: head.into(), body: body.into() });
            }
        }
    }

    pub fn is_ascii(&self) -> bool {
        self.body.is_ascii()
    }

    /// Valid, or with more continuation bytes in whole characters than stray runs.
    pub fn is_mostly_utf8(&self) -> bool {
        if Encoding::utf8_valid_up_to(&self.body) == self.body.len() {
            return true;
        }
        let count = |(whole, stray): (usize, usize), chunk: std::str::Utf8Chunk| {
            (whole + chunk.valid().len() - chunk.valid().chars().count(), stray + chunk.invalid().len().min(1))
        };
        let (whole, stray) = self.body.utf8_chunks().fold((0, 0), count);
        whole > stray
    }

    /// A few Chinese characters may be valid UTF-8 by chance, as letters of two bytes. Little else is.
    pub fn may_be_utf8_by_chance(&self, real: &'static Encoding) -> bool {
        let as_utf8 = String::from_utf8_lossy(&self.body);
        !real.is_single_byte() && as_utf8.chars().all(|c| c.len_utf8() < 3 || c == '\u{FFFD}')
    }

    /// The sample may end in the middle of a character.
    pub fn fits(&self, encoding: &'static Encoding) -> bool {
        let mut text = String::with_capacity(self.body.len() * 3 + 16);
        let mut decoder = encoding.new_decoder_without_bom_handling();
        decoder.decode_to_string_without_replacement(&self.body, &mut text, false).0 == DecoderResult::InputEmpty
    }

    /// Like [`Self::fits`], but one character in twenty may be damaged.
    pub fn nearly_fits(&self, encoding: &'static Encoding) -> bool {
        let text = encoding.decode_without_bom_handling(&self.body).0;
        let damaged = text.matches(char::REPLACEMENT_CHARACTER).count();
        damaged * 20 <= text.chars().filter(|c| !c.is_ascii()).count()
    }
}
