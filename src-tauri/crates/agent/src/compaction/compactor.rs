//! Deciding what gives way, and logging that.

use std::sync::Arc;

use belay_base::{ChatId, Error, ErrorCode, Result, blocking};
use belay_journal::Selection;
use belay_llm::{Client, Message};
use tokio_util::sync::CancellationToken;

use super::hand_over::{FOR_THE_SUMMARY, HandOver};
use super::screenshots::drop_old_screenshots;
use super::summary::{SummaryRequest, without_a_model};
use super::window::Window;
use crate::checkout::Checkout;
use crate::event::Event;
use crate::hooks::HookRunner;
use crate::log::{Compaction, Entry, History, Mark, SetAside, Writer};
use crate::message_hooks::MessageHooks;
use crate::rewind::Turns;

/// A result smaller than this is not worth setting aside.
const SET_ASIDE_OVER_TOKENS: u64 = 80;
/// A shorter answer says nothing that could be worked from, so a list of the calls takes its place.
const MIN_SUMMARY_BYTES: usize = 60;

// Shares of the room for messages, in percent.
const KEPT_AS_IT_IS: u64 = 25;
const KEPT_FOR_THE_LAST_STEP: u64 = 55;
const ENOUGH_AFTER_SETTING_ASIDE: u64 = 60;

pub(crate) struct Compactor<'a> {
    pub model: &'a Client,
    pub retries: u32,
    pub window: Window,
    pub checkout: &'a Arc<Checkout>,
    /// The chat under which the journal has the changes: for a sub-task, its parent.
    pub changes_of: &'a ChatId,
    /// The user asked for a summary. Nothing has to give way, so nothing does if the model fails.
    pub is_for_the_user: bool,
    pub hooks: HookRunner<'a>,
    pub cancel: &'a CancellationToken,
}

pub(crate) enum Shortened {
    No,
    BySettingAside,
    BySummary { cost_usd: Option<f64> },
}

impl Compactor<'_> {
    /// With a `focus`, it summarises however much room there is.
    pub async fn make_room(&self, log: &mut Writer, focus: Option<&str>) -> Result<Shortened> {
        drop_old_screenshots(log).await?;
        let history = &log.history;
        if focus.is_none() && history.message_tokens() <= self.window.share(100) {
            return Ok(Shortened::No);
        }
        let kept_from = self.kept_from(history, if focus.is_some() { 0 } else { KEPT_AS_IT_IS });
        if kept_from == 0 {
            return Ok(Shortened::No);
        }
        let is_large = |(message, mark): &(&Message, &Mark)| {
            matches!(message, Message::Tool(_)) && mark.tokens > SET_ASIDE_OVER_TOKENS && !mark.is_users
        };
        let old = history.messages.iter().zip(&history.marks).take(kept_from);
        let freed: u64 = old.filter(is_large).map(|(_, mark)| mark.tokens - SET_ASIDE_OVER_TOKENS / 4).sum();
        let is_enough = history.message_tokens() - freed <= self.window.share(ENOUGH_AFTER_SETTING_ASIDE);
        let Some(first_kept) = history.marks.get(kept_from).filter(|_| is_enough && focus.is_none()) else {
            return self.summarise(log, kept_from, focus.unwrap_or_default()).await;
        };
        let text = "[Set aside to save room. Repeat the call if you need it.]".into();
        let set_aside = SetAside { before: first_kept.entry, over_tokens: SET_ASIDE_OVER_TOKENS, text };
        log.append(Entry::SetAside(set_aside)).await?;
        Ok(Shortened::BySettingAside)
    }

    async fn summarise(&self, log: &mut Writer, kept_from: usize, focus: &str) -> Result<Shortened> {
        MessageHooks { runner: self.hooks.clone(), log }.before_summary(self.is_for_the_user, focus).await?;
        log.emit(Event::Compacting {});
        let request = SummaryRequest {
            messages: &log.history.messages[..kept_from],
            focus,
            chat_id: &log.chat_id,
            transcript_bytes: self.window.bytes(100),
            summary_bytes: self.window.bytes(FOR_THE_SUMMARY),
        };
        let asked = self.cancel.run_until_cancelled(request.ask(self.model, self.retries)).await;
        let (summary, cost_usd) = match asked.ok_or_else(Error::cancelled)? {
            Err(error) if self.is_for_the_user || is_outage(&error) => return Err(error),
            Ok((summary, _)) if self.is_for_the_user && !is_worth_having(summary.as_deref(), &log.history) => {
                let message = "The model gave no summary, so the chat is as it was. Try again, or switch the model.";
                return Err(Error::new(ErrorCode::Provider, message));
            }
            asked => asked.unwrap_or_default(),
        };
        let summary = summary.filter(|text| text.len() >= MIN_SUMMARY_BYTES);
        let by_model = summary.is_some();
        let hand_over = HandOver {
            history: &log.history,
            window: self.window,
            kept_from,
            changed_files: self.changed_files(log).await?,
            requests_file: self.checkout.spill_folder().join(format!("requests-{}.txt", log.chat_id)),
        };
        let (text, summary) = hand_over.write(&summary.unwrap_or_else(|| without_a_model(&log.history, kept_from)))?;
        let kept_from = log.history.marks.get(kept_from).map(|mark| mark.entry);
        log.append(Entry::Compaction(Compaction { kept_from, text, summary, by_model, cost_usd })).await?;
        MessageHooks { runner: self.hooks.clone(), log }.after_summary(self.is_for_the_user).await?;
        Ok(Shortened::BySummary { cost_usd })
    }

    async fn changed_files(&self, log: &Writer) -> Result<Vec<String>> {
        let (store, journal, chat_id) = (log.store.clone(), self.checkout.journal.clone(), self.changes_of.clone());
        blocking(move || {
            let turn_ids = Turns::load(&store, &chat_id)?.all();
            journal.changed_paths(&Selection { chat_id: chat_id.to_string(), turn_ids })
        })
        .await
    }

    /// Where the messages start that stay as they are: the last step, and more up to a share.
    /// A call is never parted from its result.
    fn kept_from(&self, history: &History, percent: u64) -> usize {
        let History { messages, marks, .. } = history;
        let (mut from, mut tokens) = (messages.len(), 0);
        for (at, (message, mark)) in messages.iter().zip(marks).enumerate().skip(1).rev() {
            tokens += mark.tokens;
            let has_a_step =
                messages.get(from..).is_some_and(|kept| kept.iter().any(|kept| matches!(kept, Message::Assistant(_))));
            if tokens > self.window.share(if has_a_step { percent } else { KEPT_FOR_THE_LAST_STEP }) {
                break;
            }
            if !matches!(message, Message::Tool(_)) {
                from = at;
            }
        }
        from
    }
}

/// Where the answer is too short, the list of calls stands in for it. Without calls, nothing would be left.
fn is_worth_having(summary: Option<&str>, history: &History) -> bool {
    let has_calls = history.messages.iter().any(|message| matches!(message, Message::Tool(_)));
    summary.is_some_and(|text| text.len() >= MIN_SUMMARY_BYTES || has_calls)
}

/// The request that room is made for would fail alike, so history is not given up for it.
fn is_outage(error: &Error) -> bool {
    use ErrorCode::{BadKey, ModelNotFound, Network, Overloaded, QuotaSpent, RateLimited};
    matches!(error.code, BadKey | ModelNotFound | Network | Overloaded | QuotaSpent | RateLimited)
}
