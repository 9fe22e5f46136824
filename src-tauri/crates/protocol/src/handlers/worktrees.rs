use belay_engine::{Chat, Merge, Removal, Result, Workspace, Worktree};

use crate::table::*;

pub(crate) fn worktree_list(workspace: Workspace, _: WorktreeList) -> Result<Vec<Worktree>> {
    workspace.worktrees()
}

pub(crate) async fn worktree_size(workspace: Workspace, WorktreeSize { id }: WorktreeSize) -> Result<u64> {
    workspace.worktree_size(&id).await
}

pub(crate) async fn worktree_remove(
    workspace: Workspace,
    WorktreeRemove { id, as_branch }: WorktreeRemove,
) -> Result<Removal> {
    workspace.remove_worktree(&id, as_branch.unwrap_or_default()).await
}

pub(crate) async fn merge_preview(chat: Chat, MergePreview { choices }: MergePreview) -> Result<Merge> {
    chat.preview_merge(choices.unwrap_or_default()).await
}

pub(crate) async fn merge_apply(chat: Chat, MergeApply { choices, version }: MergeApply) -> Result<Merge> {
    chat.merge(choices.unwrap_or_default(), version).await
}

pub(crate) async fn merge_mark_conflicts(
    chat: Chat,
    MergeMarkConflicts { choices }: MergeMarkConflicts,
) -> Result<Vec<String>> {
    chat.mark_conflicts(choices.unwrap_or_default()).await
}
