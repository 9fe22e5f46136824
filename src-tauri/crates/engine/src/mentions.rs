//! Finding a path from a few of its letters.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

use belay_base::Result;
use belay_workspace::{FileSystemService, Listed, Query};
use nucleo_matcher::pattern::{Atom, AtomKind, CaseMatching, Normalization};
use nucleo_matcher::{Config, Matcher, Utf32String};

use crate::Workspace;

const MAX_PATHS: usize = 500_000;

/// The paths that the model could list at one moment. A folder's ends in `/`.
pub struct Paths {
    files: Arc<FileSystemService>,
    /// Shortest first, which settles ties.
    all: Vec<(String, Utf32String)>,
}

impl Workspace {
    /// Walks the workspace, and keeps up to 500,000 paths.
    pub async fn paths(&self) -> Result<Paths> {
        self.blocking(|workspace| {
            let (files, closing) = (workspace.load_configuration()?.files, &workspace.engine.0.closing);
            let (place, is_stopped) = (&files.readable(".")?, &|| closing.is_cancelled());
            let query = Query { place, include_ignored: false, max_files: MAX_PATHS, is_stopped };
            let listed = files.list_for_model(query, None, usize::MAX)?.files.into_iter();
            let named = listed.map(|(path, kind)| if kind == Listed::Folder { path + "/" } else { path });
            let mut all: Vec<_> = named.map(|path| (path.clone(), path.into())).collect();
            all.sort_by_key(|(path, _)| path.len());
            Ok(Paths { files, all })
        })
        .await
    }
}

impl Paths {
    pub fn root(&self) -> &Path {
        self.files.root()
    }

    /// Best first. A path that was removed or hidden since the walk is left out.
    pub fn find(&self, query: &str, limit: usize) -> Vec<String> {
        let mut matcher = Matcher::new(Config::DEFAULT.match_paths());
        let atom = Atom::new(query, CaseMatching::Ignore, Normalization::Smart, AtomKind::Fuzzy, false);
        let scores = self.all.iter().map(|(_, letters)| atom.score(letters.slice(..), &mut matcher));
        let mut ranked: Vec<_> = scores.enumerate().filter_map(|(at, score)| Some((Reverse(score?), at))).collect();
        // Twice the limit leaves room for those that have gone.
        if ranked.len() > limit.saturating_mul(2) {
            ranked.select_nth_unstable(limit * 2);
            ranked.truncate(limit * 2);
        }
        ranked.sort_unstable();
        let best = ranked.into_iter().map(|(_, at)| &self.all[at].0);
        best.filter(|path| self.files.readable(path).is_ok_and(|place| place.exists())).take(limit).cloned().collect()
    }
}
