//! A quote whose new text would join two lines, or take the end of a line along to another.

use crate::edit::lines::{blank, cut, indent, line_end, line_start};
use crate::text::Splice;

/// The line that would come of it, and what to tell the model.
pub(super) fn find(text: &str, Splice { range, text: new }: &Splice) -> Option<(String, &'static str)> {
    let old = cut(text, range.clone());
    let before = cut(text, line_start(text, range.start)..range.start);
    let after = cut(text, range.end..line_end(text, range.end));
    let written = [before, new].concat();
    let last_line = written.rsplit('\n').next()?;
    if old.ends_with('\n') && !blank(last_line) && !blank(after) {
        let cause = "joins two lines, since only the old text ends with a line break. End both alike";
        return Some(([last_line, after].concat(), cause));
    }
    let rest = [new, after].concat();
    let first_line = rest.split('\n').next()?;
    if old.starts_with('\n') && !blank(before) && !blank(first_line) {
        let cause = "joins two lines, since only the old text starts with a line break. Start both alike";
        return Some(([before, first_line].concat(), cause));
    }
    let adds_lines = new.strip_prefix(old).is_some_and(|added| added.starts_with('\n'));
    let is_statement = blank(before) && !blank(last_line) && indent(last_line) == indent(&written);
    let cause = "ends with the rest of the quoted line. Quote that line to its end";
    (!blank(old) && adds_lines && is_statement && after.contains(char::is_alphanumeric))
        .then(|| ([last_line, after].concat(), cause))
}
