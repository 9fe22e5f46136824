//! Walks through a reply's Markdown to the places where a call may start. Code, quotes and thinking have none.

use super::forms::TAGS;

const THINKING: [(&str, &str); 7] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<seed:think>", "</seed:think>"),
    ("<|channel|>analysis", "<|end|>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
];
/// A line that is indented this far is code.
const CODE_INDENT: usize = 4;

#[derive(Default)]
pub(super) struct Prose {
    /// All before this offset is read.
    pub at: usize,
    /// Some templates open the thinking themselves, so that only its end is in the reply. This is where.
    pub thinking_ended_at: usize,
    /// The letter and the length of the open code fence.
    fence: Option<(char, usize)>,
    closes_thinking: Option<&'static str>,
    line: Line,
}

#[derive(Default)]
struct Line {
    indent: usize,
    has_text: bool,
    is_quote: bool,
    /// The last letter was a space between words.
    is_between_words: bool,
    /// The number of backticks that opened a code span.
    code: Option<usize>,
}

#[derive(PartialEq)]
enum Sight {
    No,
    /// More text will tell.
    Maybe,
    Yes,
}

impl Prose {
    /// True if it stopped where a call may start. Otherwise it has read all that is certain.
    pub fn find_start(&mut self, text: &str, tools: &[String], is_whole: bool) -> bool {
        while let Some(rest) = text.get(self.at..).filter(|rest| !rest.is_empty()) {
            match self.call_at(rest, tools) {
                Sight::Yes => return true,
                Sight::Maybe if !is_whole => return false,
                _ if !is_whole && may_grow_into_a_mark(rest) => return false,
                _ => self.step(rest),
            }
        }
        false
    }

    /// Reads one letter or mark.
    pub fn step(&mut self, rest: &str) {
        let Some(letter) = rest.chars().next() else { return };
        let mut length = letter.len_utf8();
        if letter == '\n' {
            self.line = Line::default();
        } else if letter.is_whitespace() {
            self.line.is_between_words = self.line.has_text;
            self.line.indent += if self.line.has_text {
                0
            } else if letter == '\t' {
                CODE_INDENT
            } else {
                1
            };
        } else {
            if matches!(letter, '`' | '~') {
                length = rest.len() - rest.trim_start_matches(letter).len();
                self.read_run(letter, length);
            } else if matches!(letter, '<' | '[' | '◁') {
                self.read_tag(rest);
            }
            self.line.is_quote |= letter == '>' && !self.line.has_text;
            (self.line.has_text, self.line.is_between_words) = (true, false);
        }
        self.at += length;
    }

    /// Goes on after a call, as on a new line.
    pub fn skip(&mut self, length: usize) {
        self.at += length;
        self.line = Line::default();
    }

    fn read_run(&mut self, letter: char, length: usize) {
        match self.fence {
            _ if self.closes_thinking.is_some() => {}
            Some((opened, least)) if opened == letter && length >= least && !self.line.has_text => self.fence = None,
            Some(_) => {}
            None if length >= 3 && !self.line.has_text => self.fence = Some((letter, length)),
            None if letter == '~' => {}
            None if self.line.code == Some(length) => self.line.code = None,
            None => self.line.code = self.line.code.or(Some(length)),
        }
    }

    fn read_tag(&mut self, rest: &str) {
        match self.closes_thinking {
            Some(close) if rest.starts_with(close) => self.closes_thinking = None,
            Some(_) => {}
            None if self.fence.is_some() || self.line.code.is_some() => {}
            None if rest.starts_with("</") && THINKING.iter().any(|(_, close)| rest.starts_with(close)) => {
                self.thinking_ended_at = self.at
            }
            // In mid-sentence the tag is spoken of. If it was meant, its end still voids all before it.
            None if self.line.is_between_words => {}
            None => {
                self.closes_thinking =
                    THINKING.iter().find(|(open, _)| rest.starts_with(open)).map(|(_, close)| *close);
            }
        }
    }

    fn call_at(&self, rest: &str, tools: &[String]) -> Sight {
        let Line { indent, has_text, is_quote, code, .. } = self.line;
        let is_quoted = self.fence.is_some() || code.is_some() || is_quote || indent >= CODE_INDENT;
        if is_quoted || self.closes_thinking.is_some() || tools.is_empty() || rest.starts_with(char::is_whitespace) {
            return Sight::No;
        }
        let tagged = sight(rest, TAGS.iter().map(|(open, _)| *open));
        if tagged != Sight::No || has_text {
            return tagged;
        }
        let calls: Vec<_> = tools.iter().map(|name| format!("{name}(")).collect();
        let first = rest.strip_prefix('[').map_or(rest, str::trim_start);
        sight(first, calls.iter().map(String::as_str).chain(["{"]))
    }
}

fn sight<'a>(rest: &str, mut starts: impl Iterator<Item = &'a str> + Clone) -> Sight {
    if starts.clone().any(|start| rest.starts_with(start)) {
        Sight::Yes
    } else if starts.any(|start| start.starts_with(rest)) {
        Sight::Maybe
    } else {
        Sight::No
    }
}

fn may_grow_into_a_mark(rest: &str) -> bool {
    let is_a_run = ['`', '~'].iter().any(|letter| rest.trim_start_matches(*letter).is_empty());
    is_a_run || sight(rest, THINKING.iter().flat_map(|(open, close)| [*open, *close])) == Sight::Maybe
}
