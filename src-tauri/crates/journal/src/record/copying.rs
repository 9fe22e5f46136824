//! Which files a look copies, in which order, and what gives way to them.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use belay_base::Result;
use belay_workspace::is_secret;
use belay_workspace::tree::{Node, Rank};

use super::look::{Look, Purpose, is_under};
use crate::budget::Spare;
use crate::copies::{Copied, Wanted, next_batch, read_batch};
use crate::journal::LockedJournal;
use crate::state::path_from;

/// A window looks again and again while a job runs. The job's logs and databases wait for the next recording.
const MAX_GLANCED_BYTES: u64 = 1_000_000;

type Copies = HashMap<PathBuf, Copied>;

impl LockedJournal<'_> {
    /// The files among `nodes` that should be copied: smallest first, and ignored ones after all else.
    pub(super) fn wanted(&self, nodes: &[(PathBuf, Node)], look: &Look) -> Vec<Wanted> {
        let mut wanted = Vec::new();
        for (path, node) in nodes {
            let Node::File { stat, rank, .. } = node else { continue };
            let known = self.memory.snapshot.get(path).filter(|known| known.stat == Some(*stat));
            if known.is_some_and(|known| known.state.hash().is_some()) {
                continue;
            }
            let limit = match look.purpose {
                Purpose::Saving => u64::MAX,
                Purpose::Recording if is_under(path, &look.named) => self.limits.budget_bytes,
                _ if *rank == Rank::Tracked || look.is_sweeping => self.limits.for_snapshot(),
                _ => self.limits.max_file_bytes,
            };
            if stat.size <= limit {
                wanted.push(Wanted { path: path.clone(), stat: *stat, rank: *rank });
            }
        }
        wanted.sort_by_cached_key(|file| (file.rank == Rank::Ignored && !is_secret(&file.path), file.stat.size));
        wanted
    }

    pub(super) fn copy(&self, wanted: Vec<Wanted>, look: &Look) -> Result<Copies> {
        let mut copies = Copies::new();
        let mut left = Vec::new();
        for file in wanted {
            match self.memory.ready_made.get(&file.path).filter(|made| made.stat == Some(file.stat)) {
                Some(made) if self.store().has_copy(&made.hash)? => drop(copies.insert(file.path, made.clone())),
                _ => left.push(file),
            }
        }
        match look.purpose {
            Purpose::Saving => self.copy_up_to(&left, self.limits.for_undo(), &mut copies)?,
            Purpose::Looking => self.copy_into_free_room(left, &mut copies)?,
            Purpose::Recording => self.copy_and_prune(left, look, &mut copies)?,
        }
        Ok(copies)
    }

    fn copy_into_free_room(&self, mut files: Vec<Wanted>, copies: &mut Copies) -> Result<()> {
        if !self.store().open_actions()?.is_empty() {
            files.retain(|file| file.stat.size <= MAX_GLANCED_BYTES && file.rank != Rank::Ignored);
        }
        let (news, rest): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| self.has_changed(file));
        self.copy_up_to(&news, self.limits.budget_bytes, copies)?;
        self.copy_up_to(&rest, self.limits.for_snapshot(), copies)
    }

    /// History gives way to what is named or has just changed, but not to a folder that is too large as a whole.
    fn copy_and_prune(&self, files: Vec<Wanted>, look: &Look, copies: &mut Copies) -> Result<()> {
        let (store, limits) = (self.store(), self.limits);
        let used = store.used_bytes()?;
        let is_little = total(&files) <= limits.budget_bytes / 50 && files.iter().all(|file| self.is_new(file));
        let ceiling = if is_little { limits.budget_bytes } else { limits.for_snapshot() };
        if used + total(&files) <= ceiling {
            return self.copy_up_to(&files, ceiling, copies);
        }
        let mut spare = store.spare_copies(look.turn_id.as_deref())?;
        spare.retain(|copy| !look.replaced.contains(&copy.hash));
        let pinned = store.snapshot_bytes()?;
        let (named, files): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| is_under(&file.path, &look.named));
        self.copy_up_to(&named, limits.budget_bytes + bytes(spare.iter()), copies)?;

        let (uncopied_output, since) = self.uncopied_output()?;
        let (output, files): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|file| !self.is_new(file) && uncopied_output.contains(&file.path));
        let news: u64 = files.iter().filter(|file| self.is_new(file)).map(|file| file.stat.size).sum();
        let share = limits.for_snapshot().saturating_sub(pinned);
        let allowed = store.used_bytes()? + share.max(news.min(limits.budget_bytes / 8));
        let ceiling = if news <= limits.budget_bytes / 50 { limits.budget_bytes } else { limits.for_output() };
        self.copy_up_to(&files, allowed.min(ceiling + bytes(spare.iter())), copies)?;

        // What an earlier turn made takes the place only of what is older than that turn.
        let older = spare.iter().filter(|copy| copy.last_use.is_none_or(|(action, _)| action < since));
        let ceiling = (used + share).min(limits.for_output() + bytes(older));
        self.copy_up_to(&output, ceiling, copies)?;

        let fresh: HashSet<_> = copies.values().map(|copy| copy.hash.as_str()).collect();
        store.prune(spare, &fresh, limits.budget_bytes)
    }

    /// Copies what fits while the journal uses no more than `ceiling`.
    fn copy_up_to(&self, mut files: &[Wanted], ceiling: u64, copies: &mut Copies) -> Result<()> {
        while !files.is_empty() {
            let batch = next_batch(&mut files, ceiling.saturating_sub(self.store().used_bytes()?));
            for (path, copied, copy) in read_batch(self.files, &batch, &self.store().large_folder)? {
                self.store().add_copy(copy)?;
                copies.insert(path, copied);
            }
        }
        Ok(())
    }

    /// The paths that a turn changed without room for a copy, and the first action of the earliest such turn.
    fn uncopied_output(&self) -> Result<(HashSet<PathBuf>, i64)> {
        let sql = r#"WITH starts AS (SELECT turn_id, min(id) AS action FROM actions GROUP BY turn_id)
                     SELECT path, starts.action FROM changes JOIN snapshot USING (path) JOIN starts USING (turn_id)
                     WHERE after GLOB '{"type":"uncopied"*' AND after = state"#;
        let rows = self.store().query(sql, [], |row| Ok((path_from(row.get(0)?), row.get::<_, i64>(1)?)))?;
        let since = rows.iter().map(|(_, action)| *action).min().unwrap_or(i64::MAX);
        Ok((rows.into_iter().map(|(path, _)| path).collect(), since))
    }

    /// The last look did not see it like this.
    fn is_new(&self, file: &Wanted) -> bool {
        self.memory.snapshot.get(&file.path).is_none_or(|known| known.stat != Some(file.stat))
    }

    fn has_changed(&self, file: &Wanted) -> bool {
        self.is_new(file) && self.state(&file.path).hash().is_some()
    }
}

fn total(files: &[Wanted]) -> u64 {
    files.iter().map(|file| file.stat.size).sum()
}

pub(super) fn bytes<'a>(spare: impl Iterator<Item = &'a Spare>) -> u64 {
    spare.map(|copy| copy.bytes).sum()
}
