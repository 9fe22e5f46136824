//! Starting a turn. Each one, also one that a queued message opens, takes its configuration here, once.

use std::sync::Arc;

use belay_agent::policy::{Mode, Rule};
use belay_agent::{NextOptions, Opening, REVIEWER, TurnOptions};
use belay_base::{ChatId, Error, ErrorCode, Result, blocking};
use belay_llm::EFFORTS;

use crate::attachments::parts;
use crate::{Chat, Engine, ModelChoice, Preferences, Workspace};

const MAX_MESSAGE_BYTES: usize = 5_000_000;
const TITLE_LETTERS: usize = 80;
const DEFAULT_RETRIES: u32 = 5;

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
    /// These two become the chat's own, as by [`Chat::set_model`].
    pub model: Option<ModelChoice>,
    pub effort: Option<String>,
    /// With this, they hold for this turn alone.
    pub keeps_own_model: bool,
    /// Messages that are queued during the turn wait for the user. For a host that ends with the turn.
    pub leaves_queue: bool,
    /// Also for such a host: the turn waits for the jobs whose end the model waits for, and stops the others.
    pub outlasts_jobs: bool,
    /// A new chat gets a worktree of its own.
    pub worktree: bool,
}

impl Request {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub(crate) fn check(&self) -> Result<()> {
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
        if !request.worktree {
            return self.send(None, request, None).await;
        }
        self.start_in_worktrees(vec![request]).await?.pop().ok_or_else(|| Error::internal("no chat was started"))
    }

    /// A chat without a message. It is in no list until its first one, which also gives it its title. It blocks.
    pub fn empty_chat(&self) -> Result<Chat> {
        self.engine.chat(&self.engine.0.chats.store.create_chat(&self.place(), "", None)?)
    }

    /// The model gets `note` after the message.
    pub(crate) async fn send(&self, chat_id: Option<ChatId>, request: Request, note: Option<String>) -> Result<Chat> {
        request.check()?;
        let options = self.turn_options(chat_id.clone(), &request).await?;
        self.send_with(options, chat_id, request, note).await
    }

    pub(crate) async fn send_with(
        &self,
        options: TurnOptions,
        chat_id: Option<ChatId>,
        request: Request,
        note: Option<String>,
    ) -> Result<Chat> {
        let mut for_model = options.extensions.expand(&request.text).await?;
        if let Some(note) = note {
            for_model = Some(format!("{}\n\n{note}", for_model.as_deref().unwrap_or(&request.text)));
        }
        self.blocking(move |workspace| {
            let Request { text, images, model, effort, keeps_own_model, leaves_queue, .. } = request;
            let (images, engine) = (parts(&images)?, &workspace.engine);
            let store = &engine.0.chats.store;
            let id = chat_id.map_or_else(|| store.create_chat(&workspace.place(), &title(&text), None), Ok)?;
            if engine.catalogue().title(&id)?.is_empty() {
                engine.catalogue().set_title(&id, &title(&text))?;
            }
            if !keeps_own_model && (model.is_some() || effort.is_some()) {
                let _idle = store.lock_idle(&id)?;
                let (old_model, old_effort) = engine.catalogue().model(&id)?;
                engine.catalogue().set_model(&id, model.or(old_model).as_ref(), effort.or(old_effort).as_deref())?;
            }
            let next = (!leaves_queue).then(|| workspace.next_options(&id));
            let opening = Opening::Message { text, for_model, images };
            engine.0.chats.start(&id, workspace.checkout.clone(), opening, options, next)?;
            engine.chat(&id)
        })
        .await
    }

    /// A turn that no new message opens runs in the chat's own mode.
    pub(crate) async fn go_on(&self, chat_id: ChatId, opening: Opening) -> Result<()> {
        let options = self.options_as_before(chat_id.clone()).await?;
        let (chats, checkout, next) = (self.engine.0.chats.clone(), self.checkout.clone(), self.next_options(&chat_id));
        blocking(move || chats.start(&chat_id, checkout, opening, options, Some(next))).await
    }

    /// Finds a missing model or key before anything is made for the request.
    pub(crate) async fn check_models(&self, request: &Request) -> Result<()> {
        let (model, effort) = (request.model.clone(), request.effort.clone());
        let load = move |workspace: &Self| {
            workspace.engine.check_own_model(model.as_ref(), effort.as_deref())?;
            let settings = workspace.load_configuration()?.settings;
            Ok((model.map_or_else(|| workspace.engine.model(&settings), Ok)?, settings))
        };
        let (choice, settings) = self.blocking(load).await?;
        self.engine.client(&settings, &choice, request.effort.clone()).await.map(drop)
    }

    fn next_options(&self, chat_id: &ChatId) -> NextOptions {
        let (workspace, chat_id) = (self.clone(), chat_id.clone());
        Box::new(move || {
            let (workspace, chat_id) = (workspace.clone(), chat_id.clone());
            Box::pin(async move { workspace.options_as_before(chat_id).await })
        })
    }

    async fn options_as_before(&self, chat_id: ChatId) -> Result<TurnOptions> {
        let id = chat_id.clone();
        let mode = self.engine.blocking(move |engine| engine.0.chats.store.mode(&id)).await?;
        self.turn_options(Some(chat_id), &Request { mode: Some(mode), ..Request::default() }).await
    }

    pub(crate) async fn turn_options(&self, chat_id: Option<ChatId>, request: &Request) -> Result<TurnOptions> {
        let (model, effort) = (request.model.clone(), request.effort.clone());
        let load = move |workspace: &Self| {
            let engine = &workspace.engine;
            engine.check_own_model(model.as_ref(), effort.as_deref())?;
            // The model must not read half an undo. If this fails, its first edit or command says why.
            let _ = workspace.checkout.journal.finish_cut_writes();
            let (own_model, own_effort) =
                chat_id.map(|id| engine.catalogue().model(&id)).transpose()?.unwrap_or_default();
            Ok((workspace.take_configuration()?, model.or(own_model), effort.or(own_effort)))
        };
        let ((settings, mut extensions), own_model, effort) = self.blocking(load).await?;
        let preferences = Preferences::of(&settings);
        let (model, fallback) = if self.engine.is_tour(self.path()) {
            (crate::tour::stand_in()?, None)
        } else {
            let choice = own_model.map_or_else(|| self.engine.model(&settings), Ok)?;
            let model = self.engine.client(&settings, &choice, effort).await?;
            match preferences.fallback_model.filter(|fallback| *fallback != choice) {
                Some(fallback) => (model, Some(self.engine.client(&settings, &fallback, None).await?)),
                None => (model, None),
            }
        };
        extensions.agents.insert(REVIEWER.into(), self.reviewer(model.context_window()).into());
        self.checkout.start_first_look();
        Ok(TurnOptions {
            model,
            fallback,
            mode: request.mode.unwrap_or(preferences.default_mode),
            allow: request.allow.clone(),
            max_steps: request.max_steps.unwrap_or(preferences.max_steps),
            retries: request.retries.or(settings.retries).unwrap_or(DEFAULT_RETRIES),
            spending_limit_usd: preferences.spending_limit_usd,
            outlasts_jobs: request.outlasts_jobs,
            leaves_jobs: false,
            rehearses: preferences.rehearse_commands,
            extensions: Arc::new(extensions),
            permissions: self.open.permissions.clone(),
        })
    }
}

impl Engine {
    pub(crate) fn check_own_model(&self, model: Option<&ModelChoice>, effort: Option<&str>) -> Result<()> {
        if let Some(effort) = effort.filter(|effort| !EFFORTS.contains(effort)) {
            let message = format!("`{effort}` is no effort. Use one of: {}.", EFFORTS.join(", "));
            return Err(Error::new(ErrorCode::InvalidArguments, message));
        }
        model.map_or(Ok(()), |model| self.check_model(model))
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
