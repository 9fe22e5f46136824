//! What a host decides at start, from its flags and the environment.

use std::path::PathBuf;

use belay_llm::variable;

/// Settings for this run alone. They are never saved.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// Default: `belay` in the platform's folder for application data.
    pub home: Option<PathBuf>,
    /// Where other agents keep the user's skills and settings. Default: the user's home folder.
    pub user_home: Option<PathBuf>,
    /// An account's name or a provider's id. Default: the one chosen in the settings.
    pub provider: Option<String>,
    pub model: Option<String>,
    /// This, `api_key` and `context_window` apply to that account only, not to one chosen later.
    pub base_url: Option<String>,
    pub api_key: Option<String>,
    pub context_window: Option<u64>,
    /// Lets each workspace's own configuration apply, whatever it holds.
    pub trust: bool,
}

impl Options {
    /// Reads `BELAY_HOME`, `BELAY_PROVIDER`, `BELAY_MODEL`, `BELAY_BASE_URL` and `BELAY_API_KEY`.
    pub fn from_env() -> Self {
        Self {
            home: std::env::var_os("BELAY_HOME").filter(|home| !home.is_empty()).map(Into::into),
            provider: variable("BELAY_PROVIDER"),
            model: variable("BELAY_MODEL"),
            base_url: variable("BELAY_BASE_URL"),
            api_key: variable("BELAY_API_KEY"),
            ..Self::default()
        }
    }

    /// Switches to `provider`. A model, URL and key that were given for another one are dropped, so the key can't go astray.
    pub fn set_provider(&mut self, provider: String) {
        if self.provider.as_ref().is_some_and(|given| *given != provider) {
            (self.model, self.base_url, self.api_key) = (None, None, None);
        }
        self.provider = Some(provider);
    }
}
