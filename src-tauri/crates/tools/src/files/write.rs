//! `write_file` and `replace_in_file`.

use belay_base::{Error, ErrorCode, Result};
use belay_workspace::Edit;
use schemars::JsonSchema;
use serde::Deserialize;

use super::change::{Checked, edit_with_notes};
use super::small_model::{JsonCheck, check_overwrite, renamed_in_part};
use super::{FileCall, edit};
use crate::{Context, Prepared};

const MAX_EDITS: usize = 1_000;

#[derive(Deserialize, JsonSchema)]
pub(super) struct WriteFile {
    path: String,
    content: String,
    if_exists: Option<IfExists>,
    /// Only if told to
    verbatim: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum IfExists {
    Overwrite,
    Append,
    Refuse,
}

impl FileCall for WriteFile {
    const NAME: &str = "write_file";
    const DESCRIPTION: &str = include_str!("write_file.md");
    const ONLY_READS: bool = false;

    fn prepare(self, context: Context) -> Result<Prepared> {
        let place = context.files.writable(&self.path)?;
        if matches!(self.if_exists, Some(IfExists::Refuse)) && place.exists() {
            let message =
                format!("{} exists already, and stays as it is. Use replace_in_file to change it.", place.name());
            return Err(Error::new(ErrorCode::Conflict, message));
        }
        let appends = matches!(self.if_exists, Some(IfExists::Append)) && place.exists();
        let mut file = Checked::open(place, &context)?.insisting(self.verbatim);
        let json = JsonCheck::before(&self.path, &file.draft, &context);
        if appends {
            file.not_only_searched()?;
            file.draft.append_checked(&self.content)?;
        } else {
            check_overwrite(&file.draft, &self.content, &context)?;
            file.overwrite(&self.content)?;
        }
        json.after(&file.draft)?;
        Ok(edit(vec![file.draft.finish()?], &context))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct ReplaceInFile {
    path: String,
    edits: Vec<Replacement>,
    /// Rename: every whole word
    whole_words: Option<bool>,
    /// Only if told to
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
        let name = place.name();
        let mut file = Checked::existing(place, &context)?.insisting(self.verbatim);
        let json = JsonCheck::before(&self.path, &file.draft, &context);
        if self.whole_words == Some(true) {
            self.edits.iter().try_for_each(|it| file.draft.rename(&it.old_text, &it.new_text))?;
        } else {
            file.edit(&edits.collect::<Vec<_>>(), "Edit")?;
        }
        json.after(&file.draft)?;
        let mut notes = file.draft.notes().to_vec();
        if let [Replacement { old_text, new_text, .. }] = self.edits.as_slice() {
            notes.extend(renamed_in_part(old_text, new_text, &name, &file.draft, &context));
        }
        Ok(edit_with_notes(vec![file.draft.finish()?], notes, &context))
    }
}
