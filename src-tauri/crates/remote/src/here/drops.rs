//! Sending the files that the user dropped or pasted to the host of the folder on show.

use std::path::{Path, PathBuf};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use belay_base::{Error, ErrorCode, Result};
use belay_engine::Attachment;
use serde_json::Value;

use super::host::Host;
use super::session::expect;
use crate::message::{Ask, MAX_DROPPED_BYTES};

const MAX_FILES: usize = 100;

pub(super) async fn send(host: &Host, mut arguments: Value, paths: &[PathBuf]) -> Vec<Attachment> {
    let refused = |failure| Attachment::Refused { failure };
    if paths.len() > MAX_FILES {
        return vec![refused(Error::new(ErrorCode::LimitReached, "That is more than 100 files. Send an archive."))];
    }
    host.names().out_of(&mut arguments);
    let mut attachments = Vec::new();
    for path in paths {
        attachments.push(send_one(host, arguments.clone(), path).await.unwrap_or_else(refused));
    }
    attachments
}

async fn send_one(host: &Host, arguments: Value, path: &Path) -> Result<Attachment> {
    let name = path.file_name().unwrap_or_default().display().to_string();
    let failed = |error| Error::io(&name, &error);
    let metadata = tokio::fs::metadata(path).await.map_err(failed)?;
    if !metadata.is_file() || metadata.len() > MAX_DROPPED_BYTES {
        let message = format!("{name} is no file of up to 50 MB. Copy it to {} yourself.", host.label);
        return Err(Error::new(ErrorCode::FileTooLarge, message));
    }
    let bytes = BASE64_STANDARD.encode(tokio::fs::read(path).await.map_err(failed)?);
    let [attachment] = expect(host.session().await?.ask(Ask::Attach { arguments, name, bytes }).await?)?;
    Ok(attachment)
}
