//! Which lines a new version has changed, as a person would say.

use std::collections::HashMap;
use std::ops::Range;

use super::Stretch;
use super::anchors::differences;
use super::version::Token;

/// A shorter line, such as a brace, is in two places by chance.
const MIN_TELLING_BYTES: usize = 4;

/// A block that begins or ends like its neighbour could be one line up or down. It is put between paragraphs.
pub(super) fn changed(old: &[Token], new: &[Token]) -> Vec<Stretch> {
    let mut changed = differences(old, new);
    for at in 0..changed.len() {
        let Stretch { old: removed, new: added, .. } = &changed[at];
        let (lines, block) = match (removed.is_empty(), added.is_empty()) {
            (true, _) => (new, added.clone()),
            (_, true) => (old, removed.clone()),
            _ => continue,
        };
        // One equal line stays between two stretches, and the first line, which says what is there, stays first.
        let room_above = removed.start - at.checked_sub(1).map_or(0, |above| changed[above].old.end);
        let room_below = changed.get(at + 1).map_or(old.len() + 1, |below| below.old.start) - removed.end;
        let start = best_start(lines, &block, room_above.saturating_sub(1), room_below.saturating_sub(1));
        let slid = |range: &Range<usize>| range.start + start - block.start..range.end + start - block.start;
        changed[at] = Stretch { old: slid(removed), new: slid(added), is_equal: false };
    }
    changed
}

/// Of each stretch: whether most lines that it removes are added by another, or the other way round.
pub(super) fn are_moves(changed: &[Stretch], old: &[Token], new: &[Token]) -> Vec<bool> {
    let (mut removed_by, mut added_by) = (HashMap::new(), HashMap::new());
    for (at, stretch) in changed.iter().enumerate() {
        removed_by.extend(telling(&old[stretch.old.clone()]).map(|line| (line, at)));
        added_by.extend(telling(&new[stretch.new.clone()]).map(|line| (line, at)));
    }
    let is_move = |(at, stretch): (usize, &Stretch)| {
        let is_elsewhere = |lines: &[Token], others: &HashMap<&[u8], usize>| {
            let found = telling(lines).filter(|line| others.get(line).is_some_and(|by| *by != at));
            found.count() * 2 > telling(lines).count()
        };
        is_elsewhere(&old[stretch.old.clone()], &added_by) || is_elsewhere(&new[stretch.new.clone()], &removed_by)
    };
    changed.iter().enumerate().map(is_move).collect()
}

/// Whether one line became another at the same level, so that the block around it is still the same block.
pub(super) fn rewords(stretch: &Stretch, old: &[Token], new: &[Token]) -> bool {
    let level = |line: &[u8]| line.len() - line.trim_ascii_start().len();
    match (&old[stretch.old.clone()], &new[stretch.new.clone()]) {
        ([(_, before)], [(_, after)]) => level(before) == level(after),
        _ => false,
    }
}

fn telling<'a>(lines: &[Token<'a>]) -> impl Iterator<Item = &'a [u8]> {
    lines.iter().map(|(_, bytes)| bytes.trim_ascii()).filter(|line| line.len() >= MIN_TELLING_BYTES)
}

/// The block always keeps some of its lines, so that a stored mark still finds it.
fn best_start(lines: &[Token], block: &Range<usize>, room_above: usize, room_below: usize) -> usize {
    let reach = block.len().saturating_sub(1);
    let up = (1..=room_above.min(reach)).take_while(|by| lines[block.start - by] == lines[block.end - by]).count();
    let down = (0..room_below.min(reach)).take_while(|by| lines[block.start + by] == lines[block.end + by]).count();
    let cost = |start: &usize| {
        (cost_of_cut(lines, *start) + cost_of_cut(lines, start + block.len()), start.abs_diff(block.start))
    };
    (block.start - up..=block.start + down).min_by_key(cost).unwrap_or(block.start)
}

/// Of a cut before the line `at`. It is lowest beside a blank line, and before one that is not indented.
fn cost_of_cut(lines: &[Token], at: usize) -> usize {
    let is_blank = |at: usize| lines.get(at).is_none_or(|(_, bytes)| bytes.trim_ascii().is_empty());
    let is_indented = !is_blank(at) && lines[at].1.first().is_some_and(u8::is_ascii_whitespace);
    let is_in_paragraph = !is_blank(at) && at.checked_sub(1).is_some_and(|above| !is_blank(above));
    2 * usize::from(is_in_paragraph) + usize::from(is_indented)
}
