//! Removing a worktree. Its work is saved first: files in the project's history, commits under a name, and what
//! neither can hold in a folder that stays. Each step can be repeated after a kill.

use std::fs;
use std::path::{Path, PathBuf};

use belay_agent::Idle;
use belay_base::{ChatId, Error, ErrorCode, Notice, Result, blocking};
use belay_journal::{Baseline, Journal};
use belay_workspace::tree::{move_entry, remove_tree};
use serde::Serialize;
use ts_rs::TS;

use super::in_use::program_in;
use super::record::{Record, Stage, holder};
use crate::git::folder_of_worktree;
use crate::{Chat, Workspace};

/// Where the work of a removed worktree is now.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Removal {
    /// How many files had a version that only the project's history has now.
    pub in_history: usize,
    /// The branches and other references that hold its commits.
    pub in_git: Vec<String>,
    /// The folder with what the history can't hold: nested repositories, links and huge files.
    pub moved_to: Option<String>,
}

impl Workspace {
    /// With `as_branch`, all in it is committed first. Its chat goes on in the project's folder.
    /// It fails with `chat_busy` while a turn, a job or another program uses it.
    pub async fn remove_worktree(&self, id: &str, as_branch: bool) -> Result<Removal> {
        let (project, record) = (self.in_own_folder().await?, self.record(id)?);
        let _lock = record.try_lock()?.ok_or_else(|| in_use("another Belay"))?;
        let removal = project.save_and_delete(record, as_branch).await?;
        project.clear_left_worktrees().await;
        Ok(removal)
    }

    /// Finishes what a kill left half made or half removed.
    pub(crate) async fn clear_left_worktrees(&self) {
        for listed in Record::of_project(&self.engine.0.home, self.project()) {
            let lock = if listed.stage == Stage::Ready { None } else { listed.try_lock().ok().flatten() };
            let cleared = match lock.as_ref().and_then(|_| listed.reread()) {
                Some(record) if record.stage == Stage::Making => self.delete_worktree(&record).await,
                Some(record) if record.stage == Stage::Removing => self.save_and_delete(record, false).await.map(drop),
                _ => continue,
            };
            if let Err(error) = cleared {
                tracing::warn!(code = ?error.code, "what is left of a worktree was not cleared away");
            }
        }
    }

    async fn save_and_delete(&self, mut record: Record, as_branch: bool) -> Result<Removal> {
        let checkout = record.checkout.clone();
        let hold_all = move |project: &Self| -> Result<Vec<(ChatId, Idle)>> {
            let ids = project.engine.catalogue().chats_in(&checkout)?.into_iter();
            ids.map(|id| project.engine.0.chats.hold(&id).map(|idle| (id, idle))).collect()
        };
        let chats = self.blocking(hold_all).await?;
        self.close_unless_used(&record).await?;
        let chat_id = chats.first().map(|(id, _)| id.clone());
        let (in_git, mut unsaved) = self.save_in_git(&record, as_branch, chat_id.as_ref()).await?;
        let in_history = self.save_in_history(&record, chat_id, &mut unsaved).await?;

        record.stage = Stage::Removing;
        record.save()?;
        let kept = holder(&self.engine.0.home).join("kept").join(&record.id);
        let moved_to = (!unsaved.is_empty() || kept.exists()).then(|| kept.display().to_string());
        let mut notices = vec![Notice::WorktreeRemoved];
        notices.extend((!in_git.is_empty()).then(|| Notice::WorkKeptInGit { names: in_git.join(", ") }));
        notices.extend(moved_to.clone().map(|path| Notice::WorkKeptInFolder { path }));
        let checkout = record.checkout.clone();
        self.blocking(move |project| {
            // First, so that no chat works in a folder that is being taken apart.
            project.engine.catalogue().leave_checkout(&checkout)?;
            chats.into_iter().try_for_each(|(_, mut idle)| idle.tell_of_removal(notices.clone()))?;
            unsaved.iter().try_for_each(|(from, name)| move_away(from, &kept.join(name)))
        })
        .await?;
        self.delete_worktree(&record).await?;
        Ok(Removal { in_history, in_git, moved_to })
    }

    /// Belay's own servers and idle terminals end with it.
    async fn close_unless_used(&self, record: &Record) -> Result<()> {
        for open in self.engine.0.checkouts.all().iter().filter(|open| open.checkout.files.root() == record.checkout) {
            if open.has_running_jobs() {
                return Err(in_use("a job"));
            }
            if open.checkout.shell.terminals.list().iter().any(|terminal| terminal.is_busy) {
                return Err(in_use("a program in its terminal"));
            }
        }
        self.engine.close_checkout(&record.checkout).await;
        let top = record.top.clone();
        blocking(move || program_in(&top).map_or(Ok(()), |program| Err(in_use(&program)))).await
    }

    /// Gives the names that hold its commits, and what must be moved away, each with its name there.
    async fn save_in_git(
        &self,
        record: &Record,
        as_branch: bool,
        chat_id: Option<&ChatId>,
    ) -> Result<(Vec<String>, Vec<(PathBuf, PathBuf)>)> {
        let (Some(part), Some(folder)) = (&record.git, self.gits_folder_for(record)) else {
            let message = "This worktree is in no git repository, so it can't stay as a branch. Bring it over instead.";
            return if as_branch { Err(Error::new(ErrorCode::NotFound, message)) } else { Ok(Default::default()) };
        };
        if folder.join("locked").exists() {
            return Err(in_use("whoever ran `git worktree lock`"));
        }
        let git = self.git()?.for_worktree(&folder, &record.top);
        if as_branch && record.checkout.is_dir() {
            let title = chat_id.map(|id| self.engine.catalogue().title(id)).transpose()?;
            self.git()?.in_worktree(&record.top).commit_all(&title.unwrap_or(record.id.clone())).await?;
        }
        let uncommitted = if record.top.is_dir() { git.uncommitted().await? } else { Vec::new() };
        let mut names = git.keep_loose_work(&part.branch, &uncommitted).await?;
        let last_branch = git.text(&["symbolic-ref", "--quiet", "--short", "HEAD"]).await.unwrap_or_default();
        for branch in [&last_branch, &part.branch] {
            if !names.contains(branch) && self.git()?.has_own_commits(branch).await {
                names.insert(0, branch.clone());
            }
        }
        // Outside the project's folder, the baseline and the history see nothing.
        let outside = uncommitted.iter().filter(|it| !it.path.starts_with(git.prefix.as_bytes()));
        let outside = outside.map(|it| PathBuf::from(&*String::from_utf8_lossy(&it.path)));
        let mut unsaved: Vec<_> = outside.map(|path| (record.top.join(&path), path)).collect();
        if folder.join("modules").read_dir().is_ok_and(|mut modules| modules.next().is_some()) {
            unsaved.push((folder.join("modules"), "git-modules".into()));
        }
        unsaved.retain(|(path, _)| path.symlink_metadata().is_ok());
        Ok((names, unsaved))
    }

    async fn save_in_history(
        &self,
        record: &Record,
        chat_id: Option<ChatId>,
        unsaved: &mut Vec<(PathBuf, PathBuf)>,
    ) -> Result<usize> {
        let worktree = if record.checkout.is_dir() { Some(self.in_checkout(&record.checkout).await?) } else { None };
        let (folder, root) = (record.folder().to_owned(), record.checkout.clone());
        let shelve = move |project: &Self| {
            let baseline = Baseline::open(&folder).unwrap_or_else(|_| Baseline::empty(&folder));
            let own = worktree.as_ref().map(|worktree| &*worktree.checkout.journal);
            project.journal_for_writing().shelve(&baseline, own, &root, chat_id.as_deref())
        };
        let shelved = self.blocking(shelve).await?;
        let inner = record.checkout.strip_prefix(&record.top).unwrap_or(Path::new(""));
        unsaved.extend(shelved.unsaved.iter().map(|path| (record.checkout.join(path), inner.join(path))));
        Ok(shelved.files)
    }

    /// Whatever is in it goes. Its branch goes only if other branches have all its commits.
    pub(super) async fn delete_worktree(&self, record: &Record) -> Result<()> {
        self.engine.close_checkout(&record.checkout).await;
        let (gits_folder, own) = (self.gits_folder_for(record), record.clone());
        self.blocking(move |project| {
            project.engine.catalogue().leave_checkout(&own.checkout)?;
            let (holder, going) = (own.own_holder(), own.own_holder().with_added_extension("removed"));
            // Once it is renamed, what is left of it is never taken for work.
            if holder.exists() {
                remove_tree(&going)
                    .and_then(|()| fs::rename(holder, &going))
                    .map_err(|error| Error::io(holder.display(), &error))?;
            }
            Journal::discard_closed(&project.engine.0.home, &own.checkout);
            gits_folder.iter().chain([&going]).try_for_each(|folder| remove(folder))
        })
        .await?;
        if let Some((part, git)) = record.git.as_ref().zip(self.git().ok())
            && !git.has_own_commits(&part.branch).await
        {
            // It fails for one that was never made, or that the user has checked out.
            let _ = git.text(&["branch", "--quiet", "-D", &part.branch]).await;
        }
        remove(record.folder())
    }

    fn gits_folder_for(&self, record: &Record) -> Option<PathBuf> {
        folder_of_worktree(self.checkout.files.git_folders().first()?, &record.top)
    }
}

impl Chat {
    /// Before the chat is erased.
    pub(crate) async fn remove_its_worktree(&self) -> Result<()> {
        let Ok(record) = self.record() else { return Ok(()) };
        self.project_workspace().await?.remove_worktree(&record.id, false).await.map(drop)
    }
}

fn move_away(from: &Path, to: &Path) -> Result<()> {
    let moved = fs::create_dir_all(to.parent().unwrap_or(to)).and_then(|()| move_entry(from, to));
    moved.map_err(|error| {
        let message =
            format!("{} can't be moved to {}: {error}. Move it away, then try again.", from.display(), to.display());
        Error::new(ErrorCode::Io, message)
    })
}

fn remove(folder: &Path) -> Result<()> {
    remove_tree(folder).map_err(|error| Error::io(folder.display(), &error))
}

fn in_use(by: &str) -> Error {
    Error::new(ErrorCode::ChatBusy, format!("This worktree is in use by {by}, so it stays. End that, then try again."))
}
