//! An editor, as far as Belay can tell.

use std::collections::{HashMap, VecDeque};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use super::schema::check;
use crate::place::{BELAY, Place};

pub struct Editor {
    pub child: Child,
    /// The answer to `initialize`.
    pub agent: Value,
    /// The answers to `fs/read_text_file`, by path: a text, or an error. Other files are read from disk.
    pub buffers: HashMap<PathBuf, Value>,
    /// A word, and the JSON text that is sent in its place.
    pub raw_text: Option<(&'static str, &'static str)>,
    /// All that Belay has sent.
    pub seen: Vec<Value>,
    lines: Receiver<String>,
    methods: HashMap<String, String>,
    answers: Vec<Value>,
    permissions: VecDeque<Value>,
}

impl Editor {
    pub fn start(place: &Place) -> Self {
        Self::offering(place, json!({ "fs": { "readTextFile": true } }))
    }

    pub fn offering(place: &Place, capabilities: Value) -> Self {
        let mut editor = Self::uninitialized(place);
        editor.agent = editor.ask("initialize", json!({ "protocolVersion": 1, "clientCapabilities": capabilities }));
        editor
    }

    pub fn uninitialized(place: &Place) -> Self {
        let mut command = place.program(BELAY, &["acp"]);
        let mut child = command.current_dir("/").stdin(Stdio::piped()).stderr(Stdio::inherit()).spawn().unwrap();
        let (sender, lines) = channel();
        let output = BufReader::new(child.stdout.take().unwrap());
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        let (agent, buffers, seen, methods, answers, permissions) = Default::default();
        Self { child, agent, buffers, raw_text: None, seen, lines, methods, answers, permissions }
    }

    /// Starts a session, and gives its id.
    pub fn session(&mut self, cwd: &Path, mode: &str) -> Value {
        let session = self.ask("session/new", json!({ "cwd": cwd, "mcpServers": [] }))["sessionId"].clone();
        self.ask("session/set_mode", json!({ "sessionId": session, "modeId": mode }));
        session
    }

    pub fn write(&mut self, line: &[u8]) {
        self.child.stdin.as_mut().unwrap().write_all(&[line, b"\n"].concat()).unwrap();
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        let mut line = message.to_string();
        if let Some((word, raw)) = self.raw_text {
            line = line.replace(word, raw);
        }
        self.write(line.as_bytes());
    }

    /// Gives the request's id.
    pub fn begin(&mut self, method: &str, params: Value) -> Value {
        let id = json!(format!("request-{}", self.methods.len()));
        self.methods.insert(id.to_string(), method.into());
        self.send(json!({ "id": id, "method": method, "params": params }));
        id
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

    #[track_caller]
    pub fn fails(&mut self, method: &str, params: Value, code: i64, words: &str) {
        let id = self.begin(method, params);
        let answer = self.answer_to(&id);
        assert_eq!(answer["error"]["code"], code, "{answer}");
        assert!(answer["error"]["message"].as_str().unwrap().contains(words), "{answer}");
    }

    pub fn begin_prompt(&mut self, session: &Value, text: &str) -> Value {
        self.begin("session/prompt", prompt(session, text))
    }

    #[track_caller]
    pub fn stops(&mut self, prompt: &Value, reason: &str) {
        let answer = self.answer_to(prompt);
        assert_eq!(answer["result"]["stopReason"], reason, "{answer}");
    }

    /// A whole turn that asks nothing.
    #[track_caller]
    pub fn turn(&mut self, session: &Value, text: &str) {
        let prompt = self.begin_prompt(session, text);
        self.stops(&prompt, "end_turn");
    }

    pub fn cancel(&mut self, session: &Value) {
        self.send(json!({ "method": "session/cancel", "params": { "sessionId": session } }));
    }

    /// The next `session/request_permission`.
    #[track_caller]
    pub fn permission(&mut self) -> Value {
        loop {
            if let Some(request) = self.permissions.pop_front() {
                return request;
            }
            self.receive();
        }
    }

    pub fn choose(&mut self, permission: &Value, option: &str) {
        let outcome = json!({ "outcome": "selected", "optionId": option });
        self.send(json!({ "id": permission["id"], "result": { "outcome": outcome } }));
    }

    #[track_caller]
    pub fn wait_until(&mut self, holds: impl Fn(&Self) -> bool) {
        while !holds(self) {
            self.receive();
        }
    }

    pub fn updates(&self, kind: &str) -> Vec<Value> {
        updates(&self.seen, kind)
    }

    /// The text of all chunks of a kind.
    pub fn text(&self, kind: &str) -> String {
        self.updates(kind).iter().filter_map(|chunk| chunk["content"]["text"].as_str()).collect()
    }

    pub fn said(&self) -> String {
        self.text("agent_message_chunk")
    }

    pub fn calls(&self) -> Vec<Value> {
        calls(&self.seen)
    }

    #[track_caller]
    fn receive(&mut self) {
        let line = self.lines.recv_timeout(Duration::from_secs(90));
        let line = line.unwrap_or_else(|error| panic!("{error} after {:#}", json!(self.seen)));
        let message = self.checked(&line);
        self.seen.push(message.clone());
        match message["method"].as_str() {
            None => self.answers.push(message),
            Some("session/request_permission") => self.permissions.push_back(message),
            Some("fs/read_text_file") => self.show_buffer(&message),
            Some(_) => {}
        }
    }

    #[track_caller]
    fn checked(&self, line: &str) -> Value {
        let message: Value = serde_json::from_str(line).unwrap();
        check(&message, self.methods.get(&message["id"].to_string()).map(String::as_str)).unwrap();
        message
    }

    fn show_buffer(&mut self, request: &Value) {
        let path = Path::new(request["params"]["path"].as_str().unwrap());
        let from_disk = || match std::fs::read(path) {
            Ok(bytes) => json!(String::from_utf8_lossy(&bytes)),
            Err(_) => json!({ "code": -32002, "message": "Resource not found" }),
        };
        match self.buffers.get(path).cloned().unwrap_or_else(from_disk) {
            Value::String(text) => self.send(json!({ "id": request["id"], "result": { "content": text } })),
            Value::Null => {}
            error => self.send(json!({ "id": request["id"], "error": error })),
        }
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let _ = self.child.wait();
        if !std::thread::panicking() {
            self.lines.iter().for_each(|line| drop(self.checked(&line)));
        }
    }
}

pub fn prompt(session: &Value, text: &str) -> Value {
    json!({ "sessionId": session, "prompt": [{ "type": "text", "text": text }] })
}

pub fn updates(messages: &[Value], kind: &str) -> Vec<Value> {
    let all = messages.iter().map(|message| &message["params"]["update"]);
    all.filter(|update| update["sessionUpdate"] == kind).cloned().collect()
}

/// Each tool call, with its updates applied.
pub fn calls(messages: &[Value]) -> Vec<Value> {
    let mut calls = updates(messages, "tool_call");
    for update in updates(messages, "tool_call_update") {
        let call = calls.iter_mut().find(|call| call["toolCallId"] == update["toolCallId"]);
        let call = call.expect("an update of no call").as_object_mut().unwrap();
        call.extend(update.as_object().unwrap().clone());
    }
    calls
}

#[track_caller]
pub fn assert_has(text: impl ToString, words: &str) {
    let text = text.to_string();
    assert!(text.contains(words), "no {words:?} in {text}");
}
