//! The system prompt and the tool list, assembled from named parts for the model at hand.

use belay_llm::{Client, ToolSpec};
use belay_tools::EXECUTE_COMMAND;
use belay_workspace::FileSystemService;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::environment::{contents, environment};
use super::git_facts::GitFacts;
use super::notes::from_belay;
use super::simple_tools;
use crate::instructions::{Instructions, quoted_within, room};

const SMALL_WINDOW: u64 = 20_000;
/// Below this, even the to-do list's description costs too much.
const TINY_WINDOW: u64 = 8_000;
const CORE_TOOLS: [&str; 7] =
    ["read_file", "write_file", "replace_in_file", "list_files", "search_files", EXECUTE_COMMAND, "manage_job"];
const RARE_ARGUMENTS: [&str; 5] = ["if_exists", "whole_words", "context", "files_only", "multiline"];
const OUTLINE_BYTES: (usize, usize) = (640, 200);
const TINY_OUTLINE_BYTES: usize = 120;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Variant {
    #[default]
    Default,
    /// These models are trained on `apply_patch`.
    Gpt,
    /// For a small window.
    Small,
    /// For a small model.
    Simple,
}

pub(crate) struct Prompt {
    pub system: String,
    /// What follows the tools, as the start of the first message.
    pub preface: String,
}

impl Variant {
    pub fn of(client: &Client, window: u64) -> Self {
        let model = client.origin().model.to_lowercase();
        match window {
            _ if client.is_small() => Self::Simple,
            ..SMALL_WINDOW => Self::Small,
            _ if model.contains("gpt-") || model.contains("codex") => Self::Gpt,
            _ => Self::Default,
        }
    }

    /// The tools that the model is told of. The others still answer a call.
    pub fn tools(self, mut all: Vec<ToolSpec>, window: u64) -> Vec<ToolSpec> {
        match self {
            Self::Default => {}
            Self::Gpt => all.sort_by_key(|tool| tool.name != "apply_patch"),
            Self::Small => {
                all.retain(|tool| {
                    CORE_TOOLS.contains(&&*tool.name) || (tool.name == "update_todos" && window >= TINY_WINDOW)
                });
                all.iter_mut().for_each(shorten);
            }
            Self::Simple => all = simple_tools::in_place_of(&all),
        }
        all
    }

    /// Whether there is room to tell of git and the build.
    pub fn takes_project_facts(self, window: u64) -> bool {
        self != Self::Simple && window >= TINY_WINDOW
    }

    pub fn prompt(
        self,
        files: &FileSystemService,
        git: Option<GitFacts>,
        instructions: &[Instructions],
        ending: &str,
        window: u64,
    ) -> Prompt {
        let advice = |edits: &str| [include_str!("parts/tools.md"), edits].concat();
        let full = |advice: String| {
            let [role, work] = [include_str!("parts/role.md"), include_str!("parts/work.md")];
            [role, work, &advice, include_str!("parts/answer.md"), include_str!("parts/trust.md")].join("\n")
        };
        let (fixed, outline_bytes) = match self {
            Self::Default => (full(advice(include_str!("parts/edits.md"))), OUTLINE_BYTES.0),
            Self::Gpt => (full(advice(include_str!("parts/edits_gpt.md"))), OUTLINE_BYTES.0),
            Self::Small if window < TINY_WINDOW => (include_str!("parts/short.md").into(), TINY_OUTLINE_BYTES),
            Self::Small => (include_str!("parts/short.md").into(), OUTLINE_BYTES.1),
            Self::Simple => (include_str!("parts/simple.md").into(), OUTLINE_BYTES.1),
        };
        let instructions = quoted_within(instructions, room(window)).into_iter().map(|file| format!("# {file}"));
        let environment =
            if self == Self::Simple { contents(files, outline_bytes) } else { environment(files, git, outline_bytes) };
        let varying = [environment].into_iter().chain(instructions).collect::<Vec<_>>().join("\n") + ending;
        if self == Self::Simple {
            // Such a model runs where reading is slow. With the same start in every chat, the server's cache has it.
            return Prompt { system: fixed, preface: from_belay(&varying) };
        }
        Prompt { system: format!("{fixed}\n{varying}"), preface: String::new() }
    }
}

fn shorten(tool: &mut ToolSpec) {
    tool.description = tool.description.split_inclusive(". ").next().unwrap_or_default().trim().into();
    let Some(properties) = tool.parameters.get_mut("properties").and_then(Value::as_object_mut) else { return };
    properties.retain(|name, _| !RARE_ARGUMENTS.contains(&name.as_str()));
    for property in properties.values_mut().filter_map(Value::as_object_mut) {
        property.retain(|key, _| !matches!(key.as_str(), "description" | "minimum"));
    }
}
