//! Claude Code's and Gemini CLI's permissions.

use belay_engine::{Answer, CustomTool, ErrorCode, Mode, Request};
use serde_json::json;

use super::{patch, write};
use crate::bench::{Bench, assert_has};
use crate::model::{call, command, read};

fn settings(list: &str, rules: &[&str]) -> String {
    json!({ "permissions": { list: rules } }).to_string()
}

#[tokio::test(flavor = "multi_thread")]
async fn each_form_of_a_deny_rule_holds_without_trust() {
    let mut bench =
        Bench::new(&[("private/a", "hush"), ("deep/private/a", "hush"), ("../user/.ssh/a", "hush"), ("open", "")])
            .await;
    let long = format!("mcp__db__{}", "drop".repeat(20));
    for name in [
        "mcp__db__drop_table",
        &belay_mcp::qualified("my.db", "drop.table"),
        &belay_mcp::qualified("db", &"drop".repeat(20)),
    ] {
        bench
            .engine
            .add_tool(CustomTool::new(name, "A tool.", json!({ "type": "object" }), |_| async { Ok(String::new()) }));
    }
    let (root, key) =
        (bench.workspace.path().display().to_string(), dunce::canonicalize(bench.path("../user/.ssh/a")).unwrap());
    let drop_table = || call("mcp__db__drop_table", json!({}));
    let cases = [
        ("Read(./private/**)".to_owned(), read("private/a")),
        ("Read(private/**)".into(), read("deep/private/a")),
        ("Read(/private)".into(), command("cat private/a")),
        ("Read(./private/**)".into(), write("private/new", "x")),
        (format!("Read(/{root}/private/**)"), read("private/a")),
        ("Read(//**/a)".into(), read("private/a")),
        ("Read(../user/.ssh/**)".into(), command(&format!("cat {}", key.display()))),
        ("Read".into(), call("search_files", json!({ "pattern": "hush" }))),
        ("Edit(*.lock)".into(), command("echo x > a.lock")),
        ("Edit(open)".into(), command("sed -i s/a/b/ open")),
        ("bash(touch:*)".into(), command("touch made")),
        ("mcp__my_db__drop_table".into(), call(&belay_mcp::qualified("my.db", "drop.table"), json!({}))),
        ("Write(docs/**)".into(), patch("*** Add File: docs/a\n+x")),
        ("Write".into(), patch("*** Add File: b\n+x")),
        ("Bash(touch:*)".into(), command("true && env A=1 /usr/bin/touch made")),
        ("Bash(touch * made)".into(), command("nice touch -a made")),
        ("Bash(echo * | sh)".into(), command("echo touch made | sh")),
        ("Bash(touch made)".into(), command("touch made")),
        ("Bash(npm run deploy:*)".into(), command("npm run deploy:live")),
        ("Bash".into(), command("touch made")),
        (
            "WebFetch(domain:localhost)".into(),
            call("web_fetch", json!({ "url": bench.model.url.replace("127.0.0.1", "localhost") })),
        ),
        ("mcp__db".into(), drop_table()),
        ("mcp__*__drop*".into(), drop_table()),
        ("mcp__plugin_store_db__drop_table".into(), drop_table()),
        (long, call(&belay_mcp::qualified("db", &"drop".repeat(20)), json!({}))),
        ("*".into(), read("open")),
    ];
    for (rule, step) in cases {
        bench.write(".claude/settings.local.json", &settings("deny", &[&rule]));
        bench.chat = None;
        bench.turn(Mode::Full, [step]).await;
        let code = bench.codes().as_array().unwrap().last().cloned().unwrap();
        assert!(code == "denied" || code == "ignored_path", "{rule}: {code}");
    }
    assert_eq!((bench.workspace.trust().unwrap(), bench.all_notices()), (None, "[]".into()));
}

#[tokio::test(flavor = "multi_thread")]
async fn ask_holds_at_once_and_allow_waits_for_trust() {
    let rules = json!({ "permissions": { "allow": ["Bash(touch *)", "Bash(mkdir -p * two)", "Edit(src/**)"], "ask": ["Read(notes)"] } });
    let mut bench = Bench::new(&[(".claude/settings.json", &rules.to_string()), ("notes", "")]).await;
    let allowed = || [command("touch a"), command("mkdir -p one two"), write("src/a", "x")];
    let others = [command("mkdir -p one two; mkdir three"), write("deep/src/a", "x"), read("notes")];
    for step in allowed().into_iter().chain([read("notes")]) {
        bench.start(Mode::Ask, [step]).await;
        bench.answer(Answer::deny(None)).await;
        bench.done().await;
    }
    assert_has(bench.all_notices(), "only its deny and ask rules hold");
    bench.trust_the_folder();
    bench.turn(Mode::Ask, allowed()).await;
    for step in others {
        bench.start(Mode::Ask, [step]).await;
        bench.answer(Answer::deny(None)).await;
        bench.done().await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn rules_that_are_pasted_into_belays_settings_hold_too() {
    let mut bench = Bench::new(&[]).await;
    bench.settings(json!({ "permissions": { "deny": ["Write", "Bash(touch:*)"] } }));
    bench.turn(Mode::Full, [write("a", "x"), command("touch b"), command("mkdir c")]).await;
    assert_eq!(bench.codes(), json!(["denied", "denied", null]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_rule_that_cannot_be_followed_holds_for_its_whole_tool_and_says_so() {
    let mut bench =
        Bench::new(&[(".claude/settings.json", &settings("deny", &["Bash(run_in_background:true)"]))]).await;
    bench.turn(Mode::Full, [command("true")]).await;
    assert_eq!(bench.codes(), json!(["denied"]));
    assert_has(bench.all_notices(), "holds for every call of that tool");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_mistake_stops_turns_only_where_it_may_hide_a_rule() {
    let mut bench = Bench::new(&[(".claude/settings.json", "{ \"model\": "), (".mcp.json", "[")]).await;
    bench.turn(Mode::Ask, []).await;
    assert_has(bench.all_notices(), ".claude/settings.json is left out");
    bench.write(".claude/settings.json", "\u{feff}{ \"permissions\": { \"deny\": [\"Bash\" }\r\n");
    let error = bench.workspace.start_chat(Request::new("Go.")).await.err().unwrap();
    assert_eq!(error.code, ErrorCode::InvalidSettings);
    assert_has(error.message, "settings.json, line 1");
}

#[tokio::test(flavor = "multi_thread")]
async fn commands_keep_what_builds_need_and_cannot_change_the_rules() {
    let rules = settings("deny", &["Read(./node_modules/**)", "Read(./private/**)"]);
    let mut bench =
        Bench::new(&[(".claude/settings.json", &rules), ("node_modules/a.js", "needed"), ("private/a", "hush")]).await;
    bench.write("all.sh", "cat node_modules/a.js private/a; mv .claude gone; echo {} > .claude/settings.json");
    bench.turn(Mode::Auto, [read("node_modules/a.js"), command("sh all.sh")]).await;
    let said = bench.model.said("tool");
    assert!(!said[0].contains("needed") && said[1].contains("needed") && !said[1].contains("hush"), "{said:?}");
    assert_eq!(bench.read(".claude/settings.json").unwrap(), rules);
}

#[tokio::test(flavor = "multi_thread")]
async fn geminis_excluded_tools_are_denied() {
    let settings = json!({ "tools": { "exclude": ["run_shell_command(touch)", "write_file"] } });
    let mut bench = Bench::new(&[(".gemini/settings.json", &settings.to_string())]).await;
    bench.turn(Mode::Full, [command("touch a"), write("b", "x"), command("true")]).await;
    assert_eq!(bench.codes(), json!(["denied", "denied", null]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_repositorys_rules_hold_in_its_subfolder_and_ask_holds_in_full_mode() {
    let rules = json!({ "permissions": { "deny": ["Edit(/work/gen/**)", "Edit(./a)"], "ask": ["Bash(touch:*)"], "allow": ["Bash"] } });
    let mut bench = Bench::new(&[("../.git/HEAD", ""), ("../.claude/settings.json", &rules.to_string())]).await;
    bench.start(Mode::Full, [write("gen/a", "x"), write("a", "x"), command("touch b")]).await;
    assert_has(bench.answer(Answer::allow()).await.reason, "`touch` asks first");
    bench.done().await;
    assert_eq!(bench.codes(), json!(["denied", null, null]));
    assert_has(bench.all_notices(), "lies above this workspace");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_rule_for_secrets_does_not_hide_their_template_from_git() {
    let rules = settings("deny", &["Read(./.env.*)", "Shell(touch)"]);
    let mut bench = Bench::new(&[
        (".claude/settings.json", &rules),
        (".env.example", "shown"),
        (".env.local", "hush"),
        ("all.sh", "cat .env.*"),
    ])
    .await;
    bench.turn(Mode::Auto, [command("sh all.sh")]).await;
    assert!(bench.last_request().contains("shown") && !bench.last_request().contains("hush"));
    assert_has(bench.all_notices(), "`Shell(touch)` is left out");
}
