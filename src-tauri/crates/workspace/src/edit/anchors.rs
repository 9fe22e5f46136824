//! The part of a file that a hunk's anchors name.

use std::ops::Range;

use belay_base::Result;

use super::blocks::{block_end, enclosing_end, one_line_definition_end};
use super::exact::{occurrences, splits_word};
use super::lines::{blank, cut, filled, line_start, lines_from, whole_lines};
use super::{Target, hint, loose};
use crate::forms::normal_forms;

/// More than this many places are never told apart.
const MAX_SCOPES: usize = 1_000;

/// Lines that come before a hunk.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Anchor {
    /// The text after `@@`: a line, or its start.
    Named(String),
    /// A hunk that changes nothing.
    Context(String),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Scope {
    /// The innermost anchor's own lines.
    pub head: Range<usize>,
    /// The end of its block; or, if it opens none, of the block that it is in.
    pub end: usize,
    pub opens_block: bool,
}

/// Each place in which all anchors are found, every one inside the block of the one before it.
pub(super) fn scopes(target: Target, anchors: &[Anchor]) -> Result<Vec<Scope>> {
    let text = target.text;
    let mut scopes = vec![Scope { head: 0..0, end: text.len(), opens_block: true }];
    for anchor in anchors {
        let is_inside = |head: &Range<usize>| scopes.iter().any(|it| (it.head.end..it.end).contains(&head.start));
        let heads = anchor.find(text, is_inside);
        if heads.is_empty() {
            return Err(hint::no_anchor(text, anchor.text()));
        }
        scopes = heads.into_iter().map(|head| Scope::of(target, head)).collect();
    }
    Ok(scopes)
}

impl Anchor {
    pub fn text(&self) -> &str {
        let (Self::Named(text) | Self::Context(text)) = self;
        text
    }

    /// Whole lines that are the anchor come before those that only start with it.
    fn find(&self, text: &str, is_inside: impl Fn(&Range<usize>) -> bool) -> Vec<Range<usize>> {
        let mut found = loose::matches(text, self.text(), true);
        found.retain(&is_inside);
        if let (Self::Named(start), []) = (self, found.as_slice()) {
            let starts_line = |range: &Range<usize>| blank(cut(text, line_start(text, range.start)..range.start));
            // git cuts the line that it names at 80 bytes, wherever that is.
            let is_cut = start.len() >= 78;
            let fits = |range: &Range<usize>| starts_line(range) && (is_cut || !splits_word(text, range));
            for form in normal_forms(start) {
                found.extend(occurrences(text, &form).filter(fits).filter(&is_inside).take(MAX_SCOPES));
            }
        }
        found.iter().map(|range| whole_lines(text, range)).collect()
    }
}

impl Scope {
    fn of(Target { text, syntax, .. }: Target, head: Range<usize>) -> Self {
        let own_lines = lines_from(text, head.start).take_while(|(at, _)| *at < head.end);
        let starts: Vec<usize> = own_lines.filter(|(_, line)| !blank(line)).map(|(at, _)| at).collect();
        let reaches_on = |end: &usize| filled(cut(text, head.end..*end)).next().is_some() || starts.len() == 1;
        let block = starts.iter().find_map(|start| block_end(text, *start, syntax).filter(reaches_on));
        let of_one_line = || one_line_definition_end(text, head.start, syntax).filter(|_| starts.len() == 1);
        let end = block.or_else(of_one_line).unwrap_or_else(|| enclosing_end(text, head.start, syntax).max(head.end));
        Self { head, end, opens_block: block.is_some() }
    }

    /// A hunk's context may take in the anchor itself, or go on beyond the block.
    pub fn holds(&self, hunk: &Range<usize>) -> bool {
        hunk.end > self.head.start && hunk.start < self.end
    }

    /// Where a line that opens no block is followed by the next of its kind, as one `impl` is by another.
    pub fn next_of_kind(&self, text: &str) -> usize {
        let first_word = cut(text, self.head.clone()).split_whitespace().next();
        let is_alike = |line: &str| !self.opens_block && line.split_whitespace().next() == first_word;
        lines_from(text, self.head.end).find(|(_, line)| is_alike(line)).map_or(self.end, |(at, _)| at)
    }
}
