//! The user's own shells, each in a pseudo-terminal. They get no sandbox, and the model has no way to them.

use std::collections::VecDeque;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use belay_base::{Error, ErrorCode, Result, new_id};
use parking_lot::Mutex;
use portable_pty::{ChildKiller, CommandBuilder, MasterPty, PtySize, native_pty_system};
use serde::Serialize;
use tokio::sync::watch;
use tokio::time::timeout;
use ts_rs::TS;

use crate::process::{Adopted, MARK};
use crate::{Shell, environment};

const MAX_TERMINALS: usize = 20;
/// A reader that falls further behind than this skips ahead, so a flood never waits for the window.
const KEPT_BYTES: usize = 1_000_000;
const READ_BYTES: usize = 64_000;
const READ_WAIT: Duration = Duration::from_secs(10);
/// For a shell to save its history, and an editor its swap file.
const HANG_UP_GRACE: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct Terminals(Mutex<Vec<Arc<Terminal>>>);

pub struct Terminal {
    id: String,
    name: String,
    leader: u32,
    master: Mutex<Box<dyn MasterPty + Send>>,
    input: mpsc::Sender<Vec<u8>>,
    screen: Arc<watch::Sender<Screen>>,
    killer: Mutex<Box<dyn ChildKiller + Send + Sync>>,
    processes: Arc<Mutex<Option<Adopted>>>,
}

#[derive(Default)]
struct Screen {
    last_bytes: VecDeque<u8>,
    written: u64,
    exit_code: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TerminalInfo {
    pub id: String,
    /// The shell's name.
    pub name: String,
    /// The number of bytes that it has put out so far.
    pub written: u64,
    /// A program other than the shell has the terminal. Never true on Windows.
    pub is_busy: bool,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TerminalOutput {
    pub bytes: Vec<u8>,
    /// Where the next read starts.
    pub next: u64,
    /// Set once the shell has ended and all was read.
    pub exit_code: Option<u32>,
}

impl Shell {
    pub fn open_terminal(&self, cwd: &Path, columns: u16, rows: u16) -> Result<TerminalInfo> {
        let mut all = self.terminals.0.lock();
        if all.len() >= MAX_TERMINALS {
            return Err(Error::new(ErrorCode::LimitReached, "A folder has up to 20 terminals. Close one."));
        }
        let terminal = Terminal::open(cwd, &self.secrets, size(columns, rows)).map_err(|error| {
            Error::new(ErrorCode::Io, format!("The terminal could not be started: {error}. Check your login shell."))
        })?;
        let info = terminal.info();
        all.push(terminal.into());
        Ok(info)
    }
}

impl Terminals {
    pub fn list(&self) -> Vec<TerminalInfo> {
        self.0.lock().iter().map(|terminal| terminal.info()).collect()
    }

    pub fn get(&self, id: &str) -> Result<Arc<Terminal>> {
        let found = self.0.lock().iter().find(|terminal| terminal.id == id).cloned();
        found.ok_or_else(|| Error::new(ErrorCode::NotFound, "That terminal is closed. Open another."))
    }

    pub async fn close(&self, id: &str) {
        let closed: Vec<_> = self.0.lock().extract_if(.., |terminal| terminal.id == id).collect();
        hang_up(closed).await;
    }

    pub(crate) async fn close_all(&self) {
        let closed = std::mem::take(&mut *self.0.lock());
        hang_up(closed).await;
    }
}

async fn hang_up(terminals: Vec<Arc<Terminal>>) {
    for terminal in terminals.iter().filter(|terminal| terminal.screen.borrow().exit_code.is_none()) {
        // It fails only if the shell has just ended.
        let _ = terminal.killer.lock().kill();
    }
    for terminal in terminals {
        let mut screen = terminal.screen.subscribe();
        let _ = timeout(HANG_UP_GRACE * 3, screen.wait_for(|screen| screen.exit_code.is_some())).await;
        terminal.processes.lock().take();
    }
}

impl Terminal {
    fn open(cwd: &Path, secrets: &[String], size: PtySize) -> Result<Self, Box<dyn std::error::Error>> {
        let (id, pair) = (new_id(), native_pty_system().openpty(size)?);
        let mut command = CommandBuilder::new_default_prog();
        command.env_clear();
        environment::own_variables(secrets).into_iter().for_each(|(name, value)| command.env(name, value));
        for (name, value) in [("TERM", "xterm-256color"), ("COLORTERM", "truecolor"), (MARK, &id)] {
            command.env(name, value);
        }
        command.cwd(cwd);
        let name = Path::new(&command.get_shell()).file_stem().unwrap_or_default().display().to_string();
        let (reader, mut writer) = (pair.master.try_clone_reader()?, pair.master.take_writer()?);
        let mut child = pair.slave.spawn_command(command)?;
        let (leader, killer) = (child.process_id().ok_or("it has no process")?, child.clone_killer().into());
        let processes = Arc::new(Mutex::new(Some(Adopted::new(leader, &id)?)));
        let (screen, (input, typed)) = (Arc::new(watch::Sender::default()), mpsc::channel::<Vec<u8>>());

        let (shown, ended, left_over) = (screen.clone(), screen.clone(), processes.clone());
        std::thread::spawn(move || follow(reader, &shown));
        std::thread::spawn(move || typed.iter().try_for_each(|bytes| writer.write_all(&bytes)));
        std::thread::spawn(move || {
            let code = child.wait().map_or(1, |status| status.exit_code());
            std::thread::sleep(HANG_UP_GRACE);
            left_over.lock().take();
            ended.send_modify(|screen| screen.exit_code = Some(code));
        });
        Ok(Self { id, name, leader, master: pair.master.into(), input, screen, killer, processes })
    }

    fn info(&self) -> TerminalInfo {
        let in_front = in_front(&**self.master.lock());
        let screen = self.screen.borrow();
        let is_busy = screen.exit_code.is_none() && in_front.is_some_and(|group| group != self.leader);
        TerminalInfo { id: self.id.clone(), name: self.name.clone(), written: screen.written, is_busy }
    }

    /// Waits up to 10 s for output after `from`.
    pub async fn read(&self, from: u64) -> TerminalOutput {
        let mut screen = self.screen.subscribe();
        let _ = timeout(READ_WAIT, screen.wait_for(|screen| screen.written > from || screen.exit_code.is_some())).await;
        let screen = screen.borrow();
        let first = screen.written - screen.last_bytes.len() as u64;
        let from = from.clamp(first, screen.written);
        let bytes: Vec<_> = screen.last_bytes.range((from - first) as usize..).take(READ_BYTES).copied().collect();
        let next = from + bytes.len() as u64;
        TerminalOutput { bytes, next, exit_code: screen.exit_code.filter(|_| next == screen.written) }
    }

    /// Keys for a shell that has ended go nowhere.
    pub fn write(&self, bytes: Vec<u8>) {
        let _ = self.input.send(bytes);
    }

    pub fn resize(&self, columns: u16, rows: u16) -> Result<()> {
        self.master.lock().resize(size(columns, rows)).map_err(Error::internal)
    }
}

fn follow(mut reader: impl Read, screen: &watch::Sender<Screen>) {
    let mut buffer = vec![0; READ_BYTES];
    while let Ok(count @ 1..) = reader.read(&mut buffer) {
        screen.send_modify(|screen| {
            screen.last_bytes.extend(&buffer[..count]);
            screen.last_bytes.drain(..screen.last_bytes.len().saturating_sub(KEPT_BYTES));
            screen.written += count as u64;
        });
    }
}

#[cfg(unix)]
fn in_front(master: &dyn MasterPty) -> Option<u32> {
    master.process_group_leader().map(i32::cast_unsigned)
}

#[cfg(windows)]
fn in_front(_: &dyn MasterPty) -> Option<u32> {
    None
}

fn size(columns: u16, rows: u16) -> PtySize {
    PtySize { cols: columns.max(2), rows: rows.max(1), ..PtySize::default() }
}
