//! Where a name stands as a whole word.

use std::path::Path;

use belay_base::{Error, ErrorCode, Result};

use crate::text::Splice;

/// In these, `$` is a letter of a name. Elsewhere it stands before one.
const WITH_DOLLARS: [&str; 10] = ["js", "mjs", "cjs", "jsx", "ts", "mts", "tsx", "vue", "java", "scala"];

pub(super) fn splices(path: &Path, text: &str, old: &str, new: &str) -> Result<Vec<Splice>> {
    if [old, new].iter().any(|name| name.trim().is_empty() || name.contains('\n')) {
        return Err(Error::new(ErrorCode::InvalidArguments, "needs an old and a new name, each on one line"));
    }
    let splices: Vec<_> =
        places(path, text, old).map(|at| Splice { range: at..at + old.len(), text: new.into() }).collect();
    if splices.is_empty() {
        return Err(Error::new(ErrorCode::NoMatch, "does not have that name as a whole word"));
    }
    Ok(splices)
}

pub(super) fn places<'a>(path: &Path, text: &'a str, name: &'a str) -> impl Iterator<Item = usize> + 'a {
    let has_dollars = path.extension().is_some_and(|extension| WITH_DOLLARS.iter().any(|known| extension == *known));
    let is_in_a_word = move |letter: char| match letter {
        '-' => name.contains('-'),
        '$' => has_dollars,
        _ => letter.is_alphanumeric() || letter == '_',
    };
    text.match_indices(name).map(|(at, _)| at).filter(move |at| {
        let (before, after) = (text.split_at(*at).0, text.split_at(at + name.len()).1);
        // The letter of `\n` or `%d` is no name, and no part of the word after it.
        let is_an_escape =
            name.len() == 1 && before.ends_with(['\\', '%']) || name.starts_with(['n', 't']) && before.ends_with('\\');
        let follows_an_escape = before.ends_with("\\n") || before.ends_with("\\t");
        !is_an_escape && (follows_an_escape || !before.ends_with(is_in_a_word)) && !after.starts_with(is_in_a_word)
    })
}
