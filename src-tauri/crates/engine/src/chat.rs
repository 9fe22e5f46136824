use std::path::PathBuf;

use belay_agent::policy::{Mode, Rule};
use belay_agent::{Event, Opening, Page, Transcript, TurnOptions};
use belay_base::{Error, ErrorCode, Result};
use belay_shell::Access;

use crate::attachments::parts;
use crate::settings::Settings;
use crate::{Engine, Preferences, Workspace};

const MAX_MESSAGE_BYTES: usize = 5_000_000;
const TITLE_LETTERS: usize = 80;
const DEFAULT_RETRIES: u32 = 5;

/// A stored chat. It belongs to one workspace.
#[derive(Clone)]
pub struct Chat {
    pub(crate) engine: Engine,
    pub(crate) id: String,
    pub(crate) root: PathBuf,
}

/// A message, and how its turn runs. What is None comes from the settings.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    pub text: String,
    /// Up to 20 PNG, JPEG, WebP, GIF or BMP files. Large ones are scaled down.
    pub images: Vec<Vec<u8>>,
    pub mode: Option<Mode>,
    /// `allow` rules for this turn alone.
    pub allow: Vec<Rule>,
    pub max_steps: Option<u32>,
    /// Further attempts after a failed model request.
    pub retries: Option<u32>,
}

impl Request {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    async fn prepare(&self, workspace: &Workspace) -> Result<(Opening, TurnOptions)> {
        self.check()?;
        let settings = workspace.apply_settings()?;
        let extensions = workspace.site.extensions.read().clone();
        let for_model = extensions.expand(&self.text).await?;
        let images = self.images.clone();
        let images = belay_tools::blocking(move || parts(&images)).await?;
        let options = workspace.turn_options(self, settings).await?;
        Ok((Opening::Message { text: self.text.clone(), for_model, images }, options))
    }

    fn check(&self) -> Result<()> {
        let invalid = |message: String| Error::new(ErrorCode::InvalidArguments, message);
        if self.text.trim().is_empty() {
            return Err(invalid("The message is empty. Say what you want done.".into()));
        }
        if self.text.len() > MAX_MESSAGE_BYTES {
            return Err(invalid("The message is longer than 5 MB. Save it in the workspace and name the file.".into()));
        }
        self.allow.iter().try_for_each(|rule| rule.check().map_err(|cause| invalid(format!("Wrong rule: {cause}."))))
    }
}

impl Workspace {
    /// Starts a new chat with its first turn, and returns once the message is stored.
    pub async fn start_chat(&self, request: Request) -> Result<Chat> {
        let (opening, options) = request.prepare(self).await?;
        let chats = &self.engine.0.chats;
        let id = chats.store.create_chat(self.path(), &title(&request.text), None)?;
        chats.start(&id, self.site.clone(), opening, options)?;
        self.engine.chat(&id)
    }

    async fn turn_options(&self, request: &Request, settings: Settings) -> Result<TurnOptions> {
        let preferences = Preferences::of(&settings);
        let (model, fallback) = if self.engine.is_tour(self.path()) {
            (crate::tour::stand_in()?, None)
        } else {
            let choice = self.engine.model(&settings)?;
            let model = self.engine.client(&settings, &choice).await?;
            match preferences.fallback_model.filter(|fallback| *fallback != choice) {
                Some(fallback) => (model, Some(self.engine.client(&settings, &fallback).await?)),
                None => (model, None),
            }
        };
        self.site.start_first_look(&self.engine.0.closing);
        Ok(TurnOptions {
            model,
            fallback,
            mode: request.mode.unwrap_or(preferences.default_mode),
            allow: request.allow.clone(),
            max_steps: request.max_steps.unwrap_or(preferences.max_steps),
            retries: request.retries.or(settings.retries).unwrap_or(DEFAULT_RETRIES),
            spending_limit_usd: preferences.spending_limit_usd,
        })
    }
}

impl Chat {
    pub fn id(&self) -> &str {
        &self.id
    }

    pub async fn workspace(&self) -> Result<Workspace> {
        self.engine.workspace(&self.root).await
    }

    /// Starts a turn, and returns once the message is stored. Fails with `chat_busy` while one runs, in any process.
    pub async fn send(&self, request: Request) -> Result<()> {
        let workspace = self.workspace().await?;
        let (opening, options) = request.prepare(&workspace).await?;
        self.engine.0.chats.start(&self.id, workspace.site, opening, options)
    }

    /// Adds a message while a turn runs. If it `steers`, the model gets it at its next step. Otherwise it opens a turn
    /// once the running one is done. If no turn runs, the oldest message that waits opens one now.
    pub async fn enqueue(&self, text: &str, steers: bool) -> Result<()> {
        Request::new(text).check()?;
        self.engine.0.chats.enqueue(&self.id, text, steers)?;
        self.send_queued().await.or_else(|error| match error.code {
            ErrorCode::ChatBusy => Ok(()),
            _ => Err(error),
        })
    }

    /// Opens a turn with the oldest message that waits, if there is one.
    pub async fn send_queued(&self) -> Result<()> {
        self.start(Opening::Queued, &self.as_before()?).await
    }

    /// Takes a message out of the queue.
    pub fn dequeue(&self, id: &str) -> Result<()> {
        self.engine.0.chats.dequeue(&self.id, id)
    }

    /// Starts a turn that runs the command of an earlier call again, approved at `access`.
    pub async fn rerun(&self, call_id: &str, access: Access) -> Result<()> {
        self.start(Opening::Rerun { call_id: call_id.into(), access }, &self.as_before()?).await
    }

    /// Ends the turn that this process runs, if any. A `finished` event follows.
    pub fn stop(&self) {
        self.engine.0.chats.stop(&self.id);
    }

    /// Holds from the running turn's next call on.
    pub fn set_mode(&self, mode: Mode) -> Result<()> {
        self.engine.0.chats.set_mode(&self.id, mode)
    }

    pub async fn transcript(&self) -> Result<Transcript> {
        let chat = self.clone();
        belay_tools::blocking(move || chat.engine.0.chats.transcript(&chat.id, false)).await
    }

    /// The transcript's last turns. It takes the same time however long the chat is.
    pub async fn last_page(&self) -> Result<Transcript> {
        let chat = self.clone();
        belay_tools::blocking(move || chat.engine.0.chats.transcript(&chat.id, true)).await
    }

    /// The turns before a page. `end` is that page's `earlier`.
    pub async fn page(&self, end: i64) -> Result<Page> {
        let chat = self.clone();
        belay_tools::blocking(move || chat.engine.0.chats.page(&chat.id, Some(end))).await
    }

    /// Of all that came before a page, the events that have a cost or a to-do list.
    pub async fn totals(&self, end: i64) -> Result<Vec<Event>> {
        let chat = self.clone();
        belay_tools::blocking(move || chat.engine.0.chats.totals(&chat.id, end)).await
    }

    fn as_before(&self) -> Result<Request> {
        Ok(Request { mode: Some(self.engine.0.chats.store.mode(&self.id)?), ..Request::default() })
    }

    async fn start(&self, opening: Opening, request: &Request) -> Result<()> {
        let workspace = self.workspace().await?;
        let options = workspace.turn_options(request, workspace.apply_settings()?).await?;
        self.engine.0.chats.start(&self.id, workspace.site, opening, options)
    }
}

/// The first line, cut after a word where it has words.
fn title(message: &str) -> String {
    let line = message.trim().lines().next().unwrap_or_default();
    let Some((end, _)) = line.char_indices().nth(TITLE_LETTERS) else { return line.into() };
    let start = line.split_at(end).0;
    let words = start.rsplit_once(' ').map(|(words, _)| words).filter(|words| words.len() > end / 2);
    format!("{}…", words.unwrap_or(start).trim_end())
}
