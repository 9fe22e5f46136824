//! The data folder that version 1 wrote, which every later version must open. It is never made anew.

use std::process::Command;

use belay_engine::{Engine, Event, Mode, Options};

use crate::model::replace;
use crate::place::Place;

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../tests/fixtures/v1/.");
const WRITTEN_IN: &str = "/belay-v1/shop";
const SHOWN: [&str; 5] = ["read", "edited", "todos", "command", "task"];

#[tokio::test(flavor = "multi_thread")]
async fn a_version_1_home_opens_whole_goes_on_and_undoes() {
    let place = Place::new(&[], []);
    assert!(Command::new("cp").args(["-R", FIXTURE]).arg(place.folder.path()).status().unwrap().success());
    let mut options = Options::default();
    options.home = Some(place.folder.path().join("home"));
    let engine = Engine::open(options).unwrap();
    let workspace = engine.workspace(place.path("")).await.unwrap();
    workspace.relink(WRITTEN_IN).await.unwrap();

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
