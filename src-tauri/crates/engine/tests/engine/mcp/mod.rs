//! MCP servers through the real loop: the reference servers, and one that misbehaves.
#![cfg(unix)]

mod configuring;
mod faults;
mod further;
mod reference;
mod results;
mod servers;
mod sign_in;

use std::time::{Duration, Instant};

use belay_engine::{McpServer, McpState, Mode};
use serde_json::{Value, json};

use crate::bench::Bench;
use crate::model::call;

async fn with_servers(servers: Value) -> Bench {
    let bench = Bench::new(&[]).await;
    bench.settings(json!({ "mcpServers": servers }));
    bench
}

fn with(mut entry: Value, more: Value) -> Value {
    entry.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    entry
}

/// Runs one call in a turn of its own, and gives what the model was told.
async fn ask(bench: &mut Bench, tool: &str, arguments: Value) -> String {
    bench.turn(Mode::Full, [call(tool, arguments)]).await;
    bench.model.said("tool").pop().unwrap()
}

/// The MCP tools in the last request.
fn offered(bench: &Bench) -> Vec<String> {
    let request = bench.model.requests().pop().unwrap();
    let names = request["tools"].as_array().unwrap().iter().map(|tool| tool["function"]["name"].as_str().unwrap());
    names.filter(|name| name.contains("mcp_")).map(Into::into).collect()
}

fn notices(bench: &Bench) -> String {
    bench.fields("notice", "/text").to_string()
}

async fn wait_for(condition: impl AsyncFn() -> bool) {
    let started = Instant::now();
    while !condition().await {
        assert!(started.elapsed() < Duration::from_secs(90), "the condition never held");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

/// A server, once it has started or failed to.
async fn settled(bench: &Bench, name: &str) -> McpServer {
    let server =
        async || bench.workspace.mcp_servers().await.unwrap().into_iter().find(|each| each.name == name).unwrap();
    wait_for(async || !matches!(server().await.state, McpState::Starting | McpState::SigningIn)).await;
    server().await
}
