//! What widens or narrows the model's reach in a workspace, and where each part comes from.

use belay_agent::policy::{Permissions, Rule};
use belay_base::Result;
use serde::Serialize;
use ts_rs::TS;

use crate::configuration::Findings;
use crate::settings::Local;
use crate::{RuleList, Workspace};

#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct InForce {
    /// Narrowest source first.
    pub rules: Vec<RuleInForce>,
    pub directories: Vec<DirectoryInForce>,
    /// Those that switch `allowReadOnlyCommands` on.
    pub read_only_commands: Vec<Source>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Source {
    Chat,
    /// The user's settings for this workspace.
    Workspace,
    /// The workspace's own files, such as `.belay/settings.json`.
    Folder,
    Everywhere,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[non_exhaustive]
pub struct RuleInForce {
    pub source: Source,
    pub list: RuleList,
    pub rule: Rule,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct DirectoryInForce {
    pub source: Source,
    /// As it is written.
    pub path: String,
    pub commands_write: bool,
}

impl Workspace {
    /// As a turn that starts now would have it.
    pub fn in_force(&self, chat_id: Option<&str>) -> Result<InForce> {
        let settings = self.settings()?;
        let allow = chat_id.map(|id| self.engine.0.chats.store.rules(&id.into())).transpose()?.unwrap_or_default();
        let mut in_force = InForce::default();
        in_force
            .add(Source::Chat, Local { permissions: Permissions { allow, ..Default::default() }, ..Local::default() });
        in_force.add(Source::Workspace, settings.only_in(self.project()));
        in_force.add(Source::Folder, self.own_configuration(&settings, &mut Findings::default())?.0);
        in_force.add(Source::Everywhere, settings.everywhere());
        Ok(in_force)
    }
}

impl InForce {
    fn add(&mut self, source: Source, local: Local) {
        let Permissions { allow, ask, deny, allow_read_only_commands, .. } = local.permissions;
        for (list, rules) in [(RuleList::Allow, allow), (RuleList::Ask, ask), (RuleList::Deny, deny)] {
            self.rules.extend(rules.into_iter().map(|rule| RuleInForce { source, list, rule }));
        }
        for folder in local.additional_directories {
            self.directories.push(DirectoryInForce {
                source,
                path: folder.path,
                commands_write: folder.commands_write,
            });
        }
        self.read_only_commands.extend(allow_read_only_commands.then_some(source));
    }
}
