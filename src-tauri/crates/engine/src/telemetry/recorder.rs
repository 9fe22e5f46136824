//! From events to spans and metrics. Only numbers, states, error codes and the names of real tools get through.

use std::collections::HashMap;
use std::time::{Duration, Instant, SystemTime};

use belay_agent::{CallState, Envelope, Event};
use opentelemetry::metrics::{Counter, Histogram, Meter};
use opentelemetry::trace::{Span as _, Status, TraceContextExt, Tracer};
use opentelemetry::{Context, KeyValue};
use opentelemetry_sdk::trace::{SdkTracer, Span};
use serde::Serialize;

use crate::stats::{FileStats, cost_of};

const SECONDS: [f64; 10] = [0.01, 0.05, 0.25, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 300.0];

pub(super) struct Recorder {
    tracer: SdkTracer,
    metrics: Metrics,
    /// By chat.
    turns: HashMap<String, Turn>,
    /// The turn that started each sub-task, until the sub-task's own turn begins.
    parents: HashMap<String, Context>,
}

struct Metrics {
    requests: Histogram<f64>,
    tokens: Counter<u64>,
    cost: Counter<f64>,
    calls: Histogram<f64>,
    files: Counter<u64>,
    lines: Counter<u64>,
}

struct Turn {
    context: Context,
    /// When the open request began.
    request: Option<Instant>,
    /// By call: the name that the model gave, and whether it proved to be a tool's. If not, it could be any text.
    calls: HashMap<String, (String, bool)>,
}

impl Recorder {
    pub fn new(tracer: SdkTracer, meter: &Meter) -> Self {
        let duration = |name| meter.f64_histogram(name).with_unit("s").with_boundaries(SECONDS.into()).build();
        let metrics = Metrics {
            requests: duration("belay.request.duration"),
            tokens: meter.u64_counter("belay.tokens").build(),
            cost: meter.f64_counter("belay.cost").with_unit("USD").build(),
            calls: duration("belay.tool.duration"),
            files: meter.u64_counter("belay.files").build(),
            lines: meter.u64_counter("belay.lines").build(),
        };
        Self { tracer, metrics, turns: HashMap::new(), parents: HashMap::new() }
    }

    pub fn follow(&mut self, Envelope { chat_id, event, .. }: &Envelope) {
        let (Some(chat_id), Self { tracer, metrics, turns, parents }) = (chat_id, self) else { return };
        if let Event::Chat { .. } = event {
            let span = tracer.start_with_context("belay.turn", &parents.remove(chat_id).unwrap_or_default());
            turns.insert(
                chat_id.clone(),
                Turn { context: Context::new().with_span(span), request: None, calls: HashMap::new() },
            );
        }
        let Some(turn) = turns.get_mut(chat_id) else { return };
        if let Some(cost) = cost_of(event) {
            metrics.cost.add(cost, &[]);
        }
        match event {
            Event::Step { .. } => turn.start_request(tracer, metrics, Duration::ZERO),
            Event::Retry { wait_ms, .. } => turn.start_request(tracer, metrics, Duration::from_millis(*wait_ms)),
            Event::Usage { input_tokens, cached_tokens, output_tokens, .. } => {
                let tokens = [("input", *input_tokens), ("cached", *cached_tokens), ("output", *output_tokens)];
                turn.end_request(tracer, metrics, CallState::Success, count(&metrics.tokens, "tokens", &tokens));
            }
            Event::Error { code, .. } => {
                turn.end_request(tracer, metrics, CallState::Error, vec![label("error.type", code)])
            }
            Event::ToolCall { id, name, .. } => drop(turn.calls.insert(id.clone(), (name.clone(), false))),
            Event::ToolState { id, .. } => turn.calls.get_mut(id).into_iter().for_each(|(_, is_real)| *is_real = true),
            Event::ToolResult { .. } => turn.end_call(tracer, metrics, event),
            Event::Task { chat_id, .. } => drop(parents.insert(chat_id.clone(), turn.context.clone())),
            Event::Finished { reason, .. } => {
                turn.end_request(tracer, metrics, CallState::Cancelled, Vec::new());
                turn.context.span().set_attribute(label("reason", reason));
                turn.context.span().end();
                turns.remove(chat_id);
            }
            _ => {}
        }
    }
}

impl Turn {
    /// A request that is still open has failed.
    fn start_request(&mut self, tracer: &SdkTracer, metrics: &Metrics, wait: Duration) {
        self.end_request(tracer, metrics, CallState::Error, Vec::new());
        self.request = Some(Instant::now() + wait);
    }

    fn end_request(&mut self, tracer: &SdkTracer, metrics: &Metrics, state: CallState, attributes: Vec<KeyValue>) {
        let Some(duration) = self.request.take().map(|started| started.elapsed()) else { return };
        metrics.requests.record(duration.as_secs_f64(), &[label("state", state)]);
        end(self.span(tracer, "belay.request", duration), state, attributes);
    }

    fn end_call(&mut self, tracer: &SdkTracer, metrics: &Metrics, result: &Event) {
        let Event::ToolResult { id, state, duration_ms, changed_files, display, error, .. } = result else { return };
        // A command that the user runs again comes in a step that no model was asked for.
        self.request = None;
        let name = self.calls.remove(id).filter(|(_, is_real)| *is_real).map_or("unknown".into(), |(name, _)| name);
        let (tool, duration) = (KeyValue::new("tool", name), Duration::from_millis(*duration_ms));
        metrics.calls.record(duration.as_secs_f64(), &[tool.clone(), label("state", state)]);
        let mut files = FileStats::default();
        files.count(display.as_ref(), *changed_files);
        let attributes = [
            vec![tool],
            error.iter().map(|error| label("error.type", error.code)).collect(),
            count(&metrics.files, "files", &[("read", files.read), ("changed", files.changed)]),
            count(&metrics.lines, "lines", &[("added", files.lines_added), ("removed", files.lines_removed)]),
        ];
        end(self.span(tracer, "belay.tool", duration), *state, attributes.concat());
    }

    fn span(&self, tracer: &SdkTracer, name: &'static str, age: Duration) -> Span {
        tracer.span_builder(name).with_start_time(SystemTime::now() - age).start_with_context(tracer, &self.context)
    }
}

/// Adds each amount to `counter` by its kind, and gives the same as a span's attributes.
fn count(counter: &Counter<u64>, noun: &str, amounts: &[(&'static str, u64)]) -> Vec<KeyValue> {
    let add = |(kind, amount): &(&'static str, u64)| {
        counter.add(*amount, &[KeyValue::new("kind", *kind)]);
        KeyValue::new(format!("{noun}.{kind}"), *amount as i64)
    };
    amounts.iter().filter(|(_, amount)| *amount > 0).map(add).collect()
}

fn end(mut span: Span, state: CallState, attributes: Vec<KeyValue>) {
    span.set_attributes(attributes.into_iter().chain([label("state", state)]));
    if state == CallState::Error {
        span.set_status(Status::error(""));
    }
    span.end();
}

/// A variant, by the name that events give it.
fn label(key: &'static str, variant: impl Serialize) -> KeyValue {
    KeyValue::new(key, serde_json::json!(variant).as_str().unwrap_or_default().to_owned())
}
