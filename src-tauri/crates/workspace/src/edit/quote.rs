//! Where a quote belongs: exactly, or else in the one place that differs only in whitespace and typography.

use std::ops::Range;

use belay_base::{Error, ErrorCode, Result};

use super::exact::{occurrences, splits_compound, splits_word};
use super::lines::{blank, cut, line_start};
use super::{MAX_EDIT_BYTES, Placed, Target, hint, indentation, literal_space, loose, reindent, typography};
use crate::forms::normal_forms;
use crate::text::Splice;

const MAX_REPLACEMENTS: usize = 100_000;
/// How far back the start of a comment is looked for.
const MAX_COMMENT_BYTES: usize = 2_000;
/// With their line break, since a glob has `/*` too.
const BLOCK_COMMENTS: [(&str, &str); 2] = [("/*\n", "*/"), ("<!--\n", "-->")];

pub(super) struct Quote<'a> {
    pub old: &'a str,
    pub new: &'a str,
    pub all: bool,
}

/// Where a quote stands letter for letter.
#[derive(Default)]
struct Exact {
    whole: Vec<Range<usize>>,
    inside_words: Vec<Range<usize>>,
}

impl Quote<'_> {
    pub fn place(&self, target: Target) -> Result<Placed> {
        let text = target.text;
        if self.old.is_empty() && !text.is_empty() {
            let message = "can't be searched for an empty `old_text`. Quote the text beside which the new one goes";
            return Err(Error::new(ErrorCode::InvalidArguments, message));
        }
        let Exact { whole, inside_words } = self.exact(text);
        if self.all && (whole.len() > MAX_REPLACEMENTS || whole.len() as u64 * self.new.len() as u64 > MAX_EDIT_BYTES) {
            let message = "would take over 100,000 replacements or 50 MB of new text. Use a command for this";
            return Err(Error::new(ErrorCode::LimitReached, message));
        }
        if let ([one], false) = (whole.as_slice(), self.all)
            && self.may_mean_another_line(text, one)
        {
            let alike = loose::matches(text, self.old, false);
            if alike.len() > 1 {
                return Err(hint::ambiguous(text, &alike, "quote its whitespace exactly"));
            }
        }
        if let ([one], false) = (whole.as_slice(), self.all)
            && splits_compound(text, one)
        {
            return Err(hint::inside_word(text, one));
        }
        if whole.len() == 1 || (self.all && !whole.is_empty()) {
            let note = (self.all && !inside_words.is_empty()).then(|| hint::left_in_words(text, &inside_words));
            return Ok(Placed { splices: self.splice_each(target, whole)?, note });
        }
        if !whole.is_empty() {
            return Err(hint::ambiguous(text, &whole, "set `replace_all`"));
        }
        let found = if target.exact_only { Vec::new() } else { target.loose_matches(self.old, false) };
        match (found.as_slice(), inside_words.first()) {
            ([one], _) if splits_compound(text, one) => Err(hint::inside_word(text, one)),
            ([one], _) => Ok(self.fit(target, one.clone())?.into()),
            ([], Some(inside)) => Err(hint::inside_word(text, inside)),
            ([], None) => Err(hint::no_match(text, self.old)),
            (several, _) => Err(hint::ambiguous(text, several, "quote its whitespace exactly")),
        }
    }

    fn exact(&self, text: &str) -> Exact {
        let most = if self.all { MAX_REPLACEMENTS } else { hint::NAMED_LINES };
        let mut exact = Exact::default();
        for form in normal_forms(self.old) {
            let (mut count, mut taken_up_to) = (0, 0);
            for range in occurrences(text, &form) {
                if splits_word(text, &range) {
                    exact.inside_words.extend((exact.inside_words.len() <= hint::NAMED_LINES).then_some(range));
                } else if !self.all || range.start >= taken_up_to {
                    (count, taken_up_to) = (count + 1, range.end);
                    exact.whole.push(range);
                }
                if count > most {
                    break;
                }
            }
        }
        exact.whole.sort_by_key(|range| range.start);
        exact
    }

    fn splice_each(&self, target: Target, found: Vec<Range<usize>>) -> Result<Vec<Splice>> {
        let mut splices: Vec<Splice> = Vec::new();
        for range in found {
            let splice = self.splice_at(target, range)?;
            if splices.last().is_some_and(|last| last.range.end > splice.range.start) {
                return Err(hint::ambiguous(target.text, &[splice.range], "quote its whitespace exactly"));
            }
            splices.push(splice);
        }
        Ok(splices)
    }

    fn splice_at(&self, target: Target, range: Range<usize>) -> Result<Splice> {
        let text = target.text;
        let real = cut(text, range.clone());
        if self.cuts_indentation(text, &range) {
            indentation::check_start(text, &range, self.old, self.new)?;
        }
        let is_other_form = real != self.old;
        let spans_lines = self.old.contains('\n') || self.new.contains('\n');
        if !spans_lines && !is_other_form {
            return Ok(Splice { range, text: self.new.into() });
        }
        // The rest of a removed line's indentation would go to the line after it.
        let removes_line = self.new.is_empty() && self.old.ends_with('\n');
        let is_shifted = self.cuts_indentation(text, &range) && (self.old.starts_with([' ', '\t']) || removes_line);
        if (is_shifted || is_other_form) && !blank(real) {
            let start = range.end - real.trim_start().len();
            return self.fit(target, start..start + real.trim().len());
        }
        indentation::check_exact(target, &range, self.old, self.new)?;
        let splice = Splice { range, text: self.new.into() };
        if self.cuts_indentation(text, &splice.range) {
            indentation::check_survivors(text, &splice.range, self.old, &splice)?;
        }
        Ok(splice)
    }

    /// Its indentation is not this line's, or this line is commented out.
    fn may_mean_another_line(&self, text: &str, found: &Range<usize>) -> bool {
        let before = cut(text, line_start(text, found.start)..found.start).trim();
        let above = &text.as_bytes()[found.start.saturating_sub(MAX_COMMENT_BYTES)..found.start];
        let last = |mark: &str| memchr::memmem::rfind(above, mark.as_bytes());
        let is_in_block = BLOCK_COMMENTS.iter().any(|(start, end)| last(start).is_some_and(|at| Some(at) > last(end)));
        let is_commented_out = ["#", "//", ";", "--"].contains(&before) || is_in_block;
        is_commented_out || (self.old.starts_with([' ', '\t']) && self.cuts_indentation(text, found))
    }

    fn cuts_indentation(&self, text: &str, found: &Range<usize>) -> bool {
        // Looks no further back than the whitespace, since one long line may have many matches.
        let before = cut(text, 0..found.start);
        let rest = before.trim_end_matches(|c: char| c != '\n' && c.is_whitespace());
        rest.len() < before.len() && (rest.is_empty() || rest.ends_with('\n')) && !self.old.starts_with('\n')
    }

    fn fit(&self, target: Target, found: Range<usize>) -> Result<Splice> {
        indentation::check_loose(target.text, &found, self.old, self.new, target.syntax)?;
        let [old, new] = typography::respell(target.text, &found, self.old, self.new)?;
        let splice = reindent::fit(target.text, found.clone(), &old, &new);
        indentation::check_survivors(target.text, &found, self.old, &splice)?;
        literal_space::check(target, &found, self.old, self.new, &splice)?;
        Ok(splice)
    }
}
