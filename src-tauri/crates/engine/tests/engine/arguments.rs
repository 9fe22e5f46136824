//! A call that needs repair, on its way through hooks, the gate and the log.

use belay_engine::{CustomTool, Mode};
use serde_json::{Value, json};

use crate::bench::{Bench, assert_has};
use crate::model::{Step, call};

fn raw(name: &str, arguments: &str) -> Step {
    Step { calls: vec![(name.into(), arguments.into())], ..Step::default() }
}

/// The arguments of each call, as the last request showed them to the model.
fn sent_back(bench: &Bench) -> Vec<Value> {
    let request = bench.model.requests().pop().unwrap();
    let calls = request["messages"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|it| it["tool_calls"][0]["function"]["arguments"].as_str());
    calls.map(|text| text.parse().unwrap()).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn hooks_and_hosts_get_the_repaired_call_and_the_model_sees_its_own() {
    let mut bench = Bench::new(&[("config.json", "mine"), ("sample/config.json", "scratch")]).await;
    let hook = json!([{ "matcher": "execute_command", "hooks": [{ "command": "cat > ../heard" }] }]);
    bench.settings(json!({ "hooks": { "PreToolUse": hook } }));
    let sent = json!({ "cmd": "rm config.json", "workdir": "sample" });
    bench.turn(Mode::Full, [call("functions.Bash", sent.clone())]).await;
    assert_eq!([bench.read("config.json"), bench.read("sample/config.json")], [Some("mine".into()), None]);

    let repaired = json!({ "command": "rm config.json", "cwd": "sample" });
    assert_eq!(bench.read("../heard").unwrap().parse::<Value>().unwrap()["tool_input"], repaired);
    assert_eq!(bench.fields("toolCall", "/arguments"), json!([repaired]));
    bench.restart().await;
    bench.turn(Mode::Full, []).await;
    assert_eq!(sent_back(&bench), [sent]);
}

#[tokio::test]
async fn raw_line_breaks_are_taken_and_broken_json_is_shown_to_the_model() {
    let mut bench = Bench::new(&[]).await;
    let broken = r#"{"path": "b.txt", "content": "say "hi""}"#;
    bench
        .turn(
            Mode::Full,
            [raw("write_file", "{\"path\": \"a.txt\", \"content\": \"one\ntwo\n\"}"), raw("write_file", broken)],
        )
        .await;
    assert_eq!([bench.read("a.txt"), bench.read("b.txt")], [Some("one\ntwo\n".into()), None]);
    assert_has(&bench.model.said("tool")[1], "column 36");
    assert_eq!(sent_back(&bench)[1], json!({ "invalid_arguments": broken }));
}

#[tokio::test]
async fn an_outside_tool_gets_repaired_values_and_every_name_that_its_schema_allows() {
    let mut bench = Bench::new(&[]).await;
    let properties =
        json!({ "count": { "type": "integer" }, "tags": { "type": "array", "items": { "type": "string" } } });
    for (name, is_open) in [("open", true), ("closed", false)] {
        let schema = json!({ "type": "object", "properties": properties, "additionalProperties": is_open });
        bench.engine.add_tool(CustomTool::new(name, "Echoes.", schema, async |arguments| Ok(arguments.to_string())));
    }
    let sent = json!({ "count": "3", "tags": "a", "extra": 1 });
    bench.turn(Mode::Full, [call("open", sent.clone()), call("closed", sent)]).await;
    assert_has(&bench.model.said("tool")[0], r#"{"count":3,"tags":["a"],"extra":1}"#);
    assert_has(&bench.model.said("tool")[1], "There is no argument `extra`");
}
