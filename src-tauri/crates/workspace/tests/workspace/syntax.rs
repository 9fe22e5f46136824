//! How often the syntax check is wrong on real files. `BELAY_SOURCES` names folders of valid ones, as `PATH` would.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use belay_workspace::{FileChange, new_syntax_errors};

use super::scratch::{Scratch, number_from};

const EXTENSIONS: &str = "rs py js ts tsx go java c h cc cs json yml yaml toml";
const MAX_BYTES: u64 = 100_000;

#[derive(Debug, Default)]
struct Tally {
    files: usize,
    alarms_when_created: usize,
    alarms_when_edited: usize,
    extended: usize,
    alarms_when_extended: usize,
    broken: usize,
    noticed: usize,
}

fn collect(folder: &Path, by_extension: &mut BTreeMap<String, Vec<PathBuf>>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (path, metadata) = (entry.path(), entry.metadata().unwrap());
        let extension = path.extension().unwrap_or_default().to_string_lossy().into_owned();
        if metadata.is_dir() {
            collect(&path, by_extension);
        } else if metadata.is_file() && metadata.len() <= MAX_BYTES && EXTENSIONS.split(' ').any(|it| it == extension) {
            by_extension.entry(extension).or_default().push(path);
        }
    }
}

/// The longest name near the middle gets another letter, wherever it occurs.
fn renamed(text: &str) -> Option<String> {
    let words = text.lines().skip(text.lines().count() / 2).take(10).flat_map(|line| line.split([' ', '(', '.', ':']));
    let is_name = |word: &&str| word.len() > 10 && word.chars().all(|it| it.is_ascii_alphabetic() || it == '_');
    let name = words.filter(is_name).max_by_key(|word| word.len())?;
    Some(text.replace(name, &format!("{name}x")))
}

/// Without the paragraph in its middle, so that the real file is an edit of it.
fn shortened(text: &str) -> Option<String> {
    let mut paragraphs: Vec<_> = text.split_inclusive("\n\n").collect();
    (paragraphs.len() > 2).then(|| paragraphs.remove(paragraphs.len() / 2))?;
    Some(paragraphs.concat())
}

/// Without the first line past the middle that only closes a bracket.
fn without_a_bracket(text: &str) -> Option<String> {
    let mut lines: Vec<_> = text.split_inclusive('\n').collect();
    let closes = |at: &usize| matches!(lines[*at].trim(), "}" | "}," | "};" | ")" | "]" | "],");
    lines.remove((lines.len() / 2..lines.len()).find(closes)?);
    Some(lines.concat())
}

#[test]
#[ignore = "a measurement"]
fn the_syntax_check_is_measured_on_real_files() {
    let mut by_extension = BTreeMap::new();
    for folder in std::env::split_paths(&std::env::var_os("BELAY_SOURCES").unwrap_or_default()) {
        collect(&folder, &mut by_extension);
    }
    let (scratch, mut slowest) = (Scratch::new(), Duration::ZERO);
    for (extension, mut paths) in by_extension {
        paths.sort();
        fastrand::Rng::with_seed(1).shuffle(&mut paths);
        let mut tally = Tally::default();
        for path in paths.iter().take(number_from("BELAY_FILES", 500) as usize) {
            let Ok(text) = fs::read_to_string(path) else { continue };
            let blank = scratch.files.plan_write(path.file_name().unwrap().to_str().unwrap(), "x").unwrap();
            let mut alarms = |before: Option<&str>, after: &str, is_valid: bool| {
                let change = FileChange { before: before.map(Into::into), after: Some(after.into()), ..blank.clone() };
                let started = Instant::now();
                let errors = new_syntax_errors(&[change]);
                slowest = slowest.max(started.elapsed());
                for error in errors.iter().filter(|_| is_valid) {
                    println!("  {}:{} {}: {}", path.display(), error.line, error.cause, error.text);
                }
                errors.len()
            };
            tally.files += 1;
            tally.alarms_when_created += alarms(None, &text, true);
            let edited = renamed(&text).unwrap_or(text.clone()).replacen('\n', "\n\n", 1);
            tally.alarms_when_edited += alarms(Some(&text), &edited, true);
            if let Some(shorter) = shortened(&text) {
                tally.extended += 1;
                tally.alarms_when_extended += alarms(Some(&shorter), &text, true);
            }
            if let Some(broken) = without_a_bracket(&text) {
                tally.broken += 1;
                tally.noticed += alarms(Some(&text), &broken, false);
            }
        }
        println!("{extension}: {tally:?}");
    }
    println!("slowest: {slowest:?}");
}
