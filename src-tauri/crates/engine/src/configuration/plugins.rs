//! A plugin is a folder that holds more of the same configuration: servers, hooks, skills and commands.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use belay_agent::Hooks;
use belay_base::{Error, ErrorCode, Notice, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use ts_rs::TS;

use super::library::{Library, SkillOrigin};
use super::trust::{self, Effect};
use crate::Engine;
use crate::settings::{Checked, Directory, Local, McpFile, Mistake, parse, read_text};

/// Each stands for the plugin's folder: in a hook as a variable, and in `.mcp.json` as `${NAME}`.
const ROOT_NAMES: [&str; 2] = ["BELAY_PLUGIN_ROOT", "CLAUDE_PLUGIN_ROOT"];

/// One entry of `plugins`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PluginEntry {
    path: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    disabled: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[non_exhaustive]
pub struct Plugin {
    /// As the settings have it.
    pub path: String,
    pub name: String,
    pub enabled: bool,
    /// Its servers and hooks.
    pub effects: Vec<Effect>,
    /// The names of its skills and commands.
    pub commands: Vec<String>,
    /// What is left out of it, and why.
    pub problems: Vec<String>,
}

#[derive(Default, Deserialize)]
struct HooksFile {
    #[serde(default)]
    hooks: Map<String, Value>,
}

impl Checked for HooksFile {
    fn check(&self) -> Result<(), Mistake> {
        Ok(())
    }
}

impl Engine {
    pub fn plugins(&self) -> Result<Vec<Plugin>> {
        Ok(self.0.settings.read()?.plugins.iter().map(PluginEntry::describe).collect())
    }

    /// Adds a folder as a plugin, switched off, so that the user can see what it would run. An added one stays as it is.
    pub fn add_plugin(&self, path: &str) -> Result<Plugin> {
        if let Some(added) = self.plugins()?.into_iter().find(|plugin| plugin.path == path) {
            return Ok(added);
        }
        let entry = PluginEntry { path: path.into(), disabled: true };
        let plugin = entry.describe();
        if plugin.effects.is_empty() && plugin.commands.is_empty() {
            let empty = format!(
                "{path} is no plugin. Choose a folder with `.mcp.json`, `hooks/hooks.json`, `skills` or `commands`."
            );
            return Err(Error::new(ErrorCode::InvalidArguments, plugin.problems.into_iter().next().unwrap_or(empty)));
        }
        self.edit_settings(|edit| edit.add(&["plugins"], entry)).map(|()| plugin)
    }

    pub fn set_plugin_enabled(&self, path: &str, enabled: bool) -> Result<()> {
        let disabled = (!enabled).then_some(true);
        self.edit_settings(|edit| {
            edit.set_where(&["plugins"], |entry: PluginEntry| entry.path == path, "disabled", disabled)
        })
    }

    /// The folder stays.
    pub fn remove_plugin(&self, path: &str) -> Result<()> {
        self.edit_settings(|edit| edit.remove_where(&["plugins"], |entry: PluginEntry| entry.path == path))
    }
}

/// A plugin's fault costs only that part of it.
pub(super) fn load(entries: &[PluginEntry], library: &mut Library, notices: &mut Vec<Notice>) -> Local {
    let enabled = entries.iter().filter(|entry| !entry.disabled);
    enabled.map(|entry| entry.load(library, notices)).fold(Local::default(), Local::and)
}

impl PluginEntry {
    fn describe(&self) -> Plugin {
        let (mut library, mut problems) = (Library::default(), Vec::new());
        let effects = trust::effects(&self.load(&mut library, &mut problems));
        problems.append(&mut library.notices);
        let name = self.folder().file_name().map_or(self.path.clone(), |name| name.display().to_string());
        let commands = library.commands().into_iter().map(|command| command.name).collect();
        let problems = problems.iter().map(Notice::to_string).collect();
        Plugin { path: self.path.clone(), name, enabled: !self.disabled, effects, commands, problems }
    }

    fn folder(&self) -> PathBuf {
        Directory { path: self.path.clone(), commands_write: false }.resolve(Path::new(""))
    }

    fn load(&self, library: &mut Library, problems: &mut Vec<Notice>) -> Local {
        let (folder, mut local) = (self.folder(), Local::default());
        let is_fixed = Path::new(&self.path).is_absolute() || Path::new(&self.path).starts_with("~");
        if !is_fixed || !folder.is_dir() {
            problems.push(Notice::PluginNotFound { path: self.path.clone() });
            return local;
        }
        library.add_users(&folder, SkillOrigin::Plugin);
        let root = folder.display().to_string();
        local.mcp_servers = part(&folder.join(".mcp.json"), problems, |file, text| {
            let quoted = json!(root).to_string();
            let escaped = quoted.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or_default();
            let text = ROOT_NAMES.iter().fold(text, |text, name| text.replace(&format!("${{{name}}}"), escaped));
            // A plugin's file may be the list of servers itself.
            let is_wrapped = ["\"mcpServers\"", "\"servers\""].iter().any(|key| text.contains(key));
            if is_wrapped { Ok(parse::<McpFile>(file, &text)?.mcp_servers) } else { parse(file, &text) }
        });
        let HooksFile { hooks } = part(&folder.join("hooks/hooks.json"), problems, |file, text| parse(file, &text));
        // A plugin for another agent may have events and kinds of hooks that Belay lacks.
        for (event, groups) in hooks {
            match Hooks::deserialize(json!({ &event: groups })) {
                Ok(hooks) => local.hooks.extend(hooks),
                Err(error) => problems.push(Notice::PluginHooksLeftOut {
                    event,
                    path: self.path.clone(),
                    cause: error.to_string(),
                }),
            }
        }
        local.hooks.set_variables(&BTreeMap::from(ROOT_NAMES.map(|name| (name.into(), root.clone()))));
        local
    }
}

fn part<T: Default>(file: &Path, problems: &mut Vec<Notice>, parse: impl FnOnce(&Path, String) -> Result<T>) -> T {
    read_text(file).and_then(|text| parse(file, text)).unwrap_or_else(|error| {
        problems.extend(
            (error.code != ErrorCode::FileNotFound).then_some(Notice::PluginPartLeftOut { cause: error.message }),
        );
        T::default()
    })
}
