//! The installed browser, through the real loop.
#![cfg(unix)]

use belay_engine::{Answer, Mode, Scope};
use serde_json::json;

use crate::bench::{Bench, assert_has};
use crate::model::{call, read};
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
    let last_request = bench.model.requests().pop().unwrap().to_string();
    assert_has(&last_request, shown[3]["screenshot"].as_str().unwrap());
    assert_eq!(last_request.matches("data:image/jpeg").count(), 1);
    assert_eq!(browsers(bench.folder.path()), [(false, false)]);
}

#[tokio::test]
async fn only_the_last_two_screenshots_stay_in_the_context_also_after_a_restart() {
    let (mut bench, server) = (with_browser().await, Server::start());
    bench.write("a", "1\n");
    let open = call("browser_action", json!({ "action": "open", "url": server.page("/", "Here.") }));
    let ask = json!({ "action": "screenshot" });
    let one = || call("browser_action", ask.clone());
    let three = one().and("browser_action", ask.clone()).and("browser_action", ask.clone());
    let overwrite = call("write_file", json!({ "path": "a", "content": "2\n" }));
    bench.turn(Mode::Full, [read("a"), open, one(), one(), one(), three, overwrite]).await;
    bench.restart().await;
    bench.turn(Mode::Full, []).await;
    let counts = bench.model.requests().into_iter().map(|request| request.to_string().matches("data:image").count());
    // Three of one reply stay until the model has seen them.
    assert_eq!(counts.collect::<Vec<_>>(), [0, 0, 0, 1, 2, 2, 3, 2, 2]);
    assert_eq!(bench.read("a").unwrap(), "2\n");
    let shown = bench.fields("toolResult", "/display/screenshot");
    assert_eq!(shown.as_array().unwrap().iter().filter(|screenshot| screenshot.is_string()).count(), 7);
}

#[tokio::test]
async fn an_expression_asks_even_on_a_host_that_is_allowed() {
    let (mut bench, server) = (with_browser().await, Server::start());
    let open = call("browser_action", json!({ "action": "open", "url": server.page("/", "Here.") }));
    let evaluate = call("browser_action", json!({ "action": "evaluate", "text": "fetch('/ran')" }));
    bench.start(Mode::Auto, [open, evaluate]).await;
    let mut for_the_chat = Answer::allow();
    for_the_chat.remember = Some(Scope::Chat);
    bench.answer(for_the_chat).await;
    assert_has(json!(bench.answer(Answer::deny(None)).await.subject).to_string(), "fetch('/ran')");
    bench.done().await;
    assert!(!server.requests().concat().contains("/ran"));
    bench.engine.shut_down().await;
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
async fn the_browser_keeps_its_crash_reports_in_its_own_profile() {
    let (mut bench, server) = (with_browser().await, Server::start());
    let open = call("browser_action", json!({ "action": "open", "url": server.page("/", "Here.") }));
    bench.turn(Mode::Full, [open]).await;
    let started = std::fs::read_to_string(bench.folder.path().join("started")).unwrap();
    let (_, profile) = started.trim_end().split_once(' ').unwrap();
    assert!(std::path::Path::new(profile).join("Crash Reports/settings.dat").is_file());
    bench.engine.shut_down().await;
}

#[tokio::test]
async fn a_browser_that_is_missing_is_not_offered_and_the_user_is_told() {
    let mut bench = Bench::new(&[]).await;
    bench.settings(json!({ "web": { "browser": "no-such-browser" } }));
    bench.turn(Mode::Ask, []).await;
    assert_eq!(["browser_action", "web_fetch"].map(|tool| is_offered(&bench, tool)), [false, true]);
    assert_has(bench.fields("notice", "/text").to_string(), "`no-such-browser` was not found");
}
