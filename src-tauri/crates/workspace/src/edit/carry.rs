//! Within a changed line that matched loosely, what the edit leaves alone keeps the file's spacing.

use super::loose::plain_form;
use crate::forms::continues_letter;

/// `real` is the file's form of `old`. Gives `new` without its indentation.
pub(super) fn line(old: &str, new: &str, real: &str) -> String {
    let [old_units, new_units, real_units] = [old, new, real].map(units);
    let start = old_units.iter().zip(&new_units).take_while(|(old, new)| old == new).count();
    // Lines that start differently may have nothing to do with each other.
    if start == 0 || old_units.len() != real_units.len() {
        return new.trim_start().into();
    }
    let rests = old_units[start..].iter().rev().zip(new_units[start..].iter().rev());
    let end = rests.take_while(|(old, new)| old == new).count();
    let mut changed = new_units[start..new_units.len() - end].to_vec();
    // A word that takes the place of another takes its gap too.
    if let (Some(first), Some(quoted), Some(own)) =
        (changed.first().copied(), old_units.get(start), real_units.get(start))
        && [first, quoted].iter().all(|unit| unit.ends_with(char::is_alphanumeric))
        && gap(first) == gap(quoted)
    {
        changed.splice(..1, [gap(own), first.trim_start()]);
    }
    let mut text = real_units[..start].concat() + &changed.concat();
    if let Some((first, rest)) = real_units[real_units.len() - end..].split_first() {
        // This gap borders on new text, which may need it, unless a word stands before it as one did.
        let follows_word = |units: &[&str]| units[units.len() - end - 1].ends_with(char::is_alphanumeric);
        let keeps_gap = follows_word(&old_units) && follows_word(&new_units);
        let with_gap = if keeps_gap { first } else { new_units[new_units.len() - end] };
        text.extend([gap(with_gap), first.trim_start(), &rest.concat()]);
    }
    text + trail(if trail(old) == trail(new) { real } else { new })
}

/// Each visible character, with the whitespace before it and the accents after it.
/// A run such as `--`, `->` or `...` counts as one, so that no half of it gets the file's spacing.
fn units(line: &str) -> Vec<&str> {
    let mut rest = line.trim();
    let mut units = Vec::new();
    while !rest.is_empty() {
        let mut after = rest.trim_start().chars();
        let run = after.next().and_then(run_of);
        let goes_on = |c: char| continues_letter(c) || (run.is_some() && run_of(c) == run);
        let (unit, later) = rest.split_at(rest.len() - after.as_str().trim_start_matches(goes_on).len());
        units.push(unit);
        rest = later;
    }
    units
}

fn run_of(c: char) -> Option<&'static str> {
    ["-<>", ".…", "\"", "'"].into_iter().find(|marks| marks.contains(plain_form(c)))
}

fn gap(unit: &str) -> &str {
    unit.trim_end_matches(|c: char| !c.is_whitespace())
}

pub(super) fn trail(line: &str) -> &str {
    line.strip_prefix(line.trim_end()).unwrap_or_default()
}
