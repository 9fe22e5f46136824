use std::sync::Arc;

use belay_base::{ErrorCode, Result};
use belay_web::Search;
use serde_json::json;

use super::server::Server;
use super::{Desk, assert_has};

const JSON: &str = "content-type: application/json";

async fn search(back_end: Search) -> Result<String> {
    let mut desk = Desk::new();
    desk.web.configure(Some(back_end), None);
    desk.call("web_search", json!({ "query": "a&b=结" })).await
}

fn brave(server: &Server, key: Option<&'static str>) -> Search {
    Search::Brave(server.url.parse().unwrap(), Arc::new(move || Box::pin(async move { key.map(Into::into) })))
}

#[tokio::test]
async fn brave_gets_the_key_and_the_query_as_text() {
    let server = Server::start();
    let results = json!([
        { "title": "Knots", "url": "https://knots.test/", "description": "How to\ntie one." },
        { "title": "No page", "url": "javascript:run()" },
    ]);
    server.answer("/res/v1/web/search", 200, JSON, json!({ "web": { "results": results } }).to_string());
    assert_eq!(search(brave(&server, Some("dummy"))).await.unwrap(), "Knots\nhttps://knots.test/\nHow to tie one.");
    ["?q=a%26b%3D%E7%BB%93&", "x-subscription-token: dummy"]
        .iter()
        .for_each(|part| assert_has(&server.requests()[0], part));

    assert_eq!(search(brave(&server, None)).await.unwrap_err().code, ErrorCode::BadKey);
    assert_eq!(server.requests().len(), 1);
}

#[tokio::test]
async fn a_key_does_not_follow_a_redirect() {
    let (server, other) = (Server::start(), Server::start());
    server.redirect("/res/v1/web/search", &other.url);
    assert_has(search(brave(&server, Some("dummy"))).await.unwrap_err().message, "302");
    assert!(other.requests().is_empty());
}

#[tokio::test]
async fn a_search_without_results_says_what_to_do() {
    let server = Server::start();
    let cases = [
        (200, r#"{ "results": [] }"#, "Try other words"),
        (200, "<html>", "Check its address"),
        (403, "", "`search.formats`"),
        (429, "{}", "Wait"),
    ];
    for (status, body, advice) in cases {
        let url = server.answer("/searx/search", status, JSON, body);
        assert_has(search(Search::Searxng(url.parse().unwrap())).await.unwrap_or_else(|error| error.message), advice);
    }
}
