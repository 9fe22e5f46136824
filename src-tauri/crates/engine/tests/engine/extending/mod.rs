mod hooks;
mod outside;
mod skills;
mod trust;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::bench::Bench;

/// Writes each code block of a page that follows a line such as "`path`:".
fn write_examples(page: &str, folder: &Path) {
    let text = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../docs").join(page)).unwrap();
    let pieces: Vec<_> = text.split("```").collect();
    for pair in pieces.chunks_exact(2) {
        let path = folder.join(pair[0].trim_end().strip_suffix("`:").unwrap().rsplit('`').next().unwrap());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, pair[1].split_once('\n').unwrap().1).unwrap();
    }
}

pub fn hook(event: &str, matcher: &str, command: &str) -> Value {
    json!({ "hooks": { event: [{ "matcher": matcher, "hooks": [{ "type": "command", "command": command }] }] } })
}

impl Bench {
    async fn with_examples(page: &str) -> Self {
        let bench = Self::new(&[]).await;
        write_examples(page, bench.workspace.path());
        bench.trust_the_folder();
        bench
    }

    pub fn trust_the_folder(&self) {
        let trust = self.workspace.trust().unwrap();
        self.workspace.set_trusted(trust.as_ref().map(|trust| &*trust.fingerprint)).unwrap();
    }

    pub fn all_notices(&self) -> String {
        self.fields("notice", "/text").to_string()
    }

    pub fn told_tools(&self, request: usize) -> Vec<String> {
        let tools = self.model.requests()[request]["tools"].as_array().unwrap().clone();
        tools.iter().map(|tool| tool["function"]["name"].as_str().unwrap().into()).collect()
    }
}
