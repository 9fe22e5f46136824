//! Taking a part of a change: some of its hunks, or the change alone, without what else has happened to the file.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::time::{Duration, Instant};

use belay_base::{Error, ErrorCode, Result};
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use crate::{FileDiff, Hunk, LineKind, encoding_of, is_text, split_lines};

const DIFF_LIMIT: Duration = Duration::from_secs(5);

/// Lines of one version, and the lines of another that took their place.
#[derive(Clone, Debug, PartialEq)]
pub struct Replacement {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl Hunk {
    pub fn replacements(&self) -> Vec<Replacement> {
        let (mut old, mut new) = (self.old_start - 1, self.new_start - 1);
        let mut all = Vec::new();
        for lines in
            self.lines.chunk_by(|one, next| (one.kind == LineKind::Context) == (next.kind == LineKind::Context))
        {
            let old_end = old + lines.iter().filter(|line| line.kind != LineKind::Added).count();
            let new_end = new + lines.iter().filter(|line| line.kind != LineKind::Removed).count();
            if lines[0].kind != LineKind::Context {
                all.push(Replacement { old: old..old_end, new: new..new_end });
            }
            (old, new) = (old_end, new_end);
        }
        all
    }
}

/// Where two versions differ.
pub fn replacements(old: &[&[u8]], new: &[&[u8]]) -> Vec<Replacement> {
    let (mut all, mut old_at, mut new_at) = (Vec::<Replacement>::new(), 0, 0);
    for op in capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(Instant::now() + DIFF_LIMIT)) {
        let (old_end, new_end) = (old_at + op.old_range().len(), new_at + op.new_range().len());
        if op.tag() != DiffTag::Equal {
            let last = all.pop_if(|last| last.old.end == old_at && last.new.end == new_at);
            let (old_start, new_start) = last.map_or((old_at, new_at), |last| (last.old.start, last.new.start));
            all.push(Replacement { old: old_start..old_end, new: new_start..new_end });
        }
        (old_at, new_at) = (old_end, new_end);
    }
    all
}

/// `old` with those hunks of `diff` that are `chosen`. The diff leads from `old` to `new`.
pub fn with_hunks(old: &[u8], new: &[u8], diff: &FileDiff, chosen: impl Fn(&str) -> bool) -> Result<Vec<u8>> {
    let (old_lines, new_lines) = (split_lines(old), split_lines(new));
    let apply = |chosen: &dyn Fn(&str) -> bool| {
        let changes: Vec<_> = diff.hunks.iter().filter(|hunk| chosen(&hunk.id)).flat_map(Hunk::replacements).collect();
        spliced(&old_lines, &new_lines, &changes, 0..old_lines.len()).map(|lines| lines.concat())
    };
    let can_be_split = apply(&|_| true).is_some_and(|all| all == new) && share_an_encoding(old, new);
    apply(&chosen).filter(|_| can_be_split).ok_or_else(|| {
        let message = format!("The change to {} can't be split into hunks. Take all of it, or none.", diff.path);
        Error::new(ErrorCode::Conflict, message)
    })
}

/// Makes the change from `old` to `new` in a third version, `target`. None if that differs in the same lines,
/// unless it has an earlier stage of the change there. `drafts` are the lines that such stages wrote or removed.
pub fn carry_over(old: &[u8], new: &[u8], target: &[u8], drafts: &HashSet<&[u8]>) -> Option<Vec<u8>> {
    if target == old || target == new {
        return Some(new.into());
    }
    if ![old, new, target].into_iter().all(is_text)
        || !share_an_encoding(old, target)
        || !share_an_encoding(new, target)
    {
        return None;
    }
    let [old, new, target] = [old, new, target].map(split_lines);
    let versions = ThreeVersions::new(&old, &new, &target);
    let old = with_earlier_stages(&old, &new, &target, drafts)?;
    let old = with_shared_changes(&old, &new, &target)?;
    let (wanted, present) = (replacements(&old, &new), replacements(&old, &target));
    let mut all: Vec<_> = wanted.iter().map(|it| (it, true)).chain(present.iter().map(|it| (it, false))).collect();
    all.sort_by_key(|(it, _)| (it.old.start, it.old.end));
    let (mut lines, mut done, mut waiting) = (Vec::new(), 0, all.into_iter().peekable());
    while let Some(first) = waiting.next() {
        let (mut region, mut group) = (first.0.old.clone(), vec![first]);
        while let Some(next) = waiting.next_if(|(it, _)| it.old.start < region.end || it.old == region) {
            region.end = region.end.max(next.0.old.end);
            group.push(next);
        }
        let side =
            |is_wanted| -> Vec<_> { group.iter().filter(|it| it.1 == is_wanted).map(|it| it.0.clone()).collect() };
        let (wanted, present) = (side(true), side(false));
        let in_new = spliced(&old, &new, &wanted, region.clone())?;
        let in_target = spliced(&old, &target, &present, region.clone())?;
        lines.extend(old.get(done..region.start)?);
        if wanted.is_empty() {
            lines.extend(in_target);
        } else if present.is_empty() || in_new == in_target {
            lines.extend(in_new);
        } else {
            return None;
        }
        done = region.end;
    }
    lines.extend(old.get(done..)?);
    // A last line that has no end must not run into the next.
    let merged = lines.concat();
    (split_lines(&merged).len() == lines.len() && !versions.is_doubled_in(&lines)).then_some(merged)
}

/// A change from an old version to a new one, and a third version that may have some of it.
pub struct ThreeVersions<'a> {
    old: &'a [&'a [u8]],
    new: &'a [&'a [u8]],
    /// How often each line is in the old version, the new one and the target.
    counts: HashMap<&'a [u8], [usize; 3]>,
}

impl<'a> ThreeVersions<'a> {
    pub fn new(old: &'a [&'a [u8]], new: &'a [&'a [u8]], target: &'a [&'a [u8]]) -> Self {
        let mut counts: HashMap<_, [usize; 3]> = HashMap::new();
        for (side, lines) in [old, new, target].into_iter().enumerate() {
            lines.iter().for_each(|line| counts.entry(*line).or_default()[side] += 1);
        }
        Self { old, new, counts }
    }

    /// It goes by the lines that only the change brings or removes. Among lines that repeat, two diffs may put the
    /// same change at different places.
    pub fn target_has(&self, change: &Replacement) -> bool {
        let counts =
            |lines: Option<&'a [&'a [u8]]>| lines.into_iter().flatten().filter_map(|line| self.counts.get(line));
        let mut brought = counts(self.new.get(change.new.clone())).filter(|[old, ..]| *old == 0).peekable();
        let mut removed = counts(self.old.get(change.old.clone())).filter(|[_, new, _]| *new == 0);
        brought.peek().is_some()
            && brought.all(|[_, new, target]| target >= new)
            && removed.all(|[.., target]| *target == 0)
    }

    /// A line that only the change brings is in `merged` more often than in either version.
    fn is_doubled_in(&self, merged: &[&[u8]]) -> bool {
        let mut counts: HashMap<_, usize> = HashMap::new();
        merged.iter().for_each(|line| *counts.entry(*line).or_default() += 1);
        let is_doubled = |line: &[u8], [old, new, target]: [usize; 3]| {
            old == 0 && !line.trim_ascii().is_empty() && counts.get(line).is_some_and(|count| *count > new.max(target))
        };
        self.counts.iter().any(|(line, counts)| is_doubled(line, *counts))
    }
}

/// `old` with what `target` has of the change, in or right beside lines that were then changed further.
fn with_earlier_stages<'a>(
    old: &[&'a [u8]],
    new: &[&'a [u8]],
    target: &[&'a [u8]],
    drafts: &HashSet<&[u8]>,
) -> Option<Vec<&'a [u8]>> {
    let wanted = replacements(old, new);
    let is_stage_of = |it: &Replacement, own: &Replacement| {
        let is_inside = own.old.start <= it.old.start && it.old.end <= own.old.end;
        if it.new.is_empty() {
            return is_inside && old[it.old.clone()].iter().all(|line| drafts.contains(line));
        }
        let (lines, own_lines) = (&target[it.new.clone()], &new[own.new.clone()]);
        // A blank line or a brace beside the change could be anybody's.
        let is_telling = own.old == it.old || lines.iter().any(|line| drafts.contains(line) || !old.contains(line));
        is_inside && is_telling && lines.iter().all(|line| drafts.contains(line) || own_lines.contains(line))
    };
    let mut stages = replacements(old, target);
    stages.retain(|it| wanted.iter().any(|own| is_stage_of(it, own)));
    spliced(old, target, &stages, 0..old.len())
}

/// `old` with those changes that `target` has already, be it amid others.
fn with_shared_changes<'a>(old: &[&'a [u8]], new: &[&'a [u8]], target: &[&'a [u8]]) -> Option<Vec<&'a [u8]>> {
    let (present, missing) = (replacements(old, target), replacements(target, new));
    let versions = ThreeVersions::new(old, new, target);
    let is_shared = |own: &Replacement| {
        if versions.target_has(own) {
            return true;
        }
        let Some(around) = present.iter().find(|it| it.old.start <= own.old.start && own.old.end <= it.old.end) else {
            return false;
        };
        if own.new.is_empty() {
            return around.new.is_empty() || !missing.iter().any(|it| it.new == own.new);
        }
        !around.new.is_empty() && !missing.iter().any(|it| it.new.start < own.new.end && own.new.start < it.new.end)
    };
    let shared: Vec<_> = replacements(old, new).into_iter().filter(is_shared).collect();
    spliced(old, new, &shared, 0..old.len())
}

pub(crate) fn spliced<'a>(
    old: &[&'a [u8]],
    new: &[&'a [u8]],
    changes: &[Replacement],
    region: Range<usize>,
) -> Option<Vec<&'a [u8]>> {
    let (mut lines, mut done) = (Vec::new(), region.start);
    for change in changes {
        lines.extend(old.get(done..change.old.start)?);
        lines.extend(new.get(change.new.clone())?);
        done = change.old.end;
    }
    lines.extend(old.get(done..region.end)?);
    Some(lines)
}

pub(crate) fn share_an_encoding(one: &[u8], other: &[u8]) -> bool {
    let family = |bytes| Some(encoding_of(bytes)).filter(|name| name.starts_with("UTF-"));
    let is_wide = |bytes| encoding_of(bytes).starts_with("UTF-16");
    // Which legacy encoding a text seems to have can turn on one line.
    family(one) == family(other) || (one.is_ascii() && !is_wide(other)) || (other.is_ascii() && !is_wide(one))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line is its own token, so every line of a result shows whose it is.
    #[test]
    fn a_carried_change_has_all_of_its_own_lines_and_none_of_the_others() {
        let mut random = fastrand::Rng::with_seed(7);
        let mut edited = |lines: &[String], author: &str| {
            let mut lines = lines.to_vec();
            for at in 0..random.usize(1..4) {
                let start = random.usize(..=lines.len());
                let end = (start + random.usize(..3)).min(lines.len());
                lines.splice(start..end, (0..random.usize(..3)).map(|line| format!("{author} {at} {line}\n")));
            }
            lines
        };
        let (head, mut carried): (Vec<_>, _) = ((0..20).map(|at| format!("head {at}\n")).collect(), 0);
        for _ in 0..2_000 {
            let old = edited(&head, "user");
            let new = edited(&old, "agent");
            let [a, b, c] = [&old, &new, &head].map(|lines| lines.concat().into_bytes());
            let Some(merged) = carry_over(&a, &b, &c, &HashSet::new()) else { continue };
            let stays = |line: &&String| new.contains(line) || !old.contains(line);
            let mut wanted: Vec<_> =
                head.iter().filter(stays).chain(new.iter().filter(|it| it.starts_with("agent"))).collect();
            let merged = String::from_utf8(merged).unwrap();
            let mut lines: Vec<_> = merged.split_inclusive('\n').collect();
            lines.sort_unstable();
            wanted.sort();
            assert_eq!(lines, wanted, "{old:?} {new:?}");
            carried += 1;
        }
        assert!(carried > 1_000, "{carried}");
    }

    #[test]
    fn a_change_is_carried_over_around_other_changes_or_not_at_all() {
        let drafts = HashSet::from([&b"earlier\n"[..]]);
        for (old, new, target, merged) in [
            ("mine\nb\n", "mine\nB\n", "a\nb\n", Some("a\nB\n")),
            ("a\nmine\n", "a\nmine\nadded\n", "a\n", Some("a\nadded\n")),
            ("a\nx\nb\n", "A\nx\nB\n", "A\nx\nb\n", Some("A\nx\nB\n")),
            ("a\nb\n", "a\nlater\n", "a\nearlier\n", Some("a\nlater\n")),
            ("a\r\nx\r\nb", "a\r\nx\r\nB", "c\r\nx\r\nb", Some("c\r\nx\r\nB")),
            ("mine\nb\nx\nc\n", "mine\nB\nx\nC\n", "a\nB\nx\nc\n", Some("a\nB\nx\nC\n")),
            ("a\nmine\nx\nb\n", "a\nx\nB\n", "a\nx\nb\n", Some("a\nx\nB\n")),
            ("a\n}\nu\n}\nb\n", "a\n}\nu\n}\nN\n}\nb\n", "a\n}\nN\n}\nb\n", Some("a\n}\nN\n}\nb\n")),
            ("a\nb\nc\n", "a\nNEW\nB\nc\n", "a\nNEW\nb\nc\n", Some("a\nNEW\nB\nc\n")),
            ("a\nb\nc\n", "a\nlater\nB\nc\n", "a\nearlier\nb\nc\n", Some("a\nlater\nB\nc\n")),
            ("mine\n", "mine!\n", "a\n", None),
            ("a\nmine\n", "a\nmine!\n", "a\n", None),
            ("a\n1\n2\n", "a\n1\nnew\n2\n", "a\n", None),
            ("a\n", "a\nnew\n", "a\nother\n", None),
            ("a\nmine\n", "a\nmine\nadded\n", "a", None),
        ] {
            let carried = carry_over(old.as_bytes(), new.as_bytes(), target.as_bytes(), &drafts);
            assert_eq!(carried.as_deref(), merged.map(str::as_bytes), "{old:?} {new:?} {target:?}");
        }
    }
}
