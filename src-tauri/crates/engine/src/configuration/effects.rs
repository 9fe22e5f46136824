//! What a configuration would run or allow, for the user to judge.

use belay_agent::policy::Rule;
use serde::Serialize;
use ts_rs::TS;

use crate::settings::Local;

/// One thing that a configuration would run or allow.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "TrustEffect")]
#[non_exhaustive]
pub struct Effect {
    pub kind: EffectKind,
    /// A server's name, a hook's event and matcher, or a setting's key.
    pub name: String,
    /// The command line, address, rule or path.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "TrustEffectKind")]
#[non_exhaustive]
pub enum EffectKind {
    Server,
    Hook,
    ToolCommand,
    Rule,
    Directory,
    Variable,
}

/// All that could run or widen what the model may do. What only restricts is left out.
pub(super) fn effects(local: &Local) -> Vec<Effect> {
    let mut all = Vec::new();
    let mut add = |kind, name: &str, text: String| all.push(Effect { kind, name: name.into(), text });
    local.mcp_servers.iter().for_each(|(name, server)| add(EffectKind::Server, name, server.describe()));
    for (name, server) in local.language_servers.iter().filter(|(_, server)| !server.command.is_empty()) {
        add(EffectKind::Server, name, server.describe());
    }
    local.hooks.describe().into_iter().for_each(|(when, command)| add(EffectKind::Hook, &when, command));
    local.worktree_setup.iter().for_each(|command| add(EffectKind::Hook, "worktreeSetup", command.clone()));
    for (key, command) in
        [("discoveryCommand", &local.tools.discovery_command), ("callCommand", &local.tools.call_command)]
    {
        command.iter().for_each(|command| add(EffectKind::ToolCommand, key, command.clone()));
    }
    local.permissions.allow.iter().for_each(|rule| add(EffectKind::Rule, "allow", rule.to_string()));
    if local.permissions.allow_read_only_commands {
        add(EffectKind::Rule, "allowReadOnlyCommands", "true".into());
    }
    for folder in &local.additional_directories {
        add(EffectKind::Directory, if folder.commands_write { "commandsWrite" } else { "read" }, folder.path.clone());
    }
    local.variables.iter().for_each(|(name, value)| add(EffectKind::Variable, name, value.clone()));
    all
}

pub(super) fn rule_effect(name: &str, rules: &[Rule]) -> Effect {
    let rules: Vec<_> = rules.iter().map(Rule::to_string).collect();
    Effect { kind: EffectKind::Rule, name: name.into(), text: rules.join(", ") }
}
