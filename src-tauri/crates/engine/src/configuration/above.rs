//! A workspace may be one folder of a repository, whose root has the other agents' settings.

use std::path::Path;

use belay_agent::policy::Rule;
use belay_base::Notice;
use belay_workspace::FileSystemService;

use super::effects::effects;
use super::found::{Findings, FoundKind, FoundState};
use super::own_files::OTHERS;
use crate::dialects::glob_below;
use crate::settings::{Local, read_text};

/// Their `deny` and `ask` rules hold here too. Trust is given to a workspace's own files, so nothing else does.
pub(super) fn restrictions_above(files: &FileSystemService, findings: &mut Findings) -> Local {
    let mut all = Local::default();
    let Some(top) = files.repository_root().filter(|top| *top != files.root()) else { return all };
    for part in OTHERS.iter().filter(|part| top.join(part.file).exists()) {
        let (file, shown) = (top.join(part.file), top.join(part.file).display().to_string());
        match read_text(&file).and_then(|text| (part.read)(&file, &text, top, &mut Vec::new())) {
            Ok(local) => {
                let has_rules = part.kind == FoundKind::Settings;
                let state = if has_rules { FoundState::InUse } else { FoundState::NotUsed };
                let notes = Vec::from_iter((!effects(&local).is_empty()).then_some(Notice::AboveTheWorkspace));
                findings.add(&shown, part.kind, state, notes);
                all = all.and(local.restrictions());
            }
            Err(error) => findings.add_unreadable(&shown, part.kind, error.message),
        }
    }
    let below = files.root().strip_prefix(top).unwrap_or(Path::new(""));
    for rules in [&mut all.permissions.ask, &mut all.permissions.deny, &mut all.permissions.ask_in_every_mode] {
        rules.retain_mut(|rule| match rule {
            Rule::Read { read: glob } | Rule::Edit { edit: glob } => {
                glob_below(glob, below).map(|own| *glob = own).is_some()
            }
            _ => true,
        });
    }
    all.open_to_commands = all.open_to_commands.iter().filter_map(|glob| glob_below(glob, below)).collect();
    all
}
