//! A file that the user dropped on the window, and that was sent over.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use belay_base::{Error, ErrorCode, Result, blocking};
use belay_engine::{Attachment, Workspace};

const FOLDER: &str = "dropped-files";

/// An image or a short text goes into the message, as at home. Any other file is saved in the workspace.
pub(super) async fn attach(workspace: &Workspace, name: &str, encoded: &str) -> Result<Vec<Attachment>> {
    let name = PathBuf::from(Path::new(name).file_name().unwrap_or("file".as_ref()));
    let failed = |error| Error::io(name.display(), &error);
    let bytes = BASE64_STANDARD.decode(encoded).map_err(Error::internal)?;
    let outside = tempfile::tempdir().map_err(failed)?;
    let copy = outside.path().join(&name);
    tokio::fs::write(&copy, &bytes).await.map_err(failed)?;
    let attachments = workspace.attach(vec![copy]).await?;
    match attachments.first() {
        Some(Attachment::Refused { failure }) if failure.code == ErrorCode::OutsideWorkspace => {}
        Some(Attachment::Path { .. }) => {}
        _ => return Ok(attachments),
    }
    workspace.make_dir(FOLDER).await?;
    let folder = workspace.path().join(FOLDER);
    let saved = blocking(move || save_new(&folder, &name, &bytes).map_err(|error| Error::io(name.display(), &error)));
    workspace.attach(vec![saved.await?]).await
}

/// Overwrites nothing: a second `a.pdf` that differs becomes `2-a.pdf`.
fn save_new(folder: &Path, name: &Path, bytes: &[u8]) -> std::io::Result<PathBuf> {
    let (mut path, mut number) = (folder.join(name), 1);
    loop {
        match fs::File::create_new(&path) {
            Ok(mut file) => {
                let written = file.write_all(bytes).inspect_err(|_| drop(fs::remove_file(&path)));
                return written.map(|()| path);
            }
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
            Err(_) if holds(&path, bytes) => return Ok(path),
            Err(_) => number += 1,
        }
        path = folder.join(format!("{number}-{}", name.display()));
    }
}

fn holds(path: &Path, bytes: &[u8]) -> bool {
    let fits = fs::symlink_metadata(path).is_ok_and(|file| file.is_file() && file.len() == bytes.len() as u64);
    fits && fs::read(path).is_ok_and(|old| old == bytes)
}
