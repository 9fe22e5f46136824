//! `${NAME}`, `${NAME:-default}`, Cursor's `${env:NAME}` and Gemini CLI's `$NAME` in a server's entry.

use std::ffi::OsStr;

use crate::{Host, ServerConfig};

type Lookup<'a> = &'a dyn Fn(&str) -> Option<String>;

impl ServerConfig {
    /// Fails, with the cause, if a variable is not set.
    pub(crate) async fn expanded(&self, host: &Host) -> Result<Self, String> {
        let login = host.shell.variables().await;
        let lookup = |name: &str| match name {
            "workspaceFolder" | "CLAUDE_PROJECT_DIR" => Some(host.root.display().to_string()),
            "userHome" => Some(std::env::home_dir()?.display().to_string()),
            // The login environment lacks the providers' keys, which a server gets only by naming them.
            _ => login.get(OsStr::new(name)).cloned().or_else(|| std::env::var_os(name))?.into_string().ok(),
        };
        let mut config = self.clone();
        let Self { command, args, env, cwd, url, http_url, headers, oauth, .. } = &mut config;
        let single = [command, cwd, url, http_url, &mut oauth.client_id, &mut oauth.client_secret];
        // An argument may be a shell script, with `$NAME`s of its own.
        for text in single.into_iter().flatten().chain(args) {
            *text = expand(text, &lookup, false)?;
        }
        for text in env.values_mut().chain(headers.values_mut()) {
            *text = expand(text, &lookup, true)?;
        }
        Ok(config)
    }
}

/// What names no variable stays as it is, and so does a bare `$NAME` that is not set: it may be part of a password.
fn expand(mut rest: &str, lookup: Lookup, takes_bare: bool) -> Result<String, String> {
    let mut done = String::new();
    while let Some((before, after)) = rest.split_once('$') {
        let found = match after.strip_prefix('{').and_then(|inner| inner.split_once('}')) {
            Some((inner, tail)) => braced(inner, lookup)?.map(|value| (value, tail)),
            None => {
                let (name, tail) = after.split_at(after.find(|letter| !in_name(letter)).unwrap_or(after.len()));
                (takes_bare && is_name(name)).then(|| lookup(name)).flatten().map(|value| (value, tail))
            }
        };
        let (value, tail) = found.unwrap_or(("$".into(), after));
        done.extend([before, &value]);
        rest = tail;
    }
    Ok(done + rest)
}

fn braced(inner: &str, lookup: Lookup) -> Result<Option<String>, String> {
    let (name, default) = inner.split_once(":-").map_or((inner, None), |(name, default)| (name, Some(default)));
    let name = name.strip_prefix("env:").unwrap_or(name);
    if !is_name(name) {
        return Ok(None);
    }
    let value = lookup(name).filter(|value| !value.is_empty() || default.is_none()).or(default.map(Into::into));
    value.map(Some).ok_or_else(|| format!("the variable {name} is not set. Set it, or write `${{{name}:-default}}`."))
}

fn is_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(in_name)
}

fn in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}
