//! The names under which an editor may have one file open.

use std::path::{Path, PathBuf};

const MAX_NAMES: usize = 200;
/// A link to a folder above itself gives names without end.
const MAX_LINKS_IN_A_NAME: usize = 2;

/// The other paths under `root` that lead to `path`. `links` has each link with its real, absolute target.
pub(crate) fn other_names(root: &Path, path: &Path, links: &[(PathBuf, PathBuf)]) -> Vec<PathBuf> {
    let mut names = Vec::new();
    let mut newest = vec![path.to_owned()];
    for _ in 0..MAX_LINKS_IN_A_NAME {
        for known in std::mem::take(&mut newest) {
            let full = root.join(known);
            for (link, target) in links {
                let Ok(rest) = full.strip_prefix(target) else { continue };
                let name: PathBuf = link.components().chain(rest.components()).collect();
                if names.len() < MAX_NAMES && !names.contains(&name) {
                    names.push(name.clone());
                    newest.push(name);
                }
            }
        }
    }
    names
}
