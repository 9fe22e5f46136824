//! From a commit to the working files, as git would store them.

use std::collections::{BTreeSet, HashMap};

use belay_base::{Result, blocking};
use belay_journal::FileReview;
use belay_workspace::{ChangeKind, content_hash};

use super::{Pair, Review};
use crate::Workspace;
use crate::git::{Entry, TreeChange, fields};

const MAX_FILES: usize = 5_000;
const MAX_FILE_BYTES: usize = 10_000_000;

impl Workspace {
    pub(super) async fn pairs_since(&self, commit: &str) -> Result<(Review, Vec<Pair>)> {
        let (mut git, folder) = self.git()?.with_own_index().await?;
        git.keep_objects_in(folder.path()).await?;
        let (here, mut unlisted) = (git.here(), 0);
        let (mut small, mut large) = (Vec::new(), Vec::new());
        for kind in ["--modified", "--others"] {
            let listed = git.bytes(&["ls-files", "-z", kind, "--exclude-standard", "--", &here], b"").await?;
            for path in fields(&listed).collect::<BTreeSet<_>>() {
                let name = str::from_utf8(path).ok().filter(|name| !name.ends_with('/') && small.len() < MAX_FILES);
                let Some(name) = name else {
                    unlisted += 1;
                    continue;
                };
                let inner = name.strip_prefix(&git.prefix).unwrap_or(name);
                match self.path().join(inner).symlink_metadata() {
                    Ok(file) if file.len() > MAX_FILE_BYTES as u64 => large.push(too_large(inner, kind, &file)),
                    _ => small.push(name.to_owned()),
                }
            }
        }
        git.add(&small).await?;
        let (mut changes, unnamed) =
            git.changes(&["diff-index", "--cached", "--raw", "-z", "-M", commit, "--", &here]).await?;
        unlisted += unnamed + changes.len().saturating_sub(MAX_FILES);
        changes.truncate(MAX_FILES);
        let entries = changes.iter().flat_map(|change| change.old.iter().chain(&change.new));
        let blobs = git.blobs(entries.collect(), MAX_FILE_BYTES).await?;
        blocking(move || {
            let mut pairs: Vec<_> = changes.iter().map(|change| pair(change, &git.prefix, &blobs)).collect();
            pairs.retain(|pair| large.iter().all(|other| other.file.path != pair.file.path));
            pairs.extend(large);
            pairs.sort_by(|one, other| one.file.path.cmp(&other.file.path));
            Ok((Review { unlisted, ..Review::default() }, pairs))
        })
        .await
    }
}

fn pair(change: &TreeChange, prefix: &str, blobs: &HashMap<String, Vec<u8>>) -> Pair {
    let [old_path, path] = [&change.old_path, &change.path].map(|path| path.strip_prefix(prefix).unwrap_or(path));
    let entries = [change.old.as_ref(), change.new.as_ref()];
    let bytes = |entry: &Entry| match entry.is_submodule() {
        true => Some(format!("Subproject commit {}\n", entry.object).into_bytes()),
        false => blobs.get(&entry.object).cloned(),
    };
    let is_too_large =
        entries.into_iter().flatten().any(|entry| !entry.is_submodule() && !blobs.contains_key(&entry.object));
    let sides = entries.map(|entry| entry.map(|entry| bytes(entry).filter(|_| !is_too_large).unwrap_or_default()));
    let review = FileReview::of_versions(path, sides[0].as_deref(), sides[1].as_deref());
    let mut pair = Pair::new(review, sides, entries.map(|entry| entry.map(|entry| entry.mode)));
    pair.file.version = content_hash(format!("{entries:?}").as_bytes());
    pair.file.renamed_from = (old_path != path).then(|| old_path.into());
    pair.file.is_too_large = is_too_large;
    pair
}

/// Git is not made to read it at each look.
fn too_large(path: &str, kind: &str, file: &std::fs::Metadata) -> Pair {
    let mut pair = Pair::new(FileReview::of_versions(path, None, None), [None, None], [None, None]);
    pair.file.review.diff.kind = if kind == "--others" { ChangeKind::Created } else { ChangeKind::Modified };
    pair.file.version = content_hash(format!("{} {:?}", file.len(), file.modified().ok()).as_bytes());
    pair.file.is_too_large = true;
    pair
}
