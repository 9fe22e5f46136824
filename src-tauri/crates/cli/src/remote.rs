//! `belay remote`, which a window starts on the machine where its folder is.

use belay_engine::{Engine, Error, Result};

#[cfg(unix)]
pub async fn run(engine: &Engine, is_daemon: bool) -> Result<()> {
    if is_daemon {
        belay_remote::daemon(engine, belay_protocol::interrupt().map_err(Error::internal)?).await
    } else {
        belay_remote::join(engine).await
    }
}

#[cfg(not(unix))]
pub async fn run(_: &Engine, _: bool) -> Result<()> {
    let message = "Only Linux and macOS can be the other machine. On Windows, use WSL.";
    Err(Error::new(belay_engine::ErrorCode::InvalidArguments, message))
}
