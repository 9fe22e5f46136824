//! Where a JSON or Python value ends, and Python's calls.

use serde_json::{Map, Value};

use super::forms::Written;
use crate::read_json;

const QUOTES: [&str; 4] = ["\"\"\"", "'''", "\"", "'"];

/// `text` up to the bracket that closes its first one.
pub(super) fn bracketed(text: &str) -> Option<&str> {
    let (end, ..) =
        outside_strings(text).find(|(_, letter, depth)| *depth == 0 && matches!(letter, ')' | ']' | '}'))?;
    text.get(..=end)
}

/// One call such as `read_file(path="a.py")`, or a list of them.
pub(super) fn python_calls(text: &str) -> Option<Vec<Written>> {
    let list = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
    items(list).into_iter().map(python_call).collect()
}

fn python_call(text: &str) -> Option<Written> {
    let (name, rest) = text.split_once('(').filter(|(name, _)| is_name(name))?;
    let mut arguments = Map::new();
    for item in items(rest.strip_suffix(')')?) {
        let (key, value) = item.split_once('=').filter(|(key, _)| is_name(key.trim()))?;
        if arguments.insert(key.trim().into(), python_value(value.trim())?).is_some() {
            return None;
        }
    }
    Some(Written { name: name.into(), arguments: arguments.into() })
}

fn python_value(text: &str) -> Option<Value> {
    let raw = text.strip_prefix('r');
    let quoted = raw.unwrap_or(text);
    let Some(quote) = QUOTES.iter().find(|quote| quoted.starts_with(**quote)) else { return read_json(text).ok() };
    let inside =
        quoted.strip_prefix(quote).filter(|_| string_length(quoted) == Some(quoted.len()))?.strip_suffix(quote)?;
    Some(if raw.is_some() { inside.into() } else { unescaped(inside)?.into() })
}

fn unescaped(inside: &str) -> Option<String> {
    let (mut text, mut letters) = (String::new(), inside.chars());
    while let Some(letter) = letters.next() {
        if letter != '\\' {
            text.push(letter);
            continue;
        }
        match letters.next()? {
            'n' => text.push('\n'),
            't' => text.push('\t'),
            'r' => text.push('\r'),
            '\n' => {}
            same @ ('\\' | '\'' | '"') => text.push(same),
            kind @ ('x' | 'u' | 'U') => {
                let count = if kind == 'x' {
                    2
                } else if kind == 'u' {
                    4
                } else {
                    8
                };
                let digits: String = letters.by_ref().take(count).collect();
                text.push(char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?);
            }
            // As in a regular expression.
            other => text.extend(['\\', other]),
        }
    }
    Some(text)
}

pub(super) fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|letter| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-' | '.'))
}

/// The parts between the commas that are in no string and no bracket.
fn items(text: &str) -> Vec<&str> {
    let commas = outside_strings(text).filter(|(_, letter, depth)| *letter == ',' && *depth == 0).map(|(at, ..)| at);
    let (mut items, mut from) = (Vec::new(), 0);
    for end in commas.chain([text.len()]) {
        items.extend(text.get(from..end).map(str::trim).filter(|item| !item.is_empty()));
        from = end + 1;
    }
    items
}

/// Each letter with its offset, and the number of brackets that are open after it.
fn outside_strings(text: &str) -> impl Iterator<Item = (usize, char, usize)> {
    let (mut at, mut depth) = (0, 0_usize);
    std::iter::from_fn(move || {
        while text.get(at..)?.starts_with(['"', '\'']) {
            at += string_length(text.get(at..)?)?;
        }
        let letter = text.get(at..)?.chars().next()?;
        match letter {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        at += letter.len_utf8();
        Some((at - letter.len_utf8(), letter, depth))
    })
}

/// Of the string that `text` starts with, quotes included. None if it does not end.
fn string_length(text: &str) -> Option<usize> {
    let quote = QUOTES.iter().find(|quote| text.starts_with(**quote))?.as_bytes();
    let (bytes, mut at) = (text.as_bytes(), quote.len());
    while !bytes.get(at..)?.starts_with(quote) {
        at += if *bytes.get(at)? == b'\\' { 2 } else { 1 };
    }
    Some(at + quote.len())
}
