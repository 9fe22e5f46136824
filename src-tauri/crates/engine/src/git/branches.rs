use belay_base::{Error, ErrorCode, Result};

use super::Git;
use crate::Workspace;

const USUAL_BASES: [&str; 6] = ["origin/HEAD", "origin/main", "origin/master", "main", "master", "trunk"];

impl Workspace {
    /// Uncommitted work comes along. Git refuses if it would overwrite any, an ignored file too.
    pub async fn switch_branch(&self, branch: &str, create: bool) -> Result<()> {
        let git = self.git()?;
        if git.text(&["check-ref-format", "--branch", branch]).await.ok().as_deref() != Some(branch) {
            let message =
                format!("`{branch}` can't be a branch's name. Use letters, digits, `-` and `/`, and no spaces.");
            return Err(Error::new(ErrorCode::InvalidArguments, message));
        }
        if !create && self.is_busy() {
            let message = "A turn is running in this folder, and its files would change under it. Stop it first.";
            return Err(Error::new(ErrorCode::ChatBusy, message));
        }
        let arguments = ["switch", "--no-overwrite-ignore", if create { "--create" } else { "--guess" }, branch];
        self.checkout.do_for_user(&format!("git switch {branch}"), git.with_hooks(&arguments, b"")).await.map(drop)
    }

    /// Pushes the branch under its own name, never by force. Gives what git said.
    pub async fn push(&self) -> Result<String> {
        let git = self.git()?;
        let status = git.status().await?;
        let remote = status.remote.ok_or_else(|| {
            Error::new(
                ErrorCode::NotFound,
                "A push needs a branch and a remote. Make a branch, or run `git remote add`.",
            )
        })?;
        let mut arguments = vec!["push", "--", &remote, "HEAD"];
        // A branch that was made from `origin/main` follows that, and would look unpushed for good.
        if status.upstream.is_none_or(|upstream| upstream.starts_with(&format!("{remote}/"))) {
            arguments.insert(1, "--set-upstream");
        }
        self.checkout.do_for_user("git push", git.with_hooks(&arguments, b"")).await
    }
}

impl Git {
    /// The name of `base`, or else of the main branch, and the commit at which HEAD left it.
    pub async fn fork_point(&self, base: Option<&str>) -> Result<(String, String)> {
        let names = base.map_or(USUAL_BASES.to_vec(), |base| vec![base]);
        for name in names.into_iter().filter(|name| !name.starts_with('-')) {
            if let Ok(commit) = self.text(&["merge-base", name, "HEAD"]).await {
                let short = self.text(&["rev-parse", "--abbrev-ref", name]).await.unwrap_or_default();
                return Ok((if short.is_empty() { name.into() } else { short }, commit));
            }
        }
        let message =
            format!("This branch has no commit in common with {}. Choose another base.", base.unwrap_or("main"));
        Err(Error::new(ErrorCode::NotFound, message))
    }
}
