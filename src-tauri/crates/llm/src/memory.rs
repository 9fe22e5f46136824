//! What Belay keeps about models between runs. All of it can be learned again, so a damaged file counts as none.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use belay_base::{Error, ErrorCode, Result, blocking};
use reqwest::{Method, Request};
use serde::{Deserialize, Serialize};

use crate::account::parse_url;
use crate::{Account, Catalogue, ModelInfo, http, portable};

const CATALOGUE: &str = "catalogue.tsv";
const NOTES: &str = "learned";
const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// A provider may come to take what it refused.
const REFUSAL_DAYS: u32 = 30;

/// The default keeps nothing.
#[derive(Clone, Default)]
pub struct Memory {
    folder: Option<PathBuf>,
}

/// About one model at one address.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Notes {
    /// When each parameter was refused, by its label.
    pub refused: BTreeMap<String, SystemTime>,
    /// The most output tokens, as a refusal named them.
    pub output_limit: Option<u64>,
    pub listed: Option<Listed>,
}

/// What the provider said of the model.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Listed {
    pub at: SystemTime,
    pub model: Option<ModelInfo>,
    pub stands_for: Option<String>,
}

impl Memory {
    pub fn in_folder(folder: PathBuf) -> Self {
        Self { folder: Some(folder) }
    }

    /// Downloads models.dev's data, forgets what was learned of each model, and gives the number of models.
    pub async fn refresh_catalogue(&self, url: &str) -> Result<usize> {
        let kept = "The catalogue stays as it was.";
        let data = http::json(Request::new(Method::GET, parse_url(url)?), None).await.map_err(|failure| {
            let message = format!("{url} gave no catalogue ({}). {kept} Try again later.", failure.cause());
            Error::new(ErrorCode::Network, message)
        })?;
        let Catalogue { lines } = Catalogue::extract(&data);
        let count = lines.lines().count();
        let Some(folder) = self.folder.clone().filter(|_| count > 0) else {
            return Err(Error::new(ErrorCode::Provider, format!("{url} names no model. {kept} Try again later.")));
        };
        blocking(move || {
            replace(&folder, CATALOGUE, lines.as_bytes())?;
            match std::fs::remove_dir_all(folder.join(NOTES)) {
                Err(error) if error.kind() != std::io::ErrorKind::NotFound => Err(Error::io(folder.display(), &error)),
                _ => Ok(count),
            }
        })
        .await
    }

    pub(crate) async fn catalogue(&self) -> Catalogue {
        Catalogue { lines: self.read(CATALOGUE.into()).await.unwrap_or_default() }
    }

    pub(crate) async fn notes(&self, account: &Account, model: &str) -> Notes {
        let text = self.read(Path::new(NOTES).join(file_name(account, model))).await;
        let mut notes: Notes = text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
        let is_within = |at: SystemTime, span| at.elapsed().is_ok_and(|age| age < span);
        notes.refused.retain(|_, at| is_within(*at, DAY * REFUSAL_DAYS));
        notes.listed.take_if(|listed| !is_within(listed.at, DAY));
        notes
    }

    /// A failure only means that the next run learns it again.
    pub(crate) async fn keep(&self, account: &Account, model: &str, notes: Notes) {
        let Some(folder) = self.folder.as_ref().map(|folder| folder.join(NOTES)) else { return };
        let name = file_name(account, model);
        let write = move || replace(&folder, &name, &serde_json::to_vec(&notes).map_err(Error::internal)?);
        if let Err(error) = blocking(write).await {
            tracing::warn!(code = ?error.code, "what was learned of a model could not be kept");
        }
    }

    async fn read(&self, name: PathBuf) -> Option<String> {
        let path = self.folder.as_ref()?.join(name);
        blocking(move || Ok(std::fs::read_to_string(path).ok())).await.ok()?
    }
}

fn file_name(account: &Account, model: &str) -> String {
    let address = account.base_url.as_deref().unwrap_or_default();
    format!("{}-{:08x}.json", portable::name(&format!("{}-{model}", account.provider)), portable::hash(address))
}

/// Another process sees the old file or the new one.
fn replace(folder: &Path, name: &str, content: &[u8]) -> Result<()> {
    let write = || {
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(content)?;
        file.persist(folder.join(name)).map(drop).map_err(|failed| failed.error)
    };
    write().map_err(|error| Error::io(folder.display(), &error))
}
