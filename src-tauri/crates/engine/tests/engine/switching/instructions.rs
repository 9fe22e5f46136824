use belay_engine::{Mode, Request};

use super::write;
use crate::bench::{Bench, assert_has};
use crate::model::read;

fn counts<const N: usize>(bench: &Bench, words: [&str; N]) -> [usize; N] {
    words.map(|word| bench.last_request().matches(word).count())
}

#[tokio::test]
async fn every_agents_standing_instructions_arrive_once() {
    let mut bench = Bench::new(&[
        ("AGENTS.md", "Rule-replaced"),
        ("AGENTS.override.md", "Rule-override"),
        ("CLAUDE.md", "Rule-claude, see @docs/my\\ style.md and (@GEMINI.md). Ask @alice, not `@docs/no.md`.\n```\n@docs/no.md\n```"),
        ("docs/my style.md", "\u{feff}Rule-import\r\n@../CLAUDE.md @deeper.md"),
        ("docs/deeper.md", "Rule-deeper"),
        ("docs/no.md", "Rule-quoted"),
        ("GEMINI.md", "Rule-gemini"),
        ("CLAUDE.local.md", "Rule-local"),
        (".claude/CLAUDE.md", "Rule-dot"),
        (".claude/rules/deep/a.md", "Rule-folder"),
        (".clinerules/a.md", "Rule-cline"),
        (".clinerules/workflows/ship.md", "Rule-workflow"),
        (".cursorrules", "Rule-cline"),
        (".cursor/rules/a.mdc", "---\ndescription:\nglobs:\nalwaysApply: true\n---\nRule-cursor"),
        (".cursor/rules/b.mdc", "---\ndescription: Rule-described\nalwaysApply: false\n---\nRule-body"),
        (".cursor/rules/c.mdc", "---\nalwaysApply: false\n---\nRule-manual"),
        (".github/copilot-instructions.md", "Rule-copilot"),
    ])
    .await;
    bench.turn(Mode::Ask, []).await;
    for (words, count) in [
        ("override claude import deeper gemini local dot folder cline cursor described copilot", 1),
        ("replaced quoted workflow body manual", 0),
    ] {
        words.split(' ').for_each(|word| assert_eq!(counts(&bench, [&format!("Rule-{word}")]), [count], "{word}"));
    }
    assert_eq!(bench.all_notices(), "[]");
}

#[tokio::test]
async fn an_import_never_brings_a_secret_or_leaves_the_repository() {
    let imports = [".env", "../outside.md", ".git/config", "link.md", "kept/a.md", "asked.md", "gone.md"];
    let mut bench = Bench::new(&[("CLAUDE.md", &imports.map(|path| format!("@{path}\n")).concat())]).await;
    [".env", "../outside.md", ".git/config", "kept/a.md", "asked.md"]
        .iter()
        .for_each(|path| bench.write(path, "hunter2"));
    std::os::unix::fs::symlink(".env", bench.path("link.md")).unwrap();
    bench.write(
        ".claude/settings.json",
        r#"{ "permissions": { "deny": ["Read(kept/**)"], "ask": ["Read(asked.md)"] } }"#,
    );
    bench.turn(Mode::Full, []).await;
    assert_eq!(counts(&bench, ["hunter2"]), [0]);
    imports.iter().for_each(|path| assert_has(bench.all_notices(), &format!("@{path} is not imported")));
}

#[tokio::test]
async fn a_rule_with_globs_arrives_with_its_first_file_and_outlasts_a_summary() {
    let mut bench = Bench::new(&[
        (".claude/rules/a.md", "---\npaths:\n- \"src/**/*.{ts,tsx}\" # typed\n---\nRule-ts"),
        (".cursor/rules/b.mdc", "---\nglobs: *.py,*.pyi\nalwaysApply: false\n---\nRule-py"),
        (".github/instructions/c.instructions.md", "---\napplyTo: '**/*.rs, **/*.toml'\n---\nRule-rs"),
        ("web/.cursor/rules/d.mdc", "---\nglobs: [\"css/*\"]\n---\nRule-css"),
        ("src/deep/a.tsx", ""),
        ("web/css/a", ""),
        ("css/a", ""),
    ])
    .await;
    let words = ["Rule-ts", "Rule-py", "Rule-rs", "Rule-css"];
    bench.turn(Mode::Full, [read("css/a")]).await;
    assert_eq!(counts(&bench, words), [0; 4]);
    bench.turn(Mode::Full, [read("src/deep/a.tsx"), write("Cargo.toml", "x"), read("web/css/a")]).await;
    bench.turn(Mode::Full, [read("src/deep/a.tsx")]).await;
    assert_eq!(counts(&bench, words), [1, 0, 1, 1]);
    bench.send(Request::new("/compact"), []).await;
    bench.done().await;
    bench.turn(Mode::Full, []).await;
    assert_eq!(counts(&bench, words), [1, 0, 1, 1]);
}

#[tokio::test]
async fn many_short_rules_do_not_cut_a_long_file_that_fits() {
    let mut bench = Bench::new(&[("AGENTS.md", &format!("{}Rule-end", "word ".repeat(5_000)))]).await;
    (0..40).for_each(|at| bench.write(&format!(".claude/rules/{at}.md"), &format!("Short {at}.")));
    bench.turn(Mode::Ask, []).await;
    assert_eq!(counts(&bench, ["Rule-end", "Short ", "Cut here"]), [1, 40, 0]);
}
