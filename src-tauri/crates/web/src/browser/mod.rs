//! The user's own browser, driven by the model. Each chat gets one, with a profile that is thrown away.

mod arguments;
mod devtools;
mod evaluate;
mod failures;
mod installed;
mod instance;
mod keys;
mod observer;
mod perform;
mod pool;
mod process;
mod report;
mod step;

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use belay_base::{Error, ErrorCode, Result};
use belay_llm::{Part, ToolSpec};
use belay_shell::Network;
use belay_tools::{Context, Effect, Output, Prepared, Running, Tool, parse, spec};
use serde_json::Value;
use url::Url;

use arguments::Arguments;
pub use installed::find_browser;
use instance::BrowserInstance;
pub(crate) use pool::Browsers;
use step::Step;

use crate::address::{self, Resolver};
use crate::own_port;

const NAME: &str = "browser_action";
const MAX_TEXT_BYTES: usize = 12_000;

#[derive(Clone)]
pub(crate) struct BrowserAction {
    pub program: PathBuf,
    pub resolver: Resolver,
    pub browsers: Arc<Browsers>,
}

#[async_trait]
impl Tool for BrowserAction {
    fn spec(&self) -> ToolSpec {
        spec::<Arguments>(NAME, include_str!("browser_action.md"))
    }

    async fn prepare(&self, arguments: Value, context: &Context) -> Result<Prepared> {
        let (tool, context) = (self.clone(), context.clone());
        let Some(step) = parse::<Arguments>(arguments)?.step()? else {
            return Ok(Prepared::new(Effect::Nothing, |_| async move {
                tool.browsers.close(&context.chat_id).await;
                Ok(Output { content: vec![Part::text("The browser is closed.")], ..Output::default() })
            }));
        };
        if let Step::Open(url) = &step {
            let (url, network) = (url.clone(), own_port::network_for(url, &context));
            let effect = if network.is_some() { own_port::reach(&url) } else { address::reach(&url) };
            return Ok(Prepared::new(effect, |running| async move {
                let session = tool.ready_for(&url, network, &context, &running).await?;
                session.take(step, &url, room(&context), &tool.resolver, &running).await
            }));
        }
        let session = self.browsers.get(&context.chat_id).ok_or_else(no_page)?;
        let url = session.url().ok_or_else(no_page)?;
        let effect = match &step {
            // A script can send whatever the page holds to any host, unless the chat's proxy stands in its way.
            Step::Evaluate(_) if !session.is_chats_own(&url) => Effect::Outside(NAME.into()),
            Step::Open(_) | Step::Point { .. } | Step::Type(..) | Step::Press(..) | Step::Evaluate(_) => {
                session.reach(&url)
            }
            Step::Scroll { .. } | Step::Wait(_) | Step::Viewport(..) | Step::FailedRequests | Step::Screenshot => {
                Effect::Nothing
            }
        };
        Ok(Prepared::new(effect, |running| async move {
            if !session.is_open() {
                return Err(no_page());
            }
            session.take(step, &url, room(&context), &tool.resolver, &running).await
        }))
    }
}

impl BrowserAction {
    /// The browser in which to open `url`. `network` is the chat's own, if the page is there.
    async fn ready_for(
        &self,
        url: &Url,
        network: Option<Arc<Network>>,
        context: &Context,
        running: &Running,
    ) -> Result<Arc<BrowserInstance>> {
        address::check(url, &self.resolver, running).await?;
        if let Some(session) = self.browsers.get(&context.chat_id) {
            // A browser is inside the chat's network or outside it for as long as it runs.
            if session.is_inside() == network.is_some() {
                return Ok(session);
            }
            self.browsers.close(&context.chat_id).await;
        }
        let start = BrowserInstance::start(&self.program, &context.shell, network, running);
        let started = running.cancel.run_until_cancelled(start).await.ok_or_else(Error::cancelled)??;
        Ok(self.browsers.add(&context.chat_id, started).await)
    }
}

/// The other half is for the console's errors.
fn room(context: &Context) -> usize {
    (context.max_result_bytes / 2).min(MAX_TEXT_BYTES)
}

fn no_page() -> Error {
    Error::new(ErrorCode::NotFound, "The browser shows no page. `open` one first.")
}
