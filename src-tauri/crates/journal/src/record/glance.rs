//! Looking while a long command runs, so that the history has a save of the user's that the command then replaces.
//!
//! Such a version is never a step of the command's: it may as well be the command's own half-done work, as under
//! `git stash`. It only makes what the command does to that file afterwards uncertain.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use belay_base::{Result, now_ms};
use belay_workspace::tree::{Node, Rank, Scanner, Sight, Stat};
use rusqlite::params;

use super::Author;
use super::attribution::FILE_CLOCK_LAG_MS;
use super::look::{Look, is_under};
use super::timing::Run;
use crate::journal::LockedJournal;
use crate::plan::Generated;
use crate::state::{Change, Inode, State, path_bytes};
use crate::store::{Kind, OpenAction};

/// The files that earlier glances at one command have saved.
pub(super) type Glanced = HashMap<PathBuf, (Stat, State)>;

impl LockedJournal<'_> {
    /// It looks at single files only. Moves, deletions and new folders wait for the look at the command's end.
    pub(super) fn glance(&mut self, scanner: &mut Scanner, action: i64, glanced: &mut Glanced) -> Result<()> {
        let running = self.store().open_actions()?;
        let Some(open) = running.iter().find(|open| open.id == action) else { return Ok(()) };
        let named = self.named_by_running_commands()?;
        let snapshot = &self.memory.snapshot;
        let is_open = |path: &Path| snapshot.get(path).is_some_and(|known| matches!(known.state, State::Folder { .. }));
        let scan =
            scanner.peek(self.files, &Sight { named: &named, keeps_open: Some(&is_open), is_stopped: &|| false })?;

        let now = now_ms() as i64;
        let run = Run { command: &open.command, ran_ms: now - open.at, footprint: &open.footprint };
        let mut generated = Generated::new(self.files);
        let (mut first_work, mut others) = (Vec::new(), Vec::new());
        for (path, node) in &scan.nodes {
            let Node::File { stat, rank, .. } = node else { continue };
            let at = stat.changed_ns / 1_000_000 - open.at;
            let known = snapshot.get(path);
            let is_worth_a_copy = run.has_settled(at)
                && stat.size <= self.limits.max_file_bytes
                && known.is_none_or(|known| known.stat != Some(*stat) && known.state.hash().is_some())
                && (*rank != Rank::Ignored || is_under(path, &named))
                && !running.iter().any(|other| other.footprint.outputs.contains(path));
            let was_renamed = || {
                known.and_then(|known| known.state.inode()) != Some(stat.inode)
                    && self.files.born_ms(path).is_some_and(|born| born + FILE_CLOCK_LAG_MS < open.at)
            };
            if is_worth_a_copy && !was_renamed() && self.is_in_the_same_folder(path) && !generated.has(path) {
                let list = if run.is_first_work(path, at) { &mut first_work } else { &mut others };
                list.push((path.clone(), node.clone()));
            }
        }
        // As a step of its own, a `sed` before the tests stays apart from a later save.
        let changes = self.absorb(&first_work, Vec::new(), &Look::looking())?;
        self.attribute(changes, &first_work, now)?;
        self.save_versions(others, open, glanced)
    }

    /// Whether a glance, or a look for someone else, saw the file with other content than it has after `change`.
    pub(super) fn was_otherwise_meanwhile(&self, change: &Change, command: &OpenAction) -> Result<bool> {
        let sql = "SELECT count(*) FROM changes JOIN actions ON actions.id = action
                   WHERE path = ?1 AND uncertain AND after ->> 'hash' IS NOT ?3
                   AND (+action = ?2 OR (+action > ?2 AND kind = 'user'))";
        Ok(self.store().number(sql, params![path_bytes(&change.path), command.id, change.after.hash()])? > 0)
    }

    /// For the history alone: the snapshot stays as it is.
    fn save_versions(
        &self,
        mut nodes: Vec<(PathBuf, Node)>,
        command: &OpenAction,
        glanced: &mut Glanced,
    ) -> Result<()> {
        nodes.retain(|(path, node)| match (node, glanced.get(path)) {
            (Node::File { stat, .. }, Some((seen, _))) => stat != seen,
            _ => true,
        });
        let look = Look::looking();
        let copies = self.copy(self.wanted(&nodes, &look), &look)?;
        let mut changes = Vec::new();
        for (path, node) in nodes {
            let (Node::File { stat, mode, .. }, Some(copy)) = (node, copies.get(&path)) else { continue };
            let after = State::File { hash: copy.hash.clone(), mode, inode: Inode(stat.inode) };
            let earlier = glanced.insert(path.clone(), (stat, after.clone()));
            let before = earlier.map_or_else(|| self.state(&path), |(_, state)| state);
            if !before.has_content_of(&after) {
                let after_at = Some(stat.modified_ns / 1_000_000);
                let known = self.memory.snapshot.get(&path).and_then(|known| known.stat);
                let before_at = known.map(|stat| stat.modified_ns / 1_000_000);
                changes.push(Change { uncertain: true, before_at, after_at, ..Change::new(path, before, after) });
            }
        }
        if changes.is_empty() {
            return Ok(());
        }
        let action = self.store().open_action(Kind::User, &Author::user(), None)?;
        self.store().note_command(action, &command.command, &Default::default(), None)?;
        changes.iter().try_for_each(|change| self.store().add_change(action, change).map(drop))?;
        self.store().close_action(action)
    }

    /// Its folder is the very one that the last whole look saw there.
    pub(crate) fn is_in_the_same_folder(&self, path: &Path) -> bool {
        let Some(folder) = path.parent().filter(|folder| *folder != Path::new("")) else { return true };
        let known = self.memory.snapshot.get(folder).filter(|known| matches!(known.state, State::Folder { .. }));
        match (known, self.files.node(folder)) {
            (Some(known), Some(Node::Folder { identity, .. })) => known.identity == Some(identity),
            _ => false,
        }
    }
}
