//! Taking back the commits of some turns, with the user's own `git`. It moves the branch, and changes no file.

use std::collections::BTreeMap;

use belay_base::{Error, ErrorCode, Result};
use belay_journal::{Commits, HeadMove};
use belay_shell::{Analysis, Ending, Line};

use crate::{Display, Event, Workspace};

const LIMIT_SECONDS: u64 = 60;
/// Undo runs nothing of the project's.
const PLAIN: [&str; 5] = ["--literal-pathspecs", "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"];

/// A command that failed may not have come to its `git commit`, so the commit could be the user's.
pub(crate) fn has_failed(moved: &HeadMove, events: &[Event]) -> bool {
    events.iter().any(|event| match event {
        Event::ToolResult { id, is_error: true, display: Some(Display::Command(run)), .. } => {
            moved.call_id.as_ref() == Some(id) && moved.command == run.command
        }
        _ => false,
    })
}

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
        let (mut wanted, mut start, mut most) = (position.as_str(), None, 0);
        for HeadMove { before, after, at, command, .. } in moves.iter().rev() {
            if after != wanted {
                break;
            }
            wanted = before.as_deref().unwrap_or_default();
            start = Some(*at);
            // The user may have committed while it ran.
            most += Analysis::new(command, self.path(), self.path()).ok()?.most_commits();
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
            self.git(&["log", "--no-show-signature", "--first-parent", "--format=%ct %s", &range], "").await.ok()?;
        let mut subjects = Vec::new();
        for (seconds, subject) in listed.lines().filter_map(|line| line.split_once(' ')) {
            // An older one came by a switch or a fast-forward.
            subjects.push(seconds.parse::<i64>().is_ok_and(|made| made >= start / 1_000).then(|| subject.to_owned())?);
        }
        // Nor may a merged branch be left with nothing that leads to it.
        let others = format!("--exclude={reference}");
        let unshared = ["rev-list", "--count", &range, "--not", &others, "--glob=refs/*"];
        let is_all_own = self.git(&unshared, "").await.ok()?.trim() == subjects.len().to_string();
        let commits = belay_journal::commits(branch.into(), tip.into(), subjects);
        (is_all_own && (1..=most).contains(&commits.subjects.len())).then(|| TakeBack { commits, base: base.into() })
    }

    /// What the user has staged since stays staged.
    pub(crate) async fn take_back(&self, TakeBack { commits, base }: &TakeBack) -> Result<()> {
        let (reference, tip) = (format!("refs/heads/{}", commits.branch), commits.tip.as_str());
        let staged = self.git(&["diff", "--cached", "--name-only", "--no-renames", "--no-relative", "-z"], "").await?;
        let back: &[&str] = if base.is_empty() { &["-d", &reference, tip] } else { &[&reference, base, tip] };
        self.git(&[&["update-ref", "-m", "undo in Belay"], back].concat(), "").await?;
        // The index still has the commits' changes, which now show as staged.
        let all = self.git(&["diff", "--cached", "--name-only", "--no-renames", "--no-relative", "-z"], "").await?;
        let staged: std::collections::HashSet<_> = staged.split_terminator('\0').collect();
        let committed: String =
            all.split_inclusive('\0').filter(|path| !staged.contains(path.trim_end_matches('\0'))).collect();
        if !committed.is_empty() {
            self.git(&["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"], &committed).await?;
        }
        Ok(())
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
