//! The scanner, against bash itself and against hostile sizes. Verdicts are tested with the policy.

use std::path::Path;
use std::process::{Command, Stdio};

use belay_shell::{Analysis, Phrase};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

fn analyse(line: &str) -> belay_base::Result<Analysis> {
    Analysis::new(line, Path::new("/nowhere/work"), Path::new("/nowhere/work"))
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() }
}

fn joined(pieces: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(select(pieces), 1..most).prop_map(|pieces| pieces.concat())
}

/// Nothing made of these can do harm: `mark` is a function that prints, and no program is on the path.
#[rustfmt::skip]
const SYNTAX: &[&str] = &[
    "mark", "mark ", " mark", "echo ", "echo ", " ", " ", "\n", "\n", ";", "&&", "||", "|", "(", ")", "$(", "$(mark)", "`",
    "`mark`", "'", "\"", "\"", "\\", "\\\n", "$", "$'", "${x:-", "${x#", "}", "{ ", "; }", "#", "<<E\n", "<<'E'\n", "<<-E\n",
    "\nE\n", "\tE\n", "<<<", "<(", "$((", "((", "))", "1", "x=", "x=(", "if ", "; then ", "; fi", "for x in ", "; do ",
    "; done", "case x in ", "x)", ";;", " esac", "[[ ", " ]]", "! ", "time ", "eval ", "command ", "2>&1",
];

#[rustfmt::skip]
const PROGRAMS: &[&str] = &[
    "rm ", "git ", "bash ", "sudo ", "env ", "xargs ", "find ", "timeout ", "cd ", "python ", "npm ", "sed ", "eval ", "dd ",
    "-c ", "-m ", "-rf ", "-C ", "-exec ", "-S ", "-- ", "{} ", "+ ", "\\; ", "run ", "push ", "~", "/", "*", "[", "{a,", "}",
    "..", "> ", "'", "\"", "$(", ")", "; ", "=", "中", "\u{202e}", "f() ", "function ",
];

/// The number of times that bash runs `mark` in each line.
fn marks(lines: &[String]) -> Vec<usize> {
    let script = r#"mark() { echo -n m >&9; }; PATH=; for line; do (set --; eval -- "$line"; wait) 9>&1 >/dev/null | { read -r m; echo "$m"; }; done"#;
    let folder = tempfile::tempdir().unwrap();
    let mut bash = Command::new("bash");
    bash.args(["-c", script, "bash"]).args(lines).current_dir(&folder).stdin(Stdio::null());
    let counts: Vec<_> = String::from_utf8(bash.output().unwrap().stdout).unwrap().lines().map(str::len).collect();
    assert_eq!(counts.len(), lines.len());
    counts
}

#[test]
fn whatever_bash_runs_is_a_part_or_the_line_is_in_doubt() {
    use proptest::strategy::ValueTree;
    let mut runner = proptest::test_runner::TestRunner::new(seeded(0));
    let count = std::env::var("SCANNER_LINES").map_or(20_000, |count| count.parse().unwrap());
    let strategy = joined(SYNTAX, 9);
    let lines = (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current());
    let hides_nothing = |analysis: Analysis| {
        analysis.unclear.is_none()
            && analysis.parts.iter().all(|part| {
                part.doubt.is_none()
                    && part.words.iter().find(|word| !word.contains('=')).is_none_or(|name| name != "mark")
            })
    };
    let cleared: Vec<_> =
        lines.filter(|line| line.contains("mark") && analyse(line).is_ok_and(hides_nothing)).collect();
    assert!(cleared.len() > 300, "only {} lines were put to bash", cleared.len());
    assert_eq!(marks(&["mark; echo `mark`".into()]), [2]);
    let counts = cleared.chunks(1_000).flat_map(marks);
    let missed: Vec<_> = cleared.iter().zip(counts).filter(|(_, count)| *count > 0).collect();
    assert!(missed.is_empty(), "{missed:#?}");
}

#[test]
fn words_are_unquoted_as_bash_does_it() {
    let words = [
        r"a\ b",
        r#""a\"b\c""#,
        r"'a\'",
        r#"a'b'"c""#,
        r"$'a\tb\''",
        "a\\\nb",
        r#""a$""#,
        "a#b",
        "$\\\n'a\\tb'",
        r#"$"a""#,
        "''",
        "{}",
        "中",
    ];
    for word in words {
        let line = format!("printf %s {word}");
        let printed = Command::new("bash").args(["-c", &line]).output().unwrap().stdout;
        assert_eq!(analyse(&line).unwrap().parts[0].words[2].as_bytes(), printed, "{word}");
    }
}

#[test]
fn each_simple_command_is_one_part() {
    let cases: &[(&str, &[&str])] = &[
        ("rm -r a && python gen.py > gen.log && pytest -q # all", &["rm -r a", "python gen.py > gen.log", "pytest -q"]),
        ("if a; then b; else c | d; fi", &["a", "b", "c", "d"]),
        ("for f in *.rs $(a); do b $f; done", &["a", "b $f"]),
        ("case $x in a|b) c;; (*) d;; esac; e", &["c", "d", "e"]),
        (
            "a \"$(case x in (esac) b;; c|esac) d;; esac)\"",
            &["b", "d", "a \"$(case x in (esac) b;; c|esac) d;; esac)\""],
        ),
        ("time -p\ta; time -p\\\n b; time -- c", &["a", "b", "c"]),
        ("declare -a x=(a $(b)) c", &["b", "declare -a x=(a $(b)) c"]),
        ("a <<E; b\n$(c) d\nE\ne", &["a <<E", "b", "c", "e"]),
        ("a <<'E'\n$(c)\nE", &["a <<'E'"]),
        ("bash -lc 'a; b'", &["a", "b"]),
        ("[[ -f a && $x < b ]] && c", &["[[ -f a && $x < b ]]", "c"]),
        ("find . -exec a {} \\; -exec b {} +", &["find . -exec a {} \\; -exec b {} +", "a {}", "b {}"]),
    ];
    for (line, parts) in cases {
        let analysis = analyse(line).unwrap();
        assert_eq!(analysis.parts.iter().map(|part| &part.text).collect::<Vec<_>>(), *parts);
        assert_eq!(analysis.unclear, None, "{line}");
    }
}

#[test]
fn a_descriptor_is_neither_a_word_nor_a_file() {
    let cases: &[(&str, &[&str])] =
        &[("2\\\n>f a", &["f"]), ("a >&1-2", &["1-2"]), ("a 3>&1- >&-", &[]), ("{fd}>f a", &["f"])];
    for (line, writes) in cases {
        let part = &analyse(line).unwrap().parts[0];
        assert_eq!(part.words, ["a"], "{line}");
        assert_eq!(part.writes.iter().map(|write| &write.name).collect::<Vec<_>>(), *writes, "{line}");
    }
}

#[test]
fn a_part_with_white_space_in_its_last_word_cannot_stand_as_a_rule() {
    let parts = analyse("git -C\r\nrm a\u{a0}; rm b").unwrap().parts;
    assert_eq!(parts.iter().map(|part| part.self_contained).collect::<Vec<_>>(), [false, false, true]);
}

#[test]
fn the_workspace_itself_is_no_file_that_a_line_writes() {
    let root = tempfile::tempdir().unwrap();
    let root = root.path().canonicalize().unwrap();
    let parts = Analysis::new("echo > docs/..; echo > docs/../a", &root, &root).unwrap().parts;
    assert_eq!(parts.iter().map(|part| part.writes[0].paths.len()).collect::<Vec<_>>(), [0, 1]);
}

#[test]
fn deep_and_long_lines_are_judged_or_refused_on_a_small_stack() {
    let pieces =
        ["(", "$(", "${", "$((", "\"$(", "<(", "`", "{ ", "eval ", "sudo ", "a;", "a|", "cd a;", "cat */* ", "a ", "1"];
    let more =
        ["case a in a) ", "find -exec ", "<<E ", "$(a <<E\n", "eval \"$(", "f() ", "x=(", "rm -r a ", ">a ", "A=1 "];
    let judge_all = move || {
        for piece in pieces.into_iter().chain(more) {
            for count in [20, 900, 99_000 / piece.len()] {
                if let Err(error) = analyse(&piece.repeat(count)) {
                    assert!(error.message.contains("Write it to a file"), "{piece}: {error}");
                }
            }
        }
        assert!(analyse(&"$(".repeat(30)).is_err());
        assert!(analyse(&"a".repeat(100_001)).is_err());
        assert!(analyse(&format!("cat >a <<E\n{}E", "a line\n".repeat(14_000))).is_ok());
    };
    std::thread::Builder::new().stack_size(512 * 1024).spawn(judge_all).unwrap().join().unwrap();
}

proptest! {
    #![proptest_config(seeded(3_000))]

    #[test]
    fn no_text_makes_the_classifier_panic(line in prop_oneof![joined(SYNTAX, 30), joined(PROGRAMS, 15), ".{0,40}"]) {
        let phrase = Phrase::new(&line);
        for part in analyse(&line).map(|analysis| analysis.parts).unwrap_or_default() {
            if let Ok(phrase) = &phrase {
                prop_assert!(!phrase.starts(&part) || phrase.occurs_in(&part));
            }
        }
    }
}

#[test]
fn a_line_only_reads_unless_a_glob_or_a_variable_could_make_it_write() {
    for line in ["ls *", "cat *.csv | uniq", "rg x src/*.rs", "sort -- *", "find . -name '*.rs'"] {
        assert!(analyse(line).unwrap().only_reads(), "{line}");
    }
    let writing = ["uniq *.csv", "uniq d/*", "uniq {a,b}", "sed -n 1p *", "sort *", "sort $x", "sort a$x", "find . $x"];
    for line in writing.into_iter().chain(["git diff \"$x\"", "cat a > b", "ls; touch a"]) {
        assert!(!analyse(line).unwrap().only_reads(), "{line}");
    }
}
