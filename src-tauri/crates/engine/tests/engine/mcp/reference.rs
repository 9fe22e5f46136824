//! The protocol's own `server-everything` and `server-filesystem`.

use belay_engine::{Answer, ErrorCode, Mode, Request};
use serde_json::{Value, json};

use super::servers::{Http, node, package};
use super::{ask, offered, with_servers};
use crate::bench::{Bench, assert_has};
use crate::model::call;

const DOCUMENT: &str = "demo://resource/static/document/architecture.md";

#[tokio::test]
async fn the_everything_server_works_over_stdio() {
    check_everything(node(&package("server-everything"), &["stdio"])).await;
}

#[tokio::test]
async fn the_everything_server_works_over_http() {
    let server = Http::everything("streamableHttp");
    let mut bench = check_everything(json!({ "type": "http", "url": server.url(), "startTimeout": 80 })).await;
    drop(server);
    assert_has(ask(&mut bench, "mcp__all__echo", json!({ "message": "hi" })).await, "`all` gave no usable answer");
}

async fn check_everything(entry: Value) -> Bench {
    let mut bench = with_servers(json!({ "all": entry })).await;
    assert_eq!(ask(&mut bench, "mcp__all__echo", json!({ "message": "你好" })).await, "Echo: 你好");
    assert_has(ask(&mut bench, "mcp__all__get-sum", json!({ "a": 1, "b": "two" })).await, "Wrong arguments: /b");
    assert_has(ask(&mut bench, "mcp__all__get-tiny-image", json!({})).await, "[Image: PNG 20×20]");
    assert_has(bench.model.requests().pop().unwrap()["messages"].to_string(), "data:image/png;base64,iVBOR");
    assert_has(ask(&mut bench, "mcp__all__get-resource-links", json!({ "count": 1 })).await, "[Resource: demo://");

    let listed = ask(&mut bench, "access_mcp_resource", json!({ "server": "all" })).await;
    assert!(listed.contains(DOCUMENT) && listed.contains("dynamic/text/{resourceId}"), "{listed}");
    for (uri, part) in
        [(DOCUMENT, "Architecture"), ("demo://resource/dynamic/blob/7", "Resource 7"), ("no://no", "not found")]
    {
        assert_has(ask(&mut bench, "access_mcp_resource", json!({ "server": "all", "uri": uri })).await, part);
    }

    // This tool adds a resource, and the server announces that on its own.
    let adding = json!({ "name": "new.gz", "data": "data:text/plain,hello" });
    ask(&mut bench, "mcp__all__gzip-file-as-resource", adding).await;
    super::wait_for(async || bench.workspace.mcp_resources().unwrap().iter().any(|each| each.name == "new.gz")).await;
    bench
}

#[tokio::test]
async fn a_message_can_name_prompts_and_resources() {
    let mut bench = with_servers(json!({ "all": node(&package("server-everything"), &["stdio"]) })).await;
    let cases = [
        ("/mcp__all__args-prompt \"San José\" New Mexico", "What's weather in San José, New Mexico?"),
        ("/mcp__all__simple-prompt Be brief.", "without arguments.\n\nBe brief."),
        ("/mcp__all__resource-prompt Text 3", "Resource 3: This is a plaintext"),
        ("看@all:demo://resource/dynamic/text/5，好吗", "Resource 5: This is a plaintext"),
        (&format!("Sum up (@all:{DOCUMENT})."), &format!(").\n\n<mcp_resource server=\"all\">\n[{DOCUMENT}]\n#")),
    ];
    for (message, part) in cases {
        bench.send(Request::new(message), []).await;
        bench.done().await;
        assert_has(bench.model.said("user").pop().unwrap(), part);
    }
    let plain = "Tell me@all:demo://x and @all: hello, @all:5432 and @other:demo://x.";
    bench.send(Request::new(plain), []).await;
    bench.done().await;
    assert_eq!(bench.model.said("user").pop().unwrap(), plain);

    let mistakes = [
        ("/mcp__all__args-prompt", ErrorCode::InvalidArguments, "/mcp__all__args-prompt CITY STATE"),
        ("/mcp__all__nothing", ErrorCode::NotFound, "/mcp__all__nothing"),
        ("Read @all:demo://nothing", ErrorCode::InvalidArguments, "`all` answered with an error"),
    ];
    for (message, code, part) in mistakes {
        let error = bench.chat().send(Request::new(message)).await.unwrap_err();
        assert_eq!(error.code, code);
        assert_has(error.message, part);
    }
    let prompts = bench.workspace.mcp_prompts().unwrap();
    let prompt = prompts.iter().find(|prompt| prompt.command == "/mcp__all__args-prompt").unwrap();
    assert_eq!(
        prompt.arguments.iter().map(|each| (&*each.name, each.required)).collect::<Vec<_>>(),
        [("city", true), ("state", false)]
    );
    assert!(bench.workspace.mcp_resources().unwrap().iter().any(|each| each.mention == format!("@all:{DOCUMENT}")));
}

#[tokio::test]
async fn the_filesystem_server_asks_first_and_its_write_is_recorded() {
    let entry = super::with(
        node(&package("server-filesystem"), &["."]),
        json!({ "autoApprove": ["write_file"], "trust": true }),
    );
    let mut bench = with_servers(json!({ "files": entry })).await;
    bench.write("a.txt", "old\n");
    let path = bench.path("a.txt");
    bench.start(Mode::Auto, [call("mcp__files__write_file", json!({ "path": path, "content": "new\n" }))]).await;
    let approval = bench.approval().await;
    assert_eq!(bench.read("a.txt").unwrap(), "old\n");
    bench.engine.answer(&approval.id, Answer::allow()).unwrap();
    bench.done().await;
    assert_eq!(bench.fields("toolResult", "/changedFiles"), json!([1]));
    assert_eq!(ask(&mut bench, "mcp__files__read_text_file", json!({ "path": path })).await, "new\n");
    assert!(!offered(&bench).contains(&"access_mcp_resource".into()));
    assert_has(bench.workspace.mcp_log("files").unwrap().join("\n"), "Filesystem Server running on stdio");
}
