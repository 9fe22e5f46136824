//! A client of `belay serve`, which asks what the window asks.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::place::{BELAY, Place};

pub struct Client {
    pub child: Child,
    /// Each request names this one, unless it has its own.
    pub workspace: Value,
    /// Every event so far, with its envelope.
    pub seen: Vec<Value>,
    messages: Receiver<Value>,
    answers: Vec<Value>,
    events: VecDeque<Value>,
    last_id: u64,
}

impl Client {
    pub fn start(place: &Place) -> Self {
        Self::with(place, &[])
    }

    pub fn with(place: &Place, variables: &[(&str, &str)]) -> Self {
        let mut command = place.program(BELAY, &["serve"]);
        command.envs(variables.to_vec());
        Self::of(place, command)
    }

    /// `command` runs `belay serve`.
    pub fn of(place: &Place, mut command: Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stderr(Stdio::inherit()).spawn().unwrap();
        let (sender, messages) = channel();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        std::thread::spawn(move || {
            lines.map(|line| serde_json::from_str(&line).unwrap()).try_for_each(|it| sender.send(it))
        });
        let workspace = json!(place.path("").canonicalize().unwrap());
        Self { child, workspace, seen: Vec::new(), messages, answers: Vec::new(), events: VecDeque::new(), last_id: 0 }
    }

    pub fn kill(mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }

    pub fn write(&mut self, line: &[u8]) {
        self.child.stdin.as_mut().unwrap().write_all(&[line, b"\n"].concat()).unwrap();
    }

    /// Gives the request's id.
    pub fn begin(&mut self, method: &str, mut params: Value) -> Value {
        self.last_id += 1;
        params.as_object_mut().unwrap().entry("workspace").or_insert(self.workspace.clone());
        self.write(
            json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params }).to_string().as_bytes(),
        );
        json!(self.last_id)
    }

    #[track_caller]
    pub fn answer_to(&mut self, id: &Value) -> Value {
        loop {
            if let Some(at) = self.answers.iter().position(|answer| answer["id"] == *id) {
                return self.answers.remove(at);
            }
            self.receive();
        }
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        let answer = self.answer_to(&id);
        answer.get("result").unwrap_or_else(|| panic!("{method}: {answer}")).clone()
    }

    /// Belay's own `{code, message}`.
    #[track_caller]
    pub fn fails(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        let answer = self.answer_to(&id);
        answer.get("error").unwrap_or_else(|| panic!("{method}: {answer}"))["data"].clone()
    }

    /// Starts a chat, and gives its id.
    pub fn chat(&mut self, text: &str, mode: &str) -> Value {
        self.ask("chat_send", json!({ "text": text, "mode": mode }))["chatId"].clone()
    }

    /// The chat's next event of this type, with its envelope.
    #[track_caller]
    pub fn next(&mut self, chat: &Value, kind: &str) -> Value {
        loop {
            if let Some(at) = self.events.iter().position(|it| it["chatId"] == *chat && it["event"]["type"] == kind) {
                return self.events.remove(at).unwrap();
            }
            self.receive();
        }
    }

    #[track_caller]
    pub fn approval(&mut self, chat: &Value) -> Value {
        self.next(chat, "approval")["event"]["approval"].clone()
    }

    #[track_caller]
    pub fn allow(&mut self, approval: &Value) {
        self.ask("approval_answer", json!({ "id": approval["id"], "answer": { "allow": true } }));
    }

    #[track_caller]
    pub fn ends(&mut self, chat: &Value, reason: &str) -> Value {
        let finished = self.next(chat, "finished");
        assert_eq!(finished["event"]["reason"], reason, "{:#?}", self.seen);
        finished
    }

    /// Waits for the end of the chat's turn. False if the process ends first.
    pub fn outlives_turn(&mut self, chat: &Value) -> bool {
        let is_end = |it: Value| it["params"]["chatId"] == *chat && it["params"]["event"]["type"] == "finished";
        std::iter::from_fn(|| self.messages.recv_timeout(Duration::from_secs(90)).ok()).any(is_end)
    }

    /// One field of each of a chat's stored events of a type.
    pub fn stored(&mut self, chat: &Value, kind: &str, pointer: &str) -> Value {
        let transcript = self.ask("chat_open", json!({ "chatId": chat }));
        let events = transcript["events"].as_array().unwrap().iter().filter(|event| event["type"] == kind);
        events.map(|event| event.pointer(pointer).cloned().unwrap_or_default()).collect()
    }

    #[track_caller]
    fn receive(&mut self) {
        let message = self.messages.recv_timeout(Duration::from_secs(90));
        let message = message.unwrap_or_else(|error| panic!("{error} after {:#?}", self.seen));
        if message["method"] == "event" {
            self.seen.push(message["params"].clone());
            self.events.push_back(message["params"].clone());
        } else {
            self.answers.push(message);
        }
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let _ = self.child.wait();
    }
}

pub fn write_settings(place: &Place, settings: impl ToString) {
    let home = place.folder.path().join("home");
    std::fs::create_dir_all(&home).unwrap();
    std::fs::write(home.join("settings.json"), settings.to_string()).unwrap();
}

/// A folder beside the workspace, by its full path.
pub fn folder(place: &Place, name: &str, files: &[(&str, &str)]) -> Value {
    let folder = place.folder.path().canonicalize().unwrap().join(name);
    std::fs::create_dir(&folder).unwrap();
    files.iter().for_each(|(path, text)| std::fs::write(folder.join(path), text).unwrap());
    json!(folder)
}
