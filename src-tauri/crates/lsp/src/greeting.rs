//! What Belay tells a server of itself, and what it keeps of all that a server says unasked.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use belay_base::text::clip;
use serde_json::{Value, json};

use crate::positions::{path_of, uri_of};

pub(crate) const TSSERVER_REQUEST: &str = "typescript.tsserverRequest";
const COMPLAINT_BYTES: usize = 500;
const METHOD_NOT_FOUND: i64 = -32601;

#[derive(Default)]
pub(crate) struct Heard {
    /// None until the server has been greeted.
    pub capabilities: Option<Value>,
    pub has_ended: bool,
    /// Some servers offer to be asked for diagnostics only after the greeting.
    pub has_registered_pull: bool,
    pub published: HashMap<PathBuf, Published>,
    /// rust-analyzer says "no errors" until this is true. None for a server that never says.
    pub is_quiescent: Option<bool>,
    /// What keeps it from a whole check, such as a `cargo check` that can't run.
    pub complaint: Option<String>,
    /// The tokens of the work that the server has begun and not ended.
    pub working_on: HashSet<String>,
}

pub(crate) struct Published {
    pub version: Option<u64>,
    pub diagnostics: Value,
}

/// It offers only UTF-16 positions, which every server must take, and no edits that move files.
pub(crate) fn greeting(root: &Path) -> Value {
    json!({
        // The server is in a sandbox, where Belay's process has no number.
        "processId": null,
        "clientInfo": { "name": "Belay" },
        "rootUri": uri_of(root),
        "workspaceFolders": folders(root),
        "initializationOptions": { "disableAutomaticTypingAcquisition": true, "tsserver": { "useSyntaxServer": "never" } },
        "capabilities": {
            "workspace": {
                "configuration": true,
                "workspaceFolders": true,
                "didChangeWatchedFiles": { "dynamicRegistration": true, "relativePatternSupport": true },
                "workspaceEdit": { "documentChanges": true },
            },
            "textDocument": {
                "synchronization": { "didSave": true },
                "publishDiagnostics": { "versionSupport": true },
                "diagnostic": { "dynamicRegistration": true },
                "definition": {},
                "references": {},
                "hover": { "contentFormat": ["plaintext", "markdown"] },
                "rename": {},
            },
            "window": { "workDoneProgress": true },
            "experimental": { "serverStatusNotification": true },
        },
    })
}

impl Heard {
    /// For a file's diagnostics.
    pub fn can_be_asked(&self) -> bool {
        self.has_registered_pull || self.has_tsserver() || !self.capability("diagnosticProvider").is_null()
    }

    /// typescript-language-server publishes "no errors" before it has looked at the types, but tsserver can be asked.
    pub fn has_tsserver(&self) -> bool {
        each(&self.capability("executeCommandProvider")["commands"]).any(|command| command == TSSERVER_REQUEST)
    }

    fn capability(&self, name: &str) -> &Value {
        self.capabilities.as_ref().map_or(&Value::Null, |all| &all[name])
    }

    /// Takes a notification or a request of the server's. Gives the answer to a request.
    pub fn take(&mut self, mut message: Value, root: &Path) -> Option<Value> {
        let params = message["params"].take();
        let mut result = Value::Null;
        match message["method"].as_str()? {
            "textDocument/publishDiagnostics" => {
                let published =
                    Published { version: params["version"].as_u64(), diagnostics: params["diagnostics"].clone() };
                self.published.insert(path_of(params["uri"].as_str()?, root)?, published);
            }
            "experimental/serverStatus" => {
                self.is_quiescent = params["quiescent"].as_bool();
                let words = params["message"].as_str().unwrap_or_default().split_whitespace().collect::<Vec<_>>();
                self.complaint = (params["health"] != "ok").then(|| clip(&words.join(" "), COMPLAINT_BYTES).into());
            }
            "$/progress" if params["value"]["kind"] == "begin" => {
                _ = self.working_on.insert(params["token"].to_string())
            }
            "$/progress" if params["value"]["kind"] == "end" => {
                _ = self.working_on.remove(&params["token"].to_string())
            }
            "client/registerCapability" => {
                self.has_registered_pull |=
                    each(&params["registrations"]).any(|it| it["method"] == "textDocument/diagnostic");
            }
            "workspace/configuration" => {
                result = each(&params["items"]).map(|it| settings(&it["section"], root)).collect()
            }
            "workspace/workspaceFolders" => result = folders(root),
            "workspace/applyEdit" => result = json!({ "applied": false }),
            method
                if method.starts_with("window/") || method.starts_with("client/") || method.ends_with("/refresh") => {}
            _ => {
                return Some(
                    json!({ "id": message.get("id")?, "error": { "code": METHOD_NOT_FOUND, "message": "unknown" } }),
                );
            }
        }
        Some(json!({ "id": message.get("id")?, "result": result }))
    }
}

pub(crate) fn each(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn folders(root: &Path) -> Value {
    json!([{ "uri": uri_of(root), "name": root.file_name().unwrap_or_default().to_string_lossy() }])
}

/// Without its environment's interpreter, pyright misses every package of a project.
fn settings(section: &Value, root: &Path) -> Value {
    let interpreters = [".venv/bin/python", "venv/bin/python", ".venv/Scripts/python.exe"].map(|path| root.join(path));
    let interpreter = interpreters.iter().find(|path| section == "python" && path.exists());
    interpreter.map_or(Value::Null, |path| json!({ "pythonPath": path.to_string_lossy() }))
}
