//! The web tools' settings.

use std::sync::Arc;

use belay_tools::ToolSource;
use serde::Deserialize;

use crate::Workspace;

#[derive(Clone, Debug, Default, Deserialize)]
#[non_exhaustive]
pub struct WebSettings {}

/// One for each open workspace.
#[derive(Default)]
pub(crate) struct State {}

impl Workspace {
    pub(crate) fn web_source(&self, _settings: &WebSettings) -> Option<Arc<dyn ToolSource>> {
        let State {} = &self.extras.web;
        None
    }
}
