//! What a turn shares with its sub-tasks: the workspace, the model, the gate's chat, Stop and the budget.

use std::sync::Arc;

use belay_journal::Author;
use belay_llm::Client;
use belay_tools::Registry;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::policy::{Mode, Rule};
use crate::{Bus, Finish, Site, Store};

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
}

#[derive(Clone)]
pub(crate) struct Errand {
    /// The user's chat. Its mode and rules hold, it shows the approvals, and the journal files changes under it.
    pub chat_id: String,
    pub turn_id: String,
    pub site: Arc<Site>,
    pub store: Arc<Store>,
    pub bus: Arc<Bus>,
    pub built_in: Arc<Registry>,
    pub options: TurnOptions,
    pub cancel: CancellationToken,
    pub budget: Arc<Budget>,
}

/// Steps and dollars spent.
#[derive(Default)]
pub(crate) struct Budget(Mutex<(u32, f64)>);

impl Budget {
    pub fn spend(&self, usd: Option<f64>) {
        self.0.lock().1 += usd.unwrap_or(0.0);
    }
}

impl Errand {
    /// The same, for another turn.
    pub fn anew(&self) -> Self {
        Self { turn_id: belay_base::new_id(), budget: Arc::default(), ..self.clone() }
    }

    pub fn author(&self, call_id: &str) -> Author {
        Author::call(&self.chat_id, &self.turn_id, call_id)
    }

    /// Takes a step from the budget, or names the limit that forbids it.
    pub fn take_step(&self) -> Option<Finish> {
        let (steps, usd) = &mut *self.budget.0.lock();
        if *steps >= self.options.max_steps {
            return Some(Finish::StepLimit);
        }
        *steps += 1;
        self.options.spending_limit_usd.filter(|limit| *usd >= *limit).map(|_| Finish::CostLimit)
    }
}
