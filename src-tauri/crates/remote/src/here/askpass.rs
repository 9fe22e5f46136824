//! The prompts of `ssh`. It starts Belay's program for each, which asks the window over a private socket.

use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use belay_base::{new_id, text};
use belay_protocol::HostAsks;
use interprocess::local_socket::traits::Stream as _;
use interprocess::local_socket::traits::tokio::Listener as _;
use interprocess::local_socket::{self, GenericFilePath, ListenerOptions, ToFsName};
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;

use super::board::Status;
use crate::link::{line_of, read_json};

const SOCKET_VARIABLE: &str = "BELAY_ASKPASS";
const MAX_PROMPT_BYTES: usize = 4_000;

/// If `ssh` started this process to ask something, it does that. Otherwise it gives None.
pub fn answer_for_ssh() -> Option<ExitCode> {
    let socket = PathBuf::from(std::env::var_os(SOCKET_VARIABLE)?);
    Some(if ask_window(&socket).is_ok_and(|answered| answered) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn ask_window(socket: &Path) -> io::Result<bool> {
    let prompt = std::env::args_os().nth(1).unwrap_or_default().display().to_string();
    let kind = std::env::var("SSH_ASKPASS_PROMPT").unwrap_or_default();
    let mut window = local_socket::Stream::connect(socket.to_fs_name::<GenericFilePath>()?)?;
    window.write_all(&line_of(&(kind, prompt)))?;
    let mut answer = String::new();
    io::BufReader::new(window).read_line(&mut answer)?;
    io::stdout().write_all(answer.as_bytes())?;
    Ok(answer.ends_with('\n'))
}

/// The window's side, for one attempt to connect.
pub(super) struct Prompts {
    listener: local_socket::tokio::Listener,
    socket: PathBuf,
    _folder: TempDir,
}

impl Prompts {
    pub fn listen() -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("belay-").tempdir()?;
        let socket =
            if cfg!(windows) { format!(r"\\.\pipe\belay-{}", new_id()).into() } else { folder.path().join("ask") };
        let listener = ListenerOptions::new().name(socket.as_path().to_fs_name::<GenericFilePath>()?).create_tokio()?;
        Ok(Self { listener, socket, _folder: folder })
    }

    pub fn offer_to(&self, command: &mut Command, program: &Path) {
        command.env("SSH_ASKPASS", program).env("SSH_ASKPASS_REQUIRE", "force").env(SOCKET_VARIABLE, &self.socket);
    }

    /// Returns when the user declines one. `ssh` would only ask again, or try an empty password.
    pub async fn answer_all(&self, status: &Status) -> io::Result<()> {
        loop {
            let mut asker = BufReader::new(self.listener.accept().await?);
            let Ok((kind, prompt)) = read_json::<(String, String)>(&mut asker).await else { continue };
            let about = classify(&kind, &prompt);
            let is_secret = matches!(about, HostAsks::Secret { .. });
            let answer = tokio::select! {
                answer = status.ask(about) => answer,
                _ = asker.read_u8() => continue,
            };
            let Some(answer) = answer else { return Ok(()) };
            let _ = asker.write_all(format!("{}\n", if is_secret { &answer } else { "yes" }).as_bytes()).await;
        }
    }
}

/// `ssh` gives no kind to its question about a host's key.
fn classify(kind: &str, prompt: &str) -> HostAsks {
    let text = text::clip(prompt.trim(), MAX_PROMPT_BYTES).into_owned();
    match kind {
        "none" => HostAsks::Notice { text },
        _ if kind == "confirm" || prompt.contains("(yes/no") => HostAsks::Confirm { text },
        _ => HostAsks::Secret { text },
    }
}
