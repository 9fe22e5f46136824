//! The process that reaches a host, and runs `sh` there.

use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use belay_base::{Error, ErrorCode, Result, text};
use belay_engine::{Engine, lending};
use parking_lot::Mutex;
use tokio::io::{AsyncReadExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio_util::task::AbortOnDropHandle;

use crate::address::HostName;

/// No terminal, which would change the bytes, and no forwarding of a display or of ports.
const SSH_OPTIONS: [&str; 8] =
    ["-T", "-x", "-o", "ClearAllForwardings=yes", "-o", "RemoteCommand=none", "-o", "ServerAliveInterval=10"];
const MAX_SAID_BYTES: usize = 2_000;
/// A shared master connection keeps the error stream open after `ssh` has ended.
const LAST_WORDS: Duration = Duration::from_millis(300);
#[cfg(windows)]
const CREATE_NO_WINDOW: u32 = 0x0800_0000;

/// Dropping it ends the process.
pub(super) struct Transport {
    pub input: BufReader<ChildStdout>,
    pub output: ChildStdin,
    /// The end of its error stream.
    said: Arc<Mutex<String>>,
    listening: AbortOnDropHandle<()>,
    _child: Child,
}

pub(super) fn command(engine: &Engine, host: &HostName) -> Result<Command> {
    let mut command = match host {
        HostName::Ssh { user, host, port } => {
            let mut ssh = Command::new("ssh");
            ssh.args(SSH_OPTIONS);
            ssh.args(user.iter().flat_map(|user| ["-l", user]));
            ssh.args(port.iter().flat_map(|port| ["-p".into(), port.to_string()]));
            ssh.args(["--", host]);
            ssh
        }
        HostName::Via(name) => {
            let commands = lending::host_commands(engine)?;
            let (program, arguments) = commands.get(name).and_then(|words| words.split_first()).ok_or_else(|| {
                Error::new(ErrorCode::NotFound, format!("The settings have no `{name}` under `hostCommands`. Add it."))
            })?;
            let mut prefix = Command::new(program);
            prefix.args(arguments);
            prefix
        }
    };
    command.arg("sh").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    #[cfg(windows)]
    command.creation_flags(CREATE_NO_WINDOW);
    Ok(command)
}

impl Transport {
    pub fn start(mut command: Command) -> Result<Self> {
        let mut child = command.spawn().map_err(|error| {
            let program = command.as_std().get_program().display();
            Error::new(ErrorCode::Io, format!("`{program}` did not start: {error}. Install it, or put it on the PATH."))
        })?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((output, input), mut errors) = pipes.ok_or_else(|| Error::internal("a process has no pipes"))?;
        let said = Arc::new(Mutex::new(String::new()));
        let kept = said.clone();
        let listening = tokio::spawn(async move {
            let mut piece = Vec::with_capacity(MAX_SAID_BYTES);
            while errors.read_buf(&mut piece).await.is_ok_and(|count| count > 0) {
                let mut kept = kept.lock();
                *kept = text::tail(&format!("{kept}{}", String::from_utf8_lossy(&piece)), MAX_SAID_BYTES).into();
                piece.clear();
            }
        });
        let listening = AbortOnDropHandle::new(listening);
        Ok(Self { input: BufReader::new(input), output, said, listening, _child: child })
    }

    /// Ends it, and gives the last that it complained of.
    pub async fn end(mut self) -> String {
        let _ = tokio::time::timeout(LAST_WORDS, &mut self.listening).await;
        self.said.lock().replace('\r', "").trim().into()
    }
}
