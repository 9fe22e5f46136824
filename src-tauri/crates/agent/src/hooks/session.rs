//! What a chat's hooks share from its first turn until Belay quits: files, variables, and hooks that run on.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use belay_base::{ChatId, Error, Result, TurnId, blocking};
use belay_shell::Line;
use parking_lot::Mutex;
use tokio::task::JoinSet;

use super::answer::HookAnswer;
use super::config::Hooks;
use super::transcript::transcript_line;
use crate::checkout::Checkout;
use crate::event::EntryId;
use crate::log::History;

/// How long hooks that run in the background get once Belay quits.
const LAST_WAIT: Duration = Duration::from_secs(2);
const SOURCING_SECONDS: u64 = 30;
/// An empty entry parts the variables before the file from those after it.
/// Git Bash has its own spelling of the `PATH`, which it would not understand again at its start.
const SOURCING: &str = r#"
belay_show() {
    case $OSTYPE in
    msys | cygwin) env -0 "PATH=$(cygpath -wp "$PATH")" ;;
    *) env -0 ;;
    esac
}
belay_show; printf '\0'; . "$1" >/dev/null; belay_show"#;

pub(crate) struct Sessions {
    folder: PathBuf,
    all: Mutex<HashMap<ChatId, Arc<Session>>>,
}

#[derive(Default)]
pub(crate) struct Session {
    pub transcript: PathBuf,
    /// A `SessionStart` hook may write shell lines there that set variables for the chat's commands.
    pub variables_file: PathBuf,
    pub exported: Mutex<BTreeMap<String, String>>,
    pub farewell: Mutex<Option<Farewell>>,
    /// The turn in which the transcript was last written, and its last entry.
    written: Mutex<Option<(TurnId, EntryId)>>,
    background: Mutex<JoinSet<HookAnswer>>,
}

/// What the `SessionEnd` hooks need.
pub(crate) struct Farewell {
    pub hooks: Hooks,
    pub checkout: Weak<Checkout>,
    pub turn_id: TurnId,
}

impl Sessions {
    pub fn new(home: &Path) -> Self {
        Self { folder: home.join("sessions"), all: Mutex::default() }
    }

    pub fn of(&self, chat_id: &ChatId) -> Arc<Session> {
        self.all.lock().entry(chat_id.clone()).or_insert_with(|| Arc::new(self.session(chat_id))).clone()
    }

    pub fn take_all(&self) -> HashMap<ChatId, Arc<Session>> {
        std::mem::take(&mut self.all.lock())
    }

    /// Also removes the files that a killed process has left of it.
    pub fn forget(&self, chat_id: &ChatId) {
        self.all.lock().remove(chat_id);
        self.session(chat_id).remove_files();
    }

    fn session(&self, chat_id: &ChatId) -> Session {
        let [transcript, variables_file] = ["jsonl", "sh"].map(|kind| self.folder.join(format!("{chat_id}.{kind}")));
        Session { transcript, variables_file, ..Session::default() }
    }
}

impl Session {
    /// A turn writes it whole once, and then only adds to it.
    pub async fn write_transcript(&self, history: &History, turn_id: &TurnId) -> Result<()> {
        let Some(last) = history.marks.last() else { return Ok(()) };
        let written = self.written.lock().replace((turn_id.clone(), last.entry));
        let after = written.filter(|(turn, _)| turn == turn_id).map(|(_, entry)| entry);
        let new = history.messages.iter().zip(&history.marks).filter(|(_, mark)| Some(mark.entry) > after);
        let (text, path) =
            (new.map(|(message, _)| transcript_line(message)).collect::<String>(), self.transcript.clone());
        blocking(move || {
            let write = || {
                path.parent().map_or(Ok(()), fs::create_dir_all)?;
                let file = if after.is_some() {
                    File::options().create(true).append(true).open(&path)
                } else {
                    File::create(&path)
                };
                file?.write_all(text.as_bytes())
            };
            write().map_err(|error| Error::io(path.display(), &error))
        })
        .await
    }

    /// Takes the variables that `variables_file` sets.
    pub async fn take_exports(&self, checkout: &Checkout) -> Result<()> {
        if !self.variables_file.exists() {
            return Ok(());
        }
        let arguments = ["-c", SOURCING, "bash", &self.variables_file.to_string_lossy()].map(String::from);
        let line = Line {
            command: "bash",
            arguments: Some(&arguments),
            cwd: checkout.files.root(),
            variables: &BTreeMap::new(),
            input: b"",
            limit_seconds: SOURCING_SECONDS,
        };
        let printed = checkout.shell.pipe(line).await?.stdout;
        let (before, after) = printed.split_once("\0\0").unwrap_or_default();
        let changed = after.split('\0').filter(|pair| !before.split('\0').any(|old| old == *pair));
        let pairs = changed.filter_map(|pair| pair.split_once('='));
        *self.exported.lock() = pairs.map(|(name, value)| (name.into(), value.into())).collect();
        Ok(())
    }

    pub fn in_background(&self, hook: impl Future<Output = HookAnswer> + Send + 'static) {
        self.background.lock().spawn(hook);
    }

    /// Of the hooks that have ended in the background since this was last asked.
    pub fn late_answers(&self) -> Vec<HookAnswer> {
        let mut running = self.background.lock();
        std::iter::from_fn(|| running.try_join_next()).flatten().collect()
    }

    pub async fn end(&self) {
        let mut running = std::mem::take(&mut *self.background.lock());
        let _ = tokio::time::timeout(LAST_WAIT, async { while running.join_next().await.is_some() {} }).await;
        running.shutdown().await;
        self.remove_files();
    }

    fn remove_files(&self) {
        for path in [&self.transcript, &self.variables_file] {
            // Most chats have neither.
            let _ = fs::remove_file(path);
        }
    }
}
