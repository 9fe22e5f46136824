//! Approvals, rules and modes, through the real loop.

use belay_engine::{Access, Answer, ErrorCode, Mode, Request, Rule, Scope, Subject};
use serde_json::json;

use crate::bench::{Bench, assert_has};
use crate::model::{call, command, read, replace};

fn always(scope: Scope) -> Answer {
    let mut answer = Answer::allow();
    answer.remember = Some(scope);
    answer
}

#[tokio::test]
async fn an_edit_waits_with_its_diff_and_an_answer_counts_once() {
    let mut bench = Bench::new(&[("a.txt", "one\n")]).await;
    bench.start(Mode::Ask, [read("a.txt"), replace("a.txt", "one", "two")]).await;
    let approval = bench.approval().await;
    let lines = json!(approval.subject)["diffs"][0]["hunks"][0]["lines"].clone();
    assert_eq!([&lines[0]["text"], &lines[1]["text"]], ["one", "two"]);
    assert_eq!(bench.read("a.txt").unwrap(), "one\n");
    bench.engine.answer(&approval.id, Answer::allow()).unwrap();
    assert_eq!(bench.engine.answer(&approval.id, Answer::deny(None)).unwrap_err().code, ErrorCode::NotFound);
    bench.done().await;
    assert_eq!(bench.read("a.txt").unwrap(), "two\n");
}

#[tokio::test]
async fn a_denial_cancels_the_replys_later_changes_but_not_its_reads() {
    let mut bench = Bench::new(&[("a.txt", "one\n")]).await;
    let write = json!({ "path": "b.txt", "content": "b" });
    let step = command("touch m").and("write_file", write.clone()).and("read_file", json!({ "path": "a.txt" }));
    bench.start(Mode::Edit, [step, call("write_file", json!({ "path": "c.txt", "content": "c" }))]).await;
    bench.answer(Answer::deny(Some("Write c instead".into()))).await;
    bench.done().await;
    assert_eq!(bench.codes(), json!(["denied", "cancelled", null, null]));
    assert_has(&bench.model.said("tool")[0], "Write c instead");
    assert_eq!(["m", "b.txt", "c.txt"].map(|path| bench.path(path).exists()), [false, false, true]);
}

#[tokio::test]
async fn a_remembered_rule_holds_in_its_scope_and_until_it_is_removed() {
    // Whether it also holds in another chat, and in another workspace.
    for (scope, wider) in
        [(Scope::Chat, [false, false]), (Scope::Workspace, [true, false]), (Scope::Everywhere, [true, true])]
    {
        let mut bench = Bench::new(&[]).await;
        bench.start(Mode::Ask, [command("touch m"), command("touch m")]).await;
        bench.answer(always(scope)).await;
        bench.done().await;
        bench.restart().await;
        bench.turn(Mode::Ask, [command("touch m")]).await;
        assert_eq!(
            std::fs::read_dir(bench.workspace.path()).unwrap().count(),
            1,
            "rules are not kept in the workspace"
        );

        let (first_chat, first_workspace) = (bench.chat().clone(), bench.workspace.clone());
        bench.write("../other/a.txt", "");
        let other = bench.engine.workspace(bench.path("../other")).await.unwrap();
        for (workspace, holds) in [first_workspace.clone(), other].into_iter().zip(wider) {
            (bench.chat, bench.workspace) = (None, workspace);
            bench.start(Mode::Ask, [command("touch m")]).await;
            if !holds {
                bench.answer(Answer::deny(None)).await;
            }
            bench.done().await;
        }

        let saved = first_workspace.rules(Some(first_chat.id())).unwrap();
        assert_eq!(saved.iter().map(|rule| rule.scope).collect::<Vec<_>>(), [scope]);
        first_workspace.remove_rule(Some(first_chat.id()), &saved[0]).unwrap();
        bench.chat = Some(first_chat);
        bench.start(Mode::Ask, [command("touch m")]).await;
        bench.answer(Answer::deny(None)).await;
        bench.done().await;
    }
}

#[tokio::test]
async fn allowing_edits_in_a_chat_leaves_protected_paths_asking() {
    let mut bench = Bench::new(&[]).await;
    let write = |path: &str| call("write_file", json!({ "path": path, "content": "x" }));
    bench.start(Mode::Ask, [write("a.txt"), write("sub/b.txt"), write(".belay/settings.json")]).await;
    bench.answer(always(Scope::Chat)).await;
    bench.answer(Answer::deny(None)).await;
    bench.done().await;
    assert_eq!(bench.codes(), json!([null, null, "denied"]));
}

#[tokio::test]
#[cfg_attr(windows, ignore = "Windows has no sandbox")]
async fn the_read_only_switch_is_offered_and_then_holds() {
    let mut bench = Bench::new(&[]).await;
    bench.start(Mode::Ask, [command("ls"), command("wc -l /dev/null")]).await;
    let mut answer = Answer::allow();
    answer.allow_read_only_commands = Some(true);
    assert_eq!(json!(bench.answer(answer).await.subject)["offersReadOnlySwitch"], true);
    bench.done().await;
    assert!(bench.engine.preferences().unwrap().allow_read_only_commands);
}

#[tokio::test]
async fn a_rule_given_for_one_turn_ends_with_it() {
    let mut bench = Bench::new(&[]).await;
    let mut request = Request::new("Go.");
    request.allow.push(Rule::Prefix("touch".into()));
    bench.send(request, [command("touch m")]).await;
    bench.done().await;
    bench.start(Mode::Ask, [command("touch m")]).await;
    bench.approval().await;
}

#[tokio::test]
async fn deny_rules_hold_in_full_mode_and_each_decision_is_logged_with_its_reason() {
    let mut bench = Bench::new(&[("private/a.txt", "hush\n")]).await;
    bench.settings(json!({ "permissions": { "deny": ["touch", { "edit": "docs/**" }, { "read": "private/**" }] } }));
    let write = call("write_file", json!({ "path": "docs/a.md", "content": "x" }));
    let search = call("search_files", json!({ "pattern": "hu.h" }));
    bench.turn(Mode::Full, [command("touch m"), write, command("true"), read("private/a.txt"), search]).await;
    assert_eq!(bench.fields("toolResult", "/isError"), json!([true, true, false, true, false]));
    assert!(!bench.model.said("tool").concat().contains("hush"));
    let log = rusqlite::Connection::open(bench.folder.path().join("home/chats.db")).unwrap();
    let sql = "SELECT body ->> 'allowed', body ->> 'reason' FROM entries WHERE body ->> 'type' = 'decision' LIMIT 3";
    let mut query = log.prepare(sql).unwrap();
    let rows = query.query_map([], |row| Ok((row.get::<_, bool>(0)?, row.get::<_, String>(1)?))).unwrap();
    let (allowed, reasons): (Vec<_>, Vec<_>) = rows.map(Result::unwrap).unzip();
    assert_eq!(allowed, [false, false, true]);
    reasons.iter().zip(["touch", "docs/**", "ull"]).for_each(|(reason, part)| assert_has(reason, part));
}

#[tokio::test]
#[cfg_attr(windows, ignore = "Windows has no sandbox")]
async fn plan_mode_changes_nothing_even_when_approved() {
    let mut bench = Bench::new(&[]).await;
    bench.start(Mode::Plan, [call("write_file", json!({ "path": "a", "content": "x" })), command("touch b")]).await;
    let approval = bench.approval().await;
    let mut wider = Answer::allow();
    wider.access = Some(Access::Full);
    assert_eq!(bench.engine.answer(&approval.id, wider).unwrap_err().code, ErrorCode::InvalidArguments);
    bench.engine.answer(&approval.id, Answer::allow()).unwrap();
    bench.done().await;
    assert_eq!((bench.read("a"), bench.read("b")), (None, None));
    assert_eq!(bench.fields("toolResult", "/isError"), json!([true, true]));
}

#[tokio::test]
#[cfg_attr(windows, ignore = "Windows has no sandbox")]
async fn a_change_of_mode_holds_from_the_next_call() {
    let mut bench = Bench::new(&[]).await;
    bench.start(Mode::Ask, [command("touch a"), command("touch b")]).await;
    let approval = bench.approval().await;
    bench.chat().set_mode(Mode::Auto).unwrap();
    bench.engine.answer(&approval.id, Answer::allow()).unwrap();
    bench.done().await;
    assert!(bench.path("b").exists());
}

#[tokio::test]
#[cfg_attr(windows, ignore = "Windows has no sandbox")]
async fn a_command_that_the_sandbox_stopped_can_be_run_again_with_more_access() {
    let mut bench = Bench::new(&[(".git/HEAD", "ref: refs/heads/main\n")]).await;
    bench.turn(Mode::Auto, [command("touch .git/marker")]).await;
    assert_eq!((bench.read(".git/marker"), bench.fields("toolResult", "/display/moreAccess")), (None, json!(["full"])));
    bench.chat().rerun("call_1_0", Access::Full).await.unwrap();
    bench.done().await;
    assert!(bench.path(".git/marker").exists());
    assert_eq!(bench.model.said("tool").len(), 2);
}

#[tokio::test]
async fn the_users_own_command_takes_the_same_gate() {
    let mut bench = Bench::new(&[("sub/a.txt", "")]).await;
    let workspace = bench.workspace.clone();
    let (ran, approval) =
        tokio::join!(workspace.exec("ls; echo oh >&2; exit 3", Some("sub")), bench.answer(Answer::allow()));
    assert_eq!(json!(ran.unwrap()), json!({ "output": "a.txt\n", "error": "oh\n", "exitCode": 3 }));
    assert!(matches!(approval.subject, Subject::Command(command) if command.timeout_seconds == Some(30)));

    let (ran, _) = tokio::join!(workspace.exec("touch m", None), bench.answer(Answer::deny(None)));
    assert_eq!((ran.unwrap_err().code, bench.read("m")), (ErrorCode::Denied, None));
    bench.settings(json!({ "permissions": { "allow": ["touch"] } }));
    assert_eq!(workspace.exec("touch m", None).await.unwrap().exit_code, 0);
    assert_eq!(workspace.exec("touch m", Some("..")).await.unwrap_err().code, ErrorCode::OutsideWorkspace);
}
