//! A plugin is a folder that holds more of the same configuration: servers, hooks, skills, commands and agents.

use std::path::{Path, PathBuf};

use belay_base::{Error, ErrorCode, Notice, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::effects::{Effect, effects, rule_effect};
use super::found::{Findings, FoundKind, FoundState};
use super::library::{Library, SkillOrigin};
use super::pages::Pages;
use crate::Engine;
use crate::dialects::{Manifest, read_object};
use crate::settings::{Directory, Local};

/// One entry of `plugins`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PluginEntry {
    pub path: String,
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
    /// Its servers and hooks, and what its commands allow.
    pub effects: Vec<Effect>,
    /// The names of its skills and commands.
    pub commands: Vec<String>,
    pub agents: Vec<String>,
    /// What is left out of it, and why.
    pub problems: Vec<String>,
}

/// What the plugins that are switched on give, besides their skills, commands and agents.
#[derive(Default)]
pub(super) struct Loaded {
    pub local: Local,
    /// The model may read there.
    pub folders: Vec<PathBuf>,
    /// They are made before a plugin's programs run.
    pub data_folders: Vec<PathBuf>,
}

impl Engine {
    pub fn plugins(&self) -> Result<Vec<Plugin>> {
        Ok(self.0.settings.read()?.plugins.iter().map(|entry| entry.describe(&self.0.home)).collect())
    }

    /// Adds a folder as a plugin, switched off, so that the user can see what it would run. An added one stays as it is.
    pub fn add_plugin(&self, path: &str) -> Result<Plugin> {
        if let Some(added) = self.plugins()?.into_iter().find(|plugin| plugin.path == path) {
            return Ok(added);
        }
        let entry = PluginEntry { path: path.into(), disabled: true };
        let plugin = entry.describe(&self.0.home);
        if plugin.effects.is_empty() && plugin.commands.is_empty() && plugin.agents.is_empty() {
            let empty = format!(
                "{path} has nothing that Belay can use. Choose one plugin's folder, with servers, hooks, skills, \
                 commands or agents."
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

/// A plugin's fault costs only that part of it. `root` is the workspace's folder.
pub(super) fn load(
    entries: &[PluginEntry],
    home: &Path,
    root: &Path,
    library: &mut Library,
    findings: &mut Findings,
) -> Loaded {
    let mut loaded = Loaded::default();
    for entry in entries.iter().filter(|entry| !entry.disabled) {
        entry.load(home, Pages::of_user(library, findings, root), &mut loaded);
    }
    loaded
}

impl PluginEntry {
    fn describe(&self, home: &Path) -> Plugin {
        let (mut library, mut findings, mut loaded) = (Library::default(), Findings::default(), Loaded::default());
        self.load(home, Pages::of_user(&mut library, &mut findings, Path::new(".")), &mut loaded);
        let mut effects = effects(&loaded.local);
        for (name, item) in
            library.commands.listed().into_iter().filter(|(_, item)| !item.value.template.allow.is_empty())
        {
            effects.push(rule_effect(&format!("/{}", name.unwrap_or_default()), &item.value.template.allow));
        }
        let notes = findings.files.iter().flat_map(|found| &found.notes);
        let servers =
            notes.filter(|note| matches!(note.notice, Notice::McpUnavailable { .. })).map(|note| note.text.clone());
        Plugin {
            path: self.path.clone(),
            name: self.folder().file_name().map_or(self.path.clone(), |name| name.display().to_string()),
            enabled: !self.disabled,
            effects,
            commands: library.commands().into_iter().map(|command| command.name).collect(),
            agents: library.agents.listed().into_iter().filter_map(|(name, _)| name.map(Into::into)).collect(),
            problems: findings.notices.iter().map(Notice::to_string).chain(servers).collect(),
        }
    }

    fn folder(&self) -> PathBuf {
        Directory { path: self.path.clone(), commands_write: false }.resolve(Path::new(""))
    }

    fn load(&self, home: &Path, pages: Pages, loaded: &mut Loaded) {
        let folder = self.folder();
        let is_fixed = Path::new(&self.path).is_absolute() || Path::new(&self.path).starts_with("~");
        if !is_fixed || !folder.is_dir() {
            let note = Notice::PluginNotFound { path: self.path.clone() };
            pages.findings.add(&self.path, FoundKind::Plugin, FoundState::NotUnderstood, vec![note]);
            return;
        }
        let mut notes = Vec::new();
        let manifest = Manifest::read(&folder, home, &mut notes);
        let mut local = manifest.inline(&mut notes);
        let shown = manifest.file.as_ref().unwrap_or(&folder).display().to_string();
        pages.findings.add(&shown, FoundKind::Plugin, FoundState::InUse, notes).name = Some(manifest.name.clone());
        for (kind, files) in [(FoundKind::Hooks, &manifest.hook_files), (FoundKind::Servers, &manifest.server_files)] {
            for file in files {
                let (shown, mut notes) = (file.display().to_string(), Vec::new());
                let read = if kind == FoundKind::Hooks { Manifest::hooks } else { Manifest::servers };
                match read_object(file) {
                    Ok(fields) => {
                        local = local.and(read(&manifest, fields, &mut notes));
                        pages.findings.add(&shown, kind, FoundState::InUse, notes);
                    }
                    Err(error) => pages.findings.add_unreadable(&shown, kind, error.message),
                }
            }
        }
        let mut pages = Pages { origin: SkillOrigin::Plugin, namespace: Some(&manifest.name), ..pages };
        pages.variables.extend(manifest.variables.clone());
        manifest.skills.iter().for_each(|folder| pages.add_skills(folder));
        manifest.commands.iter().for_each(|folder| pages.add_commands(folder));
        manifest.agents.iter().for_each(|folder| pages.add_agents(folder));
        loaded.local = std::mem::take(&mut loaded.local).and(local);
        loaded.folders.push(folder);
        loaded.data_folders.push(manifest.data.clone());
    }
}
