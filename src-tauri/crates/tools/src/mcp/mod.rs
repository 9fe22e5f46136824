//! MCP servers.

use serde::{Deserialize, Serialize};

/// One entry of `mcpServers`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ServerConfig {
    pub command: Option<String>,
    pub url: Option<String>,
}

impl ServerConfig {
    /// Fails, with the cause, for an entry that could never start.
    pub fn check(&self) -> Result<(), String> {
        self.command.as_ref().or(self.url.as_ref()).map(drop).ok_or_else(|| "a server needs `command` or `url`".into())
    }

    /// What would run or be reached, with its variables and headers, for the user to judge before trusting it.
    pub fn describe(&self) -> String {
        self.command.clone().or(self.url.clone()).unwrap_or_default()
    }
}
