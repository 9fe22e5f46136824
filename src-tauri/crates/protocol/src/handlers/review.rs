use belay_engine::{Committed, GitStatus, Result, Review, Workspace};

use crate::table::*;

pub(crate) async fn review_get(workspace: Workspace, ReviewGet { scope, only }: ReviewGet) -> Result<Review> {
    workspace.review(&scope, only.as_deref()).await
}

pub(crate) async fn review_lines(
    workspace: Workspace,
    ReviewLines { scope, path }: ReviewLines,
) -> Result<Vec<String>> {
    workspace.review_lines(&scope, &path).await
}

pub(crate) async fn review_correct(
    workspace: Workspace,
    ReviewCorrect { scope, path, line, old, new, is_added }: ReviewCorrect,
) -> Result<()> {
    workspace.correct_line(&path, line, &old, &new, is_added.then_some(&scope)).await
}

pub(crate) async fn git_status(workspace: Workspace, _: GetGitStatus) -> Result<Option<GitStatus>> {
    workspace.git_status().await
}

pub(crate) async fn git_commit(
    workspace: Workspace,
    GitCommit { scope, parts, message }: GitCommit,
) -> Result<Committed> {
    workspace.commit(&scope, &parts, &message).await
}

pub(crate) async fn git_draft_message(
    workspace: Workspace,
    GitDraftMessage { scope, parts, chat_id }: GitDraftMessage,
) -> Result<String> {
    workspace.draft_commit_message(&scope, &parts, chat_id.as_deref()).await
}

pub(crate) async fn git_switch(workspace: Workspace, GitSwitch { branch, create }: GitSwitch) -> Result<()> {
    workspace.switch_branch(&branch, create).await
}

pub(crate) async fn git_push(workspace: Workspace, _: GitPush) -> Result<String> {
    workspace.push().await
}
