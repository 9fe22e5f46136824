//! `belay merge`, `discard` and `worktrees`.

use belay_engine::{Chat, Choices, Engine, Error, ErrorCode, Result, Workspace};

use crate::FAILED;
use crate::args::{Discard, MergeChoices};
use crate::incoming::{row, with_diffs};
use crate::print::{in_one_line, line, remark, size, visible};
use crate::progress::watch_writes;

pub async fn merge(chat: &Chat, chosen: &MergeChoices) -> Result<u8> {
    let mut choices = Choices::default();
    choices.leave.clone_from(&chosen.leave);
    choices.overwrite.clone_from(&chosen.overwrite);
    choices.only.clone_from(&chosen.only);
    if chosen.settle {
        for path in chat.mark_conflicts(choices).await? {
            line(format_args!("marked {}", in_one_line(&path)));
        }
        remark(format_args!("Now: belay run --chat {} \"Settle the conflicts.\" Then merge again.", chat.id()));
        return Ok(0);
    }
    let mut merge = chat.preview_merge(choices.clone()).await?;
    if chosen.dry_run {
        line(visible(with_diffs(&merge).trim_end()));
    } else {
        if merge.conflicts == 0 {
            merge = watch_writes(chat, chat.merge(choices, Some(merge.version))).await?;
        }
        for file in &merge.files {
            line(row(file));
        }
    }
    if merge.files.is_empty() {
        remark("There is nothing to bring over.");
    }
    if !merge.keeps_uncommitted.is_empty() {
        let paths = in_one_line(&merge.keeps_uncommitted.join(", "));
        remark(format_args!(
            "In the worktree, git or a script took back uncommitted work. In your folder it stays: {paths}"
        ));
        remark("`--overwrite PATH` takes the worktree's side all the same.");
    }
    if !merge.not_brought.is_empty() {
        remark(format_args!("Not brought over: {}", in_one_line(&merge.not_brought.join(", "))));
    }
    if merge.conflicts > 0 {
        remark(
            "belay: nothing was brought over, because of the conflicts. `--settle` hands them to the agent, \
             `--leave PATH` keeps your version, and `--overwrite PATH` takes the worktree's.",
        );
    }
    for failure in &merge.failures {
        remark(format_args!("belay: {}", in_one_line(&failure.message)));
    }
    Ok(if merge.conflicts == 0 && merge.failures.is_empty() { 0 } else { FAILED })
}

pub async fn discard(engine: &Engine, Discard { chat, worktree, as_branch }: Discard) -> Result<u8> {
    let workspace = chat.place.open(engine).await?;
    let id = match worktree {
        Some(id) => id,
        None => {
            let chat = chat.in_a_worktree(engine).await?;
            let own = workspace.worktrees()?.into_iter().find(|it| it.chat_id.as_deref() == Some(chat.id()));
            own.ok_or_else(|| {
                Error::new(ErrorCode::NotFound, "That chat has no worktree. `belay worktrees` lists them.")
            })?
            .id
        }
    };
    let removal = workspace.remove_worktree(&id, as_branch).await?;
    line(format_args!("removed {id}"));
    if removal.in_history > 0 {
        line(format_args!("`belay history` has the worktree's files that differ from yours: {}", removal.in_history));
    }
    if !removal.in_git.is_empty() {
        line(format_args!("git keeps its work under {}", in_one_line(&removal.in_git.join(", "))));
    }
    if let Some(folder) = removal.moved_to {
        line(format_args!("what the history can't hold was moved to {}", in_one_line(&folder)));
    }
    Ok(0)
}

pub async fn list(workspace: &Workspace, json: bool) -> Result<u8> {
    let all = workspace.worktrees()?;
    if all.is_empty() && !json {
        remark("This folder has no worktree. `belay run --worktree` makes one.");
    }
    for worktree in all {
        let bytes = workspace.worktree_size(&worktree.id).await?;
        if json {
            let mut fields = serde_json::json!(worktree);
            fields["bytes"] = bytes.into();
            line(fields);
        } else {
            let chat = worktree.chat_id.map_or("no chat".into(), |id| format!("chat {id}"));
            let gone = if worktree.is_missing { "  (its folder is gone)" } else { "" };
            line(in_one_line(&format!("{}  {:>8}  {chat}  {}{gone}", worktree.id, size(bytes), worktree.path)));
        }
    }
    Ok(0)
}

/// Tells where a new chat works.
pub fn announce(workspace: &Workspace, chat: &Chat) -> Result<()> {
    for worktree in workspace.worktrees()?.iter().filter(|it| it.chat_id.as_deref() == Some(chat.id())) {
        remark(format_args!(
            "This chat works in {}. `belay merge` brings its changes over.",
            in_one_line(&worktree.path)
        ));
        if !worktree.left_out.is_empty() {
            remark(format_args!("Not copied there: {}", in_one_line(&worktree.left_out.join(", "))));
        }
    }
    Ok(())
}
