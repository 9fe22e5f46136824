//! Everyday commands with the real tools. The model names a level only for a port of the host, and the user approves each dialog as proposed.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;

use belay_engine::{Access, Answer, Mode, Subject};
use serde_json::{Value, json};

use crate::bench::{Bench, assert_has};
use crate::model::call;

const PROJECT: &[(&str, &str)] = &[
    ("Cargo.toml", "[package]\nname = \"sum\"\nedition = \"2021\"\n[lib]\ndoctest = false\n"),
    ("src/lib.rs", "#[test]\nfn adds() { assert_eq!(1 + 1, 2); }\n"),
    ("package.json", r#"{ "name": "sum", "scripts": { "test": "node --test sum.test.js", "dev": "node server.js" } }"#),
    ("sum.test.js", "require('node:test')('adds', () => require('node:assert').equal(1 + 1, 2));\n"),
    ("server.js", SERVER),
    ("test_sum.py", "def test_adds(tmp_path):\n    (tmp_path / 'a').write_text('2')\n"),
    ("notes.txt", "old\n"),
    (".gitignore", "target\nnode_modules\n__pycache__\n"),
];
const SERVER: &str = "const server = require('node:http').createServer((_, reply) => reply.end('served'));
server.listen(0, '127.0.0.1', () => console.log(`port=${server.address().port};`));\n";

/// A repository in `repo` with the project in its `folder`, and a bare `remote.git`.
async fn repository(folder: &str) -> Bench {
    let bench = Bench::new(&[]).await;
    PROJECT.iter().for_each(|(path, text)| bench.write(&format!("../repo/{folder}/{path}"), text));
    let settings = ["user.name A", "user.email a@example.com", "commit.gpgsign false", "core.hooksPath .git/hooks"];
    let settings = settings.map(|setting| format!("git config {setting}")).join("; ");
    set_up(
        &bench,
        &format!(
            "git init --bare remote.git; cd repo; git init; {settings}; git remote add origin \"$OLDPWD/remote.git\"; git add .; git commit -m first"
        ),
    );
    bench
}

fn set_up(bench: &Bench, script: &str) -> String {
    let output = Command::new("sh").args(["-ec", script]).current_dir(bench.folder.path()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Runs a command after exactly one dialog, which must propose `access`.
async fn approve(bench: &mut Bench, arguments: Value, access: Access) -> Value {
    bench.start(Mode::Ask, [call("execute_command", arguments.clone())]).await;
    let Subject::Command(dialog) = bench.answer(Answer::allow()).await.subject else { panic!("not a command") };
    assert_eq!(dialog.access, access, "{arguments}");
    bench.done().await;
    bench.fields("toolResult", "/display").as_array().unwrap().last().unwrap().clone()
}

async fn works(bench: &mut Bench, line: &str, access: Access, prints: &str) {
    let run = approve(bench, json!({ "command": line, "timeout_seconds": 80 }), access).await;
    assert_eq!(run["ending"]["code"], 0, "{run}");
    assert_has(run["output"].as_str().unwrap(), prints);
}

async fn a_days_work(bench: &mut Bench, workspace: &str) {
    bench.workspace = bench.engine.workspace(bench.folder.path().join(workspace)).await.unwrap();
    bench.write("notes.txt", "new\n");
    works(bench, "cargo test", Access::Default, "1 passed").await;
    works(bench, "npm test", Access::Default, "pass 1").await;
    works(bench, "pytest --color=no", Access::Default, "1 passed").await;
    works(bench, "git diff --no-color", Access::Default, "+new").await;

    let install =
        format!("npm install tiny --no-audit --no-update-notifier --noproxy 127.0.0.1 --registry {}", registry(bench));
    let run =
        approve(bench, json!({ "command": install, "access": "network", "timeout_seconds": 80 }), Access::Network)
            .await;
    assert_has(run["output"].as_str().unwrap(), "added 1 package");
    assert_eq!(bench.read("node_modules/tiny/index.js").unwrap(), "exports.size = 1;");

    works(bench, "git add .", Access::Git, "").await;
    works(bench, "git commit -m second", Access::Git, "second").await;
    works(bench, "git push origin HEAD:refs/heads/done", Access::Full, "done").await;
    assert_eq!(set_up(bench, "git -C remote.git log --format=%s done"), "second\nfirst\n");

    let level = if cfg!(target_os = "linux") { Access::Default } else { Access::Network };
    let run = approve(bench, json!({ "command": "npm run dev", "background": true }), level).await;
    let job = run["jobId"].as_str().unwrap();
    let port = loop {
        let state = bench.workspace.job_output(job).unwrap();
        assert_eq!(json!(state.job.ending)["type"], "running", "{}", state.output);
        match state.output.split_once("port=").and_then(|(_, rest)| rest.split_once(';')) {
            Some((port, _)) => break port.parse::<u16>().unwrap(),
            None => assert!(belay_base::now_ms() - state.job.started_at < 90_000, "{}", state.output),
        }
        tokio::time::sleep(std::time::Duration::from_millis(20)).await;
    };
    works(bench, &format!("curl -sS http://127.0.0.1:{port}/"), level, "served").await;
    bench.workspace.stop_job(job).await.unwrap();
}

/// Serves the package `tiny` on loopback, and gives the address.
fn registry(bench: &Bench) -> String {
    set_up(
        bench,
        r#"mkdir package; echo '{"name":"tiny","version":"1.0.0"}' >package/package.json; printf 'exports.size = 1;' >package/index.js; tar czf tiny.tgz package"#,
    );
    let archive = std::fs::read(bench.folder.path().join("tiny.tgz")).unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let version = json!({ "name": "tiny", "version": "1.0.0", "dist": { "tarball": format!("{url}/tiny.tgz") } });
    let listing =
        json!({ "name": "tiny", "dist-tags": { "latest": "1.0.0" }, "versions": { "1.0.0": version } }).to_string();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let body = if head.concat().starts_with("GET /tiny.tgz") { &archive } else { listing.as_bytes() };
            let head = format!(
                "HTTP/1.1 200 OK\r\ncontent-length: {}\r\ncache-control: no-store\r\nconnection: close\r\n\r\n",
                body.len()
            );
            stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
        }
    });
    url
}

#[tokio::test]
async fn in_a_repository() {
    a_days_work(&mut repository(".").await, "repo").await;
}

#[tokio::test]
async fn in_a_linked_worktree() {
    let mut bench = repository(".").await;
    set_up(&bench, "git -C repo worktree add ../tree");
    a_days_work(&mut bench, "tree").await;
}

#[tokio::test]
async fn in_a_monorepos_subfolder_once_its_build_folder_is_added() {
    let mut bench = repository("crates/sum").await;
    bench.write("../repo/Cargo.toml", "[workspace]\nmembers = [\"crates/sum\"]\n");
    set_up(&bench, "cd repo; cargo generate-lockfile --offline");
    bench.settings(json!({ "additionalDirectories": [{ "path": "../../target", "commandsWrite": true }] }));
    a_days_work(&mut bench, "repo/crates/sum").await;
    assert!(bench.folder.path().join("repo/target/debug").exists());
}
