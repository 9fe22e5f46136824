//! What a file browser needs, beyond listing and reading text.

use std::path::{Path, PathBuf};

use belay_base::{Error, ErrorCode, Result};
use belay_lsp::FileProblems;
use belay_workspace::image_type;
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::mpsc;

use crate::Workspace;
use crate::attachments::data_url;

/// Watches some folders until it is dropped.
pub struct Watch {
    _watcher: RecommendedWatcher,
    changes: mpsc::Receiver<()>,
}

impl Watch {
    /// Waits until something has changed since the last call.
    pub async fn changed(&mut self) -> Option<()> {
        self.changes.recv().await
    }
}

impl Workspace {
    /// The errors that a language server finds in a file as it is now. It starts the server, and waits up to 15 s.
    pub async fn problems(&self, path: &str) -> Result<FileProblems> {
        let (files, full) = (&self.checkout.files, self.checkout.files.resolve(path)?);
        Ok(match full.strip_prefix(files.root()) {
            Ok(path) => self.open.languages.problems(path).await,
            Err(_) => FileProblems::NoServer,
        })
    }

    /// Watches the entries of each folder, but nothing deeper. A folder that is gone is passed over.
    pub async fn watch(&self, folders: Vec<String>) -> Result<Watch> {
        let files = self.checkout.files.clone();
        let failed = |error| {
            Error::new(ErrorCode::Io, format!("Changes to files can't be watched: {error}. Fold some folders away."))
        };
        belay_base::blocking(move || {
            let (sender, changes) = mpsc::channel(1);
            let on_event = move |event: notify::Result<notify::Event>| {
                // Listing a folder is an event too, and would set off the next listing.
                if !event.is_ok_and(|event| event.kind.is_access()) {
                    let _ = sender.try_send(());
                }
            };
            let mut watcher = notify::recommended_watcher(on_event).map_err(failed)?;
            for folder in folders.iter().filter_map(|folder| files.resolve_dir(folder).ok()) {
                watcher.watch(&folder, RecursiveMode::NonRecursive).map_err(failed)?;
            }
            Ok(Watch { _watcher: watcher, changes })
        })
        .await
    }

    /// An image of up to 10 MB, as a `data:` URL.
    pub async fn read_image(&self, path: &str) -> Result<String> {
        self.with_path(path, |files, path| {
            let bytes = files.read_bytes(path)?;
            image_type(&bytes).map(|media_type| data_url(media_type, &bytes)).ok_or_else(|| {
                Error::new(ErrorCode::WrongFileType, format!("{path} is no image. Open it with another program."))
            })
        })
        .await
    }

    /// The absolute path of a text file that a desktop would open, and not run.
    pub async fn editable(&self, path: &str) -> Result<PathBuf> {
        self.with_path(path, |files, path| {
            files.read_text(path)?;
            Some(files.resolve(path)?).filter(|file| !could_run(file)).ok_or_else(|| {
                let message = format!("Your desktop might run {path} instead of showing it. Open it from your editor.");
                Error::new(ErrorCode::WrongFileType, message)
            })
        })
        .await
    }
}

fn could_run(file: &Path) -> bool {
    #[cfg(unix)]
    if file.metadata().is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o111 != 0) {
        return true;
    }
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("desktop"))
}
