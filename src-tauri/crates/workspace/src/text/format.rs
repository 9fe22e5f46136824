//! Which encoding a file has. chardetng and encoding_rs decide.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use belay_base::{Error, ErrorCode, Result};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// A NUL this early makes a file binary, as it does for git.
const BINARY_PROBE_BYTES: usize = 8_000;
/// How much is judged, from the first byte that is not ASCII.
const SAMPLE_BYTES: usize = 256 * 1024;
/// And how much before it: chardetng weighs a letter by its neighbours.
const LEAD_BYTES: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Format {
    pub encoding: &'static Encoding,
    /// The length of the BOM.
    pub bom: usize,
}

impl Format {
    pub const UTF_8: Self = Self { encoding: UTF_8, bom: 0 };

    /// None for a binary file.
    pub fn of(bytes: &[u8], default: Option<&'static Encoding>) -> Option<Self> {
        (!is_binary(bytes)).then(|| match Encoding::for_bom(bytes) {
            Some((encoding, bom)) => Self { encoding, bom },
            None => Self::judge(&bytes[Encoding::ascii_valid_up_to(bytes).saturating_sub(LEAD_BYTES)..], default),
        })
    }

    /// Gives the same as [`Self::of`] for the whole file, in constant memory. `file` is at its start.
    pub fn of_stream(mut file: impl BufRead, default: Option<&'static Encoding>) -> io::Result<Option<Self>> {
        let head = file.fill_buf()?;
        if Encoding::for_bom(head).is_some() || is_binary(head) {
            return Ok(Self::of(head, default));
        }
        let mut sample = Vec::new();
        loop {
            let chunk = file.fill_buf()?;
            let (ascii, length) = (Encoding::ascii_valid_up_to(chunk), chunk.len());
            sample.extend_from_slice(&chunk[ascii.saturating_sub(LEAD_BYTES)..ascii]);
            sample.drain(..sample.len().saturating_sub(LEAD_BYTES));
            file.consume(ascii);
            if ascii < length || length == 0 {
                file.take(SAMPLE_BYTES as u64).read_to_end(&mut sample)?;
                return Ok(Some(Self::judge(&sample, default)));
            }
        }
    }

    /// A file that is said to be in `encoding`. Since `utf-16` names no byte order, a BOM decides that.
    pub fn told(bytes: &[u8], encoding: &'static Encoding) -> Self {
        let agrees = |own| own == encoding || [own, encoding].iter().all(|it| [UTF_16LE, UTF_16BE].contains(it));
        let (encoding, bom) = Encoding::for_bom(bytes).filter(|(own, _)| agrees(*own)).unwrap_or((encoding, 0));
        Self { encoding, bom }
    }

    fn judge(rest: &[u8], default: Option<&'static Encoding>) -> Self {
        let sample = &rest[..rest.len().min(SAMPLE_BYTES)];
        let default = default.filter(|default| default.is_ascii_compatible());
        let encoding = match default {
            Some(default) if sample.is_ascii() => default,
            _ if is_mostly_utf8(sample) => UTF_8,
            Some(default) if fits(sample, default) => default,
            _ => {
                let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
                detector.feed(sample, false);
                detector.guess(None, Utf8Detection::Deny)
            }
        };
        Self { encoding, bom: 0 }
    }

    /// For bytes that come after the file's start.
    pub fn bare(self) -> Self {
        Self { bom: 0, ..self }
    }

    /// None for plain UTF-8.
    pub fn label(self) -> Option<String> {
        match (self.encoding == UTF_8, self.bom) {
            (true, 0) => None,
            (true, _) => Some("UTF-8 with BOM".into()),
            (false, _) => Some(self.encoding.name().into()),
        }
    }

    pub fn decode(self, bytes: &[u8]) -> Cow<'_, str> {
        self.encoding.decode_without_bom_handling(bytes.get(self.bom..).unwrap_or_default()).0
    }

    /// `file`, which is at its start, as UTF-8. Stray bytes of a UTF-8 file pass through.
    pub fn decoding<'a>(self, mut file: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
        io::copy(&mut file.by_ref().take(self.bom as u64), &mut io::sink())?;
        if self.encoding == UTF_8 {
            return Ok(Box::new(file));
        }
        Ok(Box::new(DecodeReaderBytesBuilder::new().encoding(Some(self.encoding)).bom_sniffing(false).build(file)))
    }

    /// Fails with the first character that would not read back as itself.
    pub fn encode(self, text: &str) -> Result<Vec<u8>, char> {
        if self.encoding == UTF_16LE {
            return Ok(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
        }
        if self.encoding == UTF_16BE {
            return Ok(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        }
        let exactly = |text: &str| {
            let bytes = self.encoding.encode(text).0;
            (self.encoding.decode_without_bom_handling(&bytes).0 == text).then(|| bytes.into_owned())
        };
        let unwritable = || text.chars().find(|c| exactly(c.encode_utf8(&mut [0; 4])).is_none());
        exactly(text).ok_or_else(|| unwritable().unwrap_or(char::REPLACEMENT_CHARACTER))
    }
}

pub(crate) fn encoding_named(label: &str) -> Result<&'static Encoding> {
    // Python's spellings, such as `utf-16-le` and `latin-1`, differ from the standard's in their hyphens.
    let spellings =
        [label.to_owned(), label.replace('_', "-"), label.replace(['-', '_'], ""), label.replace("16-", "16")];
    spellings.iter().find_map(|label| Encoding::for_label_no_replacement(label.as_bytes())).ok_or_else(|| {
        let message = format!("`{label}` is no encoding. Use a name such as utf-8, utf-16le, gbk or windows-1252.");
        Error::new(ErrorCode::InvalidArguments, message)
    })
}

pub(super) fn is_binary(bytes: &[u8]) -> bool {
    // UTF-32, which encoding_rs does not have, starts like UTF-16.
    let has_bom = Encoding::for_bom(bytes).is_some() && !bytes.starts_with(b"\xFF\xFE\0\0");
    !has_bom && memchr::memchr(0, &bytes[..bytes.len().min(BINARY_PROBE_BYTES)]).is_some()
}

/// Valid, or with more continuation bytes in whole characters than stray runs.
fn is_mostly_utf8(sample: &[u8]) -> bool {
    if Encoding::utf8_valid_up_to(sample) == sample.len() {
        return true;
    }
    let count = |(whole, stray): (usize, usize), chunk: std::str::Utf8Chunk| {
        (whole + chunk.valid().len() - chunk.valid().chars().count(), stray + chunk.invalid().len().min(1))
    };
    let (whole, stray) = sample.utf8_chunks().fold((0, 0), count);
    whole > stray
}

/// The sample may end in the middle of a character.
fn fits(sample: &[u8], encoding: &'static Encoding) -> bool {
    let mut text = String::with_capacity(sample.len() * 3 + 16);
    let mut decoder = encoding.new_decoder_without_bom_handling();
    decoder.decode_to_string_without_replacement(sample, &mut text, false).0 == DecoderResult::InputEmpty
}
