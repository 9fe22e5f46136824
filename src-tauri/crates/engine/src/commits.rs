//! Taking back the commits of some turns, with the user's own `git`. It moves the branch, and changes no file.

use std::collections::HashSet;

use belay_base::Result;
use belay_journal::{Commits, HeadMove};
use belay_shell::REFLOG_STAMP;

use crate::Workspace;

pub(crate) struct TakeBack {
    pub commits: Commits,
    /// The commit that the branch returns to. Empty if it had none.
    base: String,
}

impl Workspace {
    /// None unless the branch is where these moves left it, and no other branch, tag or remote has their commits.
    pub(crate) async fn commits_of(&self, moves: &[HeadMove]) -> Option<TakeBack> {
        let position = self.checkout.files.git_position()?;
        let (reference, tip) = position.split_once(' ')?;
        let branch = reference.strip_prefix("refs/heads/")?;
        let (mut wanted, mut start) = (position.as_str(), None);
        for HeadMove { before, after, at } in moves.iter().rev() {
            if after != wanted {
                break;
            }
            wanted = before.as_deref().unwrap_or_default();
            start = Some(*at);
            if !wanted.starts_with(&format!("{reference} ")) {
                break;
            }
        }
        let (base, start) = (wanted.rsplit(' ').next()?, start?);
        // The position is read from files that a command could have written.
        if ![base, tip].iter().all(|hash| hash.bytes().all(|byte| byte.is_ascii_hexdigit())) {
            return None;
        }
        let range = if base.is_empty() { tip.to_owned() } else { format!("{base}..{tip}") };
        let listed = self
            .plain_git(&["log", "--no-show-signature", "--first-parent", "--format=%H %ct %s", &range], "")
            .await
            .ok()?;
        let reflog = self
            .plain_git(&["log", "--no-show-signature", "-g", "-n500", "--format=%H %gs", reference], "")
            .await
            .ok()?;
        let is_made =
            |entry: &&str| entry.contains(&format!(" {REFLOG_STAMP}: ")) && !entry.ends_with(": Fast-forward");
        let made: HashSet<_> = reflog.lines().filter(is_made).filter_map(|entry| entry.split(' ').next()).collect();
        let mut subjects = Vec::new();
        for line in listed.lines() {
            let (hash, rest) = line.split_once(' ')?;
            let (seconds, subject) = rest.split_once(' ')?;
            // The user may have committed while a command ran, and an older commit came by a switch.
            if !made.contains(hash) || seconds.parse::<i64>().ok()? < start / 1_000 {
                return None;
            }
            subjects.push(subject.to_owned());
        }
        // Nor may a merged branch be left with nothing that leads to it.
        let others = format!("--exclude={reference}");
        let unshared = ["rev-list", "--count", &range, "--not", &others, "--glob=refs/*"];
        let is_all_own = self.plain_git(&unshared, "").await.ok()?.trim() == subjects.len().to_string();
        let commits = belay_journal::commits(branch.into(), tip.into(), subjects);
        (is_all_own && !commits.subjects.is_empty()).then(|| TakeBack { commits, base: base.into() })
    }

    /// What the user has staged since stays staged.
    pub(crate) async fn take_back(&self, TakeBack { commits, base }: &TakeBack) -> Result<()> {
        let (reference, tip) = (format!("refs/heads/{}", commits.branch), commits.tip.as_str());
        let staged = self.staged_paths().await?;
        let back: &[&str] = if base.is_empty() { &["-d", &reference, tip] } else { &[&reference, base, tip] };
        self.plain_git(&[&["update-ref", "-m", "undo in Belay"], back].concat(), "").await?;
        // The index still has the commits' changes, which now show as staged.
        let all = self.staged_paths().await?;
        let staged: HashSet<_> = staged.split_terminator('\0').collect();
        let committed: String =
            all.split_inclusive('\0').filter(|path| !staged.contains(path.trim_end_matches('\0'))).collect();
        if !committed.is_empty() {
            self.plain_git(&["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"], &committed).await?;
        }
        Ok(())
    }

    /// Each ends in NUL.
    async fn staged_paths(&self) -> Result<String> {
        self.plain_git(&["diff", "--cached", "--name-only", "--no-renames", "--no-relative", "-z"], "").await
    }

    /// Undo runs nothing of the project's, and reads no path as a pattern.
    async fn plain_git(&self, arguments: &[&str], input: &str) -> Result<String> {
        let output = self.git()?.with_literal_paths().bytes(arguments, input.as_bytes()).await?;
        Ok(String::from_utf8_lossy(&output).into())
    }
}
