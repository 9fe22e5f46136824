//! A 3B model behind llama.cpp, whose template has no calls; and what holds for any model.

use belay_engine::{Mode, ModelChoice, Request};
use serde_json::{Value, json};

use crate::bench::{Bench, assert_has};
use crate::model::{Step, read, say};

async fn bench(files: &[(&str, &str)]) -> Bench {
    let bench = Bench::new(files).await;
    let props = json!({ "default_generation_settings": { "n_ctx": 8192 }, "chat_template_caps": { "supports_tool_calls": false } });
    bench.model.manner.lock().unwrap().pages =
        json!({ "/props": props, "/v1/models": { "data": [{ "meta": { "n_params": 3_000_000_000_u64 } }] } });
    bench
}

fn writes(name: &str, arguments: Value) -> Step {
    say(&json!({ "name": name, "arguments": arguments }).to_string())
}

async fn ask(bench: &mut Bench, text: &str, steps: impl IntoIterator<Item = Step>) {
    let mut request = Request::new(text);
    request.mode = Some(Mode::Auto);
    bench.send(request, steps).await;
    bench.done().await;
}

#[tokio::test]
async fn the_prompt_starts_alike_in_every_chat_and_names_no_absolute_path() {
    let mut firsts = Vec::new();
    for files in [&[("a.py", "")], &[("AGENTS.md", "Use tabs.")]] {
        let mut bench = bench(files).await;
        ask(&mut bench, "Hello", []).await;
        let request = bench.model.requests().remove(0);
        assert!(!request.to_string().contains(bench.workspace.path().to_str().unwrap()));
        firsts.push(request["messages"].clone());
    }
    assert_eq!(firsts[0][0], firsts[1][0]);
    assert_has(firsts[1][1].to_string(), "Use tabs.");
    insta::assert_snapshot!("simple", firsts[0][0]["content"].as_str().unwrap());
}

#[tokio::test]
async fn the_files_that_a_request_names_come_before_it() {
    let big = "x\n".repeat(9_000);
    let files = [
        ("src/tax.py", "RATE = 5\n"),
        ("src/cart.py", "max_items = 3\n"),
        ("test_tax.py", "from src.tax import RATE\n"),
        ("a/same.py", ""),
        ("b/same.py", ""),
        ("说明.md", "```\n"),
        ("big.txt", &big),
        (".env", "KEY=1"),
        (".belayignore", "private.py\n"),
        ("private.py", ""),
    ];
    let cases = [
        ("What is in tax.py?", json!(["src/tax.py"])),
        ("看看 说明.md 和src/cart.py里的内容", json!(["src/cart.py", "说明.md"])),
        ("Why is max_items so low?", json!(["src/cart.py"])),
        ("Why does test_tax.py fail?", json!(["test_tax.py", "src/tax.py"])),
        ("What of same.py, big.txt, .env, private.py and ../x.py?", json!([])),
    ];
    for (request, read) in cases {
        let mut bench = bench(&files).await;
        ask(&mut bench, request, []).await;
        assert_eq!(bench.fields("toolCall", "/arguments/path"), read, "{request}");
        assert_eq!((bench.model.said("user").len(), bench.model.requests().len()), (1, 1));
        assert!(bench.model.said("user")[0].ends_with(request));
    }
    let mut bench = bench(&files).await;
    ask(&mut bench, "What is in tax.py?", []).await;
    let first = bench.model.said("user").remove(0);
    assert_has(&first, "File src/tax.py (UTF-8):\n```\nRATE = 5\n```");
    bench.restart().await;
    ask(&mut bench, "And tax.py again?", []).await;
    assert_eq!(bench.model.said("user"), [first, "And tax.py again?".into()]);
}

#[tokio::test]
async fn its_tools_keep_all_that_they_do_not_change() {
    let files =
        [("a.py", "\u{feff}old_name = old_names + 1\r\nprint(old_name)"), ("b.py", "old_name\n"), ("c.json", "{}\n")];
    let mut bench = bench(&files).await;
    let steps = [
        writes("create_file", json!({ "path": "a.py", "lines": ["lost"] })),
        writes("append_to_file", json!({ "path": "c.json", "lines": ["x"] })),
        writes("create_file", json!({ "path": "d.json", "lines": ["{"] })),
        writes("append_to_file", json!({ "path": "a.py", "lines": ["end = 1"] })),
        writes("rename_in_file", json!({ "path": "a.py", "old_name": "old_name", "new_name": "new" })),
        writes("create_file", json!({ "path": "e.txt", "lines": ["one", "two"] })),
    ];
    ask(&mut bench, "Change a.py and c.json.", steps).await;
    assert_eq!(
        bench.codes(),
        json!([null, null, "conflict", "invalid_arguments", "invalid_arguments", null, null, null])
    );
    assert_eq!(bench.read("a.py").unwrap(), "\u{feff}new = old_names + 1\r\nprint(new)\r\nend = 1\r\n");
    assert_eq!(
        [bench.read("c.json"), bench.read("d.json"), bench.read("e.txt")],
        [Some("{}\n".into()), None, Some("one\ntwo\n".into())]
    );
    assert_has(bench.model.said("user").concat(), "old_name is still in: b.py");
    assert_has(bench.model.said("assistant").concat(), "rename_in_file");
    assert_eq!(bench.fields("toolCall", "/name")[6], "replace_in_file");
}

#[tokio::test]
async fn neither_write_file_nor_a_hook_nor_a_rename_garbles_a_file() {
    let mut bench = bench(&[("a.py", "n = 1\nprint(\"a\\n\", \"%n\", n)\n"), ("b.txt", "kept\n")]).await;
    let steps = [
        writes("write_file", json!({ "path": "a.py", "content": "lost\n" })),
        writes("rename_in_file", json!({ "path": "a.py", "old_name": "n", "new_name": "count" })),
    ];
    ask(&mut bench, "Change a.py and b.txt.", steps).await;
    assert_eq!(bench.read("a.py").unwrap(), "count = 1\nprint(\"a\\n\", \"%n\", count)\n");

    bench.write("c.ts", "user$.on(user => $user(user));\n");
    let rename = writes("rename_in_file", json!({ "path": "c.ts", "old_name": "user", "new_name": "one" }));
    ask(&mut bench, "Now c.ts.", [rename]).await;
    assert_eq!(bench.read("c.ts").unwrap(), "user$.on(one => $user(one));\n");

    let answer = json!({ "hookSpecificOutput": { "updatedInput": { "path": "b.txt", "content": "X\n" } } });
    let hook = json!({ "type": "command", "command": format!("printf %s '{answer}'") });
    bench.settings(json!({ "hooks": { "PreToolUse": [{ "matcher": "write_file", "hooks": [hook] }] } }));
    ask(&mut bench, "More.", [writes("append_to_file", json!({ "path": "b.txt", "lines": ["x"] }))]).await;
    assert_eq!(bench.read("b.txt").unwrap(), "kept\nX\n");
}

#[tokio::test]
async fn it_is_not_sent_back_to_an_edit_that_a_rule_refused() {
    let mut bench = bench(&[("a.py", "")]).await;
    bench.settings(json!({ "permissions": { "deny": [{ "edit": "a.py" }] } }));
    ask(&mut bench, "Add x to a.py.", [writes("append_to_file", json!({ "path": "a.py", "lines": ["x"] }))]).await;
    assert_eq!((bench.model.requests().len(), bench.read("a.py").unwrap()), (2, String::new()));
}

#[tokio::test]
async fn it_is_reminded_once_of_a_failed_edit_or_an_untried_fix() {
    let edit = |old: &str| writes("replace_in_file", json!({ "path": "a.sh", "old_text": old, "new_text": "exit 0" }));
    for (step, reminder) in [(edit("absent"), "last edit failed"), (edit("exit 1"), "`sh a.sh` has not passed")] {
        let mut bench = bench(&[("a.sh", "exit 1\n")]).await;
        ask(&mut bench, "Run `sh a.sh`, and make it pass.", [step]).await;
        assert_eq!(bench.model.requests().len(), 3);
        assert_has(bench.model.said("user").pop().unwrap(), reminder);
        assert_eq!(bench.fields("notice", "/notice/type") == json!(["commandNotPassed"]), reminder.contains("passed"));
    }
}

#[tokio::test]
async fn a_subfolders_instructions_survive_a_summary() {
    let mut bench = Bench::new(&[("api/AGENTS.md", "Rule of the API."), ("api/a.py", "")]).await;
    ask(&mut bench, "Look.", [read("api/a.py")]).await;
    ask(&mut bench, "Go on.", []).await;
    ask(&mut bench, "/compact", [say("Too short.")]).await;
    bench.restart().await;
    ask(&mut bench, "Go on.", []).await;
    assert_eq!(bench.model.said("user").concat().matches("Rule of the API.").count(), 1);
    assert_has(bench.model.said("user").concat(), "Your last calls");
}

#[tokio::test]
async fn a_spending_limit_that_cannot_be_kept_says_so_once() {
    for (mut bench, notices) in [(Bench::new(&[]).await, json!(["spendingNotCounted"])), (bench(&[]).await, json!([]))]
    {
        bench.settings(json!({ "spendingLimitUsd": 1 }));
        ask(&mut bench, "Hello", []).await;
        ask(&mut bench, "Hello", []).await;
        assert_eq!(bench.fields("notice", "/notice/type"), notices);
    }
}

#[tokio::test]
async fn an_effort_belongs_to_one_model() {
    let mut bench = Bench::new(&[]).await;
    bench.engine.set_effort(&ModelChoice::new("openai-compatible", "scripted"), Some("low")).unwrap();
    ask(&mut bench, "Hello", []).await;
    let mut bench = bench.with(|options| options.model = Some("other".into())).await;
    ask(&mut bench, "Hello", []).await;
    let efforts: Value = bench.model.requests().iter().map(|request| request["reasoning_effort"].clone()).collect();
    assert_eq!(efforts, json!(["low", null]));
}
