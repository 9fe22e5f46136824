//! From a process that runs `sh` on a host to one that runs `belay remote`, which is sent over if it is missing.

use std::io;
use std::path::Path;
use std::time::Duration;

use belay_base::{Error, ErrorCode, Result, text};
use belay_protocol::{HostAsks, HostPhase};
use tokio::fs::File;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt};
use tokio::time::timeout;

use super::askpass::Prompts;
use super::board::Status;
use super::context::Context;
use super::transport::{Transport, command};
use crate::address::HostName;
use crate::message::{READY, version};

const SCRIPT: &str = include_str!("start.sh");
/// Time in which the user is asked something does not count.
const LIMIT: Duration = Duration::from_secs(45);
const MAX_NOISE_BYTES: u64 = 1_000_000;
const MAX_PATH_BYTES: usize = 500;
/// With these, trying again unasked would only get the user locked out.
const REFUSALS: [&str; 3] = ["Permission denied", "Host key verification failed", "Too many authentication failures"];

enum Stop {
    /// What the process said tells why.
    Broke,
    CutInSending,
    Unfit,
    Failed(Error),
}

impl From<io::Error> for Stop {
    fn from(_: io::Error) -> Self {
        Self::Broke
    }
}

/// Only an error with the code `host_away` may pass by itself.
pub(super) async fn start(context: &Context, host: &HostName, status: &Status) -> Result<Transport> {
    let no_prompts = |error| Error::io("The socket for the prompts of ssh", &error);
    let prompts = Prompts::listen().map_err(no_prompts)?;
    let mut command = command(&context.engine, host)?;
    prompts.offer_to(&mut command, &context.programs.askpass);
    let mut transport = Transport::start(command)?;
    let (stop, what) = tokio::select! {
        found = find_program(&mut transport, host, &context.programs.belay, status) => match found {
            Ok(()) => return Ok(transport),
            Err(stop) => (stop, "can't be reached"),
        },
        declined = prompts.answer_all(status) => {
            declined.map_err(no_prompts)?;
            return Err(Error::new(ErrorCode::Cancelled, format!("You cancelled the connection to {host}.")));
        }
        () = status.stalled(LIMIT) => (Stop::Broke, "gave no answer in 45 s"),
    };
    let said = transport.end().await;
    Err(match stop {
        Stop::Failed(error) => error,
        Stop::CutInSending => Error::new(
            ErrorCode::HostAway,
            format!("Belay did not get whole to {host}. Connect again.\n{said}").trim_end(),
        ),
        Stop::Unfit => missing(host, &format!("The one from this machine does not run there: {said}")),
        Stop::Broke => {
            let is_refused = REFUSALS.iter().any(|refusal| said.contains(refusal));
            let (code, what) =
                if is_refused { (ErrorCode::PermissionDenied, "was refused") } else { (ErrorCode::HostAway, what) };
            let advice = if said.contains("IDENTIFICATION HAS CHANGED") {
                "Its key is not the one that you knew. Find out why before you trust the new one."
            } else {
                "Check that you can log in there from a terminal."
            };
            Error::new(code, format!("{host} {what}. {advice}\n{said}").trim_end())
        }
    })
}

async fn find_program(transport: &mut Transport, host: &HostName, own: &Path, status: &Status) -> Result<(), Stop> {
    let script = format!("wanted={}\n{}", version(), SCRIPT.replace('\r', ""));
    transport.output.write_all(script.as_bytes()).await?;
    transport.output.flush().await?;
    let report = next_report(transport).await?;
    if report == READY {
        return Ok(());
    }
    let mut facts = report.strip_prefix("BELAY missing ").ok_or(Stop::Broke)?.split('\t');
    let [system, path, other] = [(); 3].map(|()| text::clip(facts.next().unwrap_or_default(), MAX_PATH_BYTES));
    let refuse = |cause: &str| {
        let other = if other.is_empty() { String::new() } else { format!("{other} is another version. ") };
        Stop::Failed(missing(host, &format!("{other}{cause}")))
    };
    if !is_like_this_machine(&system) {
        return Err(refuse(&format!("It runs {system}, so the one from this machine can't be sent.")));
    }
    let program = File::open(own).await.map_err(|_| refuse(&format!("There is no {} to send.", own.display())))?;
    let size = program.metadata().await?.len();
    let question = HostAsks::Install { path: path.into_owned(), megabytes: size.div_ceil(1_000_000) };
    status.ask(question).await.ok_or_else(|| refuse("You chose not to send it."))?;
    let phase = status.get().phase;
    status.set_phase(HostPhase::Installing, None);
    let sent = send(transport, program, size).await;
    status.set_phase(phase, None);
    sent.map_err(|_| Stop::CutInSending)?;
    if next_report(transport).await? == READY { Ok(()) } else { Err(Stop::Unfit) }
}

async fn send(transport: &mut Transport, program: File, size: u64) -> io::Result<()> {
    transport.output.write_all(format!("{size}\n").as_bytes()).await?;
    transport.output.flush().await?;
    // `sh` reads ahead, and would swallow what it got before this.
    timeout(LIMIT, next_report(transport)).await??;
    let (mut program, mut piece) = (program.take(size), Vec::with_capacity(256 << 10));
    while program.read_buf(&mut piece).await? > 0 {
        timeout(LIMIT, transport.output.write_all(&piece)).await??;
        piece.clear();
    }
    transport.output.flush().await
}

/// Passes over banners, and whatever else a login prints.
async fn next_report(transport: &mut Transport) -> io::Result<String> {
    let mut input = (&mut transport.input).take(MAX_NOISE_BYTES);
    let mut line = Vec::new();
    while input.read_until(b'\n', &mut line).await? > 0 {
        let is_report = ["ready", "missing ", "send", "unfit"].map(|word| format!("BELAY {word}"));
        if is_report.iter().any(|start| line.starts_with(start.as_bytes())) {
            return Ok(String::from_utf8_lossy(&line).trim_end_matches(['\r', '\n']).into());
        }
        line.clear();
    }
    Err(io::ErrorKind::UnexpectedEof.into())
}

/// `system` is what `uname -sm` says.
fn is_like_this_machine(system: &str) -> bool {
    let in_rusts_words = system.to_lowercase().replace("darwin", "macos").replace("arm64", "aarch64");
    in_rusts_words == format!("{} {}", std::env::consts::OS, std::env::consts::ARCH)
}

fn missing(host: &HostName, cause: &str) -> Error {
    let message = format!(
        "{host} has no `belay` of version {}. {cause}\nInstall it there from the same release as this window: \
         its package, or `cargo install --locked --path src-tauri/crates/cli` in its source.",
        version()
    );
    Error::new(ErrorCode::NotFound, message)
}
