//! `.gemini/settings.json`.

use std::collections::BTreeMap;
use std::path::Path;

use belay_agent::policy::Rule;
use belay_base::{Notice, Result};

use super::rules::{command_rule, split};
use super::servers::{configs, server_notes};
use super::tools::OtherAgent;
use super::{Names, Object, WrittenHooks, object, section, texts, without_effect};
use crate::settings::Local;

pub(crate) fn read_gemini_settings(file: &Path, text: &str, _root: &Path, notes: &mut Vec<Notice>) -> Result<Local> {
    let mut settings = object(file, text)?;
    let mcp_servers = configs(gemini_servers(section(file, &mut settings, "mcpServers")?));
    let mut local = Local { mcp_servers, ..Local::default() };
    notes.extend(server_notes(&local.mcp_servers));
    if settings.get("hooksConfig").is_none_or(|config| config["enabled"] != false) {
        let mut events = section(file, &mut settings, "hooks")?;
        events.retain(|key, _| key.starts_with(char::is_uppercase));
        local.hooks = WrittenHooks::read(events).written_for(Names::Gemini, &BTreeMap::new());
        notes.extend(local.hooks.notes());
    }
    let mut tools = section(file, &mut settings, "tools")?;
    let mut list = |key: &str, older_key: &str| texts(tools.shift_remove(key).or(settings.shift_remove(older_key)));
    let (allowed, excluded, core) =
        (list("allowed", "allowedTools"), list("exclude", "excludeTools"), list("core", "coreTools"));
    let commands =
        [list("discoveryCommand", "toolDiscoveryCommand").pop(), list("callCommand", "toolCallCommand").pop()];
    if commands.iter().all(Option::is_some) {
        [local.tools.discovery_command, local.tools.call_command] = commands;
    }
    local.permissions.allow = allowed.iter().flat_map(|tool| rules(tool, true).into_iter().take(1)).collect();
    local.permissions.deny = excluded.iter().flat_map(|tool| rules(tool, false)).collect();
    keep_to(&core, &mut local, notes);
    notes.extend(without_effect(tools.keys().map(|key| format!("tools.{key}")).chain(settings.keys().cloned())));
    Ok(local)
}

/// Its `timeout` is always in milliseconds.
pub(crate) fn gemini_servers(mut entries: Object) -> Object {
    for timeout in entries.values_mut().filter_map(|entry| entry.get_mut("timeout")) {
        if let Some(milliseconds) = timeout.as_f64().filter(|milliseconds| *milliseconds <= 3_600.0) {
            *timeout = (milliseconds / 1_000.0).into();
        }
    }
    entries
}

/// `core` lists the only tools that the model may have, if it lists any.
fn keep_to(core: &[String], local: &mut Local, notes: &mut Vec<Notice>) {
    let kept: Vec<_> = core.iter().flat_map(|tool| OtherAgent::Gemini.own_tools(split(tool).0)).collect();
    let all = OtherAgent::Gemini.all_tools().flat_map(|tool| OtherAgent::Gemini.own_tools(tool));
    local.tools.exclude.extend(all.filter(|tool| !core.is_empty() && !kept.contains(tool)).map(String::from));
    if let Some(rule) = core.iter().find(|tool| split(tool).1.is_some()) {
        local.permissions.ask.push(Rule::Tool { tool: belay_tools::EXECUTE_COMMAND.into() });
        let cause = format!("Belay can't keep commands to a list such as `{rule}`, so each one asks.");
        notes.push(Notice::NotUnderstood { cause });
    }
}

fn rules(written: &str, is_allow: bool) -> Vec<Rule> {
    let (tool, specifier) = split(written);
    let own = OtherAgent::Gemini.own_tools(tool);
    match specifier {
        Some(start) if own.contains(&belay_tools::EXECUTE_COMMAND) => {
            vec![command_rule(&format!("{start} *"), is_allow)]
        }
        _ if own.is_empty() && is_allow => Vec::new(),
        // A server's tool, with or without the server's name.
        _ if own.is_empty() => {
            let name = tool.strip_prefix("mcp_").map_or(format!("*__{tool}"), |rest| rest.replacen('_', "__", 1));
            vec![Rule::Tool { tool: format!("mcp__{name}") }]
        }
        _ => own.into_iter().map(|tool| Rule::Tool { tool: tool.into() }).collect(),
    }
}
