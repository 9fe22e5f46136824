//! The models that the user's accounts offer.

use std::collections::HashMap;
use std::time::Duration;

use belay_engine::{Engine, Error, ErrorCode, ModelChoice, Result};
use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio::time::{Instant, timeout_at};

/// A session does not open until the lists are in.
const LIMIT: Duration = Duration::from_secs(4);

/// Each account's list, once it has given one.
#[derive(Default)]
pub(crate) struct Models(Mutex<HashMap<String, Vec<ModelChoice>>>);

#[derive(Clone, Default)]
pub(crate) struct ModelOffer {
    pub models: Vec<ModelChoice>,
    /// Why some are missing.
    pub problems: Vec<String>,
}

impl Models {
    pub async fn offer(&self, engine: &Engine) -> ModelOffer {
        let deadline = Instant::now() + LIMIT;
        let mut offer = ModelOffer::default();
        let accounts = in_time(deadline, engine.accounts()).await.unwrap_or_else(|error| {
            offer.problems.push(format!("The accounts could not be listed: {error}"));
            Vec::new()
        });
        let lists = join_all(accounts.iter().map(|account| in_time(deadline, self.of(engine, &account.name)))).await;
        for (account, list) in accounts.iter().zip(lists) {
            match list {
                Ok(models) => offer.models.extend(models),
                Err(error) => offer.problems.push(format!("{} did not list its models: {error}", account.name)),
            }
        }
        offer
    }

    async fn of(&self, engine: &Engine, account: &str) -> Result<Vec<ModelChoice>> {
        if let Some(known) = self.0.lock().get(account) {
            return Ok(known.clone());
        }
        let listed = engine.models(account).await?;
        let models: Vec<_> = listed.into_iter().map(|model| ModelChoice::new(account, model.id)).collect();
        self.0.lock().insert(account.into(), models.clone());
        Ok(models)
    }
}

async fn in_time<T>(deadline: Instant, work: impl Future<Output = Result<T>>) -> Result<T> {
    let late = || Error::new(ErrorCode::Timeout, "No answer came in 4 s. A new session tries again.");
    timeout_at(deadline, work).await.map_err(|_| late())?
}
