//! A plugin's `plugin.json`, or a Gemini CLI extension's manifest: where its parts are.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use belay_base::{Notice, Result};
use serde_json::Value;

use super::servers::{configs, server_notes, servers_in};
use super::{Names, Object, WrittenHooks, inner, object, texts, without_effect};
use crate::settings::{Local, read_text};

/// The first that exists counts.
const FILES: [(&str, Option<Names>); 3] = [
    (".claude-plugin/plugin.json", Some(Names::Claude)),
    ("plugin.json", None),
    ("gemini-extension.json", Some(Names::Gemini)),
];
const LABELS: &str =
    "displayName version description author homepage repository license keywords category tags metadata";

#[derive(Default)]
pub(crate) struct Manifest {
    pub file: Option<PathBuf>,
    pub name: String,
    pub skills: Vec<PathBuf>,
    pub commands: Vec<PathBuf>,
    pub agents: Vec<PathBuf>,
    /// The files that hold hooks or servers, besides this one.
    pub hook_files: Vec<PathBuf>,
    pub server_files: Vec<PathBuf>,
    /// What its hooks, servers and texts may name.
    pub variables: BTreeMap<String, String>,
    /// A folder of its own, which outlasts its updates.
    pub data: PathBuf,
    own_hooks: Vec<Object>,
    own_servers: Vec<Object>,
    names: Option<Names>,
}

impl Manifest {
    /// A plugin without one, or with a mistake in it, has its parts in the usual places.
    pub fn read(folder: &Path, home: &Path, notes: &mut Vec<Notice>) -> Self {
        let found = FILES.iter().map(|(name, names)| (folder.join(name), *names)).find(|(path, _)| path.is_file());
        let (file, names) = found.map_or((None, None), |(file, names)| (Some(file), names));
        let mut fields = file
            .as_deref()
            .map(read_object)
            .transpose()
            .unwrap_or_else(|error| {
                notes.push(Notice::NotUnderstood { cause: error.message });
                None
            })
            .unwrap_or_default();
        let name = texts(fields.shift_remove("name"))
            .pop()
            .unwrap_or_else(|| folder.file_name().unwrap_or_default().display().to_string());
        let name = name.replace(|letter: char| !letter.is_alphanumeric() && letter != '_', "-");
        let mut parts = |key: &str, usual: &str, is_added: bool| {
            let given = fields.shift_remove(key).map(|value| value.as_array().cloned().unwrap_or(vec![value]));
            let (inline, named): (Vec<_>, Vec<_>) = given.clone().into_iter().flatten().partition(Value::is_object);
            let mut paths: Vec<PathBuf> =
                texts(Some(named.into())).iter().map(|path| folder.join(path).components().collect()).collect();
            for missing in paths.extract_if(.., |path| !path.exists()) {
                notes.push(Notice::NotUnderstood {
                    cause: format!("It names {}, which does not exist.", missing.display()),
                });
            }
            let usual = folder.join(usual);
            if (is_added || given.is_none()) && usual.exists() && !paths.contains(&usual) {
                paths.insert(0, usual);
            }
            (paths, inline.into_iter().map(|value| inner(Some(value))).collect::<Vec<_>>())
        };
        let (mut skills, commands, agents) = (
            parts("skills", "skills", true).0,
            parts("commands", "commands", false).0,
            parts("agents", "agents", false).0,
        );
        let ((hook_files, own_hooks), (server_files, own_servers)) =
            (parts("hooks", "hooks/hooks.json", true), parts("mcpServers", ".mcp.json", true));
        skills.extend(folder.join("SKILL.md").is_file().then(|| folder.into()));

        let data = home.join("plugins").join(&name);
        let mut variables = defaults(inner(fields.shift_remove("userConfig")));
        variables.extend(
            ["BELAY_PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT", "extensionPath"]
                .map(|key| (key.into(), folder.display().to_string())),
        );
        variables
            .extend(["BELAY_PLUGIN_DATA", "CLAUDE_PLUGIN_DATA"].map(|key| (key.into(), data.display().to_string())));
        let keys = fields.keys().map(String::as_str).filter(|key| !LABELS.split(' ').any(|label| label == *key));
        let unread = [".lsp.json", "bin", "monitors", "output-styles", "settings.json", "workflows"];
        notes.extend(without_effect(keys.chain(unread.into_iter().filter(|name| folder.join(name).exists()))));
        Self {
            file,
            name,
            skills,
            commands,
            agents,
            hook_files,
            server_files,
            variables,
            data,
            own_hooks,
            own_servers,
            names,
        }
    }

    /// The hooks and servers that stand in the manifest itself.
    pub fn inline(&self, notes: &mut Vec<Notice>) -> Local {
        let mut local = Local::default();
        self.own_hooks.iter().for_each(|hooks| local.hooks.extend(self.hooks(hooks.clone(), notes).hooks));
        self.own_servers
            .iter()
            .for_each(|servers| local.mcp_servers.extend(self.servers(servers.clone(), notes).mcp_servers));
        local
    }

    /// With or without `hooks` around the events.
    pub fn hooks(&self, mut file: Object, notes: &mut Vec<Notice>) -> Local {
        file.retain(|key, _| key != "description" && key != "$schema");
        let events =
            if file.contains_key("hooks") { inner(file.shift_remove("hooks")) } else { std::mem::take(&mut file) };
        let hooks = WrittenHooks::read(events).of_plugin(self.names, &self.variables);
        notes.extend(hooks.notes().into_iter().chain(without_effect(file.keys())));
        Local { hooks, ..Local::default() }
    }

    pub fn servers(&self, file: Object, notes: &mut Vec<Notice>) -> Local {
        let mut mcp_servers = configs(servers_in(file, notes));
        mcp_servers.values_mut().for_each(|server| server.variables.clone_from(&self.variables));
        notes.extend(server_notes(&mcp_servers));
        Local { mcp_servers, ..Local::default() }
    }
}

pub(crate) fn read_object(file: &Path) -> Result<Object> {
    object(file, &read_text(file)?)
}

/// Of the values that Claude Code would ask the user for.
fn defaults(options: Object) -> BTreeMap<String, String> {
    let mut variables = BTreeMap::new();
    for (key, option) in options {
        for value in texts(option.get("default").cloned()) {
            variables.insert(format!("CLAUDE_PLUGIN_OPTION_{}", key.to_uppercase()), value.clone());
            variables.insert(format!("user_config.{key}"), value);
        }
    }
    variables
}
