//! Belay replaces nothing of which it can't keep a copy.

use belay_base::Result;

use super::Plan;
use crate::Reason;
use crate::journal::LockedJournal;
use crate::state::State;

/// Until the copies are made, this goes by the files' sizes.
pub(super) fn check(locked: &LockedJournal, plans: &mut [Plan], is_final: bool) -> Result<()> {
    let mut room = locked.limits.for_undo().saturating_sub(locked.store().used_bytes()?);
    for plan in plans.iter_mut().filter(|plan| plan.back_to.is_none() && plan.track.now.is_file()) {
        let Some(target) = &plan.target else { continue };
        if target.state.has_content_of(&plan.track.now) || locked.is_at_hand(&plan.track.now)? {
            continue;
        }
        let size = locked.files.open_file(plan.path()).map_or(u64::MAX, |(_, size)| size);
        if size > room || (is_final && plan.goes()) {
            plan.block(Reason::CannotSave, None);
        } else if plan.goes() && matches!(plan.track.now, State::Uncopied { .. }) {
            room -= size;
        }
    }
    Ok(())
}
