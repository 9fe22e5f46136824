//! What a step does in the page.

use std::time::{Duration, Instant};

use belay_base::{Error, ErrorCode, Result};
use belay_tools::Output;
use serde_json::{Value, json};
use url::Url;

use super::devtools::{gone, refusal};
use super::instance::BrowserInstance;
use super::keys::Key;
use super::observer::Tab;
use super::report::Body;
use super::step::{Step, Target};

/// Waits are counted in ticks, which stand still while the user is asked.
const TICK: Duration = Duration::from_millis(50);
const QUIET_TICKS: u32 = 6;
/// A script's request may be a long poll.
const REQUEST_TICKS: u32 = 100;
const LOAD_TICKS: u32 = 400;
/// For something to appear, and for a wait that names nothing.
const WAIT_LIMIT: Duration = Duration::from_secs(15);
const PLAIN_WAIT: Duration = Duration::from_secs(2);

impl BrowserInstance {
    pub async fn perform(&self, step: Step, page: &Url, room: usize) -> Result<Output> {
        self.observer.lock().requests.clear();
        let tab = self.tab()?;
        let mut body = Body::PageText;
        match step {
            Step::Open(url) => self.open(&tab, &url).await?,
            Step::Point { target, clicks } => self.point(&tab, &target, clicks).await?,
            Step::Type(target, text) => self.enter(&tab, &target, &text).await?,
            Step::Press(target, key) => self.press(&tab, target, &key).await?,
            Step::Scroll { up } => drop(self.script(&tab, "scroll", json!([if up { -1 } else { 1 }])).await?),
            Step::Wait(Some(target)) => self.wait_for(&target).await?,
            Step::Wait(None) => tokio::time::sleep(PLAIN_WAIT).await,
            Step::Viewport(width, height) => self.observer.lock().set_viewport(&self.devtools, width, height),
            Step::Evaluate(expression) => body = Body::Answer(self.evaluate(&tab, page, &expression, room).await?),
            Step::FailedRequests => body = Body::Answer(self.observer.lock().failed.list()),
            Step::Screenshot => body = Body::Screenshot,
        }
        self.settle().await;
        match self.report(&body, room).await {
            // The page was replaced while it was read.
            Err(_) if self.is_open() => self.settle().await,
            outcome => return outcome,
        }
        self.report(&body, room).await
    }

    async fn open(&self, tab: &Tab, url: &Url) -> Result<()> {
        self.observer.lock().failed = Default::default();
        match self.call(tab, "Page.navigate", json!({ "url": url.as_str() })).await?["errorText"].as_str() {
            None | Some("") => Ok(()),
            Some(cause) => {
                let message = format!("{url} did not load: {cause}. Check the address, and that its server runs.");
                Err(Error::new(ErrorCode::Network, message))
            }
        }
    }

    async fn point(&self, tab: &Tab, target: &Target, clicks: u8) -> Result<()> {
        let at = self.script(tab, "aim", json!([target, clicks > 0])).await?;
        let mut events = vec![("mouseMoved", "none", 0)];
        for count in 1..=clicks {
            events.extend([("mousePressed", "left", count), ("mouseReleased", "left", count)]);
        }
        for (kind, button, count) in events {
            let event = json!({ "type": kind, "x": at["x"], "y": at["y"], "button": button, "clickCount": count });
            self.input(tab, "Input.dispatchMouseEvent", event).await?;
        }
        Ok(())
    }

    async fn enter(&self, tab: &Tab, target: &Target, text: &str) -> Result<()> {
        let line = text.strip_suffix('\n');
        let text = line.unwrap_or(text);
        if self.script(tab, "fill", json!([target, text])).await?["takesKeys"] == true {
            self.input(tab, "Input.insertText", json!({ "text": text })).await?;
        }
        if line.is_some() {
            self.press(tab, None, &Key::named("Enter")?).await?;
        }
        Ok(())
    }

    async fn press(&self, tab: &Tab, target: Option<Target>, key: &Key) -> Result<()> {
        if let Some(target) = target {
            self.script(tab, "focus", json!([target])).await?;
        }
        for event in key.events() {
            self.input(tab, "Input.dispatchKeyEvent", event).await?;
        }
        Ok(())
    }

    /// If it does not come, the page is reported all the same, since that tells why.
    async fn wait_for(&self, target: &Target) -> Result<()> {
        let started = Instant::now();
        while started.elapsed() < WAIT_LIMIT {
            match self.script(&self.tab()?, "shows", json!([target])).await {
                Ok(answer) if answer["isShown"] == true => return Ok(()),
                Err(error) if error.code == ErrorCode::InvalidArguments => return Err(error),
                // Any other failure comes from a page that is being replaced.
                _ => tokio::time::sleep(TICK * 2).await,
            }
        }
        self.observer.lock().notes.push(format!("It did not appear within {} s.", WAIT_LIMIT.as_secs()));
        Ok(())
    }

    /// Input can close its own tab, and then gets no answer.
    async fn input(&self, tab: &Tab, method: &str, event: Value) -> Result<()> {
        let closed = async {
            while self.observer.lock().tabs.iter().any(|open| open.id == tab.id) {
                tokio::time::sleep(TICK).await;
            }
        };
        tokio::select! {
            biased;
            () = closed => Ok(()),
            answer = self.call(tab, method, event) => answer.map(drop),
        }
    }

    async fn settle(&self) {
        let mut quiet = 0;
        for tick in 0..LOAD_TICKS {
            tokio::time::sleep(TICK).await;
            let observer = self.observer.lock();
            let is_loading = observer.tabs.last().is_some_and(|tab| tab.is_loading);
            quiet = if is_loading || (tick < REQUEST_TICKS && !observer.requests.is_empty()) { 0 } else { quiet + 1 };
            if quiet == QUIET_TICKS {
                return;
            }
        }
    }

    /// Calls a function of `page.js`.
    pub async fn script(&self, tab: &Tab, function: &str, arguments: Value) -> Result<Value> {
        let world =
            self.call(tab, "Page.createIsolatedWorld", json!({ "frameId": tab.id, "worldName": "belay" })).await?;
        let expression = format!("{}belay.{function}(...{arguments})", include_str!("page.js"));
        let params =
            json!({ "expression": expression, "contextId": world["executionContextId"], "returnByValue": true });
        let mut answer = self.call(tab, "Runtime.evaluate", params).await?;
        if let Some(thrown) = answer["exceptionDetails"]["exception"]["description"].as_str() {
            return Err(refusal(thrown));
        }
        let value = answer["result"]["value"].take();
        match value["problem"].as_str() {
            Some(problem) => Err(Error::new(ErrorCode::InvalidArguments, format!("{problem}. Correct the call."))),
            None => Ok(value),
        }
    }

    pub async fn call(&self, tab: &Tab, method: &str, params: Value) -> Result<Value> {
        self.devtools.call(Some(&tab.session), method, params).await
    }

    pub fn tab(&self) -> Result<Tab> {
        self.observer.lock().tabs.last().cloned().ok_or_else(gone)
    }
}
