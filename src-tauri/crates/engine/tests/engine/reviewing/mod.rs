//! The review, git, and the user's terminals.
#![cfg(unix)]

mod approving;
mod committing;
mod scopes;
mod terminals;

use std::process::Command;

use belay_engine::{CommitPart, Committed, Mode, Result, Review, ReviewScope, Span};
use serde_json::json;

use crate::bench::Bench;
use crate::model::{Step, read, replace};

/// Forty lines, `row 0;` to `row 39;`, of which some have another first word.
fn rows(changed: &[(usize, &str)]) -> String {
    let word = |at| changed.iter().find(|(line, _)| *line == at).map_or("row", |(_, word)| *word);
    (0..40).map(|at| format!("{} {at};\n", word(at))).collect()
}

fn edits(path: &str, lines: &[usize]) -> Vec<Step> {
    let edits = lines.iter().map(|at| replace(path, &format!("row {at};"), &format!("agent {at};")));
    [read(path)].into_iter().chain(edits).collect()
}

impl Bench {
    async fn in_git(files: &[(&str, &str)]) -> Self {
        let bench = Self::new(files).await;
        bench.sh("git init -qb main && git config user.name Test && git config user.email test@example.com");
        bench.sh("git config commit.gpgsign false && git add -A");
        bench.sh("GIT_COMMITTER_DATE=2020-01-01T00:00:00Z git commit -qm 'feat: begin' --allow-empty");
        bench
    }

    #[track_caller]
    fn sh(&self, line: &str) -> String {
        let output = Command::new("sh").args(["-c", line]).current_dir(self.path("")).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into()
    }

    async fn agent(&mut self, steps: impl IntoIterator<Item = Step>) {
        self.turn(Mode::Full, steps).await;
    }

    fn scope(&self) -> ReviewScope {
        ReviewScope::Changes { chat_id: self.chat().id().into(), span: Span::Chat }
    }

    async fn review(&self, scope: &ReviewScope) -> Review {
        self.workspace.review(scope, None).await.unwrap()
    }

    /// With `hunk`, only that one of each file.
    async fn parts(&self, scope: &ReviewScope, hunk: Option<usize>) -> Vec<CommitPart> {
        let files = self.review(scope).await.files.into_iter().filter(|file| !file.is_ignored);
        let part = |file: belay_engine::ReviewFile| {
            let hunks = hunk.map(|at| [&file.review.diff.hunks[at].id]);
            serde_json::from_value(json!({ "path": file.path, "version": file.version, "hunks": hunks })).unwrap()
        };
        files.map(part).collect()
    }

    async fn commit(&self, scope: &ReviewScope, hunk: Option<usize>) -> Result<Committed> {
        self.workspace.commit(scope, &self.parts(scope, hunk).await, "Change it").await
    }
}
