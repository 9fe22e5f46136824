//! Asking chardetng, with and without a hint. Where its two answers differ, or rest on little, the guess is doubtful.

use std::collections::HashSet;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{BIG5, Encoding};

use super::Sample;
use super::damage::{Mended, mendings};

/// In bytes that are not ASCII: below this, the user's locale says more than the file does.
const TOO_LITTLE: usize = 8;
/// From here on chardetng is seldom wrong.
const ENOUGH: usize = 16;
/// And from here on it needs no hint.
const PLENTY: usize = 64;
/// A damaged text needs this many whole ones to be taken for Chinese, Japanese or Korean.
const LEAST_WHOLE: usize = 6;
/// This many of one character in a row are a ruled line.
const RULE_LENGTH: usize = 4;
/// For a user whose locale names no country.
const WESTERN: &str = "us";

/// chardetng takes its hint as a country's top-level domain.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Hint {
    country: String,
    is_from_files: bool,
}

/// Why new text that is not ASCII must wait.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Doubt {
    /// The encoding that the file may have instead.
    pub rival: Option<&'static Encoding>,
}

pub(crate) struct Evidence {
    detector: EncodingDetector,
    /// How many bytes that are not ASCII it has seen.
    weight: usize,
    /// The text has faulty bytes in the encoding that it speaks for.
    is_damaged: bool,
}

impl Default for Hint {
    fn default() -> Self {
        Self::of_locale("")
    }
}

impl Hint {
    /// `locale` is a tag such as `zh-Hans-CN`.
    pub fn of_locale(locale: &str) -> Self {
        let is_country = |part: &&str| part.len() == 2 && part.bytes().all(|byte| byte.is_ascii_alphabetic());
        let country = locale.split(['-', '_']).skip(1).find(is_country).unwrap_or(WESTERN);
        Self { country: country.to_ascii_lowercase(), is_from_files: false }
    }

    /// For a file among others that are in `encoding`.
    pub fn of_files(encoding: &'static Encoding) -> Option<Self> {
        let country = match encoding.name() {
            "GBK" => "cn",
            "Big5" => "tw",
            "Shift_JIS" | "EUC-JP" => "jp",
            "EUC-KR" => "kr",
            "windows-1250" => "cz",
            "ISO-8859-2" => "pl",
            "windows-1251" | "KOI8-U" | "IBM866" | "ISO-8859-5" => "ru",
            "windows-1252" => WESTERN,
            "windows-1253" | "ISO-8859-7" => "gr",
            "windows-1254" => "tr",
            "windows-1255" | "ISO-8859-8" => "il",
            "windows-1256" | "ISO-8859-6" => "sa",
            "windows-1257" | "ISO-8859-13" | "ISO-8859-4" => "lt",
            "windows-1258" => "vn",
            "windows-874" => "th",
            _ => return None,
        };
        Some(Self { country: country.into(), is_from_files: true })
    }

    fn usual_encoding(&self) -> &'static Encoding {
        Evidence::of(b"").guess(Some(self))
    }
}

impl Evidence {
    /// Where chardetng names a multi-byte encoding once a few faulty bytes are gone, the text counts without them.
    pub fn of(sample: &[u8]) -> Self {
        let whole = Self::of_all(sample);
        let own = whole.guess(None);
        // chardetng overlooks some faults, mostly in Big5.
        let has_faults = !own.is_single_byte() && !Sample::of(sample).fits(own);
        let is_unsound = own.is_single_byte() || has_faults;
        let mended = mendings(sample).iter().find_map(|round| Self::best_of(round, own, is_unsound));
        mended.filter(|it| it.guess(None) != own).unwrap_or(Self { is_damaged: has_faults, ..whole })
    }

    /// `own` is the guess for the whole text. With `is_unsound` it is single-byte, or the text has faults in it.
    fn best_of(mendings: &[Mended], own: &'static Encoding, is_unsound: bool) -> Option<Self> {
        let least_weight = if is_unsound { LEAST_WHOLE } else { ENOUGH };
        let mut next_best = None;
        for mended in mendings {
            let evidence = Self { is_damaged: true, ..Self::of_all(&mended.bytes) };
            let guess = evidence.guess(None);
            // Mending a sound text for the wrong encoding can break it for its own.
            let is_fair = is_unsound || Sample::of(&mended.bytes).fits(own);
            if guess.is_single_byte() || evidence.weight < least_weight || !is_fair {
                continue;
            }
            if guess == mended.encoding {
                return Some(evidence);
            }
            if own.is_single_byte() || guess == own {
                next_best = next_best.or(Some(evidence));
            }
        }
        next_best
    }

    /// Each word counts once, and a box around a comment not at all: it would outweigh the text inside.
    fn of_all(sample: &[u8]) -> Self {
        let text = without_boxes(sample);
        let mut known = HashSet::new();
        let words = text.split(u8::is_ascii_whitespace).filter(|word| !word.is_ascii() && known.insert(*word));
        let mut fed: Vec<u8> = words.flat_map(|word| [b" ", word]).flatten().copied().collect();
        // Only the sample's last word may be cut in the middle of a character.
        fed.extend(text.last().filter(|last| last.is_ascii_whitespace()));
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(if text.is_ascii() { sample } else { &fed }, false);
        Self { detector, weight: fed.iter().filter(|byte| !byte.is_ascii()).count(), is_damaged: false }
    }

    /// The encoding, if the file shows it with no hint.
    pub fn clear_guess(&self) -> Option<&'static Encoding> {
        (self.weight >= ENOUGH).then(|| self.guess(None))
    }

    pub fn weigh(&self, hint: impl FnOnce() -> Hint) -> (&'static Encoding, Option<Doubt>) {
        let (encoding, doubt) = self.weigh_as_seen(hint);
        (encoding, doubt.or(self.is_damaged.then_some(Doubt { rival: None })))
    }

    /// Whether the text alone says enough for a guess.
    pub fn is_plenty(&self) -> bool {
        self.weight >= PLENTY
    }

    fn weigh_as_seen(&self, hint: impl FnOnce() -> Hint) -> (&'static Encoding, Option<Doubt>) {
        let own = self.guess(None);
        // GBK's symbols have the codes of common characters in Big5, so that guess is always checked.
        if self.is_plenty() && own != BIG5 {
            return (own, None);
        }
        let hint = hint();
        let hinted = self.guess(Some(&hint));
        let is_usual = hinted == hint.usual_encoding();
        if own == hinted {
            // In an alphabet, half as many bytes are as many letters.
            let enough = if own.is_single_byte() { ENOUGH / 2 } else { ENOUGH };
            let is_sure = is_usual || self.weight >= enough;
            return (own, (!is_sure).then_some(Doubt { rival: None }));
        }
        let is_little = self.weight < if hint.is_from_files { ENOUGH } else { TOO_LITTLE };
        let are_both_asian = !own.is_single_byte() && !hinted.is_single_byte();
        let are_both_alphabets = own.is_single_byte() && hinted.is_single_byte();
        if is_little && is_usual && (are_both_asian || (are_both_alphabets && hint.is_from_files)) {
            return (hinted, None);
        }
        let trusts_hint = is_little || (hint.is_from_files && self.weight < PLENTY);
        let (chosen, rival) = if trusts_hint { (hinted, own) } else { (own, hinted) };
        (chosen, Some(Doubt { rival: Some(rival) }))
    }

    fn guess(&self, hint: Option<&Hint>) -> &'static Encoding {
        self.detector.guess(hint.map(|hint| hint.country.as_bytes()), Utf8Detection::Deny)
    }
}

impl Doubt {
    /// Whether `letters` can be written in `guessed` all the same. Between two alphabets they settle it themselves:
    /// either they have the same bytes in both, or they belong to a language that the rival is not made for.
    pub fn allows(self, letters: &str, guessed: &'static Encoding) -> bool {
        let Some(rival) = self.rival.filter(|rival| rival.is_single_byte() && guessed.is_single_byte()) else {
            return letters.is_empty();
        };
        let (in_rival, _, rival_lacks_one) = rival.encode(letters);
        rival_lacks_one || in_rival == guessed.encode(letters).0
    }
}

/// An encoding keeps the lines and corners of boxes in one row of its table, so they share their first byte.
fn without_boxes(sample: &[u8]) -> Vec<u8> {
    let characters = characters(sample);
    let rules = characters.chunk_by(|one, next| one == next).filter(|run| run.len() >= RULE_LENGTH);
    let rows: HashSet<u8> = rules.filter(|run| run[0].len() == 2).map(|run| run[0][0]).collect();
    let is_of_a_box = |character: &[u8]| character.len() == 2 && rows.contains(&character[0]);
    characters
        .into_iter()
        .flat_map(|character| if is_of_a_box(character) { b" " } else { character })
        .copied()
        .collect()
}

/// As if each byte that is not ASCII began a character of two. A run of ASCII stays in one piece.
fn characters(mut rest: &[u8]) -> Vec<&[u8]> {
    let mut characters = Vec::new();
    while !rest.is_empty() {
        let ascii = Encoding::ascii_valid_up_to(rest);
        let is_pair = ascii == 0 && rest.get(1).is_some_and(|second| !second.is_ascii_whitespace());
        let length = if is_pair { 2 } else { ascii.max(1) };
        let (character, later) = rest.split_at(length);
        characters.push(character);
        rest = later;
    }
    characters
}
