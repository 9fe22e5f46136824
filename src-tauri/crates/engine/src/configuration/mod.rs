//! All that configures one workspace. From broad to narrow: plugins, the user's settings, the folder's own files
//! once they are trusted, and the user's settings for this folder.

mod front_matter;
mod library;
mod plugins;
mod trust;

use std::path::PathBuf;
use std::sync::Arc;

use belay_agent::Extensions;
use belay_agent::policy::Rule;
use belay_base::Result;
use belay_journal::Limits;
use belay_tools::{Discovered, Offer, ToolSource};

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
    library: Library,
    /// What is left out and why, for the user.
    notices: Vec<String>,
}

impl Workspace {
    /// Reads the configuration, hands each part what it needs of it, and starts the servers that it names.
    pub(crate) fn apply_settings(&self) -> Result<Settings> {
        let Configuration { settings, local, library, notices } = self.configure()?;
        let sources =
            [self.web_source(&settings.web), self.discovered(&local.tools), self.mcp_source(local.mcp_servers)];
        *self.site.extensions.write() = Arc::new(Extensions {
            fixed: Offer { tools: self.engine.0.tools.lock().clone(), notices },
            sources: sources.into_iter().flatten().collect(),
            excluded: local.tools.exclude,
            hooks: local.hooks,
            skills: library.for_model(),
            commands: library.bodies(),
        });
        self.engine.apply_telemetry(&settings.telemetry);
        Ok(settings)
    }

    /// Applies what concerns files, commands and the journal. It starts nothing.
    pub(crate) fn configure(&self) -> Result<Configuration> {
        let (settings, root, mut notices) = (self.engine.0.settings.read()?, self.path(), Vec::new());
        let mut library = Library::default();
        let plugins = plugins::load(&settings.plugins, &mut library, &mut notices);
        library.add_users(&self.engine.0.home, SkillOrigin::User);
        let (own, is_trusted) = self.own_configuration(&settings, &mut notices)?;
        let local = plugins.and(settings.everywhere()).and(own).and(settings.only_in(root));

        let folders = local.additional_directories.iter();
        let own_folders: Vec<PathBuf> = library.skill_folders().into_iter().chain([self.site.spill_folder()]).collect();
        let read_globs = |rules: &[Rule]| {
            rules
                .iter()
                .filter_map(|rule| if let Rule::Read { read } = rule { Some(read.clone()) } else { None })
                .collect()
        };
        self.site.files.configure(belay_workspace::Options {
            default_encoding: local.default_encoding.clone(),
            file_encodings: local.file_encodings.clone(),
            locale: sys_locale::get_locale(),
            readable: folders.clone().map(|folder| folder.resolve(root)).chain(own_folders).collect(),
            hidden: read_globs(&local.permissions.deny),
            guarded: read_globs(&local.permissions.ask),
        })?;
        self.site
            .shell
            .configure(folders.filter(|folder| folder.commands_write).map(|folder| folder.resolve(root)).collect());
        let Preferences { undo_file_limit_mb, undo_budget_mb, .. } = Preferences::of(&settings);
        let [max_file_bytes, budget_bytes] = [undo_file_limit_mb, undo_budget_mb].map(|mb| u64::from(mb) * 1_000_000);
        self.site.journal.set_limits(Limits { max_file_bytes, budget_bytes });
        self.site.permissions.write().clone_from(&local.permissions);

        // Last, since these files are read under the rules that were just set.
        library.add_workspaces(&self.site.files, is_trusted);
        notices.append(&mut library.notices);
        Ok(Configuration { settings, local, library, notices })
    }

    /// The user's own `/` commands, by name. Each skill is one too.
    pub fn commands(&self) -> Result<Vec<SlashCommand>> {
        Ok(self.configure()?.library.commands())
    }

    pub fn skills(&self) -> Result<Vec<SkillInfo>> {
        Ok(self.configure()?.library.skills())
    }

    fn discovered(&self, tools: &ToolSettings) -> Option<Arc<dyn ToolSource>> {
        let (discovery, call) = tools.discovery_command.as_ref().zip(tools.call_command.as_ref())?;
        let mut kept = self.extras.discovered.lock();
        kept.take_if(|old| !old.still_serves(discovery, call, tools.seal.as_ref()));
        let (shell, root) = (self.site.shell.clone(), self.path().into());
        let anew = || Discovered::new(shell, root, discovery.clone(), call.clone(), tools.seal.clone()).into();
        Some(kept.get_or_insert_with(anew).clone())
    }
}
