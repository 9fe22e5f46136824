//! What a turn shares with its sub-tasks: the checkout, the options, the user's chat, Stop and the budget.

use std::sync::Arc;

use belay_base::{ChatId, Notice, Result, TurnId, blocking, new_id};
use belay_llm::{Client, Reply};
use belay_tools::{AskUser, Registry};
use parking_lot::{Mutex, RwLock};
use tokio_util::sync::CancellationToken;

use crate::agent_kind::{AgentKind, Bounds, GENERAL_AGENT};
use crate::approval::{Approval, Subject};
use crate::bus::Bus;
use crate::checkout::Checkout;
use crate::event::Finish;
use crate::extensions::Extensions;
use crate::first_times::FirstTimes;
use crate::hooks::{Farewell, HookEvent, HookRunner, Hooks, Sessions};
use crate::log::Store;
use crate::policy::{Mode, Permissions, Rule};

/// The configuration as it was when the turn started.
#[derive(Clone)]
pub struct TurnOptions {
    pub model: Client,
    /// Takes over for the rest of the turn when `model` stays overloaded.
    pub fallback: Option<Client>,
    pub mode: Mode,
    /// Rules for this turn alone.
    pub allow: Vec<Rule>,
    pub max_steps: u32,
    pub retries: u32,
    pub spending_limit_usd: Option<f64>,
    /// The host ends with the turn, so the turn itself waits for jobs, and stops those that are left.
    pub outlasts_jobs: bool,
    /// With `outlasts_jobs`: those that are left go on, since the host stays, though it can't show a woken turn.
    pub leaves_jobs: bool,
    /// A command that asks is rehearsed at once.
    pub rehearses: bool,
    pub extensions: Arc<Extensions>,
    /// The one part that can change in mid-turn, as when the user answers "always allow".
    pub permissions: Arc<RwLock<Permissions>>,
}

#[derive(Clone)]
pub(crate) struct TurnContext {
    /// The user's chat. Its mode and rules hold, it shows the approvals, and the journal files changes under it.
    pub chat_id: ChatId,
    pub turn_id: TurnId,
    pub checkout: Arc<Checkout>,
    pub store: Arc<Store>,
    pub bus: Arc<Bus>,
    pub built_in: Arc<Registry>,
    pub first_times: Arc<FirstTimes>,
    pub sessions: Arc<Sessions>,
    pub options: TurnOptions,
    pub cancel: CancellationToken,
    pub budget: Arc<Budget>,
    /// In a sub-task, its title.
    pub task: Option<String>,
    /// In a sub-task of a kind that the user defined.
    pub agent: Option<Arc<AgentKind>>,
}

/// Steps and dollars spent.
#[derive(Default)]
pub(crate) struct Budget(Mutex<(u32, f64)>);

impl Budget {
    pub fn spend(&self, usd: Option<f64>) {
        self.0.lock().1 += usd.unwrap_or(0.0);
    }
}

impl TurnContext {
    pub fn hook_runner(&self) -> HookRunner<'_> {
        let Self { checkout, chat_id, turn_id, cancel, .. } = self;
        let kind = self.agent.as_ref().map_or(GENERAL_AGENT, |agent| &agent.name);
        let (hooks, mode, agent) =
            (&self.options.extensions.hooks, self.options.mode, self.task.as_ref().map(|_| kind));
        HookRunner { hooks, checkout, session: self.sessions.of(chat_id), chat_id, turn_id, mode, agent, cancel }
    }

    /// Hands the chat's commands their variables, and keeps the hooks for its end.
    pub fn join_session(&self) {
        let (session, extensions) = (self.sessions.of(&self.chat_id), &self.options.extensions);
        let mut variables = extensions.variables.clone();
        variables.extend(session.exported.lock().clone());
        self.checkout.shell.set_variables(&self.chat_id, variables);
        let hooks = Hooks(extensions.hooks.at(HookEvent::SessionEnd).cloned().collect());
        let (checkout, turn_id) = (Arc::downgrade(&self.checkout), self.turn_id.clone());
        *session.farewell.lock() = Some(Farewell { hooks, checkout, turn_id });
    }

    /// If the message is a `/` command, what that allows and forbids holds for the rest of the turn.
    pub fn take_up(&mut self, message: &str) {
        if let Some((command, _)) = self.options.extensions.command(message) {
            self.options.allow.extend(command.allow.clone());
            self.narrow(&command.bounds);
        }
    }

    pub fn narrow(&mut self, bounds: &Bounds) {
        let extensions = Arc::make_mut(&mut self.options.extensions);
        extensions.restrictions.deny.extend(bounds.deny.clone());
        extensions.hooks.0.extend(bounds.guards.clone());
    }

    /// Switches to the model that the sub-task's kind names, with the chat's to fall back on. Says so if there is none.
    pub fn take_agents_model(&mut self) -> Option<Notice> {
        let agent = self.agent.as_ref()?;
        let name = agent.model.as_ref()?;
        let Some(model) = self.options.model.sibling(name) else {
            return Some(Notice::AgentKeepsModel { agent: agent.name.clone(), model: name.clone() });
        };
        self.options.fallback = Some(std::mem::replace(&mut self.options.model, model));
        None
    }

    /// For the questions of a call of `tool`.
    pub fn asker(&self, tool: &str) -> AskUser {
        let (bus, cancel, tool, task) = (self.bus.clone(), self.cancel.clone(), tool.to_owned(), self.task.clone());
        let (chat_id, workspace) = (self.chat_id.to_string(), self.checkout.files.root().display().to_string());
        Arc::new(move |question, options| {
            let asking = Approval {
                id: new_id(),
                chat_id: Some(chat_id.clone()),
                workspace: workspace.clone(),
                tool: tool.clone(),
                task: task.clone(),
                reason: String::new(),
                why: None,
                subject: Subject::Question { question, options },
                proposed_rules: Vec::new(),
            };
            let (bus, cancel) = (bus.clone(), cancel.clone());
            Box::pin(
                async move { bus.ask(asking, &cancel).await.ok()?.feedback.filter(|text| !text.trim().is_empty()) },
            )
        })
    }

    /// As they are now, since the user can change both in mid-turn.
    pub async fn mode_and_permissions(&self) -> Result<(Mode, Permissions)> {
        let (store, chat_id) = (self.store.clone(), self.chat_id.clone());
        let (mode, chat_rules) = blocking(move || Ok((store.mode(&chat_id)?, store.rules(&chat_id)?))).await?;
        let mut permissions = self.options.permissions.read().clone();
        permissions.allow.extend(chat_rules.into_iter().chain(self.options.allow.clone()));
        permissions.extend(self.options.extensions.restrictions.clone());
        let only_reads = self.agent.as_ref().is_some_and(|agent| agent.only_reads);
        Ok((if only_reads { Mode::Plan } else { mode }, permissions))
    }

    /// Takes a step from the budget, or names the limit that forbids it.
    pub fn take_step(&self) -> Option<Finish> {
        let budget = &mut *self.budget.0.lock();
        let limit = self.limit_at(*budget);
        budget.0 += 1;
        limit
    }

    /// Says once a chat that a spending limit can't count this model's replies.
    pub fn uncounted_spending(&self, reply: &Reply) -> Option<Notice> {
        let model = &self.options.model;
        let is_uncounted =
            self.options.spending_limit_usd.is_some() && reply.usage.cost_usd.is_none() && !model.is_free();
        let notice = Notice::SpendingNotCounted { model: model.origin().model };
        (is_uncounted && self.first_times.note(&self.chat_id, &notice)).then_some(notice)
    }

    pub fn has_step_left(&self) -> bool {
        self.limit_at(*self.budget.0.lock()).is_none()
    }

    fn limit_at(&self, (steps, usd): (u32, f64)) -> Option<Finish> {
        if steps >= self.options.max_steps {
            return Some(Finish::StepLimit);
        }
        self.options.spending_limit_usd.filter(|limit| usd >= *limit).map(|_| Finish::CostLimit)
    }
}
