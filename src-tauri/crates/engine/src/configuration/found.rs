//! Each file that configures agents, and what Belay makes of it.

use std::collections::BTreeSet;
use std::path::Path;

use belay_agent::instructions::{Applies, Guidance, INSTRUCTION_FILES, INSTRUCTION_FOLDERS};
use belay_base::{Notice, Result};
use belay_workspace::{FileSystemService, Query};
use serde::Serialize;
use ts_rs::TS;

use crate::Workspace;

/// Of the workspace's files, how many are looked through for the instructions of its subfolders.
const MAX_LISTED: usize = 100_000;
/// Other agents' files that Belay does not read, with the cause. Those with `true` may hold a guard.
const UNREAD: [(&str, &str, bool); 11] = [
    (".cursor/hooks.json", "Belay does not run Cursor's hooks. Write a guard as a PreToolUse hook.", true),
    (".clinerules/hooks/PreToolUse", "Belay does not run Cline's hooks. Write a guard as a PreToolUse hook.", true),
    (".github/hooks", "Belay does not run Copilot's hooks. Write a guard as a PreToolUse hook.", true),
    (".gemini/policies", "Belay does not read Gemini CLI's policies. Write them as rules.", true),
    (".cursor/cli.json", "Belay does not read Cursor's permissions. Write them as rules.", true),
    (".clinerules/hooks", "Belay does not run Cline's hooks.", false),
    (".claude/output-styles", "Belay has no output styles. Put the style into AGENTS.md.", false),
    (".gemini/extensions", "Add each extension's folder as a plugin.", false),
    (".gemini/system.md", "Belay keeps its own system prompt. Put what matters into AGENTS.md.", false),
    (".codex/config.toml", "Belay does not read Codex's settings.", false),
    (".windsurfrules", "Belay does not read it. Import it in AGENTS.md, as @.windsurfrules.", false),
];

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[non_exhaustive]
pub struct Found {
    /// Relative in the workspace, and absolute elsewhere.
    pub path: String,
    pub kind: FoundKind,
    pub state: FoundState,
    /// Of the command, skill or agent that it gives.
    pub name: Option<String>,
    /// What of it is left out or held in another way, and why.
    pub notes: Vec<FoundNote>,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[non_exhaustive]
pub struct FoundNote {
    pub text: String,
    /// `text` as a type.
    pub notice: Notice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum FoundKind {
    Settings,
    Rules,
    Hooks,
    Servers,
    Plugin,
    Instructions,
    Agent,
    Skill,
    Command,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum FoundState {
    InUse,
    /// The model gets it once the work calls for it.
    OnDemand,
    WaitsForTrust,
    /// Another file takes its place, or a rule keeps it out.
    NotUsed,
    NotUnderstood,
}

#[derive(Default)]
pub(crate) struct Findings {
    pub files: Vec<Found>,
    /// What a chat is told, since the user could else take it to be in force.
    pub notices: Vec<Notice>,
}

impl Workspace {
    /// By kind, and then in the order in which they are read. It walks the workspace.
    pub fn found(&self) -> Result<Vec<Found>> {
        let configuration = self.load_configuration()?;
        let (mut findings, files) = (configuration.findings, &configuration.files);
        findings.add_guidance(Guidance::standing(files, &self.engine.0.home), FoundState::InUse);
        for folder in folders_with_instructions(files)? {
            findings.add_guidance(
                Guidance::of_folder(files, &self.engine.0.home, Path::new(&folder)),
                FoundState::OnDemand,
            );
        }
        findings.files.sort_by_key(|found| found.kind);
        Ok(findings.files)
    }
}

impl Findings {
    pub fn add(&mut self, path: &str, kind: FoundKind, state: FoundState, notes: Vec<Notice>) -> &mut Found {
        let is_news = |note: &&Notice| match note {
            Notice::KeysWithoutEffect { .. }
            | Notice::ReplacedBy { .. }
            | Notice::OnlyForFiles { .. }
            | Notice::AllowedToolsIgnored
            | Notice::ToolAsksEachTime { .. }
            | Notice::McpUnavailable { .. } => false,
            // These belong to a command or an agent that may never be used.
            Notice::GuardAsksInstead { .. } | Notice::RuleLeftOut { .. } if kind >= FoundKind::Agent => false,
            Notice::RuleWidened { .. } | Notice::RuleLeftOut { .. } => true,
            _ => !matches!(state, FoundState::WaitsForTrust | FoundState::NotUsed),
        };
        self.notices.extend(notes.iter().filter(is_news).map(|note| match note {
            _ if note.to_string().contains(path) => note.clone(),
            _ => Notice::InFile { path: path.into(), note: note.clone().into() },
        }));
        let notes = notes.into_iter().map(|notice| FoundNote { text: notice.to_string(), notice }).collect();
        self.files.push_mut(Found { path: path.into(), kind, state, name: None, notes })
    }

    pub fn add_unreadable(&mut self, path: &str, kind: FoundKind, cause: String) {
        self.add(path, kind, FoundState::NotUnderstood, vec![Notice::FileLeftOut { path: path.into(), cause }]);
    }

    pub fn add_unread(&mut self, root: &Path) {
        for (path, cause, may_guard) in UNREAD.into_iter().filter(|(path, ..)| root.join(path).exists()) {
            let told = self.notices.len();
            self.add_unreadable(path, FoundKind::Settings, cause.into());
            if !may_guard {
                self.notices.truncate(told);
            }
        }
    }

    /// `state` is that of the files that need no particular work.
    pub fn add_guidance(&mut self, Guidance { files, mut left_out, replaced }: Guidance, state: FoundState) {
        for file in files {
            let mut notes: Vec<_> =
                left_out.extract_if(.., |(path, _)| *path == file.path).map(|(_, note)| note).collect();
            if let Applies::ToFiles(globs) = &file.applies {
                notes.push(Notice::OnlyForFiles { globs: globs.join(", ") });
            }
            if self.files.iter().all(|known| known.path != file.path || known.kind != FoundKind::Instructions) {
                let state = if file.applies == Applies::Always { state } else { FoundState::OnDemand };
                self.add(&file.path, FoundKind::Instructions, state, notes);
            }
        }
        for (path, by) in replaced {
            self.add(&path, FoundKind::Instructions, FoundState::NotUsed, vec![Notice::ReplacedBy { path: by }]);
        }
        for (path, note) in left_out {
            self.add(&path, FoundKind::Instructions, FoundState::NotUnderstood, vec![note]);
        }
    }
}

/// Relative, and without the workspace's own.
fn folders_with_instructions(files: &FileSystemService) -> Result<BTreeSet<String>> {
    let query =
        Query { place: &files.readable(".")?, include_ignored: false, max_files: MAX_LISTED, is_stopped: &|| false };
    let paths = files.list_for_model(query, None, usize::MAX)?.files;
    let owner = |path: &str| {
        let folders = INSTRUCTION_FILES.iter().chain(&INSTRUCTION_FOLDERS).filter_map(|name| path.strip_suffix(name));
        folders.min_by_key(|folder| folder.len())?.strip_suffix('/').map(String::from)
    };
    Ok(paths.iter().filter_map(|(path, _)| owner(path)).collect())
}
