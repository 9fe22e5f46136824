//! The file tools of one chat, in a scratch workspace.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use belay_base::{ErrorCode, Result};
use belay_llm::Part;
use belay_shell::{Access, Shell};
use belay_tools::{Context, Output, Prepared, Registry, Running};
use belay_workspace::FileSystemService;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;

pub struct Desk {
    pub context: Context,
    tools: Registry,
    runtime: Runtime,
    _folder: TempDir,
}

impl Desk {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let [root, home] = ["work", "home"].map(|name| folder.path().join(name));
        [&root, &home].iter().for_each(|path| fs::create_dir(path).unwrap());
        let context = Context {
            is_for_a_small_model: false,
            chat_id: "chat".into(),
            files: Arc::new(FileSystemService::open(&root, &home).unwrap()),
            shell: Arc::new(Shell::new(&root, &home, &[])),
            ledger: Arc::default(),
            max_result_bytes: usize::MAX,
        };
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        let desk = Self { context, tools: Registry::built_in(), runtime, _folder: folder };
        files.iter().for_each(|(path, text)| desk.put(path, text));
        desk
    }

    /// The model has read each of the files.
    pub fn having_read(files: &[(&str, &str)]) -> Self {
        let desk = Self::new(files);
        files.iter().for_each(|(path, _)| drop(desk.read(path)));
        desk
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.context.files.root().join(path)
    }

    pub fn put(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    pub fn bytes(&self, path: &str) -> Vec<u8> {
        fs::read(self.path(path)).unwrap()
    }

    pub fn text(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn prepare(&self, tool: &str, arguments: Value) -> Result<Prepared> {
        self.runtime.block_on(self.tools.get(tool)?.prepare(arguments, &self.context))
    }

    /// What was seen passes through JSON, as it does through a chat's log.
    pub fn run(&self, prepared: Prepared) -> Result<Output> {
        let on_output = Arc::new(|_: &str| {});
        let running = Running {
            hosts: None,
            ask_user: None,
            call_id: "call".into(),
            access: Access::Full,
            cancel: Default::default(),
            on_output,
            questions: tokio::sync::mpsc::channel(1).0,
        };
        let output = self.runtime.block_on(prepared.run(running))?;
        self.context.ledger.note(&serde_json::from_value::<Vec<_>>(json!(output.seen)).unwrap());
        Ok(output)
    }

    pub fn call(&self, tool: &str, arguments: Value) -> Result<String> {
        let output = self.run(self.prepare(tool, arguments)?)?;
        let Some(Part::Text { text }) = output.content.first() else { panic!("no text") };
        Ok(text.clone())
    }

    #[track_caller]
    pub fn said(&self, tool: &str, arguments: Value) -> String {
        self.call(tool, arguments).unwrap()
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        self.said("read_file", json!({ "path": path }))
    }

    pub fn replace(&self, path: &str, old: &str, new: &str) -> Result<String> {
        self.call("replace_in_file", json!({ "path": path, "edits": [{ "old_text": old, "new_text": new }] }))
    }

    pub fn write(&self, path: &str, content: &str) -> Result<String> {
        self.call("write_file", json!({ "path": path, "content": content }))
    }

    pub fn patch(&self, body: &str) -> Result<String> {
        self.call("apply_patch", json!({ "patch": format!("*** Begin Patch\n{body}\n*** End Patch") }))
    }

    /// Each file tool's result for `path`.
    pub fn every_tool_on(&self, path: &str) -> Vec<Result<String>> {
        vec![
            self.call("read_file", json!({ "path": path })),
            self.call("read_many_files", json!({ "paths": [path] })),
            self.call("list_files", json!({ "path": path })),
            self.call("search_files", json!({ "path": path, "pattern": "." })),
            self.call("list_code_definition_names", json!({ "path": path })),
            self.write(path, "new"),
            self.replace(path, "a", "b"),
            self.patch(&format!("*** Add File: {path}\n+new")),
            self.patch(&format!("*** Delete File: {path}")),
        ]
    }
}

#[track_caller]
pub fn assert_fails<T: std::fmt::Debug>(result: Result<T>, code: ErrorCode, said: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.code, code, "{error}");
    assert_has(&error.message, said);
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {:?}", belay_base::text::clip(text, 3_000));
}
