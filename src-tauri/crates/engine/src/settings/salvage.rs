//! The window's looks, from a file that has a mistake somewhere else.

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};
use serde::de::DeserializeOwned;

/// The first valid text under `key`. It goes line by line, so a mistake spoils only the rest of its own line.
pub(super) fn value_of<T: DeserializeOwned>(source: &str, key: &str) -> Option<T> {
    for line in source.lines() {
        let mut scanner = Scanner::new(line, &ScannerOptions::default());
        let tokens: Vec<_> = std::iter::from_fn(|| scanner.scan().ok()?).collect();
        for three in tokens.windows(3) {
            if let [Token::String(name), Token::Colon, Token::String(text)] = three
                && name == key
                && let Ok(value) = serde_json::from_value(text.as_ref().into())
            {
                return Some(value);
            }
        }
    }
    None
}
