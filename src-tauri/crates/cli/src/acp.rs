//! `belay acp`: an editor's agent, until the editor leaves.

use belay_acp::Ending;
use belay_engine::{Engine, Error, Result};
use belay_protocol::interrupt;
use tokio::io::{BufReader, stdin, stdout};

use crate::run::INTERRUPTED;

pub async fn serve(engine: &Engine) -> Result<u8> {
    let interrupt = interrupt().map_err(Error::internal)?;
    Ok(match belay_acp::serve(engine, BufReader::new(stdin()), stdout(), interrupt).await? {
        Ending::InputEnded => 0,
        Ending::Interrupted => INTERRUPTED,
    })
}
