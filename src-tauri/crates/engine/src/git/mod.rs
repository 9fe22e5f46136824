//! The user's own `git`, so that their hooks, filters, signing and credentials apply.

mod branches;
mod commit;
mod message;
mod pull_request;
mod staged;
mod status;
mod trees;
mod worktree;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_base::text::tail;
use belay_base::{Error, ErrorCode, Result};
use belay_shell::{Ending, Line, Shell};
use belay_workspace::{decode, slashed};

pub use commit::{CommitPart, Committed};
pub use status::GitStatus;
pub(crate) use trees::{Entry, TreeChange};
pub(crate) use worktree::folder_of_worktree;

use crate::Workspace;

const LIMIT_SECONDS: u64 = 120;
/// Hooks may run a test suite.
const WITH_HOOKS_SECONDS: u64 = 1_800;
const MAX_OUTPUT_BYTES: u64 = 1_000_000_000;
const QUOTED_BYTES: usize = 20_000;
const NO_HOOKS: [&str; 4] = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"];

/// Runs at the repository's root, so its paths start there.
#[derive(Clone)]
pub(crate) struct Git {
    shell: Arc<Shell>,
    root: PathBuf,
    /// The way from the root to the workspace. Empty, or ends in `/`.
    pub prefix: String,
    variables: BTreeMap<String, String>,
}

impl Workspace {
    pub(crate) fn git(&self) -> Result<Git> {
        let root = self.checkout.files.repository_root().ok_or_else(|| {
            Error::new(ErrorCode::NotFound, "This folder is in no git repository. Run `git init` in it first.")
        })?;
        let inner = slashed(self.path().strip_prefix(root).unwrap_or(Path::new("")));
        let prefix = if root == self.path() { String::new() } else { inner + "/" };
        Ok(Git { shell: self.checkout.shell.clone(), root: root.into(), prefix, variables: BTreeMap::new() })
    }
}

impl Git {
    /// Runs none of the repository's hooks.
    pub async fn bytes(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let [output, _] = self.run(&NO_HOOKS, arguments, input, LIMIT_SECONDS).await?;
        Ok(output)
    }

    /// Without its last line end.
    pub async fn text(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(arguments, b"").await?).trim_end_matches('\n').into())
    }

    /// Gives all that git and its hooks said.
    async fn with_hooks(&self, arguments: &[&str], input: &[u8]) -> Result<String> {
        Ok(said(&self.run(&[], arguments, input, WITH_HOOKS_SECONDS).await?))
    }

    pub fn with_literal_paths(mut self) -> Self {
        self.variables.insert("GIT_LITERAL_PATHSPECS".into(), "1".into());
        self
    }

    /// A pathspec for the workspace.
    pub fn here(&self) -> String {
        format!(":(top,literal){}", self.prefix)
    }

    /// The full path of a file of git's own, such as `index`.
    async fn own_file(&self, name: &str) -> Result<PathBuf> {
        Ok(self.root.join(self.text(&["rev-parse", "--git-path", name]).await?))
    }

    async fn run(
        &self,
        options: &[&str],
        arguments: &[&str],
        input: &[u8],
        limit_seconds: u64,
    ) -> Result<[Vec<u8>; 2]> {
        let words: Vec<_> = options.iter().chain(arguments).map(|word| (*word).to_owned()).collect();
        let (cwd, variables) = (&self.root, &self.variables);
        let line = Line { command: "git", arguments: Some(&words), cwd, variables, input, limit_seconds };
        let (ending, outputs) = self.shell.pipe_bytes(line, MAX_OUTPUT_BYTES).await?;
        let name = arguments.first().unwrap_or(&"");
        let how = match ending {
            Ending::Exited { code: 0 } => return Ok(outputs),
            // Its answer when nothing is ignored.
            Ending::Exited { code: 1 } if *name == "check-ignore" => return Ok(outputs),
            Ending::TimedOut { seconds } => format!("was ended after {seconds} s. Run it in the terminal"),
            _ => "failed. Mend what it names, then try again".into(),
        };
        Err(Error::new(ErrorCode::GitFailed, format!("`git {name}` {how}.\n{}", said(&outputs))))
    }
}

fn said(outputs: &[Vec<u8>; 2]) -> String {
    let all = anstream::adapter::strip_str(&decode(&outputs.concat())).to_string();
    tail(all.trim(), QUOTED_BYTES).into()
}

/// The fields of `-z` output.
pub(crate) fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|field| !field.is_empty())
}

/// As `-z --stdin` takes them.
pub(crate) fn nul_ended(items: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<u8> {
    items.into_iter().flat_map(|item| format!("{}\0", item.as_ref()).into_bytes()).collect()
}
