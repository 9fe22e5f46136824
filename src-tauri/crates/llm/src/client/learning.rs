//! Finding out about a model before a turn: from what was kept, from a local server, or from the provider's listing.

use std::time::SystemTime;

use belay_base::{ErrorCode, Result};
use tokio::time::timeout;

use super::{Client, Progress};
use crate::local::{self, PROBE_LIMIT};
use crate::memory::{Listed, Notes};
use crate::{Catalogue, ModelInfo, Provider, listing};

const BEDROCK_PROFILE: &str = ":application-inference-profile/";

impl Client {
    /// It never fails. A hosted provider is asked only about a model that the catalogue lacks, and once a day.
    pub async fn prepare(&self, on: &mut (dyn FnMut(Progress) + Send)) {
        if self.script.is_some() {
            return;
        }
        let (account, id) = (&self.server.account, self.origin().model);
        let catalogue = self.memory.catalogue().await;
        let mut model = catalogue.model(account.provider, &id);
        let mut notes = self.memory.notes(account, &id).await;
        let local = local::probe(&self.server, &id, on).await;
        let mut limit = local.and_then(|local| local.context_window);
        if local.is_none() && !model.is_catalogued {
            let listed = self.listed(&catalogue, &id, &mut notes).await;
            let guessed = model.context_window;
            model = self.as_listed(&catalogue, model, listed);
            // vLLM names the size that it has loaded.
            limit = model.context_window.filter(|size| account.is_local() && Some(*size) != guessed);
        }
        let mut known = self.known.lock();
        notes.refused.append(&mut known.notes.refused);
        known.limit = limit.or(known.limit);
        (known.model, known.local, known.notes) = (model, local, notes);
    }

    async fn listed(&self, catalogue: &Catalogue, id: &str, notes: &mut Notes) -> Option<Listed> {
        let account = &self.server.account;
        // Such a server may be started again with another size.
        let may_change =
            account.is_local() && matches!(account.provider, Provider::OpenAiCompatible | Provider::OpenAi);
        if notes.listed.is_some() {
            return notes.listed.clone();
        }
        let listed = match timeout(PROBE_LIMIT, self.ask_about(catalogue, id)).await.ok()? {
            Ok(listed) => listed?,
            Err(error) if error.code == ErrorCode::Network => return None,
            Err(_) => Listed { at: SystemTime::now(), model: None, stands_for: None },
        };
        if !may_change {
            notes.listed = Some(listed.clone());
            self.memory.keep(account, id, notes.clone()).await;
        }
        Some(listed)
    }

    /// None where the provider would say nothing of use.
    async fn ask_about(&self, catalogue: &Catalogue, id: &str) -> Result<Option<Listed>> {
        let account = &self.server.account;
        let mut listed = Listed { at: SystemTime::now(), model: None, stands_for: None };
        match account.provider {
            Provider::Bedrock if id.contains(BEDROCK_PROFILE) => {
                listed.stands_for = listing::model_of_profile(&self.server, id).await?;
            }
            Provider::Bedrock | Provider::Vertex | Provider::Azure | Provider::Ollama | Provider::LmStudio => {
                return Ok(None);
            }
            Provider::OpenAi | Provider::DeepSeek if account.is_official() => return Ok(None),
            _ => listed.model = listing::list(&self.server, catalogue).await?.into_iter().find(|model| model.id == id),
        }
        Ok(Some(listed))
    }

    fn as_listed(&self, catalogue: &Catalogue, guessed: ModelInfo, listed: Option<Listed>) -> ModelInfo {
        let (model, stands_for) = listed.map_or((None, None), |listed| (listed.model, listed.stands_for));
        if guessed.id.contains(BEDROCK_PROFILE) {
            // Most such profiles are Claude's, and what another model refuses is left out.
            let stands_for = stands_for.unwrap_or("claude".into());
            let behind = catalogue.model(self.server.account.provider, &stands_for);
            return ModelInfo { id: guessed.id, stands_for: Some(stands_for), ..behind };
        }
        model.map_or(guessed.clone(), |model| ModelInfo { thinking_budget: guessed.thinking_budget, ..model })
    }
}
