//! The single-valued settings, with their defaults filled in.

use std::num::NonZeroU32;
use std::path::Path;

use belay_agent::policy::Mode;
use belay_base::{Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::settings::Settings;
use crate::{Editor, Engine, ModelChoice};

const MAX_KEYS: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Preferences {
    pub theme: Theme,
    pub language: Language,
    pub editor: Editor,
    /// A tone when a turn ends or waits.
    pub sound: bool,
    /// The mode of a new chat.
    pub default_mode: Mode,
    /// A command that asks is rehearsed at once.
    pub rehearse_commands: bool,
    /// Model replies in one turn.
    pub max_steps: u32,
    pub allow_read_only_commands: bool,
    /// A turn pauses once it has cost this much.
    pub spending_limit_usd: Option<f64>,
    pub fallback_model: Option<ModelChoice>,
    pub undo_file_limit_mb: u32,
    pub undo_budget_mb: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Theme {
    #[default]
    System,
    Light,
    Dark,
}

/// The language of the window.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[non_exhaustive]
pub enum Language {
    #[default]
    #[serde(rename = "system")]
    System,
    #[serde(rename = "en")]
    English,
    #[serde(rename = "zh-CN")]
    SimplifiedChinese,
}

/// A new value for one key of `settings.json`.
#[derive(Clone, Debug, PartialEq, Deserialize, TS)]
#[non_exhaustive]
pub struct SettingChange {
    /// From the root, as in `["web", "browser"]`.
    pub keys: Vec<String>,
    /// Null removes the key, so that its default holds.
    pub value: serde_json::Value,
}

impl Default for Preferences {
    fn default() -> Self {
        Self::of(&Settings::default())
    }
}

impl Preferences {
    pub(crate) fn of(settings: &Settings) -> Self {
        Self {
            theme: settings.theme,
            language: settings.language,
            editor: settings.editor,
            sound: settings.sound,
            default_mode: settings.default_mode,
            rehearse_commands: settings.rehearse_commands,
            max_steps: settings.max_steps.map_or(200, NonZeroU32::get),
            allow_read_only_commands: settings.permissions.allow_read_only_commands,
            spending_limit_usd: settings.spending_limit_usd,
            fallback_model: settings.fallback_model.clone(),
            undo_file_limit_mb: settings.undo_file_limit_mb.map_or(50, NonZeroU32::get),
            undo_budget_mb: settings.undo_budget_mb.map_or(2_000, NonZeroU32::get),
        }
    }
}

impl Engine {
    pub fn preferences(&self) -> Result<Preferences> {
        Ok(Preferences::of(&self.0.settings.read()?))
    }

    pub fn settings_file(&self) -> &Path {
        self.0.settings.path()
    }

    /// Saves all of them or none, and touches no other key. A new `undoBudgetMb` counts as accepted.
    pub fn change_settings(&self, changes: &[SettingChange]) -> Result<()> {
        if changes.iter().any(|change| !(1..=MAX_KEYS).contains(&change.keys.len())) {
            return Err(Error::new(ErrorCode::InvalidArguments, "A change names 1 to 10 keys. Correct its `keys`."));
        }
        self.edit_settings(|edit| {
            for SettingChange { keys, value } in changes {
                edit.set(&keys.iter().map(String::as_str).collect::<Vec<_>>(), value);
            }
        })?;
        if changes.iter().any(|change| change.keys == ["undoBudgetMb"]) { self.accept_undo_budget() } else { Ok(()) }
    }

    /// Writes only the values that differ, so the others keep following their defaults.
    pub fn set_preferences(&self, preferences: &Preferences) -> Result<()> {
        let (old, new) = (serde_json::json!(self.preferences()?), serde_json::json!(preferences));
        let changed = new.as_object().into_iter().flatten().filter(|(key, value)| old.get(key) != Some(value));
        self.edit_settings(|edit| {
            for (key, value) in changed {
                match key.as_str() {
                    "allowReadOnlyCommands" => edit.set(&["permissions", key], value),
                    _ => edit.set(&[key], value),
                }
            }
        })?;
        if old["undoBudgetMb"] == new["undoBudgetMb"] { Ok(()) } else { self.accept_undo_budget() }
    }
}
