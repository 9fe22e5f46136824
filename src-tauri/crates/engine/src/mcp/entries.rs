//! Changing the servers' entries in the user's settings.

use belay_base::{Error, ErrorCode, Result};
use belay_mcp::ServerConfig;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use serde_json::{Map, Value};

use crate::Workspace;

const MAX_PASTED_BYTES: usize = 1_000_000;

impl Workspace {
    /// Adds the servers in a pasted configuration for every workspace, and gives their names. It takes a whole file
    /// with `mcpServers`, entries by name, or one bare entry, which needs `name`. It adds all or none.
    pub fn add_mcp_servers(&self, pasted: &str, name: Option<&str>) -> Result<Vec<String>> {
        let entries = entries(pasted, name).map_err(|what| Error::new(ErrorCode::InvalidArguments, what))?;
        let existing = self.engine.0.settings.read()?.everywhere().mcp_servers;
        if let Some(name) = entries.keys().find(|name| existing.contains_key(*name)) {
            let message = format!("There is already an MCP server `{name}`. Remove it first, or use another name.");
            return Err(Error::new(ErrorCode::Conflict, message));
        }
        self.engine
            .edit_settings(|edit| entries.iter().for_each(|(name, entry)| edit.set(&["mcpServers", name], entry)))?;
        Ok(entries.keys().cloned().collect())
    }

    /// Ends the server, and forgets its entry and its tokens.
    pub async fn remove_mcp_server(&self, server: &str) -> Result<()> {
        let name = server.to_owned();
        let servers = self.blocking(move |workspace| workspace.entry_path(&name).and(workspace.configured_servers()));
        servers.await?.forget_tokens(server).await;
        let name = server.to_owned();
        self.blocking(move |workspace| {
            let path = workspace.entry_path(&name)?;
            workspace.engine.edit_settings(|edit| edit.set(&path, Value::Null))
        })
        .await
    }

    pub fn set_mcp_server_enabled(&self, server: &str, enabled: bool) -> Result<()> {
        let path = [self.entry_path(server)?, vec!["disabled"]].concat();
        self.engine.edit_settings(|edit| edit.set(&path, (!enabled).then_some(true)))
    }

    /// Takes a tool from the model, or gives it back, in every workspace. `tool` is an [`McpTool`](super::McpTool)'s name.
    /// A pattern such as `mcp__SERVER__*` in `tools.exclude` stays, and keeps its tools off.
    pub fn set_mcp_tool_enabled(&self, tool: &str, enabled: bool) -> Result<()> {
        let project = self.project();
        self.engine.edit_settings(|edit| {
            if !enabled {
                return edit.add(&["tools", "exclude"], tool);
            }
            for list in [&["tools", "exclude"][..], &["workspaces", project, "tools", "exclude"]] {
                edit.remove_where(list, |excluded: String| excluded == tool);
            }
        })
    }

    /// The keys that lead to the narrowest entry of this name in the user's settings.
    fn entry_path<'a>(&'a self, server: &'a str) -> Result<Vec<&'a str>> {
        let settings = self.engine.0.settings.read()?;
        if settings.only_in(self.project()).mcp_servers.contains_key(server) {
            return Ok(vec!["workspaces", self.project(), "mcpServers", server]);
        }
        if settings.everywhere().mcp_servers.contains_key(server) {
            return Ok(vec!["mcpServers", server]);
        }
        let message = format!(
            "Your settings have no MCP server `{server}`. Change the workspace's file or the plugin that has it."
        );
        Err(Error::new(ErrorCode::NotFound, message))
    }
}

fn entries(pasted: &str, name: Option<&str>) -> Result<Map<String, Value>, String> {
    if pasted.len() > MAX_PASTED_BYTES {
        return Err("The text is longer than 1 MB. Paste only the `mcpServers` part.".into());
    }
    let pasted = pasted.trim_start_matches('\u{feff}').trim();
    // Instructions often show only the lines to insert.
    let source = if pasted.starts_with('"') { format!("{{{pasted}\n}}") } else { pasted.into() };
    let tree = parse_to_ast(&source, &CollectOptions::default(), &ParseOptions::default()).map_err(|error| {
        format!("The text is not JSON, at line {}: {}. Correct it.", error.line_display(), error.kind())
    })?;
    let root = tree.value.map(Value::from).unwrap_or_default();
    let is_bare = ["command", "url", "httpUrl", "serverUrl"].iter().any(|key| root[key].is_string())
        || root["transport"]["type"].is_string();
    let entries = if is_bare {
        let name =
            name.map(str::trim).filter(|name| !name.is_empty()).ok_or("This server has no name. Give it one.")?;
        Map::from_iter([(name.into(), root)])
    } else {
        root.get("mcpServers").or(root.get("servers")).unwrap_or(&root).as_object().cloned().unwrap_or_default()
    };
    if entries.is_empty() {
        return Err("The text holds no server. Paste an entry with `command` or `url`.".into());
    }
    for (name, entry) in &entries {
        let config = serde_json::from_value::<ServerConfig>(entry.clone()).map_err(|error| error.to_string());
        config.and_then(|config| config.check()).map_err(|cause| format!("In `{name}`, {cause}. Correct it."))?;
    }
    Ok(entries)
}
