//! What users write in `settings.json`.

mod comments;
mod edit;
mod file;
mod parse;
mod salvage;

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use belay_agent::policy::{Mode, Permissions, Rule};
use belay_base::ProjectId;
use belay_llm::Account;
use belay_lsp::LanguageServerConfig;
use belay_mcp::ServerConfig;
use belay_tools::Seal;
use serde::{Deserialize, Serialize};

pub(crate) use edit::Edit;
pub(crate) use file::{SettingsFile, read_text};
pub(crate) use parse::parse;

use crate::configuration::PluginEntry;
use crate::dialects::{Object, WrittenHooks, is_claudes_rule};
use crate::{Editor, Language, ModelChoice, RuleList, TelemetrySettings, Theme, WebSettings};

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Settings {
    pub providers: BTreeMap<String, Account>,
    pub model: Option<ModelChoice>,
    pub fallback_model: Option<ModelChoice>,
    pub theme: Theme,
    pub language: Language,
    pub editor: Editor,
    pub sound: bool,
    pub default_mode: Mode,
    pub rehearse_commands: bool,
    pub worktree_setup: Option<String>,
    pub max_steps: Option<NonZeroU32>,
    pub retries: Option<u32>,
    pub spending_limit_usd: Option<f64>,
    pub undo_file_limit_mb: Option<NonZeroU32>,
    pub undo_budget_mb: Option<NonZeroU32>,
    pub permissions: Permissions,
    pub additional_directories: Vec<Directory>,
    pub default_encoding: Option<String>,
    pub mcp_servers: BTreeMap<String, ServerConfig>,
    pub language_servers: BTreeMap<String, LanguageServerConfig>,
    pub tools: ToolSettings,
    pub hooks: WrittenHooks,
    pub plugins: Vec<PluginEntry>,
    pub web: WebSettings,
    pub telemetry: TelemetrySettings,
    /// By the name in a `via://` address: the start of a command that runs a program on another machine.
    pub host_commands: BTreeMap<String, Vec<String>>,
    /// By the project's absolute path.
    pub workspaces: BTreeMap<String, Local>,
}

/// The settings that can differ between workspaces.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Local {
    pub permissions: Permissions,
    pub additional_directories: Vec<Directory>,
    pub default_encoding: Option<String>,
    /// By a file's path in the workspace.
    pub file_encodings: BTreeMap<String, String>,
    pub mcp_servers: BTreeMap<String, ServerConfig>,
    pub language_servers: BTreeMap<String, LanguageServerConfig>,
    pub tools: ToolSettings,
    pub hooks: WrittenHooks,
    /// A shell line that runs in each new worktree.
    pub worktree_setup: Option<String>,
    /// The fingerprint of the folder's own configuration, as the user trusted it. It counts in their settings only.
    pub trusted: Option<String>,
    /// For the chat's commands.
    #[serde(skip)]
    pub variables: BTreeMap<String, String>,
    /// The globs of `deny` rules that the sandbox does not enforce, since builds need those files.
    #[serde(skip)]
    pub open_to_commands: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct ToolSettings {
    pub discovery_command: Option<String>,
    pub call_command: Option<String>,
    /// The names of tools that the model does not get, or `agent:NAME` and `skill:NAME`.
    pub exclude: Vec<String>,
    /// Set if the two commands are a folder's own.
    #[serde(skip)]
    pub seal: Option<Seal>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Directory {
    pub path: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub commands_write: bool,
}

/// A mistake that the types can't catch: the keys that lead to it, and what is wrong.
pub(crate) type Mistake = (Vec<String>, String);

pub(crate) trait Checked: serde::de::DeserializeOwned + Default {
    fn check(&self) -> Result<(), Mistake>;
}

impl Settings {
    pub fn everywhere(&self) -> Local {
        Local {
            permissions: self.permissions.clone(),
            additional_directories: self.additional_directories.clone(),
            default_encoding: self.default_encoding.clone(),
            mcp_servers: self.mcp_servers.clone(),
            language_servers: self.language_servers.clone(),
            tools: self.tools.clone(),
            hooks: self.hooks.clone(),
            worktree_setup: self.worktree_setup.clone(),
            ..Local::default()
        }
    }

    /// Without the rules, hooks, servers, tools and folders that hold everywhere.
    pub fn sealed(self) -> Self {
        let Self { workspaces, telemetry, undo_file_limit_mb, undo_budget_mb, .. } = self;
        Self { workspaces, telemetry, undo_file_limit_mb, undo_budget_mb, ..Self::default() }
    }

    pub fn only_in(&self, project: &ProjectId) -> Local {
        self.workspaces.get(project.as_str()).cloned().unwrap_or_default()
    }
}

impl Checked for Settings {
    fn check(&self) -> Result<(), Mistake> {
        if self.spending_limit_usd.is_some_and(|limit| limit <= 0.0) {
            return Err((vec!["spendingLimitUsd".into()], "it must be above 0, or left out".into()));
        }
        for (name, command) in &self.host_commands {
            let is_plain = |letter: char| letter.is_alphanumeric() || "._-".contains(letter);
            let cause = if name.is_empty() || name.starts_with('-') || !name.chars().all(is_plain) {
                "the name is part of an address, so use letters and digits, and after them `.`, `_` or `-`"
            } else if command.first().is_none_or(|program| program.trim().is_empty()) {
                r#"there is no program; write its words as in `["docker", "exec", "-i", "box"]`"#
            } else {
                continue;
            };
            return Err((vec!["hostCommands".into(), name.clone()], cause.into()));
        }
        self.everywhere().check()?;
        self.workspaces.iter().try_for_each(|(root, local)| {
            local.check().map_err(|(keys, cause)| ([vec!["workspaces".into(), root.clone()], keys].concat(), cause))
        })
    }
}

impl Local {
    /// Lists add up; a single value comes from the narrower settings.
    pub fn and(mut self, narrower: Self) -> Self {
        self.permissions.extend(narrower.permissions);
        self.additional_directories.extend(narrower.additional_directories);
        self.mcp_servers.extend(narrower.mcp_servers);
        self.language_servers.extend(narrower.language_servers);
        self.hooks.extend(narrower.hooks);
        let exclude = [&self.tools.exclude[..], &narrower.tools.exclude].concat();
        let tools = if narrower.tools.discovery_command.is_some() { narrower.tools } else { self.tools };
        self.tools = ToolSettings { exclude, ..tools };
        self.default_encoding = narrower.default_encoding.or(self.default_encoding);
        self.worktree_setup = narrower.worktree_setup.or(self.worktree_setup);
        self.file_encodings.extend(narrower.file_encodings);
        self.variables.extend(narrower.variables);
        self.open_to_commands.extend(narrower.open_to_commands);
        self
    }

    pub fn rules_mut(&mut self, list: RuleList) -> &mut Vec<Rule> {
        match list {
            RuleList::Allow => &mut self.permissions.allow,
            RuleList::Ask => &mut self.permissions.ask,
            RuleList::Deny => &mut self.permissions.deny,
        }
    }

    /// What is left of a file in a folder that the user trusted before it changed.
    pub fn restrictions_and_guards(self) -> Self {
        Self { hooks: self.hooks.clone().into_idle_guards(), ..self.restrictions() }
    }

    /// Only what keeps things from the model.
    pub fn restrictions(self) -> Self {
        let Permissions { ask, deny, ask_in_every_mode, .. } = self.permissions;
        Self {
            permissions: Permissions { ask, deny, ask_in_every_mode, ..Permissions::default() },
            tools: ToolSettings { exclude: self.tools.exclude, ..ToolSettings::default() },
            open_to_commands: self.open_to_commands,
            ..Self::default()
        }
    }
}

impl Checked for Local {
    fn check(&self) -> Result<(), Mistake> {
        let Permissions { allow, ask, deny, .. } = &self.permissions;
        for (list, rules) in [("allow", allow), ("ask", ask), ("deny", deny)] {
            for (at, rule) in rules.iter().enumerate().filter(|(_, rule)| !is_claudes_rule(rule)) {
                rule.check().map_err(|cause| (vec!["permissions".into(), list.into(), at.to_string()], cause))?;
            }
        }
        self.hooks.check()?;
        for (name, server) in &self.language_servers {
            if server.command.trim().is_empty() != server.extensions.is_empty() {
                let cause = "`command` and `extensions` need each other; leave out both to switch a server off";
                return Err((vec!["languageServers".into(), name.clone()], cause.into()));
            }
        }
        if self.tools.discovery_command.is_some() != self.tools.call_command.is_some() {
            return Err((vec!["tools".into()], "`discoveryCommand` and `callCommand` need each other".into()));
        }
        self.default_encoding.iter().try_for_each(|label| check_encoding(&["defaultEncoding"], label))?;
        self.file_encodings.iter().try_for_each(|(path, label)| check_encoding(&["fileEncodings", path], label))
    }
}

fn check_encoding(keys: &[&str], label: &str) -> Result<(), Mistake> {
    belay_workspace::encoding_name(label).map(drop).map_err(|_| {
        let cause = format!("`{label}` is no encoding; use a name such as `gbk`, `shift_jis` or `windows-1252`");
        (keys.iter().map(|key| (*key).into()).collect(), cause)
    })
}

impl Checked for Object {
    fn check(&self) -> Result<(), Mistake> {
        Ok(())
    }
}

impl Directory {
    /// `~` is the user's home, and a relative path starts at the workspace.
    pub fn resolve(&self, root: &Path) -> PathBuf {
        let path = Path::new(&self.path);
        let in_home = path.strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        let path = in_home.unwrap_or_else(|| root.join(path));
        dunce::canonicalize(&path).unwrap_or(path)
    }
}
