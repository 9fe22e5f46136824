//! The way to the daemon: a Unix socket in a folder that only the user can enter.

use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use belay_base::{Error, ErrorCode, Result, text};
use belay_engine::{Engine, lending};
use tokio::io::{AsyncWriteExt, copy, stdin, stdout};
use tokio::net::UnixStream;
use tokio::process::Command;

use crate::message::{READY, version};

const LOOK: Duration = Duration::from_millis(20);
const MAX_LOG_BYTES: usize = 2_000;

/// The files of one daemon. Their paths are relative, since that of a socket must be short.
pub(super) struct Entrance {
    name: String,
}

impl Entrance {
    /// Makes their folder this process's own.
    pub fn enter(engine: &Engine) -> Result<Self> {
        let folder = lending::folder(engine);
        let entered = DirBuilder::new().recursive(true).mode(0o700).create(&folder);
        entered
            .and_then(|()| std::env::set_current_dir(&folder))
            .map_err(|error| Error::io(folder.display(), &error))?;
        // Several machines may mount one home.
        let machine = blake3::hash(rustix::system::uname().nodename().to_bytes()).to_hex();
        Ok(Self { name: format!("{}-{:.8}", version(), machine.as_str()) })
    }

    pub fn file(&self, ending: &str) -> PathBuf {
        format!("{}.{ending}", self.name).into()
    }
}

/// Joins standard input and output to the daemon, which it starts if need be, until either side ends.
pub async fn join(engine: &Engine) -> Result<()> {
    let program = std::env::current_exe().map_err(|error| Error::io("Belay's own program", &error))?;
    let entrance = Entrance::enter(engine)?;
    let daemon = match UnixStream::connect(entrance.file("socket")).await {
        Ok(daemon) => daemon,
        Err(_) => start(&program, engine, &entrance).await?,
    };
    let (mut from_daemon, mut to_daemon) = daemon.into_split();
    let (mut input, mut output) = (stdin(), stdout());
    let failed = |error| Error::io("The connection", &error);
    output.write_all(format!("\n{READY}\n").as_bytes()).await.map_err(failed)?;
    let copied = tokio::select! {
        copied = copy(&mut input, &mut to_daemon) => copied,
        copied = copy(&mut from_daemon, &mut output) => copied,
    };
    copied.map(drop).map_err(failed)
}

/// The window gives up if this takes too long.
async fn start(program: &Path, engine: &Engine, entrance: &Entrance) -> Result<UnixStream> {
    let failed = |error| Error::io(program.display(), &error);
    let log = entrance.file("log");
    let mut command = Command::new(program);
    command.args(["remote", "--daemon"]).stdin(Stdio::null()).stdout(Stdio::null());
    command.stderr(File::create(&log).map_err(|error| Error::io(log.display(), &error))?);
    // A relative one would now mean another folder.
    if std::env::var_os("BELAY_HOME").is_some() {
        command.env("BELAY_HOME", lending::folder(engine).with_file_name(""));
    }
    let mut child = command.spawn().map_err(failed)?;
    loop {
        let has_ended = child.try_wait().map_err(failed)?.is_some();
        if let Ok(daemon) = UnixStream::connect(entrance.file("socket")).await {
            return Ok(daemon);
        }
        if has_ended {
            let said = fs::read_to_string(log).unwrap_or_default();
            let message = format!("The engine did not start. {}", text::head(said.trim(), MAX_LOG_BYTES));
            return Err(Error::new(ErrorCode::Io, message));
        }
        tokio::time::sleep(LOOK).await;
    }
}
