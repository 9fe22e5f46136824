//! With the installed browser.

use std::time::Duration;

use belay_base::{ErrorCode, Result};
use belay_tools::ToolSource;
use serde_json::{Value, json};

use super::server::{Server, browsers, confined_browser};
use super::{Desk, assert_has, until};

impl Desk {
    pub fn with_browser(self) -> Self {
        self.web.configure(None, Some(&confined_browser(self.folder.path())));
        self
    }

    pub async fn act(&mut self, arguments: Value) -> Result<String> {
        self.call("browser_action", arguments).await
    }

    pub async fn open(&mut self, url: &str) -> String {
        self.act(json!({ "action": "open", "url": url })).await.unwrap()
    }

    async fn click(&mut self, control: u32) -> Result<String> {
        self.act(json!({ "action": "click", "control": control })).await
    }

    async fn enter(&mut self, control: u32, text: &str) -> Result<String> {
        self.act(json!({ "action": "type", "control": control, "text": text })).await
    }
}

#[tokio::test]
async fn each_kind_of_control_can_be_used() {
    let (mut desk, server) = (Desk::new().with_browser(), Server::start());
    let form = "<form action=/sent><input name=a value=old><input name=b value=old><input type=password name=c>\
        <select name=d><option>Red<option value=g>Green</select><input type=date name=e><input type=checkbox name=f>\
        <button>Go</button></form><a href=mailto:x>Mail</a><p hidden>Unseen";
    server.page("/sent", "Thanks.");
    assert!(!desk.open(&server.page("/", form)).await.contains("Unseen"));
    for (control, text) in [(2, ""), (3, "hush"), (4, "Green"), (5, "2020-02-29")] {
        assert!(!desk.enter(control, text).await.unwrap().contains("hush"));
    }
    assert_has(desk.click(6).await.unwrap(), r#"[6 checkbox input "f" checked]"#);
    assert_has(desk.enter(4, "Blue").await.unwrap_err().message, "Red | Green");
    assert_has(desk.enter(7, "x").await.unwrap_err().message, "takes no text");
    assert_has(desk.click(8).await.unwrap_err().message, "not http(s)");
    assert_has(desk.click(99).await.unwrap_err().message, "no control 99");
    assert_has(desk.enter(1, "\"')\n").await.unwrap(), "/sent?a=%22%27%29&b=&c=hush&d=g&e=2020-02-29&f=on\n");

    let long: String = (0..2_000).map(|number| format!("<p>Paragraph {number}.")).collect();
    assert_has(desk.open(&server.page("/long", &long)).await, "[Scroll down for more.]");
    let scrolled = desk.act(json!({ "action": "scroll" })).await.unwrap();
    assert_eq!(["Paragraph 0.", "Paragraph 30."].map(|part| scrolled.contains(part)), [false, true]);
    assert_has(desk.act(json!({ "action": "scroll", "text": "up" })).await.unwrap(), "Paragraph 0.");
    desk.web.shut_down().await;
}

#[tokio::test]
async fn dialogs_pop_ups_and_odd_text_do_not_hang_a_step() {
    let (mut desk, server) = (Desk::new().with_browser(), Server::start());
    let html = "<script>alert('Hello'); console.error('half \\ud83d')</script>\
        <button onclick=\"this.innerText = confirm('Sure?')\">Ask</button><a href=/pop target=_blank>Pop</a>";
    server.page("/pop", "<script>alert('Again')</script><button onclick=window.close()>Back</button>");
    let opened = desk.open(&server.page("/", html)).await;
    ["(alert) was answered with OK: Hello", "Console error: half"].iter().for_each(|part| assert_has(&opened, part));
    assert_has(desk.click(1).await.unwrap(), r#"[1 button "true"]"#);
    assert_has(desk.click(2).await.unwrap(), r#"[1 button "Back"]"#);
    assert_has(desk.click(1).await.unwrap(), r#"[2 link "Pop"]"#);
    desk.web.shut_down().await;
}

#[tokio::test]
async fn no_way_of_leaving_the_host_goes_unasked() {
    let (mut desk, home, other) = (Desk::new().with_browser(), Server::start(), Server::start());
    let away = other.page("/", "Elsewhere.").replace("127.0.0.1", "other.test");
    let html = format!(
        "<a href={away}>Link</a> <a href={away} target=_blank>Tab</a> <a href=/redirect>Redirect</a> \
         <button onclick=\"location = '{away}'\">Script</button><form method=post action={away}><button>Form</button></form>\
         <iframe src={away}></iframe>"
    );
    home.redirect("/redirect", &away);
    desk.allows = false;
    assert_has(desk.open(&home.page("/", &html)).await, &format!("its host is not approved: {away}"));
    for control in 1..=5 {
        assert_eq!(desk.click(control).await.unwrap_err().code, ErrorCode::Denied, "{control}");
        assert_eq!(desk.asked, ["127.0.0.1!", "other.test"]);
    }
    assert_eq!((other.requests(), desk.lookups.lock().len()), (vec![], 0));

    desk.allows = true;
    assert_has(desk.click(1).await.unwrap(), "Elsewhere.");
    assert_eq!(desk.asked, ["127.0.0.1!", "other.test", "other.test!"]);
    desk.web.shut_down().await;
}

#[tokio::test]
async fn an_idle_browser_ends_with_its_profile() {
    let mut desk = Desk::with_idle_limit(Duration::from_millis(100)).with_browser();
    assert_has(desk.open(&Server::start().page("/", "Here.")).await, "Here.");
    until(|| browsers(desk.folder.path()) == [(false, false)]).await;
    assert_has(desk.click(1).await.unwrap_err().message, "`open` one first");
}

#[tokio::test]
async fn stop_ends_the_wait_for_a_page_and_the_browser_goes_on() {
    let (mut desk, server) = (Desk::new().with_browser(), Server::start());
    let (url, cancel) = (server.answer("/silent", 0, "", ""), desk.cancel.clone());
    let stop = async {
        until(|| server.requests().concat().contains("/silent")).await;
        cancel.cancel();
    };
    let stopped = tokio::join!(desk.act(json!({ "action": "open", "url": url })), stop).0;
    assert_eq!(stopped.unwrap_err().code, ErrorCode::Cancelled);
    desk.cancel = Default::default();
    assert_has(desk.open(&server.page("/", "Here.")).await, "Here.");
    assert_eq!(browsers(desk.folder.path()), [(true, true)]);
    desk.web.shut_down().await;
}

#[tokio::test]
async fn a_program_that_is_no_browser_is_named() {
    let mut desk = Desk::new();
    desk.web.configure(None, Some("false"));
    let failure = desk.act(json!({ "action": "open", "url": Server::start().url })).await.unwrap_err();
    assert_has(failure.message, "false did not start");
}

#[tokio::test]
async fn a_fifth_browser_ends_the_one_that_has_been_idle_longest() {
    let (mut desk, url) = (Desk::new().with_browser(), Server::start().page("/", "Here."));
    for chat in ["a", "b", "c", "d", "a", "e"] {
        desk.context.chat_id = chat.into();
        desk.open(&url).await;
    }
    assert_eq!(browsers(desk.folder.path()), [true, false, true, true, true].map(|is_there| (is_there, is_there)));
    desk.web.shut_down().await;
}

#[tokio::test]
async fn a_page_that_never_yields_costs_its_browser_and_no_more() {
    let (mut desk, server) = (Desk::new().with_browser(), Server::start());
    // A synchronous request holds the page as an endless loop would, and burns no processor.
    let html =
        "<button onclick=\"const r = new XMLHttpRequest(); r.open('GET', '/silent', false); r.send()\">Go</button>";
    server.answer("/silent", 0, "", "");
    desk.open(&server.page("/", html)).await;
    assert_eq!(desk.click(1).await.unwrap_err().code, ErrorCode::Timeout);
    assert_has(desk.open(&server.url).await, "Go");
    assert_eq!(browsers(desk.folder.path()), [(false, false), (true, true)]);
    desk.web.shut_down().await;
}
