//! `save_memory`: an edit like any other, so it takes the gate and the journal.

use belay_base::Result;
use belay_tools::{Context, Prepared, edit};
use schemars::JsonSchema;
use serde::Deserialize;

use super::call::{ChatAccess, ChatCall, not_blank};
use crate::instructions::memory_file;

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
        let mut draft = files.draft(files.writable(memory_file(files))?, None)?;
        let fact = self.fact.split_whitespace().collect::<Vec<_>>().join(" ");
        draft.append(&format!("- {}\n", fact.trim_start_matches("- ")))?;
        Ok(edit(vec![draft.finish()?], &context))
    }
}
