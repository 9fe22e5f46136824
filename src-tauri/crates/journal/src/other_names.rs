//! Files that have several names in the workspace, through hard links. A write in place reaches all of them.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use belay_base::Result;
use tokio_util::sync::CancellationToken;

use crate::journal::{Journal, LockedJournal};
use crate::record::Look;
use crate::state::{Change, Inode, State};

impl Journal {
    /// Only a look at the whole workspace finds a file's hard links, so this takes one if any of `paths` has some.
    pub(crate) fn look_for_other_names<'p>(
        &self,
        mut paths: impl Iterator<Item = &'p PathBuf>,
        cancel: &CancellationToken,
    ) -> Result<()> {
        if paths.any(|path| self.files.has_other_names(path)) {
            self.after_look(&Look::looking(), cancel, |_| Ok(()))?;
        }
        Ok(())
    }
}

impl LockedJournal<'_> {
    /// For each of `paths` that has hard links, those that the last look saw.
    pub fn other_names<'p>(&self, paths: impl Iterator<Item = &'p PathBuf>) -> HashMap<&'p PathBuf, Vec<PathBuf>> {
        let linked = paths.filter(|path| self.files.has_other_names(path));
        let stats: Vec<_> = linked.filter_map(|path| Some((path, self.files.stat(path)?))).collect();
        if stats.is_empty() {
            return HashMap::new();
        }
        let mut names: HashMap<_, Vec<_>> = stats.iter().map(|(_, stat)| (stat.inode, Vec::new())).collect();
        for (name, known) in &self.memory.snapshot {
            if let Some(names) = known.state.inode().and_then(|inode| names.get_mut(&inode)) {
                names.push(name);
            }
        }
        let mut others = HashMap::new();
        for (path, stat) in stats {
            let is_other = |name: &&PathBuf| *name != path && self.files.stat(name) == Some(stat);
            others.insert(path, names[&stat.inode].iter().copied().filter(is_other).cloned().collect());
        }
        others
    }

    /// Makes a name a file of its own where a write in place would give another name in the workspace what `changes`
    /// do not list for it.
    pub fn part_names(&self, changes: &mut [Change]) {
        let inode_of = |change: &Change| change.before.inode().filter(|inode| *inode > 0 && change.after.is_file());
        let listed: HashSet<_> = changes.iter().map(|change| &change.path).collect();
        let other_names = self.other_names(listed.iter().copied());
        let mut results = HashMap::new();
        let mut parting = HashSet::new();
        for change in changes.iter() {
            let Some(inode) = inode_of(change) else { continue };
            let is_unlike = *results.entry(inode).or_insert(&change.after) != &change.after;
            if is_unlike || other_names.get(&change.path).into_iter().flatten().any(|name| !listed.contains(name)) {
                parting.insert(inode);
            }
        }
        for change in changes.iter_mut().filter(|change| inode_of(change).is_some_and(|it| parting.contains(&it))) {
            if let State::File { inode, .. } = &mut change.after {
                *inode = Inode::default();
            }
        }
    }
}
