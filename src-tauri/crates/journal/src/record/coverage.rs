//! What could not be undone, for the dialog before a command.

use std::collections::BTreeMap;
use std::path::Path;

use belay_base::Result;
use belay_workspace::{Footprint, slashed};
use serde::Serialize;
use tokio_util::sync::CancellationToken;
use ts_rs::TS;

use super::Look;
use super::copying::bytes;
use crate::Journal;
use crate::journal::LockedJournal;
use crate::state::State;

#[derive(Default)]
pub struct Coverage {
    /// The paths whose changes could not be undone. Folders end in `/`.
    pub not_covered: Vec<String>,
    pub at_risk: Vec<Uncovered>,
    /// The `.git` folders in what is named. Moving one loses nothing, but deleting it does.
    pub repositories: Vec<String>,
}

/// Something that a command names to delete, move or overwrite, and of which no copy can be made.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[non_exhaustive]
pub struct Uncovered {
    pub path: String,
    /// Of all that is there.
    pub bytes: u64,
}

impl Journal {
    /// As of now, for a command of the turn `turn_id`.
    pub fn coverage(
        &self,
        footprint: &Footprint,
        turn_id: Option<&str>,
        cancel: &CancellationToken,
    ) -> Result<Coverage> {
        self.wait_for_first_look(cancel)?;
        let look = Look { named: footprint.destroys.clone(), ..Look::looking() };
        let (at_risk, repositories) = self.after_look(&look, cancel, |locked| {
            Ok((locked.at_risk(footprint, turn_id)?, locked.repositories_in(footprint)))
        })?;
        // The rest of what is named is copied before the command runs.
        let mut not_covered = self.not_covered();
        not_covered.retain(|name| !Path::new(name).ancestors().any(|above| footprint.destroys.contains(above)));
        not_covered.splice(..0, at_risk.iter().map(|named| named.path.clone()));
        Ok(Coverage { not_covered, at_risk, repositories })
    }
}

impl LockedJournal<'_> {
    fn at_risk(&self, footprint: &Footprint, turn_id: Option<&str>) -> Result<Vec<Uncovered>> {
        let mut uncopied = Vec::new();
        let mut outermost: Vec<_> = footprint.destroys.iter().collect();
        outermost.dedup_by(|inner, outer| inner.starts_with(outer));
        for named in outermost {
            for (path, known) in self.known_under(named) {
                match known.state {
                    State::Uncopied { stat } if self.files.open_file(path).is_ok() => uncopied.push((stat.size, named)),
                    State::Uncopied { .. } => uncopied.push((u64::MAX, named)),
                    State::Closed if !path.ends_with(".git") => uncopied.push((u64::MAX, named)),
                    _ => {}
                }
            }
        }
        if uncopied.is_empty() {
            return Ok(Vec::new());
        }
        let spare = bytes(self.store().spare_copies(turn_id)?.iter());
        let mut room = (self.limits.budget_bytes + spare).saturating_sub(self.store().used_bytes()?);
        let mut at_risk = BTreeMap::new();
        uncopied.sort();
        for (size, named) in uncopied {
            if size <= room {
                room -= size;
            } else {
                at_risk.entry(named).or_insert_with(|| self.describe(named));
            }
        }
        Ok(at_risk.into_values().collect())
    }

    fn repositories_in(&self, footprint: &Footprint) -> Vec<String> {
        let known = footprint.destroys.iter().flat_map(|named| self.known_under(named));
        known.filter(|(path, _)| path.ends_with(".git")).map(|(path, _)| slashed(path) + "/").collect()
    }

    fn describe(&self, named: &Path) -> Uncovered {
        let bytes = self.known_under(named).filter_map(|(_, known)| known.stat).map(|stat| stat.size).sum();
        Uncovered { path: slashed(named) + if self.state(named).is_folder() { "/" } else { "" }, bytes }
    }
}
