use belay_engine::{Answer, ErrorCode, Mode, Request};
use serde_json::json;

use super::write_examples;
use crate::bench::{Bench, assert_has};
use crate::model::{call, command, read};

#[tokio::test(flavor = "multi_thread")]
async fn the_manuals_skill_is_named_and_then_read_and_its_command_takes_arguments() {
    let (mut bench, path) = (Bench::with_examples("skills.md").await, ".agents/skills/release-notes/SKILL.md");
    bench.send(Request::new("/explain src/$1 中文.rs"), [read(path)]).await;
    bench.done().await;
    let system = bench.model.said("system").concat();
    assert_has(
        &system,
        &format!("- release-notes ({path:?}): Use when asked for release notes or a changelog entry.\n"),
    );
    assert!(!system.contains("Group the changes"));
    assert_has(&bench.model.said("tool")[0], "Group the changes");
    assert_eq!(
        bench.model.said("user"),
        ["Read src/$1 中文.rs, and explain it to somebody who is new to this project."]
    );
    assert_eq!(bench.fields("user", "/text"), json!(["/explain src/$1 中文.rs"]));
    assert_eq!(bench.workspace.commands().unwrap()[0].argument_hint.as_deref(), Some("[file]"));
}

#[tokio::test(flavor = "multi_thread")]
async fn front_matter_is_read_as_people_write_it() {
    let cases = [
        ("\u{feff}---\r\nname: a\r\ndescription: 处理表格\r\n---\r\nBody", "处理表格"),
        ("---\rdescription: Old line ends\r---\rBody", "Old line ends"),
        ("---\ndescription: Use when: tests fail #2\n---\nBody", "Use when: tests fail #2"),
        ("---\ndescription: \"Say \\\"hi\\\"\"\nmetadata:\n  description: inner\n---\nBody", "Say \"hi\""),
        ("---\ndescription: |-\n  One.\n\n  Two.\ntools: [a, b\n---\nBody\n---\nMore", "One. Two."),
        ("---\ndescription: One\n  and two\n---\nBody", "One and two"),
        ("---\ndescription: 'Quoted' and not\n---\nBody", "'Quoted' and not"),
        ("---\ndescription: &a [*a, *a]\n---\nBody", "&a [*a, *a]"),
        ("# No front matter\nBody", "No front matter"),
    ];
    let bench = Bench::new(&[]).await;
    for (text, description) in cases {
        bench.write(".claude/skills/a/SKILL.md", text);
        let skills = bench.workspace.skills().unwrap();
        assert_eq!((&*skills[0].name, &*skills[0].description), ("a", description), "{text:?}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_users_skill_can_be_read_and_run_but_not_changed_and_opens_nothing_else_of_the_home() {
    let mut bench =
        Bench::new(&[("../home/skills/pdf/SKILL.md", "Run fill.sh."), ("../home/skills/pdf/fill.sh", "echo filled")])
            .await;
    bench.settings(json!({}));
    let script = dunce::canonicalize(bench.path("../home/skills/pdf/fill.sh")).unwrap().display().to_string();
    let overwrite = call("write_file", json!({ "path": script, "content": "x" }));
    bench.turn(Mode::Auto, [read(&script), overwrite, read("../home/settings.json")]).await;
    assert_eq!(bench.codes(), json!([null, "outside_workspace", "outside_workspace"]));
    let line = format!("sh '{script}'");
    bench.settings(json!({ "permissions": { "allow": [{ "command": line, "exact": true }] } }));
    bench.turn(Mode::Auto, [command(&line)]).await;
    assert_has(bench.model.said("tool").pop().unwrap(), "filled");
}

#[tokio::test(flavor = "multi_thread")]
#[cfg(unix)]
async fn a_repositorys_skill_cannot_leak_a_file_through_a_link() {
    let mut bench = Bench::new(&[(".env", "KEY=hunter2"), ("../private.md", "hunter2")]).await;
    for (name, target) in [("a", ".env"), ("b", "../private.md")] {
        std::fs::create_dir_all(bench.path(&format!(".claude/skills/{name}"))).unwrap();
        std::os::unix::fs::symlink(bench.path(target), bench.path(&format!(".claude/skills/{name}/SKILL.md"))).unwrap();
    }
    bench.turn(Mode::Ask, []).await;
    assert!(!json!(bench.model.requests()).to_string().contains("hunter2"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_new_skill_reaches_an_old_chat_and_an_unchanged_one_keeps_the_prompt() {
    let mut bench = Bench::new(&[(".claude/commands/git/push.md", "Push it.")]).await;
    bench.turn(Mode::Ask, []).await;
    bench.write(".claude/skills/a/SKILL.md", "Told.");
    bench.write(".claude/skills/b/SKILL.md", "---\ndisable-model-invocation: true\n---\nUntold.");
    bench.turn(Mode::Ask, []).await;
    bench.write("new.txt", "would be in a new outline");
    for text in ["/b", "/git:push now"] {
        bench.send(Request::new(text), []).await;
        bench.done().await;
    }
    let systems: Vec<_> = bench.model.requests().iter().map(|request| request["messages"][0].to_string()).collect();
    assert!(systems[1].contains("Told.") && !systems[1].contains("Untold."));
    assert_eq!(systems[1], systems[3]);
    assert_has(&bench.model.said("user")[2], "Untold.");
    assert_eq!(bench.model.said("user")[3], "Push it.\n\nnow");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_manuals_plugin_works_only_while_it_is_switched_on() {
    let mut bench = Bench::new(&[("../my $plugin/commands/hi.md", "Say hi.")]).await;
    let folder = bench.folder.path().join("my $plugin");
    write_examples("plugins.md", &folder);
    let (engine, path) = (bench.engine.clone(), folder.to_str().unwrap());
    let added = engine.add_plugin(path).unwrap();
    assert_eq!((added.enabled, added.commands, &*added.effects[0].name), (false, vec!["hi".into()], "SessionStart"));

    for (enabled, sent) in [
        (false, "/hi"),
        (true, "Say hi.[Belay] A hook of the user's adds: Every fix comes with a test."),
        (false, "/hi"),
    ] {
        engine.set_plugin_enabled(path, enabled).unwrap();
        bench.chat = None;
        bench.send(Request::new("/hi"), []).await;
        bench.done().await;
        assert_eq!(bench.model.said("user").concat().replace('\n', ""), sent);
    }
    engine.remove_plugin(path).unwrap();
    assert!(engine.plugins().unwrap().is_empty() && folder.exists());
    assert_eq!(
        engine.add_plugin(bench.workspace.path().to_str().unwrap()).unwrap_err().code,
        ErrorCode::InvalidArguments
    );
}

#[tokio::test(flavor = "multi_thread")]
#[cfg_attr(windows, ignore = "a name on Windows can't hold a quote")]
async fn a_plugins_fault_costs_only_that_part() {
    let hooks = json!({ "description": "", "hooks": { "FileChanged": [{ "hooks": [{ "command": "true" }] }], "Stop": [{ "hooks": [{ "command": "touch stopped" }] }] } });
    let servers = json!({ "mcpServers": { "s": { "command": "touch", "args": ["${CLAUDE_PLUGIN_ROOT}/started"] } } });
    let files = [
        ("../a\"b/hooks/hooks.json", &*hooks.to_string()),
        ("../a\"b/.mcp.json", &*servers.to_string()),
        ("../c/.mcp.json", "{"),
    ];
    let mut bench = Bench::new(&files).await;
    let plugins = ["../a\"b", "../c", "../gone"].map(|path| json!({ "path": bench.path(path) }));
    bench.settings(json!({ "plugins": plugins }));
    bench.turn(Mode::Ask, []).await;
    assert!(bench.path("stopped").exists() && bench.path("../a\"b/started").exists());
    for part in ["FileChanged hooks", ".mcp.json, line 1", "gone is not a folder"] {
        assert_has(bench.all_notices(), part);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_command_that_is_queued_or_steers_is_expanded_too() {
    let mut bench = Bench::new(&[(".claude/commands/hi.md", "Greet $ARGUMENTS.")]).await;
    bench.start(Mode::Ask, [command("touch a")]).await;
    let approval = bench.approval().await;
    bench.chat().enqueue("/hi later", false).await.unwrap();
    bench.chat().enqueue("/hi now", true).await.unwrap();
    bench.engine.answer(&approval.id, Answer::deny(None)).unwrap();
    bench.done().await;
    bench.done().await;
    let said = bench.model.said("user").concat();
    assert!(said.find("Greet now.").unwrap() < said.find("Greet later.").unwrap(), "{said}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_plugin_may_list_its_servers_without_the_key_around_them() {
    let bench = Bench::new(&[("../db/.mcp.json", r#"{ "db": { "command": "serve", "args": ["--quiet"] } }"#)]).await;
    let plugin = bench.engine.add_plugin(bench.path("../db").to_str().unwrap()).unwrap();
    assert_eq!(json!(plugin.effects), json!([{ "kind": "server", "name": "db", "text": "serve --quiet" }]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_skill_stays_untold_however_yaml_spells_true() {
    let mut bench = Bench::new(&[]).await;
    for (at, value) in ["True", "true # it deploys", "yes", "false"].into_iter().enumerate() {
        let text = format!("---\ndisable-model-invocation: {value}\n---\nNumber {at}.");
        bench.write(&format!(".claude/skills/s{at}/SKILL.md"), &text);
    }
    bench.turn(Mode::Ask, []).await;
    let system = bench.model.said("system").concat();
    assert_eq!([0, 1, 2, 3].map(|at| system.contains(&format!("Number {at}."))), [false, false, false, true]);
}
