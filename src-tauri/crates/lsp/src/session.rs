//! One run of a server, and the texts that it has been shown.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use belay_base::{Result, blocking};
use belay_workspace::{FileSystemService, slashed};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use crate::changes::Changes;
use crate::greeting::Heard;
use crate::kinds::language_of;
use crate::positions::{as_shown, uri_of};
use crate::rpc::{Connection, ended};

const IDLE_LIMIT: Duration = Duration::from_secs(600);
/// Beyond this many, those that the present question is not about are closed.
const KEPT_OPEN: usize = 40;

pub(crate) struct Session {
    pub connection: Connection,
    pub heard: watch::Sender<Heard>,
    pub files: Arc<FileSystemService>,
    pub stop: CancellationToken,
    changes: Arc<Mutex<Changes>>,
    /// Held for a whole question, so that no other changes the texts under it.
    documents: tokio::sync::Mutex<Documents>,
    used: Mutex<Instant>,
}

#[derive(Default)]
pub(crate) struct Documents {
    pub open: BTreeMap<PathBuf, Document>,
    /// Counts up over all texts, so that no version is ever used twice.
    version: u64,
    /// A text with a lower version was sent before the last change to any file.
    pub current_from: u64,
}

pub(crate) struct Document {
    /// Decoded, so that the server's positions fit a file in any encoding.
    pub text: Arc<str>,
    pub version: u64,
}

/// A session whose server knows the files as they are.
pub(crate) struct Current<'a> {
    pub session: &'a Session,
    pub documents: tokio::sync::MutexGuard<'a, Documents>,
}

impl Session {
    pub fn new(files: Arc<FileSystemService>, stop: CancellationToken) -> (Arc<Self>, mpsc::UnboundedReceiver<Value>) {
        let (connection, sent) = Connection::new();
        let (heard, changes, documents) = Default::default();
        (Arc::new(Self { connection, heard, files, stop, changes, documents, used: Instant::now().into() }), sent)
    }

    pub async fn take_first_look(&self) -> Result<()> {
        self.look().await?;
        self.changes.lock().untold.clear();
        Ok(())
    }

    /// Waits for the server to start, tells it of all changes, and shows it those of `paths` that can be read.
    pub async fn about(&self, paths: &[PathBuf]) -> Result<Current<'_>> {
        self.until(|heard| heard.capabilities.is_some() && heard.is_quiescent != Some(false)).await?;
        let mut current = Current { session: self, documents: self.documents.lock().await };
        self.look().await?;
        if current.documents.open.len() > KEPT_OPEN {
            let others: Vec<_> = current.documents.open.keys().filter(|path| !paths.contains(path)).cloned().collect();
            others.iter().for_each(|path| current.close(path));
        }
        // Every open text is read again, since no scan sees into an ignored build folder.
        let open = current.documents.open.keys().chain(paths).cloned();
        let texts = self.read(open.chain(self.news_for_tsserver()).collect()).await?;
        current.tell_changes(texts);
        Ok(current)
    }

    /// Fails if the server ends first.
    pub async fn until(&self, holds: impl Fn(&Heard) -> bool) -> Result<()> {
        let mut heard = self.heard.subscribe();
        let has_ended = heard.wait_for(|heard| heard.has_ended || holds(heard)).await.map_or(true, |it| it.has_ended);
        if has_ended { Err(ended()) } else { Ok(()) }
    }

    pub fn note_use(&self) {
        *self.used.lock() = Instant::now();
    }

    pub async fn until_idle(&self) {
        loop {
            let end = *self.used.lock() + IDLE_LIMIT;
            if end <= Instant::now() {
                return self.stop.cancel();
            }
            sleep_until(end).await;
        }
    }

    pub fn end(&self) {
        self.stop.cancel();
        self.connection.close();
        self.heard.send_modify(|heard| heard.has_ended = true);
        // Its watches go back to the system.
        if let Some(mut changes) = self.changes.try_lock() {
            *changes = Changes::default();
        }
    }

    pub fn uri(&self, path: &Path) -> String {
        uri_of(&self.files.root().join(path))
    }

    /// It takes no word of changes, and its own watches are late, but it does read a file that is opened.
    fn news_for_tsserver(&self) -> Vec<PathBuf> {
        if !self.heard.borrow().has_tsserver() {
            return Vec::new();
        }
        let is_script =
            |path: &PathBuf| ["typescript", "javascript"].iter().any(|it| language_of(path).starts_with(it));
        self.changes.lock().untold.iter().map(|(path, _)| path.clone()).filter(is_script).take(KEPT_OPEN).collect()
    }

    async fn look(&self) -> Result<()> {
        let (changes, files, stop) = (self.changes.clone(), self.files.clone(), self.stop.clone());
        blocking(move || changes.lock().look(&files, &|| stop.is_cancelled())).await
    }

    async fn read(&self, paths: Vec<PathBuf>) -> Result<BTreeMap<PathBuf, Option<Arc<str>>>> {
        let files = self.files.clone();
        let text = move |path: &Path| files.text_at(&files.readable(&format!("./{}", slashed(path))).ok()?).ok();
        blocking(move || {
            Ok(paths.iter().map(|path| (path.clone(), text(path).map(|text| as_shown(&text).into()))).collect())
        })
        .await
    }
}

impl Current<'_> {
    pub fn text(&self, path: &Path) -> Option<Arc<str>> {
        self.documents.open.get(path).map(|document| document.text.clone())
    }

    pub fn open(&mut self, path: &Path, text: Arc<str>) {
        let (uri, version) = (self.session.uri(path), self.store(path, text.clone()));
        let document = json!({ "uri": uri, "languageId": language_of(path), "version": version, "text": text });
        self.session.connection.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub fn close(&mut self, path: &Path) {
        if self.documents.open.remove(path).is_some() {
            let document = json!({ "textDocument": { "uri": self.session.uri(path) } });
            self.session.connection.notify("textDocument/didClose", document);
        }
    }

    fn tell_changes(&mut self, texts: BTreeMap<PathBuf, Option<Arc<str>>>) {
        let session = self.session;
        let on_disk = std::mem::take(&mut session.changes.lock().untold);
        let (open, new): (Vec<_>, Vec<_>) = texts.into_iter().partition(|(path, _)| self.text(path).is_some());
        let changed: Vec<_> = open.into_iter().filter(|(path, text)| self.text(path) != *text).collect();
        let has_news = !on_disk.is_empty() || !changed.is_empty();
        if has_news {
            self.documents.current_from = self.documents.version + 1;
        }
        for (path, text) in &changed {
            match text {
                Some(text) => self.change(path, text.clone()),
                None => self.close(path),
            }
        }
        if !on_disk.is_empty() {
            let events =
                on_disk.iter().map(|(path, change)| json!({ "uri": session.uri(path), "type": *change as u8 }));
            session
                .connection
                .notify("workspace/didChangeWatchedFiles", json!({ "changes": events.collect::<Value>() }));
        }
        for (path, text) in new {
            text.into_iter().for_each(|text| self.open(&path, text));
        }
        // rust-analyzer runs the compiler only when a file is saved.
        let mut saved = changed.iter().map(|(path, _)| path).chain(self.documents.open.keys());
        if let Some(path) = saved.find(|path| has_news && self.text(path).is_some()) {
            session.connection.notify("textDocument/didSave", json!({ "textDocument": { "uri": session.uri(path) } }));
        }
    }

    fn change(&mut self, path: &Path, text: Arc<str>) {
        let document = json!({ "uri": self.session.uri(path), "version": self.store(path, text.clone()) });
        let change = json!({ "textDocument": document, "contentChanges": [{ "text": text }] });
        self.session.connection.notify("textDocument/didChange", change);
    }

    fn store(&mut self, path: &Path, text: Arc<str>) -> u64 {
        self.documents.version += 1;
        let version = self.documents.version;
        self.documents.open.insert(path.into(), Document { text, version });
        version
    }
}
