//! Errors in source code, by its tree-sitter grammar.

use std::ops::ControlFlow;
use std::time::Instant;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::Mistake;
use crate::grammars::Grammar;
use crate::line_map::LineMap;

/// A file with more is in some other language.
const MAX_FLAWS: usize = 2_000;
const BRACKETS: [(&str, &str); 3] = [("(", ")"), ("[", "]"), ("{", "}")];

/// Lines that the parser could not fit in, or the place of a token that it had to make up.
struct Flaw {
    first: usize,
    last: usize,
    missing: Option<String>,
}

pub(super) fn new_mistake(grammar: &Grammar, before: &str, after: &str, deadline: Instant) -> Option<Mistake> {
    if grammar.has_preprocessor() && !directives(before).eq(directives(after)) {
        return None;
    }
    let new_tree = parse(grammar, after, deadline)?;
    if !new_tree.root_node().has_error() {
        return None;
    }
    let old_tree = parse(grammar, before, deadline)?;
    let (old_flaws, mut flaws) = (flaws_in(&old_tree)?, flaws_in(&new_tree)?);
    let lines = LineMap::between(before, after);
    let has_lost_a_bracket = !is_balanced(&new_tree) && is_balanced(&old_tree);
    if !has_lost_a_bracket {
        // Macros make much valid code unparsable, so there the grammar counts only where it has proved to fit.
        if grammar.has_preprocessor() && (before.trim().is_empty() || !old_flaws.is_empty()) {
            return None;
        }
        let old_places: Vec<_> = old_flaws.iter().map(|old| (lines.now(old.first).0, lines.now(old.last).1)).collect();
        flaws.retain(|flaw| !old_places.iter().any(|(first, last)| flaw.first <= *last && *first <= flaw.last));
    }
    let flaw = flaws.into_iter().min_by_key(|flaw| distance_from_a_change(flaw, &lines))?;
    // The parser may give up on a whole function or file, in which the changed line is the better lead.
    let mut changes_inside = lines.changes().filter(|change| change.start <= flaw.last && change.end >= flaw.first);
    let line = changes_inside.next().map_or(flaw.first, |change| change.start.max(flaw.first));
    let cause = match flaw.missing {
        Some(token) => format!("`{token}` seems to be missing"),
        None if flaw.first < flaw.last => format!("lines {}-{} do not parse", flaw.first + 1, flaw.last + 1),
        None => "it does not parse".into(),
    };
    Some(Mistake { line, cause })
}

/// Brackets need not pair up across a conditional or within a macro, and the grammar can't follow that.
fn directives(text: &str) -> impl Iterator<Item = &str> {
    let is_conditional = |rest: &str| ["if", "el"].iter().any(|start| rest.trim_start().starts_with(start));
    text.lines()
        .map(str::trim)
        .filter(move |line| line.strip_prefix('#').is_some_and(is_conditional) || line.ends_with('\\'))
}

/// None if the time runs out.
fn parse(grammar: &Grammar, text: &str, deadline: Instant) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&grammar.language()).ok()?;
    // Some grammars need the last line to be ended.
    let text = if text.ends_with('\n') { text.to_owned() } else { format!("{text}\n") };
    let mut read = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
    let mut go_on =
        |_: &ParseState| if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    parser.parse_with_options(&mut read, None, Some(ParseOptions::new().progress_callback(&mut go_on)))
}

fn flaws_in(tree: &Tree) -> Option<Vec<Flaw>> {
    let mut flaws = Vec::new();
    walk(tree, |node| {
        // A missing token without a name of its own, such as a line end, shows only in its parent.
        let hides_one = || node.has_error() && !node.children(&mut node.walk()).any(|child| child.has_error());
        if node.is_error() || node.is_missing() || hides_one() {
            let (start, end) = (node.start_position(), node.end_position());
            let last = if end.column == 0 { end.row.saturating_sub(1).max(start.row) } else { end.row };
            flaws.push(Flaw { first: start.row, last, missing: node.is_missing().then(|| node.kind().into()) });
            return false;
        }
        node.has_error()
    });
    (flaws.len() <= MAX_FLAWS).then_some(flaws)
}

/// Whether each kind of bracket closes as often as it opens, outside of strings and comments.
fn is_balanced(tree: &Tree) -> bool {
    let mut open = [0_i64; BRACKETS.len()];
    walk(tree, |node| {
        if node.child_count() == 0 && !node.is_missing() {
            // Some tokens hold a bracket among other marks, as `${` and `[[` do.
            for (count, (opening, closing)) in open.iter_mut().zip(BRACKETS) {
                *count += node.kind().matches(opening).count() as i64 - node.kind().matches(closing).count() as i64;
            }
        }
        true
    });
    open.iter().all(|count| *count == 0)
}

/// In the order of the text, and without recursion. `visit` says whether to enter the node.
fn walk(tree: &Tree, mut visit: impl FnMut(Node) -> bool) {
    let mut cursor = tree.walk();
    loop {
        if visit(cursor.node()) && cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
        }
    }
}

fn distance_from_a_change(flaw: &Flaw, lines: &LineMap) -> Option<usize> {
    let gaps = lines.changes().map(|it| it.start.saturating_sub(flaw.last).max(flaw.first.saturating_sub(it.end)));
    gaps.min()
}
