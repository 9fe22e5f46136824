//! The part of a file that a hunk's anchors name.

use std::ops::Range;

use belay_base::Result;

use super::blocks::{block_end, introduced_end, reach};
use super::exact::{occurrences, splits_word};
use super::lines::{blank, cut, filled, line_start, lines_from, whole_lines, width};
use super::pending::Pending;
use super::{Syntax, Target, hint, loose};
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
    /// The end of its block; or, if it opens none, of the lines that belong with it.
    pub end: usize,
    /// git names the last line above a hunk that looks like a definition, whether or not the hunk is in its block.
    /// This is where the last hunk can start that git would give this name.
    pub named_until: usize,
    pub opens_block: bool,
}

/// Each place in which all anchors are found, every one inside the block of the one before it.
/// A patch names lines as they were before its first hunk, unless it names one that it has added.
pub(super) fn scopes(target: Target, anchors: &[Anchor]) -> Result<Vec<Scope>> {
    let Target { text, syntax, history, .. } = target;
    if let Some(history) = history.filter(|_| !anchors.is_empty())
        && let Ok(scopes) = scopes_in(history.first_text, syntax, anchors)
    {
        return Ok(scopes.into_iter().map(|scope| scope.now(history.pending, text)).collect());
    }
    scopes_in(text, syntax, anchors)
}

fn scopes_in(text: &str, syntax: Syntax, anchors: &[Anchor]) -> Result<Vec<Scope>> {
    let mut scopes = vec![Scope { head: 0..0, end: text.len(), named_until: text.len(), opens_block: true }];
    for anchor in anchors {
        let is_inside = |head: &Range<usize>| scopes.iter().any(|it| (it.head.end..it.end).contains(&head.start));
        let mut heads = anchor.find(text, is_inside);
        if heads.is_empty() {
            return Err(hint::no_anchor(text, anchor.text()));
        }
        heads.sort_by_key(|head| head.start);
        let scope = |(at, head): (usize, &Range<usize>)| {
            let next_head = heads.get(at + 1).map_or(text.len(), |next| next.start.max(head.end));
            Scope::of(text, syntax, head.clone(), next_head)
        };
        scopes = heads.iter().enumerate().map(scope).collect();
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
    /// From `next_head` on, another place with the same anchor takes over.
    fn of(text: &str, syntax: Syntax, head: Range<usize>, next_head: usize) -> Self {
        let own_lines = lines_from(text, head.start).take_while(|(at, _)| *at < head.end);
        let starts: Vec<usize> = own_lines.filter(|(_, line)| !blank(line)).map(|(at, _)| at).collect();
        let reaches_on = |end: &usize| filled(cut(text, head.end..*end)).next().is_some() || starts.len() == 1;
        let block = starts.iter().find_map(|start| block_end(text, *start, syntax).filter(reaches_on));
        let own_part = cut(text, 0..next_head);
        let end = match block {
            Some(end) if cut(text, head.clone()).trim_start().starts_with(['@', '#']) && syntax.is_code() => {
                introduced_end(text, head.start, syntax).unwrap_or(end).max(end)
            }
            Some(end) => end,
            None => {
                let last_outermost = starts.iter().rev().min_by_key(|start| width(cut(text, **start..head.end)));
                reach(own_part, last_outermost.copied().unwrap_or(head.start), syntax).max(head.end)
            }
        };
        let named_until = next_named_by_git(own_part, syntax, &head);
        Self { head, end, named_until, opens_block: block.is_some() }
    }

    /// The same place in `text`, which is that of `pending` with its last line ended.
    fn now(self, pending: &Pending, text: &str) -> Self {
        let ended = |offset: usize| if offset == pending.text.len() { text.len() } else { offset };
        let start = pending.start_now(self.head.start);
        let head = start..ended(pending.end_now(self.head.end)).max(start);
        let end = ended(pending.end_now(self.end)).max(head.end);
        Self { head, end, named_until: ended(pending.start_now(self.named_until)), ..self }
    }

    /// Whether git would put the anchor after the numbers of a hunk that starts at `start`.
    pub fn is_named_by_git(&self, start: usize) -> bool {
        (self.head.end..=self.named_until).contains(&start)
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

/// By default git names lines that start with a letter. For some languages it can be set to name others.
fn next_named_by_git(text: &str, syntax: Syntax, head: &Range<usize>) -> usize {
    let own = cut(text, head.clone());
    let has_letter_first = |line: &str| line.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_' || c == '$');
    let is_alike =
        |line: &str| !blank(line) && width(line) <= width(own) && (has_letter_first(line) || !has_letter_first(own));
    let mut later = lines_from(text, head.end);
    later.find(|(at, line)| is_alike(line) && block_end(text, *at, syntax).is_some()).map_or(text.len(), |(at, _)| at)
}
