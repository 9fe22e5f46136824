//! The agent's changes, from the journal, less those that git's last commit has.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use belay_base::{Result, blocking};
use belay_journal::{Compared, FileReview};
use belay_workspace::{FileSystemService, Hunk, LineKind, Replacement, ThreeVersions, replacements, split_lines};

use super::renames::join_renames;
use super::{Pair, Review};
use crate::git::{Entry, fields};
use crate::{Chat, Span};

const MAX_COMPARED_BYTES: usize = 50_000_000;

impl Chat {
    pub(super) async fn pairs(&self, span: Span) -> Result<Vec<Pair>> {
        let files = self.workspace().await?.checkout.files.clone();
        self.look(span, move |journal, selection| {
            Ok(journal.compare(selection)?.into_iter().map(|compared| pair(compared, &files)).collect())
        })
        .await
    }

    pub(super) async fn uncommitted_pairs(&self, span: Span) -> Result<(Review, Vec<Pair>)> {
        let mut pairs = self.pairs(span).await?;
        let all = pairs.len();
        // A git that is missing or broken must not stand between the user and the review.
        let head = self.last_commit(&mut pairs).await.ok();
        blocking(move || {
            if let Some(head) = head {
                pairs.retain_mut(|pair| head.leaves_some_of(pair));
            }
            Ok((Review { committed: all - pairs.len(), ..Review::default() }, join_renames(pairs)))
        })
        .await
    }

    /// Also marks the files that git would not take.
    async fn last_commit(&self, pairs: &mut [Pair]) -> Result<LastCommit> {
        let git = self.workspace().await?.git()?;
        let full = |pair: &Pair| format!("{}{}", git.prefix, pair.file.path);
        let foreign = git.foreign(pairs.iter().map(full).collect()).await?;
        pairs.iter_mut().for_each(|pair| pair.file.is_ignored = foreign.contains(&full(pair)));
        let entries = git.entries_of(&git.head().await?).await?;
        let blobs =
            git.blobs(pairs.iter().filter_map(|pair| entries.get(&full(pair))).collect(), MAX_COMPARED_BYTES).await?;
        let status = git.bytes(&["status", "--porcelain", "-z", "-uno", "--no-renames"], b"").await?;
        let changed = fields(&status).map(|line| String::from_utf8_lossy(line.get(3..).unwrap_or_default()).into());
        let committed_at = git.commit_times(pairs.iter().map(|pair| pair.since).min().unwrap_or(0)).await;
        Ok(LastCommit { changed: changed.collect(), committed_at, prefix: git.prefix, entries, blobs })
    }
}

fn pair(
    Compared { file, review, shown, whole, is_created, modes, since, drafts }: Compared,
    files: &FileSystemService,
) -> Pair {
    let mut pair = Pair { whole, is_created, since, drafts, ..Pair::new(review, shown, modes) };
    pair.file.is_on_disk = files.read_bytes(&file.path).ok() == pair.shown[1];
    pair.file.renamed_from.clone_from(&file.moved_from);
    pair.file.is_too_large = pair.whole.is_none() && file.moved_from.is_none();
    pair.file.changed = Some(file);
    pair
}

struct LastCommit {
    prefix: String,
    /// The tracked files that differ from it.
    changed: HashSet<String>,
    /// Of the files that were committed lately, in milliseconds.
    committed_at: HashMap<String, i64>,
    entries: BTreeMap<String, Entry>,
    blobs: HashMap<String, Vec<u8>>,
}

impl LastCommit {
    /// Takes out the hunks that it has. False if it has all of the change.
    fn leaves_some_of(&self, pair: &mut Pair) -> bool {
        if pair.is_moved_whole() {
            return self.has(pair.old_path()) || !self.has(&pair.file.path);
        }
        let path = format!("{}{}", self.prefix, pair.file.path);
        let Some(entry) = self.entries.get(&path) else {
            // Whether a deleted file was ever committed can't be told, so it leaves only once it is kept.
            return pair.modes[1].is_some() || !pair.file.changed.as_ref().is_some_and(|file| file.kept);
        };
        // Wiping the user's uncommitted lines also leaves a file as git has it, and must be seen.
        if self.committed_at.get(&path).is_none_or(|at| *at < pair.since) {
            return true;
        }
        // Git may be told to overlook a file, so its word counts only for one that the user has kept or committed.
        if !self.changed.contains(&path) && pair.file.changed.as_ref().is_some_and(|file| file.kept) {
            return false;
        }
        let (Some(committed), [old, Some(new)]) = (self.blobs.get(&entry.object), &pair.shown) else { return true };
        let lacks_mode = pair.file.modes.is_some_and(|(_, mode)| mode != entry.mode);
        if committed == new {
            return lacks_mode;
        }
        // Git may store a file with other line ends than it has here.
        let is_converted = !committed.contains(&b'\r') && old.as_ref().is_none_or(|old| old.contains(&b'\r'));
        let lines = |bytes| -> Vec<&[u8]> {
            split_lines(bytes).into_iter().map(|line| if is_converted { without_end(line) } else { line }).collect()
        };
        let (old, new, committed) = (lines(old.as_deref().unwrap_or_default()), lines(new), lines(committed));
        let (uncommitted, since_old) = (replacements(&committed, &new), replacements(&old, &committed));
        let versions = ThreeVersions::new(&old, &new, &committed);
        let is_committed = |own: &Replacement| {
            let lacks_a_line = |it: &Replacement| it.new.start.max(own.new.start) < it.new.end.min(own.new.end);
            let removed = old.get(own.old.clone()).unwrap_or_default();
            let has_a_removed_line = |it: &Replacement| {
                meet(&it.new, &own.new) && committed[it.old.clone()].iter().any(|line| removed.contains(line))
            };
            let is_in_place = !uncommitted.iter().any(|it| lacks_a_line(it) || has_a_removed_line(it));
            versions.target_has(own) || (is_in_place && since_old.iter().any(|it| meet(&it.old, &own.old)))
        };
        let FileReview { diff, kept_hunks, .. } = &mut pair.file.review;
        let has_left = |hunk: &Hunk| {
            let changes = hunk.replacements();
            let may_be_a_wipe = changes.iter().all(|it| it.new.is_empty()) && !kept_hunks.contains(&hunk.id);
            uncommitted.is_empty() || (!may_be_a_wipe && changes.iter().all(is_committed))
        };
        let had_hunks = !diff.hunks.is_empty();
        diff.hunks.retain(|hunk| !has_left(hunk));
        if diff.omitted_lines == 0 {
            [diff.added, diff.removed] = [LineKind::Added, LineKind::Removed].map(|kind| count(&diff.hunks, kind));
        }
        !had_hunks || !diff.hunks.is_empty() || lacks_mode
    }

    fn has(&self, path: &str) -> bool {
        let (file, folder) = (format!("{}{path}", self.prefix), format!("{}{path}/", self.prefix));
        let first_after = self.entries.range(folder.clone()..).next();
        self.entries.contains_key(&file) || first_after.is_some_and(|(path, _)| path.starts_with(&folder))
    }
}

fn without_end(line: &[u8]) -> &[u8] {
    line.strip_suffix(b"\r\n").or(line.strip_suffix(b"\n")).unwrap_or(line)
}

/// An empty range is a place between two lines, and meets what touches it.
fn meet(one: &Range<usize>, other: &Range<usize>) -> bool {
    let slack = usize::from(one.is_empty() || other.is_empty());
    one.start < other.end + slack && other.start < one.end + slack
}

fn count(hunks: &[Hunk], kind: LineKind) -> usize {
    hunks.iter().flat_map(|hunk| &hunk.lines).filter(|line| line.kind == kind).count()
}
