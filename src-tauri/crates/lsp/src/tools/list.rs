//! `get_diagnostics`.

use std::path::PathBuf;

use async_trait::async_trait;
use belay_base::{Error, ErrorCode, Result, blocking};
use belay_llm::{Part, ToolSpec};
use belay_tools::{Context, Effect, Output, Prepared, Tool, parse, spec};
use belay_workspace::{FileSystemService, Place, Query, slashed};
use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use tokio::time::Instant;

use super::{Servers, WAIT};
use crate::LanguageServers;
use crate::diagnostics::errors_in;

const MAX_FILES: usize = 200;
const MAX_FOUND: usize = 20_000;
const MAX_ROWS: usize = 100;

pub(super) struct GetDiagnostics(pub Servers);

#[derive(Deserialize, JsonSchema)]
struct Arguments {
    path: Option<String>,
}

#[async_trait]
impl Tool for GetDiagnostics {
    fn spec(&self) -> ToolSpec {
        spec::<Arguments>("get_diagnostics", "List the language server's errors in a file or folder.")
    }

    fn only_reads(&self) -> bool {
        true
    }

    async fn prepare(&self, arguments: Value, context: &Context) -> Result<Prepared> {
        let Arguments { path } = parse(arguments)?;
        let place = context.files.readable(path.as_deref().filter(|path| !path.is_empty()).unwrap_or("."))?;
        if !place.exists() {
            return Err(context.files.missing(&place));
        }
        if !place.is_dir() || !place.in_workspace() {
            self.0.for_file(&place)?;
        }
        let (servers, files) = (self.0.get()?, context.files.clone());
        let effect = if place.is_dir() { Effect::Nothing } else { Effect::Read(place.names()) };
        Ok(Prepared::new(effect, move |running| async move {
            let work = async {
                let of_servers = servers.clone();
                let paths = blocking(move || files_in(&place, &files, &of_servers)).await?;
                report(&servers, &paths).await
            };
            let text = running.cancel.run_until_cancelled(work).await.ok_or_else(Error::cancelled)??;
            Ok(Output::outside(vec![Part::text(text)], false))
        }))
    }
}

/// Those that were changed last come first.
fn files_in(place: &Place, files: &FileSystemService, servers: &LanguageServers) -> Result<Vec<PathBuf>> {
    if !place.is_dir() {
        return Ok(vec![place.name().into()]);
    }
    let extensions = servers.all().into_iter().flat_map(|server| server.config.extensions.clone());
    let extensions: Vec<_> = extensions.map(|extension| extension.trim_start_matches('.').to_owned()).collect();
    let query = Query { place, include_ignored: false, max_files: MAX_FOUND, is_stopped: &|| false };
    let found = files.glob(query, &format!("**/*.{{{}}}", extensions.join(",")))?.files;
    let mut paths: Vec<PathBuf> = found.into_iter().map(|(_, place)| place.name().into()).collect();
    paths.retain(|path| servers.working_for(path).is_some());
    paths.sort_by_cached_key(|path| std::cmp::Reverse(files.stat(path).map(|stat| stat.modified_ns)));
    Ok(paths)
}

async fn report(servers: &LanguageServers, paths: &[PathBuf]) -> Result<String> {
    if paths.is_empty() {
        return Err(Error::new(
            ErrorCode::NotFound,
            "No file there has a language server. Use the project's own checks.",
        ));
    }
    let (groups, deadline) = (servers.by_server(paths.iter().take(MAX_FILES)), Instant::now() + WAIT);
    let answers = join_all(groups.iter().map(|(server, paths)| errors_in(server, paths, deadline))).await;
    for ((server, _), errors) in groups.iter().zip(&answers) {
        server.note_whether_slow(errors.is_empty());
    }
    let checked: Vec<_> = answers.iter().flatten().collect();
    let troubles =
        groups.iter().filter_map(|(server, _)| server.trouble()).map(|it| format!("The language server {it}"));
    let troubles: Vec<_> = troubles.collect();
    if checked.is_empty() {
        return Ok([vec!["The language server is not ready, so nothing was checked.".into()], troubles]
            .concat()
            .join("\n"));
    }
    let errors = checked.iter().flat_map(|(path, errors)| errors.iter().map(|error| error.row(&slashed(path))));
    let mut rows: Vec<_> = errors.collect();
    let (count, unchecked) = (rows.len(), paths.len() - checked.len());
    rows.truncate(MAX_ROWS);
    rows.push(match count {
        0 if troubles.is_empty() => format!("No errors (files checked: {}).", checked.len()),
        _ => format!("[Errors: {count}, of which {} are listed. Files checked: {}.]", rows.len(), checked.len()),
    });
    rows.extend(
        (unchecked > 0).then(|| format!("[Files not checked: {unchecked}. Name a folder or a file for those.]")),
    );
    Ok([rows, troubles].concat().join("\n"))
}
