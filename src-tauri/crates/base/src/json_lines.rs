//! Reading one JSON message a line from another program.

use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

use crate::{Error, ErrorCode, Result};

const MAX_LINE_BYTES: u64 = 200_000_000;
const ESCAPE_BYTES: usize = 6;

pub enum Line {
    Whole(Vec<u8>),
    /// It was skipped. The error is for the sender.
    TooLong(Error),
}

/// None at the end of the input.
pub async fn read_line(input: &mut (impl AsyncBufRead + Unpin)) -> Result<Option<Line>> {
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
    mend_surrogates(&mut bytes);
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
