//! One of Belay's calls as the calls that another agent would have made.

use belay_agent::instructions::memory_file;
use belay_llm::Call;
use belay_tools::files_matching;
use belay_workspace::{FileSystemService, PatchAction, Place, parse_patch, slashed};
use serde_json::{Value, json};

use super::texts;

/// What a call is to another agent. One of Belay's calls may be several.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Read,
    Write,
    Edit,
    Shell,
    Job,
    List,
    Search,
    Fetch,
    WebSearch,
    Task,
    Todos,
    Question,
}

pub(super) const OWN_TOOLS: [(Kind, &[&str]); 12] = [
    (Kind::Read, &["read_file", "read_many_files", "find_symbol"]),
    (Kind::Write, &["write_file", "apply_patch"]),
    (Kind::Edit, &["replace_in_file", "apply_patch", "save_memory", "rename_symbol"]),
    // What is written to a job may be a command.
    (Kind::Shell, &["execute_command", "manage_job"]),
    (Kind::Job, &["manage_job"]),
    (Kind::List, &["list_files"]),
    (Kind::Search, &["search_files", "list_code_definition_names"]),
    (Kind::Fetch, &["web_fetch", "browser_action"]),
    (Kind::WebSearch, &["web_search"]),
    (Kind::Task, &["new_task"]),
    (Kind::Todos, &["update_todos"]),
    (Kind::Question, &["ask_followup_question"]),
];

/// Each with the arguments that Belay's call lacks.
pub(super) fn shapes(call: &Call, files: &FileSystemService) -> Vec<(Kind, Value)> {
    let given = &call.arguments;
    let file = |kind| vec![(kind, json!({ "file_path": given["path"] }))];
    match call.name.as_str() {
        "read_file" | "find_symbol" => file(Kind::Read),
        "write_file" => file(Kind::Write),
        "read_many_files" => {
            let places = files_matching(texts(given.get("paths").cloned()), files);
            places
                .iter()
                .flat_map(Place::names)
                .map(|path| (Kind::Read, json!({ "file_path": slashed(&path) })))
                .collect()
        }
        "replace_in_file" => {
            let text = |edit: &'_ Value, key: &str| edit[key].as_str().unwrap_or_default().to_owned();
            let edits = given["edits"].as_array().into_iter().flatten();
            let edits = edits.map(|edit| (text(edit, "old_text"), text(edit, "new_text"), edit["replace_all"] == true));
            vec![edit(&given["path"], edits.collect())]
        }
        "rename_symbol" => {
            let name = |key: &str| given[key].as_str().unwrap_or_default().to_owned();
            vec![edit(&given["path"], vec![(name("name"), name("new_name"), true)])]
        }
        "save_memory" => {
            let fact = given["fact"].as_str().unwrap_or_default().into();
            vec![edit(&memory_file(files).into(), vec![(String::new(), fact, false)])]
        }
        "apply_patch" => patch_shapes(given["patch"].as_str().unwrap_or_default()),
        "execute_command" => {
            let timeout = given["timeout_seconds"].as_u64().map(|seconds| seconds.saturating_mul(1_000));
            vec![(
                Kind::Shell,
                json!({ "timeout": timeout, "run_in_background": given["background"], "dir_path": given["cwd"] }),
            )]
        }
        "manage_job" if given["text"].is_string() => vec![(Kind::Shell, json!({ "command": given["text"] }))],
        "manage_job" => vec![(Kind::Job, json!({}))],
        "browser_action" if !given["url"].is_string() => Vec::new(),
        "web_fetch" | "browser_action" => vec![(Kind::Fetch, json!({ "prompt": given["url"] }))],
        "new_task" => {
            vec![(Kind::Task, json!({ "subagent_type": given["agent"].as_str().unwrap_or("general-purpose") }))]
        }
        tool => {
            OWN_TOOLS.iter().filter(|(_, tools)| tools.contains(&tool)).map(|(kind, _)| (*kind, json!({}))).collect()
        }
    }
}

/// A patch that can't be read changes nothing.
fn patch_shapes(patch: &str) -> Vec<(Kind, Value)> {
    let mut shapes = Vec::new();
    for file in parse_patch(patch).unwrap_or_default() {
        let path = Value::from(file.path);
        match file.action {
            PatchAction::Add(content) => shapes.push((Kind::Write, json!({ "file_path": path, "content": content }))),
            PatchAction::Delete => shapes.push(edit(&path, Vec::new())),
            PatchAction::Update { move_to, hunks } => {
                let edits = hunks.iter().map(|hunk| hunk.texts()).map(|(old, new)| (old.into(), new.into(), false));
                shapes.push(edit(&path, edits.collect()));
                shapes.extend(move_to.map(|target| (Kind::Write, json!({ "file_path": target, "content": "" }))));
            }
        }
    }
    shapes
}

/// Several edits of one file are joined, so that a guard sees all of their text in one run.
fn edit(path: &Value, edits: Vec<(String, String, bool)>) -> (Kind, Value) {
    let each = edits.iter().map(|(old, new, all)| {
        json!({ "old_string": old, "new_string": new, "replace_all": all, "old_text": old, "new_text": new })
    });
    let (old, new): (Vec<_>, Vec<_>) = edits.iter().map(|(old, new, _)| (old.as_str(), new.as_str())).unzip();
    let fields = json!({
        "file_path": path,
        "old_string": old.join("\n"),
        "new_string": new.join("\n"),
        "replace_all": edits.iter().any(|(_, _, all)| *all),
        "edits": each.collect::<Value>(),
    });
    (Kind::Edit, fields)
}

/// A link has two, and a guard may know either. One None if there is no path.
pub(super) fn absolute_names(path: &Value, files: &FileSystemService) -> Vec<Option<String>> {
    let Some(path) = path.as_str() else { return vec![None] };
    let names = files.readable(path).map_or_else(|_| vec![path.into()], |place| place.names());
    names.iter().map(|name| Some(files.root().join(name).display().to_string())).collect()
}
