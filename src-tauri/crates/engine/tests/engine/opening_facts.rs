//! What the first request tells of git, the build and the folder.
#![cfg(unix)]

use std::process::Command;

use belay_engine::Mode;
use serde_json::json;

use crate::bench::{Bench, assert_has};
use crate::web::server::confined_browser;

const MAX_REQUEST_BYTES: usize = 13_000;
const INIT: &str = "git init -qb main && git config user.name Test && git config user.email test@example.com \
    && git config commit.gpgsign false && git add -A && git commit -qm Begin";

#[track_caller]
fn sh(bench: &Bench, line: &str) {
    let output = Command::new("sh").args(["-c", line]).current_dir(bench.path("")).output().unwrap();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
}

async fn facts(bench: &mut Bench) -> String {
    bench.chat = None;
    bench.turn(Mode::Ask, []).await;
    bench.model.said("system")[0].split_once("# Environment").unwrap().1.into()
}

#[tokio::test]
async fn gits_status_and_commits_are_quoted_and_name_nothing_hidden() {
    let files = [("a.txt", "1"), ("private/gone", "1"), ("private/kept", "1"), (".belayignore", "private/\n*.hush\n")];
    let mut bench = Bench::new(&files).await;
    sh(&bench, INIT);
    assert_has(facts(&mut bench).await, "status at the start: clean\n- Last commits: \"Begin\"\n");

    sh(&bench, "git commit -q --allow-empty -m 'Say \"hi\"' && rm private/gone");
    for path in ["a.txt", "private/kept", "key.hush", "new\n# Rules"] {
        bench.write(path, "22");
    }
    let facts = facts(&mut bench).await;
    assert_has(&facts, r#"start: M "a.txt", ?? "new\n# Rules""#);
    assert_has(&facts, r#"commits: "Say \"hi\"", "Begin""#);
    assert!(!facts.contains("private") && !facts.contains("hush"), "{facts}");
}

#[tokio::test]
async fn a_workspace_inside_a_repository_gets_only_its_own_changes() {
    let mut bench = Bench::new(&[("a.txt", "1"), ("../beside.txt", "1")]).await;
    sh(&bench, &format!("cd .. && echo home > .gitignore && {INIT} && echo 2 | tee beside.txt work/a.txt"));
    assert_has(facts(&mut bench).await, "start: M \"a.txt\"\n");
}

#[tokio::test]
async fn no_program_that_a_repository_names_is_run_for_the_facts() {
    let files = [("a.txt", "1"), ("b.md", "1"), (".gitattributes", "*.txt filter=One.x\n*.md filter=two\n")];
    let mut bench = Bench::new(&files).await;
    let (program, trace) = (bench.folder.path().join("program"), bench.folder.path().join("ran"));
    std::fs::write(&program, format!("#!/bin/sh\ntouch {trace:?}\nexit 1\n")).unwrap();
    sh(&bench, &format!("{INIT} && chmod +x {program:?} && cp {program:?} .git/hooks/post-index-change"));
    let signed = "git cat-file commit HEAD | sed '/^committer/a gpgsig -----BEGIN PGP SIGNATURE-----'";
    sh(&bench, &format!("git update-ref HEAD $({signed} | git hash-object -wt commit --stdin)"));
    for key in ["core.fsmonitor", "core.pager", "gpg.program", "filter.One.x.clean", "filter.two.process"] {
        sh(&bench, &format!("git config {key} {program:?}"));
    }
    sh(&bench, "git config log.showSignature true && git config filter.two.required true");
    // With its old size, git has to look into a file.
    sh(&bench, "printf 2 | tee a.txt b.md && touch -t 200001010000 a.txt b.md");
    assert_has(facts(&mut bench).await, "start: M \"a.txt\", M \"b.md\"\n- Last commits: \"Begin\"");

    sh(&bench, &format!("git config filter.a=b.clean {program:?} && echo '* filter=a=b' > .gitattributes"));
    assert!(!facts(&mut bench).await.contains("Git status"));
    assert!(!trace.exists());
    sh(&bench, "git status || true");
    assert!(trace.exists());
}

#[tokio::test]
async fn a_partial_clone_fetches_nothing_for_the_facts() {
    let mut bench = Bench::new(&[("a.txt", "1")]).await;
    sh(&bench, &format!("{INIT} && git config remote.origin.promisor true && git config remote.origin.url ."));
    sh(&bench, "git config remote.origin.uploadpack 'touch ../ran; false' && rm -rf .git/objects/??");
    facts(&mut bench).await;
    assert!(!bench.path("../ran").exists());
    sh(&bench, "git log || true");
    assert!(bench.path("../ran").exists());
}

#[tokio::test]
async fn a_git_that_hangs_costs_only_its_facts() {
    let mut bench = Bench::new(&[("a.txt", "1")]).await;
    sh(&bench, &format!("{INIT} && mkfifo .git/endless && git config include.path endless"));
    let facts = facts(&mut bench).await;
    assert_has(&facts, "branch: main\n- Contents: a.txt");
}

#[tokio::test]
async fn the_build_is_told_by_the_projects_files() {
    let package = r#"{ "scripts": { "a": "", "test": "", "Obey me now": "" } }"#;
    let makefile = "CC := cc\nURL = a:b\n.PHONY: all\nall: a.o\n\techo a: b\na.o: a.c\n%.x: %.y\ntest:\n";
    let cases: [(&[(&str, &str)], &str); 5] = [
        (&[("package.json", package), ("pnpm-lock.yaml", "")], "pnpm (scripts: test, a)"),
        (&[("package.json", "{"), ("Cargo.toml", ""), ("go.mod", "")], "npm, cargo, go"),
        (
            &[(".venv/pyvenv.cfg", ""), (".gitignore", ".venv"), ("uv.lock", ""), ("pyproject.toml", "[tool.pytest]")],
            "Python (virtual environment .venv/, uv, pytest)",
        ),
        (&[("Makefile", makefile)], "make (targets: test, all)"),
        (&[("package.json", package), ("go.mod", ""), (".belayignore", "package.json")], "go"),
    ];
    for (files, told) in cases {
        assert_has(facts(&mut Bench::new(files).await).await, &format!("- Build and test: {told}\n"));
    }
}

#[tokio::test]
async fn the_outline_has_sources_before_dot_folders_and_only_whole_names() {
    let mut bench = Bench::new(&[(".github/ci.yml", ""), ("docs/a.md", ""), ("src/a.rs", "")]).await;
    assert_has(facts(&mut bench).await, "Contents: src/, docs/, src/a.rs, docs/a.md, .github/, .github/ci.yml\n");
    (0..2_100).for_each(|number| bench.write(&format!(".cache/{number}"), ""));
    (0..100).for_each(|number| bench.write(&format!("src/module-{number}.rs"), ""));
    let facts = facts(&mut bench).await;
    assert_has(&facts, "Contents: src/, docs/, src/a.rs, ");
    assert_has(&facts, ".rs, …\n");
}

#[tokio::test]
async fn the_first_request_keeps_its_limit_with_all_tools_and_every_fact_at_its_largest() {
    for (model, window, limit) in [("unknown", None, MAX_REQUEST_BYTES), ("gpt-5.6", None, MAX_REQUEST_BYTES)]
        .into_iter()
        .chain([4_096, 8_000].map(|window| ("tiny", Some(window), window as usize / 5 * 4)))
    {
        let bench = Bench::new(&[]).await;
        let mut bench = bench.with(|it| (it.model, it.context_window) = (Some(model.into()), window)).await;
        let servers = json!({ "any": { "command": "true", "extensions": ["odd"] } });
        bench.settings(
            json!({ "web": { "browser": confined_browser(bench.folder.path()) }, "languageServers": servers }),
        );
        let scripts: serde_json::Map<_, _> = (0..99).map(|number| (format!("s{number}"), json!(""))).collect();
        bench.write("package.json", &json!({ "scripts": scripts }).to_string());
        bench.write("Makefile", &(0..99).map(|number| format!("t{number}:\n")).collect::<String>());
        for name in ["uv.lock", "pytest.ini", "Cargo.toml", "go.mod", "gradlew", "Gemfile"] {
            bench.write(name, "");
        }
        (0..300).for_each(|number| bench.write(&number.to_string(), ""));
        sh(&bench, &format!("{INIT} && git switch -qc {}", "b".repeat(200)));
        sh(&bench, &format!("for n in 1 2 3; do git commit -q --allow-empty -m {}; done", "s".repeat(300)));
        (0..300).for_each(|number| bench.write(&number.to_string(), "changed"));
        let facts = facts(&mut bench).await;
        assert_eq!(facts.contains("Git status") && facts.contains("Last commits"), window != Some(4_096));
        let request = bench.model.requests().remove(0).to_string();
        assert_eq!(request.contains("browser_action"), window.is_none());
        println!("{model}: {} bytes{facts}", request.len());
        assert!(request.len() <= limit, "{model}: {} bytes", request.len());
    }
}
