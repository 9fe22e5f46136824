//! Follows a session's chat for as long as it is open, since a job can ask for a host after its turn.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use agent_client_protocol_schema::v1::{
    RequestPermissionOutcome, RequestPermissionRequest, RequestPermissionResponse, SessionUpdate, ToolCall, ToolCallId,
    ToolCallStatus, ToolCallUpdate, ToolCallUpdateFields, ToolKind,
};
use belay_base::blocking;
use belay_engine::{
    Answer, Approval, CallState, Chat, Display, Engine, Error, ErrorCode, Event, Events, Finish, Result, Subject,
};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use crate::approvals::{describe, is_about, options};
use crate::folder::Folder;
use crate::narrator::Narrator;
use crate::peer::Channel;

/// How a turn ended. It is sent once all of the turn's updates are.
pub(crate) struct TurnEnd {
    pub reason: Finish,
    pub error: Option<Error>,
}

pub(crate) struct Follower {
    asker: Asker,
    folder: Folder,
    narrator: Narrator,
    sub_tasks: HashSet<String>,
    open_approvals: HashMap<String, OpenApproval>,
    /// What comes before a turn's start closes a turn that an earlier process left open.
    is_in_turn: bool,
    error: Option<Error>,
}

struct OpenApproval {
    _asking: AbortOnDropHandle<()>,
    /// The call that was made up to show it, if it belongs to none, and that call's title.
    stand_in: Option<(ToolCallId, String)>,
    was_allowed: Arc<AtomicBool>,
}

#[derive(Clone)]
struct Asker {
    engine: Engine,
    chat: Chat,
    channel: Channel,
}

impl Follower {
    pub fn new(engine: Engine, chat: Chat, channel: Channel, folder: Folder) -> Self {
        let narrator = Narrator::new(channel.clone(), folder.clone());
        let (sub_tasks, open_approvals) = Default::default();
        let asker = Asker { engine, chat, channel };
        Self { asker, folder, narrator, sub_tasks, open_approvals, is_in_turn: false, error: None }
    }

    pub async fn replay(&mut self, transcript: &[Event]) {
        for event in transcript {
            if let Event::ToolResult { display: Some(Display::Task { chat_id, .. }), .. } = event
                && let Err(error) = self.replay_sub_task(chat_id).await
            {
                self.asker.channel.remark(&format!("A sub-task's calls can't be shown. {error}"));
            }
            self.narrator.retell(event);
        }
    }

    async fn replay_sub_task(&mut self, chat_id: &str) -> Result<()> {
        let (engine, id) = (self.asker.engine.clone(), chat_id.to_owned());
        let sub_task = blocking(move || engine.chat(&id)).await?;
        for event in &sub_task.transcript().await?.events {
            self.narrator.tell_of_calls(chat_id, event);
        }
        Ok(())
    }

    /// Takes the events after `seq`.
    pub async fn follow(mut self, mut events: Events, seq: u64, ends: mpsc::UnboundedSender<TurnEnd>) {
        while let Some(batch) = events.next_batch().await {
            for envelope in batch.into_iter().filter(|envelope| envelope.seq > seq) {
                let Some(chat_id) = envelope.chat_id else { continue };
                if self.sub_tasks.contains(&chat_id) {
                    self.narrator.tell_of_calls(&chat_id, &envelope.event);
                } else if chat_id == self.asker.chat.id()
                    && let Some(end) = self.take(envelope.event)
                {
                    // It fails only once the session is gone.
                    let _ = ends.send(end);
                }
            }
        }
    }

    fn take(&mut self, event: Event) -> Option<TurnEnd> {
        self.narrator.tell(&event);
        match event {
            Event::Chat { .. } => (self.is_in_turn, self.error) = (true, None),
            Event::Task { chat_id, .. } => drop(self.sub_tasks.insert(chat_id)),
            Event::Approval { approval, .. } => self.open_approval(*approval),
            Event::ApprovalClosed { id, .. } => self.close_approval(&id),
            Event::Error { code, message, .. } => self.error = Some(Error::new(code, message)),
            Event::Finished { reason, .. } if self.is_in_turn => {
                self.is_in_turn = false;
                self.sub_tasks.clear();
                return Some(TurnEnd { reason, error: self.error.take() });
            }
            _ => {}
        }
        None
    }

    fn open_approval(&mut self, approval: Approval) {
        if self.open_approvals.contains_key(&approval.id) {
            return;
        }
        let fits = |arguments: &Value| is_about(&approval.subject, arguments, &self.folder);
        let own_call = match &approval.subject {
            Subject::Web { command: Some(_), .. } => None,
            Subject::Question { .. } => self.narrator.only_call(&approval.tool, CallState::Executing, fits),
            _ => self.narrator.only_call(&approval.tool, CallState::Waiting, fits),
        };
        let fields = describe(&approval, &self.folder);
        let call_id = own_call.clone().unwrap_or_else(|| ToolCallId::new(approval.id.clone()));
        let stand_in = own_call.is_none().then(|| (call_id.clone(), fields.title.clone().unwrap_or_default()));
        if let Some((id, title)) = &stand_in {
            self.asker.channel.update(SessionUpdate::ToolCall(ToolCall::new(id.clone(), title)));
        }
        let id = approval.id.clone();
        let was_allowed = Arc::new(AtomicBool::new(false));
        let settling = self.asker.clone().settle(approval, ToolCallUpdate::new(call_id, fields), was_allowed.clone());
        let _asking = AbortOnDropHandle::new(tokio::spawn(settling));
        self.open_approvals.insert(id, OpenApproval { _asking, stand_in, was_allowed });
    }

    /// A request that is still open is withdrawn.
    fn close_approval(&mut self, id: &str) {
        let Some(OpenApproval { stand_in: Some((call_id, title)), was_allowed, .. }) = self.open_approvals.remove(id)
        else {
            return;
        };
        let (status, verdict) = if was_allowed.load(Ordering::Relaxed) {
            (ToolCallStatus::Completed, "Allowed")
        } else {
            (ToolCallStatus::Failed, "Not allowed")
        };
        // Only the decision is made. What was allowed may still fail, so this must not look like a finished edit.
        let fields = ToolCallUpdateFields::new().kind(ToolKind::Other).content(Vec::new());
        self.narrator.change(&call_id, fields.title(format!("{verdict}: {title}")).status(status));
    }
}

impl Asker {
    async fn settle(self, approval: Approval, call: ToolCallUpdate, was_allowed: Arc<AtomicBool>) {
        let answer = self.ask(&approval, call).await.unwrap_or_else(|cause| {
            self.channel.remark(&format!("The editor gave no decision ({cause}), so this counts as denied."));
            Answer::unattended()
        });
        was_allowed.store(answer.allow, Ordering::Relaxed);
        let Self { engine, channel, .. } = self;
        let answering = blocking(move || match engine.answer(&approval.id, answer) {
            // The approval would stay open, with nobody left to answer it.
            Err(error) if error.code != ErrorCode::NotFound => {
                channel.remark(&format!("{error} This counts as denied."));
                engine.answer(&approval.id, Answer::unattended())
            }
            outcome => outcome,
        });
        // It fails only if the turn was stopped meanwhile.
        let _ = answering.await;
    }

    /// Fails, with the cause, unless the client chooses an option or cancels.
    async fn ask(&self, approval: &Approval, call: ToolCallUpdate) -> Result<Answer, String> {
        let options = options(approval);
        let offered = options.iter().map(|(option, _)| option.clone()).collect();
        let request = RequestPermissionRequest::new(self.channel.session_id.clone(), call, offered);
        let asking = self.channel.peer.request::<RequestPermissionResponse>("session/request_permission", request);
        match asking.await.map_err(|declined| declined.cause)?.outcome {
            RequestPermissionOutcome::Selected(selected) => {
                let chosen = options.into_iter().find(|(option, _)| option.option_id == selected.option_id);
                chosen.map(|(_, answer)| answer).ok_or(format!("`{}` was no option", selected.option_id))
            }
            _ => {
                self.chat.stop();
                Ok(Answer::deny(None))
            }
        }
    }
}
