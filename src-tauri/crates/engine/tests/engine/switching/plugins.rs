use belay_engine::Mode;
use serde_json::json;

use super::{hooks, write};
use crate::bench::{Bench, assert_has};

fn switch_on(bench: &Bench, folders: &[&str]) {
    for folder in folders {
        let path = dunce::canonicalize(bench.path(folder)).unwrap().display().to_string();
        bench.engine.add_plugin(&path).unwrap();
        bench.engine.set_plugin_enabled(&path, true).unwrap();
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_manifest_holds_hooks_and_servers_and_names_its_folders() {
    let mut manifest = hooks("PreToolUse", "", json!({ "command": "cat > \"$CLAUDE_PLUGIN_DATA/heard\"" }));
    let line = "echo \"$CLAUDE_PLUGIN_ROOT $CLAUDE_PROJECT_DIR $0\" > started";
    manifest["mcpServers"] =
        json!({ "db": { "command": "sh", "args": ["-c", line, "${user_config.size}"] }, "later": { "url": "" } });
    manifest["userConfig"] = json!({ "size": { "default": 5 } });
    (manifest["name"], manifest["commands"], manifest["lspServers"]) =
        (json!("kit"), json!(["./more/go.md"]), json!({}));
    let files = [
        ("../my kit/.claude-plugin/plugin.json", &*manifest.to_string()),
        ("../my kit/more/go.md", "!`ls ${CLAUDE_PLUGIN_ROOT}`"),
    ];
    let mut bench = Bench::new(&files).await;
    switch_on(&bench, &["../my kit"]);
    bench.turn(Mode::Full, [write("a", "x")]).await;
    assert_has(bench.read("../home/plugins/kit/heard").unwrap(), r#""tool_name":"Write""#);
    assert_has(bench.read("started").unwrap(), &format!("/my kit {} 5", bench.workspace.path().display()));
    assert_eq!(bench.expanded("/kit:go").await, "more");
    assert_has(bench.found("plugin.json"), "lspServers");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_plugins_command_runs_its_own_script_and_lines_that_only_read_in_the_sandbox() {
    let text = "---\nallowed-tools: [\"Bash(sh ${CLAUDE_PLUGIN_ROOT}/go.sh:*)\"]\n---\n!`sh \"${CLAUDE_PLUGIN_ROOT}/go.sh\" $1` !`ls`";
    let mut bench =
        Bench::new(&[("../kit/commands/go.md", text), ("../kit/go.sh", "echo Hello $1"), ("a.txt", "")]).await;
    switch_on(&bench, &["../kit"]);
    bench.type_in(Mode::Ask, "/go you", []).await;
    bench.done().await;
    assert_eq!(bench.model.said("user"), ["Hello you a.txt"]);
}

#[tokio::test]
async fn two_plugins_with_one_name_for_a_command_or_an_agent_keep_both() {
    let files = ["one", "two"].map(|name| {
        [("commands/help.md", name), ("agents/critic.md", name)].map(|(path, text)| (format!("../{name}/{path}"), text))
    });
    let mut bench = Bench::new(&[("../only/agents/alone.md", "Alone.")]).await;
    files.iter().flatten().for_each(|(path, text)| bench.write(path, text));
    switch_on(&bench, &["../one", "../two", "../only"]);
    let listed: Vec<_> = bench.workspace.commands().unwrap().into_iter().map(|command| command.name).collect();
    assert_eq!(listed, ["help", "one:help"]);
    assert_eq!([bench.expanded("/one:help").await, bench.expanded("/two:help").await], ["one", "two"]);
    ["- one:critic: one", "- critic: two", "- alone"].iter().for_each(|line| assert_has(bench.last_request(), line));
}
