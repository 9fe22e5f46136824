//! MCP servers and the browser under the real program.

#[allow(dead_code, reason = "the engine's tests use the rest")]
#[path = "../../../engine/tests/engine/mcp/servers.rs"]
pub mod servers;

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::json;

use crate::model::call;
use crate::place::{BELAY, KEY, Place, Ran, wait_for};
use servers::{Http, PACKAGES, quirky, running};

fn write_settings(place: &Place, settings: &str) {
    let home = place.folder.path().join("home");
    fs::create_dir(&home).unwrap();
    fs::write(home.join("settings.json"), settings).unwrap();
}

#[test]
fn no_server_outlives_an_exit_an_interrupt_or_a_kill() {
    for (tool, signal, status) in
        [("whoami", None, Some(0)), ("hang", Some("-INT"), Some(130)), ("hang", Some("-KILL"), None)]
    {
        let place = Place::new(&[], [call(&format!("mcp__q__{tool}"), json!({}))]);
        write_settings(&place, &json!({ "mcpServers": { "q": quirky(&["stubborn"]) } }).to_string());
        let mut belay = place.program(BELAY, &["run", "--mode", "full", "Go."]).spawn().unwrap();
        if let Some(signal) = signal {
            wait_for(|| place.path("hanging").exists());
            assert_eq!(running(&place.path("")), [true; 2]);
            assert!(Command::new("kill").args([signal, &belay.id().to_string()]).status().unwrap().success());
        }
        assert_eq!(belay.wait().unwrap().code(), status);
        wait_for(|| running(&place.path("")) == [false; 2]);
    }
}

#[test]
fn a_server_gets_a_providers_key_only_by_naming_it() {
    let place = Place::new(&[], ["plain", "keyed"].map(|server| call(&format!("mcp__{server}__whoami"), json!({}))));
    let mut servers = json!({ "plain": quirky(&[]), "keyed": quirky(&[]) });
    servers["keyed"]["env"] = json!({ "KEY": "${BELAY_API_KEY}" });
    write_settings(&place, &json!({ "mcpServers": servers }).to_string());
    place.belay(&["run", "--mode", "full", "Go."]).exits(0);
    let seen: Vec<_> =
        place.model.said("tool").iter().map(|text| (text.contains("PATH"), text.contains(KEY))).collect();
    assert_eq!(seen, [(true, false), (true, true)]);
}

#[test]
fn the_example_in_the_docs_runs() {
    let page = include_str!("../../../../../docs/mcp.md");
    let example = page.split_once("```jsonc").unwrap().1.split_once("```").unwrap().0;
    let (before, after) = example.split_once("https://mcp.example.com/mcp").unwrap();
    let server = Http::guarded();
    let steps = [call("mcp__files__read_text_file", json!({ "path": "a.txt" })), call("mcp__docs__echo", json!({}))];
    let place = Place::new(&[("a.txt", "Read by the server."), ("package.json", "{}")], steps);
    write_settings(&place, &format!("{before}{}{after}", server.url()));

    // `npx` finds the package installed, and so asks no registry.
    fs::create_dir_all(place.path("node_modules/.bin")).unwrap();
    fs::create_dir(place.path("node_modules/@modelcontextprotocol")).unwrap();
    let installed = place.path("node_modules/@modelcontextprotocol/server-filesystem");
    symlink(format!("{PACKAGES}/server-filesystem"), &installed).unwrap();
    symlink(installed.join("dist/index.js"), place.path("node_modules/.bin/mcp-server-filesystem")).unwrap();
    let mut belay = place.program(BELAY, &["run", "Go."]);
    belay.envs([
        ("DOCS_TOKEN", "fixed-token"),
        ("npm_config_offline", "true"),
        ("npm_config_update_notifier", "false"),
    ]);
    let ran = Ran::from(belay.output().unwrap()).exits(0);
    assert_eq!(place.model.said("tool"), ["Read by the server.", "fixed-token"], "{}", ran.err);
}

#[test]
#[cfg(target_os = "linux")]
fn a_killed_belay_leaves_no_browser_and_none_of_its_files() {
    let page = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    page.set_nonblocking(true).unwrap();
    let url = format!("http://{}/", page.local_addr().unwrap());
    let place = Place::new(&[], [call("browser_action", json!({ "action": "open", "url": url }))]);
    let (temp, folder) = (place.folder.path().join("tmp"), place.folder.path());
    fs::create_dir(&temp).unwrap();
    let browser = folder.join("browser");
    let rules = "--no-proxy-server --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'";
    let find = "command -v chromium || command -v google-chrome || command -v chromium-browser";
    fs::write(&browser, format!("#!/bin/sh\nexec \"$({find})\" {rules} \"$@\"\n")).unwrap();
    fs::set_permissions(&browser, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    write_settings(&place, &json!({ "web": { "browser": browser } }).to_string());

    let mut belay = place.program(BELAY, &["run", "--mode", "full", "Go."]).env("TMPDIR", &temp).spawn().unwrap();
    // The page never answers, so the step is still running.
    let visit = std::cell::OnceCell::new();
    wait_for(|| page.accept().is_ok_and(|accepted| visit.set(accepted).is_ok()));
    assert!(temp.read_dir().unwrap().next().is_some());
    belay.kill().unwrap();
    belay.wait().unwrap();
    wait_for(|| temp.read_dir().unwrap().next().is_none());
}
