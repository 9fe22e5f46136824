use belay_engine::{Answer, Mode};
use serde_json::{Value, json};

use super::write;
use crate::bench::{Bench, assert_has};
use crate::model::{Step, call, command, fail, read, say};

fn task(agent: &str) -> Step {
    call("new_task", json!({ "prompt": "Look.", "agent": agent }))
}

async fn with_agent(fields: &str) -> Bench {
    let text = format!("---\nname: critic\ndescription: Finds faults.\n{fields}\n---\nYou are harsh.");
    Bench::new(&[(".claude/agents/team/file.md", &text), ("a", "")]).await
}

#[tokio::test]
async fn an_agent_has_its_own_prompt_tools_and_model() {
    let mut bench = with_agent("tools: Read, Grep, NoSuchTool\nmodel: other-model").await;
    bench.turn(Mode::Full, [task("critic"), write("made", "x"), say("Bad."), task("nobody")]).await;
    let requests = bench.model.requests();
    assert_has(requests[0]["tools"].to_string(), "- critic: Finds faults.");
    assert_eq!([0, 1].map(|at| requests[at]["messages"][0].to_string().contains("You are harsh.")), [false, true]);
    assert_eq!([&requests[1]["model"], &requests[3]["model"]], ["other-model", "scripted"]);
    let own = "read_file read_many_files search_files list_code_definition_names attempt_completion condense";
    assert!(bench.told_tools(1).iter().all(|tool| own.contains(tool.as_str())) && bench.told_tools(1).len() == 6);
    assert_eq!((bench.read("made"), bench.codes()), (None, json!([null, "not_found"])));
    assert_has(bench.found("file.md"), "tools.NoSuchTool");
}

#[tokio::test]
async fn a_model_that_the_account_lacks_gives_way_to_the_chats() {
    for (model, steps, asked) in [
        ("sonnet", vec![], json!(["scripted", "scripted", "scripted"])),
        (
            "gone",
            vec![fail(404, "The model `gone` does not exist")],
            json!(["scripted", "gone", "scripted", "scripted"]),
        ),
    ] {
        let mut bench = with_agent(&format!("model: {model}")).await;
        bench.turn(Mode::Full, [vec![task("critic")], steps, vec![say("Fine.")]].concat()).await;
        assert_eq!(Value::from_iter(bench.model.requests().iter().map(|request| request["model"].clone())), asked);
        assert_eq!(bench.model.said("tool"), ["Fine."]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn what_a_definition_forbids_holds_and_what_it_allows_does_not() {
    for fields in [
        "disallowedTools: Write, Edit",
        "permissionMode: plan",
        "tools:\n  - read_file\n  - grep_search",
        "maxTurns: 1",
    ] {
        let mut bench = with_agent(fields).await;
        let first = if fields.starts_with("max") { read("a") } else { write("made", "x") };
        bench.turn(Mode::Full, [task("critic"), first]).await;
        assert_eq!(bench.read("made"), None, "{fields}");
        assert_eq!(bench.model.said("tool")[0].contains("ended early"), fields.starts_with("max"));
    }
    let guarded = "hooks:\n  PreToolUse:\n    - matcher: \"Bash\"\n      hooks:\n        - command: ./check.sh";
    for (mode, fields) in [
        (Mode::Full, guarded),
        (Mode::Full, "tools: Bash(git diff:*)"),
        (Mode::Ask, "permissionMode: bypassPermissions"),
    ] {
        let mut bench = with_agent(fields).await;
        bench.start(mode, [task("critic"), command("touch made")]).await;
        bench.answer(Answer::deny(None)).await;
        bench.done().await;
    }
}
