//! A text without its cut characters and stray bytes. One of those is enough to turn chardetng from its encoding.

use encoding_rs::{BIG5, EUC_JP, EUC_KR, Encoding, GBK, SHIFT_JIS};

/// This many faults are few in any text.
const FEW_FAULTS: usize = 2;
/// And so is one among this many bytes that are not ASCII.
const BYTES_PER_FAULT: usize = 30;

pub(super) struct Mended {
    pub encoding: &'static Encoding,
    pub bytes: Vec<u8>,
}

/// For each multi-byte encoding in which `sample` has a few faults: the text without the words that hold them, since
/// a lost byte garbles the rest of its word. Then the same without only the faults, for a text of few words.
pub(super) fn mendings(sample: &[u8]) -> [Vec<Mended>; 2] {
    let most = FEW_FAULTS.max(sample.iter().filter(|byte| !byte.is_ascii()).count() / BYTES_PER_FAULT);
    let mut damaged = Vec::new();
    for encoding in [GBK, SHIFT_JIS, EUC_KR, BIG5, EUC_JP] {
        let text = encoding.decode_without_bom_handling(sample).0;
        let faults = text.matches(is_fault).take(most + 1).count();
        if (1..=most).contains(&faults) {
            damaged.push((faults, encoding, text));
        }
    }
    damaged.sort_by_key(|(faults, ..)| *faults);
    let (mut by_words, mut by_characters) = (Vec::new(), Vec::new());
    for (_, encoding, text) in damaged {
        let mended = |text: String| Mended { encoding, bytes: encoding.encode(&text).0.into_owned() };
        let words = text.split_inclusive(|c: char| c.is_ascii_whitespace());
        by_words.push(mended(words.filter(|word| !word.contains(is_fault)).collect()));
        by_characters.push(mended(text.replace(is_fault, "")));
    }
    [by_words, by_characters]
}

/// Half a character and the `\` after it are often a valid code, but one for private use.
fn is_fault(c: char) -> bool {
    matches!(c, char::REPLACEMENT_CHARACTER | '\u{E000}'..='\u{F8FF}')
}
