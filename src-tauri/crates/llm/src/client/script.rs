//! A stand-in that plays a fixed script. It reaches no server.

use std::time::Duration;

use belay_base::Result;

use super::{Client, Progress};
use crate::{Account, Block, Message, Provider, Reply, Usage};

/// Slow enough to be seen arriving.
const WORD_TIME: Duration = Duration::from_millis(15);

/// Gives the reply to a conversation.
pub type Script = fn(&[Message]) -> Vec<Block>;

impl Client {
    pub fn scripted(name: &str, script: Script) -> Result<Self> {
        // The account is never used.
        let client = Self::new(Account::new(Provider::Anthropic), Some("none".into()), name.into())?;
        Ok(Self { script: Some(script), ..client })
    }

    pub(super) async fn play(&self, blocks: Vec<Block>, on: &mut (dyn FnMut(Progress) + Send)) -> Reply {
        for block in &blocks {
            let Block::Text { text, .. } = block else { continue };
            for word in text.split_inclusive(' ') {
                on(Progress::Text(word));
                tokio::time::sleep(WORD_TIME).await;
            }
        }
        let usage = Usage { cost_usd: Some(0.0), ..Usage::default() };
        Reply { origin: Some(self.origin()), blocks, usage, ..Reply::default() }
    }
}
