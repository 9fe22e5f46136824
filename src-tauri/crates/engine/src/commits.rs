//! Taking back the commits of some turns, with the user's own `git`. It moves the branch, and changes no file.

use std::collections::{BTreeMap, HashSet};

use belay_base::{Error, ErrorCode, Result};
use belay_journal::{Commits, HeadMove};
use belay_shell::{Ending, Line, REFLOG_STAMP};

use crate::Workspace;

const LIMIT_SECONDS: u64 = 60;
/// Undo runs nothing of the project's.
const PLAIN: [&str; 5] = ["--literal-pathspecs", "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"];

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
        let listed =
            self.git(&["log", "--no-show-signature", "--first-parent", "--format=%H %ct %s", &range], "").await.ok()?;
        let reflog =
            self.git(&["log", "--no-show-signature", "-g", "-n500", "--format=%H %gs", reference], "").await.ok()?;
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
        let is_all_own = self.git(&unshared, "").await.ok()?.trim() == subjects.len().to_string();
        let commits = belay_journal::commits(branch.into(), tip.into(), subjects);
        (is_all_own && !commits.subjects.is_empty()).then(|| TakeBack { commits, base: base.into() })
    }

    /// What the user has staged since stays staged.
    pub(crate) async fn take_back(&self, TakeBack { commits, base }: &TakeBack) -> Result<()> {
        let (reference, tip) = (format!("refs/heads/{}", commits.branch), commits.tip.as_str());
        let staged = self.staged_paths().await?;
        let back: &[&str] = if base.is_empty() { &["-d", &reference, tip] } else { &[&reference, base, tip] };
        self.git(&[&["update-ref", "-m", "undo in Belay"], back].concat(), "").await?;
        // The index still has the commits' changes, which now show as staged.
        let all = self.staged_paths().await?;
        let staged: HashSet<_> = staged.split_terminator('\0').collect();
        let committed: String =
            all.split_inclusive('\0').filter(|path| !staged.contains(path.trim_end_matches('\0'))).collect();
        if !committed.is_empty() {
            self.git(&["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"], &committed).await?;
        }
        Ok(())
    }

    /// Each ends in NUL.
    async fn staged_paths(&self) -> Result<String> {
        self.git(&["diff", "--cached", "--name-only", "--no-renames", "--no-relative", "-z"], "").await
    }

    async fn git(&self, arguments: &[&str], input: &str) -> Result<String> {
        let arguments: Vec<_> = PLAIN.iter().chain(arguments).map(|word| (*word).to_owned()).collect();
        let line = Line {
            command: "git",
            arguments: Some(&arguments),
            cwd: self.checkout.files.repository_root().unwrap_or(self.path()),
            variables: &BTreeMap::new(),
            input: input.as_bytes(),
            limit_seconds: LIMIT_SECONDS,
        };
        let ran = self.checkout.shell.pipe(line).await?;
        if ran.ending == (Ending::Exited { code: 0 }) {
            return Ok(ran.stdout);
        }
        let message = format!("Git failed while the commits were taken back: {} See `git status`.", ran.stderr.trim());
        Err(Error::new(ErrorCode::Io, message))
    }
}
