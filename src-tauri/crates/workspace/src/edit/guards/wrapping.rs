//! A new text that is about the file, or around it: a patch, a code fence, or a read with its heading.

use super::Replacement;
use crate::edit::lines::filled;
use crate::edit::syntax::{Syntax, has_extension};
use crate::text::encoding_named;

const PATCH_STARTS: [&str; 6] =
    ["*** Begin Patch", "*** Update File:", "diff --git ", "@@ ", "<<<<<<< SEARCH", "------- SEARCH"];
const FENCE: &str = "```";

/// The line that gives it away, and what to tell the model of it.
pub(super) fn find<'a>(replacement: &Replacement<'a>) -> Option<(&'a str, &'static str)> {
    let lines: Vec<&str> = filled(replacement.new).collect();
    let (first, last) = (*lines.first()?, *lines.last()?);
    if starts_patch(replacement, &lines) {
        return Some((first, "starts a patch. Give the file's whole new text, or use apply_patch"));
    }
    if is_fenced(replacement, first, last) {
        return Some((last, "ends a code fence around the text. Leave the fence out"));
    }
    let from_read = [is_heading(replacement, first).then_some(first), is_last_note(last).then_some(last)];
    let added = from_read.into_iter().flatten().find(|line| !replacement.old_lines.contains(line.trim()));
    added.map(|line| (line, "is a note from read_file, and no part of the file. Leave it out"))
}

/// The same for a part of `file`. In prose, or in a file that has such marks already, they may be meant.
pub(super) fn find_in_part<'a>(replacement: &Replacement<'a>, file: &str) -> Option<(&'a str, &'static str)> {
    let (first, last) = (filled(replacement.new).next()?, filled(replacement.new).next_back()?);
    let (mark, cause) = match first {
        _ if !replacement.syntax.is_code() => return None,
        _ if first.starts_with(FENCE) && last.trim_end() == FENCE => (FENCE, "starts a code fence. Leave it out"),
        "<<<<<<< SEARCH" | "------- SEARCH" => (first, "starts a patch. Give only the new text"),
        _ => return None,
    };
    (!file.contains(mark)).then_some((first, cause))
}

fn starts_patch(replacement: &Replacement, lines: &[&str]) -> bool {
    let is_mark = |line: &str| line == "@@" || PATCH_STARTS.iter().any(|start| line.starts_with(start));
    if has_extension(replacement.path, "diff patch rej") || filled(replacement.old).any(is_mark) {
        return false;
    }
    match lines {
        [from, to, ..] if from.starts_with("--- ") && to.starts_with("+++ ") => true,
        [first, ..] => is_mark(first),
        [] => false,
    }
}

fn is_fenced(replacement: &Replacement, first: &str, last: &str) -> bool {
    if last.trim_end().len() < FENCE.len() || !last.trim_end().chars().all(|c| c == '`') {
        return false;
    }
    if replacement.syntax == Syntax::Markdown {
        let language = first.strip_prefix(FENCE).map(|rest| rest.trim_start_matches('`').trim());
        return matches!(language, Some("md" | "markdown")) && filled(replacement.old).next() != Some(first);
    }
    let had_fence_there = filled(replacement.old).next_back().is_some_and(|line| line.starts_with(FENCE));
    !had_fence_there && (first.starts_with(FENCE) || replacement.syntax.is_code())
}

/// As in `src/a.py (UTF-8)`.
fn is_heading(replacement: &Replacement, line: &str) -> bool {
    let Some((name, about)) = line.trim_end().strip_suffix(')').and_then(|rest| rest.rsplit_once(" (")) else {
        return false;
    };
    let names_file = replacement.path.file_name() == std::path::Path::new(name).file_name();
    names_file && !name.starts_with(['#', '/']) && encoding_named(about.trim_end_matches(" with BOM")).is_ok()
}

/// As in `[Lines 3-9 of 9.]`, or the warning of a doubtful encoding.
fn is_last_note(line: &str) -> bool {
    let range = line.strip_prefix("[Lines ").filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    let starts_like_one = range.is_some_and(|rest| rest.contains(" of ")) || line.starts_with("[It was read as ");
    starts_like_one && line.trim_end().ends_with(".]")
}
