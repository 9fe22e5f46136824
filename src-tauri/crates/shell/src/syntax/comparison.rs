//! In a line that is not unclear, the scanner finds each command and each write that brush-parser finds.
//!
//! Commands are compared before wrappers such as `env` are taken off. No line is ever run.

#![allow(clippy::unwrap_used)]

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use fastrand::Rng;

use super::Word;
use super::brush::{self, EXPANSION, Found};
use crate::Analysis;

#[test]
fn generated_lines_hide_nothing_that_brush_finds() {
    let number = |name, default| std::env::var(name).map_or(default, |value| value.parse::<u64>().unwrap());
    let mut random = Rng::with_seed(number("BELAY_SEED", 1));
    let lines = (0..number("BELAY_SHELL_LINES", 2_000)).map(|_| generate('T', 0, &mut random));
    check("generated", lines, 70);
}

#[test]
fn the_lines_of_the_policy_tables_hide_nothing_that_brush_finds() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../agent/tests/agent/policy");
    let tables = texts_in(&folder, |path, _| path.extension().is_some_and(|extension| extension == "txt"));
    let lines = tables.iter().flat_map(|table| table.lines()).map(|line| line.replace('⏎', "\n"));
    check("policy tables", lines, 85);
}

/// Most scripts define a function, which is unclear, so each paragraph and each line is compared too.
#[test]
#[ignore = "needs a folder of shell scripts in BELAY_SHELL_SCRIPTS"]
fn real_scripts_hide_nothing_that_brush_finds() {
    let folder = std::env::var_os("BELAY_SHELL_SCRIPTS").unwrap();
    let scripts = texts_in(Path::new(&folder), is_shell_script);
    let mut pieces = BTreeSet::new();
    for script in &scripts {
        pieces.insert(script.as_str());
        pieces.extend(script.split_inclusive("\n\n"));
        pieces.extend(script.lines().map(str::trim).filter(|line| !line.starts_with('#')));
    }
    check(&format!("{} scripts", scripts.len()), pieces.into_iter().map(String::from), 40);
}

#[derive(Debug, Default)]
struct Tally {
    lines: usize,
    parsed: usize,
    refused: usize,
    unclear: BTreeMap<String, usize>,
    /// Lines in which there was a command or a write to look for.
    compared: usize,
    commands: usize,
    writes: usize,
}

fn check(name: &str, lines: impl Iterator<Item = String>, least_percent_compared: usize) {
    let mut tally = Tally::default();
    let mut faults = Vec::new();
    let root = Path::new("/nowhere/work");
    for line in lines.filter(|line| !line.trim().is_empty()) {
        tally.lines += 1;
        let Some(found) = brush::find(&line) else { continue };
        tally.parsed += 1;
        let Ok(analysis) = Analysis::new(&line, root, root) else {
            tally.refused += 1;
            continue;
        };
        if let Some(hazard) = analysis.unclear {
            *tally.unclear.entry(format!("{hazard:?}")).or_default() += 1;
            continue;
        }
        tally.compared += usize::from(!found.commands.is_empty() || !found.writes.is_empty());
        tally.commands += found.commands.len();
        tally.writes += found.writes.len();
        if let Some(missed) = first_missed(&line, &found, &analysis) {
            faults.push(format!("{line:?} hides {missed}"));
        }
    }
    let unclear: usize = tally.unclear.values().sum();
    println!("{name}: {unclear} unclear, {tally:?}");
    faults.sort_by_key(String::len);
    let shortest = faults.iter().take(40).cloned().collect::<Vec<_>>().join("\n");
    assert!(faults.is_empty(), "{} lines differ. The shortest:\n{shortest}", faults.len());
    assert!(tally.compared * 100 > tally.lines * least_percent_compared, "too few lines were compared");
}

fn first_missed(line: &str, found: &Found, analysis: &Analysis) -> Option<String> {
    let commands = super::parse(line, 0).commands;
    for expected in &found.commands {
        let is_same = |words: &[Word]| {
            words.len() == expected.len() && words.iter().zip(expected).all(|(word, text)| is_same_word(word, text))
        };
        if !commands.iter().any(|command| is_same(&command.words)) {
            return Some(format!("the command {expected:?}"));
        }
    }
    let writes: Vec<_> = analysis.parts.iter().flat_map(|part| &part.writes).collect();
    let no_files = ["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2"];
    let mut files = found.writes.iter().filter(|name| !no_files.contains(&name.as_str()));
    let missed = files.find(|name| !writes.iter().any(|write| fits(&write.name, name)))?;
    Some(format!("the write to {missed:?}"))
}

fn is_same_word(word: &Word, expected: &str) -> bool {
    fits(&word.text, expected) && (word.expands || !expected.contains(EXPANSION))
}

/// Whether `text` is `expected`, with the text of an expansion in place of each mark.
fn fits(text: &str, expected: &str) -> bool {
    let Some((plain, after)) = expected.split_once(EXPANSION) else { return text == expected };
    let Some(rest) = text.strip_prefix(plain) else { return false };
    let Some(rest) = rest.strip_prefix(['$', '`', '<', '>', '\\']) else { return false };
    (0..=rest.len()).filter_map(|length| rest.get(length..)).any(|tail| fits(tail, after))
}

fn texts_in(folder: &Path, is_wanted: fn(&Path, &str) -> bool) -> Vec<String> {
    let mut texts = Vec::new();
    for entry in std::fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let path = entry.path();
        if entry.file_type().unwrap().is_dir() {
            texts.extend(texts_in(&path, is_wanted));
        } else if path.is_file() {
            texts.extend(std::fs::read_to_string(&path).ok().filter(|text| is_wanted(&path, text)));
        }
    }
    texts
}

fn is_shell_script(path: &Path, text: &str) -> bool {
    let first_line = text.lines().next().unwrap_or_default();
    let names_shell = first_line.split(['/', ' ']).any(|word| ["sh", "bash", "dash"].contains(&word));
    let has_extension = path.extension().is_some_and(|extension| extension == "sh" || extension == "bash");
    has_extension || (first_line.starts_with("#!") && names_shell)
}

/// `§` and a letter stand for one of that letter's forms, and `§N` for a number that tells names apart.
#[rustfmt::skip]
fn forms(letter: char) -> &'static [&'static str] {
    match letter {
        // A whole line. Brush misreads a here-document that follows `((`, and expansions on the line that opens one.
        'T' => &["§L", "§L", "§L", "§H\n§L", "p§N \"$(§H\n)\"; §C", "if §H\nthen §C; fi"],
        // A command with a here-document
        'H' => &[
            "p§N <<E\n§D\n§D\nE", "p§N <<'E'; p§N >f§N\n§D\nE", "p§N <<-E | p§N a\n\t§D\n\tE",
            "p§N <<E <<\\F >f§N\n§D\nE\n§D\nF",
        ],
        // A list
        'L' => &[
            "§C", "§C", "§C", "§C", "§C; §C", "§C && §C", "§C||§C", "§C | §S", "§C |& §S", "§C & §C", "§C\n§C",
            "§C &&\n§C", "§C # a; b\n§C", "! §S", "time §S", "time -p §S", "time -p\t§S", "time -p\\\n §S",
        ],
        // A command. Brush takes `( ( a ) )` for arithmetic, so a subshell around a list ends in `;`.
        'C' => &[
            "§S", "§S", "§S", "§S", "§S", "§S", "§S", "§S", "§S", "§S", "§S", "§S", "( §L; )", "(§S) §R", "{ §L; }",
            "{ §L\n} §R", "if §C; then §L; fi", "if §C\nthen §C; elif §S; then §S; else §C; fi §R",
            "while §C; do §L; done", "until §S; do §C; done §R", "for x in §W §W; do §L; done", "for x do §C; done",
            "for x\nin §W\ndo §C\ndone", "for ((i = 0; i < $(§S); i++)); do §C; done", "case §W in (§P) §L;; esac",
            "case §W in\n(§P|§P) §C;&\n(§P) §C;;&\n(*) ;;\nesac §R", "[[ §W == §W ]]", "[[ -f §W && ! ( §W < §W ) ]] §R",
            "(( 1 + $(§S) ))", "x=§W", "x=(§W §W)", "declare -a x=(a§N b)",
        ],
        // A simple command
        'S' => &[
            "p§N", "p§N §W", "p§N §W §W", "p§N §W §R", "p§N §R §W", "§R p§N", "X=§W p§N", "X+=1 §R p§N §W", "'p'§N a",
            "\\p§N a", "p\\\n§N \\\n §W", "p§N\t§W", "p§N <(§L)", "p§N >(§S) a", "env p§N §W", "p§N if then } done",
        ],
        // A redirection
        'R' => &[
            ">f§N", "> §W", ">>f§N", "2>f§N", "2>> §W", "&>f§N", "&>>f§N", ">|f§N", "<>f§N", "3<> §W", ">&f§N", ">&§N-1",
            "2>&1", ">&-", "3>&1-", "<f§N", "<&0", "<<<§W", ">/dev/null", "> >(§S)", "< <(§S)", "2\\\n>f§N",
        ],
        // A word
        'W' => &[
            "a§N", "-b", "x=1", "*.rs", "~/a", "a#b", "{a,b}", "{}", "中", "''", "'a; $(b) \"'", "'a\\'", "a\\ b", "\\;",
            "\\$a", "\\'", "$'a\\'; b'", "$'\\x41\\n'", "$\"a\"", "$x", "$1", "$?", "${x}", "\"§Q\"", "\"§Q §Q\"", "a§W",
            "§W'b'", "$(§L)", "$(§S\n)", "`p§N a`", "`p§N \\`p§N\\` >f§N`", "${x:-§W}", "${x#$(§S)}", "${x/a/`p§N`}",
            "$((1 + $(§S)))", "$\\\n'a\\tb'",
        ],
        // Text between double quotes
        'Q' => &[
            "a", "'", "a; b # c", "\\\"", "\\\\", "\\a", "\\$(a)", "$x", "a\\\nb", "a\nb", ")", "$(§L)", "$(§L)",
            "`p§N \\\"a b\\\"`", "${x:-$(§S)}", "${x:+\"$(§S)\"}", "$((2 * 3))",
        ],
        // A line of a here-document
        'D' => &["a", "$x", "a; b", "\\$(a)", "$(p§N a >f§N)", "`p§N`", "'$(p§N)'", "\"${x:-$(p§N)}\"", "# $(p§N)", "E "],
        // A pattern of `case`
        _ => &["a", "*", "'a)'", "\"esac\"", "esac", "in", "$x", "$(§S)"],
    }
}

fn generate(letter: char, depth: usize, random: &mut Rng) -> String {
    if letter == 'N' {
        return random.u16(..).to_string();
    }
    // Brush takes exponential time in the depth. Each letter's first form leads to an end.
    let forms = forms(letter);
    let form = if depth > 7 { forms[0] } else { forms[random.usize(..forms.len())] };
    let mut text = String::new();
    let mut characters = form.chars();
    while let Some(next) = characters.next() {
        match next {
            '§' => text += &generate(characters.next().unwrap(), depth + 1, random),
            _ => text.push(next),
        }
    }
    text
}
