//! Lines on standard error while something takes long.

use std::pin::pin;
use std::time::Duration;

use belay_engine::{Chat, Error, Result};
use belay_protocol::interrupt;
use tokio::time::sleep;

use crate::print::remark;

const PAUSE: Duration = Duration::from_secs(2);
/// A signal may come before the work can be stopped, so it is asked again.
const STOP_PAUSE: Duration = Duration::from_millis(10);

/// Runs the chat's undo, redo or merge. Ctrl+C stops it.
pub async fn watch_writes<T>(chat: &Chat, work: impl Future<Output = Result<T>>) -> Result<T> {
    let interrupt = interrupt().map_err(Error::internal)?;
    let tell = async {
        loop {
            sleep(PAUSE).await;
            let Some(progress) = chat.write_progress().await else { continue };
            let count = format!("Written: {} of {}.", progress.done, progress.total);
            let how_to_stop = if progress.can_stop { " Ctrl+C stops." } else { "" };
            remark(format_args!("{}{how_to_stop}", if progress.total > 0 { &count } else { "Getting ready." }));
        }
    };
    let watch = async {
        tokio::select! {
            () = interrupt => {}
            _ = tell => {}
        }
        let is_stopping = loop {
            chat.stop_writing().await;
            match chat.write_progress().await {
                Some(progress) if progress.is_stopping || !progress.can_stop => break progress.is_stopping,
                _ => sleep(STOP_PAUSE).await,
            }
        };
        remark(if is_stopping {
            "Stopping, and putting back what was written."
        } else {
            "It is too late to stop safely. Once it is done, it can be taken back."
        });
        std::future::pending().await
    };
    tokio::select! {
        outcome = pin!(work) => outcome,
        never = watch => never,
    }
}

/// Says why a command has not started, until the journal has its first copy of the folder.
pub async fn tell_of_first_look(chat: Chat) {
    loop {
        sleep(PAUSE).await;
        let Ok(workspace) = chat.workspace().await else { return };
        let status = workspace.journal_status();
        if status.ready {
            return;
        }
        if status.waiting_calls > 0 {
            let count = format!(": {} of {} files", status.copied_files, status.files_to_copy);
            remark(format_args!("Preparing undo{}.", if status.files_to_copy > 0 { &count } else { "" }));
        }
    }
}
