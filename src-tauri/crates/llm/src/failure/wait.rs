//! How long a server asks to be left alone.

use std::sync::LazyLock;
use std::time::Duration;

use belay_base::pattern;
use regex::Regex;
use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::json::Lenient;

static LEAD: LazyLock<Regex> =
    LazyLock::new(|| pattern("(?:try again|retry|resets?) (?:in|after) (?:about )?|(?:please )?wait (?:for )?"));
static AMOUNT: LazyLock<Regex> =
    LazyLock::new(|| pattern("^(?:,? | and )?([0-9]+(?:[.][0-9]+)?) ?(ms|milli|h|m|s)[a-z]*"));

pub(super) fn in_headers(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| seconds(headers.get(name)?.to_str().ok()?);
    header("retry-after-ms").map(|wait| wait / 1000).or(header("retry-after"))
}

/// In Google's field for it, or in words such as "try again in 1m30.5s". `said` is in lower case.
pub(super) fn in_body(error: &Value, said: &str) -> Option<Duration> {
    let delay = error["details"].items().iter().find_map(|detail| detail["retryDelay"].text().strip_suffix('s'));
    delay.and_then(seconds).or_else(|| LEAD.find_iter(said).find_map(|lead| spelled(said.get(lead.end()..)?)))
}

fn spelled(mut text: &str) -> Option<Duration> {
    let mut total = None;
    while let Some(amount) = AMOUNT.captures(text) {
        let unit = match &amount[2] {
            "h" => 3600.0,
            "m" => 60.0,
            "s" => 1.0,
            _ => 0.001,
        };
        *total.get_or_insert(0.0) += amount[1].parse::<f64>().ok()? * unit;
        text = text.get(amount[0].len()..)?;
    }
    Duration::try_from_secs_f64(total?).ok()
}

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.trim().parse().ok()?).ok()
}
