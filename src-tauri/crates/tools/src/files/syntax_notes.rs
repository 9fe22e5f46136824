//! Telling the model that its edit broke a file's syntax.

use belay_workspace::{FileChange, SyntaxError, new_syntax_errors};

use super::one_line;

const MAX_NOTES: usize = 10;

pub(super) fn syntax_notes(changes: &[FileChange]) -> Vec<String> {
    let errors = new_syntax_errors(changes);
    let mut notes: Vec<_> = errors.iter().take(MAX_NOTES).map(note).collect();
    if errors.len() > MAX_NOTES {
        notes.push(format!("{} more files seem to have a new syntax error.", errors.len() - MAX_NOTES));
    }
    notes
}

fn note(SyntaxError { path, line, cause, text }: &SyntaxError) -> String {
    format!(
        "The edit was made, but {} seems to have a new syntax error at line {line} ({cause}): {text}",
        one_line(path)
    )
}
