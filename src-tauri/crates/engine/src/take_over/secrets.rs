//! Keeping keys and tokens out of what is taken over. What could be one counts as one.

use std::sync::LazyLock;

use belay_base::pattern;
use regex::Regex;
use serde_json::Value;

use crate::dialects::{Object, texts};

/// Of a server's entry, these are taken as they are. The rest is cleaned or left.
const PLAIN_KEYS: [&str; 9] =
    ["type", "transportType", "cwd", "envFile", "disabled", "timeout", "includeTools", "excludeTools", "disabledTools"];

static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)key|token|secret|pass|pwd|auth|credential|bearer|cookie|session|dsn|(^|[^a-z])pat($|[^a-z])")
});

pub(super) fn holds_a_secret(text: &str) -> bool {
    static GIVEN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"(?i)://[^/\s@]+@|(key|token|secret|password|passwd|pwd|sig)[\\"']*[=:]\s*[\\"']*[^\s\\"'$*]|--[\w-]*(key|token|secret|password) [^\s$*]|\s-p[^\s*:-]|\s(-u|--user) ?[^\s:]+:[^\s*]|(bearer|basic) [^\s$*]|\b(sk|pk|rk|ghp|gho|ghs|github_pat|glpat|xox.)[-_]\w"#,
        )
    });
    static RUN: LazyLock<Regex> = LazyLock::new(|| pattern(r"[A-Za-z0-9_+]{16,}|[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}"));
    let looks_random =
        |run: regex::Match| run.as_str().bytes().filter(u8::is_ascii_digit).count() >= 2 || run.len() >= 40;
    GIVEN.is_match(text) || RUN.find_iter(text).any(looks_random)
}

/// A server's entry with a variable wherever it had a secret, and those variables. None if it is no entry.
pub(super) fn without_secrets(server: &str, entry: Value) -> Option<(Value, Vec<String>)> {
    let Value::Object(mut fields) = entry else { return None };
    if let Some(Value::Object(nested)) = fields.shift_remove("transport") {
        fields.extend(nested);
    }
    let mut cleaner = Cleaner { server, variables: Vec::new() };
    let mut clean = Object::new();
    for (key, value) in fields {
        let value = match key.as_str() {
            "command" => cleaner.unless(!holds_a_secret(value.as_str()?), value.as_str()?, "command"),
            "url" | "httpUrl" | "serverUrl" => {
                let url = value.as_str()?;
                cleaner.unless(!holds_a_secret(url) && (!url.contains('?') || url.contains("${")), url, "url")
            }
            "args" => cleaner.arguments(texts(Some(value))),
            "env" | "headers" => cleaner.pairs(&value),
            "oauth" => cleaner.client(&value),
            key if PLAIN_KEYS.contains(&key) => value,
            _ => continue,
        };
        clean.insert(key, value);
    }
    Some((clean.into(), cleaner.variables))
}

struct Cleaner<'a> {
    server: &'a str,
    variables: Vec<String>,
}

impl Cleaner<'_> {
    fn arguments(&mut self, arguments: Vec<String>) -> Value {
        let mut follows_its_option = false;
        let clean = |(at, argument): (usize, &String)| {
            let is_option = argument.starts_with('-');
            let is_named = argument.split_once(['=', ':']).is_some_and(|(name, _)| SECRET_NAME.is_match(name));
            let is_secret = (follows_its_option && !is_option) || is_named || holds_a_secret(argument);
            follows_its_option = is_option
                && !is_named
                && (SECRET_NAME.is_match(argument) || matches!(&**argument, "-p" | "-k" | "-t" | "-H" | "--header"));
            self.unless(!is_secret, argument, &format!("argument_{}", at + 1))
        };
        arguments.iter().enumerate().map(clean).collect()
    }

    fn pairs(&mut self, pairs: &Value) -> Value {
        static HARMLESS: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"^(\d{0,6}|[a-z-]{1,12}|[/~.][^\s]*|https?://[^\s?@]*|[a-z]+/[a-z+-]+)$"));
        let clean = |(name, value): (&String, &Value)| {
            let text = texts(Some(value.clone())).concat();
            let is_harmless = !SECRET_NAME.is_match(name) && HARMLESS.is_match(&text) && !holds_a_secret(&text);
            (name.clone(), self.unless(is_harmless, &text, name))
        };
        pairs.as_object().into_iter().flatten().map(clean).collect()
    }

    /// Cline keeps its tokens under the same key.
    fn client(&mut self, client: &Value) -> Value {
        let kept =
            ["clientId", "scopes", "callbackPort"].into_iter().filter_map(|key| Some((key, client.get(key)?.clone())));
        let secret =
            client["clientSecret"].as_str().map(|secret| ("clientSecret", self.unless(false, secret, "client_secret")));
        kept.chain(secret).collect()
    }

    fn unless(&mut self, is_harmless: bool, text: &str, what: &str) -> Value {
        static ONLY_A_VARIABLE: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"^([A-Za-z_-]+[=:] ?)?(Bearer )?(\$\{(env:|input:)?[\w-]+\}|\$[A-Z_]+)$"));
        if is_harmless || ONLY_A_VARIABLE.is_match(text) {
            return text.into();
        }
        // Two servers may each have an `API_KEY`, and neither must get the other's.
        let variable = format!("MCP_{}_{what}", self.server).to_uppercase();
        let variable = variable.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        let scheme = if text.starts_with("Bearer ") { "Bearer " } else { "" };
        format!("{scheme}${{{}}}", self.variables.push_mut(variable)).into()
    }
}
