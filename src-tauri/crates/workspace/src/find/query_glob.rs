//! A glob as a model writes it for a listing or a search: perhaps absolute, or several in one.

use std::path::Path;

use belay_base::{Error, ErrorCode, Result};

use crate::{PathPattern, Place, slashed};

const SEPARATORS: [char; 4] = [',', ';', '|', ' '];

/// Each glob that `text` may stand for, in a query of `folder`.
pub(super) fn readings(text: &str, folder: &Place) -> Result<Vec<PathPattern>> {
    let parts = parts(text);
    let is_list = parts.len() > 1 && (text.contains(',') || parts.iter().all(|part| part.contains('*')));
    if is_list && parts.iter().any(|part| part.starts_with('!')) {
        return Err(refusal("A `!` counts only at the start, and for all of the globs. Write it like `!*.{md,txt}`."));
    }
    let mut readings = vec![PathPattern::new(&relative(text, folder)?)?];
    for part in parts.into_iter().filter(|_| is_list) {
        readings.push(PathPattern::new(&relative(part, folder)?)?);
    }
    Ok(readings)
}

/// Cuts at the separators outside of braces and brackets.
fn parts(text: &str) -> Vec<&str> {
    let mut depth = 0_usize;
    let separates = |c: char| {
        depth = match c {
            '{' | '[' => depth + 1,
            '}' | ']' => depth.saturating_sub(1),
            _ => depth,
        };
        depth == 0 && SEPARATORS.contains(&c)
    };
    text.split(separates).filter(|part| !part.is_empty()).collect()
}

/// A `/` at the start may also mean the top of the folder, as in `.gitignore`.
fn relative(glob: &str, folder: &Place) -> Result<String> {
    let base = slashed(&folder.base);
    if let Some(inside) = glob.strip_prefix(base.trim_end_matches('/')).filter(|rest| rest.starts_with('/')) {
        return Ok(inside.into());
    }
    let top = glob.strip_prefix('/').and_then(|rest| rest.split_once('/')).map(|(top, _)| top);
    let is_only_outside = |top: &str| {
        Path::new("/").join(top).exists() && !folder.base.join(top).exists() && !folder.full().join(top).exists()
    };
    if top.is_some_and(is_only_outside) || glob.starts_with("../") || glob.starts_with("~/") {
        return Err(refusal("The glob leads out of the folder. Give the folder as `path`, and a glob within it."));
    }
    Ok(glob.into())
}

fn refusal(message: &str) -> Error {
    Error::new(ErrorCode::InvalidArguments, message)
}
