//! A scripted model on loopback. It speaks Chat Completions, and refuses a history that a real server would.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

#[derive(Clone, Default)]
pub struct Step {
    pub status: Option<u16>,
    pub text: String,
    /// Each call's name and the text of its arguments.
    pub calls: Vec<(String, String)>,
    pub ending: Ending,
    pub cost: Option<f64>,
    pub input_tokens: Option<usize>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Ending {
    #[default]
    Whole,
    Length,
    /// The connection closes before the finish reason.
    Cut,
    /// Silence until the client leaves.
    Hang,
}

pub fn say(text: &str) -> Step {
    Step { text: text.into(), ..Step::default() }
}

pub fn call(name: &str, arguments: Value) -> Step {
    Step::default().and(name, arguments)
}

pub fn command(line: &str) -> Step {
    call("execute_command", json!({ "command": line }))
}

pub fn read(path: &str) -> Step {
    call("read_file", json!({ "path": path }))
}

pub fn replace(path: &str, old: &str, new: &str) -> Step {
    call("replace_in_file", json!({ "path": path, "edits": [{ "old_text": old, "new_text": new }] }))
}

pub fn fail(status: u16, message: &str) -> Step {
    Step { status: Some(status), ..say(message) }
}

impl Step {
    pub fn and(mut self, name: &str, arguments: Value) -> Self {
        self.calls.push((name.into(), arguments.to_string()));
        self
    }

    pub fn ending(self, ending: Ending) -> Self {
        Self { ending, ..self }
    }
}

#[derive(Clone)]
pub struct Model {
    pub url: String,
    script: Arc<Mutex<VecDeque<Step>>>,
    requests: Arc<Mutex<Vec<Value>>>,
    pub manner: Arc<Mutex<Manner>>,
}

#[derive(Default)]
pub struct Manner {
    /// Counts three bytes as a token, and refuses a request with more tokens than this.
    pub window: Option<usize>,
    /// The refusal does not say what the window is.
    pub hides_window: bool,
    pub refused: usize,
    /// What other paths answer, such as llama.cpp's `/props`.
    pub pages: Value,
    /// The answer to a request without tools.
    pub summary: Option<Step>,
    /// Scripts for the chats whose first message holds these words.
    pub side_scripts: Vec<(&'static str, VecDeque<Step>)>,
}

impl Model {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let model = Self { url, script: Arc::default(), requests: Arc::default(), manner: Arc::default() };
        let server = model.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let server = server.clone();
                std::thread::spawn(move || server.serve(stream));
            }
        });
        model
    }

    /// Once the script has run out, the model says "Done."
    pub fn script(&self, steps: impl IntoIterator<Item = Step>) {
        self.script.lock().unwrap().extend(steps);
    }

    pub fn requests(&self) -> Vec<Value> {
        self.requests.lock().unwrap().clone()
    }

    /// The text of the last request's messages of one role.
    pub fn said(&self, role: &str) -> Vec<String> {
        let last = self.requests().pop().unwrap();
        let messages = last["messages"].as_array().unwrap().iter().filter(|message| message["role"] == role);
        messages.map(|message| message["content"].as_str().map_or(message["content"].to_string(), Into::into)).collect()
    }

    fn answer(&self, request: &Value, tokens: usize) -> Step {
        let mut manner = self.manner.lock().unwrap();
        if let Some(window) = manner.window.filter(|window| tokens > *window) {
            manner.refused += 1;
            let named = format!("This model's maximum context length is {window} tokens.");
            return fail(400, if manner.hides_window { "The input exceeds the context window." } else { &named });
        }
        let (first, summary) = (request["messages"][1].to_string(), manner.summary.clone());
        let step = match manner.side_scripts.iter_mut().find(|(words, _)| first.contains(words)) {
            _ if request["tools"].is_null() && summary.is_some() => summary,
            Some((_, script)) => script.pop_front(),
            None => self.script.lock().unwrap().pop_front(),
        };
        Step { input_tokens: manner.window.map(|_| tokens), ..step.unwrap_or(say("Done.")) }
    }

    fn page(&self, request_line: &str) -> Option<Value> {
        self.manner.lock().unwrap().pages.get(request_line.split(' ').nth(1)?).cloned()
    }

    fn serve(&self, mut stream: TcpStream) -> std::io::Result<()> {
        let mut reader = BufReader::new(stream.try_clone()?);
        let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let length = head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
        let mut body = vec![0; length.unwrap_or(0)];
        reader.read_exact(&mut body)?;
        let (step, number) = if head.first().is_some_and(|line| line.starts_with("POST /v1/chat/completions")) {
            let request: Value = serde_json::from_slice(&body)?;
            let refusal = fault(request["messages"].as_array().unwrap()).map(|fault| fail(400, fault));
            let step = refusal.unwrap_or_else(|| self.answer(&request, body.len() / 3));
            let mut requests = self.requests.lock().unwrap();
            requests.push(request);
            (step, requests.len())
        } else if let Some(page) = head.first().and_then(|line| self.page(line)) {
            return write!(stream, "HTTP/1.1 200 X\r\nconnection: close\r\n\r\n{page}");
        } else {
            (fail(404, "no such path"), 0)
        };
        let (status, kind, body) = match step.status {
            Some(status) => (status, "application/json", json!({ "error": { "message": step.text } }).to_string()),
            None => (200, "text/event-stream", events(&step, number)),
        };
        write!(
            stream,
            "HTTP/1.1 {status} X\r\ncontent-type: {kind}\r\nretry-after-ms: 1\r\nconnection: close\r\n\r\n{body}"
        )?;
        if step.ending == Ending::Hang {
            reader.read_to_end(&mut Vec::new())?;
        }
        Ok(())
    }
}

fn events(step: &Step, number: usize) -> String {
    let delta = |delta: Value| json!({ "choices": [{ "index": 0, "delta": delta }] });
    let mut chunks: Vec<_> = step.text.split_inclusive(' ').map(|word| delta(json!({ "content": word }))).collect();
    for (index, (name, arguments)) in step.calls.iter().enumerate() {
        let (first, rest) = arguments.split_at(arguments.floor_char_boundary(arguments.len() / 2));
        let function = json!({ "name": name, "arguments": first });
        chunks.push(delta(
            json!({ "tool_calls": [{ "index": index, "id": format!("call_{number}_{index}"), "function": function }] }),
        ));
        chunks.push(delta(json!({ "tool_calls": [{ "index": index, "function": { "arguments": rest } }] })));
    }
    let reason = match step.ending {
        Ending::Whole => Some(if step.calls.is_empty() { "stop" } else { "tool_calls" }),
        Ending::Length => Some("length"),
        Ending::Cut | Ending::Hang => None,
    };
    let usage =
        json!({ "prompt_tokens": step.input_tokens.unwrap_or(100), "completion_tokens": 10, "cost": step.cost });
    chunks
        .extend(reason.map(
            |reason| json!({ "choices": [{ "index": 0, "delta": {}, "finish_reason": reason }], "usage": usage }),
        ));
    let done = reason.map(|_| "data: [DONE]\n\n".to_owned());
    chunks.iter().map(|chunk| format!("data: {chunk}\n\n")).chain(done).collect()
}

fn fault(messages: &[Value]) -> Option<&'static str> {
    let mut open: Vec<&Value> = Vec::new();
    for message in messages {
        if message["role"] == "tool" {
            let Some(at) = open.iter().position(|id| **id == message["tool_call_id"]) else {
                return Some("a result has no call");
            };
            open.remove(at);
        } else if open.is_empty() {
            open = message["tool_calls"].as_array().into_iter().flatten().map(|call| &call["id"]).collect();
        } else {
            return Some("a call has no result");
        }
        if open.is_empty() && message["content"].as_str().is_some_and(|text| text.trim().is_empty()) {
            return Some("a message is empty");
        }
    }
    (!open.is_empty() || messages.last()?["role"] == "assistant").then_some("the last message is the model's")
}
