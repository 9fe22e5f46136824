//! A chat's events as updates, both live and from its transcript.

use agent_client_protocol_schema::v1::{
    ContentBlock, ContentChunk, Cost, SessionUpdate, ToolCallId, ToolCallStatus, ToolCallUpdate, ToolCallUpdateFields,
    UsageUpdate,
};
use belay_base::new_id;
use belay_base::text::tail;
use belay_engine::{CallState, Display, Event, Finish, Notice};
use serde_json::Value;

use crate::calls::announce;
use crate::folder::Folder;
use crate::peer::Channel;
use crate::results::{image, output, plan, result_fields};

/// Each update of a running command has all the output that is shown.
const SHOWN_OUTPUT_BYTES: usize = 4_000;
const REVIEWER: &str = "belay:review";

pub(crate) struct Narrator {
    channel: Channel,
    folder: Folder,
    open_calls: Vec<OpenCall>,
    cost_usd: Option<f64>,
    /// The model has said something, so its next reply needs a paragraph of its own.
    has_spoken: bool,
    needs_paragraph: bool,
}

struct OpenCall {
    /// Of the session, or of a sub-task.
    chat_id: String,
    /// The model's, which it may use again.
    own_id: String,
    id: ToolCallId,
    tool: String,
    state: Option<CallState>,
    output: String,
    arguments: Value,
}

impl Narrator {
    pub fn new(channel: Channel, folder: Folder) -> Self {
        Self { channel, folder, open_calls: Vec::new(), cost_usd: None, has_spoken: false, needs_paragraph: false }
    }

    /// A stored event. Live, the client has the user's words already, and gets a failure as the prompt's answer.
    pub fn retell(&mut self, event: &Event) {
        match event {
            Event::User { text, images, .. } | Event::Steered { text, images, .. } => {
                let words = (!text.is_empty()).then(|| ContentBlock::from(text));
                for block in words.into_iter().chain(images.iter().filter_map(|url| image(url))) {
                    self.channel.update(SessionUpdate::UserMessageChunk(ContentChunk::new(block)));
                }
            }
            Event::Error { message, .. } => self.channel.remark(message),
            _ => self.tell(event),
        }
    }

    pub fn tell(&mut self, event: &Event) {
        match event {
            Event::Step { .. } => self.needs_paragraph = self.has_spoken,
            Event::Text { text, .. } => self.say(text),
            Event::Reasoning { text, .. } => {
                self.channel.update(SessionUpdate::AgentThoughtChunk(ContentChunk::new(text.into())));
            }
            Event::Usage { input_tokens, output_tokens, cost_usd, context_window, .. } => {
                self.spend(*cost_usd);
                if let Some(size) = context_window {
                    let cost = self.cost_usd.map(|amount| Cost::new(amount, "USD"));
                    let used = input_tokens.saturating_add(*output_tokens);
                    self.channel.update(SessionUpdate::UsageUpdate(UsageUpdate::new(used, *size).cost(cost)));
                }
            }
            Event::Compacted { cost_usd, .. } => self.spend(*cost_usd),
            Event::ToolResult { id, display: Some(display), .. } => self.tell_outcome(id, display),
            Event::Finished { .. } => (self.has_spoken, self.needs_paragraph) = (false, false),
            _ => {}
        }
        if let Some(remark) = remark_on(event) {
            self.channel.remark(&remark);
        }
        let chat_id = self.channel.session_id.0.clone();
        self.tell_of_calls(&chat_id, event);
    }

    /// All that is shown of a sub-task.
    pub fn tell_of_calls(&mut self, chat_id: &str, event: &Event) {
        let at = |calls: &[OpenCall], id: &str| calls.iter().position(|it| it.chat_id == chat_id && it.own_id == id);
        match event {
            Event::ToolCall { id, name, arguments, .. } => {
                let call = OpenCall {
                    chat_id: chat_id.into(),
                    own_id: id.clone(),
                    id: ToolCallId::new(new_id()),
                    tool: name.clone(),
                    state: None,
                    output: String::new(),
                    arguments: arguments.clone(),
                };
                self.channel.update(SessionUpdate::ToolCall(announce(call.id.clone(), name, arguments, &self.folder)));
                self.open_calls.push(call);
            }
            Event::ToolState { id, state, .. } => {
                let Some(at) = at(&self.open_calls, id) else { return };
                self.open_calls[at].state = Some(*state);
                if *state == CallState::Executing {
                    self.change(
                        &self.open_calls[at].id,
                        ToolCallUpdateFields::new().status(ToolCallStatus::InProgress),
                    );
                }
            }
            Event::ToolOutput { id, text, .. } => {
                let Some(at) = at(&self.open_calls, id) else { return };
                let call = &mut self.open_calls[at];
                call.output = tail(&format!("{}{text}", call.output), SHOWN_OUTPUT_BYTES).into();
                let fields = ToolCallUpdateFields::new().content(vec![output(&call.output)]);
                self.change(&self.open_calls[at].id, fields);
            }
            Event::ToolResult { id, is_error, display, error, .. } => {
                let Some(at) = at(&self.open_calls, id) else { return };
                let call = self.open_calls.remove(at);
                let status = if *is_error { ToolCallStatus::Failed } else { ToolCallStatus::Completed };
                self.change(&call.id, result_fields(display.as_ref(), error.as_ref(), &self.folder).status(status));
            }
            // A turn whose log could not be written leaves calls without a result.
            Event::Finished { .. } => {
                for call in self.open_calls.extract_if(.., |call| call.chat_id == chat_id).collect::<Vec<_>>() {
                    self.change(&call.id, ToolCallUpdateFields::new().status(ToolCallStatus::Failed));
                }
            }
            _ => {}
        }
    }

    /// An approval names no call. This is the one call of `tool` in this state, or of several the one that `fits`.
    pub fn only_call(&self, tool: &str, state: CallState, fits: impl Fn(&Value) -> bool) -> Option<ToolCallId> {
        let all = self.open_calls.iter();
        let mut calls: Vec<_> = all.filter(|call| call.tool == tool && call.state == Some(state)).collect();
        if calls.len() > 1 {
            calls.retain(|call| fits(&call.arguments));
        }
        let [call] = calls[..] else { return None };
        Some(call.id.clone())
    }

    pub fn change(&self, id: &ToolCallId, fields: ToolCallUpdateFields) {
        self.channel.update(SessionUpdate::ToolCallUpdate(ToolCallUpdate::new(id.clone(), fields)));
    }

    /// What belongs in the chat itself, and not only under its call.
    fn tell_outcome(&mut self, call_id: &str, display: &Display) {
        match display {
            Display::Todos { todos, .. } => self.channel.update(SessionUpdate::Plan(plan(todos))),
            Display::Completed { result, .. } => {
                self.needs_paragraph = self.has_spoken;
                self.say(result);
            }
            Display::Task { report, cost_usd, .. } => {
                self.spend(*cost_usd);
                if self.open_calls.iter().any(|call| call.own_id == call_id && call.arguments["agent"] == REVIEWER) {
                    self.say(report);
                }
            }
            _ => {}
        }
    }

    fn say(&mut self, text: &str) {
        let gap = if std::mem::take(&mut self.needs_paragraph) { "\n\n" } else { "" };
        self.channel.say(format!("{gap}{text}"));
        self.has_spoken = true;
    }

    fn spend(&mut self, usd: Option<f64>) {
        if let Some(usd) = usd {
            *self.cost_usd.get_or_insert(0.0) += usd;
        }
    }
}

fn remark_on(event: &Event) -> Option<String> {
    Some(match event {
        Event::Notice { text, notice, .. } => match notice {
            Some(Notice::FolderNotTrusted { .. } | Notice::FolderChanged { .. }) => {
                format!("{text} Open the folder in Belay's window to review it.")
            }
            Some(Notice::OldBudgetHolds) => format!("{text} `belay budget` says which, and how to accept that."),
            _ => text.clone(),
        },
        // The protocol can't take back what was streamed.
        Event::Retry { attempt, max_attempts, wait_ms, message, .. } => {
            format!("{message} The reply starts over in {} s ({attempt} of {max_attempts}).", wait_ms.div_ceil(1000))
        }
        Event::Compacted { summary: Some(_), .. } => "Older history was summarised to save room.".into(),
        Event::Finished { reason, .. } => match reason {
            Finish::StepLimit => "Paused at the step limit. Say \"continue\" to go on.".into(),
            Finish::CostLimit => "Paused at the spending limit. Say \"continue\" to go on.".into(),
            Finish::Loop => "Paused: the model keeps repeating itself. Say what to try instead.".into(),
            Finish::Interrupted => "This turn was cut short when Belay ended.".into(),
            _ => return None,
        },
        _ => return None,
    })
}
