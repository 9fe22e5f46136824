//! Keeping a chat within its model's window: first old tool output is set aside, then old history is summarised.
//! Each is one logged entry, so the provider's cache breaks once for it.

mod hand_over;
mod size;
mod summary;

use belay_base::{Error, ErrorCode, Result};
use belay_llm::Message;

pub use size::ContextUse;
pub(crate) use size::{BYTES_PER_TOKEN, message_tokens, text_tokens};

use crate::Event;
use crate::log::{Compaction, Entry, History, Mark, SetAside};
use crate::turn::Turn;

/// For a model that nobody knows.
const DEFAULT_WINDOW: u64 = 128_000;
/// A result smaller than this is not worth setting aside.
const SET_ASIDE_OVER_TOKENS: u64 = 80;
const MIN_RESULT_BYTES: usize = 1_000;

// Shares of the room for messages, in percent.
const FULL_AT: u64 = 80;
const FOR_ONE_REPLYS_RESULTS: u64 = 40;
const KEPT_AS_IT_IS: u64 = 25;
const KEPT_FOR_THE_LAST_STEP: u64 = 55;
const ENOUGH_AFTER_SETTING_ASIDE: u64 = 60;

impl Turn {
    /// The model's window, or less if the provider has refused less.
    pub(crate) fn window(&self) -> u64 {
        let model = &self.errand.options.model;
        let refuted = self
            .log
            .history
            .windows
            .get(&model.origin().model)
            .filter(|(_, declared)| *declared == self.declared_window);
        model.context_window().unwrap_or(DEFAULT_WINDOW).min(refuted.map_or(u64::MAX, |(tokens, _)| *tokens))
    }

    /// What each of the last reply's calls may give back.
    pub(crate) fn result_bytes(&self) -> usize {
        let all = self.share(FOR_ONE_REPLYS_RESULTS) as usize * BYTES_PER_TOKEN;
        (all / self.log.history.open_calls.len().max(1)).max(MIN_RESULT_BYTES)
    }

    /// True if the history had to change.
    pub(crate) async fn make_room(&mut self) -> Result<bool> {
        let asked = self.calls.condense.lock().take();
        let history = &self.log.history;
        if asked.is_none() && history.message_tokens() <= self.share(100) {
            return Ok(false);
        }
        let kept_from = self.kept_from(if asked.is_some() { 0 } else { KEPT_AS_IT_IS });
        if kept_from == 0 {
            return Ok(false);
        }
        let is_large = |(message, mark): &(&Message, &Mark)| {
            matches!(message, Message::Tool(_)) && mark.tokens > SET_ASIDE_OVER_TOKENS && !mark.is_users
        };
        let old = history.messages.iter().zip(&history.marks).take(kept_from);
        let freed: u64 = old.filter(is_large).map(|(_, mark)| mark.tokens - SET_ASIDE_OVER_TOKENS / 4).sum();
        let is_enough = history.message_tokens() - freed <= self.share(ENOUGH_AFTER_SETTING_ASIDE);
        match history.marks.get(kept_from).filter(|_| is_enough && asked.is_none()) {
            Some(first_kept) => {
                let text = "[Set aside to save room. Repeat the call if you need it.]".into();
                self.log.append(Entry::SetAside(SetAside {
                    before: first_kept.entry,
                    over_tokens: SET_ASIDE_OVER_TOKENS,
                    text,
                }))?;
            }
            None => self.summarise(kept_from, asked.as_deref().unwrap_or_default()).await?,
        }
        Ok(true)
    }

    /// Takes the provider's word that the request was too large.
    pub(crate) async fn learn_of_overflow(&mut self, error: Error) -> Result<()> {
        let sent = self.log.history.usage().total();
        // A window that the provider has just named explains the refusal. Otherwise only what was sent is known.
        let tokens = if sent + self.reply_room() > self.window() { self.window() } else { sent / 10 * 9 };
        let (model, declared) = (self.errand.options.model.origin().model, self.declared_window);
        self.log.append(Entry::Window { model: model.clone(), tokens, declared })?;
        self.set_up().await?;
        if tokens > self.log.history.usage().fixed() {
            self.log.emit(Event::Retry { attempt: 1, max_attempts: 1, wait_ms: 0, message: error.message });
            return Ok(());
        }
        // Whatever the user changes now, the next turn should find out afresh.
        self.log.append(Entry::Window { model, tokens: DEFAULT_WINDOW.max(declared.unwrap_or(0)), declared })?;
        let advice = "Even an empty chat is too large for it. Load the model with a larger context.";
        Err(Error::new(ErrorCode::ContextOverflow, format!("{} {advice}", error.message)))
    }

    async fn summarise(&mut self, kept_from: usize, focus: &str) -> Result<()> {
        self.log.emit(Event::Compacting {});
        let (summary, cost_usd) = self.ask_for_summary(kept_from, focus).await?;
        let by_model = summary.is_some();
        let summary = summary.unwrap_or_else(|| summary::without_a_model(&self.log.history, kept_from));
        let (text, summary) = self.hand_over(kept_from, &summary).await?;
        let kept_from = self.log.history.marks.get(kept_from).map(|mark| mark.entry);
        self.log.append(Entry::Compaction(Compaction { kept_from, text, summary, by_model, cost_usd }))?;
        // The prefix is broken anyway, so this is the moment for a new date and outline.
        self.set_up().await
    }

    /// Where the messages start that stay as they are: the last step, and more up to a share.
    /// A call is never parted from its result.
    fn kept_from(&self, percent: u64) -> usize {
        let History { messages, marks, .. } = &self.log.history;
        let (mut from, mut tokens) = (messages.len(), 0);
        for (at, (message, mark)) in messages.iter().zip(marks).enumerate().skip(1).rev() {
            tokens += mark.tokens;
            let has_a_step =
                messages.get(from..).is_some_and(|kept| kept.iter().any(|kept| matches!(kept, Message::Assistant(_))));
            if tokens > self.share(if has_a_step { percent } else { KEPT_FOR_THE_LAST_STEP }) {
                break;
            }
            if !matches!(message, Message::Tool(_)) {
                from = at;
            }
        }
        from
    }

    fn reply_room(&self) -> u64 {
        self.errand.options.model.reply_room().min(self.window() / 2)
    }

    /// A share of the tokens that messages may take before room is made, as estimated before calibration.
    fn share(&self, percent: u64) -> u64 {
        let history = &self.log.history;
        let usable = (self.window() - self.reply_room()) * FULL_AT / 100;
        let for_messages = usable.saturating_sub(history.usage().fixed()).max(usable / 5);
        (for_messages as f64 / history.scale) as u64 * percent / 100
    }
}
