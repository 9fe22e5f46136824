//! The classifier's tables, and the rules that dialogs propose.

use belay_agent::policy::{Mode, Rule, Standing, Verdict};
use belay_base::ErrorCode;
use belay_shell::Access;
use serde_json::{Value, json};

use super::{DENIED, Desk, rows};

fn with_rules(mode: Mode) -> Desk {
    let programs = ["git", "cd", "cat", "echo", "find", "grep", "ls", "rm", "tail"];
    let commands = ["cargo test", "cargo fmt", "npm run format", "PYTHONPATH=src pytest"];
    let mut allow: Vec<Value> = programs.into_iter().chain(commands).map(Into::into).collect();
    allow.extend([json!({ "edit": "docs/**" }), json!({ "command": "rm -rf dist", "exact": true })]);
    Desk::new(mode, json!({ "allow": allow }))
}

#[test]
fn what_the_rules_cover_runs_unasked() {
    for mode in [Mode::Ask, Mode::Edit, Mode::Auto] {
        with_rules(mode).check(Verdict::Allow, rows(include_str!("allowed.txt")));
    }
}

#[test]
fn a_write_into_tmp_needs_no_rule_where_that_folder_is_private() {
    let verdict = if cfg!(target_os = "linux") { Verdict::Allow } else { Verdict::Ask };
    for mode in [Mode::Ask, Mode::Edit] {
        with_rules(mode).check(verdict, ["cargo test > /tmp/test.log"]);
    }
    with_rules(Mode::Auto).check(Verdict::Allow, ["cargo test > /tmp/test.log"]);
}

#[test]
fn what_goes_beyond_the_rules_asks_unless_the_mode_is_auto() {
    for (mode, verdict) in [(Mode::Ask, Verdict::Ask), (Mode::Edit, Verdict::Ask), (Mode::Auto, Verdict::Allow)] {
        with_rules(mode).check(verdict, rows(include_str!("asking.txt")));
    }
}

#[test]
fn what_is_destructive_secret_or_unclear_asks_in_all_but_full_mode() {
    for mode in [Mode::Plan, Mode::Ask, Mode::Edit, Mode::Auto] {
        with_rules(mode).check(Verdict::Ask, rows(include_str!("always_asking.txt")));
    }
    with_rules(Mode::Full).check(Verdict::Allow, rows(include_str!("always_asking.txt")));
}

#[test]
fn a_deletion_that_names_all_it_deletes_is_left_to_the_gate_in_auto_mode() {
    for (mode, verdict) in [(Mode::Ask, Verdict::Ask), (Mode::Edit, Verdict::Ask), (Mode::Auto, Verdict::Allow)] {
        with_rules(mode).check(verdict, rows(include_str!("deleting.txt")));
    }
}

#[test]
fn blocked_commands_are_refused_in_every_mode_and_inside_a_shell() {
    let lines = rows(include_str!("blocked.txt"));
    let wrapped: Vec<_> = lines.iter().map(|line| format!("bash -c '{line}'")).collect();
    for mode in [Mode::Plan, Mode::Ask, Mode::Edit, Mode::Auto, Mode::Full] {
        let all = lines.iter().copied().chain(wrapped.iter().map(String::as_str));
        with_rules(mode).check(Verdict::Refuse(ErrorCode::BlockedCommand), all);
    }
    let harmless = [
        "dd if=a of=/dev/null",
        "mkfs.ext4 disk.img",
        "rm -rf '~'",
        "find ~ -name '*.pyc' -delete",
        "cd sub; rm -rf *",
    ];
    with_rules(Mode::Full).check(Verdict::Allow, harmless);
}

#[test]
fn the_proposed_rules_are_valid_and_let_the_same_line_run() {
    let mut proposals = 0;
    for line in rows(concat!(
        include_str!("allowed.txt"),
        include_str!("asking.txt"),
        include_str!("always_asking.txt"),
        include_str!("deleting.txt")
    )) {
        let mut desk = Desk::new(Mode::Ask, json!({}));
        let first = desk.command(line);
        if !first.proposed_rules.is_empty() {
            first.proposed_rules.iter().for_each(|rule| rule.check().unwrap());
            desk.policy.permissions.allow = first.proposed_rules;
            let second = desk.command(line);
            assert_eq!((second.verdict, second.access), (Verdict::Allow, first.access), "{line}: {}", second.reason);
            proposals += 1;
        }
    }
    assert!(proposals > 180, "{proposals}");
}

#[test]
fn a_proposal_names_the_kind_of_command_and_the_level_it_needs() {
    let exactly = |line| json!({ "command": line, "exact": true });
    let at = |line, access| json!({ "command": line, "access": access });
    let online = |line| if cfg!(target_os = "linux") { json!(line) } else { at(line, "network") };
    let cases = [
        ("cargo test --all", json!(["cargo test"])),
        ("pytest -q tests", json!(["pytest"])),
        ("python -m pytest -q", json!(["python -m pytest"])),
        ("npm run lint -- --fix", json!(["npm run lint"])),
        ("python gen.py > gen.log", json!(["python gen.py", { "edit": "./gen.log" }])),
        ("python -c 'print(1)'", json!([exactly("python -c 'print(1)'")])),
        ("python - <<E\nprint(1)\nE", json!([exactly("python - <<E\nprint(1)\nE")])),
        ("ls && rm -r build", json!([exactly("rm -r build")])),
        ("npm install left-pad", json!([online("npm install")])),
        ("npm run dev", json!([online("npm run dev")])),
        ("python3 -m pip install x", json!([online("python3 -m pip install")])),
        ("mvn verify", json!([at("mvn verify", "network")])),
        ("git checkout main && pytest", json!([at("git checkout", "git"), "pytest"])),
        ("git add . && git commit -m x", json!([at("git add", "git"), at("git commit", "git")])),
        ("gh pr view 1", json!([at("gh pr view", "full")])),
        ("git push | tail -3", json!([at("git push", "full")])),
        ("git branch -a", json!(["git branch"])),
        ("cat .env", json!([])),
    ];
    let desk = Desk::new(Mode::Ask, json!({}));
    for (line, rules) in cases {
        assert_eq!(json!(desk.command(line).proposed_rules), rules, "{line}");
    }
}

#[test]
fn the_dialog_gets_each_part_with_its_standing() {
    let judgement =
        Desk::new(Mode::Ask, json!({ "allow": ["pytest"] })).command("rm -r a && python gen.py > gen.log && pytest -q");
    let parts: Vec<_> = judgement.parts.iter().map(|part| (&*part.text, part.standing, &*part.note)).collect();
    let expected = [
        ("rm -r a", Standing::Risky, "deletes files"),
        ("python gen.py > gen.log", Standing::Asks, "no rule · writes gen.log"),
        ("pytest -q", Standing::Allowed, "your rule: pytest"),
    ];
    assert_eq!(parts, expected);
}

#[test]
fn a_command_gets_no_more_access_than_its_rules_were_saved_with() {
    use Access::{Default, Full, Network};
    let [npm, mvn] = ["npm install", "mvn"].map(|command| json!({ "command": command, "access": "network" }));
    let allow = json!(["cargo test", "cd", "tail", "cat", npm, mvn]);
    let cases = [
        ("cargo test", None, Verdict::Allow, Default),
        ("cargo test", Some(Network), Verdict::Ask, Network),
        ("cargo test", Some(Full), Verdict::Ask, Full),
        ("tail", Some(Full), Verdict::Ask, Full),
        ("npm install", None, Verdict::Allow, Network),
        ("npm install", Some(Network), Verdict::Allow, Network),
        ("npm install", Some(Full), Verdict::Ask, Full),
        ("cd sub && npm install | tail -n 5", Some(Network), Verdict::Allow, Network),
        ("cd / && npm install", Some(Network), Verdict::Ask, Network),
        ("mvn verify && cargo test", None, Verdict::Ask, Network),
        ("npm install && cargo test", Some(Network), Verdict::Ask, Network),
        ("npm install && cat a.txt", Some(Network), Verdict::Allow, Network),
        ("npm install && cat /etc/passwd", Some(Network), Verdict::Ask, Network),
    ];
    for mode in [Mode::Ask, Mode::Auto] {
        let desk = Desk::new(mode, json!({ "allow": allow }));
        for (line, asked, verdict, access) in cases {
            let judgement = desk.command_with(line, asked);
            assert_eq!((judgement.verdict, judgement.access), (verdict, access), "{line} with {asked:?} in {mode}");
        }
    }
}

#[test]
fn deny_and_ask_rules_see_through_wrappers_and_options() {
    let hit =
        ["git push", "git -C sub push origin", "/usr/bin/git push", "A=1 env git 'push'", "ls; bash -c 'git push'"];
    let more =
        ["ls | xargs git push", "sudo ls", "rm -f -r a", "cat private/a.txt", "cd private; cat *", "ls > docs/a.md"];
    let missed = ["git stash push", "git commit -m push", "echo git push", "rm -f a", "ls private"];
    let rules = json!(["git push", "sudo", "rm -rf", { "read": "private/**" }, { "edit": "docs/**" }]);
    for (mode, list, verdict) in
        [(Mode::Full, "deny", DENIED), (Mode::Auto, "deny", DENIED), (Mode::Auto, "ask", Verdict::Ask)]
    {
        let desk = Desk::new(mode, json!({ list: rules, "allow": ["git", { "command": "git push", "exact": true }] }));
        desk.check(verdict, hit.into_iter().chain(more));
        desk.check(Verdict::Allow, missed);
        assert!(desk.command("git push").proposed_rules.is_empty());
    }
}

#[test]
fn the_switch_allows_only_commands_that_read() {
    let reading = [
        "ls -la",
        "git diff | head",
        "cd src && grep -n x main.rs",
        "sed -n 1,5p a.txt",
        "git branch -a",
        "find . -name a",
    ];
    let others = [
        "ls > a",
        "sed -i s/a/b/ a.txt",
        "sed -n 'w b' a.txt",
        "sort -o a.txt a.txt",
        "uniq a.txt b",
        "git branch new",
        "git diff --output=a",
        "git -c a=b diff",
        "rg --pre x y",
        "find . -fprint a",
        "./ls",
        "A=1 ls",
        "cat .env",
        "printf -v PATH .",
        "sort $x",
        "find . -exec touch {} +",
        "awk 1 a.txt",
    ];
    for mode in [Mode::Plan, Mode::Ask] {
        let (on, off) = (Desk::new(mode, json!({ "allowReadOnlyCommands": true })), Desk::new(mode, json!({})));
        on.check(Verdict::Allow, reading);
        on.check(Verdict::Ask, others);
        off.check(Verdict::Ask, reading);
        assert!(reading.iter().all(|line| off.command(line).offers_read_only_switch));
        assert!(!others.iter().any(|line| off.command(line).offers_read_only_switch));
        assert_ne!(on.command_with("ls", Some(Access::Full)).verdict, Verdict::Allow);
    }
}

#[test]
fn a_rule_that_could_never_match_is_a_mistake() {
    let wrong = [
        json!(""),
        json!("git *"),
        json!("npm run test:*"),
        json!("a && b"),
        json!("a > b"),
        json!("'a"),
        json!({ "edit": "[" }),
    ];
    for rule in wrong {
        assert!(serde_json::from_value::<Rule>(rule.clone()).unwrap().check().is_err(), "{rule}");
    }
}
