//! The client's MCP servers, as entries of `mcpServers`.

use std::collections::BTreeMap;

use agent_client_protocol_schema::v1::{HttpHeader, McpServer};
use belay_engine::{Error, ErrorCode, Result};
use serde_json::{Value, json};

pub(crate) fn entries(servers: Vec<McpServer>) -> Result<BTreeMap<String, Value>> {
    let invalid = |message: String| Error::new(ErrorCode::InvalidArguments, message);
    let mut entries = BTreeMap::new();
    for server in servers {
        let (name, entry) = match server {
            McpServer::Stdio(server) => {
                let env: BTreeMap<_, _> = server.env.into_iter().map(|it| (it.name, it.value)).collect();
                (server.name, json!({ "command": server.command.to_string_lossy(), "args": server.args, "env": env }))
            }
            McpServer::Http(server) => (server.name, remote("http", &server.url, server.headers)),
            McpServer::Sse(server) => (server.name, remote("sse", &server.url, server.headers)),
            _ => return Err(invalid("An MCP server has an unknown transport. Use stdio, `http` or `sse`.".into())),
        };
        if entries.insert(name.clone(), entry).is_some() {
            return Err(invalid(format!("Two MCP servers are named `{name}`. Rename one in the editor.")));
        }
    }
    Ok(entries)
}

fn remote(transport: &str, url: &str, headers: Vec<HttpHeader>) -> Value {
    let headers: BTreeMap<_, _> = headers.into_iter().map(|it| (it.name, it.value)).collect();
    json!({ "type": transport, "url": url, "headers": headers })
}
