//! One chat that the client has open.

use std::collections::BTreeMap;
use std::sync::Arc;

use agent_client_protocol_schema::v1::{
    AvailableCommand, AvailableCommandsUpdate, ConfigOptionUpdate, ContentBlock, CurrentModeUpdate, SessionId,
    SessionInfoUpdate, SessionUpdate, StopReason,
};
use belay_base::blocking;
use belay_engine::{Chat, Engine, Error, ErrorCode, Event, Finish, HostedChat, Mode, Request, Result, Workspace};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::{OwnedMutexGuard, mpsc};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use crate::buffers::Buffers;
use crate::choices::{Choices, DEFAULT, EFFORT, MODE, MODEL};
use crate::commands::commands;
use crate::folder::Folder;
use crate::follower::{Follower, TurnEnd};
use crate::models::ModelOffer;
use crate::peer::{Channel, Peer};
use crate::prompt::request_for;

type TurnEnds = mpsc::UnboundedReceiver<TurnEnd>;

pub(crate) struct Opening {
    pub chat: Chat,
    pub workspace: Workspace,
    pub folder: Folder,
    pub servers: BTreeMap<String, Value>,
}

pub(crate) struct Session {
    chat: Chat,
    hosted: Arc<HostedChat>,
    workspace: Workspace,
    folder: Folder,
    channel: Channel,
    choices: Mutex<Choices>,
    offered_commands: Mutex<Vec<AvailableCommand>>,
    /// The prompt that is being answered holds this lock.
    turn_ends: Arc<tokio::sync::Mutex<TurnEnds>>,
    /// The last prompt's request id, and what cancels it.
    last_prompt: Mutex<Option<(Value, CancellationToken)>>,
    closing: CancellationToken,
    _following: AbortOnDropHandle<()>,
}

/// The right to run the session's one turn.
pub(crate) struct Prompting {
    turn_ends: OwnedMutexGuard<TurnEnds>,
    cancel: CancellationToken,
}

impl Session {
    /// Sends the chat so far as updates.
    pub async fn open(engine: &Engine, peer: &Peer, opening: Opening, offer: ModelOffer) -> Result<Self> {
        let Opening { chat, workspace, folder, servers } = opening;
        let hosted = Arc::new(chat.host(servers).await?);
        let stored = hosted.clone();
        let (model, effort) = blocking(move || stored.model_and_effort()).await?;
        let default_model = engine.state_for(None).await?.model;

        let events = engine.subscribe();
        let transcript = chat.transcript().await?;
        let mode = match transcript.events.first() {
            Some(Event::Mode { mode, .. }) => *mode,
            _ => Mode::default(),
        };
        let channel = Channel { peer: peer.clone(), session_id: SessionId::new(chat.id()) };
        let mut follower = Follower::new(engine.clone(), chat.clone(), channel.clone(), folder.clone());
        follower.replay(&transcript.events);
        let (ends, turn_ends) = mpsc::unbounded_channel();
        Ok(Self {
            chat,
            hosted,
            workspace,
            folder,
            channel,
            choices: Mutex::new(Choices { mode, model, effort, default_model, offer }),
            offered_commands: Mutex::default(),
            turn_ends: Arc::new(turn_ends.into()),
            last_prompt: Mutex::default(),
            closing: CancellationToken::new(),
            _following: AbortOnDropHandle::new(tokio::spawn(follower.follow(events, transcript.seq, ends))),
        })
    }

    pub fn id(&self) -> SessionId {
        self.channel.session_id.clone()
    }

    pub fn choices(&self) -> Choices {
        self.choices.lock().clone()
    }

    pub fn check_idle(&self) -> Result<()> {
        self.turn_ends.try_lock().map(drop).map_err(|_| busy())
    }

    pub fn begin_prompt(&self, request_id: &Value) -> Result<Prompting> {
        let turn_ends = self.turn_ends.clone().try_lock_owned().map_err(|_| busy())?;
        let cancel = self.closing.child_token();
        *self.last_prompt.lock() = Some((request_id.clone(), cancel.clone()));
        Ok(Prompting { turn_ends, cancel })
    }

    /// Runs a turn to its end.
    pub async fn prompt(&self, prompting: Prompting, blocks: Vec<ContentBlock>, guards: bool) -> Result<StopReason> {
        let Prompting { mut turn_ends, cancel } = prompting;
        // A turn that failed as it opened may have left one.
        while turn_ends.try_recv().is_ok() {}
        let started = self.start_turn(request_for(blocks, &self.folder)?, guards).await;
        if started.is_err() && cancel.is_cancelled() {
            return Ok(StopReason::Cancelled);
        }
        started?;
        self.tell_title().await;
        let end = match cancel.run_until_cancelled(turn_ends.recv()).await {
            Some(end) => end,
            None => {
                self.chat.stop();
                turn_ends.recv().await
            }
        };
        let Some(TurnEnd { reason, error }) = end else {
            self.chat.stop();
            return Err(Error::new(
                ErrorCode::LimitReached,
                "The session fell too far behind its chat. Load it again.",
            ));
        };
        self.offer_commands().await;
        match reason {
            _ if cancel.is_cancelled() => Ok(StopReason::Cancelled),
            Finish::Done => Ok(StopReason::EndTurn),
            Finish::Stopped => Ok(StopReason::Cancelled),
            Finish::StepLimit | Finish::CostLimit | Finish::Loop => Ok(StopReason::MaxTurnRequests),
            _ => Err(error.unwrap_or(Error::new(ErrorCode::Provider, "The turn failed. Its last call says why."))),
        }
    }

    pub fn cancel(&self) {
        if let Some((_, cancel)) = &*self.last_prompt.lock() {
            cancel.cancel();
        }
    }

    pub fn cancel_request(&self, request_id: &Value) {
        if let Some((_, cancel)) = self.last_prompt.lock().as_ref().filter(|(id, _)| id == request_id) {
            cancel.cancel();
        }
    }

    /// A client may show the mode in either of two ways, so both are kept up.
    pub async fn set_mode(&self, name: &str) -> Result<()> {
        let mode: Mode = name.parse().map_err(|cause| Error::new(ErrorCode::InvalidArguments, format!("{cause}.")))?;
        // First, so that a turn which is just starting can't put the old mode back unnoticed.
        let old = std::mem::replace(&mut self.choices.lock().mode, mode);
        self.store_mode(mode).await.inspect_err(|_| self.choices.lock().mode = old)?;
        self.channel.update(SessionUpdate::CurrentModeUpdate(CurrentModeUpdate::new(mode.to_string())));
        self.channel.update(SessionUpdate::ConfigOptionUpdate(ConfigOptionUpdate::new(self.choices().options())));
        Ok(())
    }

    /// A model and an effort become the chat's own, from its next turn on.
    pub async fn set_option(&self, option: &str, value: &str) -> Result<()> {
        let now = self.choices();
        let (model, effort) = match option {
            MODE => return self.set_mode(value).await,
            MODEL => {
                let model = now.model_named(value)?;
                // An effort was chosen for one model, and another may not take it.
                let effort = now.effort.filter(|_| model == now.model);
                (model, effort)
            }
            EFFORT => (now.model, (value != DEFAULT).then(|| value.to_owned())),
            _ => {
                let message = format!("There is no option `{option}`. Use {MODE}, {MODEL} or {EFFORT}.");
                return Err(Error::new(ErrorCode::InvalidArguments, message));
            }
        };
        let chat = self.chat.clone();
        let store = move || chat.set_model(model.as_ref(), effort.as_deref()).map(|()| (model, effort));
        let (model, effort) = blocking(store).await?;
        let mut choices = self.choices.lock();
        (choices.model, choices.effort) = (model, effort);
        Ok(())
    }

    /// Unless the client has this very list. A turn may write a command's file, and it starts the servers.
    pub async fn offer_commands(&self) {
        let workspace = self.workspace.clone();
        // A mistake in the settings is the next prompt's error.
        let users_own = blocking(move || workspace.commands()).await.unwrap_or_default();
        let all = commands(users_own, self.hosted.mcp_prompts());
        if std::mem::replace(&mut *self.offered_commands.lock(), all.clone()) != all {
            self.channel.update(SessionUpdate::AvailableCommandsUpdate(AvailableCommandsUpdate::new(all)));
        }
    }

    /// Ends its turn, jobs and servers. The chat stays.
    pub async fn close(&self) {
        self.closing.cancel();
        self.hosted.close().await;
    }

    async fn start_turn(&self, mut request: Request, guards: bool) -> Result<()> {
        let mode = self.choices.lock().mode;
        request.mode = Some(mode);
        let buffers = guards.then(|| Arc::new(Buffers::new(self.channel.clone(), self.folder.clone())));
        let guard = move |writes| {
            let buffers = buffers.clone();
            async move {
                match buffers {
                    Some(buffers) => buffers.check(writes).await,
                    None => Ok(()),
                }
            }
        };
        self.hosted.send(request, guard).await?;
        let mode_now = self.choices.lock().mode;
        if mode_now != mode
            && let Err(error) = self.store_mode(mode_now).await
        {
            self.channel.remark(&format!("The turn was stopped, since its mode could not be changed. {error}"));
            self.chat.stop();
        }
        Ok(())
    }

    async fn store_mode(&self, mode: Mode) -> Result<()> {
        let chat = self.chat.clone();
        blocking(move || chat.set_mode(mode)).await
    }

    async fn tell_title(&self) {
        let chat = self.chat.clone();
        if let Ok(title) = blocking(move || chat.title()).await {
            self.channel.update(SessionUpdate::SessionInfoUpdate(SessionInfoUpdate::new().title(title)));
        }
    }
}

fn busy() -> Error {
    Error::new(ErrorCode::ChatBusy, "This session is in the middle of a turn. Wait for it to end, or cancel it.")
}
