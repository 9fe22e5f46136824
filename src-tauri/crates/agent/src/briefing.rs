//! What the model is told of its surroundings. The first word is the system prompt; all later ones are
//! messages, so that each request extends the last.

use std::collections::HashSet;
use std::sync::Arc;

use belay_base::text::clip;
use belay_base::{Result, blocking};
use belay_workspace::slashed;
use parking_lot::Mutex;

use crate::agent_kind::AgentKind;
use crate::checkout::Checkout;
use crate::instructions::{Guidance, Instructions, quoted_within, room};
use crate::log::{Entry, Setup, Writer};
use crate::policy::Mode;
use crate::prompt::{self, GitFacts, Prompt, Skill, Variant, from_belay};
use crate::toolbox::Toolbox;
use crate::touched::Touched;

pub(crate) struct Briefing<'a> {
    pub log: &'a mut Writer,
    pub checkout: &'a Arc<Checkout>,
    pub tools: &'a Toolbox,
    pub skills: &'a [Skill],
    pub agent: Option<&'a AgentKind>,
    pub touched: &'a Mutex<Touched>,
    pub variant: Variant,
    /// In tokens.
    pub window: u64,
}

impl Briefing<'_> {
    /// Keeps the stored prompt unless the model needs another or the folder has moved,
    /// and tells of instructions that have changed.
    pub async fn check_prompt(&mut self) -> Result<()> {
        let stored = &self.log.history.setup;
        let still_fits = stored.workspace == self.workspace()
            && stored.variant == self.variant
            && stored.skills == self.ending()
            && stored.tools == self.tools.specs(self.variant, self.window);
        if !still_fits {
            return self.write_prompt().await;
        }
        let standing = self.standing().await?;
        self.tell_instructions(standing).await
    }

    pub async fn write_prompt(&mut self) -> Result<()> {
        let (checkout, variant, window) = (self.checkout.clone(), self.variant, self.window);
        let (workspace, skills) = (self.workspace(), self.ending());
        let (tools, standing) = (self.tools.specs(variant, window), self.standing().await?);
        let git = if variant.takes_project_facts(window) { Some(GitFacts::of(&checkout).await) } else { None };
        let setup = blocking(move || {
            let instructions = standing.iter().map(|file| (file.path.clone(), file.hash())).collect();
            let Prompt { system, preface } = variant.prompt(&checkout.files, git, &standing, &skills, window);
            Ok(Setup { variant, system, preface, tools, instructions, workspace, skills })
        });
        self.touched.lock().forget();
        self.log.append(Entry::Setup(setup.await?)).await
    }

    /// The instructions of newly touched files and folders and those that a summary took away, a change of `mode`,
    /// jobs that ended and files that changed.
    pub async fn tell_news(&mut self, mode: Mode) -> Result<()> {
        let mut news = Vec::new();
        if let Some(text) = prompt::mode_change(self.log.history.mode, mode) {
            news.push(Entry::Note { text: from_belay(text), mode: Some(mode) });
        }
        for job in self.checkout.shell.jobs.take_ended(&self.log.chat_id) {
            news.push(Entry::note(&prompt::job_ended(&job)));
        }
        let (checkout, ledger) = (self.checkout.clone(), self.log.history.ledger.clone());
        let (folders, mut lost) =
            (self.touched.lock().take_new_folders(), self.log.history.instructions_summarised_away());
        let (stale, nested, lost) = blocking(move || {
            let Checkout { files, home, .. } = &*checkout;
            let nested: Vec<_> =
                folders.iter().flat_map(|folder| Guidance::of_folder(files, home, folder).files).collect();
            lost.retain(|(path, _)| files.root().join(path).exists());
            Ok((ledger.newly_stale(files), nested, lost))
        })
        .await?;
        let mut due = self.touched.lock().keep_waiting(nested);
        due.extend(self.touched.lock().take_due());
        self.log.append_all(lost.into_iter().map(|(_, entry)| entry).collect()).await?;
        if !stale.is_empty() {
            let files = self.log.history.ledger.heard(&stale);
            news.push(Entry::Stale { text: from_belay(&prompt::stale_files(&stale)), files });
        }
        self.tell_instructions(due).await?;
        self.log.append_all(news).await
    }

    async fn standing(&self) -> Result<Vec<Instructions>> {
        let checkout = self.checkout.clone();
        let found = blocking(move || Ok(Guidance::standing(&checkout.files, &checkout.home).files)).await?;
        Ok(self.touched.lock().keep_waiting(found))
    }

    async fn tell_instructions(&mut self, mut files: Vec<Instructions>) -> Result<()> {
        let mut paths = HashSet::new();
        files.retain(|file| {
            self.log.history.instructions.get(&file.path) != Some(&file.hash()) && paths.insert(file.path.clone())
        });
        for (file, quoted) in files.iter().zip(quoted_within(&files, room(self.window))) {
            let folder = file.folder.strip_prefix(self.checkout.files.root()).map(slashed).unwrap_or_default();
            let scope = if folder.is_empty() { String::new() } else { format!(", in the folder {folder:?}") };
            let text = from_belay(&format!("These hold from now on{scope}. {quoted}"));
            self.log.append(Entry::Instructions { path: file.path.clone(), hash: file.hash(), text }).await?;
        }
        Ok(())
    }

    fn workspace(&self) -> String {
        self.checkout.files.root().display().to_string()
    }

    fn ending(&self) -> String {
        let mut ending = prompt::skill_list(self.skills, room(self.window));
        for words in &self.tools.instructions {
            ending += &format!("\n# {}\n", clip(words, room(self.window) / self.tools.instructions.len()));
        }
        if let Some(agent) = self.agent {
            ending += &format!("\n# Your role, as the user defines it\n{}\n", agent.prompt);
        }
        ending
    }
}
