//! What one call showed the model of one file. Chat logs store these.

use std::collections::BTreeSet;

use belay_workspace::{Excerpt, Range};
use serde::{Deserialize, Serialize};

/// A line and a column, each from 1.
type Position = (u64, u64);

const START: Position = (1, 1);
/// No file that can be read has this many lines.
const END: Position = (u32::MAX as u64, 1);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seen {
    pub(super) path: String,
    /// None once the file is gone.
    pub(super) hash: Option<String>,
    pub(super) extent: Extent,
    /// Edits are written in it. None for a file that was not read as plain text.
    pub(super) encoding: Option<String>,
    /// The encoding is no guess: the model named it, or Belay itself has written such text in the file.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_settled: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Extent {
    /// The stretches that were shown, in order and apart, each up to but without its end.
    Spans(Vec<(Position, Position)>),
    /// The agent's own command changed the file after the read.
    Rewritten,
    /// The file was not read, but a search showed these lines whole.
    Searched(BTreeSet<u64>),
}

impl Seen {
    pub(super) fn in_a_search(path: &str, hash: &str, lines: BTreeSet<u64>) -> Self {
        let extent = Extent::Searched(lines);
        Self { path: path.into(), hash: Some(hash.into()), extent, encoding: None, is_settled: false }
    }
}

impl Extent {
    /// Enough for an edit, but no known lines.
    pub const SOME: Self = Self::Spans(Vec::new());

    pub fn whole() -> Self {
        Self::Spans(vec![(START, END)])
    }

    pub fn of(range: Range, excerpt: &Excerpt) -> Self {
        if excerpt.last_line == 0 {
            return if excerpt.total_lines == 0 { Self::whole() } else { Self::SOME };
        }
        let line_after = |line| if line == excerpt.total_lines { END } else { (line + 1, 1) };
        let cuts = &excerpt.cut_lines;
        let starts = [(range.first_line, range.column)].into_iter().chain(cuts.iter().map(|cut| line_after(cut.0)));
        let ends = cuts.iter().copied().chain([line_after(excerpt.last_line)]);
        Self::Spans(starts.zip(ends).filter(|(start, end)| start < end).collect())
    }

    pub fn is_whole(&self) -> bool {
        *self == Self::whole()
    }

    pub fn is_searched(&self) -> bool {
        matches!(self, Self::Searched(_))
    }

    /// This and a later look at the same content, together.
    pub fn and(&self, later: &Self) -> Self {
        if let (Self::Searched(own), Self::Searched(more)) = (self, later) {
            return Self::Searched(own | more);
        }
        let (Self::Spans(own), Self::Spans(more)) = (self, later) else { return later.clone() };
        let mut spans = [own.as_slice(), more].concat();
        spans.sort_unstable();
        spans.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1;
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
        Self::Spans(spans)
    }

    /// The first place that was not shown.
    pub fn first_gap(&self) -> Position {
        match self {
            Self::Spans(spans) => spans.first().filter(|(start, _)| *start == START).map_or(START, |(_, end)| *end),
            Self::Rewritten | Self::Searched(_) => START,
        }
    }
}
