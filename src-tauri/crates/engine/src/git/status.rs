use belay_base::{ErrorCode, Result};
use serde::Serialize;
use ts_rs::TS;

use super::pull_request::page_for;
use super::{Git, fields};
use crate::Workspace;

const MAX_LISTED: usize = 5_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct GitStatus {
    /// None while HEAD is detached.
    pub branch: Option<String>,
    pub upstream: Option<String>,
    pub ahead: u32,
    pub behind: u32,
    /// Up to 5,000 paths each, from the repository's root. An untracked folder is one.
    pub staged: Vec<String>,
    pub unstaged: Vec<String>,
    pub untracked: Vec<String>,
    /// The local ones, last used first.
    pub branches: Vec<String>,
    /// Where a push would go.
    pub remote: Option<String>,
    pub pull_request_url: Option<String>,
}

impl Workspace {
    /// None outside a repository, and where git is not installed.
    pub async fn git_status(&self) -> Result<Option<GitStatus>> {
        let Ok(git) = self.git() else { return Ok(None) };
        match git.status().await {
            Err(error) if error.code == ErrorCode::FileNotFound => Ok(None),
            status => status.map(Some),
        }
    }
}

impl Git {
    pub(super) async fn status(&self) -> Result<GitStatus> {
        let output =
            self.bytes(&["status", "--porcelain=v2", "--branch", "--no-renames", "-unormal", "-z"], b"").await?;
        let mut status = GitStatus::default();
        fields(&output).for_each(|line| status.take_in(&String::from_utf8_lossy(line)));
        for paths in [&mut status.staged, &mut status.unstaged, &mut status.untracked] {
            paths.truncate(MAX_LISTED);
        }
        let names = ["for-each-ref", "--sort=-committerdate", "--format=%(refname:lstrip=2)", "refs/heads"];
        status.branches = self.text(&names).await?.lines().map(String::from).collect();
        let Some(branch) = &status.branch else { return Ok(status) };
        status.remote = self.remote_for(branch).await?;
        if let Some(remote) = &status.remote {
            let address = self.text(&["remote", "get-url", "--push", "--", remote]).await?;
            status.pull_request_url = page_for(&address, branch);
        }
        Ok(status)
    }

    /// The one that git's settings name, or else `origin`, or else the first.
    async fn remote_for(&self, branch: &str) -> Result<Option<String>> {
        let remotes = self.text(&["remote"]).await?;
        let named =
            self.text(&["for-each-ref", "--format=%(push:remotename)", &format!("refs/heads/{branch}")]).await?;
        let known = [named.as_str(), "origin"].into_iter().find(|name| remotes.lines().any(|remote| remote == *name));
        Ok(known.or(remotes.lines().next()).map(String::from))
    }
}

impl GitStatus {
    fn take_in(&mut self, line: &str) {
        let path_after = |words: usize| line.splitn(words + 1, ' ').last().unwrap_or_default().to_owned();
        let count = |word: &str| word.trim_start_matches(['+', '-']).parse().unwrap_or(0);
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["#", "branch.head", name] if name != "(detached)" => self.branch = Some(name.into()),
            ["#", "branch.upstream", name] => self.upstream = Some(name.into()),
            ["#", "branch.ab", ahead, behind] => (self.ahead, self.behind) = (count(ahead), count(behind)),
            ["1", letters, ..] => {
                self.staged.extend((!letters.starts_with('.')).then(|| path_after(8)));
                self.unstaged.extend((!letters.ends_with('.')).then(|| path_after(8)));
            }
            ["u", ..] => self.unstaged.push(path_after(10)),
            ["?", ..] => self.untracked.push(path_after(1)),
            _ => {}
        }
    }
}
