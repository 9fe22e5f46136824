//! OAuth, against the MCP SDK's authorization routes on loopback.

use std::net::{TcpListener, TcpStream};

use belay_engine::{ErrorCode, KeySource, McpState, Mode};
use serde_json::json;

use super::servers::{Http, quirky};
use super::{ask, notices, settled, wait_for, with_servers};
use crate::bench::assert_has;

/// Follows redirects as a browser does, and gives the last page.
async fn browse(url: &str) -> String {
    let script = "fetch(process.argv[1]).then((answer) => answer.text()).then(console.log)";
    let browser = tokio::process::Command::new("node").args(["-e", script, url]).output().await.unwrap();
    String::from_utf8(browser.stdout).unwrap()
}

/// The address that a sign-in's page sends the browser back to.
fn way_back(page: &str) -> String {
    let port = page.split_once("redirect_uri=http%3A%2F%2F127.0.0.1%3A").unwrap().1.split_once('%').unwrap().0;
    format!("127.0.0.1:{port}")
}

async fn wait_until_closed(page: &str) {
    wait_for(async || TcpListener::bind(way_back(page)).is_ok()).await;
}

#[tokio::test]
async fn a_sign_in_gives_tokens_that_are_kept_refreshed_and_forgotten() {
    let server = Http::guarded();
    let mut bench = with_servers(json!({ "safe": { "url": server.url(), "startTimeout": 80 } })).await;
    bench.turn(Mode::Full, []).await;
    assert_has(notices(&bench), "`safe` needs you to sign in");

    let page = bench.workspace.mcp_sign_in("safe").await.unwrap();
    let _silent = TcpStream::connect(way_back(&page)).unwrap();
    assert_has(browse(&format!("http://{}/callback?code=a&state=b", way_back(&page))).await, "not the sign-in");
    assert_eq!(bench.workspace.mcp_servers().await.unwrap()[0].state, McpState::SigningIn);
    assert_has(browse(&page).await, "Belay is signed in");
    let kept_in = settled(&bench, "safe").await.signed_in.unwrap();
    wait_until_closed(&page).await;
    assert_eq!(ask(&mut bench, "mcp__safe__expire", json!({})).await, "access-1");
    assert_eq!(ask(&mut bench, "mcp__safe__expire", json!({})).await, "access-2");

    match kept_in {
        KeySource::Keyring => bench.restart().await,
        _ => bench.workspace.restart_mcp_server("safe").unwrap(),
    }
    assert_eq!(ask(&mut bench, "mcp__safe__echo", json!({})).await, "access-3");
    assert!(!std::fs::read_to_string(bench.settings_path()).unwrap().contains("access-"));

    bench.workspace.mcp_sign_out("safe").await.unwrap();
    assert_eq!(settled(&bench, "safe").await.state, McpState::NeedsSignIn);
    bench.restart().await;
    assert_eq!(settled(&bench, "safe").await.state, McpState::NeedsSignIn);
}

#[tokio::test]
async fn a_registered_client_signs_in_and_its_tokens_reach_no_other_address() {
    let (server, other) = (Http::guarded(), Http::guarded());
    let entry =
        |url| json!({ "url": url, "auth": { "CLIENT_ID": "known", "CLIENT_SECRET": "hush" }, "startTimeout": 80 });
    let mut bench = with_servers(json!({ "safe": entry(other.url()) })).await;
    // Now both servers have issued `access-1`, so the other would take the first one's token.
    browse(&bench.workspace.mcp_sign_in("safe").await.unwrap()).await;
    bench.workspace.mcp_sign_out("safe").await.unwrap();
    bench.settings(json!({ "mcpServers": { "safe": entry(server.url()) } }));
    let page = bench.workspace.mcp_sign_in("safe").await.unwrap();
    assert_has(&page, "client_id=known");
    assert_has(browse(&page).await, "Belay is signed in");

    bench.settings(json!({ "mcpServers": { "safe": entry(other.url()) } }));
    assert_eq!(settled(&bench, "safe").await.state, McpState::NeedsSignIn);
    bench.settings(json!({ "mcpServers": { "safe": entry(server.url()) } }));
    assert_eq!(ask(&mut bench, "mcp__safe__revoke", json!({})).await, "access-1");
    assert_has(ask(&mut bench, "mcp__safe__echo", json!({})).await, "`safe` refused access");
    assert_eq!(settled(&bench, "safe").await.state, McpState::NeedsSignIn);
    bench.workspace.remove_mcp_server("safe").await.unwrap();
}

#[tokio::test]
async fn a_sign_in_that_is_declined_or_given_up_closes_its_port() {
    let server = Http::guarded();
    let bench = with_servers(json!({ "safe": { "url": server.url(), "startTimeout": 80 }, "q": quirky(&[]) })).await;
    assert_eq!(bench.workspace.mcp_sign_in("q").await.unwrap_err().code, ErrorCode::InvalidArguments);

    let page = bench.workspace.mcp_sign_in("safe").await.unwrap();
    assert_has(browse(&format!("{page}&user=declines")).await, "The sign-in failed");
    let declined = settled(&bench, "safe").await;
    assert_eq!(declined.state, McpState::NeedsSignIn);
    assert_has(declined.problem.unwrap(), "access_denied");
    wait_until_closed(&page).await;

    let page = bench.workspace.mcp_sign_in("safe").await.unwrap();
    bench.workspace.restart_mcp_server("safe").unwrap();
    wait_until_closed(&page).await;
}
