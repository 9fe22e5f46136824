//! Spans and metrics, for an endpoint that the user names.

use serde::Deserialize;

use crate::Engine;

#[derive(Clone, Debug, Default, Deserialize)]
#[non_exhaustive]
pub struct TelemetrySettings {}

/// One for the engine.
#[derive(Default)]
pub(crate) struct State {}

impl Engine {
    pub(crate) fn apply_telemetry(&self, _settings: &TelemetrySettings) {
        let State {} = &self.0.telemetry;
    }

    pub(crate) async fn stop_telemetry(&self) {}
}
