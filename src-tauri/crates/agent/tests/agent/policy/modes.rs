//! Each mode, for each kind of effect.

use belay_agent::policy::Verdict::{Allow, Ask};
use belay_agent::policy::{Judgement, Mode, Verdict};
use belay_shell::Access;
use belay_tools::Effect;
use serde_json::{Value, json};

use super::{DENIED, Desk};

const MODES: [Mode; 5] = [Mode::Plan, Mode::Ask, Mode::Edit, Mode::Auto, Mode::Full];

fn in_each_mode(permissions: Value, judge: impl Fn(&mut Desk) -> Judgement) -> [Verdict; 5] {
    MODES.map(|mode| judge(&mut Desk::new(mode, permissions.clone())).verdict)
}

#[test]
fn reads_run_unless_the_file_is_secret_or_a_rule_names_it() {
    let read = |permissions, path| in_each_mode(permissions, |desk| desk.read(path));
    assert_eq!(read(json!({}), "a.txt"), [Allow; 5]);
    assert_eq!(read(json!({}), ".env"), [Ask, Ask, Ask, Ask, Allow]);
    assert_eq!(read(json!({}), "innocent"), [Ask, Ask, Ask, Ask, Allow]);
    assert_eq!(read(json!({ "ask": [{ "read": "private" }] }), "private/a.txt"), [Ask, Ask, Ask, Ask, Allow]);
    assert_eq!(read(json!({ "deny": [{ "read": "*.txt" }] }), "private/a.txt"), [DENIED; 5]);
}

#[test]
fn edits_follow_the_mode_and_protected_paths_always_ask() {
    let edit = |permissions, path| in_each_mode(permissions, |desk| desk.edit(path));
    let all = || json!({ "allow": [{ "edit": "**" }, { "tool": "write_file" }] });
    assert_eq!(edit(json!({}), "a.txt"), [DENIED, Ask, Allow, Allow, Allow]);
    assert_eq!(edit(all(), "a.txt"), [DENIED, Allow, Allow, Allow, Allow]);
    for path in [".git/config", "settings", ".belay/settings.json", ".mcp.json", "sub/.belayignore", ".GIT/hooks/x"] {
        assert_eq!(edit(all(), path), [DENIED, Ask, Ask, Ask, Allow], "{path}");
    }
    assert_eq!(edit(json!({ "allow": [{ "edit": "innocent" }] }), "innocent")[1], Ask);
    assert_eq!(edit(json!({ "ask": [{ "edit": "a.txt" }] }), "a.txt"), [DENIED, Ask, Ask, Ask, Allow]);
    assert_eq!(edit(json!({ "deny": [{ "edit": "innocent" }] }), "innocent"), [DENIED; 5]);
}

#[test]
fn commands_follow_the_mode() {
    let make = || json!({ "allow": ["make"] });
    assert_eq!(in_each_mode(json!({}), |desk| desk.command("make")), [Ask, Ask, Ask, Allow, Allow]);
    assert_eq!(in_each_mode(make(), |desk| desk.command("make")), [Ask, Allow, Allow, Allow, Allow]);
    assert_eq!(
        in_each_mode(make(), |desk| desk.command_with("make", Some(Access::Network))),
        [DENIED, Ask, Ask, Ask, Allow]
    );
    let levels = MODES.map(|mode| Desk::new(mode, json!({})).command("make").access);
    assert_eq!(levels, [Access::ReadOnly, Access::Default, Access::Default, Access::Default, Access::Full]);
}

#[test]
fn without_a_sandbox_auto_asks_and_plan_refuses() {
    let unconfined = |desk: &mut Desk| {
        desk.policy.sandbox = false;
        let judgement = desk.command_with("ls", Some(Access::Network));
        assert!(judgement.verdict == DENIED || judgement.access == Access::Full);
        judgement
    };
    assert_eq!(in_each_mode(json!({ "allowReadOnlyCommands": true }), unconfined), [DENIED, Ask, Ask, Ask, Allow]);
    assert_eq!(in_each_mode(json!({ "allow": ["ls"] }), unconfined), [DENIED, Allow, Allow, Allow, Allow]);
}

#[test]
fn a_rule_can_name_a_whole_tool() {
    let rule = |list: &str, tool: &str| json!({ list: [{ "tool": tool }] });
    let job = |desk: &mut Desk| desk.policy.judge("manage_job", &Effect::Nothing);
    assert_eq!(in_each_mode(rule("deny", "read_file"), job), [Allow; 5]);
    assert_eq!(in_each_mode(rule("deny", "manage_job"), job), [DENIED; 5]);
    assert_eq!(in_each_mode(rule("ask", "manage_job"), job), [Ask, Ask, Ask, Ask, Allow]);
    let commands = |line| in_each_mode(rule("allow", "execute_command"), |desk| desk.command(line));
    assert_eq!(commands("make > log"), [Ask, Allow, Allow, Allow, Allow]);
    assert_eq!(commands("git clean -fd"), [Ask, Ask, Ask, Ask, Allow]);
}

#[test]
fn a_mode_reads_back_from_its_name() {
    assert_eq!(MODES.map(|mode| mode.to_string().parse()), MODES.map(Ok));
    assert!("yolo".parse::<Mode>().unwrap_err().contains("plan, ask"));
}
