//! Standard input that is no terminal, as an addition to the prompt.

use std::io::IsTerminal;
use std::time::Duration;

use belay_engine::{Error, ErrorCode, Result};
use belay_workspace::{decode, is_text};
use tokio::io::AsyncReadExt;
use tokio::time::{Instant, timeout_at};

use crate::print::remark;

const MAX_BYTES: usize = 4_000_000;
/// A caller may leave a pipe open that it never writes to.
const FIRST_WAIT: Duration = Duration::from_secs(3);
const LATER_WAIT: Duration = Duration::from_secs(10);
/// For one that never ends, such as `tail -f`.
const WHOLE_WAIT: Duration = Duration::from_secs(120);

/// Empty if there is none. Unless it `waits` for the end, it gives up on a pipe that is silent, and says so.
pub async fn read(waits: bool) -> Result<String> {
    let mut bytes = Vec::new();
    if std::io::stdin().is_terminal() {
        return Ok(String::new());
    }
    let (mut input, last_moment) = (tokio::io::stdin(), Instant::now() + WHOLE_WAIT);
    loop {
        let patience = Instant::now() + if bytes.is_empty() { FIRST_WAIT } else { LATER_WAIT };
        let more = input.read_buf(&mut bytes);
        let outcome = if waits { Ok(more.await) } else { timeout_at(patience.min(last_moment), more).await };
        match outcome {
            Ok(Ok(0)) => break,
            Ok(Ok(_)) if !is_text(&bytes) => {
                remark("Standard input is not text, so it is left out. Save it in the workspace and name the file.");
                return Ok(String::new());
            }
            Ok(Ok(_)) if bytes.len() > MAX_BYTES => {
                let message = "The piped input is over 4 MB. Save it in the workspace and name the file.";
                return Err(Error::new(ErrorCode::InvalidArguments, message));
            }
            Ok(Ok(_)) => {}
            Ok(Err(error)) => return Err(Error::io("Standard input", &error)),
            Err(_) => {
                let got = bytes.len();
                remark(format_args!(
                    "Standard input is still open, after {got} bytes. Going on; --wait-for-input waits for its end."
                ));
                break;
            }
        }
    }
    Ok(decode(&bytes).into())
}
