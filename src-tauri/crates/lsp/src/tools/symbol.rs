//! A symbol as the model names it: by a file, a line and its name, since models can't count columns.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_base::{Error, ErrorCode, Result};
use belay_tools::Context;
use belay_workspace::Place;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{Servers, WAIT};
use crate::dependents::mentioning;
use crate::positions::{Lines, Position, Range, path_of};
use crate::server::Server;
use crate::session::Current;

/// Of the files that mention a name, so many are shown to the server. It may know the others from its index.
const MAX_SHOWN: usize = 200;
const NAMED_LINES: usize = 8;

pub(super) struct Symbol {
    pub server: Arc<Server>,
    pub place: Place,
    pub name: String,
    /// From 1.
    line: usize,
}

/// A path is relative if it is in the workspace.
pub(super) type Location = (PathBuf, Position);

impl Symbol {
    pub fn new(servers: &Servers, context: &Context, path: &str, line: usize, name: &str) -> Result<Self> {
        let place = context.files.readable(path)?;
        if !place.exists() {
            return Err(context.files.missing(&place));
        }
        let name = checked_name(name, "name")?;
        Ok(Self { server: servers.for_file(&place)?, place, name, line })
    }

    pub fn path(&self) -> PathBuf {
        self.place.name().into()
    }

    /// Its own file, and those that mention its name. Without an index or a project file, a server knows no others.
    pub async fn related_files(&self) -> Vec<PathBuf> {
        let others = mentioning(&self.server, BTreeSet::from([self.name.clone()]), Instant::now() + WAIT).await;
        let others = others.into_iter().filter(|path| *path != self.path()).take(MAX_SHOWN);
        [self.path()].into_iter().chain(others).collect()
    }

    /// Each place in its line that has the name.
    pub fn locations(&self, current: &Current) -> Result<Vec<Location>> {
        let (file, name) = (self.place.name(), &self.name);
        let unreadable = || Error::new(ErrorCode::EncodingError, format!("{file} is no text file of up to 10 MB."));
        let text = current.text(&self.path()).ok_or_else(unreadable)?;
        let lines = Lines::of(&text);
        let found = self.line.checked_sub(1).map(|line| lines.places_of(name, line)).unwrap_or_default();
        if !found.is_empty() {
            return Ok(found.into_iter().map(|position| (self.path(), position)).collect());
        }
        let elsewhere = (0..lines.iter().count()).filter(|line| !lines.places_of(name, *line).is_empty());
        let elsewhere: Vec<_> = elsewhere.take(NAMED_LINES).map(|line| (line + 1).to_string()).collect();
        let hint = match elsewhere.is_empty() {
            true => "It is nowhere in that file.".into(),
            false => format!("Lines that have it: {}.", elsewhere.join(", ")),
        };
        Err(Error::new(ErrorCode::NoMatch, format!("Line {} of {file} does not have `{name}`. {hint}", self.line)))
    }
}

pub(super) fn checked_name(name: &str, argument: &str) -> Result<String> {
    let name = name.trim();
    if name.is_empty() || name.contains(char::is_whitespace) {
        return Err(Error::new(ErrorCode::InvalidArguments, format!("`{argument}` must be one name, without spaces.")));
    }
    Ok(name.into())
}

/// `more` has the request's other parameters.
pub(super) async fn ask_at(current: &Current<'_>, at: &Location, method: &str, mut more: Value) -> Result<Value> {
    more["textDocument"] = json!({ "uri": current.session.uri(&at.0) });
    more["position"] = json!(at.1);
    current.session.connection.request(&format!("textDocument/{method}"), more).await
}

/// Of an answer with one location, several, or links to them.
pub(super) fn locations_in(answer: &Value, root: &Path) -> Vec<Location> {
    let all = answer.as_array().map_or(std::slice::from_ref(answer), Vec::as_slice);
    let location = |it: &Value| {
        let uri = it["uri"].as_str().or(it["targetUri"].as_str())?;
        let range = Range::deserialize(it.get("range").unwrap_or(&it["targetSelectionRange"])).ok()?;
        Some((path_of(uri, root).unwrap_or(uri.into()), range.start))
    };
    all.iter().filter_map(location).collect::<BTreeSet<_>>().into_iter().collect()
}
