//! Whose doing each change is. No system tells an ordinary program who wrote a file, so this goes by what ran,
//! for how long, and which paths it names. What that leaves open is recorded as uncertain.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use belay_base::Result;
use belay_storage::Lock;
use belay_workspace::tree::{Node, Rank};
use rusqlite::params;

use super::Author;
use super::look::is_under;
use super::nested::Neighbours;
use super::timing::{MIDDLING_MS, Run, SHORT_MS};
use crate::journal::LockedJournal;
use crate::plan::Generated;
use crate::state::{Change, State, path_bytes};
use crate::store::{Kind, OpenAction};

/// By then an install is over, even if its line goes on to start a server.
const OUTPUT_MS: i64 = 600_000;
pub(crate) const FILE_CLOCK_LAG_MS: i64 = 20;

struct Suspect<'a> {
    action: OpenAction,
    /// Its process was killed, at a time that is not known.
    is_dead: bool,
    ran_ms: i64,
    /// The changed paths that are its own, unless something else ran that could have changed them.
    own_paths: HashSet<&'a Path>,
}

/// Those that may have made a change, and whether it is certainly the work of one.
type Verdict<'a> = (Vec<&'a Suspect<'a>>, bool);

/// What the changes of one look say of each other.
struct Evidence<'a> {
    replaced_hashes: HashSet<&'a str>,
    replaced_inodes: HashSet<u64>,
    nodes: &'a [(PathBuf, Node)],
}

impl LockedJournal<'_> {
    /// Stores `changes`, which a look at the time `now` found among `nodes`.
    pub(super) fn attribute(&self, changes: Vec<Change>, nodes: &[(PathBuf, Node)], now: i64) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        let evidence = Evidence::of(&changes, nodes);
        let mut suspects = Vec::new();
        for action in self.store().open_actions()?.into_iter().filter(|action| !action.kind.writes()) {
            let ran_ms = now - action.at;
            let own_paths = self.own_paths(&action, ran_ms, &changes, &evidence);
            suspects.push(Suspect { is_dead: self.is_dead(&action)?, ran_ms, own_paths, action });
        }
        let Some(since) = suspects.iter().map(|suspect| suspect.action.at).max() else {
            return self.note_users(&changes);
        };
        let mut neighbours = Neighbours::new(self.journal, since);
        // All are judged before any is stored, since a judgement looks at what is.
        let mut verdicts = Vec::new();
        for change in &changes {
            verdicts.push(self.judge(change, &suspects, &evidence, &mut neighbours)?);
        }
        share_among_names(&changes, &mut verdicts);
        for (change, (owners, mut is_certain)) in changes.iter().zip(verdicts) {
            if let [owner] = owners[..]
                && is_certain
                && owner.ran_ms > SHORT_MS
            {
                is_certain = !self.was_otherwise_meanwhile(change, &owner.action)?;
            }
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

    fn own_paths<'c>(
        &self,
        action: &OpenAction,
        ran_ms: i64,
        changes: &'c [Change],
        evidence: &Evidence,
    ) -> HashSet<&'c Path> {
        // A rename leaves the time of the last write as it is, but not this one.
        let touched = |change: &Change| match evidence.node(&change.path) {
            Some(Node::File { stat, .. }) => Some(stat.changed_ns / 1_000_000 - action.at),
            _ => change.after_at.map(|at| at - action.at),
        };
        let timed: Vec<_> = changes.iter().map(|change| (change, touched(change))).collect();
        let run = Run { command: &action.command, ran_ms, footprint: &action.footprint };
        let mut own = run.own_paths(&timed);
        let mut generated = Generated::new(self.files);
        own.extend(changes.iter().map(|change| change.path.as_path()).filter(|path| generated.has(path)));
        own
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

    fn judge<'s>(
        &self,
        change: &Change,
        suspects: &'s [Suspect<'s>],
        evidence: &Evidence,
        neighbours: &mut Neighbours,
    ) -> Result<Verdict<'s>> {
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
            let is_in_time =
                |owner: &Suspect| owner.action.kind == Kind::Job || owner.own_paths.contains(change.path.as_path());
            let is_certain = matches!(naming[..], [owner] if is_sure_of(owner) && is_in_time(owner));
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
        let is_certain = owner.own_paths.contains(change.path.as_path())
            && is_sure_of(owner)
            && *self.journal.entered_at.lock() < owner.action.at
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
        if suspect.action.kind == Kind::Command {
            return Ok(true);
        }
        if suspect.ran_ms > OUTPUT_MS || !footprint.changes.contains(&change.path) {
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
        let is_ignored = matches!(evidence.node(&change.path), Some(Node::File { rank: Rank::Ignored, .. }));
        let sql = "SELECT count(*) FROM (SELECT action FROM changes WHERE path = ? ORDER BY id DESC LIMIT 2)
                   JOIN actions ON id = action WHERE (kind = 'job' AND is_open) OR (kind = 'user' AND ?)";
        Ok(self.store().number(sql, params![path_bytes(&change.path), is_ignored])? == 2)
    }
}

/// Whoever has certainly written a file through one of its names has changed its hard links too.
fn share_among_names(changes: &[Change], verdicts: &mut [Verdict]) {
    fn write_in_place(Change { before, after, .. }: &Change) -> Option<(u64, &str)> {
        before.inode().filter(|inode| *inode > 0 && after.inode() == Some(*inode)).zip(after.hash())
    }
    let sure = changes.iter().zip(verdicts.iter()).filter(|(_, (_, is_certain))| *is_certain);
    let certain: HashMap<_, _> = sure.filter_map(|(change, it)| Some((write_in_place(change)?, it.clone()))).collect();
    for (change, verdict) in changes.iter().zip(verdicts) {
        if let Some(shared) = write_in_place(change).and_then(|write| certain.get(&write)) {
            verdict.clone_from(shared);
        }
    }
}

impl<'a> Evidence<'a> {
    fn of(changes: &'a [Change], nodes: &'a [(PathBuf, Node)]) -> Self {
        let replaced = || changes.iter().map(|change| &change.before).filter(|before| before.hash().is_some());
        Self {
            replaced_hashes: replaced().filter_map(State::hash).collect(),
            replaced_inodes: replaced().filter_map(State::inode).filter(|inode| *inode > 0).collect(),
            nodes,
        }
    }

    fn node(&self, path: &Path) -> Option<&Node> {
        let at = self.nodes.binary_search_by_key(&path, |(path, _)| path.as_path()).ok()?;
        Some(&self.nodes[at].1)
    }
}
