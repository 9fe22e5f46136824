//! All that configures one workspace. From broad to narrow: plugins, the user's settings, the folder's own files
//! as far as they are trusted, and the user's settings for this folder.

mod above;
mod effects;
mod found;
mod library;
mod own_files;
mod pages;
mod plugins;
mod shelf;
mod trust;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use belay_agent::Extensions;
use belay_agent::instructions::Guidance;
use belay_agent::policy::{Permissions, Rule};
use belay_base::{Error, Result};
use belay_journal::Limits;
use belay_tools::{Discovered, Offer, ToolSource};
use belay_workspace::FileSystemService;

pub use effects::{Effect as TrustEffect, EffectKind as TrustEffectKind};
pub(crate) use found::Findings;
pub use found::{Found, FoundKind, FoundNote, FoundState};
use library::Library;
pub use library::{SkillInfo, SkillOrigin, SlashCommand};
use own_files::with_notes;
use pages::Pages;
pub use plugins::Plugin;
pub(crate) use plugins::PluginEntry;
pub use trust::Trust;

use crate::settings::{Directory, Local, Settings, ToolSettings};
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
    plugins_data: Vec<PathBuf>,
    /// The files that were read, and what is left out of them.
    findings: Findings,
}

impl Configuration {
    /// Before their hooks and servers run.
    pub fn prepare_plugins(&self) -> Result<()> {
        let make =
            |folder: &PathBuf| std::fs::create_dir_all(folder).map_err(|error| Error::io(folder.display(), &error));
        self.plugins_data.iter().try_for_each(make)
    }
}

impl Workspace {
    /// The user's settings as they apply here. The tour shares none that could run or allow anything.
    pub(crate) fn settings(&self) -> Result<Settings> {
        let mut settings = self.engine.0.settings.read()?;
        self.engine.0.loan.lock().lay_over(&mut settings);
        Ok(if self.engine.is_tour(self.path()) { settings.sealed() } else { settings })
    }

    /// Reads all files that configure the workspace. It blocks, and changes nothing.
    pub(crate) fn load_configuration(&self) -> Result<Configuration> {
        let settings = self.settings()?;
        let (mut findings, mut library) = (Findings::default(), Library::default());
        let (home, root) = (&self.engine.0.home, self.path());
        let plugins = plugins::load(&settings.plugins, home, root, &mut library, &mut findings);
        if !self.engine.is_tour(root) {
            let mut pages = Pages::of_user(&mut library, &mut findings, root);
            self.engine
                .0
                .user_home
                .iter()
                .filter(|folder| *folder != root)
                .for_each(|folder| pages.add_other_agents(folder));
            pages.add_belays(home);
        }
        let mut notes = Vec::new();
        let [everywhere, only_here] =
            [settings.everywhere(), settings.only_in(self.project())].map(|local| with_notes(local, root, &mut notes));
        findings.add(
            &self.engine.0.settings.path().display().to_string(),
            FoundKind::Settings,
            FoundState::InUse,
            notes,
        );
        let (own, is_trusted) = self.own_configuration(&settings, &mut findings)?;
        findings.add_unread(root);
        let restrictions = own.clone().restrictions().permissions;
        let local = plugins.local.and(everywhere).and(own).and(only_here);

        let file_options = self.file_options(&local, [library.skill_folders(), plugins.folders].concat());
        let files = Arc::new(FileSystemService::open(root, home)?);
        files.configure(file_options.clone())?;
        // Last, since these files are read under the rules that were just found.
        let (origin, may_allow) = (SkillOrigin::Workspace, self.engine.0.trusts_all);
        let mut pages =
            Pages { origin, files: Some(&files), may_allow, ..Pages::of_user(&mut library, &mut findings, root) };
        pages.add_other_agents(root);
        if is_trusted {
            Pages { may_allow: true, ..pages }.add_belays(&root.join(".belay"));
        }
        library.settle(&local.tools.exclude, &mut findings);
        let plugins_data = plugins.data_folders;
        Ok(Configuration { settings, local, files, file_options, restrictions, library, plugins_data, findings })
    }

    /// Hands the checkout's files, shell and journal their parts. It starts nothing.
    pub(crate) fn apply(&self, Configuration { settings, local, file_options, .. }: &Configuration) -> Result<()> {
        self.checkout.files.configure(file_options.clone())?;
        let writable = local.additional_directories.iter().filter(|folder| folder.commands_write);
        self.checkout.shell.configure(writable.map(|folder| self.resolve(folder)).collect());
        self.checkout.journal.set_limits(undo_limits(settings));
        self.open.languages.configure(local.language_servers.clone());
        self.open.permissions.write().clone_from(&local.permissions);
        Ok(())
    }

    /// For a turn that starts, or after the user changed the settings: loads and applies the configuration,
    /// and sets up the sources of tools that it names.
    pub(crate) fn take_configuration(&self) -> Result<(Settings, Extensions)> {
        let configuration = self.load_configuration()?;
        self.apply(&configuration)?;
        configuration.prepare_plugins()?;
        let Configuration { settings, local, files, restrictions, library, mut findings, .. } = configuration;
        findings.add_guidance(Guidance::standing(&files, &self.engine.0.home), FoundState::InUse);
        let sources = [
            Some(self.open.languages.clone() as Arc<dyn ToolSource>),
            self.web_source(&settings.web),
            self.discovered(&local.tools),
            self.mcp_source(local.mcp_servers),
        ];
        let extensions = Extensions {
            fixed: Offer { tools: self.engine.0.tools.lock().clone(), notices: findings.notices, ..Offer::default() },
            sources: sources.into_iter().flatten().collect(),
            excluded: local.tools.exclude,
            hooks: local.hooks.build(self.path()),
            restrictions,
            skills: library.for_model(),
            commands: library.templates(),
            agents: library.agents(),
            variables: local.variables,
            edit_guard: None,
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

    fn file_options(&self, local: &Local, mut readable: Vec<PathBuf>) -> belay_workspace::Options {
        let (open, hidden): (Vec<_>, _) =
            read_globs(&local.permissions.deny).into_iter().partition(|glob| local.open_to_commands.contains(glob));
        readable.extend(local.additional_directories.iter().map(|folder| self.resolve(folder)));
        readable.push(self.checkout.spill_folder());
        readable.extend(belay_shell::dependency_folders());
        belay_workspace::Options {
            default_encoding: local.default_encoding.clone(),
            file_encodings: local.file_encodings.clone(),
            locale: sys_locale::get_locale(),
            readable,
            hidden,
            guarded: [read_globs(&local.permissions.ask), open].concat(),
        }
    }

    /// A relative path starts at the project's folder. One that stays in that means the checkout's own.
    fn resolve(&self, folder: &Directory) -> PathBuf {
        let project = Path::new(self.project().as_str());
        let full = folder.resolve(project);
        full.strip_prefix(project).map_or(full.clone(), |inner| self.path().join(inner).components().collect())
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
