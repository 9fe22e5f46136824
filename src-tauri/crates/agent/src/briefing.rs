//! What the model is told of its surroundings. The first word is the system prompt; all later ones are
//! messages, so that each request extends the last.

use std::sync::Arc;

use belay_base::{Result, blocking};
use parking_lot::Mutex;

use crate::checkout::Checkout;
use crate::log::{Entry, Setup, Writer};
use crate::policy::Mode;
use crate::prompt::{self, Instructions, Prompt, Skill, Variant, from_belay};
use crate::toolbox::Toolbox;
use crate::touched::Touched;

pub(crate) struct Briefing<'a> {
    pub log: &'a mut Writer,
    pub checkout: &'a Arc<Checkout>,
    pub tools: &'a Toolbox,
    pub skills: &'a [Skill],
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
            && stored.skills == self.skill_list()
            && stored.tools == self.tools.specs(self.variant, self.window);
        if !still_fits {
            return self.write_prompt().await;
        }
        let checkout = self.checkout.clone();
        let standing = blocking(move || Ok(Instructions::standing(&checkout.files, &checkout.home))).await?;
        self.tell_instructions(standing).await
    }

    pub async fn write_prompt(&mut self) -> Result<()> {
        let (checkout, variant, window) = (self.checkout.clone(), self.variant, self.window);
        let (workspace, skills) = (self.workspace(), self.skill_list());
        let tools = self.tools.specs(variant, window);
        let setup = blocking(move || {
            let standing = Instructions::standing(&checkout.files, &checkout.home);
            let instructions = standing.iter().map(|file| (file.path.clone(), file.hash())).collect();
            let Prompt { system, preface } = variant.prompt(&checkout.files, &standing, &skills, window);
            Ok(Setup { variant, system, preface, tools, instructions, workspace, skills })
        });
        self.touched.lock().forget();
        self.log.append(Entry::Setup(setup.await?)).await
    }

    /// The instructions of newly touched folders and those that a summary took away, a change of `mode`,
    /// jobs that ended and files that changed.
    pub async fn tell_news(&mut self, mode: Mode) -> Result<()> {
        let mut news = Vec::new();
        if let Some(text) = prompt::mode_change(self.log.history.mode, mode) {
            news.push(Entry::Note { text: from_belay(text), mode: Some(mode) });
        }
        for job in self.checkout.shell.jobs.take_ended(&self.log.chat_id) {
            news.push(Entry::note(&prompt::job_ended(&job)));
        }
        let (files, ledger) = (self.checkout.files.clone(), self.log.history.ledger.clone());
        let mut folders = self.log.history.folders_summarised_away();
        folders.extend(self.touched.lock().take_new());
        let (stale, nested) = blocking(move || {
            let nested = folders.iter().filter_map(|folder| Instructions::in_folder(&files, folder)).collect();
            Ok((ledger.newly_stale(&files), nested))
        })
        .await?;
        if !stale.is_empty() {
            let files = self.log.history.ledger.heard(&stale);
            news.push(Entry::Stale { text: from_belay(&prompt::stale_files(&stale)), files });
        }
        self.tell_instructions(nested).await?;
        self.log.append_all(news).await
    }

    async fn tell_instructions(&mut self, files: Vec<Instructions>) -> Result<()> {
        let room = Instructions::room(self.window) / files.len().max(1);
        for file in files {
            let hash = file.hash();
            if self.log.history.instructions.get(&file.path) != Some(&hash) {
                let text =
                    from_belay(&format!("These hold from now on, for their file's folder. {}", file.quoted(room)));
                self.log.append(Entry::Instructions { path: file.path, hash, text }).await?;
            }
        }
        Ok(())
    }

    fn workspace(&self) -> String {
        self.checkout.files.root().display().to_string()
    }

    fn skill_list(&self) -> String {
        prompt::skill_list(self.skills, Instructions::room(self.window))
    }
}
