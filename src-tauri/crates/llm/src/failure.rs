//! What a provider's failure means: its code, the advice, and whether another attempt can help.

use std::time::Duration;

use belay_base::text::clip;
use belay_base::{Error, ErrorCode};
use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::json::Lenient;
use crate::{Dropped, ToolSpec, portable};

const MAX_WORDS: usize = 1500;

const OVERFLOW: &[&str] = &[
    "prompt is too long",
    "input is too long",
    "context_length_exceeded",
    "exceed_context_size",
    "exceeds the context",
    "exceeds the available context",
    "exceed context limit",
    "maximum context length",
    "greater than the context length",
    "longer than the context length",
    "context size has been exceeded",
    "exceeds the maximum number of tokens",
    "request_too_large",
];
/// What stands just before the real limit, in those messages.
const BEFORE_LIMIT: &[&str] = &[
    "tokens > ",
    "maximum context length is ",
    "available context size (",
    "maximum number of tokens allowed (",
    "context length of only ",
    "n_ctx: ",
    " > ",
];
const SPENT: &[&str] =
    &["insufficient_quota", "credit balance", "insufficient balance", "billing_error", "usage limits"];
const BAD_KEY: &[&str] = &["api_key_invalid", "authentication_error", "invalid_api_key"];
const NO_MODEL: &[&str] = &["model_not_found", "model identifier is invalid", "not a valid model"];
const IMAGE: &[&str] = &["image", "multimodal", "vision"];
const REASONING: &[&str] =
    &["thinking", "signature", "reasoning", "encrypted", "different conversation", "item with id"];
/// llama.cpp answers these with status 500, though they never pass.
const LASTING: &[&str] = &["--jinja", "not supported", "mmproj", "failed to load image"];

pub(crate) struct Failure {
    pub error: Error,
    pub is_passing: bool,
    /// The wait that the server asked for.
    pub wait: Option<Duration>,
    /// What the server may have objected to, the likeliest first.
    pub suspects: Box<[Dropped]>,
    /// The context size that an overflow named.
    pub limit: Option<u64>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, is_passing: false, wait: None, suspects: Box::default(), limit: None }
    }
}

impl Failure {
    pub fn passing(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { is_passing: true, ..Error::new(code, message).into() }
    }

    pub fn of_response(status: u16, headers: &HeaderMap, body: &[u8]) -> Self {
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok());
        let json = serde_json::from_slice(body).unwrap_or_else(|_| Value::from(String::from_utf8_lossy(body)));
        let json = json.items().first().unwrap_or(&json);
        let mut failure = Self::new(Some(status), json.get("error").filter(|error| !error.is_null()).unwrap_or(json));
        let asked = header("retry-after-ms").and_then(seconds).map(|wait| wait / 1000);
        failure.wait = asked.or(header("retry-after").and_then(seconds)).or(failure.wait);
        match header("x-should-retry") {
            Some("false") => failure.is_passing = false,
            Some("true") if failure.error.code == ErrorCode::Provider => failure.is_passing = true,
            _ => {}
        }
        failure
    }

    /// An error inside a stream whose status was 200.
    pub fn of_event(error: &Value) -> Self {
        let kind = format!("{} {} {}", error["type"], error["code"], error["status"]).to_lowercase();
        let statuses = [
            ("rate_limit", 429),
            ("throttling", 429),
            ("overloaded", 529),
            ("unavailable", 503),
            ("invalid", 400),
            ("validation", 400),
        ];
        let named = statuses.iter().find(|(word, _)| kind.contains(word)).map(|(_, status)| *status);
        let numeric = error["code"].as_u64().filter(|code| (400..600).contains(code));
        Self::new(numeric.map(|code| code as u16).or(named), error)
    }

    /// The tool whose schema the server refused. OpenAI names it, and the others give its place in the list.
    pub fn refused_tool<'a>(&self, tools: &'a [ToolSpec]) -> Option<&'a ToolSpec> {
        let message = &self.error.message;
        let is_about_a_schema = ["chema", ".parameters"].iter().any(|word| message.contains(word));
        if self.is_passing || self.error.code != ErrorCode::Provider || !is_about_a_schema {
            return None;
        }
        let named = tools.iter().find(|tool| message.contains(&format!("function '{}'", portable::name(&tool.name))));
        named.or_else(|| tools.get(number_after(&["function_declarations[", "tools.", "tools["], message)? as usize))
    }

    fn new(status: Option<u16>, error: &Value) -> Self {
        let words = words(error);
        let all = format!("{words} {} {} {}", error["type"], error["code"], error["details"]).to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| all.contains(phrase));
        let (code, advice) = match status.unwrap_or(500) {
            status if status == 402 || says(SPENT) || status == 429 && all.contains("perday") => {
                (ErrorCode::QuotaSpent, "The account's credit or quota is spent. Add to it, or switch the model.")
            }
            status if matches!(status, 401 | 403) || says(BAD_KEY) => {
                (ErrorCode::BadKey, "Check this provider's key, and that it may use this model.")
            }
            429 => (ErrorCode::RateLimited, "The provider limits the rate of requests. Wait, or switch the model."),
            status if status == 413 || says(OVERFLOW) => {
                (ErrorCode::ContextOverflow, "The chat is too large for this model. Compact it, or start a new one.")
            }
            status if says(NO_MODEL) || status == 404 && all.contains("model") => {
                (ErrorCode::ModelNotFound, "Check the model's id.")
            }
            200..400 | 404 | 405 => (ErrorCode::Provider, "Check this provider's base URL."),
            502..=504 | 524 | 529 => (ErrorCode::Overloaded, "The provider is overloaded. Wait, or switch the model."),
            400..500 => (ErrorCode::Provider, "Check this provider's settings, or switch the model."),
            _ => (ErrorCode::Provider, "Try again, or switch the model."),
        };
        let is_passing = match code {
            ErrorCode::RateLimited | ErrorCode::Overloaded => true,
            ErrorCode::Provider => matches!(status, None | Some(408 | 409 | 424 | 500..)) && !says(LASTING),
            _ => false,
        };
        // A server that takes no images may only say that the content should be a string.
        let is_malformed = matches!(status, Some(400 | 422));
        let suspects =
            [(says(IMAGE), Dropped::Images), (says(REASONING), Dropped::Reasoning), (is_malformed, Dropped::Images)];
        let is_about_content = matches!(code, ErrorCode::Provider | ErrorCode::ModelNotFound);
        let status = status.map(|status| format!(" ({status})")).unwrap_or_default();
        let said = if words.is_empty() { String::new() } else { format!(": {}", words.trim_end_matches('.')) };
        let delay = error["details"].items().iter().find_map(|detail| detail["retryDelay"].text().strip_suffix('s'));
        Self {
            error: Error::new(code, format!("The provider answered with an error{status}{said}. {advice}")),
            is_passing,
            wait: delay.and_then(seconds),
            suspects: suspects
                .into_iter()
                .filter_map(|(fits, what)| (fits && is_about_content).then_some(what))
                .collect(),
            limit: error["n_ctx"]
                .as_u64()
                .or_else(|| number_after(BEFORE_LIMIT, &all))
                .filter(|_| code == ErrorCode::ContextOverflow && !all.contains("bytes")),
        }
    }
}

/// The provider's own words, without the rest of the body, which may identify the user.
fn words(error: &Value) -> String {
    let fields = [
        error,
        &error["message"],
        &error["Message"],
        &error["detail"],
        &error["error_description"],
        &error["metadata"]["raw"],
    ];
    let mut words =
        fields.map(Lenient::text).into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join(": ");
    if words.is_empty() {
        words = [&error["type"], &error["code"], &error["detail"][0]["msg"]].map(Lenient::text).join(" ");
    }
    if words.trim_start().starts_with('<') {
        let title = words.split_once("<title>").and_then(|(_, rest)| rest.split_once('<'));
        words = title.map_or("a web page".into(), |(title, _)| format!("a web page, \"{}\"", title.trim()));
    }
    clip(words.trim(), MAX_WORDS).into()
}

fn number_after(phrases: &[&str], message: &str) -> Option<u64> {
    phrases.iter().find_map(|before| {
        let digits = message.split_once(before)?.1.chars().filter(|letter| *letter != ',');
        digits.take_while(char::is_ascii_digit).collect::<String>().parse().ok()
    })
}

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.trim().parse().ok()?).ok()
}
