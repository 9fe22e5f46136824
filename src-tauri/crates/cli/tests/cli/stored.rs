//! The data folders that each version wrote, which every later version must open. None is ever made anew.

use std::process::Command;

use belay_engine::{Engine, Event, Mode, Options, Span, Workspace};

use crate::model::{replace, say};
use crate::place::Place;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../tests/fixtures");
const SHOWN: [&str; 5] = ["read", "edited", "todos", "command", "task"];

async fn open(version: &str) -> (Place, Engine, Workspace) {
    let (place, fixture) = (Place::new(&[], []), format!("{FIXTURES}/{version}/."));
    assert!(Command::new("cp").args(["-R", &fixture]).arg(place.folder.path()).status().unwrap().success());
    let mut options = Options::default();
    options.home = Some(place.folder.path().join("home"));
    let engine = Engine::open(options).unwrap();
    let workspace = engine.workspace(place.path("")).await.unwrap();
    workspace.relink(format!("/belay-{version}/shop")).await.unwrap();
    (place, engine, workspace)
}

#[tokio::test(flavor = "multi_thread")]
async fn a_version_1_home_opens_whole_goes_on_and_undoes() {
    let (place, engine, workspace) = open("v1").await;

    let preferences = engine.preferences().unwrap();
    assert_eq!((preferences.default_mode, preferences.max_steps), (Mode::Edit, 50));
    assert_eq!(workspace.directories().unwrap(), ["../notes"]);
    let chats = workspace.chats().unwrap();
    let listed: Vec<_> = chats.iter().map(|chat| (chat.title.as_str(), chat.pinned)).collect();
    assert_eq!(listed, [("Raise the price.", false), ("About the shop", true)]);
    assert_eq!(engine.deleted_chats().unwrap().len(), 1);
    assert_eq!(engine.search_chats("收据").await.unwrap().len(), 1);

    let events = engine.chat(&chats[0].id).unwrap().transcript().await.unwrap().events;
    let asked = events.iter().filter_map(|event| if let Event::User { text, .. } = event { Some(text) } else { None });
    assert!(asked.eq(["Raise the price.", "Clear up.", "Write the receipt."]));
    let shown: Vec<_> = events.iter().map(|event| serde_json::json!(event)).collect();
    let shown: Vec<_> =
        shown.iter().filter(|event| event["type"] == "toolResult").map(|event| &event["display"]).collect();
    assert_eq!(shown.iter().map(|display| display["type"].as_str().unwrap()).collect::<Vec<_>>(), SHOWN);
    let task = engine.chat(shown[4]["chatId"].as_str().unwrap()).unwrap().transcript().await.unwrap().events;
    assert!(task.iter().any(|event| matches!(event, Event::Text { text, .. } if text == "The receipt is written.")));
    engine.shut_down().await;

    // The edit needs no new read: the old log says what the model has seen.
    place.model.script([replace("price.py", "12", "15")]);
    place.belay(&["run", "--chat", &chats[0].id, "Once more."]).exits(0);
    assert_eq!(place.read("price.py").unwrap(), "# Prix, en €\r\nPRICE = 15\r\n");
    let heard = place.model.requests().pop().unwrap().to_string();
    assert!(heard.contains("PRICE = 10") && !heard.contains("Remove the price"));

    place.belay(&["undo", "--turn", "1"]).exits(0);
    let files = ["price.py", "old.txt", "log.txt", "receipt.txt"].map(|path| place.read(path));
    assert_eq!(files, [Some("# Prix, en €\r\nPRICE = 10\r\n".into()), Some("Keep me.\n".into()), None, None]);
}

/// In it a hunk was kept and one reverted, a folder moved, a huge file deleted, and the last turn undone.
#[tokio::test(flavor = "multi_thread")]
async fn a_version_2_home_opens_whole_goes_on_and_undoes() {
    let (place, engine, workspace) = open("v2").await;
    let words = || place.read("rows.txt").unwrap().lines().filter(|line| !line.starts_with("row")).collect::<String>();
    assert_eq!(engine.preferences().unwrap().undo_budget_mb, 500);
    assert_eq!(workspace.history("rows.txt").await.unwrap().len(), 6);

    let chat = engine.chat(&workspace.chats().unwrap()[0].id).unwrap();
    chat.redo(Default::default()).await.unwrap();
    assert_eq!(place.read("note.txt").unwrap(), "Closed on Sundays.\n");
    chat.revert(Span::Chat, Some("rows.txt".into()), None).await.unwrap();
    assert_eq!(words(), "five;mine;");
    engine.shut_down().await;

    place.model.script([say("Yes.")]);
    place.belay(&["run", "--continue", "Still there?"]).exits(0);
    assert!(place.model.requests().pop().unwrap().to_string().contains("Name three rows."));
    place.belay(&["undo", "--turn", "1"]).exits(0);
    assert_eq!((words(), place.read("docs/guide.txt").unwrap()), ("mine;".into(), "How to sell.\n".into()));
    assert_eq!(place.path("stock.bin").metadata().unwrap().len(), 70_000_000);
    assert!(!place.path("manual").exists() && !place.path("note.txt").exists());
}

/// Its chat has a model of its own, a message that Stop left waiting, and typed notices.
#[tokio::test(flavor = "multi_thread")]
async fn a_version_3_home_opens_whole_goes_on_and_undoes() {
    let (place, engine, workspace) = open("v3").await;
    let chat = engine.chat(&workspace.chats().unwrap()[0].id).unwrap();
    let events = serde_json::json!(chat.transcript().await.unwrap().events);
    let found = |pointer| events.as_array().unwrap().iter().filter_map(move |event| event.pointer(pointer));
    assert!(found("/error/refusal/type").eq(["byUser"].iter()));
    assert!(found("/notice/type").eq(["undone", "redone"].iter()));
    assert!(found("/messages/0/text").eq(["Then close the shop."].iter()));
    assert!(found("/messages/0/parked").eq([true].iter()));
    engine.shut_down().await;

    let mut client = crate::serve::client::Client::start(&place);
    let id = client.ask("chat_list", serde_json::json!({}))[0]["id"].clone();
    client.ask("chat_send", serde_json::json!({ "chatId": id, "text": "Still there?" }));
    client.ends(&id, "done");
    let heard = place.model.requests().pop().unwrap();
    assert_eq!([&heard["model"], &heard["reasoning_effort"]], ["own", "high"]);
    assert!(heard.to_string().contains("Raise the price.") && !heard.to_string().contains("close the shop"));
    drop(client);

    place.belay(&["undo", "--turn", "1"]).exits(0);
    assert_eq!(place.read("price.txt").unwrap(), "10\n");
}

/// A kill cut its last command short, and left a waiting message with an image, two drafts and a job's end.
#[tokio::test(flavor = "multi_thread")]
async fn a_version_4_home_opens_whole_goes_on_and_undoes() {
    let (place, engine, workspace) = open("v4").await;
    let chat = engine.chat(&workspace.chats().unwrap()[0].id).unwrap();
    let events = serde_json::json!(chat.transcript().await.unwrap().events);
    let last = |pointer| events.as_array().unwrap().iter().rev().find_map(|event| event.pointer(pointer)).unwrap();
    assert_eq!(last("/display/output"), "Counted 7 boxes\n");
    assert!(last("/messages/0/images/0").as_str().unwrap().starts_with("data:image/png"));
    let drafts: Vec<_> = engine.drafts().unwrap().into_iter().map(|draft| [draft.owner, draft.text]).collect();
    assert_eq!(drafts, [[chat.id(), "还有收据"], [&workspace.info().path, "A new chat"]]);
    assert_eq!(serde_json::json!(chat.jobs().await.unwrap())[0]["ending"]["code"], 3);
    engine.shut_down().await;

    place.belay(&["run", "--continue", "Still there?"]).exits(0);
    place.belay(&["undo", "--turn", "1"]).exits(0);
    assert_eq!(place.read("price.txt").unwrap(), "10\n");
}

/// A small model got a file unasked, was nudged, and wrote its call as text under a name of its own.
#[tokio::test(flavor = "multi_thread")]
async fn a_version_5_home_opens_whole_goes_on_and_undoes() {
    let (place, engine, workspace) = open("v5").await;
    assert_eq!(engine.accounts().await.unwrap()[0].account.efforts["magistral-medium-latest"], "high");
    let chat = engine.chat(&workspace.chats().unwrap()[0].id).unwrap();
    let events = serde_json::json!(chat.transcript().await.unwrap().events);
    let found = |pointer| events.as_array().unwrap().iter().filter_map(move |event| event.pointer(pointer));
    assert!(found("/name").eq(["read_file", "write_file"].iter()));
    assert!(found("/notice/type").eq(["changeOnlyClaimed"].iter()));
    engine.shut_down().await;

    place.belay(&["run", "--continue", "--model", "tiny-3b", "Still there?"]).exits(0);
    assert!(place.model.said("user")[0].ends_with("10\n```\n\nThe request:\n\nAdd 12 to price.txt."));
    assert!(place.model.said("assistant")[1].contains("<tool_call>\n{\"name\":\"append_to_file\""));
    place.belay(&["undo", "--turn", "1"]).exits(0);
    assert_eq!(place.read("price.txt").unwrap(), "10\n");
}

/// A `/` command had a shell line and a file, and the settings have a rule with a wildcard and one of Claude Code's.
#[tokio::test(flavor = "multi_thread")]
async fn a_version_6_home_opens_whole_goes_on_and_undoes() {
    let (place, engine, workspace) = open("v6").await;
    let rules: Vec<_> = workspace.rules(None).unwrap().iter().map(|saved| saved.rule.to_string()).collect();
    assert_eq!(rules, ["git * main", "Bash(rm:*)"]);
    let chat = engine.chat(&workspace.chats().unwrap()[0].id).unwrap();
    let events = serde_json::json!(chat.transcript().await.unwrap().events);
    let found = |pointer| events.as_array().unwrap().iter().filter_map(move |event| event.pointer(pointer));
    assert!(found("/name").eq(["execute_command", "read_file"].iter()));
    assert!(found("/notice/note/type").eq(["hookLeftOut"].iter()));
    engine.shut_down().await;

    place.belay(&["run", "--continue", "Still there?"]).exits(0);
    assert!(place.model.said("user")[0].starts_with("Raised to 12. See @price.txt.\n\nFile price.txt"));
    assert_eq!(place.model.said("tool"), [""; 0]);
    place.belay(&["undo", "--turn", "1"]).exits(0);
    assert_eq!(place.read("price.txt").unwrap(), "10\n");
}

/// A rehearsal was applied, one worktree was brought over in part and removed, and another is still there.
#[tokio::test(flavor = "multi_thread")]
async fn a_version_7_home_opens_whole_goes_on_and_undoes() {
    let (place, engine, workspace) = open("v7").await;
    let chats = workspace.chats().unwrap();
    let events = serde_json::json!(engine.chat(&chats[0].id).unwrap().transcript().await.unwrap().events);
    let notices = events.as_array().unwrap().iter().filter_map(|event| event.pointer("/notice/type"));
    assert!(notices.eq(["broughtOver", "worktreeRemoved"].iter()));
    assert_eq!(workspace.history("draft.txt").await.unwrap().len(), 1);

    // The record names the folder in which the fixture was made.
    let [worktree] = &workspace.worktrees().unwrap()[..] else { panic!("one worktree is left") };
    let record = place.folder.path().join("home/worktrees").join(&worktree.id).join("worktree.json");
    let moved = std::fs::read_to_string(&record).unwrap().replace("/belay-v7", place.folder.path().to_str().unwrap());
    std::fs::write(record, moved).unwrap();
    // By its baseline, only the new file is its work.
    assert_eq!(workspace.remove_worktree(&worktree.id, false).await.unwrap().in_history, 1);
    engine.shut_down().await;

    for chat in &chats[..2] {
        place.belay(&["undo", "--chat", &chat.id]).exits(0);
    }
    assert_eq!(["price.txt", "stock.txt"].map(|path| place.read(path).unwrap()), ["10\n", "5\n"]);
    place.belay(&["run", "--chat", &chats[1].id, "Still there?"]).exits(0);
    assert!(place.model.said("tool")[0].contains("The user rehearsed this"));
}
