//! A key's name, such as `Control+a`, as the browser's events. The layout is that of a US keyboard.

use belay_base::text::clip;
use belay_base::{Error, ErrorCode, Result};
use serde_json::{Value, json};

const SHIFT: u8 = 8;
const MODIFIERS: [(&str, u8); 4] = [("alt option", 1), ("control ctrl", 2), ("meta cmd command", 4), ("shift", SHIFT)];
/// The DOM's name, another one, and the virtual key code.
const NAMED: [(&str, &str, u32); 15] = [
    ("Enter", "Return", 13),
    ("Tab", "Tab", 9),
    ("Escape", "Esc", 27),
    ("Space", " ", 32),
    ("Backspace", "Backspace", 8),
    ("Delete", "Del", 46),
    ("Insert", "Ins", 45),
    ("Home", "Home", 36),
    ("End", "End", 35),
    ("PageUp", "PgUp", 33),
    ("PageDown", "PgDn", 34),
    ("ArrowLeft", "Left", 37),
    ("ArrowUp", "Up", 38),
    ("ArrowRight", "Right", 39),
    ("ArrowDown", "Down", 40),
];
const BEFORE_F1: u32 = 111;

#[derive(Default)]
pub(super) struct Key {
    key: String,
    code: String,
    number: u32,
    /// What it types.
    text: String,
    modifiers: u8,
}

impl Key {
    pub fn named(written: &str) -> Result<Self> {
        Self::with_modifiers(written).ok_or_else(|| {
            let names = NAMED.map(|(name, ..)| name).join(", ");
            let message = format!(
                "{:?} is no key. Give one character, F1 to F12 or one of {names}, \
                 after any of Control+, Shift+, Alt+ and Meta+.",
                clip(written, 100)
            );
            Error::new(ErrorCode::InvalidArguments, message)
        })
    }

    fn with_modifiers(mut written: &str) -> Option<Self> {
        let mut modifiers = 0;
        while let Some((first, rest)) = written.split_once('+').filter(|(first, _)| !first.is_empty()) {
            let is_meant = |names: &str| names.split(' ').any(|name| name.eq_ignore_ascii_case(first));
            modifiers |= MODIFIERS.iter().find(|(names, _)| is_meant(names))?.1;
            written = rest;
        }
        let mut key = Self::special(written).or_else(|| Self::character(written, modifiers))?;
        key.modifiers = modifiers;
        if modifiers & !SHIFT != 0 {
            key.text.clear();
        }
        Some(key)
    }

    fn special(written: &str) -> Option<Self> {
        if let Some(nth) = (1..=12).find(|nth| written.eq_ignore_ascii_case(&format!("F{nth}"))) {
            let name = format!("F{nth}");
            return Some(Self { key: name.clone(), code: name, number: BEFORE_F1 + nth, ..Self::default() });
        }
        let is_meant = |name: &str| name.eq_ignore_ascii_case(written);
        let (code, _, number) = NAMED.into_iter().find(|(name, other, _)| is_meant(name) || is_meant(other))?;
        let (key, text) = match code {
            "Space" => (" ", " "),
            "Enter" => (code, "\r"),
            _ => (code, ""),
        };
        Some(Self { key: key.into(), code: code.into(), number, text: text.into(), modifiers: 0 })
    }

    fn character(written: &str, modifiers: u8) -> Option<Self> {
        let letter: char = written.parse().ok()?;
        let capital = letter.to_ascii_uppercase();
        let (code, number) = match capital {
            'A'..='Z' => (format!("Key{capital}"), capital.into()),
            '0'..='9' => (format!("Digit{capital}"), capital.into()),
            _ => (String::new(), 0),
        };
        let key = match modifiers {
            0 => letter,
            _ if modifiers & SHIFT != 0 => capital,
            // `Control+A` is the usual way to write it, and means no Shift.
            _ => letter.to_ascii_lowercase(),
        };
        Some(Self { key: key.into(), code, number, text: key.into(), modifiers })
    }

    /// For `Input.dispatchKeyEvent`.
    pub fn events(&self) -> [Value; 2] {
        let down = if self.text.is_empty() { "rawKeyDown" } else { "keyDown" };
        [down, "keyUp"].map(|kind| {
            json!({
                "type": kind, "key": self.key, "code": self.code, "windowsVirtualKeyCode": self.number,
                "text": self.text, "modifiers": self.modifiers
            })
        })
    }
}
