//! Keeping what the user has staged across a commit that was built beside the index.

use std::collections::{BTreeMap, HashSet};

use belay_base::Result;
use belay_workspace::{carry_over, split_lines};

use super::{Entry, Git, TreeChange};

/// What the index needs so that it differs from a new tree as it did from the old one.
#[derive(Default)]
pub(super) struct Restaged {
    pub entries: BTreeMap<String, Option<Entry>>,
    /// At these paths, staged lines are in the way.
    pub conflicts: Vec<String>,
}

impl Git {
    /// `drafts` are lines that the agent wrote and replaced, so a staged copy of them is no work of the user's.
    pub(super) async fn restaged(&self, old: &str, new: &str, drafts: &HashSet<&[u8]>) -> Result<Restaged> {
        let (staged, mut restaged) = (self.staged_entries().await?, Restaged::default());
        for change in self.between(old, new).await? {
            let own = staged.get(&change.path);
            if own == change.old.as_ref() || own == change.new.as_ref() {
                restaged.entries.insert(change.path, change.new);
            } else if let Some(merged) = self.merged(&change, own, drafts).await? {
                restaged.entries.insert(change.path, Some(merged));
            } else {
                restaged.conflicts.push(change.path);
            }
        }
        Ok(restaged)
    }

    pub(super) async fn between(&self, old: &str, new: &str) -> Result<Vec<TreeChange>> {
        Ok(self.changes(&["diff-tree", "-r", "--raw", "-z", "--no-renames", old, new]).await?.0)
    }

    async fn merged(&self, change: &TreeChange, own: Option<&Entry>, drafts: &HashSet<&[u8]>) -> Result<Option<Entry>> {
        let Some((own, new)) =
            own.zip(change.new.as_ref()).filter(|(own, new)| !own.is_submodule() && !new.is_submodule())
        else {
            return Ok(None);
        };
        let before = match &change.old {
            Some(old) => self.blob(old).await?,
            None => Vec::new(),
        };
        let (after, staged) = (self.blob(new).await?, self.blob(own).await?);
        // A staged line that the commit has too is not lost.
        let superseded = split_lines(&after).into_iter().chain(drafts.iter().copied()).collect();
        let Some(merged) = carry_over(&before, &after, &staged, &superseded) else { return Ok(None) };
        let has_own_mode = change.old.as_ref().is_some_and(|old| old.mode != own.mode);
        self.store(if has_own_mode { own.mode } else { new.mode }, &merged, None).await.map(Some)
    }
}
