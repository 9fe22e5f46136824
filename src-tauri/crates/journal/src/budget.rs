//! Which copies give way when the budget is full: the oldest, and never the originals of a turn that still records.

use std::collections::HashSet;
use std::path::Path;

use belay_base::Result;
use serde::Serialize;
use ts_rs::TS;

use crate::Limits;
use crate::store::{Store, json};

/// What a lower budget would drop, over all workspaces.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct BudgetPreview {
    pub bytes: u64,
    /// Earlier versions of files.
    pub versions: usize,
    /// When the newest of them was replaced, in milliseconds since the Unix epoch.
    pub until: Option<u64>,
}

/// A copy that the present files don't need.
pub(crate) struct Spare {
    pub hash: String,
    pub bytes: u64,
    /// The last action that names it, and that action's time.
    pub last_use: Option<(i64, i64)>,
}

impl Limits {
    /// A huge folder must leave room for the changes to it.
    pub(crate) fn for_snapshot(self) -> u64 {
        self.budget_bytes / 4 * 3
    }

    /// A turn's output leaves room for the next turn's, which would else push out the first one's originals.
    pub(crate) fn for_output(self) -> u64 {
        self.budget_bytes / 10 * 9
    }

    /// Undo prunes nothing, and must save what it replaces. The next recording comes back under the budget.
    pub(crate) fn for_undo(self) -> u64 {
        self.budget_bytes.saturating_mul(2)
    }
}

pub fn preview_budget(home: &Path, budget_bytes: u64) -> Result<BudgetPreview> {
    let mut preview = BudgetPreview::default();
    stores(home).try_for_each(|store| store?.add_losses(budget_bytes, &mut preview)).map(|()| preview)
}

/// From now on, each journal may prune down to the budget that the settings give.
pub fn accept_budget(home: &Path) -> Result<()> {
    stores(home).try_for_each(|store| store?.execute("UPDATE meta SET budget = NULL", []))
}

fn stores(home: &Path) -> impl Iterator<Item = Result<Store>> {
    let folders = home.join("journal").read_dir().into_iter().flatten().flatten();
    folders.map(|folder| folder.path().join("journal.db")).filter(|path| path.exists()).map(|path| Store::open(&path))
}

/// Some more than is needed, so that the next calls need not prune again.
fn to_drop(spare: &[Spare], mut used: u64, budget: u64) -> &[Spare] {
    let goal = if used > budget { budget - budget / 20 } else { used };
    let mut count = 0;
    while used > goal && count < spare.len() {
        used = used.saturating_sub(spare[count].bytes);
        count += 1;
    }
    &spare[..count]
}

impl Store {
    /// `wanted`, unless that is lower than before and would drop versions.
    pub fn budget_in_force(&self, wanted: u64) -> Result<u64> {
        let before = self.number("SELECT coalesce(budget, 0) FROM meta", [])? as u64;
        let mut losses = BudgetPreview::default();
        if wanted < before && wanted < self.used_bytes()? {
            self.add_losses(wanted, &mut losses)?;
        }
        Ok(if losses.versions > 0 { before } else { wanted })
    }

    pub fn note_budget(&self, budget: u64) -> Result<()> {
        self.execute("UPDATE meta SET budget = ?1 WHERE budget IS NOT ?1", [budget as i64])
    }

    fn add_losses(&self, budget: u64, losses: &mut BudgetPreview) -> Result<()> {
        for copy in to_drop(&self.spare_copies(None)?, self.used_bytes()?, budget) {
            let Some((_, at)) = copy.last_use else { continue };
            losses.bytes += copy.bytes;
            losses.versions += 1;
            losses.until = losses.until.max(Some(at as u64));
        }
        Ok(())
    }

    /// What the present files take.
    pub fn snapshot_bytes(&self) -> Result<u64> {
        let sql =
            "SELECT coalesce(sum(bytes), 0) FROM all_copies WHERE hash IN (SELECT state ->> 'hash' FROM snapshot)";
        Ok(self.number(sql, [])? as u64)
    }

    /// Oldest first. The originals of `turn_id`, and of each turn with a command that runs, are not spare.
    pub fn spare_copies(&self, turn_id: Option<&str>) -> Result<Vec<Spare>> {
        let mut turns: Vec<_> = self.open_actions()?.into_iter().filter_map(|action| action.turn_id).collect();
        turns.extend(turn_id.map(String::from));
        // An original is whatever a turn replaced that the same turn had not made.
        let sql = "WITH uses (hash, action) AS (
                       SELECT before ->> 'hash', action FROM changes UNION ALL SELECT after ->> 'hash', action FROM changes
                       UNION ALL SELECT state ->> 'hash', action FROM shelved
                   ), last_use AS (
                       SELECT hash, max(action) AS action FROM uses GROUP BY hash
                   ), recording AS (
                       SELECT before ->> 'hash' AS hash, lag(after ->> 'hash') OVER same_file AS made FROM changes
                       WHERE turn_id IN (SELECT value FROM json_each(?))
                       WINDOW same_file AS (PARTITION BY turn_id, path, uncertain ORDER BY id)
                   ), needed (hash) AS (
                       SELECT state ->> 'hash' FROM snapshot UNION SELECT hash FROM recording WHERE hash IS NOT made
                   )
                   SELECT hash, bytes, action, at
                   FROM all_copies LEFT JOIN last_use USING (hash) LEFT JOIN actions ON actions.id = action
                   WHERE hash NOT IN (SELECT hash FROM needed WHERE hash NOT NULL)
                   ORDER BY action NULLS FIRST";
        self.query(sql, [json(&turns)], |row| {
            let last_use = row.get::<_, Option<i64>>(2)?.zip(row.get(3)?);
            Ok(Spare { hash: row.get(0)?, bytes: row.get::<_, i64>(1)? as u64, last_use })
        })
    }

    /// Comes back under `budget` as far as `spare` allows. `fresh` copies are about to enter the snapshot.
    pub fn prune(&self, mut spare: Vec<Spare>, fresh: &HashSet<&str>, budget: u64) -> Result<()> {
        spare.retain(|copy| !fresh.contains(copy.hash.as_str()));
        let dropped = to_drop(&spare, self.used_bytes()?, budget);
        if dropped.is_empty() {
            return Ok(());
        }
        for copy in dropped {
            self.remove_copy(&copy.hash)?;
        }
        // A change of the user's is there only for the version that it replaced.
        self.execute(
            "DELETE FROM changes WHERE action IN (SELECT id FROM actions WHERE kind = 'user') AND moved_from IS NULL
             AND before ->> 'hash' NOT IN (SELECT hash FROM all_copies)",
            [],
        )
    }
}
