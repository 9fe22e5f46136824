//! `belay doctor`.

use std::path::Path;

use belay_engine::{Engine, Finding, Result, Workspace};

use crate::FAILED;
use crate::args::Place;
use crate::print::{in_one_line, line, remark, visible};

pub async fn run(engine: &Engine, place: &Place, json: bool) -> Result<u8> {
    let findings = match folder(engine, place).await? {
        Some(workspace) => workspace.examine().await?,
        None => engine.examine().await?,
    };
    for finding in &findings {
        if json {
            line(serde_json::json!(finding));
        } else {
            line(in_words(finding));
        }
    }
    let serious: Vec<_> = findings.iter().filter(|finding| finding.is_serious).map(title).collect();
    if serious.is_empty() {
        return Ok(0);
    }
    if !json {
        remark(format_args!("\nMend these first: {}.", serious.join(", ")));
    }
    Ok(FAILED)
}

/// Unless a folder was named, the machine is still checked without one.
async fn folder(engine: &Engine, place: &Place) -> Result<Option<Workspace>> {
    if place.workspace.is_some() {
        return place.open(engine).await.map(Some);
    }
    if is_at_or_above_home() {
        remark("No folder is checked. Run this in a project to check that too.");
        return Ok(None);
    }
    match place.open(engine).await {
        Ok(workspace) => Ok(Some(workspace)),
        Err(error) => {
            remark(format_args!("No folder is checked. {error}"));
            Ok(None)
        }
    }
}

fn is_at_or_above_home() -> bool {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    let here = Path::new(".").canonicalize().ok();
    home.zip(here).is_some_and(|(home, here)| home.starts_with(here))
}

fn in_words(finding: &Finding) -> String {
    let mark = if finding.works { "ok" } else { "NO" };
    format!("{mark:<4} {}: {}", title(finding), visible(&finding.text).replace('\n', "\n     "))
}

fn title(finding: &Finding) -> String {
    match &finding.name {
        Some(name) => format!("{} ({})", finding.subject, in_one_line(name)),
        None => finding.subject.clone(),
    }
}
