//! Language servers through the real loop: real ones, and one that misbehaves.

mod errors;
mod faults;
mod symbols;

use std::path::Path;

use belay_engine::FileProblems;
use serde_json::{Value, json};

use crate::bench::Bench;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../..");

#[derive(Clone, Copy)]
enum Server {
    Pyright,
    TypeScript7,
    /// typescript-language-server, over TypeScript 6.
    TypeScript6,
    Clangd,
}

fn in_project(path: &str) -> String {
    Path::new(ROOT).join(path).canonicalize().expect("run `npm test` once, which installs it").display().to_string()
}

fn entry(server: Server) -> Value {
    let bin = |name: &str| in_project(&format!("tests/servers/node_modules/.bin/{name}"));
    let (command, args, extensions) = match server {
        Server::Pyright => (bin("pyright-langserver"), vec!["--stdio"], vec!["py"]),
        Server::TypeScript7 => (bin("tsc"), vec!["--lsp", "--stdio"], vec!["ts"]),
        Server::TypeScript6 => (bin("typescript-language-server"), vec!["--stdio"], vec!["ts"]),
        // It is found on the PATH.
        Server::Clangd => return json!({}),
    };
    json!({ "tested": { "command": command, "args": args, "extensions": extensions } })
}

/// The server has checked the first of `files`, however slow the machine is.
async fn bench_with(server: Server, files: &[(&str, &str)]) -> Bench {
    let mut bench = Bench::new(files).await;
    if matches!(server, Server::TypeScript6) {
        std::fs::create_dir(bench.path("node_modules")).unwrap();
        std::os::unix::fs::symlink(in_project("node_modules/typescript"), bench.path("node_modules/typescript"))
            .unwrap();
    }
    bench.settings(json!({ "languageServers": entry(server) }));
    bench.restart().await;
    errors(&bench, files[0].0).await;
    bench
}

/// The lines that have one.
async fn errors(bench: &Bench, path: &str) -> Vec<usize> {
    for _ in 0..8 {
        match bench.workspace.problems(path).await.unwrap() {
            FileProblems::Checked { errors, .. } => return errors.iter().map(|error| error.line).collect(),
            other => assert_eq!(other, FileProblems::NotReady),
        }
    }
    panic!("the server never checked {path}");
}

/// All that Belay told the model of its edits' errors.
fn verdicts(bench: &Bench) -> Vec<String> {
    bench.model.said("user").into_iter().filter(|said| said.contains("language server")).collect()
}
