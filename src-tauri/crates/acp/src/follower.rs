//! Follows a session's chat for as long as it is open, since a job can ask for a host after its turn.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use agent_client_protocol_schema::v1::{
    RequestPermissionOutcome, RequestPermissionRequest, RequestPermissionResponse, SessionUpdate, ToolCall, ToolCallId,
    ToolCallStatus, ToolCallUpdate, ToolCallUpdateFields,
};
use belay_base::blocking;
use belay_engine::{Answer, Approval, CallState, Chat, Engine, Error, ErrorCode, Event, Events, Finish, Subject};
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use crate::approvals::{describe, options};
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
    /// The call that was made up to show it, if it belongs to none.
    stand_in: Option<ToolCallId>,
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

    pub fn replay(&mut self, transcript: &[Event]) {
        transcript.iter().for_each(|event| self.narrator.retell(event));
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
        let own_call = match &approval.subject {
            Subject::Web { command: Some(_), .. } => None,
            Subject::Question { .. } => self.narrator.only_call(&approval.tool, CallState::Executing),
            _ => self.narrator.only_call(&approval.tool, CallState::Waiting),
        };
        let fields = describe(&approval, &self.folder);
        let call_id = own_call.clone().unwrap_or_else(|| ToolCallId::new(approval.id.clone()));
        let stand_in = own_call.is_none().then(|| call_id.clone());
        if stand_in.is_some() {
            let title = fields.title.clone().unwrap_or_default();
            self.asker.channel.update(SessionUpdate::ToolCall(ToolCall::new(call_id.clone(), title)));
        }
        let id = approval.id.clone();
        let was_allowed = Arc::new(AtomicBool::new(false));
        let settling = self.asker.clone().settle(approval, ToolCallUpdate::new(call_id, fields), was_allowed.clone());
        let _asking = AbortOnDropHandle::new(tokio::spawn(settling));
        self.open_approvals.insert(id, OpenApproval { _asking, stand_in, was_allowed });
    }

    /// A request that is still open is withdrawn.
    fn close_approval(&mut self, id: &str) {
        if let Some(OpenApproval { stand_in: Some(stand_in), was_allowed, .. }) = self.open_approvals.remove(id) {
            let was_allowed = was_allowed.load(Ordering::Relaxed);
            let status = if was_allowed { ToolCallStatus::Completed } else { ToolCallStatus::Failed };
            self.narrator.change(&stand_in, ToolCallUpdateFields::new().status(status));
        }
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
