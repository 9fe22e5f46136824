use std::fs;
use std::io::{BufRead, BufReader, ErrorKind};
use std::net::TcpListener;
use std::process::Command;

use belay_protocol::HostAsks;
use serde_json::json;

use super::scene::{HOST, Scene, soon, until};
use crate::model::{command, read};

const KEY: &str = "sk-only-in-memory-0123456789";

#[tokio::test(flavor = "multi_thread")]
async fn a_key_goes_over_only_after_a_yes_and_is_in_no_file_there() {
    let scene = Scene::new();
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", server.local_addr().unwrap());
    scene.settings(
        json!({ "retries": 0, "providers": { "mine": { "provider": "openai-compatible", "baseUrl": url } } }),
    );
    let heard = std::thread::spawn(move || {
        let lines = BufReader::new(server.accept().unwrap().0).lines().map(Result::unwrap);
        lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>()
    });
    let mut window = scene.window(Some(KEY)).await;

    let (sent, question) = tokio::join!(window.attempt("chat_send", json!({ "text": "Go" })), window.answer(false));
    assert_eq!(question, HostAsks::Lend { account: "mine".into() });
    assert!(sent.unwrap_err().message.contains("Send again to lend it"));
    assert!(!heard.is_finished());

    tokio::join!(window.send("ask"), window.answer(true));
    window.event("finished").await;
    assert!(heard.join().unwrap().contains(&format!("authorization: Bearer {KEY}")));
    let found = Command::new("grep").args(["-rl", "-D", "skip", KEY]).arg(scene.path("")).output().unwrap();
    assert_eq!((found.status.code(), found.stdout), (Some(1), vec![]));

    // The yes holds for the next window, until the host is forgotten.
    let next = scene.window(Some(KEY)).await;
    next.send("ask").await;
    assert_eq!(next.status(|_| true).await.lent, ["mine"]);
    next.hosts.disconnect(HOST, true).await.unwrap();
    assert_eq!(next.ask("app_state", json!({})).await["recent"], json!([]));
    next.open().await.unwrap();
    tokio::join!(next.send("ask"), next.answer(true));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_no_is_asked_about_again_when_the_host_knows_the_provider_but_not_its_address() {
    let scene = Scene::new();
    let account = json!({ "provider": "openai-compatible", "baseUrl": scene.model.url, "headers": { "x-key": KEY } });
    let model = json!({ "account": "openai-compatible", "model": "m" });
    scene.settings(json!({ "providers": { "openai-compatible": account }, "model": model }));
    let mut window = scene.window(None).await;
    let (sent, _) = tokio::join!(window.attempt("chat_send", json!({ "text": "Go" })), window.answer(false));
    assert!(sent.unwrap_err().message.contains("Send again to lend it"));
    tokio::join!(window.send("ask"), window.answer(true));
    assert_eq!(window.event("text").await["text"], "Done.");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_users_deny_rules_hold_on_the_host_and_their_allow_rules_stay_at_home() {
    let scene = Scene::new();
    scene.settings(json!({ "permissions": { "deny": [{ "read": "secret.txt" }], "allow": [{ "command": "touch" }] } }));
    fs::write(scene.file("secret.txt"), "swordfish").unwrap();
    let mut window = scene.window(None).await;
    scene.model.script([read("secret.txt"), command("touch a")]);
    window.send("ask").await;
    assert_eq!(window.event("toolResult").await["error"]["code"], "ignored_path");
    assert_eq!(window.event("approval").await["approval"]["tool"], "execute_command");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_sandboxed_command_reaches_neither_the_daemon_nor_the_lent_model() {
    let scene = Scene::new();
    let mut window = scene.window(None).await;
    let socket = scene.daemon_file("socket").unwrap();
    let look = format!(
        "for s in '{}' '{}'; do test -S \"$s\" || echo hidden; done",
        socket.display(),
        socket.with_extension("model-0").display()
    );
    scene.model.script([command(&look)]);
    window.send("ask").await;
    let id = window.event("approval").await["approval"]["id"].take();
    window.ask("approval_answer", json!({ "id": id, "answer": { "allow": true } })).await;
    assert_eq!(window.event("toolResult").await["display"]["output"], "hidden\nhidden\n");
    assert!(socket.with_extension("model-0").exists());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_host_reaches_no_server_here_that_was_not_lent_to_it() {
    let scene = Scene::without_belay();
    let private = TcpListener::bind("127.0.0.1:0").unwrap();
    let ask = json!({ "Message": { "ToModel": { "tunnel": 1, "server": private.local_addr().unwrap() } } });
    let script = format!(
        r#"[ "$2" = --check ] && exec echo {}
        printf '\nBELAY ready\n{{"session":"s","received":0}}\n{ask}\n'; cat > heard"#,
        belay_remote::version()
    );
    scene.program("belay", &script);
    let window = scene.window_with(None, "none".as_ref());
    soon(window.hosts.connect(HOST)).await.unwrap();
    until(|| fs::read_to_string(scene.path("heard")).is_ok_and(|heard| heard.contains("Broken"))).await;
    private.set_nonblocking(true).unwrap();
    assert_eq!(private.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}
