//! The lines that a search keeps of one file.

use std::io;

use belay_base::text::{head, tail};
use grep_matcher::Matcher;
use grep_regex::RegexMatcher;
use grep_searcher::{Searcher, Sink, SinkContext, SinkMatch};

/// How much of a long line is shown before and after the start of its match.
const SHOWN_AROUND: (usize, usize) = (100, 200);

#[derive(Debug, PartialEq)]
pub struct FoundLine {
    pub number: u64,
    pub text: String,
    /// Otherwise it is context.
    pub is_match: bool,
    pub is_cut: bool,
}

pub(super) struct Hits<'a> {
    pub matcher: &'a RegexMatcher,
    pub max_lines: usize,
    pub goes_on: &'a dyn Fn() -> bool,
    pub lines: Vec<FoundLine>,
    /// Matching lines, those that were not kept included.
    pub matches: usize,
}

impl Sink for Hits<'_> {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, found: &SinkMatch) -> io::Result<bool> {
        for (line, number) in found.lines().zip(found.line_number().unwrap_or(1)..) {
            self.matches += 1;
            self.keep(number, line, true);
        }
        if (self.goes_on)() { Ok(true) } else { Err(io::ErrorKind::TimedOut.into()) }
    }

    fn context(&mut self, _: &Searcher, context: &SinkContext) -> io::Result<bool> {
        self.keep(context.line_number().unwrap_or(1), context.bytes(), false);
        Ok(true)
    }
}

impl Hits<'_> {
    fn keep(&mut self, number: u64, line: &[u8], is_match: bool) {
        if self.lines.len() >= self.max_lines {
            return;
        }
        let start = self.matcher.find(line).ok().flatten().map_or(0, |found| found.start());
        let [before, after] = <[_; 2]>::from(line.split_at(start)).map(String::from_utf8_lossy);
        let whole = format!("{before}{after}");
        let whole = whole.trim_end_matches(['\r', '\n']);
        let is_cut = whole.len() > SHOWN_AROUND.0 + SHOWN_AROUND.1;
        let text = if is_cut { around(&before, after.trim_end_matches(['\r', '\n'])) } else { whole.into() };
        self.lines.push(FoundLine { number, text, is_match, is_cut });
    }
}

fn around(before: &str, after: &str) -> String {
    let (kept_before, kept_after) = (tail(before, SHOWN_AROUND.0), head(after, SHOWN_AROUND.1));
    let dots = |kept: &str, all: &str| if kept.len() < all.len() { "…" } else { "" };
    [dots(kept_before, before), kept_before, kept_after, dots(kept_after, after)].concat()
}
