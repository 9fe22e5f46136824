//! Files that have several names in the workspace, through hard links. A write in place reaches all of them.

use std::collections::HashMap;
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
}

/// Names of one file that are to get different contents become files of their own.
pub(crate) fn part_unlike_names(changes: &mut [Change]) {
    let inode_of = |change: &Change| change.before.inode().filter(|inode| *inode > 0 && change.after.is_file());
    let mut results: HashMap<u64, Vec<State>> = HashMap::new();
    for change in changes.iter() {
        if let Some(inode) = inode_of(change) {
            results.entry(inode).or_default().push(change.after.clone());
        }
    }
    results.retain(|_, states| states.iter().any(|state| *state != states[0]));
    for change in changes.iter_mut().filter(|change| inode_of(change).is_some_and(|it| results.contains_key(&it))) {
        if let State::File { inode, .. } = &mut change.after {
            *inode = Inode::default();
        }
    }
}
