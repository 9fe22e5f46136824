//! A file of MCP servers: `.mcp.json`, and Cursor's, Cline's and VS Code's.

use std::collections::BTreeMap;
use std::path::Path;

use belay_base::{Notice, Result};
use belay_mcp::ServerConfig;
use serde::Deserialize;

use super::{Object, inner, object, without_effect};
use crate::settings::Local;

pub(crate) fn read_servers(file: &Path, text: &str, _root: &Path, notes: &mut Vec<Notice>) -> Result<Local> {
    let mcp_servers = configs(servers_in(object(file, text)?, notes));
    notes.extend(server_notes(&mcp_servers));
    Ok(Local { mcp_servers, ..Local::default() })
}

/// The entries by name, with or without a key around them.
pub(super) fn servers_in(mut file: Object, notes: &mut Vec<Notice>) -> Object {
    let wrapped: Vec<_> = ["mcpServers", "servers"].iter().filter_map(|key| file.shift_remove(*key)).collect();
    if wrapped.is_empty() {
        let (entries, others): (Object, Object) = file.into_iter().partition(|(_, entry)| entry.is_object());
        notes.extend(without_effect(others.keys()));
        return entries;
    }
    if wrapped.iter().any(|servers| !servers.is_object()) {
        notes.push(Notice::NotUnderstood {
            cause: "Its servers must be an object, with one entry for each name.".into(),
        });
    }
    notes.extend(without_effect(file.keys().filter(|key| *key != "inputs")));
    wrapped.into_iter().flat_map(|servers| inner(Some(servers))).collect()
}

pub(super) fn configs(entries: Object) -> BTreeMap<String, ServerConfig> {
    let read = |(name, entry)| Some((name, <ServerConfig as Deserialize>::deserialize(entry).ok()?));
    entries.into_iter().filter_map(read).collect()
}

pub(crate) fn server_notes(servers: &BTreeMap<String, ServerConfig>) -> Vec<Notice> {
    let mistake = |(name, server): (&String, &ServerConfig)| {
        Some(Notice::McpUnavailable {
            server: name.clone(),
            cause: format!("{}. Correct its entry.", server.check().err()?),
        })
    };
    let keys = servers
        .iter()
        .flat_map(|(name, server)| server.keys_without_effect().into_iter().map(move |key| format!("{name}.{key}")));
    servers.iter().filter_map(mistake).chain(without_effect(keys)).collect()
}
