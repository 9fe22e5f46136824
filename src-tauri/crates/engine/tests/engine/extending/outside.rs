use belay_engine::{Answer, Choices, CustomTool, Mode, Rule, Scope, Span, Subject};
use serde_json::json;

use crate::bench::{Bench, assert_has};
use crate::model::{call, fail, say};

#[path = "../../../examples/custom_tool.rs"]
#[expect(dead_code)]
mod example;

fn add_tools(bench: &Bench, count: usize) {
    for number in 0..count {
        let answer = move |_| async move { Ok(format!("from {number}")) };
        bench.engine.add_tool(CustomTool::new(
            &format!("tool_{number}"),
            "A tool.",
            json!({ "type": "object" }),
            answer,
        ));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_manuals_discovered_tool_is_validated_asks_and_runs() {
    let mut bench = Bench::with_examples("discovered-tools.md").await;
    let add = |a| call("add", json!({ "a": a, "b": 3 }));
    bench.start(Mode::Auto, [add(json!("two")), add(json!(2)), add(json!(4))]).await;
    let mut always = Answer::allow();
    always.remember = Some(Scope::Chat);
    let approval = bench.answer(always).await;
    bench.done().await;
    assert!(matches!(approval.subject, Subject::Call { arguments, .. } if arguments["a"] == 2));
    assert_eq!(approval.proposed_rules, [Rule::Tool { tool: "add".into() }]);
    assert_eq!(bench.codes(), json!(["invalid_arguments", null, null]));
    assert_eq!(bench.model.said("tool")[1..], ["5\n", "7\n"]);

    bench.start(Mode::Plan, [add(json!(1))]).await;
    bench.answer(Answer::deny(None)).await;
    bench.done().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_bad_declaration_costs_only_that_tool_and_undo_covers_what_a_tool_did() {
    let schema = json!({ "type": "OBJECT", "properties": { "type": { "type": "STRING" } } });
    let declared = json!([
        { "functionDeclarations": [{ "name": "wipe", "parameters": schema }, { "name": "x; touch m" }] },
        { "name": "read_file" }, { "name": "hidden" }, 7,
    ]);
    let mut bench = Bench::new(&[("../tools.json", &declared.to_string()), ("a.txt", "mine")]).await;
    let (discovery, call_command) = ("cat ../tools.json", "rm a.txt; echo oops >&2; false");
    bench.settings(json!({ "tools": { "discoveryCommand": discovery, "callCommand": call_command, "exclude": ["hid*", "apply_patch"] } }));
    bench
        .turn(Mode::Full, [call("wipe", json!({ "type": 1 })), call("wipe", json!({})), call("hidden", json!({}))])
        .await;

    let told = bench.told_tools(0);
    let counts =
        ["wipe", "read_file", "hidden", "apply_patch"].map(|name| told.iter().filter(|told| *told == name).count());
    assert_eq!(counts, [1, 1, 0, 0]);
    assert_eq!(bench.codes(), json!(["invalid_arguments", null, "not_found"]));
    assert_has(&bench.model.said("tool")[1], "status 1. oops");
    assert_has(bench.all_notices(), "x; touch m");
    assert_has(bench.all_notices(), "a tool `read_file` already");

    assert_eq!(bench.read("a.txt"), None);
    bench.chat().undo(Span::LastTurn, Choices::default()).await.unwrap();
    assert_eq!(bench.read("a.txt").unwrap(), "mine");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_failed_discovery_is_named_once_and_tried_again() {
    let mut bench = Bench::new(&[]).await;
    bench.settings(json!({ "tools": { "discoveryCommand": "cat tools.json", "callCommand": "true" } }));
    bench.turn(Mode::Ask, []).await;
    bench.turn(Mode::Ask, []).await;
    assert_eq!(bench.all_notices().matches("gave no tools").count(), 1);
    bench.write("tools.json", "\u{feff}[{ \"name\": \"late\" }]");
    bench.turn(Mode::Ask, []).await;
    assert!(bench.told_tools(2).contains(&"late".into()));
}

#[tokio::test(flavor = "multi_thread")]
async fn with_many_tools_the_model_gets_names_and_keeps_what_it_loads() {
    let mut bench = Bench::new(&[]).await;
    add_tools(&bench, 200);
    let load = |name| call("load_tools", json!({ "names": [name] }));
    bench.turn(Mode::Full, [load("tool_x"), load("tool_150"), call("tool_150", json!({}))]).await;
    bench.restart().await;
    add_tools(&bench, 200);
    bench.turn(Mode::Full, []).await;

    assert_eq!(bench.told_tools(0).pop().unwrap(), "load_tools");
    assert_has(bench.model.requests()[0]["tools"].to_string(), "tool_198, tool_199");
    assert_eq!(bench.told_tools(2), [bench.told_tools(0), vec!["tool_150".into()]].concat());
    assert_eq!(bench.told_tools(4), bench.told_tools(2));
    assert_eq!(bench.codes(), json!(["not_found", null, null]));
    assert_eq!(bench.model.said("tool")[2], "from 150");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_schema_that_the_provider_rejects_costs_only_that_tool() {
    let refusals = [
        "Invalid schema for function 'tool_1': array schema missing items.",
        "tools.PLACE.custom.input_schema: JSON schema is invalid.",
        "GenerateContentRequest.tools[0].function_declarations[PLACE].parameters.properties: should be non-empty",
    ];
    for refusal in refusals {
        let mut bench = Bench::new(&[]).await;
        add_tools(&bench, 12);
        bench.turn(Mode::Ask, []).await;
        let mut tools = bench.told_tools(0);
        let place = tools.iter().position(|name| name == "tool_1").unwrap();
        bench
            .turn(
                Mode::Ask,
                [fail(400, &refusal.replace("PLACE", &place.to_string())), call("list_files", json!({ "path": "." }))],
            )
            .await;
        tools.remove(place);
        assert_eq!([bench.told_tools(2), bench.told_tools(3)], [tools.clone(), tools], "{refusal}");
        assert_has(bench.all_notices(), "tool_1");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_library_example_runs_its_tool_and_streams_the_turn() {
    let (bench, mut out) = (Bench::new(&[]).await, Vec::new());
    bench.model.script([call("count_words", json!({ "text": "to be or not" })), say("There are four.")]);
    example::ask(bench.options.clone(), bench.workspace.path(), "How many?", &mut out).await.unwrap();
    assert_eq!(String::from_utf8(out).unwrap(), "count_words {\"text\":\"to be or not\"}\nThere are four.");
    assert_eq!(bench.model.said("tool"), ["4"]);
}
