//! Lines that belong together, so that no new code may come between them.

use super::blocks::is_comment;
use super::lines::{closes, cut, filled, width};
use super::syntax::Syntax;

/// Whether `added`, put at the line start `at`, would part a signature from its `{` or a decorator from its definition.
pub(super) fn are_parted(text: &str, at: usize, added: &str, syntax: Syntax) -> bool {
    let (before, after) = (cut(text, 0..at), cut(text, at..text.len()));
    let may_have_braces = matches!(syntax, Syntax::Braced | Syntax::Unknown);
    let parts_signature = may_have_braces && awaits_brace(before, after);
    let parts_decorator = matches!(syntax, Syntax::Braced | Syntax::Indented) && takes_decorator(before, after, added);
    filled(added).next().is_some() && (parts_signature || parts_decorator)
}

fn awaits_brace(before: &str, after: &str) -> bool {
    let Some(above) = filled(before).rev().find(|line| !is_comment(line)) else { return false };
    let code = above.split(" //").next().unwrap_or(above).trim_end();
    if code.ends_with([';', '{', '}', ',', '[', '(']) {
        return false;
    }
    let is_brace = |line: &str| line.split_whitespace().next() == Some("{") || line.trim() == "{}";
    // A signature may go on in deeper lines, as with `: base(x)` or `throws`.
    let goes_on = |line: &&str| is_comment(line) || line.trim() == "where" || width(line) > width(above);
    filled(after)
        .find(|line| is_brace(line) || !goes_on(line) || line.trim_end().ends_with(['{', ';']))
        .is_some_and(is_brace)
}

fn takes_decorator(before: &str, after: &str, added: &str) -> bool {
    let Some(level) = filled(after).next().map(width) else { return false };
    // Neither a decorator's further lines nor a comment stand between it and its definition.
    let counts = |line: &&str| width(line) <= level && !closes(line) && (is_decorator(line) || !is_comment(line));
    let above = filled(before).rev().find(counts);
    let is_decorated = above.is_some_and(|line| width(line) == level && is_decorator(line));
    let is_indented = filled(added).next().is_some_and(|line| width(line) > level);
    is_decorated && (is_indented || !filled(added).filter(counts).all(is_decorator))
}

/// An attribute, a template's head and a doc comment count as one too.
fn is_decorator(line: &str) -> bool {
    let line = line.trim();
    let is_attribute =
        line.strip_prefix('[').is_some_and(|rest| rest.starts_with(char::is_uppercase) && rest.ends_with(']'));
    let has_mark = ["@", "#[", "template <", "template<"].iter().any(|mark| line.starts_with(mark));
    let is_definition = line.ends_with([';', '}']) || (line.ends_with('{') && !line.ends_with("({"));
    line.starts_with("///") || is_attribute || (has_mark && !is_definition)
}
