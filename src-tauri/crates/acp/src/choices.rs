//! What the user can choose for a session: its mode, model and reasoning effort.

use agent_client_protocol_schema::v1::{
    SessionConfigOption, SessionConfigOptionCategory, SessionConfigSelectOption, SessionMode, SessionModeState,
};
use belay_engine::{Error, ErrorCode, Mode, ModelChoice, Result};
use belay_llm::EFFORTS;

use crate::models::ModelOffer;

pub(crate) const MODE: &str = "mode";
pub(crate) const MODEL: &str = "model";
pub(crate) const EFFORT: &str = "effort";
/// The value that leaves a choice to the settings.
pub(crate) const DEFAULT: &str = "default";

/// Each allows more than the one before.
const MODES: [(Mode, &str, &str); 5] = [
    (Mode::Plan, "Plan", "Reads and plans, and changes no file"),
    (Mode::Ask, "Ask", "Asks before each edit and command"),
    (Mode::Edit, "Edit", "Edits unasked, and asks before commands"),
    (Mode::Auto, "Auto", "Edits, and runs commands in the sandbox, unasked"),
    (Mode::Full, "Full", "Edits and runs commands unasked, with no sandbox"),
];

#[derive(Clone)]
pub(crate) struct Choices {
    pub mode: Mode,
    /// The chat's own.
    pub model: Option<ModelChoice>,
    pub effort: Option<String>,
    /// The one in the settings.
    pub default_model: Option<ModelChoice>,
    pub offer: ModelOffer,
}

impl Choices {
    /// For clients that know no options.
    pub fn modes(&self) -> SessionModeState {
        let modes = MODES.map(|(mode, name, meaning)| SessionMode::new(mode.to_string(), name).description(meaning));
        SessionModeState::new(self.mode.to_string(), modes.into())
    }

    pub fn options(&self) -> Vec<SessionConfigOption> {
        vec![self.mode_option(), self.model_option(), self.effort_option()]
    }

    /// Also takes a model that no list has, as `ACCOUNT/MODEL`.
    pub fn model_named(&self, value: &str) -> Result<Option<ModelChoice>> {
        if value == DEFAULT {
            return Ok(None);
        }
        if let Some(listed) = self.models().into_iter().find(|model| value_of(model) == value) {
            return Ok(Some(listed.clone()));
        }
        let message = format!("`{value}` names no model. Write it as ACCOUNT/MODEL.");
        let (account, model) = value.split_once('/').ok_or(Error::new(ErrorCode::InvalidArguments, message))?;
        Ok(Some(ModelChoice::new(account, model)))
    }

    fn mode_option(&self) -> SessionConfigOption {
        let modes = MODES
            .map(|(mode, name, meaning)| SessionConfigSelectOption::new(mode.to_string(), name).description(meaning));
        SessionConfigOption::select(MODE, "Mode", self.mode.to_string(), Vec::from(modes))
            .category(SessionConfigOptionCategory::Mode)
    }

    fn model_option(&self) -> SessionConfigOption {
        let default_name = self.default_model.as_ref().map_or("none chosen", |model| &model.model);
        let default = SessionConfigSelectOption::new(DEFAULT, format!("Default ({default_name})"));
        let mut values = vec![default.description("As in Belay's settings")];
        for model in self.models() {
            values.push(SessionConfigSelectOption::new(value_of(model), &model.model).description(&*model.account));
        }
        let current = self.model.as_ref().map_or(DEFAULT.into(), value_of);
        let problems = Some(self.offer.problems.join("\n")).filter(|text| !text.is_empty());
        SessionConfigOption::select(MODEL, "Model", current, values)
            .category(SessionConfigOptionCategory::Model)
            .description(problems)
    }

    fn effort_option(&self) -> SessionConfigOption {
        let mut values = vec![SessionConfigSelectOption::new(DEFAULT, "Default effort")];
        values.extend(EFFORTS.map(|effort| SessionConfigSelectOption::new(effort, effort)));
        let current = self.effort.clone().unwrap_or(DEFAULT.into());
        SessionConfigOption::select(EFFORT, "Reasoning effort", current, values)
            .category(SessionConfigOptionCategory::ThoughtLevel)
    }

    fn models(&self) -> Vec<&ModelChoice> {
        let mut models: Vec<_> = self.offer.models.iter().collect();
        for in_use in self.default_model.iter().chain(&self.model) {
            if !models.contains(&in_use) {
                models.insert(0, in_use);
            }
        }
        models
    }
}

pub(crate) fn stricter(one: Mode, other: Mode) -> Mode {
    MODES.iter().map(|(mode, ..)| *mode).find(|mode| [one, other].contains(mode)).unwrap_or(one)
}

fn value_of(model: &ModelChoice) -> String {
    format!("{}/{}", model.account, model.model)
}
