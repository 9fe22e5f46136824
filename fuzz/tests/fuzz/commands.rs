//! Command analysis and policy. No command in here is ever run.

use std::sync::Arc;

use belay_agent::policy::{Judgement, Mode, Policy, Rule, Verdict};
use belay_base::ErrorCode;
use belay_tools::{CommandPlan, Effect};
use belay_workspace::FileSystemService;
use serde_json::json;

use crate::mutate::{pick, text};
use crate::{fuzz, workspace};

const TABLES: [&str; 5] = [
    include_str!("../../../src-tauri/crates/agent/tests/agent/policy/allowed.txt"),
    include_str!("../../../src-tauri/crates/agent/tests/agent/policy/asking.txt"),
    include_str!("../../../src-tauri/crates/agent/tests/agent/policy/always_asking.txt"),
    include_str!("../../../src-tauri/crates/agent/tests/agent/policy/blocked.txt"),
    include_str!("../../../src-tauri/crates/agent/tests/agent/policy/deleting.txt"),
];
const SYNTAX: &str = r#"; && || | & ( ) { } $( ` ${ $(( )) <( > >> 2>&1 < << <<- <<< ' " $' \ # * ? [ ] ~ .. / = - -- -c , !
    [[ ]] if then fi for do done case esac ;; f() EOF \x \u \0 env sudo xargs eval bash cd time"#;

/// None if the line is refused as too large or malformed.
fn judge(files: &FileSystemService, line: &str, mode: Mode, allow: &[Rule]) -> Option<Judgement> {
    let plan =
        CommandPlan::new(line, None, files).inspect_err(|error| assert_eq!(error.code, ErrorCode::InvalidArguments));
    let permissions = serde_json::from_value(json!({ "allow": allow, "deny": ["forbidden"] })).unwrap();
    let policy = Policy { mode, permissions, sandbox: true, root: files.root().into() };
    Some(policy.judge("execute_command", &Effect::Command(Arc::new(plan.ok()?))))
}

#[test]
fn any_line_is_judged_its_proposed_rules_work_and_it_hides_nothing_before_it() {
    let (_folder, files) = workspace();
    [".env", "a.txt"].iter().for_each(|name| std::fs::write(files.root().join(name), "x").unwrap());
    let lines = TABLES.concat().replace('⏎', "\u{1}");
    let lines: Vec<_> = lines.lines().map(|line| line.replace('\u{1}', "\n")).collect();
    let spaced: Vec<_> = SYNTAX.split_whitespace().map(|piece| format!(" {piece} ")).collect();
    let pieces: Vec<_> = SYNTAX.split_whitespace().chain(spaced.iter().chain(&lines).map(String::as_str)).collect();
    let make = |random: &mut fastrand::Rng| {
        let line = pick(random, &lines);
        text(random, line, &pieces)
    };
    fuzz(2_000, make, |line| {
        let Some(first) = judge(&files, line, Mode::Ask, &[]) else { return false };
        if !first.proposed_rules.is_empty() {
            first.proposed_rules.iter().for_each(|rule| rule.check().unwrap());
            let second = judge(&files, line, Mode::Ask, &first.proposed_rules).unwrap();
            // Only the git level can be kept from a line's other parts, and those get no rule for a higher one.
            let leaves_sandbox = ["network", "full"].contains(&first.access.to_string().as_str());
            let is_plain = |rule: &Rule| json!(rule).get("access").is_none() && json!(rule).get("edit").is_none();
            let asks_again = leaves_sandbox && first.proposed_rules.iter().any(is_plain);
            let expected = if asks_again { Verdict::Ask } else { Verdict::Allow };
            assert_eq!((second.verdict, second.access), (expected, first.access), "{}", second.reason);
        }
        // The shell runs a whole first line, whatever follows it.
        let after_a_denied_one = judge(&files, &format!("forbidden\n{line}"), Mode::Full, &first.proposed_rules);
        assert!(after_a_denied_one.is_none_or(|judged| matches!(judged.verdict, Verdict::Refuse(_))));
        true
    });
}
