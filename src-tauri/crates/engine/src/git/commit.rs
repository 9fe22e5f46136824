//! Committing chosen changes. The tree is built in a copy of the index, and no working file is touched.

use std::collections::{BTreeMap, HashSet};

use belay_base::{Error, ErrorCode, Result};
use belay_workspace::carry_over;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Entry, Git};
use crate::review::{Chosen, Pair};
use crate::{ReviewScope, Workspace};

const LINK: u32 = 0o120000;
const PLAIN_FILE: u32 = 0o100644;
/// With one of these, `git commit` would conclude that operation.
const UNFINISHED: [&str; 5] = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-apply", "rebase-merge"];

/// A file of a review, or some of its hunks.
#[derive(Clone, Debug, PartialEq, Deserialize, TS)]
#[non_exhaustive]
pub struct CommitPart {
    pub path: String,
    /// As the review had it, so that only what was seen is committed.
    pub version: String,
    #[ts(optional = nullable)]
    pub hunks: Option<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Committed {
    pub hash: String,
    pub subject: String,
    /// The paths at which a hook made the commit differ from what was chosen.
    pub altered_by_hooks: Vec<String>,
}

/// A tree that is being built from HEAD's.
struct Builder<'a> {
    git: &'a Git,
    head: BTreeMap<String, Entry>,
    changed: BTreeMap<String, Option<Entry>>,
    /// These go in as the working files are.
    whole: Vec<String>,
}

impl Workspace {
    /// The user's other uncommitted work stays so, and what they have staged stays staged.
    pub async fn commit(&self, scope: &ReviewScope, parts: &[CommitPart], message: &str) -> Result<Committed> {
        let invalid = |message: &str| Err(Error::new(ErrorCode::InvalidArguments, message));
        if message.trim().is_empty() {
            return invalid("The commit's message is empty. Write one.");
        }
        if matches!(scope, ReviewScope::Branch { .. }) {
            return invalid("A branch's changes can't be committed. Choose the uncommitted ones.");
        }
        let git = self.git()?;
        git.check_idle().await?;
        let head = git.head().await?;
        let chosen = self.chosen(scope, parts).await?;
        let (apart, _folder) = git.with_own_index().await?;
        let tree = build(&apart, &head, &chosen).await?;
        if git.between(&head, &tree).await?.is_empty() {
            return invalid("Nothing that is chosen differs from the last commit. Choose some changes.");
        }
        let drafts: HashSet<_> = chosen.iter().flat_map(|it| &it.pair.drafts).map(Vec::as_slice).collect();
        let restaged = git.restaged(&head, &tree, &drafts).await?;
        if let [path, ..] = &restaged.conflicts[..] {
            let message = format!(
                "You have staged another version of the same lines of {path}, which this commit would undo. \
                 Nothing was committed. Stage or unstage that file first, or leave it out."
            );
            return Err(Error::new(ErrorCode::Conflict, message));
        }
        if git.head().await? != head {
            return Err(Error::new(ErrorCode::StaleFile, "The branch has just moved. Look at the changes again."));
        }

        // First, so that wherever a kill comes, the index has the changes and no reversal of them.
        git.set_entries(&restaged.entries, &head).await?;
        let committing = apart.with_hooks(&["commit", "--quiet", "--file=-"], message.as_bytes());
        let outcome = self.checkout.do_for_user("git commit", committing).await;
        let hash = git.head().await?;
        if let Err(error) = outcome
            && !git.between(&tree, &hash).await?.is_empty()
        {
            // If this fails too, the changes stay staged.
            let _ = git.unstage(restaged, &head).await;
            return Err(error);
        }
        let by_hooks = git.restaged(&tree, &hash, &drafts).await?;
        git.set_entries(&by_hooks.entries, &hash).await.map_err(|error| {
            let message = format!("The commit was made, but git's index lacks what a hook added to it.\n{error}");
            Error::new(ErrorCode::Io, message)
        })?;
        self.keep_committed(scope, &chosen).await;
        let altered_by_hooks = git.between(&tree, &hash).await?.into_iter().map(|change| change.path).collect();
        let subject = git.text(&["log", "--no-show-signature", "-1", "--format=%s", &hash]).await?;
        Ok(Committed { hash, subject, altered_by_hooks })
    }

    /// So that the list of the chat's changes no longer asks for a verdict on them.
    async fn keep_committed(&self, scope: &ReviewScope, chosen: &[Chosen]) {
        let ReviewScope::Changes { chat_id, span } = scope else { return };
        let Ok(chat) = self.engine.chat(chat_id) else { return };
        for Chosen { pair, hunks, .. } in chosen {
            let hunks = hunks.clone().map_or(vec![None], |hunks| hunks.into_iter().map(Some).collect());
            let other_half = pair.file.renamed_from.clone().map(|path| (path, None));
            for (path, hunk) in hunks.into_iter().map(|hunk| (pair.file.path.clone(), hunk)).chain(other_half) {
                // The commit stands either way.
                let _ = chat.keep(*span, Some(path), hunk).await;
            }
        }
    }
}

impl Git {
    async fn check_idle(&self) -> Result<()> {
        let folder = self.root.join(self.text(&["rev-parse", "--git-dir"]).await?);
        let has_conflicts = !self.bytes(&["ls-files", "--unmerged"], b"").await?.is_empty();
        let message = if has_conflicts || UNFINISHED.iter().any(|name| folder.join(name).exists()) {
            "Git is in the middle of a merge, rebase, cherry-pick or revert. Finish that in the terminal first."
        } else if folder.join("index.lock").exists() {
            "Another git is using this repository. Wait for it, or remove .git/index.lock if none runs."
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorCode::Conflict, message))
    }
}

/// Gives the tree. `git` has an index of its own.
async fn build(git: &Git, head: &str, chosen: &[Chosen]) -> Result<String> {
    git.bytes(&["read-tree", "--reset", "-i", head], b"").await?;
    let mut builder = Builder { git, head: git.entries_of(head).await?, changed: BTreeMap::new(), whole: Vec::new() };
    let (moves, files): (Vec<_>, Vec<_>) = chosen.iter().partition(|it| it.pair.is_moved_whole());
    moves.iter().for_each(|it| builder.move_whole(&it.pair));
    for one in files {
        builder.add(one).await?;
    }
    git.set_entries(&builder.changed, head).await?;
    git.add(&builder.whole).await?;
    git.text(&["write-tree"]).await
}

impl Builder<'_> {
    fn move_whole(&mut self, pair: &Pair) {
        let (from, to) = (self.full(pair.old_path()), self.full(&pair.file.path));
        for (path, entry) in self.head.clone() {
            if let Some(rest) = path.strip_prefix(&from).filter(|rest| rest.is_empty() || rest.starts_with('/')) {
                self.set(format!("{to}{rest}"), Some(entry));
                self.set(path, None);
            }
        }
    }

    async fn add(&mut self, Chosen { pair, hunks, versions }: &Chosen) -> Result<()> {
        let (old_path, path) = (self.full(pair.old_path()), self.full(&pair.file.path));
        if pair.file.changed.is_none() {
            match (hunks, versions.first(), pair.modes[0]) {
                (Some(_), Some([_, Some(bytes)]), Some(mode)) => {
                    let entry = self.git.store(mode, bytes, None).await?;
                    self.set(path.clone(), Some(entry));
                }
                _ => self.whole.push(path.clone()),
            }
        } else {
            let entry = self.agents_entry(pair, versions, hunks.is_none()).await?;
            self.set(path.clone(), entry);
        }
        if old_path != path {
            self.set(old_path, None);
        }
        Ok(())
    }

    /// HEAD's file with the agent's change alone, by the first of the `versions` that fits.
    async fn agents_entry(
        &self,
        pair: &Pair,
        versions: &[[Option<Vec<u8>>; 2]],
        takes_mode: bool,
    ) -> Result<Option<Entry>> {
        let (path, at_head) = (self.full(&pair.file.path), self.head.get(&self.full(pair.old_path())));
        let [old_mode, new_mode] = pair.modes;
        let has_new_mode = at_head.is_none() || (takes_mode && old_mode.is_some() && old_mode != new_mode);
        let mode = new_mode.filter(|_| has_new_mode).or(at_head.map(|entry| entry.mode)).unwrap_or(PLAIN_FILE);
        let drafts = pair.drafts.iter().map(Vec::as_slice).collect();
        for [old, new] in versions {
            let (old, new) = (self.stored(old, old_mode, &path).await?, self.stored(new, new_mode, &path).await?);
            let object = |entry: Option<&Entry>| entry.map(|entry| entry.object.clone());
            if [&old, &new].iter().any(|side| object(side.as_ref()) == object(at_head)) {
                return Ok(new.map(|entry| Entry { mode, ..entry }));
            }
            if new.is_none() || (at_head.is_none() && !pair.is_created) {
                continue;
            }
            let (before, after) = (self.git.blob(old.as_ref()).await?, self.git.blob(new.as_ref()).await?);
            let target = self.git.blob(at_head).await?;
            if let Some(merged) = carry_over(&before, &after, &target, &drafts) {
                return self.git.store(mode, &merged, None).await.map(Some);
            }
        }
        let message = format!(
            "The agent's change to {} is interwoven with other uncommitted work, so it can't be committed alone. Nothing was \
             committed. Leave it out, or commit both from the uncommitted changes.",
            pair.file.path
        );
        Err(Error::new(ErrorCode::Conflict, message))
    }

    async fn stored(&self, bytes: &Option<Vec<u8>>, mode: Option<u32>, path: &str) -> Result<Option<Entry>> {
        let Some(bytes) = bytes else { return Ok(None) };
        self.git.store(mode.unwrap_or(PLAIN_FILE), bytes, Some(path).filter(|_| mode != Some(LINK))).await.map(Some)
    }

    fn set(&mut self, path: String, entry: Option<Entry>) {
        match &entry {
            Some(entry) => self.head.insert(path.clone(), entry.clone()),
            None => self.head.remove(&path),
        };
        self.changed.insert(path, entry);
    }

    fn full(&self, path: &str) -> String {
        format!("{}{path}", self.git.prefix)
    }
}
