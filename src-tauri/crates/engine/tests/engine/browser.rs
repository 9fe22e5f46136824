//! The installed browser, through the real loop.
#![cfg(unix)]

use belay_engine::{Answer, Mode, Scope};
use serde_json::json;

use crate::bench::{Bench, assert_has};
use crate::model::call;
use crate::web::server::{Server, browsers, confined_browser};
use crate::web::{DOC, example, is_offered};

const SIGN_UP: &str = "<title>Sign up</title><form method=post action=/welcome>\
    <label>Name <input name=name></label> <button>Send</button></form>";
const WELCOME: &str = "<h1>Welcome</h1><script>console.error('No avatar for', 7); missing()</script>";

async fn with_browser() -> Bench {
    let bench = Bench::new(&[]).await;
    bench.settings(json!({ "web": { "browser": confined_browser(bench.folder.path()) } }));
    bench
}

#[tokio::test]
async fn the_documented_steps_fill_a_form_and_report_the_consoles_errors() {
    let (mut bench, server) = (with_browser().await, Server::start());
    server.page("/sign-up", SIGN_UP);
    server.page("/welcome", WELCOME);
    let steps = example(DOC, "browser", &server);
    bench.start(Mode::Ask, steps.as_array().unwrap().iter().map(|step| call("browser_action", step.clone()))).await;
    let mut for_the_chat = Answer::allow();
    for_the_chat.remember = Some(Scope::Chat);
    bench.answer(for_the_chat).await;
    bench.done().await;

    let said = bench.model.said("tool");
    assert_has(&said[0], r#"[2 button "Send"]"#);
    assert_has(&said[1], r#"[1 text input "Name" = Zoë 李]"#);
    assert_has(server.requests().concat(), "name=Zo%C3%AB+%E6%9D%8E");
    for part in ["Welcome", "Console error: No avatar for 7", "Uncaught ReferenceError: missing is not defined"] {
        assert_has(&said[2], part);
    }
    let shown = bench.fields("toolResult", "/display");
    assert_eq!((&shown[0]["title"], &shown[2]["consoleErrors"][0]), (&json!("Sign up"), &json!("No avatar for 7")));
    let screenshots = [0, 1, 2].map(|step| shown[step]["screenshot"].as_str().unwrap());
    assert!(screenshots[0].starts_with("data:image/jpeg;base64,/9j/") && screenshots[0] != screenshots[2]);
    assert_has(bench.model.requests().pop().unwrap().to_string(), screenshots[2]);
    assert_eq!(browsers(bench.folder.path()), [(false, false)]);
}

#[tokio::test]
async fn a_chat_keeps_its_own_browser_between_turns_until_belay_quits() {
    let (mut bench, server) = (with_browser().await, Server::start());
    let url = server
        .page("/", "<body><script>document.write(`Visit ${localStorage.n = +(localStorage.n ?? 0) + 1}`)</script>");
    for (is_new_chat, text) in [(true, "Visit 1"), (false, "Visit 2"), (true, "Visit 1")] {
        bench.chat.take_if(|_| is_new_chat);
        bench.turn(Mode::Full, [call("browser_action", json!({ "action": "open", "url": url }))]).await;
        assert_has(bench.model.said("tool").pop().unwrap(), text);
    }
    assert_eq!(browsers(bench.folder.path()), [(true, true); 2]);
    bench.engine.shut_down().await;
    assert_eq!(browsers(bench.folder.path()), [(false, false); 2]);
}

#[tokio::test]
async fn a_browser_that_is_missing_is_not_offered_and_the_user_is_told() {
    let mut bench = Bench::new(&[]).await;
    bench.settings(json!({ "web": { "browser": "no-such-browser" } }));
    bench.turn(Mode::Ask, []).await;
    assert_eq!(["browser_action", "web_fetch"].map(|tool| is_offered(&bench, tool)), [false, true]);
    assert_has(bench.fields("notice", "/text").to_string(), "`no-such-browser` was not found");
}
