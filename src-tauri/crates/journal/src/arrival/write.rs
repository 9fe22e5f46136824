//! Making the changes of an arrival. Both sides of each are stored first, so the next start finishes what a kill cuts.

use std::collections::BTreeSet;
use std::path::Path;

use belay_base::{Error, ErrorCode, Result};
use belay_workspace::tree::Rank;
use belay_workspace::{FileSystemService, Footprint, slashed};
use tokio_util::sync::CancellationToken;

use super::listing::list;
use super::weigh::{find, weigh};
use super::{Arrival, Merge, Way, Weighed};
use crate::copies::{Wanted, next_batch, read_batch};
use crate::journal::LockedJournal;
use crate::record::NEW_FOLDER_MODE;
use crate::state::{Change, Inode, State};
use crate::store::Kind;
use crate::{Author, Choices, Journal};

const NAMED_CONFLICTS: usize = 10;

impl Arrival {
    /// All of it, or with a conflict nothing. `note` hears of the plan before anything is written, and may refuse.
    pub fn bring(
        &self,
        journal: &Journal,
        choices: &Choices,
        author: &Author,
        command: Option<&str>,
        note: impl FnOnce(&[Weighed], &Merge) -> Result<()>,
    ) -> Result<Merge> {
        let chosen = self.chosen(journal, choices)?;
        journal.look_for_other_names(self.entries.iter().map(|incoming| &incoming.path), &CancellationToken::new())?;
        let lock = journal.lock_when_current(|_| Ok(Vec::new()))?;
        let mut locked = journal.locked(&lock)?;
        let all = weigh(&locked, self, &chosen)?;
        refuse_conflicts(&all)?;
        let mut merge = list(&locked, self, &all);
        let (direct, journaled): (Vec<_>, Vec<_>) =
            all.iter().filter(|it| it.writes()).partition(|it| it.incoming.way == Way::Direct);
        let changes = locked.transaction(false, |locked| self.store_both_sides(locked, &all, &journaled, author))?;
        let meter = locked.meter_unless_stopped(author)?;
        note(&all, &merge)?;

        let action = locked.transaction(true, |locked| {
            let (store, files) = (locked.store(), locked.files);
            let action = locked.open_write(Kind::Apply, author)?;
            if let Some(command) = command {
                store.note_command(action, command, &Footprint::default(), files.git_position())?;
            }
            changes.iter().try_for_each(|change| store.add_change(action, change)).map(|()| action)
        })?;
        merge.failures = clear_caches(locked.files, &direct);
        let steps = locked.store().steps_of(action)?;
        merge.failures.extend(locked.carry_out(action, &steps, &meter)?.into_values());
        for weighed in direct.iter().filter(|it| it.result != State::Absent) {
            let mode = weighed.result.mode().unwrap_or_default();
            locked.root.expect()?;
            merge.failures.extend(locked.files.copy_into_cache(&self.source, weighed.path(), mode).err());
        }
        locked.store().note_head(action, locked.files.git_position(), locked.files.git_branch())?;
        Ok(merge)
    }

    fn store_both_sides(
        &self,
        locked: &mut LockedJournal,
        all: &[Weighed],
        writes: &[&Weighed],
        author: &Author,
    ) -> Result<Vec<Change>> {
        locked.look_at(writes.iter().map(|weighed| &weighed.incoming.path))?;
        self.store_new_files(locked, writes)?;
        let (mut changes, mut folders) = (Vec::new(), BTreeSet::new());
        for weighed in writes {
            let path = weighed.path();
            let before = if weighed.ours.is_file() { locked.state(path) } else { weighed.ours.clone() };
            let stat = locked.files.stat(path);
            let is_as_weighed =
                before == weighed.ours || stat.is_some_and(|stat| weighed.ours == State::Uncopied { stat });
            if !is_as_weighed || !locked.is_at_hand(&before)? || !locked.is_at_hand(&weighed.result)? {
                return Err(not_saved(path));
            }
            let mut after = weighed.result.clone();
            if let State::File { inode, .. } = &mut after {
                *inode = Inode(before.inode().filter(|_| self.keeps_hard_links).unwrap_or_default());
            }
            if after != State::Absent {
                folders.extend(path.ancestors().skip(1).filter(|folder| *folder != Path::new("")));
            }
            changes.push(Change {
                turn_id: author.turn_id.clone().filter(|_| weighed.incoming.way == Way::Undoable),
                before_at: stat.map(|stat| stat.modified_ns / 1_000_000),
                ..Change::new(path.into(), before, after)
            });
        }
        folders.retain(|folder| !find(all, folder).is_some_and(Weighed::writes) && locked.files.node(folder).is_none());
        for folder in folders {
            let change = Change::new(folder.into(), State::Absent, State::Folder { mode: NEW_FOLDER_MODE });
            changes.push(Change { turn_id: author.turn_id.clone(), ..change });
        }
        locked.part_names(&mut changes);
        changes.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(changes)
    }

    fn store_new_files(&self, locked: &LockedJournal, writes: &[&Weighed]) -> Result<()> {
        let mut wanted = Vec::new();
        for weighed in writes {
            if let Some(bytes) = &weighed.merged {
                locked.store().add_bytes(bytes)?;
            } else if !locked.is_at_hand(&weighed.result)? {
                let stat = self.source.stat(weighed.path()).ok_or_else(|| not_saved(weighed.path()))?;
                wanted.push(Wanted { path: weighed.path().into(), stat, rank: Rank::Plain });
            }
        }
        let mut left = &wanted[..];
        while !left.is_empty() {
            for (_, _, copy) in
                read_batch(&self.source, &next_batch(&mut left, u64::MAX), &locked.store().large_folder)?
            {
                locked.store().add_copy(copy)?;
            }
        }
        Ok(())
    }
}

fn clear_caches(files: &FileSystemService, writes: &[&Weighed]) -> Vec<Error> {
    let stays = |it: &Weighed| it.ours == State::Absent || (it.ours.is_folder() && it.result.is_folder());
    let going = writes.iter().rev().filter(|it| !stays(it)).map(|it| it.path());
    going.filter_map(|path| files.remove_from_cache(path).err().map(|error| Error::io(slashed(path), &error))).collect()
}

fn refuse_conflicts(all: &[Weighed]) -> Result<()> {
    let blocking = all.iter().filter(|it| it.blocks()).take(NAMED_CONFLICTS);
    let names: Vec<_> = blocking.map(|it| slashed(it.path())).collect();
    if names.is_empty() {
        return Ok(());
    }
    let message = format!("Nothing was changed, since there are conflicts: {}. Settle them first.", names.join(", "));
    Err(Error::new(ErrorCode::Conflict, message))
}

fn not_saved(path: &Path) -> Error {
    let message = format!(
        "Nothing was changed, since no copy could be made of {}. It is being written, or can't be read. Try again.",
        slashed(path)
    );
    Error::new(ErrorCode::StaleFile, message)
}
