//! Taking over the journal of a folder that has moved, and dropping that of a scratch folder.

use std::path::Path;

use belay_base::{Error, Result};
use belay_storage::Lock;
use tokio_util::sync::CancellationToken;

use crate::Journal;
use crate::journal::{LOCK_LIMIT, folder_of};
use crate::store::Store;

impl Journal {
    /// Adds the history kept for `old_root`, as older than all that is here, and removes it there.
    /// It merges, because the folder may have been opened and worked in at its new place already.
    pub fn adopt(&self, home: &Path, old_root: &Path) -> Result<()> {
        let old = folder_of(home, old_root);
        let database = old.join("journal.db");
        if old == self.folder || !database.exists() {
            return Ok(());
        }
        {
            let (_old_lock, lock) = (Lock::wait(&old.join("lock"), LOCK_LIMIT)?, self.lock()?);
            // Migrates it.
            let old_store = Store::open(&database)?;
            let mut locked = self.locked(&lock)?;
            locked.store().take_large_files_of(&old_store)?;
            drop(old_store);
            locked.store().execute("ATTACH ? AS old", [database.to_string_lossy()])?;
            let copied = locked.transaction(true, |locked| copy_history(locked.store()));
            locked.store().execute("DETACH old", []).and(copied)?;
        }
        std::fs::remove_dir_all(&old).map_err(|error| Error::io(old.display(), &error))
    }

    /// Removes the journal of a scratch folder. Windows keeps a database that is open, which costs only its room.
    pub fn discard(&self) -> Result<()> {
        let _no_look_runs = self.scanner(&CancellationToken::new())?;
        let _ = std::fs::remove_dir_all(&self.folder);
        Ok(())
    }

    /// The same, for one that is not open.
    pub fn discard_closed(home: &Path, root: &Path) {
        let _ = std::fs::remove_dir_all(folder_of(home, root));
    }
}

fn copy_history(store: &Store) -> Result<()> {
    // A kill between the copy and the removal must not make the next attempt copy it twice.
    let twins = "SELECT count(*) FROM (SELECT * FROM old.actions ORDER BY id LIMIT 1) AS first, main.actions AS here
                 WHERE (first.at, first.kind, first.turn_id) IS (here.at, here.kind, here.turn_id)";
    if store.number(twins, [])? > 0 {
        return Ok(());
    }
    // Ids give the order, so the old ones go below those here, be that below zero.
    let shift = |table: &str| {
        let gap = format!("(SELECT min(id) FROM main.{table}) - (SELECT max(id) FROM old.{table}) - 1");
        store.number(&format!("SELECT coalesce({gap}, 0)"), [])
    };
    let (actions, changes) = (shift("actions")?, shift("changes")?);
    store.execute("INSERT OR IGNORE INTO main.copies SELECT * FROM old.copies", [])?;
    store.execute("INSERT OR IGNORE INTO main.large_copies SELECT * FROM old.large_copies", [])?;
    store.execute("INSERT OR IGNORE INTO main.kept SELECT * FROM old.kept", [])?;
    // A command left open is settled against its own snapshot, which stays behind.
    store.execute(
        "INSERT INTO main.actions SELECT id + ?1, kind, chat_id, turn_id, call_id, command, at,
         is_open AND command IS NULL, head, moved_head, footprint, branch, chat_head, settled_to + ?2, head_after
         FROM old.actions",
        [actions, changes],
    )?;
    store.execute("INSERT INTO main.shelved SELECT action + ?, path, state, at FROM old.shelved", [actions])?;
    let shifted =
        |part| format!("json_set({part}, '$.first', ({part} ->> 'first') + ?1, '$.last', ({part} ->> 'last') + ?1)");
    let kept = format!("INSERT INTO main.kept_lines SELECT change + ?1, {} FROM old.kept_lines", shifted("part"));
    store.execute(&kept, [changes])?;
    let steps = format!(
        "INSERT INTO main.changes SELECT step.id + ?1, action + ?2, turn_id, step.path, before, after, uncertain,
         (SELECT json_group_array(value + ?1) FROM json_each(step.takes_back)), taken_back, moved_from,
         (SELECT json_group_array({}) FROM json_each(step.parts)),
         (SELECT json_group_array(value + ?1) FROM json_each(step.replaces)), passed, before_at, after_at
         FROM old.changes AS step",
        shifted("value")
    );
    store.execute(&steps, [changes, actions])
}
