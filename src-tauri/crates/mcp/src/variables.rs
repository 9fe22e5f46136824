//! `${NAME}`, `${NAME:-default}`, Cursor's `${env:NAME}`, VS Code's `${input:NAME}` and Gemini CLI's `$NAME`
//! in a server's entry.

use std::ffi::OsStr;
use std::path::Path;

use crate::{Host, ServerConfig};

const MAX_FILE_BYTES: u64 = 1_000_000;

type Lookup<'a> = &'a dyn Fn(&str) -> Option<String>;

impl ServerConfig {
    /// Fails, with the cause, if a variable is not set.
    pub(crate) async fn expanded(&self, host: &Host) -> Result<Self, String> {
        if self.is_literal {
            return Ok(self.clone());
        }
        let login = host.shell.variables().await;
        let lookup = |name: &str| match name {
            _ if self.variables.contains_key(name) => self.variables.get(name).cloned(),
            "workspaceFolderBasename" => Some(host.root.file_name()?.display().to_string()),
            "pathSeparator" => Some(std::path::MAIN_SEPARATOR.into()),
            "workspaceFolder" | "workspaceRoot" | "CLAUDE_PROJECT_DIR" => Some(host.root.display().to_string()),
            "userHome" => Some(std::env::home_dir()?.display().to_string()),
            // The login environment lacks the providers' keys, which a server gets only by naming them.
            _ => login.get(OsStr::new(name)).cloned().or_else(|| std::env::var_os(name))?.into_string().ok(),
        };
        let mut config = self.clone();
        let Self { command, args, env, env_file, cwd, url, http_url, headers, oauth, .. } = &mut config;
        let single = [command, env_file, cwd, url, http_url, &mut oauth.client_id, &mut oauth.client_secret];
        // An argument may be a shell script, with `$NAME`s of its own.
        for text in single.into_iter().flatten().chain(args) {
            *text = expand(text, &lookup, false)?;
        }
        for text in env.values_mut().chain(headers.values_mut()) {
            *text = expand(text, &lookup, true)?;
        }
        let mut broader = self.variables.clone();
        broader.insert("CLAUDE_PROJECT_DIR".into(), host.root.display().to_string());
        if let Some(file) = env_file {
            broader.extend(read_variables(&host.root.join(&*file)).await?);
        }
        broader.append(env);
        *env = broader;
        Ok(config)
    }
}

async fn read_variables(file: &Path) -> Result<Vec<(String, String)>, String> {
    let unusable = |cause: &str| format!("its `envFile`, {}, {cause}. Correct that, then restart it.", file.display());
    if !tokio::fs::metadata(file).await.is_ok_and(|found| found.is_file() && found.len() <= MAX_FILE_BYTES) {
        return Err(unusable("is not a file of up to 1 MB"));
    }
    let bytes = tokio::fs::read(file).await.map_err(|error| unusable(&format!("can't be read: {error}")))?;
    // The library's error quotes the line, which may hold a key.
    let pairs = dotenvy::from_read_iter(belay_workspace::decode(&bytes).as_bytes()).collect::<Result<_, _>>();
    pairs.map_err(|_| unusable("has a line that is not NAME=value"))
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
    if let Some(input) = name.strip_prefix("input:").or(name.strip_prefix("user_config.")) {
        let variable = input.to_uppercase().replace(|letter| !in_name(letter), "_");
        let unset = || format!("it needs a value for `${{{name}}}`. Set the variable {variable} to that.");
        return lookup(&variable).or_else(|| lookup(name)).or(default.map(Into::into)).map(Some).ok_or_else(unset);
    }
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
