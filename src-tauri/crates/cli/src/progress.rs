//! Lines on standard error while something takes long.

use std::pin::pin;
use std::time::Duration;

use belay_engine::{Chat, Error, Result};
use tokio::time::sleep;

use crate::print::remark;
use crate::signals::interrupt;

const PAUSE: Duration = Duration::from_secs(2);
/// A signal may come before the work can be stopped, so it is asked until it ends.
const STOP_PAUSE: Duration = Duration::from_millis(10);

/// Runs the chat's undo, redo or merge. Ctrl+C stops it.
pub async fn watch_writes<T>(chat: &Chat, work: impl Future<Output = Result<T>>) -> Result<T> {
    let interrupt = interrupt().map_err(Error::internal)?;
    let tell = async {
        loop {
            sleep(PAUSE).await;
            match chat.write_progress().await.filter(|progress| progress.total > 0) {
                Some(progress) => {
                    remark(format_args!("Written: {} of {}. Ctrl+C stops.", progress.done, progress.total))
                }
                None => remark("Getting ready. Ctrl+C stops."),
            };
        }
    };
    let watch = async {
        tokio::select! {
            () = interrupt => {}
            _ = tell => {}
        }
        remark("Stopping, and putting back what was written.");
        loop {
            chat.stop_writing().await;
            sleep(STOP_PAUSE).await;
        }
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
