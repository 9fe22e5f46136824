//! Following lines through a change.

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::{Duration, Instant};

use encoding_rs::{Encoding, UTF_8};
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use crate::FileChange;
use crate::text::Format;

/// Past this the comparison is coarser, and takes more lines for changed.
const COMPARISON_LIMIT: Duration = Duration::from_millis(500);

/// Both texts from start to end, in stretches. Lines count from 0.
pub(crate) struct LineMap(Vec<Stretch>);

struct Stretch {
    old: Range<usize>,
    new: Range<usize>,
    is_same: bool,
}

impl LineMap {
    pub fn between(old: &str, new: &str) -> Self {
        let old: Vec<_> = old.lines().collect();
        let new: Vec<_> = new.lines().collect();
        let deadline = Instant::now() + COMPARISON_LIMIT;
        let steps = capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(deadline));
        let mut stretches = Vec::new();
        let (mut old_at, mut new_at) = (0, 0);
        for step in steps {
            let old = old_at..old_at + step.old_range().len();
            let new = new_at..new_at + step.new_range().len();
            (old_at, new_at) = (old.end, new.end);
            stretches.push(Stretch { old, new, is_same: step.tag() == DiffTag::Equal });
        }
        Self(stretches)
    }

    /// The first and the last new line that stand for an old one.
    pub fn now(&self, line: usize) -> (usize, usize) {
        let at = self.0.partition_point(|stretch| stretch.old.end <= line);
        match self.0.get(at) {
            Some(Stretch { old, new, is_same: true }) => {
                let moved = new.start + line - old.start;
                (moved, moved)
            }
            Some(Stretch { new, .. }) => (new.start, new.end.saturating_sub(1).max(new.start)),
            None => {
                let end = self.0.last().map_or(0, |last| last.new.end);
                (end, end)
            }
        }
    }

    /// The new lines of each change. The range of a removal is empty.
    pub fn changes(&self) -> impl Iterator<Item = &Range<usize>> {
        self.0.iter().filter(|stretch| !stretch.is_same).map(|stretch| &stretch.new)
    }
}

impl FileChange {
    /// Where the `known` lines are after this change, with the lines that it put among them. Lines count from 1.
    pub fn follow_lines(&self, known: &BTreeSet<u64>) -> BTreeSet<u64> {
        let before = self.text_of(self.before.as_deref().unwrap_or_default());
        let after = self.text_of(self.after.as_deref().unwrap_or_default());
        let is_known = |line: usize| known.contains(&(line as u64 + 1));
        let mut followed = Vec::new();
        for Stretch { mut old, new, is_same } in LineMap::between(&before, &after).0 {
            if is_same {
                followed.extend(old.zip(new).filter(|(was, _)| is_known(*was)).map(|(_, is)| is));
            } else if old.all(is_known) {
                followed.extend(new);
            }
        }
        followed.into_iter().map(|line| line as u64 + 1).collect()
    }

    /// One side's bytes as text, with `\n` for each line end.
    pub(crate) fn text_of(&self, bytes: &[u8]) -> String {
        let encoding = Encoding::for_label(self.encoding.as_bytes()).unwrap_or(UTF_8);
        with_plain_line_ends(&Format::told(bytes, encoding).decode(bytes))
    }
}

/// A lone CR ends a line only in a text that has no LF.
pub(crate) fn with_plain_line_ends(text: &str) -> String {
    if text.contains('\n') { text.replace("\r\n", "\n") } else { text.replace('\r', "\n") }
}
