//! How far a function, class, key or heading reaches, judged by indentation and by headings.

use super::headings::{next_heading, section_end};
use super::lines::{blank, closes, cut, filled, line_end, lines_from, width};
use super::sql::statement_end;
use super::syntax::Syntax;

/// Marks that open and close a text of several lines, whose own indentation says nothing.
const LONG_QUOTES: [&str; 3] = ["\"\"\"", "'''", "`"];
const DEFINING_WORDS: [&str; 7] = ["class", "def", "fn", "func", "function", "procedure", "sub"];
const MODIFIERS: [&str; 7] = ["async", "export", "local", "private", "pub", "pub(crate)", "public"];
/// Words that open a block within a run of statements.
const CONTROL_WORDS: &str = "case catch do elif else except finally for foreach if loop match return switch try unless \
                             until while with";
/// Words that go on with a block or end it, at the indentation of its first line.
const LATER_WORDS: &str = "catch done elif else elsif end ensure esac except fi finally rescue";
const COMMENT_STARTS: [&str; 5] = ["//", "/*", "*", "#", "--"];

/// The end of the block that the line at `start` opens, with the blank lines after it. None if it opens none.
pub(super) fn block_end(text: &str, start: usize, syntax: Syntax) -> Option<usize> {
    let (_, head) = lines_from(text, start).next()?;
    let body = line_end(text, start);
    if let Some(end) = section_end(text, start, syntax) {
        return Some(end);
    }
    let first = filled(text.get(body..)?).next()?;
    if syntax != Syntax::Markdown && head.trim_end().ends_with('{') && width(first) == width(head) && !closes(first) {
        return Some(closing_brace_end(text, body));
    }
    if syntax == Syntax::Unknown
        && width(first) == width(head)
        && let Some(end) = closing_tag_end(text, start)
    {
        return Some(end);
    }
    let has_body = width(first) > width(head) || (width(first) == width(head) && goes_on(head, first, syntax));
    has_body.then(|| indented_end(text, body, head, syntax))
}

/// How far the line at `start` reaches, which opens no block: over the lines beside it, but into no other
/// definition or section.
pub(super) fn reach(text: &str, start: usize, syntax: Syntax) -> usize {
    if syntax == Syntax::Sql {
        return end_of_blanks(text, statement_end(text, start));
    }
    let own = cut(text, start..line_end(text, start));
    if syntax.is_code() && defines(own) {
        return end_of_blanks(text, start + own.len());
    }
    if let Some(end) = record_end(text, start, syntax) {
        return end;
    }
    let section = next_heading(text, start + own.len(), syntax);
    if matches!(syntax, Syntax::Markdown | Syntax::Sectioned | Syntax::Staged) {
        return section;
    }
    if let Some(end) = introduced_end(text, start, syntax) {
        return end;
    }
    for (at, line) in lines_from(cut(text, 0..section), start + own.len()).filter(|(_, line)| !blank(line)) {
        if width(line) < width(own) {
            return at;
        }
        // A hunk that quotes the other definition's first line does mean that one.
        if width(line) == width(own) && starts_other_definition(text, at, own, syntax) {
            return at + line.len();
        }
    }
    section
}

/// For the line that names a Kubernetes object or a gettext message: the end of that.
fn record_end(text: &str, start: usize, syntax: Syntax) -> Option<usize> {
    let mut lines = lines_from(text, start);
    let ends: fn(&str) -> bool = match (syntax, lines.next()?.1.split(' ').next()?) {
        (Syntax::Indented, "kind:") => |line| line.starts_with("---"),
        (Syntax::Unknown, "msgid" | "msgctxt") => blank,
        _ => return None,
    };
    Some(lines.find(|(_, line)| ends(line)).map_or(text.len(), |(at, _)| at))
}

/// For a decorator, an attribute or a comment: the end of the definition right below it.
pub(super) fn introduced_end(text: &str, start: usize, syntax: Syntax) -> Option<usize> {
    let mut at = start;
    loop {
        let line = lines_from(text, at).next()?.1.trim();
        let is_rule = line.ends_with('{') && !line.ends_with("({");
        let is_decorator = syntax.is_code() && (line.starts_with('@') || line.starts_with("#[")) && !is_rule;
        if is_decorator {
            at = block_end(text, at, syntax).unwrap_or_else(|| line_end(text, at));
        } else if is_comment(line) {
            at = line_end(text, at);
        } else if at == start || line.is_empty() || is_control(line) {
            return None;
        } else {
            return block_end(text, at, syntax).or_else(|| defines(line).then(|| line_end(text, at)));
        }
    }
}

/// Whether `line` belongs to a block above it that starts at the same indentation, as `}` and `else:` do.
pub(super) fn continues_block(line: &str) -> bool {
    closes(line) || line.trim() == "{" || starts_with_one_of(LATER_WORDS, line)
}

/// The line at `at` is indented as `anchor` is.
fn starts_other_definition(text: &str, at: usize, anchor: &str, syntax: Syntax) -> bool {
    let line = cut(text, at..line_end(text, at));
    if is_control(line) || is_comment(line) || closes(line) {
        return false;
    }
    // Within a block, a statement may just go on over several lines.
    let are_items = [anchor, line].iter().all(|line| line.trim_start().starts_with("- "));
    let may_define =
        are_items || width(line) == 0 || anchor.contains('{') || (line.contains(')') && !line.contains('.'));
    defines(line) || (may_define && block_end(text, at, syntax).is_some())
}

pub(super) fn defines(line: &str) -> bool {
    let is_among = |words: &[&str], word: &str| words.iter().any(|known| known.eq_ignore_ascii_case(word));
    let mut words = line.split_whitespace().skip_while(|word| is_among(&MODIFIERS, word));
    words.next().is_some_and(|word| is_among(&DEFINING_WORDS, word)) && words.next() != Some("=")
}

fn is_control(line: &str) -> bool {
    starts_with_one_of(CONTROL_WORDS, line)
}

fn starts_with_one_of(words: &str, line: &str) -> bool {
    let first = line.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next();
    words.split(' ').any(|word| Some(word) == first)
}

pub(super) fn is_comment(line: &str) -> bool {
    COMMENT_STARTS.iter().any(|start| line.trim_start().starts_with(start))
}

/// For a body in braces that is not indented.
fn closing_brace_end(text: &str, body: usize) -> usize {
    let mut depth = 1;
    for (at, line) in lines_from(text, body) {
        depth += line.matches('{').count();
        depth = depth.saturating_sub(line.matches('}').count());
        if depth == 0 {
            return end_of_blanks(text, at + line.len());
        }
    }
    text.len()
}

/// For an element whose content is not indented. None unless the line at `start` opens one that a later line closes.
fn closing_tag_end(text: &str, start: usize) -> Option<usize> {
    let head = cut(text, start..line_end(text, start)).trim_start();
    let name = head.strip_prefix('<')?.split([' ', '>']).next()?;
    let (openers, closer) = ([format!("<{name} "), format!("<{name}>")], format!("</{name}>"));
    let mut depth = 0;
    for (at, line) in lines_from(text, start) {
        depth += openers.iter().map(|opener| line.matches(opener).count()).sum::<usize>();
        depth = depth.saturating_sub(line.matches(&closer).count());
        if depth == 0 {
            return (at > start).then(|| end_of_blanks(text, at + line.len()));
        }
    }
    None
}

fn indented_end(text: &str, body: usize, head: &str, syntax: Syntax) -> usize {
    let mut open_quote = None;
    for (at, line) in lines_from(text, body) {
        let is_inside = blank(line) || width(line) > width(head) || is_aside(line, syntax);
        let is_continuation = width(line) == width(head) && goes_on(head, line, syntax);
        if open_quote.is_none() && !is_inside && !is_continuation {
            return at;
        }
        let toggles = |quote: &&str| line.matches(quote).count() % 2 == 1;
        open_quote = match open_quote {
            Some(quote) => Some(quote).filter(|quote| !toggles(quote)),
            // A backtick in a comment or a sentence may have no partner.
            None => LONG_QUOTES.into_iter().find(toggles).filter(|quote| *quote != "`" || line.ends_with("`\n")),
        };
        if open_quote.is_none() && is_continuation && is_last_of_block(line) {
            return end_of_blanks(text, at + line.len());
        }
    }
    text.len()
}

/// Whether `line`, which is indented as `head` is, still belongs to it.
fn goes_on(head: &str, line: &str, syntax: Syntax) -> bool {
    let line = line.trim();
    let is_list_of_key =
        head.trim_end().ends_with(':') && line.starts_with("- ") && !head.trim_start().starts_with('-');
    let is_label = syntax == Syntax::Braced && line.ends_with(':') && !head.trim_end().ends_with(':');
    // In Ruby and Elixir, a method's handlers are indented as its `def` is.
    let is_handler = !syntax.is_code() && defines(head) && starts_with_one_of("else ensure rescue", line);
    closes(line) || line == "{" || line == "where" || is_handler || is_list_of_key || is_label
}

fn is_last_of_block(line: &str) -> bool {
    closes(line) && line.trim().chars().all(|c| "})];,".contains(c)) && line.contains('}')
}

/// Comments and preprocessor lines often start at the margin, whatever block they are in.
fn is_aside(line: &str, syntax: Syntax) -> bool {
    syntax.is_code() && (line.starts_with("//") || (line.starts_with('#') && !line.starts_with("#[")))
}

fn end_of_blanks(text: &str, from: usize) -> usize {
    lines_from(text, from).find(|(_, line)| !blank(line)).map_or(text.len(), |(at, _)| at)
}
