//! A real engine on scratch folders, talking to the scripted model.

use std::collections::VecDeque;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use belay_engine::{Answer, Approval, Chat, Engine, Event, Events, Finish, Mode, Options, Request, Workspace};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::model::{Model, Step};

pub struct Bench {
    pub model: Model,
    pub engine: Engine,
    pub workspace: Workspace,
    pub options: Options,
    /// Every event so far.
    pub seen: Vec<Event>,
    pub chat: Option<Chat>,
    events: Events,
    unseen: VecDeque<Event>,
    pub folder: TempDir,
}

impl Bench {
    pub async fn new(files: &[(&str, &str)]) -> Self {
        let (folder, model) = (tempfile::tempdir().unwrap(), Model::start());
        fs::create_dir(folder.path().join("work")).unwrap();
        let mut options = Options::default();
        options.home = Some(folder.path().join("home"));
        options.user_home = Some(folder.path().join("user"));
        options.provider = Some("openai-compatible".into());
        options.model = Some("scripted".into());
        options.base_url = Some(model.url.clone());
        options.api_key = Some("dummy-key".into());
        let engine = Engine::open(options.clone()).unwrap();
        let workspace = engine.workspace(folder.path().join("work")).await.unwrap();
        let events = engine.subscribe();
        let bench = Self {
            model,
            engine,
            workspace,
            options,
            seen: Vec::new(),
            chat: None,
            events,
            unseen: VecDeque::new(),
            folder,
        };
        files.iter().for_each(|(path, text)| bench.write(path, text));
        bench
    }

    pub async fn restart(&mut self) {
        self.engine.shut_down().await;
        self.engine = Engine::open(self.options.clone()).unwrap();
        self.workspace = self.engine.workspace(self.workspace.path()).await.unwrap();
        self.events = self.engine.subscribe();
        self.chat = self.chat.as_ref().map(|chat| self.engine.chat(chat.id()).unwrap());
    }

    /// Restarts with other options.
    pub async fn with(mut self, change: impl FnOnce(&mut Options)) -> Self {
        change(&mut self.options);
        self.restart().await;
        self
    }

    pub fn chat(&self) -> &Chat {
        self.chat.as_ref().unwrap()
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.workspace.path().join(path)
    }

    pub fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    pub fn read(&self, path: &str) -> Option<String> {
        fs::read_to_string(self.path(path)).ok()
    }

    pub fn settings_path(&self) -> PathBuf {
        self.folder.path().join("home/settings.json")
    }

    pub fn settings(&self, settings: Value) {
        fs::write(self.settings_path(), settings.to_string()).unwrap();
    }

    pub async fn start(&mut self, mode: Mode, steps: impl IntoIterator<Item = Step>) {
        let mut request = Request::new("Please do it.");
        request.mode = Some(mode);
        self.send(request, steps).await;
    }

    pub async fn send(&mut self, request: Request, steps: impl IntoIterator<Item = Step>) {
        self.model.script(steps);
        match &self.chat {
            Some(chat) => chat.send(request).await.unwrap(),
            None => self.chat = Some(self.workspace.start_chat(request).await.unwrap()),
        }
    }

    /// Runs a turn that must end well, without asking.
    pub async fn turn(&mut self, mode: Mode, steps: impl IntoIterator<Item = Step>) {
        self.start(mode, steps).await;
        self.done().await;
    }

    pub async fn until<T>(&mut self, wanted: impl Fn(&Event) -> Option<T>) -> T {
        loop {
            while let Some(event) = self.unseen.pop_front() {
                self.seen.push(event.clone());
                if let Some(found) = wanted(&event) {
                    return found;
                }
                assert!(
                    !matches!(event, Event::Approval { .. } | Event::Finished { .. }),
                    "unexpected, after {:#?}",
                    self.seen
                );
            }
            let batch = tokio::time::timeout(Duration::from_secs(90), self.events.next_batch()).await;
            let batch = batch.unwrap_or_else(|_| panic!("nothing came after {:#?}", self.seen)).unwrap();
            let own = self.chat.as_ref().map(Chat::id);
            let is_other = |id: Option<&str>| id.zip(own).is_some_and(|(id, own)| id != own);
            let batch = batch.into_iter().filter(|envelope| !is_other(envelope.chat_id.as_deref()));
            self.unseen.extend(batch.map(|envelope| envelope.event));
        }
    }

    pub async fn output(&mut self, part: &str) {
        self.until(|event| matches!(event, Event::ToolOutput { text, .. } if text.contains(part)).then_some(())).await;
    }

    pub async fn approval(&mut self) -> Approval {
        self.until(|event| if let Event::Approval { approval, .. } = event { Some(*approval.clone()) } else { None })
            .await
    }

    pub async fn answer(&mut self, answer: Answer) -> Approval {
        let approval = self.approval().await;
        self.engine.answer(&approval.id, answer).unwrap();
        approval
    }

    pub async fn finish(&mut self) -> Finish {
        self.until(|event| if let Event::Finished { reason, .. } = event { Some(*reason) } else { None }).await
    }

    pub async fn done(&mut self) {
        assert_eq!(self.finish().await, Finish::Done, "{:#?}", self.seen);
    }

    /// One field of each event of a type so far, as JSON.
    pub fn fields(&self, kind: &str, pointer: &str) -> Value {
        fields(&self.seen, kind, pointer)
    }

    /// Each result's error code, or null.
    pub fn codes(&self) -> Value {
        self.fields("toolResult", "/error/code")
    }
}

pub fn fields(events: &[Event], kind: &str, pointer: &str) -> Value {
    let events = events.iter().map(|event| json!(event)).filter(|event| event["type"] == kind);
    events.map(|event| event.pointer(pointer).cloned().unwrap_or_default()).collect()
}

#[track_caller]
pub fn assert_has(text: impl AsRef<str>, part: &str) {
    assert!(text.as_ref().contains(part), "{part:?} is not in {:?}", text.as_ref());
}
