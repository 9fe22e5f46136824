//! A quote whose new text would join two lines, or take the end of a line along to another.

use crate::edit::Target;
use crate::edit::lines::{blank, cut, indent, line_end, line_start};
use crate::text::Splice;

/// The line that would come of it, and what to tell the model.
pub(super) fn find(
    Target { text, syntax, .. }: Target,
    Splice { range, text: new }: &Splice,
) -> Option<(String, &'static str)> {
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
    // A deeper line or a further call goes on with the statement.
    let is_new_statement = indent(last_line) == indent(&written) && !last_line.trim_start().starts_with(['.', '<']);
    let adds_line = new.matches('\n').count() > old.matches('\n').count() && !blank(last_line) && is_new_statement;
    let quoted = words(old.rsplit('\n').next()?);
    let likeness = |line: &str| words(line).iter().filter(|word| quoted.contains(word)).count();
    let is_end_left_above = written.rsplit('\n').nth(1).is_some_and(|above| likeness(above) > likeness(last_line))
        || new.strip_prefix(old).is_some_and(|added| !blank(old) && added.starts_with('\n'));
    let takes_rest = blank(before) && adds_line && is_end_left_above && after.contains(char::is_alphanumeric);
    let cause = "ends with the rest of the quoted line. Quote that line to its end";
    (takes_rest && syntax.is_code()).then(|| ([last_line, after].concat(), cause))
}

fn words(line: &str) -> Vec<&str> {
    line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect()
}
