//! Taking over what the user has set up for other agents in their home folder. Keys and tokens stay where they are.

mod secrets;
mod sources;

use std::fs;

use belay_agent::instructions::USERS_RULES;
use belay_base::{Error, ErrorCode, Result};
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::{Engine, FoundKind};

/// One thing that Belay could take over.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[non_exhaustive]
pub struct TakeOver {
    /// Names exactly this content, for [`Engine::take_over`].
    pub id: String,
    pub kind: FoundKind,
    /// The file that has it.
    pub path: String,
    /// A server's or plugin's name, a list of rules, or a hook's event.
    pub name: String,
    /// All that would be saved.
    pub text: String,
    /// They stand where the file has keys or tokens. The user has to set them.
    pub variables: Vec<String>,
}

/// How an offer is saved. Keys lead to a place in `settings.json`.
#[derive(PartialEq)]
enum Saving {
    Set {
        keys: Vec<String>,
        value: Value,
    },
    Add {
        keys: Vec<String>,
        items: Vec<Value>,
    },
    /// A file among the user's rules, which imports theirs. So it follows their later changes.
    Import {
        name: String,
        line: String,
    },
}

impl Engine {
    /// Without what the settings have already.
    pub fn take_over_offers(&self) -> Result<Vec<TakeOver>> {
        Ok(self.offers()?.into_iter().map(|(offer, _)| offer).collect())
    }

    /// Saves those offers in the user's settings. It changes no other agent's file.
    pub fn take_over(&self, ids: &[String]) -> Result<()> {
        let mut offers = self.offers()?;
        offers.retain(|(offer, _)| ids.contains(&offer.id));
        if ids.iter().any(|id| offers.iter().all(|(offer, _)| offer.id != *id)) {
            return Err(Error::new(
                ErrorCode::StaleFile,
                "That has just changed, so nothing was taken over. Look at it again.",
            ));
        }
        self.edit_settings(|edit| {
            for (_, saving) in &offers {
                match saving {
                    Saving::Set { keys, value } => edit.set(&as_path(keys), value),
                    Saving::Add { keys, items } => items.iter().for_each(|item| edit.add(&as_path(keys), item)),
                    Saving::Import { .. } => {}
                }
            }
        })?;
        let folder = self.0.home.join(USERS_RULES);
        for (_, saving) in offers {
            if let Saving::Import { name, line } = saving {
                let written = fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(name), line));
                written.map_err(|error| Error::io(folder.display(), &error))?;
            }
        }
        Ok(())
    }

    fn offers(&self) -> Result<Vec<(TakeOver, Saving)>> {
        let Some(user_home) = &self.0.user_home else { return Ok(Vec::new()) };
        self.0.settings.read()?;
        let settings = Value::from(crate::dialects::read_object(self.0.settings.path()).unwrap_or_default());
        Ok(sources::offers(user_home, &settings, &self.0.home.join(USERS_RULES)))
    }
}

fn as_path(keys: &[String]) -> Vec<&str> {
    keys.iter().map(String::as_str).collect()
}
