//! API keys: in the OS keyring, or in memory where there is none.

use std::collections::HashMap;
use std::time::Duration;

use belay_base::blocking;
use parking_lot::Mutex;
use serde::Serialize;
use ts_rs::TS;

const SERVICE: &str = "Belay";
/// Long enough to type the keyring's password when it asks for it.
const KEYRING_LIMIT: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum KeySource {
    Keyring,
    Environment,
    /// There is no keyring, so the key lasts until Belay quits.
    Session,
    None,
}

/// Keys by label. Each is read from the keyring once.
#[derive(Default)]
pub(crate) struct Keys(Mutex<HashMap<String, (String, KeySource)>>);

impl Keys {
    pub async fn get(&self, label: &str) -> Option<(String, KeySource)> {
        if let Some(known) = self.0.lock().get(label) {
            return Some(known.clone());
        }
        let found = (in_keyring(label, |entry| entry.get_password()).await?, KeySource::Keyring);
        self.0.lock().insert(label.into(), found.clone());
        Some(found)
    }

    pub async fn set(&self, label: &str, key: String) {
        let copy = key.clone();
        let stored = in_keyring(label, move |entry| entry.set_password(&copy)).await;
        self.0.lock().insert(label.into(), (key, stored.map_or(KeySource::Session, |()| KeySource::Keyring)));
    }

    /// One that only this run has stays.
    pub fn forget_copy(&self, label: &str) {
        self.0.lock().retain(|known, (_, source)| known != label || *source != KeySource::Keyring);
    }

    pub async fn remove(&self, label: &str) {
        self.0.lock().remove(label);
        in_keyring(label, |entry| entry.delete_credential()).await;
    }
}

async fn in_keyring<T: Send + 'static>(
    label: &str,
    act: impl FnOnce(keyring::Entry) -> keyring::Result<T> + Send + 'static,
) -> Option<T> {
    let label = label.to_owned();
    let work = blocking(move || Ok(keyring::Entry::new(SERVICE, &label).and_then(act)));
    match tokio::time::timeout(KEYRING_LIMIT, work).await.ok()?.ok()? {
        Ok(value) => Some(value),
        Err(keyring::Error::NoEntry) => None,
        Err(error) => {
            tracing::warn!(%error, "the keyring is not usable");
            None
        }
    }
}
