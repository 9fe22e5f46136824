use serde_json::json;

use crate::bench::Bench;

#[tokio::test]
async fn each_file_is_listed_with_its_state_and_the_cause() {
    let settings =
        json!({ "permissions": { "allow": ["Bash(ls *)"], "defaultMode": "bypassPermissions" }, "statusLine": {} })
            .to_string();
    let cases = [
        (
            ".claude/settings.json",
            &*settings,
            "WaitsForTrust This folder's .claude/settings.json is not trusted, so it is not used. These have no effect in Belay: permissions.defaultMode, statusLine.",
        ),
        (".claude/settings.local.json", r#"{ "permissions": { "deny": ["Bash(rm *)"] } }"#, "InUse"),
        (".vscode/mcp.json", "{", "NotUnderstood .vscode/mcp.json is left out."),
        (
            ".cursor/hooks.json",
            "{}",
            "NotUnderstood .cursor/hooks.json is left out. Belay does not run Cursor's hooks.",
        ),
        ("AGENTS.override.md", "One.", "InUse"),
        ("AGENTS.md", "Two.", "NotUsed AGENTS.override.md takes its place."),
        ("web/CLAUDE.md", "Three. @gone.md", "OnDemand @gone.md is not imported."),
        (".claude/rules/a.md", "---\npaths: src/**\n---\nFour.", "OnDemand The model gets it once it works on src/**."),
        (
            ".claude/commands/go.md",
            "---\nmodel: opus\nallowed-tools: Bash\n---\nGo.",
            "InUse A folder's `allowed-tools` allow nothing",
        ),
        (".gemini/commands/go.toml", "prompt = 'Go.'", "NotUsed .claude/commands/go.md takes its place."),
    ];
    let bench = Bench::new(&cases.map(|(path, text, _)| (path, text))).await;
    for (path, _, told) in cases {
        assert!(bench.found(path).starts_with(told), "{path}: {}", bench.found(path));
    }
}
