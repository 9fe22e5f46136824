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
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use crate::buffers::Buffers;
use crate::choices::{Choices, DEFAULT, EFFORT, MODE, MODEL, stricter};
use crate::commands::commands;
use crate::folder::Folder;
use crate::follower::{Follower, TurnEnd};
use crate::models::ModelOffer;
use crate::peer::{Channel, Peer};
use crate::prompt::request_for;
use crate::prompt_order::{PromptOrder, Prompting};

type TurnEnds = mpsc::UnboundedReceiver<TurnEnd>;

pub(crate) struct Opening {
    pub chat: Chat,
    pub workspace: Workspace,
    pub folder: Folder,
    pub servers: BTreeMap<String, Value>,
}

pub(crate) struct Session {
    pub prompts: PromptOrder,
    engine: Engine,
    chat: Chat,
    hosted: Arc<HostedChat>,
    workspace: Workspace,
    folder: Folder,
    channel: Channel,
    choices: Mutex<Choices>,
    /// Held while `choices` and the stored ones are brought in line.
    choosing: tokio::sync::Mutex<()>,
    offered_commands: Mutex<Vec<AvailableCommand>>,
    turn_ends: tokio::sync::Mutex<TurnEnds>,
    _following: AbortOnDropHandle<()>,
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
        follower.replay(&transcript.events).await;
        let (ends, turn_ends) = mpsc::unbounded_channel();
        Ok(Self {
            prompts: PromptOrder::default(),
            engine: engine.clone(),
            chat,
            hosted,
            workspace,
            folder,
            channel,
            choices: Mutex::new(Choices { mode, model, effort, default_model, offer }),
            offered_commands: Mutex::default(),
            choosing: tokio::sync::Mutex::default(),
            turn_ends: turn_ends.into(),
            _following: AbortOnDropHandle::new(tokio::spawn(follower.follow(events, transcript.seq, ends))),
        })
    }

    pub fn id(&self) -> SessionId {
        self.channel.session_id.clone()
    }

    pub fn choices(&self) -> Choices {
        self.choices.lock().clone()
    }

    /// Runs a turn to its end.
    pub async fn prompt(&self, prompting: &Prompting, blocks: Vec<ContentBlock>, guards: bool) -> Result<StopReason> {
        prompting.wait_for_the_earlier().await;
        if self.prompts.is_closed() {
            return Ok(StopReason::Cancelled);
        }
        let cancel = &prompting.ending;
        let mut turn_ends = self.turn_ends.lock().await;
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
            _ => match error {
                // The only limit that fails a turn is the model's, on its output.
                Some(Error { code: ErrorCode::LimitReached, message, .. }) => {
                    self.channel.remark(&message);
                    Ok(StopReason::MaxTokens)
                }
                Some(error) => Err(error),
                None => Err(Error::new(ErrorCode::Provider, "The turn failed. Its last call says why.")),
            },
        }
    }

    pub async fn set_mode(&self, name: &str) -> Result<()> {
        let mode: Mode = name.parse().map_err(|cause| Error::new(ErrorCode::InvalidArguments, format!("{cause}.")))?;
        let _choosing = self.choosing.lock().await;
        // First, so that a turn which is just starting can't put the old mode back unnoticed.
        let old = std::mem::replace(&mut self.choices.lock().mode, mode);
        self.store_mode(mode).await.inspect_err(|_| self.choices.lock().mode = old)?;
        self.tell_mode(mode);
        Ok(())
    }

    /// A model and an effort become the chat's own, from its next turn on.
    pub async fn set_option(&self, option: &str, value: &str) -> Result<()> {
        if option == MODE {
            return self.set_mode(value).await;
        }
        let _choosing = self.choosing.lock().await;
        self.take_stored_model().await?;
        let now = self.choices();
        let (model, effort) = match option {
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
        self.prompts.close();
        self.hosted.close().await;
    }

    async fn start_turn(&self, mut request: Request, guards: bool) -> Result<()> {
        self.restore_if_deleted().await?;
        let mode = self.take_stored_choices().await?;
        request.mode = Some(mode);
        let buffers =
            guards.then(|| Arc::new(Buffers::new(self.hosted.clone(), self.channel.clone(), self.folder.clone())));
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
        // It may have been deleted while the turn started. From now on it can't be.
        if let Err(error) = self.restore_if_deleted().await {
            self.channel.remark(&format!("The turn was stopped, since its chat may have been deleted. {error}"));
            self.chat.stop();
        }
        let mode_now = self.choices.lock().mode;
        if mode_now != mode
            && let Err(error) = self.store_mode(mode_now).await
        {
            self.channel.remark(&format!("The turn was stopped, since its mode could not be changed. {error}"));
            self.chat.stop();
        }
        Ok(())
    }

    /// A deleted chat is in no list, so its edits would escape review, and an undo would take another chat's.
    async fn restore_if_deleted(&self) -> Result<()> {
        let (engine, chat) = (self.engine.clone(), self.chat.clone());
        let restore = move || {
            let is_listed = chat.summary()?.is_some();
            let is_deleted = !is_listed && engine.deleted_chats()?.iter().any(|deleted| deleted.id == chat.id());
            if is_deleted {
                chat.set_deleted(false)?;
            }
            Ok(is_deleted)
        };
        if blocking(restore).await? {
            self.channel.remark("This chat had been deleted. Your message has restored it.");
        }
        Ok(())
    }

    /// Another process may have changed them, and the client is then told. Gives the mode.
    /// That never allows more than the one which the user saw as they wrote the prompt.
    async fn take_stored_choices(&self) -> Result<Mode> {
        let _choosing = self.choosing.lock().await;
        let shown = self.choices();
        self.take_stored_model().await?;
        let hosted = self.hosted.clone();
        let mode = stricter(shown.mode, blocking(move || hosted.mode()).await?);
        self.choices.lock().mode = mode;
        if mode != shown.mode {
            self.tell_mode(mode);
        } else if self.choices().options() != shown.options() {
            self.tell_options();
        }
        Ok(mode)
    }

    async fn take_stored_model(&self) -> Result<()> {
        let hosted = self.hosted.clone();
        let (model, effort) = blocking(move || hosted.model_and_effort()).await?;
        let default_model = self.engine.state_for(None).await?.model;
        let mut choices = self.choices.lock();
        choices.model = model;
        choices.effort = effort;
        choices.default_model = default_model;
        Ok(())
    }

    /// A client may show the mode in either of two ways, so both are kept up.
    fn tell_mode(&self, mode: Mode) {
        self.channel.update(SessionUpdate::CurrentModeUpdate(CurrentModeUpdate::new(mode.to_string())));
        self.tell_options();
    }

    fn tell_options(&self) {
        self.channel.update(SessionUpdate::ConfigOptionUpdate(ConfigOptionUpdate::new(self.choices().options())));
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
