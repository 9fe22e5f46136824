//! Small random changes to bytes, text and JSON.

use fastrand::Rng;
use serde_json::{Value, json};

const AWKWARD: [&str; 12] = ["\n", "\r\n", "\r", "\t", " ", "\0", "é", "中", "🧗", "\u{feff}", "\u{a0}", "\u{2028}"];

pub fn pick<'a, T>(random: &mut Rng, items: &'a [T]) -> &'a T {
    &items[random.usize(..items.len())]
}

/// Up to four changes. What they insert comes from `pieces`, whole or in part.
pub fn bytes(random: &mut Rng, input: &[u8], pieces: &[&str]) -> Vec<u8> {
    let mut bytes = input.to_vec();
    for _ in 0..random.usize(1..=4) {
        let start = random.usize(..=bytes.len());
        let span = start..bytes.len().min(start + (1 << random.u32(..6)));
        let piece = pick(random, pieces).as_bytes();
        let (replaced, new) = match random.u32(..16) {
            0..=2 => (span, Vec::new()),
            3..=6 => (start..start, piece.into()),
            7..=8 => (span, piece.into()),
            9 => (start..start, piece[random.usize(..=piece.len())..].into()),
            10..=11 => (start..start, pick(random, &AWKWARD).as_bytes().into()),
            12 => (start..start, bytes[span].repeat(1 << random.u32(..7))),
            13 => (start..start, piece.repeat(1 << random.u32(..7))),
            14 => (start..bytes.len().min(start + 1), vec![random.u8(..)]),
            _ => (start..bytes.len(), Vec::new()),
        };
        bytes.splice(replaced, new);
    }
    bytes
}

pub fn text(random: &mut Rng, input: &str, pieces: &[&str]) -> String {
    String::from_utf8_lossy(&bytes(random, input.as_bytes(), pieces)).into()
}

/// Changes one value somewhere in `value`.
pub fn json(random: &mut Rng, value: &mut Value, pieces: &[&str]) {
    match value {
        Value::Object(fields) if !fields.is_empty() && random.u32(..8) > 0 => {
            let at = random.usize(..fields.len());
            json(random, fields.values_mut().nth(at).unwrap(), pieces);
        }
        Value::Array(items) if !items.is_empty() && random.u32(..8) > 0 => {
            let at = random.usize(..items.len());
            json(random, &mut items[at], pieces);
        }
        Value::String(old) if random.bool() => *old = text(random, old, pieces),
        _ => {
            let others = json!([
                null,
                true,
                0,
                1,
                2,
                -1,
                0.5,
                1e308,
                u64::MAX,
                "",
                pick(random, pieces),
                [],
                {},
                [value, value]
            ]);
            *value = pick(random, others.as_array().unwrap()).clone();
        }
    }
}
