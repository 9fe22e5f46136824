//! `save_memory`: an edit like any other, so it takes the gate and the journal.

use std::path::Path;

use belay_base::Result;
use belay_tools::{Context, Prepared, edit};
use schemars::JsonSchema;
use serde::Deserialize;

use super::call::{ChatAccess, ChatCall, not_blank};
use crate::prompt::Instructions;

#[derive(Deserialize, JsonSchema)]
pub(super) struct SaveMemory {
    fact: String,
}

impl ChatCall for SaveMemory {
    const NAME: &str = "save_memory";
    const DESCRIPTION: &str = include_str!("save_memory.md");

    fn prepare(self, _: ChatAccess, context: Context) -> Result<Prepared> {
        not_blank("fact", &self.fact)?;
        let files = &context.files;
        let in_use = Instructions::in_folder(files, Path::new("")).filter(|file| file.path != "AGENTS.md");
        // A new AGENTS.md would put the file that is in use out of use.
        let path = match in_use {
            Some(file) if files.root().join(&file.path).is_dir() => format!("{}/memory.md", file.path),
            Some(file) => file.path,
            None => "AGENTS.md".into(),
        };
        let mut draft = files.draft(files.writable(&path)?, None)?;
        let fact = self.fact.split_whitespace().collect::<Vec<_>>().join(" ");
        draft.append(&format!("- {}\n", fact.trim_start_matches("- ")))?;
        Ok(edit(vec![draft.finish()?], &context))
    }
}
