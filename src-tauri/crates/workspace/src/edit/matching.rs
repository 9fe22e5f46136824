//! Finding where an edit belongs: exactly, or else in the one place that differs only in whitespace and typography.

use std::ops::Range;

use belay_base::{Error, ErrorCode, Result};

use super::{MAX_EDIT_BYTES, hint, loose, reindent};
use crate::text::Splice;

const NAMED_LINES: usize = 10;
const MAX_REPLACEMENTS: usize = 100_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edit {
    old: String,
    new: String,
    pub(super) all: bool,
    hunk: Option<Placement>,
}

/// A patch's hunk covers whole lines, and comes after the one before it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Placement {
    /// Lines that come before it, such as its function's first. It goes to the first exact match after them.
    pub after: Vec<String>,
    pub at_end: bool,
}

impl Edit {
    pub fn new(old: &str, new: &str, all: bool) -> Self {
        Self { old: old.replace("\r\n", "\n"), new: new.replace("\r\n", "\n"), all, hunk: None }
    }

    /// `old` and `new` are whole lines, each with its `\n`.
    pub(super) fn hunk(old: String, new: String, placement: Placement) -> Self {
        Self { old, new, all: false, hunk: Some(placement) }
    }

    pub(super) fn locate(&self, text: &str, cursor: usize, exact_only: bool) -> Result<Vec<Splice>> {
        match &self.hunk {
            Some(placement) => self.locate_hunk(text, cursor, placement, exact_only).map(|splice| vec![splice]),
            None => self.locate_text(text, exact_only),
        }
    }

    fn locate_text(&self, text: &str, exact_only: bool) -> Result<Vec<Splice>> {
        if self.old.is_empty() && !text.is_empty() {
            let message = "can't be searched for an empty `old_text`. Quote the text beside which the new one goes";
            return Err(Error::new(ErrorCode::InvalidArguments, message));
        }
        let exact: Vec<_> = match self.all {
            true => text
                .match_indices(&self.old)
                .map(|(at, _)| at..at + self.old.len())
                .take(MAX_REPLACEMENTS + 1)
                .collect(),
            false => occurrences(text, &self.old).take(NAMED_LINES + 1).collect(),
        };
        if self.all && (exact.len() > MAX_REPLACEMENTS || exact.len() as u64 * self.new.len() as u64 > MAX_EDIT_BYTES) {
            let message = "would take over 100,000 replacements or 50 MB of new text. Use a command for this";
            return Err(Error::new(ErrorCode::LimitReached, message));
        }
        if exact.len() == 1 || (self.all && !exact.is_empty()) {
            return Ok(exact.into_iter().map(|range| Splice { range, text: self.new.clone() }).collect());
        }
        let found = if exact.is_empty() && !exact_only { loose::matches(text, &self.old, false) } else { exact };
        Ok(vec![reindent::fit(text, self.only(text, found)?, &self.old, &self.new)])
    }

    fn locate_hunk(&self, text: &str, cursor: usize, placement: &Placement, exact_only: bool) -> Result<Splice> {
        // With its last line ended, the end of the text is no special case.
        let ended = if text.is_empty() || text.ends_with('\n') { text.to_owned() } else { format!("{text}\n") };
        let mut from = 0..cursor.min(text.len());
        for line in &placement.after {
            from = hint::line_after(&ended, if from.start == 0 { from.end } else { from.start }, line)
                .ok_or_else(|| hint::no_match(text, line))?;
        }
        let splice = if self.old.is_empty() {
            let at = if placement.after.is_empty() || placement.at_end { ended.len() } else { from.end };
            Splice { range: at..at, text: self.new.clone() }
        } else {
            let start = if placement.after.is_empty() { from.end } else { from.start };
            let choose = |found| placement.choose(&ended, found, start);
            let at_line_start = |range: &Range<usize>| range.start == 0 || ended.as_bytes()[range.start - 1] == b'\n';
            let mut exact = choose(occurrences(&ended, &self.old).filter(at_line_start).collect());
            if !placement.after.is_empty() {
                exact.truncate(1);
            }
            if exact.is_empty() && !exact_only {
                let found = choose(loose::matches(&ended, &self.old, true));
                // The break before a hunk is on both of its sides, so it never goes in place of a blank line.
                let [old, new] = [&self.old, &self.new].map(|side| format!("\n{side}"));
                reindent::fit(&ended, self.only(text, found)?, &old, &new)
            } else {
                Splice { range: self.only(text, exact)?, text: self.new.clone() }
            }
        };
        Ok(within(text, splice))
    }

    fn only(&self, text: &str, found: Vec<Range<usize>>) -> Result<Range<usize>> {
        match found.as_slice() {
            [] => Err(hint::no_match(text, &self.old)),
            [one] => Ok(one.clone()),
            several => {
                let mut lines: Vec<_> = several
                    .iter()
                    .take(NAMED_LINES)
                    .map(|range| hint::line_number(text, range.start).to_string())
                    .collect();
                lines.extend((several.len() > NAMED_LINES).then(|| "more".into()));
                let advice = match self.hunk {
                    Some(_) => "name its function after `@@`",
                    None if text.contains(&self.old) => "set `replace_all`",
                    None => "quote its whitespace exactly",
                };
                let message = format!(
                    "has that text more than once, at lines {}. Quote more of the lines around it, or {advice}",
                    lines.join(", ")
                );
                Err(Error::new(ErrorCode::AmbiguousMatch, message))
            }
        }
    }
}

impl Placement {
    /// The matches that this placement leaves. Hunks that are out of order still apply where they are unique.
    fn choose(&self, text: &str, mut found: Vec<Range<usize>>, from: usize) -> Vec<Range<usize>> {
        if self.at_end {
            found.retain(|range| text.get(range.end..).is_some_and(|rest| rest.trim().is_empty()));
        }
        if !self.after.is_empty() || found.iter().any(|range| range.start >= from) {
            found.retain(|range| range.start >= from);
        }

        found
    }
}

/// Every occurrence, overlapping ones too.
pub(super) fn occurrences<'a>(text: &'a str, part: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let finder = memchr::memmem::Finder::new(part);
    let mut from = 0;
    std::iter::from_fn(move || {
        let at = from + finder.find(text.as_bytes().get(from..)?)?;
        from = at + 1;
        Some(at..at + part.len())
    })
}

/// Takes the final newline that `text` does not have back out of a splice.
fn within(text: &str, Splice { range, text: mut new }: Splice) -> Splice {
    if range.end <= text.len() {
        return Splice { range, text: new };
    }
    let is_deletion = new.is_empty();
    new.truncate(new.strip_suffix('\n').unwrap_or(&new).len());
    let start = match (range.start > text.len(), is_deletion) {
        (true, _) => {
            new.insert(0, '\n');
            text.len()
        }
        (false, true) => range.start.saturating_sub(1),
        (false, false) => range.start,
    };
    Splice { range: start..text.len(), text: new }
}
