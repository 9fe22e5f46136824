//! Keeping what the user has staged across a commit that was built beside the index.

use std::collections::{BTreeMap, HashSet};

use belay_base::Result;
use belay_workspace::carry_over;

use super::{Entry, Git, TreeChange};

/// What the index needs so that it differs from a new tree as it did from the old one.
#[derive(Default)]
pub(super) struct Restaged {
    pub entries: BTreeMap<String, Option<Entry>>,
    /// What it has at those paths now.
    earlier: BTreeMap<String, Option<Entry>>,
    /// At these paths, something staged is in the way.
    pub conflicts: Vec<String>,
}

impl Git {
    /// `drafts` are lines that the agent wrote and replaced, so a staged copy of them is no work of the user's.
    pub(super) async fn restaged(&self, old: &str, new: &str, drafts: &HashSet<&[u8]>) -> Result<Restaged> {
        let (staged, changes) = (self.staged_entries().await?, self.between(old, new).await?);
        let leaving = changes.iter().filter(|change| change.new.is_none());
        // After `git mv`, the index has such a file under its new name.
        let moved: HashSet<_> = leaving.clone().filter_map(|change| Some(&change.old.as_ref()?.object)).collect();
        let leaving: HashSet<_> = leaving.map(|change| change.path.as_str()).collect();
        let mut restaged = Restaged::default();
        for change in &changes {
            let own = staged.get(&change.path);
            let was_moved_here = change.old.is_none() && own.is_some_and(|own| moved.contains(&own.object));
            let entry = if change.new.is_some() && is_blocked(&change.path, &staged, &leaving) {
                None
            } else if own == change.old.as_ref() || own == change.new.as_ref() || was_moved_here {
                Some(change.new.clone())
            } else {
                self.merged(change, own, drafts).await?.map(Some)
            };
            match entry {
                Some(entry) => {
                    restaged.entries.insert(change.path.clone(), entry);
                    restaged.earlier.insert(change.path.clone(), own.cloned());
                }
                None => restaged.conflicts.push(change.path.clone()),
            }
        }
        Ok(restaged)
    }

    /// Takes `restaged` back, wherever nothing else has been staged since.
    pub(super) async fn unstage(
        &self,
        Restaged { entries, mut earlier, .. }: Restaged,
        any_object: &str,
    ) -> Result<()> {
        let staged = self.staged_entries().await?;
        earlier.retain(|path, _| entries.get(path).is_some_and(|own| own.as_ref() == staged.get(path)));
        self.set_entries(&earlier, any_object).await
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
        let before = self.blob(change.old.as_ref()).await?;
        let (after, staged) = (self.blob(Some(new)).await?, self.blob(Some(own)).await?);
        let Some(merged) = carry_over(&before, &after, &staged, drafts) else { return Ok(None) };
        let has_own_mode = change.old.as_ref().is_some_and(|old| old.mode != own.mode);
        self.store(if has_own_mode { own.mode } else { new.mode }, &merged, None).await.map(Some)
    }
}

/// The index has a file where `path` needs a folder, or the reverse.
fn is_blocked(path: &str, staged: &BTreeMap<String, Entry>, leaving: &HashSet<&str>) -> bool {
    let folder = format!("{path}/");
    let above = path.match_indices('/').filter_map(|(at, _)| staged.get_key_value(path.split_at(at).0));
    let below = staged.range(folder.clone()..).take_while(|(inner, _)| inner.starts_with(&folder));
    above.chain(below).any(|(other, _)| !leaving.contains(other.as_str()))
}
