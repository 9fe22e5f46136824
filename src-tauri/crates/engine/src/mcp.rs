//! A workspace's MCP servers, as hosts see them.

use std::collections::BTreeMap;
use std::sync::Arc;

use belay_base::Result;
use belay_tools::ToolSource;
use belay_tools::mcp::ServerConfig;

use crate::Workspace;

/// One for each open workspace.
#[derive(Default)]
pub(crate) struct State {}

impl Workspace {
    pub(crate) fn mcp_source(&self, _configs: BTreeMap<String, ServerConfig>) -> Option<Arc<dyn ToolSource>> {
        let State {} = &self.extras.mcp;
        None
    }

    /// What the model gets for a message that names a server's prompt or resources. None if it names neither.
    pub(crate) async fn expand_mcp(&self, _text: &str) -> Result<Option<String>> {
        Ok(None)
    }
}
