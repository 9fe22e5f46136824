//! `belay history`, `restore` and `budget`.

use belay_engine::{Engine, Error, ErrorCode, FileVersion, Result, Workspace};

use crate::print::{in_one_line, line, remark, size, time};

pub async fn list(engine: &Engine, workspace: &Workspace, path: &str, json: bool) -> Result<u8> {
    let versions = workspace.history(path).await?;
    if versions.is_empty() && !workspace.path().join(path).is_dir() {
        let message =
            format!("Belay holds no version of {}. `belay history` lists all that it holds.", in_one_line(path));
        return Err(Error::new(ErrorCode::NotFound, message));
    }
    if versions.is_empty() && !json {
        remark(format_args!("No file there has a history yet.{}", crate::moved_folders(engine)));
    }
    for version in versions {
        if json {
            line(serde_json::json!(version));
        } else {
            line(in_one_line(&row(&version)));
        }
    }
    Ok(0)
}

pub async fn restore(workspace: &Workspace, path: &str, version: &str) -> Result<u8> {
    let is_current = workspace.history(path).await?.iter().any(|held| held.current && held.version == version);
    workspace.restore_version(path, version).await?;
    if is_current {
        remark(format_args!("{} is like that already.", in_one_line(path)));
    } else {
        line(format_args!("restored {}", in_one_line(path)));
    }
    Ok(0)
}

pub async fn budget(engine: &Engine, accept: bool) -> Result<u8> {
    let megabytes = engine.preferences()?.undo_budget_mb;
    let losses = engine.preview_undo_budget(megabytes).await?;
    let Some(until) = losses.until else {
        line(format_args!("All history fits in {megabytes} MB for each workspace."));
        return Ok(0);
    };
    let (count, bytes, until) = (losses.versions, size(losses.bytes), time(until, "%F %R"));
    line(format_args!(
        "With {megabytes} MB for each workspace, versions up to {until} go for good: {count} ({bytes})."
    ));
    if accept {
        engine.accept_undo_budget()?;
    } else {
        remark("`belay budget --accept` lets the next turn drop them. Raising undoBudgetMb again keeps them.");
    }
    Ok(0)
}

fn row(version: &FileVersion) -> String {
    let by = match version.chat_id.as_ref().zip(version.chat_title.as_ref()) {
        Some((id, title)) => version.by.replacen(id, &format!("\"{title}\""), 1),
        None => version.by.clone(),
    };
    let now = if version.current { "  (now)" } else { "" };
    let by = by.lines().next().unwrap_or_default();
    format!(
        "{}  {}  {:>8}  {}{now}  by {by}",
        version.version,
        time(version.at, "%F %T"),
        size(version.size),
        version.path
    )
}
