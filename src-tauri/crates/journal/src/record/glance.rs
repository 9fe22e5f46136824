//! Looking while a long command runs. A save of the user's then becomes a change of its own,
//! apart from what the command does to that file before or after, and the history has it.

use std::collections::HashSet;
use std::path::Path;

use belay_base::{Result, now_ms};
use belay_workspace::tree::{Node, Rank, Scanner, Sight};

use super::attribution::FILE_CLOCK_LAG_MS;
use super::look::{Look, is_under};
use super::timing::Run;
use crate::journal::Session;
use crate::plan::Generated;
use crate::state::State;

impl Session<'_> {
    /// Takes in single files only. Moves, deletions and new folders wait for the look at the command's end.
    pub(super) fn glance(&mut self, scanner: &mut Scanner, action: i64) -> Result<()> {
        let Some(open) = self.store().open_actions()?.into_iter().find(|open| open.id == action) else { return Ok(()) };
        let named = self.named_by_running_commands()?;
        let snapshot = &self.memory.snapshot;
        let is_open = |path: &Path| snapshot.get(path).is_some_and(|known| matches!(known.state, State::Folder { .. }));
        let scan =
            scanner.peek(self.files, &Sight { named: &named, keeps_open: Some(&is_open), is_stopped: &|| false })?;

        let now = now_ms() as i64;
        let mut generated = Generated::new(self.files);
        let mut touched = Vec::new();
        for (path, node) in &scan.nodes {
            let Node::File { stat, rank, .. } = node else { continue };
            let known = snapshot.get(path);
            let is_worth_a_copy = stat.size <= self.limits.max_file_bytes
                && known.is_none_or(|known| known.stat != Some(*stat) && known.state.hash().is_some())
                && (*rank != Rank::Ignored || is_under(path, &named) || open.footprint.outputs.contains(path));
            let was_renamed = || {
                known.and_then(|known| known.state.inode()) != Some(stat.inode)
                    && self.files.born_ms(path).is_some_and(|born| born + FILE_CLOCK_LAG_MS < open.at)
            };
            if is_worth_a_copy && !was_renamed() && self.is_in_the_same_folder(path) && !generated.has(path) {
                touched.push((path.as_path(), stat.changed_ns / 1_000_000 - open.at));
            }
        }
        let run = Run { command: &open.command, ran_ms: now - open.at, footprint: &open.footprint };
        let settled: HashSet<_> = run.settled(&touched).into_iter().collect();
        let nodes: Vec<_> = scan.nodes.iter().filter(|(path, _)| settled.contains(path.as_path())).cloned().collect();
        let changes = self.absorb(&nodes, Vec::new(), &Look::looking())?;
        self.attribute(changes, &nodes, now)
    }

    /// Its folder is the very one that the last whole look saw there.
    fn is_in_the_same_folder(&self, path: &Path) -> bool {
        let Some(folder) = path.parent().filter(|folder| *folder != Path::new("")) else { return true };
        let known = self.memory.snapshot.get(folder).filter(|known| matches!(known.state, State::Folder { .. }));
        match (known, self.files.node(folder)) {
            (Some(known), Some(Node::Folder { identity, .. })) => known.identity == Some(identity),
            _ => false,
        }
    }
}
