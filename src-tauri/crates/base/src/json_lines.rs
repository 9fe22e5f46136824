//! Reading one JSON message a line from another program.

use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

use crate::{Error, ErrorCode, Result};

const MAX_LINE_BYTES: u64 = 200_000_000;
const ESCAPE_BYTES: usize = 6;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub enum Line {
    Whole(Vec<u8>),
    /// It was skipped. The error is for the sender.
    TooLong(Error),
}

/// The next line that is not blank, without a byte order mark. None at the end of the input.
pub async fn read_line(input: &mut (impl AsyncBufRead + Unpin)) -> Result<Option<Line>> {
    loop {
        let mut bytes = match read_raw_line(input).await? {
            Some(Line::Whole(bytes)) => bytes,
            other => return Ok(other),
        };
        if bytes.starts_with(BYTE_ORDER_MARK) {
            bytes.drain(..BYTE_ORDER_MARK.len());
        }
        if !bytes.trim_ascii().is_empty() {
            mend_surrogates(&mut bytes);
            return Ok(Some(Line::Whole(bytes)));
        }
    }
}

async fn read_raw_line(input: &mut (impl AsyncBufRead + Unpin)) -> Result<Option<Line>> {
    let mut bytes = Vec::new();
    let mut is_too_long = false;
    loop {
        let count = (&mut *input).take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes).await;
        let count = count.map_err(|error| Error::io("Standard input", &error))?;
        if (count as u64) < MAX_LINE_BYTES || bytes.ends_with(b"\n") {
            break;
        }
        is_too_long = true;
        bytes.clear();
    }
    if is_too_long {
        let error = Error::new(ErrorCode::LimitReached, "The line is longer than 200 MB. Send less at once.");
        return Ok(Some(Line::TooLong(error)));
    }
    Ok((!bytes.is_empty()).then_some(Line::Whole(bytes)))
}

/// JavaScript writes half a surrogate pair, as a cut emoji leaves it, as an escape that no Rust string can hold.
/// This turns each into that of U+FFFD.
fn mend_surrogates(json: &mut [u8]) {
    let mut at = 0;
    while let Some(byte) = json.get(at) {
        if *byte != b'\\' {
            at += 1;
            continue;
        }
        match (code_unit(json, at), code_unit(json, at + ESCAPE_BYTES)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => at += 2 * ESCAPE_BYTES,
            (Some(0xD800..=0xDFFF), _) => {
                json[at..at + ESCAPE_BYTES].copy_from_slice(br"\ufffd");
                at += ESCAPE_BYTES;
            }
            // The escaped letter may be a backslash itself.
            _ => at += 2,
        }
    }
}

fn code_unit(json: &[u8], at: usize) -> Option<u16> {
    let digits = json.get(at..at + ESCAPE_BYTES)?.strip_prefix(br"\u")?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}
