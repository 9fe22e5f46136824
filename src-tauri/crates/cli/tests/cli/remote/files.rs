use std::fs;
use std::process::Command;

use serde_json::json;

use super::scene::{HOST, Scene, soon};
use crate::model::call;

#[tokio::test(flavor = "multi_thread")]
async fn a_dropped_text_joins_the_message_and_any_other_file_is_saved_over_nothing() {
    let scene = Scene::new();
    let window = scene.window(None).await;
    fs::create_dir(scene.file("dropped-files")).unwrap();
    fs::write(scene.file("dropped-files/数据.bin"), "older").unwrap();
    let bytes: Vec<u8> = (0..300_000_u32).map(|number| (number % 251) as u8).collect();
    fs::write(scene.path("数据.bin"), &bytes).unwrap();
    fs::write(scene.path("notes.txt"), "é\r\n").unwrap();

    let dropped = ["notes.txt", "数据.bin", "数据.bin", "bin"].map(|name| scene.path(name));
    let attached = json!(window.hosts.attach(&json!({}), dropped.into()).await.unwrap());
    assert_eq!(attached[0], json!({ "type": "text", "name": "notes.txt", "text": "é\r\n" }));
    assert_eq!(attached[1], json!({ "type": "path", "path": "dropped-files/2-数据.bin" }));
    assert_eq!((&attached[2], &attached[3]["type"]), (&attached[1], &json!("refused")));
    assert_eq!(fs::read(scene.file("dropped-files/2-数据.bin")).unwrap(), bytes);
    assert_eq!(fs::read_to_string(scene.file("dropped-files/数据.bin")).unwrap(), "older");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_jobs_port_opens_here_and_a_download_outlasts_a_cut() {
    let scene = Scene::new();
    let mut random = fastrand::Rng::with_seed(1);
    let bytes: Vec<u8> = (0..3_000_000).map(|_| random.u8(..)).collect();
    fs::write(scene.file("large"), &bytes).unwrap();
    let mut window = scene.window(None).await;
    let serve = json!({ "command": "python3 -m http.server --bind 127.0.0.1 0", "background": true });
    scene.model.script([call("execute_command", serve)]);
    window.send("full").await;
    window.event("finished").await;
    let job = soon(async {
        loop {
            let job = window.ask("job_list", json!({})).await[0].take();
            if job["ports"][0].is_u64() {
                return job;
            }
        }
    })
    .await;

    let address = window.ask("job_open_port", json!({ "id": job["id"], "port": job["ports"][0] })).await;
    let mut curl = Command::new("curl");
    curl.args(["-s", "--noproxy", "*", "--limit-rate", "3M", &format!("{}large", address.as_str().unwrap())]);
    let download = tokio::task::spawn_blocking(move || curl.output().unwrap().stdout);
    tokio::time::sleep(std::time::Duration::from_millis(150)).await;
    scene.cut();
    assert!(soon(download).await.unwrap() == bytes);
    window.ask("job_stop", json!({ "id": job["id"] })).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn folders_are_browsed_and_watched_and_a_local_one_takes_over_again() {
    let scene = Scene::new();
    let window = scene.window(None).await;
    let home = window.hosts.folders(HOST).await.unwrap();
    assert_eq!(home.folders, [scene.address(), format!("{}/.local", home.path)]);
    assert_eq!(window.hosts.folders(&scene.address()).await.unwrap().parent, Some(home.path));
    assert_eq!(window.hosts.folders(&format!("{HOST}/")).await.unwrap().parent, None);

    let watch = window.hosts.watch(&json!({ "folders": ["."] })).unwrap();
    let keep_saving = async {
        loop {
            window.ask("fs_write_file", json!({ "path": "a.txt", "content": "there" })).await;
        }
    };
    soon(async { tokio::select!(() = watch.changed() => {}, () = keep_saving => {}) }).await;

    window.ask("workspace_set", json!({ "path": scene.path("bin") })).await;
    window.ask("fs_write_file", json!({ "path": "a.txt", "content": "here" })).await;
    let there = window.ask("fs_read_file", json!({ "workspace": scene.address(), "path": "a.txt" })).await;
    assert_eq!(
        (&there["content"], fs::read_to_string(scene.path("bin/a.txt")).unwrap()),
        (&json!("there"), "here".into())
    );
    let recent = window.ask("app_state", json!({})).await["recent"].take();
    assert_eq!((&recent[0]["name"], &recent[1]["name"]), (&json!("bin"), &json!("my project")));
    assert_eq!(window.hosts.last_folder(), None);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_renamed_folder_takes_its_chats_and_the_draft_along() {
    let scene = Scene::new();
    let mut window = scene.window(None).await;
    let chat = window.send("ask").await;
    window.event("finished").await;
    for owner in [json!(scene.address()), chat.clone()] {
        window.ask("draft_set", json!({ "owner": owner, "field": "message", "text": "Unsent" })).await;
    }
    fs::rename(scene.file(""), scene.path("there/renamed")).unwrap();
    window.ask("workspace_set", json!({ "path": format!("{HOST}/~/renamed") })).await;
    let state = window.ask("app_state", json!({})).await;
    window.ask("workspace_relink", json!({ "old": state["missing"][0]["path"] })).await;
    assert_eq!(window.ask("chat_list", json!({})).await[0]["id"], chat);

    window.ask("chat_set_deleted", json!({ "chatId": chat, "deleted": true })).await;
    window.ask("chat_erase", json!({ "chatId": chat })).await;
    let draft = json!({ "owner": state["workspace"]["path"], "field": "message", "text": "Unsent" });
    assert_eq!(window.ask("draft_list", json!({})).await, json!([draft]));
}
