//! Functions that keep their first line, and get dots in the place of their real bodies.

use std::collections::HashSet;

use super::Replacement;
use crate::edit::lines::filled;
use crate::edit::syntax::has_extension;

/// In Python `...` is a statement, and one or two bodies may be turned to stubs on purpose.
const MIN_PYTHON_STUBS: usize = 3;

/// The first line of the first such function.
pub(super) fn find<'a>(replacement: &Replacement<'a>) -> Option<&'a str> {
    let old: Vec<&str> = filled(replacement.old).map(str::trim).collect();
    let new: Vec<&str> = filled(replacement.new).map(str::trim).collect();
    let with_body = old.windows(2).filter(|pair| !is_dots(pair[1]));
    let heads: HashSet<&str> = with_body.map(|pair| pair[0].trim_end_matches(['{', ' '])).collect();
    let mut stubs = Vec::new();
    for (at, line) in new.iter().enumerate() {
        let is_added = !replacement.old_lines.contains(line);
        if is_added && before_braced_dots(line).is_some_and(|head| heads.contains(head)) {
            return Some(line);
        }
        let above_dots = new.get(at + 1).filter(|next| is_dots(next)).map(|_| *line);
        let head = line.strip_suffix("...").filter(|_| is_added).map(str::trim_end).or(above_dots);
        if head.is_some_and(|head| head.ends_with(':') && heads.contains(head)) {
            stubs.push(*line);
        }
    }
    let is_file_of_stubs = has_extension(replacement.path, "pyi");
    stubs.first().copied().filter(|_| stubs.len() >= MIN_PYTHON_STUBS && !is_file_of_stubs)
}

/// The `fn main()` of `fn main() { ... }`.
fn before_braced_dots(line: &str) -> Option<&str> {
    let (head, body) = line.trim_end_matches([';', ',', ')']).strip_suffix('}')?.rsplit_once('{')?;
    (is_dots(body.trim()) && !head.is_empty()).then(|| head.trim_end())
}

fn is_dots(text: &str) -> bool {
    matches!(text, "..." | "…")
}
