//! `new_task`: one turn in a chat of its own, with its parent's options and budget.

use belay_base::text::clip;
use belay_base::{Error, ErrorCode, Result, blocking};
use belay_llm::ToolSpec;
use belay_tools::{Context, Effect, Output, Prepared, Running};
use schemars::JsonSchema;
use serde::Deserialize;

use super::call::{ChatAccess, ChatCall, not_blank};
use crate::agent_kind::GENERAL_AGENT;
use crate::event::{Event, Finish};
use crate::log::TaskReport;

/// For the descriptions of all agents together, as far as each can be cut.
const AGENTS_BYTES: usize = 6_000;

#[derive(Deserialize, JsonSchema)]
pub(super) struct NewTask {
    prompt: String,
    agent: Option<String>,
}

impl ChatCall for NewTask {
    const NAME: &str = "new_task";
    const DESCRIPTION: &str = include_str!("new_task.md");

    fn prepare(self, mut chat: ChatAccess, _: Context) -> Result<Prepared> {
        not_blank("prompt", &self.prompt)?;
        let name = self.agent.as_deref().map_or("", str::trim);
        match chat.turn.options.extensions.agents.get(name).cloned() {
            Some(agent) => {
                chat.turn.narrow(&agent.bounds);
                chat.turn.agent = Some(agent);
            }
            None if name.is_empty() || name == GENERAL_AGENT => {}
            None => {
                let message =
                    format!("There is no agent `{}`. Use a listed name, or leave `agent` out.", clip(name, 100));
                return Err(Error::new(ErrorCode::NotFound, message));
            }
        }
        Ok(Prepared::new(Effect::Nothing, |running| run(chat, self.prompt, running)))
    }

    fn adapt(spec: &mut ToolSpec, chat: &ChatAccess) {
        let all = &chat.turn.options.extensions.agents;
        let listed: Vec<_> = all.iter().filter(|(name, agent)| **name == agent.name).map(|(_, agent)| agent).collect();
        if listed.is_empty() {
            spec.parameters["properties"].as_object_mut().map(|properties| properties.shift_remove("agent"));
            return;
        }
        spec.description += "\n`agent` hands it to one of the user's specialists:";
        for agent in &listed {
            spec.description +=
                &format!("\n- {}: {}", agent.name, clip(&agent.description, AGENTS_BYTES / listed.len()));
        }
    }
}

async fn run(ChatAccess { mut turn, start_task, .. }: ChatAccess, prompt: String, running: Running) -> Result<Output> {
    // If the parent gives up on this call, the sub-task must not go on alone.
    turn.cancel = turn.cancel.child_token();
    let _stops = turn.cancel.clone().drop_guard();
    let (store, parent, title) = (turn.store.clone(), turn.chat_id.clone(), clip(prompt.trim(), 80).into_owned());
    turn.task = Some(title.clone());
    let prompt = match turn.agent.as_ref().and_then(|agent| agent.briefing.clone()) {
        Some(briefing) => briefing(parent.clone(), prompt).await?,
        None => prompt,
    };
    let chat_id = blocking(move || store.create_chat(&store.place_of(&parent)?, &title, Some(&parent))).await?;
    turn.bus.emit(Some(&turn.chat_id), Event::Task { id: running.call_id, chat_id: chat_id.to_string() });
    turn.checkout.shell.share_network(&chat_id, &turn.chat_id);
    let store = turn.store.clone();
    let finish = start_task(turn, chat_id.clone(), prompt).await?;
    let report = blocking(move || TaskReport::of(&store, &chat_id)).await?;
    let TaskReport { last_words, failure, .. } = &report;
    let text = match finish {
        Finish::Done => last_words.clone(),
        Finish::Failed => format!("The sub-task failed: {failure}\nIts last words: {last_words}"),
        other => format!(
            "The sub-task ended early ({other:?}), and may have left work half done.\nIts last words: {last_words}"
        ),
    };
    Ok(Output { is_error: finish != Finish::Done, ..Output::new(text, report.display()) })
}
