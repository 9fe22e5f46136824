//! What the model and the window get after a step.

use belay_base::{Result, text};
use belay_llm::Part;
use belay_tools::{Output, data_url, page_display};
use serde_json::json;

use super::devtools::refusal;
use super::instance::BrowserInstance;

/// What the model gets below the page's address, title and errors.
pub(super) enum Body {
    PageText,
    Screenshot,
    Answer(String),
}

impl BrowserInstance {
    /// The window always gets a screenshot.
    pub async fn report(&self, body: &Body, room: usize) -> Result<Output> {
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
        match body {
            Body::PageText => {
                lines.push(format!("\n{}", text::head(whole, room)));
                lines.extend((page["isCut"] == true || whole.len() > room).then(|| "[Scroll down for more.]".into()));
            }
            Body::Screenshot => lines.push(format!("Viewport: {} by {}", observer.viewport.0, observer.viewport.1)),
            Body::Answer(answer) => lines.push(format!("\n{}", text::clip(answer, room))),
        }
        let title = Some(title.to_owned()).filter(|title| !title.is_empty());
        let display = page_display(url, title, data_url(&image), std::mem::take(&mut observer.errors));
        let mut output = Output::new(lines.join("\n"), display);
        output.content.extend(matches!(body, Body::Screenshot).then_some(image));
        Ok(output)
    }
}
