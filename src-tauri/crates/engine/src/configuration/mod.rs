//! All that configures one workspace. From broad to narrow: plugins, the user's settings, the folder's own files
//! once they are trusted, and the user's settings for this folder.

mod front_matter;
mod library;
mod plugins;
mod trust;

use std::path::PathBuf;
use std::sync::Arc;

use belay_agent::Extensions;
use belay_agent::policy::{Permissions, Rule};
use belay_base::{Notice, Result};
use belay_journal::Limits;
use belay_tools::{Discovered, Offer, ToolSource};
use belay_workspace::FileSystemService;

use library::Library;
pub use library::{SkillInfo, SkillOrigin, SlashCommand};
pub use plugins::Plugin;
pub(crate) use plugins::PluginEntry;
pub use trust::{Effect as TrustEffect, EffectKind as TrustEffectKind, Trust};

use crate::settings::{Local, Settings, ToolSettings};
use crate::{Preferences, Workspace};

pub(crate) struct Configuration {
    pub settings: Settings,
    pub local: Local,
    /// The workspace's files as this configuration would show them to the model.
    pub files: Arc<FileSystemService>,
    file_options: belay_workspace::Options,
    /// Those of the folder's own files.
    restrictions: Permissions,
    library: Library,
    /// What is left out and why, for the user.
    notices: Vec<Notice>,
}

impl Workspace {
    /// The user's settings as they apply here. The tour shares none that could run or allow anything.
    pub(crate) fn settings(&self) -> Result<Settings> {
        let settings = self.engine.0.settings.read()?;
        Ok(if self.engine.is_tour(self.path()) { settings.sealed() } else { settings })
    }

    /// Reads all files that configure the workspace. It blocks, and changes nothing.
    pub(crate) fn load_configuration(&self) -> Result<Configuration> {
        let settings = self.settings()?;
        let mut notices = Vec::new();
        let mut library = Library::default();
        let plugins = plugins::load(&settings.plugins, &mut library, &mut notices);
        if !self.engine.is_tour(self.path()) {
            library.add_users(&self.engine.0.home, SkillOrigin::User);
        }
        let (own, is_trusted) = self.own_configuration(&settings, &mut notices)?;
        let restrictions = own.clone().restrictions().permissions;
        let local = plugins.and(settings.everywhere()).and(own).and(settings.only_in(self.project()));

        let file_options = self.file_options(&local, &library);
        let files = Arc::new(FileSystemService::open(self.path(), &self.engine.0.home)?);
        files.configure(file_options.clone())?;
        // Last, since these files are read under the rules that were just found.
        library.add_workspaces(&files, is_trusted);
        notices.append(&mut library.notices);
        Ok(Configuration { settings, local, files, file_options, restrictions, library, notices })
    }

    /// Hands the checkout's files, shell and journal their parts. It starts nothing.
    pub(crate) fn apply(&self, Configuration { settings, local, file_options, .. }: &Configuration) -> Result<()> {
        self.checkout.files.configure(file_options.clone())?;
        let writable = local.additional_directories.iter().filter(|folder| folder.commands_write);
        self.checkout.shell.configure(writable.map(|folder| folder.resolve(self.path())).collect());
        self.checkout.journal.set_limits(undo_limits(settings));
        self.open.permissions.write().clone_from(&local.permissions);
        Ok(())
    }

    /// For a turn that starts, or after the user changed the settings: loads and applies the configuration,
    /// and sets up the sources of tools that it names.
    pub(crate) fn take_configuration(&self) -> Result<(Settings, Extensions)> {
        let configuration = self.load_configuration()?;
        self.apply(&configuration)?;
        let Configuration { settings, local, restrictions, library, notices, .. } = configuration;
        let sources =
            [self.web_source(&settings.web), self.discovered(&local.tools), self.mcp_source(local.mcp_servers)];
        let extensions = Extensions {
            fixed: Offer { tools: self.engine.0.tools.lock().clone(), notices },
            sources: sources.into_iter().flatten().collect(),
            excluded: local.tools.exclude,
            hooks: local.hooks,
            restrictions,
            skills: library.for_model(),
            commands: library.bodies(),
        };
        self.engine.apply_telemetry(&settings.telemetry);
        Ok((settings, extensions))
    }

    /// The user's own `/` commands, by name. Each skill is one too.
    pub fn commands(&self) -> Result<Vec<SlashCommand>> {
        Ok(self.load_configuration()?.library.commands())
    }

    pub fn skills(&self) -> Result<Vec<SkillInfo>> {
        Ok(self.load_configuration()?.library.skills())
    }

    fn file_options(&self, local: &Local, library: &Library) -> belay_workspace::Options {
        let mut readable: Vec<PathBuf> =
            local.additional_directories.iter().map(|folder| folder.resolve(self.path())).collect();
        readable.extend(library.skill_folders());
        readable.push(self.checkout.spill_folder());
        readable.extend(belay_shell::dependency_folders());
        belay_workspace::Options {
            default_encoding: local.default_encoding.clone(),
            file_encodings: local.file_encodings.clone(),
            locale: sys_locale::get_locale(),
            readable,
            hidden: read_globs(&local.permissions.deny),
            guarded: read_globs(&local.permissions.ask),
        }
    }

    fn discovered(&self, tools: &ToolSettings) -> Option<Arc<dyn ToolSource>> {
        let (discovery, call) = tools.discovery_command.as_ref().zip(tools.call_command.as_ref())?;
        let mut kept = self.open.discovered.lock();
        kept.take_if(|old| !old.still_serves(discovery, call, tools.seal.as_ref()));
        let (shell, root) = (self.checkout.shell.clone(), self.path().into());
        let anew = || Discovered::new(shell, root, discovery.clone(), call.clone(), tools.seal.clone()).into();
        Some(kept.get_or_insert_with(anew).clone())
    }
}

pub(crate) fn undo_limits(settings: &Settings) -> Limits {
    let Preferences { undo_file_limit_mb, undo_budget_mb, .. } = Preferences::of(settings);
    let [max_file_bytes, budget_bytes] = [undo_file_limit_mb, undo_budget_mb].map(|mb| u64::from(mb) * 1_000_000);
    Limits { max_file_bytes, budget_bytes }
}

fn read_globs(rules: &[Rule]) -> Vec<String> {
    rules.iter().filter_map(|rule| if let Rule::Read { read } = rule { Some(read.clone()) } else { None }).collect()
}
