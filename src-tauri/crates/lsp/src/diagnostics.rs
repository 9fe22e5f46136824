//! Getting the errors of files as they are now, from servers that have three ways to tell them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use belay_base::Result;
use serde_json::json;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::Problem;
use crate::greeting::{Heard, TSSERVER_REQUEST};
use crate::positions::Lines;
use crate::server::Server;
use crate::session::Current;

/// For a server to begin what a change sets off, or to publish the second part of its findings.
const SETTLING: Duration = Duration::from_millis(300);

/// A file that is missing here was not checked in time.
pub(crate) type Errors = BTreeMap<PathBuf, Vec<Problem>>;

/// In the order of `paths`, for as long as there is time. A file that can't be read has none.
pub(crate) async fn errors_in(server: &Arc<Server>, paths: &[PathBuf], deadline: Instant) -> Errors {
    let mut errors = Errors::new();
    // A failure leaves files unchecked, and the server's notice says why.
    let _ = timeout_at(deadline, gather(server, paths, &mut errors)).await;
    errors
}

async fn gather(server: &Arc<Server>, paths: &[PathBuf], errors: &mut Errors) -> Result<()> {
    let session = server.session().await?;
    let mut current = session.about(paths).await?;
    if !session.heard.borrow().can_be_asked() {
        reopen_stale(&mut current, paths).await;
    }
    let runs_a_compiler = session.heard.borrow().is_quiescent.is_some();
    if runs_a_compiler {
        sleep(SETTLING).await;
        session.until(|heard| heard.is_quiescent == Some(true) && heard.working_on.is_empty()).await?;
    }
    for path in paths {
        let mut found = errors_of(&current, path, runs_a_compiler).await?;
        found.sort();
        found.dedup();
        errors.insert(path.clone(), found);
    }
    Ok(())
}

async fn errors_of(current: &Current<'_>, path: &Path, runs_a_compiler: bool) -> Result<Vec<Problem>> {
    let (session, Some(document)) = (current.session, current.documents.open.get(path)) else { return Ok(Vec::new()) };
    let lines = Lines::of(&document.text);
    let version = |heard: &Heard| heard.published.get(path).map(|published| published.version);
    let published = || session.heard.borrow().published.get(path).map(|it| Problem::all_in(&it.diagnostics, &lines));
    let has_spoken =
        |heard: &Heard| version(heard).is_some_and(|told| told.is_none_or(|told| told == document.version));
    let had_spoken = has_spoken(&session.heard.borrow());
    session.until(|heard| heard.can_be_asked() || has_spoken(heard)).await?;

    if session.heard.borrow().has_tsserver() {
        let mut found = Vec::new();
        for command in ["syntacticDiagnosticsSync", "semanticDiagnosticsSync"] {
            let request = json!({ "command": TSSERVER_REQUEST, "arguments": [command, { "file": session.uri(path) }] });
            let answer = session.connection.request("workspace/executeCommand", request).await?;
            found.extend(Problem::all_of_tsserver(&answer, &lines));
        }
        return Ok(found);
    }
    if session.heard.borrow().can_be_asked() {
        let document = json!({ "textDocument": { "uri": session.uri(path) } });
        let answer = session.connection.request("textDocument/diagnostic", document).await?;
        let compilers = published().filter(|_| runs_a_compiler).unwrap_or_default();
        return Ok([Problem::all_in(&answer["items"], &lines), compilers].concat());
    }
    if !had_spoken && version(&session.heard.borrow()) == Some(None) {
        sleep(SETTLING).await;
    }
    Ok(published().unwrap_or_default())
}

/// A server that only publishes may stay silent about a file whose own text is the same, or whose errors are.
/// It does speak of one that is opened.
async fn reopen_stale(current: &mut Current<'_>, paths: &[PathBuf]) {
    let documents = &current.documents;
    let is_stale = |path: &&PathBuf| {
        let is_versioned = current.session.heard.borrow().published.get(*path).is_none_or(|it| it.version.is_some());
        let is_old = documents.open.get(*path).is_some_and(|document| document.version < documents.current_from);
        is_old || !is_versioned
    };
    let stale: Vec<_> = paths.iter().filter(is_stale).filter_map(|path| Some((path, current.text(path)?))).collect();
    if stale.is_empty() {
        return;
    }
    stale.iter().for_each(|(path, _)| current.close(path));
    // Closing publishes an empty list. That has come by the time that any request is answered or refused.
    let _ = timeout(SETTLING, current.session.connection.request("$/ping", json!({}))).await;
    for (path, text) in stale {
        current.session.heard.send_modify(|heard| _ = heard.published.remove(path));
        current.open(path, text);
    }
}
