//! `belay history` and `restore`.

use belay_engine::{Error, ErrorCode, FileVersion, Result, Workspace};

use crate::print::{in_one_line, line, remark, size, time};

pub async fn list(workspace: &Workspace, path: &str, json: bool) -> Result<u8> {
    let versions = workspace.history(path).await?;
    if versions.is_empty() && !workspace.path().join(path).is_dir() {
        let message =
            format!("Belay holds no version of {}. `belay history` lists all that it holds.", in_one_line(path));
        return Err(Error::new(ErrorCode::NotFound, message));
    }
    if versions.is_empty() && !json {
        remark("No file there has a history yet.");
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
