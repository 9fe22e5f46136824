//! `read_file`, and how a file is put to the model.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use belay_base::Result;
use belay_llm::Part;
use belay_workspace::{Content, Excerpt, Place, Range, Reading};
use schemars::JsonSchema;
use serde::Deserialize;

use super::seen::{Extent, Seen};
use super::{FileCall, given, looking, one_line, room, unnumbered};
use crate::{Context, Display, Effect, FileRead, Output, Prepared};

pub(super) const MAX_LINES: u64 = 2_000;
pub(super) const MAX_BYTES: usize = 60_000;
const NAMED_CUTS: usize = 5;

#[derive(Deserialize, JsonSchema)]
pub(super) struct ReadFile {
    path: String,
    /// First line, from 1
    offset: Option<u64>,
    limit: Option<u64>,
    /// Where to go on in a cut line
    column: Option<u64>,
    /// Overrides the guess, e.g. shift_jis
    encoding: Option<String>,
    /// One notebook cell
    cell_id: Option<String>,
}

impl FileCall for ReadFile {
    const NAME: &str = "read_file";
    const DESCRIPTION: &str = include_str!("read_file.md");
    const ONLY_READS: bool = true;

    fn prepare(self, context: Context) -> Result<Prepared> {
        let place = context.files.readable(&self.path)?;
        let range = Range {
            first_line: self.offset.unwrap_or(1).max(1),
            column: self.column.unwrap_or(1).max(1),
            max_lines: self.limit.filter(|limit| *limit > 0).unwrap_or(MAX_LINES).min(MAX_LINES),
            max_bytes: room(&context, MAX_BYTES),
        };
        Ok(looking(Effect::Read(place.names()), move |cancel| {
            let is_stopped = &|| cancel.is_cancelled();
            let Shown { text, image, file, seen } = match (given(&self.encoding), given(&self.cell_id)) {
                (None, None) => Shown::read(&place, range, &context, is_stopped)?,
                (encoding, cell) => {
                    Shown::of(&place, range, context.files.read(&place, range, encoding, cell, is_stopped)?)
                }
            };
            let text = if context.is_for_a_small_model { unnumbered(&text) } else { text };
            let mut output = Output::new(text, Display::Read { files: vec![file] });
            output.content.extend(image);
            output.seen.extend(seen);
            Ok(output)
        }))
    }
}

pub(super) struct Shown {
    pub text: String,
    pub image: Option<Part>,
    pub file: FileRead,
    /// None for a file that can't be edited anyway.
    pub seen: Option<Seen>,
}

impl Shown {
    /// A file that is as the chat left it keeps its encoding, even where its bytes don't show that.
    pub fn read(place: &Place, range: Range, context: &Context, is_stopped: &dyn Fn() -> bool) -> Result<Self> {
        let files = &context.files;
        let still_holds = |seen: &Seen| {
            let keeps = |encoding| files.keeps_encoding(place, encoding, seen.is_settled);
            seen.encoding.as_deref().is_some_and(keeps) && seen.hash == files.hash_of(place)
        };
        let earlier = context.ledger.read_or_searched(&place.name(), || files.hash_of(place)).filter(still_holds);
        let encoding = earlier.as_ref().and_then(|seen| seen.encoding.as_deref());
        let mut shown = Self::of(place, range, files.read(place, range, encoding, None, is_stopped)?);
        if let Some((seen, earlier)) = shown.seen.as_mut().zip(earlier) {
            seen.is_settled = earlier.is_settled;
        }
        Ok(shown)
    }

    fn of(place: &Place, range: Range, Reading { content, hash }: Reading) -> Self {
        let path = place.name();
        let (mut extent, mut encoding, mut lines, mut image) = (Extent::SOME, None, None, None);
        let mut is_settled = false;
        let mut numbered = |excerpt: &Excerpt| {
            let is_part = excerpt.last_line > 0 && !Extent::of(range, excerpt).is_whole();
            lines = is_part.then_some((range.first_line, excerpt.last_line));
            format!("{}{}", excerpt.text, left_out(range, excerpt))
        };
        let (format, body) = match content {
            Content::Text { excerpt, encoding: name, label, warning, is_named } => {
                (extent, encoding) = (Extent::of(range, &excerpt), Some(name.into()));
                is_settled = is_named;
                let body = numbered(&excerpt);
                let advice = "If its text makes no sense, read it with another `encoding`";
                match warning {
                    Some(warning) => (label, format!("{}\n[It {warning}. {advice}.]", body.trim_end_matches('\n'))),
                    None => (label, body),
                }
            }
            Content::Extracted { excerpt, kind } => (Some(kind.into()), numbered(&excerpt)),
            Content::Image(fitted) => {
                let data = BASE64_STANDARD.encode(&fitted.bytes);
                image = Some(Part::Image { media_type: fitted.media_type.into(), data });
                (Some(fitted.description), String::new())
            }
            Content::Binary { media_type, size } => {
                let kind = media_type.unwrap_or("binary");
                (Some(format!("{kind}, {size} bytes")), "[Not text. If it is, name its `encoding`.]".into())
            }
        };
        let about = format.as_deref().unwrap_or("UTF-8");
        let gap = if body.starts_with('[') { ' ' } else { '\n' };
        let text = format!("{} ({about}){gap}{body}", one_line(&path));
        let seen = Seen { path: path.clone(), hash, extent, encoding, is_settled };
        Self {
            text: text.strip_suffix('\n').unwrap_or(&text).into(),
            image,
            seen: Some(seen).filter(|seen| seen.hash.is_some() && place.in_workspace()),
            file: FileRead { path, lines, format },
        }
    }
}

fn left_out(range: Range, excerpt: &Excerpt) -> String {
    let Excerpt { last_line, total_lines, cut_lines, .. } = excerpt;
    let first_line = range.first_line;
    let mut notes = Vec::from_iter(match (*last_line, *total_lines) {
        (_, 0) => Some("The file is empty.".into()),
        (0, _) => Some(format!("There is no line {first_line}: the last is {total_lines}.")),
        _ if last_line < total_lines => {
            Some(format!("Lines {first_line}-{last_line} of {total_lines}. Go on with offset={}.", last_line + 1))
        }
        _ if first_line > 1 => Some(format!("Lines {first_line}-{last_line} of {total_lines}.")),
        _ => None,
    });
    let cuts = cut_lines.iter().take(NAMED_CUTS);
    notes.extend(cuts.map(|(line, column)| format!("Line {line} is cut: go on with offset={line}, column={column}.")));
    if cut_lines.len() > NAMED_CUTS {
        notes.push(format!("{} more lines are cut at `…`: read from such a line.", cut_lines.len() - NAMED_CUTS));
    }
    if notes.is_empty() { String::new() } else { format!("[{}]", notes.join(" ")) }
}
