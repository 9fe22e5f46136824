//! `new_task`: one turn in a chat of its own, on its parent's errand.

use belay_base::Result;
use belay_base::text::clip;
use belay_tools::{Context, Display, Effect, Output, Prepared, Running};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Chat, ChatCall, not_blank};
use crate::errand::Errand;
use crate::log::{Entry, Row, Writer};
use crate::stream::text_of;
use crate::turn::Turn;
use crate::{Event, Finish, Opening};

#[derive(Deserialize, JsonSchema)]
pub(super) struct NewTask {
    prompt: String,
}

impl ChatCall for NewTask {
    const NAME: &str = "new_task";
    const DESCRIPTION: &str = include_str!("new_task.md");

    fn prepare(self, chat: Chat, _: Context) -> Result<Prepared> {
        not_blank("prompt", &self.prompt)?;
        Ok(Prepared::new(Effect::Nothing, |running| run(chat.errand, self.prompt, running)))
    }
}

async fn run(mut errand: Errand, prompt: String, running: Running) -> Result<Output> {
    // If the parent gives up on this call, the sub-task must not go on alone.
    errand.cancel = errand.cancel.child_token();
    let _stops = errand.cancel.clone().drop_guard();
    let (store, bus) = (errand.store.clone(), errand.bus.clone());
    let chat_id = store.create_chat(errand.site.files.root(), &clip(prompt.trim(), 80), Some(&errand.chat_id))?;
    bus.emit(Some(&errand.chat_id), Event::Task { id: running.call_id, chat_id: chat_id.clone() });
    let turn = Turn::open(
        Writer::take(&store, &bus, &chat_id)?,
        errand,
        Opening::Message { text: prompt, images: Vec::new(), for_model: None },
    )?;
    let finish = match turn {
        // A task of its own, so that what it does between two waits holds up no other.
        Some(turn) => tokio::spawn(turn.run()).await.map_err(belay_base::Error::internal)?,
        None => Finish::Failed,
    };
    let Account { report, failure, cost_usd } = Account::of(store.rows(&chat_id)?);
    let text = match finish {
        Finish::Done => report.clone(),
        Finish::Failed => format!("The sub-task failed: {failure}\nIts last words: {report}"),
        other => {
            format!("The sub-task ended early ({other:?}), and may have left work half done.\nIts last words: {report}")
        }
    };
    Ok(Output { is_error: finish != Finish::Done, ..Output::new(text, Display::task(chat_id, report, cost_usd)) })
}

#[derive(Default)]
struct Account {
    report: String,
    failure: String,
    cost_usd: Option<f64>,
}

impl Account {
    fn of(rows: Vec<Row>) -> Self {
        let mut account = Self::default();
        for row in rows {
            let (said, cost) = match row.entry {
                Entry::Reply { reply, .. } => (text_of(&reply), reply.usage.cost_usd),
                Entry::Compaction(compaction) => (String::new(), compaction.cost_usd),
                Entry::Result(ref call) if let Some(Display::Completed { result, .. }) = &call.display => {
                    (result.clone(), None)
                }
                Entry::Error { error } => {
                    account.failure = error.message;
                    continue;
                }
                _ => continue,
            };
            account.cost_usd = account.cost_usd.into_iter().chain(cost).reduce(|sum, more| sum + more);
            if !said.trim().is_empty() {
                account.report = said;
            }
        }
        account
    }
}
