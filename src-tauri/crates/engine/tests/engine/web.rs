//! Fetching and searching through the real loop.

#[path = "../../../web/tests/web/server.rs"]
pub mod server;

use belay_engine::{Answer, ErrorCode, KeySource, Mode, SearchBackEnd, WebSettings};
use serde_json::{Value, json};

use crate::bench::{Bench, assert_has};
use crate::model::call;
use server::Server;

pub const DOC: &str = include_str!("../../../../../docs/web.md");

/// The JSON block called `name`, with `server` in place of the address that it shows.
pub fn example(doc: &str, name: &str, server: &Server) -> Value {
    let block = doc.split_once(&format!("```json {name}")).unwrap().1.split_once("```").unwrap().0;
    let block = ["http://localhost:3000", "http://localhost:4318"]
        .iter()
        .fold(block.to_owned(), |block, shown| block.replace(shown, &server.url));
    serde_json::from_str(&block).unwrap()
}

pub fn is_offered(bench: &Bench, tool: &str) -> bool {
    let request = bench.model.requests().pop().unwrap();
    request["tools"].as_array().unwrap().iter().any(|offered| offered["function"]["name"] == tool)
}

#[tokio::test]
async fn the_documented_fetch_asks_for_its_host_and_gives_markdown() {
    let (mut bench, server) = (Bench::new(&[]).await, Server::start());
    let url = server.page("/guide", "<title>Guide</title><h2>Knots</h2>");
    bench.start(Mode::Auto, [call("web_fetch", example(DOC, "fetch", &server))]).await;
    let approval = bench.approval().await;
    assert_eq!(
        json!(approval.subject),
        json!({ "type": "web", "url": url, "host": "127.0.0.1", "private": true, "arguments": { "url": url } })
    );
    assert!(server.requests().is_empty());
    bench.engine.answer(&approval.id, Answer::allow()).unwrap();
    bench.done().await;
    assert_has(&bench.model.said("tool")[0], "## Knots");
    assert_eq!(bench.fields("toolResult", "/display/title"), json!(["Guide"]));
}

#[tokio::test]
async fn a_rule_for_one_host_does_not_cover_where_it_redirects() {
    let (mut bench, first, second) = (Bench::new(&[]).await, Server::start(), Server::start());
    let url = first.redirect("/", &format!("http://localhost:{}/", second.port));
    bench.settings(json!({ "permissions": { "allow": [{ "host": "127.0.0.1" }] } }));
    bench.start(Mode::Ask, [call("web_fetch", json!({ "url": url }))]).await;
    assert_eq!(json!(bench.answer(Answer::deny(None)).await.subject)["host"], "localhost");
    bench.done().await;

    bench.settings(json!({ "permissions": { "deny": [{ "host": "localhost" }] } }));
    bench.turn(Mode::Full, [call("web_fetch", json!({ "url": url }))]).await;
    assert_eq!((bench.codes(), first.requests().len(), second.requests().len()), (json!(["denied", "denied"]), 2, 0));
}

#[tokio::test]
async fn a_host_rule_that_could_never_match_is_a_mistake_and_one_in_another_script_holds() {
    let mut bench = Bench::new(&[]).await;
    let deny = |host: &str| json!({ "permissions": { "deny": [{ "host": host }] } });
    for host in ["https://a.test", "a.test/docs", "localhost:3000", "*a.test", "a.*"] {
        bench.settings(deny(host));
        assert_has(bench.engine.web().await.unwrap_err().message, "permissions.deny.0");
    }
    for (host, url) in
        [("Bücher.localhost", "http://bücher.localhost:1"), ("*.例.localhost", "http://a.例.localhost:1")]
    {
        bench.settings(deny(host));
        bench.turn(Mode::Plan, [call("web_fetch", json!({ "url": url }))]).await;
    }
    assert_eq!(bench.codes(), json!(["denied", "denied"]));
}

#[tokio::test]
async fn search_is_offered_once_the_documented_setting_names_a_back_end() {
    let (mut bench, server) = (Bench::new(&[]).await, Server::start());
    bench.turn(Mode::Full, []).await;
    assert!(!is_offered(&bench, "web_search"));

    let hit =
        |number| json!({ "title": "Knots", "url": format!("https://knots.test/{number}"), "content": "Tie one." });
    let results = json!({ "results": (0..30).map(hit).collect::<Value>() });
    server.answer("/search", 200, "content-type: application/json", results.to_string());
    bench.settings(example(DOC, "search", &server));
    bench.turn(Mode::Full, [call("web_search", json!({ "query": "a knot" }))]).await;
    assert!(is_offered(&bench, "web_search"));
    assert_has(&server.requests()[0], "GET /search?q=a+knot&format=json ");
    assert_has(&bench.model.said("tool")[0], "Knots\nhttps://knots.test/0\nTie one.");
    assert_eq!(bench.fields("toolResult", "/display/hits")[0].as_array().unwrap().len(), 10);
}

#[tokio::test]
async fn web_settings_are_saved_and_a_wrong_address_is_not() {
    let (bench, mut settings) = (Bench::new(&[]).await, WebSettings::default());
    settings.search = Some(SearchBackEnd::Searxng { url: "https://search.test".into() });
    settings.browser = Some("no-such-browser".into());
    let info = bench.engine.set_web(&settings, None).await.unwrap();
    assert_eq!((&info.settings, info.key, info.found_browser), (&settings, KeySource::None, None));

    settings.search = Some(SearchBackEnd::Searxng { url: "search.test".into() });
    assert_eq!(bench.engine.set_web(&settings, None).await.unwrap_err().code, ErrorCode::InvalidArguments);
    assert_eq!(bench.engine.web().await.unwrap().settings, info.settings);
    assert_eq!(bench.engine.set_web(&WebSettings::default(), None).await.unwrap().settings, WebSettings::default());

    bench.settings(json!({ "web": settings }));
    assert_has(bench.engine.web().await.unwrap_err().message, "in `web.search`, `search.test` is not a URL");
}

/// It runs itself again without a session bus, so that the user's own keyring stays out of it.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn braves_key_goes_to_the_server_it_was_saved_for_and_never_into_the_settings() {
    let (name, no_bus) = ("DBUS_SESSION_BUS_ADDRESS", "unix:path=/nonexistent");
    if std::env::var(name).as_deref() != Ok(no_bus) {
        let mut again = std::process::Command::new(std::env::current_exe().unwrap());
        let run = again.arg("web::braves_key").env(name, no_bus).output().unwrap();
        return assert_has(String::from_utf8_lossy(&run.stdout), "ok. 1 passed");
    }
    let (mut bench, own, other) = (Bench::new(&[]).await, Server::start(), Server::start());
    own.answer("/res/v1/web/search", 200, "content-type: application/json", "{}");
    let steps = [
        (&own, Some(" dummy-token\n"), KeySource::Session),
        (&other, None, KeySource::None),
        (&own, None, KeySource::Session),
        (&own, Some(""), KeySource::None),
    ];
    for (server, key, source) in steps {
        let mut settings = WebSettings::default();
        settings.search = Some(SearchBackEnd::Brave { base_url: Some(server.url.clone()) });
        assert_eq!(bench.engine.set_web(&settings, key).await.unwrap().key, source);
        assert!(!std::fs::read_to_string(bench.settings_path()).unwrap().contains("dummy-token"));
        bench.turn(Mode::Full, [call("web_search", json!({ "query": "knots" }))]).await;
    }
    assert_eq!(bench.codes(), json!([null, "bad_key", null, "bad_key"]));
    assert_eq!((own.requests().concat().matches("token: dummy-token\n").count(), other.requests().len()), (2, 0));
}
