//! The parts of a text that may be edited, when the rest was never shown.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::text::Splice;

/// Byte ranges, in order.
pub(super) struct KnownParts(Vec<Range<usize>>);

impl KnownParts {
    /// `lines` count from 1.
    pub fn of(text: &str, lines: &BTreeSet<u64>) -> Self {
        let mut parts: Vec<Range<usize>> = Vec::new();
        let mut start = 0;
        for (line, number) in text.split_inclusive('\n').zip(1..) {
            let end = start + line.len();
            if lines.contains(&number) {
                match parts.last_mut() {
                    Some(last) if last.end == start => last.end = end,
                    _ => parts.push(start..end),
                }
            }
            start = end;
        }
        Self(parts)
    }

    pub fn hold(&self, splices: &[Splice]) -> bool {
        splices.iter().all(|splice| self.0.iter().any(|part| holds(part, splice)))
    }

    /// `splices` are in order, and each lies in a part. Their new text is known too.
    pub fn follow(&mut self, splices: &[Splice]) {
        let mut splices = splices.iter().peekable();
        let (mut added, mut removed) = (0, 0);
        for part in &mut self.0 {
            let start = part.start + added - removed;
            while let Some(splice) = splices.next_if(|splice| holds(part, splice)) {
                added += splice.text.len();
                removed += splice.range.len();
            }
            *part = start..part.end + added - removed;
        }
    }
}

fn holds(part: &Range<usize>, splice: &Splice) -> bool {
    part.start <= splice.range.start && splice.range.end <= part.end
}
