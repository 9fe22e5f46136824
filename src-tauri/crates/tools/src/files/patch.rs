//! `apply_patch`.

use belay_base::{Error, ErrorCode, Result};
use belay_workspace::{Draft, FileChange, FilePatch, PatchAction, is_same_text, parse_patch};
use schemars::JsonSchema;
use serde::Deserialize;

use super::change::Checked;
use super::{FileCall, edit, one_line};
use crate::{Context, Prepared};

const MAX_FILES: usize = 500;

#[derive(Deserialize, JsonSchema)]
pub(super) struct ApplyPatch {
    patch: String,
    /// Only if told to
    verbatim: Option<bool>,
}

/// One file, after the sections of the patch so far.
struct Planned {
    name: String,
    file: Checked,
    fate: Fate,
}

enum Fate {
    Stays,
    Deleted,
    Moved(String, Box<Draft>),
}

impl FileCall for ApplyPatch {
    const NAME: &str = "apply_patch";
    const DESCRIPTION: &str = include_str!("apply_patch.md");
    const ONLY_READS: bool = false;

    fn prepare(self, context: Context) -> Result<Prepared> {
        let sections = parse_patch(&self.patch)?;
        if sections.len() > MAX_FILES {
            let message = format!("The patch names more than {MAX_FILES} files. Split it.");
            return Err(Error::new(ErrorCode::LimitReached, message));
        }
        let mut plan = plan_all(sections, self.verbatim, &context)?;
        let staying = plan.iter_mut().filter(|planned| matches!(planned.fate, Fate::Stays));
        context.files.share_conventions(staying.map(|planned| &mut planned.file.draft));
        let changes: Vec<_> = plan.into_iter().map(Planned::finish).collect::<Result<_>>()?;
        Ok(edit(changes.into_iter().flatten().collect(), &context))
    }
}

/// Goes on past a file that needs a read, so that one refusal can name them all.
fn plan_all(sections: Vec<FilePatch>, verbatim: Option<bool>, context: &Context) -> Result<Vec<Planned>> {
    let mut plan = Vec::new();
    let mut unread: Vec<String> = Vec::new();
    let mut first_refusal = None;
    for section in sections {
        let name = one_line(&section.path);
        match add(&mut plan, section, verbatim, context) {
            Err(error) if matches!(error.code, ErrorCode::UnreadFile | ErrorCode::StaleFile) => {
                first_refusal.get_or_insert(error);
                if !unread.contains(&name) {
                    unread.push(name);
                }
            }
            Err(error) if unread.is_empty() => return Err(error),
            _ => {}
        }
    }
    let Some(refusal) = first_refusal else { return Ok(plan) };
    let others = unread.get(1..).unwrap_or_default();
    if others.is_empty() {
        return Err(refusal);
    }
    Err(Error::new(refusal.code, format!("{refusal} These files need a read too: {}.", others.join(", "))))
}

fn add(
    plan: &mut Vec<Planned>,
    FilePatch { path, action }: FilePatch,
    verbatim: Option<bool>,
    context: &Context,
) -> Result<()> {
    let place = context.files.writable(&path)?;
    let name = place.name();
    if !place.exists() && plan.iter().any(|planned| planned.touches_other_form(&name)) {
        return Err(clash(&name));
    }
    let earlier = plan.iter().position(|planned| planned.touches(&name)).map(|at| plan.remove(at));
    let mut file = match (earlier, &action) {
        (None, PatchAction::Add(_)) => Checked::open(place, context)?.insisting(verbatim),
        (None, _) => Checked::existing(place, context)?.insisting(verbatim),
        (Some(Planned { file, fate: Fate::Stays, .. }), PatchAction::Update { .. })
        | (Some(Planned { file, fate: Fate::Deleted, .. }), PatchAction::Add(_)) => file,
        (Some(_), _) => return Err(clash(&name)),
    };
    let fate = match action {
        PatchAction::Add(content) => file.overwrite(&content).map(|()| Fate::Stays)?,
        PatchAction::Delete => file.not_rewritten().and(file.not_only_searched()).map(|()| Fate::Deleted)?,
        PatchAction::Update { move_to, hunks } => {
            file.edit(&hunks, "Hunk")?;
            match move_to.map(|to| context.files.writable(&to)).transpose()?.filter(|to| to.name() != name) {
                None => Fate::Stays,
                Some(to) if plan.iter().any(|it| it.touches(&to.name()) || it.touches_other_form(&to.name())) => {
                    return Err(clash(&to.name()));
                }
                Some(to) => {
                    file.not_only_searched()?;
                    Fate::Moved(to.name(), Box::new(context.files.draft(to, None)?))
                }
            }
        }
    };
    plan.push(Planned { name, file, fate });
    Ok(())
}

impl Planned {
    fn touches(&self, name: &str) -> bool {
        self.name == name || matches!(&self.fate, Fate::Moved(to, _) if to == name)
    }

    /// Neither is on disk yet, so nothing has given the two spellings one name.
    fn touches_other_form(&self, name: &str) -> bool {
        let is_other_form = |own: &str| own != name && is_same_text(own, name);
        is_other_form(&self.name) || matches!(&self.fate, Fate::Moved(to, _) if is_other_form(to))
    }

    fn finish(self) -> Result<Vec<FileChange>> {
        Ok(match self.fate {
            Fate::Stays => vec![self.file.draft.finish()?],
            Fate::Deleted => vec![self.file.draft.delete()?],
            Fate::Moved(_, target) => self.file.draft.move_to(*target)?.into(),
        })
    }
}

fn clash(name: &str) -> Error {
    let message = format!("The patch names {name} twice, in ways that clash. Nothing was changed. Use two patches.");
    Error::new(ErrorCode::InvalidArguments, message)
}
