//! Git's status and last commits. Git runs outside the sandbox and before any trust, so each way in which a
//! repository can name a program is switched off.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use belay_base::blocking;
use belay_base::text::clip;
use belay_shell::{Ending, Line};
use belay_workspace::{FileSystemService, slashed};
use tokio::time::timeout;

use super::listing::within;
use crate::checkout::Checkout;

const LIMIT_SECONDS: u64 = 3;
const MAX_OUTPUT_BYTES: u64 = 1_000_000;
const MAX_STATUS_BYTES: usize = 180;
/// Each is looked up in the ignore files.
const MAX_CHECKED_PATHS: usize = 500;
const MAX_COMMITS_BYTES: usize = 190;
const MAX_SUBJECT_BYTES: usize = 52;
const NO_PROGRAMS: &str = "--no-pager --no-optional-locks -c core.hooksPath=/dev/null -c core.fsmonitor=";
/// A submodule has settings of its own, and looking for renames may fetch objects.
const STATUS: &str = "status --porcelain -z --no-renames --ignore-submodules=all --untracked-files=normal --";
/// Checking a signature runs `gpg.program`.
const LOG: &str = "log -3 -z --no-show-signature --encoding=UTF-8 --format=%s HEAD --";

/// Each is None if git did not tell it in time.
#[derive(Default)]
pub(crate) struct GitFacts {
    pub status: Option<String>,
    pub commits: Option<String>,
}

impl GitFacts {
    pub async fn of(checkout: &Checkout) -> Self {
        let Some(root) = checkout.files.repository_root() else { return Self::default() };
        let (git, limit) = (Git { checkout, root }, Duration::from_secs(LIMIT_SECONDS));
        let (status, commits) = tokio::join!(timeout(limit, git.status()), timeout(limit, git.commits()));
        Self { status: status.ok().flatten(), commits: commits.ok().flatten() }
    }
}

struct Git<'a> {
    checkout: &'a Checkout,
    root: &'a Path,
}

impl Git<'_> {
    async fn status(&self) -> Option<String> {
        let files = self.checkout.files.clone();
        let inner = files.root().strip_prefix(self.root).ok()?;
        let prefix = if inner.as_os_str().is_empty() { String::new() } else { slashed(inner) + "/" };
        let mut arguments = self.without_filters().await?;
        arguments.extend(words(STATUS));
        arguments.push(format!(":(top,literal){prefix}"));
        let output = self.run(arguments).await?;
        blocking(move || Ok(changes(&String::from_utf8_lossy(&output), &prefix, &files))).await.ok()
    }

    async fn commits(&self) -> Option<String> {
        let output = self.run(words(LOG)).await?;
        let output = String::from_utf8_lossy(&output);
        let subjects = output.split_terminator('\0').map(|subject| format!("{:?}", clip(subject, MAX_SUBJECT_BYTES)));
        Some(within(subjects, MAX_COMMITS_BYTES))
    }

    /// Options that empty every filter, since a status runs one on each file that may have changed.
    /// None if one of them can't be named in an option.
    async fn without_filters(&self) -> Option<Vec<String>> {
        let keys = self.run(words("config --list --name-only -z")).await?;
        if keys.len() as u64 >= MAX_OUTPUT_BYTES {
            return None;
        }
        let mut options = Vec::new();
        for key in String::from_utf8(keys).ok()?.split('\0').filter(|key| key.starts_with("filter.")) {
            if key.contains('=') {
                return None;
            }
            options.extend(["-c".into(), format!("{key}=")]);
        }
        Some(options)
    }

    async fn run(&self, arguments: Vec<String>) -> Option<Vec<u8>> {
        let root = self.root.to_str()?;
        // `core.worktree` could point at any folder.
        let place = vec!["-C".into(), root.into(), format!("--work-tree={root}")];
        let arguments = [place, words(NO_PROGRAMS), arguments].concat();
        let variables = BTreeMap::from([
            // A partial clone would fetch what it lacks, through a program that it names.
            ("GIT_NO_LAZY_FETCH".into(), "1".into()),
            ("GIT_ALLOW_PROTOCOL".into(), String::new()),
            ("GIT_CEILING_DIRECTORIES".into(), self.root.parent().and_then(Path::to_str).unwrap_or_default().into()),
        ]);
        let line = Line {
            command: "git",
            arguments: Some(&arguments),
            // In the workspace, a relative entry of the `PATH` could find the project's own `git`.
            cwd: &self.checkout.home,
            variables: &variables,
            input: b"",
            limit_seconds: LIMIT_SECONDS,
        };
        let (ending, [output, _]) = self.checkout.shell.pipe_bytes(line, MAX_OUTPUT_BYTES).await.ok()?;
        (ending == Ending::Exited { code: 0 }).then_some(output)
    }
}

/// `prefix` is the way from the repository's root to the workspace.
fn changes(status: &str, prefix: &str, files: &FileSystemService) -> String {
    let entries: Vec<_> = status.split_terminator('\0').collect();
    let visible = entries.iter().take(MAX_CHECKED_PATHS).filter_map(|entry| {
        let (code, path) = entry.split_at_checked(3)?;
        let path = path.strip_prefix(prefix)?;
        let path = if path.is_empty() { "." } else { path };
        files.readable(&format!("./{path}")).ok()?;
        Some(format!("{} {path:?}", code.trim()))
    });
    let unchecked = (entries.len() > MAX_CHECKED_PATHS).then(|| "…".into());
    let listed = within(visible.chain(unchecked), MAX_STATUS_BYTES);
    if listed.is_empty() { "clean".into() } else { listed }
}

fn words(line: &str) -> Vec<String> {
    line.split(' ').map(Into::into).collect()
}
