//! Git's part in a worktree: making it, and keeping all that it knows of one before that goes.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use belay_base::Result;
use belay_base::text::head;
use belay_workspace::real_path;

use super::{Git, fields};

/// A line of `git status`: the letters for the index and for the file, and the path from the root.
pub(crate) struct Uncommitted {
    letters: [u8; 2],
    pub path: Vec<u8>,
}

/// The folder in the repository's `common` one that belongs to the worktree at `top`.
pub(crate) fn folder_of_worktree(common: &Path, top: &Path) -> Option<PathBuf> {
    let names_it = |folder: &PathBuf| {
        let named = fs::read_to_string(folder.join("gitdir")).and_then(|path| real_path(&folder.join(path.trim())));
        named.is_ok_and(|named| named == top.join(".git"))
    };
    common.join("worktrees").read_dir().ok()?.flatten().map(|entry| entry.path()).find(names_it)
}

impl Git {
    /// The same repository, as its worktree at `top` has it.
    pub fn in_worktree(&self, top: &Path) -> Self {
        Self { root: top.into(), ..self.clone() }
    }

    /// The same by its own `folder`, which works whatever has become of its files.
    pub fn for_worktree(&self, folder: &Path, top: &Path) -> Self {
        let mut git = if top.is_dir() { self.in_worktree(top) } else { self.clone() };
        git.variables.insert("GIT_DIR".into(), folder.display().to_string());
        git
    }

    /// With no files yet.
    pub async fn add_worktree(&self, top: &Path, branch: &str, commit: &str) -> Result<()> {
        let path = top.display().to_string();
        self.text(&["worktree", "add", "--quiet", "--no-checkout", "--no-track", "-b", branch, &path, commit])
            .await
            .map(drop)
    }

    pub async fn uncommitted(&self) -> Result<Vec<Uncommitted>> {
        self.status_lines("--ignored=no").await
    }

    /// It also refreshes the index, which a sandboxed `git status` could not save.
    pub async fn uncommitted_or_ignored(&self) -> Result<Vec<Uncommitted>> {
        let mut git = self.clone();
        git.variables.insert("GIT_OPTIONAL_LOCKS".into(), "1".into());
        git.status_lines("--ignored=traditional").await
    }

    /// The workspace's files that a sparse checkout leaves out.
    pub async fn not_checked_out(&self) -> Vec<Vec<u8>> {
        let (listed, start) =
            (self.bytes(&["ls-files", "-t", "-z"], b"").await.unwrap_or_default(), format!("S {}", self.prefix));
        fields(&listed).filter_map(|line| line.strip_prefix(start.as_bytes()).map(Vec::from)).collect()
    }

    async fn status_lines(&self, ignored: &str) -> Result<Vec<Uncommitted>> {
        let status = ["status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=all", ignored];
        let output = self.bytes(&status, b"").await?;
        let read = |line: &[u8]| Some(Uncommitted { letters: *line.first_chunk()?, path: line.get(3..)?.into() });
        Ok(fields(&output).filter_map(read).collect())
    }

    /// As a checkout of `commit` would write it. None if that has no such file.
    pub async fn checked_out(&self, commit: &str, path: &str) -> Option<Vec<u8>> {
        self.bytes(&["cat-file", "--filters", &format!("{commit}:{}{path}", self.prefix)], b"").await.ok()
    }

    /// Runs the user's hooks. It makes no commit if there is nothing to commit.
    pub async fn commit_all(&self, message: &str) -> Result<()> {
        self.text(&["add", "--all"]).await?;
        if self.uncommitted().await?.is_empty() {
            return Ok(());
        }
        self.with_hooks(&["commit", "--quiet", "--file=-"], message.as_bytes()).await.map(drop)
    }

    /// Gives a name to each commit that only this worktree knows, and to versions that only its index has.
    /// `name` is its branch's, and starts the new ones.
    pub async fn keep_loose_work(&self, name: &str, uncommitted: &[Uncommitted]) -> Result<Vec<String>> {
        let mut kept = Vec::new();
        // Both fail on a branch with no commit, which has nothing to keep.
        let now = self.text(&["rev-parse", "--verify", "HEAD"]).await.unwrap_or_default();
        let earlier = self.text(&["rev-list", "--walk-reflogs", "HEAD", "--"]).await.unwrap_or_default();
        let visited: BTreeSet<_> = earlier.lines().chain(now.lines()).collect();
        let asked: String = visited.iter().map(|commit| format!("{commit}\n")).collect();
        let only_here = ["rev-list", "--parents", "--stdin", "--not", "--branches", "--tags", "--remotes"];
        let loose = String::from_utf8_lossy(&self.bytes(&only_here, asked.as_bytes()).await?).into_owned();
        let parents: HashSet<_> = loose.lines().flat_map(|line| line.split(' ').skip(1)).collect();
        let commits = loose.lines().filter_map(|line| line.split(' ').next());
        for commit in commits.filter(|commit| !parents.contains(commit)) {
            let short = head(commit, 8);
            let reference =
                if commit == now { format!("refs/heads/{name}-{short}") } else { format!("refs/belay/{name}/{short}") };
            self.text(&["update-ref", &reference, commit]).await?;
            kept.push(reference.trim_start_matches("refs/heads/").into());
        }
        let is_only_staged = |it: &Uncommitted| matches!(it.letters, [b'A' | b'M', b'M' | b'D']);
        // Git writes no tree while a merge is unfinished.
        if uncommitted.iter().any(is_only_staged)
            && let Ok(tree) = self.text(&["write-tree"]).await
        {
            let reference = format!("refs/belay/{name}/staged-{}", head(&tree, 8));
            self.text(&["update-ref", &reference, &tree]).await?;
            kept.push(reference);
        }
        Ok(kept)
    }

    /// Whether the branch is there, and has a commit that no other branch has.
    pub async fn has_own_commits(&self, branch: &str) -> bool {
        let (reference, itself) = (format!("refs/heads/{branch}"), format!("--exclude={branch}"));
        if self.text(&["rev-parse", "--quiet", "--verify", &reference]).await.is_err() {
            return false;
        }
        let own = self.text(&["rev-list", "-1", &reference, "--not", &itself, "--branches", "--"]).await;
        !own.is_ok_and(|own| own.is_empty())
    }
}
