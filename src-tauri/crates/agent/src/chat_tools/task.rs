//! `new_task`: one turn in a chat of its own, with its parent's options and budget.

use belay_base::text::clip;
use belay_base::{Result, blocking};
use belay_tools::{Context, Display, Effect, Output, Prepared, Running};
use schemars::JsonSchema;
use serde::Deserialize;

use super::call::{ChatAccess, ChatCall, not_blank};
use crate::event::{Event, Finish};
use crate::log::{Entry, Row};
use crate::stream::text_of;

#[derive(Deserialize, JsonSchema)]
pub(super) struct NewTask {
    prompt: String,
}

impl ChatCall for NewTask {
    const NAME: &str = "new_task";
    const DESCRIPTION: &str = include_str!("new_task.md");

    fn prepare(self, chat: ChatAccess, _: Context) -> Result<Prepared> {
        not_blank("prompt", &self.prompt)?;
        Ok(Prepared::new(Effect::Nothing, |running| run(chat, self.prompt, running)))
    }
}

async fn run(ChatAccess { mut turn, start_task, .. }: ChatAccess, prompt: String, running: Running) -> Result<Output> {
    // If the parent gives up on this call, the sub-task must not go on alone.
    turn.cancel = turn.cancel.child_token();
    let _stops = turn.cancel.clone().drop_guard();
    let (store, parent, title) = (turn.store.clone(), turn.chat_id.clone(), clip(prompt.trim(), 80).into_owned());
    let chat_id = blocking(move || store.create_chat(&store.place_of(&parent)?, &title, Some(&parent))).await?;
    turn.bus.emit(Some(&turn.chat_id), Event::Task { id: running.call_id, chat_id: chat_id.to_string() });
    let (store, task) = (turn.store.clone(), chat_id.clone());
    let finish = start_task(turn, chat_id.clone(), prompt).await?;
    let Summary { report, failure, cost_usd } = blocking(move || store.rows(&task).map(Summary::of)).await?;
    let text = match finish {
        Finish::Done => report.clone(),
        Finish::Failed => format!("The sub-task failed: {failure}\nIts last words: {report}"),
        other => {
            format!("The sub-task ended early ({other:?}), and may have left work half done.\nIts last words: {report}")
        }
    };
    Ok(Output {
        is_error: finish != Finish::Done,
        ..Output::new(text, Display::task(chat_id.to_string(), report, cost_usd))
    })
}

#[derive(Default)]
struct Summary {
    report: String,
    failure: String,
    cost_usd: Option<f64>,
}

impl Summary {
    fn of(rows: Vec<Row>) -> Self {
        let mut summary = Self::default();
        for row in rows {
            let (said, cost) = match row.entry {
                Entry::Reply { reply, .. } => (text_of(&reply), reply.usage.cost_usd),
                Entry::Compaction(compaction) => (String::new(), compaction.cost_usd),
                Entry::Result(ref call) if let Some(Display::Completed { result, .. }) = &call.display => {
                    (result.clone(), None)
                }
                Entry::Error { error } => {
                    summary.failure = error.message;
                    continue;
                }
                _ => continue,
            };
            summary.cost_usd = summary.cost_usd.into_iter().chain(cost).reduce(|sum, more| sum + more);
            if !said.trim().is_empty() {
                summary.report = said;
            }
        }
        summary
    }
}
