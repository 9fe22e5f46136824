//! An encoding and its BOM, and text to and from them. encoding_rs does the work.

use std::borrow::Cow;
use std::io::{self, Read};

use belay_base::{Error, ErrorCode, Result};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::guess::{Evidence, Hint};
use super::sample::{HEAD_BYTES, Sample};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Format {
    pub encoding: &'static Encoding,
    /// The length of the BOM.
    pub bom: usize,
}

impl Format {
    pub const UTF_8: Self = Self { encoding: UTF_8, bom: 0 };

    /// From the bytes alone, for text that has no place in a workspace. None for a binary file.
    pub fn of(bytes: &[u8], default: Option<&'static Encoding>) -> Option<Self> {
        if is_binary(bytes) {
            return None;
        }
        if let Some((encoding, bom)) = Encoding::for_bom(bytes) {
            return Some(Self { encoding, bom });
        }
        let sample = Sample::of(bytes);
        let guess = || Evidence::of(&sample.body).weigh(Hint::default).0;
        Some(Self { encoding: Self::without_guess(&sample, default).unwrap_or_else(guess), bom: 0 })
    }

    /// A file that is said to be in `encoding`. Since `utf-16` names no byte order, a BOM decides that.
    pub fn told(bytes: &[u8], encoding: &'static Encoding) -> Self {
        let agrees = |own| own == encoding || [own, encoding].iter().all(|it| [UTF_16LE, UTF_16BE].contains(it));
        let (encoding, bom) = Encoding::for_bom(bytes).filter(|(own, _)| agrees(*own)).unwrap_or((encoding, 0));
        Self { encoding, bom }
    }

    /// UTF-8 or `default`, if the sample is in one of them.
    pub fn without_guess(sample: &Sample, default: Option<&'static Encoding>) -> Option<&'static Encoding> {
        match default.filter(|default| default.is_ascii_compatible()) {
            Some(default) if sample.is_ascii() => Some(default),
            _ if sample.is_mostly_utf8() => Some(UTF_8),
            default => default.filter(|it| sample.fits(it) || (!it.is_single_byte() && sample.nearly_fits(it))),
        }
    }

    /// Empty for an encoding that has no BOM.
    pub fn bom_bytes(self) -> Vec<u8> {
        self.encode("\u{FEFF}").ok().filter(|bytes| Encoding::for_bom(bytes).is_some()).unwrap_or_default()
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
    let label = match label.to_ascii_lowercase().as_str() {
        "cp874" => "windows-874",
        "cp932" => "shift_jis",
        "cp936" => "gbk",
        "cp949" => "euc-kr",
        "cp950" => "big5",
        _ => label,
    };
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
    !has_bom && memchr::memchr(0, &bytes[..bytes.len().min(HEAD_BYTES)]).is_some()
}
