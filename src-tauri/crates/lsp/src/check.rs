//! A turn's edits, checked: the errors before a reply's first edit of each file, against those after its last.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use belay_tools::{Checker, Verdict};
use belay_workspace::{FileChange, LineKind, slashed};
use futures_util::future::join_all;
use tokio::sync::Mutex;
use tokio::time::Instant;

use crate::dependents::dependents;
use crate::diagnostics::errors_in;
use crate::problem::new_ones;
use crate::server::Server;
use crate::{LanguageServers, Problem};

/// For all of a reply's edits together, and once more after them.
const WAIT: Duration = Duration::from_secs(3);
/// For a server that missed the last deadline.
const SHORT_WAIT: Duration = Duration::from_secs(1);
const MAX_DEPENDENTS: usize = 30;
const MAX_LISTED: usize = 20;

pub(crate) struct TurnCheck {
    servers: Arc<LanguageServers>,
    pending: Mutex<Pending>,
}

#[derive(Default)]
struct Pending {
    /// What was not checked in time stays here for the next reply.
    files: BTreeMap<PathBuf, Watched>,
    has_new_edits: bool,
    has_more_dependents: bool,
    waited: Duration,
}

#[derive(Default)]
struct Watched {
    /// None if the server was not ready then.
    before: Option<Vec<Problem>>,
    is_edited: bool,
    written_lines: HashSet<String>,
    /// By how many lines the edits may have moved one.
    shift: usize,
}

#[derive(Default)]
struct Tally {
    new: Vec<String>,
    checked: usize,
    old: usize,
    /// In files with no earlier look, and not on a line that was written.
    of_unknown_age: usize,
    not_ready: Vec<String>,
    troubles: Vec<String>,
}

impl TurnCheck {
    pub fn new(servers: Arc<LanguageServers>) -> Self {
        Self { servers, pending: Mutex::default() }
    }
}

#[async_trait]
impl Checker for TurnCheck {
    fn expect_edits(&self, paths: &[PathBuf]) {
        for server in paths.iter().filter(|path| path.is_relative()).filter_map(|path| self.servers.working_for(path)) {
            tokio::spawn(async move { server.session().await.map(drop) });
        }
    }

    async fn before_edit(&self, changes: &[FileChange]) {
        let (mut pending, started) = (self.pending.lock().await, Instant::now());
        if changes.iter().any(|change| change.before.is_none() && self.servers.working_for(&change.path).is_none()) {
            self.servers.look_again();
        }
        for (server, paths) in self.servers.by_server(changes.iter().map(|change| &change.path)) {
            let deadline = started + patience(&server).saturating_sub(pending.waited);
            let changes: Vec<_> = changes.iter().filter(|change| paths.contains(&change.path)).collect();
            let mut others = dependents(&server, &changes, started + WAIT).await;
            pending.has_more_dependents |= others.len() > MAX_DEPENDENTS;
            others.truncate(MAX_DEPENDENTS);
            let new: Vec<_> =
                paths.into_iter().chain(others).filter(|path| !pending.files.contains_key(path)).collect();
            if !new.is_empty() {
                let mut errors = errors_in(&server, &new, deadline).await;
                let watched =
                    |path: PathBuf| (path.clone(), Watched { before: errors.remove(&path), ..Watched::default() });
                pending.files.extend(new.into_iter().map(watched));
            }
            changes.into_iter().for_each(|change| pending.note(change));
        }
        pending.waited += started.elapsed();
    }

    async fn after_reply(&self) -> Option<Verdict> {
        let mut pending = self.pending.lock().await;
        let Pending { mut files, has_new_edits, has_more_dependents, .. } = std::mem::take(&mut *pending);
        let (edited, others): (Vec<_>, Vec<_>) = files.keys().partition(|path| files[*path].is_edited);
        let groups = self.servers.by_server(edited.into_iter().chain(others));
        let deadline = |server| Instant::now() + if has_new_edits { patience(server) } else { SHORT_WAIT };
        let answers = join_all(groups.iter().map(|(server, paths)| errors_in(server, paths, deadline(server)))).await;

        let mut tally = Tally::default();
        for ((server, paths), mut errors) in groups.into_iter().zip(answers) {
            server.note_whether_slow(errors.is_empty());
            tally.troubles.extend(server.trouble());
            for (path, watched) in paths.iter().filter_map(|path| files.remove_entry(path)) {
                if server.files.readable_unasked(&format!("./{}", slashed(&path))).is_err() {
                    continue;
                }
                if let Some(now) = errors.remove(&path) {
                    tally.add(&slashed(&path), &watched, now);
                } else {
                    tally.not_ready.push(slashed(&path));
                    pending.files.insert(path, watched);
                }
            }
        }
        let has_news = tally.checked > 0 || (has_new_edits && !tally.not_ready.is_empty());
        has_news.then(|| Verdict { has_new_errors: !tally.new.is_empty(), text: tally.words(has_more_dependents) })
    }
}

impl Pending {
    fn note(&mut self, change: &FileChange) {
        self.has_new_edits = true;
        let moved = change.moved_from.as_ref().map(|from| self.files.get(from).and_then(|it| it.before.clone()));
        let watched = self.files.entry(change.path.clone()).or_default();
        if change.before.is_none() && !watched.is_edited {
            watched.before = moved.unwrap_or(Some(Vec::new()));
        }
        watched.is_edited = true;
        for hunk in &change.diff.hunks {
            let count = |kind| hunk.lines.iter().filter(|line| line.kind == kind).count();
            watched.shift += count(LineKind::Added).abs_diff(count(LineKind::Removed));
        }
        let added = change.diff.hunks.iter().flat_map(|hunk| &hunk.lines).filter(|line| line.kind == LineKind::Added);
        watched.written_lines.extend(added.map(|line| line.text.trim().to_owned()));
    }
}

impl Tally {
    fn add(&mut self, name: &str, watched: &Watched, mut now: Vec<Problem>) {
        let all = now.len();
        if let Some(before) = &watched.before {
            now = new_ones(now, before, watched.shift);
            self.old += all - now.len();
        } else {
            now.retain(|error| watched.written_lines.contains(error.text.trim()));
            self.of_unknown_age += all - now.len();
        }
        self.checked += 1;
        self.new.extend(now.iter().map(|error| error.row(name)));
    }

    fn words(&self, has_more_dependents: bool) -> String {
        let Self { new, checked, old, of_unknown_age, not_ready, troubles } = self;
        let mut parts = Vec::new();
        if !new.is_empty() {
            parts.push(format!("The language server finds new errors after your edits:\n{}", listed(new, "\n")));
        } else if *checked > 0 && *of_unknown_age == 0 && troubles.is_empty() {
            parts.push(format!("The language server finds no new errors after your edits (files checked: {checked})."));
        }
        if *old > 0 {
            parts.push(format!("Errors from before these edits that remain: {old}."));
        }
        if *of_unknown_age > 0 {
            parts.push(format!(
                "The language server was not ready before your edits, so it can't tell the age of {of_unknown_age} \
                 errors outside the lines that you wrote. get_diagnostics lists them."
            ));
        }
        if !not_ready.is_empty() {
            parts.push(format!(
                "The language server is not ready, so these were not checked: {}.",
                listed(not_ready, ", ")
            ));
        }
        if has_more_dependents && *checked > 0 {
            parts.push(format!("Only {MAX_DEPENDENTS} of the files that may depend on an edit were checked."));
        }
        parts.extend(troubles.iter().map(|trouble| format!("The language server {trouble}")));
        parts.join("\n")
    }
}

fn listed(rows: &[String], between: &str) -> String {
    let more = (rows.len() > MAX_LISTED).then(|| format!("and {} more", rows.len() - MAX_LISTED));
    rows.iter().take(MAX_LISTED).cloned().chain(more).collect::<Vec<_>>().join(between)
}

fn patience(server: &Server) -> Duration {
    if server.is_slow() { SHORT_WAIT } else { WAIT }
}
