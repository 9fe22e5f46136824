//! Edits of this project's own source, quoted with the slips that models make.

mod calls;
mod placement;
pub mod sources;

use belay_base::ErrorCode;
use belay_workspace::Edit;
use fastrand::Rng;

use crate::scratch::Scratch;

/// Of each kind.
const EDITS: usize = 1_200;
const MARK: &str = "added_by_the_edit();";

/// A run of lines with something on its first and last.
struct Quote<'a> {
    text: &'a str,
    lines: Vec<&'a str>,
    run: std::ops::Range<usize>,
}

fn quotes(sources: &[String], seed: u64) -> impl Iterator<Item = Quote<'_>> {
    let mut rng = Rng::with_seed(seed);
    let any = move || {
        let text = rng.choice(sources).unwrap();
        let lines: Vec<_> = text.lines().collect();
        let start = rng.usize(..lines.len() - 6);
        Quote { text, lines, run: start..start + rng.usize(1..=6) }
    };
    let filled = |it: &Quote| [it.run.start, it.run.end - 1].iter().all(|at| !it.lines[*at].trim().is_empty());
    std::iter::repeat_with(any).filter(filled)
}

fn project() -> Vec<String> {
    ["rs", "js"].map(sources::sources).concat()
}

fn respaced(lines: &[&str], rng: &mut Rng) -> String {
    let slips: [fn(&str) -> String; 8] = [
        |line| line.replace("    ", "\t"),
        |line| line.replace("  ", " "),
        |line| line.trim_start().into(),
        |line| format!("    {line}"),
        |line| format!("{line}  "),
        |line| line.replace(", ", ","),
        |line| line.replace('(', "( "),
        |line| line.replace(' ', "\u{A0}"),
    ];
    let (slip, drops_blanks) = (rng.choice(slips).unwrap(), rng.bool());
    let kept = lines.iter().filter(|line| !(drops_blanks && line.trim().is_empty()));
    kept.map(|line| slip(line)).collect::<Vec<_>>().join("\n")
}

/// The oracle, which shares nothing with the matcher: how often `part` occurs once all whitespace is gone.
fn count_squeezed(text: &str, part: &str) -> usize {
    let [text, part] = [text, part].map(|text| text.split_whitespace().collect::<String>());
    let next = |from: usize| Some(from + memchr::memmem::find(&text.as_bytes()[from..], part.as_bytes())?);
    std::iter::successors(next(0), |at| next(at + 1)).count()
}

#[test]
fn every_whitespace_only_variant_with_one_match_applies() {
    let (sources, scratch, mut rng) = (project(), Scratch::new(), Rng::with_seed(1));
    let variants = quotes(&sources, 2).map(|quote| (respaced(&quote.lines[quote.run.clone()], &mut rng), quote));
    let variants = variants.filter(|(old, quote)| !quote.text.contains(old) && count_squeezed(quote.text, old) == 1);
    for (old, Quote { text, lines, run }) in variants.take(EDITS) {
        let after = scratch.edited_as("a.rs", text, &[Edit::new(&old, &format!("{old}\n{MARK}"), false)]);
        let after = after.unwrap_or_else(|error| panic!("{old:?}: {error}"));
        let mut after: Vec<_> = after.lines().collect();
        assert_eq!(after.remove(run.end).trim(), MARK, "{old:?}");
        assert_eq!(after, lines, "{old:?}");
    }
}

/// Changes, drops, doubles, splits or joins one token.
fn with_changed_token(old: &str, rng: &mut Rng) -> String {
    let mut chars: Vec<_> = old.chars().collect();
    let at = rng.usize(..chars.len());
    let is_word = |at: usize| chars.get(at).is_some_and(char::is_ascii_alphanumeric);
    match (chars[at], rng.u8(..5)) {
        (' ', _) if is_word(at.wrapping_sub(1)) && is_word(at + 1) => drop(chars.remove(at)),
        (c, _) if c.is_whitespace() => {}
        (_, 0) if is_word(at) && is_word(at + 1) => chars.insert(at + 1, ' '),
        (c, 1) if c.is_ascii_lowercase() => chars[at] = c.to_ascii_uppercase(),
        (c, 2) => chars.insert(at, c),
        (_, 3) => drop(chars.remove(at)),
        _ => chars[at] = rng.choice(['q', '7', '<', '!', ';']).unwrap(),
    }
    chars.into_iter().collect()
}

#[test]
fn no_variant_with_a_changed_token_applies() {
    let (sources, scratch, mut rng) = (project(), Scratch::new(), Rng::with_seed(3));
    let variants = quotes(&sources, 4).filter_map(|quote| {
        let real = quote.lines[quote.run.clone()].join("\n");
        let changed = with_changed_token(&real, &mut rng);
        // A change can give text that the file has too, as when it drops the last character.
        let only_regrouped =
            real.split_whitespace().collect::<String>() == changed.split_whitespace().collect::<String>();
        let wanted_count = usize::from(only_regrouped);
        let is_foreign =
            changed != real && !changed.trim().is_empty() && count_squeezed(quote.text, &changed) == wanted_count;
        let old = if rng.bool() { changed } else { respaced(&changed.lines().collect::<Vec<_>>(), &mut rng) };
        is_foreign.then_some((quote.text, old))
    });
    for (text, old) in variants.take(EDITS) {
        let result = scratch.edited(text, &[Edit::new(&old, MARK, false)]);
        assert_eq!(result.err().map(|error| error.code), Some(ErrorCode::NoMatch), "{old:?}");
    }
}
