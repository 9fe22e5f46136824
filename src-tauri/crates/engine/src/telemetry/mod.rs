//! Spans and metrics, for an endpoint that the user names.

mod recorder;

use std::thread::{self, JoinHandle};
use std::time::Duration;

use belay_agent::Events;
use belay_base::parse_url;
use belay_base::{Error, ErrorCode, Result, blocking};
use opentelemetry::KeyValue;
use opentelemetry::metrics::MeterProvider;
use opentelemetry::trace::TracerProvider;
use opentelemetry_otlp::{MetricExporter, Protocol, SpanExporter, WithExportConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::metrics::SdkMeterProvider;
use opentelemetry_sdk::trace::SdkTracerProvider;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio_util::sync::{CancellationToken, DropGuard};
use ts_rs::TS;

use crate::Engine;
use recorder::Recorder;

/// For one export. A collector that hangs holds up the exit for two of them.
const EXPORT_LIMIT: Duration = Duration::from_secs(3);

/// `telemetry` in the settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TelemetrySettings {
    /// The base URL of a collector that takes OTLP over HTTP. Without one, nothing is recorded or sent.
    #[serde(deserialize_with = "crate::web::optional_url", skip_serializing_if = "Option::is_none")]
    #[ts(as = "Option<String>", optional)]
    pub endpoint: Option<String>,
}

/// One for the engine.
pub(crate) type State = Mutex<Option<Export>>;

/// Once it is dropped, no further event is recorded.
pub(crate) struct Export {
    endpoint: String,
    off: DropGuard,
    exit: CancellationToken,
    thread: JoinHandle<()>,
}

impl Engine {
    pub fn telemetry(&self) -> Result<TelemetrySettings> {
        Ok(self.0.settings.read()?.telemetry)
    }

    pub fn set_telemetry(&self, settings: &TelemetrySettings) -> Result<()> {
        settings.endpoint.as_deref().map(parse_url).transpose().map_err(|cause| {
            Error::new(ErrorCode::InvalidArguments, format!("Wrong endpoint: {cause}. Correct it, or leave it out."))
        })?;
        self.edit_settings(|edit| edit.set(&["telemetry"], settings.endpoint.is_some().then_some(settings)))
    }

    pub(crate) fn apply_telemetry(&self, settings: &TelemetrySettings) {
        let mut export = self.0.telemetry.lock();
        if export.as_ref().map(|export| &export.endpoint) == settings.endpoint.as_ref() || self.0.closing.is_cancelled()
        {
            return;
        }
        *export = settings.endpoint.clone().map(|endpoint| {
            let (url, events, ends) = (endpoint.clone(), self.subscribe(), <[CancellationToken; 2]>::default());
            let [off, exit] = ends.clone();
            // The exporters block, and this is called outside any runtime too.
            let thread = thread::spawn(move || {
                if let Err(error) = run(&url, events, &ends) {
                    tracing::warn!(%error, "telemetry was not sent");
                }
            });
            Export { endpoint, off: off.drop_guard(), exit, thread }
        });
    }

    /// Waits until what was recorded is sent.
    pub(crate) async fn stop_telemetry(&self) {
        let Some(Export { off: _off, exit, thread, .. }) = self.0.telemetry.lock().take() else { return };
        exit.cancel();
        _ = blocking(move || Ok(thread.join())).await;
    }
}

fn run(
    endpoint: &str,
    mut events: Events,
    [off, exit]: &[CancellationToken; 2],
) -> Result<(), Box<dyn std::error::Error>> {
    // The exporters' own clients need the TLS provider that this installs.
    drop(belay_llm::http_client_builder());
    let base = parse_url(endpoint)?;
    let url = |signal: &str| {
        let mut url = base.clone();
        url.set_path(&format!("{}/v1/{signal}", base.path().trim_end_matches('/')));
        String::from(url)
    };
    let spans = SpanExporter::builder().with_http().with_protocol(Protocol::HttpBinary).with_timeout(EXPORT_LIMIT);
    let metrics = MetricExporter::builder().with_http().with_protocol(Protocol::HttpBinary).with_timeout(EXPORT_LIMIT);
    let (spans, metrics) =
        (spans.with_endpoint(url("traces")).build()?, metrics.with_endpoint(url("metrics")).build()?);
    // Without an id, a collector would take two processes' counters for one.
    let about = [("service.version", env!("CARGO_PKG_VERSION").into()), ("service.instance.id", belay_base::new_id())];
    let about = about.map(|(key, value)| KeyValue::new(key, value));
    let resource = Resource::builder_empty().with_service_name("belay").with_attributes(about).build();
    let spans = SdkTracerProvider::builder().with_resource(resource.clone()).with_batch_exporter(spans).build();
    let metrics = SdkMeterProvider::builder().with_resource(resource).with_periodic_exporter(metrics).build();

    let mut recorder = Recorder::new(spans.tracer("belay"), &metrics.meter("belay"));
    // At the exit, the events that wait are taken first, however many they are.
    tokio::runtime::Builder::new_current_thread().build()?.block_on(tokio::task::unconstrained(async {
        loop {
            let batch = tokio::select! {
                biased;
                batch = events.next_batch() => batch,
                () = off.cancelled() => None,
                () = exit.cancelled() => None,
            };
            let Some(batch) = batch.filter(|_| !off.is_cancelled()) else { return };
            batch.iter().for_each(|envelope| recorder.follow(envelope));
        }
    }));
    drop((recorder, events));
    Ok(spans.shutdown().and(metrics.shutdown())?)
}
