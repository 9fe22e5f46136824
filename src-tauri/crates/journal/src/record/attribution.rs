//! Whose doing each change is. No system tells an ordinary program who wrote a file, so this goes by what ran,
//! for how long, and which paths it names. What that leaves open is recorded as uncertain.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use belay_base::Result;
use belay_workspace::tree::{Node, Rank};
use rusqlite::params;

use super::Author;
use super::look::is_under;
use super::nested::Neighbours;
use crate::database::Lock;
use crate::journal::Session;
use crate::state::{Change, State, path_bytes};
use crate::store::{Kind, OpenAction};

/// While a command runs for longer, the user may well go back to their editor.
const SHORT_MS: i64 = 3_000;
/// Up to this long, what is written in a command's first or last second is still taken to be its own.
const MIDDLING_MS: i64 = 10_000;
const EDGE_MS: i64 = 1_000;
/// By then an install is over, even if its line goes on to start a server.
const OUTPUT_MS: i64 = 600_000;
/// Nobody saves this many files of one kind by hand, each within a second of the one before.
const SERIES_FILES: usize = 10;
const SERIES_GAP_MS: i64 = 1_000;
const FILE_CLOCK_LAG_MS: i64 = 20;

struct Suspect {
    action: OpenAction,
    /// Its process was killed, at a time that is not known.
    is_dead: bool,
    ran_ms: i64,
}

/// What the changes of one look say of each other.
struct Evidence<'a> {
    in_series: HashSet<&'a Path>,
    replaced_hashes: HashSet<&'a str>,
    replaced_inodes: HashSet<u64>,
    nodes: &'a [(PathBuf, Node)],
}

impl Session<'_> {
    /// Stores `changes`, which a look at the time `now` found among `nodes`.
    pub(super) fn attribute(&self, changes: Vec<Change>, nodes: &[(PathBuf, Node)], now: i64) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        let mut suspects = Vec::new();
        for action in self.store().open_actions()?.into_iter().filter(|action| !action.kind.writes()) {
            suspects.push(Suspect { is_dead: self.is_dead(&action)?, ran_ms: now - action.at, action });
        }
        let Some(since) = suspects.iter().map(|suspect| suspect.action.at).max() else {
            return self.note_users(&changes);
        };
        let evidence = Evidence::of(&changes, nodes);
        let mut neighbours = Neighbours::new(self.journal, since);
        // All are judged before any is stored, since a judgement looks at what is.
        let mut verdicts = Vec::new();
        for change in &changes {
            verdicts.push(self.judge(change, &suspects, &evidence, &mut neighbours)?);
        }
        for (change, (owners, is_certain)) in changes.iter().zip(verdicts) {
            // A move that was stored twice would be followed twice.
            let count = if change.moved_from.is_some() { 1 } else { owners.len() };
            for Suspect { action, .. } in owners.into_iter().take(count) {
                let owned = Change { uncertain: !is_certain, turn_id: action.turn_id.clone(), ..change.clone() };
                self.store().add_change(action.id, &owned)?;
            }
        }
        Ok(())
    }

    /// After a whole look, nothing more can be the doing of a command whose process has died.
    pub(super) fn close_dead_commands(&self) -> Result<()> {
        for action in self.store().open_actions()? {
            if !action.kind.writes() && self.is_dead(&action)? {
                self.store().close_action(action.id)?;
                let _ = std::fs::remove_file(self.journal.running_mark(action.id));
            }
        }
        Ok(())
    }

    fn is_dead(&self, action: &OpenAction) -> Result<bool> {
        Ok(Lock::try_take(&self.journal.running_mark(action.id))?.is_some())
    }

    /// For the history, which needs the versions that were replaced, and where folders went.
    fn note_users(&self, changes: &[Change]) -> Result<()> {
        let replaces_content =
            |change: &Change| change.before.hash().is_some_and(|old| change.after.hash() != Some(old));
        let worth: Vec<_> =
            changes.iter().filter(|change| change.moved_from.is_some() || replaces_content(change)).collect();
        if worth.is_empty() {
            return Ok(());
        }
        let action = self.store().open_action(Kind::User, &Author::user(), None)?;
        for change in worth {
            self.store().add_change(action, change)?;
        }
        self.store().close_action(action)
    }

    /// Gives those that may have made the change, and whether it is certainly the work of one.
    fn judge<'s>(
        &self,
        change: &Change,
        suspects: &'s [Suspect],
        evidence: &Evidence,
        neighbours: &mut Neighbours,
    ) -> Result<(Vec<&'s Suspect>, bool)> {
        let mut naming = Vec::new();
        for suspect in suspects {
            if self.names(suspect, change)? {
                naming.push(suspect);
            }
        }
        let is_sure_of = |owner: &Suspect| !owner.is_dead && !self.came_from_elsewhere(change, owner, evidence);
        if naming.iter().any(|suspect| suspect.action.kind == Kind::Command) {
            naming.retain(|suspect| suspect.action.kind == Kind::Command);
        }
        if !naming.is_empty() {
            let is_certain = matches!(naming[..], [owner] if is_sure_of(owner));
            return Ok((naming, is_certain));
        }
        // A job is taken to be idle while a command runs that could have done it.
        let could = |suspect: &&Suspect| suspect.action.kind == Kind::Command && !suspect.action.footprint.is_complete;
        let commands: Vec<_> = suspects.iter().filter(could).collect();
        let [owner] = commands[..] else {
            let jobs = suspects.iter().filter(|suspect| suspect.action.kind == Kind::Job).collect();
            let groups = [commands, jobs, suspects.iter().collect()];
            return Ok((groups.into_iter().find(|group| !group.is_empty()).unwrap_or_default(), false));
        };
        let could_be_a_save = change.after != State::Absent
            && (change.moved_from.is_some() || !change.after.is_folder())
            && !evidence.in_series.contains(change.path.as_path());
        let is_certain = (owner.was_quick_about(change) || !could_be_a_save)
            && is_sure_of(owner)
            && !self.is_restless(change, owner, evidence)?
            && !neighbours.could_have_changed(&change.path);
        Ok((commands, is_certain))
    }

    fn names(&self, suspect: &Suspect, change: &Change) -> Result<bool> {
        let footprint = &suspect.action.footprint;
        if footprint.outputs.contains(&change.path) {
            return Ok(suspect.action.kind == Kind::Command || suspect.ran_ms <= OUTPUT_MS);
        }
        if !change.moved_from.iter().chain([&change.path]).any(|path| is_under(path, &footprint.changes)) {
            return Ok(false);
        }
        if suspect.action.kind == Kind::Job && (suspect.ran_ms > OUTPUT_MS || !footprint.changes.contains(&change.path))
        {
            return Ok(false);
        }
        let earlier = "SELECT count(*) FROM changes WHERE path = ? AND +action = ?";
        Ok(self.store().number(earlier, params![path_bytes(&change.path), suspect.action.id])? == 0)
    }

    /// A file that is new here but older than the command was moved in from where the journal has no copy.
    /// Undo could not move it back, only remove it.
    fn came_from_elsewhere(&self, change: &Change, owner: &Suspect, evidence: &Evidence) -> bool {
        let Change { path, before, after, .. } = change;
        after.is_file()
            && before.inode() != after.inode()
            && !after.hash().is_some_and(|hash| evidence.replaced_hashes.contains(hash))
            && !after.inode().is_some_and(|inode| evidence.replaced_inodes.contains(&inode))
            && self.files.born_ms(path).is_some_and(|born| born + FILE_CLOCK_LAG_MS < owner.action.at)
    }

    /// It kept changing before the command began: a job's log, or the database of a program that the user runs.
    fn is_restless(&self, change: &Change, owner: &Suspect, evidence: &Evidence) -> Result<bool> {
        let was_just_written = change.before_at.is_none_or(|written| written + MIDDLING_MS > owner.action.at);
        if !was_just_written || change.before == State::Absent || change.after == State::Absent {
            return Ok(false);
        }
        let node = evidence.nodes.binary_search_by_key(&&change.path, |(path, _)| path).map(|at| &evidence.nodes[at].1);
        let is_ignored = matches!(node, Ok(Node::File { rank: Rank::Ignored, .. }));
        let sql = "SELECT count(*) FROM (SELECT action FROM changes WHERE path = ? ORDER BY id DESC LIMIT 2)
                   JOIN actions ON id = action WHERE (kind = 'job' AND is_open) OR (kind = 'user' AND ?)";
        Ok(self.store().number(sql, params![path_bytes(&change.path), is_ignored])? == 2)
    }
}

impl Suspect {
    fn was_quick_about(&self, change: &Change) -> bool {
        let is_in_the_middle = |at: i64| (EDGE_MS..self.ran_ms - EDGE_MS).contains(&(at - self.action.at));
        self.ran_ms <= SHORT_MS || (self.ran_ms <= MIDDLING_MS && !change.after_at.is_some_and(is_in_the_middle))
    }
}

impl<'a> Evidence<'a> {
    fn of(changes: &'a [Change], nodes: &'a [(PathBuf, Node)]) -> Self {
        let replaced = || changes.iter().map(|change| &change.before).filter(|before| before.hash().is_some());
        Self {
            in_series: in_series(changes),
            replaced_hashes: replaced().filter_map(State::hash).collect(),
            replaced_inodes: replaced().filter_map(State::inode).filter(|inode| *inode > 0).collect(),
            nodes,
        }
    }
}

/// The files that were written in numbers: of one kind in quick succession, or into one new folder.
fn in_series(changes: &[Change]) -> HashSet<&Path> {
    let is_new_folder = |change: &&Change| change.before == State::Absent && change.after.is_folder();
    let new_folders: HashSet<_> = changes.iter().filter(is_new_folder).map(|change| change.path.as_path()).collect();
    let mut by_folder: HashMap<&Path, Vec<&Path>> = HashMap::new();
    let mut by_kind: HashMap<Option<&OsStr>, Vec<(i64, &Path)>> = HashMap::new();
    for Change { path, after_at, .. } in changes {
        if let Some(folder) = path.ancestors().filter(|above| new_folders.contains(above)).last() {
            by_folder.entry(folder).or_default().push(path);
        }
        if let Some(at) = after_at {
            by_kind.entry(path.extension()).or_default().push((*at, path));
        }
    }
    let mut found: HashSet<_> = by_folder.into_values().filter(|files| files.len() > SERIES_FILES).flatten().collect();
    for mut files in by_kind.into_values() {
        files.sort();
        for series in files.chunk_by(|one, next| next.0 - one.0 <= SERIES_GAP_MS) {
            if series.len() >= SERIES_FILES {
                found.extend(series.iter().map(|(_, path)| *path));
            }
        }
    }
    found
}
