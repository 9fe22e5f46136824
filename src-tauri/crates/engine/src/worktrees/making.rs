//! Starting a chat in a new worktree. Until its record says that it is ready, it holds nothing but copies.

use std::collections::BTreeMap;
use std::fs::DirBuilder;
use std::path::Path;

use belay_agent::worktree_note;
use belay_base::{Error, ErrorCode, Result, blocking, new_id, text};
use belay_journal::Baseline;
use belay_shell::{Ending, Line};
use belay_storage::Lock;
use belay_workspace::FileSystemService;
use belay_workspace::tree::{remove_tree, tracks_any};

use super::record::{GitPart, Record, Stage, holder};
use crate::git::Git;
use crate::{Chat, ModelChoice, Request, Workspace};

const TRIED_MODELS: std::ops::RangeInclusive<usize> = 2..=4;
const NAMED_AS_LEFT_OUT: usize = 20;
const SET_UP_SECONDS: u64 = 1_800;
const QUOTED_BYTES: usize = 4_000;

/// One that is made, and has no chat yet.
struct Made {
    record: Record,
    _lock: Lock,
}

impl Workspace {
    /// Starts a chat for each of two to four models, each in a worktree of its own.
    pub async fn try_models(&self, request: Request, models: Vec<ModelChoice>) -> Result<Vec<Chat>> {
        if !TRIED_MODELS.contains(&models.len()) {
            return Err(Error::new(
                ErrorCode::InvalidArguments,
                "A request is tried with two to four models. Choose so many.",
            ));
        }
        let requests = models.into_iter().map(|model| Request { model: Some(model), ..request.clone() });
        self.start_in_worktrees(requests.collect()).await
    }

    /// All worktrees are made before the first turn starts. If one can't be, none stays.
    pub(crate) async fn start_in_worktrees(&self, requests: Vec<Request>) -> Result<Vec<Chat>> {
        let project = self.in_own_folder().await?;
        for request in &requests {
            request.check()?;
            project.check_models(request).await?;
        }
        project.clear_left_worktrees().await;
        let (mut all, mut chats) = (Vec::new(), Vec::new());
        let started = project.make_and_start(requests, &mut all, &mut chats).await;
        for unused in all.iter().skip(chats.len()) {
            if let Err(error) = project.delete_worktree(&unused.record).await {
                tracing::warn!(code = ?error.code, "an unused worktree was not cleared away");
            }
        }
        started.map(|()| chats)
    }

    async fn make_and_start(&self, requests: Vec<Request>, all: &mut Vec<Made>, chats: &mut Vec<Chat>) -> Result<()> {
        let trial = (requests.len() > 1).then(new_id);
        let start = self.commit_to_start_from().await;
        for request in &requests {
            all.push(self.begin(&request.text, start.clone(), trial.clone())?);
        }
        for Made { record, .. } in all.iter_mut() {
            self.fill(record).await?;
        }
        for Made { record, .. } in all.iter() {
            self.set_up(record).await?;
        }
        for (Made { record, .. }, request) in all.iter_mut().zip(requests) {
            record.stage = Stage::Ready;
            record.save()?;
            let note = worktree_note(&record.left_out);
            chats.push(self.in_checkout(&record.checkout).await?.send(None, request, Some(note)).await?);
        }
        Ok(())
    }

    /// None where a plain copy must do: git is missing, has no commit yet, or tracks nothing of this folder.
    async fn commit_to_start_from(&self) -> Option<String> {
        let (git, repository) = (self.git().ok()?, self.checkout.files.repository_root()?);
        if repository != self.path() && !tracks_any(repository, &[self.path().into()]) {
            return None;
        }
        git.text(&["rev-parse", "--quiet", "--verify", "HEAD"]).await.ok()
    }

    fn begin(&self, message: &str, start: Option<String>, trial: Option<String>) -> Result<Made> {
        let home = &self.engine.0.home;
        let original = self.checkout.files.repository_root().filter(|_| start.is_some()).unwrap_or(self.path());
        if holder(home).starts_with(original) || self.engine.is_tour(self.path()) {
            let message = format!(
                "{} can have no worktree, since Belay's own data is in it. Open a project's folder.",
                original.display()
            );
            return Err(Error::new(ErrorCode::InvalidArguments, message));
        }
        let mut record = Record::new(home, self.path(), original, message);
        record.git = start.map(|start| GitPart { branch: format!("belay-{}", record.id), start });
        record.trial = trial;
        let lock = record.try_lock()?.ok_or_else(|| Error::internal("two worktrees got one name"))?;
        record.save()?;
        Ok(Made { record, _lock: lock })
    }

    async fn fill(&self, record: &mut Record) -> Result<()> {
        make_private_folder(record.own_holder())?;
        let Some(GitPart { branch, start }) = record.git.clone() else {
            record.left_out = self.copy_into(record).await?;
            return Ok(());
        };
        self.git()?.add_worktree(&record.top, &branch, &start).await?;
        let git = self.git()?.in_worktree(&record.top);
        record.left_out = if git.prefix.is_empty() {
            let (indexed, copied) = tokio::join!(git.text(&["reset", "--quiet"]), self.copy_into(record));
            indexed.and(copied)?
        } else {
            // The rest of the repository is as it was committed.
            git.text(&["reset", "--quiet", "--hard"]).await?;
            remove_tree(&record.checkout).map_err(|error| Error::io(record.checkout.display(), &error))?;
            self.copy_into(record).await?
        };
        note_uncommitted(&git, record).await
    }

    async fn copy_into(&self, record: &Record) -> Result<Vec<String>> {
        let record = record.clone();
        self.blocking(move |project| {
            let to = &record.checkout;
            std::fs::create_dir_all(to).map_err(|error| Error::io(to.display(), &error))?;
            let worktree = FileSystemService::open(to, &project.engine.0.home)?;
            let mut left_out = Baseline::make(record.folder(), &project.checkout.files, &worktree)?;
            left_out.sort_by_key(|path| path.trim_end_matches('/').matches('/').count());
            left_out.truncate(NAMED_AS_LEFT_OUT);
            Ok(left_out)
        })
        .await
    }

    /// The user's own command, or a trusted folder's, so like a hook it has no sandbox.
    async fn set_up(&self, record: &Record) -> Result<()> {
        let configured = self.blocking(|project| Ok(project.load_configuration()?.local.worktree_setup)).await?;
        let Some(command) = configured else { return Ok(()) };
        let worktree = self.in_checkout(&record.checkout).await?;
        if command.contains(".belay") && !worktree.blocking(Self::has_trusted_own_scripts).await? {
            let message = "The set-up command names a file in .belay, which is not trusted as it is. Review it first.";
            return Err(Error::new(ErrorCode::Denied, message));
        }
        let variables = BTreeMap::from([("BELAY_PROJECT".to_owned(), self.path().display().to_string())]);
        let (cwd, limit_seconds) = (&record.checkout, SET_UP_SECONDS);
        let line = Line { command: &command, arguments: None, cwd, variables: &variables, input: b"", limit_seconds };
        let running = self.engine.0.closing.run_until_cancelled(worktree.checkout.shell.pipe(line));
        let ran = running.await.ok_or_else(Error::cancelled)??;
        if ran.ending != (Ending::Exited { code: 0 }) {
            let how = if let Ending::TimedOut { .. } = ran.ending { "was ended after 30 minutes" } else { "failed" };
            let output = text::tail(&format!("{}{}", ran.stdout, ran.stderr), QUOTED_BYTES).trim().to_owned();
            let message = format!(
                "The set-up command `{command}` {how}, so no chat was started. Mend `worktreeSetup`.\n{output}"
            );
            return Err(Error::new(ErrorCode::InvalidSettings, message));
        }
        let folder = record.folder().to_owned();
        worktree.blocking(move |worktree| Baseline::open(&folder)?.take_in_set_up(&worktree.checkout.journal)).await
    }
}

async fn note_uncommitted(git: &Git, record: &Record) -> Result<()> {
    let inside = |path: Vec<u8>| path.strip_prefix(git.prefix.as_bytes()).map(Vec::from);
    let paths = git.uncommitted_or_ignored().await?.into_iter().filter_map(|entry| inside(entry.path)).collect();
    let folder = record.folder().to_owned();
    blocking(move || Baseline::note_uncommitted(&folder, paths)).await
}

/// A project may be closed to others by a folder above it.
fn make_private_folder(folder: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder).map_err(|error| Error::io(folder.display(), &error))
}
