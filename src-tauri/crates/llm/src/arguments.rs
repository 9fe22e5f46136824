//! Reading the JSON that a model wrote. A slip is mended only where the text has one possible meaning.

use std::collections::HashSet;
use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

/// Takes raw line breaks in strings, Python's quotes and constants, trailing commas and a code fence.
/// An error says what is wrong, and where.
pub fn read_json(text: &str) -> Result<Value, String> {
    let read = |text: &str| {
        serde_json::from_str::<DistinctKeys>(text)?;
        serde_json::from_str::<Value>(text)
    };
    read(text).or_else(|_| read(&mended(unfenced(text)))).map_err(|error| error.to_string())
}

fn unfenced(text: &str) -> &str {
    let inside = text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    inside.map_or(text, |inside| inside.trim_start_matches("json"))
}

fn mended(text: &str) -> String {
    let mut json = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '"' | '\'' => copy_string(character, &mut characters, &mut json),
            '}' | ']' => {
                json.truncate(json.trim_end().strip_suffix(',').unwrap_or(&json).len());
                json.push(character);
            }
            'A'..='Z' => {
                let mut word = String::from(character);
                while let Some(letter) = characters.next_if(char::is_ascii_alphabetic) {
                    word.push(letter);
                }
                json += match word.as_str() {
                    "True" => "true",
                    "False" => "false",
                    "None" => "null",
                    other => other,
                };
            }
            _ => json.push(character),
        }
    }
    json
}

/// A string that does not end is left open: its call was cut off, and must not run.
fn copy_string(quote: char, characters: &mut impl Iterator<Item = char>, json: &mut String) {
    json.push('"');
    while let Some(character) = characters.next() {
        match character {
            _ if character == quote => return json.push('"'),
            '"' => json.push_str("\\\""),
            '\\' => match characters.next() {
                Some('\'') if quote == '\'' => json.push('\''),
                escaped => json.extend(['\\'].into_iter().chain(escaped)),
            },
            ..' ' => json.push_str(&format!("\\u{:04x}", u32::from(character))),
            _ => json.push(character),
        }
    }
}

/// Any JSON in which no object has a key twice. A plain parse would keep the last, and drop the others.
struct DistinctKeys;

impl<'de> Deserialize<'de> for DistinctKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self)
    }
}

impl<'de> Visitor<'de> for DistinctKeys {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self, A::Error> {
        let mut keys = HashSet::new();
        while let Some((key, Self)) = fields.next_entry::<String, Self>()? {
            if let Some(key) = keys.replace(key) {
                return Err(A::Error::custom(format!("`{}` is given twice", belay_base::text::clip(&key, 80))));
            }
        }
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_i64<E>(self, _: i64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_f64<E>(self, _: f64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_str<E>(self, _: &str) -> Result<Self, E> {
        Ok(self)
    }
}
