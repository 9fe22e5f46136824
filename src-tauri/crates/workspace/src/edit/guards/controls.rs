//! Control characters that a backslash has made, as when JSON reads `\frac` as a form feed and `rac`.

use std::collections::HashSet;

use crate::edit::Target;
use crate::edit::lines::{blank, line_end, line_start};
use crate::edit::syntax::has_extension;

const WITH_LATEX: &str = "bib cls ipynb markdown md sty tex";
/// LaTeX's commands that start like an escaped tab or carriage return.
const COMMANDS: &str = "rangle ref renewcommand rho right rightarrow rm rule tau text textbf textit textrm texttt \
                        tfrac theta tilde times title";

/// The first line of `new` with such a character that the file does not have yet, and that character.
pub(super) fn find<'a>(target: Target, new: &'a str) -> Option<(&'a str, char)> {
    let may_have_latex = has_extension(target.path, WITH_LATEX);
    let mut in_the_file = HashSet::new();
    for (at, control) in new.char_indices().filter(|(_, c)| c.is_ascii_control() && *c != '\n') {
        let rest = new.get(at + 1..)?;
        let is_suspect = match control {
            '\t' => may_have_latex && is_command('t', rest),
            '\r' => may_have_latex && is_command('r', rest),
            // At the end of a line it is a page break.
            '\u{C}' => !rest.is_empty() && !rest.starts_with(['\r', '\n']),
            '\u{8}' => true,
            _ => !blank(target.text),
        };
        if !is_suspect || in_the_file.contains(&control) {
            continue;
        }
        if !target.text.contains(control) {
            return Some((new.get(line_start(new, at)..line_end(new, at))?, control));
        }
        in_the_file.insert(control);
    }
    None
}

fn is_command(first: char, rest: &str) -> bool {
    let word = rest.split(|c: char| !c.is_ascii_alphabetic()).next();
    COMMANDS.split_whitespace().filter_map(|command| command.strip_prefix(first)).any(|end| Some(end) == word)
}
