//! Where a patch's hunk belongs: in the one place that agrees with its lines, its anchors, its numbers and its order.

use std::ops::Range;

use belay_base::{Error, ErrorCode, Result};

use super::anchors::{Anchor, Scope, scopes};
use super::blocks::continues_block;
use super::exact::occurrences;
use super::headings::{is_heading, underline};
use super::lines::{blank, cut, filled, line_number, lines_from, opens, whole_lines, width};
use super::{Syntax, Target, hint, indentation, joints, literal_space, loose, reindent, typography};
use crate::text::Splice;

/// Models count lines badly. The only match in a file may be this far from the line that its header gives.
const LINE_SLACK: usize = 10;

/// What a patch says of a hunk's place, besides the hunk's own lines.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Placement {
    pub anchors: Vec<Anchor>,
    /// The number of its first line, once the hunks before it are applied.
    pub line: Option<usize>,
    pub at_end: bool,
    /// Its unchanged lines came as a hunk of their own, so they may name a block and not the very line.
    pub has_detached_context: bool,
}

/// `old` and `new` are whole lines, each with its `\n`.
pub(super) struct Hunk<'a> {
    pub old: &'a str,
    pub new: &'a str,
    pub placement: &'a Placement,
}

struct Match {
    /// If it is not exact, from its first to its last visible character.
    range: Range<usize>,
    is_exact: bool,
}

impl Hunk<'_> {
    /// `cursor` is where the hunk before this one starts.
    pub fn place(&self, target: Target, cursor: usize) -> Result<Splice> {
        let text = target.text;
        // With its last line ended, the end of the text is no special case.
        let ended = (!text.is_empty() && !text.ends_with('\n')).then(|| format!("{text}\n"));
        let target = Target { text: ended.as_deref().unwrap_or(text), ..target };
        let scopes = scopes(target, &self.placement.anchors)?;
        if self.old.is_empty() {
            let at = self.insertion_point(target, &scopes)?;
            return Ok(within(text, Splice { range: at..at, text: self.new.into() }));
        }
        let Match { range, is_exact } = self.choose(target, &scopes, cursor)?;
        let splice = if is_exact { Splice { range, text: self.new.into() } } else { self.fit(target, range)? };
        if self.placement.has_detached_context && self.splits_block(target, &splice) {
            return Err(no_place());
        }
        Ok(within(text, splice))
    }

    fn fit(&self, target: Target, found: Range<usize>) -> Result<Splice> {
        indentation::check_marks(target.text, &found, self.old, self.new)?;
        indentation::check_loose(target.text, &found, self.old, self.new, target.syntax)?;
        let sides = typography::respell(target.text, &found, self.old, self.new)?;
        // The break before a hunk is on both of its sides, so it never goes in place of a blank line.
        let [old, new] = sides.map(|side| format!("\n{side}"));
        let splice = reindent::fit(target.text, found.clone(), &old, &new);
        indentation::check_survivors(target.text, &found, self.old, &splice)?;
        literal_space::check(target, &found, self.old, self.new, &splice)?;
        Ok(splice)
    }

    /// Whether the lines that `splice` adds at its end would cut those below it off from their block or section.
    fn splits_block(&self, Target { text, syntax, .. }: Target, splice: &Splice) -> bool {
        let Some((at, below)) = lines_from(text, splice.range.end).find(|(_, line)| !blank(line)) else { return false };
        let added = self.new.strip_prefix(self.old).unwrap_or_default();
        let mut as_written = filled(&splice.text).rev().take(filled(added).count());
        let least_width = width(below) + isize::from(syntax != Syntax::Markdown && continues_block(below));
        let splits_section = has_heading(added, syntax) && !is_heading(text, at, syntax);
        splits_section
            || joints::are_parted(text, at, added, syntax)
            || as_written.any(|line| width(line) < least_width)
    }

    fn choose(&self, target: Target, scopes: &[Scope], cursor: usize) -> Result<Match> {
        let text = target.text;
        let mut found = self.matches(target, scopes);
        let exact = found.iter().find(|it| it.is_exact);
        let has_exact = exact.is_some();
        let Some(anywhere) = exact.or(found.first()).map(|first| first.range.clone()) else {
            return Err(hint::no_match(text, self.old));
        };
        if self.placement.at_end {
            found.retain(|it| blank(cut(text, it.range.end..text.len())));
        }
        let numbered_start = self.placement.line.and_then(|line| start_of_line(text, line));
        let is_at_number = |it: &Match| it.is_exact && Some(it.range.start) == numbered_start;
        let is_in_scope = |it: &Match| {
            scopes
                .iter()
                .any(|scope| scope.holds(&it.range) || (is_at_number(it) && scope.is_named_by_git(it.range.start)))
        };
        if let Some(numbered) = found.iter().find(|it| is_at_number(it) && !is_in_scope(it)) {
            return Err(hint::elsewhere(text, &numbered.range, "not where its `@@` line puts it"));
        }
        found.retain(is_in_scope);
        if found.is_empty() {
            return Err(hint::elsewhere(text, &anywhere, "not where its `@@` line or `*** End of File` puts it"));
        }
        if let Some(alike) = found.first().filter(|_| has_exact && !found.iter().any(|it| it.is_exact)) {
            return Err(hint::other_whitespace(text, &anywhere, &alike.range));
        }
        if self.placement.line.is_some() {
            return self.by_number(text, found);
        }
        // Where the order points to one match and the whitespace to another, both stay.
        prefer(&mut found, |it| it.range.start >= cursor && (it.is_exact || !has_exact));
        if found.iter().all(|it| it.range.start < cursor) {
            prefer(&mut found, |it| it.is_exact);
        }
        if found.len() > 1 && !self.placement.anchors.is_empty() && scopes.len() == 1 {
            let next_of_kind = scopes[0].next_of_kind(text);
            prefer(&mut found, |it| it.range.start < next_of_kind);
        }
        only(text, found)
    }

    /// In the order of the file.
    fn matches(&self, target: Target, scopes: &[Scope]) -> Vec<Match> {
        let Target { text, exact_only, .. } = target;
        let starts_line = |range: &Range<usize>| range.start == 0 || text.as_bytes()[range.start - 1] == b'\n';
        let exact: Vec<_> = occurrences(text, self.old).filter(starts_line).collect();
        let is_settled = exact.len() == 1 && *self.placement == Placement::default();
        let mut alike = match exact.as_slice() {
            _ if exact_only || is_settled => Vec::new(),
            // One outside of the scopes is then named in the refusal.
            [] => target.loose_matches(self.old, true),
            _ => self.loose_matches_near(target, scopes),
        };
        let lead = self.old.len() - self.old.trim_start().len();
        alike.retain(|range| exact.binary_search_by_key(&range.start, |exact| exact.start + lead).is_err());
        let exact = exact.into_iter().map(|range| Match { range, is_exact: true });
        let mut found: Vec<_> = exact.chain(alike.into_iter().map(|range| Match { range, is_exact: false })).collect();
        found.sort_by_key(|it| it.range.start);
        found
    }

    fn loose_matches_near(&self, target: Target, scopes: &[Scope]) -> Vec<Range<usize>> {
        let start = scopes.iter().map(|scope| scope.head.start).min().unwrap_or_default();
        let end = scopes.iter().map(|scope| scope.end).max().unwrap_or_default();
        let part = loose::lines_around(target.text, start..end, self.old);
        let found = Target { text: cut(target.text, part.clone()), ..target }.loose_matches(self.old, true);
        found.into_iter().map(|range| part.start + range.start..part.start + range.end).collect()
    }

    fn by_number(&self, text: &str, mut found: Vec<Match>) -> Result<Match> {
        let Some(line) = self.placement.line else { return only(text, found) };
        let has_exact = found.iter().any(|it| it.is_exact);
        let wanted_start = start_of_line(text, line);
        let is_at_number = |it: &Match| self.start(text, it) == wanted_start && (it.is_exact || !has_exact);
        prefer(&mut found, is_at_number);
        let found = only(text, found)?;
        if self.distance(text, &found) > LINE_SLACK {
            return Err(hint::elsewhere(text, &found.range, &format!("not near line {line}, as its header says")));
        }
        Ok(found)
    }

    /// The offset of a match's first line, which may be blank.
    fn start(&self, text: &str, found: &Match) -> Option<usize> {
        let blanks = self.old.split('\n').take_while(|line| blank(line)).count();
        let start = whole_lines(text, &found.range).start;
        if found.is_exact || blanks == 0 {
            return Some(start);
        }
        memchr::memrchr_iter(b'\n', &text.as_bytes()[..start]).nth(blanks).map(|at| at + 1)
    }

    /// In lines, from where the header puts the hunk.
    fn distance(&self, text: &str, found: &Match) -> usize {
        let start = self.start(text, found).unwrap_or_default();
        self.placement.line.map_or(usize::MAX, |line| line.abs_diff(line_number(text, start)))
    }

    /// For a hunk that has only new lines.
    fn insertion_point(&self, target: Target, scopes: &[Scope]) -> Result<usize> {
        let Placement { anchors, line, at_end, .. } = self.placement;
        let text = target.text;
        let by_number = line.map(|line| start_of_line(text, line).ok_or_else(no_place)).transpose()?;
        let at = match (by_number, scopes) {
            _ if text.is_empty() => return Ok(0),
            // The file has changed since the model counted its lines.
            (Some(_), _) if target.exact_only => return Err(no_place()),
            (Some(at), _) if !at_end || at == text.len() => at,
            (None, _) if *at_end => text.len(),
            (None, [scope]) if !anchors.is_empty() && self.can_follow(target, scope) => scope.head.end,
            _ => return Err(no_place()),
        };
        let holds = |scope: &Scope| {
            (scope.head.end..=scope.end).contains(&at) || (by_number.is_some() && scope.is_named_by_git(at))
        };
        if scopes.iter().any(holds) { Ok(at) } else { Err(no_place()) }
    }

    /// Whether the new lines fit right below the anchor. A new function or section would take over its body.
    fn can_follow(&self, Target { text, syntax, .. }: Target, scope: &Scope) -> bool {
        let head = cut(text, scope.head.clone());
        let Some(first) = filled(self.new).next() else { return true };
        let below = filled(cut(text, scope.head.end..text.len())).next();
        let level = width(below.filter(|_| scope.opens_block).unwrap_or(head));
        let splits_head = head.trim_end().ends_with(['(', ',']) && scope.opens_block;
        let splits_heading = !syntax.is_code() && underline(text, scope.head.start).is_some();
        let keeps_level = width(first) == level && filled(self.new).all(|line| width(line) >= level);
        let needs_depth = opens(head) && syntax != Syntax::Markdown && !first.trim_start().starts_with("- ");
        let is_beside_head = needs_depth && width(first) <= width(head);
        let splits = splits_head || splits_heading || joints::are_parted(text, scope.head.end, self.new, syntax);
        keeps_level && !is_beside_head && !splits && !has_heading(self.new, syntax)
    }
}

fn has_heading(lines: &str, syntax: Syntax) -> bool {
    lines_from(lines, 0).any(|(at, _)| is_heading(lines, at, syntax))
}

/// Keeps the matches that are `better`, if there are any.
fn prefer(found: &mut Vec<Match>, better: impl Fn(&Match) -> bool) {
    if found.iter().any(&better) {
        found.retain(better);
    }
}

fn only(text: &str, mut found: Vec<Match>) -> Result<Match> {
    let ranges: Vec<_> = found.iter().map(|it| it.range.clone()).collect();
    let one = found.pop().filter(|_| found.is_empty());
    one.ok_or_else(|| hint::ambiguous(text, &ranges, "name its function after `@@`"))
}

/// The line after the last starts at the end of the text.
fn start_of_line(text: &str, number: usize) -> Option<usize> {
    match number {
        0 | 1 => Some(0),
        _ => memchr::memchr_iter(b'\n', text.as_bytes()).nth(number - 2).map(|at| at + 1),
    }
}

fn no_place() -> Error {
    let message = "has no certain place for a hunk of only `+` lines. Give the unchanged lines around it, \
                   or end it with `*** End of File` to add at the end";
    Error::new(ErrorCode::AmbiguousMatch, message)
}

/// Takes the final newline that `text` does not have back out of a splice.
fn within(text: &str, Splice { range, text: mut new }: Splice) -> Splice {
    if range.end <= text.len() {
        return Splice { range, text: new };
    }
    let is_deletion = new.is_empty();
    new.truncate(new.strip_suffix('\n').unwrap_or(&new).len());
    let start = match (range.start > text.len(), is_deletion) {
        (true, _) => {
            new.insert(0, '\n');
            text.len()
        }
        (false, true) => range.start.saturating_sub(1),
        (false, false) => range.start,
    };
    Splice { range: start..text.len(), text: new }
}
