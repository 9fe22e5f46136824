//! The browsers of a workspace's chats.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures_util::future::join_all;
use parking_lot::Mutex;

use super::instance::BrowserInstance;

/// One more ends the one that has been idle longest.
const MAX_BROWSERS: usize = 4;

pub(crate) struct Browsers {
    by_chat: Mutex<HashMap<String, Arc<BrowserInstance>>>,
    idle_limit: Duration,
}

impl Browsers {
    pub fn new(idle_limit: Duration) -> Self {
        Self { by_chat: Mutex::default(), idle_limit }
    }

    pub(super) fn get(&self, chat_id: &str) -> Option<Arc<BrowserInstance>> {
        self.by_chat.lock().get(chat_id).filter(|session| session.is_open()).cloned()
    }

    pub(super) async fn add(&self, chat_id: &str, session: BrowserInstance) -> Arc<BrowserInstance> {
        let session = Arc::new(session);
        tokio::spawn(close_when_idle(Arc::downgrade(&session), self.idle_limit));
        let mut others: Vec<_> = self.by_chat.lock().values().cloned().collect();
        others.sort_by_cached_key(|other| (!other.is_open(), other.idle_time()));
        for (at, other) in others.iter().enumerate() {
            if !other.is_open() || (at + 1 >= MAX_BROWSERS && !other.idle_time().is_zero()) {
                other.close().await;
            }
        }
        let mut by_chat = self.by_chat.lock();
        by_chat.retain(|_, other| other.is_open());
        by_chat.insert(chat_id.into(), session.clone());
        session
    }

    pub(super) async fn close(&self, chat_id: &str) {
        let Some(session) = self.by_chat.lock().remove(chat_id) else { return };
        session.close().await;
    }

    pub async fn close_all(&self) {
        let all = std::mem::take(&mut *self.by_chat.lock());
        join_all(all.values().map(|session| session.close())).await;
    }
}

async fn close_when_idle(session: Weak<BrowserInstance>, limit: Duration) {
    let mut idle = Duration::ZERO;
    loop {
        tokio::time::sleep(limit - idle).await;
        let Some(session) = session.upgrade() else { return };
        idle = session.idle_time();
        if idle >= limit {
            return session.close().await;
        }
    }
}
