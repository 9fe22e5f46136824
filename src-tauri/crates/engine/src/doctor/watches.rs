//! The system's limit on watches, against what a folder needs.

use std::time::{Duration, Instant};

use belay_base::{Diagnosis, blocking};
use belay_workspace::tree::{WatchBudget, WatchNeed};

use super::{Outcome, failed};
use crate::Workspace;

const COUNT_SECONDS: u64 = 5;
/// What editors and build tools commonly ask for.
const AMPLE_LIMIT: usize = 524_288;

pub(super) async fn check(workspace: Option<&Workspace>) -> Outcome {
    let root = workspace.map(|workspace| workspace.path().to_owned());
    let measure = move || {
        let deadline = Instant::now() + Duration::from_secs(COUNT_SECONDS);
        let need = root.map(|root| WatchNeed::of(&root, deadline));
        Ok((WatchBudget::read(), need))
    };
    let (budget, need) = blocking(measure).await.map_err(failed)?;
    let budget = budget.map_err(|error| Diagnosis::WatchQueueRefused { cause: error.to_string() })?;
    let free = budget.free;
    match need {
        None => Ok(Diagnosis::WatchesFree { free }),
        Some(WatchNeed::Folders(needed)) if needed <= free => Ok(Diagnosis::WatchesSuffice { needed, free }),
        Some(WatchNeed::Folders(needed)) => {
            Err(Diagnosis::WatchesTooFew { needed, free, limit: AMPLE_LIMIT.max(budget.limit.saturating_mul(2)) })
        }
        Some(WatchNeed::MoreThan(most)) => Err(Diagnosis::TooLargeToWatch { most }),
        Some(WatchNeed::Unwatchable) => Err(Diagnosis::UnwatchableFileSystem),
        Some(WatchNeed::Unknown) => Err(Diagnosis::CheckTimedOut { seconds: COUNT_SECONDS }),
    }
}
