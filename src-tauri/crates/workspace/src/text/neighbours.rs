//! The encoding that a workspace's other files have, where they are not UTF-8.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use encoding_rs::Encoding;
use ignore::WalkBuilder;
use parking_lot::Mutex;

use super::guess::{Evidence, Hint};
use super::{Sample, is_text};

/// A survey ends after this many entries, or once this many files have shown their encoding.
const MAX_ENTRIES: usize = 2_000;
const MAX_VOTES: usize = 25;
const READ_BYTES: u64 = 16 * 1024;
/// A search asks for many files in a row.
const KEPT_FOR: Duration = Duration::from_secs(5);

type Votes = Arc<Vec<(PathBuf, &'static Encoding)>>;

/// By the folder, and whether its subfolders were entered.
#[derive(Default)]
pub(crate) struct Neighbours(Mutex<HashMap<(PathBuf, bool), (Instant, Votes)>>);

impl Neighbours {
    /// From the files in the same folder, or else from those anywhere under `root`.
    pub fn hint(&self, root: &Path, file: &Path) -> Option<Hint> {
        let near = majority(&self.votes(file.parent()?, false), file);
        Hint::of_files(near.or_else(|| majority(&self.votes(root, true), file))?)
    }

    fn votes(&self, folder: &Path, is_deep: bool) -> Votes {
        let mut kept = self.0.lock();
        kept.retain(|_, (taken, _)| taken.elapsed() < KEPT_FOR);
        let (_, votes) = kept.entry((folder.into(), is_deep)).or_insert_with(|| {
            let votes = survey(folder, is_deep);
            (Instant::now(), votes)
        });
        votes.clone()
    }
}

fn survey(folder: &Path, is_deep: bool) -> Votes {
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false).hidden(true).max_depth((!is_deep).then_some(1)).sort_by_file_name(Ord::cmp);
    walk.filter_entry(|entry| !["node_modules", "target"].iter().any(|made| entry.file_name() == *made));
    let entries = walk.build().take(MAX_ENTRIES).flatten();
    let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    let votes = files.filter_map(|file| Some((file.path().to_owned(), vote(file.path())?)));
    Arc::new(votes.take(MAX_VOTES).collect())
}

fn vote(file: &Path) -> Option<&'static Encoding> {
    let mut bytes = Vec::new();
    File::open(file).ok()?.take(READ_BYTES).read_to_end(&mut bytes).ok()?;
    let sample = Sample::of(&bytes);
    if !is_text(&bytes) || Encoding::for_bom(&bytes).is_some() || sample.is_mostly_utf8() {
        return None;
    }
    Evidence::of(&sample.body).clear_guess()
}

/// The encoding of more than half of the others.
fn majority(votes: &Votes, file: &Path) -> Option<&'static Encoding> {
    let others: Vec<_> = votes.iter().filter(|(voter, _)| voter != file).map(|(_, encoding)| *encoding).collect();
    others.iter().copied().find(|encoding| others.iter().filter(|other| *other == encoding).count() * 2 > others.len())
}
