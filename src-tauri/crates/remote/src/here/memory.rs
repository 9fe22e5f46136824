//! What the window keeps about hosts between runs, in `remote/hosts.json`. It holds no key.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use belay_base::{Error, Result};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::address::{is_address, split};

const MAX_RECENT: usize = 200;

pub(super) struct Memory {
    path: PathBuf,
    kept: Mutex<Kept>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Kept {
    /// Newest first. Folders of this machine are among them for the order's sake.
    pub recent: Vec<String>,
    /// By host, and then by account.
    pub consents: BTreeMap<String, BTreeMap<String, Consent>>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Consent {
    /// It had no secret, so there was nothing to ask.
    Used,
    Lent,
    Declined,
}

impl Memory {
    /// A damaged file is set aside. The user is then asked again for each key.
    pub fn open(folder: &Path) -> Self {
        let path = folder.join("hosts.json");
        let kept = fs::read(&path).ok().and_then(|bytes| {
            let set_aside = |error: &serde_json::Error| {
                tracing::warn!(%error, "hosts.json is damaged");
                let _ = fs::rename(&path, path.with_extension("damaged"));
            };
            serde_json::from_slice(&bytes).inspect_err(set_aside).ok()
        });
        Self { path, kept: Mutex::new(kept.unwrap_or_default()) }
    }

    pub fn get(&self) -> Kept {
        self.kept.lock().clone()
    }

    /// The change holds for this run even if it can't be saved.
    pub fn change(&self, change: impl FnOnce(&mut Kept)) -> Result<()> {
        let mut kept = self.kept.lock();
        let before = kept.clone();
        change(&mut kept);
        if *kept == before {
            return Ok(());
        }
        self.save(&kept).map_err(|error| Error::io(self.path.display(), &error))
    }

    fn save(&self, kept: &Kept) -> io::Result<()> {
        let folder = self.path.with_file_name("");
        fs::create_dir_all(&folder)?;
        let mut next = tempfile::NamedTempFile::new_in(folder)?;
        next.write_all(&serde_json::to_vec_pretty(kept)?)?;
        next.persist(&self.path)?;
        Ok(())
    }
}

impl Kept {
    pub fn visit(&mut self, folder: &str) {
        if self.recent.is_empty() && !is_address(folder) {
            return;
        }
        self.recent.retain(|other| other != folder);
        self.recent.insert(0, folder.into());
        self.recent.truncate(MAX_RECENT);
    }

    pub fn forget(&mut self, host: &str) {
        self.recent.retain(|folder| split(folder).is_none_or(|(other, _)| other != host));
        self.consents.remove(host);
    }

    pub fn lent_to(&self, host: &str) -> Vec<String> {
        let consents = self.consents.get(host).into_iter().flatten();
        consents.filter(|(_, consent)| **consent == Consent::Lent).map(|(account, _)| account.clone()).collect()
    }
}
