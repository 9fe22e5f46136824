//! What a sub-task has said and used, from its own log.

use belay_base::{ChatId, Result};
use belay_tools::{Display, task_display};

use super::entry::Entry;
use super::store::Store;
use crate::stream::text_of;

#[derive(Default)]
pub(crate) struct TaskReport {
    pub last_words: String,
    pub failure: String,
    chat_id: String,
    cost_usd: Option<f64>,
    /// In, cached and out.
    tokens: [u64; 3],
}

impl TaskReport {
    pub fn of(store: &Store, chat_id: &ChatId) -> Result<Self> {
        let mut report = Self { chat_id: chat_id.to_string(), ..Self::default() };
        for row in store.rows(chat_id)? {
            match row.entry {
                Entry::Reply { reply, .. } => {
                    report.say(text_of(&reply));
                    report.spend(reply.usage.cost_usd);
                    let used = [reply.usage.input_tokens, reply.usage.cache_read_tokens, reply.usage.output_tokens];
                    report.tokens.iter_mut().zip(used).for_each(|(sum, more)| *sum = sum.saturating_add(more));
                }
                Entry::Compaction(compaction) => report.spend(compaction.cost_usd),
                Entry::Result(ref call) if let Some(Display::Completed { result, .. }) = &call.display => {
                    report.say(result.clone());
                }
                Entry::Error { error } => report.failure = error.message,
                _ => {}
            }
        }
        Ok(report)
    }

    pub fn display(self) -> Display {
        task_display(self.chat_id, self.last_words, self.cost_usd, self.tokens)
    }

    fn say(&mut self, words: String) {
        if !words.trim().is_empty() {
            self.last_words = words;
        }
    }

    fn spend(&mut self, usd: Option<f64>) {
        self.cost_usd = self.cost_usd.into_iter().chain(usd).reduce(|sum, more| sum + more);
    }
}
