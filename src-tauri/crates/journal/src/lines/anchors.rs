//! Telling look-alike blocks apart. The shortest diff reads two swapped functions as two renamed ones, and would
//! hand the lines that they share to the wrong one. So a line goes with the last line above it that has no twin.

use std::collections::HashMap;

use similar::Algorithm;

use super::version::Token;
use super::{Stretch, compare_by};

/// The stretches that differ.
pub(super) fn differences(old: &[Token], new: &[Token]) -> Vec<Stretch> {
    let mut counts: HashMap<&Token, [usize; 2]> = HashMap::new();
    for (side, lines) in [old, new].into_iter().enumerate() {
        lines.iter().for_each(|line| counts.entry(line).or_default()[side] += 1);
    }
    let is_anchor = |line: &Token| counts.get(line) == Some(&[1, 1]);
    let (old_anchors, new_anchors) = (anchors(old, is_anchor), anchors(new, is_anchor));

    let mut found: Vec<Stretch> = Vec::new();
    let mut add = |stretch: Stretch| match found.last_mut() {
        Some(last) if last.old.end == stretch.old.start => {
            (last.old.end, last.new.end) = (stretch.old.end, stretch.new.end)
        }
        _ => found.push(stretch),
    };
    for stretch in compare_by(Algorithm::Patience, old, new) {
        if !stretch.is_equal {
            add(stretch);
            continue;
        }
        for (old_at, new_at) in stretch.old.zip(stretch.new) {
            if old_anchors[old_at] != new_anchors[new_at] {
                add(Stretch { old: old_at..old_at + 1, new: new_at..new_at + 1, is_equal: false });
            }
        }
    }
    found
}

/// For each line, the last anchor up to it.
fn anchors<'t, 'a>(lines: &'t [Token<'a>], is_anchor: impl Fn(&Token) -> bool) -> Vec<Option<&'t Token<'a>>> {
    let mut last = None;
    let mut found = Vec::new();
    for line in lines {
        if is_anchor(line) {
            last = Some(line);
        }
        found.push(last);
    }
    found
}
