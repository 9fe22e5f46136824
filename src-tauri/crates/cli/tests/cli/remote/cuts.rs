use std::fs;
use std::time::Duration;

use belay_engine::ErrorCode;
use belay_protocol::HostPhase;
use serde_json::json;

use super::scene::{HOST, Scene, soon, until};
use crate::model::{Ending, call, command, say};

#[tokio::test(flavor = "multi_thread")]
async fn cuts_at_random_moments_lose_and_double_nothing() {
    let scene = Scene::new();
    let mut window = scene.window(None).await;
    let words = |step| (0..200).map(|word| format!("{step}.{word} ")).collect::<String>();
    let append = |step| json!({ "command": format!("echo {step} >> steps.txt") });
    scene.model.script((0..8).map(|step| say(&words(step)).and("execute_command", append(step))));
    let chat = window.send("full").await;

    let mut random = fastrand::Rng::with_seed(23);
    for round in 0..8 {
        let rename = window.ask("chat_rename", json!({ "chatId": chat, "title": format!("Round {round}") }));
        let cut = async {
            tokio::time::sleep(Duration::from_micros(random.u64(..3_000))).await;
            let broken = scene.connection();
            scene.cut();
            while scene.connection() == broken || window.hosts.connect(HOST).await.is_err() {
                let _ = window.hosts.connect(HOST).await;
                tokio::time::sleep(Duration::from_millis(5)).await;
            }
        };
        tokio::join!(rename, soon(cut));
        tokio::time::sleep(Duration::from_millis(random.u64(..60))).await;
    }
    window.event("finished").await;

    let texts = window.seen.iter().filter(|update| update["event"]["type"] == "text");
    let text: String = texts.map(|update| update["event"]["text"].as_str().unwrap()).collect();
    assert_eq!(text, (0..8).map(words).collect::<String>() + "Done.");
    assert!(window.seen.is_sorted_by(|one, next| one["seq"].as_u64() < next["seq"].as_u64()));
    assert_eq!(scene.model.requests().len(), 9);
    assert_eq!(fs::read_to_string(scene.file("steps.txt")).unwrap(), "0\n1\n2\n3\n4\n5\n6\n7\n");
    assert_eq!(window.status(|_| true).await.restarts, 0);
    let listed = &window.ask("chat_list", json!({})).await[0];
    assert_eq!((&listed["id"], &listed["workspace"]), (&chat, &json!(scene.address())));
    assert_eq!(listed["title"], "Round 7");

    window.ask("undo_apply", json!({ "chatId": chat, "span": { "type": "chat" } })).await;
    assert!(!scene.file("steps.txt").exists());
}

#[tokio::test(flavor = "multi_thread")]
async fn an_approval_waits_for_the_next_window_and_the_daemon_ends_once_nothing_runs() {
    let scene = Scene::new();
    let mut first = scene.window(None).await;
    scene.model.script([call("write_to_file", json!({ "path": "a.txt", "content": "a" }))]);
    first.send("ask").await;
    let approval = first.event("approval").await["approval"].take();
    first.hosts.leave_all().await;
    // Longer than a daemon with nothing to do stays.
    tokio::time::sleep(Duration::from_secs(4)).await;

    let mut second = scene.window(None).await;
    assert_eq!(second.hosts.last_folder(), Some(scene.address()));
    assert_eq!(second.ask("approval_list", json!({})).await, json!([approval]));
    second.ask("approval_answer", json!({ "id": approval["id"], "answer": { "allow": true } })).await;
    second.event("finished").await;
    assert_eq!(fs::read_to_string(scene.file("a.txt")).unwrap(), "a");
    assert_eq!(scene.model.requests().len(), 2);

    second.hosts.leave_all().await;
    until(|| scene.daemon_file("pid").is_none()).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn after_the_hosts_restart_the_window_is_told_to_load_anew_and_the_chat_goes_on() {
    let scene = Scene::new();
    let mut window = scene.window(None).await;
    scene.model.script([command("touch a")]);
    let chat = window.send("ask").await;
    window.event("approval").await;
    scene.signal_daemon("-KILL");
    window.status(|status| status.restarts == 1 && status.phase == HostPhase::Connected).await;

    assert_eq!(window.ask("approval_list", json!({})).await, json!([]));
    window.ask("chat_send", json!({ "chatId": chat, "text": "Again" })).await;
    assert_eq!(window.event("text").await["text"], "Done.");
    assert!(scene.model.said("user").iter().any(|text| text.contains("Again")));
    assert!(!scene.file("a").exists());
}

#[tokio::test(flavor = "multi_thread")]
async fn in_a_long_break_a_message_fails_for_good_and_keys_for_a_terminal_wait() {
    let scene = Scene::new();
    let window = scene.window(None).await;
    let terminal = window.ask("terminal_open", json!({ "columns": 80, "rows": 24 })).await;
    fs::write(scene.path("down"), "").unwrap();
    scene.cut();
    window.status(|status| status.problem.as_ref().is_some_and(|text| text.contains("no route to box"))).await;

    let state = window.ask("app_state", json!({})).await;
    assert_eq!(
        (&state["workspace"]["path"], &state["recent"][0]["name"]),
        (&json!(scene.address()), &json!("my project"))
    );
    window.ask("draft_set", json!({ "owner": scene.address(), "field": "message", "text": "Go" })).await;
    let typing = window.ask("terminal_write", json!({ "id": terminal["id"], "data": "touch typed\n" }));
    let sending = async {
        tokio::time::sleep(Duration::from_millis(100)).await;
        let error = window.attempt("chat_send", json!({ "text": "Go" })).await.unwrap_err();
        assert_eq!((error.code, error.message.contains("not sent")), (ErrorCode::HostAway, true));
        fs::remove_file(scene.path("down")).unwrap();
    };
    tokio::join!(typing, sending);

    until(|| scene.file("typed").exists()).await;
    assert_eq!(window.ask("chat_list", json!({})).await, json!([]));
    assert_eq!(window.ask("draft_list", json!({})).await[0]["text"], "Go");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_reply_that_came_through_a_vanished_window_is_asked_for_again_through_the_next() {
    let scene = Scene::new();
    let mut first = scene.window(None).await;
    scene.model.script([say("Half").ending(Ending::Hang)]);
    first.send("ask").await;
    first.event("text").await;
    fs::write(scene.path("down"), "").unwrap();
    scene.cut();
    first.status(|status| status.phase == HostPhase::Reconnecting).await;
    first.hosts.leave_all().await;

    fs::remove_file(scene.path("down")).unwrap();
    let mut second = scene.window(None).await;
    assert_eq!(second.event("text").await["text"], "Done.");
}
