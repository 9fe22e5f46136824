//! The browser's actions beyond a click on a numbered control.

use belay_base::ErrorCode;
use belay_tools::{Effect, ToolSource};
use serde_json::{Value, json};

use super::server::Server;
use super::{Desk, assert_has};

const TODOS: &str = r##"<!doctype html>
<title>Todos</title>
<style>
  .destroy { display: none; }
  @media (hover: hover) {
    li:hover .destroy { display: inline; }
  }
</style>
<input class="new-todo" placeholder="What needs to be done?">
<ul></ul>
<p id="count"></p>
<script>
  const list = document.querySelector("ul");
  const count = () => (document.querySelector("#count").textContent = `${list.children.length} left`);
  function edit(label) {
    const field = Object.assign(document.createElement("input"), { value: label.textContent });
    field.onkeydown = ({ key }) => {
      if (key === "Enter") label.textContent = field.value;
      if (key === "Enter" || key === "Escape") field.replaceWith(label);
    };
    label.replaceWith(field);
    field.focus();
  }
  document.querySelector(".new-todo").onkeydown = ({ key, target }) => {
    if (key !== "Enter") return;
    const item = list.appendChild(document.createElement("li"));
    item.innerHTML = `<label>${target.value}</label> <button class="destroy" aria-label="Delete">×</button>`;
    item.firstChild.ondblclick = (event) => edit(event.target);
    item.lastChild.onclick = () => {
      item.remove();
      count();
    };
    target.value = "";
    count();
  };
</script>
"##;

impl Desk {
    async fn did(&mut self, action: &str, mut arguments: Value) -> String {
        arguments["action"] = action.into();
        self.act(arguments).await.unwrap()
    }

    async fn refused(&mut self, action: &str, mut arguments: Value) -> String {
        arguments["action"] = action.into();
        let error = self.act(arguments).await.unwrap_err();
        assert_eq!(error.code, ErrorCode::InvalidArguments, "{error}");
        error.message
    }
}

#[tokio::test]
async fn a_todo_is_added_edited_by_double_click_and_deleted_by_a_button_that_shows_on_hover() {
    let (mut desk, server) = (Desk::new().with_browser(), Server::start());
    desk.open(&server.page("/", TODOS)).await;
    desk.did("type", json!({ "selector": ".new-todo", "text": "Buy milk\n" })).await;
    desk.did("type", json!({ "text": "Buy milk powder" })).await;
    assert_has(desk.did("press", json!({ "text": "Enter" })).await, "Buy milk\nBuy milk powder\n2 left");
    assert_has(desk.refused("click", json!({ "selector": ".destroy" })).await, "is hidden");
    assert_has(desk.refused("click", json!({ "text": "buy" })).await, "2 elements match");

    assert_has(desk.did("double_click", json!({ "text": "Buy milk" })).await, "= Buy milk]");
    assert_has(desk.did("type", json!({ "text": "Walk the dog\n" })).await, "Walk the dog");
    desk.did("double_click", json!({ "text": "powder" })).await;
    desk.did("press", json!({ "text": "Control+A" })).await;
    assert_has(desk.did("press", json!({ "text": "Shift+x" })).await, "= X]");
    assert_has(desk.did("press", json!({ "text": "Escape" })).await, "Buy milk powder");

    assert!(!desk.did("hover", json!({ "text": "2 left" })).await.contains("Delete"));
    assert_has(desk.did("hover", json!({ "text": "Walk the dog" })).await, r#"button "Delete"]"#);
    let left = desk.did("click", json!({ "selector": ".destroy" })).await;
    assert_has(&left, "1 left");
    assert_eq!(["Walk the dog", "Buy milk powder"].map(|item| left.contains(item)), [false, true]);
    desk.web.shut_down().await;
}

#[tokio::test]
async fn a_point_is_clicked_in_a_viewport_of_the_size_that_was_set() {
    let (mut desk, server) = (Desk::new().with_browser(), Server::start());
    let html = "<p>Nothing</p><a href=mailto:x><b>Mail</b></a><script>onclick = (event) => setTimeout(() => \
        document.querySelector('p').innerText = `Hit ${event.x},${event.y} of ${innerWidth}`, 1500)</script>";
    desk.open(&server.page("/", html)).await;
    desk.did("viewport", json!({ "x": 375, "y": 600 })).await;
    desk.did("click", json!({ "x": 300, "y": 200 })).await;
    assert_has(desk.did("wait", json!({ "text": "Hit" })).await, "Hit 300,200 of 375");
    for (action, arguments, said) in [
        ("click", json!({ "x": 500, "y": 1 }), "outside the viewport of 375 by 600"),
        ("click", json!({ "text": "Mail" }), "not http(s)"),
        ("click", json!({ "text": "Absent" }), "Nothing that is visible"),
        ("click", json!({}), "needs `control`"),
        ("wait", json!({ "selector": "p:has-text(" }), "no CSS selector"),
        ("viewport", json!({ "x": 1_000_000, "y": 600 }), "from 200 to 2000"),
        ("press", json!({ "text": "Hyper+" }), "is no key"),
    ] {
        assert_has(desk.refused(action, arguments).await, said);
    }
    desk.web.shut_down().await;
}

#[tokio::test]
async fn an_expression_runs_among_the_pages_scripts_and_counts_as_an_outside_tool() {
    let (mut desk, server) = (Desk::new().with_browser(), Server::start());
    desk.open(&server.page("/", "<p>Here</p><script>var state = { n: 1 }; state.own = state</script>")).await;
    let prepared = desk.prepare("browser_action", json!({ "action": "evaluate", "text": "1" })).await.unwrap();
    assert!(matches!(prepared.effect, Effect::Outside(_)));
    for (expression, value) in [
        ("state", r#"{"n":1,"own":"(circular)"}"#),
        ("{ a: 1, b: [state.n] }", r#"{"a":1,"b":[1]}"#),
        ("document.querySelectorAll('p')", r#"["<p>Here</p>"]"#),
        ("const two = await Promise.resolve(2); two + 1", "3"),
        ("fetch('/').then((answer) => answer.status)", "200"),
        ("'a' + 'b'", r#""ab""#),
        ("state.missing", "undefined"),
        ("null", "null"),
    ] {
        let result = desk.did("evaluate", json!({ "text": expression })).await;
        assert_eq!(result.lines().last(), Some(value), "{expression}");
    }
    assert_has(desk.refused("evaluate", json!({ "text": "missing()" })).await, "missing is not defined");
    assert!(desk.did("evaluate", json!({ "text": "Array(99999).fill('x')" })).await.len() < 13_000);
    let endless = desk.act(json!({ "action": "evaluate", "text": "new Promise(() => {})" })).await;
    assert_eq!(endless.unwrap_err().code, ErrorCode::Timeout);
    desk.web.shut_down().await;
}

#[tokio::test]
async fn an_expression_does_not_run_on_a_page_that_came_after_its_approval() {
    let (mut desk, first, second) = (Desk::new().with_browser(), Server::start(), Server::start());
    desk.open(&first.page("/", "First.")).await;
    let expression = json!({ "action": "evaluate", "text": "fetch('/ran')" });
    let prepared = desk.prepare("browser_action", expression).await.unwrap();
    desk.open(&second.page("/", "Second.")).await;
    assert_has(desk.run(prepared).await.unwrap_err().message, "no longer at");
    assert!(!second.requests().concat().contains("/ran"));
    desk.web.shut_down().await;
}

#[tokio::test]
async fn failed_requests_are_listed_until_the_next_page_is_opened() {
    let (mut desk, server) = (Desk::new().with_browser(), Server::start());
    server.answer("/api", 500, "content-type: text/plain", "");
    server.page("/fine", "Fine.");
    server.redirect("/round", "/round");
    let html = "<img src=/gone.png><script>fetch('/fine'); fetch('/api', { method: 'POST' }); fetch('/round')</script>";
    desk.open(&server.page("/", html)).await;
    let failed = desk.did("failed_requests", json!({})).await;
    assert_has(&failed, &format!("POST {}/api: status 500", server.url));
    assert_has(&failed, "/gone.png: status 404");
    assert_has(&failed, "/round: net::ERR_TOO_MANY_REDIRECTS");
    assert!(!failed.contains("/fine"));
    desk.open(&format!("{}/fine", server.url)).await;
    assert_has(desk.did("failed_requests", json!({})).await, "No request has failed");
    desk.web.shut_down().await;
}
