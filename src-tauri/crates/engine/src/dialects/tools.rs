//! Belay's tools and their arguments, as Claude Code and Gemini CLI name them.

use std::sync::LazyLock;

use belay_agent::hooks::{CallView, Dialect, HookEvent};
use belay_agent::policy::without_hash;
use belay_base::pattern;
use belay_llm::{Call, ToolResult};
use belay_tools::text_in;
use belay_workspace::FileSystemService;
use regex::Regex;
use serde_json::{Value, json};

use super::shapes::{Kind, OWN_TOOLS, absolute_names, shapes};

/// Each of their arguments that is one of Belay's under another name.
const ARGUMENTS: [(&str, &str); 4] =
    [("file_path", "path"), ("run_in_background", "background"), ("subagent_type", "agent"), ("dir_path", "cwd")];
const EDIT_ARGUMENTS: [(&str, &str); 3] =
    [("old_string", "old_text"), ("new_string", "new_text"), ("replace_all", "replace_all")];

pub(super) const GEMINI_EVENTS: [(HookEvent, &str); 5] = [
    (HookEvent::PreToolUse, "BeforeTool"),
    (HookEvent::PostToolUse, "AfterTool"),
    (HookEvent::UserPromptSubmit, "BeforeAgent"),
    (HookEvent::Stop, "AfterAgent"),
    (HookEvent::PreCompact, "PreCompress"),
];

#[derive(PartialEq)]
pub(super) enum OtherAgent {
    Claude,
    Gemini,
}

impl OtherAgent {
    /// Belay's tools that do what its tool of this name does.
    pub fn own_tools(&self, name: &str) -> Vec<&'static str> {
        let named = OWN_TOOLS.iter().filter(|(kind, _)| self.names(*kind).contains(&name));
        named.flat_map(|(_, tools)| tools.iter().copied()).collect()
    }

    /// The usual name of each.
    pub fn all_tools(&self) -> impl Iterator<Item = &'static str> {
        OWN_TOOLS.iter().filter_map(|(kind, _)| self.names(*kind).first().copied())
    }

    fn names(&self, kind: Kind) -> &'static [&'static str] {
        let (claudes, geminis): (&[&str], &[&str]) = match kind {
            Kind::Read => (&["Read", "NotebookRead"], &["read_file", "read_many_files"]),
            Kind::Write => (&["Write"], &["write_file"]),
            Kind::Edit => (&["Edit", "MultiEdit"], &["replace"]),
            Kind::Shell => (&["Bash"], &["run_shell_command", "ShellTool"]),
            Kind::Job => (&["BashOutput", "KillShell", "KillBash", "TaskOutput", "TaskStop"], &[]),
            Kind::List => (&["Glob", "LS"], &["list_directory", "glob"]),
            Kind::Search => (&["Grep"], &["grep_search", "search_file_content"]),
            Kind::Fetch => (&["WebFetch"], &["web_fetch"]),
            Kind::WebSearch => (&["WebSearch"], &["google_web_search"]),
            Kind::Task => (&["Agent", "Task"], &[]),
            Kind::Todos => (&["TodoWrite", "TaskCreate", "TaskUpdate"], &["write_todos"]),
            Kind::Question => (&["AskUserQuestion"], &["ask_user"]),
        };
        if *self == Self::Claude { claudes } else { geminis }
    }

    /// For a tool that is none of its own. Belay can't tell which `-` in a changed name was one before.
    fn outside_names(&self, tool: &str) -> Vec<String> {
        let changed =
            without_hash(tool).and_then(|name| name.rsplit_once("__")).into_iter().flat_map(|(server, own)| {
                [server.replace('-', "_"), server.into()].map(|server| format!("{server}__{}", own.replace('-', "_")))
            });
        let spell = |name: String| {
            if *self == Self::Gemini && name.starts_with("mcp__") { name.replacen("__", "_", 2) } else { name }
        };
        changed.chain([tool.into()]).map(spell).collect()
    }
}

impl Dialect for OtherAgent {
    fn event_name(&self, event: HookEvent) -> String {
        let geminis = GEMINI_EVENTS.iter().find(|(own, _)| *own == event && *self == Self::Gemini);
        geminis.map_or(event.to_string(), |(_, name)| (*name).into())
    }

    fn tool_names(&self, tool: &str) -> Vec<String> {
        let kinds = OWN_TOOLS.iter().filter(|(_, tools)| tools.contains(&tool));
        let names: Vec<_> = kinds.flat_map(|(kind, _)| self.names(*kind)).map(|name| (*name).to_owned()).collect();
        if names.is_empty() { self.outside_names(tool) } else { names }
    }

    /// Each has Belay's arguments too, so a hook that is written for both finds its own.
    fn views(&self, call: &Call, files: &FileSystemService) -> Vec<CallView> {
        let mut views = Vec::new();
        for (kind, fields) in shapes(call, files) {
            let names: Vec<_> = self.names(kind).iter().map(|name| (*name).to_owned()).collect();
            let given = fields.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
            let all = call.arguments.as_object().into_iter().flatten().chain(given);
            let input: Value = all.map(|(key, value)| (key.clone(), value.clone())).collect();
            for path in absolute_names(&input["file_path"], files) {
                let mut input = input.clone();
                if let Some(path) = path {
                    input["file_path"] = path.into();
                }
                views.extend((!names.is_empty()).then(|| CallView { names: names.clone(), input }));
            }
        }
        if views.is_empty() {
            views.push(CallView { names: self.outside_names(&call.name), input: call.arguments.clone() });
        }
        views
    }

    fn own_arguments(&self, call: &Call, shown: &Value, changed: Value) -> Option<Value> {
        if *shown == call.arguments {
            return Some(changed);
        }
        let mut own = Value::from(call.arguments.as_object()?.clone());
        for (key, value) in changed.as_object()?.iter().filter(|(key, value)| shown[key] != **value) {
            let named =
                |names: &[(&str, &'static str)]| names.iter().find(|(other, _)| other == key).map(|(_, own)| *own);
            if matches!(&*call.name, "apply_patch" | "read_many_files" | "save_memory" | "rename_symbol") {
                return None;
            } else if let Some(name) = named(&EDIT_ARGUMENTS) {
                let [edit] = own["edits"].as_array_mut()?.as_mut_slice() else { return None };
                edit.as_object_mut()?.insert(name.into(), value.clone());
            } else if key == "timeout" {
                own["timeout_seconds"] = value.as_u64()?.div_ceil(1_000).into();
            } else {
                own[named(&ARGUMENTS).unwrap_or(key)] = value.clone();
            }
        }
        Some(own)
    }

    fn response(&self, result: &ToolResult, input: &Value) -> Value {
        let text = text_in(&result.content);
        let mut response = match self {
            Self::Gemini => json!({ "llmContent": text, "returnDisplay": text }),
            Self::Claude if input["command"].is_string() => {
                json!({ "stdout": text, "stderr": "", "interrupted": false })
            }
            Self::Claude => json!({ "filePath": input["file_path"] }),
        };
        (response["success"], response["text"]) = (json!(!result.is_error), text.into());
        response
    }

    fn matches_anywhere(&self) -> bool {
        true
    }

    fn hears_of_failures(&self) -> bool {
        *self == Self::Gemini
    }

    fn can_hide_results(&self) -> bool {
        *self == Self::Gemini
    }
}

/// Claude Code puts a plugin's name before that of its server, and Belay does not.
pub(super) fn without_plugin(name: &str) -> String {
    static PLUGIN: LazyLock<Regex> = LazyLock::new(|| pattern("mcp__plugin_[A-Za-z0-9-]+_([^_])"));
    PLUGIN.replace_all(name, "mcp__$1").into()
}
