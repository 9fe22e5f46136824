//! The protocol's methods, and the sessions that are open.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use agent_client_protocol_schema::ProtocolVersion;
use agent_client_protocol_schema::v1::{
    AgentCapabilities, CloseSessionRequest, CloseSessionResponse, Implementation, InitializeRequest,
    InitializeResponse, LoadSessionRequest, LoadSessionResponse, McpCapabilities, NewSessionRequest,
    NewSessionResponse, PromptCapabilities, PromptRequest, PromptResponse, SessionCapabilities,
    SessionCloseCapabilities, SessionId, SessionListCapabilities, SetSessionConfigOptionRequest,
    SetSessionConfigOptionResponse, SetSessionModeRequest, SetSessionModeResponse,
};
use belay_base::blocking;
use belay_engine::{Engine, Error, ErrorCode, Result};
use futures_util::FutureExt;
use futures_util::future::join_all;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio_util::task::TaskTracker;

use crate::folder::Folder;
use crate::listing::list_sessions;
use crate::models::Models;
use crate::peer::{NO_METHOD, Peer};
use crate::servers::entries;
use crate::session::{Opening, Session};

/// How long the requests that are under way may still take when the connection ends.
const LAST_ANSWERS: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub(crate) struct Agent(Arc<Shared>);

struct Shared {
    engine: Engine,
    peer: Peer,
    models: Models,
    is_initialized: AtomicBool,
    /// The client offers `fs/read_text_file`.
    shows_buffers: AtomicBool,
    sessions: Mutex<HashMap<SessionId, Arc<Session>>>,
    answering: TaskTracker,
}

impl Agent {
    pub fn new(engine: Engine, peer: Peer) -> Self {
        let (models, is_initialized, shows_buffers, sessions, answering) = Default::default();
        Self(Arc::new(Shared { engine, peer, models, is_initialized, shows_buffers, sessions, answering }))
    }

    /// What is quick is done before the next line is read, so that a mode holds for the prompt that follows it, and a
    /// cancel finds the prompt before it. The rest goes on side by side.
    pub async fn answer(&self, id: Value, method: &str, params: Value) {
        if let Err(error) = self.begin(&id, method, params).await {
            self.0.peer.respond(&id, Err::<(), _>(error));
        }
    }

    pub fn take_note(&self, method: &str, params: &Value) {
        let sessions = self.0.sessions.lock();
        match method {
            "session/cancel" => {
                let id = SessionId::new(params["sessionId"].as_str().unwrap_or_default());
                match sessions.get(&id) {
                    Some(session) => session.prompts.cancel(),
                    None => tracing::warn!("the client cancelled a session that is not open"),
                }
            }
            "$/cancel_request" => {
                sessions.values().for_each(|session| session.prompts.cancel_request(&params["requestId"]))
            }
            _ => tracing::warn!(method, "the client sent an unknown notification"),
        }
    }

    pub async fn shut_down(&self) {
        self.0.answering.close();
        self.close_all().await;
        let _ = tokio::time::timeout(LAST_ANSWERS, self.0.answering.wait()).await;
        // Those that were being opened.
        self.close_all().await;
    }

    async fn begin(&self, id: &Value, method: &str, params: Value) -> Result<()> {
        let (agent, peer) = (self.clone(), &self.0.peer);
        if method != "initialize" && !self.0.is_initialized.load(Ordering::Relaxed) {
            return Err(invalid(format!("`{method}` came before `initialize`. Send that first.")));
        }
        match method {
            "initialize" => peer.respond(id, Ok(self.initialize(&parse(params)?))),
            "session/set_mode" => peer.respond(id, self.set_mode(parse(params)?).await),
            "session/set_config_option" => peer.respond(id, self.set_option(parse(params)?).await),
            "session/new" => self.meanwhile(id, agent.new_session(id.clone(), parse(params)?)),
            "session/load" => self.meanwhile(id, agent.load_session(id.clone(), parse(params)?)),
            "session/list" => self.meanwhile(id, agent.list(id.clone(), params)),
            "session/close" => self.meanwhile(id, agent.close_session(id.clone(), parse(params)?)),
            "session/prompt" => self.prompt(id, parse(params)?)?,
            _ => peer.reject(id, NO_METHOD, &format!("Belay has no method `{method}`. Use what `initialize` offers.")),
        }
        Ok(())
    }

    /// `work` gives the answer itself, unless it fails.
    fn meanwhile(&self, id: &Value, work: impl Future<Output = Result<()>> + Send + 'static) {
        let (id, peer) = (id.clone(), self.0.peer.clone());
        self.0.answering.spawn(async move {
            let outcome = AssertUnwindSafe(work).catch_unwind().await;
            if let Err(error) = outcome.unwrap_or_else(|_| Err(Error::internal("the request crashed"))) {
                peer.respond(&id, Err::<(), _>(error));
            }
        });
    }

    /// A client that wants another version is told this one, and decides for itself.
    fn initialize(&self, request: &InitializeRequest) -> InitializeResponse {
        self.0.shows_buffers.store(request.client_capabilities.fs.read_text_file, Ordering::Relaxed);
        self.0.is_initialized.store(true, Ordering::Relaxed);
        let sessions =
            SessionCapabilities::new().list(SessionListCapabilities::new()).close(SessionCloseCapabilities::new());
        let capabilities = AgentCapabilities::new()
            .load_session(true)
            .prompt_capabilities(PromptCapabilities::new().image(true).embedded_context(true))
            .mcp_capabilities(McpCapabilities::new().http(true).sse(true))
            .session_capabilities(sessions);
        let belay = Implementation::new("belay", env!("CARGO_PKG_VERSION")).title("Belay");
        InitializeResponse::new(ProtocolVersion::V1).agent_capabilities(capabilities).agent_info(belay)
    }

    async fn new_session(self, id: Value, request: NewSessionRequest) -> Result<()> {
        check_extras(&request.additional_directories, request.system_prompt.is_some())?;
        let servers = entries(request.mcp_servers)?;
        let folder = Folder::open(request.cwd).await?;
        let workspace = self.0.engine.workspace(&folder.real).await?;
        let mode = self.0.engine.state_for(None).await?.default_mode;
        let creator = workspace.clone();
        let chat = blocking(move || {
            let chat = creator.empty_chat()?;
            chat.set_mode(mode).map(|()| chat)
        })
        .await?;
        let session = self.open(Opening { chat, workspace, folder, servers }).await?;
        let choices = session.choices();
        let response = NewSessionResponse::new(session.id()).modes(choices.modes()).config_options(choices.options());
        self.0.peer.respond(&id, Ok(response));
        // Only now does the client know the session.
        session.offer_commands().await;
        Ok(())
    }

    async fn load_session(self, id: Value, request: LoadSessionRequest) -> Result<()> {
        check_extras(&request.additional_directories, request.system_prompt.is_some())?;
        let servers = entries(request.mcp_servers)?;
        let folder = Folder::open(request.cwd).await?;
        let (engine, chat_id) = (self.0.engine.clone(), request.session_id.0.clone());
        let chat = blocking(move || {
            let chat = engine.chat(&chat_id)?;
            // One without a message is in no list either, and has no title yet.
            if chat.summary()?.is_none() && !chat.title()?.is_empty() {
                let message =
                    "That chat was deleted, or is a sub-task. Choose another, or restore it in Belay's window.";
                return Err(Error::new(ErrorCode::NotFound, message));
            }
            Ok(chat)
        })
        .await?;
        let workspace = chat.workspace().await?;
        if workspace.path() != folder.real {
            let own = workspace.path().display();
            return Err(invalid(format!("That chat works in {own}. Open that folder, and load it there.")));
        }
        if let Ok(open) = self.session(&request.session_id) {
            open.prompts.wait_until_idle().await?;
        }
        let session = self.open(Opening { chat, workspace, folder, servers }).await?;
        let choices = session.choices();
        self.0
            .peer
            .respond(&id, Ok(LoadSessionResponse::new().modes(choices.modes()).config_options(choices.options())));
        session.offer_commands().await;
        Ok(())
    }

    async fn open(&self, opening: Opening) -> Result<Arc<Session>> {
        let Shared { engine, peer, models, sessions, .. } = &*self.0;
        let session = Arc::new(Session::open(engine, peer, opening, models.offer(engine).await).await?);
        let replaced = sessions.lock().insert(session.id(), session.clone());
        if let Some(replaced) = replaced {
            replaced.close().await;
        }
        Ok(session)
    }

    async fn list(self, id: Value, params: Value) -> Result<()> {
        self.0.peer.respond(&id, list_sessions(&self.0.engine, parse(params)?).await);
        Ok(())
    }

    async fn close_session(self, id: Value, request: CloseSessionRequest) -> Result<()> {
        let session = self.session(&request.session_id)?;
        self.0.sessions.lock().remove(&request.session_id);
        session.close().await;
        self.0.peer.respond(&id, Ok(CloseSessionResponse::new()));
        Ok(())
    }

    fn prompt(&self, id: &Value, request: PromptRequest) -> Result<()> {
        let session = self.session(&request.session_id)?;
        let prompting = session.prompts.take(id)?;
        let shows_buffers = self.0.shows_buffers.load(Ordering::Relaxed);
        let (peer, answer_id) = (self.0.peer.clone(), id.clone());
        self.meanwhile(id, async move {
            let outcome = session.prompt(&prompting, request.prompt, shows_buffers).await;
            // The client may send its next prompt the moment that it has this answer.
            prompting.ending.cancel();
            peer.respond(&answer_id, outcome.map(PromptResponse::new));
            Ok(())
        });
        Ok(())
    }

    async fn set_mode(&self, request: SetSessionModeRequest) -> Result<SetSessionModeResponse> {
        self.session(&request.session_id)?.set_mode(&request.mode_id.0).await?;
        Ok(SetSessionModeResponse::new())
    }

    async fn set_option(&self, request: SetSessionConfigOptionRequest) -> Result<SetSessionConfigOptionResponse> {
        let session = self.session(&request.session_id)?;
        let value =
            request.value.as_value_id().ok_or_else(|| invalid("No option is a switch. Name a value.".into()))?;
        session.set_option(&request.config_id.0, &value.0).await?;
        Ok(SetSessionConfigOptionResponse::new(session.choices().options()))
    }

    fn session(&self, id: &SessionId) -> Result<Arc<Session>> {
        let message = || format!("The session {id} is not open. Load it, or start a new one.");
        self.0.sessions.lock().get(id).cloned().ok_or_else(|| Error::new(ErrorCode::NotFound, message()))
    }

    async fn close_all(&self) {
        let sessions = std::mem::take(&mut *self.0.sessions.lock());
        join_all(sessions.values().map(|session| session.close())).await;
    }
}

fn parse<T: DeserializeOwned>(params: Value) -> Result<T> {
    let params = if params.is_null() { json!({}) } else { params };
    serde_path_to_error::deserialize(params)
        .map_err(|error| invalid(format!("The `params` are wrong: {error}. Send them as version 1 of ACP has them.")))
}

/// `initialize` offers neither, so to go on without them would mislead.
fn check_extras(additional_directories: &[PathBuf], has_system_prompt: bool) -> Result<()> {
    if !additional_directories.is_empty() {
        return Err(invalid(
            "A session has one folder. Name others under `additionalDirectories` in the settings.".into(),
        ));
    }
    if has_system_prompt {
        return Err(invalid("Belay takes no system prompt from the client. Put it in AGENTS.md.".into()));
    }
    Ok(())
}

fn invalid(message: String) -> Error {
    Error::new(ErrorCode::InvalidArguments, message)
}
