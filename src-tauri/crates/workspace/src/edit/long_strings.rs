//! Text that runs over several lines and keeps its indentation: strings, here-documents and HTML's `pre`.

use super::Target;
use super::syntax::has_extension;

const TRIPLE_QUOTES: [&str; 2] = ["\"\"\"", "'''"];
const COMMENT_STARTS: [&str; 5] = ["//", "# ", "/*", "* ", "-- "];
const TAGS: [(&str, &str); 2] = [("<pre", "</pre"), ("<textarea", "</textarea")];

enum Closer<'a> {
    /// Anywhere in a line.
    Text(&'a str),
    /// One without a partner in its line.
    Quote(char),
    /// Alone in its line, but for a semicolon or the like.
    Word(&'a str),
}

/// The lines that start inside such a text, if `text` both opens and closes it.
pub(super) fn inner_lines<'a>(target: Target, text: &'a str) -> Vec<&'a str> {
    let (mut found, mut inside) = (Vec::new(), Vec::new());
    let mut open = None;
    for line in text.split('\n') {
        let Some(closer) = &open else {
            open = opened_by(target, line);
            continue;
        };
        inside.push(line);
        let closes = match closer {
            Closer::Text(text) => line.contains(text),
            Closer::Quote(quote) => is_unpaired(line, *quote),
            Closer::Word(word) => line.trim().trim_end_matches([';', ',', ')']) == *word,
        };
        if closes {
            found.append(&mut inside);
            open = None;
        }
    }
    found
}

fn opened_by<'a>(target: Target, line: &'a str) -> Option<Closer<'a>> {
    if COMMENT_STARTS.iter().any(|start| line.trim_start().starts_with(start)) {
        return None;
    }
    if let Some(mark) = TRIPLE_QUOTES.into_iter().find(|mark| line.matches(mark).count() % 2 == 1) {
        return Some(Closer::Text(mark));
    }
    if let Some((_, end)) = TAGS.into_iter().find(|(start, end)| line.rfind(start) > line.rfind(end)) {
        return Some(Closer::Text(end));
    }
    // In other code, a lone `'` is a lifetime or an apostrophe.
    let quotes = if !target.syntax.is_code() || has_extension(target.path, "php") { "`\"'" } else { "`\"" };
    let quote = quotes.chars().find(|quote| is_unpaired(line, *quote));
    here_word(line).map(Closer::Word).or(quote.map(Closer::Quote))
}

fn here_word(line: &str) -> Option<&str> {
    let rest = line.split_once("<<")?.1.trim_start_matches(['-', '~', '<', '\'', '"']);
    rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().filter(|word| !word.is_empty())
}

/// One that is escaped, or alone between other quotation marks, does not count.
fn is_unpaired(line: &str, quote: char) -> bool {
    let mut bare = line.replace("\\\\", "").replace(&format!("\\{quote}"), "");
    for other in ['\'', '"'].into_iter().filter(|other| *other != quote) {
        bare = bare.replace(&format!("{other}{quote}{other}"), "");
    }
    bare.matches(quote).count() % 2 == 1
}
