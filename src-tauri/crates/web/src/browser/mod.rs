//! The user's own browser, driven by the model. Each chat gets one, with a profile that is thrown away.

mod devtools;
mod installed;
mod instance;
mod observer;
mod pool;
mod process;
mod steps;

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use belay_base::{Error, ErrorCode, Result};
use belay_llm::{Part, ToolSpec};
use belay_shell::Network;
use belay_tools::{Context, Effect, Output, Prepared, Running, Tool, parse, spec};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

pub use installed::find_browser;
use instance::BrowserInstance;
pub(crate) use pool::Browsers;
use steps::Step;

use crate::address::{self, Resolver};
use crate::own_port;

const MAX_TEXT_BYTES: usize = 12_000;

#[derive(Clone)]
pub(crate) struct BrowserAction {
    pub program: PathBuf,
    pub resolver: Resolver,
    pub browsers: Arc<Browsers>,
}

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    action: Action,
    url: Option<String>,
    control: Option<i64>,
    text: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Open,
    Click,
    Type,
    Scroll,
    Close,
}

#[async_trait]
impl Tool for BrowserAction {
    fn spec(&self) -> ToolSpec {
        spec::<Arguments>("browser_action", include_str!("browser_action.md"))
    }

    async fn prepare(&self, arguments: Value, context: &Context) -> Result<Prepared> {
        let Arguments { action, url, control, text } = parse(arguments)?;
        let (tool, context) = (self.clone(), context.clone());
        let step = match action {
            Action::Open => Step::Open(address::argument(&needed("url", url)?)?),
            Action::Click => Step::Click(needed("control", control)?),
            Action::Type => Step::Type(needed("control", control)?, needed("text", text)?),
            Action::Scroll => Step::Scroll { up: text.is_some_and(|text| text.trim().eq_ignore_ascii_case("up")) },
            Action::Close => {
                return Ok(Prepared::new(Effect::Nothing, |_| async move {
                    tool.browsers.close(&context.chat_id).await;
                    Ok(Output { content: vec![Part::text("The browser is closed.")], ..Output::default() })
                }));
            }
        };
        let session = self.browsers.get(&context.chat_id);
        let shown = || session.as_ref().and_then(|session| Some(session.reach(&session.url()?))).ok_or_else(no_page);
        let network = if let Step::Open(url) = &step { own_port::network_for(url, &context) } else { None };
        let effect = match &step {
            Step::Open(url) if network.is_some() => own_port::reach(url),
            Step::Open(url) => address::reach(url),
            Step::Click(_) | Step::Type(..) => shown()?,
            Step::Scroll { .. } => shown().map(|_| Effect::Nothing)?,
        };
        Ok(Prepared::new(effect, |running| async move { tool.run(step, network, &context, &running).await }))
    }
}

impl BrowserAction {
    /// `network` is the chat's own, if the step opens a page there.
    async fn run(
        &self,
        step: Step,
        network: Option<Arc<Network>>,
        context: &Context,
        running: &Running,
    ) -> Result<Output> {
        if let Step::Open(url) = &step {
            address::check(url, &self.resolver, running).await?;
            // A browser is inside the chat's network or outside it for as long as it runs.
            if self.browsers.get(&context.chat_id).is_some_and(|session| session.is_inside() != network.is_some()) {
                self.browsers.close(&context.chat_id).await;
            }
        }
        let session = match (self.browsers.get(&context.chat_id), &step) {
            (Some(session), _) => session,
            (None, Step::Open(_)) => {
                let start = BrowserInstance::start(&self.program, &context.shell, network, running);
                let start = running.cancel.run_until_cancelled(start);
                self.browsers.add(&context.chat_id, start.await.ok_or_else(Error::cancelled)??).await
            }
            (None, _) => return Err(no_page()),
        };
        // The other half is for the console's errors.
        let room = (context.max_result_bytes / 2).min(MAX_TEXT_BYTES);
        session.take(step, room, &self.resolver, running).await
    }
}

fn needed<T>(name: &str, value: Option<T>) -> Result<T> {
    value.ok_or_else(|| Error::new(ErrorCode::InvalidArguments, format!("This action needs `{name}`. Add it.")))
}

fn no_page() -> Error {
    Error::new(ErrorCode::NotFound, "The browser shows no page. `open` one first.")
}
