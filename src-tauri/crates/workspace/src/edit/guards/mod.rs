//! Refusing new text that is plainly not the file, where it would take the place of real text.

mod bodies;
mod breaks;
mod controls;
mod placeholder;
mod wrapping;

use std::collections::HashSet;
use std::path::Path;

use belay_base::text::clip;
use belay_base::{Error, ErrorCode, Result};

use super::Target;
use super::lines::{cut, filled, indent, whole_lines};
use super::syntax::Syntax;
use crate::text::Splice;

const QUOTED_BYTES: usize = 120;
/// These start like an escaped line break.
const LATEX_COMMANDS: &str = "nabla ne neg neq newcommand newenvironment newline newpage newtheorem nocite node noindent \
                              nolimits nonumber normalsize not notag notin nu";

/// New text, and the text whose place it takes.
struct Replacement<'a> {
    old: &'a str,
    new: &'a str,
    /// Without their indentation, and not blank.
    old_lines: HashSet<&'a str>,
    path: &'a Path,
    syntax: Syntax,
}

/// The splices of one edit all put the same text in, so the first speaks for them.
pub(super) fn check_splices(target: Target, splices: &[Splice]) -> Result<()> {
    let Some(Splice { range, text: new }) = splices.first() else { return Ok(()) };
    if let Some((line, control)) = controls::find(target, new) {
        let code = u32::from(control);
        let cause = format!("has the control character U+{code:04X}. In JSON, write each backslash of the text twice");
        return Err(refusal(&line.trim_end().replace(|c: char| c.is_ascii_control(), "\u{FFFD}"), &cause));
    }
    let text = target.text;
    let replacement = Replacement::of(cut(text, range.clone()), new, target);
    if replacement.old_lines.is_empty() {
        return Ok(());
    }
    if let Some(line) = replacement.numbered_line() {
        return Err(refusal(line, "starts with a line number from read_file. Leave the numbers and their tabs out"));
    }
    // Only its whole line shows whether an escape is inside a string.
    let lines = whole_lines(text, range);
    let new_lines = [cut(text, lines.start..range.start), new, cut(text, range.end..lines.end)].concat();
    let in_whole_lines = Replacement::of(cut(text, lines), &new_lines, target);
    if let Some(line) = in_whole_lines.line_with_escaped_quotes() {
        return Err(refusal(line, "has a backslash before each quotation mark. Escape them only once"));
    }
    if let Some(line) = in_whole_lines.escaped_line() {
        return Err(refusal(line, "has `\\n` where line breaks belong. Escape them only once"));
    }
    if let Some((line, lost)) = placeholder::find(&replacement) {
        let advice = "Write that text out, or change only the parts that differ with replace_in_file";
        return Err(refusal(
            line,
            &format!("stands in for left-out text, so {lost} of its lines would be lost. {advice}"),
        ));
    }
    if let Some(line) = placeholder::at_an_edge(&replacement) {
        return Err(refusal(line, "stands for the text around the edit, and would be written as it is. Leave it out"));
    }
    if let Some(line) = bodies::find(&replacement) {
        return Err(refusal(line, "has dots that stand in for left-out text, so its body would be lost. Write it out"));
    }
    let is_whole_file = replacement.old.trim().len() == text.trim().len();
    let wrapped = if is_whole_file { wrapping::find(&replacement) } else { wrapping::find_in_part(&replacement, text) };
    match wrapped {
        Some((line, cause)) => Err(refusal(line, cause)),
        None => Ok(()),
    }
}

/// For a quote, which unlike a hunk may start and end anywhere in a line.
pub(super) fn check_breaks(target: Target, splices: &[Splice]) -> Result<()> {
    match splices.first().and_then(|splice| breaks::find(target, splice)) {
        Some((line, cause)) => Err(refusal(&line, cause)),
        None => Ok(()),
    }
}

impl<'a> Replacement<'a> {
    fn of(old: &'a str, new: &'a str, Target { path, syntax, .. }: Target<'a>) -> Self {
        Self { old, new, old_lines: filled(old).map(str::trim).collect(), path, syntax }
    }

    fn added_lines(&self) -> impl Iterator<Item = &str> {
        filled(self.new).filter(|line| !self.old_lines.contains(line.trim()))
    }

    /// A numbered table is told from a copied read by its rows, which are not the old lines.
    fn numbered_line(&self) -> Option<&str> {
        let numbered: Vec<_> = self.added_lines().filter_map(|line| Some((line, numbered(line)?))).collect();
        let (first, _) = numbered.first()?;
        let steps = numbered.windows(2).filter(|pair| pair[0].1.0 < pair[1].1.0).count();
        let counts_up = steps * 10 >= (numbered.len() - 1) * 8;
        let copies = numbered.iter().filter(|(_, (_, rest))| self.old_lines.contains(rest.trim())).count();
        let is_all_numbered = filled(self.new).all(numbered_or_bare);
        let was_numbered = filled(self.old).any(|line| self::numbered(line).is_some());
        let is_copied = copies >= 2 || (is_all_numbered && (copies == 1 || (self.syntax.is_code() && !was_numbered)));
        (counts_up && is_copied).then_some(first)
    }

    fn escaped_line(&self) -> Option<&str> {
        let is_one_line = filled(self.new).count() == 1;
        let had_escapes = filled(self.old).any(|line| unquoted_breaks(line) > 0);
        self.added_lines().find(|line| {
            // A line of a long string may end in one.
            let breaks = unquoted_breaks(line.trim_end().trim_end_matches("\\n"));
            let holds_old_line = || line.split("\\n").any(|piece| self.is_escaped_old_line(piece));
            let flattens_all = is_one_line && unquoted_breaks(line) >= 2 && self.old_lines.len() >= 2;
            let repeats_indentation = !indent(line).is_empty() && line.contains(&format!("\\n{}", indent(line)));
            let holds_lines_of_code = is_one_line && self.syntax.is_code() && repeats_indentation;
            breaks > 0 && !had_escapes && (flattens_all || holds_lines_of_code || holds_old_line())
        })
    }

    /// Lines that are put into a string are escaped too, but that string has quotation marks of its own.
    fn line_with_escaped_quotes(&self) -> Option<&str> {
        let is_all_escaped = self.new.matches('"').count() == self.new.matches("\\\"").count();
        let mut copies = self.added_lines().filter(|line| self.old_lines.contains(line.replace("\\\"", "\"").trim()));
        let first = copies.next()?;
        (is_all_escaped && copies.next().is_some()).then_some(first)
    }

    fn is_escaped_old_line(&self, piece: &str) -> bool {
        let line = piece.trim_end_matches("\\r").replace("\\t", "\t").replace("\\\"", "\"");
        line.contains(char::is_alphanumeric) && self.old_lines.contains(line.trim())
    }
}

/// The number and the text of a line in the form of a read.
fn numbered(line: &str) -> Option<(u64, &str)> {
    let (number, rest) = line.trim_start_matches(' ').split_once('\t')?;
    Some((number.parse().ok()?, rest))
}

/// An empty line may have lost the tab after its number.
fn numbered_or_bare(line: &str) -> bool {
    numbered(line).is_some() || line.trim().parse::<u64>().is_ok()
}

/// How many `\n` a line has outside of its strings.
fn unquoted_breaks(line: &str) -> usize {
    if !line.contains("\\n") {
        return 0;
    }
    let mut breaks = 0;
    let mut open_quote = None;
    let mut last = ' ';
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        let is_apostrophe = character == '\'' && last.is_alphanumeric() && !"bfru".contains(last);
        match character {
            '\\' if starts_with_latex_command(characters.as_str()) => {}
            '\\' => breaks += usize::from(characters.next() == Some('n') && open_quote.is_none()),
            _ if open_quote == Some(character) => open_quote = None,
            '"' | '\'' | '`' if open_quote.is_none() && !is_apostrophe => open_quote = Some(character),
            _ => {}
        }
        last = character;
    }
    breaks
}

fn starts_with_latex_command(text: &str) -> bool {
    let word = text.split(|c: char| !c.is_ascii_alphabetic()).next();
    LATEX_COMMANDS.split_whitespace().any(|command| Some(command) == word)
}

fn refusal(line: &str, cause: &str) -> Error {
    let line = clip(line.trim(), QUOTED_BYTES);
    let message =
        format!("would get the line `{line}`, which {cause}. If it is meant as it is, set `verbatim` to true");
    Error::new(ErrorCode::InvalidArguments, message)
}
