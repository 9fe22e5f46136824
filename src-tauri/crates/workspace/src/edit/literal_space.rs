//! Whitespace that is content and not layout. Fitting a loose match to the file must not change it.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use belay_base::{Error, ErrorCode, Result};

use super::lines::{blank, cut, indent, whole_lines};
use super::syntax::{has_extension, is_makefile};
use super::tokens::{COMMENT, Line};
use super::{Syntax, Target, hint, long_strings};
use crate::text::Splice;

/// `splice` is what `old` to `new` has become, at `found`.
pub(super) fn check(target: Target, found: &Range<usize>, old: &str, new: &str, splice: &Splice) -> Result<()> {
    let real = cut(target.text, found.clone());
    let tabs = |text: &str| text.trim().matches('\t').count();
    let loses_columns = has_extension(target.path, "tab tsv") && tabs(real) != tabs(old);
    if !loses_columns && !loses_gap(real, old, &splice.text) && !shifts_literal(target, found, old, new, splice) {
        return Ok(());
    }
    let message = format!(
        "has other whitespace there than the quote, and here whitespace has a meaning. Copy the file's own spaces, \
         tabs and no-break spaces into the old text and wherever they stay in the new\n{}",
        hint::real_lines(target.text, found)
    );
    Err(Error::new(ErrorCode::NoMatch, message))
}

/// Whether a gap that the quote mistyped, in a string or of a special kind, would be written as it was typed.
fn loses_gap(real: &str, old: &str, written: &str) -> bool {
    let [real, old, written] = [real, old, written].map(gaps);
    real.iter().any(|(neighbours, own)| {
        let count = |side: &Gaps, is_meant: &dyn Fn(&Gap) -> bool| {
            side.get(neighbours).map_or(0, |gaps| gaps.iter().filter(|gap| is_meant(gap)).count())
        };
        let special: HashSet<&str> = own.iter().filter(|gap| gap.is_content).map(|gap| gap.text).collect();
        special.into_iter().any(|text| {
            let [had, quoted, has] = [&real, &old, &written].map(|side| count(side, &|gap| gap.text == text));
            let others = |side| count(side, &|gap| gap.text != text);
            quoted < had && has < had && others(&written) > others(&real)
        })
    })
}

struct Gap<'a> {
    text: &'a str,
    is_content: bool,
}

/// By the tokens around them.
type Gaps<'a> = HashMap<[&'a str; 2], Vec<Gap<'a>>>;

fn gaps(text: &str) -> Gaps<'_> {
    let mut found = Gaps::new();
    for line in text.split('\n').map(Line::of) {
        let mut region = None;
        for (at, pair) in line.tokens.windows(2).enumerate() {
            region = line.region_after(at, pair[0], region);
            let text = line.gaps[at + 1];
            let is_in_string = region.is_some_and(|mark| mark != COMMENT);
            let is_content = !text.is_ascii() || (is_in_string && !text.is_empty() && text != " ");
            found.entry([pair[0], pair[1]]).or_default().push(Gap { text, is_content });
        }
    }
    found
}

/// Whether a new line whose indentation is content would get another.
fn shifts_literal(target: Target, found: &Range<usize>, old: &str, new: &str, splice: &Splice) -> bool {
    let quoted: HashSet<&str> = old.split('\n').collect();
    let literal = match target.syntax {
        Syntax::Markdown => return false,
        // Below a new rule or assignment, the quote does not tell whether a tab is meant.
        _ if is_makefile(target.path) => {
            let is_new_start = |line: &&str| !blank(line) && indent(line).is_empty() && !quoted.contains(line);
            new.split('\n').skip_while(|line| !is_new_start(line)).skip(1).collect()
        }
        _ => long_strings::inner_lines(target, new),
    };
    let own_lines = cut(target.text, whole_lines(target.text, found)).split('\n');
    let written: HashSet<&str> = splice.text.split('\n').chain(own_lines).collect();
    literal.into_iter().any(|line| !blank(line) && !quoted.contains(line) && !written.contains(line))
}
