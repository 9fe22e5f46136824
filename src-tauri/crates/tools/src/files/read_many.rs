//! `read_many_files`.

use std::collections::HashSet;

use belay_base::text::clip;
use belay_base::{Error, ErrorCode, Result};
use belay_workspace::{FileSystemService, PathPattern, Place, Query, Range};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use super::read::{self, Shown};
use super::{FileCall, NOTE_BYTES, looking, one_line, room};
use crate::{Context, Display, Effect, Output, Prepared};

const MAX_FILES: usize = 200;
const MAX_BYTES: usize = 150_000;
const MAX_IMAGES: usize = 4;
/// With less room than this, a file is named rather than begun.
const MIN_FILE_BYTES: usize = 1_000;

#[derive(Deserialize, JsonSchema)]
pub(super) struct ReadManyFiles {
    paths: Vec<String>,
}

enum Wanted {
    File(Place),
    Matches { asked: String, folder: Place, glob: String },
}

impl FileCall for ReadManyFiles {
    const NAME: &str = "read_many_files";
    const DESCRIPTION: &str = include_str!("read_many_files.md");
    const ONLY_READS: bool = true;

    fn prepare(self, context: Context) -> Result<Prepared> {
        if !(1..=MAX_FILES).contains(&self.paths.len()) {
            let message = format!("`paths` has {} entries. Give from 1 to {MAX_FILES}.", self.paths.len());
            return Err(Error::new(ErrorCode::InvalidArguments, message));
        }
        let wanted: Vec<_> = self.paths.into_iter().map(|path| resolve(path, &context.files)).collect();
        // A glob passes over the files that need approval, so only those named outright are stated.
        let named = wanted.iter().flatten().flat_map(|wanted| match wanted {
            Wanted::File(place) => place.names(),
            Wanted::Matches { .. } => Vec::new(),
        });
        Ok(looking(Effect::Read(named.collect()), move |cancel| read_all(wanted, &context, cancel)))
    }
}

/// The files that these `paths` of a call stand for.
pub fn files_matching(paths: Vec<String>, files: &FileSystemService) -> Vec<Place> {
    let wanted = paths.into_iter().take(MAX_FILES).map(|path| resolve(path, files)).collect();
    expand(wanted, files, &CancellationToken::new()).0.into_iter().flatten().take(MAX_FILES).collect()
}

fn resolve(asked: String, files: &FileSystemService) -> Result<Wanted> {
    let place = files.readable(&asked);
    // A name like `[id].tsx` is a file before it is a glob.
    let first_wildcard = asked.find(['*', '?', '[', '{']).filter(|_| !place.as_ref().is_ok_and(Place::exists));
    let Some(at) = first_wildcard else {
        return place.map(|place| match place.is_dir() {
            true => Wanted::Matches { asked, folder: place, glob: "**".into() },
            false => Wanted::File(place),
        });
    };
    let (folder, glob) = match asked.split_at(at).0.rfind('/') {
        Some(slash) => (asked.split_at(slash + 1).0, asked.split_at(slash).1),
        None => (".", asked.as_str()),
    };
    PathPattern::new(glob)?;
    Ok(Wanted::Matches { folder: files.readable(folder)?, glob: glob.into(), asked })
}

/// The files, each once, with what can't be read in its place. Also gives the notes of the walks.
fn expand(
    wanted: Vec<Result<Wanted>>,
    files: &FileSystemService,
    cancel: &CancellationToken,
) -> (Vec<Result<Place>>, Vec<String>) {
    let (mut places, mut notes) = (Vec::new(), Vec::new());
    for wanted in wanted {
        let more = wanted.and_then(|wanted| match wanted {
            Wanted::File(place) => Ok(vec![Ok(place)]),
            Wanted::Matches { asked, folder, glob } => {
                let is_stopped = &|| cancel.is_cancelled();
                let query = Query { place: &folder, include_ignored: false, max_files: MAX_FILES, is_stopped };
                let found = files.glob(query, &glob)?;
                let skipped = found.skipped.note("name one to read it");
                if found.files.is_empty() {
                    let message = format!("No file matches {asked}. Look with list_files. {skipped}");
                    return Err(Error::new(ErrorCode::FileNotFound, message.trim_end()));
                }
                notes.extend((found.total_files > MAX_FILES).then(|| {
                    format!("{asked} matches {} files, of which {MAX_FILES} were taken. Narrow it.", found.total_files)
                }));
                notes.extend(Some(skipped).filter(|note| !note.is_empty()));
                Ok(found.files.into_iter().map(|(_, place)| Ok(place)).collect())
            }
        });
        places.extend(more.unwrap_or_else(|error| vec![Err(error)]));
    }
    let mut names = HashSet::new();
    places.retain(|place| place.as_ref().map_or(true, |place| names.insert(place.name())));
    notes.dedup();
    (places, notes)
}

fn read_all(wanted: Vec<Result<Wanted>>, context: &Context, cancel: &CancellationToken) -> Result<Output> {
    let (places, mut notes) = expand(wanted, &context.files, cancel);
    let is_stopped = &|| cancel.is_cancelled();
    let total = room(context, MAX_BYTES);
    let (mut left, mut output) = (total - total / 10, Output::default());
    let (mut texts, mut files, mut errors, mut unread) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for place in places.into_iter().take_while(|_| !cancel.is_cancelled()) {
        let is_full = !files.is_empty() && (left < MIN_FILE_BYTES || files.len() == MAX_FILES);
        let max_bytes = left.saturating_sub(NOTE_BYTES).clamp(super::MIN_ROOM_BYTES, read::MAX_BYTES);
        let range = Range { first_line: 1, column: 1, max_lines: read::MAX_LINES, max_bytes };
        let show = |place| Shown::read(&place, range, context, is_stopped);
        match place {
            Ok(place) if is_full => unread.push(one_line(&place.name())),
            place => match place.and_then(show) {
                Ok(shown) if shown.image.is_some() && output.content.len() == MAX_IMAGES => {
                    unread.push(shown.file.path)
                }
                Ok(Shown { text, image, file, seen }) => {
                    left = left.saturating_sub(text.len() + 2);
                    output.content.extend(image);
                    output.seen.extend(seen);
                    texts.push(text);
                    files.push(file);
                }
                Err(error) => errors.push(error),
            },
        }
    }
    notes.splice(0..0, errors.iter().map(|error| error.message.clone()));
    if !unread.is_empty() {
        notes.push(format!("Ask again for the {} that did not fit: {}", unread.len(), unread.join(", ")));
    }
    let notes = notes.join("\n");
    let notes = clip(&notes, left + total / 10 + NOTE_BYTES / 2);
    if let Some(mut first) = errors.into_iter().next().filter(|_| files.is_empty()) {
        first.message = notes.into();
        return Err(first);
    }
    texts.extend((!notes.is_empty()).then(|| format!("[{notes}]")));
    output.content.insert(0, belay_llm::Part::text(texts.join("\n\n")));
    Ok(Output { display: Some(Display::Read { files }), ..output })
}
