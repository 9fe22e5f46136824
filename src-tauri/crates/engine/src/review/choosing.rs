//! The parts of a review that the user has chosen, as versions of their files.

use std::collections::HashMap;

use belay_base::{Error, ErrorCode, Result};
use belay_journal::Sides;
use belay_workspace::with_hunks;

use super::{Pair, ReviewFile, ReviewScope, changed_since};
use crate::{CommitPart, Workspace};

pub(crate) struct Chosen {
    pub pair: Pair,
    /// None for all of the file.
    pub hunks: Option<Vec<String>>,
    /// The change as an old and a new version. First as it was shown; then, if that differs, with what was kept before.
    pub versions: Vec<Sides>,
}

impl Workspace {
    /// Fails if one of them is no longer as it was shown.
    pub(crate) async fn chosen(&self, scope: &ReviewScope, parts: &[CommitPart]) -> Result<Vec<Chosen>> {
        let mut pairs: HashMap<_, Vec<_>> = HashMap::new();
        for pair in self.pairs(scope).await?.1 {
            pairs.entry((pair.file.path.clone(), pair.file.version.clone())).or_default().push(pair);
        }
        let choose = |CommitPart { path, version, hunks }: &CommitPart| {
            let pair = pairs.get_mut(&(path.clone(), version.clone())).and_then(Vec::pop);
            Chosen::new(pair.ok_or_else(|| changed_since(path))?, hunks.clone())
        };
        parts.iter().map(choose).collect()
    }
}

impl Chosen {
    fn new(pair: Pair, hunks: Option<Vec<String>>) -> Result<Self> {
        let (path, shown) = (&pair.file.path, &pair.file.review.diff.hunks);
        let refused = |why: &str| Err(Error::new(ErrorCode::InvalidArguments, format!("{path} {why}")));
        if pair.file.is_ignored {
            return refused("is ignored by git, or is in another repository. Leave it out.");
        }
        if pair.file.changed.is_some() && pair.whole.is_none() && !pair.is_moved_whole() {
            return refused("is too large for Belay to tell the agent's part. Commit it from the uncommitted changes.");
        }
        if hunks.iter().flatten().any(|id| shown.iter().all(|hunk| hunk.id != *id)) {
            return Err(changed_since(path));
        }
        let hunks = hunks.filter(|ids| shown.iter().any(|hunk| !ids.contains(&hunk.id)));
        let is_committed = |id: &str| shown.iter().all(|hunk| hunk.id != id);
        let versions = match (&hunks, &pair.shown) {
            (None, [Some(old), Some(new)]) => {
                let base = with_hunks(old, new, &pair.all_hunks, is_committed).unwrap_or_else(|_| old.clone());
                [[Some(base), Some(new.clone())]].into_iter().chain(pair.whole.clone()).collect()
            }
            (None, _) => [pair.shown.clone()].into_iter().chain(pair.whole.clone()).collect(),
            (Some(ids), [Some(old), Some(new)]) => {
                let base = with_hunks(old, new, &pair.all_hunks, is_committed)?;
                let is_chosen = |id: &str| is_committed(id) || ids.iter().any(|chosen| chosen == id);
                vec![[Some(base), Some(with_hunks(old, new, &pair.all_hunks, is_chosen)?)]]
            }
            (Some(_), _) => return refused("is new or deleted, so it goes only whole. Choose all of it."),
        };
        Ok(Self { pair, hunks, versions })
    }

    /// With the chosen hunks alone.
    pub fn as_file(&self) -> ReviewFile {
        let mut file = self.pair.file.clone();
        file.review.diff.hunks.retain(|hunk| self.hunks.as_ref().is_none_or(|ids| ids.contains(&hunk.id)));
        file
    }
}
