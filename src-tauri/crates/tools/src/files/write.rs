//! `write_file` and `replace_in_file`.

use belay_base::{Error, ErrorCode, Result};
use belay_workspace::Edit;
use schemars::JsonSchema;
use serde::Deserialize;

use super::change::{Checked, edit_with_notes};
use super::{FileCall, edit};
use crate::{Context, Prepared};

const MAX_EDITS: usize = 1_000;

#[derive(Deserialize, JsonSchema)]
pub(super) struct WriteFile {
    path: String,
    content: String,
    /// Only if a refusal says so
    verbatim: Option<bool>,
}

impl FileCall for WriteFile {
    const NAME: &str = "write_file";
    const DESCRIPTION: &str = include_str!("write_file.md");
    const ONLY_READS: bool = false;

    fn prepare(self, context: Context) -> Result<Prepared> {
        let mut file = Checked::open(context.files.writable(&self.path)?, &context)?.insisting(self.verbatim);
        file.overwrite(&self.content)?;
        Ok(edit(vec![file.draft.finish()?], &context))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct ReplaceInFile {
    path: String,
    edits: Vec<Replacement>,
    /// Only if a refusal says so
    verbatim: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
struct Replacement {
    old_text: String,
    new_text: String,
    replace_all: Option<bool>,
}

impl FileCall for ReplaceInFile {
    const NAME: &str = "replace_in_file";
    const DESCRIPTION: &str = include_str!("replace_in_file.md");
    const ONLY_READS: bool = false;

    fn prepare(self, context: Context) -> Result<Prepared> {
        let place = context.files.writable(&self.path)?;
        if !(1..=MAX_EDITS).contains(&self.edits.len()) {
            let message = format!("`edits` has {} entries. Give from 1 to {MAX_EDITS}.", self.edits.len());
            return Err(Error::new(ErrorCode::InvalidArguments, message));
        }
        let edits = self.edits.iter().map(|it| Edit::new(&it.old_text, &it.new_text, it.replace_all == Some(true)));
        let mut file = Checked::existing(place, &context)?.insisting(self.verbatim);
        file.edit(&edits.collect::<Vec<_>>(), "Edit")?;
        let notes = file.draft.notes().to_vec();
        Ok(edit_with_notes(vec![file.draft.finish()?], notes, &context))
    }
}
