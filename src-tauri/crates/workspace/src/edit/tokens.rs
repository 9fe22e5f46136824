//! A line as words and marks, and the surroundings by which a mark is known again in a changed line.

use super::lines::indent;
use super::loose::plain_form;
use crate::forms::continues_letter;

/// How many tokens before and after a mark must agree. Any one of these is enough.
const REACHES: [(usize, usize); 3] = [(1, 1), (3, 0), (0, 3)];
pub(super) const COMMENT: char = '#';

/// The quotation mark of the string that a token is in, or [`COMMENT`].
type Region = Option<char>;

pub(super) struct Line<'a> {
    pub tokens: Vec<&'a str>,
    /// The whitespace before each token.
    pub gaps: Vec<&'a str>,
    pub trail: &'a str,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Setting<'a> {
    reach: (usize, usize),
    before: &'a [&'a str],
    /// With the mark itself.
    after: &'a [&'a str],
    /// Whether a word touches it on either side.
    touches: [bool; 2],
    region: Region,
}

impl<'a> Line<'a> {
    pub fn of(mut rest: &'a str) -> Self {
        let (mut tokens, mut gaps) = (Vec::new(), Vec::new());
        loop {
            let mut after = rest.trim_start().chars();
            let Some(first) = after.next() else { return Self { tokens, gaps, trail: rest } };
            let goes_on = |c: char| continues_letter(c) || (kind(first).is_some() && kind(c) == kind(first));
            let later = after.as_str().trim_start_matches(goes_on);
            let whole = rest.split_at(rest.len() - later.len()).0;
            gaps.push(indent(whole));
            tokens.push(whole.trim_start());
            rest = later;
        }
    }

    pub fn settings(&'a self, at: usize, region: Region) -> [Setting<'a>; 3] {
        REACHES.map(|(back, on)| Setting {
            reach: (back, on),
            before: &self.tokens[at.saturating_sub(back)..at],
            after: &self.tokens[at..self.tokens.len().min(at + 1 + on)],
            touches: self.touches(at),
            region,
        })
    }

    pub fn is_inside_word(&self, at: usize) -> bool {
        self.touches(at) == [true, true]
    }

    fn touches(&self, at: usize) -> [bool; 2] {
        let is_word = |at: usize| self.tokens.get(at).is_some_and(|token| token.starts_with(is_in_word));
        [at > 0 && is_word(at - 1) && self.gaps[at].is_empty(), is_word(at + 1) && self.gaps[at + 1].is_empty()]
    }

    /// `form` is the token at `at` as the file has it, or will.
    pub fn region_after(&self, at: usize, form: &str, region: Region) -> Region {
        let is_escaped = at > 0 && self.tokens[at - 1] == "\\";
        let next = self.tokens.get(at + 1).copied();
        match (region, form) {
            _ if is_escaped => region,
            (None, "#" | "--") => Some(COMMENT),
            (None, "/") if matches!(next, Some("/" | "*")) => Some(COMMENT),
            (None, "'" | "\"" | "`") => form.chars().next(),
            (Some(open), _) if open != COMMENT && form.starts_with(open) => None,
            _ => region,
        }
    }
}

#[derive(PartialEq)]
enum Kind {
    Word,
    Dashes,
    Dots,
}

/// Characters of one kind make one token, so that no half of `--` or `->` becomes a long dash.
fn kind(c: char) -> Option<Kind> {
    match plain_form(c) {
        '-' | '<' | '>' => Some(Kind::Dashes),
        '.' | '…' => Some(Kind::Dots),
        _ => is_in_word(c).then_some(Kind::Word),
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}
