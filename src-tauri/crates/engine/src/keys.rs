//! API keys: in the OS keyring, or in memory where there is none.

use std::collections::HashMap;
use std::time::Duration;

use belay_base::blocking;
use parking_lot::Mutex;
use serde::Serialize;
use ts_rs::TS;

const SERVICE: &str = "Belay";
/// In UTF-16. Windows holds no more in one entry, and a server's tokens are often longer.
const PIECE_UNITS: usize = if cfg!(windows) { 1_280 } else { usize::MAX };
const MARK: char = '\u{1}';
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
        let found = (read_pieces(label).await?, KeySource::Keyring);
        self.0.lock().insert(label.into(), found.clone());
        Some(found)
    }

    pub async fn set(&self, label: &str, key: String) {
        let mut stored = Some(());
        // The first piece goes last, since it says how many there are.
        for (at, piece) in pieces(&key, PIECE_UNITS).into_iter().enumerate().rev() {
            stored = stored.and(in_keyring(&piece_label(label, at), move |entry| entry.set_password(&piece)).await);
        }
        self.0.lock().insert(label.into(), (key, stored.map_or(KeySource::Session, |()| KeySource::Keyring)));
    }

    /// One that only this run has stays.
    pub fn forget_copy(&self, label: &str) {
        self.0.lock().retain(|known, (_, source)| known != label || *source != KeySource::Keyring);
    }

    pub async fn remove(&self, label: &str) {
        self.0.lock().remove(label);
        for at in 0.. {
            if in_keyring(&piece_label(label, at), |entry| entry.delete_credential()).await.is_none() {
                break;
            }
        }
    }
}

/// Why the keyring can't be used. One that answers may still have nowhere to store, so this stores and removes a word.
pub(crate) async fn keyring_problem() -> Option<String> {
    let ask = || {
        if let Err(error) = keyring::Entry::store_status() {
            return Ok(Some(error.to_string()));
        }
        let entry = keyring::Entry::new(SERVICE, &format!("check {}", std::process::id()));
        let tried = entry.and_then(|entry| entry.set_password("check").and_then(|()| entry.delete_credential()));
        Ok(tried.err().map(|error| format!("{error}. If it runs, give it a default keyring, and unlock that.")))
    };
    blocking(ask).await.unwrap_or_else(|error| Some(error.message))
}

/// A key that fits is stored as it is. A longer one starts with its number of pieces, between two [`MARK`]s.
fn pieces(key: &str, most_units: usize) -> Vec<String> {
    if key.encode_utf16().count() <= most_units {
        return vec![key.into()];
    }
    let letters: Vec<_> = key.chars().collect();
    // A letter takes up to two units.
    let rest: Vec<_> = letters.chunks(most_units / 2).map(String::from_iter).collect();
    [format!("{MARK}{}{MARK}", rest.len())].into_iter().chain(rest).collect()
}

async fn read_pieces(label: &str) -> Option<String> {
    let read = async |at| in_keyring(&piece_label(label, at), |entry| entry.get_password()).await;
    let first = read(0).await?;
    let Some(count) = further_pieces(&first) else { return Some(first) };
    let mut key = String::new();
    for at in 1..=count {
        key += &read(at).await?;
    }
    Some(key)
}

fn further_pieces(first: &str) -> Option<usize> {
    first.strip_prefix(MARK)?.strip_suffix(MARK)?.parse().ok()
}

fn piece_label(label: &str, at: usize) -> String {
    if at == 0 { label.into() } else { format!("{label} ({at})") }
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

#[cfg(test)]
mod tests {
    use super::{further_pieces, pieces};

    #[test]
    fn a_long_key_is_stored_in_pieces_that_fit_and_a_short_one_as_it_is() {
        let key = "token 😀 ".repeat(500);
        let stored = pieces(&key, 1_280);
        assert!(stored.iter().all(|piece| piece.encode_utf16().count() <= 1_280));
        assert_eq!((further_pieces(&stored[0]), stored[1..].concat()), (Some(stored.len() - 1), key));
        assert_eq!((pieces("12", 1_280), further_pieces("12")), (vec!["12".into()], None));
    }
}
