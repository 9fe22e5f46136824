//! Fetching pages, and searching the web. [`Web`] offers these tools, and the browser. Internal to Belay.

mod address;
mod browser;
mod fetch;
mod http;
mod own_port;
mod page;
mod search;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use belay_base::Notice;
use belay_base::text::clip;
use belay_tools::{Offer, Tool, ToolSource};
use parking_lot::Mutex;

pub use address::{Resolver, is_private};
pub use browser::find_browser;
pub use search::{KeyReader, Search};

use crate::browser::{BrowserAction, Browsers};

const IDLE_LIMIT: Duration = Duration::from_secs(15 * 60);
const MAX_LINE_BYTES: usize = 500;

/// One for each workspace. Its browsers outlast a change of the settings.
pub struct Web {
    resolver: Resolver,
    browsers: Arc<Browsers>,
    offer: Mutex<Offer>,
}

impl Default for Web {
    fn default() -> Self {
        Self::new(address::system_resolver(), IDLE_LIMIT)
    }
}

impl Web {
    /// A browser is closed once no step has used it for `idle_limit`.
    pub fn new(resolver: Resolver, idle_limit: Duration) -> Self {
        Self { resolver, browsers: Arc::new(Browsers::new(idle_limit)), offer: Mutex::default() }
    }

    /// `browser` is the program that the user named, if they did.
    pub fn configure(&self, search: Option<Search>, browser: Option<&str>) {
        let (resolver, browsers) = (self.resolver.clone(), self.browsers.clone());
        let (mut tools, mut notices) = (vec![Arc::new(fetch::WebFetch(resolver.clone())) as Arc<dyn Tool>], Vec::new());
        tools.extend(search.map(|search| Arc::new(search) as Arc<dyn Tool>));
        match find_browser(browser) {
            Some(program) => tools.push(Arc::new(BrowserAction { program, resolver, browsers })),
            None => notices.extend(browser.map(|name| Notice::BrowserNotFound { name: name.into() })),
        }
        *self.offer.lock() = Offer { tools, notices, ..Offer::default() };
    }
}

#[async_trait]
impl ToolSource for Web {
    async fn offer(&self) -> Offer {
        self.offer.lock().clone()
    }

    async fn shut_down(&self) {
        self.browsers.close_all().await;
    }
}

fn one_line(text: &str) -> String {
    clip(&text.split_whitespace().collect::<Vec<_>>().join(" "), MAX_LINE_BYTES).into()
}
