//! What a provider's failure means: its code, the advice, and whether another attempt can help.

mod phrases;
mod wait;

use std::time::Duration;

use belay_base::text::clip;
use belay_base::{Error, ErrorCode};
use reqwest::header::HeaderMap;
use serde_json::Value;

use self::phrases::*;
use crate::json::Lenient;
use crate::parameter::{Parameter, ROLE_ORDER};
use crate::{Dropped, ToolSpec, portable};

const MAX_WORDS: usize = 1500;

pub(crate) struct Failure {
    pub error: Error,
    pub is_passing: bool,
    /// The wait that the server asked for.
    pub wait: Option<Duration>,
    /// What the server may have objected to, the likeliest first.
    pub suspects: Box<[Dropped]>,
    /// The server's message with its codes, in lower case.
    pub said: Box<str>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, is_passing: false, wait: None, suspects: Box::default(), said: Box::default() }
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
        failure.wait = wait::in_headers(headers).or(failure.wait);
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
            ("too_many_requests", 429),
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

    /// The optional parts of the request that the server may have refused, the likeliest first.
    pub fn refused_parameters(&self) -> Vec<Parameter> {
        let is_refusal = !self.is_passing && matches!(self.error.code, ErrorCode::Provider | ErrorCode::ModelNotFound);
        // Bedrock denies access to a feature that the model lacks.
        if is_refusal || self.error.code == ErrorCode::BadKey && self.said.contains("prompt caching") {
            return Parameter::named_in(&self.said);
        }
        Vec::new()
    }

    /// The context size that an overflow named.
    pub fn limit(&self) -> Option<u64> {
        let is_in_tokens = self.error.code == ErrorCode::ContextOverflow && !self.said.contains("bytes");
        number_after(BEFORE_LIMIT, &self.said).filter(|_| is_in_tokens)
    }

    /// The most output tokens that the model takes, where a request asked for more.
    pub fn output_limit(&self) -> Option<u64> {
        let before = [" > ", "at most ", "is [1, ", "model limit of ", "less than or equal to "];
        number_after(&before, &self.said).filter(|_| self.refused_parameters().contains(&Parameter::OutputLimit))
    }

    /// The output tokens that OpenRouter says the account can still pay for.
    pub fn affordable_tokens(&self) -> Option<u64> {
        number_after(&["can only afford "], &self.said)
    }

    /// The first sentence, without the advice on providers.
    pub fn cause(&self) -> &str {
        let message = &self.error.message;
        message.split_once(". ").map_or(message, |(cause, _)| cause)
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
        let codes = ["type", "code", "param", "details"].map(|name| error[name].to_string()).join(" ");
        let size = error["n_ctx"].as_u64().map(|size| format!("n_ctx: {size} ")).unwrap_or_default();
        let all = format!("{size}{words} {codes}").to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| all.contains(phrase));
        let is_blocked = POLICY.iter().any(|word| error["code"].text().contains(word));
        let (code, advice) = match status.unwrap_or(500) {
            413 if all.contains("per minute") => (
                ErrorCode::RateLimited,
                "This one request is over the account's limit for a minute. Compact the chat, or switch the model.",
            ),
            status if status == 402 || says(SPENT) && !says(THROTTLED) || status == 429 && all.contains("perday") => {
                (ErrorCode::QuotaSpent, "The account's credit or quota is spent. Add to it, or switch the model.")
            }
            _ if is_blocked => (ErrorCode::Provider, "The provider's policy blocks this request. Try other words."),
            _ if says(BAD_CALL) => {
                (ErrorCode::Provider, "The model wrote a broken call. Try again, or switch the model.")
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
            400 if all.contains("/v1/responses") => {
                (ErrorCode::Provider, "This model needs the Responses API. Choose the provider OpenAI or Azure OpenAI.")
            }
            400..500 => (ErrorCode::Provider, "Check this provider's settings, or switch the model."),
            _ => (ErrorCode::Provider, "Try again, or switch the model."),
        };
        let is_passing = match code {
            ErrorCode::RateLimited => status != Some(413),
            ErrorCode::Overloaded => true,
            ErrorCode::Provider if is_blocked || says(LASTING) || says(ROLE_ORDER) => false,
            ErrorCode::Provider => matches!(status, None | Some(408 | 409 | 424 | 500..)) || says(BAD_CALL),
            _ => false,
        };
        // A server that takes no images may only say that the content should be a string.
        let is_malformed = matches!(status, Some(400 | 422));
        let suspects =
            [(says(IMAGE), Dropped::Images), (says(REASONING), Dropped::Reasoning), (is_malformed, Dropped::Images)];
        let is_about_content =
            matches!(code, ErrorCode::Provider | ErrorCode::ModelNotFound) && !is_blocked && !says(BAD_CALL);
        let status = status.map(|status| format!(" ({status})")).unwrap_or_default();
        let said = if words.is_empty() { String::new() } else { format!(": {}", words.trim_end_matches('.')) };
        Self {
            error: Error::new(code, format!("The provider answered with an error{status}{said}. {advice}")),
            is_passing,
            wait: wait::in_body(error, &all),
            suspects: suspects
                .into_iter()
                .filter_map(|(fits, what)| (fits && is_about_content).then_some(what))
                .collect(),
            said: all.into(),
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
        words = [&error["detail"], &error["message"]["detail"]].map(field_errors).concat();
    }
    if words.is_empty() {
        words = [&error["type"], &error["code"]].map(Lenient::text).join(" ");
    }
    if words.trim_start().starts_with('<') {
        let title = words.split_once("<title>").and_then(|(_, rest)| rest.split_once('<'));
        words = title.map_or("a web page".into(), |(title, _)| format!("a web page, \"{}\"", title.trim()));
    }
    clip(words.trim(), MAX_WORDS).into()
}

/// As a server that validates with Pydantic lists them: where, and what is wrong.
fn field_errors(errors: &Value) -> String {
    let described = errors.items().iter().map(|error| {
        let steps: Vec<_> = error["loc"].items().iter().map(|step| step.to_string().replace('"', "")).collect();
        format!("{}: {}", steps.join("."), error["msg"].text()).trim_start_matches(": ").to_owned()
    });
    described.collect::<Vec<_>>().join("; ")
}

fn number_after(phrases: &[&str], message: &str) -> Option<u64> {
    phrases.iter().find_map(|before| {
        let digits = message.split_once(before)?.1.chars().filter(|letter| *letter != ',');
        digits.take_while(char::is_ascii_digit).collect::<String>().parse().ok()
    })
}
