//! What a step does in the page, and what it reports.

use std::time::Duration;

use belay_base::{Error, ErrorCode, Result, text};
use belay_llm::Part;
use belay_tools::{Output, data_url, page_display};
use serde_json::{Value, json};
use url::Url;

use super::devtools::{gone, refusal};
use super::instance::BrowserInstance;
use super::observer::Tab;

/// Waits are counted in ticks, which stand still while the user is asked.
const TICK: Duration = Duration::from_millis(50);
const QUIET_TICKS: u32 = 6;
/// A script's request may be a long poll.
const REQUEST_TICKS: u32 = 100;
const LOAD_TICKS: u32 = 400;

pub(super) enum Step {
    Open(Url),
    Click(i64),
    Type(i64, String),
    Scroll { up: bool },
}

impl BrowserInstance {
    pub async fn perform(&self, step: Step, room: usize) -> Result<Output> {
        self.observer.lock().requests.clear();
        let tab = self.tab()?;
        match step {
            Step::Open(url) => self.open(&tab, &url).await?,
            Step::Click(control) => self.click(&tab, control).await?,
            Step::Type(control, text) => self.enter(&tab, control, &text).await?,
            Step::Scroll { up } => drop(self.script(&tab, "scroll", json!([if up { -1 } else { 1 }])).await?),
        }
        self.settle().await;
        match self.report(room).await {
            // The page was replaced while it was read.
            Err(_) if self.is_open() => self.settle().await,
            outcome => return outcome,
        }
        self.report(room).await
    }

    async fn open(&self, tab: &Tab, url: &Url) -> Result<()> {
        match self.call(tab, "Page.navigate", json!({ "url": url.as_str() })).await?["errorText"].as_str() {
            None | Some("") => Ok(()),
            Some(cause) => {
                let message = format!("{url} did not load: {cause}. Check the address, and that its server runs.");
                Err(Error::new(ErrorCode::Network, message))
            }
        }
    }

    async fn click(&self, tab: &Tab, control: i64) -> Result<()> {
        let at = self.script(tab, "aim", json!([control])).await?;
        for (kind, button) in [("mouseMoved", "none"), ("mousePressed", "left"), ("mouseReleased", "left")] {
            let event = json!({ "type": kind, "x": at["x"], "y": at["y"], "button": button, "clickCount": 1 });
            self.input(tab, "Input.dispatchMouseEvent", event).await?;
        }
        Ok(())
    }

    async fn enter(&self, tab: &Tab, control: i64, text: &str) -> Result<()> {
        let line = text.strip_suffix('\n');
        let text = line.unwrap_or(text);
        if self.script(tab, "focus", json!([control, text])).await?["takesKeys"] == true {
            self.input(tab, "Input.insertText", json!({ "text": text })).await?;
        }
        for kind in line.into_iter().flat_map(|_| ["keyDown", "keyUp"]) {
            let key =
                json!({ "type": kind, "key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 13, "text": "\r" });
            self.input(tab, "Input.dispatchKeyEvent", key).await?;
        }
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

    async fn report(&self, room: usize) -> Result<Output> {
        let tab = self.tab()?;
        let page = self.script(&tab, "read", json!([room])).await?;
        let picture = self.call(&tab, "Page.captureScreenshot", json!({ "format": "jpeg", "quality": 60 })).await?;
        let data = picture["data"].as_str().ok_or_else(|| refusal("it gave no screenshot"))?.into();
        let image = Part::Image { media_type: "image/jpeg".into(), data };

        // A new tab can show its page before its events are switched on.
        self.observer.lock().set_url(&tab.id, page["url"].as_str().unwrap_or_default());
        let url = self.url().map_or("about:blank".into(), String::from);
        let [title, whole] = ["title", "text"].map(|key| page[key].as_str().unwrap_or_default());
        let mut observer = self.observer.lock();
        let mut lines = vec![text::clip(&url, 300).into(), format!("Title: {title}")];
        lines.append(&mut observer.notes);
        lines.extend(observer.errors.iter().map(|error| format!("Console error: {error}")));
        lines.push(format!("\n{}", text::head(whole, room)));
        lines.extend((page["isCut"] == true || whole.len() > room).then(|| "[Scroll down for more.]".into()));
        let title = Some(title.to_owned()).filter(|title| !title.is_empty());
        let display = page_display(url, title, data_url(&image), std::mem::take(&mut observer.errors));
        Ok(Output { content: vec![Part::text(lines.join("\n")), image], display: Some(display), ..Output::default() })
    }

    /// Calls a function of `page.js`.
    async fn script(&self, tab: &Tab, function: &str, arguments: Value) -> Result<Value> {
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

    async fn call(&self, tab: &Tab, method: &str, params: Value) -> Result<Value> {
        self.devtools.call(Some(&tab.session), method, params).await
    }

    fn tab(&self) -> Result<Tab> {
        self.observer.lock().tabs.last().cloned().ok_or_else(gone)
    }
}
