//! Noticing that a change breaks a file's syntax. In doubt it says nothing, since a model acts on every alarm.

mod code;
mod data;

use std::path::Path;
use std::time::{Duration, Instant};

use belay_base::text::clip;

use crate::FileChange;
use crate::grammars::Grammar;
use data::DataFormat;

const MAX_FILE_BYTES: usize = 2_000_000;
/// For all the files of one call.
const TIME_LIMIT: Duration = Duration::from_secs(2);
const MAX_QUOTED_BYTES: usize = 120;

#[derive(Debug)]
pub struct SyntaxError {
    pub path: String,
    /// From 1.
    pub line: usize,
    pub cause: String,
    /// The start of that line.
    pub text: String,
}

/// What a parser objects to. Its line counts from 0.
struct Mistake {
    line: usize,
    cause: String,
}

enum Language {
    Code(&'static Grammar),
    Data(DataFormat),
}

/// For each file, one error that it has after `changes` and did not have before.
pub fn new_syntax_errors(changes: &[FileChange]) -> Vec<SyntaxError> {
    let deadline = Instant::now() + TIME_LIMIT;
    let in_time = changes.iter().take_while(|_| Instant::now() < deadline);
    in_time.filter_map(|change| check(change, bytes_before(change, changes), deadline)).collect()
}

/// A moved file has its past under its old name.
fn bytes_before<'a>(change: &'a FileChange, all: &'a [FileChange]) -> Option<&'a [u8]> {
    let source = all.iter().find(|other| Some(&other.path) == change.moved_from.as_ref());
    source.unwrap_or(change).before.as_deref()
}

fn check(change: &FileChange, before: Option<&[u8]>, deadline: Instant) -> Option<SyntaxError> {
    let language = language_of(&change.path)?;
    let (before, after) = (before.unwrap_or_default(), change.after.as_deref()?);
    if change.diff.binary || before.len().max(after.len()) > MAX_FILE_BYTES {
        return None;
    }
    let (before, after) = (change.text_of(before), change.text_of(after));
    let Mistake { line, cause } = match language {
        Language::Code(grammar) => code::new_mistake(grammar, &before, &after, deadline)?,
        Language::Data(format) => format.new_mistake(&before, &after)?,
    };
    // A parser that runs out of text points behind the last line.
    let (line, text) = after.lines().enumerate().take(line + 1).last()?;
    Some(SyntaxError {
        path: change.diff.path.clone(),
        line: line + 1,
        cause: clip(&cause, MAX_QUOTED_BYTES).into(),
        text: clip(text.trim(), MAX_QUOTED_BYTES).into(),
    })
}

fn language_of(path: &Path) -> Option<Language> {
    Grammar::of(path).map(Language::Code).or_else(|| DataFormat::of(path).map(Language::Data))
}
