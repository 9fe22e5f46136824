//! Files that were written for other agents.
#![cfg(unix)]

mod agents;
mod commands;
mod found;
mod hook_events;
mod hooks;
mod instructions;
mod plugins;
mod rules;
mod take_over;

use belay_engine::{Mode, Request};
use serde_json::{Value, json};

use crate::bench::Bench;
use crate::model::{Step, call};

fn write(path: &str, content: &str) -> Step {
    call("write_file", json!({ "path": path, "content": content }))
}

fn patch(lines: &str) -> Step {
    call("apply_patch", json!({ "patch": format!("*** Begin Patch\n{lines}\n*** End Patch") }))
}

fn hooks(event: &str, matcher: &str, handler: Value) -> Value {
    json!({ "hooks": { event: [{ "matcher": matcher, "hooks": [handler] }] } })
}

impl Bench {
    async fn with_claudes(settings: Value, files: &[(&str, &str)]) -> Self {
        let bench = Self::new(files).await;
        bench.write(".claude/settings.json", &settings.to_string());
        bench.trust_the_folder();
        bench
    }

    async fn type_in(&mut self, mode: Mode, text: &str, steps: impl IntoIterator<Item = Step>) {
        let mut request = Request::new(text);
        request.mode = Some(mode);
        self.send(request, steps).await;
    }

    /// What the model gets for a message in a new chat.
    async fn expanded(&mut self, text: &str) -> String {
        self.chat = None;
        self.type_in(Mode::Full, text, []).await;
        self.done().await;
        self.model.said("user").remove(0)
    }

    fn last_request(&self) -> String {
        self.model.requests().pop().unwrap().to_string()
    }

    /// The inputs of hooks that ran `cat >> ../heard`.
    fn heard(&self) -> Vec<Value> {
        self.read("../heard").unwrap_or_default().lines().map(|line| line.parse().unwrap()).collect()
    }

    /// A file's state, and then its notes.
    fn found(&self, end: &str) -> String {
        let found = self.workspace.found().unwrap().into_iter().find(|found| found.path.ends_with(end)).expect(end);
        let notes: Vec<_> = found.notes.iter().map(|note| note.text.as_str()).collect();
        format!("{:?} {}", found.state, notes.join(" ")).trim().into()
    }
}
