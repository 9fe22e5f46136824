//! What the model is told of its surroundings. The first word is the system prompt; all later ones are
//! messages, so that each request extends the last.

use belay_base::Result;
use belay_tools::blocking;

use crate::log::{Entry, Setup};
use crate::prompt::{self, Instructions, Variant};
use crate::turn::Turn;

impl Turn {
    /// Keeps the stored prompt unless the model needs another or the folder has moved, and tells of instructions that have changed.
    pub(crate) async fn check_set_up(&mut self) -> Result<()> {
        self.gather_tools().await?;
        let (variant, window) = self.variant();
        let stored = &self.log.history.setup;
        let has_moved = !stored.system.contains(&format!("Workspace: {}\n", self.errand.site.files.root().display()));
        let has_other_skills = prompt::skills_in(&stored.system) != self.skills();
        if has_moved
            || stored.variant != variant
            || has_other_skills
            || stored.tools != self.calls.tools.specs(variant, window)
        {
            return self.set_up().await;
        }
        let site = self.errand.site.clone();
        let standing = blocking(move || Ok(Instructions::standing(&site))).await?;
        self.tell_instructions(standing)
    }

    pub(crate) async fn set_up(&mut self) -> Result<()> {
        let ((variant, window), site, skills) = (self.variant(), self.errand.site.clone(), self.skills());
        let tools = self.calls.tools.specs(variant, window);
        let setup = blocking(move || {
            let standing = Instructions::standing(&site);
            let instructions = standing.iter().map(|file| (file.path.clone(), file.hash())).collect();
            Ok(Setup { variant, system: variant.system(&site.files, &standing, window) + &skills, tools, instructions })
        });
        self.calls.touched.lock().forget();
        self.log.append(Entry::Setup(setup.await?))
    }

    pub(crate) async fn tell_news(&mut self) -> Result<()> {
        if self.gather_tools().await? {
            self.check_set_up().await?;
        }
        let (site, ledger) = (self.errand.site.clone(), self.log.history.ledger.clone());
        let mode = prompt::mode_change(self.log.history.mode, self.log.store.mode(&self.errand.chat_id)?);
        let jobs = site.shell.take_ended(&self.log.chat_id);
        let folders = self.calls.touched.lock().take_new();
        let (stale, nested) = blocking(move || {
            let nested = folders.iter().filter_map(|folder| Instructions::in_folder(&site.files, folder)).collect();
            Ok((prompt::stale_files(&ledger.newly_stale(&site.files), &ledger), nested))
        })
        .await?;
        self.tell_instructions(nested)?;
        let mut news = mode.into_iter().chain(jobs.iter().map(prompt::job_ended)).chain(stale);
        news.try_for_each(|note| self.log.append(note))
    }

    /// Passes on what the user typed to steer this turn. True if there was something.
    pub(crate) async fn take_steering(&mut self) -> Result<bool> {
        let mut steering = self.log.store.queue(&self.log.chat_id)?;
        steering.retain(|message| message.steers);
        let mut is_steered = false;
        for message in &steering {
            is_steered |= self.steer(&message.text).await?;
            self.log.dequeue(&message.id)?;
        }
        Ok(is_steered)
    }

    /// A message that waited in the queue is logged as it was typed, and then what its command or mentions stand for.
    pub(crate) async fn tell_meaning(&mut self, message: &str) -> Result<()> {
        let extensions = self.errand.site.extensions.read().clone();
        match self.errand.cancel.run_until_cancelled(extensions.expand(message)).await {
            Some(Ok(Some(text))) => {
                self.log.append(prompt::note(&format!("The user's message stands for this:\n{text}")))
            }
            Some(Err(error)) => self.log.append(Entry::Notice { text: error.message }),
            Some(Ok(None)) | None => Ok(()),
        }
    }

    fn tell_instructions(&mut self, files: Vec<Instructions>) -> Result<()> {
        let room = Instructions::room(self.window()) / files.len().max(1);
        for file in files {
            let hash = file.hash();
            if self.log.history.instructions.get(&file.path) != Some(&hash) {
                let text = prompt::from_belay(&format!(
                    "These hold from now on, for their file's folder. {}",
                    file.quoted(room)
                ));
                self.log.append(Entry::Instructions { path: file.path, hash, text })?;
            }
        }
        Ok(())
    }

    fn skills(&self) -> String {
        prompt::skills(&self.errand.site.extensions.read().skills, Instructions::room(self.window()))
    }

    fn variant(&self) -> (Variant, u64) {
        (Variant::of(&self.errand.options.model.origin().model, self.window()), self.window())
    }
}
